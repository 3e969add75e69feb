"""The creatures' data that the rulebook does not play, and so has to be owned up to."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import get_args

from sim.systems.games.fifth.effects import CONDITIONS, TAKE_OUT, Creature, Effect, When

# Triggers, conditions, and keys of an effect or a creature.
UNPLAYED = {
    *get_args(When),
    *CONDITIONS,
    *("legendary_resistance", "parry", "save_advantage"),
}
PLAYED_SPELLS: frozenset[str] = frozenset()


def is_played(effect: Effect) -> bool:
    return UNPLAYED.isdisjoint({effect.when, *effect.gives, *effect.model_fields_set})


def unplayed(creature: Creature, effects: Iterable[Effect], routine: float) -> dict[str, bool]:
    """Each name, and whether it decides fights. `routine` is the damage of a turn that all hits."""
    found: dict[str, bool] = {}
    if casting := creature.casting:
        known = {*casting.spells, *casting.innate}
        major = known - _minor_spells()
        if len(major - PLAYED_SPELLS) > len(major) / 2:
            found["spells"] = True
        else:
            found |= dict.fromkeys(sorted(major - PLAYED_SPELLS), False)
            found |= {"minor magic": False} if known - major - PLAYED_SPELLS else {}
    for effect in (effect for effect in effects if not is_played(effect)):
        damage = sum(rider.dice.mean for rider in (*effect.damage, *effect.ongoing))
        decides = bool(effect.gives & TAKE_OUT or effect.casts or effect.when == "legendary")
        decides |= damage * min(effect.targets, 2) > max(routine, 10)
        name = "legendary actions" if effect.when == "legendary" in UNPLAYED else _title(effect)
        found[name] = decides or found.get(name, False)
    for name in Creature.model_fields:
        if name in UNPLAYED and name in creature.model_fields_set:
            found[name.replace("_", " ")] = False
    return found


def _title(effect: Effect) -> str:
    if effect.when not in ("hit", "second hit"):
        return effect.name
    gives = f" ({' and '.join(sorted(effect.gives))})" * bool(effect.gives)
    return f"the effect of its {effect.name}{gives}"


@cache
def _minor_spells() -> frozenset[str]:
    text = (Path(__file__).parent / "data" / "minor_spells.txt").read_text("utf-8")
    return frozenset(re.split(r",\s", text.partition("\n")[2].strip()))
