"""A port with something other than MicroPython on it."""

import os
import subprocess
import sys

import pytest

CHATTER = "import os, time\nwhile True:\n    os.write(1, b'$GPGGA,,' * 8)\n    time.sleep({})"


@pytest.fixture(params=[None, 0.001, 0], ids=["silent", "chattering", "flooding"])
def strange_port(request, monkeypatch):
    tty = pytest.importorskip("tty", reason="needs pseudo-terminals")
    monkeypatch.setattr("hextools.deploy.device._INTERRUPT_TRIES_S", (0.1, 0.1))
    far, near = os.openpty()
    tty.setraw(near)
    script = "" if request.param is None else CHATTER.format(request.param)
    with subprocess.Popen([sys.executable, "-c", script], stdout=far) as talker:
        if script:
            os.read(near, 1)
        yield os.ttyname(near)
        talker.kill()
    os.close(far)
    os.close(near)


@pytest.mark.posix
@pytest.mark.parametrize("command", [("flash", "selftest", "--port"), ("play", "--real")])
def test_it_is_refused(hextile, strange_port, command):
    status, output = hextile(*command, strange_port)
    assert status == 2
    assert "no MicroPython prompt" in output
