"""Dice thrown beforehand by the thousand, so that a roll is a slice."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np

from sim.engine.arrays.values import narrowest
from sim.engine.lottery import Lottery
from sim.engine.tally import Array

LOT_BITS = 31
_LOTS = "lots"
_MOST = 1 << 15
Odds = Callable[[], Iterable[tuple[int, float]]]


class Pools:
    def __init__(self, bits: np.random.PCG64, tables: dict[Any, tuple[Lottery, Array]]) -> None:
        """`tables` may be kept from one run of the same rules to the next."""
        self.raw, self.tables = bits.random_raw, tables
        self.pools: dict[Hashable, list[Any]] = {}

    def throw(self, name: Hashable, odds: Odds, count: int) -> Array:
        """Whole numbers with these chances, in the narrowest type, not to be changed."""
        pool = self.pools.get(name)
        if pool is None or pool[1] + count > len(pool[0]):
            size = max(count, min(4 * len(pool[0]), _MOST) if pool else 512)
            pool = self.pools[name] = [self._thrown(name, odds, size), 0]
        pool[1] += count
        return pool[0][pool[1] - count : pool[1]]

    def lots(self, count: int) -> Array:
        """Whole numbers of LOT_BITS bits."""
        return self.throw(_LOTS, list, count)

    def _thrown(self, name: Hashable, odds: Odds, size: int) -> Array:
        if name is _LOTS:
            halves = self.raw((size + 1) // 2).astype("<u8", copy=False).view("<u4")
            return (halves >> np.uint32(32 - LOT_BITS)).astype(np.int64)
        if name not in self.tables:
            chances = dict(odds())
            places = np.arange(len(chances), dtype=np.uint32)[None]
            bits = min(len(chances).bit_length() + 8, 16)
            lottery = Lottery(np.array([list(chances.values())]), places, bits)
            self.tables[name] = (
                lottery,
                np.array(list(chances), narrowest(min(chances), max(chances))),
            )
        lottery, values = self.tables[name]
        return values.take(lottery.draw(self.raw, size))
