"""Quick characters: a standard build for each class and level, read from data/classes.toml."""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import Any

from sim.systems.base import STANDARD_BUILD
from sim.systems.games.character import modifier

_DATA = tomllib.loads((Path(__file__).parent / "data" / "classes.toml").read_text("utf-8"))
CLASSES: tuple[str, ...] = tuple(_DATA["classes"])


def standard_build(name: str, level: int) -> dict[str, Any]:
    table, keys = _DATA["classes"][name], _gained(name, level)
    keys.pop("left_out", None)
    forgotten = keys.pop("forgets", ())
    keys["spells"] = [spell for spell in keys.get("spells", ()) if spell not in forgotten]
    best, second = table["raises"]
    scores = {best: 16, second: 14, "con": 14}
    for _ in range(_reached(level, table.get("improvements", _DATA["improvements"]))):
        if lagging := next((name for name, score in scores.items() if score < 20), None):
            scores[lagging] += 2
    keys, die = scores | keys, table["die"]
    each_level = modifier(keys["con"]) + table.get("tough", 0)
    ability = table.get("ability", best)
    slots = [_reached(level, at) for at in _DATA["slots"].get(table.get("slots"), ())]
    if cantrip := table.get("cantrip"):
        spell = {"name": cantrip, "category": "spell", "handling": "ranged", "ability": ability}
        keys["weapon"] = spell | _filled(_DATA["cantrips"][cantrip], level)
    return keys | {
        "hp": die + (level - 1) * (die // 2 + 1) + level * each_level,
        "hit_die": f"1d{die}",
        "death_saves": True,
        "proficiency": 2 + (level - 1) // 4,
        "casting": {"ability": ability, "level": level, "slots": slots} | keys.get("casting", {}),
    }


def class_remarks(name: str, level: int) -> list[str]:
    missing = _gained(name, level).get("left_out", ())
    return [STANDARD_BUILD, *[f"left out: {', '.join(missing)}"] * bool(missing)]


def class_traits() -> tuple[str, ...]:
    return tuple(trait for name in CLASSES for trait in _gained(name, 20).get("traits", ()))


def _reached(level: int, levels: list[int]) -> int:
    return sum(level >= one for one in levels)


def _gained(name: str, level: int) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for at in range(1, level + 1):
        for key, value in _filled(_DATA["classes"][name].get(str(at), {}), level).items():
            keys[key] = (
                keys.get(key, []) + value
                if isinstance(value, list)
                else _over(keys.get(key), value)
            )
    return keys


def _over(old: Any, new: Any) -> Any:
    if not isinstance(old, dict):
        return new
    return old | {key: _over(old.get(key), value) for key, value in new.items()}


def _filled(keys: dict[str, Any], level: int) -> dict[str, Any]:
    figures = {"level": level, "half": (level + 1) // 2, "tier": _reached(level, [1, 5, 11, 17])}
    return {k: v.format(**figures) if isinstance(v, str) else v for k, v in keys.items()}
