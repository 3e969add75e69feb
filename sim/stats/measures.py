"""The statistics of each tally."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

import numpy as np

from sim.engine import tally
from sim.engine.game import Outcome
from sim.engine.tally import Array, Tally
from sim.stats.intervals import Estimate, around, batch_ratio, divided, student, wilson

# From this share, a mean length says more of the round limit than of the rules.
MANY_STALEMATES = 0.005


class Measures:
    """Arrays with a row for each tally given. Tallies that are one object are worked out once."""

    def __init__(self, tallies: Sequence[Tally]) -> None:
        distinct = list({id(one): one for one in tallies}.values())
        places = {id(one): place for place, one in enumerate(distinct)}
        rows = np.array([places[id(one)] for one in tallies], np.intp)
        self.tallies = tallies
        # Rows with the same source are the same duels, so their errors do not average out.
        self.source = np.array([id(one) for one in tallies], np.int64)
        self.exact = all(one.duels is None for one in distinct)
        # The rounds of all the tallies, one after another
        self._longest = np.array([one.ends.shape[1] for one in distinct], np.intp)
        self._starts = starts = self._longest.cumsum() - self._longest
        ends = np.concatenate([np.zeros((tally.ENDS, 0)), *(one.ends for one in distinct)], axis=1)
        self._ended_in = ended = reduce(np.add, ends)
        rounds = np.arange(1, len(ended) + 1) - starts.repeat(self._longest)
        self._count = count = np.array([one.duels or 1 for one in distinct], float)
        mean = np.add.reduceat(ended * rounds, starts) / count
        squares = np.add.reduceat(ended * (rounds - mean.repeat(self._longest)) ** 2, starts)
        self.duels, self.ends = count[rows], np.add.reduceat(ends, starts, axis=1).T[rows]
        self._mean, self._variance = mean[rows], (squares / count)[rows]
        self._first = (reduce(np.add, ends[: tally.STALEMATE, starts]) / count)[rows]
        self._tallies = distinct
        self._undrawn = np.array([one.undrawn for one in distinct]).reshape(-1, 2)
        shape = (-1, 1 if self.exact else tally.BATCHES, tally.EVENTS)
        events = np.array([one.events for one in distinct]).reshape(shape)
        self._events, self._rows = np.moveaxis(events, 2, 0).copy(), rows  # [event, tally, batch]

    def share(self, value: Array) -> Estimate:
        return (
            Estimate(value, value, value)
            if self.exact
            else Estimate(value, *wilson(value, self.duels))
        )

    def win(self, side: int) -> Estimate:
        return self.share(self._ended(2 * side, 2 * side + 1))

    def draw(self) -> Estimate:
        return self.share(self._ended(tally.BOTH_FALL, tally.STALEMATE))

    def stalemate(self) -> Array:
        return self._ended(tally.STALEMATE)

    def wiped(self, side: int) -> Array:
        """The share that end with that whole side out."""
        return self._ended(2 - 2 * side, 3 - 2 * side, tally.BOTH_FALL)

    def dead(self, side: int) -> Array:
        return self._ended(tally.B_KILLS if side == 0 else tally.A_KILLS)

    def _ended(self, *ends: int) -> Array:
        return np.minimum(self.ends[:, list(ends)].sum(axis=1) / self.duels, 1)

    def score(self, side: int) -> Estimate:
        """Wins, with a draw as half of one."""
        draw = self.draw().value
        value = self.win(side).value + draw / 2
        if self.exact:
            return Estimate(value, value, value)
        # Draws make a score steadier than a share, so its interval is a share's, narrowed.
        padding = 2 / self.duels
        as_share = value * (1 - value)
        narrowing = np.sqrt(np.clip((as_share - draw / 4 + padding) / (as_share + padding), 0, 1))
        low, high = wilson(value, self.duels)
        return Estimate(
            value, value - (value - low) * narrowing, value + (high - value) * narrowing
        )

    def first_round_kill(self) -> Estimate:
        return self.share(self._first)

    def rounds_mean(self) -> Estimate:
        if self.exact:
            return around(self._mean, 0)
        error = np.sqrt(divided(self._variance, self.duels - 1))
        return around(self._mean, student(self.duels - 1) * error, least=1)

    def round_limited(self) -> Array:
        return self.stalemate() >= MANY_STALEMATES

    def rounds_within(self, share: float) -> Estimate:
        """The round by which that share of the duels are over, and the first and last it may be."""
        duels = np.array([one.duels or np.inf for one in self._tallies])
        ends = np.stack(np.broadcast_arrays(share, *wilson(np.array(share), duels)), axis=1)
        wanted = (ends - 1e-12) * self._count[:, None]
        spans = zip(self._starts.tolist(), self._longest.tolist(), wanted, strict=True)
        found = [self._ended_in[at : at + n - 1].cumsum().searchsorted(own) for at, n, own in spans]
        return Estimate(*np.array(found, int).reshape(-1, 3)[self._rows].T + 1)

    def longest(self) -> Array:
        return self._longest[self._rows]

    def mean_up_to(self, most: Array, total: Array, count: Array) -> Estimate:
        """The mean of `count` values from 0 to `most`, of which a tally keeps only the total.

        Such values vary most if each is one end or the other, as a share's do. So a share's
        interval is wide enough, and often wider than it need be.
        """
        count = np.where(count > 0, count, np.nan)
        value = total / count
        if self.exact:
            return around(value, 0)
        share = np.clip(value / most, 0, 1)
        low, high = wilson(share, count)
        return Estimate(value, value - (share - low) * most, value + (high - share) * most)

    def per_attack(self, side: int, event: int) -> Estimate:
        """The share of a side's attacks that end one way."""
        attacks = self._attacks(side)
        value, low, high = self._ratio(self._events[side * tally.PER_SIDE + event], attacks)
        if not self.exact:
            # The batches cannot scatter if none of them has seen it, so Wilson's is the least.
            count = np.maximum(attacks.sum(axis=1), 1)[self._rows]
            least, most = wilson(value, count)
            low, high = np.minimum(low, least), np.maximum(np.minimum(high, 1), most)
        return Estimate(value, low, high)

    def damage(self, side: int, per: str, scale: Array | int) -> Estimate:
        """Damage for each "attack" or "round", in hit points."""
        below = self._attacks(side) if per == "attack" else self._events[tally.ROUNDS]
        own = self._events[side * tally.PER_SIDE :]
        above = own[tally.DAMAGE] - own[tally.ASIDE] * (per == "attack")
        ratio = self._ratio(above, below, self._undrawn[:, side])
        return Estimate(*(part / scale for part in ratio))

    def dice_per_round(self) -> Estimate:
        return self._ratio(self._events[tally.DICE], self._events[tally.ROUNDS])

    def _attacks(self, side: int) -> Array:
        return reduce(np.add, [self._events[side * tally.PER_SIDE + o] for o in Outcome])

    def _ratio(self, above: Array, below: Array, undrawn: Array | int = 0) -> Estimate:
        above = above * below.any(axis=1, keepdims=True)  # else it is empty
        if self.exact:
            ratio = around(divided(above[:, 0], below[:, 0]), 0)
        else:
            batches = (self._events[tally.ROUNDS] > 0).sum(axis=1)
            ratio = batch_ratio(above, below, batches, undrawn)
        return Estimate(*(part[self._rows] for part in ratio))
