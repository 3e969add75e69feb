"""Terms of a few dice worked out for every way that they can fall at once, with an axis a die.

Opposed rolls are slow die by die, since each face of the first leaves another term for the second.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np

from sim import limits
from sim.rulebook.operations import COMPARISONS
from sim.rulebook.terms import AND, CONST, IF, NONE, OR, SUM, Term, const

Way = tuple[dict[Term, Term], float]  # the parts that it settles, and its chance
MOST_DICE, _MOST_FALLS, _MOST_WAYS = 5, 200_000, 1 << 16
# Beside each value goes a byte of marks: these two, then one for each die thrown to find it.
_PLAIN, _IS_NONE, _FAILS, _FIRST_DIE = map(np.uint8, (0, 1, 2, 4))
_OF_NUMBERS: dict[str, Any] = {"min": np.minimum, "max": np.maximum, **COMPARISONS}


class Axis(NamedTuple):
    """One roll, as the parts that read nothing else see it."""

    parts: tuple[Term, ...]
    groups: dict[tuple[Any, ...], float]  # their values, with the chance of each
    dice: float


def ways_of(
    head: Term, readers: Sequence[Term], axes: Sequence[Axis]
) -> tuple[list[Way], float] | None:
    """What throwing the head's dice settles of its readers, and the mean number thrown.

    None unless the head is a small matter of whole numbers.
    """
    if prod(len(axis.groups) for axis in axes) > _MOST_FALLS:
        return None
    grid = _Grid(axes)
    thrown = grid.of(head)[1]
    if np.any(thrown & _FAILS):
        return None

    # A way is a number with a digit for each part: 0 if it is left open, 1 for none, or more.
    way, digits, count, unsettled = 0, [], 1, ~thrown & ~_IS_NONE
    # A change of state is no number, but its amount may be.
    for part in dict.fromkeys(one.args[1] if one.kind == "change" else one for one in readers):
        value, marks = grid.of(part)
        least = int(np.minimum.reduce(value, None)) - 2
        base = int(np.maximum.reduce(value, None)) - least + 1
        if (count := count * base) > _MOST_WAYS:
            return None
        digit = np.where(marks & _IS_NONE, 1, value - np.int64(least))
        way = way * base + digit * (marks & unsettled == 0)
        digits.append((part, least, base))

    found = []
    for number, chance in grid.chances(way):
        settled = {}
        for part, least, base in reversed(digits):
            number, own = divmod(number, base)
            if own:
                settled[part] = const(least + own) if own > 1 else NONE
        found.append((settled, chance))
    return found, sum(
        chance * axis.dice
        for marks, chance in grid.chances(thrown)
        for at, axis in enumerate(axes)
        if marks & _FIRST_DIE << at
    )


def _marked(value: Any) -> tuple[int, Any]:
    if isinstance(value, int) and abs(value) <= limits.NUMBER:
        return value, _PLAIN
    return 0, _IS_NONE if value is None else _FAILS


class _Grid:
    def __init__(self, axes: Sequence[Axis]) -> None:
        self.known: dict[Term, tuple[Any, Any]] = {}
        self.chance: Any = 1.0
        for at, (parts, groups, _) in enumerate(axes):
            shape = [-1] + [1] * at
            self.chance = self.chance * np.array(list(groups.values())).reshape(shape)
            for part, seen in zip(parts, zip(*groups, strict=True), strict=True):
                values, marks = np.array(list(map(_marked, seen))).T.reshape(2, *shape)
                self.known[part] = values, marks.astype(np.uint8) | _FIRST_DIE << at

    def chances(self, numbers: Any) -> list[tuple[int, float]]:
        sums = np.bincount(np.broadcast_to(numbers, self.chance.shape).ravel(), self.chance.ravel())
        some = sums.nonzero()[0]
        return list(zip(some.tolist(), sums[some].tolist(), strict=True))

    def of(self, term: Term) -> tuple[Any, Any]:
        """Its values, with 0 for none, and their marks. What cannot be done here `_FAILS`."""
        if term.kind == CONST:
            return _marked(term.data)
        if term not in self.known:
            self.known[term] = self.worked_out(term)
        return self.known[term]

    def worked_out(self, term: Term) -> tuple[Any, Any]:
        kind = term.kind
        values, marks = zip(*map(self.of, term.args), strict=True)
        if kind in (IF, AND, OR):
            test, before = np.not_equal(values[0], 0), marks[0] & ~_IS_NONE
            yes, no = (0, 1) if kind == OR else (1, 2 if kind == IF else 0)
            after = np.where(test, marks[yes], marks[no]) | before
            return np.where(test, values[yes], values[no]), after
        if kind == "not":
            return values[0] == 0, marks[0] & ~_IS_NONE
        if kind in ("==", "!=") and term.args[1] is NONE:
            return (marks[0] & _IS_NONE != 0) == (kind == "=="), marks[0] & ~_IS_NONE
        mark = reduce(np.bitwise_or, marks)
        mark = mark & ~_IS_NONE | (mark & _IS_NONE) * _FAILS
        if kind in _OF_NUMBERS:
            return reduce(_OF_NUMBERS[kind], values), mark
        if kind == SUM and all(type(n) is int and abs(n) < 1 << 16 for n in term.data[1]):
            parts = zip(term.data[1], values, strict=True)
            found = sum((np.int64(factor) * value for factor, value in parts), term.data[0])
            if type(term.data[0]) is int and np.abs(found).max() <= limits.NUMBER:
                return found, mark
        return 0, _FAILS
