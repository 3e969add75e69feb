"""A creature's measured rating: the level at which the standard party finds it a fair fight."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf, log, nan
from typing import Any, Unpack

import numpy as np
import pandas as pd

from sim.balance import search
from sim.balance.search import Search
from sim.balance.solver import How, Solver
from sim.errors import Problem, SimError
from sim.runner.runner import Runner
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
_STEEPNESS = 1.6  # the odds of losing a hit point fall about as the level to this power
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
    found, limited = scale.ratings(cells[: len(first)])
    if later := cells[len(first) :]:  # the baseline's rating is a better guess than the printed
        near = [found.value[first[c.spot]] if c.spot in first else nan for c in later]
        more, also = scale.ratings(later, near)
        found, limited = Estimate(*np.hstack([found, more])), limited + also
    values = {
        **found.columns("rating"),
        "printed": list(map(printed, cells)),
        **_changes(found, np.array([first.get(cell.spot, -1) for cell in cells])),
        "round_limited": limited,
        "notes": joined_notes(
            [(*one, *c.notes) for c, one in zip(cells, beyond(found), strict=True)]
        ),
    }
    table = frame(cells, plan.columns, values).drop(columns=["a", "_weight"])
    table.insert(0, "fighter", table.pop("b"))
    return table


def printed(cell: Cell) -> float:
    foes = cell.side(1)
    rating = getattr(foes.fighters[foes.kinds()[0]], "challenge", None)
    return float(rating) if isinstance(rating, int | float) and len(foes.kinds()) == 1 else nan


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

    def ratings(
        self, cells: Sequence[Cell], near: Iterable[float] | None = None
    ) -> tuple[Estimate, list[bool]]:
        """Of each cell's side B; and whether the round limit cuts short the fights that tell it."""
        starts = map(printed, cells) if near is None else near
        ladders = [Ladder(self.ratings_of, start) for start in starts]
        limited: dict[tuple[int, int], bool] = {}

        def costs(runner: Runner, asked: Sequence[tuple[int, int]]) -> Estimate:
            fights = [self.at(cells[n], rung) for n, rung in asked]
            found = Measures(runner.tallies(cell.game for cell in fights))
            limited.update(zip(asked, found.round_limited(), strict=True))
            return cost(fights, found, 0)

        duels = self.solver.asked_duels
        search.run(ladders, costs, self.solver, self.solver.study.runner, duels, duels)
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
        middle = ratings[len(ratings) // 3]
        self.wanted = [self._nearest(middle if np.isnan(start) else start, -1, len(ratings))]

    def _cost(self, rung: int, end: int) -> float:
        return self.seen[rung].value + end * self.seen[rung].margin

    def _around(self, end: int) -> tuple[int, int]:
        """The lowest rung seen that costs less than is fair, and the one seen below it."""
        easy = min((r for r in self.seen if self._cost(r, end) < FAIR), default=len(self.ratings))
        return max((rung for rung in self.seen if rung < easy), default=-1), easy

    def _nearest(self, rating: float, above: int, below: int) -> int:
        wanted = log(min(max(rating, self.ratings[0]), self.ratings[-1]))
        return min(range(above + 1, below), key=lambda r: abs(log(self.ratings[r]) - wanted))

    def _guess(self, hard: int, easy: int) -> int:
        """By the odds of losing a hit point, which lie near a straight line on log paper."""
        known = [rung for rung in (easy, hard) if rung in self.seen]
        costs = np.clip([FAIR, *(self.seen[rung].value for rung in known)], 0.005, 0.995)
        fair, *odds = np.log(costs / (1 - costs))
        heights = np.log([self.ratings[rung] for rung in known])
        if len(known) == 2 and odds[0] < odds[1]:
            return self._nearest(np.exp(np.interp(fair, odds, heights)), hard, easy)
        return self._nearest(np.exp(heights[0] + (odds[0] - fair) / _STEEPNESS), hard, easy)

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
