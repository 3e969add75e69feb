"""One attack: the d10 against the defense, then the weapon's dice less the stack's share."""

from __future__ import annotations

from typing import NamedTuple

from sim.dice import Dice
from sim.engine.game import Effect, Words, hit
from sim.engine.roll import Roll
from sim.systems.layered import narration as tell

TENTHS = 10  # hit points and damage are kept in tenths

# At or below each percentage of their hit points, a fighter attacks at this penalty.
WOUND_PENALTIES = ((25, -5), (50, -3), (75, -1))

# What to add to hundredths of a hit point, so that dropping the last digit rounds that way.
ROUNDING = {"nearest": 5, "down": 0, "up": 9}


class Defense(NamedTuple):
    """The higher of the target's Evasion and Block."""

    value: int
    why: Words = Words()


class Wound(NamedTuple):
    """What a hit does to this target."""

    by: int
    dice: Dice
    reduction: int  # the percentage that the stack removes
    rounding: int = 0
    damage_type: Words = Words()
    why: Words = Words()


class Attack(NamedTuple):
    """A fighter's one attack against this target."""

    bonus: int
    unguarded: Defense  # until the target's first turn ends
    guarded: Defense
    wins_ties: bool
    wound: Wound
    weapon: Words = Words()
    why: Words = Words()


def roll_to_hit(roll: Roll, bonus: int, defense: int, wins_ties: bool) -> bool:
    face, more = roll.dice(1, 10), 0
    if face == 10:
        more = roll.dice(1, 10)
    elif face == 1:
        if roll.dice(1, 10) == 1:
            roll.say("  d10 1, and 1 again: a miss whatever the total")
            return False
        roll.say("  a 1 is rolled again: {roll}, which adds nothing")
    total = face + more + bonus
    landed = total > defense or (total == defense and wins_ties)
    roll.say(tell.attack_roll, face, more, bonus, defense, landed)
    return landed


def roll_damage(roll: Roll, wound: Wound) -> Effect:
    """The dice alone: no attribute is added, and there are no criticals."""
    rolled = roll.total(wound.dice)
    through = after_armor(rolled, wound.reduction, wound.rounding)
    roll.say(tell.damage_roll, wound, rolled, through / TENTHS)
    return hit(wound.by, through)


def reduction(dr: int, armor_piercing: int, per_point: int, most: int) -> int:
    """The percentage of damage that this much DR removes."""
    return min(max(dr - armor_piercing, 0) * per_point, most)


def after_armor(damage: int, reduction: int, rounding: int) -> int:
    """The damage that gets through, in tenths."""
    hundredths = max(damage, 0) * (100 - reduction)
    return (hundredths + rounding) // 10
