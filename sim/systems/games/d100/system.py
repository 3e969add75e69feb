"""The d100 system, as scenarios see it."""

from __future__ import annotations

from typing import Any

from sim.systems.base import System
from sim.systems.games.d100.catalogue import CREATURES, SHELVES
from sim.systems.games.d100.fighter import Fighter
from sim.systems.games.d100.gear import Armor, Weapon
from sim.systems.games.d100.options import Matchup, Rules
from sim.systems.games.d100.setup import duel


def _describe(shelf: str, item: Weapon | Armor) -> dict[str, Any]:
    figures = {"figures": "stand-in" * item.stand_in}
    if isinstance(item, Armor):
        return item.points | figures
    return {"damage": str(item.damage), "kind": ", ".join(item.groups())} | figures


SYSTEM = System(
    name="d100",
    title="Percentile rules for Wiedźmin: Gra Wyobraźni",
    credit=(
        'Rules by Maciej Winnicki, "Nü Mekanikz". His text leaves vitality, damage, armor and '
        "maneuvers to the game's rulebook: every such figure that comes with sim is a stand-in."
    ),
    rules=Rules,
    fighter=Fighter,
    matchup=Matchup,
    game=duel,
    shelves=SHELVES,
    creatures=CREATURES,
    describe=_describe,
    simplifications=(
        "A fighter keeps one tactic, stance and aim, fights to the end, and is out at 0 vitality.",
        "Armor only takes points off damage: it has no weight or price, and does not wear.",
        "There is no distance, reloading or ammunition: a shooter is in reach from round 1, and "
        "shoots with every attack action.",
        "A fighter has one maneuver, which changes only a parry or dodge, and uses it until the "
        "combat points run out.",
    ),
)
