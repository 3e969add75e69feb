"""The statistics of each tally."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sim.engine import tally
from sim.engine.game import Outcome
from sim.engine.tally import Array, Tally
from sim.stats.intervals import Estimate, around, batch_ratio, divided, student, wilson

MANY_STALEMATES = (
    0.005  # from this share, a mean length says more of the round limit than of the rules
)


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
        self.duels = np.array([one.duels or 1 for one in distinct], float)[rows]
        lengths = np.array([_lengths(one) for one in distinct]).reshape(-1, tally.ENDS + 3)[rows]
        self.ends = lengths[:, : tally.ENDS]
        self._mean, self._variance, self._first = lengths[:, tally.ENDS :].T
        self._tallies = distinct
        self._undrawn = np.array([one.undrawn for one in distinct]).reshape(-1, 2)
        shape = (-1, 1 if self.exact else tally.BATCHES, tally.EVENTS)
        self._distinct, self._rows = np.array([one.events for one in distinct]).reshape(shape), rows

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
        found = [
            one.ends.sum(axis=0).cumsum()[:-1].searchsorted((own - 1e-12) * (one.duels or 1)) + 1
            for one, own in zip(self._tallies, ends, strict=True)
        ]
        return Estimate(*np.array(found, int).reshape(-1, 3)[self._rows].T)

    def longest(self) -> Array:
        return np.array([one.ends.shape[1] for one in self._tallies])[self._rows]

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
        value, low, high = self._ratio(self._distinct[:, :, side * tally.PER_SIDE + event], attacks)
        if not self.exact:
            # The batches cannot scatter if none of them has seen it, so Wilson's is the least.
            count = np.maximum(attacks.sum(axis=1), 1)[self._rows]
            least, most = wilson(value, count)
            low, high = np.minimum(low, least), np.maximum(np.minimum(high, 1), most)
        return Estimate(value, low, high)

    def damage(self, side: int, per: str, scale: Array | int) -> Estimate:
        """Damage for each "attack" or "round", in hit points."""
        below = self._attacks(side) if per == "attack" else self._distinct[:, :, tally.ROUNDS]
        own = self._distinct[:, :, side * tally.PER_SIDE :]
        above = own[:, :, tally.DAMAGE] - own[:, :, tally.ASIDE] * (per == "attack")
        ratio = self._ratio(above, below, self._undrawn[:, side])
        return Estimate(*(part / scale for part in ratio))

    def dice_per_round(self) -> Estimate:
        return self._ratio(self._distinct[:, :, tally.DICE], self._distinct[:, :, tally.ROUNDS])

    def _attacks(self, side: int) -> Array:
        return self._distinct[:, :, side * tally.PER_SIDE :][:, :, : len(Outcome)].sum(axis=2)

    def _ratio(self, above: Array, below: Array, undrawn: Array | int = 0) -> Estimate:
        above = above * below.any(axis=1, keepdims=True)  # else it is empty
        if self.exact:
            ratio = around(divided(above[:, 0], below[:, 0]), 0)
        else:
            batches = (self._distinct[:, :, tally.ROUNDS] > 0).sum(axis=1)
            ratio = batch_ratio(above, below, batches, undrawn)
        return Estimate(*(part[self._rows] for part in ratio))


def _lengths(one: Tally) -> list[float]:
    ends, total = one.ends.sum(axis=1).tolist(), one.duels or 1
    by_round = one.ends.sum(axis=0) / total
    rounds = np.arange(1, len(by_round) + 1)
    mean = one.ends.sum(axis=0).dot(rounds) / total
    first = one.ends[: tally.STALEMATE, 0].sum() / total
    return [*ends, mean, (by_round * (rounds - mean) ** 2).sum(), first]
