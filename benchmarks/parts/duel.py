"""The reference duel, against C, plain Python, icepool and the release."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import partial

import pandas as pd

from benchmarks import peers, scenarios
from benchmarks.bench import Bench, Row
from benchmarks.timing import fastest, in_turns, process
from sim.engine.chunks import chunks
from sim.engine.duel.kernel import Kernel
from sim.engine.duel.moves import Moves
from sim.engine.duel.tables import Tables

_DUELS, _FEWER = 10**8, 10**7


def rows(bench: Bench) -> Iterator[Row]:
    (bench.folder / "book.toml").write_text(scenarios.BOOK)
    (booked := bench.folder / "booked.toml").write_text(scenarios.BOOKED)
    ours, book, release, small, c = in_turns(
        bench.run(scenarios.REFERENCE, "--duels", _DUELS),
        bench.run(booked, "--duels", _DUELS),
        bench.run(scenarios.REFERENCE, "--duels", _DUELS, release=True),
        bench.run(scenarios.REFERENCE, "--duels", _FEWER),
        partial(process, bench.c("reference"), _FEWER),
    )
    for run in (ours, book, release):
        assert abs(pd.read_csv(io.StringIO(run.output)).win_a[0] - scenarios.REFERENCE_WINS) < 3e-4
    assert abs(int(c.output.split()[0]) / _FEWER - scenarios.REFERENCE_WINS) < 1e-3

    def faster(work: str, one: float, other: float, wanted: float | None = None) -> Row:
        return Row(
            work, f"{one / 1e6:.3g} and {other / 1e6:.3g} million duels/s", one / other, wanted
        )

    in_c = _FEWER / c.cpu
    yield faster("reference duel, 100 million, whole process / C", _DUELS / ours.cpu, in_c, 4)
    yield Row.of_times("it / the release's", ours, release, 1)
    yield Row.of_times("it as a user's rulebook / the release's d20", book, release, 1)
    yield Row(
        "its memory / that of 10 million duels",
        f"{ours.megabytes:.0f} and {small.megabytes:.0f} MB",
        ours.megabytes / small.megabytes,
        1.2,
        at_most=True,
    )
    game = scenarios.REFERENCE._plan().cells[0].game

    def general() -> None:
        kernel = Kernel(Moves(Tables(game), 100, _FEWER))
        for chunk in range(chunks(_FEWER)):
            kernel.sample((0,), _FEWER, chunk)

    kernel, python = fastest(general, partial(peers.python_loop, 100_000), times=2)
    yield faster("reference duel, general kernel alone / C", _FEWER / kernel, in_c, 0.6)
    yield faster("reference duel, plain Python loop / C", 100_000 / python, in_c)
