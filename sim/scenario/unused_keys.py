"""Warning of keys that no variant gives any effect."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sim.input.toml import KeyPath
from sim.scenario.problems import Problems
from sim.scenario.sweep import Axis, keys_along
from sim.systems.base import System
from sim.systems.keys.model import Keys, Raw

Use = tuple[KeyPath, type[Keys], str]  # where a key was written, its table's model, and its name


def warn_of_unused_keys(
    data: Raw, axes: list[Axis], system: System, rules: Sequence[Keys], problems: Problems
) -> None:
    idle: dict[type[Keys], dict[str, str]] = {}
    for path, model, name in _uses(data, axes, system):
        if model not in idle:
            unused = (key for key in model._keys() if not any(map(key.in_play, rules)))
            idle[model] = {key.name: key.about.needs for key in unused}
        if name in idle[model]:
            problems.warn(path, f"has no effect: no variant has {idle[model][name]}.")


def _uses(data: Raw, axes: list[Axis], system: System) -> Iterator[Use]:
    yield from _gear_and_fighters(data, (), system)
    for name, variant in data.get("variants", {}).items():
        yield from ((("variants", name, key), system.rules, key) for key in variant)
        yield from _gear_and_fighters(variant, ("variants", name), system)
    for axis in axes:
        for model, name in keys_along(system, axis.scope, axis.path):
            yield ("sweep", axis.key), model, name


def _gear_and_fighters(table: Any, path: KeyPath, system: System) -> Iterator[Use]:
    for shelf_name, shelf in system.shelves.items():
        for name, keys in table.get(shelf_name, {}).items():
            yield from (((*path, shelf_name, name, key), shelf.item, key) for key in keys)
    for name, keys in table.get("fighters", {}).items():
        for key, value in keys.items():
            if key == "fortitude" and "attacks" in keys:
                continue  # a stat block prints it, whatever the rules
            here = (*path, "fighters", name, key)
            yield here, system.fighter, key
            if key in system.fighter.slots and isinstance(value, Mapping):
                item = system.shelves[system.fighter.slots[key]].item
                yield from (((*here, inner), item, inner) for inner in value)
