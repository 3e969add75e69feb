"""A duel: turns, closing, reloading, and the next opponent."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

from sim.engine.game import (
    HEALTH,
    NOTHING,
    A,
    B,
    Effect,
    Ending,
    Game,
    Gauge,
    Gauges,
    Step,
)
from sim.engine.roll import Roll
from sim.systems.d20 import narration as tell
from sim.systems.d20.attack import (
    DEAD_AT,
    POINTS,
    WEAR,
    Aim,
    Result,
    Strike,
    Wound,
    drain,
    injure,
    land,
    plain_attack,
    roll_attack,
)
from sim.systems.d20.initiative import roll_initiative
from sim.systems.d20.state import Combatant, Mode, Stance, with_stance

REACH = 5
SNEAK_RANGE = 30
CHARGE, REND = -1, -2  # their places among a fighter's strikes


@dataclass(frozen=True)
class Duel(Game):
    sides: tuple[Combatant, Combatant]
    initiative: tuple[int, int] | int  # the modifiers, or who goes first
    gap: int = 0  # feet beyond reach
    count: int = 1
    bouts: int = 1

    has_death: ClassVar[bool] = True

    def gauges(self) -> list[Gauge]:
        gauges = []
        for side, own in enumerate(self.sides):
            gauges.append(Gauge(HEALTH[side], side, own.hp, (0, own.dead_at or 0)))
            if own.hardness is not None:
                one_suit = side == A or self.count * self.bouts == 1
                milestone = f"armor_damaged_{'ab'[side]}" * one_suit
                gauges.append(Gauge(WEAR[side], side, 0, (own.hardness,), milestone=milestone))
            if own.points:
                gauges.append(
                    Gauge(POINTS[side], side, own.points, tuple(range(-own.overdraft, 1)))
                )
        return gauges

    def start(self, roll: Roll) -> Mode:
        return self.begin_bout(roll, self.bouts)

    def begin_bout(self, roll: Roll, bouts: int) -> Mode:
        first = self.initiative
        if not isinstance(first, int):
            first = roll.part(roll_initiative, *first)
        roll.say("{} acts first", roll.name(first))
        a, b = (Stance(self.sides[side].caught_flat_footed and side != first) for side in (A, B))
        return Mode(first, first, (a, b), self.gap, self.count, bouts)

    def over(self, mode: Mode, gauges: Gauges) -> Ending | None:
        for side in (A, B) if mode.foes == mode.bouts == 1 else (A,):
            if gauges.down(side):
                dead_at = self.sides[side].dead_at
                return Ending(
                    1 - side, dead_at is not None and gauges.at_most(HEALTH[side], dead_at)
                )
        return None

    def step(self, roll: Roll, mode: Mode, gauges: Gauges) -> Step:
        if (mode.foes > 1 or mode.bouts > 1) and gauges.down(B):
            return self.next_foe(roll, mode)
        if mode.pending:
            return self.overdraw(roll, mode, mode.pending, gauges)
        if mode.todo is None:
            mode = self.begin_turn(roll, mode)
            if healing := self.sides[mode.actor].healing:
                roll.say("{} heals up to {}", roll.name(mode.actor), healing)
                return self.then(mode, Effect(mode.actor, changes=((HEALTH[mode.actor], healing),)))
        return self.attack(roll, mode, gauges) if mode.todo else self.then(mode, NOTHING)

    def then(self, mode: Mode, effect: Effect) -> Step:
        """The step that has this effect, passing the turn if nothing is left to do in it."""
        if mode.todo or mode.pending:
            return Step(mode, effect)
        actor, stances = 1 - mode.actor, mode.stances
        if stances[actor].flat_footed or stances[actor].charged:
            stances = with_stance(
                stances, actor, stances[actor]._replace(flat_footed=False, charged=False)
            )
        passed = Mode(mode.first, actor, stances, mode.gap, mode.foes, mode.bouts)
        return Step(passed, effect, ends_round=mode.actor != mode.first)

    def begin_turn(self, roll: Roll, mode: Mode) -> Mode:
        """Move or reload, and list the turn's attacks."""
        actor, gap = mode.actor, mode.gap
        own, stance, who = self.sides[actor], mode.stances[actor], roll.name(actor)
        routine = tuple(range(own.attacks))
        given_up = own.bought_with[: max(stance.deflections - 1, 0)]
        kept = (
            tuple(attack for attack in routine if attack not in given_up) if given_up else routine
        )
        if given_up:
            roll.say("{} has given up {} of this turn's attacks to deflect", who, len(given_up))
        shots, charged = 0, False
        if own.magazine and stance.shots == own.magazine:
            roll.say("{} reloads", who)
            kept = routine = ()
        elif own.magazine:
            kept, routine = (
                kept[: own.magazine - stance.shots],
                routine[: own.magazine - stance.shots],
            )
            shots = stance.shots + len(routine if actor == B and mode.foes > 1 else kept)
        elif own.move and gap > own.move:
            gap -= own.move
            roll.say("{} moves {} feet, and is {} feet away", who, own.move, gap + REACH)
            kept = routine = ()
        elif own.move:
            if gap > REACH and routine:
                roll.say("{} charges {} feet", who, gap)
                kept, routine, charged = (CHARGE,) * (0 in kept), (CHARGE,), True
            gap = 0
        todo = kept + routine * (mode.foes - 1) if actor == B else kept
        stances = with_stance(mode.stances, actor, Stance(False, 0, charged, shots))
        return Mode(mode.first, actor, stances, gap, mode.foes, mode.bouts, todo)

    def attack(self, roll: Roll, mode: Mode, gauges: Gauges) -> Step:
        assert mode.todo
        actor, target, place, todo = mode.actor, 1 - mode.actor, mode.todo[0], mode.todo[1:]
        own, other, stance = self.sides[actor], self.sides[target], mode.stances[target]
        damaged = other.hardness is not None and not gauges.at_most(WEAR[target], other.hardness)
        pooled = other.points > 0 and not gauges.at_most(POINTS[target], 0)
        increments = (mode.gap + REACH) // own.range if own.range else 0
        strike = own.strikes[increments][damaged][place]
        aim, wounds = self.aim(strike, stance), strike.wounds
        if (
            wounds
            and strike.sneak_attack
            and stance.flat_footed
            and mode.gap + REACH <= SNEAK_RANGE
        ):
            ordinary, critical = (wound._replace(precision=strike.sneak_attack) for wound in wounds)
            wounds = ordinary, critical
        ready = strike.deflectable and not stance.flat_footed and place != REND
        shield = other.deflections[stance.deflections :] if ready else ()
        stances, claws, pending = mode.stances, 0 if place in (0, CHARGE) else mode.claws, None

        if place == REND:
            roll.say("{} rends", roll.name(actor))
        else:
            roll.say(tell.declaration, roll.name(actor), strike, aim, stance.flat_footed)
        if not (shield or pooled or own.rends):
            # Nothing later depends on how this attack ends, so it need not be looked at.
            effect = roll.effect(plain_attack, actor, aim, wounds)
        else:
            result, spent = Result.HIT, False
            if place != REND:
                result, spent = roll.part(roll_attack, aim, shield[0] if shield else None)
            if spent:
                stances = with_stance(
                    stances, target, stance._replace(deflections=stance.deflections + 1)
                )
            if strike.claw and place != REND and result >= Result.HIT and claws < 2:
                claws += 1
                todo = (REND, *todo) if claws == 2 else todo
            if pooled and wounds and result >= Result.HIT:
                pending = wounds[result == Result.CRITICAL]
            effect = roll.effect(drain, pending) if pending else land(roll, actor, result, wounds)
        after = Mode(
            mode.first, actor, stances, mode.gap, mode.foes, mode.bouts, todo, claws, pending
        )
        return self.then(after, effect)

    def aim(self, strike: Strike, target: Stance) -> Aim:
        aim = strike.flat_footed_aim if target.flat_footed else strike.aim
        if target.charged:
            return aim._replace(defense=tell.summed({"usual": aim.defense, "charged": -2}))
        return aim

    def overdraw(self, roll: Roll, mode: Mode, wound: Wound, gauges: Gauges) -> Step:
        """Injure by what the armor's points could not take."""
        pool = POINTS[1 - mode.actor]
        through = 0
        if gauges.at_most(pool, 0):
            through = -gauges.top(pool)
            roll.say("  the points are spent, and {} gets past them", through)
        effect = roll.effect(_injure_past_points, wound, through)
        return self.then(mode._replace(pending=None), effect)

    def next_foe(self, roll: Roll, mode: Mode) -> Step:
        fresh = tuple((gauge.name, gauge.start) for gauge in self.gauges() if gauge.side == B)
        if mode.foes > 1:
            roll.say("One {} is down; {} left", roll.name(B), mode.foes - 1)
            stances = with_stance(mode.stances, B, mode.stances[B]._replace(deflections=0))
            todo = mode.todo
            if todo and todo[0] == REND:
                todo = todo[1:]
            after = mode._replace(foes=mode.foes - 1, stances=stances, todo=todo, claws=0)
            return Step(after, Effect(resets=fresh))
        roll.say("{} wins the bout, is healed, and meets the next", roll.name(A))
        between_rounds = mode.actor == mode.first and mode.todo is None
        effect = Effect(resets=((HEALTH[A], self.sides[A].hp), *fresh))
        return Step(self.begin_bout(roll, mode.bouts - 1), effect, ends_round=not between_rounds)

    def passive(self, side: int) -> Duel:
        # Without attacks there are no strikes to tell duels apart, and no magazine to empty.
        idle = self.sides[side]._replace(attacks=0, strikes=(), magazine=0, rends=False)
        other = self.sides[1 - side]._replace(
            hp=1,
            dead_at=DEAD_AT,
            hardness=None,
            points=0,
            healing=0,
            deflections=(),
            bought_with=(),
        )
        return replace(self, sides=(idle, other) if side == A else (other, idle))

    def typical_turn(self, side: int) -> Mode:
        gap = 0 if self.sides[side].move or not self.sides[side].range else self.gap
        return Mode(1 - side, side, (Stance(), Stance()), gap, 1, 1)


def _injure_past_points(roll: Roll, wound: Wound, through: int) -> Effect:
    effect = injure(roll, wound, through)
    return effect._replace(changes=((POINTS[1 - wound.by], through),))
