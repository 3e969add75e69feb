"""Dice notation and distributions."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from sim import limits
from sim.input.spelling import plain

# Polish writes 1k8 and Russian 1к8 or 1д8.
_TERM = re.compile(r"\s*([+-]?)\s*(?:([0-9]{0,9})\s*[dkкд]\s*([0-9]{1,9}|%)|([0-9]{1,9}))\s*")


class Dice(NamedTuple):
    """A sum of dice and a number.

    >>> sword = Dice.parse("1d8 + 4")
    >>> sword.lowest, sword.highest, sword.mean
    (5, 12, 8.5)
    """

    groups: tuple[tuple[int, int], ...] = ()  # (how many, sides); a negative count subtracts
    flat: int = 0

    @staticmethod
    def parse(text: str | int) -> Dice:
        """Read "2d6+3" in any of its usual spellings, or raise ValueError."""
        return _parse(str(text))

    @property
    def lowest(self) -> int:
        return self.flat + sum(min(n, n * sides) for n, sides in self.groups)

    @property
    def highest(self) -> int:
        return self.flat + sum(max(n, n * sides) for n, sides in self.groups)

    @property
    def mean(self) -> float:
        return (self.lowest + self.highest) / 2

    def plus(self, bonus: int) -> Dice:
        return Dice(self.groups, self.flat + bonus)

    def times(self, rolls: int) -> Dice:
        """These dice, bonus included, rolled several times and added up."""
        return Dice(tuple((n * rolls, sides) for n, sides in self.groups), self.flat * rolls)

    def chances(self) -> tuple[tuple[int, float], ...]:
        """Each total with its chance."""
        return tuple(enumerate(_chances(self.groups), self.lowest))

    def __str__(self) -> str:
        terms = "".join(f"{n:+}d{sides}" for n, sides in self.groups)
        return (terms + (f"{self.flat:+}" if self.flat or not terms else "")).lstrip("+")


@lru_cache(maxsize=1024)
def _parse(written: str) -> Dice:
    text = plain(written[:200])
    unreadable = (
        f'cannot read "{written[:40]}" as dice. Write them like "1d8", "2d6+3" or "1d8+1d6".'
    )
    if not text or len(written) > 200:
        raise ValueError(unreadable)
    if re.fullmatch(r"[0-9]+ ?- ?[0-9]+( ?[+-] ?[0-9]+)*", text):
        raise ValueError(f'"{written}" looks like a range. Write the dice, like "1d8" for 1 to 8.')
    groups, flat, at = [], 0, 0
    while at < len(text):
        term = _TERM.match(text, at)
        if not term or (at and not term[1]):
            raise ValueError(unreadable)
        sign = -1 if term[1] == "-" else 1
        if term[4]:
            flat += sign * int(term[4])
        else:
            groups.append((sign * int(term[2] or 1), 100 if term[3] == "%" else int(term[3])))
        at = term.end()
    if any(n == 0 or sides == 0 for n, sides in groups):
        raise ValueError(f'"{written}" has no dice to roll. Write at least one, like "1d6".')
    dice = Dice(tuple(groups), flat)
    if (
        sum(abs(n) for n, _ in groups) > limits.DICE
        or any(sides > limits.SIDES for _, sides in groups)
        or max(dice.highest, -dice.lowest, dice.highest - dice.lowest) > limits.DAMAGE
    ):
        raise ValueError(
            f'"{written}" is past the limit of {limits.DICE} dice, {limits.SIDES} sides '
            f"and a total of {limits.DAMAGE:,}. Use smaller dice."
        )
    return dice


@lru_cache(maxsize=1024)
def _chances(groups: tuple[tuple[int, int], ...]) -> tuple[float, ...]:
    ways = [1]  # whole numbers, so that the rarest total keeps its exact chance
    for n, sides in groups:
        for _ in range(abs(n)):
            sums = [0] * sides + list(accumulate(ways + [0] * (sides - 1)))
            ways = [high - low for low, high in zip(sums, sums[sides:], strict=False)]
    total = sum(ways)
    return tuple(way / total for way in ways)
