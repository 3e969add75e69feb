"""The value of a key that brings a statistic to a target."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from math import isfinite, isnan
from typing import Any, Unpack

import numpy as np
import pandas as pd

from sim.balance import search
from sim.balance.figures import PLACE
from sim.balance.search import GOAL, NO_EFFECT, OUT_OF_RANGE, REACHED, Search
from sim.balance.solver import How, Solver, method
from sim.balance.tuned_figures import Figure, Goal, Rating, chosen
from sim.balance.varied_key import Range, VariedKeys, rule_needed, with_sweep
from sim.errors import suggest
from sim.input.spelling import tidy_key
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.scenario.scenario import Source, as_scenario
from sim.stats.difficulty import DIFFICULTIES
from sim.stats.display import number
from sim.stats.intervals import Estimate, around
from sim.stats.rows import joined_notes
from sim.stats.selection import NoMatch, conditions, labels_of, matching, meant, typed

_MOST_DUELS, _MOST_FIGHTS = 640_000, 40_000  # for telling neighbouring values apart
_FORMS = "Write it like win_a=0.5, win_a=baseline, rating=8 or difficulty=high."


def tune(
    scenario: Source,
    vary: str | Sequence[str],
    between: Range | Sequence[Range],
    until: str,
    *,
    where: Mapping[str, Any] | None = None,
    **how: Unpack[How],
) -> pd.DataFrame:
    """For each cell, the row at the value of `vary` that comes closest to a target.

    `vary` is a sweep key, such as "b.hp". Several move together, each from the first end of its
    range to the second. `until` is "win_a=0.5", "win_a=baseline", another row as in
    "win_a=a.weapon=longsword", "rating=8" or "difficulty=high". `where` keeps only some cells.
    `status` says whether the target is in range. A figure of armor, as in "endurance=2", gives rows
    of the armor table. The other keywords are those of `sim.run`.
    """
    keys = [vary] if isinstance(vary, str) else vary
    return tuned(solver_without(keys, scenario, how), keys, between, until, where)


def solver_without(vary: Sequence[str], scenario: Source, how: How) -> Solver:
    """A key that is tuned takes the place of any sweep of it."""
    source = as_scenario(scenario, how.get("allow_plugins", False))
    return Solver(with_sweep(source, dict.fromkeys(map(tidy_key, vary))), how)


def tuned(
    solver: Solver,
    vary: Sequence[str],
    between: Range | Sequence[Range],
    until: str,
    where: Mapping[str, Any] | None,
) -> pd.DataFrame:
    name, _, target = (part.strip() for part in str(until).partition("="))
    stat, word = tidy_key(name), ""
    if not target:
        raise solver.error("until", f'"{until}" names no target. {_FORMS}')
    if stat == "difficulty":
        if (word := target.casefold()) not in DIFFICULTIES:
            fix = f'there is no difficulty "{target}". {suggest(word, DIFFICULTIES)}'
            raise solver.error("until", fix)
        stat, target = "cost_a", str(sum(DIFFICULTIES[word]) / 2)
    varied_keys = list(map(tidy_key, vary))
    if not varied_keys:
        raise solver.error("vary", "names no key. Write it like b.hp.")
    figure, cells, goals = _aims(solver, varied_keys, stat, target, conditions(where or {}))
    varied, goals = VariedKeys(solver, varied_keys, between, cells[0]), figure.aim(cells, goals)

    @cache
    def at(place: int, point: int) -> Cell:
        goal = goals[place]
        return goal if point == GOAL and isinstance(goal, Cell) else varied.at(cells[place], point)

    ends = [
        [
            figure.fought(at(place, point))
            for point in (0, varied.last, *[GOAL] * isinstance(goal, Cell))
        ]
        for place, goal in enumerate(goals)
    ]
    runners = list(map(solver.runner, ends))
    groups = any(own[0].is_group_fight for own in ends)
    duels = (solver.asked_duels, _MOST_FIGHTS) if groups else (solver.duels, _MOST_DUELS)
    parts = []
    for runner in (solver.exact, solver.sampled):
        if not (places := [place for place, own in enumerate(runners) if own is runner]):
            continue

        def figures(
            runner: Runner, asked: Sequence[tuple[int, int]], places: list[int] = places
        ) -> Estimate:
            return figure.read(runner, [at(places[n], point) for n, point in asked])

        own = [goals[place] for place in places]
        searches = [Search(varied.last, None if isinstance(goal, Cell) else goal) for goal in own]
        search.run(searches, figures, solver, runner, *duels)
        # The search has its own dice: the run that picked a value would flatter it.
        best = [at(place, one.best) for place, one in zip(places, searches, strict=True)]
        if not all(map(figure.applies, best)):
            raise solver.error(
                "until", f"a cell or its target has no {stat}. Leave it out with where."
            )
        rows = figure.rows(runner, best).set_axis(places)
        parts.append(_reported(rows, searches, best, varied, figure, runner))
    frame = pd.concat(parts).sort_index().reset_index(drop=True)
    if word:  # any cost within the difficulty will do, and no other
        inside = frame["difficulty"] == word
        passed = ~inside & (frame["status"] == REACHED)
        frame.loc[passed, "notes"] = (f"no value makes it {word}; " + frame["notes"]).str.strip(
            "; "
        )
        frame.loc[inside, "notes"] = frame["notes"].str.replace("^out of range: ", "", regex=True)
        frame["status"] = frame["status"].mask(passed, OUT_OF_RANGE).mask(inside, REACHED)
    frame = frame[[name for name in frame if not str(name).startswith("_")]]
    frame.attrs = {"vary": varied_keys, "stat": stat}
    return frame


def _aims(
    solver: Solver, vary: Sequence[str], stat: str, text: str, where: dict[str, Any]
) -> tuple[Figure, list[Cell], list[Goal]]:
    """The statistic, the cells to tune, and the goal of each."""
    plan, wearer = solver.plan, where.pop("wearer", None)
    cells = solver.cells(where)
    figure = chosen(solver, stat, cells, vary, wearer)
    cells = list(filter(figure.applies, cells))
    if (goal := _number(text)) is not None:
        return figure, cells, [goal] * len(cells)

    changes = _other_row(solver, text, labels_of(plan.cells, plan.columns))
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
    """As in 0.5, 50% or 1/2."""
    try:
        above, _, below = text.removesuffix("%").partition("/")
        value = float(above) / float(below or 1) / (100 if text.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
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
    varied: VariedKeys,
    figure: Figure,
    runner: Runner,
) -> pd.DataFrame:
    for key in varied.keys:
        rows.insert(
            list(rows).index(PLACE), key.key, [varied.value(key, one.best) for one in searches]
        )
    notes = [
        (*_remarks(one, cell, varied, figure, runner.exact), own)
        for one, cell, own in zip(searches, cells, rows.pop("notes"), strict=True)
    ]
    goal = around(*np.array([one.goal for one in searches], float).T)
    return rows.assign(
        **({} if "goal" in rows else goal.columns("goal")),
        status=[one.status for one in searches],
        monotonic=[one.monotonic for one in searches],
        method=method(runner),
        notes=joined_notes(notes),
    )


def _remarks(
    found: Search, cell: Cell, varied: VariedKeys, figure: Figure, exact: bool
) -> list[str]:
    stat = name = figure.stat
    if isinstance(figure, Rating):
        stat, name = "cost_a", "the cost to the party of that level"
    keys, span = " and ".join(key.key for key in varied.keys), varied.span
    ends = f"{keys} from {span(0, varied.last)}"
    values = [reading.value for reading in found.seen.values() if not isnan(reading.value)]
    if not values or isnan(found.goal.value):
        return [f"out of range: {'the target row' if values else 'this cell'} has no {name}"]
    needs = {key.key: rule for key in varied.keys if (rule := rule_needed(key.key, cell))}
    if found.status == NO_EFFECT:
        why = f", since it needs a variant with {' and '.join(needs.values())}" if needs else ""
        return [f"no effect: {name} is the same for {ends}{why}"]
    remarks = [f"{key} needs a variant with {rule}" for key, rule in needs.items()]
    if found.status == OUT_OF_RANGE:
        least, most = number(stat, min(values)), number(stat, max(values))
        remarks.append(f"out of range: {ends} gives {name} from {least} to {most}")
    if not found.monotonic:
        remarks.append(f"not monotonic: {name} both rises and falls with {keys}")
    if len(found.crossings) > 1:
        remarks.append(
            f"it passes the target at {', '.join(span(*gap) for gap in found.crossings)}"
        )
    if len(rivals := found.rivals) > 1:
        unbroken = all(point in rivals for point in found.seen if rivals[0] < point < rivals[-1])
        same = "some values from " * (not unbroken) + span(rivals[0], rivals[-1])
        remarks.append(f"{same} are equally close{'' if exact else ', within the noise'}")
    return remarks
