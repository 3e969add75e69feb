"""Duels whose order of steps is fixed once initiative is rolled, laid out for the round path.

Most plain duels are like this: only the damage is left to chance. Their steps are grouped into
columns of at most one blow to each side, and one draw plays a column.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from sim.engine import tally
from sim.engine.tables import GOES_ON, KEPT, Effects, Tables, Way, mean_events
from sim.engine.tally import Array

FINE_BITS = 52
_MOST_PAIRS = 8192  # amounts to A times amounts to B, in one column
_MOST_TABLES = 256
_MOST_COLUMNS = 1000
_MOST_OPENINGS = 8
_HARDEST = 1 << 16
_UNMOVED = (0, 0, frozenset({KEPT}))
_HARMLESS = np.ones(1).tobytes()


class Blow(NamedTuple):
    victim: int | None  # None if the step never does damage
    chances: bytes  # of each amount of damage, from 0
    mean: float
    events: Array  # their exact means


class Column(NamedTuple):
    table: int  # a place in `Script.pairs`
    leader: int  # the side that the column's first step strikes
    first: int  # the situations of its steps; 0 stands for none
    second: int


class Script:
    """The columns after each opening, side by side: some played once, then a loop. Use `of`."""

    def __init__(self, tables: Tables, blows: dict[int, Blow], dead_at: list[int | None]) -> None:
        self.tables, self.blows = tables, blows
        self.pairs: dict[tuple[bytes, bytes], int] = {}  # the damage to A and to B in a column
        # The damage that ends the duel for each side, and the damage that kills.
        self.down = [
            start - tables.bottoms[g][tables.first_bands[g]] + 1
            for start, g in zip(tables.full_health, tables.health, strict=True)
        ]
        self.dead = [
            None if at is None else s - at
            for s, at in zip(tables.full_health, dead_at, strict=True)
        ]
        self.openings = [way.chance for way in tables.ways[0]]
        self.opening_dice = blows.pop(0).events[tally.DICE]

        self.columns: list[tuple[Column, ...]] = []  # [place][opening]
        self.starts: list[int] = []  # the place at which each round starts
        situations, rounds = tuple(map(self._after, tables.ways[0])), dict[tuple[int, ...], int]()
        while situations not in rounds and len(self.columns) <= _MOST_COLUMNS:
            rounds[situations] = len(self.starts)
            self.starts.append(len(self.columns))
            groups, situations = zip(*map(self._round, situations), strict=True)
            self.columns += [
                tuple(map(self._column, row)) for row in zip_longest(*groups, fillvalue=[])
            ]
        self.loop_round = rounds.get(situations, 0)
        self.array = np.array(self.columns)  # [place, opening, field]

    @property
    def hardest(self) -> int:
        """One more than the most damage that a blow can do."""
        return max(len(blow.chances) // 8 for blow in self.blows.values())

    def columns_in(self, rounds: int) -> int:
        if rounds < len(self.starts):
            return self.starts[rounds]
        laps, more = divmod(rounds - self.loop_round, len(self.starts) - self.loop_round)
        lap = len(self.columns) - self.starts[self.loop_round]
        return self.starts[self.loop_round + more] + laps * lap

    def unrolled(self, count: int) -> tuple[Array, Array]:
        """For the first `count` columns played: the place of each, and its round from 0."""
        shape = tuple(self.starts), self.loop_round, len(self.columns)
        places, rounds = _unrolled(*shape, 1 << count.bit_length())
        return places[:count], rounds[:count]

    def columns_to_drop(self) -> float:
        """Roughly how many columns an average duel lasts."""
        loop, dealt = self.starts[self.loop_round], [1e-9, 1e-9]
        for row in self.columns[loop:]:
            for step in row[0][2:]:
                if step and (victim := self.blows[step].victim) is not None:
                    dealt[victim] += self.blows[step].mean
        return min(self.down[0] / dealt[0], self.down[1] / dealt[1]) * (len(self.columns) - loop)

    @classmethod
    def of(cls, tables: Tables) -> Script | None:
        """The duel's script, or None if chance or a gauge can change what happens next."""
        first, place, endings = tables.first_bands, tables.place, tables.endings
        health, full = (tables.health[0], tables.health[1]), tables.full_health
        if not tables.can_end or any(tables.gauges[g].milestone for g in health):
            return None
        blows: dict[int, Blow] = {}
        for situation in tables.order:
            ways = tables.ways[situation]
            following = {(way.mode, way.ends_round) for way in ways}
            if (
                tables.situations[situation][1] != first
                or len(following) > (1 if situation else _MOST_OPENINGS)
                or any(
                    (m, first) not in place or endings[place[m, first]] != GOES_ON
                    for m, _ in following
                )
            ):
                return None
            blow = _blow(
                tuple((w.chance, tables.effects[w.effects], w.dice) for w in ways), health, full
            )
            if blow is None:
                return None
            blows[situation] = blow
        dead_at = _deaths(tables)
        if dead_at is None:
            return None
        script = cls(tables, blows, dead_at)
        sizes = [_amounts(to_a) * _amounts(to_b) for to_a, to_b in script.pairs]
        small = len(sizes) <= _MOST_TABLES and len(script.columns) <= _MOST_COLUMNS
        return script if small and max(sizes) <= _MOST_PAIRS else None

    def _after(self, way: Way) -> int:
        return self.tables.place[way.mode, self.tables.first_bands]

    def _round(self, situation: int) -> tuple[list[list[int]], int]:
        """A round's steps, two to a column where they can be, and where the next one starts."""
        groups: list[list[int]] = []
        while True:
            victim = self.blows[situation].victim
            last = groups[-1] if groups else []
            if len(last) == 1 and (victim is None or victim != self.blows[last[0]].victim):
                last.append(situation)
            else:
                groups.append([situation])
            way = self.tables.ways[situation][0]
            situation = self._after(way)
            if way.ends_round:
                return groups, situation

    def _column(self, steps: list[int]) -> Column:
        chances, leader = [_HARMLESS, _HARMLESS], 0
        for place, step in enumerate(steps):
            blow = self.blows[step]
            if blow.victim is not None:
                chances[blow.victim], leader = blow.chances, blow.victim ^ place
        table = self.pairs.setdefault((chances[0], chances[1]), len(self.pairs))
        return Column(table, leader, *[*steps, 0, 0][:2])


@lru_cache(maxsize=64)
def _unrolled(
    starts: tuple[int, ...], loop_round: int, columns: int, count: int
) -> tuple[Array, Array]:
    loop, played = starts[loop_round], np.arange(count)
    laps = np.maximum(played - loop, 0) // (columns - loop)
    places = played - laps * (columns - loop)
    return places, np.searchsorted(starts, places, "right") - 1 + laps * (len(starts) - loop_round)


@lru_cache(maxsize=4096)
def _amounts(chances: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(chances)))


@lru_cache(maxsize=4096)
def _blow(
    ways: tuple[tuple[float, Effects, float], ...], health: tuple[int, int], full: tuple[int, int]
) -> Blow | None:
    """A step, given as (chance, effects, dice); None if it does more than damage one side."""
    events = np.dot([chance for chance, _, _ in ways], [mean_events(e, full) for _, e, _ in ways])
    events[tally.DICE] += sum(chance * dice for chance, _, dice in ways)
    moved = {g for _, e, _ in ways for g, reach in enumerate(e.reach) if reach != _UNMOVED}
    if not moved:
        return Blow(None, _HARMLESS, 0.0, events)
    gauge = moved.pop()
    if moved or gauge not in health or any(e.reach[gauge][2] != {KEPT} for _, e, _ in ways):
        return None
    victim = health.index(gauge)
    dealt = (1 - victim) * tally.PER_SIDE + tally.DAMAGE
    amounts = -np.concatenate([e.change[:, gauge] for _, e, _ in ways])
    damage = np.concatenate([e.events[:, dealt] for _, e, _ in ways])
    if (amounts != damage).any() or amounts.max() > _HARDEST:
        return None
    weights = np.concatenate([chance * e.chance for chance, e, _ in ways])
    return Blow(victim, np.bincount(amounts, weights).tobytes(), float(events[dealt]), events)


def _deaths(tables: Tables) -> list[int | None] | None:
    """The health at which each side is dead; None unless every ending is a plain win."""
    seen: list[dict[int, int]] = [{}, {}]
    for (_, bands), ending in zip(tables.situations, tables.endings, strict=True):
        if ending == GOES_ON:
            continue
        loser = 1 - ending // 2
        gauge = tables.health[loser]
        if ending >= tally.BOTH_FALL or bands[gauge] == tables.first_bands[gauge]:
            return None
        if seen[loser].setdefault(tables.tops[gauge][bands[gauge]], ending % 2) != ending % 2:
            return None
    dead_at = [max((top for top, dead in own.items() if dead), default=None) for own in seen]
    ordered = all(
        dead or at is None or top > at
        for own, at in zip(seen, dead_at, strict=True)
        for top, dead in own.items()
    )
    return dead_at if ordered else None


@lru_cache(maxsize=128)
def draw_table(to_a: bytes, to_b: bytes, bits: int, half: int) -> tuple[Array, Array, Array]:
    """A column's guide, then the edges and values of the fine draw among what rounding left over.

    A value holds the damage to A in its low half and to B in its high half. The guide's spare slots
    hold all ones, and send their duels to the fine draw: no chance is rounded to a slot.
    """
    a, b = np.frombuffer(to_a), np.frombuffer(to_b)
    low, high = a.nonzero()[0], b.nonzero()[0]
    share = np.multiply.outer(a[low], b[high]).ravel()
    share *= (1 << bits) / share.sum()
    values = np.add.outer(low, high << half).ravel().astype(f"u{half // 4}")
    whole = share.astype(np.intp)
    guide = np.full(1 << bits, (1 << 2 * half) - 1, values.dtype)
    filled = values.repeat(whole)
    guide[: len(filled)] = filled
    left = (share - whole).cumsum()
    edges = (left * ((1 << FINE_BITS) / max(left[-1], 1e-200))).astype(np.int64)
    edges[-1] = 1 << FINE_BITS
    return guide, edges, values
