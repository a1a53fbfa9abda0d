"""Folds web/static/shared/index.html, and all that it loads, into one file."""

import json
import posixpath
import re
from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import Any

_STATIC = Path(__file__).parents[1] / "web" / "static"
_PAGE = "shared/index.html"
_IMPORT = re.compile(r'^((?:import|export) [^;]*?from )"(\.[^"]+)";', re.MULTILINE)
_DATA = '<script type="application/json" id="run">'


def bundled(run: dict[str, Any]) -> str:
    text = json.dumps(run, separators=(",", ":")).replace("<", "\\u003c")
    return _empty_page().replace(_DATA, _DATA + text)


@cache
def _empty_page() -> str:
    page = _read(_PAGE).replace('"../icons.svg#', '"#icon-')
    for pattern, inline in (
        (r'<link rel="stylesheet" href="(.+?)">', lambda name: f"<style>{_read(name)}</style>"),
        (r'<script type="module" src="(.+?)"></script>', _scripts),
        (r'"(\.\./logo\.svg)"', lambda name: f'"{_data_url("image/svg+xml", _read(name))}"'),
    ):
        for found in list(re.finditer(pattern, page)):
            page = page.replace(found[0], inline(_beside(_PAGE, found[1])))
    icons = _read("icons.svg").replace(' id="', ' id="icon-')
    return page.replace("</body>", f"<div hidden>{icons}</div>\n</body>")


def _scripts(entry: str) -> str:
    """A module in a data URL has no folder, so each import goes by its name in an import map."""
    urls: dict[str, str] = {}
    names = [entry]
    for name in names:
        source = _read(name)
        for found in list(_IMPORT.finditer(source)):
            imported = _beside(name, found[2])
            source = source.replace(found[0], f'{found[1]}"{imported}";')
            if imported not in names:
                names.append(imported)
        urls[name] = _data_url("text/javascript", source)
    import_map = f'<script type="importmap">{json.dumps({"imports": urls})}</script>'
    return f'{import_map}\n<script type="module">import "{entry}";</script>'


def _beside(name: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")


def _data_url(kind: str, text: str) -> str:
    return f"data:{kind};base64,{b64encode(text.encode()).decode()}"
