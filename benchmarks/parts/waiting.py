"""What a designer waits for, against a run of one cell: a party's fight, and two reports."""

from __future__ import annotations

from collections.abc import Iterator

from benchmarks.bench import Bench, Row
from benchmarks.scenarios import PARTY, REFERENCE
from benchmarks.timing import in_turns


def rows(bench: Bench) -> Iterator[Row]:
    (party := bench.folder / "party.toml").write_text(PARTY)
    ours, cell = in_turns(bench.run(party), bench.run(REFERENCE), times=5)
    yield Row.of_times("a level 7 party against a dragon and ghouls / one cell", ours, cell, 2)
    for name, wanted in (("armor-as-protection", 4), ("armor-against-numbers", 8)):
        words = ("report", f"scenarios/{name}.toml", "--jobs", 1, "--out", bench.folder / name)
        report, cell = in_turns(bench.python("-m", "sim", *words), bench.run(REFERENCE), times=5)
        yield Row.of_times(f"`sim report {name}` / one cell", report, cell, wanted)
