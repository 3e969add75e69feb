"""The extra hit points with which a bare fighter would score as well as an armored one."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import count
from math import ceil, exp, floor, isfinite, isnan, log, nan
from typing import NamedTuple

from sim import limits
from sim.engine.duel.any_health import AnyHealth, prepare
from sim.engine.duel.walk import order_of
from sim.engine.duel.wounds import TooWide
from sim.engine.game import Game
from sim.errors import RuleError, TooLargeError
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.scenario.sides import Side
from sim.stats.measures import MANY_STALEMATES, Measures
from sim.systems.base import Fighter, Impossible

Ends = tuple[float, float, float]  # a figure and its interval
Trial = tuple[Game, int, int]  # a bare duel, a side of it, and that side's hit points
EMPTY: Ends = (nan, nan, nan)
_TOO_SURE = 0.005  # a score this near 0 or 1 hardly moves with hit points
_MOST_TIMES = 16
_TOGETHER = 64  # races
_MOSTLY = 0.5
_CLOSE_MARGINS = 4  # between scores this close, a straight line errs far less than the sample does
_USUAL_SLOPE = 3.0  # of a score's log odds against the log of hit points: only a first guess
_GUESSES = 6  # after these, the search doubles and halves
BY_THE_LIMIT = "stalemates: hp_equivalent depends on max_rounds"
_ONLY_THE_LIMIT = "most duels are stalemates, so hp_equivalent would only measure the round limit"
_TOO_FLAT = "too few duels to tell an hp_equivalent from noise"


class Tried(NamedTuple):
    value: float
    stalemate: float


class Found(NamedTuple):
    extra: float  # hit points
    why: str = ""  # if there is no answer
    stalemate: float = 0


_NO_SLOPE = Found(nan, "the score is too near 0 or 1 for an hp_equivalent")


class Wanted(NamedTuple):
    bare: Cell
    side: int
    scores: Ends  # the armored fighter's, with its interval
    matching: Ends  # the same, but as wide as the noise of a sampled bare fighter makes it
    stalemate: float  # the share of the armored duels
    same: bool  # the armor changes nothing
    toughness: float

    @property
    def fighter(self) -> Fighter | Side:
        return self.bare.fighters[self.side]

    @property
    def health(self) -> int:
        return self.fighter.health()

    def likely(self) -> int:
        """Hit points in proportion to toughness are seldom far from the answer."""
        each = self.bare.full(self.side) / len(self.bare.side(self.side).kinds())
        more = each * (self.toughness - 1) if isfinite(self.toughness) else 0
        return min(max(round(self.health + more), 1), _most(self.health))


Remade = Callable[[Wanted, int], Game]  # the bare duel, at these hit points


def hp_equivalents(wanted: Sequence[Wanted], runner: Runner) -> list[tuple[Ends, str, bool]]:
    """For each, the hit points and their interval, any note, and whether bare duels were solved."""
    fighters = {id(one.fighter): one.fighter for one in wanted}
    with_health = cache(lambda place, health: fighters[place].with_health(health))

    def remade(one: Wanted, health: int) -> Game:
        return one.bare.with_fighter(one.side, with_health(id(one.fighter), health)).game

    sloped = {
        row: one for row, one in enumerate(wanted) if _TOO_SURE < one.scores[0] < 1 - _TOO_SURE
    }
    alike: dict[tuple[Game, int, int], dict[int, Wanted]] = {}  # armors with one bare duel
    for row, one in sloped.items():
        if not one.same:
            alike.setdefault((one.bare.game, one.side, id(one.fighter)), {})[row] = one
    solved, keys = dict[int, list[Found]](), list(alike)
    for start in range(0, len(keys), _TOGETHER):
        races = {
            key: AnyHealth(order, key[1], key[0].scale, runner.max_rounds)
            for key in keys[start : start + _TOGETHER]
            if (order := order_of(key[0]))
        }
        prepare(list(races.values()))
        for key, race in races.items():
            solved.update(_solved(alike[key], race, remade))
    rest = {row: one for row, one in sloped.items() if row not in solved}
    known = solved | _played(rest, remade, runner)
    return [
        (*_answer(known.get(row, [_NO_SLOPE] * 3), one), row in solved)
        for row, one in enumerate(wanted)
    ]


def _solved(
    alike: dict[int, Wanted], race: AnyHealth, remade: Remade
) -> Iterator[tuple[int, list[Found]]]:
    """From one race, unless its rules make more of hit points than a fall."""
    first = next(iter(alike.values()))
    health = first.health
    score = cache(lambda hp: Tried(*race.score(hp - health)))
    holds = cache(lambda hp: race.holds(remade(first, hp), hp - health))
    for row, one in alike.items():
        search, tried = _searches(one, one.scores, False), []
        with suppress(TooWide, Impossible, RuleError):
            try:
                tried.append(next(search))
                while True:
                    tried.append(search.send(score(tried[-1])))
            except StopIteration as done:
                if all(holds(1 if hp < health else _most(health)) for hp in tried[1:]):
                    yield row, done.value


def _played(wanted: dict[int, Wanted], remade: Remade, runner: Runner) -> dict[int, list[Found]]:
    """The searches go in step, sharing their runs."""
    searches = {row: _searches(one, one.matching, not runner.exact) for row, one in wanted.items()}
    tried: dict[Trial, Tried] = {}
    found: dict[int, list[Found]] = {}
    asked = {row: (one.bare.game, one.side, next(searches[row])) for row, one in wanted.items()}
    while asked:
        new = {trial: row for row, trial in asked.items() if trial not in tried}
        games = [remade(wanted[row], health) for (_, _, health), row in new.items()]
        for trial, (*both, stalemate) in zip(new, _scores(games, runner), strict=True):
            tried[trial] = Tried(both[trial[1]], stalemate)
        for row, trial in list(asked.items()):
            try:
                asked[row] = *trial[:2], searches[row].send(tried[trial])
            except StopIteration as done:
                found[row] = done.value
                del asked[row]
    return found


def _answer(found: Sequence[Found], wanted: Wanted) -> tuple[Ends, str]:
    extra, low, high = (one.extra for one in found)
    if isnan(extra) and len({one.why for one in found}) == 1:
        return EMPTY, found[0].why
    # Stalemates count as half a win, so they tie the answer to the round limit.
    stalemate = 0 if low == high == 0 else max(wanted.stalemate, found[0].stalemate)
    if stalemate >= _MOSTLY:
        return EMPTY, _ONLY_THE_LIMIT
    if isnan(extra + low + high) or (low < 0 < high and high - low > wanted.health):
        return EMPTY, _TOO_FLAT
    ends = extra, min(extra, low), max(extra, high)
    return ends, BY_THE_LIMIT if stalemate >= MANY_STALEMATES else ""


def _scores(games: list[Game], runner: Runner) -> list[tuple[float, float, float]]:
    """Each side's score, and the share of stalemates."""
    try:
        found = Measures(runner.tallies(games))
    except TooLargeError:
        return (
            [(nan, nan, 0)] if len(games) == 1 else [_scores([game], runner)[0] for game in games]
        )
    return list(zip(found.score(0).value, found.score(1).value, found.stalemate(), strict=True))


def _searches(one: Wanted, goals: Ends, sampled: bool) -> Generator[int, Tried, list[Found]]:
    """Yields hit points to try, and is sent the score with each."""
    health, margin = one.health, sampled * (goals[2] - goals[1]) / 2
    known, found = dict[int, Tried](), []
    for first in (health, one.likely())[: 1 + sampled]:
        known[first] = yield first
    for goal in goals:
        found.append((yield from _search(known, health, goal, margin)))
    return found


def _most(health: int) -> int:
    return max(min(_MOST_TIMES * health, limits.HIT_POINTS), health)


def _search(
    known: dict[int, Tried], health: int, goal: float, margin: float
) -> Generator[int, Tried, Found]:
    """Close in on the goal from both sides. What is `known` is used first, and added to."""
    if abs(known[health].value - goal) < 1e-12:
        return Found(0.0, "", known[health].stalemate)
    most = _most(health)
    low, high, last, before = 0, most + 1, health, health  # no end is found yet
    for tries in count():
        score, stalemate = known[last]
        if isnan(score):
            return Found(nan, "hp_equivalent is too large to solve exactly")
        low, high = (last, high) if score < goal else (low, last)
        if low == most:
            return Found(
                nan, f"{most - health} more hit points would not match this armor", stalemate
            )
        if high == 1:
            return Found(nan, "the bare fighter scores better even with 1 hit point", stalemate)
        if low and high <= most:
            rise = known[high].value - known[low].value
            # A sampled score cannot tell close hit points apart, so that search stops sooner.
            if high - low == 1 or (high - low <= low // 8 and rise < _CLOSE_MARGINS * margin):
                break
            before = low + high - last
        guess, reach = _guess(known, last, before, goal, margin)
        if inside := [hp for hp in known if low < hp < high]:
            aim = min(inside, key=lambda hp: abs(hp - guess))
        elif tries >= _GUESSES:
            aim = 2 * low if high > most else (low + high) // 2
        elif not low or (high <= most and guess - low > high - guess):
            aim = max(floor(guess - reach), high // 2)
        else:
            aim = min(ceil(guess + reach), 2 * low)
        before, last = last, min(max(aim, low + 1), high - 1)
        if last not in known:
            known[last] = yield last
    if rise < 1e-9:
        why = "nearly all duels are draws, so hit points do not move the score"
        return Found(nan, why, stalemate)
    return Found(low - health + (high - low) * (goal - known[low].value) / rise, "", stalemate)


def _guess(
    known: dict[int, Tried], one: int, other: int, goal: float, margin: float
) -> tuple[float, float]:
    """Where the line through two scores meets the goal, and how far past that to try."""
    at_one, at_other = _log_odds(known[one].value), _log_odds(known[other].value)
    slope = _USUAL_SLOPE if one == other else max((at_one - at_other) / log(one / other), 0.1)
    if not _TOO_SURE < known[other].value < 1 - _TOO_SURE:  # the line to it is too shallow
        slope = max(slope, _USUAL_SLOPE * max(one / other, other / one))
    guess = one * exp(min((_log_odds(goal) - at_one) / slope, 3))
    per_hit_point = slope * max(goal * (1 - goal), _TOO_SURE) / guess
    close = min(guess / 8 - 1, (_CLOSE_MARGINS - 1) * margin / per_hit_point)
    return guess, max(close - 1, 0) / 2


def _log_odds(score: float) -> float:
    score = min(max(score, 1e-4), 1 - 1e-4)
    return log(score / (1 - score))
