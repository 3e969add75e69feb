"""Sampling a skirmish, on whole rows of bytes.

The attacks of a round are laid out as [place, fight], and a place is played in all fights at once.
The fallen keep their places, and draw from a table in which nothing happens: that costs less than
picking out those who stand.
"""

from __future__ import annotations

import numpy as np

from sim.engine import battle as battles
from sim.engine import tally
from sim.engine.battle_counter import Counter
from sim.engine.battle_field import where
from sim.engine.battle_initiative import roll_initiative
from sim.engine.battle_score import Ended, Score
from sim.engine.battle_skirmish_plan import Skirmish
from sim.engine.game import A, B
from sim.engine.tally import BATCHES, Array

_ZERO, _ONE = np.array(0, np.int8), np.array(1, np.uint16)  # quicker operands than numbers
_THIN = 0.7  # fights that are over drop out once so small a share goes on


class SkirmishBlock:
    """The last axis of each array is the fight. Those that are over drop out between rounds."""

    def __init__(self, plan: Skirmish, score: Score, bits: np.random.PCG64, batch: Array) -> None:
        self.plan, self.roster, self.score, self.bits = plan, plan.roster, score, bits
        fights, self.batch = len(batch), batch
        self.members = np.arange(self.roster.size, dtype=np.uint8)[:, None]
        self.up = np.full(fights, sum(plan.sides), np.uint16)
        self.rounds = np.zeros(fights, np.uint16)
        self.spare = plan.spare[:, None].repeat(fights, axis=1)
        self.health = self.hp_left()
        self.actor = self.attack = roll_initiative(score, bits, batch).members
        self.routines = plan.attacks.max() > 1
        if self.routines:
            self.spread_out()
        # Picking early changes no chance, since a target who has fallen by then is picked anew.
        self.target = plan.first_picks((self.actor >= self.roster.split).view(np.uint8), bits)
        self.table = plan.usual.take(self.attack)
        self.dealt = np.zeros(self.actor.shape, plan.sum_type)
        self.sorts = Counter(len(plan.events), score.width)
        self.over: list[list[Array]] = []  # what is counted of the fights that dropped out
        self.lay_out()

    def spread_out(self) -> None:
        """A turn takes a place for each of its attacks."""
        order = self.actor.T.ravel()
        self.actor = order.repeat(self.plan.attacks.take(order)).reshape(len(self.up), -1).T.copy()
        self.attack = attack = self.plan.first_attack.take(self.actor)
        for place in range(1, len(attack)):
            attack[place] += (attack[place - 1] + 1 - attack[place]) * self.same(place - 1, place)

    def same(self, place: int, other: int) -> Array:
        """1 where both are one fighter's, else 0."""
        same: Array = self.actor[place] == self.actor[other]
        return same.view(np.uint8)

    def lay_out(self) -> None:
        """The masks of each actor, target and actor's foes, which are quicker made than moved."""
        sides = self.plan.sides
        self.me, self.aim = (_ONE << one.astype(np.uint16) for one in (self.actor, self.target))
        self.foes = (self.actor < self.roster.split).view(np.uint8).astype(np.uint16)
        self.foes *= sides[A] | sides[B]
        self.foes ^= sides[A]
        self.parity, self.ones = np.bitwise_xor.reduce(self.spare), np.ones_like(self.up)

    def play(self) -> None:
        sides, going = self.plan.sides, np.ones(len(self.up), bool)
        for round_ in range(1, self.score.max_rounds + 1):
            self.rounds += going
            self.round()
            was, self.health = self.health, self.hp_left()
            self.score.end_round(round_, self.score.by_batch(self.health - was, self.batch))
            going = np.minimum(self.up & sides[A], self.up & sides[B]) > 0
            left = np.count_nonzero(going)
            if not left:
                break
            if left < _THIN * len(going):
                self.drop(where(~going))
                self.keep(where(going))
                going = np.ones(left, bool)
        self.drop(np.arange(len(going)))
        self.count()

    def round(self) -> None:
        places, sorts = range(len(self.actor)), []
        for place in places:
            if self.routines and place:
                self.hand_on(place - 1, place)
            sorts.append(self.strike(place, self.choose(place)))
        self.sorts.add(sorts, self.batch)
        for place in places[:0:-1] if self.routines else ():
            self.hand_on(place, place - 1)

    def hand_on(self, place: int, to: int) -> None:
        """The attacks of a turn share a target."""
        self.target[to] += (self.target[place] - self.target[to]) * self.same(place, to)
        self.aim[to] = _ONE << self.target[to].astype(np.uint16)

    def choose(self, place: int) -> Array:
        """1 where the actor attacks, else 0. Those who do are given a target."""
        plan, aim = self.plan, self.aim[place]
        foes, acts = self.foes[place] & self.up, self.me[place] & self.up
        np.minimum(acts, foes, out=acts)
        np.minimum(acts, self.ones, out=acts)
        kept = aim & foes if plan.kept is None else aim & foes & plan.kept
        if len(free := where(kept < acts)):
            self.target[place][free] = picked = plan.pick(foes.take(free), self.bits)
            aim[free] = _ONE << picked.astype(np.uint16)
        return acts

    def strike(self, place: int, acts: Array) -> Array:
        """The sorts of the blows."""
        plan, target = self.plan, self.target[place]
        if plan.target_matters:
            pair = self.attack[place] * np.uint16(self.roster.size) + target
            table = plan.tables.take(pair, mode="clip")
        else:
            table = self.table[place]
        blows = plan.chances.draw(table * acts, self.bits)
        damage = blows.astype(self.spare.dtype)
        dealt = self.dealt[place]
        dealt += damage.astype(dealt.dtype)
        struck = (target == self.members).view(np.int8).astype(damage.dtype, copy=False)
        struck *= damage
        self.spare -= struck
        # A fall changes one sign, and so that of all the fight's hit points folded together.
        was, self.parity = self.parity, np.bitwise_xor.reduce(self.spare)
        was ^= self.parity
        fell = (was < _ZERO).view(np.uint8).astype(np.uint16)
        fell *= self.aim[place]
        self.up ^= fell
        blows >>= plan.damage_bits
        return blows

    def hp_left(self) -> Array:
        """[side, fight], less 1 for each member. Only its changes are counted."""
        plan, spans = self.plan, self.roster.spans
        left = np.maximum(self.spare, np.full(self.spare.shape[1], -1, self.spare.dtype))
        sums = np.array([left[span].sum(axis=0, dtype=plan.sum_type) for span in spans])
        if self.roster.alarm:
            standing = np.bitwise_count([self.up & side for side in plan.sides])
            sums = sums + standing * np.int64(self.roster.alarm)
        return sums

    def keep(self, fights: Array) -> None:
        names = ["batch", "up", "rounds", "spare", "health", "actor", "target", "dealt"]
        for name in (*names, "attack" if self.plan.target_matters else "table"):
            setattr(self, name, getattr(self, name).take(fights, axis=-1))
        self.lay_out()

    def drop(self, fights: Array) -> None:
        counted = self.batch, self.rounds, self.spare, self.actor, self.dealt
        self.over.append([each.take(fights, axis=-1) for each in counted])

    def count(self) -> None:
        score, size = self.score, self.roster.size
        over = [np.concatenate(each, axis=-1) for each in zip(*self.over, strict=True)]
        if score.width > 1:  # back in the order of their batches
            order = over[0].argsort(kind="stable")
            over = [each.take(order, axis=-1) for each in over]
        batch, rounds, spare, actor, dealt = over
        cells = actor + batch.view(np.uint8) * np.uint8(size)
        sums = np.bincount(cells.ravel(), dealt.ravel(), BATCHES * size).reshape(BATCHES, size)
        score.counts.members[..., battles.DEALT] += sums
        for side, span in enumerate(self.roster.spans):
            column = side * tally.PER_SIDE + tally.DAMAGE
            score.counts.events[:, column] += sums[:, span].sum(axis=1)
        score.add_events(self.sorts.totals() @ self.plan.events)
        below = np.maximum(-spare.astype(np.int32), 0)
        condition = np.array([*map(np.take, self.plan.conditions, below)])
        hp = spare.astype(self.plan.sum_type) + (self.roster.alarm + 1)
        score.end_fights(Ended(batch, rounds, condition, hp))
