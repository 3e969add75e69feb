"""The state of many fights: what rules read of it, and making and counting their changes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from sim import limits
from sim.engine import rule as facts
from sim.engine import tally
from sim.engine.arrays.crowd import Crowd
from sim.engine.arrays.ledger import Ledger
from sim.engine.arrays.pools import Pools
from sim.engine.arrays.values import BOOL, INT, Mixed, array_of, stored, taken
from sim.engine.fight import Fight
from sim.engine.lottery import operand
from sim.engine.rule import HP, ME, SPARED, STATUS, TARGET, Fact, Results, Rule, source_of
from sim.engine.tally import Array, Tally
from sim.errors import RuleError

Scene = dict[Any, Any]  # what the steps of a turn or a reaction remember, each by fight
DICE, GAINED, ATTACKS, ONE_BLOW, ASIDE = "dice", "gained", "attacks", "one blow", "aside"  # counts
_ZERO = operand(0)
_TOO_LARGE = (
    f"grows past the limit of {limits.NUMBER:,}. Hold it within bounds, with min(...) where it "
    "changes or with `most` where it is declared."
)


class Field(Crowd):
    def __init__(self, fight: Fight, count: int, pools: Pools, counts: Tally) -> None:
        super().__init__(fight, count)
        assert counts.detail
        self.pools, self.counts, self.detail = pools, counts, counts.detail
        self.declared = {state.name: state for own in fight.kinds for state in own.state}
        owns = [{state.name: state.start for state in own.state} for own in fight.kinds]
        self.starts = {
            name: array_of([owns[kind].get(name, state.start) for kind in self.kind])
            for name, state in self.declared.items()
        }
        everyone = np.tile(np.arange(self.width), count)
        self.state = {name: taken(starts, everyone) for name, starts in self.starts.items()}
        self.hp: Array = self.state[HP]
        self.round, self.rounds = np.ones(count, INT), np.zeros(count, INT)
        self.mover = np.full(count, -1)  # whose turn it is
        self.acted, self.place = np.zeros(len(everyone), bool), np.zeros(len(everyone), INT)

        self.ledger = Ledger(self.width)  # also holds each deed's measures
        self.reached = {name: np.zeros(count, INT) for name in counts.milestones}
        self.resting, self.steps = False, 0

        # What must be looked at again, and who has conditions for a rule to look at.
        self.judged = {fact.name for own in fight.kinds for fact in own.status.reads}
        lapses = [own.lapse for own in fight.kinds if own.lapse]
        self.holding = {fact.name for rule in lapses for fact in rule.reads}
        safe = [own.safe_above for own in fight.kinds]
        self.safe_above = None if None in safe else operand(max(filter(None, safe), default=0))
        self.unjudged: list[Array] = []
        self.unheld: list[Array] = []
        self.brief: list[tuple[str, Array]] = []
        self.burdens: list[Array | None] = []  # for each clock, then for lapses
        self.weighs_on: dict[str, list[Array]] = {name: [] for name in fight.conditions}
        for rules in zip(*((*own.clocks, own.lapse) for own in fight.kinds), strict=True):
            self.burdens.append(np.zeros(len(everyone), np.int8) if any(rules) else None)
            for name in {fact.name for rule in rules if rule for fact in rule.writes}:
                self.weighs_on.get(name, []).append(self.burdens[-1])  # type: ignore[arg-type]

    # Reading

    def whose(self, owner: str, me: Array, target: Array) -> Array:
        if owner == ME:
            return me
        if owner == TARGET:
            return target
        bearer, _, condition = owner.rpartition("/")
        if not bearer:
            return (me & ~self.mask) + int(owner)
        rows = self.whose(bearer, me, target)
        return (rows & ~self.mask) + self.state[source_of(condition)][rows]

    def read(self, fact: Fact, me: Array, target: Array, scene: Scene) -> Any:
        owner, name = fact
        if owner == facts.FIGHT or owner in facts.MEMORY:
            column = self.round if fact == facts.ROUND else scene.get(fact, _ZERO)
            return taken(column, me >> self.shift) if np.ndim(column) else column
        rows = self.whose(owner, me, target)
        if name in self.state:
            return taken(self.state[name], rows)
        if name == facts.KIND:
            return self.kind[rows & self.mask]
        if name == facts.ID:
            return rows & self.mask
        if name == STATUS:
            return self.status[rows].astype(INT)
        if name == facts.ALLIES:
            return self.standing[self.team(rows)] - (self.status[rows] == 0)
        if name == facts.ENEMIES:
            return self.standing[self.team(rows) ^ 1]
        if name == facts.BEHIND:
            return self.behind[rows] if self.has_ranks else np.False_
        if name == facts.PLACE:
            return self.place[rows]
        if name == facts.ACTING:
            return self.mover[rows >> self.shift] == rows
        return self.acted[rows] if name == facts.ACTED else self.side_size[rows & self.mask]

    def thrown(self, rule: Rule, me: Array, target: Array, scene: Scene) -> Results:
        def read(fact: Fact) -> Any:
            owner, name = fact
            if type(column := self.state.get(name)) is np.ndarray and owner in (ME, TARGET):
                return column[me if owner == ME else target]
            return self.read(fact, me, target, scene)

        self.steps += 1
        return rule.many(read, len(me), self.pools)

    def ask(self, rule: Rule, me: Array, target: Array, scene: Scene) -> Array:
        if rule.certain:
            return np.full(len(me), array_of(rule.certain)[0])
        value = self.thrown(rule, me, target, scene).values[0]
        return value if value.ndim else np.full(len(me), value)

    # Changing. Several of the rows may be in one fight, unless they remember something.

    def do(
        self, rule: Rule, me: Array, target: Array, scene: Scene, deed: str = ""
    ) -> Sequence[Any]:
        if rule.certain is not None:
            return rule.certain
        results = self.thrown(rule, me, target, scene)
        self.apply(rule, results, me, target, scene, deed)
        return results.values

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
        dealers = [self.whose(wound.dealer, me, target) for wound in rule.wounds]
        changes = []
        for fact, new in zip(rule.writes, results.written, strict=True):
            if new is None:
                continue
            rows = me if fact.owner == ME else target
            if fact.owner in facts.MEMORY:
                column = scene[fact] if fact in scene else np.zeros(self.count, bool)
                scene[fact] = stored(column, me >> self.shift, new)
            elif fact.name == SPARED:
                changes += [(SPARED, rows, new, _ZERO)] if np.count_nonzero(new) else []
            else:
                old = taken(self.state[fact.name], rows)
                if Mixed in (type(old), type(new)):
                    changes.append((fact.name, rows, new, old))
                elif len(index := (new != old).nonzero()[0]):
                    changes.append((fact.name, rows[index], taken(new, index), old[index]))
                    if fact.name == HP:
                        self.count_healing(me[index], *changes[-1][1:], deed)
        for name, rows, new, old in changes:
            self.change(name, rows, new, old)
        for wound, dealer, damage in zip(rule.wounds, dealers, results.damage, strict=True):
            victim = me if wound.victim == ME else target
            if not damage.ndim:
                damage = np.full(len(me), damage)
            if wound.block or wound.victim != TARGET:  # not an attack's, so mostly 0
                if not len(index := damage.nonzero()[0]):
                    continue
                victim, dealer, damage = victim[index], dealer[index], damage[index]
                harm = damage * (self.side[dealer & self.mask] != self.side[victim & self.mask])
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
            more = new - old
            self.hp[rows] += more
            self.ledger.add(GAINED, rows, more)
            return self.touched(HP, rows)
        if new.dtype is not BOOL and type(new) is not Mixed and _is_too_large(new):
            raise RuleError(self.fight.places.blame(name, _TOO_LARGE))
        self.state[name] = stored(self.state[name], rows, new)
        state = self.declared[name]
        if name in self.weighs_on:
            more = (new != 0).astype(np.int8) - (old != 0)
            for burden in self.weighs_on[name]:
                burden[rows] += more
            self.ledger.add((tally.of_condition(name), tally.USES), rows, more > 0)
        elif state.lasts == "turn":
            self.brief.append((name, rows))
        if self.reached:
            self.count_milestones(name, rows, new, old)
        return self.touched(name, rows)

    def start_again(self, name: str, rows: Array) -> None:
        start, old = taken(self.starts[name], rows & self.mask), taken(self.state[name], rows)
        self.state[name] = stored(self.state[name], rows, start)
        for burden in self.weighs_on.get(name, ()):
            burden[rows] -= old != 0
        self.touched(name, rows)

    def touched(self, name: str, rows: Array) -> None:
        if name in self.judged:
            self.unjudged.append(rows)
        if name in self.holding:
            self.unheld.append(rows)

    # Counting

    def count_healing(self, by: Array, rows: Array, new: Array, old: Array, deed: str) -> None:
        healed = np.maximum(np.maximum(new, 0) - np.maximum(old, 0), 0)
        healed *= self.side[by & self.mask] == self.side[rows & self.mask]
        if not self.resting:
            self.ledger.add((deed, tally.HEALED), by, healed)

    def count_milestones(self, name: str, rows: Array, new: Array, old: Array) -> None:
        for troop in self.troops:
            for state in troop.own.state:
                if state.name == name and state.milestone:
                    column, past = state.milestone
                    own = self.troop[rows & self.mask] == troop.number
                    fights = rows[own & (new > past) & (old <= past)] >> self.shift
                    reached = self.reached[f"{column}_{'ab'[troop.side]}"]
                    fights = fights[reached[fights] == 0]
                    reached[fights] = np.maximum(self.rounds[fights], 1)


def _is_too_large(values: Array) -> bool:
    return 1 in (np.abs(values) > limits.NUMBER).tobytes()
