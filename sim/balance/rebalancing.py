"""New values for a whole table of gear, so that each piece stands as it did under the baseline."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Unpack

import numpy as np
import pandas as pd

from sim.balance import search
from sim.balance.search import GOAL, NO_EFFECT, Search
from sim.balance.solver import How, Solver, method
from sim.balance.sums import Meter, Sum, combined, less, mean, score
from sim.balance.swept_gear import Field, SweptGear, common, swept_gear
from sim.balance.varied_key import VariedKey, check_range, rule_needed
from sim.errors import SimError, suggest
from sim.input import toml
from sim.input.spelling import tidy_key
from sim.input.toml import deepened
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.scenario.scenario import Source
from sim.scenario.sweep import Axis
from sim.scenario.variants import Variant
from sim.stats.intervals import Estimate, Z
from sim.stats.noise import sure_ends
from sim.stats.selection import meant
from sim.systems.keys.model import fold

_MOST_VALUES = 101
_MOST_DUELS = 160_000  # for each cell, to tell neighbouring values apart
KEPT = "kept"


@dataclass(frozen=True)
class Rebalanced:
    """What `rebalance` proposes."""

    table: pd.DataFrame  # one row for each piece
    spread: pd.DataFrame  # how far the pieces are from their baseline standings, before and after
    variant: str  # TOML, to paste at the end of the scenario


def rebalance(
    scenario: Source,
    vary: str = "a.weapon.penetration",
    between: tuple[int, int] = (0, 10),
    *,
    variant: str | None = None,
    **how: Unpack[How],
) -> Rebalanced:
    """Whole values of one key for each piece of gear that the scenario sweeps.

    A piece's standing is its holder's share of wins, with a draw as half of one, over the rest of
    the scenario. Under `variant` (by default the last), each value brings a piece as near as it
    can to its standing under the first. The other keywords are those of `sim.run`.
    """
    return rebalanced(Solver(scenario, how), vary, between, variant)


def rebalanced(
    solver: Solver, vary: str, between: tuple[int, int], variant: str | None
) -> Rebalanced:
    plan, values = solver.plan, _values(solver, between)
    gear, path = _gear(solver, tidy_key(vary))
    drafts = Drafts(solver, gear, _parent(solver, variant), path)
    shared = drafts.shared(values[0], values[-1])
    free = [piece for piece in gear.pieces if piece not in shared]
    if not free:
        fix = f"the field carries every piece of {gear.key} too. Give it gear of its own."
        raise solver.error(f"vary {vary}", fix)
    # The free pieces never meet, so one draft tries a value on all of them.
    tried = [drafts.fields(dict.fromkeys(free, value)) for value in values]
    written = [
        gear.fields(cell for cell in plan.cells if cell.labels[0] == name)
        for name in (plan.variants[0].name, drafts.parent.name)
    ]
    baseline, before, *options = common(gear, [*written, *tried])
    free = [piece for piece in free if piece in baseline]
    was = {piece: _was(drafts, piece, cells, values) for piece, cells in before.items()}
    sums = [[mean(option[piece]) for option in options] for piece in free]
    if all(one == own[0] for own in sums for one in own):
        needs = rule_needed(tidy_key(vary), next(iter(before.values()))[0])
        fix = f'changes no duel under the variant "{drafts.parent.name}". Name one that '
        fix += f"has {needs}." if needs else "uses it."
        raise solver.error(f"vary {vary}", fix)

    ends = (baseline, before, options[0], options[-1])
    runner = solver.runner(cell for fields in ends for own in fields.values() for cell in own)

    def standings(runner: Runner, asked: Sequence[tuple[int, int]]) -> Estimate:
        wanted = [mean(baseline[free[n]]) if at == GOAL else sums[n][at] for n, at in asked]
        return Meter(runner, score(gear.side))(wanted)

    places: dict[int | None, int] = {value: place for place, value in enumerate(values)}
    searches = [Search(len(values) - 1, None, places.get(was[piece])) for piece in free]
    search.run(searches, standings, solver, runner, solver.duels, _MOST_DUELS)
    status = dict.fromkeys(baseline, KEPT) | {
        piece: one.status for piece, one in zip(free, searches, strict=True)
    }
    proposed = {
        piece: values[one.best]
        for piece, one in zip(free, searches, strict=True)
        if one.status != NO_EFFECT
    }
    # The promise is measured on the pasted text, and with dice that the search never saw.
    after = common(gear, [*written, *tried, drafts.pasted(proposed)], quiet=True)[-1]
    meter = Meter(runner, score(gear.side))
    stages = {
        name: [mean(cells) for cells in fields.values()]
        for name, fields in (("baseline", baseline), ("before", before), ("after", after))
    }
    table: dict[str, Any] = {
        gear.key: list(baseline),
        "was": pd.array(list(was.values()), dtype="Int64"),
        "proposed": pd.array([proposed.get(piece, was[piece]) for piece in was], dtype="Int64"),
    }
    for name, own in stages.items():
        table |= meter(own).columns(name)
    table |= {
        "status": list(status.values()),
        "round_limited": meter.round_limited(stages["after"]),
        "method": method(runner),
    }
    spread = [
        {"table": name, **_spread(meter, stages[name], stages["baseline"])}
        for name in ("before", "after")
    ]
    return Rebalanced(pd.DataFrame(table), pd.DataFrame(spread), drafts.text(proposed))


def _values(solver: Solver, between: tuple[int, int]) -> range:
    low, high = check_range(solver, between)
    if not (low.is_integer() and high.is_integer()) or high - low >= _MOST_VALUES:
        fix = f"takes two whole numbers at most {_MOST_VALUES - 1} apart, like 0 10."
        raise solver.error("between", fix)
    return range(int(low), int(high) + 1)


def _gear(solver: Solver, vary: str) -> tuple[SweptGear, list[str]]:
    side, slot, *path = [*vary.split("."), ""] if "." not in vary else vary.split(".")
    slots = solver.plan.system.fighter.slots
    if side not in ("a", "b") or slot not in slots or not path:
        raise solver.error(
            f"vary {vary}",
            "is not a key of one side's gear. Write it like a.weapon.penetration or b.armor.bonus.",
        )
    for gear in swept_gear(solver.plan):
        if gear.key == f"{side}.{slot}" and gear.pieces:
            return gear, path
    fix = f'there is no table to rebalance. Add "{side}.{slot}" = "all", or a list, under [sweep].'
    raise solver.error(f"vary {vary}", fix)


def _parent(solver: Solver, name: str | None) -> Variant:
    variants = {variant.name: variant for variant in solver.plan.variants}
    if len(variants) == 1:
        raise solver.error("variants", "there is only the baseline. Add the variant to rebalance.")
    found = list(variants)[-1:] if name is None else meant(name, list(variants)[1:])
    if not found:
        fix = suggest(name, list(variants)[1:])
        raise solver.error("variant", f'there is no variant "{name}" after the baseline. {fix}')
    return variants[found[0]]


def _was(drafts: Drafts, piece: str, cells: Sequence[Cell], values: range) -> int | None:
    """The piece's value now. One that a formula gives is known by the duels that it makes."""
    if type(written := drafts.written(piece)) is int:
        return written
    key = ".".join((drafts.gear.key, *drafts.path))
    try:
        varied = VariedKey(drafts.solver, key, (values[0], values[-1]), cells[0])
        alike = [v for v in values if all(varied.at(cell, v).game == cell.game for cell in cells)]
    except SimError:  # a sweep cannot reach inside a stack of layers
        return None
    return alike[0] if len(alike) == 1 else None


def _spread(meter: Meter, standings: Sequence[Sum], baseline: Sequence[Sum]) -> dict[str, Any]:
    """The root mean square of the gaps to the baseline, and the widest of them."""
    gaps = list(map(less, standings, baseline))
    found = meter(gaps)
    spread = float(np.sqrt(np.mean(found.value**2)))
    slopes = found.value / (len(gaps) * (spread or 1))
    linear = meter([combined(*zip(gaps, slopes, strict=True))])
    margin = float(linear.high[0] - linear.value[0])
    # Noise adds to a sum of squares, so the true spread is lower than a sample shows.
    noise = float(np.mean(((found.high - found.value) / Z) ** 2))
    least, most = sure_ends(found, among=len(gaps))  # the widest is picked from all of them
    return {
        "spread": spread,
        "spread_low": max(max(spread**2 - noise, 0) ** 0.5 - margin, 0),
        "spread_high": spread + margin,
        "widest": float(np.abs(found.value).max()),
        "widest_low": float(np.maximum(np.maximum(least, -most), 0).max()),
        "widest_high": float(np.maximum(-least, most).max()),
        "method": method(meter.runner),
    }


class Drafts:
    """Children of one variant, in which the swept pieces have new values of one key."""

    def __init__(
        self, solver: Solver, gear: SweptGear, parent: Variant, path: Sequence[str]
    ) -> None:
        self.solver, self.gear, self.parent, self.path = solver, gear, parent, path
        self._armory = parent.fighters.armory
        taken = {fold(variant.name) for variant in solver.plan.variants}
        self.name = f"{parent.name[:170]}-rebalanced"
        while fold(self.name) in taken:
            self.name += "-again"
        self.items: dict[str, str] = {}  # each piece's name on its shelf
        for piece, point in gear.pieces.items():
            point = point[0] if isinstance(point, list) and len(point) == 1 else point
            item = self._armory.find(gear.shelf, point) if isinstance(point, str) else None
            if item is None or item in self.items.values():
                raise solver.error(
                    f'sweep."{gear.key}"',
                    f'a variant cannot change "{piece}" on its own. List each piece once, by '
                    f"name; define your own under [{gear.shelf}.NAME].",
                )
            self.items[piece] = item

    def written(self, piece: str) -> Any:
        """The piece's value in the parent variant, if it is stated rather than worked out."""
        value: Any = self._armory.item(self.gear.shelf, self.items[piece])
        for name in self.path:
            value = value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
        return value

    def text(self, values: Mapping[str, int]) -> str:
        """The variant as TOML."""
        return toml.write({"variants": {self.name: self._keys(values)}}, headers=3)

    def fields(self, values: Mapping[str, int]) -> dict[str, Field]:
        return self.gear.fields(self._cells(values, self.solver.plan.axes))

    def pasted(self, values: Mapping[str, int]) -> dict[str, Field]:
        """The same, from the scenario with `text` pasted into it."""
        written: dict[str, Any] = {"variants": {self.parent.name: {}}}
        scenario = self.solver.scenario.vary(written).vary(tomllib.loads(self.text(values)))
        scenario._only = self.name
        return self.gear.fields(scenario._plan(quiet=True).cells)

    def shared(self, low: int, high: int) -> set[str]:
        """The pieces that the field carries too, so that a change to one would move every row."""
        gear, axes = self.gear, list(self.solver.plan.axes)
        # Two holders are enough to see the rest of the kit: one of them may put a piece away.
        points = list(gear.pieces.values())
        axes[gear.place] = axes[gear.place]._replace(points=points[:: max(len(points) - 1, 1)])

        def others(values: Mapping[str, int]) -> dict[Any, tuple[Any, ...]]:
            return {
                cell.spot: (
                    cell.side(gear.side).fighters
                    | {
                        name: one.model_copy(update={gear.slot: None})
                        for name, one in gear.holders(cell).items()
                    },
                    cell.fighters[1 - gear.side],
                )
                for cell in self._cells(values, axes)
            }

        before = others({})
        # One end may be the value that a piece has now, which would change nothing.
        return {
            piece
            for piece, value in product(self.items, (low, high))
            if any(own != before.get(spot) for spot, own in others({piece: value}).items())
        }

    def _keys(self, values: Mapping[str, int]) -> dict[str, Any]:
        changes = {}
        for piece, value in values.items():
            # A variant replaces whole keys, so a table's other entries are written out again.
            keys = self._armory.keys(self.gear.shelf, self.items[piece])
            changes[self.items[piece]] = {
                self.path[0]: deepened(keys, self.path, value)[self.path[0]]
            }
        return {"extends": self.parent.name, self.gear.shelf: changes}

    def _cells(self, values: Mapping[str, int], axes: list[Axis]) -> list[Cell]:
        fighters, shelf = copy(self.parent.fighters), self.gear.shelf
        fighters.armory = self._armory.changed(shelf, self._keys(values)[shelf])
        try:
            return self.solver.expand(replace(self.parent, fighters=fighters), axes)
        except SimError as fault:
            key = ".".join((self.gear.key, *self.path))
            raise self.solver.error(f"vary {key}", fault.problems[0].message) from None
