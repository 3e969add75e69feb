"""Fights played with real dice: the slow, plain way that the kernels must agree with."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.engine import rule as facts
from sim.engine import tally
from sim.engine.fight import Fight
from sim.engine.game import A, B, Ending, Outcome
from sim.engine.play import referee
from sim.engine.play.field import WAVE, Field, Lineup, Order, Place, ranked
from sim.engine.roll import RealDice
from sim.engine.rule import (
    DEAD,
    DOWN,
    FLED,
    HP,
    NUMBER,
    SPARED,
    STATUS,
    WAITING,
    Fact,
    Result,
    Rule,
)
from sim.engine.tally import Detail, Tally


def play(fight: Fight, max_rounds: int, fights: int, seed: int = 0) -> Tally:
    """Tally fights played one die at a time."""
    counts, roll, lineup = Tally.empty(fight, max_rounds), RealDice(seed), Lineup(fight)
    for number in range(fights):
        field = RealField(lineup, roll, max_rounds, counts, number % tally.BATCHES)
        field.count(field.play())
    return counts.trimmed()


class RealField(Field):
    """It keeps true values, and counts what happens into one batch of a tally."""

    def __init__(
        self, lineup: Lineup, roll: RealDice, max_rounds: int, counts: Tally, batch: int
    ) -> None:
        super().__init__(lineup, roll)
        assert counts.detail
        self.max_rounds, self.counts, self.batch = max_rounds, counts, batch
        self.detail: Detail = counts.detail
        self.events, self.members = counts.events[batch], self.detail.members[batch]
        self.names = [""] * len(lineup.members)
        self.rounds, self.resting, self.dice = 0, False, roll
        self.settled: dict[Any, Any] | None = None  # the notes when they were last judged
        self.was_down: set[int] = set()
        self.milestones: dict[str, int] = {}
        self.health = {0: self.hp_left()}
        roll._thrown = 0

    def play(self) -> Ending | None:
        self.then((referee.begin_wave,))
        while self.todo:
            step, *args = self.todo.pop()
            step(self, *args)
        sides = [[w for w, m in enumerate(self.lineup.members) if m.side == s] for s in (A, B)]
        lost = [all(self[who, STATUS] in (DOWN, DEAD, FLED) for who in own) for own in sides]
        if lost[A] == lost[B]:
            return Ending(None) if lost[A] else None
        return Ending(int(lost[A]), all(self[who, STATUS] == DEAD for who in sides[lost[B]]))

    # What the referee asks

    def thrown(self, rule: Rule, me: int, target: int) -> Result:
        who = self.names[me], self.names[target]
        return rule.throw(self.roll, lambda fact: self.read(fact, me, target), who)

    def ask(self, rule: Rule, me: int, target: int) -> Any:
        return rule.asked(tuple([self.read(fact, me, target) for fact in rule.reads]))

    def do(self, rule: Rule, me: int, target: int, deed: str = "") -> tuple[Any, ...]:
        result = self.thrown(rule, me, target)
        self.apply(rule, result, me, target, deed)
        return result.values

    def do_at_once(self, steps: Sequence[tuple[Rule, int]]) -> None:
        for rule, who, result in [(rule, who, self.thrown(rule, who, who)) for rule, who in steps]:
            self.apply(rule, result, who, who, "")

    def strike(self, swing: int, me: int, target: int, deed: str, counted: bool) -> tuple[Any, ...]:
        rule, other = self.own[me].swings[swing].rule, self.own[target]
        result = self.thrown(rule, me, target)
        if result.values and counted:
            own = self.events[self.side(me) * tally.PER_SIDE :]
            own[Outcome(result.values[0])] += 1
            own[tally.ONE_BLOW] += result.damage[0] >= other.one_blow
        self.apply(rule, result, me, target, deed, attacks=True)
        return result.values[1:]

    def rank(self, places: Sequence[Place]) -> Order:
        def thrown(place: Place, breaks_a_tie: bool) -> Any:
            who, own = place[0], self.own[place[0]]
            self[NUMBER] = place[1] + 1
            return self.thrown(own.tiebreak if breaks_a_tie else own.initiative, who, who).values[0]

        if self.rounds == self.max_rounds:  # no round follows
            return ()
        order = ranked(self.roll, places, thrown, self.lineup.keeps_ties)
        self[NUMBER] = 0
        self.witness("order", order)
        return order

    def coin(self) -> int:
        return self.roll.dice(1, 2) - 1

    def shuffled(self, members: list[int]) -> list[int]:
        return sorted(members, key=lambda _: self.dice._random())

    def begin_round(self) -> bool:
        if allowed := self.rounds < self.max_rounds:
            self.rounds += 1
            self.witness("round")
        return allowed

    def unsettled(self) -> bool:
        if changed := self.notes != self.settled:
            self.settled = dict(self.notes)
        return changed

    def end_round(self) -> None:
        self.health.setdefault(self.rounds, self.hp_left())

    # Changes

    def apply(
        self, rule: Rule, result: Result, me: int, target: int, deed: str, attacks: bool = False
    ) -> None:
        dealers = [self.member(wound.dealer, me, target) for wound in rule.wounds]
        changes, lost = [], {me: 0, target: 0}
        for owner, name, adds, amount in result.changes:
            who = me if owner == facts.ME else target
            if owner in facts.MEMORY:
                self[Fact(owner, name)] = amount
            elif name == SPARED:
                lost[who] -= amount
            elif (value := self[who, name] + amount if adds else amount) != self[who, name]:
                changes.append((who, name, value))
        for who, name, value in changes:
            self.change(who, name, value, me, deed)
        for wound, dealer, damage in zip(rule.wounds, dealers, result.damage, strict=False):
            victim = me if wound.victim == facts.ME else target
            lost[victim] += damage
            self.members[victim, tally.TAKEN] += damage
            if self.side(dealer) != self.side(victim):
                self.members[dealer, tally.DEALT] += damage
                own = self.events[self.side(dealer) * tally.PER_SIDE :]
                own[tally.DAMAGE] += damage
                own[tally.ASIDE] += 0 if attacks and victim != me else damage
                self.credit(dealer, wound.block or deed, tally.HARM, damage)
        for who, amount in lost.items():
            if amount:
                self.change(who, HP, self[who, HP] - amount, me, deed)

    def change(self, who: int, name: str, value: Any, by: int, deed: str) -> None:
        state, was = self.lineup.states[who, name], self[who, name]
        if name == HP:
            value = min(value, state.most)
            if (healed := max(value, 0) - max(was, 0)) > 0 and self.side(by) == self.side(who):
                self.members[by, tally.HEALING] += healed * (not self.resting)
                self.credit(by, deed, tally.HEALED, healed)
        elif state.thresholds is not None:
            value = min(max(value, state.least), state.most)
        if state.milestone and value > state.milestone[1] >= was:
            self.milestones.setdefault(f"{state.milestone[0]}_{'ab'[self.side(who)]}", self.rounds)
        if name in self.fight.conditions and value and not was:
            self.credit(who, tally.of_condition(name), tally.USES, 1)
        self[who, name] = value
        self.witness("changes", who, name, was)

    # Counting

    def credit(self, who: int, deed: str, measure: int, amount: int) -> None:
        if deed:
            self.detail.deed(deed)[self.batch, self.lineup.members[who].kind, measure] += amount

    def witness(self, event: str, *who: Any) -> None:
        if event == "falls" and self[who[0], STATUS] != FLED:
            self.was_down.add(who[0])
        elif event == "acts":
            self.credit(who[0], who[1].name, tally.USES, 1)
        elif event == "place" and self[who[0], STATUS] <= DOWN:
            for name in self.fight.conditions:
                self.credit(who[0], tally.of_condition(name), tally.UNDER, bool(self[who[0], name]))
        elif event == "wave":
            self.resting = False
            self.detail.waves[self.batch, self[WAVE] - 1, tally.REACHED] += 1
        elif event == "wave ends":
            self.resting = True
            self.end_round()

            if self[WAVE] < len(self.fight.groups) - 1 and self.standing(A):
                self.count_wave()

    def count_wave(self) -> None:
        own = self.detail.waves[self.batch, self[WAVE] - 1]
        own[tally.LOST] += not self.standing(A)
        own[tally.LEFT] += self.hp_left()[A]
        for who, kind in enumerate(self.fight.groups[A].members):
            for name, start, *_ in self.fight.kinds[kind].state:
                if name in self.detail.moved and not isinstance(self[who, name], str):
                    self.detail.moved[name][self.batch, self[WAVE] - 1] += self[who, name] - start

    def left_to(self, who: int) -> int:
        return self[who, HP] if self[who, STATUS] in (0, WAITING) else 0

    def hp_left(self) -> list[int]:
        members = self.lineup.members
        return [sum(self.left_to(w) for w, m in enumerate(members) if m.side == s) for s in (A, B)]

    def count(self, ending: Ending | None) -> None:
        counts, detail, batch = self.counts, self.detail, self.batch
        rounds, left = max(self.rounds, 1), self.hp_left()
        fallen = np.zeros((2, 2), int)
        for who, member in enumerate(self.lineup.members):
            status = self[who, STATUS]
            own = who in self.was_down, status == DEAD, self.left_to(who), status == FLED
            self.members[who, [tally.DOWN, tally.DEAD, tally.HP_LEFT, tally.FLED]] += own
            fallen[member.side] += own[:2]
        detail.down[[A, B], fallen[:, 0]] += 1
        detail.dead[[A, B], fallen[:, 1]] += 1
        self.count_wave()
        self.events[[tally.DICE, tally.ROUNDS]] += self.roll._thrown, rounds
        detail.fights[batch] += 1
        detail.health[batch, :, :rounds] += np.transpose([self.health[r] for r in range(rounds)])
        detail.health[batch, :, rounds:] += np.transpose([left])
        counts.ends[tally.end_row(ending) if ending else tally.STALEMATE, rounds - 1] += 1
        if ending and ending.winner is not None:
            counts.health_left[ending.winner] += (
                left[ending.winner] + self.fight.reserve()[ending.winner]
            )
        for name, round_ in self.milestones.items():
            counts.milestones[name] += (1, round_)
