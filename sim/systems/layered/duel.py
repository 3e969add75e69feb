"""A duel: initiative once, then one attack each in turn."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from sim.engine.game import HEALTH, NOTHING, A, B, Effect, Game, Gauge, Gauges, Step, miss
from sim.engine.roll import Roll
from sim.systems.layered import narration as tell
from sim.systems.layered.attack import TENTHS, Attack, roll_damage, roll_to_hit


class Combatant(NamedTuple):
    """One side's numbers against this opponent."""

    health: int  # the tenths that they can lose before they are out
    attack: Attack | None  # None: they only defend
    wounds: tuple[tuple[int, int], ...] = ()  # (health at or below, penalty), the worst first

    @property
    def meets_a_guard(self) -> bool:
        return self.attack is not None and self.attack.unguarded != self.attack.guarded


class Initiative(NamedTuple):
    a: int
    b: int
    wins_ties: int | None = None  # None: a coin decides


class Mode(NamedTuple):
    first: int
    actor: int
    unguarded: bool = False  # the target has not had a turn yet


def roll_initiative(roll: Roll, initiative: Initiative) -> int:
    """Who acts first."""
    a = roll.dice(1, 10) + initiative.a
    roll.say(tell.initiative, roll.name(A), initiative.a)
    b = roll.dice(1, 10) + initiative.b
    roll.say(tell.initiative, roll.name(B), initiative.b)
    if a != b:
        return A if a > b else B
    if initiative.wins_ties is not None:
        roll.say("A tie: the higher modifier takes it")
        return initiative.wins_ties
    roll.say("A tie: a coin decides")
    return roll.dice(1, 2) - 1


@dataclass(frozen=True)
class Duel(Game):
    sides: tuple[Combatant, Combatant]
    initiative: Initiative | int  # or who goes first
    reserve: int = 0  # hit points below 0 that fighters keep going on; part of their health

    scale: ClassVar[int] = TENTHS

    def gauges(self) -> list[Gauge]:
        return [
            Gauge(HEALTH[side], side, own.health, (0, *(health for health, _ in own.wounds)))
            for side, own in enumerate(self.sides)
        ]

    def start(self, roll: Roll) -> Mode:
        if self.reserve:
            roll.say("Fighters are out at -{0} hp, so the hp below count {0} extra", self.reserve)
        first = self.initiative
        if not isinstance(first, int):
            first = roll.part(roll_initiative, first)
        roll.say("{} acts first", roll.name(first))
        return Mode(first, first, unguarded=self.sides[first].meets_a_guard)

    def step(self, roll: Roll, mode: Mode, gauges: Gauges) -> Step:
        effect = self.attack(roll, mode, gauges)
        return Step(Mode(mode.first, 1 - mode.actor), effect, ends_round=mode.actor != mode.first)

    def attack(self, roll: Roll, mode: Mode, gauges: Gauges) -> Effect:
        attack = self.sides[mode.actor].attack
        if attack is None:
            return NOTHING
        penalty = self.wound_penalty(mode.actor, gauges)
        defense = attack.unguarded if mode.unguarded else attack.guarded
        roll.say(tell.declaration, roll.name(mode.actor), attack, penalty, defense)
        if roll.part(roll_to_hit, attack.bonus + penalty, defense.value, attack.wins_ties):
            return roll.effect(roll_damage, attack.wound)
        return miss(mode.actor)

    def wound_penalty(self, side: int, gauges: Gauges) -> int:
        for health, penalty in self.sides[side].wounds:
            if gauges.at_most(HEALTH[side], health):
                return penalty
        return 0

    def passive(self, side: int) -> Duel:
        # Whatever cannot change the length is left out, so that like duels run only once.
        idle, other = Combatant(self.sides[side].health, None), self.sides[1 - side]
        unhurt = Combatant(TENTHS, other.attack)
        initiative = self.initiative if other.meets_a_guard else 1 - side
        return Duel((idle, unhurt) if side == A else (unhurt, idle), initiative)

    def typical_turn(self, side: int) -> Mode:
        return Mode(first=1 - side, actor=side)
