"""The summary table: how deadly each cell is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sim.engine import tally
from sim.engine.game import Outcome
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.stats import difficulty, groups
from sim.stats.intervals import Estimate
from sim.stats.measures import Measures
from sim.stats.rows import frame, joined_notes, numbered

SIDES = ((0, "a"), (1, "b"))


def table(
    cells: Sequence[Cell], columns: Sequence[str], runner: Runner, losses: bool = False
) -> pd.DataFrame:
    """`losses` gives duels the columns of a group fight, even with none beside them."""
    found = Measures(runner.tallies(cell.game for cell in cells))
    scale = np.array([cell.game.scale for cell in cells])
    has_death = np.array([cell.game.has_death for cell in cells])
    values: dict[str, Any] = {
        "duels": pd.array([one.duels for one in found.tallies], dtype="Int64"),
        **found.win(0).columns("win_a"),
        **found.win(1).columns("win_b"),
        **found.draw().columns("draw"),
        **found.share(found.stalemate()).columns("stalemate"),
        **found.rounds_mean().columns("rounds_mean"),
        **found.rounds_within(0.5).columns("rounds_median"),
        **found.rounds_within(0.9).columns("rounds_p90"),
        "round_limited": found.round_limited(),
        **found.first_round_kill().columns("first_round_kill"),
    }
    for per in ("attack", "round"):
        for side, name in SIDES:
            values |= found.damage(side, per, scale).columns(f"damage_per_{per}_{name}")
    health_left = np.array([one.health_left for one in found.tallies])
    for side, name in SIDES:
        for outcome in Outcome:
            values |= found.per_attack(side, outcome).columns(f"{outcome.name.lower()}_{name}")
        values |= found.per_attack(side, tally.ONE_BLOW).columns(f"one_blow_{name}")
        values |= found.share(np.where(has_death, found.dead(side), np.nan)).columns(f"dead_{name}")
        full = np.array([cell.full(side) for cell in cells])
        wins = found.win(side).value * found.duels
        # Health is counted from where a fighter is out, which need not be 0 hit points.
        spare = np.array([getattr(cell.game, "reserve", (0, 0))[side] for cell in cells]) / scale
        health = found.mean_up_to(full + spare, health_left[:, side] / scale, wins)
        left = Estimate(*(figure - spare for figure in health))
        values |= left.columns(f"hp_left_{name}")
    values |= found.dice_per_round().columns("dice_per_round")
    if losses or any(cell.is_group_fight for cell in cells):
        values |= groups.losses(cells, found)
        values |= difficulty.columns(cells, values["cost_a"])
    for milestone in sorted({name for one in found.tallies for name in one.milestones}):
        count, rounds = np.array(
            [one.milestones.get(milestone, (np.nan, np.nan)) for one in found.tallies]
        ).T
        values |= found.share(count / found.duels).columns(milestone)
        values |= found.mean_up_to(found.longest(), rounds, count).columns(f"{milestone}_round")
    cut = [
        f"{share:.1%} are stalemates, so the round limit cuts the mean length short"
        if limited
        else ""
        for share, limited in zip(found.stalemate(), found.round_limited(), strict=True)
    ]
    values["notes"] = joined_notes([(*c.notes, why) for c, why in zip(cells, cut, strict=True)])
    (values["_source"],) = numbered(found.source)
    return frame(cells, columns, values)
