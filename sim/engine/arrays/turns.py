"""The order of play within a turn, for many fights in which one troop is acting.

It is `play/actions.py` again, with an array of rows where that has one fighter.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from sim import limits
from sim.engine import fight, tally
from sim.engine.arrays.aiming import PRESENT, Candidates
from sim.engine.arrays.columns import Scene
from sim.engine.arrays.crowd import Troop
from sim.engine.arrays.field import ATTACKS, DICE, ONE_BLOW, UNASKED
from sim.engine.arrays.settling import Settling
from sim.engine.arrays.values import INT, SHORT, joined, split, taken, those
from sim.engine.fight import ALL, ENEMY, Action
from sim.engine.rule import DEAD, FLED, HP, KIND, ME, NUMBER, SPLASH, TRIGGER, Results
from sim.engine.tally import Array

_LAST_WORDS = (fight.FALLING, fight.DYING)
_NONE = np.zeros(0, INT)


class Turns(Settling):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        kinds = self.fight.kinds
        self.numbered = NUMBER.name in self.fight.reads()
        self.answering = {
            event: [troop for troop in self.troops if troop.own.answers(event)]
            for event in fight.EVENTS
        }
        reads = {fact for own in kinds if own.can_act for fact in own.can_act.reads}
        # Whether each can act is kept, if only their own conditions and the like decide it.
        self.recalls = all(o == ME and name in {KIND, *self.state} - {HP} for o, name in reads)
        self.hindering = {name for _, name in reads if self.recalls}
        self.watched |= self.hindering
        self.lists = [_listed(troop) for troop in self.troops]
        after_attacks = fight.MY_ATTACK, fight.ATTACKED, fight.ALLY_ATTACKED
        self.attacks_are_answered = any(self.answering[event] for event in after_attacks)
        self.one_blow = np.array([own.one_blow for own in kinds])[self.kind]
        self.frailest = [int(self.one_blow[members].min()) for members in self.sides]

    def going_on(self, troop: Troop, me: Array, action: Action | None = None) -> Array:
        """Whether each may still act."""
        if action and action.after in _LAST_WORDS:
            return np.ones(len(me), bool)
        able = self.able[me]
        if self.fight.together and not (action and action.after):
            able |= self.free[me] & (self.left[1 - troop.side][me & self.mask] > 0)
        if not (troop.own.can_act and len(me)):
            return able
        if UNASKED in (willing := self.willing[me]).tobytes():
            rows = me[index := (willing == UNASKED).nonzero()[0]]
            willing[index] = found = self.ask(troop.own.can_act, rows, rows, {})
            if self.recalls:
                self.willing[rows] = found
        return able & willing.view(bool)

    # Actions

    def choose(self, troop: Troop, me: Array, left: Any, scene: Scene) -> None:
        """Whoever is highest in their list goes on first, so that the others wait for them."""
        actions, needs = self.lists[troop.number]
        left, taken = np.full(len(me), left, float), np.zeros(len(me), INT)
        untaken = np.ones((len(actions), len(me)), bool)
        # [action, fighter]: what each has not yet tried since they last acted
        untried = (needs <= left) & self.going_on(troop, me)
        while (at := untried.tobytes().find(1) // len(me)) >= 0:
            action, index = actions[at], untried[at].nonzero()[0]
            untried[at] = False
            found, target, seen = self.aim(troop, action, me[index], scene)
            if not len(found):
                continue
            who = me[index := index[found]]
            self.begin(troop, action, who, scene, target, seen)
            untaken[at][index], rest = action.repeats, left[index]
            if action.takes:
                rest -= np.maximum(rest, 1) if action.takes == ALL else action.takes
                left[index] = rest
            again = untaken.take(index, 1) & (needs <= rest)
            if 1 in again.tobytes():
                again &= self.going_on(troop, who)
                if action.repeats and 1 in again[at].tobytes():
                    taken[index] += 1
                    if taken.max() > limits.ATTACKS:
                        raise self.fight.places.endless(action)
            elif at + 1 == len(actions):
                continue
            untried[:, index] = again

    def begin(
        self,
        troop: Troop,
        action: Action,
        me: Array,
        scene: Scene,
        first: Array,
        seen: Candidates | None = None,
    ) -> Array:
        """Returns those of them who stop its trigger."""
        targets = [(me, first)]
        if not action.single:
            targets += self.further_targets(troop, action, me, first, seen, scene)
        self.ledger.add((action.name, tally.USES), me)
        settled = True  # nothing has happened since they were seen to be able
        if action.after in _LAST_WORDS:  # their fights may have been passed over, as decided
            self.unsettle(me & self.mask)
        if action.begin:
            self.do(action.begin, me, first, scene, action.name)
            settled = not (self.settle() or troop.own.can_act)
        stoppers = _NONE
        if not action.after and self.answering[fight.ENEMYS_ACTION]:
            before = self.steps
            stoppers = self.interrupt(1 - troop.side, fight.ENEMYS_ACTION, me, me, scene)
            settled &= self.steps == before and not len(stoppers)
        stopping = []
        for me, target in targets:
            if not settled:
                able = self.going_on(troop, me, action)
                if action.on != fight.SELF:
                    able &= self.status[target] <= (action.on != ENEMY)
                if len(stoppers):
                    able &= self.whose_in(stoppers, me) < 0
                me, target = those(able, me, target)
            if len(me):
                stopping.append(self.affect(troop, action, me, target, scene))
            settled = False
        return joined(stopping)

    def affect(self, troop: Troop, action: Action, me: Array, target: Array, scene: Scene) -> Array:
        swings, stops = self.do(action.effect, me, target, scene, action.name)
        if action.on != ENEMY:
            self.judge_again(target)
        settled = not self.settle() and not action.effect.writes
        routines = list(split(swings))
        for at in range(max(len(routine) for routine, _ in routines)):
            for swing, index in _by_swing(routines, at):
                who, whom = me[index], target[index]
                if at or not settled:
                    who, whom = self.aim_again(troop, action, who, whom, scene, bool(at))
                if len(who):
                    self.attack(troop, action, action.first + swing, who, whom, scene)
        return me[np.logical_and(stops, me >= 0)] if np.count_nonzero(stops) else _NONE

    def aim_again(
        self, troop: Troop, action: Action, me: Array, target: Array, scene: Scene, later: bool
    ) -> tuple[Array, Array]:
        able = self.going_on(troop, me, action)
        if not action.single or action.after:
            return those(np.logical_not(self.status[target]) & able, me, target)
        me, target = those(able, me, target.copy())
        index = slice(None) if later else self.status[target].nonzero()[0]
        if not len(seeking := me[index]):
            return me, target
        if not action.picky:
            target[index] = self.preferred(troop, action, seeking, scene)
            return me, target
        found, aimed, _ = self.aim(troop, action._replace(ready=None), seeking, scene)
        anew = np.full(len(seeking), self.nobody)
        anew[found] = aimed
        target[index] = anew
        return those(target != self.nobody, me, target)

    def attack(
        self, troop: Troop, action: Action, swing: int, me: Array, target: Array, scene: Scene
    ) -> None:
        everyone, most = me, troop.own.swings[swing].targets
        if self.numbered:
            if NUMBER not in scene:
                scene[NUMBER] = np.zeros(self.count, SHORT)
            scene[NUMBER][me & self.mask] += 1
        made = self.strike(troop, action, swing, me, target, scene)
        if most > 1 and len(made):
            me = me[made]
            rows = self.rows(me & self.mask, self.sides[1 - troop.side])
            lots = np.where(
                rows == target[made], -1, self.pools.lots(rows.size).reshape(rows.shape)
            )
            scene[SPLASH] = np.True_
            for _ in range(most - 1):
                lots[self.status[rows] != 0] = -1
                index = ((lots.max(axis=0) >= 0) & self.going_on(troop, me, action)).nonzero()[0]
                if not len(index):
                    break
                at = lots[:, index].argmax(axis=0)
                lots[at, index] = -1
                self.strike(troop, action, swing, me[index], rows[at, index], scene)
            del scene[SPLASH]
        if PRESENT in scene:
            scene[PRESENT][everyone & self.mask] = self.nobody

    def strike(
        self, troop: Troop, action: Action, swing: int, me: Array, target: Array, scene: Scene
    ) -> Array:
        """Returns an index of those who made it."""
        index, other = np.arange(len(me)), 1 - troop.side
        if before := troop.own.swings[swing].before:
            (will,) = self.do(before, me, target, scene)
            at = np.broadcast_to(will, me.shape).nonzero()[0]
            guards = self.interrupt(other, fight.ALLY_TARGETED, me[at], target[at], scene)
            guards = self.whose_in(guards, me)
            target = np.where(guards < 0, target, guards)
            index = (self.going_on(troop, me, action) & (self.status[target] == 0)).nonzero()[0]
            me, target = me[index], target[index]
        made = self.blow(troop, action, swing, me, target, scene, counted=True)
        if made is not None:
            index, me, target = index[made], me[made], target[made]
        if not action.after and len(me) and self.attacks_are_answered:
            if troop.own.answers(fight.MY_ATTACK):
                self.react(troop, fight.MY_ATTACK, me, scene, me, target)
            for own, at in self.those_who_answer(fight.ATTACKED, target):
                self.react(own, fight.ATTACKED, target[at], scene, me[at], target[at])
            self.interrupt(other, fight.ALLY_ATTACKED, me, target, scene)
        return index

    def blow(
        self,
        troop: Troop,
        action: Action,
        swing: int,
        me: Array,
        target: Array,
        scene: Scene,
        counted: bool,
    ) -> Array | None:
        """With those that follow it up. Returns an index of those who made it, unless all did."""
        if not len(me):
            return None
        rule, index = troop.own.swings[swing].rule, None
        results = self.thrown(rule, me, target, scene)
        if 0 in results.made.tobytes():
            index = np.broadcast_to(results.made, me.shape).nonzero()[0]
            self.ledger.add(DICE, me, results.dice)
            values, damage, written = ([taken(one, index) for one in part] for part in results[1:4])
            results, me, target = (
                Results(True, values, damage, written, 0),
                me[index],
                target[index],
            )
        if counted:
            self.count_attacks(troop.side, me, target, results.values[0], results.damage[0])
        self.apply(rule, results, me, target, scene, action.name, attacks=True)
        self.settle()
        for follows, at in split(results.values[1]) if len(me) else ():
            if follows is not None:
                able = self.going_on(troop, me[at], action) & (self.status[target[at]] == 0)
                pair = me[at][able], target[at][able]
                self.blow(troop, action, action.first + follows, *pair, scene, counted=False)
        return index

    def count_attacks(self, side: int, me: Array, target: Array, outcome: Any, damage: Any) -> None:
        self.ledger.sort(ATTACKS, me, outcome)
        if 1 in (damage >= self.frailest[1 - side]).tobytes():
            self.ledger.add(ONE_BLOW, me, damage >= self.one_blow[target >> self.shift])

    # Reactions

    def those_who_answer(self, event: str, rows: Array) -> Iterator[tuple[Troop, Array]]:
        for troop in self.answering[event]:
            if len(index := (self.troop[rows >> self.shift] == troop.number).nonzero()[0]):
                yield troop, index

    def last_words(self, rows: Array, was: Array, now: Array) -> None:
        if not (self.answering[fight.FALLING] or self.answering[fight.DYING]):
            return
        fallen = rows[(was == 0) & (now != FLED)], rows[now == DEAD]
        for some in self.apart(np.union1d(*fallen)):
            for event, own in zip(_LAST_WORDS, fallen, strict=True):
                speakers = np.intersect1d(some, own, assume_unique=True)
                for troop, index in self.those_who_answer(event, speakers):
                    self.react(troop, event, speakers[index], {})

    def interrupt(self, side: int, event: str, actor: Array, victim: Array, scene: Scene) -> Array:
        """Ask each of a side in turn, but the victim. Returns those who stop it."""
        troops = {troop.number: troop for troop in self.answering[event] if troop.side == side}
        stoppers = []
        for member in self.sides[side].tolist() if troops else ():
            if troop := troops.get(self.troop[member]):
                me = actor & self.mask | self.firsts[member]
                me, *parties = those((me != victim) & self.able[me], me, actor, victim)
                if len(me) and len(stops := self.react(troop, event, me, scene, *parties)):
                    stoppers.append(stops)
                    actor, victim = those(self.whose_in(stops, actor) < 0, actor, victim)
        return joined(stoppers)

    def whose_in(self, some: Array, rows: Array) -> Array:
        """For each row, the one of `some` who is in its fight, or -1."""
        by_fight = np.full(self.count, -1)
        by_fight[some & self.mask] = some
        return by_fight[rows & self.mask]

    def react(self, troop: Troop, event: str, me: Array, outer: Scene, *parties: Array) -> Array:
        """`parties` are the attacker and the victim. Returns those who stop the trigger."""
        trigger = {key: own for key, own in outer.items() if key[0] == TRIGGER}
        stopping, is_stale = [], True
        for action in troop.own.actions:
            if action.after != event:
                continue
            if is_stale:
                me, *parties = those(self.going_on(troop, me, action), me, *parties)
            if not len(me):
                break
            scene, given, is_stale = dict(trigger), None, False
            if event == fight.MY_ATTACK:
                self.present(me, parties[1], scene)
            elif parties and event not in (fight.ENEMYS_TURN, fight.START):
                given = (
                    parties[0] if action.on == ENEMY else parties[1] if "ally" in event else None
                )
            index, target, seen = self.aim(troop, action, me, scene, given)
            if len(index):
                stopping.append(self.begin(troop, action, me[index], scene, target, seen))
                if not (is_stale := action.takes == 0):
                    waiting = np.ones(len(me), bool)
                    waiting[index] = False
                    me, *parties = those(waiting, me, *parties)
        return joined(stopping)


def _listed(troop: Troop) -> tuple[list[Action], Array]:
    """The actions of their turn, and a column of how much of the turn each needs."""
    actions = [action for action in troop.own.actions if not action.after]
    needs = [1 if one.takes == ALL else one.takes if one.takes > 0 else -np.inf for one in actions]
    return actions, np.array(needs, float)[:, None]


def _by_swing(routines: list[tuple[Any, Any]], at: int) -> Iterator[tuple[int, Any]]:
    """The swings that these routines have in that place, each with an index of who makes it."""
    alike: dict[int, list[Any]] = {}
    for routine, index in routines:
        if at < len(routine):
            alike.setdefault(routine[at], []).append(index)
    for swing, parts in alike.items():
        yield swing, joined(parts)
