"""The extra hit points with which a bare fighter would score as well as an armored one."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import count
from math import ceil, exp, floor, isfinite, isnan, log, nan
from typing import Any, NamedTuple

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
_NO_SLOPE = "the score is too near 0 or 1 for an hp_equivalent"
_TOO_FLAT = "too few duels to tell an hp_equivalent from noise"


class Tried(NamedTuple):
    value: float
    stalemate: float


class Found(NamedTuple):
    extra: float  # hit points
    why: str = ""  # if there is no answer
    stalemate: float = 0


class Wanted(NamedTuple):
    bare: Cell
    side: int
    scores: Ends  # the armored fighter's, with its interval
    matching: Ends  # the same, but as wide as the noise of a sampled bare fighter makes it
    stalemate: float  # the share of the armored duels
    same: bool  # the armor changes nothing
    toughness: float

    @property
    def health(self) -> int:
        return self.bare.fighters[self.side].health()

    def likely(self) -> int:
        """Hit points in proportion to toughness are seldom far from the answer."""
        each = self.bare.full(self.side) / len(self.bare.side(self.side).kinds())
        more = each * (self.toughness - 1) if isfinite(self.toughness) else 0
        return min(max(round(self.health + more), 1), _most(self.health))


class _Bare:
    """A side of a bare fight, at any hit points, and the rows of all the armors that it lacks."""

    def __init__(self, cell: Cell, side: int, with_health: Callable[[int], Fighter | Side]) -> None:
        self.cell, self.side = cell, side
        self.game = cache(lambda health: cell.with_fighter(side, with_health(health)).game)
        self.rows: dict[int, Wanted] = {}

    def likely_times(self) -> float:
        """A little more than the largest answer will multiply their hit points by."""
        return 1.2 * max(1, *(one.likely() / one.health for one in self.rows.values()))

    def solved(self, race: AnyHealth) -> Iterator[tuple[int, list[Found]]]:
        """From one race, unless its rules make more of hit points than a fall."""
        health = self.cell.fighters[self.side].health()
        score = cache(lambda hp: Tried(*race.score(hp - health)))
        holds = cache(lambda hp: race.holds(self.game(hp), hp - health))
        for row, one in self.rows.items():
            search, tried = _searches(one, one.scores, False), []
            with suppress(TooWide, Impossible, RuleError):
                try:
                    tried.append(next(search))
                    while True:
                        tried.append(search.send(score(tried[-1])))
                except StopIteration as done:
                    if all(holds(1 if hp < health else _most(health)) for hp in tried[1:]):
                        yield row, done.value


def hp_equivalents(wanted: Sequence[Wanted], runner: Runner) -> list[tuple[Ends, str, bool]]:
    """For each, the hit points and their interval, any note, and whether bare duels were solved."""
    known, bares, remakers = dict[int, list[Found]](), dict[Any, _Bare](), dict[int, Any]()
    for row, one in enumerate(wanted):
        if not _TOO_SURE < one.scores[0] < 1 - _TOO_SURE:
            known[row] = [Found(nan, _NO_SLOPE)] * 3
        elif one.same:
            known[row] = [Found(0.0)] * 3
        elif one.stalemate >= _MOSTLY:
            known[row] = [Found(nan, _ONLY_THE_LIMIT)] * 3
        else:
            # Equal games will not do: a rule may tell them apart at other hit points.
            cell, fighter = one.bare, one.bare.fighters[one.side]
            key = one.side, *map(id, (*cell.fighters, cell.rules, cell.matchup, cell.system))
            if key not in bares:
                with_health = remakers.setdefault(id(fighter), cache(fighter.with_health))
                bares[key] = _Bare(cell, one.side, with_health)
            bares[key].rows[row] = one
    solved = dict(_solved(list(bares.values()), runner.max_rounds))
    rest = {row: bare for bare in bares.values() for row in bare.rows if row not in solved}
    known |= solved | _played(rest, runner)
    return [(*_answer(known[row], one), row in solved) for row, one in enumerate(wanted)]


def _solved(bares: list[_Bare], max_rounds: int) -> Iterator[tuple[int, list[Found]]]:
    for start in range(0, len(bares), _TOGETHER):
        races = {
            bare: AnyHealth(order, bare.side, bare.cell.game.scale, max_rounds)
            for bare in bares[start : start + _TOGETHER]
            if (order := order_of(bare.cell.game))
        }
        prepare({race: bare.likely_times() for bare, race in races.items()})
        for bare, race in races.items():
            yield from bare.solved(race)


def _played(bares: dict[int, _Bare], runner: Runner) -> dict[int, list[Found]]:
    """The searches go in step, sharing their runs."""
    searches = {
        row: _searches(bare.rows[row], bare.rows[row].matching, not runner.exact)
        for row, bare in bares.items()
    }
    found: dict[int, list[Found]] = {}
    asked = {row: next(search) for row, search in searches.items()}
    while asked:
        scores = _scores([bares[row].game(health) for row, health in asked.items()], runner)
        for row, (*both, stalemate) in zip(list(asked), scores, strict=True):
            try:
                asked[row] = searches[row].send(Tried(both[bares[row].side], stalemate))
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
