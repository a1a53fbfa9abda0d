"""How the supervisor and the loader hand a tile to each other: a frame, and two files."""

from hextile.compat import TYPE_CHECKING

if TYPE_CHECKING:
    from hexboot.contracts import Flash

LOADER_MODULE = "hexloader.app"
LOADER_FOLDER = "loader"
"""The loader's modules, with a runtime of its own. Only a cable changes them."""

RULES_ID = 0x35082269
CALL_BEACON = b"lo"
CALL = b"\xa5\x04load\x80\x11"
"""A tile that hears these bytes restarts into the loader, in every release.

The rules id is the one under which they are the frame of that beacon.
"""

APP_FILE = "hextile.app"
"""Three lines: the module that starts the app, the app's name and its build."""

STAGE_FILE = "hextile.stage"
"""One of the words below, and perhaps a line that says why. Without the file it is `APP`."""

APP = "app"
ASKED = "asked"
CALLED = "called"
TRIAL = "trial"
PASSED = "passed"
FAILED = "failed"

INTERRUPTED = "it hung, or the tile restarted"
"""The line for a stage that a reset or a power cut has broken into. Such a tile spreads nothing."""

_FIXED_FOLDERS = (LOADER_FOLDER + "/", "lib/hexboards/", "lib/hexwatch/")


def read_stage(flash: "Flash") -> "tuple[str, str]":
    stage, _, reason = flash.read(STAGE_FILE).decode().partition("\n")
    return stage or APP, reason


def write_stage(flash: "Flash", stage: str, reason: str = "") -> None:
    flash.write(STAGE_FILE, (stage + "\n" + reason).encode())


def is_fixed(path: str) -> bool:
    """Return whether a file belongs to the board and not to its app, so that it never spreads."""
    return path == "main.py" or path.startswith(_FIXED_FOLDERS)
