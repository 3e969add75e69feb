"""The value of a key that brings a statistic to a target."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from math import isfinite, isnan
from typing import Any, Unpack

import numpy as np
import pandas as pd

from sim.balance import search
from sim.balance.knob import Knob, with_sweep
from sim.balance.readings import PLACE
from sim.balance.search import GOAL, NO_EFFECT, OUT_OF_RANGE, Search
from sim.balance.solver import How, Solver, method
from sim.balance.tuned_figure import Figure, chosen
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
    vary = tidy_key(vary)
    source = with_sweep(as_scenario(scenario, how.get("allow_plugins", False)), {vary: None})
    solver = Solver(source, how)
    figure, cells, goals = _aims(solver, vary, until, conditions(where or {}))
    knob = Knob(solver, vary, between, cells[0])

    @cache
    def at(place: int, point: int) -> Cell:
        goal = goals[place]
        if point == GOAL and isinstance(goal, Cell):
            return goal
        return knob.at(cells[place], knob.value(point))

    runners = [
        solver.runner(
            [at(place, point) for point in (0, knob.last, *[GOAL] * isinstance(goal, Cell))]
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
        searches = [Search(knob.last, None if isinstance(goal, Cell) else goal) for goal in own]
        search.run(searches, figures, solver, runner, _MOST_DUELS)
        # The search has its own dice: the run that picked a value would flatter it.
        best = [at(place, one.best) for place, one in zip(places, searches, strict=True)]
        if not all(map(figure.applies, best)):
            fix = f"a cell or its target has no {figure.stat}. Leave it out with where."
            raise solver.error("until", fix)
        rows = figure.rows(solver, runner, best)
        parts.append(_reported(rows.set_axis(places), searches, knob, figure.stat, runner))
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
    rows: pd.DataFrame, searches: Sequence[Search], knob: Knob, stat: str, runner: Runner
) -> pd.DataFrame:
    rows.insert(list(rows).index(PLACE), knob.key, [knob.value(one.best) for one in searches])
    notes = [
        (*_remarks(one, knob, stat, runner.exact), own)
        for one, own in zip(searches, rows.pop("notes"), strict=True)
    ]
    return rows.assign(
        **around(*np.array([one.goal for one in searches], float).T).columns("goal"),
        status=[one.status for one in searches],
        monotonic=[one.monotonic for one in searches],
        method=method(runner),
        notes=joined_notes(notes),
    )


def _remarks(found: Search, knob: Knob, stat: str, exact: bool) -> list[str]:
    ends = f"{knob.key} from {knob.value(0)} to {knob.value(knob.last)}"
    values = [reading.value for reading in found.seen.values() if not isnan(reading.value)]
    if not values or isnan(found.goal.value):
        return [f"out of range: {'the target row' if values else 'this cell'} has no {stat}"]
    if found.status == NO_EFFECT:
        return [f"no effect: {stat} is the same for {ends}"]
    remarks = []
    if found.status == OUT_OF_RANGE:
        least, most = number(stat, min(values)), number(stat, max(values))
        remarks.append(f"out of range: {ends} gives {stat} from {least} to {most}")
    if not found.monotonic:
        remarks.append(f"not monotonic: {stat} both rises and falls with {knob.key}")
    if len(found.crossings) > 1:
        places = (f"{knob.value(low)} to {knob.value(high)}" for low, high in found.crossings)
        remarks.append(f"it passes the target at {', '.join(places)}")
    if len(rivals := found.rivals) > 1:
        first, last = knob.value(rivals[0]), knob.value(rivals[-1])
        unbroken = all(point in rivals for point in found.seen if rivals[0] < point < rivals[-1])
        same = f"{first} to {last}" if unbroken else f"some values from {first} to {last}"
        remarks.append(f"{same} are equally close{'' if exact else ', within the noise'}")
    return remarks
