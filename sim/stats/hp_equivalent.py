"""The extra hit points with which a bare fighter would score as well as an armored one."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from math import isnan, nan
from typing import NamedTuple

from sim import limits
from sim.engine.game import Game
from sim.errors import TooLargeError
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.stats.measures import MANY_STALEMATES, Measures

Found = tuple[float, str]  # the hit points, or why there is no answer
_TOO_SURE = 0.005  # a score this near 0 or 1 hardly moves with hit points
_MOST_TIMES = 16
_MOSTLY = 0.5
BY_THE_LIMIT = "stalemates: hp_equivalent depends on max_rounds"


class Wanted(NamedTuple):
    bare: Cell
    side: int
    score: float  # the armored fighter's
    stalemate: float  # the share of the armored duels


def hp_equivalents(wanted: Sequence[Wanted], runner: Runner) -> list[Found]:
    """The searches go in step, sharing their runs."""
    searches = {
        row: _search(bare.fighters[side].health(), score, runner.exact)
        for row, (bare, side, score, _) in enumerate(wanted)
    }
    duels: dict[Game, int] = {}
    which = [(duels.setdefault(bare.game, len(duels)), side) for bare, side, _, _ in wanted]
    scores: dict[tuple[tuple[int, int], int], float] = {}
    stalled: dict[tuple[tuple[int, int], int], float] = {}
    found: dict[int, Found] = {}
    asked: dict[int, int] = {}
    while searches:
        for row, search in list(searches.items()):
            try:
                asked[row] = (
                    search.send(scores[which[row], asked[row]]) if row in asked else next(search)
                )
            except StopIteration as done:
                last = stalled[which[row], asked[row]] if row in asked else 0
                found[row] = _qualified(done.value, max(last, wanted[row].stalemate))
                del searches[row]
        new = {
            (which[row], asked[row]): wanted[row]
            for row in searches
            if (which[row], asked[row]) not in scores
        }
        games = [
            bare.with_fighter(side, bare.fighters[side].with_health(health)).game
            for (_, health), (bare, side, _, _) in new.items()
        ]
        by_side = _scores(games, runner)
        for key, (*both, stalemate) in zip(new, by_side, strict=True):
            scores[key], stalled[key] = both[key[0][1]], stalemate
    return [found[row] for row in range(len(wanted))]


def _qualified(found: Found, stalemate: float) -> Found:
    """Stalemates count as half a win, so they tie the answer to the round limit."""
    if isnan(found[0]) or found[0] == 0 or stalemate < MANY_STALEMATES:
        return found
    if stalemate >= _MOSTLY:
        return nan, "most duels are stalemates, so hp_equivalent would only measure the round limit"
    return found[0], BY_THE_LIMIT


def _scores(games: list[Game], runner: Runner) -> list[tuple[float, float, float]]:
    """Each side's score, and the share of stalemates."""
    try:
        found = Measures(runner.tallies(games))
    except TooLargeError:
        return (
            [(nan, nan, 0)] if len(games) == 1 else [_scores([game], runner)[0] for game in games]
        )
    return list(zip(found.score(0).value, found.score(1).value, found.stalemate(), strict=True))


def _search(health: int, goal: float, exact: bool) -> Generator[int, float, Found]:
    """Yields hit points to try, and is sent the score with each."""
    if not _TOO_SURE < goal < 1 - _TOO_SURE:
        return nan, "the score is too near 0 or 1 for an hp_equivalent"
    low = high = health
    at_low = at_high = yield health
    if abs(at_low - goal) < 1e-12:
        return 0.0, ""
    while at_high < goal:
        if high >= min(_MOST_TIMES * health, limits.HIT_POINTS):
            return nan, f"{high - health} more hit points would not match this armor"
        low, at_low, high = high, at_high, min(2 * high, limits.HIT_POINTS)
        at_high = yield high
    while at_low > goal:
        if low == 1:
            return nan, "the bare fighter scores better even with 1 hit point"
        high, at_high, low = low, at_low, low // 2
        at_low = yield low
    # A sampled score cannot tell close hit points apart, so that search stops sooner.
    while high - low > (1 if exact else max(low // 8, 1)) and not isnan(at_high):
        middle = (low + high) // 2
        if (score := (yield middle)) < goal:
            low, at_low = middle, score
        else:
            high, at_high = middle, score
    if isnan(at_high):
        return nan, "hp_equivalent is too large to solve exactly"
    if at_high - at_low < 1e-9:
        return nan, "nearly all duels are draws, so hit points do not move the score"
    return low - health + (high - low) * (goal - at_low) / (at_high - at_low), ""
