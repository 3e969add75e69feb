"""Timing whole processes and calls."""

from __future__ import annotations

import os
import resource
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

_ALL_CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


class Run(NamedTuple):
    cpu: float  # seconds; unlike those of the clock, they hardly grow on a busy machine
    seconds: float
    megabytes: float
    output: str


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Keep this process and its children to that many cores, where the system allows it."""
    if not _ALL_CORES:
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, _ALL_CORES[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def _cpu() -> float:
    """Of this process and its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def process(*command: object, cwd: Path | None = None) -> Run:
    started, cpu, peak = time.perf_counter(), _cpu(), 0
    with subprocess.Popen(
        [str(word) for word in command], stdout=subprocess.PIPE, text=True, cwd=cwd
    ) as child:
        watched = psutil.Process(child.pid)
        while True:
            try:
                output = child.communicate(timeout=0.1)[0]
                break
            except subprocess.TimeoutExpired:
                peak = max(peak, watched.memory_info().rss)
    seconds = time.perf_counter() - started
    if child.returncode:
        raise SystemExit(f"{command} failed")
    return Run(_cpu() - cpu, seconds, peak / 1e6, output)


def in_turns(*processes: Callable[[], Run], times: int = 2) -> list[Run]:
    """Each one's best run. They take turns, so that a busy moment is shared."""
    turns = [[one() for one in processes] for _ in range(times)]
    return [min(runs) for runs in zip(*turns, strict=True)]


def fastest(*calls: Callable[[], object], times: int = 3) -> list[float]:
    """Each call's best CPU time, taking turns."""
    best = [float("inf")] * len(calls)
    for _ in range(times):
        for place, call in enumerate(calls):
            started = _cpu()
            call()
            best[place] = min(best[place], _cpu() - started)
    return best
