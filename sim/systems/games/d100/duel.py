"""A duel: rounds, the actions spent in them, and seizing the initiative."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from sim.engine.game import HEALTH, A, B, Effect, Ending, Game, Gauge, Gauges, Outcome, Step
from sim.engine.roll import Roll
from sim.systems.games.d100 import narration as tell
from sim.systems.games.d100.attack import Landing, Testing, deal, roll_attack
from sim.systems.games.d100.combatant import ALWAYS, MANEUVERS, Action, Actions, Combatant, without
from sim.systems.games.d100.initiative import Order, roll_order, seized_by
from sim.systems.games.d100.percentile import Value

T = TypeVar("T")
STANCE, PRONE = 20, -20
NEITHER = (False, False)


class Mode(NamedTuple):
    order: Order | None  # None: not rolled yet
    round: int = 1  # counted only until surprise, prone and charges are over
    usual: Order | None = None  # what the order goes back to, if seizing lasts one round
    exposed: tuple[bool, bool] = NEITHER  # by their own fumble
    # The rest is forgotten when the round ends.
    actor: int | None = None  # None between rounds
    left: tuple[Actions, Actions] = ((), ())
    hurt: tuple[int, int] = (0, 0)  # health modifiers as the round began
    landed: tuple[bool, bool] = NEITHER
    fumbled: tuple[bool, bool] = NEITHER  # kept only if that exposes them next round


def _with(pair: tuple[T, T], side: int, value: T) -> tuple[T, T]:
    return (value, pair[B]) if side == A else (pair[A], value)


@dataclass(frozen=True)
class Duel(Game):
    sides: tuple[Combatant, Combatant]
    testing: Testing
    spare_parry_attacks: bool | str = True
    seizing_lasts: bool = True  # past the next round
    fumble_opens_round: bool = False  # all of the next round's attacks, not the next attack

    def gauges(self) -> list[Gauge]:
        gauges = []
        for side, own in enumerate(self.sides):
            states = (vitality for vitality, _ in own.health_states)
            gauges.append(Gauge(HEALTH[side], side, own.vitality, (0, *states)))
            if own.trick and own.trick.uses:
                gauges.append(Gauge(MANEUVERS[side], side, own.trick.uses))
        return gauges

    def start(self, roll: Roll) -> Mode:
        for side, own in enumerate(self.sides):
            roll.say("{}: {}", roll.name(side), own.about)
        order = roll.part(roll_order, self.sides[A].senses, self.sides[B].senses)
        return Mode(order, usual=None if self.seizing_lasts else order)

    def over(self, mode: Mode, gauges: Gauges) -> Ending | None:
        if mode.actor is not None and mode.order and mode.order.together:
            return None  # nobody falls until the round ends
        return super().over(mode, gauges)

    def step(self, roll: Roll, mode: Mode, gauges: Gauges) -> Step:
        if mode.order is None:
            return Step(self.start(roll)._replace(round=mode.round))
        order = mode.order
        if mode.actor is None:
            mode = self.begin_round(roll, mode, order, gauges)
        attacker = self.next_attacker(mode, order)
        if attacker is None:
            return Step(self.end_round(mode, order), ends_round=True)
        mode, effect = self.attack(roll, mode, order, attacker, gauges)
        attacker = self.next_attacker(mode, order)
        if attacker is None:
            return Step(self.end_round(mode, order), effect, ends_round=True)
        if attacker != order.first and self.spare_parry_attacks != "both":
            # No attack is left to defend against; forgetting those actions keeps the tables small.
            attacks = self.attacks(mode, order, attacker)
            mode = mode._replace(actor=attacker, left=_with(mode.left, attacker, attacks))
        return Step(mode, effect)

    def begin_round(self, roll: Roll, mode: Mode, order: Order, gauges: Gauges) -> Mode:
        roll.say(tell.order, roll.name(order.first), roll.name(1 - order.first), order)
        hurt = []
        for side, own in enumerate(self.sides):
            reached = [mod for top, mod in own.health_states if gauges.at_most(HEALTH[side], top)]
            hurt.append(min(reached, default=0))
            if mode.round <= own.surprised:
                roll.say("{} is surprised, and has no actions", roll.name(side))
        left = self.sides[A].actions_in(mode.round), self.sides[B].actions_in(mode.round)
        return mode._replace(actor=order.first, left=left, hurt=(hurt[A], hurt[B]))

    def attacks(self, mode: Mode, order: Order, side: int) -> Actions:
        """The actions that this side will attack with, if its turn comes now."""
        late = self.spare_parry_attacks == "both" and Action.DEFENSE in mode.left[side]
        if late and not any(self.due(mode, order, one) for one in (A, B)):
            return (Action.DEFENSE,) * bool(self.sides[side].strikes)
        return self.due(mode, order, side)

    def due(self, mode: Mode, order: Order, side: int) -> Actions:
        """Those of them that do not wait for the round's end."""
        if not self.sides[side].strikes:
            return ()
        left = mode.left[side]
        attacks = tuple(action for action in left if action >= Action.MAIN_HAND)
        if self.spare_parry_attacks and order.follows(side) and Action.DEFENSE in left:
            return (Action.DEFENSE, *attacks)
        return attacks

    def next_attacker(self, mode: Mode, order: Order) -> int | None:
        for side in (order.first, 1 - order.first):
            if self.attacks(mode, order, side):
                return side
        return None

    def modified(self, value: Value, mode: Mode, order: Order, side: int, stance: int) -> Value:
        """A value with this round's modifiers; `stance` is what fighting aggressively adds."""
        own = self.sides[side]
        value = value.plus(stance * (own.aggressive and order.leads(side)), "aggressive")
        return value.plus(PRONE * (mode.round <= own.prone), "prone").plus(
            mode.hurt[side], "health"
        )

    def attack(
        self, roll: Roll, mode: Mode, order: Order, actor: int, gauges: Gauges
    ) -> tuple[Mode, Effect]:
        target, action = 1 - actor, self.attacks(mode, order, actor)[0]
        own, other = self.sides[actor], self.sides[target]
        strike = own.strikes[-1 if action == Action.OFF_HAND else 0]
        attack = self.modified(strike.value, mode, order, actor, STANCE)
        roll.say(tell.declaration, roll.name(actor), action, strike.name, attack)

        guard = other.guard(mode.left[target])
        defense = feint = counter = None
        if guard:
            defense = self.modified(guard.value, mode, order, target, -STANCE)
            feint = own.ready_trick(actor, True, gauges)
            counter = other.ready_trick(target, False, gauges)
            for trick in filter(None, (feint, counter)):
                defense = defense.plus(trick.modifier, trick.name)
        blow = roll.part(roll_attack, attack, defense, mode.exposed[target], self.testing)

        left = _with(mode.left, actor, without(mode.left[actor], (action,)))
        paying = [(actor, feint)]
        if guard and blow >= Landing.DEFENDED:  # a defense is spent only on an attack that passed
            roll.say(tell.cost, roll.name(target), guard.costs)
            left = _with(left, target, without(left[target], guard.costs))
            paying.append((target, counter))
        spent: tuple[tuple[str, int], ...] = ()
        for side, paid in paying:
            if paid and paid.uses:
                roll.say("  {} pays combat points for {}", roll.name(side), paid.name)
                spent += ((MANEUVERS[side], -1),)

        if blow >= Landing.LANDED:
            critical, charging = blow == Landing.CRITICAL, action == Action.CHARGE
            effect = roll.effect(deal, strike.wound, critical, charging, spent)
        else:
            outcome = Outcome.DEFLECTED if blow == Landing.DEFENDED else Outcome.MISSED
            effect = Effect(actor, outcome, changes=spent)
        return self.remember(mode._replace(left=left), actor, blow), effect

    def remember(self, mode: Mode, actor: int, blow: Landing) -> Mode:
        """Note what the blow means for later: an opening used or given, a claim to act first."""
        if blow >= Landing.LANDED and (self.sides[A].seizes or self.sides[B].seizes):
            mode = mode._replace(landed=_with(mode.landed, actor, True))
        if self.fumble_opens_round:
            fumbled = mode.fumbled[actor] or blow == Landing.FUMBLED
            return mode._replace(fumbled=_with(mode.fumbled, actor, fumbled))
        exposed = mode.exposed[actor] or blow == Landing.FUMBLED
        return mode._replace(exposed=_with(NEITHER, actor, exposed))

    def end_round(self, mode: Mode, order: Order) -> Mode:
        after = mode.usual or order.kept()
        for side in (A, B):
            if self.sides[side].seizes and mode.landed[side] and not mode.landed[1 - side]:
                after = seized_by(side, order)
        exposed = mode.fumbled if self.fumble_opens_round else mode.exposed
        return Mode(after, min(mode.round + 1, self.ordinary_round), mode.usual, exposed)

    @property
    def ordinary_round(self) -> int:
        """The first round that is like all later ones."""
        lasting = (n for own in self.sides for n in (own.surprised, own.prone, own.charges))
        return 1 + max((rounds for rounds in lasting if rounds != ALWAYS), default=0)

    def passive(self, side: int) -> Duel:
        idle = self.sides[side]._replace(strikes=(), charges=0)
        # Nothing can hurt the other side, so its health need not tell duels apart.
        other = self.sides[1 - side]._replace(vitality=1, health_states=(), guards=())
        return replace(self, sides=(idle, other) if side == A else (other, idle))

    def typical_turn(self, side: int) -> Mode:
        """A whole ordinary round, in the order in which the duel starts."""
        return Mode(None, self.ordinary_round)
