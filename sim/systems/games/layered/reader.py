"""How the layered rulebook's fighters and gear are read."""

from __future__ import annotations

import tomllib
from importlib.resources import files
from typing import Any

from sim.dice import Dice
from sim.systems.book.common import Ask, Reader
from sim.systems.games.layered.fighter import Fighter
from sim.systems.games.layered.gear import (
    BAD_PROPERTIES,
    DAMAGE_TYPES,
    DR_ORDER,
    SLOTS,
    Material,
    Piece,
    Shield,
    Weapon,
)
from sim.systems.keys.armory import GearKind, Item

_CATALOGUE = tomllib.loads((files(__package__) / "data" / "catalogue.toml").read_text("utf-8"))
_ITEMS: dict[str, type[Item]] = {
    "weapons": Weapon,
    "armor": Piece,
    "shields": Shield,
    "materials": Material,
}


def _describe(shelf: str, item: Any, ask: Ask) -> dict[str, Any]:
    if isinstance(item, Piece):
        properties = [name.title() for name in BAD_PROPERTIES if item.has(name)]
        properties += [f"Deflecting {item.deflecting}"] * bool(item.deflecting)
        return {
            "slot": " or ".join(SLOTS[place] for place in item.places),
            "type": item.type,
            **{kind: item.dr(kind) for kind in DR_ORDER},
            "properties": ", ".join(properties),
        }
    if isinstance(item, Weapon):
        return {
            **{kind: str(item.damage.get(kind, "")) for kind in DAMAGE_TYPES},
            "armor_piercing": item.armor_piercing,
            "properties": "auxiliary" * item.auxiliary + "two-handed" * item.two_handed,
        }
    if isinstance(item, Shield):
        return {"deflecting": item.deflecting, "cover": item.cover}
    effects = ["buys one shift, of layer or type"] * item.light
    effects += [f"a bash adds {item.bash_damage} against {item.against}"] * bool(item.against)
    return {"effect": "; ".join(effects)}


READER = Reader(
    Fighter,
    {shelf: GearKind(item, _CATALOGUE[shelf]) for shelf, item in _ITEMS.items()},
    _CATALOGUE["fighters"],
    {"weapon": Weapon.model_construct(slashing=Dice())},
    _describe,
)
