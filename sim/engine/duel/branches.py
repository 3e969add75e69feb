"""The `roll` that takes every branch, by replaying a rule once for each way the dice can fall."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

from sim import limits
from sim.dice import Dice, mean_throws
from sim.engine.game import Effect
from sim.engine.roll import Roll
from sim.errors import blame

T = TypeVar("T")
Branch = tuple[Any, float, float]  # a result, its chance, and the mean number of dice it took
Branches = tuple[Branch, ...]


class Spread:
    """Every effect that one step may have, with its chance."""

    __slots__ = ("arrays", "branches")

    def __init__(self, branches: Branches) -> None:
        self.branches = branches
        self.arrays: dict[tuple[str, ...], Any] = {}  # kept for the tables, by gauge names


class _Replay(Roll):
    def __init__(self, rule: Callable[..., Any]) -> None:
        self.rule = rule
        self.forks: list[Branches] = []
        self.taken: list[int] = []
        self.depth = 0
        self.chance = 1.0

    def _take(self, fork: Branches) -> Any:
        depth = self.depth
        if depth == len(self.forks):
            if depth == limits.THROWS:
                raise blame(self.rule, f"never ends: it rolled {depth} times. Cap its rerolls.")
            self.forks.append(fork)
            self.taken.append(0)
        result, chance, dice = self.forks[depth][self.taken[depth]]
        self.depth += 1
        self.chance *= chance
        self._thrown += dice
        return result

    def advance(self) -> bool:
        """Move to the next unvisited branch, if there is one."""
        while self.taken and self.taken[-1] + 1 == len(self.forks[-1]):
            self.taken.pop()
            self.forks.pop()
        if not self.taken:
            return False
        self.taken[-1] += 1
        self.depth, self.chance, self._thrown = 0, 1.0, 0
        return True

    def total(self, dice: Dice) -> int:
        return self._take(_totals(dice))

    def test(self, sides: int, classify: Callable[..., T], *args: Any) -> T:
        return self._take(_classes(sides, classify, args))

    def part(self, rule: Callable[..., T], *args: Any) -> T:
        return self._take(_memory.part(rule, args).branches)

    def effect(self, rule: Callable[..., Effect], *args: Any) -> Effect:
        return cast(Effect, _memory.part(rule, args))

    def _reveal(self, effect: Effect) -> Effect:
        unread: object = effect
        return self._take(unread.branches) if isinstance(unread, Spread) else effect


def branches(rule: Callable[..., Any], *args: Any) -> Branches:
    """Every result of `rule(roll, *args)`."""
    roll = _Replay(rule)
    found: dict[Any, list[float]] = {}
    for _ in range(limits.BRANCHES):
        sums = found.setdefault(rule(roll, *args), [0.0, 0.0])
        sums[0] += roll.chance
        sums[1] += roll.chance * roll._thrown
        if not roll.advance():
            return tuple((result, p, dice / p) for result, (p, dice) in found.items() if p)
    raise blame(
        rule,
        f"has more than {limits.BRANCHES:,} branches. Roll fewer dice, or group them with "
        "roll.test and roll.part.",
    )


def spread(effect: Effect | Spread) -> Spread:
    """A step's effect as a spread, whether or not it was left to chance."""
    return effect if isinstance(effect, Spread) else _memory.certain(effect)


def forget() -> None:
    """Drop what is remembered, so that a rule redefined in a notebook is read afresh."""
    for cache in (_totals, _classes, _memory.part, _memory.certain):
        cache.cache_clear()


@lru_cache(maxsize=4096)
def _totals(dice: Dice) -> Branches:
    count = mean_throws(dice)
    return tuple((total, chance, count) for total, chance in dice.chances())


@lru_cache(maxsize=16384)
def _classes(sides: int, classify: Callable[..., Any], args: tuple[Any, ...]) -> Branches:
    faces: dict[Any, int] = {}
    for face in range(1, sides + 1):
        result = classify(face, *args)
        faces[result] = faces.get(result, 0) + 1
    return tuple((result, count / sides, 1) for result, count in faces.items())


def _part(rule: Callable[..., Any], args: tuple[Any, ...]) -> Spread:
    found = branches(rule, *args)
    if any(isinstance(result, Spread) for result, _, _ in found):  # effects within an effect
        found = tuple(
            (effect, chance * share, dice + more)
            for result, chance, dice in found
            for effect, share, more in spread(result).branches
        )
    return Spread(found)


def _certain(effect: Effect) -> Spread:
    return Spread(((effect, 1.0, 0),))


class _Memory(threading.local):
    """Tables tell spreads apart by identity, so no other thread may replace or forget one."""

    def __init__(self) -> None:
        self.part = lru_cache(maxsize=4096)(_part)
        self.certain = lru_cache(maxsize=4096)(_certain)


_memory = _Memory()
