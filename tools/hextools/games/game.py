"""What the commands need to know about a game. A game registers one instance of `Game`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from random import Random
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TypeVar

from hexbuild.firmware import Firmware
from hexsim.geometry import Cell
from hextools.layout import Layout

if TYPE_CHECKING:
    from hexgames.contracts import Mind
    from hextile.cluster.contracts import Rules

Move = tuple[Cell, ...]
"""The cells that a move names, in the layout's coordinates. A pass names none."""


class Position(Protocol):
    """A referee's immutable view of a game. It shares no code with the firmware."""

    @property
    def turn(self) -> int:
        """The player to move, or 0 when the game is over."""

    def moves(self) -> Sequence[Move]:
        """Return every legal move that has a different result."""

    def after(self, move: Move) -> Self:
        """Return the next position, or raise `IllegalMoveError`."""

    def scores(self) -> dict[int, int]:
        """Return the points of each player who began the game."""

    def winner(self) -> int | None:
        """Return who won a finished game, or None for a draw."""

    def to_json(self) -> dict[str, Any]:
        """Return `cells` as `[q, r, owner]` and `turn`, with any keys of the game's own."""


class IllegalMoveError(ValueError):
    """A referee refuses a move. The message says why."""


PositionT = TypeVar("PositionT", bound=Position)

Strategy = Callable[[PositionT, Random], Move]


class Game(ABC, Generic[PositionT]):
    """Ties a game's firmware to its referee. Subclass it, and name the instance `GAME`.

    Wherever a method takes `cells`, that is the coordinates of each of the firmware's cell numbers.
    """

    name: str
    """The name that commands know it by."""
    package: str
    """The package that holds `rules.Rules`, `ai.Mind`, and the sketches `app` and `ai_app`."""
    default_layout: str
    """The layout that it is played on unless another is given."""
    player_counts: range
    """A range of the numbers of players that it takes."""
    arena_seats: int = 0
    """How many the arena seats on a layout without pieces, if as many are listed; 0: the fewest."""
    level_names: Sequence[str]
    """What users call the AI's levels, from level 1 up. The number always works too."""
    own_apps: Mapping[int, str] = MappingProxyType({})
    """The top levels that are too large for `ai_app`.

    With `{8: "deep"}`, level 8 is `deep.Mind`, in the sketch `deep_app`, which users call
    GAME-deep-ai.
    """
    default_level: int
    """The level of an AI tile for which none is given."""
    hint: str
    """One line that tells a newcomer what to click on their turn."""
    folder: Path | None = None
    """Its package's folder, if it was found by that and not by its name."""

    @property
    def title(self) -> str:
        """Its name as players read it."""
        return self.name[:1].upper() + self.name[1:]

    @property
    def address(self) -> str:
        """What finds this game again, in any process and from any folder."""
        return str(self.folder or self.name)

    @property
    def arena_layout(self) -> str:
        return self.default_layout

    @property
    def app(self) -> Firmware:
        return Firmware.from_module(f"{self.package}.app", self.name)

    @property
    def ai_app(self) -> Firmware:
        return Firmware.from_module(f"{self.package}.ai_app", f"{self.name}-ai")

    def app_of(self, level: int) -> Firmware:
        """Return the firmware of the AI tile that plays a level."""
        if not (kind := self.own_apps.get(level)):
            return self.ai_app
        return Firmware.from_module(f"{self.package}.{kind}_app", f"{self.name}-{kind}-ai")

    @property
    def ai_apps(self) -> list[Firmware]:
        return list(dict.fromkeys([self.ai_app, *map(self.app_of, self.own_apps)]))

    @property
    def rules(self) -> "type[Rules]":
        rules: type[Rules] = import_module(f"{self.package}.rules").Rules
        return rules

    @property
    def mind(self) -> "Callable[..., Mind]":
        mind: Callable[..., Mind] = import_module(f"{self.package}.ai").Mind
        return mind

    def own_mind(self, level: int) -> "Callable[..., Mind]":
        """Return what plays a level of `own_apps` on the host."""
        mind: Callable[..., Mind] = import_module(f"{self.package}.{self.own_apps[level]}").Mind
        return mind

    @abstractmethod
    def seat(self, layout: Layout, players: int) -> Layout:
        """Return the layout with the seat that each tile is given during setup.

        Pieces that it has are kept; otherwise they are placed fairly. Raise `InputError` with the
        cause if the game cannot be played on it.
        """

    @abstractmethod
    def start(self, layout: Layout, seed: int) -> PositionT:
        """Return the referee's first position for a seated layout and the tiles' 16-bit seed."""

    @abstractmethod
    def read_state(self, state: bytes, cells: Sequence[Cell], start: PositionT) -> PositionT:
        """Decode a firmware state. `start` supplies what never changes during a game."""

    @abstractmethod
    def read_move(self, move: int, cells: Sequence[Cell], before: PositionT) -> Move:
        """Decode a firmware move."""

    @abstractmethod
    def write_move(self, move: Move, cells: Sequence[Cell], before: PositionT) -> int:
        """Encode a legal move for the firmware."""

    def players(self, layout: Layout) -> list[int]:
        """Return who plays on a seated layout. Override it if seats mean something else."""
        return layout.players

    def clicks(self, move: Move) -> list[tuple[Cell, int]]:
        """Return the tiles that a person clicks for a move, each with its number of clicks."""
        return [(cell, 1) for cell in move]

    def hint_for(self, position: PositionT, selection: int, cells: Sequence[Cell]) -> str:
        """Return what to click next, given the selection that the tiles share."""
        return self.hint

    def objection_to(
        self, click: tuple[Cell, int], position: PositionT, selection: int, cells: Sequence[Cell]
    ) -> str | None:
        """Return why the tiles refuse so many clicks on a cell, if that needs telling."""
        return None

    def why_out(self, position: PositionT, player: int) -> str | None:
        """Return why a player will never move again, as a clause such as "no piece is left"."""
        return None

    def is_won_at_once(self, position: PositionT) -> bool:
        """Return whether the player to move can force a win with their next two moves."""
        return False

    def shapes_in_hand(self, position: PositionT, player: int) -> Mapping[Move, bool]:
        """Return the shapes that a player began with, if any, and whether each is left."""
        return {}

    def baselines(self) -> Mapping[str, Callable[[str], Strategy[PositionT]]]:
        """Return host-side opponents by name. Each is made from the text after a colon, if any."""
        return {}
