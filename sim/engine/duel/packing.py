"""A duel's state packed into 64-bit words, so that one addition plays a move.

Each field counts up towards a guard bit, which is set when a gauge leaves its band. Fields are as
wide as the worst move needs, and spill into further words, so none can overflow.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sim.engine.tally import Array

_WORD_BITS = 63


class Field(NamedTuple):
    word: int
    shift: int
    bits: int  # below the guard

    @property
    def full(self) -> int:
        """The field's count when there is no room left."""
        return (1 << self.bits) - 1

    def read(self, words: list[Array]) -> Array:
        """The count, guard included."""
        count = words[self.word].view(np.uint64) >> self.shift  # unsigned shifts are faster
        count &= (2 << self.bits) - 1
        return count.view(np.int64)


class Packer:
    """Hands out fields. The first word keeps its top bits for the duel's situation."""

    def __init__(self, situations: int) -> None:
        self.situation_shift = _WORD_BITS - situations.bit_length()
        self.guards = [0]
        self._used = [0]

    def field(self, most: int, guarded: bool = True) -> Field:
        """A field that holds any count from 0 to `most` below its guard."""
        bits = most.bit_length()
        limit = self.situation_shift if len(self._used) == 1 else _WORD_BITS
        if self._used[-1] + bits + 1 > limit:
            self._used.append(0)
            self.guards.append(0)
        field = Field(len(self._used) - 1, self._used[-1], bits)
        self._used[-1] += bits + 1
        self.guards[-1] |= guarded << (field.shift + bits)
        return field
