"""The figure that tuning aims at: one of the summary, or the worth of one side's armor."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from sim.balance.readings import ARMOR_FIGURES, PLACE, UnknownStat, check_stat, read, tables_of
from sim.balance.solver import Solver
from sim.errors import suggest
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.stats.intervals import Estimate

_SIDES = ("a", "b")


class Figure(NamedTuple):
    stat: str
    wearer: str | None = None

    def applies(self, cell: Cell) -> bool:
        return self.wearer is None or _is_armored(cell, self.wearer)

    def read(self, solver: Solver, runner: Runner, cells: Sequence[Cell]) -> Estimate:
        """The figure in each cell."""
        if self.wearer is None:
            return read(solver, runner, cells, "summary", self.stat)[1]
        rows = self.rows(solver, runner, cells).set_index(PLACE).reindex(range(len(cells)))
        ends = [self.stat, f"{self.stat}_low", f"{self.stat}_high"]
        return Estimate(*np.array(rows[ends], float).T)

    def rows(self, solver: Solver, runner: Runner, cells: Sequence[Cell]) -> pd.DataFrame:
        """The row of each cell that has the figure."""
        tables = tables_of(cells, solver.plan.columns, runner, self.stat)
        if self.wearer is None:
            return tables("summary")
        rows = tables("armor")
        return rows[rows["wearer"] == self.wearer].filter(regex="^(?!hp_equivalent)")


def chosen(solver: Solver, stat: str, cells: Sequence[Cell], vary: str, wearer: object) -> Figure:
    """The figure that a name means in these cells. `wearer` is None unless the user gave one."""
    if stat in ARMOR_FIGURES:
        return Figure(stat, _wearer(solver, stat, cells, vary, wearer))
    columns = solver.plan.columns
    each_rule = list({id(cell.rules): cell for cell in cells}.values())
    trial = tables_of([*each_rule, cells[-1]], columns, solver.glance, stat)("summary")
    try:
        check_stat(trial, "summary", columns, stat)
    except UnknownStat as fault:
        fix = f"{fault} Of the armor table, tune takes {', '.join(ARMOR_FIGURES)}."
        raise solver.error("until", fix) from None
    if wearer is not None:
        raise solver.error("where", f"{stat} is no figure of armor, so it has no wearer. Drop it.")
    return Figure(stat)


def _wearer(solver: Solver, stat: str, cells: Sequence[Cell], vary: str, asked: object) -> str:
    armored = [side for side in _SIDES if any(_is_armored(cell, side) for cell in cells)]
    if asked is None and vary.split(".")[1:2] == ["armor"] and vary[:2] in ("a.", "b."):
        asked = vary[0]
    if asked is None and len(armored) > 1:
        raise solver.error("where", f"both sides wear armor. Say whose {stat}, like wearer=b.")
    side = "".join(armored) if asked is None else str(asked).strip().casefold()
    if asked is not None and side not in _SIDES:
        raise solver.error("where", f'there is no wearer "{asked}". {suggest(side, _SIDES)}')
    if side not in armored:
        who = f"side {side} wears no" if side else "nobody wears"
        raise solver.error("until", f"{who} armor, so there is no {stat}. Give a fighter armor.")
    return side


def _is_armored(cell: Cell, side: str) -> bool:
    return cell.fighters[_SIDES.index(side)].bare() is not None
