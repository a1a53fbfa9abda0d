"""Where an app's time went over a whole run: as tables, and as a file for speedscope.

It leaves out boots, sleeps and collections between calls. Stacks are merged, so their order in
speedscope is not that of time. `(port)` is the simulator's own call into the runtime.
"""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from hexsim.engines.micropython.measure.profile import Place, Profile, Stack
from hextools.system.outfile import write_file

_SCHEMA = "https://www.speedscope.app/file-format-schema.json"
_PORT = Place("", 0, "(port)")


@dataclass(frozen=True)
class Spent:
    """The time of a line, or of a whole function. `total_us` includes that of what it calls."""

    file: str
    line: int | None
    function: str
    self_us: int
    total_us: int


@dataclass(frozen=True)
class AppProfile:
    """The estimated time of all of an app's measured tiles, from their boots on."""

    stacks_us: Mapping[Stack, float]
    samples: int

    @classmethod
    def of(cls, profile: Profile) -> Self:
        stacks_us = {stack or (_PORT,): us for stack, us in profile.stacks_us.items()}
        return cls(stacks_us, profile.samples)

    @property
    def total_us(self) -> int:
        return round(sum(self.stacks_us.values()))

    @property
    def functions(self) -> list[Spent]:
        return self._spent(_function_of)

    @property
    def lines(self) -> list[Spent]:
        return self._spent(lambda place: place)

    def to_json(self) -> dict[str, Any]:
        return {
            "total_us": self.total_us,
            "samples": self.samples,
            "functions": [asdict(each) for each in self.functions],
            "lines": [asdict(each) for each in self.lines],
        }

    def _spent(self, key: Callable[[Place], Place]) -> list[Spent]:
        """Return the time under each key, with the most own time first."""
        own: Counter[Place] = Counter()
        total: Counter[Place] = Counter()
        for stack, us in self.stacks_us.items():
            own[key(stack[-1])] += round(us)
            # A recursive function is on the stack many times, and counts once.
            total.update(dict.fromkeys(map(key, stack), round(us)))
        return [
            Spent(place.file, place.line or None, place.function, own[place], total[place])
            for place in sorted(total, key=lambda place: (-own[place], -total[place], place))
        ]


def write_speedscope(profiles: Mapping[str, AppProfile], path: Path) -> None:
    """Write a sampled profile for each app. A stack is its functions, and last the running line."""
    numbers: dict[Place, int] = {}

    def frames_of(stack: Stack) -> list[int]:
        places = [*map(_function_of, stack), *(place for place in stack[-1:] if place.line)]
        return [numbers.setdefault(place, len(numbers)) for place in places]

    sampled = [
        {
            "type": "sampled",
            "name": app,
            "unit": "microseconds",
            "startValue": 0,
            "endValue": sum(profile.stacks_us.values()),
            "samples": [frames_of(stack) for stack in sorted(profile.stacks_us)],
            "weights": [us for _, us in sorted(profile.stacks_us.items())],
        }
        for app, profile in profiles.items()
    ]
    document = {
        "$schema": _SCHEMA,
        "exporter": "hextile",
        "name": "Estimated time",
        "shared": {"frames": [_frame(place) for place in numbers]},
        "profiles": sampled,
    }
    write_file(path, json.dumps(document) + "\n")


def _function_of(place: Place) -> Place:
    return place._replace(line=0)


def _frame(place: Place) -> dict[str, Any]:
    if not place.line:
        return {"name": place.function, "file": place.file}
    name = f"{Path(place.file).name}:{place.line}"
    return {"name": name, "file": place.file, "line": place.line}
