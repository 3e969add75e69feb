"""A duel of fixed order as a race: each side would fall at some step, and the earlier one loses.

The two sides' wounds are independent, so solving multiplies their chances. Sampling draws, for
every duel, the step that ends it together with the loser's damage; and then the wounds that the
winner has at that step. How attacks ended and the dice they took are the exact means of the steps
that the duel lasted.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import sqrt
from typing import cast

import numpy as np

from sim.engine import tally
from sim.engine.chunks import chunks, share_of, stream
from sim.engine.duel.fixed_order import FixedOrder
from sim.engine.duel.wounds import (
    DEAD,
    DOWN,
    HEALTH_LEFT,
    MOST_KEPT,
    STANDING,
    TooWide,
    Victim,
    Wounds,
)
from sim.engine.lottery import Lottery, operand
from sim.engine.tally import BATCHES, Array, Tally

_NEGLIGIBLE = 1e-15
_SLOWER_THAN_A_PRODUCT = 10  # a convolution, for each multiplication
_EACH = 2048  # duels of each batch at a time
_HARDEST = 1 << 16
_TO_EACH_SIDE = np.array([[0.0, 1, 1, -1], [1, 0, -1, 1]])  # from the four sums of `sample`
_DEALT = [(1 - victim) * tally.PER_SIDE + tally.DAMAGE for victim in range(2)]


class Race:
    """An ending is a step, an opening and whether the loser is dead. Stalemates come last."""

    def __init__(self, order: FixedOrder, max_rounds: int) -> None:
        """Raises TooWide."""
        if spare := -len(order.openings) % (1 << (len(order.openings) - 1).bit_length()):
            steps = tuple(row + row[:1] * spare for row in order.steps)  # to fill whole bits
            order = order._replace(openings=order.openings + (0.0,) * spare, steps=steps)
        self.order, self.max_rounds = order, max_rounds
        self.sides = Victim(order, 0), Victim(order, 1)
        self.openings = np.array(order.openings)
        dealt, lap = [1e-9, 1e-9], order.steps[order.loop :]
        for harm, *_ in lap:
            dealt[harm.victim] += harm.mean
        laps = min(own.down / damage for own, damage in zip(order.health, dealt, strict=True))
        self.typical = (order.loop + laps * len(lap)) / order.width  # rounds, roughly

    def work(self) -> float:
        """Roughly the multiplications that solving takes."""
        steps = min(self.max_rounds, 3 * self.typical + 50) * self.order.width
        each = sum(
            side.columns.standing * (len(side.columns.taken) - side.columns.standing + 1) / 2
            for side in self.sides
        )
        return _SLOWER_THAN_A_PRODUCT * len(self.openings) * steps * (each + 50_000)

    def follow(self, most: float = np.inf) -> None:
        """Work out both sides' wounds until the duel is surely over, in at most so many chances."""
        rounds = 1 << int(self.typical + 8 * sqrt(self.typical)).bit_length()
        while True:
            self.rounds = min(rounds, self.max_rounds)
            count = self.rounds * self.order.width
            if max(side.size(count) for side in self.sides) > most:
                raise TooWide
            a, b = self.wounds = [side.wounds(count) for side in self.sides]
            going = (a.readings[-1, :, STANDING] * b.readings[-1, :, STANDING]).dot(self.openings)
            if rounds >= self.max_rounds or going < _NEGLIGIBLE:
                break
            rounds *= 2
        victims = tuple([tuple([harm.victim for harm in row]) for row in self.order.steps])
        self.victims, self.places, self.lengths = _unrolled(
            victims, self.order.loop, self.order.width, self.rounds
        )

    def solve(self) -> Tally:
        self.follow()
        a, b = (wounds.readings for wounds in self.wounds)
        a_has, b_has = (own[:, :, :DOWN] * self.openings[:, None] for own in (a, b))
        a_falls, b_falls = a[:, :, DOWN:], b[:, :, DOWN:]
        ended = np.zeros((len(a) + 1, len(self.openings), 2))
        ended[:-1] = a_falls * b_has[:, :, STANDING, None] + b_falls * a_has[:, :, STANDING, None]
        going = (a_has[:, :, STANDING] * b[:, :, STANDING])[
            self.order.width - 1 :: self.order.width
        ]
        ended[-1, :, 0] = going[-1] * (going[-1] > _NEGLIGIBLE)
        ended[(np.count_nonzero(going.sum(axis=1) > _NEGLIGIBLE) + 1) * self.order.width : -1] = 0
        left = [
            (falls * has[:, :, HEALTH_LEFT, None]).sum()
            for falls, has in ((b_falls, a_has), (a_falls, b_has))
        ]
        ends, events = self.counted(ended.reshape(1, -1))
        return Tally(None, ends / ends.sum(), events, np.array(left), self.no_milestones())

    def counted(self, ended: Array) -> tuple[Array, Array]:
        """A tally's `ends` and `events`, from the duels of each [batch, ending]."""
        a, b = self.wounds
        totals = np.empty((len(self.lengths), tally.EVENTS))
        np.add(a.events, b.events, out=totals[: -len(self.openings)].reshape(a.events.shape))
        totals[-len(self.openings) :] = a.events[-1] + b.events[-1]
        totals[:, tally.DICE] += self.order.opening_dice
        totals[:, tally.ROUNDS] = self.lengths
        ends = np.bincount(self.places, ended.sum(axis=0), tally.ENDS * self.rounds)
        events = (ended[:, ::2] + ended[:, 1::2]).dot(totals)
        return tally.trimmed(ends.reshape(tally.ENDS, -1)), events

    def no_milestones(self) -> dict[str, Array]:
        return {name: np.zeros(2) for name in self.order.milestones}


@lru_cache(maxsize=256)
def _unrolled(
    victims: tuple[tuple[int, ...], ...], loop: int, width: int, rounds: int
) -> tuple[Array, Array, Array]:
    """The victim of each step and opening, each ending's place in `ends`, and the rounds fought."""
    steps = np.arange(rounds * width + 1)
    struck = np.array(victims)[np.minimum(steps, loop + (steps - loop) % (len(victims) - loop))]
    rows = np.where(struck, tally.A_WINS, tally.B_WINS)[:, :, None] + np.arange(2)
    struck[-1], rows[-1] = 0, tally.STALEMATE
    round_ = np.minimum(steps // width, rounds - 1)
    places = rows * rounds + round_[:, None, None]
    return struck.ravel().astype(bool), places.ravel(), (round_ + 1).repeat(len(victims[0]))


class RaceKernel:
    """A fall is one number. From its high bits down: the ending, whether A fell, and the damage."""

    def __init__(self, race: Race, duels: int) -> None:
        """Raises TooWide if the chances would take longer to work out than the duels to play."""
        race.follow(most=min(max(100_000, 10 * duels), MOST_KEPT))
        self.race, self.endings = race, len(race.places)
        hardest = max(int(side.columns.taken[-1]) for side in race.sides)
        self.shift = hardest.bit_length()
        if hardest + 1 >= _HARDEST or self.endings.bit_length() + self.shift > 31:
            raise TooWide
        # Tables cost time to build, so a small job gets small ones.
        self.size = min(max(duels.bit_length(), 10), 19)
        self.falls = Lottery(*_falls(race, self.shift), min(self.size, 16))
        self.survivors: Lottery | None = None
        self.reached = 0

    def wounds_up_to(self, row: int) -> Lottery:
        """The other side's damage, by step and opening. Few duels need the later rows."""
        if self.survivors is None or row >= self.reached:
            race = self.race
            rows = self.reached = min(max(row + 1, 2 * self.reached), len(race.victims))
            width = max(side.columns.standing for side in race.sides)
            a, b = (_standing(wounds, width) for wounds in race.wounds)
            b_struck = race.victims[:rows, None]
            chances = np.where(b_struck, a[0][:rows], b[0][:rows])
            values = np.where(b_struck, a[1], b[1])
            steps = min(race.typical, race.rounds) * race.order.width * len(race.openings)
            # Between the time to fill more slots and that of the draws which a slot cannot settle.
            bits = (self.size + width.bit_length() + 6 - int(steps).bit_length()) // 2 - 1
            bits = min(max(bits, 4), 14, 24 - len(race.victims).bit_length())
            self.survivors = Lottery(chances, values, bits)
        return self.survivors

    def sample(self, seed: Sequence[int], duels: int, chunk: int = 0) -> Tally:
        """Play one of the chunks of a run of `duels`."""
        race, count, raw = self.race, share_of(duels, chunk), stream(seed, chunk).random_raw
        ended = np.zeros(BATCHES * self.endings, np.int64)
        damage = np.zeros((4, BATCHES))  # to losers and winners: in all, and if A lost
        stalemates, unearned = self.endings // 2 - len(race.openings), 0
        whole, spare = divmod(count, BATCHES)
        blocks = [(BATCHES, min(_EACH, whole - at)) for at in range(0, whole, _EACH)]
        numbers = (1 << self.shift) - 1, self.shift, 1, 2
        low_bits, shift, one, two = (operand(number, "u4") for number in numbers)
        for batches, each in blocks + [(spare, 1)] * bool(spare):
            fall = self.falls.draw(raw, batches * each)
            taken = np.empty((4, len(fall)), np.uint32)
            np.bitwise_and(fall, low_bits, out=taken[0])
            fall >>= shift
            ending, row = fall >> one, fall >> two
            latest = int(np.maximum.reduce(row))
            taken[1] = self.wounds_up_to(latest).draw(raw, len(row), row)
            fall &= one
            np.multiply(taken[:2], fall, out=taken[2:])
            damage[:, :batches] += np.add.reduce(taken.reshape(4, batches, each), 2, np.uint32)
            ending += _batch_starts(batches, each, self.endings)
            np.add.at(ended, ending.astype(np.intp), 1)
            if latest >= stalemates:
                unearned += int(taken[1].sum(where=row >= stalemates, dtype=np.int64))

        ends, events = race.counted(ended.reshape(BATCHES, -1).astype(float))
        events[:, _DEALT[0]], events[:, _DEALT[1]] = _TO_EACH_SIDE.dot(damage)
        if chunks(duels) > 1:
            events, own = np.zeros_like(events), events.sum(axis=0)
            events[chunk % BATCHES] = own
        wins, (_, to_winners, _, to_b) = ends.sum(axis=1).tolist(), damage.sum(axis=1).tolist()
        left = [
            sum(wins[2 * side : 2 * side + 2]) * race.order.health[side].full - lost
            for side, lost in enumerate((to_winners - to_b, to_b - unearned))
        ]
        return Tally(count, ends, events, np.array(left), race.no_milestones())


@lru_cache(maxsize=16)
def _batch_starts(batches: int, each: int, endings: int) -> Array:
    return np.arange(0, batches * endings, endings, dtype=np.uint32).repeat(each)


def _standing(wounds: Wounds, width: int) -> tuple[Array, Array]:
    """By step and opening, the chances of each total of damage with which the side still stands."""
    if width not in wounds.memory:
        after, standing = wounds.after, wounds.columns.standing
        chances = np.zeros((len(after) + 1, after.shape[1], width))
        chances[:-1, :, :standing] = after[:, :, :standing]
        chances[-1] = chances[-2]  # in a stalemate
        values = np.zeros(width, np.uint16)
        values[:standing] = wounds.columns.taken[:standing]
        wounds.memory[width] = chances.reshape(-1, width), values
    return cast(tuple[Array, Array], wounds.memory[width])


def _falls(race: Race, shift: int) -> tuple[Array, Array]:
    """The chances and the numbers of the falls. A stalemate is drawn as if A fell."""
    chances, values = [], []
    for side, (own, other) in enumerate((race.wounds, race.wounds[::-1])):
        columns, standing = own.columns, own.columns.standing
        stands = (other.readings[:, :, STANDING] * race.openings).ravel()
        readings, after = own.readings.reshape(-1, 4), own.after.reshape(len(stands), -1)
        low = columns.taken + (columns.readers[:, DEAD] * (2 << shift)).astype(int)
        low += (1 - side) << shift
        rows = ((readings[:, DOWN] + readings[:, DEAD]) * stands > _NEGLIGIBLE).nonzero()[0]
        chances.append((after[rows, standing:] * stands[rows, None]).ravel())
        values.append(((rows << shift + 2)[:, None] + low[standing:]).ravel())
        if not side and race.rounds == race.max_rounds:
            last = len(race.openings)
            rows = np.arange(len(stands), len(stands) + last)
            chances.append((after[-last:, :standing] * stands[-last:, None]).ravel())
            values.append(((rows << shift + 2)[:, None] + low[:standing]).ravel())
    return np.concatenate(chances)[None], np.concatenate(values).astype(np.uint32)
