import gc
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import zlib
from base64 import b64decode
from itertools import count
from textwrap import dedent

import pytest
from hypothesis import HealthCheck, settings

from hexsim import Firmware
from hexsim.engines import default
from hextools.layout import load_layout
from hextools.stage.game import GameStage
from hextools.stage.setup import TableSetup

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Dask's profiler calls `sys._current_frames`, which can deadlock CPython 3.11.
os.environ["DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED"] = "False"

USERS_ENGINE = default.USERS_ENGINE

# The jobs on macOS and Windows leave these out by name, so that no test has to skip itself.
MARKERS_BY_FIXTURE = {"unix_micropython": "posix", "launch": "browser"}


def pytest_itemcollected(item):
    for fixture in MARKERS_BY_FIXTURE.keys() & item.fixturenames:
        item.add_marker(MARKERS_BY_FIXTURE[fixture])


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Sketches run on the quicker engine, but for tests of the default and in other processes."""
    is_about_it = item.get_closest_marker("default_engine") or item.path.parent.name == "release"
    default.USERS_ENGINE = USERS_ENGINE if is_about_it else "cpython"


def pytest_collection_finish():
    # Every full collection would otherwise go over all the tests, and all that they import.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def signals_are_left_as_found():
    """A handler that stayed would fail whichever later test pressed Ctrl-C."""
    found = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    yield
    assert {number: signal.signal(number, handler) for number, handler in found.items()} == found


@pytest.fixture(autouse=True, scope="session")
def config_folder(tmp_path_factory):
    """`hextile flash` must neither read nor make the key of whoever runs the tests."""
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("config")
        for name in ("XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, str(folder))
        yield folder


@pytest.fixture
def write_sketch(tmp_path):
    """Turn source text into firmware."""
    numbers = count()

    def write(source):
        path = tmp_path / f"sketch{next(numbers)}.py"
        path.write_text(dedent(source).lstrip("\n"), encoding="utf-8")
        return Firmware.from_path(path)

    return write


@pytest.fixture(scope="session")
def game_stage():
    """Lay out a game that has yet to start."""

    def make(
        layout="hex:2",
        players="open,open",
        *,
        game="hexxagon",
        seed=1,
        loss=0,
        link="uart",
        engine=None,
        **options,
    ):
        setup = TableSetup(game=game, players=players, seed=seed, engine=engine)
        board = load_layout(layout, seed) if isinstance(layout, str) else layout
        return GameStage(setup.with_links(link, loss), layout=board, **options)

    return make


@pytest.fixture(scope="session")
def run_hextile():
    """Run the command in a process of its own, as a user would."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "hextools", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", **options)

    return run


@pytest.fixture(scope="session")
def read_shared():
    """Return what a file from `--html` holds, with all but its lights unpacked."""

    def read(path):
        run = json.loads(re.search('id="run">(.*?)</script>', path.read_text("utf-8"))[1])
        for key in ("about", "changes"):
            run |= json.loads(zlib.decompress(b64decode(run.pop(key))))
        return run

    return read


@pytest.fixture(scope="session")
def unix_micropython():
    """The path of MicroPython's unix port."""
    path = os.environ.get("HEXTILE_TEST_MICROPYTHON") or shutil.which("micropython")
    if not path:
        reason = "needs `micropython` on PATH or in HEXTILE_TEST_MICROPYTHON"
        if os.environ.get("CI") == "true":
            pytest.fail(reason)
        pytest.skip(reason)
    return os.path.abspath(shutil.which(path) or path)
