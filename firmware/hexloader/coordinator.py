"""The part of the tile that was asked: it sends the waves, collects reports and ends the session.

It prints what it learns, for a host on its cable. Each line starts with `PREFIX`.
"""

from hexloader.beacon import CLEAR, ECHOED, ENDED, WORKING
from hexloader.files import hex_of
from hexloader.outcome import ON_TRIAL, STATE_NAMES, UNCHANGED, UPDATED
from hexloader.reports import HEAD_BYTES, KEYED
from hextile.compat import TYPE_CHECKING, const

if TYPE_CHECKING:
    from hexloader.echo import EchoWave

PREFIX = "spread:"

_WAVE_GAP_MS = const(250)
_ECHO_MS = const(6000)


class Coordinator:
    def __init__(self, wave: "EchoWave") -> None:
        self._wave = wave
        self._answered: set[bytes] = set()

    def receive(self, report: bytes, apps: "list[str]") -> None:
        state = report[0]
        if state < len(STATE_NAMES):
            print_report(report, apps)
            if state > ON_TRIAL:
                self._answered.add(_serial_in(report))

    def lead(self, phase: int) -> int:
        """Start the next wave if it is time, and return the phase that it carries."""
        wave = self._wave
        is_clear = wave.flags & CLEAR
        if not is_clear and wave.age_ms() < (_WAVE_GAP_MS if wave.flags & ECHOED else _ECHO_MS):
            return phase
        print(PREFIX, "progress", wave.tiles, wave.tiles_done, wave.percent)
        if is_clear:
            is_whole = phase > WORKING and len(self._answered) >= wave.tiles
            phase = ENDED if is_whole else phase + 1
            self._answered.clear()
        if phase == ENDED:
            print(PREFIX, "end", wave.tiles)
        wave.advance(wave.number + 1)
        return phase


def print_report(report: bytes, apps: "list[str]") -> None:
    state, app, hops, marks, length = report[:HEAD_BYTES]
    if state in (UPDATED, UNCHANGED) and app < len(apps):
        detail = apps[app]
    else:
        text = report[HEAD_BYTES + length :]
        detail = "".join(chr(byte) if 32 <= byte < 127 else "?" for byte in text)
    serial, key = hex_of(_serial_in(report)), "keyed" if marks & KEYED else "open"
    print(PREFIX, "tile", serial, hops, key, marks & ~KEYED, STATE_NAMES[state], detail)


def _serial_in(report: bytes) -> bytes:
    return report[HEAD_BYTES : HEAD_BYTES + report[HEAD_BYTES - 1]]
