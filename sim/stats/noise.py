"""What counts as a finding, and what as noise.

One 95% interval in twenty misses. So a claim chosen from `among` candidates must hold with its
interval widened until all of them together miss only one time in twenty (Bonferroni's rule).
"""

from __future__ import annotations

from functools import cache
from statistics import NormalDist
from typing import Any

import numpy as np

from sim.engine.tally import Array
from sim.stats.intervals import Estimate, Z

ROUNDING = 1e-9  # exact figures this close are equal
CLOSE = "too close to call"
# The candidates allowed for where none can count them, as in a search that keeps looking.
UNCOUNTED = 10_000


@cache
def z_among(among: int = UNCOUNTED) -> float:
    """The standard errors that a claim needs."""
    return NormalDist().inv_cdf(1 - 0.025 / max(among, 1))


def doubt(margin: Any, among: int = UNCOUNTED) -> Any:
    """How far a figure with this 95% margin may be from the truth."""
    return margin * z_among(among) / Z


def sign(gap: Any, margin: Any, among: int = UNCOUNTED) -> Any:
    """1 if a gap with this 95% margin is surely above 0, -1 if surely below, and else 0."""
    beyond = doubt(margin, among) + ROUNDING
    return 1 * (gap > beyond) - 1 * (gap < -beyond)


def sure_ends(found: Estimate, among: int = UNCOUNTED) -> tuple[Array, Array]:
    """The least and the most that each figure may be."""
    value, low, high = found
    with np.errstate(invalid="ignore"):
        return value - doubt(value - low, among), value + doubt(high - value, among)


def within_noise(low: Any, high: Any) -> Array:
    """Whether each interval, taken alone, includes 0."""
    return ~((low > ROUNDING) | (high < -ROUNDING))
