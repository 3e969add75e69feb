"""Running scenarios for the study, under each reading of the rules that the sources allow."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

import sim

REPORTS = Path(__file__).resolve().parents[1]
SCENARIOS = REPORTS.parent / "scenarios"
HOW: dict[str, Any] = {"jobs": 1}  # the chapters run side by side instead

LEVELS = (1, 5, 10, 15)
SHOWN_LEVEL = 5  # where a table has room for only one
CLASSES = ("rogue", "fighter", "barbarian")
MAX_ROUNDS = 100

_PROTECTION = {"armor_model": "protection"}
_UNIVERSAL = _PROTECTION | {"penetration": "universal"}
RULES: dict[str, dict[str, Any]] = {
    "ac": {},
    "ac-listed": {"penetration": "listed"},
    "protection": _PROTECTION,
    "minimum": _PROTECTION | {"min_damage": 1},
    "listed": _PROTECTION | {"penetration": "listed"},
    "universal": _UNIVERSAL,
    "spillover": _UNIVERSAL | {"spillover": True},
    "shield-protection": _UNIVERSAL | {"shield_model": "protection"},
    "deflect": _UNIVERSAL | {"shield_model": "deflect"},
    "wear": _UNIVERSAL | {"wear": True},
}
MAIN = ("ac", "protection", "universal")
NAMES = {
    "ac": "Armor Class",
    "protection": "Protection",
    "minimum": "Protection, minimum damage 1",
    "listed": "Protection, listed penetration",
    "universal": "Protection, universal penetration",
}

AS_WRITTEN = "as written"
POWER_ATTACK = "fighters and barbarians use Power Attack"
# sim keeps a weapon's listed value under universal penetration. The formula may have been meant
# to replace the list, and no key says so. These are the highest roll and multiplier of each.
NO_LIST = "the formula replaces the list"
_LISTED = {
    "dagger": (4, 2),
    "punching dagger": (4, 3),
    "light pick": (4, 4),
    "heavy pick": (6, 4),
    "light crossbow": (8, 2),
    "heavy crossbow": (10, 2),
    "hand crossbow": (4, 2),
    "repeating light crossbow": (8, 2),
    "repeating heavy crossbow": (10, 2),
    "shortbow": (6, 3),
    "composite shortbow": (6, 3),
    "longbow": (8, 3),
    "composite longbow": (8, 3),
}
LISTED = tuple(_LISTED)
_BY_FORMULA = {
    name: {"penetration": -(-highest // 4) + multiplier - 2}
    for name, (highest, multiplier) in _LISTED.items()
}


def build(name: str, level: int, **changes: Any) -> dict[str, Any]:
    return {"class": name, "level": level, **changes}


def classes(level: int) -> dict[str, dict[str, Any]]:
    return {name: build(name, level) for name in CLASSES}


def scenario(rules: Iterable[str], **keys: Any) -> sim.Scenario:
    variants = {name: RULES[name] for name in rules}
    return sim.Scenario({"max_rounds": MAX_ROUNDS, "variants": variants} | keys)


@cache
def readings(rules: str) -> dict[str, dict[str, Any]]:
    """The alternatives of every assumption in play, as sim lists them, each as a variant's keys."""
    probe = scenario([rules], matchups=[{"a": "orc", "b": "goblin"}])
    tried = sim.sensitivity(probe, "win_a", exact=True, **HOW).figures["reading"].unique()
    found = {name: tomllib.loads(name) for name in tried if name != AS_WRITTEN}
    if RULES[rules].get("penetration") == "universal":
        found[NO_LIST] = {"weapons": _BY_FORMULA}
    return found


def solve(
    rules: Iterable[str], *, reread: bool | str = False, exact: bool = True, **keys: Any
) -> pd.DataFrame:
    """The summary, with each side's `score`; with `reread`, under other readings too.

    Those are all of them, or with a word, the ones whose key starts with it.
    """
    variants, labels = {}, {}
    for name in rules:
        others = readings(name) if reread else {}
        if isinstance(reread, str):
            others = {key: changes for key, changes in others.items() if key.startswith(reread)}
        for reading, changes in ({AS_WRITTEN: {}} | others).items():
            label = f"v{len(variants)}"
            variants[label], labels[label] = RULES[name] | changes, (name, reading)
    frame = sim.run(scenario([], variants=variants, **keys), exact=exact, **HOW).summary
    frame["reading"] = [labels[label][1] for label in frame["variant"]]
    frame["variant"] = [labels[label][0] for label in frame["variant"]]
    return frame.assign(score=frame["win_a"] + frame["draw"] / 2)


def by_level(frames: Mapping[int, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([one.assign(level=level) for level, one in frames.items()], ignore_index=True)


def under(frame: pd.DataFrame, reading: str = AS_WRITTEN) -> pd.DataFrame:
    """Each variant's rows under a reading, or as written if the reading does not touch it."""
    own = frame["reading"] == reading
    touched = frame["variant"].isin(frame.loc[own, "variant"])
    return frame[own | (~touched & (frame["reading"] == AS_WRITTEN))]


def each_reading(frame: pd.DataFrame, rules: str = "universal") -> list[pd.DataFrame]:
    """One variant's rows, reading by reading."""
    return [own for _, own in pick(frame, variant=rules).groupby("reading", sort=False)]


def pick(frame: pd.DataFrame, **where: Any) -> pd.DataFrame:
    """The rows with these labels; `a_armor` names the column "a.armor"."""
    for name, value in where.items():
        frame = frame[frame[name if name in frame else name.replace("_", ".", 1)] == value]
    if frame.empty:
        raise LookupError(f"no row has {where}")
    return frame


def row(frame: pd.DataFrame, **where: Any) -> pd.Series:
    found = pick(frame, **where)
    if len(found) > 1:
        raise LookupError(f"{len(found)} rows have {where}")
    return found.iloc[0]
