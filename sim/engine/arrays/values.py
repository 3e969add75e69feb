"""A value in each of many fights: an array of truths or numbers, or Mixed if some are neither."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from sim.engine.tally import Array

BOOL, INT, REAL = np.dtype(bool), np.dtype(np.int64), np.dtype(float)
BYTE, SHORT = np.dtype(np.int8), np.dtype(np.int16)
_WIDTH = {own.char: at for at, own in enumerate((BOOL, BYTE, SHORT, INT, REAL))}
NUMBERS = (int, bool, Fraction)


class Mixed:
    """Words, lists and the like. Code 0 is a number, and code n is `things[n]`."""

    __slots__ = ("codes", "numbers", "things")
    dtype, ndim = None, 1

    def __init__(self, numbers: Array, codes: Array, things: tuple[Any, ...]) -> None:
        self.numbers, self.codes, self.things = numbers, codes, things

    def __getitem__(self, index: Any) -> Any:
        numbers, codes = taken(self.numbers, index), taken(self.codes, index)
        return Mixed(numbers, codes, self.things) if np.count_nonzero(codes) else numbers


_ARRAYS = np.ndarray, np.generic, Mixed


def narrowest(least: int, most: int) -> np.dtype[Any]:
    """Narrow arrays stay in the processor's cache."""
    if least >= 0 and most <= 1:
        return BOOL
    reach = max(~least, most)
    return BYTE if reach < 1 << 7 else SHORT if reach < 1 << 15 else INT


def array_of(values: Sequence[Any]) -> Any:
    numbers = [one if type(one) in NUMBERS else False for one in values]
    kinds = set(map(type, numbers))
    array = np.array(numbers, REAL if Fraction in kinds else INT if int in kinds else BOOL)
    things = (0, *dict.fromkeys(one for one in values if type(one) not in NUMBERS))
    if len(things) == 1:
        return array
    codes = [0 if type(one) in NUMBERS else things.index(one, 1) for one in values]
    return Mixed(array, np.array(codes, INT), things)


def taken(values: Any, index: Any) -> Any:
    """Those at these places. One value stands for them all."""
    return values[index] if getattr(values, "ndim", 0) else values


def those(test: Array, *arrays: Any) -> Any:
    """Of each array, the part for which the test holds."""
    if 0 not in test.tobytes():  # quicker than any NumPy call
        return arrays
    index = test.nonzero()[0]
    return [own[index] for own in arrays]


def joined(parts: Sequence[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts or [np.zeros(0, INT)])


def recoded(values: Any, things: tuple[Any, ...]) -> Mixed:
    """As Mixed, with things that begin with these."""
    if type(values) is not Mixed:
        return Mixed(values, np.zeros((), INT), things)
    things += tuple(one for one in values.things[1:] if one not in things[1:])
    places = np.array([0, *(things.index(one, 1) for one in values.things[1:])])
    return Mixed(values.numbers, places[values.codes], things)


def stored(column: Any, index: Any, values: Any) -> Any:
    """The column with these values in it, made wider if they need that."""
    if type(values) is Mixed or type(column) is Mixed:
        if type(column) is not Mixed:
            column = Mixed(column, np.zeros(len(column), INT), (0,))
        values = recoded(values, column.things)
        column.codes[index] = values.codes
        column.numbers, column.things = stored(column.numbers, index, values.numbers), values.things
        return column
    if values.dtype is not column.dtype and _WIDTH[values.dtype.char] > _WIDTH[column.dtype.char]:
        narrowed = values.astype(column.dtype)
        if 1 in (narrowed != values).tobytes():
            wide = REAL if values.dtype is REAL else narrowest(min(values.min(), -1), values.max())
            column = column.astype(wide)
        else:
            values = narrowed
    column[index] = values
    return column


def exactly(number: Any) -> Any:
    """An array's number as formulas hold it."""
    if type(number) is not float:
        return number
    fraction = Fraction(number).limit_denominator(10**6)
    return fraction.numerator if fraction.denominator == 1 else fraction


def distinct(values: Any) -> tuple[list[Any], Array]:
    """Its different values, and for each fight the place of its own among them."""
    if type(values) is Mixed:
        numbers, places = distinct(values.numbers)
        found, places = distinct(np.where(values.codes, values.codes, -1 - places))
        return [values.things[at] if at > 0 else numbers[-1 - at] for at in found], places
    if not values.ndim:
        return [exactly(values.item())], np.zeros((), INT)
    if values.dtype is not REAL and (values := values.astype(INT, copy=False)).size:
        least = int(values.min())
        if values.max() - least < 4096:
            values = values - least
            seen = np.bincount(values) > 0
            return (seen.nonzero()[0] + least).tolist(), (seen.cumsum() - 1)[values]
    each, places = np.unique(values, return_inverse=True)
    return list(map(exactly, each.tolist())), places


def split(values: Any) -> Iterator[tuple[Any, Any]]:
    """Each different value, with an index of the fights that have it."""
    if not isinstance(values, _ARRAYS):
        yield values, slice(None)
        return
    found, places = distinct(values)
    for at, one in enumerate(found):
        yield one, (places == at).nonzero()[0] if found[1:] else slice(None)
