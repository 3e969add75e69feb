"""Counting what happens in a chunk of a battle's fights."""

from __future__ import annotations

import numpy as np

from sim.engine import battle as battles
from sim.engine import tally
from sim.engine.battle import Battle, BattleTally
from sim.engine.battle_facts import grown
from sim.engine.battle_field import Field
from sim.engine.battle_tables import DIE, Tables
from sim.engine.combat import Condition
from sim.engine.game import A, B
from sim.engine.tally import BATCHES, Array

_SUFFERED = [tally.PER_SIDE + tally.DAMAGE, tally.DAMAGE]  # by each side


class Score:
    def __init__(self, battle: Battle, tables: Tables, max_rounds: int, batch: int | None) -> None:
        """`batch` is that of every fight, if they have one."""
        self.battle, self.tables, self.max_rounds = battle, tables, max_rounds
        self.counts = BattleTally.empty(battle, max_rounds)  # its health holds changes, for now
        self.batches = slice(None) if batch is None else slice(batch, batch + 1)
        self.width = BATCHES if batch is None else 1
        self.drawn = np.zeros(self.width, np.int64)  # [row, batch], in this round

    def count(self, field: Field, rows: Array, cells: Array) -> None:
        self.drawn = grown(self.drawn, len(self.tables.rows.things) * self.width)
        if self.width > 1:
            rows = rows * self.width + field.batch.take(cells // field.size)
        np.add.at(self.drawn, rows, 1)

    def end_round(self, field: Field, round_: int) -> None:
        field.catch_up()
        drawn = self.drawn.reshape(-1, self.width)
        rows = np.flatnonzero(drawn.any(axis=1))
        events = (self.tables.events[:, rows] @ drawn[rows]).T.astype(float)
        events[:, tally.DICE] /= DIE
        self.counts.events[self.batches] += events
        self.counts.health[self.batches, :, round_] -= events[:, _SUFFERED]
        self.counts.health[:, :, round_] += field.shift
        drawn[rows] = field.shift[:] = 0

    def end_block(self, field: Field, rounds: Array, reached: dict[str, Array]) -> None:
        counts, roster = self.counts, field.roster
        batches, starts, fights = np.unique(field.batch, return_index=True, return_counts=True)

        def by_member(cells: Array) -> Array:
            return np.ascontiguousarray(field.by_fight(cells)[:-1].T)

        def summed(values: Array) -> Array:
            return np.add.reduceat(values, starts, axis=1, dtype=np.int64).T

        condition, hp = by_member(field.condition), by_member(field.hp)
        out, dead = condition > 0, condition == Condition.DEAD
        down, left = out if field.heals is None else out | by_member(field.raised), hp * ~out
        gained = summed(by_member(field.gained)) if field.gained.any() else 0
        members = counts.members[batches]
        members[..., battles.DOWN] += summed(down)
        members[..., battles.DEAD] += summed(dead)
        members[..., battles.HP_LEFT] += summed(left)
        members[..., battles.DEALT] += summed(by_member(field.dealt))
        members[..., battles.TAKEN] += fights[:, None] * roster.max_hp - summed(hp) + gained
        counts.members[batches] = members
        counts.fights[batches] += fights
        counts.events[batches, tally.ROUNDS] += np.add.reduceat(rounds, starts)

        lost = [out[span].all(axis=0) for span in roster.spans]
        ends = np.where(lost[A] & lost[B], tally.BOTH_FALL, tally.STALEMATE)
        for side, span in enumerate(roster.spans):
            for spread, who in ((counts.down, down), (counts.dead, dead)):
                many = who[span].sum(axis=0, dtype=np.int16)
                spread[side] += np.bincount(many, minlength=spread.shape[1])
            won = lost[1 - side] & ~lost[side]
            ends = np.where(won, 2 * side + dead[roster.spans[1 - side]].all(axis=0), ends)
            counts.health_left[side] += left[span].sum(axis=0, dtype=np.int64).dot(won)
        each = np.bincount(ends * self.max_rounds + rounds - 1, minlength=counts.ends.size)
        counts.ends += each.reshape(counts.ends.shape)
        for name, when in reached.items():
            counts.milestones[name] += np.count_nonzero(when), when.sum()

    def tally(self) -> BattleTally:
        counts = self.counts
        counts.health[..., 0] = np.outer(counts.fights, [self.battle.max_hp(s) for s in (A, B)])
        counts.health = counts.health.cumsum(axis=2)
        return counts.trimmed()
