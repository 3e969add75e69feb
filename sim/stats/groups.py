"""What a group fight adds: who drops on each side, and the members table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sim.engine import tally
from sim.engine.tally import Array, Detail
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.stats.intervals import Estimate, Z, batch_ratio, divided, student, wilson
from sim.stats.measures import Measures
from sim.stats.rows import WITHIN_CELL, frame, sources_of
from sim.stats.supplies import shares_left

LOSSES = tuple(
    f"{stat}_{side}"
    for side in "ab"
    for stat in ("wipe", "down_mean", "any_down", "any_dead", "cost")
)
_WHO = (*WITHIN_CELL["members"], "max_hp")
_SHARES = {"down": tally.DOWN, "dead": tally.DEAD, "fled": tally.FLED}
_MEANS = {
    "hp_left": tally.HP_LEFT,
    "damage_dealt": tally.DEALT,
    "damage_taken": tally.TAKEN,
    "healing": tally.HEALING,
}


def losses(cells: Sequence[Cell], found: Measures) -> dict[str, Array]:
    """The summary's LOSSES. In a duel each side is a group of one."""
    values: dict[str, Array] = {}
    has_death = np.array([cell.game.has_death for cell in cells])
    for side, name in enumerate("ab"):
        wipe = found.share(found.wiped(side))
        # A duel's tally does not tell one who fled from one who fell.
        flees = [bool(c.system._fights and c.system._fights.book.has_flight) for c in cells]
        any_down, any_dead = np.where(flees, np.nan, wipe.value), found.dead(side)
        mean = np.array(found.share(any_down))
        for row, one in enumerate(found.tallies):
            if one.detail:
                size = len(cells[row].side(side).kinds())
                mean[:, row] = _mean_count(one.detail.down[side], size)
                any_down[row], any_dead[row] = (
                    counts[side, 1:].sum() / found.duels[row]
                    for counts in (one.detail.down, one.detail.dead)
                )
        values |= wipe.columns(f"wipe_{name}") | Estimate(*mean).columns(f"down_mean_{name}")
        values |= found.share(any_down).columns(f"any_down_{name}")
        values |= found.share(np.where(has_death, any_dead, np.nan)).columns(f"any_dead_{name}")
        values |= cost(cells, found, side).columns(f"cost_{name}")
    return values


def cost(cells: Sequence[Cell], found: Measures, side: int) -> Estimate:
    """The share of its hit points that a side has lost at the end, or as a group has healed."""
    lost, wins, limited = np.full(len(cells), np.nan), found.win(side).value, found.round_limited()
    for row, (cell, one) in enumerate(zip(cells, found.tallies, strict=True)):
        if not one.detail and not limited[row]:
            # A duel keeps only its winner's health, counted from where a fighter is out.
            spare = wins[row] * getattr(cell.game, "reserve", (0, 0))[side]
            left = one.health_left[side] / found.duels[row] - spare
            lost[row] = np.clip(1 - left / cell.game.scale / cell.full(side), 0, 1)
    ends = np.array(found.share(lost))
    for row, (cell, one) in enumerate(zip(cells, found.tallies, strict=True)):
        if one.detail:
            own = np.split(one.detail.members, [len(cell.side(0).kinds())], axis=1)[side].sum(
                axis=1
            )
            left = own[:, tally.HP_LEFT] - own[:, tally.HEALING] * cell.is_group_fight
            totals = one.detail.fights - left / cell.game.scale / cell.full(side)
            ends[:, row] = np.clip(per_fight(totals[None], one.detail), 0, 1)[:, 0]
    return Estimate(*ends)


def _mean_count(fights: Array, most: int) -> tuple[float, float, float]:
    """From the number of fights in which each count was seen."""
    total, counts = fights.sum(), np.arange(len(fights))
    mean = fights @ counts / total
    error = np.sqrt(divided(fights @ (counts - mean) ** 2, total * (total - 1)))
    # Fights that all came out alike show no scatter, but another count may only be rare.
    half = np.maximum(student(total - 1) * error, Z**2 / (total + Z**2))
    return mean, np.maximum(mean - half, 0), np.minimum(mean + half, most)


def per_fight(totals: Array, one: Detail) -> Estimate:
    """The mean of each row of [row, batch] totals."""
    fights = np.broadcast_to(one.fights, totals.shape)
    return batch_ratio(totals, fights, np.count_nonzero(one.fights, keepdims=True))


def health_by_round(cell: Cell, one: tally.Tally) -> Array:
    """[A's share of its hit points, low, high, then B's; round - 1]. Empty for a duel."""
    if not one.detail:
        return np.full((6, one.ends.shape[1]), np.nan)
    shares = [
        np.array(per_fight(one.detail.health[:, side, 1:].T, one.detail))
        / cell.game.scale
        / cell.full(side)
        for side in range(2)
    ]
    return np.minimum(np.vstack(shares), 1)


def members(cells: Sequence[Cell], columns: Sequence[str], runner: Runner) -> pd.DataFrame:
    """A row for each member of each group fight."""

    def rows(cell: Cell, detail: Detail) -> dict[str, Any]:
        everyone = [
            (side, name, kind, own.fighters[kind].health())
            for side, own in zip("ab", map(cell.side, range(2)), strict=True)
            for name, kind in zip(own.names(), own.kinds(), strict=True)
        ]
        values: dict[str, Any] = dict(zip(_WHO, zip(*everyone, strict=True), strict=True))
        for name, measure in _SHARES.items():
            counts = detail.members[:, :, measure].sum(axis=0)
            known = name != "dead" or cell.game.has_death
            values |= _share(counts if known else counts * np.nan, detail).columns(name)
        for name, measure in _MEANS.items():
            totals = detail.members[:, :, measure].T / cell.game.scale
            values |= per_fight(totals, detail).columns(name)
        return values | {"hp_left_high": np.minimum(values["hp_left_high"], values["max_hp"])}

    if not (cells := [cell for cell in cells if cell.is_group_fight]):
        return empty(columns, _WHO, (*_SHARES, *_MEANS))
    return in_detail(cells, columns, runner.tallies(cell.game for cell in cells), rows)


def encounters(cells: Sequence[Cell], columns: Sequence[str], runner: Runner) -> pd.DataFrame:
    """A row for each wave. `lost` is of all fights, and `hp_share` of those that reach it."""

    def rows(cell: Cell, detail: Detail) -> dict[str, Any]:
        waves, (reached, lost, left) = cell.side(1).waves, detail.waves.T
        left = left / cell.game.scale / cell.full(0)
        hp = batch_ratio(left, reached, np.count_nonzero(reached, axis=1))
        return {
            "encounter": range(1, len(waves) + 1),
            "foes": [wave.name for wave in waves],
            **_share(reached.sum(axis=1), detail).columns("reached"),
            **_share(lost.sum(axis=1), detail).columns("lost"),
            **Estimate(*np.minimum(hp, 1)).columns("hp_share"),
            **shares_left(cell, detail),
        }

    if not (cells := [cell for cell in cells if len(cell.side(1).waves) > 1]):
        return empty(columns, WITHIN_CELL["encounters"], ("reached", "lost", "hp_share"))
    return in_detail(cells, columns, runner.tallies(cell.game for cell in cells), rows)


def _share(counts: Array, detail: Detail) -> Estimate:
    fights = detail.fights.sum()
    return Estimate(counts / fights, *wilson(counts / fights, fights))


def in_detail(
    cells: Sequence[Cell],
    columns: Sequence[str],
    tallies: Sequence[tally.Tally],
    rows: Callable[[Cell, Detail], dict[str, Any]],
) -> pd.DataFrame:
    """A table of fights played member by member. `rows` gives one cell's columns."""
    parts = []
    for cell, one, source in zip(cells, tallies, sources_of(tallies), strict=True):
        assert one.detail
        values = rows(cell, one.detail)
        count = len(next(iter(values.values())))
        parts.append(frame([cell] * count, columns, values | {"_source": source}))
    return pd.concat(parts, ignore_index=True)


def empty(columns: Sequence[str], words: Sequence[str], stats: Iterable[str]) -> pd.DataFrame:
    figures = [name + end for name in stats for end in ("", "_low", "_high")]
    numbers = {name: np.zeros(0) for name in (*figures, "_weight")} | {"_source": np.zeros(0, int)}
    return pd.DataFrame({name: pd.Series(dtype=object) for name in (*columns, *words)} | numbers)
