"""Ctrl-C, and SIGTERM, which is how CI and `timeout` press it."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic

# `timeout` signals its command and then the whole group, which is still only one request.
_ECHO_S = 1


@contextmanager
def sigterm_as_ctrl_c() -> Iterator[None]:
    raised_s = -inf

    def interrupt(*_: object) -> None:
        nonlocal raised_s
        if monotonic() - raised_s > _ECHO_S:
            raised_s = monotonic()
            raise KeyboardInterrupt

    with handling(signal.SIGTERM, interrupt):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold either signal back until a short block has ended."""
    held: list[int] = []

    def hold(number: int, _: object) -> None:
        held.append(number)

    with handling(signal.SIGINT, hold), handling(signal.SIGTERM, hold):
        yield
    for number in held:
        signal.raise_signal(number)


@contextmanager
def handling(
    number: int, handler: Callable[[int, object], None] | signal.Handlers
) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        # No other is ever interrupted.
        yield
        return
    before = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, before)
