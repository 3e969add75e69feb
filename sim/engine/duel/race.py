"""A duel of fixed order as a race: each side would fall at some step, and the earlier one loses.

The two sides' wounds are independent, so an ending's chance is the product of theirs. Sampling
draws each duel's ending. Its damage, how its attacks ended and the dice that they took are the
exact means of a duel that ends so.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import inf, sqrt

import numpy as np

from sim.engine import tally
from sim.engine.chunks import chunks, share_of, stream
from sim.engine.duel import wounds
from sim.engine.duel.fixed_order import FixedOrder
from sim.engine.duel.wounds import STANDING, TooWide, Wounds
from sim.engine.lottery import Lottery
from sim.engine.tally import BATCHES, Array, Tally

_NEGLIGIBLE = 1e-15
_SLOWER_THAN_A_PRODUCT = 10  # a convolution, for each multiplication
_EACH = 2048  # duels of each batch at a time


class Race:
    def __init__(self, order: FixedOrder, max_rounds: int) -> None:
        """Raises TooWide."""
        self.order, self.max_rounds, self.openings = order, max_rounds, np.array(order.openings)
        a, b = self.sides = wounds.victim_of(order, 0), wounds.victim_of(order, 1)
        laps = min(order.health[0].down / (a.mean + 1e-9), order.health[1].down / (b.mean + 1e-9))
        self.typical = (order.loop + laps * (len(order.steps) - order.loop)) / order.width  # rounds
        self.rounds = min(1 << int(self.typical + 9 * sqrt(self.typical)).bit_length(), max_rounds)
        self.wounds: list[Wounds] = []  # once it is followed
        self._lottery: Lottery | None = None

    def work(self) -> float:
        """Roughly the multiplications that solving takes."""
        steps = min(self.max_rounds, 3 * self.typical + 50) * self.order.width
        each = sum(
            side.columns.standing * (len(side.columns.taken) - side.columns.standing + 1) / 2
            for side in self.sides
        )
        return _SLOWER_THAN_A_PRODUCT * len(self.openings) * steps * (each + 50_000)

    def follow(self, most: float = inf) -> None:
        """Raises TooWide if a side has more chances than `most`."""
        follow([self], most)
        if not self.wounds:
            raise TooWide

    def chances(self) -> Array:
        """[step, opening, whether the loser is dead], with the stalemates as one more step."""
        a, b = self.wounds
        found = (a.chances * b.chances).reshape(-1, len(self.openings), 2) * self.openings[:, None]
        found[-1, :, 1] = 0
        return found

    def solve(self) -> Tally:
        self.follow()
        ended, width = self.chances(), self.order.width
        a, b = (own.readings[width - 1 :: width, :, STANDING] for own in self.wounds)
        ended[-1] *= ended[-1] > _NEGLIGIBLE
        ended[(np.count_nonzero((a * b).dot(self.openings) > _NEGLIGIBLE) + 1) * width : -1] = 0
        found = self.counted(None, ended.reshape(1, -1))
        found.ends /= found.ends.sum()
        return found

    def sample(self, seed: Sequence[int], duels: int, chunk: int = 0) -> Tally:
        """Play one of the chunks of a run of `duels`, once the race is followed."""
        count, raw = share_of(duels, chunk), stream(seed, chunk).random_raw
        endings = len(self.wounds[0].chances)
        if self._lottery is None:  # a table costs time to build, so a small job gets a small one
            bits = min(max(duels.bit_length() - 2, 10), 15)
            numbers = np.arange(endings, dtype=np.uint64)
            self._lottery = Lottery(self.chances().reshape(1, -1), numbers, bits)
        ended = np.zeros(BATCHES * endings)
        whole, spare = divmod(count, BATCHES)
        blocks = [(BATCHES, min(_EACH, whole - at)) for at in range(0, whole, _EACH)]
        for batches, each in blocks + [(spare, 1)] * bool(spare):
            drawn = self._lottery.draw(raw, batches * each).view(np.int64)
            drawn += _batch_starts(batches, each, endings)
            np.add.at(ended, drawn, 1.0)
        found = self.counted(count, ended.reshape(BATCHES, -1))
        if chunks(duels) > 1:
            found.events, own = np.zeros_like(found.events), found.events.sum(axis=0)
            found.events[chunk % BATCHES] = own
        return found

    def counted(self, duels: int | None, ended: Array) -> Tally:
        """From the duels of each [batch, ending]."""
        (a, b), order = self.wounds, self.order
        places, lengths = _ends(self.sides[1].shape.steps, order.loop, order.width, self.rounds)
        events = ended.dot(a.blows).dot(a.events) + ended.dot(b.blows).dot(b.events)
        events[:, tally.DAMAGE] = ended.dot(b.damage[0])
        events[:, tally.PER_SIDE + tally.DAMAGE] = ended.dot(a.damage[0])
        batches, events[:, tally.ROUNDS] = lengths.dot(ended.T)
        events[:, tally.DICE] += order.opening_dice * batches
        whole = np.add.reduce(ended)
        ends = np.bincount(places, whole, tally.ENDS * self.rounds).reshape(tally.ENDS, -1)
        undrawn, left = np.array([a.damage[1:].dot(whole), b.damage[1:].dot(whole)]).T
        milestones = {name: np.zeros(2) for name in order.milestones}
        return Tally(duels, tally.trimmed(ends), events, left, milestones, None, undrawn[::-1])


def follow(races: Sequence[Race], most: float, most_steps: float = inf) -> None:
    """Work out both sides' wounds until each duel is surely over.

    A race is left without wounds if a side would have more chances than `most`, or it more steps.
    """
    while races := [
        race
        for race in races
        if not race.wounds
        and (steps := race.rounds * race.order.width) <= most_steps
        and steps * max(race.sides[0].width, race.sides[1].width) <= most
    ]:
        wanted = [(side, race.rounds * race.order.width) for race in races for side in race.sides]
        found = list(map(wounds.wounds_of(wanted).get, wanted))
        for race, a, b in zip(races, found[::2], found[1::2], strict=True):
            assert a and b
            going = (a.readings[-1, :, STANDING] * b.readings[-1, :, STANDING]).dot(race.openings)
            if race.rounds == race.max_rounds or going < _NEGLIGIBLE:
                race.wounds = [a, b]
            else:
                race.rounds = min(2 * race.rounds, race.max_rounds)


@lru_cache(maxsize=256)
def _ends(
    on_b: tuple[tuple[int, ...], ...], loop: int, width: int, rounds: int
) -> tuple[Array, Array]:
    """Each ending's place in a tally's `ends`, and [2, ending]: 1, and the rounds fought."""
    struck = wounds.unrolled(on_b, loop, rounds * width + 1) >= 0
    rows = np.where(struck, tally.A_WINS, tally.B_WINS)[:, :, None] + np.arange(2)
    rows[-1] = tally.STALEMATE
    round_ = np.minimum(np.arange(len(rows)) // width, rounds - 1)
    lengths = (round_ + 1).repeat(rows[0].size) ** np.array([[0.0], [1]])
    return (rows * rounds + round_[:, None, None]).ravel(), lengths


@lru_cache(maxsize=16)
def _batch_starts(batches: int, each: int, endings: int) -> Array:
    return np.arange(0, batches * endings, endings).repeat(each)
