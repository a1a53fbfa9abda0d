"""One copy of a game: its map, its state and the state's version. It adopts only what it verified.

A game's name is its map's CRC, and a version's digest is the CRC of the state and the rest of the
version. So a map or a state can be checked against the advert that led to it.

Loading a map, making a move and signing a state each fill most of a tick, so they are stages that
`_work` takes one at a time.
"""

from hextile.cluster.advert import read, write
from hextile.cluster.chart import Chart
from hextile.cluster.transfer import Transfer
from hextile.compat import buffer, const
from hextile.frames import crc16
from hextile.timer import Timer

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from hextile.cluster.contracts import Rules
    from hextile.face import Face
    from hextile.tile import Tile

# Offsets in an advert.
_NAME = const(2)
_PLY = const(4)
_MOVE = const(6)
_DIGEST = const(9)
_VERSION_BYTES = const(11)

_AT_REST = const(0)
_LOADING = const(1)
_LINKING = const(2)
_SEATING = const(3)
_SIGNING = const(4)

_UNFINISHED = const(255)  # In place of a turn.
_STATE = const(1)
_MAX_DOCUMENT_BYTES = const(256)
_CRC_START = const(0xFFFF)
_FRAME_MS = const(20)
# Eight missed beats. With three, 128 tiles at 10% loss see thousands of false absences an hour.
_GAME_HEARTBEAT_MS = const(250)
_GAME_EXPIRY_MS = const(2000)


class Replica:
    """What board tiles and guests have in common.

    Attributes:
        game: The four bytes that name the game held, or none.
        ready: Whether `chart`, `state` and `version` can be used.
        changed_ms: When the version last changed.
    """

    def __init__(self, tile: "Tile", rules: "type[Rules]", keeps_map: bool) -> None:
        tile.heartbeat_ms = _GAME_HEARTBEAT_MS
        tile.expiry_ms = _GAME_EXPIRY_MS
        received = buffer(_MAX_DOCUMENT_BYTES)
        # A tile that never passes the map on can read it where it arrived.
        self.chart = Chart(rules.reach, buffer(_MAX_DOCUMENT_BYTES) if keeps_map else received)
        self.rules = rules(self.chart)
        self.state = bytearray(self.rules.state_bytes)
        self.version = bytearray(_VERSION_BYTES)
        self.game = buffer(_PLY)
        self.ready = False
        self.changed_ms = 0
        self._tile = tile
        self._transfer = Transfer(tile, self.chart.records, self.state, received)
        self._scratch = bytearray(self.state)
        self._advert = bytearray(16)
        self._draft = buffer(16)
        self._stage = _AT_REST
        self._pace = Timer(tile)
        # The neighbour whose map or move is being taken, or None if it is this tile's own.
        self._source: Face | None = None

    def _forget(self) -> None:
        self.game[:] = b""
        self.ready = False
        self._stage = _AT_REST
        self._transfer.face = None

    def _take_map(self, face: "Face") -> bool:
        """Open the neighbour's game, if the pull that just finished brought its map."""
        transfer = self._transfer
        if transfer.crc != read(face.beacon, _NAME):
            return False
        self.chart.records[:] = transfer.received
        self._open(face.beacon, transfer.crc, face)
        return True

    def _open(self, version: bytearray, name: int, source: "Face | None") -> None:
        """Start work on the game whose map is in the chart's records."""
        game = self.game
        game[:] = b"\0\0\0\0"
        write(game, 0, read(version, 0))
        write(game, _NAME, name)
        self.version[:] = game
        self.version.extend(b"\0\0\0\0\0\0\0")
        self.chart.begin(self.state, self._scratch)
        self._stage = _LOADING
        self._pace.set(0)
        self._source = source
        self._transfer.face = None
        self._tile.rest(0)

    def _work(self) -> bool:
        """Do one tick's share of the stage under way. Return False if the map allows no game."""
        self._tile.rest(0)
        chart = self.chart
        state = self._scratch
        stage = self._stage
        if stage == _LOADING:
            if not chart.load():
                return False
            if chart.count == len(chart.records) // 2:
                self._stage = _LINKING
        elif stage == _LINKING:
            self._pace.set(_FRAME_MS)
            if chart.link():
                self._stage = _SEATING
        elif stage == _SEATING:
            records = chart.records
            count = chart.count
            for cell in range(len(state)):
                state[cell] = records[2 * cell + 1] >> 3 if cell < count else 0
            if max(state) > self.rules.seats:
                return False
            state[chart.wall] = 255
            self._draft[:] = self.version
            self._source = None
            self._stage = _SIGNING
            return self.rules.start(state, read(self.game, _NAME))
        elif state[-1] == _UNFINISHED:
            self.rules.resume(state)  # type: ignore[attr-defined]
        else:
            self._stage = _AT_REST
            if not self._commit(state, crc16(state, _CRC_START), self._source) and self._source:
                self._transfer.pull(self._source, _STATE)
        return True

    def _advance(self, move: int, source: "Face | None") -> bool:
        """Make a move on the scratch state, if it is legal, and leave it to be signed."""
        state = self._scratch
        state[:] = self.state
        if not self.rules.play(state, move):
            return False
        draft = self._draft
        draft[:] = self.version
        write(draft, _PLY, read(draft, _PLY) + 1)
        draft[_MOVE] = move >> 16
        write(draft, _MOVE + 1, move)
        self._source = source
        self._stage = _SIGNING
        self._tile.rest(0)
        return True

    def _follow(self, face: "Face", pulled: bool) -> None:
        """Head for a neighbour's version: by its move if that is enough, else by its state."""
        beacon = face.beacon
        transfer = self._transfer
        if pulled and len(transfer.received) == len(self.state):
            self._draft[:] = beacon
            if self._commit(transfer.received, transfer.crc, face):
                return
        elif (
            not transfer.face
            and read(beacon, _PLY) == read(self.version, _PLY) + 1
            and self._advance(beacon[_MOVE] << 16 | read(beacon, _MOVE + 1), face)
        ):
            return
        transfer.pull(face, _STATE)

    def _commit(self, state: bytearray, crc: int, source: "Face | None") -> bool:
        """Sign a state as the draft version. Keep it unless its source advertises another."""
        draft = self._draft
        draft[_DIGEST:] = b""
        digest = crc16(draft, crc)
        draft.append(digest >> 8)
        draft.append(digest & 255)
        if source and source.beacon.find(draft) != 0:
            return False
        self.state[:] = state
        self.version[:] = draft
        self.ready = True
        self.changed_ms = self._tile.now_ms
        self._transfer.face = None
        self._tile.stay_awake()
        self._tile.rest(0)
        self._adopted()
        return True

    def _adopted(self) -> None:
        """Called when the version has changed."""
