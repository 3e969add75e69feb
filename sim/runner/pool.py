"""Worker processes on this machine, which start and stop without noise on Ctrl-C."""

from __future__ import annotations

import signal
import threading
import warnings
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from sim.errors import SimError
from sim.interrupts import uninterrupted
from sim.runner.work import start_worker


def in_workers(calls: Iterable[Any], count: int, **options: Any) -> Generator[Any, None, None]:
    """The result of each `joblib.delayed` call, in order. `options` go to `joblib.Parallel`.

    The work begins at once. Closing the results stops it.
    """
    next(results := _results(calls, count, options))
    return results


def _results(calls: Iterable[Any], count: int, options: Any) -> Generator[Any, None, None]:
    import joblib

    # joblib replaces a worker whose memory has grown, between calls. That is what we want of it.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    pool = joblib.Parallel(
        count, return_as="generator", batch_size=1, initializer=start_worker, **options
    )
    with _plain_death(), ExitStack() as stack:
        with _deaf_children():
            results = pool(calls)
            stack.callback(_close_quietly, results)
        yield None
        # Not `yield from`, which would close it before the warning is silenced.
        for result in results:  # noqa: UP028
            yield result


@cache
def _hush_stopped_pools() -> None:
    """Stopped with calls still waiting, joblib's thread may look for one that it has dropped."""
    usual = threading.excepthook

    def hook(fault: threading.ExceptHookArgs) -> None:
        thread = getattr(fault.thread, "name", "")
        if (fault.exc_type, thread) != (KeyError, "ExecutorManagerThread"):
            usual(fault)

    threading.excepthook = hook


@contextmanager
def one_worker() -> Iterator[Executor]:
    """For work that goes on beside this process's own."""
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(1, timeout=300, initializer=start_worker)
    with _plain_death(), ExitStack() as stack:
        with _deaf_children():
            stack.callback(pool.shutdown, kill_workers=True)
            pool.submit(int)  # which starts it
        yield pool


@contextmanager
def _plain_death() -> Iterator[None]:
    _hush_stopped_pools()
    try:
        yield
    except BrokenExecutor:
        died = "a worker was killed, perhaps for want of memory. Try fewer --jobs."
        raise SimError(died) from None


def _close_quietly(results: Generator[Any, None, None]) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "[0-9]+ tasks")  # joblib's, on being stopped early
        results.close()


@contextmanager
def _deaf_children() -> Iterator[None]:
    """Workers started here never hear Ctrl-C, even while they load; we hear it just afterwards."""
    with uninterrupted():
        if not hasattr(signal, "pthread_sigmask"):
            yield
            return
        from multiprocessing import resource_tracker

        from joblib.externals.loky.backend import resource_tracker as loky_tracker

        # Starting a tracker unblocks the signal, so they must be running first.
        resource_tracker.ensure_running()
        loky_tracker.ensure_running()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
