"""The value of a key that brings a statistic to a target."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from math import isfinite, isnan
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from sim.balance import search
from sim.balance.figures import ARMOR_FIGURES, PLACE, UnknownStat, check_stat, read, tables_of
from sim.balance.search import GOAL, NO_EFFECT, OUT_OF_RANGE, Search
from sim.balance.solver import How, Solver, method
from sim.balance.varied_key import VariedKey, rule_needed, with_sweep
from sim.errors import suggest
from sim.input.spelling import tidy_key
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.scenario.scenario import Source, as_scenario
from sim.stats.display import number
from sim.stats.intervals import Estimate, around
from sim.stats.rows import joined_notes
from sim.stats.selection import NoMatch, conditions, labels_of, matching, meant, typed

_MOST_DUELS = 640_000  # for telling neighbouring values apart
_FORMS = "Write it like win_a=0.5, win_a=baseline or win_a=a.weapon=longsword."

Goal = float | Cell
_SIDES = ("a", "b")


def tune(
    scenario: Source,
    vary: str,
    between: tuple[float, float],
    until: str,
    *,
    where: Mapping[str, Any] | None = None,
    **how: Unpack[How],
) -> pd.DataFrame:
    """For each cell, the row at the value of `vary` that comes closest to a target.

    `vary` is a sweep key, such as "b.hp". `until` is "win_a=0.5", "win_a=baseline", or another row
    as in "win_a=a.weapon=longsword". `where` keeps only some cells. `status` says whether the
    target is in range. A figure of armor, as in "endurance=2", gives rows of the armor table. The
    other keywords are those of `sim.run`.
    """
    return tuned(solver_without(vary, scenario, how), vary, between, until, where)


def solver_without(vary: str, scenario: Source, how: How) -> Solver:
    """The key that is tuned takes the place of any sweep of it."""
    source = as_scenario(scenario, how.get("allow_plugins", False))
    return Solver(with_sweep(source, {tidy_key(vary): None}), how)


def tuned(
    solver: Solver,
    vary: str,
    between: tuple[float, float],
    until: str,
    where: Mapping[str, Any] | None,
) -> pd.DataFrame:
    vary = tidy_key(vary)
    figure, cells, goals = _aims(solver, vary, until, conditions(where or {}))
    varied = VariedKey(solver, vary, between, cells[0])

    @cache
    def at(place: int, point: int) -> Cell:
        goal = goals[place]
        if point == GOAL and isinstance(goal, Cell):
            return goal
        return varied.at(cells[place], varied.value(point))

    runners = [
        solver.runner(
            [at(place, point) for point in (0, varied.last, *[GOAL] * isinstance(goal, Cell))]
        )
        for place, goal in enumerate(goals)
    ]
    parts = []
    for runner in (solver.exact, solver.sampled):
        if not (places := [place for place, own in enumerate(runners) if own is runner]):
            continue

        def figures(
            runner: Runner, asked: Sequence[tuple[int, int]], places: list[int] = places
        ) -> Estimate:
            wanted = [at(places[n], point) for n, point in asked]
            return figure.read(solver, runner, wanted)

        own = [goals[place] for place in places]
        searches = [Search(varied.last, None if isinstance(goal, Cell) else goal) for goal in own]
        search.run(searches, figures, solver, runner, _MOST_DUELS)
        # The search has its own dice: the run that picked a value would flatter it.
        best = [at(place, one.best) for place, one in zip(places, searches, strict=True)]
        if not all(map(figure.applies, best)):
            fix = f"a cell or its target has no {figure.stat}. Leave it out with where."
            raise solver.error("until", fix)
        rows = figure.rows(solver, runner, best)
        parts.append(_reported(rows.set_axis(places), searches, best, varied, figure.stat, runner))
    frame = pd.concat(parts).sort_index().reset_index(drop=True)
    return frame[[name for name in frame if not str(name).startswith("_")]]


def _aims(
    solver: Solver, vary: str, until: str, where: dict[str, Any]
) -> tuple[Figure, list[Cell], list[Goal]]:
    """The statistic, the cells to tune, and the goal of each."""
    plan = solver.plan
    name, _, text = (part.strip() for part in str(until).partition("="))
    stat, labels = tidy_key(name), labels_of(plan.cells, plan.columns)
    if not text:
        raise solver.error("until", f'"{until}" names no target. {_FORMS}')
    wearer = where.pop("wearer", None)
    try:
        cells = [plan.cells[place] for place in matching(labels, where)]
    except NoMatch as fault:
        raise solver.error("where", str(fault)) from None
    figure = chosen(solver, stat, cells, vary, wearer)
    cells = list(filter(figure.applies, cells))
    if (goal := _number(text)) is not None:
        return figure, cells, [goal] * len(cells)

    changes = _other_row(solver, text, labels)
    by_labels = {cell.labels: cell for cell in plan.cells}
    pairs = [
        (cell, by_labels.get(tuple(map(changes.get, plan.columns, cell.labels)))) for cell in cells
    ]
    aims = [(cell, other) for cell, other in pairs if other is not None and other is not cell]
    if not aims:
        fix = f'no cell is left to tune against "{text}". Add another variant or row to tune.'
        raise solver.error("until", fix)
    return figure, [cell for cell, _ in aims], [other for _, other in aims]


def _number(text: str) -> float | None:
    try:
        value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return value if isfinite(value) else None


def _other_row(solver: Solver, text: str, labels: Mapping[str, list[Any]]) -> dict[str, Any]:
    """The labels in which the row that is the target differs from the row that is tuned."""
    if text.casefold() == "baseline":
        return {"variant": labels["variant"][0]}
    if "=" not in text:
        holders = [column for column, values in labels.items() if meant(text, values)]
        if len(holders) != 1:
            why = f"is in the columns {' and '.join(holders)}" if holders else "is no number or row"
            raise solver.error("until", f'"{text}" {why}. {_FORMS}')
        text = f"{holders[0]}={text}"
    where = typed([text])
    try:
        first = matching(labels, where)[0]
    except NoMatch as fault:
        raise solver.error("until", str(fault)) from None
    return {column: labels[column][first] for column in where}


def _reported(
    rows: pd.DataFrame,
    searches: Sequence[Search],
    cells: Sequence[Cell],
    varied: VariedKey,
    stat: str,
    runner: Runner,
) -> pd.DataFrame:
    rows.insert(list(rows).index(PLACE), varied.key, [varied.value(one.best) for one in searches])
    notes = [
        (*_remarks(one, cell, varied, stat, runner.exact), own)
        for one, cell, own in zip(searches, cells, rows.pop("notes"), strict=True)
    ]
    return rows.assign(
        **around(*np.array([one.goal for one in searches], float).T).columns("goal"),
        status=[one.status for one in searches],
        monotonic=[one.monotonic for one in searches],
        method=method(runner),
        notes=joined_notes(notes),
    )


def _remarks(found: Search, cell: Cell, varied: VariedKey, stat: str, exact: bool) -> list[str]:
    ends = f"{varied.key} from {varied.value(0)} to {varied.value(varied.last)}"
    values = [reading.value for reading in found.seen.values() if not isnan(reading.value)]
    if not values or isnan(found.goal.value):
        return [f"out of range: {'the target row' if values else 'this cell'} has no {stat}"]
    if found.status == NO_EFFECT:
        needs = rule_needed(varied.key, cell)
        why = f", since it needs a variant with {needs}" if needs else ""
        return [f"no effect: {stat} is the same for {ends}{why}"]
    remarks = []
    if found.status == OUT_OF_RANGE:
        least, most = number(stat, min(values)), number(stat, max(values))
        remarks.append(f"out of range: {ends} gives {stat} from {least} to {most}")
    if not found.monotonic:
        remarks.append(f"not monotonic: {stat} both rises and falls with {varied.key}")
    if len(found.crossings) > 1:
        places = (f"{varied.value(low)} to {varied.value(high)}" for low, high in found.crossings)
        remarks.append(f"it passes the target at {', '.join(places)}")
    if len(rivals := found.rivals) > 1:
        first, last = varied.value(rivals[0]), varied.value(rivals[-1])
        unbroken = all(point in rivals for point in found.seen if rivals[0] < point < rivals[-1])
        same = f"{first} to {last}" if unbroken else f"some values from {first} to {last}"
        remarks.append(f"{same} are equally close{'' if exact else ', within the noise'}")
    return remarks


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
