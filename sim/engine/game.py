"""What a rule system gives the engine: a duel as modes, gauges and steps."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from sim.errors import blame

if TYPE_CHECKING:
    from sim.engine.roll import Roll

A, B = 0, 1  # the sides; the opponent of `side` is `1 - side`
HEALTH = ("health_a", "health_b")  # the gauges that damage comes off


class Gauge(NamedTuple):
    """A whole number that a duel moves, such as hit points.

    Rules may only ask whether it is at or below one of its thresholds. It never falls below the
    lowest of them, and never rises above `maximum` (by default its start, or just past its
    highest threshold).
    """

    name: str
    side: int
    start: int
    thresholds: tuple[int, ...] = (0,)
    maximum: int | None = None
    # Names the columns that say how often and how soon it leaves its first band.
    milestone: str = ""
    past: int | None = None  # if given, the milestone is rising above this threshold instead

    @property
    def floor(self) -> int:
        return min(self.start, *self.thresholds)

    @property
    def ceiling(self) -> int:
        if self.maximum is not None:
            return max(self.maximum, self.start)
        return max(self.start, max(self.thresholds) + 1)

    def tops(self) -> list[int]:
        """The highest value of each band, from the lowest band up."""
        ceiling = self.ceiling
        return sorted({min(top, ceiling) for top in self.thresholds} | {ceiling})

    def _short(self) -> list[bool]:
        """For each band, whether the milestone is yet to come."""
        tops = self.tops()
        if self.past is not None:
            return [top <= self.past for top in tops]
        return [band == bisect_left(tops, self.start) for band in range(len(tops))]


class Gauges:
    """A rule's view of the gauges: the band that each is in."""

    def __init__(self, gauges: Sequence[Gauge]) -> None:
        self._place = {gauge.name: place for place, gauge in enumerate(gauges)}
        self._declared = [frozenset(gauge.thresholds) for gauge in gauges]
        self._tops = [gauge.tops() for gauge in gauges]
        self._bands: Sequence[int] = ()
        self._read: set[int] = set()
        self._values: Sequence[int] = ()  # known only where dice are really thrown

    def at_most(self, name: str, threshold: int) -> bool:
        """Whether the gauge is at or below one of the thresholds that it declares."""
        place = self._place[name]
        if threshold not in self._declared[place]:
            raise ValueError(f'gauge "{name}" does not list {threshold} among its thresholds')
        self._read.add(place)
        return self._tops[place][self._bands[place]] <= threshold

    def top(self, name: str) -> int:
        """The highest value of the gauge's present band."""
        place = self._place[name]
        self._read.add(place)
        return self._tops[place][self._bands[place]]

    def down(self, side: int) -> bool:
        """Whether that side's health is 0 or less."""
        return self.at_most(HEALTH[side], 0)

    def _value(self, name: str) -> int:
        return self._values[self._place[name]] if self._values else self.top(name)

    def _show(self, values: Sequence[int]) -> tuple[int, ...]:
        self._bands = bands = tuple(map(bisect_left, self._tops, values))
        return bands


class Outcome(IntEnum):
    """How an attack ended."""

    MISSED = 0
    DEFLECTED = 1  # or parried, or dodged
    STOPPED = 2  # it hit, and did no damage
    WOUNDED = 3
    CRITICAL = 4  # a critical hit that did damage


class Effect(NamedTuple):
    """What a step does to the gauges, and what it adds to the statistics."""

    by: int = A
    outcome: Outcome | None = None  # None if the step is not an attack
    damage: int = 0  # comes off the other side's health
    changes: tuple[tuple[str, int], ...] = ()  # added to gauges
    resets: tuple[tuple[str, int], ...] = ()  # gauges set to a value, whatever else happened
    returned: int = 0  # damage that the other side deals in the same step
    aside: int = 0  # the part of `damage` that is no attack's


NOTHING = Effect()


def miss(by: int) -> Effect:
    """An attack that missed."""
    return Effect(by, Outcome.MISSED)


def hit(by: int, damage: int, critical: bool = False) -> Effect:
    """An attack that landed. No blow heals: damage below 0 is 0."""
    if damage <= 0:
        return Effect(by, Outcome.STOPPED)
    return Effect(by, Outcome.CRITICAL if critical else Outcome.WOUNDED, damage)


class Step(NamedTuple):
    """One attack, or one move between attacks."""

    mode: Any  # what the duel must remember next: small and hashable
    effect: Effect = NOTHING
    ends_round: bool = False


class Ending(NamedTuple):
    """How a duel ended."""

    winner: int | None  # None if both fell
    dead: bool = False  # the loser is dead, and not only down


# Python house rules. Given the roll and a hit: what it becomes, and what to remember of it.
Judge = Callable[["Roll", Outcome, int], tuple[Outcome, int, Any]]


class Game(ABC):
    """One duel's rules and numbers.

    Make it a frozen dataclass of numbers: equal games run once, and a game's seed comes from its
    fields. Chance comes from `roll` alone.
    """

    scale: ClassVar[int] = 1  # units of a health gauge in one hit point
    has_death: ClassVar[bool] = False  # whether its endings tell dead from down
    by_member = False  # it is played member by member, and has no tables
    reserve: ClassVar[tuple[int, int]] = (0, 0)  # health that each side has below 0 hit points

    @abstractmethod
    def gauges(self) -> Sequence[Gauge]:
        """Every gauge, with one named `HEALTH[side]` for each side."""

    @abstractmethod
    def start(self, roll: Roll) -> Any:
        """Roll initiative, and return the first mode."""

    @abstractmethod
    def step(self, roll: Roll, mode: Any, gauges: Gauges) -> Step:
        """Resolve the next attack."""

    def over(self, mode: Any, gauges: Gauges) -> Ending | None:
        """The ending, if the duel has one. By default a side at 0 health loses at once."""
        a_down, b_down = gauges.down(A), gauges.down(B)
        if a_down and b_down:
            return Ending(None)
        return Ending(B if a_down else A) if a_down or b_down else None

    def passive(self, side: int) -> Game | None:
        """This duel with a side that defends but never attacks. None lets it swing harmlessly."""
        return None

    def typical_turn(self, side: int) -> Any:
        """The mode from which the damage table follows `side` to the round's end. None: round 2."""
        return None

    def _attacking(self, plainly: bool = False) -> Game:
        """Without actions that cost a turn and more, for no damage; or without all but attacks."""
        return self

    def _told(self) -> Game:
        """This duel, ready to be narrated."""
        return self

    def _in_full(self) -> Any:
        """A rulebook's fight as it is played member by member. Rules in Python have none."""
        return None

    def _has_blocks(self) -> bool:
        return False

    def _for_house_rules(self, like: Game | None) -> Game:
        """This duel, ready for `_judged_step`, and with the modes of one `like` it if given."""
        return self

    def _too_large(self, why: str) -> Exception:
        return blame(self.step, f"{why} Use fewer dice; in a plug-in, keep counters small.")

    def _judged_step(
        self, roll: Roll, mode: Any, gauges: Gauges, judge_of: Callable[[int], Judge]
    ) -> tuple[Step, Any]:
        """A step in which house rules have the last word on a hit, and what they remember of it.

        This is the one seam between them and the engine.
        """
        step, remembered = self.step(roll, mode, gauges), None
        effect = roll._reveal(step.effect)
        if effect.outcome is not None and effect.outcome >= Outcome.STOPPED:
            outcome, damage, remembered = judge_of(effect.by)(roll, effect.outcome, effect.damage)
            if outcome == Outcome.DEFLECTED:
                effect = Effect(effect.by, outcome)
            elif damage != effect.damage:
                resets = effect.resets if damage > effect.damage else ()
                effect = effect._replace(outcome=outcome, damage=damage, resets=resets)
        return step._replace(effect=effect), remembered


def moved(gauges: Sequence[Gauge], values: Sequence[int], effect: Effect) -> list[int]:
    """The gauges' values after an effect, before they are held within their bounds."""
    after = {gauge.name: value for gauge, value in zip(gauges, values, strict=True)}
    after[HEALTH[1 - effect.by]] -= effect.damage
    after[HEALTH[effect.by]] -= effect.returned
    for name, change in effect.changes:
        after[name] += change
    after.update(effect.resets)
    return list(after.values())
