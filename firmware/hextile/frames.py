"""Frames on the wire: a sync byte, kind and length in one byte, the payload and a CRC-16.

Nothing is escaped. After garbage the reader tries each later sync byte, so damage costs only the
frames that it touched.
"""

from hextile.compat import const

_SYNC = const(0xA5)
_CRC_START = const(0xFFFF)
_OVERHEAD = const(4)
_MAX_PAYLOAD = const(17)

try:
    # CPython has this very function in C, which spares the simulator an eighth of its time.
    from binascii import crc_hqx  # type: ignore[attr-defined, unused-ignore]

    crc16 = crc_hqx
except ImportError:

    def crc16(data: bytearray, crc: int) -> int:  # type: ignore[misc, unused-ignore]
        """Return the CRC-16/CCITT of `data`, carrying on from `crc`, which starts at 0xFFFF."""
        # A byte at a time without a table, which would take 512 bytes of heap.
        for byte in data:
            byte ^= crc >> 8
            byte ^= byte >> 4
            crc = (crc << 8 ^ byte << 12 ^ byte << 5 ^ byte) & 0xFFFF
        return crc


def seal(frame: bytearray, kind: int) -> None:
    """Turn a payload into a frame, in place."""
    length = len(frame)
    frame[:0] = b"\xa5\x00"
    frame[1] = kind << 5 | length
    crc = crc16(frame, _CRC_START)
    frame.append(crc >> 8)
    frame.append(crc & 255)


def unseal(frame: bytearray) -> int:
    """Turn a frame into its payload, in place, and return its kind."""
    kind = frame[1] >> 5
    frame[-2:] = b""
    frame[:2] = b""
    return kind


def take_frame(stream: bytearray, frame: bytearray) -> bool:
    """Move the first sound frame of `stream` into `frame`, dropping any garbage before it."""
    while len(stream) > _OVERHEAD:
        length = (stream[1] & 31) + _OVERHEAD
        if stream[0] == _SYNC and _OVERHEAD < length <= _OVERHEAD + _MAX_PAYLOAD:
            if len(stream) < length:
                break
            frame[:] = stream
            frame[length:] = b""
            # The CRC of a message followed by its own CRC is zero.
            if not crc16(frame, _CRC_START):
                stream[:length] = b""
                return True
        stream[:1] = b""
    return False
