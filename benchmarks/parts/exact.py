"""The exact solver against icepool."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import partial

from benchmarks import peers
from benchmarks.bench import Bench, Row
from benchmarks.scenarios import REFERENCE
from benchmarks.timing import fastest
from sim.runner.runner import Runner


def rows(bench: Bench) -> Iterator[Row]:
    game = REFERENCE._plan().cells[0].game
    caches = [
        value
        for name, module in sys.modules.items()
        if name.startswith("sim.engine")
        for value in vars(module).values()
        if hasattr(value, "cache_clear")
    ]

    def cold() -> float:
        for cache in caches:
            cache.cache_clear()
        return Runner(100, exact=True, jobs=1).tallies([game])[0].ends[:2].sum()

    assert abs(cold() - peers.with_icepool()) < 1e-9
    plain = partial(peers.with_icepool, own_loop=False)
    ours, *theirs = fastest(cold, peers.with_icepool, plain, times=30)
    for way, seconds in zip(("a tuned loop", "`time_to_sum`"), theirs, strict=True):
        measured = f"{ours * 1e3:.1f} and {seconds * 1e3:.1f} ms"
        work = f"exact reference duel, from one attack's odds / icepool with {way}"
        yield Row(work, measured, seconds / ours)
