"""Who acts first."""

from __future__ import annotations

from sim.engine.game import A, B
from sim.engine.roll import Roll
from sim.systems.d20 import narration as tell


def _compare(face: int, bonus: int, total: int) -> int:
    return (face + bonus > total) - (face + bonus < total)


def roll_initiative(roll: Roll, a: int, b: int) -> int:
    """Who acts first, given their modifiers."""
    total = roll.dice(1, 20) + a
    roll.say(tell.initiative, roll.name(A), a)
    b_ahead = roll.test(20, _compare, b, total) or b - a
    roll.say(tell.initiative, roll.name(B), b)
    if not b_ahead:
        roll.say("A tie: a coin decides")
        return roll.dice(1, 2) - 1
    return B if b_ahead > 0 else A
