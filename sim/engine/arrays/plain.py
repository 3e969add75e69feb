"""Plain fights, kept in step: a place in the order is played in all of them at once.

Who stands is a word of bits. The fallen keep their places and draw from a table in which nothing
happens, which costs less than picking out the others. Each array's last axis is the fight.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from sim import progress
from sim.engine import tally
from sim.engine.arrays import score
from sim.engine.arrays.blows import Blows
from sim.engine.arrays.values import BYTE, INT, SHORT, narrowest
from sim.engine.fight import ENGAGED, RANDOM
from sim.engine.game import A, B
from sim.engine.rule import FLED
from sim.engine.tally import BATCHES, Array, Tally

_THIN = 0.7  # fights that are over drop out once so small a share goes on
_SPAN = 12  # bits that one look-up picks from
_BINS = 1 << 14  # few enough for the processor's cache
_EVERY = slice(None)


@cache
def _set_bits() -> Array:
    """[word, n]: the place of its nth set bit."""
    unset = ~np.arange(1 << _SPAN)[:, None] >> np.arange(16) & 1
    return unset.argsort(axis=1, kind="stable").astype(np.uint8).ravel()


class PlainFights:
    def __init__(
        self, blows: Blows, count: int, raw: Callable[[int], Array], counts: Tally
    ) -> None:
        assert counts.detail
        self.blows, self.count, self.raw = blows, count, raw
        self.counts, self.detail, self.size = counts, counts.detail, len(blows.kind)
        word, of_a = np.min_scalar_type((1 << max(self.size, 16)) - 1), (1 << blows.split) - 1
        self.sides = np.array([of_a, (1 << self.size) - 1 - of_a], word)
        ways = [blows.fight.groups[side].targeting for side in (B, A)]  # by which each is picked
        self.kept = self.sides @ np.array([way != RANDOM for way in ways], word)
        self.by_lot = self.sides @ np.array([way in (ENGAGED, RANDOM) for way in ways], word)
        spare = blows.max_hp - blows.out_at - 1  # the fallen, and only they, have less than none
        most = (abs(blows.out_at) + blows.max_hp + blows.hardest + 1).sum()
        self.total, self.rounds = narrowest(-1 << 15, most), np.zeros(count, INT)
        spare = spare.astype(narrowest(-1 - blows.hardest, spare.max()))
        self.spare = spare[:, None].repeat(count, axis=1)  # by fighter
        self.digits = max(int(np.log(_BINS / BATCHES) / np.log(len(blows.sorts) + 0.01)), 1)
        self.seen = np.zeros(BATCHES * len(blows.sorts) ** self.digits, INT)  # [batch, sort, ...]
        self.dealt_by = np.zeros(BATCHES * self.size)  # [batch, fighter]

        # Of the fights that go on. The last three are by place.
        self.fights, self.acted = np.arange(count, dtype=np.uint32), np.zeros(count, word)
        self.up, self.actor = self.acted + self.sides.sum(dtype=word), self.line_up()
        self.target, self.dealt = self.first_picks(), np.zeros(self.actor.shape, self.total)
        self.lay_out()

    def noise(self, count: int, width: int) -> Array:
        words = self.raw(-(-count * width // 8)).astype("<u8", copy=False)
        return words.view(f"<u{width}")[:count]

    def cells(self, rows: Array, fights: Array) -> Array:
        """Their places in an array with a column for every fight."""
        found = rows.astype(np.uint32)
        found *= self.count
        found += fights
        return found.astype(INT)

    def line_up(self) -> Array:
        blows, count, first = self.blows, self.count, self.blows.fight.first
        if first is not None:
            order = np.roll(blows.members.argsort(), -blows.split * first)
            return order.astype(np.uint8)[:, None].repeat(count, axis=1)
        ranks = np.array([blows.initiative[kind].draw(self.raw, count) for kind in blows.kind])
        keys = self.noise(ranks.size, 4).reshape(ranks.shape) >> blows.rank_bits
        keys |= ranks.astype(np.uint32) << 32 - blows.rank_bits
        places, ties = np.zeros(ranks.shape, np.uint8), np.zeros(count, np.uint8)
        for at in range(1, self.size):
            behind = (keys[:at] > keys[at]).view(np.uint8)
            places[:at] += behind
            places[at] = at - np.add.reduce(behind, dtype=np.uint8)
            ties += np.logical_or.reduce(ranks[:at] == ranks[at]).view(np.uint8)
        dice = score.by_batch(ties) + blows.initiative_dice * score.by_batch(ties >= 0)
        self.counts.events[:, tally.DICE] += dice  # each lot counts as a die
        order = np.empty(ranks.shape, np.uint8)
        for fighter, own in enumerate(places):
            order.ravel()[self.cells(own, self.fights)] = fighter
        return order

    def first_picks(self) -> Array:
        """Picking early changes no chance, since a target who has fallen by then is picked anew."""
        drawn = self.noise(self.actor.size, 1).reshape(self.actor.shape)
        found = []
        for first, side in zip((0, self.blows.split), self.sides, strict=True):
            choices = int(np.bitwise_count(side & self.by_lot))
            # A few are no foe, so that the rest are exactly even.
            picked = drawn // (255 // choices) if choices else 0 * drawn
            found.append(
                picked + first + (picked >= max(choices, 1)) * (self.actor - picked - first)
            )
        return found[A] + (found[B] - found[A]) * (self.actor < self.blows.split).view(np.uint8)

    def lay_out(self) -> None:
        """What is quicker to make again than to move, when fights drop out."""
        word = self.up.dtype
        self.ones = np.ones_like(self.up)  # for some work, NumPy is slow with a single number
        self.me = self.ones << self.actor.astype(word)
        self.foes = (self.actor < self.blows.split).view(np.uint8).astype(word)
        self.foes *= self.sides.sum(dtype=word)
        self.foes ^= self.sides[A]
        self.table = self.blows.usual[0].take(self.actor.astype(INT))
        self.batch = (self.fights & BATCHES - 1).astype(np.min_scalar_type(len(self.seen) | 256))

    def play(self, max_rounds: int) -> None:
        health, going = self.detail.health, np.ones(self.count, bool)
        rounds = np.zeros(self.count, SHORT)
        health[..., 0] += self.health()
        for round_ in range(1, max_rounds + 1):
            progress.heed()
            rounds += going
            self.count_sorts([self.take_turn(place, round_ == 1) for place in range(self.size)])
            health[..., round_] += (now := self.health())
            going = np.minimum(self.up & self.sides[A], self.up & self.sides[B]) > 0
            if (left := np.count_nonzero(going) * (round_ < max_rounds)) < _THIN * len(going):
                self.rounds[self.fights] = rounds
                rounds, going = rounds.take(self.keep(going & bool(left))), np.ones(left, bool)
            if not left:
                health[..., round_ + 1 :] += now[..., None]
                break
        self.count_up()

    def take_turn(self, place: int, is_first: bool) -> Array:
        """Returns the sorts of its first blows."""
        sorts = self.strike(place, 0, _EVERY, is_first)
        for swing in range(1, len(self.blows.usual)):
            if len(index := (self.blows.attacks.take(self.actor[place]) > swing).nonzero()[0]):
                self.count_sorts([self.strike(place, swing, index, is_first)], index)
        if is_first:
            self.acted |= self.me[place]
        return sorts

    def strike(self, place: int, swing: int, index: Any, is_first: bool) -> Array:
        blows, up, ones = self.blows, self.up[index], self.ones[index]
        foes, target = self.foes[place][index] & up, self.target[place][index]
        acts = np.minimum(np.minimum(self.me[place][index] & up, foes), ones)
        aim = ones << target.astype(up.dtype)
        if len(free := (aim & foes & self.kept < acts).nonzero()[0]):
            target[free] = self.pick(foes.take(free))
            aim, self.target[place][index] = ones << target.astype(up.dtype), target
        actor = self.actor[place][index]
        if any(blows.target_matters[swing][: 1 + is_first]):
            pair = actor.astype(np.uint16) * self.size + target
            if is_first:
                pair += (aim & self.acted[index] == 0) * np.uint16(self.size**2)
            table = blows.tables[swing].take(pair)
        else:
            table = blows.usual[swing].take(actor) if swing else self.table[place]
        slots = table * acts.astype(table.dtype, copy=False)
        slots += self.noise(len(up), 2) & blows.lottery.mask
        blow = blows.lottery.at(slots, self.raw)
        damage = (blow & (1 << blows.damage_bits) - 1).astype(self.spare.dtype)
        self.dealt[place][index] += damage.astype(self.total)
        cells, spare = self.cells(target, self.fights[index]), self.spare.ravel()
        spare[cells] = left = spare.take(cells) - damage
        aim &= (left >> 8 * left.itemsize - 1).astype(up.dtype)  # all its bits, if they are out
        self.up[index] = up & ~aim
        return blow >> blows.damage_bits

    def pick(self, foes: Array) -> Array:
        """One of each word's bits."""
        choice = self.noise(len(foes), 4) >> 6
        choice *= np.bitwise_count(foes & self.by_lot)
        choice >>= 26
        if self.size <= _SPAN:
            return _set_bits().take(foes << 4 | choice)
        found, choice = np.zeros(len(foes), np.uint8), choice.astype(np.uint8)
        for start in range(0, self.size, _SPAN):
            part = (foes >> start).astype(np.uint16) & (1 << _SPAN) - 1
            many = np.bitwise_count(part)
            found += (_set_bits().take(part << 4 | choice & 15) + start) * (choice < many)
            choice -= many  # and once it is found, this wraps round to more than any count
        return found

    def keep(self, going: Array) -> Array:
        over, index = (~going).nonzero()[0], going.nonzero()[0]
        keys = self.actor.take(over, 1) + self.batch.take(over) * self.size
        dealt = self.dealt.take(over, 1)
        self.dealt_by += np.bincount(keys.ravel(), dealt.ravel(), len(self.dealt_by))
        for name in ("fights", "up", "actor", "target", "dealt"):
            setattr(self, name, getattr(self, name).take(index, axis=-1))
        self.lay_out()
        return index

    # Counting

    def health(self) -> Array:
        """[batch, side]"""
        left = np.maximum(self.spare, np.full(self.count, -1, self.spare.dtype))
        sums = np.zeros((2, self.count), self.total)
        for fighter, (own, out_at) in enumerate(zip(left, self.blows.out_at.tolist(), strict=True)):
            sums[int(fighter >= self.blows.split)] += own.astype(self.total)
            if out_at:
                sums[int(fighter >= self.blows.split)] += (own >= 0) * self.total.type(out_at)
        sums += np.bitwise_count(self.sides)[:, None].astype(self.total)
        return score.by_batch(sums)

    def count_sorts(self, sorts: list[Array], index: Any = _EVERY) -> None:
        """Several are counted at once, as the digits of one number."""
        for at in range(0, len(sorts), self.digits):
            number = self.batch[index].copy()
            for digit in range(at, at + self.digits):
                number *= len(self.blows.sorts)
                if digit < len(sorts):
                    number += sorts[digit].astype(number.dtype, copy=False)
            self.seen += np.bincount(number, minlength=len(self.seen))

    def count_up(self) -> None:
        blows, events, detail = self.blows, self.counts.events, self.detail
        deeds = [own.actions[0].name if own.actions else "" for own in blows.fight.kinds]
        base = len(blows.sorts)
        digits = (self.seen.reshape(BATCHES, base**at, base, -1) for at in range(self.digits))
        sums = np.sum([own.sum(axis=(1, 3)) for own in digits], axis=0)
        for sort, seen in zip(blows.sorts[1:], sums.T[1:], strict=True):
            events[:, tally.DICE] += seen * sort.dice
            detail.deed(deeds[sort.kind])[:, sort.kind, tally.USES] += seen * sort.opens_turn
            if sort.outcome is not None:
                events[:, sort.side * tally.PER_SIDE + sort.outcome] += seen
                events[:, sort.side * tally.PER_SIDE + tally.ONE_BLOW] += seen * sort.is_one_blow
        hp, status = np.empty(self.spare.shape, self.total), np.empty(self.spare.shape, BYTE)
        for at, (member, kind) in enumerate(zip(blows.members, blows.kind, strict=True)):
            if (dealt := self.dealt_by[at :: self.size]).any():
                detail.members[:, member, tally.DEALT] += dealt
                events[:, (at >= blows.split) * tally.PER_SIDE + tally.DAMAGE] += dealt
                detail.deed(deeds[kind])[:, kind, tally.HARM] += dealt
            hp[member] = self.spare[at].astype(self.total) + int(blows.out_at[at] + 1)
            status[member] = blows.status(kind, hp[member])
        down = (status != 0) & (status != FLED)
        lost, left = score.count_ends(self.counts, blows.fight, status, down, hp, self.rounds)
        detail.waves[:, 0] += score.by_batch(np.array([np.ones_like(left[A]), lost[A], left[A]]))
