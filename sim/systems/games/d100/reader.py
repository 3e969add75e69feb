"""How the d100 rulebook's fighters and gear are read."""

from __future__ import annotations

from typing import Any

from sim.systems.book.common import Ask, Reader
from sim.systems.games.d100.fighter import Fighter
from sim.systems.games.d100.gear import Armor, Maneuver, Weapon
from sim.systems.keys.armory import GearKind


def _describe(shelf: str, item: Weapon | Armor, ask: Ask) -> dict[str, Any]:
    figures = {"figures": "stand-in" * item.stand_in}
    if isinstance(item, Armor):
        return item.points | figures
    return {"damage": str(item.damage), "kind": ", ".join(item.groups())} | figures


READER = Reader(
    Fighter,
    {"weapons": GearKind(Weapon), "armor": GearKind(Armor), "maneuvers": GearKind(Maneuver)},
    example={"vitality": 1},
    describe=_describe,
)
