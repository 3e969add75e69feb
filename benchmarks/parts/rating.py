"""The whole fifth-edition bestiary rated, on two cores."""

from __future__ import annotations

from collections.abc import Iterator

from benchmarks.bench import Bench, Row
from benchmarks.timing import cores

_PATIENCE = 120  # seconds


def rows(bench: Bench) -> Iterator[Row]:
    with cores(2):
        run = bench.python("-m", "sim", "rate", "creatures", "--system", "5e", "--format", "csv")()
    measured = f"{len(run.output.splitlines()) - 1} creatures in {run.seconds:.0f} s"
    work = "rating the 5e bestiary on two cores, by the clock / two minutes"
    yield Row(work, measured, run.seconds / _PATIENCE, 1, True)
