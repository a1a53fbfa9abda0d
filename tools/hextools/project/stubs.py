"""A board's micropython-stubs: fetched with pip, cached, and rid of what the board lacks."""

import ast
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from hexbuild.boards.built_in import ANY_NAME, built_in
from hexbuild.boards.pinout import Board
from hexbuild.errors import InputError

_PIP_OPTIONS = "--quiet --no-input --disable-pip-version-check --retries 1 --timeout 10"
_PIP_TIMEOUT_S = 120


def fetch_stubs(board: Board) -> Path:
    """Return the folder of the user's cache that has them. Raise `InputError` if pip fails."""
    requirement = board.pinout.spec.stubs
    if not requirement:
        raise InputError(f"the port {board.pinout.port} names no stubs for {board.name}")
    cached = user_cache_path("hextile") / requirement.replace("==", "-")
    if not cached.is_dir():
        cached.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cached.parent) as scratch:
            draft = Path(scratch, "stubs")
            _pip_install(requirement, draft)
            # Another process may have been quicker.
            with suppress(OSError):
                draft.rename(cached)
    return cached


def copy_stubs(source: Path, target: Path, board: Board) -> None:
    """The stubs follow documentation that covers every port, so they promise too much."""
    shutil.copytree(source, target, dirs_exist_ok=True)
    modules = built_in(board.pinout.port, board.pinout.machine)
    for path in target.glob("[!_]*.pyi"):
        if path.stem not in modules:
            path.unlink()
        # The compiler reads `micropython.viper` and its like, so the board lists no such names.
        elif path.stem != "micropython" and ANY_NAME not in modules[path.stem]:
            path.write_bytes(_with_only(modules[path.stem], path.read_bytes()))
    for path in target.glob("[!_]*/__init__.pyi"):
        if path.parent.name not in modules:
            shutil.rmtree(path.parent)


def _with_only(names: Collection[str], stub: bytes) -> bytes:
    """Drop the other classes, functions and constants. Signatures need the type aliases."""
    module = ast.parse(stub)

    def is_kept(statement: ast.stmt) -> bool:
        match statement:
            case ast.AnnAssign(annotation=ast.Name("TypeAlias")):
                return True
            case ast.ClassDef(name) | ast.FunctionDef(name) | ast.AnnAssign(ast.Name(name)):
                return name in names or name.startswith("_")
        return True

    module.body = list(filter(is_kept, module.body))
    return ast.unparse(module).encode()


def _pip_install(requirement: str, target: Path) -> None:
    command = [sys.executable, "-m", "pip", "install", *_PIP_OPTIONS.split()]
    # A wheel runs no code as it is installed.
    command += ["--only-binary", ":all:", "--no-user", "--target", str(target), requirement]
    try:
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", errors="replace", timeout=_PIP_TIMEOUT_S
        )
    except subprocess.TimeoutExpired:
        reason = f"no answer in {_PIP_TIMEOUT_S} s"
    else:
        if done.returncode == 0:
            return
        reason = done.stderr.strip().rpartition("\n")[2].removeprefix("ERROR: ")
    raise InputError(f"pip could not get the board's stubs, which takes a network ({reason})")
