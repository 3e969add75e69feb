"""Variants that change one key of many pieces of gear, as a user would write them."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from sim.balance.knob import with_sweep
from sim.balance.rack import Field, Rack
from sim.balance.solver import Solver
from sim.errors import SimError
from sim.input import toml
from sim.input.toml import deepened
from sim.scenario.cells import Cell
from sim.scenario.scenario import Scenario
from sim.scenario.variants import Variant
from sim.systems.keys import fold


class Drafts:
    """Children of one variant, in which the pieces of a rack have new values of one key."""

    def __init__(self, solver: Solver, rack: Rack, parent: Variant, path: Sequence[str]) -> None:
        self.solver, self.rack, self.parent, self.path = solver, rack, parent, path
        self._armory = parent.cast.armory
        taken = {fold(variant.name) for variant in solver.plan.variants}
        self.name = f"{parent.name[:170]}-rebalanced"
        while fold(self.name) in taken:
            self.name += "-again"
        self.items: dict[str, str] = {}  # each piece's name on its shelf
        for piece, point in rack.pieces.items():
            point = point[0] if isinstance(point, list) and len(point) == 1 else point
            item = self._armory.find(rack.shelf, point) if isinstance(point, str) else None
            if item is None or item in self.items.values():
                raise solver.error(
                    f'sweep."{rack.key}"',
                    f'a variant cannot change "{piece}" on its own. List each piece once, by '
                    f"name; define your own under [{rack.shelf}.NAME].",
                )
            self.items[piece] = item

    def written(self, piece: str) -> Any:
        """The piece's value in the parent variant, if it is stated rather than worked out."""
        value: Any = self._armory.item(self.rack.shelf, self.items[piece])
        for name in self.path:
            value = value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
        return value

    def text(self, values: Mapping[str, int]) -> str:
        """The variant as TOML."""
        return toml.write({"variants": {self.name: self._keys(values)}}, headers=3)

    def fields(self, values: Mapping[str, int]) -> dict[str, Field]:
        """The cells that pasting `text` into the scenario would give."""
        scenario = self.solver.scenario.vary(self._base()).vary(tomllib.loads(self.text(values)))
        scenario._only = self.name
        return self.rack.fields(self._cells(scenario))

    def shared(self, low: int, high: int) -> set[str]:
        """The pieces that the field carries too, so that a change to one would move every row."""
        rack = self.rack
        # One end may be the value that a piece has now, which would change nothing.
        pairs = product(self.items, (low, high))
        trials = {f"{self.name} {place}": pair for place, pair in enumerate(pairs)}
        variants = {name: self._keys(dict([trial])) for name, trial in trials.items()}
        # Two holders are enough to see the rest of the kit: one of them may put a piece away.
        points = list(rack.pieces.values())
        scenario = with_sweep(self.solver.scenario, {rack.key: points[:: max(len(points) - 1, 1)]})
        cells = self._cells(scenario.vary(self._base()).vary(variants=variants))

        def others(cell: Cell) -> tuple[Any, ...]:
            holder = cell.fighters[rack.side].model_copy(update={rack.slot: None})
            return holder, cell.fighters[1 - rack.side]

        before = {cell.spot: others(cell) for cell in cells if cell.labels[0] == self.parent.name}
        return {
            trials[cell.labels[0]][0]
            for cell in cells
            if cell.labels[0] in trials and others(cell) != before.get(cell.spot)
        }

    def _base(self) -> dict[str, Any]:
        """The parent, which a scenario without variants has but does not write."""
        return {"variants": {self.parent.name: {}}}

    def _keys(self, values: Mapping[str, int]) -> dict[str, Any]:
        changes = {}
        for piece, value in values.items():
            # A variant replaces whole keys, so a table's other entries are written out again.
            keys = self._armory.keys(self.rack.shelf, self.items[piece])
            changes[self.items[piece]] = {
                self.path[0]: deepened(keys, self.path, value)[self.path[0]]
            }
        return {"extends": self.parent.name, self.rack.shelf: changes}

    def _cells(self, scenario: Scenario) -> list[Cell]:
        try:
            return scenario._plan(quiet=True).cells
        except SimError as fault:
            key = ".".join((self.rack.key, *self.path))
            raise self.solver.error(f"vary {key}", fault.problems[0].message) from None
