"""Counting what happens in a chunk of a battle's fights."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sim.engine import battle as battles
from sim.engine import tally
from sim.engine.battle import Battle, BattleTally
from sim.engine.battle_facts import grown
from sim.engine.battle_field import Roster
from sim.engine.battle_tables import DIE, Tables
from sim.engine.combat import Condition
from sim.engine.game import A, B
from sim.engine.tally import BATCHES, Array

_SUFFERED = [tally.PER_SIDE + tally.DAMAGE, tally.DAMAGE]  # by each side


class Ended(NamedTuple):
    """Fights that are over. After the first two, arrays are [member, fight]."""

    batch: Array
    rounds: Array
    condition: Array
    hp: Array
    gained: Array | None = None  # hit points, not by blows
    raised: Array | None = None


class Score:
    """Wherever it is given the batch of each of some fights, they are in rising order."""

    def __init__(
        self, battle: Battle, tables: Tables, roster: Roster, max_rounds: int, batch: int | None
    ) -> None:
        """`batch` is that of every fight, if they have one."""
        self.battle, self.tables, self.roster, self.max_rounds = battle, tables, roster, max_rounds
        self.counts = BattleTally.empty(battle, max_rounds)  # its health holds changes, for now
        self.batches = slice(None) if batch is None else slice(batch, batch + 1)
        self.width = BATCHES if batch is None else 1
        self.drawn = np.zeros(self.width, np.int64)  # [row, batch], in this round

    def by_batch(self, values: Array, batch: Array) -> Array:
        """[batch, ...]: the sums of [..., fight]."""
        sums = np.zeros((BATCHES, *values.shape[:-1]), np.int64)
        edges = batch.searchsorted(np.arange(BATCHES + 1, dtype=batch.dtype))
        some = (edges[1:] > edges[:-1]).nonzero()[0]
        wide = np.int32 if len(batch) << 8 * values.itemsize < 1 << 31 else np.int64
        sums[some] = np.add.reduceat(values, edges[some], axis=-1, dtype=wide).T
        return sums

    def count(self, rows: Array, batch: Array | int) -> None:
        self.drawn = grown(self.drawn, len(self.tables.rows.things) * self.width)
        rows = rows.astype(np.intp, copy=False)
        if self.width > 1:
            rows = rows * self.width + batch
        np.add.at(self.drawn, rows.ravel(), 1)

    def add_events(self, events: Array) -> None:
        """[batch, event], as `Tables.events` counts them."""
        events = events.astype(float)
        events[:, tally.DICE] /= DIE
        self.counts.events[self.batches] += events

    def end_round(self, round_: int, shift: Array) -> None:
        """`shift` is [batch, side]: the change in the hit points of the standing, not by blows."""
        drawn = self.drawn.reshape(-1, self.width)
        rows = np.flatnonzero(drawn.any(axis=1))
        events = (self.tables.events[:, rows] @ drawn[rows]).T
        self.add_events(events)
        self.counts.health[self.batches, :, round_] -= events[:, _SUFFERED]
        self.counts.health[:, :, round_] += shift
        drawn[rows] = 0

    def end_fights(self, ended: Ended) -> None:
        counts, roster = self.counts, self.roster
        batch, rounds, condition, hp, gained, raised = ended

        def summed(values: Array) -> Array:
            return self.by_batch(values, batch)

        out, dead = condition > 0, condition == Condition.DEAD.value
        down, left = out if raised is None else out | raised, hp * ~out
        fights, members = np.bincount(batch, minlength=BATCHES), counts.members
        members[..., battles.DOWN] += summed(down)
        members[..., battles.DEAD] += summed(dead)
        members[..., battles.HP_LEFT] += summed(left)
        members[..., battles.TAKEN] += fights[:, None] * roster.max_hp - summed(hp)
        if gained is not None:
            members[..., battles.TAKEN] += summed(gained)
        counts.fights += fights
        counts.events[:, tally.ROUNDS] += summed(rounds)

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

    def tally(self) -> BattleTally:
        counts = self.counts
        counts.health[..., 0] = np.outer(counts.fights, [self.battle.max_hp(s) for s in (A, B)])
        counts.health = counts.health.cumsum(axis=2)
        return counts.trimmed()
