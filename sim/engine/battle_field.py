"""Many fights of one battle at once: who stands, in what state, and whom they would pick.

A fighter in one fight is a cell, `fight * size + member`. A side in one fight is a team, and goes
by its first cell. One fight more than are played is never fought, and its first cell is nobody.
Arrays are as narrow as they can be, since most of the time goes on fetching from them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from sim import limits
from sim.engine import combat
from sim.engine.battle import ENGAGED, FOCUS, RANDOM, Battle
from sim.engine.battle_facts import Column, Source
from sim.engine.battle_tables import NEVER, Step, Tables
from sim.engine.combat import ME, Condition, Fact
from sim.engine.game import A, B
from sim.engine.tally import BATCHES, Array

_CROWD = (combat.ALLIES, combat.ENEMIES, combat.BEHIND)


def where(mask: Array) -> Array:
    return mask.nonzero()[0]


class Roster:
    """What is the same in every fight: by member, or by cell for up to so many fights."""

    def __init__(self, battle: Battle, tables: Tables, fights: int) -> None:
        members, facts = battle.members, tables.facts
        groups = [battle.waves[m.wave] if m.side else battle.a for m in members]
        kinds = [m.kind + m.side * facts.split for m in members]
        self.size, self.split = len(members), len(battle.a.members)
        self.spans = slice(0, self.split), slice(self.split, self.size)
        self.kinds = np.array(kinds)
        self.side = np.array([m.side for m in members])
        self.max_hp = np.array([m.max_hp for m in members])
        self.regained = np.array([battle.regained(m.max_hp) * (m.side == A) for m in members])
        self.front = np.array([group.front or self.size for group in groups])
        waves = range(len(battle.waves))
        self.here = np.array([[m.side == A or m.wave == wave for m in members] for wave in waves])
        self.starts = {
            column: np.array(
                [column.kept(k, column.states[k].start) if k in column.states else 0 for k in kinds]
            )
            for column in facts.columns
        }
        gauges = [column for column in facts.columns if column.is_gauge]
        self.largest = max(abs(value) for column in gauges for value in column.values)
        # Below this nobody is surely standing, and above it everyone is, if hit points decide.
        self.alarm = max(NEVER if m.own.out_at is None else m.own.out_at for m in members)
        self.hp_decides = {m.own.out_at for m in members} == {self.alarm} and all(
            source == (ME, facts.hp) for source in tables.condition.sources
        )
        self.heals = np.array([m.own.heal.uses if m.own.heal else 0 for m in members])
        self.ends_round = np.array([bool(m.own.round_end) for m in members])
        self.needed_at = np.full((len(facts.kinds), self.size), -NEVER)  # [healer's kind, member]
        for kind, own in enumerate(facts.kinds):
            for at in where(self.side == facts.side(kind)) if own.heal else ():
                self.needed_at[kind, at] = own.heal.needed_at(members[at].max_hp)  # type: ignore[union-attr]
        # Picking at random needs no side, so both can do it in one pass.
        ways = [
            (group.targeting, A if group.targeting in (ENGAGED, RANDOM) else 1 - m.side)
            for m, group in zip(members, groups, strict=True)
        ]
        self.ways = list(dict.fromkeys(ways))

        def each_cell(values: Any) -> Array:
            return np.tile(np.array(values, narrow(np.abs(values).max())), fights + 1)

        self.kind, self.own_kind = each_cell(kinds), each_cell([m.kind for m in members])
        self.way = each_cell([self.ways.index(way) for way in ways])
        self.cell_side = each_cell(self.side)
        self.to_team = each_cell(self.split * self.side - np.arange(self.size))
        self.to_foes = each_cell(self.split * (1 - self.side) - np.arange(self.size))
        openings = [tables.opening(kind) for kind in kinds]
        self.opening = each_cell(openings) if all(openings) else None


def narrow(most: int) -> Any:
    return np.min_scalar_type(-1 - int(most))


class Field:
    def __init__(self, roster: Roster, tables: Tables, batch: Array, bits: np.random.PCG64) -> None:
        """`batch` is each fight's, in rising order."""
        self.roster, self.tables, self.batch, self.bits = roster, tables, batch, bits
        self.size, self.fights = roster.size, len(batch)
        fights, cells = self.fights + 1, (self.fights + 1) * self.size
        self.nobody = self.fights * self.size
        self._reach = max(limits.STATE_VALUES * len(tables.kinds), roster.largest)
        wide, member = narrow(self._reach), narrow(self.size)
        self.state = {
            column: np.tile(starts.astype(wide), fights) for column, starts in roster.starts.items()
        }
        self.dealt, self.gained = np.zeros((2, cells), wide)  # gained: hit points, not by blows
        self.condition = np.zeros(cells, np.int8)
        self.raised = np.zeros(cells, bool)
        self.up = np.tile(roster.here[0], fights)  # standing, in a wave that is being fought
        self.up[self.nobody :] = False
        self.engaged = np.zeros(cells, member)  # how many cells further on their target is
        self.heals = np.tile(roster.heals, fights) if roster.heals.any() else None
        self.wave, self.round = np.zeros(fights, np.intp), np.ones(fights, np.intp)
        self.tied = np.zeros(fights, bool)  # several are taking their turns at once
        # Each team's list of those who can be picked, and where each is in it: both count from the
        # team's first cell.
        self.line = -roster.to_team[:cells].astype(member)
        self.spot = self.line.copy()
        self.standing = np.zeros(cells, member)  # by team
        for span in roster.spans:
            self.standing[span.start :: self.size] = roster.here[0, span].sum()
        self.in_front, self.pickable = self.standing, self.up
        self.behind = np.zeros(cells, bool)
        self.emptied: list[Array] = []  # fights in which a side may be out
        self.flipped: list[Array] | None = None  # cells that fell or rose, if anyone asks
        self.shift = np.zeros((BATCHES, 2))  # in the hit points of the standing, not by blows
        self.crowd_matters = any(fact in tables.condition.sources for fact in _CROWD)
        self._batches = None if batch[0] == batch[-1] else batch.repeat(self.size)
        self._felled: list[Array] = []
        if tables.facts.ranked:
            self.in_front, self.pickable = self.standing.copy(), self.up.copy()
            self.form_up(np.arange(self.fights))

    @property
    def hp(self) -> Array:
        return self.state[self.tables.facts.hp]

    def by_fight(self, cells: Array) -> Array:
        return cells.reshape(-1, self.size)

    def cells_of(self, fights: Array, mask: Array) -> Array:
        """The cells of these fights where a [fight, member] mask is true."""
        return (fights[:, None] * self.size + np.arange(self.size))[mask]

    def by_member(self, cells: Array) -> Array:
        """[member, fight]"""
        return np.ascontiguousarray(self.by_fight(cells)[:-1].T)

    def batch_of(self, cells: Array) -> Array | int:
        return int(self.batch[0]) if self._batches is None else self._batches.take(cells)

    def here(self, fights: Array) -> Array:
        return self.roster.here.take(self.wave.take(fights), axis=0)

    def make_room(self, amount: int) -> None:
        """Before a cell's numbers move by so much."""
        self._reach += amount
        if self._reach >> 8 * self.dealt.itemsize - 1:
            wide = narrow(min(self._reach, NEVER))
            self.state = {column: kept.astype(wide) for column, kept in self.state.items()}
            self.dealt, self.gained = self.dealt.astype(wide), self.gained.astype(wide)

    def start_again(self, fights: Array, column: Column, side: slice = slice(None)) -> None:
        self.by_fight(self.state[column])[fights, side] = self.roster.starts[column][side]

    def draw(self, step: Step, roots: Array, me: Array, target: Array) -> Array:
        """The row that each one's step gives."""
        tables = self.tables
        most = max(2 * len(tables.kinds), len(tables.swings.things)) * tables.foes
        found = step.lookup.find(roots, most, self.digits(step.lookup.sources, me, target))
        return found if step.certain else tables.chances.draw(found, self.bits).astype(np.intp)

    def digits(self, sources: Sequence[Source], me: Array, target: Array) -> list[Array]:
        return [self._digits(source, me, target) for source in sources]

    def _digits(self, source: Source, me: Array, target: Array) -> Any:
        if not isinstance(source, Fact):
            owner, column = source
            return column.digits(self.state[column].take(me if owner == ME else target))
        if source == combat.ROUND:
            return self.round.take(me // self.size)
        if source == combat.BEHIND:
            return self.behind.take(me).view(np.uint8)
        if source == combat.ALLIES:
            return self.standing.take(me + self.roster.to_team.take(me)) - self.up.take(me)
        return self.enemies(me)

    def enemies(self, cells: Array) -> Array:
        return self.standing.take(cells + self.roster.to_foes.take(cells))

    def goes_on(self, cells: Array) -> Array:
        """Whether each may go on with their turn."""
        able = self.up.take(cells)
        if self.flipped is not None:
            able |= self.tied.take(cells // self.size)
        able &= self.enemies(cells) > 0
        return able

    def undecided(self, fights: Array) -> Array:
        return self.stands(fights, A) & self.stands(fights, B) | self.tied.take(fights)

    def stands(self, fights: Array, side: int) -> Array:
        return self.standing.take(fights * self.size + self.roster.spans[side].start) > 0

    # Hit points and who stands

    def set_hp(self, cells: Array, hp: Array) -> None:
        self.catch_up()
        gain = hp - self.hp.take(cells)
        self.hp[cells] = hp
        self.gained[cells] += gain
        self._shift(cells, gain * (self.condition.take(cells) == 0))

    def _shift(self, cells: Array, amounts: Array) -> None:
        side = self.roster.cell_side.take(cells)
        if isinstance(batch := self.batch_of(cells), int):
            of_b = (amounts * side).sum()
            self.shift[batch] += amounts.sum() - of_b, of_b
        else:
            self.shift += np.bincount(side + 2 * batch, amounts, self.shift.size).reshape(-1, 2)

    def _condition(self, cells: Array) -> Array:
        lookup, kinds = self.tables.condition, self.roster.kind.take(cells)
        digits = self.digits(lookup.sources, cells, cells)
        return lookup.find(kinds, len(self.tables.kinds), digits) - 1

    def check(self, cells: Array, one_a_team: bool = False) -> None:
        """Put out those of these who should be, and then whoever their fall brings down."""
        self.catch_up()
        while len(cells):
            now, was = self._condition(cells), self.condition.take(cells)
            self.condition[cells] = np.maximum(now, was)
            fallen = cells.take(where((now > 0) & (was == 0)))
            if not len(fallen):
                return
            self._shift(fallen, -self.hp.take(fallen))
            self._drop(fallen, one_a_team)
            if not self.crowd_matters:
                return
            cells, one_a_team = self.everyone(np.unique(fallen // self.size)), False

    def fell(self, cells: Array) -> None:
        """A quicker `check`, for one a team who are sure to be out. The rest waits till it must."""
        self._felled.append(cells)
        self._drop(cells, one_a_team=True)

    def catch_up(self) -> None:
        """Before `condition` or `shift` is read, or the hit points of the fallen change."""
        if self._felled:
            cells, self._felled = np.concatenate(self._felled), []
            self.condition[cells] = self._condition(cells)
            self._shift(cells, -self.hp.take(cells))

    def _drop(self, fallen: Array, one_a_team: bool) -> None:
        self.up[fallen] = False
        if self.flipped is not None:
            self.flipped.append(fallen)
        if one_a_team and not self.tables.facts.ranked:
            self._close_up(fallen)
        else:
            self.form_up(np.unique(fallen // self.size))

    def everyone(self, fights: Array) -> Array:
        """The cells of those of these fights that go on."""
        fights = fights[self.undecided(fights)]
        return self.cells_of(fights, self.here(fights))

    def revive(self, cells: Array) -> None:
        """Those of these who are down stand up, if nothing keeps them out."""
        cells = cells[self.condition.take(cells) == Condition.DOWN.value]
        self.condition[cells] = now = self._condition(cells)
        if len(risen := cells[now == 0]):
            self.up[risen] = self.raised[risen] = True
            self._shift(risen, self.hp.take(risen))
            if self.flipped is not None:
                self.flipped.append(risen)
            self.form_up(risen // self.size)

    def _close_up(self, fallen: Array) -> None:
        """The last in each line takes the place of the one who fell."""
        team = fallen + self.roster.to_team.take(fallen)
        self.standing[team] = left = self.standing.take(team) - 1
        last, spot = self.line.take(team + left), self.spot.take(fallen)
        self.line[team + spot], self.spot[team + last] = last, spot
        if len(out := where(left == 0)):
            self.emptied.append(team.take(out) // self.size)

    def form_up(self, fights: Array) -> None:
        """List anew who stands and who is in front, in fights that are all different."""
        roster = self.roster
        for span in roster.spans:
            team, front = fights * self.size + span.start, self.by_fight(self.up)[fights, span]
            before = np.cumsum(front, axis=1, dtype=np.int32)
            self.standing[team] = before[:, -1]
            self.emptied.append(fights[before[:, -1] == 0])
            before -= front
            if self.tables.facts.ranked:
                self.by_fight(self.behind)[fights, span] = behind = before >= roster.front[span]
                front &= ~behind
                self.by_fight(self.pickable)[fights, span] = front
                self.in_front[team] = front.sum(axis=1)
            at, member = front.nonzero()
            team, spot = team.take(at), before[at, member]
            self.line[team + spot], self.spot[team + member] = member, spot

    # Targets

    def pick(self, cells: Array) -> Array:
        """A target for each. Each has an enemy standing."""
        ways = self.roster.ways
        if len(ways) == 1:
            return self._pick(cells, *ways[0])
        targets, own = np.empty_like(cells), self.roster.way.take(cells)
        for number, way in enumerate(ways):
            if len(some := where(own == number)):
                targets[some] = self._pick(cells.take(some), *way)
        return targets

    def _pick(self, cells: Array, how: str, among: int) -> Array:
        if how == RANDOM:
            return self._anyone(cells)
        if how == ENGAGED:
            gap = self.engaged.take(cells)
            targets = cells + gap
            if len(free := where(self.pickable.take(targets) <= (gap == 0))):
                cells = cells.take(free)
                targets[free] = picked = self._anyone(cells)
                self.engaged[cells] = (picked - cells).astype(gap.dtype)
            return targets
        fights, span = cells // self.size, self.roster.spans[among]
        front = self.by_fight(self.pickable)[fights, span]
        if how == FOCUS:
            member = front.argmax(axis=1)
        else:
            hp = self.by_fight(self.hp)[fights, span]
            member = np.where(front, hp, np.iinfo(hp.dtype).max).argmin(axis=1)
        targets = fights * self.size + span.start + member
        return targets

    def _anyone(self, cells: Array) -> Array:
        team = cells + self.roster.to_foes.take(cells)
        return team + self.line.take(team + self.below(self.in_front.take(team)))

    def below(self, counts: Array) -> Array:
        """A whole number at random under each."""
        drawn: Array = (self.bits.random_raw(len(counts)) >> 16).view(np.int64)
        drawn *= counts
        drawn >>= 48
        return drawn

    def first_enemy(self, cells: Array) -> Array:
        fights = cells // self.size
        theirs = self.roster.side != self.roster.side.take(cells % self.size)[:, None]
        first: Array = fights * self.size + (self.here(fights) & theirs).argmax(axis=1)
        return first

    def patients(self, cells: Array) -> tuple[Array, Array]:
        """The places among these of the healers who have someone to heal, and whom."""
        assert self.heals is not None
        healers = where(self.heals.take(cells) > 0)
        if not len(healers):
            return healers, healers
        self.catch_up()
        cells = cells.take(healers)
        fights, members = np.divmod(cells, self.size)
        hp = self.by_fight(self.hp).take(fights, axis=0)
        hurt = hp <= self.roster.needed_at.take(self.roster.kind.take(cells), axis=0)
        hurt &= self.by_fight(self.condition).take(fights, axis=0) < Condition.DEAD.value
        hurt &= self.here(fights)
        hurt[np.arange(len(cells)), members] &= self.up.take(cells)
        busy = np.flatnonzero(hurt.any(axis=1))
        hurt, hp = hurt.take(busy, axis=0), hp.take(busy, axis=0)
        shares = np.where(hurt, hp / self.roster.max_hp, np.inf)
        return healers.take(busy), fights.take(busy) * self.size + shares.argmin(axis=1)

    def next_wave(self, fights: Array) -> None:
        roster = self.roster
        self.wave[fights] += 1
        self.round[fights] = 1
        for column in self.state:
            if column.lasts != "fight":
                self.start_again(fights, column, roster.spans[A])
        self.by_fight(self.up)[fights] = up = self.here(fights) & (
            self.by_fight(self.condition)[fights] == 0
        )
        cells = self.cells_of(fights, up & (roster.side != B))
        members = cells % self.size
        self.make_room(roster.regained.max())
        rested = self.hp.take(cells) + roster.regained.take(members)
        self.set_hp(cells, np.minimum(rested, roster.max_hp.take(members)))
        self.form_up(fights)
