"""The differences table: each cell less the same cell under the baseline."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.stats.groups import LOSSES, losses
from sim.stats.intervals import Estimate, difference
from sim.stats.measures import Measures
from sim.stats.noise import within_noise
from sim.stats.rows import frame, joined_notes, numbered

COMPARED: dict[str, Callable[[Measures], Estimate]] = {
    "win_a": lambda found: found.win(0),
    "win_b": lambda found: found.win(1),
    "draw": Measures.draw,
    "rounds_mean": Measures.rounds_mean,
    "first_round_kill": Measures.first_round_kill,
}


def table(cells: Sequence[Cell], columns: Sequence[str], runner: Runner) -> pd.DataFrame:
    baseline = {cell.spot: cell for cell in cells if cell.labels[0] == cells[0].labels[0]}
    others = [
        cell for cell in cells if cell.labels[0] != cells[0].labels[0] and cell.spot in baseline
    ]
    found = Measures(runner.tallies(cell.game for cell in others))
    base = Measures(runner.tallies(baseline[cell.spot].game for cell in others))
    values: dict[str, Any] = {}
    pairs = {name: (measure(found), measure(base)) for name, measure in COMPARED.items()}
    if others and any(cell.is_group_fight for cell in cells):
        now, before = losses(others, found), losses([baseline[c.spot] for c in others], base)
        pairs |= {name: (Estimate.of(now, name), Estimate.of(before, name)) for name in LOSSES}
    for name, pair in pairs.items():
        change, values[f"_{name}_share"] = difference(*pair, found.source == base.source)
        values |= change.columns(name) | {f"{name}_noise": within_noise(change.low, change.high)}
    limited = values["round_limited"] = found.round_limited() | base.round_limited()
    cut = "stalemates: the change in length depends on the round limit"
    values["notes"] = joined_notes(
        [(*cell.notes, cut * int(flag)) for cell, flag in zip(others, limited, strict=True)]
    )
    values["_source"], values["_against"] = numbered(found.source, base.source)
    return frame(others, columns, values)
