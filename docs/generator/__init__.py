"""Writes the generated pages of docs/reference: `python -m docs.generator`.

Each template in `pages` gives a page's order. The API's templates also list which names are public.
"""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from docs.generator import api, commands, keys

REFERENCE = Path(__file__).parents[1] / "reference"

_NOTICE = "<!-- Generated from the code by `python -m docs.generator`. Do not edit. -->"


def pages() -> dict[Path, str]:
    """Return the text of each page, or raise `UndescribedError`."""
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("pages")),
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    templates.globals.update(api=api, commands=commands, keys=keys)
    return {
        REFERENCE / name.removesuffix(".jinja"): _finished(templates.get_template(name).render())
        for name in templates.list_templates()
    }


def _finished(page: str) -> str:
    # A docstring names another page by its path from the top of the repository.
    page = re.sub(r"\bdocs/([\w/-]+/([\w-]+)\.md)", r"[\2](../\1)", page)
    page = re.sub(r"\b2\*\*(\d+)", r"2<sup>\1</sup>", page)
    return re.sub(r"\n{3,}", "\n\n", f"{_NOTICE}\n\n{page.strip()}\n")
