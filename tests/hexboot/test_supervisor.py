"""The supervisor alone, on a flash that is a dict."""

import pytest

from hexboot import handover, monitor_request
from hexboot.monitor_hook import MonitorHook
from hexboot.supervisor import CRASHED, NEVER, RESETTING, RUNNING, STARTING, Supervisor

WRAP = 2**30


class Flash(dict):
    def read(self, path):
        return self.get(path, b"")

    def write(self, path, data):
        self[path] = data


@pytest.fixture
def flash():
    return Flash({handover.APP_FILE: b"glow\nglow\n1234\n"})


def running(flash, now_ms=0):
    supervisor = Supervisor(flash)
    supervisor.begin(now_ms, was_hung=False, is_cold=False)
    if supervisor.state != STARTING:
        supervisor.step((now_ms + supervisor.wait_ms(now_ms)) % WRAP)
    supervisor.started(now_ms)
    return supervisor


@pytest.mark.parametrize("now_ms", [0, WRAP - 50])
def test_each_crash_in_a_row_waits_longer(now_ms, flash):
    waits = []
    for _ in range(4):
        supervisor = running(flash, now_ms)
        supervisor.crashed(now_ms, "glow.py:1 ValueError")
        waits.append(supervisor.wait_ms((now_ms + 100) % WRAP) + 100)
    assert waits == [3000, 30_000, 600_000, 600_000]


def test_the_halves_of_a_call_on_two_faces_are_no_call(flash):
    supervisor = running(flash)
    supervisor.feed(0, handover.CALL[:4])
    supervisor.feed(1, handover.CALL[4:])
    assert supervisor.wait_ms(0) == NEVER
    supervisor.feed(0, handover.CALL[4:])
    supervisor.step(0)
    assert (supervisor.state, flash[handover.STAGE_FILE]) == (RESETTING, b"called\n")


def test_a_tile_without_a_loader_ignores_a_call(flash):
    supervisor = Supervisor(flash, ("glow", "glow", ""))
    supervisor.begin(0, was_hung=False, is_cold=False)
    supervisor.started(0)
    supervisor.feed(0, handover.CALL)
    assert (supervisor.state, supervisor.wait_ms(0)) == (RUNNING, NEVER)


def test_a_full_flash_stops_neither_the_app_nor_its_restart(flash):
    def refuse(path, data):
        raise OSError(28)

    flash.write = refuse
    supervisor = running(flash)
    supervisor.crashed(0, "glow.py:1 OSError: 28")
    assert (supervisor.state, supervisor.wait_ms(0)) == (CRASHED, 3000)


def test_a_monitor_is_told_when_the_agent_does_not_fit(flash):
    class Port:
        written = b""

        def load_agent(self):
            raise MemoryError

        def drop_agent(self):
            pass

        def write_cable(self, data):
            self.written += data

    supervisor, port = running(flash), Port()
    supervisor.monitor = MonitorHook(port)
    supervisor.monitor.feed_cable(monitor_request.ASK)
    supervisor.step(0)
    assert (port.written, supervisor.wait_ms(0)) == (monitor_request.REFUSAL, NEVER)
