"""What one more point of each statistic is worth, and the exchange rates between them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from sim.balance.solver import How, Solver, method
from sim.balance.sums import Meter, Sum, combined, less, mean
from sim.errors import suggest
from sim.scenario.scenario import Source
from sim.scenario.sides import Side
from sim.stats.intervals import Estimate, divided
from sim.stats.noise import ROUNDING
from sim.stats.selection import grouped, kept_columns, meant
from sim.systems.base import Fighter

_MOST_POINTS = 100


def stat_weights(
    scenario: Source,
    side: str = "a",
    *,
    points: int = 1,
    unit: str | None = None,
    by: str | Sequence[str] = (),
    **how: Unpack[How],
) -> pd.DataFrame:
    """For each variant, the win chance that a point of each statistic gives one side.

    The gain is that of `points` more, for each point, averaged over the cells that share the
    columns `by`. `rate` is its worth in points of `unit`, by default hit points. The other
    keywords are those of `sim.run`.
    """
    return weighed(Solver(scenario, how), side, points, unit, by)


def weighed(
    solver: Solver, side: str, points: int, unit: str | None, by: str | Sequence[str]
) -> pd.DataFrame:
    plan = solver.plan
    if side not in ("a", "b"):
        raise solver.error("side", f'"{side}" is not a side. Write a or b.')
    if type(points) is not int or not 1 <= points <= _MOST_POINTS:
        raise solver.error("points", f"{points} is out of range. Give 1 to {_MOST_POINTS}.")
    own, names = "ab".index(side), kept_columns(plan, by)
    unit = _unit(solver, plan.cells[0].fighters[own], unit)

    rows, gains, units, levels = [], list[Sum](), list[Sum](), list[Sum]()
    for labels, cells in grouped(plan.cells, plan.columns, names).items():
        boosts = [cell.fighters[own].boosts(points) for cell in cells]
        by_stat = {}
        for stat in dict.fromkeys(stat for more in boosts for stat in more):
            boosted = [
                cell.with_fighter(own, more[stat]) if stat in more else cell
                for cell, more in zip(cells, boosts, strict=True)
            ]
            by_stat[stat] = combined((less(mean(boosted), mean(cells)), 1 / points))
        rows += [(*labels, stat) for stat in by_stat]
        gains += by_stat.values()
        units += [by_stat.get(unit, {})] * len(by_stat)
        levels += [mean(cells)] * len(by_stat)

    meter = Meter(solver.runner(plan.cells), lambda found: found.win(own))
    return pd.DataFrame(rows, columns=[*names, "stat"]).assign(
        **meter(gains).columns("win_gain"),
        unit=unit,
        **_rates(meter, gains, units).columns("rate"),
        round_limited=meter.round_limited(levels) | meter.round_limited(gains),
        method=method(meter.runner),
    )


def _unit(solver: Solver, fighter: Fighter | Side, wanted: str | None) -> str:
    boosts = fighter.boosts(1)
    if wanted is None:
        healthier = (stat for stat, more in boosts.items() if more.health() > fighter.health())
        return next(healthier, next(iter(boosts)))
    if not (found := meant(wanted, boosts)):
        raise solver.error("unit", f'there is no statistic "{wanted}". {suggest(wanted, boosts)}')
    return found[0]


def _rates(meter: Meter, gains: Sequence[Sum], units: Sequence[Sum]) -> Estimate:
    """Each gain over its unit's, by Fieller's method. Empty if the unit may be worth nothing."""
    above, below, apart = meter(gains), meter(units), meter(list(map(less, gains, units)))
    x, y = above.value, below.value
    xx, yy, of_gap = ((one.high - one.value) ** 2 for one in (above, below, apart))
    xy = (xx + yy - of_gap) / 2  # both gains are measured from the same unboosted duels
    a, b, c = y**2 - yy, x * y - xy, x**2 - xx
    a = np.where((a > 0) & (np.abs(y) > ROUNDING), a, np.nan)
    rate = np.where(np.isnan(a), np.nan, divided(x, y))
    if meter.runner.exact:
        return Estimate(rate, rate, rate)
    half = np.sqrt(np.maximum(b**2 - a * c, 0))
    return Estimate(rate, np.minimum((b - half) / a, rate), np.maximum((b + half) / a, rate))
