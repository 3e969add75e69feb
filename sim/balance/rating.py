"""A creature's measured rating: the level at which the standard party finds it a fair fight."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, zip_longest
from math import inf, nan
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from sim import progress
from sim.balance import search
from sim.balance.search import Search
from sim.balance.solver import How, Solver
from sim.engine.tally import Array
from sim.errors import Problem, SimError
from sim.runner.pool import in_workers
from sim.runner.runner import Runner
from sim.runner.workers import workers_for
from sim.scenario.cells import Cell
from sim.scenario.groups import Group, Groups
from sim.scenario.party import LEVEL, Party, party_of
from sim.scenario.scenario import Scenario, Source, as_scenario
from sim.scenario.sides import Side
from sim.stats import noise
from sim.stats.groups import cost
from sim.stats.intervals import Estimate, difference
from sim.stats.measures import Measures
from sim.stats.noise import CLOSE
from sim.stats.rows import frame, joined_notes
from sim.systems.base import Impossible, System

# The share of its hit points that a fair fight costs the party. Fitted: it is about what the median
# creature of fifth edition costs at its printed rating.
FAIR = 0.15
DEADLIER, WEAKER, SAME, OFF_THE_SCALE = "deadlier", "weaker", "same", "off the scale"
_CROWDS = (16, 8, 4, 2)  # of a creature that is too weak for the lowest party
_WORTH_WORKERS = 16  # ratings; each worker must first read the scenario and compile the parties
_PARTY = "the standard party"


def rate(
    fighters: str | Sequence[str],
    scenario: Source | None = None,
    *,
    system: str | None = None,
    party: str | None = None,
    **how: Unpack[How],
) -> pd.DataFrame:
    """The level at which the standard party finds each fighter a fair fight, under each variant.

    `fighters` is names, or "creatures" for the whole bestiary. `scenario` gives variants and
    fighters of your own. `party`, as in "4 fighter {level}", replaces the rulebook's. The other
    keywords are those of `sim.run`.
    """
    source = as_scenario({} if scenario is None else scenario, how.get("allow_plugins", False))
    source = source.vary({"system": system} if system else {}, sweep=None)
    return rated(scale_for(source, fighters, party, how))


def scale_for(
    scenario: Scenario, fighters: str | Sequence[str], members: str | None, how: How
) -> Scale:
    """One whose scenario sets the lowest party against each fighter."""
    party = required_party(scenario._system(), members)
    scenario = scenario.vary(expect=None, groups={_PARTY: party.at(party.levels[0])})
    typed = scenario._data["matchups"][0] if ("matchups",) in scenario._flags else {}
    names = fighters if isinstance(fighters, str) else list(fighters)
    scenario = scenario.vary(matchups=[typed | {"a": _PARTY, "b": names}])
    scenario._flags = scenario._flags | {("groups", _PARTY): "party", ("matchups",): ""}
    scenario._unmade = True
    return Scale(Solver(scenario, how), party)


def required_party(system: System, members: str | None = None) -> Party:
    if system._fights and (party := party_of(system, members)):
        return party
    fix = f'has no standard party. Give its rulebook [party], with members = "4 hero {LEVEL}".'
    why = fix if system._fights else "plays only duels, so it has no party to rate against."
    raise SimError(Problem(f"{system.name} {why}", "system"))


def rated(scale: Scale) -> pd.DataFrame:
    plan = scale.solver.plan
    cells = plan.cells
    first = {c.spot: place for place, c in enumerate(cells) if c.labels[0] == cells[0].labels[0]}
    *ends, limited = _of_all(scale).T
    found = Estimate(*ends)
    values = {
        **found.columns("rating"),
        "printed": list(map(printed, cells)),
        **_changes(found, np.array([first.get(cell.spot, -1) for cell in cells])),
        "round_limited": limited > 0,
        "notes": joined_notes(
            [(*one, *c.notes) for c, one in zip(cells, beyond(found), strict=True)]
        ),
    }
    table = frame(cells, plan.columns, values).drop(columns=["a", "_weight"])
    table.insert(0, "fighter", table.pop("b"))
    return table


def _of_all(scale: Scale) -> Array:
    """Compiling a fight takes about as long as playing it, so workers take whole creatures."""
    solver, creatures = scale.solver, dict[Any, list[int]]()
    cells, runner = solver.plan.cells, solver.study.runner
    count = workers_for(runner.jobs)
    if len(cells) < _WORTH_WORKERS or count == 1 or runner.cluster or runner.exact:
        return scale.rows(cells)
    import joblib

    for place, cell in enumerate(cells):
        creatures.setdefault(cell.spot, []).append(place)
    # The strongest take longest, and neighbours meet the same parties.
    order = sorted(creatures.values(), key=lambda own: -np.nan_to_num(printed(cells[own[0]])))
    scenario, found = solver.scenario, np.empty((len(cells), 4))
    whole = scenario.to_toml(), scenario._only, scale.party.members
    calls = (joblib.delayed(_in_a_worker)(whole, own) for own in order)
    with progress.fighting(len(order)) as advance:
        for own, rows in zip(order, in_workers(calls, count), strict=True):
            # A mistake is met again here, where its file and line are known.
            found[own] = scale.rows([cells[place] for place in own]) if rows is None else rows
            advance(1)
    return found


def _in_a_worker(whole: tuple[str, str | None, str], places: list[int]) -> Array | None:
    with suppress(SimError):
        scale = _workers_scale(*whole)
        return scale.rows([scale.solver.plan.cells[place] for place in places])
    return None


@lru_cache(maxsize=1)
def _workers_scale(text: str, only: str | None, members: str) -> Scale:
    scenario = Scenario._of_text(text, "scenario", Path(), False)
    scenario._only, scenario._unmade = only, True
    solver = Solver(scenario, {"jobs": 1}, quiet=True)
    return Scale(solver, required_party(solver.plan.system, members))


def printed(cell: Cell) -> float:
    foes = cell.side(1)
    rating = getattr(foes.fighters[foes.kinds()[0]], "challenge", None)
    return float(rating) if isinstance(rating, int | float) and len(foes.kinds()) == 1 else nan


def _likely(cell: Cell) -> float:
    """Where a search starts. Those printed below 1 measure about twice that."""
    rating = printed(cell)
    return max(2 * rating, 1 / 8) if rating < 1 else rating


def beyond(found: Estimate) -> list[list[str]]:
    """A note for each rating that is off the scale."""
    return [
        ["more than a fair fight for the highest party"] * bool(value == inf)
        + [f"even {_CROWDS[0]} are less than a fair fight for the lowest party"] * bool(value == 0)
        for value in found.value
    ]


def _changes(found: Estimate, baseline: Any) -> dict[str, Any]:
    """From each row's own place under the first variant, which is -1 if it has none."""
    compared = (baseline >= 0) & (baseline != np.arange(len(baseline)))
    before = Estimate(*np.array(found)[:, baseline])
    same = (np.array(found) == np.array(before)).all(axis=0)
    with np.errstate(invalid="ignore"):
        change, _ = difference(found, before, same)
        # Past an end of the scale only a bound is known, so the bound has to do.
        (now, now_low, now_high), (was, was_low, was_high) = map(_bounded, (found, before))
        sure, _ = difference(
            Estimate(now, now_low, now_high), Estimate(was, was_low, was_high), same
        )
    low, high = noise.sure_ends(sure, among=int(compared.sum()))
    off = (found.value == before.value) & np.isin(found.value, (0, inf))
    rises, falls = (low > 0) & (found.low > before.value), (high < 0) & (found.high < before.value)
    verdict = np.select(
        [~compared, off, same, rises, falls], ["", OFF_THE_SCALE, SAME, DEADLIER, WEAKER], CLOSE
    )
    return Estimate(*np.where(compared & ~off, change, nan)).columns("change") | {
        "verdict": verdict
    }


def _bounded(found: Estimate) -> Estimate:
    value = np.where(
        found.value == inf, found.low, np.where(found.value == 0, found.high, found.value)
    )
    return Estimate(
        value,
        np.where(found.low == 0, value, found.low),
        np.where(found.high == inf, value, found.high),
    )


class Scale:
    """The rungs of a rating: crowds against the lowest party, and then the party at each level."""

    def __init__(self, solver: Solver, party: Party) -> None:
        self.solver, self.party = solver, party
        self.rungs = [(party.levels[0], copies) for copies in _CROWDS]
        self.rungs += [(level, 1) for level in party.levels]
        self.ratings_of = [level / copies for level, copies in self.rungs]
        self._parties: dict[tuple[str, int], Side] = {}
        # One stream, so that a rating owes nothing to which others were asked for, or where.
        self._dice = replace(solver.fresh(solver.asked_duels), exact=solver.study.runner.exact)

    def rows(self, cells: Sequence[Cell]) -> Array:
        """Each cell's rating, the ends of its interval, and whether the round limit cut it."""
        found, near = np.empty((len(cells), 4)), dict[Any, float]()
        for _, group in groupby(enumerate(cells), lambda pair: pair[1].labels[0]):
            places, own = zip(*group, strict=True)
            # The first variant's rating is a better guess than the printed.
            ends, limited = self.ratings(own, [near.get(cell.spot) for cell in own])
            found[list(places)] = np.array([*ends, limited]).T
            near = dict(zip((cell.spot for cell in own), ends.value, strict=True)) | near
        return found

    def ratings(
        self, cells: Sequence[Cell], near: Iterable[float | None] = ()
    ) -> tuple[Estimate, list[bool]]:
        """Of each cell's side B; and whether the round limit cuts short the fights that tell it."""
        starts = (_likely(cell) if at is None else at for cell, at in zip_longest(cells, near))
        ladders = [Ladder(self.ratings_of, start) for start in starts]
        limited: dict[tuple[int, int], bool] = {}

        def costs(_: Runner, asked: Sequence[tuple[int, int]]) -> Estimate:
            fights = [self.at(cells[n], rung) for n, rung in asked]
            found = Measures(replace(self._dice).tallies(cell.game for cell in fights))
            limited.update(zip(asked, found.round_limited(), strict=True))
            return cost(fights, found, 0)

        duels = self.solver.asked_duels
        search.run(ladders, costs, self.solver, self._dice, duels, duels)
        ends = np.array([[one.rating(end) for end in (0, -1, 1)] for one in ladders])
        return Estimate(*ends.T), [bool(limited[n, one.best]) for n, one in enumerate(ladders)]

    def cost(self, runner: Runner, cells: Sequence[Cell], ratings: Sequence[float]) -> Estimate:
        """What each side B costs the party at a rating, which may be between two rungs."""
        places = np.interp(ratings, self.ratings_of, range(len(self.rungs)))
        pairs = zip([*cells, *cells], [*np.floor(places), *np.ceil(places)], strict=True)
        fights = [self.at(cell, int(rung)) for cell, rung in pairs]
        found = cost(fights, Measures(runner.tallies(cell.game for cell in fights)), 0)
        below, above = np.split(np.array(found), 2, axis=1)
        return Estimate(*(below + (above - below) * (places % 1)))

    def at(self, cell: Cell, rung: int) -> Cell:
        progress.still("setting up the fights")
        (level, copies), foes = self.rungs[rung], cell.side(1)
        crowd = tuple(wave._replace(members=wave.members * copies) for wave in foes.waves)
        party = self._party(cell.labels[0], level)
        try:
            return cell._replace(fighters=(party, party)).with_fighter(
                1, replace(foes, waves=crowd)
            )
        except Impossible as fault:
            raise self.solver.error(fault.key, f"{fault} (at level {level})") from None

    def _party(self, variant: str, level: int) -> Side:
        if (variant, level) not in self._parties:
            fighters = next(v.fighters for v in self.solver.plan.variants if v.name == variant)
            fighters.problems.flags = fighters.problems.flags | {("groups", _PARTY): "party"}
            group = Groups({_PARTY: self.party.at(level)}, fighters).find(_PARTY, ())
            fighters.problems.raise_any()
            assert isinstance(group, Group)
            ready = {kind: fighters.ready(kind) for kind, _ in group.members}
            fighters.problems.raise_any()
            members = {kind: one.fighter for kind, one in ready.items() if one}
            self._parties[variant, level] = Side((group,), members)
        return self._parties[variant, level]


class Ladder(Search):
    """Cost falls as the party's level rises, so a few rungs near a good guess will do."""

    def __init__(self, ratings: Sequence[float], start: float) -> None:
        super().__init__(len(ratings) - 1, FAIR)
        self.ratings = ratings
        # How far the log odds of losing a hit point have fallen by each rung, as a rule. It only
        # steers the search. Numbers tell most, and high levels more than their ratios.
        each = np.array(ratings) / ratings[len(_CROWDS)]
        self._falls = np.where(each < 1, 3.2, 1) * np.log(each) + 3.4 * each / each[-1]
        start = ratings[len(ratings) // 3] if np.isnan(start) else start
        self.wanted = [self._nearest(np.interp(start, ratings, self._falls), -1, len(ratings))]

    def _cost(self, rung: int, end: int) -> float:
        return self.seen[rung].value + end * self.seen[rung].margin

    def _around(self, end: int) -> tuple[int, int]:
        """The lowest rung seen that costs less than is fair, and the one seen below it."""
        easy = min((r for r in self.seen if self._cost(r, end) < FAIR), default=len(self.ratings))
        return max((rung for rung in self.seen if rung < easy), default=-1), easy

    def _nearest(self, fall: float, above: int, below: int) -> int:
        return min(range(above + 1, below), key=lambda rung: abs(self._falls[rung] - fall))

    def _guess(self, hard: int, easy: int) -> int:
        known = [rung for rung in (easy, hard) if rung in self.seen]
        costs = np.clip([FAIR, *(self.seen[rung].value for rung in known)], 0.005, 0.98)
        fair, *odds = np.log(costs / (1 - costs))
        if len(known) == 2 and odds[0] < odds[1]:
            return self._nearest(np.interp(fair, odds, self._falls[known]), hard, easy)
        return self._nearest(self._falls[known[0]] + odds[0] - fair, hard, easy)

    def narrow(self) -> None:
        """Close in on the rating, and then on the ends of its interval."""
        for ends in ((0,), (-1, 1)):
            gaps = (gap for gap in map(self._around, ends) if gap[1] - gap[0] > 1)
            self.wanted = sorted({self._guess(*gap) for gap in gaps})
            if self.wanted:
                return

    def rating(self, end: int) -> float:
        """Where the cost passes what is fair; with -1 or 1, where that end of its interval does."""
        hard, easy = self._around(end)
        if hard < 0:
            return self.ratings[0] * (end > 0)
        if easy == len(self.ratings):
            return self.ratings[-1] if end < 0 else inf
        costs = [self._cost(easy, end), self._cost(hard, end)]
        return float(np.interp(FAIR, costs, [self.ratings[easy], self.ratings[hard]]))
