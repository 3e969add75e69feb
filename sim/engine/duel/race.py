"""A duel of fixed order as a race: each side would fall at some step, and the earlier one loses.

The two sides' wounds are independent, so an ending's chance is the product of theirs. Sampling
draws each duel's ending. Its damage, how its attacks ended and the dice that they took are the
exact means of a duel that ends so.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import inf, log, sqrt
from typing import Any, NamedTuple

import numpy as np

from sim.engine import tally
from sim.engine.chunks import chunks, share_of, stream
from sim.engine.duel import wounds
from sim.engine.duel.fixed_order import FixedOrder
from sim.engine.duel.wounds import STANDING, TooWide, Wounds
from sim.engine.game import A, B
from sim.engine.tally import BATCHES, Array, Tally

_NEGLIGIBLE = 1e-15
_SLOWER_THAN_A_PRODUCT = 10  # a convolution, for each multiplication
_FINE = 40  # bits in a chance
_EACH = 1024  # duels of each batch at a time
_TOGETHER = 1 << 14  # endings, so that they stay in the cache


class Race:
    def __init__(self, order: FixedOrder, max_rounds: int, duels: int | None = None) -> None:
        """Raises TooWide. For so many `duels`, it is followed only as far as they may well go."""
        self.negligible = 0.05 / max(duels, 1 << 11) if duels else _NEGLIGIBLE
        self.order, self.max_rounds, self.openings = order, max_rounds, np.array(order.openings)
        a, b = self.sides = wounds.victim_of(order, 0), wounds.victim_of(order, 1)
        laps = min(order.health[0].down / (a.mean + 1e-9), order.health[1].down / (b.mean + 1e-9))
        self.typical = (order.loop + laps * (len(order.steps) - order.loop)) / order.width  # rounds
        longest = self.typical - 0.27 * log(self.negligible) * sqrt(self.typical)
        self.rounds = min(1 << int(longest).bit_length(), max_rounds)
        self.wounds: list[Wounds] = []  # once it is followed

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

    def solve(self) -> Tally:
        self.follow()
        return tallies([Entry(self)])[0]

    def sample(self, seed: Sequence[int], duels: int, chunk: int = 0) -> Tally:
        """Play one of the chunks of a run of `duels`, once the race is followed."""
        return tallies([Entry(self, duels, seed, chunk)])[0]


class Entry(NamedTuple):
    race: Race  # that is followed
    duels: int | None = None  # or it is solved
    seed: Sequence[int] = ()
    chunk: int = 0


def tallies(entries: Sequence[Entry]) -> list[Tally]:
    """Races of one shape are tallied together, each with the very sums that it would get alone."""
    alike: dict[tuple[Any, ...], list[int]] = {}
    for at, (race, duels, _, _) in enumerate(entries):
        a, b = race.sides
        shape = a.shape.steps, a.shape.has_states, b.shape.steps, b.shape.has_states
        alike.setdefault((race.rounds, duels, race.order.width, a.shape.loop, shape), []).append(at)
    found: dict[int, Tally] = {}
    for places in alike.values():
        each = _TOGETHER // len(entries[places[0]].race.wounds[0].chances) + 1
        for start in range(0, len(places), each):
            some = places[start : start + each]
            found.update(zip(some, _Heat([entries[at] for at in some]).tallies(), strict=True))
    return [found[at] for at in range(len(entries))]


class _Heat:
    """Arrays of [race, ...]."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries, self.races = entries, [entry.race for entry in entries]
        self.openings = np.array([race.openings for race in self.races])
        both = self.stacked("chances", A) * self.stacked("chances", B)
        # [race, step, opening, whether the loser is dead], with the stalemates as one more step
        self.chances = both.reshape(len(entries), -1, self.openings.shape[1], 2)
        self.chances *= self.openings[:, None, :, None]
        self.chances[:, -1, :, 1] = 0

    def stacked(self, part: str, side: int) -> Array:
        return np.array([getattr(race.wounds[side], part) for race in self.races])

    def solved(self) -> Array:
        ended, width = self.chances, self.races[0].order.width
        a, b = (self.stacked("readings", s)[:, width - 1 :: width, :, STANDING] for s in (A, B))
        rounds = ((a * b * self.openings[:, None]).sum(axis=2) > _NEGLIGIBLE).sum(axis=1) + 1
        ended[:, -1] *= ended[:, -1] > _NEGLIGIBLE
        ended[:, :-1][np.arange(ended.shape[1] - 1) >= rounds[:, None] * width] = 0
        return ended.reshape(len(ended), 1, -1)

    def drawn(self, duels: int) -> Array:
        """Endings have whole slots of a table. A draw of a slot left over is made again, among
        what the endings have left over, and counts meanwhile as the last, which never happens."""
        sums = self.chances.reshape(len(self.races), -1).cumsum(axis=1)
        (count, endings), bits = sums.shape, min(max(duels.bit_length() - 1, 10), 15)
        # Rounded, so that the last bits of a matrix product cannot move an ending to another slot.
        shares = np.diff(np.rint(sums * (2.0**_FINE / sums[:, -1:])).astype(np.int64), prepend=0)
        slots, left_over = shares >> _FINE - bits, shares & (1 << _FINE - bits) - 1
        slots[:, -1] = (1 << bits) - slots.sum(axis=1)
        batches = BATCHES if chunks(duels) == 1 else 1  # or a chunk is all of one batch
        numbers = np.arange(endings, dtype=np.min_scalar_type(batches * endings))
        tables = np.tile(numbers, count).repeat(slots.ravel()).reshape(count, -1)
        raws = [stream(entry.seed, entry.chunk).random_raw for entry in self.entries]
        ended, mask = np.zeros((count, batches * endings)), np.uint16((1 << bits) - 1)
        starts = np.tile(np.arange(0, batches * endings, endings, dtype=numbers.dtype), _EACH)
        for entry, raw, table, own in zip(self.entries, raws, tables, ended, strict=True):
            for left in range(share_of(duels, entry.chunk), 0, -_EACH * BATCHES):
                size = min(left, _EACH * BATCHES)
                noise = raw(size + 3 >> 2).astype("<u8", copy=False).view("<u2")[:size]
                noise &= mask
                drawn = table.take(noise, mode="wrap")
                if batches > 1:
                    drawn += starts[:size]
                own += np.bincount(drawn, None, len(own))
        ended = ended.reshape(count, batches, endings)
        again, ended[..., -1] = ended[..., -1].astype(int), 0
        each, spans = again.sum(axis=1), left_over.sum(axis=1)
        fine = np.concatenate([raw(n) for raw, n in zip(raws, each.tolist(), strict=True)]) >> 1
        fine = fine.view(np.int64) % spans.repeat(each) + (spans.cumsum() - spans).repeat(each)
        drawn = left_over.cumsum().searchsorted(fine, "right") % endings
        drawn += np.arange(0, ended.size, endings).repeat(again.ravel())
        np.add.at(ended.ravel(), drawn, 1.0)
        return ended

    def tallies(self) -> Iterator[Tally]:
        race, duels = self.entries[0][:2]
        ended = self.solved() if duels is None else self.drawn(duels)  # [race, batch, ending]
        order, count, size = race.order, len(ended), tally.ENDS * race.rounds
        places, lengths = _ends(race.sides[B].shape.steps, order.loop, order.width, race.rounds)
        a, b = (ended @ self.stacked("blows", s) @ self.stacked("events", s) for s in (A, B))
        events = a + b
        # [race, batch, B's wounds and then A's, each as `Wounds.damage`]
        damage = ended @ np.hstack([self.stacked("damage", s) for s in (B, A)]).swapaxes(1, 2)
        events[..., tally.DAMAGE : tally.DICE : tally.PER_SIDE] = damage[..., ::3]
        batches, events[..., tally.ROUNDS] = np.moveaxis(ended @ lengths, 2, 0)
        events[..., tally.DICE] += batches * [[one.order.opening_dice] for one in self.races]
        places = np.add.outer(np.arange(count) * size, places).ravel()
        ends: Array = np.bincount(places, ended.sum(axis=1).ravel(), count * size)
        ends = ends.reshape(count, tally.ENDS, -1)
        if duels is None:
            ends /= ends.sum(axis=(1, 2), keepdims=True)
        elif chunks(duels) > 1:
            own = np.eye(BATCHES)[[entry.chunk % BATCHES for entry in self.entries]]
            events = events * own[:, :, None]
        totals = damage.sum(axis=1)
        each = self.entries, ends, events, totals[:, :1:-3], totals[:, 1::3]
        for entry, how, counts, left, undrawn in zip(*each, strict=True):
            played = duels and share_of(duels, entry.chunk)
            milestones = {name: np.zeros(2) for name in entry.race.order.milestones}
            if duels and race.rounds < entry.race.max_rounds and how[tally.STALEMATE, -1]:
                # One lasted longer. In a longer race, the same dice end all the others as here.
                longer = Race(entry.race.order, entry.race.max_rounds)
                longer.follow()
                yield longer.sample(entry.seed, duels, entry.chunk)
            else:
                yield Tally(played, tally.trimmed(how), counts, left, milestones, None, undrawn)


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
            if race.rounds == race.max_rounds or going < race.negligible:
                race.wounds = [a, b]
            else:
                race.rounds = min(2 * race.rounds, race.max_rounds)


@lru_cache(maxsize=256)
def _ends(
    on_b: tuple[tuple[int, ...], ...], loop: int, width: int, rounds: int
) -> tuple[Array, Array]:
    """Each ending's place in a tally's `ends`, and [ending, 2]: 1, and the rounds fought."""
    struck = wounds.unrolled(on_b, loop, rounds * width + 1) >= 0
    rows = np.where(struck, tally.A_WINS, tally.B_WINS)[:, :, None] + np.arange(2)
    rows[-1] = tally.STALEMATE
    round_ = np.minimum(np.arange(len(rows)) // width, rounds - 1)
    lengths = (round_ + 1).repeat(rows[0].size)[:, None] ** np.array([0.0, 1])
    return (rows * rounds + round_[:, None, None]).ravel(), lengths
