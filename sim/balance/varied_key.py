"""One numeric key of a scenario, and any cell with that key set to a value."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal
from math import floor, isfinite, log10
from typing import Any

from sim.balance.solver import Solver
from sim.errors import SimError
from sim.input.toml import deepened
from sim.scenario.cells import Cell
from sim.scenario.problems import Problems
from sim.scenario.scenario import Scenario
from sim.scenario.sweep import flattened, keys_along, read_sweep
from sim.systems.keys.model import shown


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


def check_range(solver: Solver, between: tuple[float, float]) -> tuple[float, float]:
    try:
        low, high = sorted(map(float, between))
    except (TypeError, ValueError):
        low = high = float("nan")
    if not (isfinite(low) and isfinite(high) and low < high and max(-low, high) < 1e15):
        raise solver.error("between", "takes two different numbers, like 10 200.")
    return low, high


class VariedKey:
    """The values that a key can take between two ends, as the points 0 to `last`."""

    def __init__(self, solver: Solver, key: str, between: tuple[float, float], cell: Cell) -> None:
        self.solver, self.key = solver, key
        plan, problems = solver.plan, Problems("")
        # Reading it beside the sweep's keys finds a clash, such as a.hp with both.hp.
        sweep = {axis.key: [0] for axis in plan.axes} | {key: [0]}
        axes = read_sweep(sweep, plan.variants[0].fighters, problems)
        if problems.errors:
            raise solver.error(f"vary {key}", problems.errors[0].message)
        self._axis = axes[-1]
        self._matchups = {table.path: table for table in plan.matchups}
        self._variants = {variant.name: variant for variant in plan.variants}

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
        *_, (model, name) = keys_along(cell.system, self._axis.scope, self._axis.path)
        return any(one.name == name and type(one.default) is int for one in model._keys())

    def _takes(self, cell: Cell, value: float) -> bool:
        try:
            self.at(cell, value)
        except SimError:
            return False
        return True

    def at(self, cell: Cell, value: float) -> Cell:
        plan = self.solver.plan
        path, a, b, point = cell.spot
        variant = self._variants[cell.labels[0]]
        axes = [
            axis._replace(points=[axis.points[at]])
            for axis, at in zip(plan.axes, point, strict=True)
        ]
        if self._axis.scope == "rules" and self._axis.path[0] in variant.rules:
            # A sweep may not set a variant's own rule, but that is just what tuning is for.
            variant = replace(variant, rules=deepened(variant.rules, self._axis.path, value))
        else:
            axes.append(self._axis._replace(points=[value]))
        table = self._matchups[path]._replace(a={a: 1}, b={b: 1})
        try:
            made = self.solver.expand(variant, axes, [table])
        except SimError as fault:
            why = (
                f"at {shown(value)} ({a} against {b}, {variant.name}): {fault.problems[0].message}"
            )
            raise self.solver.error(f"vary {self.key}", why) from None
        return made[0]._replace(labels=cell.labels, spot=cell.spot, weight=cell.weight)
