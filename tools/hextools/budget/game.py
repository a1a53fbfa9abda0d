"""The workload of a game: setup, mapping, play by hand and at every AI level, a reboot, the end."""

from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any

from hexsim import InputError, SimTile, Table
from hexsim.engines.micropython.meter import MeasuringEngine
from hexsim.geometry import Cell, distance, neighbours
from hextools.budget.workload import Workload
from hextools.games.game import Game
from hextools.layout import Layout
from hextools.match import Match, Seat
from hextools.match.hands import Script, choose_on_ai_tile, perform

_HAND_LEVEL = 2
_MOVES_BEFORE_REBOOT = 4
_MOVES_WHILE_JOINING = 2
_GLANCE_S = 0.1
_ENDING_S = 5


class GameWorkload(Workload):
    """Plays whole games, as many as it takes for each level to have made a move."""

    def __init__(
        self,
        game: Game[Any],
        layout: Layout,
        new_table: Callable[[], Table],
        *,
        sample: int,
        heap_bytes: int,
    ) -> None:
        super().__init__(heap_bytes)
        self._game = game
        self._layout = layout
        self._new_table = new_table
        self._sample = sample
        self._seats = _most_seats(game, layout)
        self._levels = range(1, len(game.level_names) + 1)
        self._dealt = 0
        self._played: set[int] = set()

    def run(self) -> None:
        # Every game adds a level, unless it is over before an AI tile has moved.
        for _ in self._levels:
            self._play()
            if self._played.issuperset(self._levels):
                return
        raise InputError(f"{self._layout.name}: its games are too short for every AI level to move")

    def _play(self) -> None:
        match, engine, rebooted = self._lay_table()

        def report() -> None:
            self.on_progress(f"{engine.stage}, move {len(match.moves)}")

        def play_to(moves: float) -> None:
            while not match.is_over and len(match.moves) < moves:
                match.next_move()

        match.on_step = report
        match.start()
        engine.stage = "play"
        play_to(_MOVES_BEFORE_REBOOT)
        engine.stage = "reboot"
        rebooted.reboot()
        play_to(len(match.moves) + _MOVES_WHILE_JOINING)
        engine.stage = "play"
        play_to(float("inf"))
        engine.stage = "end"
        match.finish()
        match.table.run(_ENDING_S)

    def _lay_table(self) -> tuple[Match, MeasuringEngine, SimTile]:
        game, table = self._game, self._new_table()
        layout = game.seat(self._layout, self._seats)
        hand = [Seat(min(_HAND_LEVEL, len(self._levels)), by_hand=True)] if self._seats > 1 else []
        seats = hand + [Seat(0)] * (self._seats - len(hand))
        edges = _free_edges(layout)
        chosen = _choose_cells(layout, edges[0], table.seed)[: self._sample]
        engine = self._new_engine("setup and mapping")
        match = Match(table, game, self._layout, seats, engines=dict.fromkeys(chosen, engine))
        measured = [table[cell] for cell in chosen]
        for player, edge in zip(list(match.seats)[len(hand) :], edges, strict=False):
            measured.append(self._attach_ai(match, player, edge))
        self._watch(table, measured)
        return match, engine, table[chosen[0]]

    def _attach_ai(self, match: Match, player: int, cell: Cell) -> SimTile:
        engine = self._new_engine("setup and mapping")
        tile = match.attach_ai(player, self._next_level(), cell, engine)

        def note_level() -> None:
            if match.positions:
                engine.stage = f"level {tile.peek('app.level')!r}"

        def change_levels() -> Script:
            seen = 0
            while not match.is_over:
                yield _GLANCE_S
                has_moved = any(played.player == player for played in match.moves[seen:])
                seen = len(match.moves)
                if has_moved and isinstance(level := tile.peek("app.level"), int):
                    self._played.add(level)
                    wanted = self._next_level()
                    yield from choose_on_ai_tile(tile, player, wanted, len(self._levels) + 4)
                    seen = len(match.moves)

        tile.after_tick(note_level)
        perform(match.table, change_levels())
        return tile

    def _next_level(self) -> int:
        """Deal out in turn the levels that have yet to move, and after that all of them."""
        levels = [level for level in self._levels if level not in self._played] or self._levels
        self._dealt += 1
        return levels[self._dealt % len(levels)]


def _most_seats(game: Game[Any], layout: Layout) -> int:
    for seats in reversed(game.player_counts):
        with suppress(InputError):
            game.seat(layout, seats)
            return seats
    # Seating will be refused again. With this many seats the cause is the layout's own.
    drawn = len(layout.players)
    return drawn if drawn in game.player_counts else game.player_counts[0]


def _free_edges(layout: Layout) -> list[Cell]:
    """Return the cells around a board, those that touch the fewest tiles first."""
    rim = dict.fromkeys(cell for tile in layout.cells for cell in neighbours(tile))
    free = [cell for cell in rim if cell not in layout.owners]
    return sorted(free, key=lambda cell: len(_touching(layout, cell)))


def _choose_cells(layout: Layout, ai_cell: Cell, seed: int) -> list[Cell]:
    """Return the cells in the order that they are worth measuring.

    First come the tile to reboot, the one that starts the game, one that serves an AI tile, a
    piece that a hand moves, and those that the rebooted tile may pull its snapshot from.
    """
    starter = layout.starter()
    rebooted = max(layout.cells, key=lambda cell: distance(cell, starter))
    pieces = [cell for cell, owner in layout.owners.items() if owner in layout.players[:1]]
    others = Random(seed).sample(layout.cells, len(layout.cells))
    roles = [rebooted, starter, _touching(layout, ai_cell)[0], *pieces[:1]]
    return list(dict.fromkeys([*roles, *_touching(layout, rebooted), *others]))


def _touching(layout: Layout, cell: Cell) -> list[Cell]:
    return [other for other in neighbours(cell) if other in layout.owners]
