"""The one form in which the pages list a name, a key or an option."""

from textwrap import indent


class UndescribedError(Exception):
    """Something public has no docstring or help text."""


def required(description: str | None, name: str) -> str:
    if not description:
        raise UndescribedError(f"{name} is public, so it needs a docstring or a help text")
    return description


def entry(name: str, description: str | None, *notes: str) -> str:
    """Return an item of a list. Notes, such as a default, follow the description."""
    text = " ".join([required(description, name), *filter(None, notes)])
    return f"- `{name}`: {indent(text, '  ').lstrip()}\n"
