"""Frames on the wire: a sync byte, kind and length in one byte, the payload and a 4-byte check.

Nothing is escaped. After garbage the reader tries each later sync byte, so damage costs only the
frames that it touched.

A game XORs the id of its rules into every checksum. That takes no byte, and to a tile with other
rules each of its frames is unsound. A plain sketch's rules id is 0.
"""

from hextile.compat import const
from hextile.constants import MAX_DATA_BYTES

# Kinds. Those below these are values, and tell the sender's sleep state.
DATAGRAM = const(3)  # The data, then a sequence number.
ACK = const(4)  # That number alone.
NOTE = const(5)  # From one tile's `Group` to the next. It may be a byte longer than a datagram.
BLOCK = const(6)  # Only between loaders. More bytes follow it.

KIND_SHIFT = const(5)
HEADER_BYTES = const(2)
CHECK_BYTES = const(4)
OVERHEAD_BYTES = const(HEADER_BYTES + CHECK_BYTES)
DATAGRAM_FRAME_BYTES = const(OVERHEAD_BYTES + MAX_DATA_BYTES + 1)
MAX_FRAME_BYTES = const(DATAGRAM_FRAME_BYTES + 1)
NO_FRAME = const(-1)

_SYNC = const(0xA5)
# The length leaves these out in every release, so that any tile can tell where a frame ends.
_UNCOUNTED_BYTES = const(4)
# The check's two top bits. Both of the supervisor's calls have them.
_MARK = const(0x40)

# The checksum is a remainder by this prime, which is just under 2**30. Any change of up to four
# bits in a frame's header and payload changes it. `binascii.crc32` would allocate its result.
_INVERSE_OF_256 = const(4_170_579)
_PRIME = const(256 * _INVERSE_OF_256 - 1)

if hasattr(int, "bit_length"):

    def checksum(data: bytearray) -> int:
        """Return the same as below. Only CPython comes here, where big integers are cheap."""
        return int.from_bytes(data, "little") * pow(_INVERSE_OF_256, len(data), _PRIME) % _PRIME

else:

    def checksum(data: bytearray) -> int:
        """Add each byte and divide by 256, modulo the prime, all in small integers."""
        total = 0
        for byte in data:
            total += byte
            total = (total & 255) * _INVERSE_OF_256 + (total >> 8)
        return total % _PRIME


def seal(frame: bytearray, kind: int, rules_id: int = 0) -> None:
    """Turn a payload into a frame, in place."""
    length = len(frame) + (OVERHEAD_BYTES - _UNCOUNTED_BYTES)
    frame[:0] = b"\xa5\x00"
    frame[1] = kind << KIND_SHIFT | length
    check = checksum(frame) ^ rules_id
    frame.append(check >> 24 | _MARK)
    frame.append(check >> 16 & 255)
    frame.append(check >> 8 & 255)
    frame.append(check & 255)


def unseal(frame: bytearray) -> int:
    """Turn a frame into its payload, in place, and return its kind."""
    kind = frame[1] >> KIND_SHIFT
    frame[-CHECK_BYTES:] = b""
    frame[:HEADER_BYTES] = b""
    return kind


def find_frame(stream: bytearray, frame: bytearray) -> int:
    """Drop garbage until `stream` starts with the shape of a frame, and copy that into `frame`.

    Return the rules id under which it would be sound, or NO_FRAME if more bytes are needed. One
    that is sound under none gives a number below NO_FRAME, and the same whenever it comes again.
    """
    while len(stream) > _UNCOUNTED_BYTES:
        length = (stream[1] & 31) + _UNCOUNTED_BYTES
        if stream[0] == _SYNC and _UNCOUNTED_BYTES < length <= MAX_FRAME_BYTES:
            if len(stream) < length:
                break
            frame[:] = stream
            frame[length - CHECK_BYTES :] = b""
            rules_id = checksum(frame)
            frame[:] = stream
            frame[length:] = b""
            rules_id ^= frame[-3] << 16 | frame[-2] << 8 | frame[-1]
            top = frame[-4] ^ _MARK
            if top < _MARK and length > OVERHEAD_BYTES:
                return rules_id ^ top << 24
            return ~(rules_id | 1)
        stream[:1] = b""
    return NO_FRAME
