"""Ready gear and fighters.

The text leaves vitality, damage and armor to a rulebook that we do not have, so each such figure
here is a stand-in, and is marked as one wherever it is shown.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sim.systems.games.d100.gear import Armor, Maneuver, Weapon
from sim.systems.keys.armory import GearKind
from sim.systems.keys.model import Raw

_WEAPONS: dict[str, Raw] = {
    "dagger": {"damage": "1d6"},
    "sword": {"damage": "1d6+2"},
    "greatsword": {"damage": "2d6+1", "two_handed": True},
    "javelin": {"damage": "1d6+1", "thrown": True},
    "bow": {"damage": "1d6+2", "missile": True, "two_handed": True},
}
_ARMOR: dict[str, Raw] = {
    "light": {"head": 1, "torso": 2, "arms": 1, "legs": 1},
    "medium": {"head": 3, "torso": 4, "arms": 3, "legs": 2},
    "heavy": {"head": 5, "torso": 6, "arms": 5, "legs": 4},
}


def _marked(items: Mapping[str, Raw]) -> dict[str, Raw]:
    return {name: {**keys, "stand_in": True} for name, keys in items.items()}


def _fighter(vitality: int, damage_bonus: int, **keys: Any) -> Raw:
    stand_ins = {"vitality": vitality, "damage_bonus": damage_bonus}
    return {**stand_ins, **keys, "stand_ins": list(stand_ins)}


SHELVES = {
    "weapons": GearKind(Weapon, _marked(_WEAPONS)),
    "armor": GearKind(Armor, _marked(_ARMOR)),
    "maneuvers": GearKind(Maneuver),
}
CREATURES = {
    "peasant": _fighter(
        16, 1, senses=15, dexterity=15, agility=15, weapon_skill=1, weapon="dagger"
    ),
    "brawler": _fighter(24, 4, senses=18, brawl_skill=4, dodge_skill=1),
    "bandit": _fighter(18, 2, weapon_skill=2, dodge_skill=1, weapon="sword", armor="light"),
    "archer": _fighter(
        18, 1, senses=35, weapon_skill=3, dodge_skill=2, weapon="bow", armor="light"
    ),
    "soldier": _fighter(20, 3, weapon_skill=3, weapon="sword", armor="medium"),
    "duelist": _fighter(
        20, 2, senses=32, dexterity=35, weapon_skill=4, weapon="sword", off_hand="dagger"
    ),
    "knight": _fighter(24, 3, weapon_skill=4, weapon="sword", shield=True, armor="heavy"),
    "witcher": _fighter(
        24,
        4,
        senses=45,
        dexterity=38,
        agility=38,
        weapon_skill=4,
        dodge_skill=4,
        weapon="sword",
        armor="light",
    ),
}
