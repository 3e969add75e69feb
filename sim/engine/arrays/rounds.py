"""The order of play for many fights: waves, rounds and turns. It is `play/referee.py` again.

The fights are not kept in step. Each waits in the queue of the troop whose turn it is, or in that
of the round's end, and the queue that is most worth playing goes next.
"""

from __future__ import annotations

from math import sqrt
from typing import Any

import numpy as np

from sim import progress
from sim.engine import fight, tally
from sim.engine.arrays import score
from sim.engine.arrays.crowd import Troop
from sim.engine.arrays.field import DICE
from sim.engine.arrays.initiative import roll_initiative
from sim.engine.arrays.turns import Turns
from sim.engine.arrays.values import joined, those
from sim.engine.fight import ENDS, STARTS
from sim.engine.game import A, B
from sim.engine.rule import ACTED, ACTING, DOWN, HP, PLACE, ROUND, STANDING, WAITING
from sim.engine.tally import Array

# Of a fight in a queue, by its round. Stragglers count for more, or they would be left to the last.
_WEIGHTS = np.full(300, 1 / 8).cumprod()
_UPKEEP = 2  # steps that take as long as a turn in which nothing happens


class Rounds(Turns):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        kinds, read = self.fight.kinds, self.fight.reads()
        self.places = [
            (w, t) for w, m in enumerate(self.members) for t in range(kinds[m.kind].turns)
        ]
        self.span = len(self.places) + 1  # of one fight in `order`, with the round's end
        self.order = np.repeat(np.arange(self.count) + self.nobody, self.span)
        self.joined = np.zeros(len(self.order) + 1, bool)  # with the place before
        self.placed, self.overtaking = PLACE in read, any(own.overtakes for own in kinds)
        self.ahead = np.zeros(len(self.status), bool)  # who overtakes in the coming round
        # [fight, place]: the rows, and their ranks, that overtaking starts from
        self.rolled = np.zeros((2, self.count * self.overtaking, self.span - 1), np.int64)
        self.at = np.zeros(self.count, np.int64)  # in `order`
        first = len(self.troops)
        # The queues after each troop's. `answers` is A's answers to an enemy's turn, then B's.
        self.fallen, self.dying, self.ending, self.answers, _, self.skipped = range(
            first, first + 6
        )
        self.answerers = {troop.side for troop in self.answering[fight.ENEMYS_TURN]}
        self.has_clocks = any(any(own.clocks) for own in kinds)
        self.asks_who_acted = ACTED in read
        self.timed = self.has_clocks or self.asks_who_acted or ACTING in read
        self.restless = bool((self.judged | self.holding) & {ROUND.name, ACTED, ACTING, PLACE})
        self.lingers = self.timed or self.fight.together or bool(self.fight.conditions)
        out = self.fallen if self.lingers else self.skipped
        self.queue_by_status = np.full((WAITING, self.size + 1), out)
        self.queue_by_status[STANDING] = self.troop
        self.queue_by_status[DOWN, np.array([bool(own.down) for own in kinds])[self.kind]] = (
            self.dying
        )
        queue = np.where(self.group > 1, self.skipped, self.troop)
        queue = queue.astype(np.min_scalar_type(self.skipped))
        queue[self.size] = self.ending
        self.queue_of = self.in_each(queue)
        self.queue = np.full(self.count, self.skipped, queue.dtype)  # of each fight
        self.lengths, self.weight = np.zeros(self.skipped), np.ones(self.count)
        self.ticking = np.zeros(self.count, np.int64)  # whose turn the clocks are counting
        self.recorded = np.zeros(self.count, np.int64)  # rounds whose hit points are counted

    def stood(self, rows: Array) -> None:
        self.queue_of[rows] = self.queue_by_status[self.status[rows], rows >> self.shift]

    def end_early(self, fights: Array) -> None:
        self.at[fights] = (fights + 1) * self.span - 2

    def play(self, max_rounds: int) -> None:
        self.max_rounds = max_rounds
        self.begin_wave(np.arange(self.count))
        # A queue waits until it is longer if its turns take many steps, or if it fills quickly.
        steps, visits, traffic = ([start] * self.skipped for start in (_UPKEEP, 1, self.count))
        urgency = np.full(self.skipped, 1 / _UPKEEP / sqrt(self.count))
        while self.lengths[which := int((self.lengths * urgency).argmax())]:
            progress.heed()
            before = self.steps
            fights = (self.queue == which).nonzero()[0]  # in order, which the cache likes
            self.lengths[which] = 0
            if which == self.ending:
                self.queue[fights] = self.skipped
                self.end_round(fights)
            elif which >= self.answers:
                self.ask_side(which - self.answers, fight.ENEMYS_TURN, fights)
                self.pass_turn(fights)
                self.move_on(fights)
            else:
                self.take_place(which, self.order[self.at[fights]], fights)
                if which < self.fallen and (other := 1 - self.troops[which].side) in self.answerers:
                    self.enqueue(fights, np.full(len(fights), self.answers + other))
                else:
                    self.move_on(fights)
            steps[which] += self.steps - before + _UPKEEP
            visits[which] += 1
            traffic[which] += len(fights)
            urgency[which] = visits[which] / steps[which] / sqrt(traffic[which])
        self.bound.clear()  # which would keep every column until the next collection
        score.count_fights(self, self.was_down, self.recorded)

    def move_on(self, fights: Array) -> None:
        """Queue each at the next place in its order."""
        at = self.at[fights] + 1
        if self.fight.together:
            at = self.tie(fights, at)
        rows = self.order[at]
        queue = self.queue_of[rows]
        if self.fight.together:
            queue = np.where(self.free[rows], self.troop[rows >> self.shift], queue)
        index = (queue == self.skipped).nonzero()[0]
        while len(index):
            at[index] = later = at[index] + 1
            queue[index] = own = self.queue_of[self.order[later]]
            index = index[(own == self.skipped).nonzero()[0]]
        self.at[fights] = at
        self.enqueue(fights, queue)

    def enqueue(self, fights: Array, queues: Array) -> None:
        self.queue[fights] = queues
        self.lengths += np.bincount(queues, self.weight[fights], self.skipped)

    def tie(self, fights: Array, at: Array) -> Array:
        """Part those who have acted together, and free the next who will."""
        parted = fights[self.tied[fights] & ~self.joined[at]]
        self.tied[parted], self.free[self.here(parted)] = False, False
        self.decide(parted)
        at = self.at[fights] + 1
        index = (~self.joined[at] & self.joined[at + 1]).nonzero()[0]
        self.tied[fights[index]], later = True, at[index]
        while len(later):
            self.free[self.order[later]] = self.status[self.order[later]] == STANDING
            later = later[self.joined[later + 1]] + 1
        return at

    def begin_wave(self, fights: Array) -> None:
        self.over[fights], self.round[fights] = False, 1
        score.count_waves(self, fights, tally.REACHED)
        if self.wave[fights].max() > 1 or self.starts_out():
            self.settle_everyone(fights)
        starting = self.answering[fight.START]
        first = np.full(len(fights), self.fight.first or A)
        if self.fight.first is None and len({troop.side for troop in starting}) == 2:
            first = self.pools.lots(len(fights)) & 1
            tossed = np.isin(self.wave[fights], [troop.group for troop in starting])
            self.ledger.add(DICE, fights, tossed)
        for later in (0, 1) if starting else ():
            for side in (A, B):
                self.ask_side(side, fight.START, fights[first == side ^ later])
        self.begin_round(fights, rolls=True)

    def starts_out(self) -> bool:
        """Whether anyone is out before the fight begins, when all the fights are alike."""
        rows = self.here(np.arange(1))
        rules = self.by_rule("status", rows)
        return any(self.ask(rule, rows[index], rows[index], {}).any() for rule, index in rules)

    def ask_side(self, side: int, event: str, fights: Array) -> None:
        nobody = fights[~self.over[fights]] + self.nobody
        self.interrupt(side, event, nobody, nobody, {})

    def settle_everyone(self, fights: Array) -> None:
        self.unsettle(fights)
        self.settle()

    def begin_round(self, fights: Array, rolls: bool) -> None:
        over = self.over[fights]
        if len(ended := fights[over]):
            self.end_wave(ended)
        fights = fights[~over & (self.rounds[fights] < self.max_rounds)]
        if not len(fights):
            return
        if rolls:
            self.line_up(fights, *roll_initiative(self, fights, self.places), for_good=True)
        if self.overtaking:
            self.overtake(fights)
        self.rounds[fights] = rounds = self.rounds[fights] + 1
        self.weight[fights] = _WEIGHTS.take(rounds, mode="clip")
        self.at[fights] = fights * self.span - 1
        self.pass_turn(fights)
        self.move_on(fights)

    def line_up(self, fights: Array, order: Array, ties: Array, for_good: bool) -> None:
        self.order.reshape(-1, self.span)[fights, :-1] = order
        if self.fight.together:
            self.joined[:-1].reshape(-1, self.span)[fights, 1:-1] = ties
        if self.placed or self.overtaking:
            ranks = np.ones(order.shape, np.int64)
            ranks[:, 1:] = ~ties
            ranks = (ranks * self.are_here(order)).cumsum(axis=1)
            # Of several turns, the first counts.
            self.place[order.ravel()[::-1]] = ranks.ravel()[::-1]
            if self.overtaking and for_good:
                self.rolled[:, fights] = order, ranks

    def overtake(self, fights: Array) -> None:
        order, ranks = self.rolled[:, fights]
        ranks = ranks + self.span * ~self.ahead[order]
        self.ahead[order] = False
        moved = ranks.argsort(axis=1, kind="stable")
        order, ranks = (np.take_along_axis(own, moved, axis=1) for own in (order, ranks))
        self.line_up(fights, order, ranks[:, 1:] == ranks[:, :-1], self.fight.stays_ahead)

    def take_place(self, queue: int, me: Array, fights: Array) -> None:
        troop = self.troops[queue] if queue < self.fallen else None  # else they are of any kind
        if self.fight.conditions:
            there = me if troop and not self.fight.together else me[self.status[me] <= DOWN]
            self.turns[there] += 1
        if self.timed:
            self.acting[me] = True
            self.tick(me, STARTS)
        if troop:
            self.take_turn(troop, self.still_up(me) if self.has_clocks else me)
        elif queue == self.dying:
            down = me[(self.status[me] == DOWN) & ~self.over[fights]]
            for rule, index in self.by_rule("down", down):
                self.do(rule, own := down[index], own, {})
            self.judge_again(down)
            self.settle()
        if self.timed:
            self.acting[me] = False
            self.tick(me, ENDS)
            if troop and self.asks_who_acted:
                self.acted[me] = True
        self.pass_turn(fights)

    def still_up(self, me: Array) -> Array:
        if not self.fight.together:
            return those(self.able[me], me)[0]
        return me[((self.status[me] == STANDING) | self.free[me]) & ~self.over[me & self.mask]]

    def tick(self, me: Array, when: int) -> None:
        if (burden := self.burdens[when]) is not None and len(rows := me[burden[me].nonzero()[0]]):
            rows = rows[~self.over[rows & self.mask]]
            for rule, index in self.by_rule(when, rows):
                self.do(rule, own := rows[index], own, {})
        if self.burdens[when + 1] is not None:
            fights = me & self.mask
            if len(rows := self.burdened(when + 1, fights)):
                self.ticking[fights], rows = me, rows[~self.over[rows & self.mask]]
            for rule, index in self.by_rule(when + 1, rows):
                self.do(rule, own := rows[index], self.ticking[own & self.mask], {})
        self.crowded = True
        self.settle()

    def take_turn(self, troop: Troop, me: Array) -> None:
        if not len(me):
            return
        target = self.picked(troop, me)
        scene: dict[Any, Any] = {}
        (count,) = self.do(troop.own.turn, me, target, scene)
        is_simple = not (self.settle() or self.fight.together or np.ndim(count))
        if is_simple and (habit := troop.own.habit(count)):
            self.begin(troop, habit, me, scene, target)
        else:
            if troop.targeting != fight.ENGAGED or self.has_ranks:  # else they keep to one anyway
                self.present(me, target, scene)
            self.choose(troop, me, count, scene)
        if troop.own.turn_end and len(me := self.still_up(me)):
            self.do(troop.own.turn_end, me, me, {})
            self.settle()

    def pass_turn(self, fights: Array) -> None:
        brief, self.brief = self.brief, {}
        for name, lots in brief.items():
            self.start_again(name, joined(lots))
        if self.restless:
            self.settle_everyone(fights[~self.over[fights]])
        elif brief:
            self.crowded = True
            self.settle()

    def react_in_order(self, fights: Array) -> None:
        asked = np.zeros(len(self.status), bool)
        for rows in self.order.reshape(-1, self.span)[fights, :-1].T:
            rows = rows[~asked[rows] & ~self.over[fights]]
            asked[rows] = True
            for troop, index in self.those_who_answer(fight.LAST_TURN, rows):
                self.react(troop, fight.LAST_TURN, rows[index], {})

    def end_round(self, fights: Array) -> None:
        if self.answering[fight.LAST_TURN]:
            self.react_in_order(fights)
        going = fights[~self.over[fights]]
        if self.overtaking:
            rows = self.here(going)
            for rule, index in self.by_rule("overtakes", rows):
                own = rows[index]
                self.ahead[own] = self.ask(rule, own, own, {}) & (self.status[own] == STANDING)
        if any(own.round_end for own in self.fight.kinds):
            rows = self.here(going)
            self.do_at_once("round_end", rows[self.status[rows] == STANDING])
        self.round[going] += 1
        if self.asks_who_acted:
            self.acted[self.here(going)] = False
        if self.restless:
            self.settle_everyone(going)
        else:
            self.crowded = True
            self.settle()
        if len(self.groups) == 2:
            fights = fights[~self.over[fights]]  # the rest are counted as they ended
        going = fights[self.rounds[fights] < self.max_rounds]
        self.recorded[going] = rounds = self.rounds[going]
        score.count_health(self, going, rounds)
        self.begin_round(fights, rolls=self.fight.each_round)

    def end_wave(self, fights: Array) -> None:
        going = (self.wave[fights] < len(self.groups) - 1) & (self.left[A][fights] > 0)
        fights = fights[going]
        score.count_waves(self, fights, tally.LEFT)
        for wave in np.unique(self.wave[fights]).tolist()[::-1]:
            self.rest(own := fights[self.wave[fights] == wave], wave + 1)
            self.queue_of[self.rows(own, self.groups[wave])] = self.skipped
            for rows in self.rows(own, self.groups[wave + 1]):
                self.status[rows] = STANDING
                self.join(rows)
                self.stood(rows)
        if len(fights):
            self.begin_wave(fights)

    def rest(self, fights: Array, wave: int) -> None:
        self.wave[fights], self.tied[fights] = wave, False
        party = self.rows(fights, self.sides[A])
        rows = party.ravel()
        self.acted[rows] = self.free[rows] = self.ahead[rows] = self.place[rows] = False
        for name, state in self.declared.items():
            if state.lasts != "fight":
                self.start_again(name, rows)
        rows = rows[self.status[rows] == STANDING]
        most, hp = self.max_hp[rows >> self.shift], self.hp[rows]
        self.change(HP, rows, np.minimum(hp + self.fight.regained(most), most), hp)
        self.resting = True
        for name in self.fight.groups[wave].rests:
            for member, rows in enumerate(party):
                rule = dict(self.fight.kinds[self.kind[member]].rests).get(name)
                if rule and len(rows := rows[self.status[rows] <= DOWN]):
                    self.do(rule, rows, rows, {})
                    self.judge_again(rows)
        self.resting = False
