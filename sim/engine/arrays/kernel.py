"""Playing a run of fights in blocks, so that memory is flat in their number."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sim.engine.arrays.blows import blows_of
from sim.engine.arrays.plain import PlainFights
from sim.engine.arrays.pools import Pools
from sim.engine.arrays.rounds import Rounds
from sim.engine.chunks import share_of, stream
from sim.engine.fight import Fight, members_of
from sim.engine.tally import BATCHES, Tally

_ROWS, _FIGHTS = 1 << 19, 1 << 14  # in a block, at most
_PLAIN_ROWS, _PLAIN_FIGHTS = 1_600_000, 160_000


class ArrayKernel:
    def __init__(self, fight: Fight, max_rounds: int, weight: int) -> None:
        """`weight` is that with which its run was cut into chunks."""
        self.fight, self.max_rounds, self.weight = fight, max_rounds, weight
        self.tables: dict[Any, Any] = {}
        self.blows = blows_of(fight)

    def sample(self, seed: Sequence[int], fights: int, chunk: int = 0) -> Tally:
        """Play one of the chunks of a run of `fights`."""
        counts = Tally.empty(self.fight, self.max_rounds)
        pools, size = Pools(stream(seed, chunk), self.tables), len(members_of(self.fight.groups))
        most = min(_ROWS >> size.bit_length(), _FIGHTS)
        most = min(_PLAIN_ROWS // size, _PLAIN_FIGHTS) if self.blows else most
        left = share_of(fights, chunk, self.weight)
        each = -(-left // (-(-left // most) * BATCHES)) * BATCHES if left else 0
        for done in range(0, left, each or 1):
            count = min(each, left - done)
            if self.blows:
                PlainFights(self.blows, count, pools, counts).play(self.max_rounds)
            else:
                Rounds(self.fight, count, pools, counts).play(self.max_rounds)
        return counts.trimmed()
