import keyword
import re
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from hextools.commands.editor import editor
from hextools.system.outfile import write_file
from hextools.system.printing import complain, echo

_TEMPLATES = Path(__file__).parents[1] / "templates"
_WORKFLOW = ".github/workflows/hextile.yml"


class Kind(StrEnum):
    SKETCH = "sketch"
    MIND = "mind"
    GAME = "game"


_BUDGET_TARGETS = {
    Kind.SKETCH: "sketch.py",
    Kind.MIND: "hexxagon-ai --mind mind.py",
    Kind.GAME: ".",
}
_NEXT_STEPS = {
    Kind.SKETCH: """\
  hextile serve sketch.py              click the tiles in a browser
  hextile run scenario.toml --strict   run the scenario, and fail on any warning too
  hextile budget sketch.py             see its memory and time on MicroPython
  pytest                               run its tests""",
    Kind.MIND: """\
  hextile arena --players mind:mind.py,3 --games 20
  hextile budget hexxagon-ai --mind mind.py --limits limits.toml
  hextile play --players mind:mind.py,3
  hextile build hexxagon-ai --mind mind.py --out build
  pytest""",
    Kind.GAME: """\
  hextile serve .
  hextile arena . --players random,greedy
  hextile budget . --limits limits.toml
  hextile build {package}-ai --out build
  pytest""",
}


def new(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="NAME",
            show_default=False,
            help="The folder to make. Nothing in it is overwritten.",
        ),
    ],
    kind: Annotated[
        Kind, typer.Option(help="A sketch, your own Hexxagon AI, or a whole board game.")
    ] = Kind.SKETCH,
) -> None:
    """Start a project with a working sketch, AI or board game.

    The new folder also has limits, tests and a GitHub workflow, and is set up as by hextile editor.
    """
    from hexbuild.errors import InputError

    package = _package_for(folder) if kind == Kind.GAME else ""
    files = _files_of(kind, package)
    folders = sorted({folder / parent for name in files for parent in Path(name).parents})
    for path in folders:
        if path.is_file():
            raise InputError(f"{path} is a file; choose another name")
    for name in files:
        if (folder / name).exists():
            raise InputError(f"{folder / name} already exists; nothing was written")
    for path in folders:
        path.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        write_file(folder / name, content)
    echo(f"Made {folder} with {', '.join(files)}.")
    try:
        editor(folder)
    except (InputError, OSError) as error:
        complain(error)
        echo("The project works, but an editor will not know `machine` and MicroPython's other")
        echo("modules until you run `hextile editor` in its folder.")
    echo("\nIn that folder:\n")
    echo(_NEXT_STEPS[kind].format(package=package))
    echo(f"\nOn GitHub, the workflow needs a copy of hextile. See the top of {_WORKFLOW}.")


def _files_of(kind: Kind, package: str) -> dict[str, bytes]:
    home = _TEMPLATES if kind == Kind.SKETCH else _TEMPLATES / kind
    files = {path.name: path for path in home.iterdir() if path.is_file()}
    files |= {f"{package}/{path.name}": path for path in home.glob("package/*.py")}
    contents = {
        name: path.read_bytes().replace(b"PACKAGE", package.encode())
        for name, path in sorted(files.items())
    }
    workflow = (_TEMPLATES / "workflow" / "hextile.yml").read_bytes()
    return contents | {_WORKFLOW: workflow.replace(b"TARGET", _BUDGET_TARGETS[kind].encode())}


def _package_for(folder: Path) -> str:
    """Return the folder's name, changed only as far as an import and a game's name need."""
    from hextools.apps import app_names

    name = re.sub(r"[^a-z0-9]+", "_", folder.resolve().name.lower()).strip("_")
    if not name[:1].isalpha():
        name = f"game_{name}".strip("_")
    is_taken = keyword.iskeyword(name) or name in (*app_names(), "lib", "data", "build", "updates")
    # With the working folder on the search path, a plain folder would pass for a module.
    is_taken = is_taken or bool((spec := find_spec(name)) and spec.origin)
    return f"{name}_game" if is_taken else name
