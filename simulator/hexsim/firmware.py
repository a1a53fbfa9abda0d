"""Where a tile's program comes from."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from hexsim.errors import InputError


@dataclass(frozen=True)
class Firmware:
    """A sketch: a module with `loop`, and perhaps `setup` and `draw`.

    Attributes:
        name: What reports call it.
        module: Its dotted name, as a tile imports it.
        root: The folder that it and its own modules are imported from.
    """

    name: str
    module: str
    root: Path

    @classmethod
    def from_path(cls, path: str | Path) -> Self:
        """Find a sketch that is a .py file or a package's folder."""
        given = Path(path)
        source = given / "__init__.py" if given.is_dir() else given
        if not source.is_file():
            raise InputError(f"{source}: no such file")
        if source.suffix != ".py":
            raise InputError(f"{given}: a sketch is a .py file or a package's folder")
        source = source.resolve()
        entry = source.parent if source.name == "__init__.py" else source.with_suffix("")
        if "." in entry.name:
            raise InputError(f"{given}: a tile cannot import a name with a dot; rename it")
        return cls(entry.name, entry.name, entry.parent)

    @classmethod
    def from_module(cls, module: str, name: str | None = None) -> Self:
        """Find a sketch in an installed package, such as `hexgames.hexxagon.app`."""
        package = find_spec(module.partition(".")[0])
        if package is None or package.origin is None:
            raise InputError(f"no module named {module}")
        origin = Path(package.origin)
        root = origin.parents[1] if package.submodule_search_locations else origin.parent
        return cls(name or module, module, root)

    def source_of(self, module: str) -> Path | None:
        """Return the file under `root` that holds a module, if there is one."""
        base = self.root.joinpath(*module.split("."))
        candidates = (base / "__init__.py", base.with_name(f"{base.name}.py"))
        return next((path for path in candidates if path.is_file()), None)
