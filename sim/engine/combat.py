"""What a rulebook gives the engine: fighters whose turns and attacks are rules of chance.

A rule says what a step does. Whose turn it is, whom they attack and when the fight ends are the
engine's business: `referee.py` for two fighters.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from sim import limits
from sim.dice import Dice
from sim.engine.game import Outcome, Words
from sim.engine.roll import RealDice
from sim.errors import Problem

ME, TARGET, TURN, FIGHT = "me", "target", "turn", "fight"
HP = "hp"


class Fact(NamedTuple):
    """Something that a rule reads as the fight goes on.

    Those of ME and TARGET are a fighter's state, with `hp` in the fight's units. Those of TURN are
    in the turn's `memory`. FIGHT has those below.
    """

    owner: str
    name: str


ROUND = Fact(FIGHT, "round")  # from 1, as `Fight.next_round` counts
NUMBER = Fact(FIGHT, "number")  # of the attack within its turn, from 1
ALLIES = Fact(FIGHT, "allies")  # standing, the fighter not counted
ENEMIES = Fact(FIGHT, "enemies")
BEHIND = Fact(FIGHT, "behind")  # the fighter is not in the front rank
SPLASH = Fact(FIGHT, "splash")  # this is an area attack's second or later target


class Change(NamedTuple):
    """A step's changes are applied together, and then its damage comes off.

    Only a state with thresholds is added to, and it is then held between its `least` and `most`.
    """

    owner: str  # ME or TARGET
    name: str
    adds: bool  # else it is set
    amount: Any


class Turn(NamedTuple):
    """How a turn starts. The end of a round is a turn without attacks."""

    attacks: tuple[int, ...]  # places in `Tactics.attacks`
    memory: tuple[tuple[str, Any], ...]  # the facts of TURN
    changes: tuple[Change, ...]


class Attack(NamedTuple):
    outcome: Outcome | None  # None if it is not made
    damage: int = 0
    follow_up: int | None = None  # a blow on the same target that is not counted as an attack
    changes: tuple[Change, ...] = ()


class Condition(IntEnum):
    STANDING = 0
    DOWN = 1
    DEAD = 2


Ruling = Callable[[Outcome, int], tuple[Outcome, int]]  # the last word on a hit and its damage


class Rule(ABC):
    """A step's result, given the values of the facts that it `reads`. Equal rules hash alike."""

    __slots__ = ()
    reads: tuple[Fact, ...]

    @abstractmethod
    def odds(self, values: tuple[Any, ...]) -> tuple[dict[Any, float], float]:
        """The chance of each result, and the mean number of dice that the step throws."""

    @abstractmethod
    def throw(self, roll: RealDice, values: tuple[Any, ...], who: Sequence[str] = ()) -> Any:
        """One result. A told rule narrates it, calling the fighter and the target `who`."""

    def after_ruling(self, result: Any, roll: Any, ruling: Ruling) -> Attack:
        """In a fight made for house rules, an attack's result is finished by this."""
        raise NotImplementedError


class State(NamedTuple):
    """Something about a fighter that a fight changes.

    With `thresholds` it is a whole number that rules read alike from just above one threshold up
    to the next, so any value of that band will do for the fact.
    """

    name: str
    start: Any
    thresholds: tuple[int, ...] | None = None
    least: int = 0
    most: int = 0
    lasts: str = "fight"  # or until the "bout" ends, or until any fighter's "turn" does
    shared: bool = False  # by the copies in a mob
    typical: tuple[Any, Any] | None = None  # in the damage table: as attacker, and as target
    milestone: tuple[str, int] | None = None  # a column's name, and the value to rise above


class Tactics(NamedTuple):
    """What one fighter does to one kind of enemy."""

    turn: Rule  # gives a Turn
    attacks: tuple[Rule, ...]  # each gives an Attack
    targets: tuple[int, ...]  # how many enemies each of those is made on
    rest: Rule | None = None  # a healer's turn, spent on healing


class Heal(NamedTuple):
    amount: Dice
    uses: int
    below: int  # the share of hit points, in millionths

    def needed_at(self, max_hp: int) -> int:
        """The most hit points with which a fighter is under that share."""
        return (max_hp * self.below - 1) // 1_000_000


class Combatant(NamedTuple):
    state: tuple[State, ...]  # hit points first
    initiative: Rule
    tiebreak: Rule
    condition: Rule  # gives a Condition, without dice
    out_at: int | None  # they are out at these hit points or fewer, if nothing else puts them out
    round_end: Rule | None
    against: tuple[Tactics, ...]  # for each kind on the other side
    heal: Heal | None = None


class Fight(NamedTuple):
    """Each side's kinds of fighter."""

    sides: tuple[tuple[Combatant, ...], tuple[Combatant, ...]]
    first: int | None = None  # a side that acts first, whatever the initiative
    each_round: bool = False  # initiative is rolled anew
    together: bool = False  # those who tie each take a whole turn
    scale: int = 1  # units in a hit point
    has_death: bool = False
    raised_from_zero: bool = False  # healing an ally counts from 0, not from below it
    rounds: tuple[int, int] = (1, 1)  # after the first of these, rules see the second again
    places: Places = None  # type: ignore[assignment]

    def next_round(self, round_: int) -> int:
        return self.rounds[1] if round_ == self.rounds[0] else round_ + 1


class Places(Words):
    """Where each state was declared, for errors. Like words, it never tells two fights apart."""

    of: dict[str, Problem]

    def blame(self, state: str, message: str) -> Problem:
        return self.of.get(state, Problem(""))._replace(message=message)


GROWS = (
    f"takes more than {limits.STATE_VALUES} different values: it seems to grow for ever. Hold it "
    "within bounds, with min(...) where it changes or with `most` where it is declared."
)
