"""Giving tasks to this process, its cores or a cluster. The results never depend on which."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from uuid import uuid4

from sim.engine.chunks import chunks
from sim.engine.tally import Tally
from sim.errors import SimError
from sim.runner.pool import in_workers
from sim.runner.work import Task, perform

_WORTH_WORKERS = 2.5  # seconds of work; starting them takes about one
_PARCEL = 0.15  # seconds of work sent at a time


def _guess(task: Task) -> float:
    """Seconds that a plain duel's task takes on a slow core."""
    return 0.004 + (task.duels / chunks(task.duels) * 1.5e-7 if task.duels else 0.004)


def run_tasks(tasks: Sequence[Task], jobs: int | None, cluster: str | None) -> Iterator[Tally]:
    """Each task's tally, in order. With `jobs` None, workers start only if they would gain."""
    run, done, pace = uuid4().hex, 0, 1.0
    left = total = sum(map(_guess, tasks))
    with _progress_bar(total) as advance:
        if not cluster and (jobs is None or jobs == 1 or len(tasks) == 1):
            alone, started = jobs == 1 or _cores() == 1, time.perf_counter()
            while done < len(tasks) and (
                alone or left * pace < _WORTH_WORKERS or done + 1 == len(tasks)
            ):
                yield from perform(tasks[done : done + 1], run)
                left -= _guess(tasks[done])
                advance(_guess(tasks[done]))
                done += 1
                if (spent := time.perf_counter() - started) > 0.3:
                    pace = spent / (total - left)
        if done == len(tasks):
            return
        parcels = list(_parcels(tasks[done:], min(_PARCEL / pace, left / 8)))
        for parcel, tallies in zip(parcels, _dispatch(parcels, run, jobs, cluster), strict=True):
            yield from tallies
            advance(sum(map(_guess, parcel)))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _parcels(tasks: Sequence[Task], size: float) -> Iterator[Sequence[Task]]:
    start, weight = 0, 0.0
    for end, task in enumerate(tasks, 1):
        weight += _guess(task)
        if weight >= size or end == len(tasks):
            yield tasks[start:end]
            start, weight = end, 0.0


def _dispatch(
    parcels: list[Sequence[Task]], run: str, jobs: int | None, cluster: str | None
) -> Iterator[list[Tally]]:
    import joblib

    calls = (joblib.delayed(perform)(parcel, run) for parcel in parcels)
    if cluster is None:
        count = jobs if jobs and jobs > 0 else joblib.cpu_count()
        try:
            yield from in_workers(calls, count, max_nbytes=None)
        except BrokenExecutor:
            died = "a worker was killed, perhaps for want of memory. Try fewer --jobs."
            raise SimError(died) from None
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise SimError(
            '--cluster needs Dask. Install it with: pip install "armor-sim[cluster]"'
        ) from None
    try:
        client = Client(cluster, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as fault:
        raise SimError(
            f"--cluster: no Dask scheduler answers at {cluster} ({fault}). Check the address."
        ) from None
    with client, joblib.parallel_config("dask", client=client):
        try:
            yield from joblib.Parallel(-1, return_as="generator", batch_size=1)(calls)
        except (TimeoutError, ImportError, KilledWorker, CancelledError) as fault:
            fix = "Check that it has workers, each with this version of armor-sim."
            raise SimError(f"--cluster: {cluster} could not do the work ({fault}). {fix}") from None


@contextmanager
def _progress_bar(total: float) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal, once the work has lasted long enough to need one."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, started = bar.add_task("Fighting", total=total), time.perf_counter()

    def advance(amount: float) -> None:
        bar.advance(task, amount)
        if time.perf_counter() - started > 0.4:
            bar.start()

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
