"""Who is where in many fights at once, and who stands.

A fighter in a fight is a row: `member << shift | fight`, so that what a turn reads lies close
together. Unless a function says otherwise, the rows that it is given are each in a different fight.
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
from sim.engine.tally import BATCHES, Array

_FEWER = operand(-1, "i2")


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
        bits = (max(count, BATCHES) - 1).bit_length()
        self.stride, self.shift, self.mask = 1 << bits, operand(bits), operand((1 << bits) - 1)
        self.firsts = np.arange(size + 1) << bits  # each member's first row, and then nobody's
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
        status[size] = WAITING
        self.status = self.in_each(status)
        self.able = self.status == 0  # they stand, and so does an enemy
        self.wave = np.ones(count, np.int64)
        self.standing = self.in_each(np.array([*map(len, self.groups[:2])], SHORT))  # by team
        self.left = list(self.apiece(self.standing))  # [side][fight]
        # Each side's standing, in any order, so that a random pick costs the same at any size.
        self.roll_call = self.in_each(np.arange(size + 1, dtype=SHORT))
        self.called_at = self.roll_call.copy()
        self.first_of, self.team_of = len(self.sides[A]) * self.side, self.side << bits
        self.owners: dict[Any, list[tuple[Rule, Array | None]]] = {}
        self.behind = np.zeros(len(self.status), bool)
        self._seen_at = np.empty(len(self.status), np.int32)
        self.close_ranks(np.arange(count))

    def by_member(self, values: Any) -> Array:
        return np.append(values, 0)

    def in_each(self, values: Array) -> Array:
        """One fight's values, for them all."""
        return values.repeat(self.stride)

    def apiece(self, column: Array) -> Array:
        """As [member, fight]"""
        return column.reshape(-1, self.stride)

    def rows(self, fights: Array, members: Array) -> Array:
        """[member, fight]"""
        return self.firsts[members, None] + fights

    def team(self, rows: Array) -> Array:
        """Their places in `standing`."""
        return self.team_of[rows >> self.shift] | rows & self.mask

    def here(self, fights: Array) -> Array:
        """The rows of everyone in these fights, but for other waves."""
        rows = self.rows(fights, np.arange(self.size))
        return self.but_other_waves(rows.ravel())

    def but_other_waves(self, rows: Array) -> Array:
        return rows if len(self.groups) == 2 else rows[self.are_here(rows)]

    def are_here(self, rows: Array) -> Array:
        group = self.group[rows >> self.shift]
        return (group == 0) | (group == self.wave[rows & self.mask])

    def by_rule(self, step: str | int, rows: Array) -> Iterator[tuple[Rule, Array | slice]]:
        """Each rule that these fighters have for a step or a clock, and an index of who has it."""
        if step not in self.owners:
            kinds = self.fight.kinds
            rules = [own.clocks[step] if type(step) is int else getattr(own, step) for own in kinds]  # type: ignore[arg-type]
            self.owners[step] = [
                (rule, None if has.all() else has[self.kind])
                # Equal rules will not do: in a duel they may hold a state within other bounds.
                for rule in {id(own): own for own in rules if own}.values()
                for has in [np.array([own is rule for own in rules])]
            ]
        for rule, has in self.owners[step] if len(rows) else ():
            if has is None:
                yield rule, slice(None)
            elif len(index := has[rows >> self.shift].nonzero()[0]):
                yield rule, index

    def leave(self, rows: Array) -> Array:
        """They have stopped standing. Returns the fights in which they were their side's last."""
        members, fights = rows >> self.shift, rows & self.mask
        team = self.team_of[members] | fights
        self.standing[team] = left = self.standing[team] + _FEWER
        last = self.roll_call[self.first_of[members] + left << self.shift | fights]
        self.called_at[last << self.shift | fights] = at = self.called_at[rows]
        self.roll_call[at << self.shift | fights] = last
        self.able[rows] = False
        self.close_ranks(fights)
        if len(fights := fights[np.logical_not(left)]):
            self.apiece(self.able)[:, fights] = False
        return fights

    def join(self, rows: Array) -> None:
        members, fights = rows >> self.shift, rows & self.mask
        team = self.team_of[members] | fights
        before = self.standing[team]
        self.called_at[rows] = at = self.first_of[members] + before
        self.roll_call[at << self.shift | fights] = members
        self.standing[team] = before - _FEWER
        self.able[rows] = opposed = self.standing[team ^ self.stride].astype(bool)
        if len(again := fights[opposed > before]):  # their side was beaten
            self.apiece(self.able)[:, again] = self.apiece(self.status)[:, again] == 0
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
            first = self._firsts(rows & self.mask)
            yield those(first, rows)[0]
            rows = rows[~first]
