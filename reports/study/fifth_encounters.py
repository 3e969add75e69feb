"""Fifth edition: the encounters and armor rules that every party of the study is put through."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import sim
from reports.study.running import HOW, row
from reports.study.words import Figure

TIERS = {3: (1, 4), 8: (5, 10), 13: (11, 16), 18: (17, 30)}  # a level, and challenge ratings
STANDARD = ("fighter", "rogue", "cleric", "wizard")
KINDS = ("a crowd", "a pair", "a caster with guards", "one big foe")  # of each level's encounters
ENCOUNTERS = {
    3: ("6 goblin", "2 bugbear", "cult fanatic, 4 cultist", "owlbear"),
    8: ("4 veteran", "2 troll", "mage, 4 ghoul", "young green dragon"),
    13: ("7 veteran", "2 frost giant", "archmage, 2 gladiator", "adult white dragon"),
    18: ("6 gladiator", "2 horned devil", "lich, 2 wraith", "adult red dragon"),
}
FIGHTS = 1000
_REST = {"rest": "short"}
_PROTECTION = {"armor_model": "protection"}
SETTINGS: dict[str, dict[str, Any]] = {
    "ac": {},
    "protection": _PROTECTION,
    "hybrid": {"armor_model": "hybrid"},
    "penetration": _PROTECTION | {"penetration": "universal"},
    "half": _PROTECTION | {"attack": {"soak": "usual // 2"}},
    "share": _PROTECTION | {"attack": {"soak": "blow * usual // 20"}},
    "spells": _PROTECTION | {"armor_stops": "attacks"},
}
NAMES = {
    "ac": "Armor Class",
    "protection": "Protection",
    "hybrid": "hybrid",
    "penetration": "Protection with universal penetration",
    "half": "Protection at half its value",
    "share": "5% off a blow for each point",
    "spells": "Protection that stops spell attacks too",
}


class Fought(NamedTuple):
    """Tables with the party's `level`."""

    summary: pd.DataFrame
    members: pd.DataFrame  # the party's


def _day(crowd: str, pair: str, caster: str, big: str) -> list[Any]:
    return [crowd, pair, _REST, caster, _REST, big]


@cache
def fought(classes: tuple[str, ...], setting: str, in_a_day: bool = False) -> Fought:
    """Each level's encounters: one at a time with the party fresh, or all in one day."""
    levels = {", ".join(f"{name} {level}" for name in classes): level for level in TIERS}
    matchups = [
        {"a": party, "waves": _day(*foes)} if in_a_day else {"a": party, "b": list(foes)}
        for party, foes in zip(levels, ENCOUNTERS.values(), strict=True)
    ]
    scenario = sim.Scenario(system="5e", variants={setting: SETTINGS[setting]}, matchups=matchups)
    results = sim.run(scenario, duels=FIGHTS, **HOW)
    tables = results.summary, results.members.query("side == 'a'")
    return Fought(*(own.assign(level=[levels[party] for party in own["a"]]) for own in tables))


def lasts_the_day(classes: tuple[str, ...], setting: str, level: int) -> Figure:
    return Figure.of(row(fought(classes, setting, True).summary, level=level), "win_a")


def margin(frame: pd.DataFrame, stat: str) -> pd.Series:
    return np.maximum(frame[f"{stat}_high"] - frame[stat], frame[stat] - frame[f"{stat}_low"])
