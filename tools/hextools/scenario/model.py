"""A scenario: a table, what is done to it and when, and what must come of that."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Self, TypeVar

from pydantic import BeforeValidator, StrictBool, model_validator

from hexsim.devices.kinds import file_of
from hextools.checks.expectations import Expectation
from hextools.games.players import with_mind_path, with_mind_paths
from hextools.games.registry import game_names, is_game
from hextools.inputs.fields import Seconds, Section, Share, TileRef
from hextools.inputs.toml_errors import ScenarioError, blaming
from hextools.stage.actions import ActionField, Add, AttachAi, Repl
from hextools.stage.devices import DeviceSetup
from hextools.stage.setup import TableSetup
from hextools.stage.stage import Stage

FORMAT = 1

_SectionT = TypeVar("_SectionT", bound=Section)

_DEFAULT_SECONDS = 10
_AFTERMATH_S = 1


def _known_format(value: object) -> object:
    if type(value) is not int or value != FORMAT:
        raise ValueError(f"this hextile reads format {FORMAT}, not {value!r}")
    return value


class SweepSetup(Section):
    """The keys under `[sweep]` say what `hextile sweep` may add to the scenario."""

    loss: Share = 0.1
    """Each seed draws a mix of wire faults that harms up to about this share of frames."""
    rough_until: Seconds = 0
    """Until this second the sweep also lifts, splits, reboots, switches off and stalls tiles, and
    cuts links. By then every tile is back and running.
    """
    rearrange: StrictBool = False
    """Whether that rough play also rotates and swaps tiles, which stay so."""

    @model_validator(mode="after")
    def _has_rough_play(self) -> Self:
        if self.rearrange and not self.rough_until:
            raise ValueError("rearrange needs rough_until")
        return self


class Scenario(TableSetup):
    """A whole scenario file. Its fields' docstrings are the manual's list of keys."""

    format: Annotated[int, BeforeValidator(_known_format)] = FORMAT
    """The version of the file's format, which is 1. A file of another format is refused."""
    description: str = ""
    """A note for whoever reads the file."""
    seconds: Seconds | None = None
    """How long to run, at most 86,400. By default a run ends a second after its last action or at
    its last timed expectation, whichever is later, and with neither it takes 10 seconds. If an
    `always` has no `by`, the run takes at least 10 seconds, and lasts a second beyond that `grace`
    after the last action or rough play.
    """
    recover: StrictBool = False
    """Whether to heal a game's board at the end, and demand one more move."""
    play_out: StrictBool = False
    """Whether to play the game to its end after that. It needs `recover`."""
    sweep: SweepSetup = SweepSetup()
    """What `hextile sweep` may add, under the heading `[sweep]`."""
    actions: tuple[ActionField, ...] = ()
    """What is done to the table, each under a heading `[[actions]]`."""
    expect: tuple[Expectation, ...] = ()
    """What must come of it, each under a heading `[[expect]]`."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.players is None and self.recover:
            raise ValueError("recover needs a game with players")
        if self.play_out and not self.recover:
            raise ValueError("play_out needs recover = true")
        if self.seconds is not None and self.seconds < self._last_s:
            raise ValueError(
                f"seconds is {self.seconds:g}, but something is due at {self._last_s:g}"
            )
        return self

    @property
    def end_s(self) -> float:
        """`seconds`, or else long enough for the last action to take effect."""
        if self.seconds is not None:
            return self.seconds
        acted_s = max((action.at + _AFTERMATH_S for action in self.actions), default=0)
        endless = [each for each in self.expect if each.always and each.by is None]
        if not endless:
            return max(acted_s, self._last_s) or _DEFAULT_SECONDS
        calm_s = max(self._last_s, self.sweep.rough_until) + max(e.grace or 0 for e in endless)
        return max(calm_s + _AFTERMATH_S, _DEFAULT_SECONDS)

    @property
    def _last_s(self) -> float:
        times = [action.at for action in self.actions]
        return max(times + [each.by or each.at or 0 for each in self.expect], default=0)

    @property
    def first_in_sample(self) -> tuple[TileRef, ...]:
        """By default, those that are acted on or checked. One named alone goes before a crowd."""
        if self.sample is not None:
            return self.sample
        groups = [getattr(each, "named", ()) for each in (*self.actions, *self.expect)]
        return tuple(dict.fromkeys(tile for group in sorted(groups, key=len) for tile in group))

    def require_no_code(self) -> None:
        """Raise `ScenarioError` if an action would run code that the file itself holds."""
        for index, action in enumerate(self.actions):
            if isinstance(action, Repl):
                raise ScenarioError(
                    ("actions", index, "do"),
                    "a repl action runs code on this computer, so it must be asked for: if you "
                    "trust the file, give --repl to hextile run or serve, or repl=True in Python",
                )

    def require_tiles_of_devices(self, stage: Stage) -> None:
        """Raise `ScenarioError` for a device on a tile that is not there and cannot come."""
        if any(isinstance(action, Add | AttachAi) for action in self.actions) or stage.seats:
            return
        for index, device in enumerate(self.devices):
            with blaming("devices", index, "tiles" if device.tiles else "tile"):
                stage.places.find_all(device.named)

    def replaying(self, stage: Stage) -> Self:
        """Return a copy that does what has been done on a stage, to the same trace."""
        return self.changed(
            actions=tuple(stage.done),
            devices=stage.devices.in_use(),
            # Other actions would choose another sample.
            sample=stage.setup.first_in_sample if stage.engine_use.sample else self.sample,
            seconds=stage.seconds,
            expect=(),
            recover=False,
            play_out=False,
        )

    def with_paths(self, folder: Path, spell: Callable[[Path], str]) -> Self:
        """Return a copy that spells anew each path to a file, given that they start at `folder`."""

        def respelt(section: _SectionT) -> _SectionT:
            for key in ("firmware", "layout", "key"):
                name = getattr(section, key, None)
                if name and (folder / name).exists():
                    section = section.changed(**{key: spell(folder / name)})
                elif name and key == "firmware" and is_folder_game(name.removesuffix("-ai")):
                    game = spell((folder / name.removesuffix("-ai")).resolve())
                    section = section.changed(firmware=f"{game}-ai")
            if isinstance(level := getattr(section, "level", None), str):
                section = section.changed(level=with_mind_path(level, spell_from_folder))
            return section

        def with_file(device: DeviceSetup) -> DeviceSetup:
            if not (file := isinstance(device.kind, str) and file_of(device.kind)):
                return device
            return device.changed(kind=f"{spell(folder / file[0])}:{file[1]}".removesuffix(":"))

        def spell_from_folder(path: Path) -> str:
            return spell(folder / path)

        def is_folder_game(name: str) -> bool:
            return name.lower() not in game_names() and is_game(name, folder)

        is_board_file = self.board.lower().endswith(".py")
        return respelt(self).changed(
            board=spell(folder / self.board) if is_board_file else self.board,
            game=spell(folder / self.game)
            if self.game and is_folder_game(self.game)
            else self.game,
            players=self.players and with_mind_paths(self.players, spell_from_folder),
            tiles=tuple(map(respelt, self.tiles)),
            devices=tuple(map(with_file, self.devices)),
            actions=tuple(map(respelt, self.actions)),
        )
