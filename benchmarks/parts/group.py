"""Group fights: against C and the release, and how they grow."""

from __future__ import annotations

import io
import time
from collections.abc import Iterator
from functools import partial

import pandas as pd

from benchmarks.bench import Bench, Row
from benchmarks.timing import in_turns, process
from sim import Scenario
from sim.engine import tally
from sim.engine.arrays.kernel import ArrayKernel

_FIGHTS = 5 * 10**6
_GUARD = {"hp": 45, "bab": 5, "str": 18, "weapon": "longsword", "armor": "half-plate"}
_RAIDER = {"hp": 30, "bab": 3, "str": 16, "weapon": "greataxe", "armor": "studded leather"}


def _fight(guards: int = 4, raiders: int = 6, **more: object) -> Scenario:
    """By default the same fight as group.c."""
    return Scenario(
        fighters={"guard": _GUARD | {"shield": "heavy steel shield"} | more, "raider": _RAIDER},
        groups={
            "guards": {"members": {"guard": guards}},
            "raiders": {"members": {"raider": raiders}},
        },
        matchups=[{"a": "guards", "b": "raiders"}],
    )


def _nanoseconds_an_attack(scenario: Scenario, fights: int, in_step: bool = False) -> float:
    kernel = ArrayKernel(scenario._plan().cells[0].game._in_full().fight, 100, 1)
    kernel.blows, started = kernel.blows if in_step else None, time.process_time()
    events = kernel.sample((0,), fights).events
    attacks = sum(events[:, side : side + tally.DAMAGE].sum() for side in (0, tally.PER_SIDE))
    return (time.process_time() - started) / attacks * 1e9


def rows(bench: Bench) -> Iterator[Row]:
    ours, release, fewer, horde, c = in_turns(
        bench.run(_fight(), "--duels", _FIGHTS),
        bench.run(_fight(), "--duels", _FIGHTS, release=True),
        bench.run(_fight(), "--duels", _FIGHTS // 5),
        bench.run(_fight(4, 40), "--duels", 10_000),
        partial(process, bench.c("group"), _FIGHTS),
        times=3,
    )
    found = pd.read_csv(io.StringIO(ours.output)).iloc[0]
    wins, rounds, _ = (int(word) / _FIGHTS for word in c.output.split())
    assert abs(found.win_a - wins) < 2e-3 and abs(found.rounds_mean - rounds) < 5e-3
    yield Row(
        "group fight, 4 against 6, 5 million, whole process / C",
        f"{_FIGHTS / ours.cpu / 1e6:.3g} and {_FIGHTS / c.cpu / 1e6:.3g} million fights/s",
        c.cpu / ours.cpu,
        1,
    )
    yield Row.of_times("it / the release's", ours, release, 1)
    yield Row(
        "its memory / that of 1 million fights",
        f"{ours.megabytes:.0f} and {fewer.megabytes:.0f} MB",
        ours.megabytes / fewer.megabytes,
        1.2,
        at_most=True,
    )
    work = "10,000 fights of 4 against 40 / 1 million of 4 against 6, whole process"
    yield Row.of_times(work, horde, fewer)
    healers = _fight(heal={"amount": "1d8+5", "uses": 1})
    ours, release = (
        bench.run(healers, "--duels", _FIGHTS // 10, release=r)() for r in (False, True)
    )
    yield Row.of_times("half a million with guards who heal / the release's", ours, release, 1)
    queued, in_step = (_nanoseconds_an_attack(_fight(), 160_000, how) for how in (False, True))
    yield Row(
        "an attack of 4 against 6 in the queues / in step",
        f"{queued:.0f} and {in_step:.0f} ns",
        queued / in_step,
        2,
    )
    large = _nanoseconds_an_attack(_fight(200, 200), 10_000)
    small = _nanoseconds_an_attack(_fight(), 10_000)
    yield Row(
        "an attack in the queues, 10,000 fights of 200 a side / of 4 against 6",
        f"{large:.0f} and {small:.0f} ns",
        large / small,
    )
