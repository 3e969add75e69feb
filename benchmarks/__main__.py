"""Run every benchmark, or those named, and print a Markdown table."""

from __future__ import annotations

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import io
import platform
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks import peers, scenarios
from benchmarks.timing import Run, cores, fastest, process
from sim import Scenario
from sim.engine import exact, play, tables
from sim.engine.chunks import chunks
from sim.engine.kernel import Kernel
from sim.engine.moves import Moves
from sim.runner.study import Study

SIM = (sys.executable, "-m", "sim")
REFERENCE_WINS = 0.5467535708


class Row(NamedTuple):
    work: str
    measured: str
    ratio: float
    target: float | None = None
    at_most: bool = False

    def __str__(self) -> str:
        goal = ""
        if self.target:
            met = self.ratio <= self.target if self.at_most else self.ratio >= self.target
            goal = f"{'≤' if self.at_most else '≥'} {self.target:g}: {'met' if met else 'MISSED'}"
        return f"| {self.work} | {self.measured} | {float(f'{self.ratio:.3g}'):,g} | {goal} |"


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder, self.c = folder, folder / "reference"
        source = Path(__file__).with_name("reference.c")
        subprocess.run([os.environ.get("CC", "cc"), "-O3", source, "-o", self.c], check=True)

    def c_rates(self) -> tuple[float, float]:
        """The C loop's duels and rounds a second."""
        run = process(self.c, duels := 20_000_000)
        wins, rounds = map(int, run.output.split())
        assert abs(wins / duels - REFERENCE_WINS) < 1e-3
        return duels / run.seconds, rounds / run.seconds

    def saved(self, scenario: Scenario) -> Path:
        file = self.folder / "scenario.toml"
        file.write_text(scenario.to_toml())
        return file

    def run(self, scenario: Scenario, *flags: object) -> Run:
        return process(*SIM, "run", self.saved(scenario), *flags)

    def beside_c(self, scenario: Scenario) -> tuple[Run, pd.DataFrame, float, float]:
        """The better of two runs, and the better of the C loop's rates between them."""
        pairs = [
            (self.run(scenario, "--format", "csv", "--jobs", 1), self.c_rates()) for _ in range(2)
        ]
        run, rates = min(run for run, _ in pairs), max(rates for _, rates in pairs)
        return run, pd.read_csv(io.StringIO(run.output)), *rates

    def reference(self) -> Iterator[Row]:
        run, table, c, _ = self.beside_c(scenarios.REFERENCE.vary(duels=10**8))
        assert abs(table.win_a[0] - REFERENCE_WINS) < 3e-4
        rate = 1e8 / run.seconds
        yield Row(
            "reference duel, 100 million, whole process / C",
            f"{rate / 1e6:.1f} and {c / 1e6:.1f} million duels/s",
            rate / c,
            1.5,
        )
        small = self.run(scenarios.REFERENCE, "--duels", 10**7, "--jobs", 1)
        yield Row(
            "its memory / that of 10 million duels",
            f"{run.megabytes:.0f} and {small.megabytes:.0f} MB",
            run.megabytes / small.megabytes,
            1.2,
            True,
        )

    def kernel(self) -> Iterator[Row]:
        game, duels = scenarios.REFERENCE._plan().cells[0].game, 10**7

        def general() -> None:
            kernel = Kernel(Moves(tables.Tables(game), 100, duels))
            for chunk in range(chunks(duels)):
                kernel.sample((0,), duels, chunk)

        ours, c, python = fastest(
            general, lambda: process(self.c, duels), lambda: peers.python_loop(duels // 100)
        )
        yield Row(
            "reference duel, general kernel alone / C",
            f"{duels / ours / 1e6:.1f} and {duels / c / 1e6:.1f} million duels/s",
            c / ours,
            0.6,
        )
        yield Row(
            "reference duel, plain Python loop / C",
            f"{duels / python / 1e8:.2f} million duels/s",
            c / python / 100,
        )

    def sweep(self) -> Iterator[Row]:
        run, table, _, c = self.beside_c(scenarios.SWEEP)
        rounds = table.duels * table.rounds_mean
        repeats = pd.Series([cell.game for cell in scenarios.SWEEP._plan().cells]).duplicated()
        measured = (
            f"{len(table):,} cells in {run.seconds:.1f} s; {rounds.sum() / 1e6:.0f} million "
            f"rounds reported, {rounds[~repeats].sum() / 1e6:.0f} million played; "
            f"C {c / 1e6:.0f} million/s"
        )
        yield Row(
            "sweep, whole process / C, in rounds a second",
            measured,
            rounds.sum() / run.seconds / c,
            0.7,
        )

    def real_dice(self) -> Iterator[Row]:
        for name, scenario, duels, target in (
            ("level 20 with deflection and wear", scenarios.LEVEL_20, 10**5, 50),
            ("level 20 with deflection and wear", scenarios.LEVEL_20, 10**6, 100),
            ("d100", scenarios.D100, 10**6, 50),
            ("layered", scenarios.LAYERED, 10**6, 50),
        ):
            plan = scenario._plan()
            ours, real = fastest(
                lambda: Study.of(scenario, duels=duels, jobs=1).tallies(),  # noqa: B023
                lambda: play.play(plan.cells[0].game, plan.settings.max_rounds, 500),  # noqa: B023
            )
            rates = f"{duels / ours:,.0f} and {500 / real:,.0f} duels/s"
            yield Row(
                f"{name}, {duels:,} duels, tables included / real dice",
                rates,
                duels / ours * real / 500,
                target,
            )

    def exact(self) -> Iterator[Row]:
        game = scenarios.REFERENCE._plan().cells[0].game
        caches = [
            value
            for name, module in sys.modules.items()
            if name.startswith("sim.")
            for value in vars(module).values()
            if hasattr(value, "cache_clear")
        ]

        def cold() -> float:
            for cache in caches:
                cache.cache_clear()
            return exact.solve(tables.Tables(game), 100).ends[:2].sum()

        assert abs(cold() - peers.with_icepool()) < 1e-9
        plain = partial(peers.with_icepool, own_loop=False)
        ours, *theirs = fastest(cold, peers.with_icepool, plain, times=30)
        for way, seconds, target in zip(
            ("a tuned loop", "`time_to_sum`"), theirs, (5, None), strict=True
        ):
            measured = f"{ours * 1e3:.1f} and {seconds * 1e3:.1f} ms"
            yield Row(
                f"exact reference duel, cold / icepool with {way}", measured, seconds / ours, target
            )

    def two_cores(self) -> Iterator[Row]:
        flags = ("--duels", 100_000, "--format", "csv")
        alone = partial(process, *SIM, "run", self.saved(scenarios.SWEEP), *flags, "--jobs", 1)
        ones, twos, pairs = [], [], []
        for _ in range(2):
            ones.append(alone())
            with cores(2), ThreadPoolExecutor(2) as threads:
                twos.append(self.run(scenarios.SWEEP, *flags))
                both = [threads.submit(alone) for _ in range(2)]
                pairs.append(max(run.result() for run in both))
        one, two, pair = min(ones), min(twos), min(pairs)
        assert one.output == two.output
        yield Row(
            "sweep at 100,000 duels a cell, two cores / one",
            f"{two.seconds:.1f} and {one.seconds:.1f} s",
            one.seconds / two.seconds,
            1.7,
        )
        yield Row(
            "the machine's ceiling: two such one-core runs at once / one",
            f"{pair.seconds:.1f} s for both",
            2 * one.seconds / pair.seconds,
        )

    def start_up(self) -> Iterator[Row]:
        for name, ours, library in (
            ("`sim --help`", lambda: process(*SIM, "--help"), "numpy"),
            ("one-cell `sim run`", lambda: self.run(scenarios.REFERENCE), "pandas"),
        ):
            mine, theirs = fastest(
                ours, partial(process, sys.executable, "-c", f"import {library}"), times=7
            )
            yield Row(
                f"time of {name} / `import {library}`",
                f"{mine:.2f} and {theirs:.2f} s",
                mine / theirs,
                2,
                True,
            )

    def growth(self) -> Iterator[Row]:
        base = scenarios.REFERENCE.vary(max_rounds=1000)
        cells = [
            base.vary(sweep={"a.hp": range(30, 50), "b.hp": range(30, 30 + n)}) for n in (5, 50)
        ]
        health = [base.vary(duels=3 * 10**6, fighters={"knight": {"hp": hp}}) for hp in (45, 450)]
        for name, pair in (("cells", cells), ("hit points", health)):
            small, large = (self.run(scenario, "--jobs", 1, "--format", "csv") for scenario in pair)
            measured = f"{large.seconds:.1f} and {small.seconds:.1f} s; "
            measured += f"{large.megabytes:.0f} and {small.megabytes:.0f} MB"
            growth = max(large.seconds / small.seconds, large.megabytes / small.megabytes)
            yield Row(f"time or memory at ten times the {name}", measured, growth, 10, True)


def main() -> None:
    every = (
        "reference",
        "kernel",
        "sweep",
        "real_dice",
        "exact",
        "two_cores",
        "start_up",
        "growth",
    )
    if unknown := set(sys.argv[1:]) - set(every):
        raise SystemExit(f"no benchmark {', '.join(unknown)}. There are: {', '.join(every)}")
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"NumPy {np.__version__}\n"
    )
    print("| work | measured | ratio | target |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, cores(1):
        bench = Bench(Path(folder))
        for name in sys.argv[1:] or every:
            rows: Callable[[], Iterator[Row]] = getattr(bench, name)
            for row in rows():
                print(row, flush=True)


if __name__ == "__main__":
    main()
