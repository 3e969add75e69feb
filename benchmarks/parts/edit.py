"""How soon a running process answers after one line or number of a rulebook changes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count
from statistics import median

import sim
from benchmarks import scenarios
from benchmarks.bench import Bench, Row
from benchmarks.timing import fastest

_WANTED = 0.05  # seconds


def rows(bench: Bench) -> Iterator[Row]:
    (file := bench.folder / "booked.toml").write_text(scenarios.BOOKED)
    numbers = count(5)  # never the same duel twice

    def own_line() -> sim.Scenario:
        book = scenarios.BOOK.replace("d8 + 4", f"d8 + {next(numbers)}")
        (bench.folder / "book.toml").write_text(book)
        return sim.Scenario.load(file)

    def d20_line() -> sim.Scenario:
        line = {"attack": {"damage": f"usual + {next(numbers)}"}}
        return scenarios.REFERENCE.vary(variants={"changed": line})

    def d20_number() -> sim.Scenario:
        return scenarios.REFERENCE.vary(fighters={"knight": {"str": 2 * next(numbers)}})

    for work, changed in (
        ("a line of a user's rulebook", own_line),
        ("a line of d20", d20_line),
        ("a number of a d20 fighter", d20_number),
    ):
        seconds = median(_answer(changed) for _ in range(9))
        yield Row(
            f"time of a cell at 10,000 duels after {work} changes / 50 ms",
            f"{seconds * 1e3:.0f} ms",
            seconds / _WANTED,
            1,
            at_most=True,
        )


def _answer(changed: Callable[[], sim.Scenario]) -> float:
    return fastest(lambda: sim.run(changed(), jobs=1).summary, times=1)[0]
