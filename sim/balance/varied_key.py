"""Numeric keys of a scenario, and any cell with those keys set to values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from math import floor, isfinite, log10
from typing import Any

import numpy as np

from sim.balance.solver import Solver
from sim.errors import SimError
from sim.input.toml import deepened
from sim.rulebook.book import BLOCKS
from sim.scenario.cells import Cell
from sim.scenario.problems import Problems
from sim.scenario.scenario import Scenario
from sim.scenario.sweep import Axis, flattened, keys_along, read_sweep
from sim.systems.keys.model import shown

Range = tuple[float, float]


def with_sweep(scenario: Scenario, changes: dict[str, Any]) -> Scenario:
    """A copy with these keys of the sweep replaced, however they were written; None removes one."""
    written = scenario._data.get("sweep", {})
    if not isinstance(written, dict):
        return scenario
    keys = {k: v for k, v in (dict(flattened(written)) | changes).items() if v is not None}
    return scenario.vary(sweep=None).vary(sweep=keys)


def rule_needed(key: str, cell: Cell) -> str:
    """The rule without which a sweep key does nothing, if it is off in this cell."""
    scope, *path = key.split(".")
    for model, name in keys_along(cell.system, scope, path):
        for declared in model._keys():
            if declared.name == name and not declared.in_play(cell.rules):
                return declared.about.needs
    return ""


def check_range(solver: Solver, between: Range) -> Range:
    try:
        low, high = sorted(map(float, between))
    except (TypeError, ValueError):
        low = high = float("nan")
    if not (isfinite(low) and isfinite(high) and low < high and max(-low, high) < 1e15):
        raise solver.error("between", "takes two different numbers, like 10 200.")
    return low, high


class VariedKey:
    """The values that a key can take between two ends, as the points 0 to `last`."""

    def __init__(self, solver: Solver, key: str, between: Range, cell: Cell) -> None:
        self.solver, self.key = solver, key
        (self.axis,) = _axes(solver, [key])
        low, high = check_range(solver, between)
        self._first, self._step = Decimal(repr(low)), Decimal(1)
        for end in (low, high):
            self.at(cell, int(end) if end.is_integer() else end)
        spans = low.is_integer() and high.is_integer() and high - low > 1
        self.whole = (spans and self._starts_whole(cell)) or not self._takes(
            cell, low + min(0.5, (high - low) / 2)
        )
        if not self.whole:
            self._step = Decimal(10) ** (floor(log10(high - low)) - 2)
        self.last = int((Decimal(repr(high)) - self._first) / self._step)

    def value(self, point: int) -> int | float:
        value = self._first + point * self._step
        return int(value) if self.whole else float(value)

    def _starts_whole(self, cell: Cell) -> bool:
        """A book seldom says `whole`, but nobody prints a skill of 5.1."""
        *_, (model, name) = keys_along(cell.system, self.axis.scope, self.axis.path)
        return name in BLOCKS or any(
            one.name == name and type(one.default) is int for one in model._keys()
        )

    def _takes(self, cell: Cell, value: float) -> bool:
        try:
            self.at(cell, value)
        except SimError:
            return False
        return True

    def at(self, cell: Cell, value: float) -> Cell:
        return _with_values(self.solver, cell, [(self.axis, value)])


class VariedKeys:
    """Keys that move together, each from the first end of its range to the second."""

    def __init__(self, solver: Solver, keys: Sequence[str], between: Any, cell: Cell) -> None:
        is_list = (
            np.iterable(between) and all(map(np.iterable, between)) and not isinstance(between, str)
        )
        ranges = list(between) if is_list else [between]
        if len(ranges) not in (1, len(keys)):
            fix = f"has {len(ranges)} ranges for {len(keys)} to vary. Give one, or one each."
            raise solver.error("between", fix)
        _axes(solver, keys)
        ranges *= len(keys) // len(ranges)
        self.solver = solver
        self.keys = [VariedKey(solver, *pair, cell) for pair in zip(keys, ranges, strict=True)]
        self.last = max(key.last for key in self.keys)
        falls = [float(first) > float(second) for first, second in ranges]
        self._against = {key for key, own in zip(self.keys, falls, strict=True) if own != falls[0]}

    def value(self, key: VariedKey, point: int) -> int | float:
        own = round(point * key.last / max(self.last, 1))
        return key.value(key.last - own if key in self._against else own)

    def span(self, *points: int) -> str:
        """As in "10 to 20", or for two keys "(10, 1) to (20, 2)"."""
        values = (tuple(self.value(key, point) for key in self.keys) for point in points)
        return " to ".join(str(own if own[1:] else own[0]) for own in values)

    def at(self, cell: Cell, point: int) -> Cell:
        return _with_values(
            self.solver, cell, [(key.axis, self.value(key, point)) for key in self.keys]
        )


def _axes(solver: Solver, keys: Sequence[str]) -> list[Axis]:
    """Reading each beside the others and the sweep's finds a clash, such as a.hp with both.hp."""
    plan, problems = solver.plan, Problems("")
    sweep = {axis.key: [0] for axis in plan.axes}
    for place, key in enumerate(keys):
        if key in keys[:place]:
            raise solver.error(f"vary {key}", "is given twice. Keep one.")
        axes = read_sweep(sweep := sweep | {key: [0]}, plan.variants[0].fighters, problems)
        if problems.errors:
            raise solver.error(f"vary {key}", problems.errors[0].message)
    return axes[-len(keys) :]


def _with_values(solver: Solver, cell: Cell, values: Sequence[tuple[Axis, float]]) -> Cell:
    variant, table, axes = solver.plan.origin_of(cell)
    for axis, value in values:
        if axis.scope == "rules" and axis.path[0] in variant.rules:
            # A sweep may not set a variant's own rule, but that is just what tuning is for.
            variant = replace(variant, rules=deepened(variant.rules, axis.path, value))
        else:
            axes.append(axis._replace(points=[value]))
    try:
        made = solver.expand(variant, axes, [table])
    except SimError as fault:
        a, b = cell.labels[1:3]
        at = ", ".join(shown(value) for _, value in values)
        why = f"at {at} ({a} against {b}, {variant.name}): {fault.problems[0].message}"
        raise solver.error(f"vary {', '.join(axis.key for axis, _ in values)}", why) from None
    return made[0]._replace(labels=cell.labels, spot=cell.spot, weight=cell.weight)
