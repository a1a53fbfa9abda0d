"""Links lead somewhere, and every page can be found."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

ROOT = Path(__file__).parents[2]
CODE_FOLDERS = (".ci", ".github", "boards", "examples", "firmware", "simulator", "tests", "tools")
CODE_SUFFIXES = (".py", ".js", ".html", ".css", ".toml", ".ini", ".yml", ".md", "")


def within(tokens):
    for token in tokens:
        yield token
        yield from within(token.children or ())


def links(page, tokens):
    """Yield the file and the anchor of each relative link and image."""
    for token in within(tokens):
        addresses = [token.attrs[name] for name in ("href", "src") if name in token.attrs]
        if token.type.startswith("html"):
            addresses += re.findall(r'(?:href|src)="([^"]+)"', token.content)
        for address in map(urlsplit, addresses):
            if not address.scheme:
                file = page.parent / unquote(address.path) if address.path else page
                yield file.resolve(), unquote(address.fragment)


def anchors(tokens):
    """Yield the anchors that GitHub gives a page."""
    seen = Counter()
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            parts = tokens[index + 1].children
            title = "".join(part.content for part in parts if part.type in ("text", "code_inline"))
            anchor = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1
    for token in within(tokens):
        if token.type.startswith("html"):
            yield from re.findall(r'(?:id|name)="([^"]+)"', token.content)


def broken(targets, parse):
    return [
        f"{file}#{anchor}".rstrip("#")
        for file, anchor in dict.fromkeys(targets)
        if not file.exists()
        or (anchor and file.suffix == ".md" and anchor not in anchors(parse(file)))
    ]


def test_links_and_images_resolve(page, parse):
    assert broken(links(page, parse(page)), parse) == []


def test_links_outside_the_manual_resolve(parse):
    others = [*ROOT.glob("*.md"), *(ROOT / "examples").rglob("*.md")]
    assert broken((link for page in others for link in links(page, parse(page))), parse) == []


def test_a_broken_link_is_caught(tmp_path, parse):
    page = tmp_path.resolve() / "a.md"
    page.write_text("# `A` b!\n[good](#a-b) [bad](a.md#c) ![bad](d.png)", encoding="utf-8")
    assert broken(links(page, parse(page)), parse) == [f"{page}#c", str(page.with_name("d.png"))]


def test_pages_that_the_code_names_exist(parse):
    files = [ROOT / "bootstrap.py", ROOT / "pyproject.toml"]
    files += [file for folder in CODE_FOLDERS for file in (ROOT / folder).rglob("*")]
    named = [
        (ROOT / path, anchor)
        for file in files
        if file.is_file()
        and file.suffix in CODE_SUFFIXES
        # The released files are kept as they were.
        and not file.is_relative_to(ROOT / "tests/release/files")
        for path, anchor in re.findall(
            r"(?<![\w/])(docs/[\w/-]+\.(?:md|svg|png|gif))(?:#([\w-]+))?",
            file.read_text("utf-8", "replace"),
        )
    ]
    assert named
    assert broken(named, parse) == []


def test_every_page_is_in_the_contents(pages, parse):
    contents = [page for page in pages if page in (ROOT / "README.md", ROOT / "docs" / "README.md")]
    linked = {file for page in contents for file, _ in links(page, parse(page))}
    assert [page for page in pages if page not in linked and page not in contents] == []
