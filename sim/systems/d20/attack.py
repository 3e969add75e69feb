"""One attack: the roll to hit, and the damage. `strike.py` works out the numbers used here."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from sim.dice import Dice
from sim.engine.game import HEALTH, Effect, Outcome, Words, hit, miss
from sim.engine.roll import Roll
from sim.systems.d20 import narration as tell

WEAR = ("wear_a", "wear_b")
POINTS = ("points_a", "points_b")
DEAD_AT = -10
MASSIVE_DAMAGE, MASSIVE_SAVE = 50, 15


class Aim(NamedTuple):
    """An attack roll against one Defense."""

    bonus: int
    defense: int
    threat: int  # 21 if the target takes no criticals
    confirm: bool
    rolled_defense: str  # "", or whether a threat meets the "same" roll or a "fresh" one


class Deflection(NamedTuple):
    bonus: int
    any_attack: bool  # spent even on an attack that would miss
    natural_20: bool


class Wound(NamedTuple):
    """The damage of a hit, or of a critical hit, on one target."""

    by: int
    dice: Dice  # with its bonus
    critical: bool = False
    times: int = 1  # multiplies the one roll
    precision: Dice | None = None  # extra dice that armor stops
    energy: Dice | None = None  # extra dice that it does not
    armor_dice: Dice | None = None
    layers: tuple[tuple[int, int], ...] = ((0, 0),)  # (spillover, Protection), by the armor's roll
    share: int = 0  # percent that the armor stops
    harmless: bool = False  # a whip on armor
    halved: bool = False  # a blade on bones
    reduction: int = 0
    least: int = 0
    save: int | None = None  # Fortitude against massive damage
    wear: int | None = None  # added to the damage through, to wear the armor
    is_attack: bool = True  # rend is not


class Strike(NamedTuple):
    """One attack of a routine against one target."""

    name: Words
    aim: Aim
    flat_footed_aim: Aim
    wounds: tuple[Wound, Wound] | None  # ordinary and critical; None for a net
    sneak_attack: Dice | None
    deflectable: bool
    claw: bool


class Result(IntEnum):
    MISS = 0
    DEFLECTED = 1
    HIT = 2
    CRITICAL = 3


def hits(face: int, bonus: int, defense: int) -> bool:
    return face == 20 or (face != 1 and face + bonus >= defense)


def beats(face: int, bonus: int, total: int) -> bool:
    return face + bonus > total


def roll_defense(roll: Roll, aim: Aim) -> int:
    if not aim.rolled_defense:
        return aim.defense
    defense = aim.defense - 10 + roll.dice(1, 20)
    roll.say("  rolled Defense: d20 {roll} in place of 10 = {}", defense)
    return defense


def roll_attack(roll: Roll, aim: Aim, deflection: Deflection | None) -> tuple[Result, bool]:
    """How the attack ends, and whether the target spent a deflection on it."""
    defense = roll_defense(roll, aim)
    face = roll.dice(1, 20)
    landed = hits(face, aim.bonus, defense)
    roll.say(tell.attack_roll, aim.bonus, defense, landed)

    spent = False
    if deflection and (landed or deflection.any_attack) and (face < 20 or deflection.natural_20):
        spent = True
        turned = roll.test(20, beats, deflection.bonus, face + aim.bonus)
        roll.say(tell.deflection, deflection.bonus, face + aim.bonus, turned)
        if turned and landed:
            return Result.DEFLECTED, spent
    if not landed:
        return Result.MISS, spent
    if face >= aim.threat and (not aim.confirm or roll.part(confirms, aim, defense)):
        return Result.CRITICAL, spent
    return Result.HIT, spent


def confirms(roll: Roll, aim: Aim, defense: int) -> bool:
    if aim.rolled_defense == "fresh":
        defense = roll_defense(roll, aim)
    confirmed = roll.test(20, hits, aim.bonus, defense)
    roll.say(tell.confirmation, aim.bonus, defense, confirmed)
    return confirmed


def roll_damage(roll: Roll, wound: Wound) -> int:
    damage = max(roll.total(wound.dice) * wound.times, 1)
    roll.say(tell.damage_roll, wound, damage)
    if wound.precision:
        damage += roll.total(wound.precision)
        roll.say("  plus {}, rolling {roll} = {}", wound.precision, damage)
    return damage


def roll_through(roll: Roll, wound: Wound) -> int:
    """The damage that gets through the armor."""
    if wound.harmless:
        roll.say("  a whip does nothing against armor")
        return 0
    damage = roll.part(roll_damage, wound) if wound.armor_dice else roll_damage(roll, wound)
    spillover, protection = wound.layers[0]
    if wound.armor_dice:
        spillover, protection = wound.layers[roll.total(wound.armor_dice) - wound.armor_dice.lowest]
        roll.say("  the armor rolls {}: {roll}", wound.armor_dice)
    through = max(damage + spillover - protection, 0) * (100 - wound.share) // 100
    roll.say(tell.armor, damage, spillover, protection, wound.share, through)
    return through


def wear(wound: Wound, through: int) -> tuple[tuple[str, int], ...]:
    if wound.wear is None or not through or through + wound.wear <= 0:
        return ()
    return ((WEAR[1 - wound.by], through + wound.wear),)


def injure(roll: Roll, wound: Wound, through: int) -> Effect:
    """What the damage through does to the body."""
    damage = max((through // 2 if wound.halved else through) - wound.reduction, 0)
    roll.say(tell.body, through, wound.halved, wound.reduction, damage)
    if wound.energy:
        damage += roll.total(wound.energy)
        roll.say("  plus {} energy, rolling {roll} = {}", wound.energy, damage)
    if damage < wound.least:
        damage = wound.least
        roll.say("  a hit deals at least {}", damage)
    effect = (
        hit(wound.by, damage, wound.critical) if wound.is_attack else Effect(wound.by, None, damage)
    )
    if wound.save is not None and damage >= MASSIVE_DAMAGE:
        saved = roll.test(20, hits, wound.save, MASSIVE_SAVE)
        roll.say(tell.massive_damage, wound.save, saved)
        if not saved:
            return effect._replace(resets=((HEALTH[1 - wound.by], DEAD_AT),))
    return effect


def deal(roll: Roll, wound: Wound) -> Effect:
    """A hit, from the damage roll to the hit points lost."""
    many_dice = wound.precision or wound.armor_dice or wound.energy
    through = roll.part(roll_through, wound) if many_dice else roll_through(roll, wound)
    effect = injure(roll, wound, through)
    if worn := wear(wound, through):
        roll.say("  the armor takes {} wear", worn[0][1])
        return effect._replace(changes=worn)
    return effect


def land(roll: Roll, by: int, result: Result, wounds: tuple[Wound, Wound] | None) -> Effect:
    """What comes of an attack roll."""
    if result == Result.MISS:
        return miss(by)
    if result == Result.DEFLECTED:
        return Effect(by, Outcome.DEFLECTED)
    return roll.effect(deal, wounds[result == Result.CRITICAL]) if wounds else hit(by, 0)


def plain_attack(roll: Roll, by: int, aim: Aim, wounds: tuple[Wound, Wound] | None) -> Effect:
    """A whole attack, with no shield to deflect it."""
    result, _ = roll.part(roll_attack, aim, None)
    return land(roll, by, result, wounds)


def drain(roll: Roll, wound: Wound) -> Effect:
    """A hit on armor that has points left. What overdraws them injures in the next step."""
    through = roll.part(roll_through, wound)
    roll.say("  the armor's points take {}", through)
    return Effect(wound.by, changes=((POINTS[1 - wound.by], -through), *wear(wound, through)))
