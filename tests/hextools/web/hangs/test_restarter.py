"""`hextile serve` itself, with sketches that nothing within its process can stop."""

import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from time import sleep

import psutil
import pytest
from websockets import ConnectionClosed

from hextools.web.hangs.stacks import endless_loop, firmware_stacks

IMPATIENT = """\
from hexsim.engines.cpython import watchdog
from hextools.cli import main
watchdog.PATIENCE_S = 1
main()
"""


def glow(color):
    return f"def loop(tile):\n    tile.set_color(0x{color})\n"


def glows(color):
    return lambda view: set(view["lights"]) == {color * 6}


class Command:
    def __init__(self, process, sketch):
        self.process = process
        self.sketch = sketch
        self.address = re.search(r"http://(\S+)/", process.stdout.readline())[1]

    def save(self, text):
        self.sketch.parent.mkdir(exist_ok=True)
        self.sketch.write_text(text, encoding="utf-8")

    def end(self, number):
        """Return its status and the processes that it has left."""
        family = psutil.Process(self.process.pid).children(recursive=True)
        self.process.send_signal(number)
        # Each of them holds the pipe.
        self.process.communicate(timeout=60)
        # One that has closed it may still be on its way out.
        for _ in range(100):
            if any(map(_is_at_work, family)):
                sleep(0.05)
        return self.process.returncode, [each for each in family if _is_at_work(each)]


def _is_at_work(process):
    with suppress(psutil.NoSuchProcess):
        return "resource_tracker" not in "".join(process.cmdline()) and process.status() != "zombie"


@pytest.fixture
def command(tmp_path):
    with ExitStack() as stack:

        def start(layout="line:2", scenario=None):
            sketch = tmp_path / "café/sketch.py"
            sketch.parent.mkdir()
            sketch.write_text(glow("111111"), encoding="utf-8")
            arguments = ["serve", "sketch.py", "--layout", layout, "--no-browser", "--port", "0"]
            if scenario:
                sketch.with_name("table.toml").write_text(scenario, encoding="utf-8")
                arguments[1:4] = ["table.toml"]
            arguments += ["--engine", "cpython"]
            process = subprocess.Popen(
                [sys.executable, "-c", IMPATIENT, *arguments],
                cwd=sketch.parent,
                stdout=subprocess.PIPE,
                text=True,
            )
            stack.enter_context(process)
            stack.callback(process.terminate)
            return Command(process, sketch)

        yield start


def until_replaced(client):
    with suppress(ConnectionClosed):
        while True:
            client.socket.recv(60)


@pytest.mark.posix
def test_a_page_is_told_the_line_of_any_hang_and_a_save_recovers(command, visit):
    server = command()
    tab = visit(server.address)
    tab.page.evaluate("import('/connection.js').then(({ send }) => send('remove', { tile: 0 }))")
    tiles = tab.until("view.tiles.length === 1 && view.tiles")
    watch = "{ tile: 1, path: 'tile.serial', stop: '== 0' }"
    tab.until("view.lights[0].startsWith('111111')")
    tab.page.evaluate(f"import('/connection.js').then(({{ send }}) => send('watch', {watch}))")
    tab.until("view.watches.length")
    server.save("def loop(tile):\n    pass\n    sum(range(10**13))\n")
    tab.expect_text("#crashes", f'{server.sketch}", line 3')
    tab.expect_text("#pace", "paused")
    server.save("import threading\nthreading.Event().wait()\n")
    tab.expect_text("#crashes", f'{server.sketch}", line 2')
    server.save(glow("222222"))
    tab.until("view.lights[0].startsWith('222222') && !view.crashes.length && !view.clock.paused")
    assert tab.until("view.tiles") == tiles
    assert tab.until("view.watches.map((each) => each.path + each.stop)") == ["tile.serial== 0"]
    tab.page.close()
    assert server.end(signal.SIGINT) == (0, [])


def test_slow_tiles_are_named_and_do_not_hold_a_save_up(command, join):
    server = command("hex:6")
    client = join(server.address)
    client.look_until(glows("111111"))
    server.save("import threading\ndef loop(tile):\n    threading.Event().wait(0.7)\n")
    client.look_until(lambda view: view["clock"]["lagging"])
    assert f"{server.sketch}, line 3" in client.receive("notice")
    server.save(glow("222222"))
    # The server is replaced, unless it gets to the save between two tiles and falls quiet.
    notices = 0
    with suppress(ConnectionClosed, TimeoutError):
        while True:
            notices += "Slow tiles" in str(client.socket.recv(10))
            assert notices < 10
    assert not join(server.address).look_until(glows("222222"))["crashes"]


@pytest.mark.posix
def test_a_fix_saved_during_a_hang_counts_and_a_hung_server_can_be_ended(command, join, tmp_path):
    server = command()
    client = join(server.address)
    client.look_until(glows("111111"))
    shutil.rmtree(server.sketch.parent)
    assert "no such file" in client.receive("notice")
    # It saves the fix itself, so that this is sure to come while it hangs.
    fix = f"pathlib.Path(__file__).write_text({glow('222222')!r})"
    server.save(f"import pathlib\n{fix}\nn = 9\nn**n**n**n\n")
    until_replaced(client)
    client = join(server.address)
    client.look_until(glows("222222"))
    server.save(
        "import signal, posix\nposix.kill(posix.getppid(), signal.SIGTERM)\nn = 9\nn**n**n**n\n"
    )
    assert server.end(0) == (0, [])


def test_a_scenario_is_read_again_and_its_mistakes_are_named(command, visit):
    scenario = 'format = 1\nfirmware = "{}.py"\nlayout = "line:{}"\n'
    server = command(scenario=scenario.format("sketch", 1))
    file, other = map(server.sketch.with_name, ["table.toml", "other.py"])
    tab = visit(server.address)
    tab.until("view.lights[0].startsWith('111111')")
    for text, mistake in [
        (scenario.format("sketch", 2) + "sed = 1", "table.toml, line 4"),
        (scenario.format("other", 2), "table.toml, line 2"),
    ]:
        file.write_text(text, encoding="utf-8")
        tab.expect_text("#toast", mistake)
    other.write_text(glow("222222"), encoding="utf-8")
    tab.until("view.lights.length === 2 && view.lights[0].startsWith('222222')")
    tab.page.evaluate("import('/connection.js').then(({ send }) => send('remove', { tile: 0 }))")
    tab.until("view.tiles.length === 1")
    other.write_text(glow("333333"), encoding="utf-8")
    assert len(tab.until("view.lights[0].startsWith('333333') && view.tiles")) == 1


def test_a_stack_too_deep_to_be_dumped_whole_is_still_the_firmwares():
    dump = 'Thread 0x1 (most recent call first):\n  File "/s.py", line 4 in dig\n  ...\n'
    [stack] = firmware_stacks(dump)
    assert str(endless_loop(stack, "stuck")) == "/s.py, line 4: EndlessLoop: stuck"
