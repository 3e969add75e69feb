"""The actions table: what each action and condition did."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sim.engine import tally
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.stats.groups import empty, in_detail, per_fight
from sim.stats.rows import WITHIN_CELL

_WHO = WITHIN_CELL["actions"]
_MEANS = {"uses": tally.USES, "damage": tally.HARM, "healing": tally.HEALED, "rounds": tally.UNDER}
_FEW_CELLS = 50


def table(cells: Sequence[Cell], columns: Sequence[str], runner: Runner) -> pd.DataFrame:
    """A duel's tables do not know who did what, so it is played again, member by member."""
    if not any(has_blocks := [cell.game._has_blocks() for cell in cells]):
        return empty(columns, _WHO, _MEANS)
    few = len(cells) <= _FEW_CELLS
    cells = [c for c, has in zip(cells, has_blocks, strict=True) if has or few or c.is_group_fight]
    cells = [cell for cell in cells if cell.game._in_full()]
    again = replace(
        runner, exact=False, precision=None, duels=min(runner.duels, 10_000 if few else 1000)
    )
    again.tallies(cell.game._in_full() for cell in cells if not cell.is_group_fight)
    tallies = [
        (runner if c.is_group_fight else again).tallies([c.game._in_full()])[0] for c in cells
    ]
    return in_detail(cells, columns, tallies, _rows)


def _rows(cell: Cell, detail: tally.Detail) -> dict[str, Any]:
    kinds = [
        (side, name, own.kinds().count(name))
        for side, own in zip("ab", map(cell.side, range(2)), strict=True)
        for name in own.fighters
    ]
    rows, totals = [], []
    for at, (side, fighter, copies) in enumerate(kinds):
        actions = cell.game._in_full().fight.kinds[at].actions
        done = {action.name: np.zeros((tally.BATCHES, len(_MEANS))) for action in actions}
        done |= {name: own[:, at] for name, own in sorted(detail.deeds.items()) if own[:, at].any()}
        for deed, sums in done.items():
            kind, _, name = deed.partition(":")
            is_block = name and kind in ("condition", "feature")
            what = (name.replace("_", " "), kind) if is_block else (deed, "action")
            rows.append((side, fighter, *what))
            totals.append(sums / copies)
    values: dict[str, Any] = {name: [row[at] for row in rows] for at, name in enumerate(_WHO)}
    for name, measure in _MEANS.items():
        units = cell.game.scale if name in ("damage", "healing") else 1
        values |= per_fight(np.array(totals)[:, :, measure] / units, detail).columns(name)
    return values
