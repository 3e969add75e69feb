"""The extra hit points with which a bare fighter would score as well as an armored one."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from math import isnan, nan
from typing import NamedTuple

from sim import limits
from sim.engine.battle import Battle
from sim.engine.game import Game
from sim.errors import TooLargeError
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.stats.measures import MANY_STALEMATES, Measures

Ends = tuple[float, float, float]  # a figure and its interval
Trial = tuple[tuple[int, int], int]  # a bare duel and a side of it; that side's hit points
EMPTY: Ends = (nan, nan, nan)
_TOO_SURE = 0.005  # a score this near 0 or 1 hardly moves with hit points
_MOST_TIMES = 16
_MOSTLY = 0.5
_CLOSE_MARGINS = 4  # between scores this close, a straight line errs far less than the sample does
BY_THE_LIMIT = "stalemates: hp_equivalent depends on max_rounds"
_ONLY_THE_LIMIT = "most duels are stalemates, so hp_equivalent would only measure the round limit"
_TOO_FLAT = "too few duels to tell an hp_equivalent from noise"


class Found(NamedTuple):
    extra: float  # hit points
    why: str = ""  # if there is no answer
    stalemate: float = 0


_NO_SLOPE = Found(nan, "the score is too near 0 or 1 for an hp_equivalent")


class Wanted(NamedTuple):
    bare: Cell
    side: int
    scores: Ends  # the armored fighter's, and the least and most that noise lets match it
    stalemate: float  # the share of the armored duels


def hp_equivalents(wanted: Sequence[Wanted], runner: Runner) -> list[tuple[Ends, str]]:
    """For each, the hit points and their interval, with any note.

    Each end of the interval has a search of its own. The searches go in step, sharing their runs.
    """
    searches = {
        (row, goal): _search(bare.fighters[side].health(), goal, (high - low) / 2)
        for row, (bare, side, (score, low, high), _) in enumerate(wanted)
        for goal in (score, low, high)
        if _TOO_SURE < score < 1 - _TOO_SURE
    }
    duels: dict[Game | Battle, int] = {}
    which = [(duels.setdefault(bare.game, len(duels)), side) for bare, side, _, _ in wanted]
    scores: dict[Trial, float] = {}
    stalled: dict[Trial, float] = {}
    found: dict[tuple[int, float], Found] = {}
    asked = {key: (which[key[0]], next(search)) for key, search in searches.items()}
    failed: set[int] = set()  # rows that will be empty, whatever their other searches find
    while asked:
        new = {trial: wanted[row] for (row, _), trial in asked.items() if trial not in scores}
        games = [
            bare.with_fighter(side, bare.fighters[side].with_health(health)).game
            for (_, health), (bare, side, _, _) in new.items()
        ]
        for trial, (*both, stalemate) in zip(new, _scores(games, runner), strict=True):
            scores[trial], stalled[trial] = both[new[trial].side], stalemate
        for key, trial in list(asked.items()):
            try:
                asked[key] = trial[0], searches[key].send(scores[trial])
            except StopIteration as done:
                extra, why = done.value
                found[key] = Found(extra, why, stalled[asked.pop(key)])
                if isnan(extra):
                    failed.add(key[0])
        asked = {key: trial for key, trial in asked.items() if key[0] not in failed}
    return [
        _answer([found.get((row, goal), _NO_SLOPE) for goal in one.scores], one)
        for row, one in enumerate(wanted)
    ]


def _answer(found: Sequence[Found], wanted: Wanted) -> tuple[Ends, str]:
    extra, low, high = (one.extra for one in found)
    if isnan(extra) and len({one.why for one in found}) == 1:
        return EMPTY, found[0].why
    # Stalemates count as half a win, so they tie the answer to the round limit.
    stalemate = 0 if low == high == 0 else max(wanted.stalemate, found[0].stalemate)
    if stalemate >= _MOSTLY:
        return EMPTY, _ONLY_THE_LIMIT
    health = wanted.bare.fighters[wanted.side].health()
    if isnan(extra + low + high) or (low < 0 < high and high - low > health):
        return EMPTY, _TOO_FLAT
    ends = extra, min(extra, low), max(extra, high)
    return ends, BY_THE_LIMIT if stalemate >= MANY_STALEMATES else ""


def _scores(games: list[Game | Battle], runner: Runner) -> list[tuple[float, float, float]]:
    """Each side's score, and the share of stalemates."""
    try:
        found = Measures(runner.tallies(games))
    except TooLargeError:
        return (
            [(nan, nan, 0)] if len(games) == 1 else [_scores([game], runner)[0] for game in games]
        )
    return list(zip(found.score(0).value, found.score(1).value, found.stalemate(), strict=True))


def _search(health: int, goal: float, margin: float) -> Generator[int, float, tuple[float, str]]:
    """Yields hit points to try, and is sent the score with each."""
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
    while high - low > 1 and not isnan(at_high):
        if high - low <= low // 8 and at_high - at_low < _CLOSE_MARGINS * margin:
            break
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
