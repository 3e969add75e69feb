"""Being told to stop: by Ctrl-C, by `kill`, or by a terminal that closes."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_STOPS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


@contextmanager
def _handled(handler: Callable[[int, Any], None]) -> Iterator[None]:
    """A signal that is ignored, as under nohup, stays so. Only the main thread hears any."""
    main = threading.current_thread() is threading.main_thread()
    heard = [
        stop for stop in _STOPS if main and signal.getsignal(stop) not in (signal.SIG_IGN, None)
    ]
    before = {stop: signal.signal(stop, handler) for stop in heard}
    try:
        yield
    finally:
        for stop, old in before.items():
            signal.signal(stop, old)


@contextmanager
def stoppable() -> Iterator[None]:
    """For a command: any of these unwinds it, so that it tidies up, and it exits with one word."""
    heard: list[int] = []

    def stop(number: int, frame: Any) -> None:
        heard.append(number)
        raise KeyboardInterrupt

    try:
        with _handled(stop):
            yield
    except BaseException as fault:
        # A library that is stopped while it loads may raise anything.
        if not heard and not isinstance(fault, KeyboardInterrupt):
            raise
        print("Stopped.", file=sys.stderr)
        sys.exit(128 + (heard[0] if heard else signal.SIGINT))


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal to stop that comes inside the block takes effect at its end."""
    heard: list[int] = []
    try:
        with _handled(lambda number, frame: heard.append(number)):
            yield
    finally:
        if heard:
            signal.raise_signal(heard[0])
