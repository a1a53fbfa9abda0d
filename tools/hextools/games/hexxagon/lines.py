"""The line protocol of `bestmove` and `perft`: positions in, one a line."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from functools import partial
from random import Random
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from hexbuild.errors import InputError
from hexsim.engines.cpython.standalone import StandaloneFirmware
from hexsim.geometry import Cell
from hextools.games.ais import Ai
from hextools.games.game import Strategy
from hextools.games.harness import Harness
from hextools.games.hexxagon import GAME
from hextools.games.hexxagon.baseline import Baseline
from hextools.games.hexxagon.explain import explanation
from hextools.games.hexxagon.probes import probe_for
from hextools.games.hexxagon.referee import HexxagonPosition, members
from hextools.games.probes.mind import ProbedMind
from hextools.games.probes.reasons import Reasons
from hextools.inputs.textfile import MAX_FILE_BYTES
from hextools.layout import MAX_GAME_TILES, Layout, parse_position

if TYPE_CHECKING:
    from hexgames.contracts import Mind


def read_positions(stream: BinaryIO) -> Iterator[HexxagonPosition]:
    """Yield each position as soon as its line is complete. Blank lines are passed over."""
    for number, line in enumerate(iter(partial(stream.readline, MAX_FILE_BYTES + 1), b""), 1):
        place = f"standard input, line {number}"
        if len(line) > MAX_FILE_BYTES:
            raise InputError(f"{place}: the line is over the limit of 1 MB")
        if text := line.removeprefix(BOM_UTF8).strip():
            yield position_of(parse_position(text, place))


def position_of(layout: Layout) -> HexxagonPosition:
    layout.require_size(1, MAX_GAME_TILES, "a game of hexxagon")
    return HexxagonPosition.from_owners(layout.owners, layout.turn)


def answer(
    position: HexxagonPosition,
    player: Ai | Strategy[HexxagonPosition],
    random: Random,
    *,
    explains: bool = False,
) -> dict[str, Any]:
    """Return what `bestmove` prints for a mind or a baseline.

    Returns:
        move: The origin and the target, or null if the game is over.
        ticks: How many ticks the firmware thought for, or 0 for a baseline.
        player: Whose move it is, or null.
    """
    cells: Sequence[Cell] = position.board.cells
    move, ticks, reasons = None, 0, Reasons("The game is over.")
    if position.turn and isinstance(player, Ai):
        cells = [cells[cell] for cell in members(position.playable())]
        harness = Harness(GAME, cells, random.getrandbits(30), ai=player)
        probed = ProbedMind(harness.mind, probe_for)
        if explains:
            harness.mind = cast("Mind", probed)
        number, ticks = harness.choose(_state(position, harness), player.level, position)
        move = GAME.read_move(number, cells, position)
        if explains:
            reasons = probed.reasons(player.loose or StandaloneFirmware(player.app))
    elif position.turn:
        assert isinstance(player, Baseline)
        move, reasons = player.explained(position, random)
    answered = {"move": move, "ticks": ticks, "player": position.turn or None}
    return answered | explanation(reasons, move, position, cells) if explains else answered


def _state(position: HexxagonPosition, harness: Harness) -> bytearray:
    owners = position.owners
    state = bytearray(harness.rules.state_bytes)
    state[: len(harness.cells)] = (owners[cell] for cell in harness.cells)
    state[harness.grid.wall], state[-3], state[-1] = 255, position.jumps, position.turn
    return state
