"""One statistic of chosen cells, with its 95% interval."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pandas as pd

from sim.balance.solver import Solver
from sim.engine.tally import Array
from sim.errors import suggest
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.stats import armor, summary
from sim.stats.groups import LOSSES
from sim.stats.intervals import Estimate, around, wilson
from sim.stats.noise import z_among
from sim.stats.rows import WITHIN_CELL
from sim.stats.tables import BUILDERS

Tables = Callable[[str], pd.DataFrame]

# Those that can be compared: the others can be infinite, or empty.
ARMOR_FIGURES = ("endurance", "damage_prevented", "win_gain", "score_gain")
PLACE = "_place"  # a column: the row's cell, as a place in the list that was given
_FACTS = ("armor_bonus", "price_gp", "max_hp")
_QUANTILES = {"rounds_median": 0.5, "rounds_p90": 0.9}
_SHARES_OF_DUELS = ("stalemate", "dead_a", "dead_b", "down_a", "down_b")


class UnknownStat(ValueError):
    """A name that is no figure of its table."""


def tables_of(cells: Sequence[Cell], columns: Sequence[str], runner: Runner, stat: str) -> Tables:
    """The tables of these cells, each built when it is first wanted."""
    placed = [cell._replace(labels=(*cell.labels, place)) for place, cell in enumerate(cells)]
    names = [*columns, PLACE]

    @cache
    def table(name: str) -> pd.DataFrame:
        if name == "armor":
            worn = armor.worn(placed, names, runner)
            return worn.whole(runner) if stat == "hp_equivalent" else worn.frame
        if name == "summary":
            return summary.table(placed, names, runner, losses=stat in LOSSES)
        return BUILDERS[name](placed, names, runner)

    return table


def check_stat(frame: pd.DataFrame, table: str, labels: Sequence[str], stat: str) -> None:
    others = (*labels, *WITHIN_CELL.get(table, ()), "duels")
    figures = [
        name
        for name in map(str, frame)
        if frame[name].dtype.kind in "if" and name not in others and not name.startswith("_")
    ]
    if stat not in figures:
        plain = [name for name in figures if not name.endswith(("_low", "_high"))]
        raise UnknownStat(f'the {table} table has no figure "{stat}". {suggest(stat, plain)}')


def is_certain(table: str, stat: str) -> bool:
    """Whether the figure is exact however the duels were run."""
    return table == "damage" or stat in _FACTS


def interval(tables: Tables, table: str, stat: str, exact: bool) -> Estimate | None:
    """The figure in each row of the table, or None if it has no interval."""
    frame = tables(table)
    value = frame[stat].to_numpy(float) if stat in frame else np.full(len(frame), np.nan)
    if exact or is_certain(table, stat) or stat not in frame:
        return Estimate(value, value, value)
    if stat in _QUANTILES:
        duels = tables("summary")["duels"].to_numpy(float)
        return Estimate(value, *_quantile_ends(tables("survival"), duels, _QUANTILES[stat]))
    if f"{stat}_low" in frame:
        return Estimate.of(frame, stat)
    if stat in _SHARES_OF_DUELS or (table == "summary" and f"{stat}_round" in frame):
        duels = tables("summary")["duels"].to_numpy(float)  # saved before these had intervals
        own = duels[frame["_cell"].to_numpy()] if table == "survival" else duels
        return Estimate(value, *wilson(value, own))
    return None


def _quantile_ends(survival: pd.DataFrame, duels: Array, share: float) -> tuple[Array, Array]:
    """The first and last rounds that could be the quantile.

    A whole number's margin is often 0, which no widening helps, so these are wide from the start.
    """
    cell = survival["_cell"].to_numpy()
    last = np.bincount(cell)
    low, high = wilson(survival["going"].to_numpy(), duels[cell], z=z_among())
    first, final = (np.minimum(np.bincount(cell, end > 1 - share) + 1, last) for end in (low, high))
    return first, final


def read(
    solver: Solver, runner: Runner, cells: Sequence[Cell], table: str, stat: str
) -> tuple[pd.DataFrame, Estimate]:
    """The cells' table and one figure of it."""
    tables = tables_of(cells, solver.plan.columns, runner, stat)
    frame, found = tables(table), interval(tables, table, stat, runner.exact)
    return frame, found or around(frame[stat].to_numpy(float), 0)  # a fact, such as a layer's DR
