"""Counting small numbers by batch. Several are counted at once, as the digits of one."""

from __future__ import annotations

import numpy as np

from sim.engine.tally import Array

_PLACES = 1 << 14  # few enough for the processor's cache


class Counter:
    def __init__(self, base: int, batches: int) -> None:
        """Numbers are below `base`. The count of 0 means nothing, since it fills spare digits."""
        self.base, self.batches, self.digits = base, batches, 1
        while batches * base ** (self.digits + 1) <= _PLACES:
            self.digits += 1
        self.seen = np.zeros(batches * base**self.digits, np.int64)

    def add(self, rows: list[Array], batch: Array) -> None:
        """Each row has a number for each fight."""
        wide = np.min_scalar_type(len(self.seen))
        for at in range(0, len(rows), self.digits):
            first, *more = rows[at : at + self.digits]
            number = first.astype(wide)
            for row in more:
                number *= self.base
                number += row.astype(wide, copy=False)
            if self.batches > 1:
                number += batch.astype(wide) * (len(self.seen) // self.batches)
            np.add.at(self.seen, number.astype(np.intp), 1)

    def totals(self) -> Array:
        """[batch, number]"""
        shapes = [(self.batches, self.base**at, self.base, -1) for at in range(self.digits)]
        return np.array([self.seen.reshape(shape).sum(axis=(1, 3)) for shape in shapes]).sum(axis=0)
