"""Starting up, and how time and memory grow."""

from __future__ import annotations

from collections.abc import Iterator

from benchmarks.bench import Bench, Row
from benchmarks.scenarios import REFERENCE
from benchmarks.timing import in_turns


def rows(bench: Bench) -> Iterator[Row]:
    for name, words, library in (
        ("`sim --help`", ["--help"], "numpy"),
        ("one-cell `sim run`", ["run", str(bench.saved(REFERENCE))], "pandas"),
    ):
        ours, theirs = in_turns(
            bench.python("-m", "sim", *words), bench.python("-c", f"import {library}"), times=5
        )
        yield Row.of_times(f"{name} / `import {library}`", ours, theirs, 2)

    base = REFERENCE.vary(max_rounds=1000)
    cells = [base.vary(sweep={"a.hp": range(30, 50), "b.hp": range(30, 30 + n)}) for n in (5, 50)]
    health = [base.vary(duels=3 * 10**6, fighters={"knight": {"hp": hp}}) for hp in (45, 450)]
    for name, pair in (("cells", cells), ("hit points", health)):
        small, large = (bench.run(scenario)() for scenario in pair)
        measured = f"{large.cpu:.1f} and {small.cpu:.1f} s; "
        measured += f"{large.megabytes:.0f} and {small.megabytes:.0f} MB"
        growth = max(large.cpu / small.cpu, large.megabytes / small.megabytes)
        yield Row(f"time or memory at ten times the {name}", measured, growth, 10, True)
