"""The general NumPy kernel: every duel of a chunk advances together.

The hot loop only draws a move and adds it. A duel whose gauge leaves its band is set aside; those
are then backed up to the blow that did it, and either ended or sent back in.

Indexes here are always in range: `take(..., mode="wrap")` is used because it is the fastest mode.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sim.engine import tally
from sim.engine.chunks import chunks, share_of, stream
from sim.engine.duel.moves import Moves
from sim.engine.duel.tables import GOES_ON, KEPT
from sim.engine.tally import BATCHES, Array, Tally

ABREAST = 1 << 15  # duels in play at once: their arrays stay in the processor's cache
_STALEMATES_PLAYED = 512
_DENSE_INDEX = 1 << 20
_ZERO = np.array(0)
_FEW = 1000  # below this many duels, the number of NumPy calls costs more than their length


class Kernel:
    def __init__(self, moves: Moves) -> None:
        self.moves = moves
        tables = moves.tables
        self.endings = np.array(tables.endings, np.int8)
        self.bands = np.array([bands for _, bands in tables.situations])
        # A situation's key is its mode and bands, read as the digits of one number.
        self.digits, stride = [], 1
        keys = np.zeros(len(self.bands), np.intp)
        for gauge, tops, bands in zip(tables.gauges, tables.tops, self.bands.T, strict=True):
            band_of = np.searchsorted(tops, np.arange(gauge.floor, gauge.ceiling + 1))
            self.digits.append(band_of * stride)
            keys += bands * stride
            stride *= len(tops)
        keys += np.array([mode for mode, _ in tables.situations]) * stride
        self.mode_key = moves.mode * stride
        self.by_key = keys.argsort()
        self.keys = keys[self.by_key]
        self.index: Array | None = None
        if self.keys[-1] < _DENSE_INDEX:
            self.index = np.zeros(self.keys[-1] + 1, np.intp)
            self.index[keys] = np.arange(len(keys))
        # By step: a gauge's height above its floor when its first field counts 0.
        self.bases: list[Array] = []
        for gauge, watches in zip(tables.gauges, moves.watches, strict=True):
            field, direction, edges = watches[0]
            base = edges - direction * field.full - gauge.floor
            self.bases.append(base[moves.source] if moves.returns else base[0])
        self.spans = [np.array(gauge.ceiling - gauge.floor) for gauge in tables.gauges]
        no_rounds = moves.rounds.full - moves.max_rounds + 1
        self.round_base = moves.ends_round + no_rounds
        # By situation: a duel's words, if every gauge were at its floor and no round were fought.
        row = np.maximum(moves.row_of[:-1], 0)
        self.at_floor = [np.zeros(len(row), np.int64) for _ in moves.packer.guards]
        self.at_floor[0] += row << moves.packer.situation_shift
        self.at_floor[moves.rounds.word] += no_rounds << moves.rounds.shift
        for gauge, watches in zip(tables.gauges, moves.watches, strict=True):
            for field, direction, edges in watches:
                count = field.full - direction * (edges[row] - gauge.floor)
                self.at_floor[field.word] += count << field.shift
        # Whether each milestone is yet to come: before each step, and in each situation.
        self.milestones: list[tuple[str, Array, Array]] = []
        for gauge, bands in zip(tables.gauges, self.bands.T, strict=True):
            if gauge.milestone:
                short = np.array(gauge._short())[bands]
                self.milestones.append((gauge.milestone, short[moves.live][moves.source], short))
        zero = np.zeros(1, np.int64)
        self.opening = self.pack(
            zero, [zero + g.start - g.floor for g in tables.gauges], zero, None
        )

    def sample(self, seed: Sequence[int], duels: int, chunk: int = 0) -> Tally:
        """Play one of the chunks of a run of `duels`."""
        asked = share_of(duels, chunk)
        # Where nobody can fall, a few duels are enough to count how attacks end.
        played = asked if self.moves.tables.can_end else min(asked, _STALEMATES_PLAYED)
        run = _Run(self, stream(seed, chunk), lanes=BATCHES if chunks(duels) == 1 else 1)
        run.play(played)
        events = np.zeros((BATCHES, tally.EVENTS))
        own = events[chunk % BATCHES :][: run.lanes]
        own[:] = run.counts.reshape(-1, run.lanes).T.astype(float) @ self.moves.events
        own[:, tally.ROUNDS] = run.rounds
        if played < asked:
            run.ends[-1] = asked
            for sums in (events, *run.milestones.values()):
                sums *= asked / played
        ends = tally.trimmed(run.ends.reshape(tally.ENDS, -1))
        return Tally(asked, ends, events, run.health_left, run.milestones)

    def situation(self, key: Array) -> Array:
        if self.index is None:
            return self.by_key[self.keys.searchsorted(key)]
        return self.index.take(key, mode="wrap")

    def pack(
        self, situation: Array, heights: Sequence[Array], rounds: Array, batch: Array | None
    ) -> list[Array]:
        words = [word.take(situation, mode="wrap") for word in self.at_floor]
        if batch is not None:
            words[0] += batch
        words[self.moves.rounds.word] += rounds << self.moves.rounds.shift
        for watches, height in zip(self.moves.watches, heights, strict=True):
            for field, direction, _ in watches:
                word = words[field.word]
                (np.add if direction > 0 else np.subtract)(word, height << field.shift, out=word)
        return words


class _Run:
    def __init__(self, kernel: Kernel, dice: np.random.PCG64, lanes: int) -> None:
        moves = self.moves = kernel.moves
        self.kernel, self.lanes = kernel, lanes
        self.raw = dice.random_raw
        self.counts = np.zeros(len(moves.last) * lanes, np.int64)
        self.rounds = np.zeros(lanes, np.int64)
        self.ends = np.zeros(tally.ENDS * moves.max_rounds, np.int64)
        self.health_left = np.zeros(2)
        self.milestones = {g.milestone: np.zeros(2) for g in moves.tables.gauges if g.milestone}
        # NumPy takes an array as an operand faster than it takes a Python number.
        self.guards = [np.array(guard) for guard in moves.packer.guards]
        self.slot_shift = np.array(moves.packer.situation_shift - moves.bits, np.uint64)
        self.noise_mask = np.array((1 << moves.bits) - 1, np.uint16)
        self.zero = np.zeros((), moves.guide.dtype)
        self.batches, self.batch_mask = np.array(BATCHES), np.array(BATCHES - 1)

    def play(self, duels: int) -> None:
        fresh = [word.repeat(min(duels, ABREAST) + BATCHES) for word in self.kernel.opening]
        if self.lanes > 1:
            fresh[0] += np.arange(len(fresh[0])) & self.batch_mask
        started = min(duels, ABREAST)
        words = [word[:started].copy() for word in fresh]
        aside: list[list[Array]] = []
        waiting = 0
        while count := len(words[0]):
            move = self.advance(words)
            crossed = self.crossed(words)
            out = crossed.nonzero()[0]
            if not len(out):
                continue
            aside.append([array.take(out, mode="wrap") for array in (move, *words)])
            waiting += len(out)
            # New duels take the places of those set aside, for as long as there are any.
            new = min(len(out), duels - started, ABREAST - count + len(out))
            if new > 0:
                for word, opening in zip(words, fresh, strict=True):
                    word[out[:new]] = opening[started % BATCHES :][:new]
                started += new
            if new < len(out):
                words = _closed_up(words, crossed, out, max(new, 0))
            # Duels that may come back do so before the arrays get too short to be worth a pass.
            if waiting >= ABREAST or len(words[0]) <= (waiting // 3 if self.moves.returns else 0):
                move, *stopped = (np.concatenate(arrays) for arrays in zip(*aside, strict=True))
                aside, waiting = [], 0
                if back := self.settle(stopped, self.back_up(stopped, move)):
                    words = [np.concatenate(pair) for pair in zip(words, back, strict=True)]

    def advance(self, words: list[Array]) -> Array:
        """The hot path: draw a move for every duel and play it."""
        moves, count = self.moves, len(words[0])
        noise = self.raw((count + 3) // 4).astype("<u8", copy=False).view("<u2")[:count]
        if moves.bits < 16:
            noise &= self.noise_mask
        # The fields below the situation only shuffle the noise, which stays uniform.
        slot = (words[0].view(np.uint64) >> self.slot_shift).view(np.int64)
        slot ^= noise
        drawn = moves.guide.take(slot, mode="wrap")
        move = drawn.astype(np.intp)
        unsure = (drawn < self.zero).nonzero()[0]
        if len(unsure):
            meant = ~move.take(unsure)
            meant[self.raw(len(unsure)) >= moves.fraction.take(meant)] = moves.idle
            move[unsure] = meant
        for word, delta in zip(words, moves.delta, strict=True):
            word += delta.take(move, mode="wrap")
        self.count(move, words[0], 1)
        return move

    def crossed(self, words: list[Array]) -> Array:
        flags = words[0] & self.guards[0]
        for place in range(1, len(words)):
            flags |= words[place] & self.guards[place]
        return flags.astype(bool)

    def count(self, move: Array, word: Array, times: int) -> None:
        if self.lanes > 1:
            move = move * self.batches
            move += word & self.batch_mask
        np.add.at(self.counts, move, times)

    def back_up(self, words: list[Array], move: Array) -> Array:
        """Undo the steps after the first that crossed a threshold; return that step."""
        moves = self.moves
        if moves.has_runs:
            late = words[moves.rounds.word] & (1 << moves.rounds.shift + moves.rounds.bits)
            place = (moves.moved_earlier.take(move, mode="wrap") | late.astype(bool)).nonzero()[0]
            tried, trying = [word.take(place) for word in words], move.take(place)
            batch = tried[0]
            self.count(trying, batch, -1)
            suspects = place
            while len(place):
                # Before its first step no duel had crossed, so this stops there at the latest.
                tried = [
                    word - delta.take(trying, mode="wrap")
                    for word, delta in zip(tried, moves.last_delta, strict=True)
                ]
                still = self.crossed(tried).nonzero()[0]
                place, trying = place.take(still), moves.shorter.take(trying.take(still))
                tried = [word.take(still) for word in tried]
                move[place] = trying
                for word, earlier in zip(words, tried, strict=True):
                    word[place] = earlier
            self.count(move.take(suspects), batch, 1)
        return moves.last.take(move, mode="wrap")

    def settle(self, words: list[Array], step: Array) -> list[Array]:
        """End the duels that are over, and return the rest packed for their new bands."""
        kernel, moves, tables = self.kernel, self.moves, self.moves.tables
        key = kernel.mode_key.take(step, mode="wrap")
        heights = []  # above each gauge's floor, and not yet held within its bounds
        for g, gauge in enumerate(tables.gauges):
            field, direction, _ = moves.watches[g][0]
            base = kernel.bases[g].take(step, mode="wrap") if moves.returns else kernel.bases[g]
            height = field.read(words)
            (np.add if direction > 0 else np.subtract)(base, height, out=height)
            if moves.reset is not None:
                reset = moves.reset[step, g]
                height = np.where(reset == KEPT, height, reset - gauge.floor)
            if moves.returns:  # without its branches, a take is much faster
                height.clip(_ZERO, kernel.spans[g], out=height)
            key += kernel.digits[g].take(height, mode="wrap" if moves.returns else "clip")
            heights.append(height)
        situation = kernel.situation(key)
        round_ = moves.rounds.read(words)
        round_ -= kernel.round_base.take(step, mode="wrap")  # from 0
        for name, before, after in kernel.milestones:
            left = before.take(step, mode="wrap") > after.take(situation, mode="wrap")
            self.milestones[name] += (np.count_nonzero(left), (round_ + 1) @ left)

        back: list[Array] = []
        batch = words[0] & self.batch_mask if self.lanes > 1 else None
        ending = kernel.endings.take(situation, mode="wrap")
        goes_on = ending == GOES_ON
        if goes_on.any():
            rounds = round_ + moves.ends_round.take(step, mode="wrap")
            if rounds.max() >= moves.max_rounds:
                ending[goes_on & (rounds >= moves.max_rounds)] = tally.STALEMATE
                goes_on = ending == GOES_ON
            going, over = goes_on.nonzero()[0], (~goes_on).nonzero()[0]
            packed = kernel.pack(situation, heights, rounds, batch)
            back = [word.take(going, mode="wrap") for word in packed] if len(going) else []
            ending, round_ = ending.take(over), round_.take(over)
            batch = None if batch is None else batch.take(over)
            for g in tables.health:
                heights[g] = heights[g].take(over)

        np.add.at(self.ends, ending.astype(np.intp) * moves.max_rounds + round_, 1)
        if batch is None:
            self.rounds += round_.sum() + len(round_)
        else:
            np.add.at(self.rounds, batch, round_ + 1)
        for side, g in enumerate(tables.health):
            won = ending >> 1 == side
            floors = np.count_nonzero(won) * tables.gauges[g].floor
            self.health_left[side] += np.maximum(heights[g], 0).dot(won.astype(np.int64)) + floors
        return back


def _closed_up(words: list[Array], crossed: Array, out: Array, refilled: int) -> list[Array]:
    """The duels without those set aside, the first `refilled` of whose places are taken."""
    if refilled:
        crossed[out[:refilled]] = False
        out = out[refilled:]
    if len(crossed) < _FEW:
        return [word[~crossed] for word in words]
    # Fill the holes from the end, which touches only as many duels as have left.
    left = len(crossed) - len(out)
    holes, fillers = out[: out.searchsorted(left)], (~crossed[left:]).nonzero()[0]
    for word in words:
        word[holes] = word[left:].take(fillers, mode="wrap")
    return [word[:left] for word in words]
