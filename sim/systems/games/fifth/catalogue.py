"""The weapons, armor and creatures of the System Reference Document 5.1."""

from __future__ import annotations

import json
import tomllib
from pathlib import Path

from sim.systems.games.fifth.gear import Armor, Weapon
from sim.systems.keys.armory import GearKind

_DATA = Path(__file__).parent / "data"
_GEAR = tomllib.loads((_DATA / "gear.toml").read_text("utf-8"))

SHELVES = {"weapons": GearKind(Weapon, _GEAR["weapons"]), "armor": GearKind(Armor, _GEAR["armor"])}
CREATURES = json.loads((_DATA / "creatures.json").read_bytes())  # TOML would slow every start
