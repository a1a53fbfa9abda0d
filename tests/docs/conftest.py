from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def pytest_generate_tests(metafunc):
    if "page" in metafunc.fixturenames:
        metafunc.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


@pytest.fixture(scope="session")
def pages():
    return PAGES


@pytest.fixture(scope="session")
def parse():
    """Turn a Markdown file into tokens, with tables as GitHub reads them."""
    markdown = MarkdownIt().enable("table")
    return lambda page: markdown.parse(page.read_text(encoding="utf-8"))
