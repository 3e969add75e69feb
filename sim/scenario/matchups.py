"""Who fights whom."""

from __future__ import annotations

from collections.abc import Mapping
from math import isfinite
from typing import Any, NamedTuple

from sim.input.toml import KeyPath
from sim.scenario.fighters import Fighters
from sim.scenario.problems import Problems
from sim.systems.keys import Raw, fold, shown


class Matchups(NamedTuple):
    """One [[matchups]] table: every A against every B, each with a weight for averages."""

    path: KeyPath
    a: dict[str, float]
    b: dict[str, float]
    keys: Raw


def read_matchups(written: Any, fighters: Fighters, problems: Problems) -> list[Matchups]:
    tables = [written] if isinstance(written, Mapping) else written
    if (
        not tables
        or not isinstance(tables, list)
        or not all(isinstance(t, Mapping) for t in tables)
    ):
        problems.add(
            ("matchups",), 'nobody fights. Add [[matchups]], then a = "NAME" and b = "NAME".'
        )
        return []
    found = []
    for place, table in enumerate(tables):
        path = ("matchups", place)
        a, b = (_side(table.get(side), (*path, side), fighters, problems) for side in "ab")
        weight = _weight(table.get("weight", 1), (*path, "weight"), problems)
        keys = {key: value for key, value in table.items() if key not in ("a", "b", "weight")}
        found.append(Matchups(path, {name: own * weight for name, own in a.items()}, b, keys))
    return found


def _side(written: Any, path: KeyPath, fighters: Fighters, problems: Problems) -> dict[str, float]:
    everyone = {"all": fighters.written, "creatures": fighters.system.creatures}
    if isinstance(written, str) and fold(written) in everyone and written not in fighters.written:
        written = list(everyone[fold(written)])
    if not written:
        problems.add(path, f'names nobody. Write {path[-1]} = "NAME", a list of names, or "all".')
        return {}
    if isinstance(written, Mapping):
        pairs = list(written.items())
    else:
        pairs = [(name, 1) for name in (written if isinstance(written, list) else [written])]
    side: dict[str, float] = {}
    for name, weight in pairs:
        if found := fighters.find(name, path):
            side[found] = side.get(found, 0) + _weight(weight, path, problems)
    return side


def _weight(written: Any, path: KeyPath, problems: Problems) -> float:
    if type(written) in (int, float) and 0 < written < 1e12 and isfinite(written):
        return written
    problems.add(path, f"{shown(written)} is not a weight. Write a number above 0.")
    return 1
