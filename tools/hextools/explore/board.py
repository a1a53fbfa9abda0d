"""A few tiles and the frames between them, and every step that can come next.

A link holds one advert that its sender has since replaced, so to lose the latest is only to delay
it. Up to five datagrams arrive in a step, and a state is ten, so it can change midway. A swapped
tile keeps its power, so a second swap brings it back with its move. A turn is by one sixth or
three, and loses the tile's adverts in flight.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import Any, NamedTuple, TypeVar

from hexsim.geometry import Cell, step
from hextile.frames import HEADER_BYTES
from hextools.explore import tiles
from hextools.explore.flash import Image
from hextools.explore.tiles import TileState

SHAPES: dict[str, tuple[Cell, ...]] = {
    "line3": ((0, 0), (1, 0), (2, 0)),
    "triangle": ((0, 0), (1, 0), (0, 1)),
    "line4": ((0, 0), (1, 0), (2, 0), (3, 0)),
    "rhombus": ((0, 0), (1, 0), (0, 1), (1, 1)),
    "star": ((0, 0), (1, 0), (2, -1), (1, 1)),
}
NAMES = "ABCD"

_T = TypeVar("_T")

# A state is ten datagrams, so it comes in two steps and can change between them.
_BURST = 5
# These bring a neighbour to a face that expects another: in a triangle, and in a line.
_TURNS = (1, 3)

# What only the passing of time brings about. A fair run tries them in this order.
TIMEOUTS = {
    "{} times out": tiles.time_out,
    "{} stops trusting a verdict": tiles.doubt_verdict,
    "{} gives up a survey": tiles.give_up_survey,
    "{} ends its pause between surveys": tiles.end_pause,
    "{} hears no news for 10 s": tiles.wait_beside_a_misfit,
}


class Allowance(NamedTuple):
    """How often each event may yet happen. Deliveries, losses and heartbeats have no limit."""

    clicks: int = 2
    reboots: int = 0
    blackouts: int = 0
    swaps: int = 0
    turns: int = 0
    silences: int = 0
    timeouts: int = 0


class Link(NamedTuple):
    """One direction between two touching tiles."""

    sender: int
    out_face: int
    receiver: int
    in_face: int

    def __str__(self) -> str:
        return f"{NAMES[self.sender]} to {NAMES[self.receiver]}"


class Board(NamedTuple):
    """One state of the search. The firmware sees nothing but the first two fields.

    Attributes:
        in_flight: For each link, an advert that its sender has since replaced, or nothing.
        headings: Where each tile's face 0 truly points.
        spare: The tile that lies aside, with its power on. At first it is a blank.
        clicked: The moves that were asked for. A tile asks for its own number, from 1.
        held: Each tile with each list of moves that it has held.
        promised: The moves that every fair run must keep.
        was_cut: Whether any tile has lost power.
        was_moved: Whether any tile has been turned or swapped.
        was_refitted: Whether a survey has given a verdict since then.
        was_misled: Whether such a survey missed a tile, or a tile was moved during one.
        unaware: Moved tiles that have yet to leave the game or learn their place, a bit each.
    """

    tiles: tuple[TileState, ...]
    in_flight: tuple[bytes, ...]
    headings: tuple[int, ...]
    allowance: Allowance
    spare: TileState
    clicked: bytes = b""
    held: frozenset[tuple[int, bytes]] = frozenset()
    promised: bytes = b""
    was_cut: bool = False
    was_moved: bool = False
    was_refitted: bool = False
    was_misled: bool = False
    unaware: int = 0


class Step(NamedTuple):
    """Something that can happen: `take(board, *arguments)`. The text has a {} for each name."""

    text: str
    take: Callable[..., Board]
    arguments: tuple[Any, ...]

    def __str__(self) -> str:
        subject = self.arguments[0]
        name = NAMES[subject] if isinstance(subject, int) else subject
        return self.text.format(name, *self.arguments[1:])


class Mechanics:
    """The steps of one shape.

    Attributes:
        tile_states: Every state that any tile has been in.
        on_change: Is told of each change to a tile, and returns the board with its notes.
    """

    def __init__(self, cells: tuple[Cell, ...]) -> None:
        self.cells = cells
        self.tile_states: dict[bytes, TileState] = {}
        self.on_change: Callable[[Board, int, TileState], Board] = lambda board, _, __: board
        self.links = cache(self._find_links)
        self.routine_steps = cache(self._list_routine_steps)
        self._boot = cache(lambda seed, image: tiles.boot(seed, image, self.tile_states))

    def double_clicked(self, allowance: Allowance) -> Board:
        """Return new tiles that know their neighbours, of which A has just started a wave."""
        *booted, spare = (self._boot(seed, ()) for seed in range(len(self.cells) + 1))
        headings = (0,) * len(booted)
        board = Board(tuple(booted), (b"",) * len(self.links(headings)), headings, allowance, spare)
        for slot, link in enumerate(self.links(headings)):
            board = self._deliver(board, link, slot)
        return self.give(board, 0, tiles.start_game)

    def steps(self, board: Board) -> Iterator[Step]:
        """Yield all that can happen next. Some of it may change nothing."""
        yield from self.lossless_steps(board)
        for slot, link in enumerate(self.links(board.headings)):
            if board.in_flight[slot]:
                yield Step("the advert from {} is lost", self._lose, (link, slot))
        left = board.allowance
        if left.blackouts:
            for flushes in product(*(range(len(tile.images_after_a_cut)) for tile in board.tiles)):
                torn = " and ".join(NAMES[index] for index, count in enumerate(flushes) if count)
                text = "all lose power" + (torn and f", {torn} in the middle of a save")
                yield Step(text, self._black_out, (flushes,))
        for index, tile in enumerate(board.tiles):
            if tile.has_memory:
                yield Step("{} hears no news for 1.5 s", self.give, (index, tiles.wait_quietly))
            if left.clicks and tile.version:
                yield Step("{} is clicked", self._click, (index,))
            if left.reboots:
                for count, image in enumerate(tile.images_after_a_cut):
                    text = "{} reboots in the middle of a save" if count else "{} reboots"
                    yield Step(text, self._reboot, (index, image))
            if left.swaps:
                yield Step("{} is swapped with the spare", self._swap, (index,))
            if left.turns:
                for sixths in _TURNS:
                    yield Step("{} is turned by {}/6", self._turn, (index, sixths))
            if left.silences:
                yield Step("{} is cut off until its links expire", self._silence, (index,))
            if left.timeouts:
                for text, timeout in TIMEOUTS.items():
                    if tile.after(timeout) is not tile.after(tiles.go_on):
                        yield Step(text, self._time_out, (index, timeout))

    def lossless_steps(self, board: Board) -> Iterator[Step]:
        """Yield what happens by itself on sound links."""
        yield from self.routine_steps(board.headings)
        if board.was_moved:
            touching = {(link.sender, link.out_face) for link in self.links(board.headings)}
            for index, tile in enumerate(board.tiles):
                for face in tile.connected:
                    if (index, face) not in touching:
                        yield Step("{0}'s face {2} expires", self.give, (index, tiles.expire, face))

    def give(self, board: Board, index: int, *event: Any) -> Board:
        """Give one tile an input."""
        board = self._put(board, index, board.tiles[index].after(*event))
        # Only a cut can tell the moment before a save from the moment after it.
        if board.tiles[index].is_saving and not _cuts_left(board):
            return self.give(board, index, tiles.go_on)
        return board

    def _find_links(self, headings: tuple[int, ...]) -> list[Link]:
        cells = self.cells
        return [
            Link(sender, (way - headings[sender]) % 6, receiver, (way + 3 - headings[receiver]) % 6)
            for sender, cell in enumerate(cells)
            for way in range(6)
            for receiver, other in enumerate(cells)
            if step(cell, way) == other
        ]

    def _list_routine_steps(self, headings: tuple[int, ...]) -> list[Step]:
        steps = []
        for index in range(len(self.cells)):
            steps.append(Step("{} loops", self.give, (index, tiles.go_on)))
            steps.append(Step("{} counts a heartbeat", self.give, (index, tiles.beat)))
        for slot, link in enumerate(self.links(headings)):
            steps.append(Step("an advert goes from {}", self._deliver, (link, slot)))
            steps.append(Step("datagrams go from {}", self._stream, (link, slot)))
        return steps

    def _put(self, board: Board, index: int, new: TileState) -> Board:
        old = board.tiles[index]
        if new is old:
            return board
        in_flight = board.in_flight
        if new.adverts != old.adverts:
            for slot, link in enumerate(self.links(board.headings)):
                if link.sender == index and not in_flight[slot]:
                    advert = old.adverts[link.out_face]
                    heard = board.tiles[link.receiver].heard[link.in_face]
                    is_news = not heard or not advert.startswith(heard, HEADER_BYTES)
                    if is_news and advert != new.adverts[link.out_face]:
                        in_flight = _with(in_flight, slot, advert)
        return self.on_change(
            Board(_with(board.tiles, index, new), in_flight, *board[2:]), index, old
        )

    def _deliver(self, board: Board, link: Link, slot: int) -> Board:
        advert = board.in_flight[slot]
        if advert:
            board = self._lose(board, link, slot)
        else:
            advert = board.tiles[link.sender].adverts[link.out_face]
        return self.give(board, link.receiver, tiles.hear, link.in_face, advert)

    def _lose(self, board: Board, link: Link, slot: int) -> Board:
        return Board(board.tiles, _with(board.in_flight, slot, b""), *board[2:])

    def _stream(self, board: Board, link: Link, slot: int) -> Board:
        for _ in range(_BURST):
            datagram = board.tiles[link.sender].datagrams[link.out_face]
            if not datagram:
                break
            board = self.give(board, link.receiver, tiles.hear, link.in_face, datagram)
            board = self.give(board, link.sender, tiles.hear_ack, link.out_face)
        return board

    def _click(self, board: Board, index: int) -> Board:
        clicked = bytes(sorted([*board.clicked, index + 1]))
        board = _spend(board, "clicks")._replace(clicked=clicked)
        return self.give(board, index, tiles.click, index + 1)

    def _reboot(self, board: Board, index: int, image: Image) -> Board:
        return self._restart(_cut_power(board, "reboots"), index, image)

    def _black_out(self, board: Board, flushes: tuple[int, ...]) -> Board:
        board = _cut_power(board, "blackouts")
        for index, tile in enumerate(board.tiles):
            board = self._restart(board, index, tile.images_after_a_cut[flushes[index]])
        return board._replace(in_flight=(b"",) * len(board.in_flight))

    def _restart(self, board: Board, index: int, image: Image) -> Board:
        # A new seed, or its first survey would have the number of an earlier one.
        seed = (len(NAMES) + 1) * (_cuts_left(board) + 1) + index
        return self._put(board, index, self._boot(seed, image))

    def _swap(self, board: Board, index: int) -> Board:
        board = self.give(_spend(board, "swaps"), index, tiles.expire, *range(6))
        swapped = _with(board.tiles, index, board.spare)
        return self._note_move(board._replace(tiles=swapped, spare=board.tiles[index]), index)

    def _turn(self, board: Board, index: int, sixths: int) -> Board:
        headings = _with(board.headings, index, (board.headings[index] + sixths) % 6)
        return self._note_move(_spend(board, "turns")._replace(headings=headings), index)

    def _note_move(self, board: Board, index: int) -> Board:
        unaware = board.unaware | bool(board.tiles[index].place) << index
        was_misled = board.was_misled or any(t.is_surveying for t in (*board.tiles, board.spare))
        board = board._replace(was_moved=True, was_misled=was_misled, unaware=unaware)
        return self._cut_off(board, index)

    def _silence(self, board: Board, index: int) -> Board:
        board = self.give(_spend(board, "silences"), index, tiles.expire, *range(6))
        for link in self.links(board.headings):
            if link.sender == index:
                board = self.give(board, link.receiver, tiles.expire, link.in_face)
        return self._cut_off(board, index)

    def _time_out(self, board: Board, index: int, timeout: Callable[..., None]) -> Board:
        return self.give(_spend(board, "timeouts"), index, timeout)

    def _cut_off(self, board: Board, index: int) -> Board:
        for slot, link in enumerate(self.links(board.headings)):
            if index in (link.sender, link.receiver):
                board = self._lose(board, link, slot)
        return board


def _spend(board: Board, event: str) -> Board:
    left = board.allowance
    return board._replace(allowance=left._replace(**{event: getattr(left, event) - 1}))


def _cuts_left(board: Board) -> int:
    return board.allowance.reboots + board.allowance.blackouts


def _cut_power(board: Board, event: str) -> Board:
    """The last settled move is no longer promised, unless a tile on the board has saved it."""
    kept = max(board.promised[:-1], *(tile.saved or b"" for tile in board.tiles), key=len)
    return _spend(board, event)._replace(promised=kept, was_cut=True)


def _with(items: tuple[_T, ...], index: int, item: _T) -> tuple[_T, ...]:
    return (*items[:index], item, *items[index + 1 :])
