"""What flashing puts on a tile, and which firmware a tile's flash holds.

An engine runs a firmware's source, not its .mpy files. So a tile that boots from its flash runs the
firmware whose build is there byte for byte, and does not start if no build is.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial

from hexboot.handover import APP_FILE, STAGE_FILE, is_fixed
from hexbuild.boards.littlefs import Sizes
from hexbuild.boards.pinout import Board, Pinout
from hexbuild.boards.specs import find_port
from hexbuild.errors import FirmwareError, InputError
from hexbuild.firmware import LIBRARY, MODULE_SUFFIXES, Firmware
from hexbuild.folder import data_files
from hexbuild.image import make_image
from hexloader.paths import OFFER_FILE, PAGES_FOLDER, SWITCH_FOLDER, WORK_FILES
from hexsim.board.flash import Flash
from hextile.storage import GAME_FILE, MAP_FILE

Files = Mapping[str, bytes]

_OF_A_SPREAD = (STAGE_FILE, OFFER_FILE, *WORK_FILES, SWITCH_FOLDER, PAGES_FOLDER)


class Images:
    """One table's. Building takes time, so a flash holds only data until `build_with` is called."""

    def __init__(self, pinout: Pinout) -> None:
        self.have_code = False
        self._code_sizes = cache(partial(_code_sizes, pinout))
        self._build: Callable[[Firmware], Files] = cache(_read_data)
        self._firmwares: dict[frozenset[tuple[str, bytes]], Firmware] = {}

    def build_with(self, build: Callable[[Firmware], Files]) -> None:
        self.have_code = True
        self._build = cache(build)

    def of(self, firmware: Firmware) -> Files:
        """Return a firmware's files. From now on, a tile that comes by them can start it."""
        files = self._build(firmware)
        self._firmwares[_code_in(files)] = firmware
        return files

    def install(self, firmware: Firmware, flash: Flash) -> None:
        """Do what `hextile flash` does through a cable."""
        files = self.of(firmware)
        with flash.untimed():
            for path in flash.files:
                is_replaced = path.partition("/")[0] in _OF_A_SPREAD or _is_code(path)
                if path in (GAME_FILE, MAP_FILE) or (self.have_code and is_replaced):
                    flash.remove(flash.path_of(path))
        if not self.have_code:
            flash.hidden_code = partial(self._code_sizes, firmware)
        flash.install(files)

    def complete(self, firmware: Firmware, flash: Flash) -> None:
        """Add the code to a flash that holds only data, which its tile may have changed."""
        data = _read_data(firmware)
        flash.hidden_code = dict
        flash.install({path: each for path, each in self.of(firmware).items() if path not in data})

    def written_on(self, firmware: Firmware, flash: Flash) -> dict[str, bytes]:
        """Return the files that a firmware has made itself, and that `install` would leave."""
        others = {*self._build(firmware), GAME_FILE, MAP_FILE}
        return {path: content for path, content in flash.files.items() if path not in others}

    def firmware_on(self, flash: Flash) -> Firmware:
        if found := self._firmwares.get(_code_in(flash.files)):
            return found
        raise FirmwareError("ImportError", "the flash holds no whole app", APP_FILE, 1, "")


def _read_data(firmware: Firmware) -> Files:
    return {name: path.read_bytes() for name, path in data_files(firmware).items()}


def _code_sizes(pinout: Pinout, firmware: Firmware) -> Sizes:
    """Return what flashing would put beside the data. Any board file of the port is as large."""
    path = find_port(pinout.port).board_files[0]
    try:
        image = make_image(firmware, Board(path.stem, path, f"hexboards.{path.stem}", pinout))
    except (FirmwareError, InputError):
        # No board could hold a sketch that does not build.
        return {}
    data = data_files(firmware)
    return {name: len(content) for name, content in image.items() if name not in data}


def _code_in(files: Files) -> frozenset[tuple[str, bytes]]:
    return frozenset((path, content) for path, content in files.items() if _is_code(path))


def _is_code(path: str) -> bool:
    is_module = path.startswith(f"{LIBRARY}/") and path.endswith(MODULE_SUFFIXES)
    is_in_a_backup = "." in path.rpartition("/")[0]
    return path == APP_FILE or (is_module and not is_fixed(path) and not is_in_a_backup)
