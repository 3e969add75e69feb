"""A creature's effects and spells as the rulebook takes them, and those that it cannot play."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path

from sim.systems.games.fifth.effects import TAKE_OUT, Casting, Effect

RIDES = ("hit", "second hit", "charge")
MOST_RIDERS = 2  # on one attack
# Of an effect's conditions, the first of these is the one that the others end with.
TIES = ("swallowed", "grappled", "poisoned", "charmed", "restrained")
_WORSENS = {"petrified", "paralyzed", "unconscious"}
_TERMS = ("save", "dc", "until", "turns", "repeats", "if_hurt", "worsens")


def sort_effects(
    effects: Iterable[Effect], spells: Collection[str], routine: float
) -> tuple[list[Effect], dict[str, bool]]:
    """Those that are played; and of the rest each name, and whether it decides fights.

    `routine` is the damage of a turn in which everything hits.
    """
    played, left, riders = list[Effect](), dict[str, bool](), Counter[str]()
    terms: dict[str, tuple[object, ...]] = {}
    for effect in effects:
        riders[effect.attack] += effect.when in RIDES
        if effect.casts and effect.casts not in spells:
            if effect.when == "legendary" and effect.casts == "a cantrip" and spells:
                played.append(effect)
            elif effect.when != "action":  # any caster's action casts a spell
                left.setdefault(effect.name, False)
        elif effect.when in RIDES and riders[effect.attack] > MOST_RIDERS:
            damage = sum(rider.dice.mean for rider in (*effect.damage, *effect.ongoing))
            decides = bool(effect.gives & TAKE_OUT) or damage > max(routine, 10)
            left[f"the effect of its {effect.name}"] = decides
        else:
            played.append(effect)
            if "exhaustion" in effect.gives or effect.worsens - _WORSENS:
                left[f"part of its {effect.name}"] = bool(effect.worsens - _WORSENS & TAKE_OUT)
            if effect.casts and effect.when in ("multiattack", "bonus action"):
                left[f"{effect.casts} beside its attacks"] = False
            own = tuple(getattr(effect, name) for name in _TERMS)
            if lead(effect) not in ("", "prone") and terms.setdefault(lead(effect), own) != own:
                left[f"how its {effect.name} ends"] = False
    return played, left


def lead(effect: Effect) -> str:
    given = sorted(effect.conditions or effect.badly, key=lambda name: name == "prone")
    found = (*(name for name in TIES if name in given), *given, "ongoing" * bool(effect.ongoing))
    return found[0]


def unplayed_spells(casting: Casting, played: Sequence[str]) -> dict[str, bool]:
    """A caster lacks "spells" if under half of those that decide fights are played."""
    known = {*casting.spells, *casting.innate}
    major = known - _minor_spells()
    missing = major.difference(played)
    if len(missing) > len(major) / 2:
        return {"spells": True}
    minor = ["minor magic"] * bool((known - major).difference(played))
    return dict.fromkeys((*sorted(missing), *minor), False)


@cache
def _minor_spells() -> frozenset[str]:
    text = (Path(__file__).parent / "data" / "minor_spells.txt").read_text("utf-8")
    return frozenset(re.split(r",\s", text.partition("\n")[2].strip()))
