"""Who goes when, and whom they strike, in many plain fights. Fighters are the bits of a word."""

from __future__ import annotations

from functools import cache

import numpy as np

from sim.engine.arrays.blows import BITS, Blows
from sim.engine.arrays.pools import Pools
from sim.engine.arrays.values import INT
from sim.engine.fight import ENGAGED, RANDOM, WEAKEST
from sim.engine.game import A, B
from sim.engine.lottery import operand
from sim.engine.tally import Array

_SPAN = 12  # bits that one look-up picks from
_WIDE = np.dtype(np.uint32)
_FOUR, _SPARE, _LOT = (operand(bits, "u4") for bits in (4, 6, 26))
_ONES, _TOPS, _THREE, _EIGHT, _BYTE = (
    operand(own, "u8") for own in (0x0101010101010101, 0x8080808080808080, 3, 8, 255)
)


@cache
def _set_bits() -> Array:
    """[word, n]: the place of its nth set bit."""
    unset = ~np.arange(1 << _SPAN)[:, None] >> np.arange(16) & 1
    return unset.argsort(axis=1, kind="stable").astype(np.uint8).ravel()


class Lots:
    def __init__(self, blows: Blows, pools: Pools) -> None:
        self.blows, self.size = blows, len(blows.kind)
        self.words = np.random.SFC64(pools.raw(4)).random_raw  # the quickest of NumPy's
        self.unused: dict[int, Array] = dict.fromkeys((1, 2, 4, 8), np.zeros(0))
        word, of_a = np.min_scalar_type((1 << max(self.size, 16)) - 1), (1 << blows.split) - 1
        self.sides = np.array([of_a, (1 << self.size) - 1 - of_a], word)
        self.past_span = ~np.array((1 << _SPAN) - 1, word)
        ways, aided = blows.ways, blows.aided
        anew = (ways == RANDOM) | (ways != ENGAGED) & aided  # aid changes who is first, or weakest
        self.aided, self.anew, self.by_lot, self.by_wounds = (
            np.array(self.sides @ own, word)
            for own in (aided, anew, np.isin(ways, (ENGAGED, RANDOM)), (ways == WEAKEST) & aided)
        )

    def noise(self, count: int, width: int = 8) -> Array:
        """Numbers of so many bytes."""
        if len(own := self.unused[width]) < count:
            own = self.words(count * width // 8 + 512).astype("<u8", copy=False).view(f"<u{width}")
            self.unused[width] = own[count:].copy()  # or the rest would keep the whole alive
        else:
            self.unused[width] = own[count:]
        return own[:count]

    def slots(self, count: int) -> Array:
        """Each within one table of blows."""
        noise = self.noise(count, 2)
        noise &= self.blows.lottery.mask
        return noise.astype(self.blows.first_slots.dtype, copy=False)

    def line_up(self, count: int) -> tuple[Array, Array]:
        """[place, fight], and how many lots settled ties in each fight."""
        blows, first, ties = self.blows, self.blows.fight.first, np.zeros(count, np.uint8)
        if first is not None:
            order = np.roll(blows.members.argsort(), -blows.split * first)
            return order.astype(np.uint8)[:, None].repeat(count, axis=1), ties
        keys = self.noise(self.size * count, 4).reshape(-1, count)
        ranks, places = np.empty(keys.shape, np.uint16), np.zeros(keys.shape, np.uint8)
        for at, (key, kind) in enumerate(zip(keys, blows.kind, strict=True)):
            # A key's lowest bits draw the rank, and its others are the lot.
            ranks[at] = blows.initiative[kind].at(key & (1 << BITS) - 1, self.noise)
            key >>= BITS
            key |= ranks[at].astype(_WIDE) << 32 - BITS
            behind = (keys[:at] > key).view(np.uint8)
            places[:at] += behind
            places[at] = at - np.add.reduce(behind, dtype=np.uint8)
            ties += np.logical_or.reduce(ranks[:at] == ranks[at]).view(np.uint8)
        order, columns = np.empty(keys.shape, np.uint8), np.arange(count, dtype=_WIDE)
        for fighter, own in enumerate(places):
            order.ravel()[(own.astype(_WIDE) * count + columns).astype(INT)] = fighter
        return order, ties

    def first_picks(self, actor: Array) -> Array:
        """Picking early changes no chance, since a target who is down by then is picked anew."""
        drawn = self.noise(actor.size, 1).reshape(actor.shape)
        found = []
        for first, side in zip((0, self.blows.split), self.sides, strict=True):
            choices = int(np.bitwise_count(side & self.by_lot))
            # A few are no foe, so that the rest are exactly even.
            picked = drawn // (255 // choices) if choices else 0 * drawn
            found.append(picked + first + (picked >= max(choices, 1)) * (actor - picked - first))
        return found[A] + (found[B] - found[A]) * (actor < self.blows.split).view(np.uint8)

    def pick(self, foes: Array) -> Array:
        """One of each word's bits."""
        choice = self.noise(len(foes), 4) >> _SPARE
        choice *= np.bitwise_count(foes & self.by_lot).astype(_WIDE)
        choice >>= _LOT
        if self.size <= _SPAN or not np.count_nonzero(foes & self.past_span):
            return _set_bits().take(foes.astype(_WIDE) << _FOUR | choice)
        # Each byte of `within` counts the foes up to that byte, so all eight are compared at once.
        foes, rest = foes.astype(np.uint64, copy=False), choice.astype(np.uint64)
        within = np.bitwise_count(foes.view(np.uint8)).view(np.uint64) * _ONES
        start = np.bitwise_count((rest * _ONES | _TOPS) - within & _TOPS) << _THREE
        rest -= within << _EIGHT >> start & _BYTE
        found = _set_bits().take(((foes >> start & _BYTE) << _FOUR | rest).view(INT))
        return found + start.astype(np.uint8)
