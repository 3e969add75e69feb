"""Balance targets: a test suite for a game's rules."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Unpack

import numpy as np
import pandas as pd

from sim.balance.best_play import refitted
from sim.balance.figures import (
    PLACE,
    UnknownStat,
    check_stat,
    interval,
    is_certain,
    read,
    tables_of,
)
from sim.balance.solver import FEWEST_DUELS, How, Solver
from sim.engine.tally import Array
from sim.errors import TooLargeError
from sim.input.spelling import tidy_key
from sim.results.results import Results
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.scenario.problems import Problems
from sim.scenario.scenario import Source
from sim.scenario.settings import Expect
from sim.stats import noise
from sim.stats.display import is_cut_short, is_share
from sim.stats.intervals import Estimate, around
from sim.stats.noise import CLOSE, ROUNDING
from sim.stats.rows import WITHIN_CELL
from sim.stats.selection import NoMatch, conditions, labels_of, matching

_MOST_DUELS = 2_000_000  # for a row near its bound; past this the exact solver takes over
_GROWTH = 6
_NO_ROWS = {
    "actions": "no actions or conditions in the cells that it names. Change where, or the table.",
    "encounters": "no waves in the cells that it names. Change where, or the table.",
    "members": "no group fights in the cells that it names. Change where, or the table.",
    "armor": "nobody wears armor in the cells that it names. Change where, or the table.",
    "differences": "it names no cell that has a baseline to differ from. Name a later variant.",
}
MET, MISSED = "met", "missed"
_NOT_A_SHARE = re.compile("_gain|_prevented|_round$")
_FIGURES = ("table", "stat", "min", "max", "value", "value_low", "value_high")
_OUTCOME = ("verdict", "miss", "method", "round_limited", "notes")


def check(scenario: Source, *, best_play: bool = False, **how: Unpack[How]) -> pd.DataFrame:
    """Test a scenario's `[[expect]]` targets: one row for each target and row that it matches.

    `verdict` is "met", "missed" (by `miss`) or "too close to call". A sampled figure near a bound
    is sampled further, and at last solved exactly. `best_play` first refits the tactics to each
    cell; `as_written` is the verdict without that. The other keywords are those of `sim.run`.
    """
    return checked(Solver(scenario, how), best_play)


def checked(solver: Solver, best_play: bool = False) -> pd.DataFrame:
    if not solver.plan.settings.expect:
        raise solver.error(
            "expect",
            'there are no targets to check. Add [[expect]], then stat = "win_a" and min = 0.4.',
        )
    written = decided(solver, solver.plan.cells)
    if not best_play:
        return written
    labels = list(written.columns[: list(written).index("table")])
    before = written[labels].assign(as_written=written["verdict"])
    return decided(solver, refitted(solver)).merge(before, "left", labels)


def verdicts(results: Results) -> pd.DataFrame:
    """The table of `check` from results in hand. Nothing is sampled further."""
    facts = results._about
    parts = []
    problems = Problems(facts["file"], results._scenario_text() if facts["expect"] else "")
    for place, written in enumerate(facts["expect"]):
        target = Expect.model_validate(written)
        frame, stat = results._frame(target.table), tidy_key(target.stat)
        exact = facts["exact"] or is_certain(target.table, stat)
        with _placed(problems, place):
            _check_rows(frame, target)
            check_stat(frame, target.table, facts["columns"], stat)
            found = interval(results._frame, target.table, stat, exact)
            few = not exact and (facts["duels"] or FEWEST_DUELS) < FEWEST_DUELS
            if found is None or (few and (found.low == found.high).any()):
                unknown = np.full(len(frame), np.nan)
                found = Estimate(frame[stat].to_numpy(float), unknown, unknown)
            parts.append(judge(target, frame, found, facts["columns"], exact, facts["max_rounds"]))
    problems.raise_any()
    return joined(parts, facts["columns"])


def decided(solver: Solver, cells: Sequence[Cell]) -> pd.DataFrame:
    """The scenario's targets, tested on these cells."""
    problems, targets = solver.scenario._problems(), solver.plan.settings.expect
    trials = []
    for place, target in enumerate(targets):
        with _placed(problems, place):
            trials.append(_Trial(solver, target, cells))
    problems.raise_any()
    return joined([trial.decide() for trial in trials], solver.plan.columns)


@contextmanager
def _placed(problems: Problems, place: int) -> Iterator[None]:
    try:
        yield
    except NoMatch as fault:
        problems.add(("expect", place, "where", *filter(None, [fault.column])), str(fault))
    except UnknownStat as fault:
        problems.add(("expect", place, "stat"), str(fault))


def _check_rows(frame: pd.DataFrame, target: Expect) -> None:
    if frame.empty:
        raise NoMatch("", f"matches no row: {_NO_ROWS[target.table]}")


class _Trial:
    """One target, and the cells that it is about."""

    def __init__(self, solver: Solver, target: Expect, cells: Sequence[Cell]) -> None:
        self.solver, self.target, self.stat = solver, target, tidy_key(target.stat)
        first = solver.plan.cells[0].labels[0]
        self.baseline = {cell.spot: cell for cell in cells if cell.labels[0] == first}
        within = WITHIN_CELL.get(target.table, ())
        where = {name: one for name, one in conditions(target.where).items() if name not in within}
        self._within = {n: one for n, one in conditions(target.where).items() if n in within}
        self._kept: dict[str, list[Any]] = {}
        labels = labels_of(cells, solver.plan.columns) | dict.fromkeys(within, ())
        self.cells = [cells[place] for place in matching(labels, where)]
        if target.table == "differences":
            self.cells = [c for c in self.cells if c.labels[0] != first and c.spot in self.baseline]
        self.places = list(range(len(self.cells)))
        self._find_rows()

    def _find_rows(self) -> None:
        """A glance at the table finds every mistake before any long work."""
        target, columns, frame = self.target, self.solver.plan.columns, pd.DataFrame()
        places = self.places
        if target.table not in WITHIN_CELL:  # each cell has one row, so a few show the columns
            places = list({id(self.cells[place].rules): place for place in places}.values())
        if places:
            frame = tables_of(self._needed(places), columns, self.solver.glance, "")(target.table)
        if len(frame) and self.stat not in frame:  # it may be a milestone that few cells have
            places = self.places
            frame = tables_of(self._needed(places), columns, self.solver.glance, "")(target.table)
        _check_rows(frame, target)
        check_stat(frame, target.table, columns, self.stat)
        if target.table in WITHIN_CELL:
            rows = self._judged(frame, around(np.zeros(len(frame)), 0), True, places)
            self.places = list(dict.fromkeys(rows[PLACE]))
            # Later runs hold only some of the cells, so they select by the labels found here.
            self._kept = {name: list(dict.fromkeys(rows[name])) for name in self._within}

    def decide(self) -> pd.DataFrame:
        solver = self.solver
        cheap = [p for p in self.places if solver.runner(self._needed([p])).exact]
        parts = [self._run(solver.exact, cheap)] if cheap else []
        unsure = sorted(set(self.places) - set(cheap))
        duels, runner = solver.duels, solver.sampled
        if duels < FEWEST_DUELS:
            duels, runner = FEWEST_DUELS, solver.fresh(FEWEST_DUELS)
        while unsure:
            rows = self._run(runner, unsure)
            unsure = list(dict.fromkeys(rows[PLACE][rows["verdict"] == CLOSE]))
            parts.append(rows[~rows[PLACE].isin(unsure)])
            if duels >= _MOST_DUELS:
                parts += [self._last_resort(rows[rows[PLACE] == p], p) for p in unsure]
                break
            duels = min(duels * _GROWTH, _MOST_DUELS)
            runner = solver.fresh(duels)
        return pd.concat([part for part in parts if len(part)]).sort_values(PLACE, kind="stable")

    def _last_resort(self, sampled: pd.DataFrame, place: int) -> pd.DataFrame:
        with suppress(TooLargeError):
            solved = self._run(self.solver.exact, [place])
            # The search for an hp_equivalent leaves it empty where it is too large.
            if self.stat != "hp_equivalent" or solved["value"].count() >= sampled["value"].count():
                return solved
        return sampled

    def _needed(self, places: Sequence[int]) -> list[Cell]:
        cells = [self.cells[place] for place in places]
        if self.target.table != "differences":
            return cells
        return [*(self.baseline[cell.spot] for cell in cells), *cells]

    def _run(self, runner: Runner, places: Sequence[int]) -> pd.DataFrame:
        table = self.target.table
        frame, found = read(self.solver, runner, self._needed(places), table, self.stat)
        if self.stat not in frame:  # a milestone that none of these cells has
            frame = frame.assign(**{self.stat: np.nan})
        return self._judged(frame, found, runner.exact or is_certain(table, self.stat), places)

    def _judged(
        self, frame: pd.DataFrame, found: Estimate, exact: bool, places: Sequence[int]
    ) -> pd.DataFrame:
        """The verdicts, with each row's cell as its place in `self.cells`."""
        plan = self.solver.plan
        where = self._within if not self._kept or self.target.table == "survival" else {}
        target = self.target.model_copy(update={"where": where})
        rows = judge(target, frame, found, plan.columns, exact, plan.settings.max_rounds)
        for name, labels in self._kept.items():
            rows = rows[rows[name].isin(labels)]
        return rows.assign(**{PLACE: np.array(places)[rows[PLACE].to_numpy() % len(places)]})


def judge(
    target: Expect,
    frame: pd.DataFrame,
    found: Estimate,
    columns: Sequence[str],
    exact: bool,
    max_rounds: int,
) -> pd.DataFrame:
    """A verdict for each matching row. Raises NoMatch or UnknownStat."""
    stat, where = tidy_key(target.stat), conditions(target.where)
    check_stat(frame, target.table, columns, stat)
    frame = frame.assign(value=found.value, value_low=found.low, value_high=found.high)
    if target.table == "survival" and "round" in where:
        frame = _with_late_rounds(frame, where["round"], max_rounds)
    labels = [*columns, *(name for name in WITHIN_CELL.get(target.table, ()) if name in frame)]
    frame = frame.iloc[matching({name: frame[name].tolist() for name in labels}, where)]

    value, low, high = (frame[name].to_numpy(float) for name in _FIGURES[-3:])
    least = -np.inf if target.min is None else target.min
    most = np.inf if target.max is None else target.max
    if target.table != "differences" and is_share(stat) and not _NOT_A_SHARE.search(stat):
        # No share can pass these, however wide its interval is made.
        least, most = -np.inf if least <= 0 else least, np.inf if most >= 1 else most
    verdict = _verdicts(Estimate(value, low, high), least, most, exact)
    limited = is_cut_short(frame, stat)
    notes = np.where(limited, "the round limit cuts this figure short", "")
    notes = np.where(np.isnan(low) & ~np.isnan(value), "it was saved with no interval", notes)
    notes = np.where(np.isnan(value), "the row has no such figure", notes)
    with np.errstate(invalid="ignore"):
        beyond = np.where(value < least, value - least, value - most)
    return frame[[*labels, *[PLACE] * (PLACE in frame)]].assign(
        table=target.table,
        stat=stat,
        min=np.nan if target.min is None else target.min,
        max=np.nan if target.max is None else target.max,
        value=value,
        value_low=low,
        value_high=high,
        verdict=verdict,
        miss=np.where(verdict == MISSED, beyond, np.where(verdict == MET, 0, np.nan)),
        method="exact" if exact else "sampled",
        round_limited=limited,
        notes=notes,
    )


def _verdicts(found: Estimate, least: float, most: float, exact: bool) -> Array:
    low, high = (found.value, found.value) if exact else noise.sure_ends(found)
    met = (low >= least - ROUNDING) & (high <= most + ROUNDING)
    missed = ~met if exact else (high < least - ROUNDING) | (low > most + ROUNDING)
    return np.where(met, MET, np.where(missed, MISSED, CLOSE))


def _with_late_rounds(frame: pd.DataFrame, wanted: object, max_rounds: int) -> pd.DataFrame:
    """A cell's rows end with its longest duel, and the last of them holds for every later round."""
    last = frame.drop_duplicates("_cell", keep="last")
    rounds = wanted if isinstance(wanted, list) else [wanted]
    late = [
        last[last["round"] < number].assign(round=number)
        for number in rounds
        if type(number) is int and number <= max_rounds
    ]
    return pd.concat([frame, *late]).sort_values(["_cell", "round"])


def joined(parts: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """Every target's rows as one table, in which the targets count from 1."""
    within = dict.fromkeys(name for names in WITHIN_CELL.values() for name in names)
    names = ["target", *columns, *(n for n in within if any(n in part for part in parts))]
    names += [*_FIGURES, *_OUTCOME]
    if not parts:
        return pd.DataFrame(columns=names)
    numbered = [part.assign(target=number) for number, part in enumerate(parts, 1)]
    return pd.concat(numbered, ignore_index=True)[names]


def overall(verdicts: Sequence[str]) -> str:
    """A target holds only if every one of its rows does."""
    return next(verdict for verdict in (MISSED, CLOSE, MET) if verdict in verdicts)


def bounds(least: float, most: float) -> str:
    if np.isnan(least) or np.isnan(most):
        return f"at most {most:g}" if np.isnan(least) else f"at least {least:g}"
    return f"{least:g} to {most:g}"
