"""Starts in each Python process that a page's examples run."""

import os
import sys
from pathlib import Path

from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

unread = set(os.environ["EXAMPLE_UNREAD_FILES"].splitlines())


def _stand_ins_only():
    """An example must never find, and flash, a board of whoever runs the tests."""
    ports = [ListPortInfo(device) for device in os.environ["EXAMPLE_PORTS"].split()]
    for port in ports:
        port.vid, port.pid = 0xF055, 0x9800
    return ports


def _note_reading(event, arguments):
    if event == "open" and isinstance(arguments[0], str | Path):
        path = os.path.abspath(arguments[0])
        if path in unread and not arguments[2] & os.O_WRONLY:
            unread.remove(path)
            with open(os.environ["EXAMPLE_READ_LOG"], "a", encoding="utf-8") as log:
                print(path, file=log)


list_ports.comports = _stand_ins_only
sys.addaudithook(_note_reading)
