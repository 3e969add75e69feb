"""The `roll` that rules take their chance from, and its real dice."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Any, TypeVar

from sim.dice import Dice, pools
from sim.engine.game import Effect

T = TypeVar("T")


class Roll(ABC):
    """A rule's only source of chance. Arguments passed through it must be hashable."""

    _thrown: float = 0

    @abstractmethod
    def total(self, dice: Dice) -> int:
        """The total of a dice expression."""

    def dice(self, count: int, sides: int) -> int:
        """The total of `count` dice."""
        return self.total(Dice(((count, sides),)))

    @abstractmethod
    def test(self, sides: int, classify: Callable[..., T], *args: Any) -> T:
        """Throw one die and return `classify(face, *args)`: one branch a class, not one a face."""

    @abstractmethod
    def part(self, rule: Callable[..., T], *args: Any) -> T:
        """`rule(roll, *args)`, worked out once for these arguments and its like results merged."""

    @abstractmethod
    def effect(self, rule: Callable[..., Effect], *args: Any) -> Effect:
        """Like `part` but faster, for an effect that goes into a Step unread, as damage does."""

    def _reveal(self, effect: Effect) -> Effect:
        """Make what `effect` returned readable."""
        return effect

    def say(self, words: str | Callable[..., str], *args: Any) -> None:  # noqa: B027
        """Narrate, if anyone is listening.

        `words` is a template for `args`, in which `{roll}` is the last total thrown; or a function
        of the last faces thrown and `args`.
        """

    def name(self, side: int) -> str:
        """What the narration calls that side."""
        return "AB"[side]


class RealDice(Roll):
    """Dice that are really thrown: from a seed, or the given faces in order, for a test."""

    def __init__(self, seed: int = 0, *, faces: Iterable[int] | None = None) -> None:
        self._random = Random(seed).random
        self._script = None if faces is None else iter(faces)
        self._last: Sequence[int] = ()

    def _face(self, sides: int) -> int:
        self._thrown += 1
        if self._script is None:
            return int(self._random() * sides) + 1
        face = next(self._script, None)
        if face is None or not 1 <= face <= sides:
            raise ValueError(f"the rule throws a d{sides}, and the next scripted face is {face}")
        return face

    def total(self, dice: Dice) -> int:
        self._last = [value for pool in pools(dice) for value in pool.throw(self._face)]
        return sum(self._last) + dice.flat

    def test(self, sides: int, classify: Callable[..., T], *args: Any) -> T:
        face = self._face(sides)
        self._last = (face,)
        return classify(face, *args)

    def part(self, rule: Callable[..., T], *args: Any) -> T:
        return rule(self, *args)

    def effect(self, rule: Callable[..., Effect], *args: Any) -> Effect:
        return rule(self, *args)


class ToldDice(RealDice):
    """Real dice that keep what the rules say."""

    def __init__(self, seed: int, names: tuple[str, str]) -> None:
        super().__init__(seed)
        self.lines: list[str] = []
        self._names = names

    def say(self, words: str | Callable[..., str], *args: Any) -> None:
        if callable(words):
            line = words(self._last, *args)
        else:
            line = words.format(*args, roll=sum(self._last))
        if line:
            self.lines.append(f"  {line}")

    def name(self, side: int) -> str:
        return self._names[side]
