"""Who is where in many fights at once, and who stands.

A fighter in a fight is a row: `fight << shift | member`. Unless a function says otherwise, the
rows that it is given are each in a different fight.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sim.engine.fight import Combatant, Fight, members_of
from sim.engine.game import A, B
from sim.engine.lottery import operand
from sim.engine.rule import WAITING, Rule
from sim.engine.tally import Array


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
        self.status = np.tile(status, count)
        self.wave = np.ones(count, np.int64)
        self.standing = np.tile([len(own) for own in self.groups[:2]], count)  # by fight and side
        # Each side's standing, in any order, so that a random pick costs the same at any size.
        self.roll_call, self.called_at = (np.arange(count * self.width) for _ in range(2))
        self.first_of = np.array([0, len(self.sides[A])])
        self.behind = np.zeros(count * self.width if self.has_ranks else 0, bool)
        self._seen_at = np.empty(count * self.width, np.int32)
        self.close_ranks(np.arange(count))

    def by_member(self, values: object) -> Array:
        own = np.array(values)
        return np.concatenate([own, np.zeros(self.width - len(own), own.dtype)])

    def rows(self, fights: Array, members: Array) -> Array:
        """[fight, member]"""
        return (fights << self.shift)[:, None] + members

    def team(self, rows: Array) -> Array:
        """Their places in `standing`."""
        return (rows >> self.shift << 1) + self.side[rows & self.mask]

    def here(self, fights: Array) -> Array:
        """The rows of everyone in these fights, but for other waves."""
        rows = self.rows(fights, np.arange(self.size))
        if len(self.groups) == 2:
            return rows.ravel()
        group = self.group[: self.size]
        return rows[(group == 0) | (group == self.wave[fights, None])]

    def by_rule(
        self, rule_of: Callable[[Combatant], Rule | None], rows: Array
    ) -> Iterator[tuple[Rule, Array | slice]]:
        """Each different rule that these fighters have for a step, and an index of who has it."""
        rules = [rule_of(own) for own in self.fight.kinds] if len(rows) else []
        if rules and all(own is rules[0] for own in rules):
            yield from [(rules[0], slice(None))] if rules[0] else ()
            return
        for rule in filter(None, dict.fromkeys(rules)):
            has = np.array([own == rule for own in rules])[self.kind]
            if len(index := has[rows & self.mask].nonzero()[0]):
                yield rule, index

    def leave(self, rows: Array) -> None:
        """They have stopped standing."""
        side = self.side[rows & self.mask]
        team = (rows >> self.shift << 1) + side
        self.standing[team] = left = self.standing[team] - 1
        last = self.roll_call[(rows & ~self.mask) + self.first_of[side] + left]
        self.called_at[last] = at = self.called_at[rows]
        self.roll_call[at] = last
        self.close_ranks(rows >> self.shift)

    def join(self, rows: Array) -> None:
        team = self.team(rows)
        at = (rows & ~self.mask) + self.first_of[team & 1] + self.standing[team]
        self.roll_call[at], self.called_at[rows] = rows, at
        self.standing[team] += 1
        self.close_ranks(rows >> self.shift)

    def close_ranks(self, fights: Array) -> None:
        for members in self.sides if self.has_ranks else ():
            rows = self.rows(fights, members)
            stands = self.status[rows] == 0
            self.behind[rows] = stands.cumsum(axis=1) - stands >= self.front[members]

    def once(self, values: Array) -> Array:
        """Rows or fights, without repeats."""
        return values[self._firsts(values)]

    def _firsts(self, values: Array) -> Array:
        places = np.arange(len(values))
        self._seen_at[values[::-1]] = places[::-1]
        return self._seen_at[values] == places

    def apart(self, rows: Array) -> Iterator[Array]:
        """Rows of which several may be in one fight, in lots in which none are."""
        while len(rows):
            first = self._firsts(rows >> self.shift)
            yield rows[first]
            rows = rows[~first]
