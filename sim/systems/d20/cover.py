"""Penetration, and what it leaves of a target's armor."""

from __future__ import annotations

from math import ceil
from typing import NamedTuple

from sim.dice import Dice
from sim.systems.d20.fighter import Fighter
from sim.systems.d20.gear import Armor, Protection, Share, Weapon
from sim.systems.d20.options import Rules

_BY_HANDLING = {"light": 1, "one-handed": 2, "two-handed": 3, "ranged": 2}


class Cover(NamedTuple):
    """What stands between one weapon and one target."""

    defense: int  # makes the target harder to hit
    protection: int  # comes off the damage
    surplus: int  # penetration that met no armor


def base_penetration(weapon: Weapon, dice: Dice, rules: Rules) -> int | None:
    """The weapon's own penetration, or None if it has none for anything to add to."""
    if rules.penetration == "none":
        return None
    if weapon.penetration is not None and not (weapon.melee_penetration and weapon.ranged):
        return weapon.penetration
    if rules.penetration == "listed":
        return None
    if weapon.soft and not rules.whips_penetrate:
        return None
    match rules.universal_formula:
        case "highest":
            base = ceil(dice.highest / 4)
        case "mean":
            base = int(dice.mean / 3) + 1
        case "handling":
            base = _BY_HANDLING[weapon.handling]
        case "multiplier":
            base = 3
    by_type = max((getattr(rules.type_penetration, kind) for kind in weapon.type), default=0)
    return base + weapon.critical.multiplier - 2 + by_type


def penetration(weapon: Weapon, dice: Dice, enhancement: int, bonus: int, rules: Rules) -> int:
    """`bonus` is the wielder's own, less one for each full range increment."""
    base = base_penetration(weapon, dice, rules)
    if base is None:
        magic = rules.penetration == "listed" and rules.magic_penetrates and enhancement
        if not magic or weapon.soft:
            return 0
    return max((base or 0) + enhancement + rules.keen_penetration * weapon.keen + bonus, 0)


def written_protection(armor: Armor | None, kind: str) -> Protection:
    return armor.protection[kind] if armor and armor.protection else 0


def worn_down(value: int, damaged: bool, rules: Rules) -> int:
    return value if not damaged else value // 2 if rules.wear_effect == "halved" else 0


def slips_between_bones(weapon: Weapon, target: Fighter) -> bool:
    return "fleshless" in target.traits and "bludgeoning" not in weapon.type


def cover(
    target: Fighter,
    weapon: Weapon,
    kind: str,
    piercing: int,
    rules: Rules,
    damaged: bool,
    rolled: int = 0,
) -> Cover:
    """`kind` is the damage type, and `rolled` the roll of the armor's dice, if it has any."""

    def eaten(layer: int) -> int:
        nonlocal piercing
        spent = min(piercing, layer)
        piercing -= spent
        return layer - spent

    armor, shield = target.armor, target.shield
    defense = protection = worn = magic = 0
    if shield and rules.shield_model == "protection":
        worn, magic = eaten(shield.bonus), eaten(target.magic(shield))
    if armor and armor.as_written:
        written = written_protection(armor, kind)
        defense = armor.defense[kind] if armor.defense else 0
        protection = written if isinstance(written, int) else rolled
        if rules.armor_model == "protection" and not isinstance(written, Share):
            protection += target.magic(armor)
        else:
            defense += target.magic(armor)
        defense = worn_down(defense, damaged, rules)
        protection = eaten(worn_down(protection, damaged, rules))
    elif armor:
        plain = worn_down(armor.bonus, damaged, rules)
        whole = worn_down(armor.bonus + target.magic(armor), damaged, rules)
        worn += eaten(plain)
        magic += eaten(whole - plain)
    if slips_between_bones(weapon, target):
        piercing //= 2
    natural = eaten(target.natural_armor)
    protection += eaten(target.protection_bonus)

    left = worn + magic + natural
    match rules.armor_model:
        case "ac":
            subtracted = 0
        case "protection":
            subtracted = left
        case "hybrid":
            subtracted = worn // 2 + natural // 5
    return Cover(defense + left - subtracted, protection + subtracted, piercing)
