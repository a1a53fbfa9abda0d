"""The score and the turn, read from whichever game most tiles hold."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from hexsim import SimTile
from hexsim.geometry import Cell, hops_from
from hextools.checks.ledger import read_map
from hextools.checks.readout import Readout, Version
from hextools.display.layout_fit import objection
from hextools.display.news import news_of
from hextools.display.seats import levels_at_the_board, levels_in_hand
from hextools.games.ais import is_ai_app
from hextools.games.game import Game, Position
from hextools.layout import PLAYER_NAMES, Layout
from hextools.stage.stage import Stage

_BEFORE_PLAY = {
    "off": ("No game.", "No tile is running one."),
    "idle": ("No game yet.", "Click any tile to set one up."),
    "setup": ("Setting up.", "Click tiles to give them pieces, then double-click one to start."),
    "refused": ("The start was disturbed.", "The tiles try again once they all touch."),
    "mapping": ("Starting.", "The tiles are mapping the board."),
    "joining": ("Starting.", "The map is spreading."),
}


class Reading(NamedTuple):
    """`cells` are the position's, by their numbers on the map."""

    version: Version
    cells: list[Cell]
    position: Position


class Scoreboard:
    """`witness` is the tile that the last reading was taken from, if any held a game."""

    def __init__(self, game: Game[Any]) -> None:
        self.witness: Readout | None = None
        self._game = game
        self._is_ai_app = cache(partial(is_ai_app, game))
        self._decoded: Reading | None = None

    def is_ai(self, tile: SimTile) -> bool:
        return self._is_ai_app(tile.firmware)

    def read(self, tiles: Sequence[SimTile], stage: Stage | None = None) -> dict[str, Any]:
        """The stage knows of the AIs that are in a simulated hand, and of the last moves."""
        board = [Readout(tile) for tile in tiles if tile.machine and not self.is_ai(tile)]
        held = {seen: version for seen in board if (version := seen.version)}
        opinions = Counter(held[seen][:2] if seen in held else seen.phase for seen in board)
        commonest = opinions.most_common(1)[0][0] if opinions else "off"
        if isinstance(commonest, str):
            self.witness = None
            headline, hint = self._before_play(commonest, board)
            nobody = {"state": "lobby", "turn": 0, "players": [], "hand": None, "news": ""}
            return nobody | {"headline": headline, "hint": hint}
        members = [seen for seen, version in held.items() if version[:2] == commonest]
        self.witness = witness = max(members, key=held.__getitem__)
        reading = self.decode(witness, held[witness])
        position = reading.position
        seated = levels_at_the_board(self._game, tiles)
        levels = levels_in_hand(stage) | seated
        out = [each for each in position.scores() if self._game.why_out(position, each)]
        players = [
            {
                "player": each,
                "name": PLAYER_NAMES[each],
                "score": score,
                "level": levels.get(each),
                "out": bool(position.turn) and each in out,
            }
            for each, score in position.scores().items()
        ]
        record = stage and stage.ledger and stage.ledger.record_of(reading.version)
        if not position.turn:
            state, headline, hint = "over", _result(position), ""
        elif any(seen.gaps for seen in members):
            state, headline = "broken", "The board is broken."
            hint = "Play goes on once the flashing edges meet again."
        else:
            state, headline = "turn", f"{PLAYER_NAMES[position.turn].title()} to move."
            if position.turn in levels:
                hint = f"Its AI {'tile ' * (position.turn in seated)}is thinking."
            else:
                hint = self._game.hint_for(position, witness.selection, reading.cells)
        return {
            "state": state,
            "turn": position.turn,
            "players": players,
            "hand": self._hand(position, levels, out),
            "news": news_of(record, reading.version, levels) if record else "",
            "headline": headline,
            "hint": hint,
        }

    def position_json(self) -> dict[str, Any] | None:
        """Return the position of the last reading."""
        return self._decoded.position.to_json() if self.witness and self._decoded else None

    def decode(self, seen: Readout, version: Version) -> Reading:
        if not self._decoded or self._decoded.version != version:
            layout = read_map(seen)
            start = self._game.start(layout, version.name)
            position = self._game.read_state(seen.state, layout.cells, start)
            self._decoded = Reading(version, layout.cells, position)
        return self._decoded

    def _hand(
        self, position: Position, levels: dict[int, str], out: Collection[int]
    ) -> dict[str, Any] | None:
        """Return the shapes of the person who is next to move, or else of the AI that is."""
        order = sorted(
            position.scores(), key=lambda each: (each in levels, each in out, each < position.turn)
        )
        shapes = self._game.shapes_in_hand(position, order[0])
        listed = [{"cells": cells, "left": is_left} for cells, is_left in shapes.items()]
        return {"player": order[0], "shapes": listed} if listed else None

    def _before_play(self, phase: str, board: Sequence[Readout]) -> tuple[str, str]:
        refusing = {s.tile.cell: s for s in board if s.phase == "refused" and not s.tile.lifted}
        if phase != "refused" or not refusing or any(s.will_retry for s in refusing.values()):
            return _BEFORE_PLAY[phase]
        piece = hops_from(list(refusing)[:1], refusing)
        layout = Layout("the table", {cell: refusing[cell].seat for cell in piece})
        return f"{self._game.title} cannot start:", self._why_refused(layout)

    def _why_refused(self, layout: Layout) -> str:
        """It follows the tiles as they are now, so it also tells when the cause is gone."""
        game = self._game
        fewest, players = game.player_counts[0], len(game.players(layout))
        if players >= fewest:
            cause = objection(game, layout, players)
        else:
            cause = objection(game, layout.with_owners({}), fewest) or (
                f"{fewest} colours need a piece, which clicks on a tile give it"
            )
        if cause:
            return f"{cause}. Change that, then double-click a tile."
        return "the tiles refused the last try. Double-click one to try again."


def _result(position: Position) -> str:
    if len(position.scores()) == 1:
        return "Game over."
    winner = position.winner()
    return f"{PLAYER_NAMES[winner].title()} wins." if winner else "A draw."
