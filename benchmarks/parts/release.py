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
    for work, scenario, duels in (
        ("layered, one cell, exact", scenarios.LAYERED, 0),
        ("layered, 1,000,000 duels", scenarios.LAYERED, 10**6),
        ("level 20, 100,000 duels", scenarios.LEVEL_20, 10**5),
        ("level 20, 1,000,000 duels", scenarios.LEVEL_20, 10**6),
        ("d100, 1,000,000 duels", scenarios.D100, 10**6),
    ):
        words = ("-c", _CELL, bench.saved(scenario), duels)
        both = [bench.python(*words, release=release) for release in (False, True)]
        turns = [[float(side().output) for side in both] for _ in range(2)]
        ours, theirs = map(min, zip(*turns, strict=True))
        measured = f"{ours:.3g} and {theirs:.3g} s"
        yield Row(f"time of {work} / the release's", measured, ours / theirs, 1, at_most=True)

    points = CHECKOUT / "scenarios/gallery/armor-points.toml"
    new, old = in_turns(bench.run(points), bench.run(points, release=True))
    yield Row.of_times("`sim run` on armor points / the release's", new, old, 1)
