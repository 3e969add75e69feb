"""The weapons, armor and creatures of the System Reference Document."""

from __future__ import annotations

import tomllib
from importlib.resources import files
from typing import Any

from sim.systems.games.d20.gear import Armor, Weapon
from sim.systems.keys.armory import GearKind


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "data" / f"{name}.toml").read_text("utf-8"))


SHELVES = {
    "weapons": GearKind(
        Weapon, {name: {"sized": True} | keys for name, keys in _read("weapons").items()}
    ),
    "armor": GearKind(Armor, _read("armor")),
}
CREATURES = _read("creatures")
