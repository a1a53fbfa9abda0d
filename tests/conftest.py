import os
import shutil

import pytest


@pytest.fixture(scope="session")
def unix_micropython():
    """The path of MicroPython's unix port."""
    path = os.environ.get("HEXTILE_TEST_MICROPYTHON") or shutil.which("micropython")
    if not path:
        reason = "needs `micropython` on PATH or in HEXTILE_TEST_MICROPYTHON"
        if os.environ.get("CI") == "true":
            pytest.fail(reason)
        pytest.skip(reason)
    return os.path.abspath(shutil.which(path) or path)
