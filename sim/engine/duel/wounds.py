"""How one side's wounds grow, step by step, in a duel of fixed order that nothing else ends."""

from __future__ import annotations

from functools import lru_cache, reduce

import numpy as np

from sim.engine import tally
from sim.engine.duel.fixed_order import NO_HARM, FixedOrder, Harm, Health
from sim.engine.tally import Array

STANDING, HEALTH_LEFT, DOWN, DEAD = range(4)  # the readings
MOST_KEPT = 1 << 22  # chances in `Wounds.after`
_SMALL = 1 << 14  # of those, in wounds that are remembered for other duels
_DENSE = 1 << 15  # chances: up to this many, a blow is quickest as a matrix
_MOST_COLUMNS = 600  # where other gauges tell columns apart

Steps = tuple[tuple[Harm, ...], ...]


class TooWide(Exception):
    """A side has too many states to follow alone."""


class Columns:
    """The states that a side can be in: first those in which they stand, then those of falling."""

    def __init__(self, harms: frozenset[Harm], health: Health) -> None:
        self.states: list[tuple[int, int]] = []  # of the other gauges, and the damage taken
        self.blows = {harm: np.frombuffer(harm.chances) for harm in harms}
        if any(harm.by_state for harm in harms):
            self._explore(harms, health.down)
        else:
            amounts = np.concatenate([blow.nonzero()[0] for blow in self.blows.values()])
            unit = int(np.gcd.reduce(amounts)) or health.down
            self.blows = {harm: blow[::unit] for harm, blow in self.blows.items()}
            self.standing = -(-health.down // unit)
            self.taken = np.arange(self.standing + max(map(len, self.blows.values())) - 1) * unit
        self.readers = np.zeros((len(self.taken), 4))
        self.readers[: self.standing, STANDING] = 1
        self.readers[: self.standing, HEALTH_LEFT] = health.full - self.taken[: self.standing]
        if health.dead is not None:
            self.readers[:, DEAD] = self.taken >= health.dead
        self.readers[self.standing :, DOWN] = 1 - self.readers[self.standing :, DEAD]

    def _explore(self, harms: frozenset[Harm], down: int) -> None:
        moves = [harm.by_state for harm in harms if harm.by_state]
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

    def matrix(self, harm: Harm) -> Array:
        """[standing column, column]"""
        rows, width = self.standing, len(self.taken)
        if not harm.by_state:
            # Rows one longer than the matrix's put each blow one column further along.
            longer = np.zeros((rows, width + 1))
            longer[:, : len(self.blows[harm])] = self.blows[harm]
            return longer.ravel()[: rows * width].reshape(rows, width)
        place = {state: at for at, state in enumerate(self.states)}
        fall = {taken: at for at, taken in enumerate(self.taken.tolist()) if at >= rows}
        cells, chances = [], []
        for row, (state, taken) in enumerate(self.states):
            for to, damage, chance in harm.by_state[state]:
                total = taken + damage
                cells.append(row * width + (fall.get(total) or place[to, total]))
                chances.append(chance)
        return np.bincount(cells, chances, rows * width).reshape(rows, width)

    def mean_events(self, harm: Harm, before: Array) -> Array:
        """Of a step whose victim still stands, with these chances of each column."""
        events = np.frombuffer(harm.events)
        if not harm.by_state:
            return events
        by_column = events.reshape(-1, tally.EVENTS)[[state for state, _ in self.states]]
        return before.dot(by_column) / np.maximum(before.sum(axis=-1, keepdims=True), 1e-300)


class Wounds:
    """Arrays of [step, opening, ...].

    `after` is the chance of each column after a step, counting those who fall in that very step.
    `events` is the running total of the exact means of the steps against this side.
    """

    def __init__(self, steps: Steps, loop: int, columns: Columns, count: int) -> None:
        self.columns, self.steps, self.loop, self.count = columns, steps, loop, count
        self.memory: dict[object, object] = {}  # for whoever draws from these chances
        openings, width = len(steps[0]), len(columns.taken)
        self.events = np.zeros((count, openings, tally.EVENTS))
        kept = bool(columns.states) or count * openings * width <= MOST_KEPT
        self.after = np.zeros((count * kept, openings, width))
        if kept and (columns.states or columns.standing * width <= _DENSE):
            self._matrices = {harm: columns.matrix(harm) for harm in columns.blows if _hurts(harm)}
            self._powers: dict[tuple[Harm, ...], list[Array]] = {}
            for opening, harms in enumerate(zip(*steps, strict=True)):
                self._by_matrices(harms, self.after[:, opening], self.events[:, opening])
            self.readings = self.after.reshape(-1, width).dot(columns.readers).reshape(count, -1, 4)
            del self._matrices, self._powers
        else:
            self.readings = np.zeros((count, openings, 4))
            for opening, harms in enumerate(zip(*steps, strict=True)):
                self._one_by_one(harms, opening)
        self.events.cumsum(axis=0, out=self.events)

    def _by_matrices(self, harms: tuple[Harm, ...], after: Array, events: Array) -> None:
        """Every lap of the loop at once."""
        columns, standing, lap = self.columns, self.columns.standing, harms[self.loop :]
        now = np.zeros(standing)
        now[0] = 1
        for step, harm in enumerate(harms[: self.count]):
            at: int | slice = step
            if step >= self.loop:
                at = slice(step, None, len(lap))
                laps = len(range(step, self.count, len(lap)))
                now = self._laps(now, lap, laps) if step == self.loop else now[:laps]
            if harm is not NO_HARM:
                events[at] = columns.mean_events(harm, now)
            if _hurts(harm):
                after[at] = struck = now.dot(self._matrices[harm])
                now = struck[..., :standing]
            else:
                after[at, :standing] = now

    def _laps(self, first: Array, lap: tuple[Harm, ...], count: int) -> Array:
        """The chances as each lap begins, by doubling."""
        blows = tuple(filter(_hurts, lap))
        starts = np.empty((count, len(first)))
        starts[: 1 if blows else count] = first
        if blows not in self._powers:
            squares = [self._matrices[harm][:, : len(first)] for harm in blows]
            self._powers[blows] = [reduce(np.dot, squares)] if blows else []
        powers = self._powers[blows]
        for doubling in range((count - 1).bit_length() if blows else 0):
            if doubling == len(powers):
                powers.append(powers[-1].dot(powers[-1]))
            new = starts[1 << doubling : 2 << doubling]
            starts[: len(new)].dot(powers[doubling], out=new)
        return starts

    def _one_by_one(self, harms: tuple[Harm, ...], opening: int) -> None:
        columns, now, lap = self.columns, np.ones(1), len(harms) - self.loop
        for step in range(self.count):
            harm = harms[step if step < self.loop else self.loop + (step - self.loop) % lap]
            now = now[: columns.standing]
            if _hurts(harm):
                now = np.correlate(now, columns.blows[harm][::-1], "full")
                now[now < 1e-100] = 0  # denormal numbers are very slow
            self.events[step, opening] = np.frombuffer(harm.events)
            self.readings[step, opening] = read = now.dot(columns.readers[: len(now)])
            if len(self.after):
                self.after[step, opening, : len(now)] = now
            if read[STANDING] < 1e-20:
                break


def _hurts(harm: Harm) -> bool:
    return bool(harm.mean or harm.by_state)


class Victim:
    """The steps of a duel as one side suffers them."""

    def __init__(self, order: FixedOrder, side: int) -> None:
        self.steps = tuple(
            [tuple([h if h.victim == side else NO_HARM for h in row]) for row in order.steps]
        )
        self.loop = order.loop
        self.columns = _columns(frozenset().union(*self.steps), order.health[side])

    def size(self, count: int) -> int:
        return count * len(self.steps[0]) * len(self.columns.taken)

    def wounds(self, count: int) -> Wounds:
        make = _remembered if self.size(count) <= _SMALL else Wounds
        return make(self.steps, self.loop, self.columns, count)


_columns = lru_cache(maxsize=1024)(Columns)
_remembered = lru_cache(maxsize=256)(Wounds)
