"""How closely a number of duels pins a share down, and how many a given precision needs."""

from __future__ import annotations

from math import ceil
from typing import Any

import numpy as np

from sim import limits
from sim.engine.tally import Array, Tally
from sim.errors import Problem, SimError

Z = 1.959963984540054  # standard errors in a 95% interval


def wilson(share: Array, duels: Any, z: float = Z) -> tuple[Array, Array]:
    spread = z**2 / duels
    middle = (share + spread / 2) / (1 + spread)
    half = np.sqrt(spread * (np.maximum(share * (1 - share), 0) + spread / 4)) / (1 + spread)
    return np.clip(middle - half, 0, share), np.clip(middle + half, share, np.maximum(share, 1))


def _shares(one: Tally) -> Array:
    return one.ends.sum(axis=1).reshape(3, 2).sum(axis=1) / one.ends.sum()


def half_width(one: Tally) -> float:
    low, high = wilson(_shares(one), one.ends.sum())
    return float((high - low).max() / 2)


def duels_needed(pilot: Tally, precision: float) -> int:
    worst = np.clip(0.5, *wilson(_shares(pilot), pilot.ends.sum(), z=3.0))
    duels = ceil(max(Z**2 * (worst * (1 - worst)).max() / precision**2, 2 / precision, 500))
    if duels > limits.DUELS:
        raise SimError(
            Problem(f"needs more than {limits.DUELS:,} duels. Ask for less.", "precision")
        )
    return duels
