"""The advert: the 16-byte beacon by which a tile tells its neighbours all that they need.

    byte   0-1    2-3   4-5  6-8   9-10    11     12-13      14    15
           epoch  name  ply  move  digest  stamp  selection  cell  status
           `- game ---'
           `- version -------------------'

Numbers are big-endian, so comparing bytes compares versions. The status byte holds the phase, two
flags, and the direction in which the face points on the map.

`a.find(b) == 0` stands for `a.startswith(b)`, which takes no bytearray on MicroPython.
"""

from hextile.compat import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from hextile.face import Face
    from hextile.tile import Tile

IDLE = const(0)
SETUP = const(1)
REFUSED = const(2)  # Setup, after a start that failed.
MAPPING = const(3)
PLAYING = const(4)
GUEST = const(5)

_STRANGER = const(7)
_ADVERT_BYTES = const(16)
_STATUS = const(15)


def read(data: bytearray, at: int) -> int:
    """Return the 16-bit field at an offset."""
    return data[at] << 8 | data[at + 1]


def write(data: bytearray, at: int, value: int) -> None:
    data[at] = value >> 8 & 255
    data[at + 1] = value & 255


def phase_of(face: "Face") -> int:
    """Return the neighbour's phase, or a higher number than any if it sends no advert."""
    beacon = face.beacon
    return beacon[_STATUS] >> 5 if len(beacon) == _ADVERT_BYTES else _STRANGER


def heading_from(face: "Face") -> int:
    """Return the map direction of our face 0, given where the neighbour says it is pointing."""
    return ((face.beacon[_STATUS] & 7) + 3 - face.index) % 6


def publish(
    tile: "Tile", advert: bytearray, phase: int, heading: int, first: int, second: int
) -> None:
    """Show an advert on every face. `first` and `second` say which faces carry each flag."""
    for face in tile.faces:
        index = face.index
        flags = (first >> index & 1) << 3 | (second >> index & 1) << 4
        advert[_STATUS] = phase << 5 | flags | (heading + index) % 6
        face.set_beacon(advert)
