"""One attack: its test, the defense, and the damage. `setup.py` works out the numbers used here."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from sim.dice import Dice
from sim.engine.game import Effect, Words, hit
from sim.engine.roll import Roll
from sim.systems.games.d100 import narration as tell
from sim.systems.games.d100.percentile import Result, Value, margin, passes, result

AGAINST_EXCEPTIONAL = -20


class Testing(NamedTuple):
    """How a variant reads the dice."""

    natural: bool = False  # 1 always passes and 100 always fails
    opposed: bool = False  # the attacker's margin comes off the defense


class Wound(NamedTuple):
    """What one weapon does where it is aimed."""

    by: int
    dice: Dice
    bonus: int
    armor: int
    armor_first: bool  # subtracted before the damage is multiplied
    head: bool
    charge_doubles: bool  # the whole multiplier, rather than adding 1 to it
    stand_in: Words  # marks the dice
    place: Words  # the armor that it meets


class Landing(IntEnum):
    FUMBLED = 0
    MISSED = 1
    DEFENDED = 2
    LANDED = 3
    CRITICAL = 4


def read_attack(face: int, value: int, testing: Testing) -> tuple[Result, int]:
    """The attack test's result, and the margin that comes off the defense."""
    return result(face, value, testing.natural), margin(face, value) if testing.opposed else 0


def roll_attack(
    roll: Roll, attack: Value, defense: Value | None, opening: bool, testing: Testing
) -> Landing:
    """`defense` is None if the target has none left; `opening`, if a fumble has exposed them."""
    outcome, lead = roll.test(100, read_attack, attack.total, testing)
    roll.say(tell.attack_test, attack.total, outcome, opening)
    if outcome == Result.FUMBLE:
        return Landing.FUMBLED
    if outcome == Result.FAILURE:
        return Landing.MISSED

    exceptional = outcome == Result.EXCEPTIONAL or opening
    if defense is None:
        roll.say("  no defense to spend")
    else:
        defense = defense.plus(AGAINST_EXCEPTIONAL * exceptional, "exceptional attack")
        defense = defense.plus(-lead, "attacker's margin")
        stopped = roll.test(100, passes, defense.total, testing.natural)
        roll.say(tell.defense_test, defense, stopped)
        if stopped:
            return Landing.DEFENDED
    return Landing.CRITICAL if exceptional else Landing.LANDED


def multiplier(wound: Wound, critical: bool, charging: bool) -> int:
    times = 1 + critical + wound.head
    return times * (1 + charging) if wound.charge_doubles else times + charging


def deal(
    roll: Roll, wound: Wound, critical: bool, charging: bool, spent: tuple[tuple[str, int], ...]
) -> Effect:
    """A blow that landed, from the damage roll to the vitality lost."""
    force = roll.total(wound.dice) + wound.bonus
    times = multiplier(wound, critical, charging)
    through = (force - wound.armor) * times if wound.armor_first else force * times - wound.armor
    roll.say(tell.damage, wound, force, times, critical, charging, through)
    effect = hit(wound.by, through, critical)
    return effect._replace(changes=spent) if spent else effect
