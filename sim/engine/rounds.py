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

import numpy as np

from sim.engine import tally
from sim.engine.chunks import chunks, share_of, stream
from sim.engine.script import FINE_BITS, Column, Script, draw_table
from sim.engine.tally import BATCHES, Array, Tally

_BLOCK = 1 << 16  # draws at a time: their arrays stay in the processor's cache
_TALLEST = 64  # columns in a block
_WORTH_A_CALL = 4000  # draws that cost about as much as the calls for one more block
_AT_ONCE = 1 << 18  # duels
_UNSETTLED = 1 << 14


class Rounds:
    def __init__(self, script: Script, max_rounds: int, duels: int) -> None:
        self.script, self.max_rounds = script, max_rounds
        hardest = max(len(blow.chances) // 8 for blow in script.blows.values())
        # A half must hold a whole block's damage beyond its top bit.
        self.half = 16 if max(_TALLEST * hardest, *script.down) < 1 << 15 else 32
        self.word = np.dtype(f"u{self.half // 4}")
        self.top = 1 << self.half - 1
        self.bits = (
            16 if duels >= 200_000 and len(script.pairs) <= 8 else 14 if duels > 20_000 else 13
        )
        guides, edges, values = zip(
            *(draw_table(*pair, self.bits, self.half) for pair in script.pairs), strict=True
        )
        self.guide, self.fine_values = np.concatenate(guides), np.concatenate(values)
        self.fine_edges = np.concatenate([own + (n << FINE_BITS) for n, own in enumerate(edges)])
        self.events = np.zeros((len(script.tables.situations), tally.EVENTS))
        for situation, blow in script.blows.items():
            self.events[situation] = blow.events

    def sample(self, seed: Sequence[int], duels: int, chunk: int = 0) -> Tally:
        """Play one of the chunks of a run of `duels`."""
        count, openings = share_of(duels, chunk), self.script.openings
        run = _Run(self, stream(seed, chunk), lanes=BATCHES if chunks(duels) == 1 else 1)
        edges = list(accumulate(int(chance * 2.0**64) for chance, _ in openings[:-1]))
        for first in range(0, count, _AT_ONCE):
            size = min(_AT_ONCE, count - first)
            batch = np.arange(size).astype(np.uint8) & run.lanes - 1
            luck = run.raw(size) if edges else batch
            opening = np.zeros(size, np.uint8)
            for edge in edges:
                opening += luck >= min(edge, 2**64 - 1)
            for place, (_, situation) in enumerate(openings):
                run.play(situation, batch.take((opening == place).nonzero()[0]) if edges else batch)
        run.settle()
        return run.tally(count, chunk % BATCHES)


class _Run:
    def __init__(self, kernel: Rounds, dice: np.random.PCG64, lanes: int) -> None:
        self.kernel, self.script, self.raw, self.lanes = (
            kernel,
            kernel.script,
            dice.random_raw,
            lanes,
        )
        # NumPy takes an array as an operand faster than it takes a Python number.
        self.tops = np.array(kernel.top | kernel.top << kernel.half, kernel.word)
        self.unsure = np.array((1 << 2 * kernel.half) - 1, kernel.word)
        self.noise_mask = np.array((1 << kernel.bits) - 1, np.uint16)
        self.fresh = [kernel.top - down for down in self.script.down]
        # Every column played, in order, and its round from 0.
        self.played: list[Column] = []
        self.rounds: list[int] = []
        self.cohorts: list[tuple[int, int]] = []  # the columns that followed one opening
        self.stalled: list[Array] = []  # for each cohort, by batch
        self.ended = np.zeros(0, np.int64)  # [column, victim, dead, batch]
        self.taken = np.zeros((2, lanes), np.int64)  # [side, batch], counted from `fresh`
        self.taken_by_winner = [0, 0]
        self.unsettled: list[tuple[Array, ...]] = []
        self.waiting = 0

    def play(self, situation: int, batch: Array) -> None:
        """Play duels that all open the same way, one for each of `batch`."""
        kernel, script, played, rounds = self.kernel, self.script, self.played, self.rounds
        state = np.full(len(batch), self.fresh[0] | self.fresh[1] << kernel.half, kernel.word)
        start = at = len(played)
        round_, to_a, to_b, height = 0, 0.0, 0.0, 0
        while len(state):
            # The first block runs until an average duel would be over; later ones are shorter.
            wanted = max(height // 3, 2, min(_WORTH_A_CALL // len(state), 2 * height + 8))
            while round_ < kernel.max_rounds and len(played) - at < _TALLEST:
                early = to_a < 0.85 * script.down[0] and to_b < 0.85 * script.down[1]
                if not early and len(played) - at >= wanted:
                    break
                columns, situation = script.rounds[situation]
                played += columns
                rounds += [round_] * len(columns)
                round_ += 1
                for column in columns:
                    to_a, to_b = to_a + column.means[0], to_b + column.means[1]
            block = played[at : at + _TALLEST]
            if not block:
                break
            offsets = np.array([[column.table << kernel.bits] for column in block])
            width = _BLOCK * 5 // 4 // len(block)
            width = -(-len(state) // -(-len(state) // width))  # slices of even size
            parts = [
                self.block(at, offsets, state[low : low + width], batch[low : low + width])
                for low in range(0, len(state), width)
            ]
            state, batch = (
                parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
            )
            at += len(block)
            height = max(height, len(block))
        self.cohorts.append((start, len(played)))
        self.stalled.append(np.bincount(batch, minlength=self.lanes))
        if len(state):
            self.count_damage(self.halves(state), batch)

    def block(self, at: int, offsets: Array, state: Array, batch: Array) -> tuple[Array, Array]:
        """The hot path: play a block of columns. Returns the duels still going."""
        kernel, height, count = self.kernel, len(offsets), len(state)
        draws = height * count
        noise = self.raw((draws + 3) // 4).astype("<u8", copy=False).view("<u2")[:draws]
        if kernel.bits < 16:
            noise &= self.noise_mask
        slot = noise.astype(np.intp)
        if len(self.script.pairs) > 1:
            by_column = slot.reshape(height, count)
            by_column += offsets
        sums = np.empty((height + 1, count), kernel.word)
        sums[0] = state
        flat = sums.reshape(-1)
        drawn = kernel.guide.take(slot, out=flat[count:], mode="wrap")
        unsure = (drawn == self.unsure).nonzero()[0]
        if len(unsure):
            fine = (self.raw(len(unsure)) >> 64 - FINE_BITS).view(np.int64)
            fine += slot[unsure] >> kernel.bits << FINE_BITS
            drawn[unsure] = kernel.fine_values[kernel.fine_edges.searchsorted(fine, "right")]
        if count < 400:
            np.add.accumulate(sums, out=sums)
        else:
            for above, below in pairwise(sums):
                below += above
        dropped = (sums[1:] & self.tops).astype(bool)
        out = dropped[-1].nonzero()[0]
        if len(out):
            passed = height - np.add.reduce(dropped.view(np.uint8), dtype=np.uint8).take(out)
            column = passed.astype(np.intp)
            place = column * count
            place += out
            column += at
            self.unsettled.append((column, flat.take(place), drawn.take(place), batch.take(out)))
            self.waiting += len(out)
            if self.waiting > _UNSETTLED:
                self.settle()
        going = (~dropped[-1]).nonzero()[0]
        return sums[-1].take(going), batch.take(going)

    def halves(self, state: Array) -> list[Array]:
        return [state & (2 * self.kernel.top - 1), state >> self.kernel.half]

    def settle(self) -> None:
        """Count the duels that have ended, leaving out a blow that came after the last."""
        if not self.unsettled:
            return
        column, before, after, batch = map(np.concatenate, zip(*self.unsettled, strict=True))
        self.unsettled, self.waiting = [], 0
        top, taken, last = self.kernel.top, self.halves(after), self.halves(after - before)
        b_leads = np.array([one.leader for one in self.played], bool).take(column)
        a_down, b_down = taken[0] >= top, taken[1] >= top
        b_lost = b_down & (b_leads | ~a_down)
        lost = [~b_lost, b_lost]
        dead = np.zeros(len(column), bool)
        for side, spared in enumerate((b_lost & b_leads, ~(b_lost | b_leads))):
            taken[side] -= last[side] * spared
            self.taken_by_winner[side] += int((taken[side] * lost[1 - side]).sum())
            if (kills := self.script.dead[side]) is not None:
                dead |= taken[side] >= self.fresh[side] + kills
        self.count_damage(taken, batch)
        kind = (b_lost.view(np.uint8) * 2 + dead.view(np.uint8)) * self.lanes + batch
        column *= 4 * self.lanes
        column += kind
        ended = np.zeros(len(self.played) * 4 * self.lanes, np.int64)
        ended[: len(self.ended)] = self.ended
        np.add.at(ended, column, 1)
        self.ended = ended

    def count_damage(self, taken: list[Array], batch: Array) -> None:
        index = batch.astype(np.intp) if self.lanes > 1 else None
        for side in range(2):
            if index is None:
                self.taken[side] += int(taken[side].sum())
            else:
                np.add.at(self.taken[side], index, taken[side].astype(np.int64))

    def tally(self, duels: int, first_batch: int) -> Tally:
        kernel, script, lanes = self.kernel, self.script, self.lanes
        ended = np.zeros((len(self.played), 2, 2, lanes))
        ended.reshape(-1)[: len(self.ended)] = self.ended
        by_victim = ended.sum(axis=2)
        here, stalled = by_victim.sum(axis=1), sum(self.stalled)
        entered = np.empty_like(here)
        for (start, end), left in zip(self.cohorts, self.stalled, strict=True):
            entered[start:end] = here[start:end][::-1].cumsum(axis=0)[::-1] + left
        leader, first, second = np.array([(one.leader, *one.steps) for one in self.played]).T
        answered = entered - by_victim[np.arange(len(leader)), leader]
        rounds, count = np.array(self.rounds), here.sum(axis=0) + stalled

        events = np.zeros((BATCHES, tally.EVENTS))
        own = events[first_batch:][:lanes]
        own[:] = entered.T @ kernel.events[first] + answered.T @ kernel.events[second]
        own[:, tally.DICE] += count * script.opening_dice
        own[:, tally.ROUNDS] = (rounds + 1) @ here + kernel.max_rounds * stalled
        ends = np.zeros((rounds.max() + 1, tally.ENDS))
        np.add.at(ends[:, :4], rounds, ended.sum(axis=3)[:, ::-1].reshape(-1, 4))
        ends[-1, tally.STALEMATE] = np.sum(stalled)
        health_left = np.zeros(2)
        for side, gauge in enumerate(script.tables.health):
            dealt = self.taken[side] - count * self.fresh[side]
            own[:, (1 - side) * tally.PER_SIDE + tally.DAMAGE] = dealt
            full = script.tables.gauges[gauge].start + self.fresh[side]
            health_left[side] = by_victim[:, 1 - side].sum() * full - self.taken_by_winner[side]
        milestones = {g.milestone: np.zeros(2) for g in script.tables.gauges if g.milestone}
        return Tally(duels, tally.trimmed(ends.T), events, health_left, milestones)
