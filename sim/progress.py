"""Telling whoever waits that a long job is under way."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

MANY_CELLS = 10_000
SILENCE = 10.0  # seconds between lines, where there is no terminal for a bar
# Told the share that is done of each set of duels, or None, in place of the terminal. It may raise.
WATCHER: ContextVar[Callable[[float | None], None] | None] = ContextVar("watcher", default=None)


@dataclass
class _Log:
    started: float = field(default_factory=time.monotonic)
    spoke: float = field(default_factory=time.monotonic)
    sized: bool = False

    def say(self, line: str) -> None:
        self.spoke = time.monotonic()
        print(line, file=sys.stderr, flush=True)


_log: _Log | None = None


def speak_up() -> None:
    """For the command line. A program that calls sim gets no lines, only a bar on a terminal."""
    global _log
    _log = _Log() if sys.stderr else None


def announce(cells: int) -> None:
    """The size of a large scenario, before any of the work."""
    if _log and cells >= MANY_CELLS and not _log.sized:
        _log.sized = True
        _log.say(f"{cells:,} cells to run.")


def heed() -> None:
    """Within one long piece of work, where the watcher may safely end it."""
    if watcher := WATCHER.get():
        watcher(None)


def still(doing: str) -> None:
    """A line, if it has been long since the last."""
    if _log and time.monotonic() - _log.spoke >= SILENCE and not sys.stderr.isatty():
        _log.say(f"{time.monotonic() - _log.started:.0f} s: {doing}")


@contextmanager
def fighting(total: float) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with each amount of the work that is done."""
    done, started = 0.0, time.monotonic()
    if (watcher := WATCHER.get()) or not (sys.stderr and sys.stderr.isatty()):

        def count(amount: float) -> None:
            nonlocal done
            done += amount
            if watcher:
                watcher(done / total)
            still(f"fighting, {done / total:.0%} through this set of duels")

        yield count
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("Fighting", total=total)

    def advance(amount: float) -> None:
        bar.advance(task, amount)
        if time.monotonic() - started > 0.4:
            bar.start()

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
