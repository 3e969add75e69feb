"""A rule: what one step of a fight does, given the facts that it reads."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from sim.engine.arrays.pools import Pools
    from sim.engine.game import Outcome
    from sim.engine.roll import Roll

ME, TARGET, FIGHT = "me", "target", "fight"
TURN, ACTION, TRIGGER = MEMORY = "turn", "action", "trigger"  # what one step leaves for later ones
HP = "hp"
SPARED = "#spared"  # as a change: the part of the step's damage that does not come off hit points

# What the engine knows of any fighter. ALLIES and ENEMIES are those who stand.
ID, KIND, STATUS, ACTED, ACTING = "#id", "#kind", "#out", "#acted", "#acting"
ALLIES, ENEMIES, BEHIND, SIDE_SIZE = "#allies", "#enemies", "#behind", "#side_size"
PLACE = "#place"  # in the order, from 1. Those who tie share one
STANDING, DOWN, DEAD, FLED, WAITING = range(5)  # a STATUS; the last is that of a later wave


class Fact(NamedTuple):
    """Something that a rule reads as the fight goes on. Hit points are in the fight's units.

    Its owner is the FIGHT, a MEMORY, or a fighter: ME, TARGET, a member's number like "3", or the
    source of a fighter's condition like "me/held".
    """

    owner: str
    name: str


ROUND = Fact(FIGHT, "round")  # from 1, as `Fight.next_round` counts
NUMBER = Fact(FIGHT, "number")  # of the attack within its turn, from 1
SPLASH = Fact(FIGHT, "splash")  # this is an area attack's second or later target


def source_of(condition: str) -> str:
    """The state that holds the member who gave it."""
    return f"{condition} source"


class Change(NamedTuple):
    """Only a state with thresholds is added to, and it is then held within its bounds."""

    owner: str  # ME, TARGET or a MEMORY
    name: str
    adds: bool  # else it is set
    amount: Any


class Wound(NamedTuple):
    """Damage that a step may deal."""

    victim: str
    dealer: str
    block: str = ""  # that deals it; by default, the action under way


class Result(NamedTuple):
    """A step's changes are made together, and then its damage comes off."""

    values: tuple[Any, ...]  # empty if it is an attack that is not made
    damage: tuple[int, ...] = ()  # for each of the rule's wounds
    changes: tuple[Change, ...] = ()


class Results(NamedTuple):
    """A step in many fights. Each figure is an array, or one value for them all."""

    made: Any
    values: Sequence[Any]
    damage: Sequence[Any]
    written: Sequence[Any]  # the new value of each of the rule's writes, or None for no change
    dice: Any


Read = Callable[[Fact], Any]
Many = Callable[[Any, Any], Results]  # from the rows of the fighters and of their targets


class Columns(Protocol):
    """Many fights, as rules read them. A fighter in a fight is a row."""

    pools: Pools

    def whose(self, owner: str) -> Callable[[Any, Any], Any]:
        """What finds an owner's rows, from those of the fighters and of their targets."""

    def column(self, fact: Fact) -> tuple[Any, Callable[[Any], Any]]:
        """Its type, or None if it may be no number, and what reads it at its owner's rows.

        That of a numbered member is read at those of the FIGHT.
        """


Ruling = Callable[["Outcome", int], tuple["Outcome", int]]  # the last word on a hit and its damage


class Rule(ABC):
    """Equal rules hash alike."""

    __slots__ = ()
    reads: tuple[Fact, ...]
    writes: tuple[Fact, ...]
    wounds: tuple[Wound, ...]
    certain: tuple[Any, ...] | None  # its values, if they are known and it does nothing else

    @abstractmethod
    def odds(self, facts: tuple[Any, ...]) -> tuple[dict[Result, float], float]:
        """The chance of each result, and the mean number of dice that the step throws."""

    def asked(self, facts: tuple[Any, ...]) -> Any:
        """The value of a rule that rolls nothing."""
        return _asked(self, facts)

    @abstractmethod
    def throw(self, roll: Roll, read: Read, who: Sequence[str] = ()) -> Result:
        """One result. A told rule narrates it, calling the fighter and the target `who`."""

    @abstractmethod
    def many(self, columns: Columns) -> Many:
        """What works it out in these fights, for as long as their columns keep their types."""

    @abstractmethod
    def judged(self, roll: Roll, read: Read, who: Sequence[str], ruling: Ruling) -> Result:
        """An attack that was compiled for Python house rules, which see it before its changes."""


@lru_cache(maxsize=16384)
def _asked(rule: Rule, facts: tuple[Any, ...]) -> Any:
    return next(iter(rule.odds(facts)[0])).values[0]
