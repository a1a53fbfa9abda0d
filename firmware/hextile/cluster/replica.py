"""One copy of a game: its map, its state and the state's version. It adopts only what it verified.

A game's name is its map's CRC, and a version's digest is the CRC of the state and the rest of the
version. So a map or a state can be checked against the advert that led to it.
"""

from hextile.cluster.advert import read, write
from hextile.cluster.chart import Chart
from hextile.cluster.transfer import Transfer
from hextile.compat import buffer, const
from hextile.frames import crc16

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

_LINKING = const(0)
_SEATING = const(1)
_SIGNING = const(2)

_STATE = const(1)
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

    def __init__(self, tile: "Tile", rules: "type[Rules]") -> None:
        tile.heartbeat_ms = _GAME_HEARTBEAT_MS
        tile.expiry_ms = _GAME_EXPIRY_MS
        self.chart = Chart(rules.reach)
        self.rules = rules(self.chart)
        self.state = bytearray(self.rules.state_bytes)
        self.version = bytearray(_VERSION_BYTES)
        self.game = buffer(_PLY)
        self.ready = False
        self.changed_ms = 0
        self._tile = tile
        self._transfer = Transfer(tile, self.chart.records, self.state)
        self._scratch = bytearray(self.state)
        self._advert = bytearray(16)
        self._draft = buffer(16)
        self._stage = _LINKING

    def _forget(self) -> None:
        self.game[:] = b""
        self.ready = False
        self._transfer.face = None

    def _take_map(self, face: "Face") -> bool:
        """Open the neighbour's game, if the pull that just finished brought its map."""
        transfer = self._transfer
        if transfer.crc != read(face.beacon, _NAME) or len(transfer.received) > 2 * self.chart.wall:
            return False
        self.chart.records[:] = transfer.received
        return self._open(read(face.beacon, 0), transfer.crc)

    def _open(self, epoch: int, name: int) -> bool:
        if not self.chart.load():
            return False
        game = self.game
        game[:] = b"\0\0\0\0"
        write(game, 0, epoch)
        write(game, _NAME, name)
        self.version[:_PLY] = game
        self.version[_PLY:] = b"\0\0\0\0\0\0\0"
        self._stage = _LINKING
        self._tile.rest(_FRAME_MS)
        return True

    def _prepare(self) -> bool:
        """Do one tick's share of getting `ready`. Return False if the map allows no game."""
        self._tile.rest(_FRAME_MS)
        chart = self.chart
        state = self._scratch
        if self._stage == _LINKING:
            if chart.link():
                self._stage = _SEATING
                return chart.is_sound()
        elif self._stage == _SEATING:
            self._stage = _SIGNING
            for cell in range(len(state)):
                state[cell] = chart.records[2 * cell + 1] >> 3 if cell < chart.count else 0
                if state[cell] > self.rules.seats:
                    return False
            state[chart.wall] = 255
            return self.rules.start(state, read(self.game, _NAME))
        else:
            self._draft[:] = self.version
            self.ready = self._commit(state, crc16(state, _CRC_START), None)
        return True

    def _advance(self, move: int, expected: "bytearray | None") -> bool:
        """Make a move, if it is legal and leads to the expected version, if any."""
        state = self._scratch
        state[:] = self.state
        if not self.rules.play(state, move):
            return False
        draft = self._draft
        draft[:] = self.version
        write(draft, _PLY, read(draft, _PLY) + 1)
        draft[_MOVE] = move >> 16
        write(draft, _MOVE + 1, move)
        return self._commit(state, crc16(state, _CRC_START), expected)

    def _follow(self, face: "Face", pulled: bool) -> bool:
        """Reach a neighbour's version: by its move if that is enough, else by its state."""
        beacon = face.beacon
        transfer = self._transfer
        if pulled and len(transfer.received) == len(self.state):
            self._draft[:] = beacon
            if self._commit(transfer.received, transfer.crc, beacon):
                return True
        elif (
            not transfer.face
            and read(beacon, _PLY) == read(self.version, _PLY) + 1
            and self._advance(beacon[_MOVE] << 16 | read(beacon, _MOVE + 1), beacon)
        ):
            return True
        transfer.pull(face, _STATE)
        return False

    def _commit(self, state: bytearray, crc: int, expected: "bytearray | None") -> bool:
        draft = self._draft
        draft[_DIGEST:] = b""
        digest = crc16(draft, crc)
        draft.append(digest >> 8)
        draft.append(digest & 255)
        if expected and expected.find(draft) != 0:
            return False
        self.state[:] = state
        self.version[:] = draft
        self.changed_ms = self._tile.now_ms
        self._transfer.face = None
        self._tile.stay_awake()
        return True
