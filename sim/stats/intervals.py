"""95% intervals."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from sim.engine.tally import Array
from sim.runner.precision import Z as Z
from sim.runner.precision import wilson as wilson

_T_FEW = np.array([np.nan, 12.706, 4.303, 3.182, 2.776])


class Estimate(NamedTuple):
    value: Array
    low: Array
    high: Array

    @classmethod
    def of(cls, columns: Any, name: str) -> Estimate:
        return cls(*(np.asarray(columns[name + end], float) for end in ("", "_low", "_high")))

    def columns(self, name: str) -> dict[str, Array]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def student(freedom: Any) -> Array:
    """Student's t at 97.5%, by the Cornish-Fisher series: importing SciPy would take seconds."""
    f = np.maximum(np.asarray(freedom, float), 1)
    series = Z + 2.372272 / f + 2.822499 / f**2 + 2.555850 / f**3 + 1.589534 / f**4
    return np.where(f < 5, _T_FEW[np.clip(freedom, 0, 4).astype(int)], series)


def around(value: Array, half: Any, least: float = -np.inf) -> Estimate:
    return Estimate(value, np.maximum(value - half, least), value + half)


def divided(above: Any, below: Any) -> Array:
    """Without NumPy's warnings: 0 / 0 is empty, and anything else over 0 is infinite."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.true_divide(above, below)


def batch_ratio(above: Array, below: Array, batches: Array, undrawn: Any = 0) -> Estimate:
    """A ratio of totals, its interval from the scatter of [row, batch] sums.

    `undrawn` is variance of the total above that the batches do not show.
    """
    ratio = divided(above.sum(axis=1), below.sum(axis=1))
    scatter = ((above - ratio[:, None] * below) ** 2).sum(axis=1)
    error = divided(np.sqrt(divided(scatter * batches, batches - 1) + undrawn), below.sum(axis=1))
    return around(ratio, student(batches - 1) * error, least=0)


def difference(one: Estimate, other: Estimate, same: Array) -> tuple[Estimate, Array]:
    """One less the other, and the share of its variance that is the first's.

    Each side's own uneven interval is kept (Newcombe's method). Where `same`, both are the very
    same duels, and the difference is exactly 0.
    """
    value = one.value - other.value
    down = np.hypot(one.value - one.low, other.high - other.value)
    up = np.hypot(one.high - one.value, other.value - other.low)
    estimate = Estimate(value, value - np.where(same, 0, down), value + np.where(same, 0, up))
    return estimate, _first_share(one.high - one.low, other.high - other.low)


def quotient(one: Estimate, other: Estimate, same: Array) -> tuple[Estimate, Array]:
    """One over the other, by the delta method on logarithms."""
    value = divided(one.value, other.value)
    errors = [
        np.where(e.high == e.value, 0, divided(e.high - e.value, e.value)) for e in (one, other)
    ]
    factor = np.exp(np.minimum(np.where(same, 0, np.hypot(*errors)), 50))
    return Estimate(value, value / factor, value * factor), _first_share(*errors)


def _first_share(first: Array, second: Array) -> Array:
    return np.nan_to_num(divided(first**2, first**2 + second**2))
