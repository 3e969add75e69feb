"""Making the changes of rules in many fights, counting them, and noting what they unsettle."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sim.engine import rule as facts
from sim.engine import tally
from sim.engine.arrays.columns import Scene, StateColumns
from sim.engine.arrays.ledger import Ledger
from sim.engine.arrays.pools import Pools
from sim.engine.arrays.values import (
    BOOL,
    BYTE,
    INT,
    Mixed,
    taken,
)
from sim.engine.fight import Fight
from sim.engine.lottery import operand
from sim.engine.rule import HP, ME, SPARED, TARGET, Fact, Results, Rule, source_of
from sim.engine.tally import Array, Tally

DICE, GAINED, ATTACKS, ONE_BLOW, ASIDE = "dice", "gained", "attacks", "one blow", "aside"  # counts
OF_OTHERS = facts.ALLIES, facts.ENEMIES, facts.BEHIND
UNASKED = 2
_ZERO = operand(0)


def is_anothers(fact: Fact) -> bool:
    """Whether a change to someone else can change it."""
    return fact.owner != ME or fact.name in OF_OTHERS


def facts_read(rules: Iterable[Rule | None]) -> set[Fact]:
    """With the states that say who a condition's source is."""
    found = set()
    for fact in (fact for rule in rules if rule for fact in rule.reads):
        found.add(fact)
        while "/" in fact.owner:
            bearer, _, condition = fact.owner.rpartition("/")
            found.add(fact := Fact(bearer, source_of(condition)))
    return found


class Field(StateColumns):
    def __init__(self, fight: Fight, count: int, pools: Pools, counts: Tally) -> None:
        super().__init__(fight, count, pools)
        assert counts.detail
        self.counts, self.detail = counts, counts.detail
        self.ledger = Ledger(self.size + 1, self.shift)  # also holds each deed's measures
        self.reached = {name: np.zeros(count, INT) for name in counts.milestones}
        self.resting, self.changes = False, 0

        # What must be looked at again, and who has conditions for a rule to look at.
        self.judged = {fact.name for fact in facts_read(own.status for own in fight.kinds)}
        holding = facts_read(own.lapse for own in fight.kinds)
        self.holding = {fact.name for fact in holding}
        self.holding_others = {fact.name for fact in holding if is_anothers(fact)}
        safe = [own.safe_above for own in fight.kinds]
        self.safe_above = None if None in safe else operand(max(filter(None, safe), default=0))
        self.unjudged: list[Array] = []
        self.unheld: list[Array] = []  # their own conditions
        self.shaken: list[Array] = []  # those of everyone in their fights
        self.hindering: set[str] = set()  # the states that decide whether they can act
        self.willing = np.full(len(self.status), UNASKED, BYTE)  # or whether they can
        self.brief: dict[str, list[Array]] = {}  # to start again as the turn ends
        self.burdens: list[Array | None] = []  # for each clock, then for lapses
        self.laden: list[Array] = []  # likewise, the fights in which anyone may have one
        self.weighs_on: dict[str, list[int]] = {name: [] for name in fight.conditions}
        for rules in zip(*((*own.clocks, own.lapse) for own in fight.kinds), strict=True):
            self.burdens.append(np.zeros(len(self.status), BYTE) if any(rules) else None)
            self.laden.append(np.zeros(count, bool))
            for name in {fact.name for rule in rules if rule for fact in rule.writes}:
                self.weighs_on.get(name, []).append(len(self.laden) - 1)
        self.watched = {HP, *self.judged, *self.holding, *fight.conditions}
        states = [state for own in fight.kinds for state in own.state]
        self.watched |= {state.name for state in states if state.milestone}
        self.are_brief = {state.name for state in states if state.lasts == "turn"}

    # Changing. Several of the rows may be in one fight, unless they remember something.

    def do(
        self, rule: Rule, me: Array, target: Array, scene: Scene, deed: str = ""
    ) -> Sequence[Any]:
        if rule.certain is not None:
            return rule.certain
        results = self.thrown(rule, me, target, scene)
        self.apply(rule, results, me, target, scene, deed)
        return results.values

    def do_at_once(self, step: str, rows: Array) -> None:
        """Each reads the fights from before them all."""
        steps = [(rule, rows[index]) for rule, index in self.by_rule(step, rows)]
        for rule, own, results in [(r, own, self.thrown(r, own, own, {})) for r, own in steps]:
            self.apply(rule, results, own, own, {}, "")

    def apply(
        self,
        rule: Rule,
        results: Results,
        me: Array,
        target: Array,
        scene: Scene,
        deed: str,
        attacks: bool = False,
    ) -> None:
        self.ledger.add(DICE, me, results.dice)
        dealers = [
            me if wound.dealer == ME else self.whose(wound.dealer)(me, target)
            for wound in rule.wounds
        ]
        changes = []
        for fact, new in zip(rule.writes, results.written):  # noqa: B905
            if new is None:
                continue
            owner, name = fact
            rows = me if owner == ME else target
            if owner in facts.MEMORY:
                self.remember(fact, me & self.mask, new, scene)
            elif name == SPARED:
                changes += [(SPARED, rows, new, _ZERO)] if np.count_nonzero(new) else []
            elif name not in self.watched and (attacks or (TARGET, name) not in rule.writes):
                self.store(name, rows, new)
                if name in self.are_brief:
                    self.brief.setdefault(name, []).append(rows)
            elif type(old := self.state[name][rows]) is Mixed or type(new) is Mixed:
                changes.append((name, rows, new, old))
            elif len(index := (new != old).nonzero()[0]):
                changes.append((name, rows[index], taken(new, index), old[index]))
                if name == HP:
                    self.count_healing(me[index], *changes[-1][1:], deed)
        for change in changes:
            self.change(*change)
        for wound, dealer, damage in zip(rule.wounds, dealers, results.damage):  # noqa: B905
            victim = me if wound.victim == ME else target
            if not damage.ndim:
                damage = damage.repeat(len(me))
            if wound.block or wound.victim != TARGET:  # not an attack's, so mostly 0
                if not len(index := damage.nonzero()[0]):
                    continue
                victim, dealer, damage = victim[index], dealer[index], damage[index]
                harm = damage * (self.side[dealer >> self.shift] != self.side[victim >> self.shift])
            else:
                harm = damage
            self.hurt(victim, damage)
            self.ledger.add((wound.block or deed, tally.HARM), dealer, harm)
            if not attacks or wound.victim == ME:
                self.ledger.add(ASIDE, dealer, harm)

    def hurt(self, rows: Array, damage: Array) -> None:
        self.hp[rows] = left = self.hp[rows] - damage
        if self.safe_above is None or HP in self.holding:
            self.touched(HP, rows)
        elif len(index := (left <= self.safe_above).nonzero()[0]):
            self.unjudged.append(rows[index])

    def change(self, name: str, rows: Array, new: Any, old: Any) -> None:
        if name in (HP, SPARED):
            more = np.subtract(new, old)
            self.hp[rows] += more
            self.ledger.add(GAINED, rows, more)
            return self.touched(HP, rows)
        self.store(name, rows, new)
        if name in self.weighs_on:
            self.weigh(name, rows, new, old)
        elif name in self.are_brief:
            self.brief.setdefault(name, []).append(rows)
        if self.reached:
            self.count_milestones(name, rows, new, old)
        return self.touched(name, rows)

    def weigh(self, name: str, rows: Array, new: Any, old: Array) -> None:
        """Count a condition's change. Turns under it are those at its end less those before."""
        now, before = np.asarray(new, BOOL), np.asarray(old, BOOL)
        deed, turns = tally.of_condition(name), self.turns[rows]
        if 1 in now.tobytes():
            less = before.view(BYTE) - now.view(BYTE)
            turns = turns * less
            self.ledger.add((deed, tally.USES), rows, now > before)
            for which in self.weighs_on[name]:
                self.laden[which][rows & self.mask] = True
        elif 0 in (less := before.view(BYTE)).tobytes():
            turns = turns * less
        for which in self.weighs_on[name]:
            self.burdens[which][rows] -= less  # type: ignore[index]
        self.ledger.add((deed, tally.UNDER), rows, turns)

    def start_again(self, name: str, rows: Array) -> None:
        start = self.starts[name][rows >> self.shift]
        if name in self.weighs_on:
            self.weigh(name, rows, start, self.state[name][rows])
        self.store(name, rows, start)
        self.touched(name, rows)

    def touched(self, name: str, rows: Array) -> None:
        if name in self.judged:
            self.unjudged.append(rows)
        if name in self.hindering:
            self.willing[rows] = UNASKED
        self.loosened(name, rows)
        self.changes += 1

    def loosened(self, name: str, rows: Array) -> None:
        if name in self.holding_others:
            self.shaken.append(rows)
        elif name in self.holding and len(index := self.burdens[-1][rows].nonzero()[0]):  # type: ignore[index]
            self.unheld.append(rows[index])

    # Counting

    def count_healing(self, by: Array, rows: Array, new: Array, old: Array, deed: str) -> None:
        healed = np.maximum(np.maximum(new, 0) - np.maximum(old, 0), 0)
        healed *= self.side[by >> self.shift] == self.side[rows >> self.shift]
        if not self.resting:
            self.ledger.add((deed, tally.HEALED), by, healed)

    def count_milestones(self, name: str, rows: Array, new: Array, old: Array) -> None:
        for troop in self.troops:
            for state in troop.own.state:
                if state.name == name and state.milestone:
                    column, past = state.milestone
                    own = self.troop[rows >> self.shift] == troop.number
                    fights = rows[own & (new > past) & (old <= past)] & self.mask
                    reached = self.reached[f"{column}_{'ab'[troop.side]}"]
                    fights = fights[reached[fights] == 0]
                    reached[fights] = np.maximum(self.rounds[fights], 1)
