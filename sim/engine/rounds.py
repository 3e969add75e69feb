"""The round path: the NumPy kernel for duels that follow a script.

A duel is one integer, whose halves count the damage that each side has taken and set their top bit
when that side drops. A block of columns is drawn for many duels at once and summed downwards; a
duel ends in the first column with a top bit set, and stops at the blow that set it.

Damage, and so every statistic that has an interval, is counted as drawn. How attacks ended and the
dice they took are the exact means of the steps that were really played.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import ceil

import numpy as np

from sim.engine import tally
from sim.engine.chunks import chunks, share_of, stream
from sim.engine.script import FINE_BITS, Script, draw_table
from sim.engine.script_tally import ends_and_events, no_milestones
from sim.engine.tally import BATCHES, Array, Tally

_BLOCK = 1 << 18  # draws at a time
_TALLEST = 64  # columns in a block
_WORTH_A_CALL = 20_000  # draws that cost about as much as the calls for one more block
_AT_ONCE = 1 << 18  # duels
_NARROW = 1500  # duels: below this, a call for each column costs more than it saves
_UNSETTLED = 1 << 14
_EVERY_BYTE = np.tile(np.arange(256, dtype=np.uint8), _AT_ONCE // 256)


class Rounds:
    def __init__(self, script: Script, max_rounds: int, duels: int) -> None:
        self.script, self.max_rounds = script, max_rounds
        # A half must hold a whole block's damage beyond its top bit.
        self.half = 16 if max(_TALLEST * script.hardest, *script.down) < 1 << 15 else 32
        self.word = np.dtype(f"u{self.half // 4}")
        self.top = 1 << self.half - 1
        # Tables cost time to build, so a small job gets small ones.
        self.bits = 16 if duels >= 200_000 and len(script.pairs) <= 8 else 13 + (duels > 20_000)
        drawing = [draw_table(*pair, self.bits, self.half) for pair in script.pairs]
        guides, edges, values = zip(*drawing, strict=True)
        self.guides = np.concatenate(guides).reshape(len(guides), -1)
        self.fine_values = np.concatenate(values)
        self.fine_edges = np.concatenate([own + (n << FINE_BITS) for n, own in enumerate(edges)])
        self.table, self.leader = script.array[:, :, 0], script.array[:, :, 1]

    def sample(self, seed: Sequence[int], duels: int, chunk: int = 0) -> Tally:
        """Play one of the chunks of a run of `duels`."""
        count = share_of(duels, chunk)
        run = _Run(self, stream(seed, chunk), lanes=BATCHES if chunks(duels) == 1 else 1)
        for first in range(0, count, _AT_ONCE):
            run.play(min(_AT_ONCE, count - first))
        run.settle()
        return run.tally(count, chunk % BATCHES)


class _Run:
    """Beside its damage a duel has one byte, its group: opening times `lanes`, plus batch."""

    def __init__(self, kernel: Rounds, dice: np.random.PCG64, lanes: int) -> None:
        self.kernel, self.script, self.raw = kernel, kernel.script, dice.random_raw
        self.lanes, self.groups = lanes, lanes * len(self.script.openings)
        # NumPy takes an array as an operand faster than it takes a Python number.
        self.signed_half = np.dtype(f"i{kernel.half // 8}")
        self.zero = np.zeros((), self.signed_half)
        self.unsure = np.array((1 << 2 * kernel.half) - 1, kernel.word)
        self.noise_mask = np.array((1 << kernel.bits) - 1, np.uint16)
        self.fresh = [kernel.top - down for down in self.script.down]
        self.places = np.zeros(0, np.intp)  # of the columns, as far as unrolled
        self.reached = 0
        self.ended = np.zeros(0, np.int64)  # [column, group, victim, dead]
        self.stalled = np.zeros(self.groups)
        self.taken = np.zeros((2, self.groups), np.int64)  # by each side, counted from `fresh`
        self.taken_by_winner = [0, 0]
        self.unsettled: list[tuple[Array, ...]] = []
        self.waiting = 0

    def play(self, duels: int) -> None:
        kernel, script = self.kernel, self.script
        state = np.full(duels, self.fresh[0] | self.fresh[1] << kernel.half, kernel.word)
        group = _EVERY_BYTE[:duels] & self.lanes - 1
        if len(script.openings) > 1:
            luck = self.raw(duels)
            for edge in accumulate(int(chance * 2.0**64) for chance in script.openings[:-1]):
                group += (luck >= min(edge, 2**64 - 1)).view(np.uint8) * self.lanes
        at, last = 0, script.columns_in(kernel.max_rounds)
        # The first block runs until an average duel would be over; later ones are shorter.
        height = typical = ceil(script.columns_to_drop() * (1.1 if duels < _WORTH_A_CALL else 0.85))
        while len(state) and at < last:
            height = min(height, last - at, _TALLEST)
            if at + height > len(self.places):
                self.places, _ = script.unrolled(min(4 * (at + height) + 16, last))
            tables = kernel.table[self.places[at : at + height]]
            width = ceil(len(state) / ceil(len(state) * height / _BLOCK))
            parts = [
                self.block(at, tables, state[low : low + width], group[low : low + width])
                for low in range(0, len(state), width)
            ]
            state, group = (
                parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
            )
            at += height
            worthwhile = min(_WORTH_A_CALL // (len(state) + 1), 2 * typical + 8)
            height = max(typical - at, typical // 3, 2, worthwhile)
        self.reached = max(self.reached, at)
        if len(state):
            self.stalled += np.bincount(group, minlength=self.groups)
            self.count_damage(self.halves(state), group.astype(np.intp))

    def draw(self, tables: Array, group: Array, out: Array) -> None:
        """Fill [column, duel] with damage, from the tables [column, opening]."""
        kernel, count, drawn = self.kernel, len(group), out.reshape(-1)
        noise = self.raw((out.size + 3) // 4).astype("<u8", copy=False).view("<u2")[: out.size]
        if kernel.bits < 16:
            noise &= self.noise_mask
        noise = noise.reshape(out.shape)
        by_group = tables.repeat(self.lanes, axis=1)
        if count < _NARROW:
            slots = (by_group << kernel.bits).take(group, axis=1)
            kernel.guides.take(np.add(slots, noise, out=slots), out=out, mode="wrap")
        else:
            for column, (table, *others) in enumerate(tables.tolist()):
                guide, slots = kernel.guides[table], noise[column]
                if any(other != table for other in others):
                    guide, slots = (
                        kernel.guides,
                        (by_group[column] << kernel.bits).take(group) + slots,
                    )
                guide.take(slots, out=out[column], mode="wrap")
        unsure = (drawn == self.unsure).nonzero()[0]
        if len(unsure):
            fine = (self.raw(len(unsure)) >> 64 - FINE_BITS).view(np.int64)
            if len(kernel.guides) > 1:
                columns, duels = np.divmod(unsure, count)
                fine += by_group[columns, group.take(duels)] << FINE_BITS
            drawn[unsure] = kernel.fine_values.take(kernel.fine_edges.searchsorted(fine, "right"))

    def block(self, at: int, tables: Array, state: Array, group: Array) -> tuple[Array, Array]:
        """The hot path: play a block of columns. Returns the duels still going."""
        height, count = len(tables), len(state)
        sums = np.empty((height + 1, count), self.kernel.word)
        sums[0] = state
        self.draw(tables, group, sums[1:])
        if count < _NARROW // 4:
            np.add.accumulate(sums, out=sums)
        else:
            for above, below in pairwise(sums):
                below += above
        # A half whose top bit is set reads as negative: this is a byte for each side of each duel.
        dropped = (sums[1:].view(self.signed_half) < self.zero).view(np.uint16)
        over = dropped[-1].astype(bool)
        out = over.nonzero()[0]
        if len(out):
            columns_down = np.add.reduce(dropped, dtype=np.uint16).take(out).view(np.uint8)
            column = (height - np.maximum(columns_down[::2], columns_down[1::2])).astype(np.intp)
            place = column * count
            place += out
            column += at
            self.unsettled.append((column, sums.take(place), sums[1:].take(place), group.take(out)))
            self.waiting += len(out)
            if self.waiting > _UNSETTLED:
                self.settle()
        going = (~over).nonzero()[0]
        return sums[-1].take(going), group.take(going)

    def halves(self, state: Array) -> list[Array]:
        return [state & (2 * self.kernel.top - 1), state >> self.kernel.half]

    def settle(self) -> None:
        """Count the duels that have ended, leaving out a blow that came after the last."""
        parts, self.unsettled, self.waiting = self.unsettled, [], 0
        if not parts:
            return
        key, before, after, group = (
            parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        )
        if self.groups > 1:
            group = group.astype(np.intp)
            key *= self.groups
            key += group
        leaders = self.kernel.leader[self.places].astype(bool).repeat(self.lanes, axis=1)
        b_leads = leaders.take(key)
        top, taken, last = self.kernel.top, self.halves(after), self.halves(after - before)
        b_lost = (taken[1] >= top) & (b_leads | (taken[0] < top))
        a_lost = ~b_lost
        kind = b_lost.view(np.uint8) * 2
        for side, (won, led) in enumerate(((b_lost, b_leads), (a_lost, ~b_leads))):
            taken[side] -= last[side] * (won & led)
            self.taken_by_winner[side] += int((taken[side] * won).sum())
            if (kills := self.script.dead[side]) is not None:
                kind += taken[side] >= self.fresh[side] + kills
        self.count_damage(taken, group)
        key *= 4
        key += kind
        self.ended = _padded(self.ended, 4 * leaders.size)
        np.add.at(self.ended, key, 1)

    def count_damage(self, taken: list[Array], group: Array) -> None:
        for side in range(2):
            if self.lanes == 1:
                self.taken[side, 0] += int(taken[side].sum())
            else:
                np.add.at(self.taken[side], group, taken[side].astype(np.int64))

    def tally(self, duels: int, first_batch: int) -> Tally:
        script, lanes, size = self.script, self.lanes, self.reached * self.groups * 4
        ended = _padded(self.ended, size)[:size].reshape(self.reached, -1, lanes, 4).astype(float)
        stalled = self.stalled.reshape(-1, lanes)
        ends, own = ends_and_events(script, ended, stalled, self.kernel.max_rounds)
        count = ended.sum(axis=(0, 1, 3)) + stalled.sum(axis=0)
        health_left, taken = np.zeros(2), self.taken.reshape(2, -1, lanes).sum(axis=1)
        for side, full in enumerate(script.tables.full_health):
            dealt = (1 - side) * tally.PER_SIDE + tally.DAMAGE
            own[:, dealt] = taken[side] - count * self.fresh[side]
            wins = ends[2 * side : 2 * side + 2].sum()
            health_left[side] = wins * (full + self.fresh[side]) - self.taken_by_winner[side]
        events = np.zeros((BATCHES, tally.EVENTS))
        events[first_batch:][:lanes] = own
        return Tally(duels, ends, events, health_left, no_milestones(script))


def _padded(counts: Array, size: int) -> Array:
    if len(counts) >= size:
        return counts
    return np.concatenate([counts, np.zeros(size - len(counts), counts.dtype)])
