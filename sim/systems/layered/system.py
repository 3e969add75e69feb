"""The layered system, as scenarios see it."""

from __future__ import annotations

import tomllib
from importlib.resources import files
from typing import Any

from sim.systems.armory import Item, Shelf
from sim.systems.base import System
from sim.systems.layered.fighter import Fighter
from sim.systems.layered.gear import (
    BAD_PROPERTIES,
    DAMAGE_TYPES,
    DR_ORDER,
    SLOTS,
    Material,
    Piece,
    Shield,
    Weapon,
)
from sim.systems.layered.options import Matchup, Rules
from sim.systems.layered.setup import duel

_CATALOGUE = tomllib.loads((files(__package__) / "data" / "catalogue.toml").read_text("utf-8"))
_ITEMS: dict[str, type[Item]] = {
    "weapons": Weapon,
    "armor": Piece,
    "shields": Shield,
    "materials": Material,
}


def _describe(shelf: str, item: Any) -> dict[str, Any]:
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


SYSTEM = System(
    name="layered",
    title="Dedrel's layered armor",
    credit=(
        "Armor, materials and shields from the role-playing game Dedrel. The attack roll, "
        "defenses, hit points, wounds, cover and weapons use figures from its public Foundry "
        "module (Cyber-Teo/dedrel-system, an alpha)."
    ),
    rules=Rules,
    fighter=Fighter,
    matchup=Matchup,
    game=duel,
    shelves={shelf: Shelf(item, _CATALOGUE[shelf]) for shelf, item in _ITEMS.items()},
    creatures=_CATALOGUE["fighters"],
    describe=_describe,
    simplifications=(
        "The game's action points are not modelled: each turn has one attack, and guarding or "
        "hiding behind a shield costs nothing.",
        "Where two damage types are equally good, the attacker takes slashing before piercing "
        "before bludgeoning.",
        "A bash gains nothing from specialization or the weapon's armor piercing, and its "
        "material's dice are bludgeoning damage like the rest.",
        "There is no distance or movement, so Stealth and speed penalties are reported but decide "
        "no duel; an off-hand weapon only adds to Block.",
        "Elemental damage, saving throws, aimed injuries and the enchantment slots of gear are "
        "left out.",
        "The ready fighters are examples made for this simulator, not characters from the game.",
    ),
)
