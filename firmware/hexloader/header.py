"""The header of an update: when it was issued, its manifest's size and SHA-256, and their HMAC.

The manifest holds each app's SHA-256, so the header vouches for every byte. Without a key the HMAC
is zeros.
"""

from hexloader.files import digest, hex_of
from hexloader.manifest import NAME_BYTES
from hextile.compat import const

HEADER_BYTES = const(72)
MAX_MANIFEST_BYTES = const(16_384)

_SIZE = const(6)
_DIGEST = const(8)
_MAC = const(40)
_HMAC_BLOCK_BYTES = const(64)


class Header:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.issued_ms = int.from_bytes(data[:_SIZE], "big")
        self.manifest_bytes = int.from_bytes(data[_SIZE:_DIGEST], "big")
        self.manifest_digest = data[_DIGEST:_MAC]
        self.manifest_name = hex_of(self.manifest_digest[:NAME_BYTES])

    def is_made_with(self, secret: bytes) -> bool:
        # Hashed again, so that the time that comparing takes tells nothing about the right one.
        return digest(hmac(secret, self.data[:_MAC])) == digest(self.data[_MAC:])


def make_header(manifest: bytes, issued_ms: int, secret: "bytes | None") -> bytes:
    head = issued_ms.to_bytes(_SIZE, "big") + len(manifest).to_bytes(2, "big") + digest(manifest)
    return head + (hmac(secret, head) if secret else bytes(HEADER_BYTES - _MAC))


def hmac(secret: bytes, message: bytes) -> bytes:
    """Return the HMAC-SHA-256 of RFC 2104, which MicroPython does not have built in."""
    key = digest(secret) if len(secret) > _HMAC_BLOCK_BYTES else secret
    key += bytes(_HMAC_BLOCK_BYTES - len(key))
    inner = digest(bytes(byte ^ 0x36 for byte in key) + message)
    return digest(bytes(byte ^ 0x5C for byte in key) + inner)
