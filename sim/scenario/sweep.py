"""A sweep's keys, and the points along each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from math import isfinite
from typing import Any, NamedTuple

from sim import limits
from sim.errors import suggest
from sim.scenario.fighters import Fighters
from sim.scenario.groups import GroupKeys
from sim.scenario.problems import Problems
from sim.systems.base import System
from sim.systems.keys.armory import NONE, Armory
from sim.systems.keys.model import Keys, fold, shown

SCOPES = ("a", "b", "both", "rules", "matchup")
_RANGE = {"from", "to", "step"}


class Axis(NamedTuple):
    key: str  # as in "a.weapon.enhancement"
    scope: str
    path: tuple[str, ...]
    points: list[Any]
    member: str = ""  # the one of a group whom it is for, as in "a.knight.armor"
    of_group: bool = False  # it sets a key of the group itself, as in "b.members.orc"

    def touches(self, scope: str) -> bool:
        return self.scope == scope or (self.scope == "both" and scope in ("a", "b"))


def model_of(system: System, scope: str) -> type[Keys]:
    """The keys that a sweep can set in this scope."""
    return {"rules": system.rules, "matchup": system.matchup}.get(scope, system.fighter)


def keys_along(system: System, scope: str, path: Sequence[str]) -> Iterator[tuple[type[Keys], str]]:
    """The key that a sweep sets and its table's model; then the same within a piece of gear."""
    model = model_of(system, scope)
    yield model, path[0]
    if model is system.fighter and path[1:] and path[0] in system.fighter.slots:
        yield system.shelves[system.fighter.slots[path[0]]].item, path[1]


def label(point: Any) -> Any:
    """A point as it is shown in its column."""
    if isinstance(point, list):
        return " + ".join(str(label(part)) for part in point) or NONE
    if isinstance(point, Mapping):
        if "name" in point:
            return str(point["name"])
        details = ", ".join(
            f"{key} {label(value)}" for key, value in point.items() if key != "extends"
        )
        if "extends" not in point:
            return details or NONE
        return f"{label(point['extends'])} ({details})" if details else label(point["extends"])
    return point


def flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Unquoted dotted keys arrive as nested tables; this joins them again."""
    for name, value in table.items():
        if isinstance(value, Mapping) and value and not _RANGE & set(value):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _axis(key: str, fighters: Fighters) -> Axis:
    scope, *path = key.split(".")
    if scope not in SCOPES or not path or not all(path):
        near = suggest(scope, SCOPES) if path else f'Did you mean "a.{key}"?'
        raise ValueError(f"a sweep key starts with a., b., both., rules. or matchup. {near}")
    axis, model = Axis(key, scope, tuple(path), []), model_of(fighters.system, scope)
    if model is not fighters.system.fighter or any(one.name == path[0] for one in model._keys()):
        return axis
    if path[0] in GroupKeys.model_fields:
        return axis._replace(of_group=True)
    if path[1:] and len(meant := fighters.meant(path[0].replace("_", " "))) == 1:
        return axis._replace(path=axis.path[1:], member=meant[0])
    if alike := get_close_matches(path[0], GroupKeys.model_fields, 1, 0.8):
        raise ValueError(f'unknown key. Did you mean "{alike[0]}"?')
    return axis


def read_sweep(written: Any, fighters: Fighters, problems: Problems) -> list[Axis]:
    system, armory = fighters.system, fighters.armory
    if not isinstance(written, Mapping):
        problems.add(
            ("sweep",), 'must be one table. Write [sweep], then keys like "a.hp" = [10, 20].'
        )
        return []
    axes: list[Axis] = []
    for key, value in flattened(written):
        try:
            axis = _axis(key, fighters)
            for other in axes:
                if (other.member, other.path) == (axis.member, axis.path) and any(
                    axis.touches(s) and other.touches(s) for s in SCOPES
                ):
                    raise ValueError(f'sets the same key as "{other.key}". Keep one of them.')
            axes.append(axis._replace(points=_points(axis, value, system, armory)))
        except ValueError as fault:
            problems.add(("sweep", key), str(fault))
    return axes


def _points(axis: Axis, value: Any, system: System, armory: Armory) -> list[Any]:
    if isinstance(value, Mapping):
        return _range(value)
    if isinstance(value, list):
        if not value:
            raise ValueError("has no points. List at least one, or remove the key.")
        seen = set()
        for point in value:
            if (name := str(label(point))) in seen:
                raise ValueError(f'lists "{name}" twice. Remove one.')
            seen.add(name)
        return value
    if isinstance(value, str) and len(axis.path) == 1:
        model = GroupKeys if axis.of_group else model_of(system, axis.scope)
        if model is system.fighter and (
            group := system.fighter.choices(axis.path[0], value, armory)
        ):
            return group
        choices = next((key.choices for key in model._keys() if key.name == axis.path[0]), ())
        if choices and fold(value) == "all":
            return list(choices)
        if model is system.fighter and (shelf := system.fighter.slots.get(axis.path[0])):
            words = group_words(armory, shelf)
            unknown = [word for word in value.casefold().split() if word not in words]
            if unknown and fold(value) != NONE and not _is_item(armory, shelf, value):
                near = suggest(value, [*words, *armory.names(shelf)])
                raise ValueError(f"{shown(value)} is neither a group nor an item. {near}")
    return [value]


def group_words(armory: Armory, shelf: str) -> list[str]:
    words = {word for name in armory.names(shelf) for word in _groups(armory, shelf, name)}
    return ["all", *sorted(words - {""})]


def members(armory: Armory, shelf: str, group: str) -> list[str]:
    """The items in a group such as "martial melee". As in a sweep, "all" armor is no shield."""
    wanted = set(group.casefold().split()) - {"all"}
    groups = {name: set(_groups(armory, shelf, name)) for name in armory.names(shelf)}
    found = [name for name, own in groups.items() if wanted <= own]
    return [name for name in found if "shields" not in groups[name]] or found


def _groups(armory: Armory, shelf: str, name: str) -> tuple[str, ...]:
    return armory.item(shelf, name).groups() if _is_item(armory, shelf, name) else ()


def _is_item(armory: Armory, shelf: str, name: str) -> bool:
    try:
        armory.item(shelf, name)
    except ValueError:
        return False
    return True


def _range(value: Mapping[str, Any]) -> list[Any]:
    numbers: list[Any] = [value.get("from"), value.get("to"), value.get("step", 1)]
    first, last, step = numbers
    if set(value) - _RANGE or not all(
        type(n) in (int, float) and abs(n) < 1e15 and isfinite(n) for n in numbers
    ):
        raise ValueError(
            "a range takes three numbers. Write it like { from = 10, to = 20, step = 2 }."
        )
    if step == 0 or (last - first) / step < 0:
        raise ValueError(f"never gets from {first} to {last} in steps of {step}. Change the step.")
    if (count := (last - first) / step + 1) > limits.CELLS:
        raise ValueError(
            f"has {count:,.0f} points, past the limit of {limits.CELLS:,} cells. Use fewer."
        )
    return [round(first + place * step, 10) for place in range(int(count + 1e-9))]
