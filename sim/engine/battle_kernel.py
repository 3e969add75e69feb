"""Sampling a battle: every fight of a block moves on by one place in its own order at a time.

This is the general way. A skirmish has a quicker one.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sim.engine import battle_tables as of
from sim.engine import combat
from sim.engine.battle import DEALT, Battle, BattleTally
from sim.engine.battle_field import Field, Roster, where
from sim.engine.battle_order import Order
from sim.engine.battle_score import Ended, Score
from sim.engine.battle_skirmish import SkirmishBlock
from sim.engine.battle_skirmish_plan import as_skirmish
from sim.engine.battle_tables import Tables
from sim.engine.chunks import chunks, share_of, stream
from sim.engine.combat import ME
from sim.engine.game import A
from sim.engine.tally import BATCHES, Array

_FIGHTS, _CELLS = 1 << 15, 1 << 21  # in a block, at most
_SKIRMISHES = 1 << 17  # which take far less room


class BattleKernel:
    def __init__(self, battle: Battle, max_rounds: int, fights: int) -> None:
        self.battle, self.max_rounds, self.tables = battle, max_rounds, Tables(battle)
        self.block = min(fights, _FIGHTS, _CELLS // len(battle.members))
        self.roster = Roster(battle, self.tables, self.block)
        self.skirmish = as_skirmish(battle, self.tables, self.roster)

    def sample(self, seed: Sequence[int], fights: int, chunk: int) -> BattleTally:
        own, bits = share_of(fights, chunk, self.battle.weight), stream(seed, chunk)
        only = None if chunks(fights, self.battle.weight) == 1 else chunk % BATCHES
        score = Score(self.battle, self.tables, self.roster, self.max_rounds, only)
        blocks = -(-own // (_SKIRMISHES if self.skirmish else self.block))
        for block in range(blocks):
            numbers = np.arange(own * block // blocks, own * (block + 1) // blocks)
            batch = numbers * BATCHES // own if only is None else np.full(len(numbers), only)
            batch = batch.astype(np.int8)
            if self.skirmish:
                SkirmishBlock(self.skirmish, score, bits, batch).play()
            else:
                _Block(self.battle, Field(self.roster, self.tables, batch, bits), score).play()
        return score.tally()


class _Block:
    def __init__(self, battle: Battle, field: Field, score: Score) -> None:
        self.battle, self.field, self.score = battle, field, score
        self.tables, self.roster = field.tables, field.roster
        self.order = Order(battle.fight, field, score)
        self.round = 0
        self.fighting = np.ones(field.fights, bool)  # else this wave is decided
        self.last = np.zeros(field.fights, np.intp)  # the round in which it was
        self.reached = {name: np.zeros(field.fights, np.intp) for name in battle.milestones()}
        self.passing = [column for column in field.state if column.lasts == "turn"]

    # The order of play

    def play(self) -> None:
        field, fight = self.field, self.battle.fight
        live = np.arange(field.fights)
        if self.roster.alarm >= self.roster.max_hp.min():  # someone may be out from the start
            field.check(field.everyone(live))
            self.decide()
        self.next_waves(live)
        fresh = live
        while len(live := where(self.fighting)) and self.round < self.score.max_rounds:
            self.round += 1
            self.order.keep(live, live if fight.each_round else fresh[self.fighting.take(fresh)])
            for place in range(self.order.places):
                if len(cells := self.order.acting(place)):
                    self.turn(cells)
                self.order.passed(place)
                self.decide()
            self.end_round()
            self.count_round(self.round)
            fresh = self.next_waves(live)
        self.last[live] = self.round
        self.count_round(min(self.round + 1, self.score.max_rounds))
        self.count_fights()

    def count_round(self, round_: int) -> None:
        self.field.catch_up()
        self.score.end_round(round_, self.field.shift)
        self.field.shift[:] = 0

    def count_fights(self) -> None:
        field, rounds = self.field, np.maximum(self.last, 1)
        always = map(field.by_member, (field.condition, field.hp))
        more = (field.by_member(one) if one.any() else None for one in (field.gained, field.raised))
        self.score.end_fights(Ended(field.batch, rounds, *always, *more))
        dealt = self.score.by_batch(field.by_member(field.dealt), field.batch)
        self.score.counts.members[..., DEALT] += dealt
        for name, when in self.reached.items():
            self.score.counts.milestones[name] += np.count_nonzero(when), when.sum()

    def decide(self) -> None:
        """Stop the fights in which a side is out, unless some are still acting together."""
        field = self.field
        if field.emptied:
            fights = np.concatenate(field.emptied)
            field.emptied = []
            if self.order.together:
                field.emptied = [fights[field.tied.take(fights)]]
                fights = fights[~field.undecided(fights)]
            self.fighting[fights], self.last[fights] = False, self.round
            field.by_fight(field.up)[fights] = False

    def next_waves(self, fights: Array) -> Array:
        """Those of these fights in which a new wave has come."""
        field, last, fresh = self.field, len(self.battle.waves) - 1, fights[:0]
        while last and len(fights := fights[~self.fighting.take(fights)]):
            fights = fights[field.stands(fights, A) & (field.wave[fights] < last)]
            self.fighting[fights] = True
            field.next_wave(fights)
            field.check(field.everyone(fights))
            self.decide()
            fresh = np.union1d(fresh, fights)
        return fresh

    def end_round(self) -> None:
        field, roster, fight = self.field, self.roster, self.battle.fight
        fights, changed = where(self.fighting), []
        if roster.ends_round.any():
            cells = field.cells_of(fights, field.by_fight(field.up)[fights] & roster.ends_round)
            rows = field.draw(self.tables.round_end, roster.kind.take(cells), cells, cells)
            self.score.count(rows, field.batch_of(cells))
            changed = self.edit(rows, cells, cells)
        if fight.rounds[0] > 1:
            now = field.round.take(fights)
            field.round[fights] = np.where(now == fight.rounds[0], fight.rounds[1], now + 1)
        if combat.ROUND in self.tables.condition.sources:
            changed = [field.everyone(fights)]
        self.check(changed, one_a_team=False)
        self.decide()

    # A turn

    def turn(self, cells: Array) -> None:
        field, tables = self.field, self.tables
        me, target, swing = self.begin_turn(cells)
        while len(me):
            self.area(me, target, swing)
            if not tables.swings.most[of.THEN]:
                break
            swing = tables.swings.fields[of.THEN].take(swing)
            me, swing = _those(swing > 0, me, swing)
            me, swing = _those(field.goes_on(me), me, swing)
            target = field.pick(me)
        for column in self.passing:
            field.start_again(cells // field.size, column)
        if self.passing and any((ME, one) in tables.condition.sources for one in self.passing):
            field.check(field.everyone(cells // field.size))

    def begin_turn(self, me: Array) -> tuple[Array, Array, Array]:
        """Those who go on to attack, their targets, and their first swings."""
        field, tables = self.field, self.tables
        stopped = self.order.together and not field.enemies(me).all()  # some may be
        if stopped:
            target, opposed = field.first_enemy(me), field.enemies(me) > 0
            target[opposed] = field.pick(me[opposed])
        else:
            target = field.pick(me)
        if self.roster.opening is not None and not stopped:
            return me, target, self.roster.opening.take(me)
        what, healers, patients = self.roster.kind.take(me), me[:0], me[:0]
        if field.heals is not None:
            healers, patients = field.patients(me)
            what = what.astype(np.intp)
            what[healers] += len(tables.kinds)
        rows = field.draw(tables.turn, self.root(what, target), me, target)
        if not tables.turn.certain:
            self.score.count(rows, field.batch_of(me))
        stopped |= self.check(self.edit(rows, me, target))
        if len(healers):
            self.heal(me.take(healers), patients)
        swing = tables.rows.fields[of.VALUE].take(rows)
        if stopped or np.count_nonzero(swing) < len(swing):
            me, target, swing = _those((swing > 0) & field.goes_on(me), me, target, swing)
            if len(lost := where(~field.up.take(target))):
                target[lost] = field.pick(me.take(lost))
        return me, target, swing

    def heal(self, me: Array, patient: Array) -> None:
        field, tables = self.field, self.tables
        assert field.heals is not None
        me, patient = _those(field.goes_on(me), me, patient)
        field.heals[me] -= 1
        rows = tables.chances.draw(tables.heals.take(self.roster.kind.take(me)), field.bits)
        self.score.count(rows, field.batch_of(me))
        field.make_room(tables.rows.most[of.VALUE])
        hp = field.hp.take(patient)
        if self.battle.fight.raised_from_zero:
            hp[(hp < 0) & (patient != me)] = 0
        hp = hp + tables.rows.fields[of.VALUE].take(rows)
        field.set_hp(patient, np.minimum(hp, self.roster.max_hp.take(patient % field.size)))
        field.revive(patient[patient != me])
        field.check(field.everyone(me // field.size) if field.crowd_matters else patient)

    def area(self, me: Array, target: Array, swing: Array) -> None:
        """An attack on its target, and on as many others as it takes in."""
        field, swings = self.field, self.tables.swings
        rows = self.attack(me, target, swing)
        if not swings.most[of.SPLASH]:
            return
        left = swings.fields[of.TARGETS].take(swing) - 1
        made = self.tables.rows.fields[of.MADE].take(rows)
        me, target, swing, left = _those(left * made > 0, me, target, swing, left)
        swing = swings.fields[of.SPLASH].take(swing)
        spared = self.roster.side != self.roster.side.take(me % field.size)[:, None]
        while len(me):
            spared[np.arange(len(me)), target % field.size] = False
            others = spared & field.by_fight(field.up).take(me // field.size, axis=0)
            before = others.cumsum(axis=1, dtype=np.int16)
            more = (left > 0) & (before[:, -1] > 0) & field.goes_on(me)
            me, swing, left, spared, before = _those(more, me, swing, left - 1, spared, before)
            member = (before > field.below(before[:, -1])[:, None]).argmax(axis=1)
            target = me - me % field.size + member
            self.attack(me, target, swing)

    def attack(self, me: Array, target: Array, swing: Array) -> Array:
        """With the blows that follow it. Its own rows."""
        field, tables = self.field, self.tables
        first = rows = self.blow(me, target, swing)
        while tables.swings.most[of.FOLLOWS] and len(me):
            swing = tables.rows.fields[of.VALUE].take(rows)
            me, target, swing = _those(swing > 0, me, target, swing)
            me, target, swing = _those(field.up.take(target) & field.goes_on(me), me, target, swing)
            rows = self.blow(me, target, swing)
        return first

    def blow(self, me: Array, target: Array, swing: Array) -> Array:
        field, tables = self.field, self.tables
        if not len(me):
            return me
        rows = field.draw(tables.attack, self.root(swing, target), me, target)
        self.score.count(rows, field.batch_of(me))
        changed = self.edit(rows, me, target)
        field.make_room(tables.rows.most[of.DAMAGE])
        damage = tables.rows.fields[of.DAMAGE].take(rows).astype(field.dealt.dtype)
        np.add.at(field.dealt, me, damage)
        field.hp[target] = hp = field.hp.take(target) - damage
        if self.roster.alarm < of.NEVER:
            target = target.take(where(hp <= self.roster.alarm))
        if changed or not self.roster.hp_decides:
            self.check([*changed, target])
        elif len(target):
            field.fell(target)
        return rows

    # What the rules read and change

    def root(self, what: Array, target: Array) -> Array:
        if self.tables.foes == 1:
            return what
        return what.astype(np.intp) * self.tables.foes + self.roster.own_kind.take(target)

    def edit(self, rows: Array, me: Array, target: Array) -> list[Array]:
        """Make these rows' changes. The cells that they may have put out."""
        field, tables = self.field, self.tables
        changed: list[Array] = []
        if not tables.rows.most[of.EDITED]:
            return changed
        rows, me, target = _those(tables.rows.fields[of.EDITED].take(rows) > 0, rows, me, target)
        for at, (owner, column) in enumerate(tables.edited if len(rows) else (), of.EDITS):
            if not tables.rows.most[at]:
                continue
            edits = tables.rows.fields[at].take(rows)
            if not np.count_nonzero(edits):
                continue
            edits, cells = _those(edits > 0, edits, me if owner == ME else target)
            if (ME, column) in tables.condition.sources:
                changed.append(cells)
            if not column.is_gauge:
                field.state[column][cells] = tables.edits.fields[of.AMOUNT].take(edits)
                continue
            field.make_room(tables.edits.most[of.AMOUNT] + self.roster.largest)
            adds, amount, least, most, past = tables.edits.fields.take(edits, axis=1)
            was = field.state[column].take(cells)
            now = np.clip(was * adds + amount, least, most)
            if column is tables.facts.hp:
                field.set_hp(cells, now)
            else:
                field.state[column][cells] = now
                self.reach(column.milestone, cells[(was <= past) & (past < now)])
        return changed

    def reach(self, milestone: str, cells: Array) -> None:
        fights, side = cells // self.field.size, self.roster.cell_side.take(cells)
        for own in np.unique(side):
            reached, some = self.reached[f"{milestone}_{'ab'[own]}"], fights[side == own]
            reached[some[reached.take(some) == 0]] = self.round

    def check(self, changed: list[Array], one_a_team: bool = True) -> bool:
        """Whether there was anyone to check."""
        changed = [cells for cells in changed if len(cells)]
        if changed:
            cells = changed[0] if len(changed) == 1 else np.unique(np.concatenate(changed))
            self.field.check(cells, one_a_team)
        return bool(changed)


def _those(mask: Array, *arrays: Array) -> list[Array]:
    some = where(mask)
    return [each if len(some) == len(mask) else each.take(some, axis=0) for each in arrays]
