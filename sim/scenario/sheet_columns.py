"""What a sheet's columns hold, and so whether it lists fighters or gear."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, get_args, get_origin

from sim.input.cells import Kind
from sim.input.headings import Header
from sim.systems.base import System
from sim.systems.keys.model import Keys

FIGHTERS = "fighters"


def key_names(model: type[Keys]) -> list[str]:
    return ["extends", *(key.name for key in model._keys())]


def cell_kinds(model: type[Keys]) -> dict[str, Kind]:
    """What each key's cell holds. The keys that must be given come first."""
    kinds: dict[str, Kind] = {}
    for key in sorted(model._keys(), key=lambda key: key.default is not ...):
        held = model.model_fields[key.attribute].annotation
        if key.about.internal:
            continue
        if held is str or key.name == "name":
            kinds[key.name] = "text"
        elif key.choices == (False, True):
            kinds[key.name] = "yes or no"
        else:
            kinds[key.name] = "list" if _is_list(held) else "count" if held is int else "other"
    return kinds | {"extends": "text"}


def _is_list(held: Any) -> bool:
    if get_origin(held) in (list, tuple):
        return True
    return type(None) in get_args(held) and any(map(_is_list, get_args(held)))


def fitting(headers: Mapping[str, Header], system: System) -> list[str]:
    """The sections to read a file as, given the best row of headings for each."""
    scores = {section: header.score for section, header in headers.items()}
    if FIGHTERS in headers:
        columns = {column.split(".")[0] for column in headers[FIGHTERS].columns if column}
        if not columns & {system.fighter.health_key, "hit_dice", *system.fighter.slots}:
            # Tables of gear have AC and damage too, so only true keys speak for a roster.
            scores[FIGHTERS] = 1 + len(columns & {*key_names(system.fighter)})
    best = max(scores, key=scores.__getitem__, default=FIGHTERS)
    if best not in headers:
        return [best]
    return [s for s in headers if s == best or _adds_to(headers[best], headers[s], {best, s})]


def _adds_to(best: Header, other: Header, sections: set[str]) -> bool:
    """Whether there is a second table: on another worksheet, or gear in further columns."""
    if other.grid is not best.grid:
        return bool(other.grid.title) and other.score > 2
    further = sum(
        bool(ours and not theirs) for ours, theirs in zip(other.columns, best.columns, strict=False)
    )
    return FIGHTERS not in sections and further > 1
