"""Rating the whole fifth-edition bestiary on two cores."""

from __future__ import annotations

from collections.abc import Iterator

from benchmarks.bench import Bench, Row
from benchmarks.timing import cores

_PATIENCE = 120  # seconds


def rows(bench: Bench) -> Iterator[Row]:
    with cores(2):
        run = bench.python("-m", "sim", "rate", "creatures", "--system", "5e", "--format", "csv")()
    yield Row(
        "rating the 5e bestiary on two cores / two minutes",
        f"{len(run.output.splitlines()) - 1} creatures in {run.seconds:.0f} s by the clock",
        run.seconds / _PATIENCE,
        1,
        at_most=True,
    )
