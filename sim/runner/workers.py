"""Giving tasks to this process, its cores or a cluster. The results never depend on which."""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import Any
from uuid import uuid4

from sim import progress
from sim.engine.tally import Tally
from sim.errors import SimError
from sim.runner.pool import in_workers
from sim.runner.work import TOGETHER, Task, perform, weight_of

Parcels = Sequence[Sequence[Task]]

_PATIENCE = 10  # seconds to wait for a cluster's scheduler, and then for its first worker
_WORTH_WORKERS = 2.5  # seconds of work; starting them takes about one
PARCEL = 0.15  # seconds of work sent at a time
_AT_HOME = 0.5  # seconds of work done here between looks at the clock


def guess(task: Task) -> float:
    """Seconds that a plain duel's task takes on a slow core."""
    least, each = 0.0005, 5e-9
    if task.game.by_member:
        least, each = 0.02, 4e-7 * weight_of(task.game)
    chunks = 1 if task.chunk is None else len(task._replace(chunk=None).chunks())
    return least + (task.duels or 0) / chunks * each


def cut(task: Task, is_one_of_many: bool = True) -> list[Task]:
    """Into its chunks, if workers may need to share it."""
    if (is_one_of_many and guess(task) < PARCEL) or len(chunks := task.chunks()) == 1:
        return [task]
    return [task._replace(chunk=chunk) for chunk in chunks]


def joined(tasks: Iterable[Task], tallies: Iterable[Tally]) -> dict[Task, Tally]:
    """The tallies of the tasks that these were cut from. Chunks are added in order, as ever."""
    found: dict[Task, Tally] = {}
    for task, part in zip(tasks, tallies, strict=True):
        whole = task if task.chunk is None else task._replace(chunk=None)
        found[whole] = found[whole] + part if task.chunk else part
    return found


def run_tasks(tasks: Sequence[Task], jobs: int | None, cluster: str | None) -> Iterator[Tally]:
    """Each task's tally, in order. With `jobs` None, workers start only if they would gain."""
    run, done, count, pace = uuid4().hex, 0, 1, 1.0
    guesses = list(map(guess, tasks))
    left = total = sum(guesses)
    with progress.fighting(total) as advance:
        if not cluster and (jobs is None or jobs == 1 or len(tasks) == 1):
            alone, started = workers_for(jobs) == 1, time.perf_counter()
            while done < len(tasks) and (
                alone or left * pace < _WORTH_WORKERS or done + 1 == len(tasks)
            ):
                some = tasks[done : done + count]
                yield from perform(some, run)
                guessed = sum(guesses[done : done + count])
                left, done = left - guessed, done + len(some)
                advance(guessed)
                if (spent := time.perf_counter() - started) > 0.3:
                    pace = spent / (total - left)
                count = max(min(2 * count, TOGETHER, int(done * _AT_HOME / (spent + 1e-9))), 1)
        if done == len(tasks):
            return
        parcels = list(parcels_of(tasks[done:], min(PARCEL / pace, left / 8)))
        found = _on_cluster(parcels, run, cluster) if cluster else on_cores(parcels, run, jobs)
        for parcel, tallies in zip(parcels, found, strict=True):
            yield from tallies
            advance(sum(map(guess, parcel)))


def workers_for(jobs: int | None) -> int:
    if jobs and jobs > 0:
        return jobs
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parcels_of(tasks: Sequence[Task], size: float) -> Iterator[Sequence[Task]]:
    start, weight = 0, 0.0
    for end, task in enumerate(tasks, 1):
        weight += guess(task)
        if weight >= size or end == len(tasks):
            yield tasks[start:end]
            start, weight = end, 0.0


def on_cores(
    parcels: Parcels, run: str, jobs: int | None, **options: Any
) -> Generator[list[Tally], None, None]:
    import joblib

    count = jobs if jobs and jobs > 0 else joblib.cpu_count()
    calls = (joblib.delayed(perform)(parcel, run) for parcel in parcels)
    return in_workers(calls, count, max_nbytes=None, **options)


def _on_cluster(parcels: Parcels, run: str, cluster: str) -> Iterator[list[Tally]]:
    """Not through joblib, which keeps the work at home if the cluster has only one thread."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise SimError(
            '--cluster needs Dask. Install it with: pip install "armor-sim[cluster]"'
        ) from None
    try:
        client: Any = Client(cluster, timeout=_PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as fault:
        raise SimError(
            f"--cluster: no Dask scheduler answers at {cluster} ({fault}). Check the address."
        ) from None
    try:
        calls = (partial(perform, parcel, run) for parcel in parcels)
        waiting = deque(client.submit(call, key=f"duels-{uuid4().hex}") for call in calls)
        client.wait_for_workers(1, timeout=_PATIENCE)
        while waiting:
            yield waiting.popleft().result()
    except (TimeoutError, ImportError, KilledWorker, CancelledError) as fault:
        fix = "Check that it has workers, each with this version of armor-sim."
        raise SimError(f"--cluster: {cluster} could not do the work ({fault}). {fix}") from None
    finally:
        client.close()
