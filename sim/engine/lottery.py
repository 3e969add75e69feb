"""Drawing many values at once from rows of chances."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from sim.engine.tally import Array

_FINE = 40  # bits in a whole draw


class Lottery:
    """A draw's first `bits` pick a slot. Only where values share that slot are the rest drawn."""

    def __init__(self, chances: Array, values: Array, bits: int) -> None:
        """Both are [row, value]. A row's chances need not add up to 1. Values are unsigned."""
        self.bits, self.rest = bits, _FINE - bits
        sums = chances.cumsum(axis=1)
        sums *= (1 << _FINE) / np.maximum(sums[:, -1:], 1e-200)
        sums[:, -1] = 1 << _FINE
        # Rounded, so that the last bits of a matrix product cannot move a value to another slot.
        edges = np.rint(sums, out=sums).astype(np.int64)
        edges += np.arange(0, len(edges) << _FINE, 1 << _FINE)[:, None]
        self.edges, self.values = edges.reshape(-1), values.reshape(-1)
        within, past = self.edges >> self.rest, (self.edges + ((1 << self.rest) - 1)) >> self.rest
        slots = past.copy()
        slots[1:] -= past[:-1]
        self.guide = self.values.repeat(slots)
        self.shared = np.array(-1).astype(values.dtype)
        self.guide[within[within != past]] = self.shared

    def draw(self, raw: Callable[[int], Array], count: int, rows: Array | None = None) -> Array:
        """`raw` gives random words of 64 bits. `rows` says which row each draw is from."""
        slots: Array = raw((count + 3) // 4).astype("<u8", copy=False).view("<u2")[:count]
        if self.bits < 16:
            slots &= (1 << self.bits) - 1
        if rows is not None:
            slots = slots + (rows << self.bits)
        drawn = self.guide.take(slots, mode="wrap")
        unsure = (drawn == self.shared).nonzero()[0]
        if len(unsure):
            fine = (raw(len(unsure)) >> 64 - self.rest).view(np.int64)
            fine += slots.take(unsure).astype(np.int64) << self.rest
            drawn[unsure] = self.values.take(self.edges.searchsorted(fine, "right"))
        return drawn
