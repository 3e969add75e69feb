"""Picking targets in many fights at once. Each function is for rows of one troop."""

from __future__ import annotations

from typing import Any

import numpy as np

from sim.engine import fight
from sim.engine.arrays.columns import Scene
from sim.engine.arrays.crowd import Troop
from sim.engine.arrays.field import Field
from sim.engine.arrays.pools import LOT_BITS
from sim.engine.arrays.values import REAL, those
from sim.engine.fight import ENEMY, SELF, Action
from sim.engine.lottery import operand
from sim.engine.rule import DOWN
from sim.engine.tally import Array

PRESENT = "present"  # in a scene: the row of the present target, or of nobody
_LOT = operand(LOT_BITS)
Candidates = tuple[Array, Array, Array | None]


class Aiming(Field):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.nobody = self.size * self.stride  # a row that is never standing
        self.engaged = np.full(len(self.status), self.nobody)

    def picked(self, troop: Troop, me: Array) -> Array:
        """By their side's targeting. Where no enemy stands, it is one who has fallen."""
        foes = self.sides[1 - troop.side]
        if len(foes) == 1:
            return me & self.mask | self.firsts[foes]
        if troop.targeting != fight.ENGAGED:
            return self._newly_picked(troop, me)
        target = self.engaged[me]
        gone = self.status[target]
        if len(index := (gone | self.behind[target] if self.has_ranks else gone).nonzero()[0]):
            seeking = me[index]
            target[index] = self.engaged[seeking] = self._newly_picked(troop, seeking)
        return target

    def _newly_picked(self, troop: Troop, me: Array) -> Array:
        other, fights = 1 - troop.side, me & self.mask
        if troop.targeting in (fight.ENGAGED, fight.RANDOM) and not self.has_ranks:
            at = self.pools.lots(len(me)) * self.left[other][fights] >> _LOT
            called = self.roll_call[self.firsts[self.sides[other][0]] :][at << self.shift | fights]
            return called << self.shift | fights
        rows = self.rows(fights, self.sides[other])
        open_ = self._open(rows, ranks=True)
        if troop.targeting == fight.FOCUS:
            return self._best(rows, open_)
        if troop.targeting == fight.WEAKEST:
            return self._best(rows, open_, -self.hp[rows])
        return self._best(rows, open_, self.pools.lots(rows.size).reshape(rows.shape))

    def _open(self, rows: Array, ranks: bool, worst: int = 0) -> Array:
        open_ = self.status[rows] <= operand(worst, "i1")
        return open_ > self.behind[rows] if ranks and self.has_ranks else open_

    def present(self, me: Array, target: Any, scene: Scene) -> None:
        scene[PRESENT] = np.full(self.count, self.nobody)
        scene[PRESENT][me & self.mask] = target

    def present_target(self, troop: Troop, me: Array, scene: Scene) -> Array:
        if PRESENT not in scene:
            if troop.targeting == fight.ENGAGED and not self.has_ranks:
                return self.picked(troop, me)
            self.present(me, self.nobody, scene)
        fights = me & self.mask
        target = scene[PRESENT][fights]
        if len(index := self.status[target].nonzero()[0]):
            target[index] = scene[PRESENT][fights[index]] = self.picked(troop, me[index])
        return target

    def candidates(
        self, troop: Troop, action: Action, me: Array, scene: Scene, further: bool = False
    ) -> Candidates:
        """[member, fight]: their rows, whether the action may fall on each, and how preferred."""
        members = self.sides[1 - troop.side] if action.on == ENEMY else self.groups[troop.group]
        rows = self.rows(me & self.mask, members)
        ranks = action.on == ENEMY and not (further or action.any_rank)
        open_ = self._open(rows, ranks, DOWN * (action.fallen and action.on != ENEMY))
        liking = None
        if not (action.fits or action.prefer):
            return rows, open_, None
        pairs = me[None].repeat(len(rows), 0).ravel(), rows.ravel()
        if action.fits and len(index := open_.ravel().nonzero()[0]):
            open_.ravel()[index] = self.ask(action.fits, pairs[0][index], pairs[1][index], scene)
        if action.prefer and len(members) > 1 and len(index := open_.ravel().nonzero()[0]):
            liking = np.zeros(rows.shape)
            found = self.ask(action.prefer, pairs[0][index], pairs[1][index], scene)
            liking.ravel()[index] = found.round(9) if found.dtype is REAL else found
        return rows, open_, liking

    def aim(
        self, troop: Troop, action: Action, me: Array, scene: Scene, given: Array | None = None
    ) -> tuple[Array, Array, Candidates | None]:
        """An index of those to whom it is open, their first targets, and any others seen."""
        if action.ready:
            index = self.ask(action.ready, me, me, scene).nonzero()[0]
            if not len(index):
                return index, index, None
            me, given = me[index], None if given is None else given[index]
        else:
            index = np.arange(len(me))
        if action.on == SELF and not action.fits:
            return index, me, None
        if action.on == SELF or given is not None:
            target = me if given is None or action.on == SELF else given
            worst = DOWN * (action.fallen and action.on != ENEMY)
            found = (self.status[target] <= worst) | (action.on == SELF)
            if action.fits:
                found &= self.ask(action.fits, me, target, scene)
        elif action.on == ENEMY and not (action.fits or action.prefer or self.has_ranks):
            target = self.present_target(troop, me, scene)
            found = np.logical_not(self.status[target])
        else:
            rows, open_, liking = self.candidates(troop, action, me, scene)
            if not len(at := np.logical_or.reduce(open_).nonzero()[0]):
                return at, at, None
            if len(at) < len(me):
                rows, open_ = rows.take(at, 1), open_.take(at, 1)
                liking = None if liking is None else liking.take(at, 1)
            target = self._best(rows, open_, liking)
            if action.on == ENEMY and not action.prefer:
                present = self.present_target(troop, me[at], scene)
                target = np.where(
                    open_[present - rows[0] >> self.shift, np.arange(len(at))], present, target
                )
            return index[at], target, None if self.has_ranks else (rows, open_, liking)
        index, target = those(found, index, target)
        return index, target, None

    def further_targets(
        self,
        troop: Troop,
        action: Action,
        me: Array,
        first: Array,
        seen: Candidates | None,
        scene: Scene,
    ) -> list[tuple[Array, Array]]:
        """For the second target, the third and so on: those who have one, and who it is."""
        if action.on == SELF:
            return []
        rows, open_, liking = seen or self.candidates(troop, action, me, scene, further=True)
        open_ &= rows != first
        if liking is None:
            random = action.on == ENEMY and not action.prefer
            liking = self.pools.lots(rows.size).reshape(rows.shape) if random else np.zeros(1)
        keys = np.where(open_, -liking, np.inf)
        wanted = np.minimum(self.ask(action.targets, me, first, scene), open_.sum(axis=0) + 1) - 1
        most = int(wanted.max())
        order = keys.argsort(axis=0, kind="stable") if most > 1 else keys.argmin(axis=0)[None]
        return [
            those(wanted > place, me, rows[0] + (order[place] << self.shift))
            for place in range(most)
        ]

    def preferred(self, troop: Troop, action: Action, me: Array, scene: Scene) -> Array:
        """The target of a later attack."""
        if not action.prefer:
            return self.present_target(troop, me, scene)
        return self._best(*self.candidates(troop, action._replace(fits=None), me, scene))

    def _best(self, rows: Array, open_: Array, liking: Array | None = None) -> Array:
        """A tie goes by marching order."""
        keys = open_ if liking is None else np.where(open_, liking, -np.inf)
        return rows[0] + (keys.argmax(axis=0) << self.shift)
