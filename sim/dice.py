"""Dice notation and distributions."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate
from math import comb
from typing import Any, NamedTuple

from sim import limits
from sim.input.spelling import plain

# One group of dice within other text. Polish writes 1k8 and Russian 1к8 or 1д8.
DIE = r"[0-9]*[dkкд][0-9]+(?:k[hl][0-9]*|!(?!=)){0,2}"
_TERM = re.compile(
    r"\s*(?P<signs>\+ ?-|- [+-]|[+-]?)\s*"
    r"(?:(?P<count>[0-9]{0,9})\s*[dkкд]\s*(?P<sides>[0-9]{1,9}|%)"
    r"(?P<early>!)?(?:k(?P<end>[hl])(?P<keep>[0-9]{0,9}))?(?P<late>!)?|(?P<flat>[0-9]{1,9}))\s*"
)
EXPLOSIONS = 9  # further rolls, after which an exploding die stops


class Pool(NamedTuple):
    """Dice that are not simply added up."""

    number: int  # a negative number subtracts
    sides: int
    keep: int = 0  # this many of the highest, or if negative of the lowest; 0 keeps all
    explodes: bool = False
    reroll: int = 0  # a first roll of this or less is made once more

    @property
    def kept(self) -> int:
        return abs(self.keep or self.number) * (1 if self.number > 0 else -1)

    @property
    def ends(self) -> tuple[int, int]:
        best = self.sides * (1 + EXPLOSIONS * self.explodes)
        worst = best if self.sides == 1 else 1
        return min(self.kept * worst, self.kept * best), max(self.kept * worst, self.kept * best)

    @property
    def group(self) -> Group:
        return self if any(self[2:]) else (self.number, self.sides)

    def throw(self, face: Callable[[int], int]) -> list[int]:
        """The values of the dice that count."""
        values = []
        for _ in range(abs(self.number)):
            if (last := face(self.sides)) <= self.reroll:
                last = face(self.sides)
            value = last
            for _ in range(EXPLOSIONS * self.explodes):
                if last != self.sides:
                    break
                value += (last := face(self.sides))
            values.append(value)
        if self.keep:
            values = sorted(values, reverse=self.keep > 0)[: abs(self.keep)]
        return values if self.number > 0 else [-value for value in values]

    def __str__(self) -> str:
        keep = f"k{'h' if self.keep > 0 else 'l'}{abs(self.keep)}" * bool(self.keep)
        reroll = f" (rerolling {self.reroll} or less)" * bool(self.reroll)
        return f"{self.number:+}d{self.sides}{'!' * self.explodes}{keep}{reroll}"


Group = tuple[int, int] | Pool  # (how many, sides); a negative count subtracts


class Dice(NamedTuple):
    """A sum of dice and a number.

    >>> sword = Dice.parse("1d8 + 4")
    >>> sword.lowest, sword.highest, sword.mean
    (5, 12, 8.5)
    >>> round(Dice.parse("4d6kh3").mean, 4)
    12.2446
    """

    groups: tuple[Group, ...] = ()
    flat: int = 0

    @staticmethod
    def parse(text: str | int) -> Dice:
        """Read "2d6+3", "4d6kh3" or "d6!" in any of its usual spellings, or raise ValueError."""
        return _parse(str(text))

    @property
    def lowest(self) -> int:
        return self.flat + sum(pool.ends[0] for pool in pools(self))

    @property
    def highest(self) -> int:
        return self.flat + sum(pool.ends[1] for pool in pools(self))

    @property
    def mean(self) -> float:
        if all(len(group) == 2 for group in self.groups):
            return (self.lowest + self.highest) / 2
        return sum(total * chance for total, chance in self.chances())

    def plus(self, bonus: int) -> Dice:
        return Dice(self.groups, self.flat + bonus)

    def times(self, rolls: int) -> Dice:
        """These dice, bonus included, rolled several times and added up."""
        groups: list[Group] = []
        for pool in pools(self):
            more = pool._replace(number=pool.number * rolls).group
            groups += [pool] * rolls if pool.keep else [more]
        return Dice(tuple(groups), self.flat * rolls)

    def chances(self) -> tuple[tuple[int, float], ...]:
        """Each total with its chance."""
        every = enumerate(_chances(self.groups), self.lowest)
        return tuple(pair for pair in every if pair[1])

    def __str__(self) -> str:
        terms = "".join(map(str, pools(self)))
        return (terms + (f"{self.flat:+}" if self.flat or not terms else "")).lstrip("+")


@lru_cache(maxsize=4096)
def pools(dice: Dice) -> tuple[Pool, ...]:
    return tuple(Pool(*group) for group in dice.groups)


def each_die(dice: Dice, **changes: Any) -> Dice:
    """These dice with `explodes` or `reroll` set on every one."""
    return Dice(tuple(pool._replace(**changes).group for pool in pools(dice)), dice.flat)


def mean_throws(dice: Dice) -> float:
    """How many dice one roll throws, on average."""
    throws = 0.0
    for pool in pools(dice):
        throws += abs(pool.number) * (1 + min(pool.reroll / pool.sides, 1))
        if pool.explodes:
            more = sum(pool.sides**-again for again in range(EXPLOSIONS))
            throws += abs(pool.number) * _first_roll(pool)[-1] * more
    return throws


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
    found, flat, at = [], 0, 0
    while at < len(text):
        term = _TERM.match(text, at)
        if not term or (at and not term["signs"]) or (term["early"] and term["late"]):
            raise ValueError(unreadable)
        sign = (-1) ** term["signs"].count("-")
        if term["flat"]:
            flat += sign * int(term["flat"])
        else:
            found.append(_pool(term, sign, written))
        at = term.end()
    dice = Dice(tuple(pool.group for pool in found), flat)
    calm = each_die(dice, explodes=False)
    if (
        sum(abs(pool.number) for pool in found) > limits.DICE
        or any(pool.sides > limits.SIDES for pool in found)
        or max(calm.highest, -calm.lowest, calm.highest - calm.lowest) > limits.DAMAGE
    ):
        raise ValueError(
            f'"{written}" is past the limit of {limits.DICE} dice, {limits.SIDES} sides '
            f"and a total of {limits.DAMAGE:,}. Use smaller dice."
        )
    return dice


def _pool(term: re.Match[str], sign: int, written: str) -> Pool:
    number, sides = int(term["count"] or 1), 100 if term["sides"] == "%" else int(term["sides"])
    keep = int(term["keep"] or 1) if term["end"] else number
    if not number or not sides:
        raise ValueError(f'"{written}" has no dice to roll. Write at least one, like "1d6".')
    if not 1 <= keep <= number:
        raise ValueError(f'"{written}" keeps {keep} of {number} dice. Keep from 1 to {number}.')
    keep = 0 if keep == number else keep if term["end"] == "h" else -keep
    return Pool(sign * number, sides, keep, bool(term["early"] or term["late"]))


@lru_cache(maxsize=1024)
def _chances(groups: tuple[Group, ...]) -> tuple[float, ...]:
    ways = [1]  # whole numbers, so that the rarest total keeps its exact chance
    for n, sides in (group for group in groups if len(group) == 2):
        for _ in range(abs(n)):
            sums = [0] * sides + list(accumulate(ways + [0] * (sides - 1)))
            ways = [high - low for low, high in zip(sums, sums[sides:], strict=False)]
    total = sum(ways)
    chances = [way / total for way in ways]
    for pool in groups:
        if isinstance(pool, Pool):
            import numpy as np

            chances = np.convolve(chances, _pool_chances(pool)).tolist()
    return tuple(chances)


def _first_roll(pool: Pool) -> list[float]:
    again = min(pool.reroll / pool.sides, 1)
    return [((face > pool.reroll) + again) / pool.sides for face in range(1, pool.sides + 1)]


def _pool_chances(pool: Pool) -> Any:
    """From the pool's lowest total up."""
    import numpy as np

    die = [0.0, *_first_roll(pool)]
    for _ in range(EXPLOSIONS * pool.explodes):
        die[-1:] = [0.0, *[die[-1] / pool.sides] * pool.sides]
    number, kept = abs(pool.number), abs(pool.kept)
    totals: Any = np.ones(1)
    if not pool.keep:
        for _ in range(number):
            totals = np.convolve(totals, die)
    else:
        # Go through the values from the end that is kept: how many dice show each?
        size = kept * (len(die) - 1) + 1
        totals, partial = np.zeros(size), np.zeros((kept, size))  # [dice so far, their total]
        partial[0, 0] = 1
        values = [value for value, chance in enumerate(die) if chance]
        for value in values[:: -1 if pool.keep > 0 else 1]:
            chance, rest = die[value], sum(die[:value] if pool.keep > 0 else die[value + 1 :])
            for done in reversed(range(kept)):
                left, wanted = number - done, kept - done
                ways = [comb(left, n) * chance**n for n in range(left + 1)]
                enough = sum(ways[n] * rest ** (left - n) for n in range(wanted, left + 1))
                so_far = partial[done, : done * (len(die) - 1) + 1]
                totals[wanted * value :][: len(so_far)] += enough * so_far
                for n in range(1, wanted):
                    partial[done + n, n * value :][: len(so_far)] += ways[n] * so_far
    totals = totals[min(map(abs, pool.ends)) :]
    return totals if pool.number > 0 else totals[::-1]
