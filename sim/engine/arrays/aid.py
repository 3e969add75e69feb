"""Aid in a plain fight: a whole turn spent on one ally, which can only give them hit points.

Its rules are worked out beforehand for every **case**: an ally at some number of hit points.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np

from sim.engine import tally
from sim.engine.arrays.pools import Odds, Pools
from sim.engine.arrays.tabulating import Guise, NotPlain, each, need, numbers, surely
from sim.engine.arrays.values import INT, SHORT, narrowest
from sim.engine.duel.branches import branches
from sim.engine.fight import Action
from sim.engine.rule import DOWN, HP, KIND, STATUS, TARGET, Fact, Rule
from sim.engine.tally import BATCHES, Array, Tally

_USES, _THROWS, _RESULTS = 100, 200, 1 << 21  # at most: past these, the queues are quicker
_EVER = 1 << 14  # uses: more than any fight has rounds
SPARE = "#spare"  # of a case: its hit points as plain fights keep them


class _EveryThrow:
    """In place of pools: all cases get the same dice, and each throw of them comes in turn."""

    def __init__(self, roll: Any) -> None:
        self.roll = roll

    def throw(self, name: Hashable, odds: Odds, count: int) -> Array:
        totals = dict(odds())
        total = self.roll._take([(total, chance, 0) for total, chance in totals.items()])
        return np.full(count, total, narrowest(min(totals), max(totals)))


def _uses(action: Action, me: Guise) -> int:
    for used in range(_USES + 1):
        if action.ready and not surely(action.ready, me)[0][0]:
            return used
        was, me = me, surely(action.begin, me)[1] if action.begin else me
        if me == was:
            return _EVER
    raise NotPlain


class Aid:
    def __init__(self, action: Action, me: Guise, gives: Array, allies: dict[int, Guise]) -> None:
        """`allies` has each one's cases, lowest first. Their numbers are in marching order."""
        need(action.single and action.effect.writes == (Fact(TARGET, HP),))
        need(not action.effect.wounds)
        self.name, self.kind = action.name, me[KIND]
        self.uses = (_uses(action, me) * gives).astype(SHORT)  # by fighter
        self.allies = np.array([*allies])
        sizes, ally = [len(own[HP]) for own in allies.values()], self.allies
        cases = {
            name: np.concatenate([own[name] for own in allies.values()]) for name in allies[ally[0]]
        }
        ally, spare = ally.repeat(sizes), cases[SPARE]
        self.zeros = (spare == 0).nonzero()[0][:, None]  # each one's case with nothing to spare

        def asked(rule: Rule, pools: Any = None) -> Any:
            some = {name: own[index] for name, own in cases.items()}
            return each(rule, {KIND: np.int8(self.kind)}, some, len(index), pools)

        index = (cases[STATUS] <= DOWN * action.fallen).nonzero()[0]
        if action.fits:
            index = index[numbers(asked(action.fits).values[0], len(index)) != 0]
        need(many := len(index))
        liking = numbers(asked(action.prefer).values[0], many) if action.prefer else np.zeros(many)
        index = index[np.lexsort((-ally[index], liking.astype(float).round(9)))]
        self.rank = np.zeros(len(ally), np.min_scalar_type(many))  # 0 if it does not fit
        self.rank[index] = np.arange(many) + 1
        found: list[tuple[Array, Array]] = []

        def throw(roll: Any) -> int:
            need(len(found) < min(_THROWS, _RESULTS // many))
            _, (swings, stops), _, (hp,), dice = asked(action.effect, _EveryThrow(roll))
            need(type(swings) is tuple and not (swings or numbers(stops, many).any()))
            found.append(
                (numbers(cases[HP][index] if hp is None else hp, many), numbers(dice, many))
            )
            return (len(found) - 1) * many - 1

        # The rest are by result, which is a throw's number and a rank added up.
        self.chances = {number: chance for number, chance, _ in branches(throw)}
        after, self.dice = map(np.concatenate, zip(*found, strict=True))
        index = np.tile(index, len(found))
        self.ally, self.gain = ally[index], after.astype(INT) - cases[HP][index]
        need(self.gain.min() >= 0)
        self.healed = np.clip(after, 0, self.gain)
        self.spare, self.was_down = spare[index] + self.gain, spare[index] < 0
        self.most = int(self.gain.max()) * int(self.uses.sum())  # hit points in one fight


class Aiding:
    """An aid in a block of fights."""

    def __init__(self, aid: Aid, spare: Array, up: Array, pools: Pools) -> None:
        self.aid, self.pools = aid, pools
        self.spare, self.raised = aid.spare.astype(spare.dtype), np.zeros(spare.shape, bool)
        self.stands = (aid.spare >= 0).astype(up.dtype) << aid.ally.astype(up.dtype)
        self.given: list[tuple[Array, Array, Array]] = []
        self.uncounted = 0

    def lay_out(self, spare: Array, up: Array, uses: Array, fights: Array) -> None:
        """`spare` is [fighter, fight], and `uses` [place, fight]."""
        self.cells, self.up, self.uses, self.fights = spare.ravel(), up, uses, fights
        self.rows, self.row = self.aid.allies[:, None] * len(up), self.aid.ally * len(up)

    def give(self, place: int, actor: Array, acts: Array) -> None:
        """Those who give it no longer act."""
        aid, uses = self.aid, self.uses[place]
        if not len(index := np.logical_and(uses, acts).nonzero()[0]):
            return
        best = np.maximum.reduce(aid.rank.take(self.cells.take(self.rows + index) + aid.zeros))
        if not len(found := best.nonzero()[0]):
            return
        index, thrown = index[found], self.pools.throw(aid, aid.chances.items, len(found))
        result = best[found].astype(INT) + thrown
        self.cells[self.row[result] + index] = self.spare[result]
        self.up[index] |= self.stands[result]
        uses[index] -= 1
        acts[index] = False
        self.given.append((self.fights[index], actor[index], result))
        self.uncounted += len(index)

    def count(self, counts: Tally, members: Array, fewest: int = 1) -> None:
        if self.uncounted < fewest or not counts.detail:
            return
        fights, giver, result = map(np.concatenate, zip(*self.given, strict=True))
        aid, self.given, self.uncounted = self.aid, [], 0
        batch, fallen = fights & BATCHES - 1, aid.was_down[result]

        def sums(who: Array, amounts: Any) -> Array:
            keys = batch * len(members) + members[who]
            return np.bincount(keys, amounts, BATCHES * len(members)).reshape(BATCHES, -1)

        healed, deed = sums(giver, aid.healed[result]), counts.detail.deed(aid.name)[:, aid.kind]
        counts.detail.members[..., tally.HEALING] += healed
        counts.detail.members[..., tally.TAKEN] += sums(aid.ally[result], aid.gain[result])
        deed[:, tally.USES] += np.bincount(batch, None, BATCHES)
        deed[:, tally.HEALED] += healed.sum(axis=1)
        counts.events[:, tally.DICE] += np.bincount(batch, aid.dice[result], BATCHES)
        self.raised[aid.ally[result[fallen]], fights[fallen]] = True
