"""Timing whole processes and calls."""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import psutil

_ALL_CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


class Run(NamedTuple):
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


def process(*command: object) -> Run:
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(
        [str(word) for word in command], stdout=subprocess.PIPE, text=True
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
    return Run(seconds, peak / 1e6, output)


def fastest(*calls: Callable[[], object], times: int = 3) -> list[float]:
    """Each call's best time. They take turns, so that a busy moment is shared."""
    best = [float("inf")] * len(calls)
    for _ in range(times):
        for place, call in enumerate(calls):
            started = time.perf_counter()
            call()
            best[place] = min(best[place], time.perf_counter() - started)
    return best
