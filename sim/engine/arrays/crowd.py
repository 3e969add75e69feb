"""Who is where in many fights at once, and who stands.

A fighter in a fight is a row: `fight << shift | member`. Unless a function says otherwise, the
rows that it is given are each in a different fight.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sim.engine.arrays.values import SHORT, those
from sim.engine.fight import Combatant, Fight, members_of
from sim.engine.game import A, B
from sim.engine.lottery import operand
from sim.engine.rule import WAITING, Rule
from sim.engine.tally import Array

_ONE, _FEWER = operand(1), operand(-1, "i2")


class Troop(NamedTuple):
    """The members of one kind in one group. Their turns are played together."""

    number: int
    own: Combatant
    kind: int
    side: int
    group: int
    targeting: str


class Crowd:
    def __init__(self, fight: Fight, count: int) -> None:
        self.fight, self.count, self.members = fight, count, members_of(fight.groups)
        size = self.size = len(self.members)
        self.width = 1 << size.bit_length()  # with a column to spare, for nobody
        self.shift, self.mask = operand(size.bit_length()), operand(self.width - 1)
        self.unmask = operand(-self.width)
        alike = list(dict.fromkeys(self.members))
        self.troops = [
            Troop(at, fight.kinds[kind], kind, side, group, fight.groups[group].targeting)
            for at, (side, group, kind) in enumerate(alike)
        ]
        self.side, self.group, self.kind = map(self.by_member, zip(*self.members, strict=True))
        self.troop = self.by_member([alike.index(member) for member in self.members])
        self.max_hp = self.by_member([fight.kinds[m.kind].max_hp for m in self.members])
        self.side_size = self.by_member([len(fight.groups[m.group].members) for m in self.members])
        fronts = [fight.groups[member.group].front or size for member in self.members]
        self.front, self.has_ranks = self.by_member(fronts), min(fronts) < size
        self.sides = [np.flatnonzero(self.side[:size] == side) for side in (A, B)]
        self.groups = [np.flatnonzero(self.group[:size] == at) for at in range(len(fight.groups))]

        status = np.where(self.group > 1, WAITING, 0).astype(np.int8)
        status[size:] = WAITING
        self.status = self.in_each(status)
        self.able = self.status == 0  # they stand, and so does an enemy
        self.wave = np.ones(count, np.int64)
        self.standing = self.in_each(np.array([*map(len, self.groups[:2])], SHORT))  # by team
        # Each side's standing, in any order, so that a random pick costs the same at any size.
        self.roll_call = self.in_each(np.arange(self.width, dtype=SHORT))
        self.called_at = self.roll_call.copy()
        self.first_of = np.array([0, len(self.sides[A])])
        self.owners: dict[Any, list[tuple[Rule, Array | None]]] = {}
        self.behind = np.zeros(count * self.width, bool)
        self._seen_at = np.empty(count * self.width, np.int32)
        self.close_ranks(np.arange(count))

    def by_member(self, values: object) -> Array:
        own = np.array(values)
        return np.concatenate([own, np.zeros(self.width - len(own), own.dtype)])

    def in_each(self, values: Array) -> Array:
        """One fight's values, for them all."""
        return np.frombuffer(bytearray(values.tobytes()) * self.count, values.dtype)

    def rows(self, fights: Array, members: Array) -> Array:
        """[member, fight]"""
        return (fights << self.shift) + members[:, None]

    def team(self, rows: Array) -> Array:
        """Their places in `standing`."""
        return (rows >> self.shift << _ONE) + self.side[rows & self.mask]

    def here(self, fights: Array) -> Array:
        """The rows of everyone in these fights, but for other waves."""
        rows = self.rows(fights, np.arange(self.size))
        return self.but_other_waves(rows.ravel())

    def but_other_waves(self, rows: Array) -> Array:
        if len(self.groups) == 2:
            return rows
        group = self.group[rows & self.mask]
        return rows[(group == 0) | (group == self.wave[rows >> self.shift])]

    def by_rule(self, step: str | int, rows: Array) -> Iterator[tuple[Rule, Array | slice]]:
        """Each rule that these fighters have for a step or a clock, and an index of who has it."""
        if step not in self.owners:
            kinds = self.fight.kinds
            rules = [own.clocks[step] if type(step) is int else getattr(own, step) for own in kinds]  # type: ignore[arg-type]
            self.owners[step] = [
                (rule, None if has.all() else has[self.kind])
                for rule in filter(None, dict.fromkeys(rules))
                for has in [np.array([own == rule for own in rules])]
            ]
        for rule, has in self.owners[step] if len(rows) else ():
            if has is None:
                yield rule, slice(None)
            elif len(index := has[rows & self.mask].nonzero()[0]):
                yield rule, index

    def leave(self, rows: Array) -> Array:
        """They have stopped standing. Returns the fights in which they were their side's last."""
        side, fights = self.side[rows & self.mask], rows >> self.shift
        team, first = fights + fights + side, rows & self.unmask
        self.standing[team] = left = self.standing[team] + _FEWER
        last = self.roll_call[first + self.first_of[side] + left]
        self.called_at[first + last] = at = self.called_at[rows]
        self.roll_call[first + at] = last
        self.able[rows] = False
        self.close_ranks(fights)
        fights = fights[np.logical_not(left)]
        self.able.reshape(-1, self.width)[fights] = False
        return fights

    def join(self, rows: Array) -> None:
        team, fights = self.team(rows), rows >> self.shift
        at = self.first_of[team & 1] + self.standing[team]
        self.roll_call[(rows & self.unmask) + at], self.called_at[rows] = rows & self.mask, at
        self.standing[team] += 1
        self.able[rows] = opposed = self.standing[team ^ 1] > 0
        if len(again := fights[opposed & (self.standing[team] == 1)]):  # their side was beaten
            status, able = (own.reshape(-1, self.width) for own in (self.status, self.able))
            able[again] = status[again] == 0
        self.close_ranks(fights)

    def close_ranks(self, fights: Array) -> None:
        for members in self.sides if self.has_ranks else ():
            rows = self.rows(fights, members)
            stands = self.status[rows] == 0
            self.behind[rows] = stands.cumsum(axis=0) - stands >= self.front[members, None]

    def once(self, values: Array) -> Array:
        """Rows or fights, without repeats."""
        return those(self._firsts(values), values)[0]

    def _firsts(self, values: Array) -> Array:
        places = np.arange(len(values), dtype=np.int32)
        self._seen_at[values[::-1]] = places[::-1]
        return self._seen_at[values] == places

    def apart(self, rows: Array) -> Iterator[Array]:
        """Rows of which several may be in one fight, in lots in which none are."""
        while len(rows):
            first = self._firsts(rows >> self.shift)
            yield those(first, rows)[0]
            rows = rows[~first]
