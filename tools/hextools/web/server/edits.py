"""Notices when a file that a table is made from is saved, added or removed.

It looks the files up afresh each time. A system's notifications are tied to a folder as it was,
and miss one that is made anew, a link that is pointed elsewhere, and a mounted drive.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import NamedTuple

from hexbuild.folder import contents_of
from hexsim import Firmware, InputError
from hextools.games.folders import package_in
from hextools.scenario import Scenario

Stamps = dict[Path, tuple[int, ...]]
"""For each file, numbers that change when it is saved."""

_LOOK_S = 0.25
_SETTLE_S = 0.05


class ScenarioFile(NamedTuple):
    """`read` returns what it holds now, with the command line's options."""

    path: Path
    read: Callable[[], Scenario]


class Save(NamedTuple):
    """What the command line names, as of one save.

    Attributes:
        setup: Of the files that say what lies on the table: the scenario's and the layout's.
        trouble: Why the scenario's file cannot be read, in which case `scenario` is the last good.
    """

    scenario: Scenario
    setup: Stamps
    trouble: str = ""


def paths_in(scenario: Scenario, folder: Path) -> set[Path]:
    """Return the user's own sketches, games, minds, devices, board and layout that it names."""
    paths: set[Path] = set()

    def note(path: Path) -> str:
        paths.add(path)
        return str(path)

    # An export may hold thousands of other actions.
    naming = (each for each in scenario.actions if {"firmware", "level"} & each.model_fields_set)
    scenario.changed(actions=tuple(naming)).with_paths(folder, note)
    return paths


class Edits:
    """Follows a scenario's file, and all that the scenario names.

    Attributes:
        seen: The files as they were at the last save.
        latest: Replaced whole at each save, since another thread reads it.
        listeners: Called in turn after each save.
    """

    def __init__(self, scenario: Scenario, folder: Path, file: ScenarioFile | None = None) -> None:
        self.file = file
        self._folder = folder
        self.latest = Save(scenario, self._setup_stamps(scenario))
        self.seen = self._stamps()
        self.listeners: list[Callable[[], None]] = []

    def watch(self, stop: Event) -> None:
        last = self.seen
        while not stop.wait(_LOOK_S if last == self.seen else _SETTLE_S):
            before, last = last, self._stamps()
            # Only once they hold still, as an editor may save in several steps.
            if before == last != self.seen:
                self._read_again()
                # Files that the scenario has only now named are no further save.
                stamps = self._stamps()
                last = self.seen = {path: last.get(path, stamps[path]) for path in stamps}
                for listener in self.listeners:
                    listener()

    def _read_again(self) -> None:
        scenario, trouble = self.latest.scenario, ""
        if self.file:
            try:
                scenario = self.file.read()
            except (InputError, OSError) as error:
                trouble = str(error)
        self.latest = Save(scenario, self._setup_stamps(scenario), trouble)

    def _setup_stamps(self, scenario: Scenario) -> Stamps:
        layout = [self._folder / scenario.layout] if scenario.layout else []
        return _stamps_of([*layout, self.file.path] if self.file else layout)

    def _stamps(self) -> Stamps:
        scenario = self.latest.scenario
        stamps = self._setup_stamps(scenario)
        # Whatever keeps a file from being read, the run that follows reports it.
        with suppress(OSError, InputError):
            for path in paths_in(scenario, self._folder):
                stamps |= _stamps_of(_files_of(path))
        return stamps


def _stamps_of(paths: Iterable[Path]) -> Stamps:
    stamps: Stamps = {}
    with suppress(OSError, InputError, RecursionError):
        for path in paths:
            with suppress(OSError):
                status = path.stat()
                stamps[path] = status.st_ino, status.st_size, status.st_mtime_ns
    return stamps


def _files_of(path: Path) -> Iterator[Path]:
    if package := package_in(path):
        yield from package.rglob("*.py")
        apps = [Firmware(app, f"{package.name}.{app}", package.parent) for app in ("app", "ai_app")]
    elif path.is_dir():
        apps = [Firmware.from_path(path)]
    else:
        yield path
        apps = [Firmware.from_path(path)] if path.suffix.lower() == ".py" else []
    for modules, data in map(contents_of, apps):
        yield from modules.values()
        yield from data.values()
