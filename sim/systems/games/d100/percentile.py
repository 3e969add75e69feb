"""Traits, skills, and the d100 test that everything else is made of."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from sim.engine.game import Words

DIFFICULTY = {1: 50, 2: 30, 3: 10, 4: 0, 5: -10, 6: -30, 7: -50}
GOOD = 3  # the skill level that opens stances, the second weapon and the extra dodge


def trait_value(level: int, d10: int) -> int:
    return 10 if level == 1 else 10 * (level - 1) + d10


def skill_value(trait: int, level: int) -> int:
    return trait + 10 * level if level else trait // 2


class Value(NamedTuple):
    """A number to roll at or under, and how it was reached."""

    total: int
    parts: Words

    def plus(self, modifier: int, why: str) -> Value:
        if not modifier:
            return self
        return Value(self.total + modifier, Words(f"{self.parts}, {why} {modifier:+}"))


class Result(IntEnum):
    FUMBLE = 0
    FAILURE = 1
    SUCCESS = 2
    EXCEPTIONAL = 3


def passes(face: int, value: int, natural: bool) -> bool:
    """`natural` is the optional rule that 1 always passes and 100 always fails."""
    if natural and face in (1, 100):
        return face == 1
    return face <= value


def result(face: int, value: int, natural: bool) -> Result:
    full_ten = face % 10 == 0
    if passes(face, value, natural):
        return Result.EXCEPTIONAL if full_ten else Result.SUCCESS
    return Result.FUMBLE if full_ten else Result.FAILURE


def margin(face: int, value: int) -> int:
    """What the first side of an opposed test takes off the other's value."""
    return max(value - face, 0)
