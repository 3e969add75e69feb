"""How one side's wounds grow, step by step, in a duel of fixed order that nothing else ends.

Victims of one shape are worked out together, each with the very sums that it would get alone.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from math import gcd
from typing import Any, NamedTuple

import numpy as np

from sim.engine import tally
from sim.engine.duel.fixed_order import FixedOrder, Harm, Health
from sim.engine.tally import Array

STANDING, DOWN, DEAD = range(3)  # the fates
MOST_KEPT = 1 << 22  # chances in `Wounds.after`
_FALLS = 6  # readings: DOWN and DEAD, each with three powers of the damage
_DENSE = 1 << 15  # chances: up to this many, a blow is quickest as a matrix
_MOST_COLUMNS = 600  # where other gauges tell columns apart
_TOGETHER = 1 << 18  # chances, so that they stay in the cache


class TooWide(Exception):
    """A side has too many states to follow alone."""


class Columns:
    """The states that a side can be in: first those in which they stand, then those of falling."""

    def __init__(self, health: Health, unit: int, hardest: int, shifting: Sequence[Harm]) -> None:
        """Blows come in multiples of `unit`. The `shifting` ones change other gauges too."""
        self.unit = unit
        self.states: list[tuple[int, int]] = []  # of the other gauges, and the damage taken
        if shifting:
            self._explore(shifting, health.down)
        else:
            self.standing = -(-health.down // unit)
            self.taken = np.arange(self.standing + hardest // unit) * unit
        fate = np.where(self.taken >= (health.dead or np.inf), DEAD, DOWN)
        fate[: self.standing] = STANDING
        powers = self.taken[:, None] ** np.arange(3.0)
        # [column, fate and power of the damage], for each fate's chance, mean and variance
        self.readers = (np.eye(3)[fate][:, :, None] * powers[:, None]).reshape(-1, 9)
        self.is_dense = bool(shifting) or self.standing * len(self.taken) <= _DENSE

    def _explore(self, harms: Sequence[Harm], down: int) -> None:
        moves = [harm.by_state for harm in harms]
        found, falls, new = {(0, 0)}, set(), [(0, 0)]
        for state, taken in new:  # grows as it is read
            for to, damage, _ in (move for own in moves for move in own[state]):
                if taken + damage >= down:
                    falls.add(taken + damage)
                elif (to, taken + damage) not in found:
                    found.add((to, taken + damage))
                    new.append((to, taken + damage))
            if len(found) + len(falls) > _MOST_COLUMNS:
                raise TooWide
        self.states, self.standing = sorted(found), len(found)
        self.taken = np.array([taken for _, taken in self.states] + sorted(falls))

    def blow(self, harm: Harm) -> Array:
        return np.frombuffer(harm.chances)[:: self.unit]

    def matrix(self, harm: Harm) -> Array:
        """From each standing column: to each of those, and then the readings of a fall."""
        rows, width = self.standing, len(self.taken)
        if harm.by_state:
            place = {state: at for at, state in enumerate(self.states)}
            fall = {taken: at for at, taken in enumerate(self.taken.tolist()) if at >= rows}
            cells, chances = [], []
            for row, (state, taken) in enumerate(self.states):
                for to, damage, chance in harm.by_state[state]:
                    total = taken + damage
                    cells.append(row * width + (fall.get(total) or place[to, total]))
                    chances.append(chance)
            found: Array = np.bincount(cells, chances, rows * width)
        else:  # rows one longer than the matrix's put each blow one column further along
            found, blow = np.zeros((rows, width + 1)), self.blow(harm)
            found[:, : len(blow)] = blow
        found = found.ravel()[: rows * width].reshape(rows, width)
        return np.concatenate((found[:, :rows], found[:, rows:].dot(self.readers[rows:, 3:])), 1)


_columns, _matrix = lru_cache(maxsize=256)(Columns), lru_cache(maxsize=64)(Columns.matrix)


class Shape(NamedTuple):
    steps: tuple[tuple[int, ...], ...]  # [step][opening]: a harm's number, or -1 for the other's
    loop: int
    hurting: tuple[int, ...]  # the harms that can do something
    standing: int
    has_states: bool
    is_dense: bool


class Victim:
    """The steps of a duel as one side suffers them."""

    def __init__(
        self, steps: tuple[tuple[Harm | None, ...], ...], loop: int, health: Health
    ) -> None:
        numbers: dict[Harm, int] = {}
        rows = [[numbers.setdefault(h, len(numbers)) if h else -1 for h in row] for row in steps]
        self.harms, self.full = list(numbers), health.full
        hurting = {at: harm for harm, at in numbers.items() if harm.mean or harm.by_state}
        blows = [np.frombuffer(harm.chances).nonzero()[0].tolist() for harm in hurting.values()]
        amounts = {amount for blow in blows for amount in blow}
        longest = max([len(harm.chances) // 8 - 1 for harm in hurting.values()], default=0)
        shifting = tuple([harm for harm in numbers if harm.by_state])
        own = self.columns = _columns(health, gcd(*amounts) or health.down, longest, shifting)
        self.width = len(steps[0]) * len(own.taken)  # chances after each step
        self.mean = sum([harm.mean for row in steps[loop:] for harm in row[:1] if harm])  # a lap
        sizes = own.standing, bool(shifting), own.is_dense
        self.shape = Shape(tuple(map(tuple, rows)), loop, tuple(hurting), *sizes)


_victim = lru_cache(maxsize=256)(Victim)


def victim_of(order: FixedOrder, side: int) -> Victim:
    steps = tuple([tuple([h if h.victim == side else None for h in row]) for row in order.steps])
    return _victim(steps, order.loop, order.health[side])


class Wounds(NamedTuple):
    """An ending is a step, an opening and whether the loser is dead. Stalemates come last."""

    columns: Columns
    after: Array  # [step, opening, column]: begins with the chances of the standing columns
    readings: Array  # [step, opening, fate]: the chance of standing after it, or falling in it
    chances: Array  # [ending]: that this side's wounds allow it
    damage: Array  # [3, ending]: its mean and its variance, and the health left if this side wins
    # The mean events of the steps against this side, up to each ending, are the product of these.
    blows: Array  # [ending, harm]
    events: Array  # [harm, event]


def wounds_of(wanted: Iterable[tuple[Victim, int]]) -> dict[tuple[Victim, int], Wounds]:
    """Each victim's, over so many steps."""
    alike: dict[tuple[Shape, int], list[Victim]] = {}
    for victim, count in dict.fromkeys(wanted):
        alike.setdefault((victim.shape, count), []).append(victim)
    found: dict[tuple[Victim, int], Wounds] = {}
    for (shape, count), victims in alike.items():
        each = _TOGETHER // (count * victims[0].width) + 1 if shape.is_dense else 1
        for start in range(0, len(victims), each):
            some = victims[start : start + each]
            keys = [(one, count) for one in some]
            found.update(zip(keys, _Ward(some, count).wounds(), strict=True))
    return found


@lru_cache(maxsize=256)
def unrolled(steps: tuple[tuple[int, ...], ...], loop: int, count: int) -> Array:
    """[step, opening]"""
    at = np.arange(count)
    return np.array(steps)[np.minimum(at, loop + (at - loop) % (len(steps) - loop))]


class _Ward:
    """Arrays of [victim, step, opening, ...]."""

    def __init__(self, victims: Sequence[Victim], count: int) -> None:
        self.victims, self.count, self.shape = victims, count, victims[0].shape
        shape, sizes = self.shape, (len(victims), count, len(self.shape.steps[0]))
        self.steps = unrolled(shape.steps, shape.loop, count)
        self.readings = np.zeros((*sizes, 9))
        self.events = np.zeros((*sizes, tally.EVENTS * shape.has_states))
        kept = shape.has_states or count * victims[0].width <= MOST_KEPT
        self.after = np.zeros((sizes[0], count * kept, sizes[2], shape.standing + _FALLS))
        if kept and shape.is_dense:
            self.by_matrices()
        else:
            for opening in range(sizes[2]):
                self.one_by_one(opening)

    def by_matrices(self) -> None:
        """Every lap of the loop at once."""
        victims, (steps, loop, hurting, standing, *_) = self.victims, self.shape
        matrices = {
            at: np.array([_matrix(v.columns, v.harms[at]) for v in victims]) for at in hurting
        }
        powers: dict[tuple[int, ...], list[Array]] = {}
        for opening, harms in enumerate(zip(*steps, strict=True)):
            now, lap = np.zeros((len(victims), 1, standing)), len(harms) - loop
            now[:, 0, 0] = 1
            for step, harm in enumerate(harms[: self.count]):
                at = slice(step, step + 1) if step < loop else slice(step, None, lap)
                after = self.after[:, at, opening]
                if step == loop:
                    blows = tuple([one for one in harms[loop:] if one in matrices])
                    if blows and blows not in powers:
                        powers[blows] = [
                            reduce(np.matmul, [matrices[b][..., :-_FALLS] for b in blows])
                        ]
                    now = _laps(now, powers.get(blows), after.shape[1])
                now = now[:, : after.shape[1]]
                if self.shape.has_states and harm >= 0:
                    means = now @ np.array([_by_column(one, one.harms[harm]) for one in victims])
                    stands = np.maximum(now.sum(axis=2, keepdims=True), 1e-300)
                    self.events[:, at, opening] = means / stands
                if harm in matrices:
                    now = np.matmul(now, matrices[harm], out=after)[..., :standing]
                else:
                    after[..., :standing] = now
        after = self.after.reshape(len(victims), -1, standing + _FALLS)
        readers = np.array([one.columns.readers[:standing, :3] for one in victims])
        readings = self.readings.reshape(len(victims), -1, 9)
        readings[..., :3], readings[..., 3:] = (
            after[..., :standing] @ readers,
            after[..., standing:],
        )

    def one_by_one(self, opening: int) -> None:
        for victim, after, readings in zip(self.victims, self.after, self.readings, strict=True):
            columns, now = victim.columns, np.ones(1)
            for step, harm in enumerate(self.steps[:, opening].tolist()):
                if harm in self.shape.hurting:
                    now = np.correlate(now, columns.blow(victim.harms[harm])[::-1], "full")
                    now[now < 1e-100] = 0  # denormal numbers are very slow
                readings[step, opening] = read = now.dot(columns.readers[: len(now)])
                now = now[: columns.standing]
                if len(after):
                    after[step, opening, : len(now)] = now
                if read[0] < 1e-20:
                    break

    def wounds(self) -> Iterable[Wounds]:
        victims, count = self.victims, len(self.victims)
        places, wins, made = _endings(self.shape.steps, self.shape.loop, self.count)
        read = self.readings.reshape(count, -1).take(places, axis=1)
        chances, damage = read[:, 0], np.empty_like(read)
        np.divide(read[:, 1:], np.maximum(read[:, :1], 1e-300), out=damage[:, :2])
        mean = damage[:, 0]
        damage[:, 1] = np.maximum(damage[:, 1] - mean * mean, 0)
        damage[:, 2] = (np.array([[one.full] for one in victims]) - mean) * wins
        events: Any
        if self.shape.has_states:
            blows, events = list(map(_so_far, self.events)), [np.eye(tally.EVENTS)] * count
        else:
            means = b"".join([harm.events for one in victims for harm in one.harms])
            shape = count, made.shape[1], tally.EVENTS
            blows, events = [made] * count, np.frombuffer(means).reshape(shape)
        own = [one.columns for one in victims], self.after, self.readings[..., ::3]
        return map(Wounds, *own, chances, damage, blows, events)


def _so_far(each: Array) -> Array:
    """From [step, opening, count] to the running totals of [ending, count]."""
    sums = each.cumsum(axis=0, dtype=float)
    steps, openings, counts = each.shape
    by_step = np.concatenate([sums, sums[-1:]])
    return by_step.reshape((steps + 1) * openings, counts).repeat(2, axis=0)


@lru_cache(maxsize=64)
def _endings(steps: tuple[tuple[int, ...], ...], loop: int, count: int) -> tuple[Array, ...]:
    """For each: its three places in a victim's readings, whether they win it, and their blows."""
    harms = unrolled(steps, loop, count)
    fates = np.where(harms[..., None] >= 0, (DOWN, DEAD), STANDING)
    rows = 3 * np.arange(harms.size).reshape(*harms.shape, 1)
    places = 3 * np.append(rows + fates, rows[-1].repeat(2)) + np.arange(3)[:, None]
    wins = np.append(harms < 0, [False] * harms.shape[1]).repeat(2)
    return places, wins, _so_far(harms[..., None] == np.arange(np.max(steps) + 1))


def _by_column(victim: Victim, harm: Harm) -> Array:
    events = np.frombuffer(harm.events).reshape(-1, tally.EVENTS)
    return events[[state if harm.by_state else 0 for state, _ in victim.columns.states]]


def _laps(first: Array, powers: list[Array] | None, count: int) -> Array:
    """The chances as each lap begins, by doubling. `powers` are the lap's, and grow as needed."""
    if not powers:
        return first.repeat(count, axis=1)
    starts = np.empty((len(first), count, first.shape[2]))
    starts[:, :1] = first
    for doubling in range((count - 1).bit_length()):
        if doubling == len(powers):
            powers.append(powers[-1] @ powers[-1])
        new = starts[:, 1 << doubling : 2 << doubling]
        np.matmul(starts[:, : new.shape[1]], powers[doubling], out=new)
    return starts
