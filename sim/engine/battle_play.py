"""A battle played with real dice: the slow, plain way that the kernel must agree with."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any

import numpy as np

from sim.engine import battle as battles
from sim.engine import combat, tally
from sim.engine.battle import Battle, BattleTally, Member
from sim.engine.combat import HP, ME, TARGET, Attack, Change, Condition, Rule, Turn
from sim.engine.game import A, B, Ending
from sim.engine.roll import RealDice, ToldDice
from sim.engine.tally import Array


def play(battle: Battle, max_rounds: int, fights: int, seed: int = 0) -> BattleTally:
    """Tally fights played one die at a time."""
    counts, roll = BattleTally.empty(battle, max_rounds), RealDice(seed)
    for number in range(fights):
        field = _Field(battle, max_rounds, roll, [""] * len(battle.members))
        field.count(field.play(), counts, number % tally.BATCHES)
    return counts.trimmed()


def narrate(
    battle: Battle, max_rounds: int, seed: int, sides: tuple[str, str], names: Sequence[str]
) -> list[str]:
    """One fight, told blow by blow. `names` has a different one for each of `battle.members`."""
    roll = ToldDice(seed, sides)
    field = _Field(battle.told(), max_rounds, roll, names)
    ending, round_ = field.play(), max(field.rounds, 1)
    if ending is None:
        verdict = f"Stalemate: both sides still stand after {round_} rounds."
    elif ending.winner is None:
        verdict = f"Both sides fall in round {round_}: a draw."
    else:
        verdict = f"Victory for {sides[ending.winner]} in round {round_}."
    left = [
        f"{one.name} ({one.hp / battle.scale:g} hp)"
        for one in field.standing(A) + field.standing(B)
    ]
    return [*roll.lines, verdict + f" Still standing: {', '.join(left)}." * bool(left)]


class _Fighter:
    def __init__(self, member: Member, name: str) -> None:
        self.side, self.wave, self.kind, self.own = member
        self.name, self.max_hp = name, member.max_hp
        self.declared = {state.name: state for state in self.own.state}
        self.state = {state.name: state.start for state in self.own.state}
        self.condition, self.was_down = Condition.STANDING, False
        self.engaged: _Fighter | None = None
        self.heals = self.dealt = self.taken = 0

    @property
    def hp(self) -> int:
        return int(self.state[HP])

    @property
    def hp_left(self) -> int:
        return 0 if self.condition else self.hp

    def read(self, name: str) -> Any:
        return max(self.hp, self.declared[HP].least) if name == HP else self.state[name]

    def start_again(self, *lasts: str) -> None:
        self.state |= {state.name: state.start for state in self.own.state if state.lasts in lasts}


class _Field:
    """One fight."""

    def __init__(
        self, battle: Battle, max_rounds: int, roll: RealDice, names: Sequence[str]
    ) -> None:
        self.battle, self.fight, self.max_rounds, self.roll = battle, battle.fight, max_rounds, roll
        self.everyone = [_Fighter(*pair) for pair in zip(battle.members, names, strict=True)]
        self.sides: list[list[_Fighter]] = [[f for f in self.everyone if f.side == A], []]
        self.groups = [battle.a, battle.waves[0]]
        self.rounds, self.round = 0, 1  # as played, and as the rules see it
        self.together = False  # several are taking their turns at once
        self.memory: dict[str, Any] = {}
        self.number, self.splash = 0, False
        self.events = [0.0] * tally.EVENTS
        self.milestones: dict[str, int] = {}
        self.health = {0: self.hp_left()}
        roll._thrown = 0

    def standing(self, side: int) -> list[_Fighter]:
        return [one for one in self.sides[side] if not one.condition]

    def decided(self) -> bool:
        return not self.together and not (self.standing(A) and self.standing(B))

    def hp_left(self) -> list[int]:
        return [sum(f.hp_left for f in self.everyone if f.side == side) for side in (A, B)]

    def heading(self, words: str) -> None:
        if isinstance(self.roll, ToldDice):
            self.roll.lines.append(words)

    # The order of play

    def play(self) -> Ending | None:
        waves = self.battle.waves
        for wave, group in enumerate(waves):
            self.groups[B] = group
            self.sides[B] = [f for f in self.everyone if f.side == B and f.wave == wave]
            if len(waves) > 1:
                self.heading(f"Wave {wave + 1}: {', '.join(f.name for f in self.sides[B])}")
            if wave:
                self.rest()
            self.bout()
            if not self.decided():
                return None
            if not self.standing(A):
                break
        out = [all(f.condition for f in self.everyone if f.side == side) for side in (A, B)]
        if all(out):
            return Ending(None)
        losers = [f for f in self.everyone if out[f.side]]
        return Ending(B if out[A] else A, all(f.condition == Condition.DEAD for f in losers))

    def rest(self) -> None:
        for one in self.sides[A]:
            one.start_again("bout", "turn")
            if not one.condition:
                self.set_hp(one, one.hp + self.battle.regained(one.max_hp))

    def bout(self) -> None:
        self.round, order = 1, None
        self.check()
        while not self.decided() and self.rounds < self.max_rounds:
            if order is None or self.fight.each_round:
                order = self.initiative()
            self.rounds += 1
            self.heading(f"Round {self.rounds}")
            for tied in order:
                self.together = len(tied) > 1
                for one in [one for one in tied if not one.condition]:
                    self.turn(one)
                self.together = False
                if self.decided():
                    break
            else:
                self.end_round()
            self.health[self.rounds] = self.hp_left()

    def initiative(self) -> list[list[_Fighter]]:
        """Those who act together are in one list."""
        if (first := self.fight.first) is not None:
            return [[one] for one in self.sides[first] + self.sides[1 - first]]
        rolling = self.standing(A) + self.standing(B) if self.fight.each_round else self.here()
        rolled = {one: (self.throw(one.own.initiative, one),) for one in rolling}
        for tied in _ranked(rolled):
            for one in tied if len(tied) > 1 else ():
                rolled[one] += (self.throw(one.own.tiebreak, one),)  # type: ignore[assignment]
        order = _ranked(rolled)
        if not self.fight.together:
            self.roll._thrown += len(rolled) - len(order)  # a lot counts as a die
            order = [[one] for tied in order for one in self.shuffled(tied)]
        told = ", ".join(" with ".join(one.name for one in tied) for tied in order)
        self.roll.say("Order: {}", told)
        return order

    def here(self) -> list[_Fighter]:
        return self.sides[A] + self.sides[B]

    def shuffled(self, fighters: list[_Fighter]) -> list[_Fighter]:
        return sorted(fighters, key=lambda _: self.roll._random())

    def end_round(self) -> None:
        ending = [
            (one, self.throw(one.own.round_end, one))
            for one in self.here()
            if one.own.round_end and not one.condition
        ]
        for one, turn in ending:
            self.apply(turn.changes, one, one, "")
        self.round = self.fight.next_round(self.round)
        self.check()

    # A turn

    def turn(self, me: _Fighter) -> None:
        # Among those who act together, a turn may start with no enemy left.
        target = self.pick(me) or self.sides[1 - me.side][0]
        tactics, patient = me.own.against[target.kind], self.patient(me)
        turn: Turn = self.throw((patient and tactics.rest) or tactics.turn, me, target)
        self.memory = dict(turn.memory)
        self.apply(turn.changes, me, target, "")
        self.check()
        if patient and self.goes_on(me):
            self.heal(me, patient)
        for self.number, place in enumerate(turn.attacks, 1):
            if not self.goes_on(me):
                break
            if self.number > 1 or target.condition:
                target = self.pick(me) or target
            self.area(me, target, place)
        for one in self.here():
            one.start_again("turn")
        if not self.decided():
            self.check()

    def goes_on(self, me: _Fighter) -> bool:
        return bool(self.standing(1 - me.side)) and (self.together or not me.condition)

    def pick(self, me: _Fighter) -> _Fighter | None:
        front = self.standing(1 - me.side)[: self.groups[1 - me.side].front]
        how = self.groups[me.side].targeting
        if not front:
            return None
        if how == battles.FOCUS:
            return front[0]
        if how == battles.WEAKEST:
            return min(front, key=lambda one: one.hp)
        if how == battles.RANDOM or me.engaged not in front:
            me.engaged = self.shuffled(front)[0]
        return me.engaged

    def patient(self, me: _Fighter) -> _Fighter | None:
        heal = me.own.heal
        if not heal or me.heals >= heal.uses:
            return None
        hurt = [
            one
            for one in self.sides[me.side]
            if one.hp <= heal.needed_at(one.max_hp)
            and one.condition < (Condition.DOWN if one is me else Condition.DEAD)
        ]
        return min(hurt, key=lambda one: Fraction(one.hp, one.max_hp), default=None)

    def heal(self, me: _Fighter, patient: _Fighter) -> None:
        assert me.own.heal
        me.heals += 1
        amount = max(self.roll.total(me.own.heal.amount), 0)
        whom = "themself" if patient is me else patient.name
        self.roll.say("{} heals {}: {} rolls {roll}", me.name, whom, me.own.heal.amount)
        from_zero = self.fight.raised_from_zero and patient is not me
        self.set_hp(
            patient, (max(patient.hp, 0) if from_zero else patient.hp) + amount * self.fight.scale
        )
        if patient.condition == Condition.DOWN and patient is not me:
            patient.condition = self.condition(patient)
            if not patient.condition:
                self.roll.say("{} is back on their feet", patient.name)
        self.check()

    def area(self, me: _Fighter, target: _Fighter, place: int) -> None:
        struck = [target]
        made = self.attack(me, target, place, splash=False)
        while made and len(struck) < me.own.against[target.kind].targets[place]:
            others = [one for one in self.standing(1 - me.side) if one not in struck]
            if not others or not self.goes_on(me):
                break
            struck.append(self.shuffled(others)[0])
            self.attack(me, struck[-1], place, splash=True)

    def attack(self, me: _Fighter, target: _Fighter, place: int, splash: bool) -> bool:
        """With the blows that follow it. Whether it was made."""
        self.splash = splash
        first = blow = self.blow(me, target, place)
        self.splash = False
        if first.outcome is not None:
            whole = target.max_hp - (target.own.out_at or 0)
            self.events[me.side * tally.PER_SIDE + first.outcome] += 1
            self.events[me.side * tally.PER_SIDE + tally.ONE_BLOW] += first.damage >= whole
        while blow.follow_up is not None and not target.condition and self.goes_on(me):
            blow = self.blow(me, target, blow.follow_up)
        return first.outcome is not None

    def blow(self, me: _Fighter, target: _Fighter, place: int) -> Attack:
        blow: Attack = self.throw(me.own.against[target.kind].attacks[place], me, target)
        self.apply(blow.changes, me, target, "  ")
        self.set_hp(target, target.hp - blow.damage)
        me.dealt += blow.damage
        target.taken += blow.damage
        self.check()
        return blow

    # What the rules read and change

    def throw(self, rule: Rule, me: _Fighter, target: _Fighter | None = None) -> Any:
        other = target or me
        values = tuple(self.fact(fact, me, other) for fact in rule.reads)
        return rule.throw(self.roll, values, (me.name, other.name))

    def fact(self, fact: combat.Fact, me: _Fighter, target: _Fighter) -> Any:
        if fact.owner in (ME, TARGET):
            return (me if fact.owner == ME else target).read(fact.name)
        if fact.owner == combat.TURN:
            return self.memory[fact.name]
        if fact == combat.ALLIES:
            return sum(one is not me for one in self.standing(me.side))
        if fact == combat.ENEMIES:
            return len(self.standing(1 - me.side))
        if fact == combat.BEHIND:
            side, front = self.sides[me.side], self.groups[me.side].front
            return bool(front and sum(not one.condition for one in side[: side.index(me)]) >= front)
        now = {combat.ROUND: self.round, combat.NUMBER: self.number, combat.SPLASH: self.splash}
        return now[fact]

    def apply(self, changes: Sequence[Change], me: _Fighter, target: _Fighter, indent: str) -> None:
        for owner, name, adds, amount in changes:
            one = me if owner == ME else target
            state, value = one.declared[name], one.state[name] + amount if adds else amount
            if name == HP:
                self.set_hp(one, value, indent)
                continue
            if state.thresholds is not None:
                value = min(max(value, state.least), state.most)
            if state.milestone and value > state.milestone[1] >= one.state[name]:
                self.milestones.setdefault(f"{state.milestone[0]}_{'ab'[one.side]}", self.rounds)
            one.state[name] = value

    def set_hp(self, one: _Fighter, hp: int, indent: str = "  ") -> None:
        was, now, scale = one.hp, min(hp, one.max_hp), self.fight.scale
        if now != was:
            one.state[HP] = now
            self.roll.say("{}{}: {:g} -> {:g} hp", indent, one.name, was / scale, now / scale)

    def condition(self, one: _Fighter) -> Condition:
        return Condition(self.throw(one.own.condition, one))

    def check(self) -> None:
        """Put out whoever should be. One's fall may bring down others, as when nerve fails."""
        while worse := [
            (one, now) for one in self.here() if (now := self.condition(one)) > one.condition
        ]:
            for one, now in worse:
                one.condition, one.was_down = now, True
                self.roll.say("{} is {}", one.name, now.name.lower())
            if self.decided():
                break

    def count(self, ending: Ending | None, counts: BattleTally, batch: int) -> None:
        rounds, left = max(self.rounds, 1), self.hp_left()
        members: Array = np.array(
            [
                (f.was_down, f.condition == Condition.DEAD, f.hp_left, f.dealt, f.taken)
                for f in self.everyone
            ]
        )
        for side in (A, B):
            own = members[[f.side == side for f in self.everyone]].sum(axis=0)
            counts.down[side, own[battles.DOWN]] += 1
            counts.dead[side, own[battles.DEAD]] += 1
            self.events[side * tally.PER_SIDE + tally.DAMAGE] = own[battles.DEALT]
        self.events[tally.DICE], self.events[tally.ROUNDS] = self.roll._thrown, rounds
        counts.fights[batch] += 1
        counts.events[batch] += self.events
        counts.members[batch] += members
        counts.health[batch, :, :rounds] += np.transpose([self.health[r] for r in range(rounds)])
        counts.health[batch, :, rounds:] += np.transpose([left])
        counts.ends[tally.end_row(ending) if ending else tally.STALEMATE, rounds - 1] += 1
        if ending and ending.winner is not None:
            counts.health_left[ending.winner] += left[ending.winner]
        for name, round_ in self.milestones.items():
            counts.milestones[name] += (1, round_)


def _ranked(rolled: dict[_Fighter, Any]) -> list[list[_Fighter]]:
    order = sorted(rolled, key=rolled.__getitem__, reverse=True)
    return [list(tied) for _, tied in groupby(order, rolled.__getitem__)]
