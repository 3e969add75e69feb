"""Rating the fifth-edition bestiary on two cores. The whole takes minutes, so a part is timed."""

from __future__ import annotations

from collections.abc import Iterator

from benchmarks.bench import Bench, Row
from benchmarks.timing import cores
from sim import systems

_PATIENCE = 120  # seconds, for the whole
_EVERY = 10


def rows(bench: Bench) -> Iterator[Row]:
    every = sorted(systems.load("5e").creatures)
    flags = "--system", "5e", "--weapons-only", "--format", "csv"
    with cores(2):
        run = bench.python("-m", "sim", "rate", *every[::_EVERY], *flags)()
    rated = len(run.output.splitlines()) - 1
    whole = run.seconds * len(every) / rated
    yield Row(
        f"rating the 5e bestiary on two cores, from every {_EVERY}th creature / two minutes",
        f"{rated} of {len(every)} creatures in {run.seconds:.0f} s by the clock",
        whole / _PATIENCE,
        1,
        at_most=True,
    )
