"""New values for a whole table of gear, so that each piece stands as it did under the baseline."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from sim.balance import search
from sim.balance.contrasts import Gauge, Sum, combined, less, mean, score
from sim.balance.drafts import Drafts
from sim.balance.knob import Knob, check_range
from sim.balance.rack import Rack, common, racks
from sim.balance.search import GOAL, NO_EFFECT, Search
from sim.balance.solver import How, Solver, method
from sim.errors import SimError, suggest
from sim.input.spelling import tidy_key
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.scenario.scenario import Source
from sim.scenario.variants import Variant
from sim.stats.intervals import Estimate, Z
from sim.stats.noise import sure_ends
from sim.stats.selection import meant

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
    solver = Solver(scenario, how)
    plan, values = solver.plan, _values(solver, between)
    rack, path = _rack(solver, tidy_key(vary))
    drafts = Drafts(solver, rack, _parent(solver, variant), path)
    shared = drafts.shared(values[0], values[-1])
    free = [piece for piece in rack.pieces if piece not in shared]
    if not free:
        fix = f"the field carries every piece of {rack.key} too. Give it gear of its own."
        raise solver.error(f"vary {vary}", fix)
    # The free pieces never meet, so one draft tries a value on all of them.
    tried = [drafts.fields(dict.fromkeys(free, value)) for value in values]
    written = [
        rack.fields(cell for cell in plan.cells if cell.labels[0] == name)
        for name in (plan.variants[0].name, drafts.parent.name)
    ]
    baseline, before, *options = common(rack, [*written, *tried])
    free = [piece for piece in free if piece in baseline]
    was = {piece: _was(drafts, piece, cells, values) for piece, cells in before.items()}
    sums = [[mean(option[piece]) for option in options] for piece in free]
    if all(one == own[0] for own in sums for one in own):
        fix = f'changes no duel under the variant "{drafts.parent.name}". Name one that uses it.'
        raise solver.error(f"vary {vary}", fix)

    ends = (baseline, before, options[0], options[-1])
    runner = solver.runner(cell for fields in ends for own in fields.values() for cell in own)

    def standings(runner: Runner, asked: Sequence[tuple[int, int]]) -> Estimate:
        wanted = [mean(baseline[free[n]]) if at == GOAL else sums[n][at] for n, at in asked]
        return Gauge(runner, score(rack.side))(wanted)

    places: dict[int | None, int] = {value: place for place, value in enumerate(values)}
    searches = [Search(len(values) - 1, None, places.get(was[piece])) for piece in free]
    search.run(searches, standings, solver, runner, _MOST_DUELS)
    status = dict.fromkeys(baseline, KEPT) | {
        piece: one.status for piece, one in zip(free, searches, strict=True)
    }
    proposed = {
        piece: values[one.best]
        for piece, one in zip(free, searches, strict=True)
        if one.status != NO_EFFECT
    }
    # The promise is measured on the pasted text, and with dice that the search never saw.
    after = common(rack, [*written, *tried, drafts.fields(proposed)], quiet=True)[-1]
    gauge = Gauge(runner, score(rack.side))
    stages = {
        name: [mean(cells) for cells in fields.values()]
        for name, fields in (("baseline", baseline), ("before", before), ("after", after))
    }
    table: dict[str, Any] = {
        rack.key: list(baseline),
        "was": pd.array(list(was.values()), dtype="Int64"),
        "proposed": pd.array([proposed.get(piece, was[piece]) for piece in was], dtype="Int64"),
    }
    for name, own in stages.items():
        table |= gauge(own).columns(name)
    table |= {
        "status": list(status.values()),
        "round_limited": gauge.round_limited(stages["after"]),
        "method": method(runner),
    }
    spread = [
        {"table": name, **_spread(gauge, stages[name], stages["baseline"])}
        for name in ("before", "after")
    ]
    return Rebalanced(pd.DataFrame(table), pd.DataFrame(spread), drafts.text(proposed))


def _values(solver: Solver, between: tuple[int, int]) -> range:
    low, high = check_range(solver, between)
    if not (low.is_integer() and high.is_integer()) or high - low >= _MOST_VALUES:
        fix = f"takes two whole numbers at most {_MOST_VALUES - 1} apart, like 0 10."
        raise solver.error("between", fix)
    return range(int(low), int(high) + 1)


def _rack(solver: Solver, vary: str) -> tuple[Rack, list[str]]:
    side, slot, *path = [*vary.split("."), ""] if "." not in vary else vary.split(".")
    slots = solver.plan.system.fighter.slots
    if side not in ("a", "b") or slot not in slots or not path:
        raise solver.error(
            f"vary {vary}",
            "is not a key of one side's gear. Write it like a.weapon.penetration or b.armor.bonus.",
        )
    for rack in racks(solver.plan):
        if rack.key == f"{side}.{slot}" and rack.pieces:
            return rack, path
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
    key = ".".join((drafts.rack.key, *drafts.path))
    try:
        knob = Knob(drafts.solver, key, (values[0], values[-1]), cells[0])
        alike = [v for v in values if all(knob.at(cell, v).game == cell.game for cell in cells)]
    except SimError:  # a sweep cannot reach inside a stack of layers
        return None
    return alike[0] if len(alike) == 1 else None


def _spread(gauge: Gauge, standings: Sequence[Sum], baseline: Sequence[Sum]) -> dict[str, Any]:
    """The root mean square of the gaps to the baseline, and the widest of them."""
    gaps = list(map(less, standings, baseline))
    found = gauge(gaps)
    spread = float(np.sqrt(np.mean(found.value**2)))
    slopes = found.value / (len(gaps) * (spread or 1))
    linear = gauge([combined(*zip(gaps, slopes, strict=True))])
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
        "method": method(gauge.runner),
    }
