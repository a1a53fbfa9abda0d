"""The generated pages of docs/reference say what the code says."""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def generator(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return import_module("docs.generator")


def test_the_pages_are_current(generator):
    pages = generator.pages()
    assert len(pages) == 4
    stale = [path.name for path, text in pages.items() if path.read_text("utf-8") != text]
    assert not stale, "run: python -m docs.generator"


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("hextile.button.Button.pressed", "pressed"),
        ("hexsim.table.Table.swap", "swap"),
        ("hextools.stage.actions.Swap", "the action swap"),
        ("hextools.stage.actions.Hold.seconds", "seconds"),
    ],
)
def test_a_name_or_key_without_a_docstring_is_refused(generator, monkeypatch, path, named):
    monkeypatch.setattr(generator.docstrings.find(path), "docstring", None)
    with pytest.raises(generator.markdown.UndescribedError, match=named):
        generator.pages()


def test_an_option_without_help_is_refused(generator, monkeypatch):
    [seed] = [each for each in generator.commands.ALL["run"].params if each.name == "seed"]
    monkeypatch.setattr(seed, "help", None)
    with pytest.raises(generator.markdown.UndescribedError, match="--seed"):
        generator.pages()


@pytest.mark.parametrize(
    ("command", "report"),
    [
        ("run selftest --seconds 0.1", "hextools.scenario.report.to_json"),
        # With every frame lost, the game soon gives up.
        ("play slices --layout hex:1 --loss 1", "hextools.commands.play._report"),
    ],
)
def test_the_listed_json_keys_are_those_printed(generator, command, report):
    arguments = [sys.executable, "-m", "hextools", *command.split(), "--json"]
    printed = json.loads(subprocess.run(arguments, capture_output=True, check=False).stdout)
    listed = generator.commands.json_keys(report, "hextools.scenario.report.run_json")
    assert printed.keys() == listed.keys()


@pytest.mark.parametrize(
    ("command", "reports"),
    [
        ("arena slices --players 1,2 --games 1 --workers 1 --json", ["arena.report.to_json"]),
        (
            "bestmove classic --explain",
            ["games.hexxagon.lines.answer", "games.hexxagon.explain.explanation"],
        ),
    ],
)
def test_the_listed_keys_of_the_ai_commands_are_those_printed(generator, command, reports):
    arguments = [sys.executable, "-m", "hextools", *command.split()]
    printed = json.loads(subprocess.run(arguments, capture_output=True, check=True).stdout)
    listed = generator.commands.json_keys(*(f"hextools.{report}" for report in reports))
    assert printed.keys() == listed.keys()
