"""The figures that `tune` can aim at: the summary's, an armor's worth, and a creature's rating."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from sim.balance.figures import ARMOR_FIGURES, PLACE, UnknownStat, check_stat, read, tables_of
from sim.balance.rating import FAIR, Scale, beyond, printed, required_party
from sim.balance.solver import Solver
from sim.errors import suggest
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.stats.intervals import Estimate
from sim.stats.rows import frame, joined_notes

Goal = float | Cell
_SIDES = ("a", "b")


@dataclass
class Figure:
    """A column of the summary."""

    solver: Solver
    stat: str

    def applies(self, cell: Cell) -> bool:
        return True

    def aim(self, cells: Sequence[Cell], goals: list[Goal]) -> list[Goal]:
        """What `read` should come to in each cell."""
        return goals

    def fought(self, cell: Cell) -> Cell:
        """One of the fights that tell the figure."""
        return cell

    def read(self, runner: Runner, cells: Sequence[Cell]) -> Estimate:
        return read(self.solver, runner, cells, "summary", self.stat)[1]

    def rows(self, runner: Runner, cells: Sequence[Cell]) -> pd.DataFrame:
        """The row of each cell that has the figure."""
        return tables_of(cells, self.solver.plan.columns, runner, self.stat)("summary")


@dataclass
class Worth(Figure):
    wearer: str

    def applies(self, cell: Cell) -> bool:
        return _is_armored(cell, self.wearer)

    def read(self, runner: Runner, cells: Sequence[Cell]) -> Estimate:
        rows = self.rows(runner, cells).set_index(PLACE).reindex(range(len(cells)))
        return Estimate.of(rows, self.stat)

    def rows(self, runner: Runner, cells: Sequence[Cell]) -> pd.DataFrame:
        rows = tables_of(cells, self.solver.plan.columns, runner, self.stat)("armor")
        return rows[rows["wearer"] == self.wearer].filter(regex="^(?!hp_equivalent)")


@dataclass
class Rating(Figure):
    """A rating of 8 is a fair cost at level 8, which takes one fight to tell and not a search."""

    scale: Scale
    side: int
    wanted: dict[tuple[Any, ...], Sequence[float]] = field(default_factory=dict)  # by labels

    def aim(self, cells: Sequence[Cell], goals: list[Goal]) -> list[Goal]:
        others = [self._creature(goal) for goal in goals if isinstance(goal, Cell)]
        ends = np.array(self.scale.ratings(others)[0] if others else [goals] * 3).T
        least, *_, most = self.scale.ratings_of
        if not (least <= ends[:, 0].min() <= ends[:, 0].max() <= most):
            fix = f"the target is off the scale of ratings, which runs from {least:g} to {most:g}."
            raise self.solver.error("until", fix)
        self.wanted = dict(zip((cell.labels for cell in cells), ends, strict=True))
        return [FAIR] * len(cells)

    def _creature(self, cell: Cell) -> Cell:
        """As `sim rate` would meet it, whoever it meets in the scenario."""
        plain = cell.matchup.model_copy(update={"first": "roll", "count": 1, "bouts": 1})
        return cell._replace(fighters=(cell.side(self.side),) * 2, matchup=plain)

    def fought(self, cell: Cell) -> Cell:
        return self.scale.at(self._creature(cell), 0)

    def read(self, runner: Runner, cells: Sequence[Cell]) -> Estimate:
        ratings = [self.wanted[cell.labels][0] for cell in cells]
        return self.scale.cost(runner, list(map(self._creature, cells)), ratings)

    def rows(self, runner: Runner, cells: Sequence[Cell]) -> pd.DataFrame:
        creatures = list(map(self._creature, cells))
        goal = Estimate(*np.array([self.wanted[cell.labels] for cell in cells]).T)
        found, limited = self.scale.ratings(creatures, goal.value)
        notes = [(*own, *cell.notes) for cell, own in zip(cells, beyond(found), strict=True)]
        values = {PLACE: range(len(cells)), **found.columns("rating"), **goal.columns("goal")}
        values |= {"printed": list(map(printed, creatures)), "round_limited": limited}
        return frame(cells, self.solver.plan.columns, values | {"notes": joined_notes(notes)})


def chosen(
    solver: Solver, stat: str, cells: Sequence[Cell], vary: Sequence[str], wearer: object
) -> Figure:
    """The figure that a name means in these cells. `wearer` is None unless the user gave one."""
    if stat in ARMOR_FIGURES:
        return Worth(solver, stat, _wearer(solver, stat, cells, vary[0], wearer))
    if wearer is not None:
        raise solver.error("where", f"{stat} is no figure of armor, so it has no wearer. Drop it.")
    if stat == "rating":
        scale = Scale(solver, required_party(solver.plan.system))
        return Rating(solver, stat, scale, 0 if all(key.startswith("a.") for key in vary) else 1)
    columns = solver.plan.columns
    each_rule = list({id(cell.rules): cell for cell in cells}.values())
    trial = tables_of([*each_rule, cells[-1]], columns, solver.glance, stat)("summary")
    try:
        check_stat(trial, "summary", columns, stat)
    except UnknownStat as fault:
        fix = f"{fault} Also, tune takes {', '.join(ARMOR_FIGURES)}, rating and difficulty."
        raise solver.error("until", fix) from None
    return Figure(solver, stat)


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
