"""Telling a finding from noise, when it was picked out of many comparisons.

One 95% interval in twenty misses. So a claim chosen from `among` candidates must hold with its
interval widened until all of them together miss only one time in twenty (Bonferroni's rule).
"""

from __future__ import annotations

from statistics import NormalDist

import numpy as np
import pandas as pd

from sim.engine.tally import Array
from sim.stats.intervals import Z

ROUNDING = 1e-9  # exact figures this close are equal


def z_among(among: int) -> float:
    return NormalDist().inv_cdf(1 - 0.025 / max(among, 1))


def widened(frame: pd.DataFrame, stat: str, among: int) -> tuple[Array, Array]:
    value, low, high = (frame[stat + end].to_numpy(float) for end in ("", "_low", "_high"))
    times = z_among(among) / Z
    with np.errstate(invalid="ignore"):
        return value - times * (value - low), value + times * (high - value)


def signs(frame: pd.DataFrame, stat: str, among: int, neutral: float = 0) -> Array:
    """For each row: 1 if surely above `neutral`, -1 if surely below, and else 0."""
    low, high = widened(frame, stat, among)
    return (low > neutral + ROUNDING).astype(int) - (high < neutral - ROUNDING)


def contenders(frame: pd.DataFrame, stat: str, among: int, highest: bool) -> pd.DataFrame:
    """The rows that could be the highest, or the lowest: no other row surely outdoes them."""
    low, high = widened(frame, stat, among)
    if not highest:
        low, high = -high, -low
    outdone = high < np.nan_to_num(low, nan=-np.inf).max() - ROUNDING
    return frame[~outdone].sort_values(stat, ascending=not highest, kind="stable")
