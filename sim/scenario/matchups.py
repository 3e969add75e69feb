"""Who fights whom."""

from __future__ import annotations

from collections.abc import Mapping
from math import isfinite
from typing import Any, NamedTuple

from sim.input.toml import KeyPath
from sim.rulebook.book import block_key
from sim.scenario.groups import Group, Groups
from sim.scenario.problems import Problems
from sim.systems.keys.model import Raw, fold, shown

Waves = tuple[Group, ...]  # one side's groups, met one after another
_NOT_KEYS = ("a", "b", "waves", "weight")


class Matchups(NamedTuple):
    """One [[matchups]] table: every A against every B, each with a weight for averages."""

    path: KeyPath
    a: dict[str, float]
    b: dict[str, float]
    keys: Raw
    groups: dict[str, Waves]  # for those names in `a` and `b` that are not a lone fighter's
    unnamed: frozenset[str] = frozenset()  # those who are here only by "all" or "creatures"

    @property
    def has_waves(self) -> bool:
        return any(len(waves) > 1 for waves in self.groups.values())

    def fighters(self) -> set[str]:
        members = (name for waves in self.groups.values() for w in waves for name, _ in w.members)
        return {*self.a, *self.b}.difference(self.groups).union(members)


def read_matchups(written: Any, groups: Groups) -> list[Matchups]:
    tables, problems = [written] if isinstance(written, Mapping) else written, groups.problems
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
        path, named = ("matchups", place), dict[str, Waves]()
        a = _side(table.get("a"), (*path, "a"), groups, named)
        if "waves" in table:
            b = _waves(table, (*path, "waves"), groups, named)
        else:
            b = _side(table.get("b"), (*path, "b"), groups, named)
        weight = _weight(table.get("weight", 1), (*path, "weight"), problems)
        keys = {key: value for key, value in table.items() if key not in _NOT_KEYS}
        a = {name: own * weight for name, own in a.items()}
        sides = {"a": a, "b": b}
        listed = (names for s, names in sides.items() if not _everyone(table.get(s), groups))
        unnamed = frozenset({*a, *b}.difference(*listed))
        found.append(Matchups(path, a, b, keys, named, unnamed))
    return found


def _everyone(written: Any, groups: Groups) -> list[str] | None:
    """Those whom "all" or "creatures" stands for."""
    fighters = groups.fighters
    if not isinstance(written, str) or written in fighters.written or written in groups.written:
        return None
    found = {"all": fighters.written, "creatures": fighters.system.creatures}.get(fold(written))
    return None if found is None else list(found)


def _side(written: Any, path: KeyPath, groups: Groups, named: dict[str, Waves]) -> dict[str, float]:
    problems = groups.problems
    if (everyone := _everyone(written, groups)) is not None:
        written = everyone
    if not written:
        problems.add(path, f'names nobody. Write {path[-1]} = "NAME", a list of names, or "all".')
        return {}
    if isinstance(written, Mapping):
        pairs = list(written.items())
        if all(type(weight) is int for _, weight in pairs):
            _say_that_they_are_weights(pairs, path, problems)
    else:
        pairs = [(name, 1) for name in (written if isinstance(written, list) else [written])]
    side: dict[str, float] = {}
    for name, weight in pairs:
        found = groups.find(name, path)
        if isinstance(found, Group):
            named[found.name], found = (found,), found.name
        if found:
            side[found] = side.get(found, 0) + _weight(weight, path, problems)
    return side


def _say_that_they_are_weights(pairs: list[tuple[str, int]], path: KeyPath, to: Problems) -> None:
    group = ", ".join(f"{count} {name}" for name, count in pairs[:4]) + ", ..." * (len(pairs) > 4)
    to.warn(
        path,
        "these numbers are weights in an average: each name fights on its own. To have them fight "
        f'together, write {path[-1]} = "{group}" or use [groups.NAME]. If weights are meant, write '
        f"{pairs[0][1]}.0 to say so.",
    )


def _waves(table: Raw, path: KeyPath, groups: Groups, named: dict[str, Waves]) -> dict[str, float]:
    written = table["waves"]
    if "b" in table:
        groups.problems.add(path, "takes the place of b. Put b among the waves, or remove one.")
    if not isinstance(written, list) or not written:
        groups.problems.add(path, 'must be a list, like waves = ["goblins", "2 ogre"].')
        return {}
    found, rests = [], list[str]()
    for at, entry in enumerate(written):
        if not isinstance(entry, Mapping):
            wave = groups.find(entry, path)
            wave = Group(wave, ((wave, 1),)) if isinstance(wave, str) else wave
            found.append(wave and wave._replace(rests=tuple(rests)))
            rests = []
        elif list(entry) != ["rest"] or not isinstance(entry["rest"], str):
            groups.problems.add(path, 'a rest is written like { rest = "short" }.')
        elif not found or all(isinstance(later, Mapping) for later in written[at:]):
            groups.problems.add(path, "a rest comes between two encounters. Move it, or remove it.")
        else:
            rests.append(block_key(entry["rest"]))
    waves = tuple(filter(None, found))
    members = [member for wave in waves for member in wave.members]
    if not all(found) or not groups.fits(sum(wave.size for wave in waves), members, path):
        return {}
    name = ", then ".join(
        part for w in waves for part in (*(f"a {r} rest" for r in w.rests), w.name)
    )
    named[name] = waves
    return {name: 1}


def _weight(written: Any, path: KeyPath, problems: Problems) -> float:
    if type(written) in (int, float) and 0 < written < 1e12 and isfinite(written):
        return written
    problems.add(path, f"{shown(written)} is not a weight. Write a number above 0.")
    return 1
