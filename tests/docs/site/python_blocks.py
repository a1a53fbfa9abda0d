"""Runs a page's Python blocks in one namespace, as they arrive on standard input."""

import json
import os
import sys
from importlib import invalidate_caches

import sitecustomize

answers = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)
sys.path.insert(0, "")
namespace = {"__name__": "__main__"}
for request in sys.stdin:
    source, page, folder, unread = json.loads(request)
    sitecustomize.unread.update(unread)
    os.chdir(folder)
    invalidate_caches()
    exec(compile(source, page, "exec"), namespace)
    print("done", file=answers)
