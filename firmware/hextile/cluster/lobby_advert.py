"""The advert of a board tile that holds no game.

    byte       0-1    2-5   6-7    8-9         10-11  12    13         14    15
    in a wave  epoch  name  check  report CRC  depth  seat  your seat  cell  status
    otherwise  epoch  name  check  memory --------->  seat  your seat  cell  status
               `- version ------'

A wave's name is two random bytes and the number of its try. Any other lobby bears the name of the
game or the wave that it ended. The memory is the name of a game that the tile could resume, as that
cell. With no memory the cell is random, so that no two blank tiles look alike.
"""

from hextile.cluster.advert import FIRST_FLAG, SECOND_FLAG, phase_of, read, write
from hextile.cluster.phases import MAPPING
from hextile.compat import TYPE_CHECKING, const

if TYPE_CHECKING:
    from hextile.face import Face

EPOCH = const(0)
NAME = const(2)
TRY = const(4)
LOBBY_VERSION_BYTES = const(8)
MEMORY = const(8)
REPORT_CRC = const(8)
DEPTH = const(11)
SEAT = const(12)
YOUR_SEAT = const(13)
_CHECK = const(6)

YOUR_CHILD = const(FIRST_FLAG)
REPORT_READY = const(SECOND_FLAG)


def add_check(version: bytearray, phase: int) -> None:
    """It also ranks two versions that differ in nothing but their phase."""
    write(version, _CHECK, _check(version, phase))


def is_genuine(face: "Face") -> bool:
    """Whether the neighbour is in a lobby, and its version bears out its phase."""
    phase = phase_of(face)
    return phase <= MAPPING and read(face.heard, _CHECK) == _check(face.heard, phase)


def ends(lobby: bytearray, game: bytearray) -> bool:
    """Whether a lobby's version bears a game's name. That game is then over."""
    return read(lobby, NAME) == read(game, 0) and read(lobby, TRY) == read(game, 2)


def _check(version: bytearray, phase: int) -> int:
    return (read(version, EPOCH) * 31 + read(version, NAME) + read(version, TRY) + phase) & 0xFFFF
