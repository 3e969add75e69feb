"""Plain fights, kept in step: a place in the order is played in all of them at once.

Who stands is a word of bits. The fallen keep their places and draw from a table in which nothing
happens, which costs less than picking out the others. Each array's last axis is the fight.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from sim import progress
from sim.engine import tally
from sim.engine.arrays import score
from sim.engine.arrays.aid import Aiding
from sim.engine.arrays.blows import BITS, MEMBERS, Blows
from sim.engine.arrays.lots import Lots
from sim.engine.arrays.pools import Pools
from sim.engine.arrays.values import BYTE, INT, SHORT, narrowest
from sim.engine.game import A, B
from sim.engine.lottery import operand
from sim.engine.rule import FLED
from sim.engine.tally import BATCHES, Array, Tally

_THIN = 0.7  # fights that are over, or the places of the fallen, go once so small a share is left
_FEW = 12  # fighters, among whom a pass over all their hit points is quicker than a look-up
_CACHED = 1 << 15  # numbers that are worked on together


class Place(NamedTuple):
    """One in the order, in each fight that goes on."""

    actor: Array
    target: Array
    tables: Array  # where the actor's start: among slots, or if the target matters among pairs
    me: Array  # this and the rest are bits
    aim: Array
    foes: Array


class PlainFights(Lots):
    def __init__(self, blows: Blows, count: int, pools: Pools, counts: Tally) -> None:
        super().__init__(blows, pools)
        assert counts.detail
        self.count, self.counts, self.detail = count, counts, counts.detail
        spare = blows.max_hp - blows.out_at - 1  # the fallen, and only they, have less than none
        spare = spare.astype(narrowest(-1 - blows.hardest, spare.max()))
        most = (abs(blows.out_at) + blows.max_hp + blows.hardest + 1).sum()
        self.total = narrowest(-1 << 15, most + sum(aid.most for aid in blows.aids))
        is_few = spare.nbytes == self.size <= _FEW and blows.attacks.max() < 2 and not blows.aids
        self.few = np.arange(self.size, dtype=np.uint8)[:, None] if is_few else None
        self.sign = operand(8 * spare.itemsize - 1, spare.dtype.str)
        self.damage = operand((1 << blows.damage_bits) - 1, blows.lottery.guide.dtype.str)
        self.digits = max(int(np.log(count / BATCHES) / np.log(len(blows.sorts) + 0.01)), 1)
        self.seen = np.zeros(BATCHES * len(blows.sorts) ** self.digits, INT)  # [batch, sort, ...]
        self.dealt_by = np.zeros(BATCHES * self.size, INT)  # [batch, fighter]
        self.ended: list[list[Array]] = []  # what is kept of the fights that drop out

        # Of the fights that go on, batch after batch.
        self.fights = np.concatenate([np.arange(at, count, BATCHES) for at in range(BATCHES)])
        self.up = np.full(count, self.sides.sum(), self.sides.dtype)
        self.fresh = self.up.copy()  # those who have yet to take a turn
        self.rounds, self.spare = np.zeros(count, SHORT), spare[:, None].repeat(count, axis=1)
        self.aidings = [Aiding(aid, self.spare, self.up, pools) for aid in blows.aids]
        actor, ties = self.line_up(count)
        self.order = [actor, self.first_picks(actor), blows.tables.take(actor)]  # by place
        self.order += [aid.uses.take(actor) for aid in blows.aids]
        self.dealt = np.zeros(actor.shape, f"u{np.dtype(self.total).itemsize}")
        self.lay_out()
        dice = np.bincount(self.batch, ties + blows.initiative_dice, BATCHES)  # a lot is a die
        counts.events[:, tally.DICE] += dice

    def lay_out(self) -> None:
        """What is quicker to make again than to move."""
        (actor, target, tables, *uses), word = self.order, self.up.dtype
        self.ones = np.ones_like(self.up)  # for some work, NumPy is slow with a single number
        foes = (actor < self.blows.split).view(np.uint8).astype(word)
        foes *= self.sides.sum(dtype=word)
        foes ^= self.sides[A]
        self.me, aim = (self.ones << own.astype(word) for own in (actor, target))
        self.places = list(map(Place, actor, target, tables, self.me, aim, foes))
        self.batch = self.fights.astype(np.min_scalar_type(len(self.seen) | 256)) & BATCHES - 1
        self.columns, self.stride = np.arange(len(self.up)), np.array(len(self.up))
        self.cells, self.signs = self.spare.ravel(), np.bitwise_xor.reduce(self.spare)
        for aiding, own in zip(self.aidings, uses, strict=True):
            aiding.lay_out(self.spare, self.up, own, self.fights)

    def play(self, max_rounds: int) -> None:
        health, going = self.detail.health, np.ones(self.count, bool)
        gone = np.zeros((BATCHES, 2))  # the health of those that dropped out
        health[..., 0] += self.health()
        for round_ in range(1, max_rounds + 1):
            progress.heed()
            self.rounds += going
            step = self.digits * (_CACHED // len(going) + 1)
            for start in range(0, len(self.places), step):
                self.play_places(start, step)
            health[..., round_] += (now := gone + self.health())
            going = np.minimum(self.up & self.sides[A], self.up & self.sides[B]) > 0
            if round_ == max_rounds or not (left := np.count_nonzero(going)):
                health[..., round_ + 1 :] += now[..., None]
                break
            if left < _THIN * len(going):
                self.drop_out((~going).nonzero()[0])
                self.keep(going.nonzero()[0])
                going, gone = np.ones(len(self.up), bool), now - self.health()
            most = int(np.bitwise_count(self.up | self.aided).max())
            margin = min(len(going) >> 10, 4)  # places that pay for moving so many fights
            if most + margin < _THIN * len(self.places):
                self.close_ranks(most)
        self.drop_out(self.columns)
        self.count_up()

    def play_places(self, start: int, step: int) -> None:
        """Their dice are drawn, and their blows counted, all at once."""
        blows, up, dealt = self.blows, self.up, self.dealt[start : start + step]
        noise = self.slots(dealt.size).reshape(dealt.shape)
        fresh = self.fresh if blows.guises > 1 and (self.fresh & (up | self.aided)).any() else None
        struck, swings = [], range(1, blows.attacks.max())
        aidings = [own for own in self.aidings if own.uses.any()]
        for at, place in enumerate(self.places[start : start + step], start):
            acts, aim = self.take_aim(place, up, self.columns)
            if fresh is not None:
                fresh &= ~(place.me * acts.astype(up.dtype))
            for aiding in aidings:
                aiding.give(at, place.actor, acts)
            struck.append(self.strike(place, acts, aim, up, fresh, self.columns, noise[at - start]))
            for swing in swings:
                index = np.logical_and(blows.attacks.take(place.actor) > swing, acts).nonzero()[0]
                if len(index):
                    self.strike_again(at, swing, fresh, index)
        self.count_blows(np.array(struck), dealt, self.batch)
        for aiding in aidings:
            aiding.count(self.counts, blows.members, _CACHED)

    def take_aim(self, place: Place, up: Array, at: Array) -> tuple[Array, Array]:
        """Whether the actor acts, and the bit of a target who stands. `at` are the columns."""
        _, target, _, me, aim, foes = place
        foes = foes & up
        acts, held = np.logical_and(me & up, foes), aim & foes
        if len(
            free := ((held & ~self.anew if self.anew else held).astype(bool) < acts).nonzero()[0]
        ):
            picked = self.pick(theirs := foes.take(free))
            if self.by_wounds and len(some := (theirs & self.by_wounds).nonzero()[0]):
                picked[some] = self.weakest(theirs.take(some), at.take(free.take(some)))
            target[free], aim[free] = picked, self.ones[: len(free)] << picked.astype(up.dtype)
            held = aim & foes
        return acts, held

    def weakest(self, foes: Array, at: Array) -> Array:
        """A tie goes by marching order."""
        rows = [own for own in range(self.size) if int(self.by_wounds) >> own & 1]
        fighters = np.array(rows, foes.dtype)[:, None]
        hp = self.cells.take(fighters.astype(INT) * self.stride + at) + self.blows.out_at[fighters]
        keys = np.where(foes >> fighters & 1, hp * MEMBERS + fighters.astype(INT), 1 << 62)
        return np.minimum.reduce(keys) % MEMBERS

    def strike(
        self, place: Place, acts: Array, aim: Array, up: Array, fresh: Any, at: Array, noise: Array
    ) -> Array:
        """It changes `up`, and uses up `aim` and `noise`."""
        blows, slots, target = self.blows, place.tables, place.target
        if blows.target_matters:
            slots = blows.first_slots.take(slots + (target := target.astype(INT)))
        noise += slots
        if fresh is not None:
            noise += (aim & fresh).astype(bool).astype(noise.dtype) << BITS
        noise *= acts.astype(noise.dtype)
        struck = blows.lottery.at(noise, self.noise)
        damage = (struck & self.damage).astype(self.spare.dtype)
        if self.few is not None:
            wounds = (place.target == self.few).view(BYTE)
            wounds *= damage
            self.spare -= wounds
            # A fall changes one sign, and so that of all of them folded together.
            left = np.bitwise_xor.reduce(self.spare)
            left ^= self.signs
            self.signs ^= left
        else:
            cells = target.astype(INT, copy=False) * self.stride
            cells += at
            self.cells[cells] = left = self.cells.take(cells, mode="wrap") - damage
        aim &= (left >> self.sign).astype(up.dtype)  # all its bits, if they are out
        up ^= aim
        return struck

    def strike_again(self, at: int, swing: int, fresh: Any, index: Array) -> None:
        whole, up, dealt = self.places[at], self.up[index], self.dealt[at][index]
        place = Place(*[own[index] for own in whole])
        acts, aim = self.take_aim(place, up, index)
        noise = self.slots(len(up)) + (swing * self.blows.guises << BITS)
        fresh = None if fresh is None else fresh[index]
        struck = self.strike(place, acts, aim, up, fresh, index, noise)
        self.count_blows(struck[None], dealt[None], self.batch[index])
        self.up[index], self.dealt[at][index] = up, dealt
        whole.target[index], whole.aim[index] = place.target, place.aim

    def drop_out(self, over: Array) -> None:
        self.count_dealt(*(own.take(over, -1) for own in (self.order[0], self.dealt, self.batch)))
        self.ended.append([own.take(over, -1) for own in (self.fights, self.rounds, self.spare)])

    def keep(self, index: Array) -> None:
        del self.places, self.me  # so that their memory serves again
        for name in ("fights", "rounds", "spare", "up", "fresh", "dealt"):
            setattr(self, name, getattr(self, name).take(index, -1))
        self.order = [own.take(index, -1) for own in self.order]
        self.lay_out()

    def close_ranks(self, most: int) -> None:
        """Those who will never act again give up their places, as far as `most` allows."""
        self.count_dealt(self.order[0], self.dealt, self.batch)
        places = (self.me & (self.up | self.aided) == 0).argsort(axis=0, kind="stable")[:most]
        self.order = [own.take(places * self.stride + self.columns) for own in self.order]
        self.dealt = np.zeros(places.shape, self.dealt.dtype)
        self.lay_out()

    # Counting

    def health(self) -> Array:
        """[batch, side]"""
        left = np.maximum(self.spare, np.full(len(self.up), -1, self.spare.dtype))
        if self.blows.out_at.any():
            left = left + (left >= 0) * self.blows.out_at[:, None].astype(self.total)
        sums, split = np.zeros((2, len(self.up) + 1), self.total), self.blows.split
        for side, own in enumerate((left[:split], left[split:])):
            own.sum(0, self.total, sums[side, :-1], initial=len(own))
        starts = self.batch.searchsorted(np.arange(BATCHES + 1, dtype=self.batch.dtype))
        return (np.add.reduceat(sums, starts[:-1], 1, INT) * (starts[1:] > starts[:-1])).T

    def count_dealt(self, actor: Array, dealt: Array, batch: Array) -> None:
        keys, dealt = (actor + batch * self.size).ravel(), dealt.ravel()
        for at in range(0, len(keys), _CACHED):
            np.add.at(self.dealt_by, *(own[at : at + _CACHED].astype(INT) for own in (keys, dealt)))

    def count_blows(self, struck: Array, dealt: Array, batch: Array) -> None:
        """Several sorts are counted at once, as the digits of one number."""
        dealt += (struck & self.damage).astype(dealt.dtype, copy=False)
        struck >>= self.blows.damage_bits
        number = batch[None].repeat(-(-len(struck) // self.digits), axis=0)
        for digit in range(self.digits):
            number *= len(self.blows.sorts)
            sorts = struck[digit :: self.digits]
            number[: len(sorts)] += sorts
        np.add.at(self.seen, number.astype(INT).ravel(), 1)

    def count_up(self) -> None:
        blows, events, detail = self.blows, self.counts.events, self.detail
        deeds = [own.actions[0].name if own.actions else "" for own in blows.kinds]
        sums, rest = np.zeros((BATCHES, len(blows.sorts))), self.seen
        for _ in range(self.digits):
            rest = rest.reshape(*sums.shape, -1)
            sums, rest = sums + rest.sum(axis=2), rest.sum(axis=1)
        for sort, seen in zip(blows.sorts[1:], sums.T[1:], strict=True):
            events[:, tally.DICE] += seen * sort.dice
            detail.deed(deeds[sort.kind])[:, sort.kind, tally.USES] += seen * sort.opens_turn
            if sort.outcome is not None:
                events[:, sort.side * tally.PER_SIDE + sort.outcome] += seen
                events[:, sort.side * tally.PER_SIDE + tally.ONE_BLOW] += seen * sort.is_one_blow
        fights, *parts = (np.concatenate(own, axis=-1) for own in zip(*self.ended, strict=True))
        (order := np.empty_like(fights))[fights] = np.arange(self.count)
        rounds, spare = (own.take(order, -1) for own in parts)
        hp, status = np.empty(spare.shape, self.total), np.empty(spare.shape, BYTE)
        for at, (member, kind) in enumerate(zip(blows.members, blows.kind, strict=True)):
            if (dealt := self.dealt_by[at :: self.size]).any():
                detail.members[:, member, tally.DEALT] += dealt
                events[:, (at >= blows.split) * tally.PER_SIDE + tally.DAMAGE] += dealt
                detail.deed(deeds[kind])[:, kind, tally.HARM] += dealt
            hp[member] = spare[at].astype(self.total) + int(blows.out_at[at] + 1)
        for (_, kind), team in blows.teams.items():
            rows = blows.members[team]
            status[rows] = blows.status(kind, hp[rows].ravel()).reshape(len(rows), -1)
        down = (status != 0) & (status != FLED)
        for aiding in self.aidings:
            aiding.count(self.counts, blows.members)
            down[blows.members] |= aiding.raised
        lost, left = score.count_ends(self.counts, blows.fight, status, down, hp, rounds)
        detail.waves[:, 0] += score.by_batch(np.array([np.ones_like(left[A]), lost[A], left[A]]))
