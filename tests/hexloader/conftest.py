import pytest

from hexloader.checksums import checksum_of
from hexloader.paths import CHECKSUMS_FILE, is_module
from hextools.checks.outputs import about_app
from hextools.stage.setup import TableSetup
from hextools.stage.stage import Stage

QUIET = "def loop(tile):\n    tile.heartbeat_ms = 1000\n    tile.rest()\n"
FILES = {
    "old.py": f"import shades\nNOTES = 'notes.txt'\n{QUIET}",
    "shades/__init__.py": "DARK = 1\n",
    "notes.txt": "as flashed",
    "new/new.py": f"import shades, tones.warm\nNOTES = 'notes.txt'\n{QUIET}",
    "new/shades.py": "DARK = 2\n",
    "new/tones/warm.py": "RED = 3\n",
    "new/notes.txt": "as flashed",
    "crash.py": "def setup(tile):\n    1 // 0\ndef loop(tile): pass\n",
    "hang.py": "import time\ndef loop(tile):\n    time.sleep(60)\n",
    "one.key": "the first of two secrets",
    "other.key": "the second of two secrets",
}


class Row(Stage):
    """Tiles in a row, unless another layout is given. `tiles` go by their cells."""

    def __init__(self, folder, count, firmware="old.py", **setup):
        super().__init__(
            TableSetup(**{"layout": f"line:{count}", "firmware": firmware} | setup), folder
        )
        self.table.keep_going = True
        self.tiles = [self.table[cell] for cell in sorted(self.table.tiles)]
        self.table.run(0.2)

    def start(self, app="new/new.py", tile=0, **options):
        self.flash(self.tiles[tile], app, spread=True, **options)
        return self.spreads[-1]

    def finish(self, timeout_s=60):
        """Run until no tile is in the loader, or on its way to or from it."""
        self.table.run(0.3)
        assert self.table.run_until(lambda: not any(map(_is_busy, self.tiles)), timeout_s)
        self.table.run(0.3)

    def spread(self, *arguments, **options):
        progress = self.start(*arguments, **options)
        self.finish()
        assert progress.has_ended
        return progress

    def apps(self):
        return [t.firmware.name if t.machine else None for t in self.tiles]

    def runs(self, app):
        return not any(any(about_app(tile, [app])) for tile in self.tiles)

    def said_of(self, tile):
        return str(self.spreads[-1].reports[self.tiles[tile].serial.hex()])

    def has_true_records(self, *tiles):
        """Whether each lists every module, and has the hash of every file that it lists."""
        for files in (tile.files for tile in tiles or self.tiles):
            listed = [
                (line[66:], line[:64]) for line in files[CHECKSUMS_FILE].decode().splitlines()
            ]
            code = {(path, checksum_of(data)) for path, data in files.items() if is_module(path)}
            if code != {entry for entry in listed if is_module(entry[0])}:
                return False
        return True


def _is_busy(tile):
    return "hextile.stage" in tile.files


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """One for all tests, so that each sketch is built once."""
    folder = tmp_path_factory.mktemp("sketches")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def row(folder):
    return lambda *arguments, **setup: Row(folder, *arguments, **setup)


@pytest.fixture
def sketch(folder):
    """Write one more sketch, and return its path."""

    def sketch(path, head=""):
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(f"{head}\n{QUIET}", encoding="utf-8")
        return path

    return sketch
