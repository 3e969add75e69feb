"""The operations of formulas on arrays, with a value for each of many fights.

Fractions are floats here, compared and rounded with a margin of a billionth. Whatever is not plain
arithmetic goes the slow way: once for each different set of values.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from sim import limits
from sim.engine.arrays.values import BOOL, INT, REAL, Mixed, array_of, distinct, recoded, taken
from sim.engine.tally import Array
from sim.rulebook.terms import REPEAT, Fault

_MARGIN = 1e-9
_ZERO = np.zeros((), INT)


class Slowly(Exception):
    """These values need the checks of the exact operation."""


def one(value: Any) -> Any:
    """One value for all the fights."""
    return taken(array_of([value]), _ZERO)


def slowly(work: Callable[..., Any], args: Sequence[Any], known: dict[Any, Any]) -> Any:
    """`known` keeps what `work` has given."""
    found = [distinct(arg) for arg in args]
    keys: Any = _ZERO
    rows: list[tuple[Any, ...]] = [()]
    for values, places in found:
        seen, keys = distinct(keys * len(values) + places)
        rows = [(*rows[key // len(values)], values[key % len(values)]) for key in seen]
    if len(known) > limits.SITUATIONS:
        known.clear()
    for row in rows:
        if row not in known:
            known[row] = next((own for own in row if type(own) is Fault), None) or work(*row)
    return taken(array_of([known[row] for row in rows]), keys)


def faulty(values: Any) -> Any:
    """Which of them could not be worked out."""
    return np.array([type(thing) is Fault for thing in values.things])[values.codes]


def truth(values: Any) -> Array:
    if type(values) is not Mixed:
        return values if values.dtype is BOOL else values != 0
    return np.array(list(map(bool, values.things)))[values.codes] | (values.codes == 0) & (
        values.numbers != 0
    )


def where(test: Array, yes: Any, no: Any) -> Any:
    if type(yes) is Mixed or type(no) is Mixed:
        yes = recoded(yes, (0,))
        no = recoded(no, yes.things)
        numbers, codes = where(test, yes.numbers, no.numbers), np.where(test, yes.codes, no.codes)
        return Mixed(numbers, codes, no.things) if np.count_nonzero(codes) else numbers
    if yes.dtype is BOOL and no.dtype is BOOL:
        return (test & yes) | (no > test)
    if not no.ndim and not no:
        return yes * test
    return np.where(test, yes, no)


def past_faults(work: Callable[..., Any] | None, args: Sequence[Any]) -> Any:
    """Work on the numbers, and keep the faults. Raises Slowly if there is anything else."""
    mixed = [arg for arg in args if type(arg) is Mixed]
    if not work or not all(type(thing) is Fault for arg in mixed for thing in arg.things[1:]):
        raise Slowly
    numbers = (arg.numbers if type(arg) is Mixed else arg for arg in args)
    found = work(*[own.astype(INT) if own.dtype.kind == "i" else own for own in numbers])
    for arg in mixed:
        found = where(arg.codes > 0, Mixed(np.zeros((), BOOL), arg.codes, arg.things), found)
    return found


def _compared(compare: np.ufunc) -> Callable[[Any, Any], Any]:
    def of(left: Any, right: Any) -> Any:
        if left.dtype is REAL or right.dtype is REAL:
            gap = np.subtract(left, right)
            return compare(gap * (np.abs(gap) > _MARGIN), 0)
        return compare(left, right)

    return of


def floor(values: Any) -> Any:
    if values.dtype is REAL:
        return np.floor(values + _MARGIN).astype(INT)
    return values if values.dtype is INT else np.add(values, _ZERO)


def _times(left: Any, right: Any) -> Any:
    may_grow = left.dtype is not BOOL and right.dtype is not BOOL
    if may_grow and np.abs(np.multiply(left, right, dtype=REAL)).max() > limits.NUMBER:
        raise Slowly
    return np.multiply(left, right)


def _dividing(divide: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def of(top: Any, bottom: Any) -> Any:
        if np.count_nonzero(bottom) < bottom.size:
            raise Slowly
        return divide(np.add(top, _ZERO), np.add(bottom, _ZERO))

    return of


def _floor_divide(top: Any, bottom: Any) -> Any:
    return floor(top / bottom) if REAL in (top.dtype, bottom.dtype) else top // bottom


def _dealt(raw: Any, scale: Any) -> Any:
    units = np.maximum(floor(raw if scale == 1 else np.multiply(raw, scale)), _ZERO)
    if units.max() > limits.BLOW * scale:
        raise Slowly
    return units if scale == 1 else units / scale


def _few(rolls: Any) -> Any:
    if (rolls := floor(rolls)).max() > limits.REPEATS:
        raise Slowly
    return rolls


def adding(flat: Any, factors: Sequence[Any]) -> Callable[..., Any]:
    start, times = np.add(one(flat), _ZERO), list(map(one, factors))
    scaled = _times if any(abs(factor) > limits.BLOW for factor in factors) else np.multiply
    return lambda *values: reduce(np.add, map(scaled, values, times), start)


COMPARED: dict[np.ufunc, Callable[[Any, Any], bool]] = {
    np.less: operator.lt,
    np.less_equal: operator.le,
    np.greater: operator.gt,
    np.greater_equal: operator.ge,
    np.equal: operator.eq,
    np.not_equal: operator.ne,
}
COMPARISONS = dict(zip(("<", "<=", ">", ">=", "==", "!="), COMPARED, strict=True))
QUICK: dict[str, Callable[..., Any]] = {
    **{sign: _compared(compare) for sign, compare in COMPARISONS.items()},
    REPEAT: _few,
    "not": np.logical_not,
    "min": lambda first, *more: reduce(np.minimum, more or [first], first),
    "max": lambda first, *more: reduce(np.maximum, more or [first], first),
    "*": _times,
    "/": _dividing(np.true_divide),
    "//": _dividing(_floor_divide),
    "%": _dividing(lambda top, bottom: top - bottom * _floor_divide(top, bottom)),
    "floor": floor,
    "ceil": lambda values: -floor(np.subtract(_ZERO, values)),
    "abs": np.abs,
    "number": lambda values: np.add(values, _ZERO),
    "dealt": _dealt,
}
