"""The counts that every way of running a duel returns. Nothing is kept per duel."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine.game import Ending, Outcome

Array = NDArray[Any]

# Rows of `Tally.ends`.
A_WINS, A_KILLS, B_WINS, B_KILLS, BOTH_FALL, STALEMATE = range(6)
ENDS = 6

# Columns of `Tally.events`: for each side its outcomes and two more, then two for the duel.
DAMAGE, ONE_BLOW = len(Outcome), len(Outcome) + 1
PER_SIDE = ONE_BLOW + 1
DICE, ROUNDS = 2 * PER_SIDE, 2 * PER_SIDE + 1
EVENTS = ROUNDS + 1

BATCHES = 16  # independent groups of duels, whose scatter gives a ratio its interval


def end_row(ending: Ending) -> int:
    return BOTH_FALL if ending.winner is None else 2 * ending.winner + bool(ending.dead)


@dataclass
class Tally:
    """Totals over `duels` duels; or, with `duels` None, exact chances and means for one."""

    duels: int | None
    ends: Array  # [how it ended, round - 1]
    events: Array  # [batch, event]
    health_left: Array  # [side], summed over the duels which that side won
    milestones: dict[str, Array]  # how many duels reached it, and the sum of their rounds

    def __add__(self, other: Tally) -> Tally:
        assert self.duels is not None and other.duels is not None
        longer, shorter = sorted((self.ends, other.ends), key=np.size, reverse=True)
        ends = longer.copy()
        ends[:, : shorter.shape[1]] += shorter
        return Tally(
            self.duels + other.duels,
            ends,
            self.events + other.events,
            self.health_left + other.health_left,
            {name: sums + other.milestones[name] for name, sums in self.milestones.items()},
        )


def trimmed(ends: Array) -> Array:
    """`ends` without the rounds that no duel reached."""
    reached = np.add.reduce(ends).nonzero()[0]
    return ends[:, : reached[-1] + 1 if len(reached) else 1].copy()
