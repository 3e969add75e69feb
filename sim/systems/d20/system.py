"""The d20 system, as scenarios see it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sim.systems.base import System
from sim.systems.d20.catalogue import CREATURES, SHELVES
from sim.systems.d20.cover import base_penetration
from sim.systems.d20.fighter import Fighter
from sim.systems.d20.gear import Weapon
from sim.systems.d20.options import Matchup, Rules
from sim.systems.d20.setup import duel

if TYPE_CHECKING:
    from sim.systems.sheets import SheetReader


def _describe(shelf: str, item: Any) -> dict[str, Any]:
    if not isinstance(item, Weapon):
        names = ("kind", "bonus", "max_dex", "hardness", "price")
        return {name: getattr(item, name) for name in names}
    return {
        "category": item.category,
        "handling": item.handling,
        "damage": str(item.damage),
        "critical": str(item.critical),
        "type": "/".join(sorted(kind[0].upper() for kind in item.type)),
        "range": item.range,
        "price": item.price,
        "listed": base_penetration(item, item.damage, Rules(penetration="listed")),
        "universal": base_penetration(item, item.damage, Rules(penetration="universal")),
    }


def _layouts() -> dict[str, SheetReader]:
    from sim.systems.d20.sheets.gear_tables import ARMOR_TABLES, WEAPON_TABLES
    from sim.systems.d20.sheets.stat_block import STAT_BLOCKS

    return {"fighters": STAT_BLOCKS, "weapons": WEAPON_TABLES, "armor": ARMOR_TABLES}


SYSTEM = System(
    name="d20",
    title="D&D 3.5 with optional armor rules",
    credit=(
        'Armor rules by Mateusz "Zsu-Et-Am" Kominiarczuk, "Opancerzenie - zasady opcjonalne". Base '
        "rules, gear and creatures from the System Reference Document 3.5 and Unearthed Arcana "
        "(Wizards of the Coast, Open Game License 1.0a)."
    ),
    rules=Rules,
    fighter=Fighter,
    matchup=Matchup,
    game=duel,
    shelves=SHELVES,
    creatures=CREATURES,
    describe=_describe,
    layouts=_layouts,
    simplifications=(
        "Everyone is proficient, fights to the end, and is out at 0 hit points; nonlethal damage "
        "counts as lethal.",
        "There is no grid, reach, flanking or attack of opportunity, and a shooter stands still.",
        "A double weapon strikes with its first end only.",
    ),
)
