"""Every example in the manual runs. Each page starts in a folder of its own, top to bottom.

    python title="FILE"   is written to that file, in any language. Later code must read it.
    python                runs on the host. The blocks of a page share their globals.
    sh                    each line must succeed, or fail if it ends in `# fails`.
    text, mermaid         are output and pictures.

The folder is empty, but for a copy of examples/ if the page names it. The board that a command
finds or names is MicroPython's unix port. `serve` is started, asked for its page, and stopped.
"""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from threading import Timer
from urllib.request import ProxyHandler, build_opener

import pytest
from typer.main import get_command

from hextools.boards import find_board
from hextools.cli import app

pytestmark = pytest.mark.posix

ROOT = Path(__file__).parents[2]
SITE = Path(__file__).parent / "site"
HANG_S = 600

# These lines are NOT run. Only their options are checked.
ONLY_OPTIONS_CHECKED = {
    r"pip ": "needs the network",
    r"hextile install (?!\S+\.json)": "needs the network",
    r"hextile flash .*--watch": "waits for boards until Ctrl-C",
    r"hextile flash .*--spread": "takes as long as a real update",
    r"hextile play .*--real": "takes as long as a real game",
}
# These lines are neither run nor checked. They make, or start, the tests' own environment.
NOT_CHECKED = (
    r"python3? -m venv \S+",
    r"(\.|source) \S+/bin/activate",
    r"python3? bootstrap\.py (test|prepare)",
)

NAMED_PORT = re.compile(r"/dev/(?!null|std)[\w./-]+|\bCOM\d+\b")

_spec = spec_from_file_location("stand_ins", ROOT / "tests/hextools/deploy/conftest.py")
stand_ins = module_from_spec(_spec)
_spec.loader.exec_module(stand_ins)
plug_in, lay_tiles = stand_ins.plug_in, stand_ins.lay_tiles


class Reader:
    """Does what a page says."""

    def __init__(self, scratch, fixture, cleanup):
        self.folder = scratch.resolve() / "page"
        self.folder.mkdir()
        self._fixture = fixture
        self._cleanup = cleanup
        self._output = scratch / "output.txt"
        self._read_log = scratch / "read.txt"
        self._unread = set()
        self._python = None
        self._tile = None
        self._boards = 0

    def follow(self, page, tokens):
        blocks = [token for token in tokens if token.type in ("fence", "code_block")]
        if any("examples/" in block.content for block in blocks):
            shutil.copytree(ROOT / "examples", self.folder / "examples")
        for block in blocks:
            where = f"{page.name}:{block.map[0] + 1}"
            if titled := re.fullmatch(r'\w+ title="([^"]+)"', block.info):
                self._write(titled[1], block.content, where)
            elif block.info == "python":
                self._execute("\n" * (block.map[0] + 1) + block.content, page, where)
            elif block.info == "sh":
                for line in block.content.replace("\\\n", "").splitlines():
                    self._type(line.strip(), f"{where}: {line}")
            else:
                assert block.info in ("text", "mermaid"), f"{where}: nothing runs this block"
        assert not self._still_unread(), "no later example reads these files"

    def _write(self, name, content, where):
        path = Path(os.path.normpath(self.folder / name))
        assert path.is_relative_to(self._output.parent.resolve()), f"{where}: outside the folder"
        assert str(path) not in self._still_unread(), f"{where}: nothing read the earlier {name}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
        self._unread.add(str(path))

    def _still_unread(self):
        if self._read_log.exists():
            self._unread -= set(self._read_log.read_text("utf-8").splitlines())
            self._read_log.unlink()
        return sorted(self._unread)

    def _execute(self, source, page, where):
        if not self._python:
            command = shlex.join([sys.executable, "-m", "python_blocks"])
            self._python = self._start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        request = [source, str(page), str(self.folder), self._still_unread()]
        print(json.dumps(request), file=self._python.stdin, flush=True)
        assert self._python.stdout.readline() == "done\n", self._told(where)

    def _type(self, line, where):
        must_fail = line.endswith("# fails")
        line = re.sub(r"(^|\s+)#(\s.*)?$", "", line)
        if not line or any(re.fullmatch(pattern, line) for pattern in NOT_CHECKED):
            return
        line = re.sub(r"^python3? bootstrap\.py ", "hextile ", line)
        line = re.sub(r"^python3? -m pip ", "pip ", line)
        words = shlex.split(line)
        if words[0] == "cd" and len(words) == 2:
            self.folder = (self.folder / words[1]).resolve(strict=True)
            return
        if any(re.match(pattern, line) for pattern in ONLY_OPTIONS_CHECKED):
            if words[0] == "hextile":
                get_command(app).commands[words[1]].make_context(words[1], words[2:])
                return
            # pip refuses an unknown option before it comes to this one.
            line += " --help"
        port = self._board_for(words)
        line = NAMED_PORT.sub(port, line)
        if words[:2] == ["hextile", "monitor"] and port and "--seconds" not in words:
            line = line.replace("monitor", "monitor --seconds 5", 1)
        if words[:2] == ["hextile", "serve"]:
            status = self._serve(line, port)
        else:
            status = self._start(line, port).wait()
        # Anything else is a crash, a hang or a command that does not exist.
        assert status in ((1, 2) if must_fail else (0,)), self._told(where)

    def _board_for(self, words):
        """Plug in what a command needs, and return its port."""
        command = words[1] if words[0] == "hextile" else words[0]
        if command == "monitor" and not any(word.endswith(".toml") for word in words):
            self._tile = self._tile or self._fixture("lay_tiles")("hexxagon")[0]
            return self._tile.port
        if "--real" in words or command == "mpremote":
            disguise = None
        elif command == "flash":
            disguise = self._disguise(words)
        else:
            return ""
        self._boards += 1
        return self._fixture("plug_in")(f"flash{self._boards}", disguise).port

    def _disguise(self, words):
        if "--board" not in words:
            return stand_ins.PICO
        name = words[words.index("--board") + 1]
        board = find_board(str(self.folder / name) if name.endswith(".py") else name)
        return {"platform": board.pinout.port, "machine": board.pinout.machine}

    def _serve(self, line, port):
        server = self._start(f"exec {line} --no-browser --port 0", port, stdout=subprocess.PIPE)
        if address := re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline()):
            with build_opener(ProxyHandler({})).open(address[0], timeout=HANG_S) as response:
                assert b"<html" in response.read()
            server.send_signal(signal.SIGINT)
        server.communicate()
        return server.returncode

    def _start(self, command, port="", **streams):
        inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        environment = os.environ | {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "PYTHONPATH": os.pathsep.join([str(SITE), *inherited]),
            "EXAMPLE_PORTS": port,
            "EXAMPLE_READ_LOG": str(self._read_log),
            "EXAMPLE_UNREAD_FILES": "\n".join(self._still_unread()),
        }
        with self._output.open("a") as output:
            print(f"$ {command}", file=output, flush=True)
            process = subprocess.Popen(
                ["bash", "-e", "-o", "pipefail", "-c", command],
                cwd=self.folder,
                env=environment,
                encoding="utf-8",
                start_new_session=True,
                **{"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output} | streams,
            )

        def end():
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

        watchdog = Timer(HANG_S, end)
        watchdog.start()
        self._cleanup.enter_context(process)
        self._cleanup.callback(end)
        self._cleanup.callback(watchdog.cancel)
        return process

    def _told(self, where):
        return f"{where}\n{self._output.read_text('utf-8', 'replace')[-3000:]}"


@pytest.fixture
def follow(tmp_path, request, parse):
    with ExitStack() as cleanup:
        reader = Reader(tmp_path, request.getfixturevalue, cleanup)
        yield lambda page: reader.follow(page, parse(page))


def test_the_examples_run(page, follow):
    follow(page)


SKETCH = '```python title="a.py"\ndef loop(tile):\n    pass\n```\n'


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```sh\nfalse\n```", "false"),
        ("```sh\ntrue  # fails\n```", "true"),
        ("```sh\nno-such-command  # fails\n```", "not found"),
        ("```python\nx = 1\n```\n```python\nassert x == 2\n```", "line 5"),
        ("```toml\nx = 1\n```", "nothing runs"),
        (SKETCH + "```sh\necho a.py\n```", "no later example reads"),
        (SKETCH + SKETCH + "```sh\npython a.py\n```", "nothing read the earlier"),
        ("```sh\nhextile flash a.py --watch --wrong\n```", "--wrong"),
        ("```sh\npip install --wrong a\n```", "no such option"),
        ("```sh\nhextile serve missing.py\n```", "missing.py"),
    ],
)
def test_a_wrong_example_is_caught(follow, tmp_path, text, complaint):
    (tmp_path / "wrong.md").write_text(text, encoding="utf-8")
    with pytest.raises(Exception, match=complaint):
        follow(tmp_path / "wrong.md")
