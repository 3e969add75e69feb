"""Quick characters: a standard build for each class and level.

Each starts with 16 in the class's ability and 14 in Constitution, and raises them in that order (a
paladin's Charisma and a monk's Wisdom come second). Hit points are the die's maximum at level 1 and
its fixed value after. Gear by level is an assumption; any key given beside `class` replaces it.
"""

from __future__ import annotations

from typing import Any, Literal, get_args

from sim.systems.base import STAND_IN, STANDARD_BUILD
from sim.systems.games.character import modifier

Class = Literal["barbarian", "rogue", "paladin", "ranger", "monk", "cleric", "wizard", "fighter"]
CLASSES: tuple[str, ...] = get_args(Class)
# What is left out, and the level at which the class gains it.
_LEFT_OUT = {
    "fighter": {"Indomitable": 9, "Survivor": 18},
    "barbarian": {
        "Frenzy": 3,
        "Intimidating Presence": 10,
        "Relentless Rage": 11,
        "Retaliation": 14,
    },
    "rogue": {"Cunning Action": 2, "Thief's Reflexes": 17, "Stroke of Luck": 20},
    "paladin": {"Lay on Hands": 1, "spells": 2, "the oath": 3, "the aura's help to allies": 6},
    "ranger": {
        "spells but Hunter's Mark": 2,
        "the Hunter's features past Colossus Slayer": 7,
        "Foe Slayer": 20,
    },
    "monk": {
        "Patient Defense": 2,
        "Deflect Missiles": 3,
        "the tradition": 3,
        "Stunning Strike": 5,
        "Diamond Soul's reroll": 14,
        "Empty Body": 18,
    },
}
_STAND_INS = {
    "cleric": "one cantrip and one healing spell",
    "wizard": "Mage Armor, one cantrip and one area spell",
}
# The levels at which a paladin gains a spell slot of 1st to 5th level.
_SLOTS = ((2, 2, 3, 5), (5, 5, 7), (9, 9, 11), (13, 15, 17), (17, 19))


def standard_build(name: str, level: int) -> dict[str, Any]:
    return {"proficiency": _proficiency(level)} | _BUILDS[name](level)


def class_remarks(name: str, level: int) -> list[str]:
    if name in _STAND_INS:
        return [STANDARD_BUILD, f"a {STAND_IN} for the class: {_STAND_INS[name]}"]
    missing = _gained(level, _LEFT_OUT[name])
    return [STANDARD_BUILD, *[f"left out: {', '.join(missing)}"] * bool(missing)]


def _proficiency(level: int) -> int:
    return 2 + (level - 1) // 4


def _reached(level: int, *levels: int) -> int:
    return sum(level >= one for one in levels)


def _gained(level: int, at: dict[str, int]) -> list[str]:
    return [name for name, first in at.items() if level >= first]


def _body(
    level: int, die: int, best: str, second: str, saves: str, *more_raises: int
) -> dict[str, Any]:
    scores = {best: 16, second: 14, "con": 14}
    for _ in range(_reached(level, 4, 8, 12, 16, 19, *more_raises)):
        if lagging := next((name for name, score in scores.items() if score < 20), None):
            scores[lagging] += 2
    hp = die + (level - 1) * (die // 2 + 1) + level * modifier(scores["con"])
    return scores | {"hp": hp, "good_saves": saves}


def _warrior(level: int) -> dict[str, Any]:
    return {"extra_attacks": _reached(level, 5), "weapon_magic": _reached(level, 5, 11, 17)}


def _knight(level: int) -> dict[str, Any]:
    armor = ("chain mail", "splint", "plate")[_reached(level, 3, 5)]
    return _warrior(level) | {"weapon": "longsword", "armor": armor, "shield": "shield"}


def _leather(level: int) -> str:
    return "leather" if level < 2 else "studded leather"


def _fighter(level: int) -> dict[str, Any]:
    return {
        **_body(level, 10, "str", "con", "str, con", 6, 14) | _knight(level),
        "style": _gained(level, {"dueling": 1, "defense": 10}),
        "extra_attacks": _reached(level, 5, 11, 20),
        "critical_on": 20 - _reached(level, 3, 15),
        "initiative_bonus": (_proficiency(level) + 1) // 2 * (level >= 7),  # Remarkable Athlete
        "second_wind": f"1d10+{level}",
        "action_surges": _reached(level, 2, 17),
    }


def _barbarian(level: int) -> dict[str, Any]:
    body = _body(level, 12, "str", "con", "str, con")
    if level == 20:
        body |= {"str": body["str"] + 4, "con": body["con"] + 4, "hp": body["hp"] + 2 * level}
    return {
        **body | _warrior(level),
        "dex": 14,
        "weapon": "greataxe",
        "unarmored_defense": "con",
        "rage": 2 + _reached(level, 9, 16),
        "brutal_critical": _reached(level, 9, 13, 17),
        "traits": _gained(level, {"reckless": 2, "danger sense": 2, "feral instinct": 7}),
    }


def _rogue(level: int) -> dict[str, Any]:
    return {
        **_body(level, 8, "dex", "con", "dex, int" + ", wis" * (level >= 15), 10) | _warrior(level),
        "extra_attacks": 0,
        "weapon": "rapier",
        "armor": _leather(level),
        "sneak_attack": f"{(level + 1) // 2}d6",
        "traits": _gained(level, {"uncanny dodge": 5, "evasion": 7, "elusive": 18}),
    }


def _paladin(level: int) -> dict[str, Any]:
    return {
        **_body(level, 10, "str", "cha", "wis, cha") | _knight(level),
        "style": _gained(level, {"dueling": 2}),
        "spell_slots": [
            slot for slot, at in enumerate(_SLOTS, 1) for _ in range(_reached(level, *at))
        ],
        "traits": _gained(level, {"aura of protection": 6, "improved divine smite": 11}),
    }


def _ranger(level: int) -> dict[str, Any]:
    return {
        **_body(level, 10, "dex", "con", "str, dex") | _warrior(level),
        "weapon": "longbow",
        "armor": _leather(level),
        "style": _gained(level, {"archery": 2}),
        "hunters_mark": "1d6" if level >= 2 else 0,
        "traits": _gained(level, {"colossus slayer": 3}),
    }


def _monk(level: int) -> dict[str, Any]:
    saves = "str, dex" + ", con, int, wis, cha" * (level >= 14)
    return {
        **_body(level, 8, "dex", "wis", saves) | _warrior(level),
        "weapon": "quarterstaff",
        "grip": "two-handed",
        "unarmored_defense": "wis",
        "martial_arts": f"1d{4 + 2 * _reached(level, 5, 11, 17)}",
        "ki": level * (level >= 2),
        "immunities": _gained(level, {"poison": 10}),
        "traits": _gained(level, {"ki-empowered strikes": 6, "evasion": 7}),
    }


def _spell(name: str, dice: str, kind: str, ability: str, **more: Any) -> dict[str, Any]:
    keys = {"name": name, "damage": dice, "type": kind, "ability": ability}
    return keys | {"category": "spell", "handling": "ranged", **more}


def _cantrip(level: int, die: int) -> str:
    return f"{1 + _reached(level, 5, 11, 17)}d{die}"


def _best_slot(level: int) -> int:
    """The highest, of those that a caster has two or so of."""
    return min((level + 1) // 2, 5)


def _cleric(level: int) -> dict[str, Any]:
    body = _body(level, 8, "wis", "con", "wis, cha")
    return {
        **body,
        "dex": 14,
        "weapon": _spell(
            "sacred flame", _cantrip(level, 8), "radiant", "wis", save="dex", half=False
        ),
        "armor": "scale mail" if level < 5 else "half plate",
        "shield": "shield",
        "heal": {
            "amount": f"{_best_slot(level)}d8+{modifier(body['wis'])}",
            "uses": 2,
            "below": 0.25,
        },
    }


def _wizard(level: int) -> dict[str, Any]:
    slot = _best_slot(level)
    name, dice, targets = ("burning hands", slot + 2, 2) if slot < 3 else ("fireball", slot + 5, 4)
    return {
        **_body(level, 6, "int", "con", "int, wis"),
        "dex": 14,
        "mage_armor": True,
        "weapon": _spell("fire bolt", _cantrip(level, 10), "fire", "int"),
        "area": _spell(name, f"{dice}d6", "fire", "int", save="dex", targets=targets, uses=2),
    }


_BUILDS = {
    "fighter": _fighter,
    "barbarian": _barbarian,
    "rogue": _rogue,
    "paladin": _paladin,
    "ranger": _ranger,
    "monk": _monk,
    "cleric": _cleric,
    "wizard": _wizard,
}
