"""Quick characters: a standard build for each class and level.

Ability scores are the elite array (the warrior's the non-elite one), with every fourth level's
point in the best. Hit points are the die's maximum at level 1 and its mean after. The source has no
table of gear by level, so the gear is an assumption; any key given beside `class` replaces it.
"""

from __future__ import annotations

from typing import Any

CLASSES = ("fighter", "barbarian", "rogue", "warrior", "cleric", "wizard")
# Spellcasters are cut down to one job each, so that an ordinary party can be written.
STAND_INS = {
    "cleric": "a cure, cast three times a fight from any distance",
    "wizard": "mage armor and one blast of fire, cast twice a fight",
}


def standard_build(name: str, level: int) -> dict[str, Any]:
    magic = level // 4
    common = {
        "bab": level,
        "weapon_magic": magic,
        "armor_magic": magic,
        "defense_bonus": level // 6,  # a ring of protection
        "natural_armor": level // 8,  # an amulet
    }
    return common | _BUILDS[name](level)


def _health(level: int, die: int, con: int, good_fortitude: bool = True) -> dict[str, int]:
    return {
        "hp": die + (level - 1) * (die + 1) // 2 + con * level,
        "fortitude": con + (2 + level // 2 if good_fortitude else level // 3),
    }


def _feats(level: int, gained_at: dict[str, int]) -> list[str]:
    return [feat for feat, first in gained_at.items() if level >= first]


def _best_ability(level: int) -> int:
    return 15 + level // 4 + 2 * (level // 6)  # with a belt or gloves of +2, +4 and +6


def _modifier(level: int) -> int:
    return (_best_ability(level) - 10) // 2


def _fighter(level: int) -> dict[str, Any]:
    feats = {"weapon focus": 1, "improved initiative": 2, "weapon specialization": 4, "dodge": 6}
    return _health(level, 10, con=2) | {
        "str": _best_ability(level),
        "dex": 13,
        "weapon": "longsword",
        "armor": "scale mail" if level < 2 else "banded mail" if level < 4 else "full plate",
        "shield": "heavy steel shield",
        "feats": _feats(level, feats | {"improved critical": 8}),
    }


def _barbarian(level: int) -> dict[str, Any]:
    rage = 4 if level < 11 else 6 if level < 20 else 8  # for the whole duel
    return _health(level, 12, con=2 + rage // 2) | {
        "str": _best_ability(level) + rage,
        "dex": 13,
        "speed": 40,
        "weapon": "greataxe",
        "armor": "studded leather" if level < 2 else "chain shirt" if level < 4 else "breastplate",
        "defense_bonus": level // 6 - 2,
        "feats": _feats(
            level, {"weapon focus": 1, "improved initiative": 6, "improved critical": 9}
        ),
        "traits": _feats(level, {"uncanny dodge": 2}),
        "dr": f"{(level - 4) // 3}/-" if level >= 7 else "none",
    }


def _rogue(level: int) -> dict[str, Any]:
    feats = {"improved initiative": 1, "weapon finesse": 3, "dodge": 6, "weapon focus": 9}
    return _health(level, 6, con=1, good_fortitude=False) | {
        "bab": level * 3 // 4,
        "str": 12,
        "dex": _best_ability(level),
        "weapon": "rapier",
        "armor": "leather" if level < 2 else "studded leather",
        "feats": _feats(level, feats | {"improved critical": 12}),
        "traits": _feats(level, {"evasion": 2, "uncanny dodge": 4}),
        "reflex": 2 + level // 2 + _modifier(level),
        "sneak_attack": f"{(level + 1) // 2}d6",
    }


def _warrior(level: int) -> dict[str, Any]:
    return {
        "hp": level * 9 // 2 + level,  # no maximum die at level 1
        "fortitude": 3 + level // 2,
        "str": 13 + level // 4,
        "dex": 11,
        "weapon": "longsword",
        "armor": "scale mail" if level < 4 else "banded mail" if level < 8 else "full plate",
        "shield": "heavy wooden shield",
        "feats": ["weapon focus"],
        "weapon_magic": level // 7,
        "armor_magic": level // 7,
        "defense_bonus": 0,
        "natural_armor": 0,
    }


def _cleric(level: int) -> dict[str, Any]:
    dice = min((level + 1) // 2, 4)  # cure light, moderate, serious or critical wounds
    return _health(level, 8, con=2) | {
        "bab": level * 3 // 4,
        "str": 13,
        "reflex": level // 3,
        "weapon": "heavy mace",
        "armor": "scale mail" if level < 2 else "banded mail" if level < 4 else "full plate",
        "shield": "heavy wooden shield",
        "heal": {"amount": f"{dice}d8+{level}", "uses": 3, "below": 0.25},
    }


def _wizard(level: int) -> dict[str, Any]:
    if level < 5:
        name, spell_level, damage, targets = "burning hands", 1, f"{level}d4", 2
    else:
        name, spell_level, damage, targets = "fireball", 3, f"{min(level, 10)}d6", 4
    blast = {"name": name, "damage": damage, "energy": "fire", "targets": targets, "uses": 2}
    return _health(level, 4, con=1, good_fortitude=False) | {
        "bab": level // 2,
        "str": 8,
        "dex": 14,
        "reflex": level // 3 + 2,
        "weapon": "light crossbow",
        "area": blast | {"save_dc": 10 + spell_level + _modifier(level)},
        "mage_armor": True,
        "feats": ["improved initiative"],
    }


_BUILDS = dict(
    zip(CLASSES, (_fighter, _barbarian, _rogue, _warrior, _cleric, _wizard), strict=True)
)
