"""Picking out rows by their labels, as in `where = { variant = "protection" }`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pandas.api.types import is_list_like

from sim.errors import Problem, SimError, suggest
from sim.input.spelling import tidy_key
from sim.scenario.cells import Cell
from sim.scenario.plan import Plan
from sim.scenario.sweep import flattened, label
from sim.stats import display
from sim.systems.keys.model import fold, shown


class NoMatch(ValueError):
    """A condition that no row meets."""

    def __init__(self, column: str, why: str) -> None:
        super().__init__(why)
        self.column = column


def conditions(where: Mapping[str, Any]) -> dict[str, Any]:
    return {tidy_key(column): wanted for column, wanted in flattened(where)}


def typed(texts: Sequence[str]) -> dict[str, str | tuple[str, ...]]:
    """Conditions as they are typed: "variant=base,b=orc". A column named twice may be either."""
    found: dict[str, tuple[str, ...]] = {}
    for part in (part for text in texts for part in re.split(r",(?=[\s\w.]+=)", text)):
        column, _, wanted = part.partition("=")
        found[tidy_key(column)] = (*found.get(tidy_key(column), ()), wanted.strip())
    return {column: wanted if wanted[1:] else wanted[0] for column, wanted in found.items()}


def _plain(value: Any) -> float | str:
    """A label without its spelling, so that 20 is "20", and "Half plate" is "half-plate"."""
    text = display.label(value)
    try:
        return float(text) if any(map(str.isdigit, text)) else fold(text)
    except ValueError:
        return fold(text)


def meant(wanted: Any, present: Iterable[Any]) -> list[Any]:
    """The labels that `wanted` names. A collection names any of its values.

    A list is first tried as one stack of layers, which is how a sweep writes one.
    """
    labels, name = list(dict.fromkeys(present)), label(wanted)
    if isinstance(wanted, list) or not is_list_like(name):
        found = [one for one in labels if display.label(one) == display.label(name)]
        found = found or [one for one in labels if one == name or _plain(one) == _plain(name)]
        if found or not isinstance(wanted, list):
            return found
    each = [meant(one, labels) for one in wanted]
    return [one for own in each for one in own] if all(each) else []


def required(column: str, wanted: Any, present: Iterable[Any]) -> list[Any]:
    """As `meant`, but raises NoMatch, naming the value at fault, if there are none."""
    labels = list(dict.fromkeys(present))
    if found := meant(wanted, labels):
        return found
    if is_list_like(wanted) and not isinstance(wanted, Mapping):
        wanted = next((one for one in wanted if not meant(one, labels)), [])
    near = suggest(wanted, map(display.label, labels))
    raise NoMatch(column, f"no row has {column} = {shown(wanted)}. {near}")


def matching(labels: Mapping[str, Sequence[Any]], where: Mapping[str, Any]) -> list[int]:
    """The places of the rows that meet every condition. Raises NoMatch if there are none."""
    places = list(range(len(next(iter(labels.values())))))
    for column, wanted in where.items():
        if column not in labels:
            raise NoMatch(column, f'there is no column "{column}". {suggest(column, labels)}')
        values = labels[column]
        found = required(column, wanted, values)
        places = [place for place in places if values[place] in found]
        if not places:
            raise NoMatch(column, f"no row has all of {shown(where)}. Drop or change one of them.")
    return places


def labels_of(cells: Sequence[Cell], columns: Sequence[str]) -> dict[str, list[Any]]:
    return {name: [cell.labels[place] for cell in cells] for place, name in enumerate(columns)}


def kept_columns(plan: Plan, by: str | Sequence[str]) -> list[str]:
    """The variant and the columns `by`: those that an average keeps apart."""
    words = (word for text in ([by] if isinstance(by, str) else by) for word in text.split(","))
    names = list(dict.fromkeys(["variant", *filter(None, map(tidy_key, words))]))
    for name in names:
        if name not in plan.columns:
            fix = f'there is no column "{name}" to keep. {suggest(name, plan.columns)}'
            raise SimError(Problem(fix, "by", plan.file))
    return names


def grouped(
    cells: Iterable[Cell], columns: list[str], kept: Sequence[str]
) -> dict[tuple[Any, ...], list[Cell]]:
    places, groups = list(map(columns.index, kept)), dict[tuple[Any, ...], list[Cell]]()
    for cell in cells:
        groups.setdefault(tuple(cell.labels[place] for place in places), []).append(cell)
    return groups
