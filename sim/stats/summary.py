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
from sim.stats.intervals import divided
from sim.stats.measures import Measures
from sim.stats.rows import frame, joined_notes, numbered

SIDES = ((0, "a"), (1, "b"))


def table(cells: Sequence[Cell], columns: Sequence[str], runner: Runner) -> pd.DataFrame:
    found = Measures(runner.tallies(cell.game for cell in cells))
    scale = np.array([cell.game.scale for cell in cells])
    has_death = np.array([cell.game.has_death for cell in cells])
    values: dict[str, Any] = {
        "duels": pd.array([one.duels for one in found.tallies], dtype="Int64"),
        **found.win(0).columns("win_a"),
        **found.win(1).columns("win_b"),
        **found.draw().columns("draw"),
        "stalemate": found.stalemate(),
        **found.rounds_mean().columns("rounds_mean"),
        "rounds_median": found.rounds_median.astype(int),
        "rounds_p90": found.rounds_p90.astype(int),
        "round_limited": found.round_limited(),
        **found.first_round_kill().columns("first_round_kill"),
    }
    for per in ("attack", "round"):
        for side, name in SIDES:
            values |= found.damage(side, per, scale).columns(f"damage_per_{per}_{name}")
    health_left = np.array([one.health_left for one in found.tallies])
    for side, name in SIDES:
        values |= {
            f"{outcome.name.lower()}_{name}": found.per_attack(side, outcome) for outcome in Outcome
        }
        values[f"one_blow_{name}"] = found.per_attack(side, tally.ONE_BLOW)
        values[f"dead_{name}"] = np.where(has_death, found.dead(side), np.nan)
        wins = found.win(side).value * found.duels
        values[f"hp_left_{name}"] = (
            divided(health_left[:, side], np.where(wins > 0, wins, np.nan)) / scale
        )
    values["dice_per_round"] = found.events[:, tally.DICE] / found.events[:, tally.ROUNDS]
    for milestone in sorted({name for one in found.tallies for name in one.milestones}):
        count, rounds = np.array(
            [one.milestones.get(milestone, (np.nan, np.nan)) for one in found.tallies]
        ).T
        values[milestone] = count / found.duels
        values[f"{milestone}_round"] = divided(rounds, count)
    values["notes"] = joined_notes(
        [
            (
                *cell.notes,
                f"{share:.1%} are stalemates, so the round limit cuts the mean length short"
                if limited
                else "",
            )
            for cell, share, limited in zip(
                cells, found.stalemate(), found.round_limited(), strict=True
            )
        ]
    )
    (values["_source"],) = numbered(found.source)
    return frame(cells, columns, values)
