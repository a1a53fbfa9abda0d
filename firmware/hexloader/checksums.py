"""The list of the files that hextile wrote, in the format of `sha256sum`."""

from hexboot.handover import is_fixed
from hexloader import files
from hexloader.paths import CHECKSUMS_FILE, FREEZE_MANIFEST, MAIN, has_forbidden_letter
from hextile.compat import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    # Pairs of path and SHA-256. During an update a path has both its old and its new one.
    Checksums = set[tuple[str, str]]
else:
    Checksums = set

_NO_NAMES = {b"", b".", b".."}
_OUR_SCRIPTS = (MAIN.encode(), FREEZE_MANIFEST.encode())


def checksum_of(data: bytes) -> str:
    return files.hex_of(files.digest(data))


def checksums_of(contents: "Mapping[str, bytes]") -> Checksums:
    return {(path, checksum_of(data)) for path, data in contents.items()}


def format_checksums(checksums: Checksums) -> bytes:
    return b"".join(lines_of(checksums))


def lines_of(checksums: Checksums) -> "Iterator[bytes]":
    for path, hashed in sorted(checksums):
        yield hashed.encode() + b"  " + path.encode() + b"\n"


def parse_checksums(data: bytes) -> Checksums:
    """Skip damaged lines, so that none names a file that hextile cannot have written."""
    checksums = set()
    for line in data.split(b"\n"):
        hashed, _, path = line.rstrip(b"\r").partition(b"  ")
        if len(hashed) == 64 and not hashed.strip(b"0123456789abcdef") and _is_possible(path):
            try:
                checksums.add((path.decode(), hashed.decode()))
            except UnicodeError:
                pass
    return checksums


def read_app_checksums() -> Checksums:
    """Leave out the loader and the port, which are most of the list and would fill the heap."""
    return parse_checksums(b"".join(lines_in(CHECKSUMS_FILE, are_fixed=False)))


def lines_in(path: str, are_fixed: bool) -> "Iterator[bytes]":
    """Yield a list's lines about the files that never spread, or else all its others."""
    rest = b""
    for page in files.pages_of(path):
        lines = (rest + page).split(b"\n")
        rest = lines.pop()
        for line in lines:
            if _is_about_a_fixed_file(line) == are_fixed:
                yield line + b"\n"
    if rest and _is_about_a_fixed_file(rest) == are_fixed:
        yield rest + b"\n"


def _is_about_a_fixed_file(line: bytes) -> bool:
    try:
        return is_fixed(line.rstrip(b"\r").partition(b"  ")[2].decode())
    except UnicodeError:
        return False


def _is_possible(path: bytes) -> bool:
    if not _NO_NAMES.isdisjoint(path.split(b"/")) or has_forbidden_letter(path):
        return False
    return b"/" in path or path in _OUR_SCRIPTS or not path.endswith((b".py", b".mpy"))
