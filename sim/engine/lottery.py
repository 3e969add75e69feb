"""Drawing many values at once from rows of chances."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np

from sim.engine.tally import Array

_FINE = 40  # bits in a whole draw
_WHOLE = float(1 << _FINE)


@cache
def operand(value: int, dtype: str = "i8") -> Array:
    """NumPy takes an array of the right type as an operand faster than it takes a Python number."""
    return np.array(value, dtype)


class Lottery:
    """A draw's first `bits` pick a slot. Only where values share that slot are the rest drawn."""

    def __init__(self, chances: Array, values: Array, bits: int) -> None:
        """Both are [row, value]. A row's chances need not add up to 1. Values are unsigned."""
        self.rest = operand(_FINE - bits)
        self.mask, self.unused = operand((1 << bits) - 1, "u2"), operand(64 - _FINE + bits, "u8")
        self.shared = operand((1 << 8 * values.itemsize) - 1, values.dtype.str)
        sums = np.add.accumulate(chances, axis=1)
        sums *= _WHOLE / np.maximum(sums[:, -1:], 1e-200)
        sums[:, -1] = _WHOLE
        # Rounded, so that the last bits of a matrix product cannot move a value to another slot.
        edges = np.rint(sums, out=sums).astype(np.int64)
        edges += np.arange(0, len(edges) << _FINE, 1 << _FINE)[:, None]
        self.edges, self.values = edges.ravel(), values.ravel()
        within = self.edges >> self.rest
        slots = within.copy()
        slots[1:] -= within[:-1]
        self.guide = self.values.repeat(slots)
        self.guide[within.compress(within << self.rest != self.edges)] = self.shared

    def draw(self, raw: Callable[[int], Array], count: int) -> Array:
        """`raw` gives random words of 64 bits. These are from the first row."""
        noise = raw((count + 3) // 4).astype("<u8", copy=False).view("<u2")[:count]
        noise &= self.mask
        return self.at(noise, raw)

    def at(self, slots: Array, raw: Callable[[int], Array]) -> Array:
        """The values in these slots, which are counted through all the rows."""
        slots = slots.astype(np.int64)
        drawn = self.guide.take(slots, mode="wrap")
        unsure = (drawn == self.shared).nonzero()[0]
        if len(unsure):
            fine = slots.take(unsure) << self.rest
            fine += (raw(len(unsure)) >> self.unused).view(np.int64)
            drawn[unsure] = self.values.take(self.edges.searchsorted(fine, "right"))
        return drawn
