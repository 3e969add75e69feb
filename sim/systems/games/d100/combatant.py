"""One side of a duel as plain numbers: its actions, and what each can be spent on."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from sim.engine.game import Gauges, Words
from sim.systems.games.d100.attack import Wound
from sim.systems.games.d100.percentile import Value

MANEUVERS = ("maneuvers_a", "maneuvers_b")  # gauges: how many more each side can pay for
ALWAYS = 1_000_000  # rounds


class Action(IntEnum):
    DEFENSE = 0  # the ordinary one
    THIRD_DEFENSE = 1
    MAIN_HAND = 2
    OFF_HAND = 3
    CHARGE = 4


Actions = tuple[Action, ...]


def without(actions: Actions, spent: Actions) -> Actions:
    left = list(actions)
    for action in spent:
        left.remove(action)
    return tuple(left)


class Strike(NamedTuple):
    """An attack with one hand."""

    name: Words
    value: Value
    wound: Wound


class Guard(NamedTuple):
    """A way to stop this opponent's attacks."""

    value: Value
    costs: Actions


class Trick(NamedTuple):
    """A maneuver, which changes one parry or dodge each time that it is paid for."""

    name: Words
    modifier: int
    on_attack: bool  # so it changes the opponent's defense, not the fighter's own
    uses: int | None  # None if it is free


class Combatant(NamedTuple):
    """One side's numbers against this opponent."""

    about: Words
    vitality: int
    senses: int
    actions: Actions  # of an ordinary round; attacks are made in this order
    strikes: tuple[Strike, ...]  # main hand, then any off hand; none for one who never attacks
    guards: tuple[Guard, ...]  # in the order in which they are spent
    health_states: tuple[tuple[int, int], ...] = ()  # (at or below this vitality, modifier)
    seizes: bool = True
    aggressive: bool = False
    # Each of these lasts up to and including that round.
    surprised: int = 0
    prone: int = 0
    charges: int = 0
    trick: Trick | None = None

    def actions_in(self, round_: int) -> Actions:
        if round_ <= self.surprised:
            return ()
        return (Action.CHARGE,) if round_ <= self.charges else self.actions

    def guard(self, left: Actions) -> Guard | None:
        """The best defense that these actions pay for."""
        return next((g for g in self.guards if all(cost in left for cost in g.costs)), None)

    def ready_trick(self, side: int, attacking: bool, gauges: Gauges) -> Trick | None:
        trick = self.trick
        if trick is None or trick.on_attack != attacking:
            return None
        return trick if trick.uses is None or not gauges.at_most(MANEUVERS[side], 0) else None
