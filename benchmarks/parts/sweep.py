"""Every weapon against every armor: against C, the release, itself solved, and on two cores."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import partial

import pandas as pd

from benchmarks.bench import Bench, Row
from benchmarks.scenarios import SWEEP
from benchmarks.timing import cores, in_turns, process


def rows(bench: Bench) -> Iterator[Row]:
    ours, exact, release, c = in_turns(
        bench.run(SWEEP),
        bench.run(SWEEP, "--exact"),
        bench.run(SWEEP, release=True),
        partial(process, bench.c("reference"), 10**7),
    )
    table, in_c = pd.read_csv(io.StringIO(ours.output)), int(c.output.split()[1]) / c.cpu
    rounds = table.duels * table.rounds_mean
    repeats = pd.Series([cell.game for cell in SWEEP._plan().cells]).duplicated()
    measured = (
        f"{len(table):,} cells in {ours.cpu:.1f} s; {rounds.sum() / 1e6:.0f} million rounds "
        f"reported, {rounds[~repeats].sum() / 1e6:.0f} million in distinct duels; "
        f"C {in_c / 1e6:.0f} million/s"
    )
    ratio = rounds.sum() / ours.cpu / in_c
    yield Row("sweep, whole process / C, in rounds a second", measured, ratio, 2)
    yield Row.of_times("the sweep / the release's", ours, release, 1)
    yield Row.of_times("the sweep with `--exact` / sampled", exact, ours, 1)

    for duels in (300_000, 3_000_000):
        one = bench.run(SWEEP, "--duels", duels)()
        with cores(2):
            two = bench.run(SWEEP, "--duels", duels, jobs=2)()
        assert one.output == two.output
        yield Row(
            f"sweep at {duels:,} duels a cell, two cores / one, by the clock",
            f"{two.seconds:.1f} and {one.seconds:.1f} s",
            one.seconds / two.seconds,
            1.8,
        )
