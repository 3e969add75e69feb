"""Work that has no C loop, against the release."""

from __future__ import annotations

from collections.abc import Iterator

from benchmarks import scenarios
from benchmarks.bench import CHECKOUT, Bench, Row
from benchmarks.timing import in_turns

# One cell in a fresh process, from reading its scenario to its tallies. Imports are left out.
_CELL = """
import sys, time, sim
file, duels = sys.argv[1], int(sys.argv[2])
sim.Scenario.load(file)._plan()
from sim import run
started = time.process_time()
run(file, exact=not duels, duels=duels or None, jobs=1)
print(time.process_time() - started)
"""


def rows(bench: Bench) -> Iterator[Row]:
    def row(work: str, ours: float, theirs: float, wanted: float) -> Row:
        measured = f"{ours:.3g} and {theirs:.3g} s"
        return Row(f"time of {work} / the release's", measured, ours / theirs, wanted, at_most=True)

    for work, scenario, duels, wanted in (
        ("layered, one cell, exact", scenarios.LAYERED, 0, 1 / 10),
        ("layered, 1,000,000 duels", scenarios.LAYERED, 10**6, 1 / 3),
        ("level 20, 100,000 duels", scenarios.LEVEL_20, 10**5, 1),
        ("level 20, 1,000,000 duels", scenarios.LEVEL_20, 10**6, 1),
        ("d100, 1,000,000 duels", scenarios.D100, 10**6, 1),
    ):
        words = ("-c", _CELL, bench.saved(scenario), duels)
        both = [bench.python(*words, release=release) for release in (False, True)]
        turns = [[float(side().output) for side in both] for _ in range(2)]
        ours, theirs = map(min, zip(*turns, strict=True))
        yield row(work, ours, theirs, wanted)

    points = CHECKOUT / "scenarios/gallery/armor-points.toml"
    new, old = in_turns(bench.run(points), bench.run(points, release=True))
    yield row("`sim run` on armor points", new.cpu, old.cpu, 1)

    report = ("-m", "sim", "report", "scenarios/armor-as-protection.toml", "--jobs", 1, "--out")
    new = bench.python(*report, bench.folder / "new")()
    old = bench.python(*report, bench.folder / "old", release=True)()
    yield row("`sim report` on armor as protection", new.cpu, old.cpu, 1 / 3)
