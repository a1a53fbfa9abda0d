"""After rough play: make the board whole, then demand one game, a further move and quiet.

A game is restarted only where the protocol says that a person must, and each restart is reported.

    game-survives  The game is still there, unless `exemptions` has a reason.
    convergence    All tiles come to hold one game, whose map covers the board with no gap.
    fewest-moved   No other turn of the map would leave more tiles on the cells that they had when
                   the board was last whole, or last whole and settled. Tiles may pass through a
                   worse fit, and if one reboots during that, the worse fit may count as the last.
                   A spare counts as staying on the cell that it took.
    further-move   An AI tile at the board, or else a click, makes a move that reaches every tile.
    agreement      All tiles hold the same bytes and are settled, before that move and after it.
"""

from collections import defaultdict
from collections.abc import Callable
from random import Random

from hexsim import Faults
from hexsim.geometry import Cell, neighbours
from hextools.checks.ledger import BrokenError, read_map
from hextools.checks.readout import Readout, Version
from hextools.games.ais import is_ai_app
from hextools.stage.exemptions import games_on_board, why_lost, why_not_started
from hextools.stage.game import GameStage
from hextools.stage.hands import GESTURE_S, random_moves

_PATIENCE_S = {"uart": 60, "ir": 240, "ir-raw": 240}
# Longer than a face takes to expire and a pull to time out, on a slow clock.
_STILL_S = {"uart": 6, "ir": 20, "ir-raw": 20}
# The longest that a disturbed start waits, on a slow clock.
_RETRY_S = 34
# A misplaced piece waits, and then a survey may have to sit out its longest pause.
_SURVEY_S = 48
_GLANCE_S = 0.3
_CLICK_HELD_S = 1.5
_ATTEMPTS = 6
_MAX_QUIET_FRAMES_A_SECOND = 10


class Recovery:
    """`run` raises `BrokenError` if the tiles do not recover.

    Attributes:
        repairs: The reason for each time that a new game had to be started.
        losses: By name, why each game was lost.
    """

    def __init__(self, stage: GameStage) -> None:
        self.repairs: list[str] = []
        self.losses: dict[tuple[int, int], str] = {}
        self._has_restarted = False
        self._stage = stage
        self._table = stage.table
        self._random = Random(f"{stage.setup.seed}/recovery")

    def run(self, *, plays_out: bool = False) -> None:
        self._heal()
        for _ in range(_ATTEMPTS):
            if not self._converge():
                self._repair()
                continue
            self._account_for_games(self._board[0].version)
            self._require_best_fit()
            if self._make_a_move() and self._fall_quiet():
                self._account_for_games(self._board[0].version)
                self._require_best_fit()
                if plays_out and "game over" not in self.repairs:
                    self._stage.play_on()
                    self._await(self._is_agreed, "agreement", "tiles differ at the end")
                return
        raise BrokenError("convergence", f"no game lasts, after repairs for {self.repairs}")

    @property
    def _board(self) -> list[Readout]:
        return self._stage.board.tiles

    def _heal(self) -> None:
        stage, table, places = self._stage, self._table, self._stage.places
        table.faults = Faults()
        for tile in stage.board_tiles():
            if stage.ledger.is_stranger(tile):
                places.remove(tile)
        for tile, (home, _) in reversed(list(places.away.items())):
            if table.tiles.get(home, tile) is tile:
                places.put_back([tile.number])
        for tile in list(places.tiles.values()):
            is_on_board = not tile.lifted and tile.cell in stage.layout.owners
            is_ai = is_ai_app(stage.game, tile.firmware)
            if is_on_board == is_ai:
                places.remove(tile)
                continue
            tile.release()
            if not tile.machine:
                tile.reboot()
        for cell in stage.layout.owners:
            if cell not in table.tiles:
                stage.add(cell)
        places.mend_all()

    def _converge(self) -> bool:
        """Wait for one whole game. Return False once the tiles have come to rest without one."""
        table = self._table
        last, since_s = None, table.seconds

        def is_decided() -> bool:
            nonlocal last, since_s
            if self._is_whole() and not self._wake():
                return True
            self._stage.pause(_GLANCE_S)
            if self._wake():
                since_s = table.seconds
                return False
            board = self._board
            now = [(seen.phase, seen.cell, seen.heading, seen.gaps) for seen in board]
            if now != last or any(phase in ("mapping", "joining") for phase, *_ in now):
                last, since_s = now, table.seconds
            still_s = _STILL_S[table.link] + _RETRY_S * any(seen.will_retry for seen in board)
            games = games_on_board(self._stage)
            if any(seen.game in games for seen in board):
                still_s += _SURVEY_S
            return self._is_whole() or table.seconds - since_s > still_s

        self._await(is_decided, "convergence", "the tiles never come to rest")
        return self._is_whole()

    def _is_whole(self) -> bool:
        board = self._board
        games = {version[:2] if (version := seen.version) else None for seen in board}
        if len(games) > 1 or None in games or any(seen.gaps for seen in board):
            return False
        groups = self._groups()
        return len(groups) == 1 and set(next(iter(groups))[1]) == set(self._stage.layout.owners)

    def _groups(self) -> dict[tuple[tuple[int, int], tuple[Cell, ...]], list[Readout]]:
        """Sort the tiles by their game, and by where they believe its map to lie."""
        groups = defaultdict(list)
        for seen in self._board:
            if version := seen.version:
                groups[version[:2], tuple(read_map(seen).cells)].append(seen)
        return groups

    def _wake(self) -> bool:
        """Click a board that has all gone dark. Return whether any tile is not awake."""
        tiles = self._stage.board_tiles()
        sleepers = [tile for tile in tiles if Readout(tile).is_asleep]
        if len(sleepers) == len(tiles):
            self._random.choice(tiles).click()
            self._table.run(GESTURE_S)
        return bool(sleepers)

    def _account_for_games(self, held: Version | None) -> None:
        """Demand a reason for each game that the board does not hold with all its settled moves."""
        if self._has_restarted:
            return
        for name in games_on_board(self._stage):
            if not held or held[:2] != name:
                reason = self.losses.get(name) or why_lost(self._stage, name)
                self.losses[name] = reason or "unexcused"
                if not reason:
                    message = "the board has lost its game, and nothing excuses that"
                    raise BrokenError("game-survives", message)

    def _require_best_fit(self) -> None:
        if version := self._board[0].version:
            fit, stage = self._stage.ledger.fits[version[:2]], self._stage

            def is_fitted() -> bool:
                return not self._is_steady() or (not fit.complaint and self._is_whole())

            if not stage.wait_until(is_fitted, _PATIENCE_S[self._table.link]):
                raise BrokenError("fewest-moved", fit.complaint or "the board does not stay whole")

    def _repair(self) -> None:
        stage = self._stage
        cells, games, groups = set(stage.layout.owners), games_on_board(stage), self._groups()
        fitting = [key for key in groups if set(key[1]) == cells]
        fitting.sort(key=lambda key: (key[0] in games, len(groups[key])), reverse=True)
        # A game that is there at all must take the whole board, unless a rival game is in its way.
        was_reached = len({game for game, _ in groups}) == 1 and bool(fitting)
        placed = groups[fitting[0]] if fitting else []
        if was_reached or self._has_restarted:
            raise self._stuck(placed)
        if any(name in games and not why_lost(stage, name) for name, _ in groups):
            raise self._stuck(placed)
        self._account_for_games(None)
        if not (reason := self.losses[list(games)[-1]] if games else why_not_started(stage)):
            raise self._stuck(placed)
        self.repairs.append(reason)
        self._restart()

    def _stuck(self, placed: list[Readout]) -> BrokenError:
        good = [seen.tile for seen in placed if not seen.gaps]
        seen = min(self._board, key=lambda seen: (seen.tile in good, bool(seen.version)))
        if not any(seen.version for seen in self._board):
            return BrokenError("game-survives", "no tile holds a game, and nothing excuses that")
        message = f"it stays in phase {seen.phase}, apart from the game on the board"
        return BrokenError("convergence", message, seen.tile.cell)

    def _restart(self) -> None:
        """Triple-click until every tile is idle, then set a new game up."""
        self._has_restarted = True
        target: Readout | None = self._board[0]
        for _ in range(len(self._board)):
            if not target:
                break
            target.tile.click(3)
            self._table.run(2 * GESTURE_S)
            self._table.run_until(lambda: not self._first_busy(), _STILL_S[self._table.link])
            target = self._first_busy()
        if target:
            raise BrokenError("convergence", "three clicks do not make it idle", target.tile.cell)
        self._stage.start()

    def _first_busy(self) -> Readout | None:
        """A spare that remembers a game of this shape would bring that game back."""
        return next((seen for seen in self._board if seen.phase != "idle" or seen.game), None)

    def _make_a_move(self) -> bool:
        """Have every tile reach a new ply. Return False if the game does not last that long."""
        if not (self._is_steady() and (found := self._stage.board.newest())):
            return False
        record, version = found
        if not (player := record.entries[version].position.turn):
            self.repairs.append("game over")
            self._restart()
            return False

        def are_ahead() -> list[bool]:
            return [bool((held := seen.version) and held.ply > version.ply) for seen in self._board]

        def is_made() -> bool:
            return any(are_ahead()) or not self._is_steady()

        def has_spread() -> bool:
            return all(are_ahead()) or not self._is_steady()

        # The winner of two rival moves may still be spreading, which is slow on infrared.
        self._await(lambda: is_made() or self._is_agreed(), "agreement", "tiles differ")
        if self._has_ai(player):
            self._await(is_made, "further-move", f"no AI tile moves after ply {version.ply}")
        # A selection left over from the rough play can spoil a hand's first try.
        for _ in range(_ATTEMPTS):
            if not is_made():
                for script in random_moves(self._stage.board, 1, self._random):
                    for wait_s in script:
                        self._table.run(wait_s)
                self._stage.wait_until(is_made, _CLICK_HELD_S)
        if not is_made():
            raise BrokenError("further-move", f"the board takes no move after ply {version.ply}")
        self._await(has_spread, "further-move", f"move {version.ply + 1} does not reach every tile")
        return self._is_steady() and self._is_whole()

    def _is_agreed(self) -> bool:
        return self._stage.board.agrees() and all(seen.settled for seen in self._board)

    def _is_steady(self) -> bool:
        """Whether no gesture or fault from before the healing has caught up with a tile since."""
        return all(seen.version and not seen.is_asleep for seen in self._board)

    def _has_ai(self, player: int) -> bool:
        cells = self._stage.layout.owners
        return any(
            Readout(tile).player == player and not cells.keys().isdisjoint(neighbours(cell))
            for cell, tile in self._table.tiles.items()
            if cell not in cells
        )

    def _fall_quiet(self) -> bool:
        """Take the AI tiles away and let the board rest. Return whether it still has its game."""
        table, cells = self._table, self._stage.layout.owners
        places = self._stage.places
        # One that a hand is still setting would otherwise be put down later.
        for tile in [t for t in places.tiles.values() if t.lifted or t.cell not in cells]:
            places.remove(tile)
        faces = sum(other in cells for cell in cells for other in neighbours(cell))

        def is_quiet() -> bool:
            before = table.frames_sent
            table.run(1)
            return table.frames_sent - before <= _MAX_QUIET_FRAMES_A_SECOND * faces

        self._await(lambda: self._is_agreed() or not self._is_steady(), "agreement", "tiles differ")
        self._await(is_quiet, "bounded", "the tiles never stop chattering")
        return self._is_steady()

    def _await(self, is_done: Callable[[], bool], invariant: str, message: str) -> None:
        if not self._stage.wait_until(is_done, _PATIENCE_S[self._table.link]):
            raise BrokenError(invariant, message)
