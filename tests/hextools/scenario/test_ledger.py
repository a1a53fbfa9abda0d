"""Each invariant is broken by hand, on tiles that are nothing but readable memory."""

from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest

from hextile.cluster.advert import count_on
from hextile.cluster.game_advert import PLY
from hextools.checks.ledger import Ledger
from hextools.games.harness import Harness
from hextools.games.registry import find_game
from hextools.layout import Layout

GAME = find_game("hexxagon")
CELLS = [(q, 0) for q in range(12)]
SEATS = [1, *[0] * 10, 2]
MAP = bytes(byte for seat in SEATS for byte in (1, seat << 3))
CLONE, JUMP = 0x0001, 0x0002
BLUE_CLONE = 0x0B0A


@dataclass(eq=False)
class Memory:
    cell: tuple
    rotation: int = 0
    values: dict = field(default_factory=dict)
    firmware = GAME.app
    boots = 1
    lifted = False

    @property
    def machine(self):
        return self if self.values else None

    def peek(self, path):
        return self.values.get(path.removeprefix("app.member."), 0)


class Board:
    def __init__(self):
        self.table = SimpleNamespace(tiles={}, now_us=0)
        self.ledger = Ledger(GAME, self.table)
        self.tiles = [Memory(cell) for cell in CELLS]
        self.table.tiles.update(zip(CELLS, self.tiles, strict=True))
        self.hold(range(12))

    def hold(self, numbers, *moves, spoil=False, settled=False):
        bench = Harness(GAME, CELLS, 0)
        state = bench.first_state(Layout("line", dict(zip(CELLS, SEATS, strict=True))), 0)
        for move in moves:
            bench.rules.play(state, move)
        state[5] ^= spoil
        last = moves[-1] if moves else 0
        start = bytearray(b"\0\1\0\1\0\0")
        for _ in moves:
            count_on(start, PLY)
        version = bytes(start) + last.to_bytes(3) + sum(moves).to_bytes(2)
        self.table.now_us += 100_000
        for number in numbers:
            self.tiles[number].values = {
                "ready": True,
                "game": version[:4],
                "version": version,
                "state": bytes(state),
                "map": MAP,
                "cell": number,
                "heading": 0,
                "settled": settled,
                "lobby.version": bytes(8),
            }
            self.ledger.check(self.tiles[number])

    def reboot(self, numbers, *moves):
        for number in numbers:
            self.tiles[number].values = {}
            self.ledger.check(self.tiles[number])
        self.hold(numbers, *moves)

    @property
    def broken(self):
        return self.ledger.breach and self.ledger.breach.invariant


@pytest.fixture
def board():
    return Board()


def test_rival_moves_and_a_reboot_break_nothing(board):
    board.hold([0, 1], CLONE)
    board.hold(range(11, -1, -1), JUMP)
    board.reboot([4])
    board.hold([11, *range(11)], JUMP, BLUE_CLONE)
    assert board.broken is None
    assert list(board.ledger.records[1, 1].settled) == [0, 1, 2]


@pytest.mark.parametrize("moves", [[0x0005], [BLUE_CLONE], [0x4001], [CLONE, BLUE_CLONE]])
def test_a_state_that_no_legal_move_leads_to(board, moves):
    board.hold([0], *moves)
    assert board.broken == "legal-play"


def test_a_legal_move_with_the_wrong_result(board):
    board.hold([0], CLONE, spoil=True)
    assert board.broken == "legal-play"


def test_one_version_with_two_states(board):
    board.hold([0], CLONE)
    board.hold([1], CLONE, spoil=True)
    assert board.broken == "equal-bytes"


def test_a_version_that_falls(board):
    board.hold([0], CLONE)
    board.hold([0])
    assert board.broken == "versions-rise"


def test_a_move_before_all_have_seen_the_last(board):
    board.hold(range(11), CLONE)
    board.hold([0], CLONE, BLUE_CLONE)
    assert board.broken == "barrier"


def test_two_versions_of_a_ply_reach_every_tile(board):
    board.hold([11], JUMP)
    board.tiles[11] = Memory(CELLS[11])
    board.hold([11])
    board.hold(range(12), CLONE)
    assert board.broken is None
    board.hold(range(11), JUMP)
    assert board.broken == "one-version-a-ply"


def test_a_tile_loses_two_moves(board):
    board.hold([11], JUMP)
    board.tiles[11] = Memory(CELLS[11])
    board.hold([11])
    board.hold(range(12), CLONE)
    board.hold([0], CLONE, BLUE_CLONE)
    # Only a broken barrier leads here, so the other checks are put out of the way.
    for entry in board.ledger.records[1, 1].entries.values():
        entry.holders.update(range(12))
    board.ledger.records[1, 1].final = None
    board.hold([1], JUMP)
    board.hold([1, 0], JUMP, BLUE_CLONE)
    assert board.broken == "rollback"


@pytest.mark.parametrize(
    ("wait_s", "kept", "broken"),
    [(1, [CLONE], None), (3, [CLONE], "settled-moves"), (0, [], "settled-moves")],
)
def test_a_power_cut_excuses_only_one_fresh_move(board, wait_s, kept, broken):
    for moves in ([CLONE], [CLONE, BLUE_CLONE]):
        board.hold([0, 11, *range(12)], *moves)
        board.hold(range(12), *moves, settled=True)
    board.table.now_us += wait_s * 1_000_000
    board.reboot(range(12), *kept)
    assert (board.broken, board.ledger.lost_moves) == (broken, [] if broken else ["power lost"])


def test_a_version_may_fall_to_a_settled_rival(board):
    board.hold(range(12), CLONE)
    board.hold([0], CLONE, settled=True)
    board.reboot([1])
    board.hold([1], JUMP)
    board.hold([1], CLONE)
    assert board.broken is None


def test_a_frame_that_is_too_long(board):
    board.ledger.sent(board.tiles[0], 0, bytes(23), 0, 1)
    assert board.broken is None
    board.ledger.sent(board.tiles[0], 0, bytes(24), 0, 1)
    assert board.broken == "bounded"
