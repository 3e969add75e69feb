"""The values of formulas, and the operations on them. Numbers are whole or exact fractions."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import compress
from math import ceil, floor
from typing import Any, NamedTuple

from sim import limits
from sim.dice import Dice, each_die, mean_throws
from sim.engine.game import Outcome
from sim.engine.rule import Change, Result
from sim.errors import suggest
from sim.input.spelling import tidy_key

Number = int | Fraction
NUMBERS = (int, bool, Fraction)
TOO_LONG = f"makes a list past the limit of {limits.LIST:,} items. Keep it shorter."


class Wrong(Exception):
    """A value that an operation cannot take."""


class Table(Mapping[str, Any]):
    """An item, or a table of keys. An item that a fighter lacks is false, and has the defaults."""

    __slots__ = ("_hash", "entries", "present")

    def __init__(self, entries: dict[str, Any], present: bool = True) -> None:
        self.entries, self.present = entries, present
        self._hash = hash((present, *entries.values()))

    def __getitem__(self, name: str) -> Any:
        return self.entries[name if name in self.entries else tidy_key(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __bool__(self) -> bool:
        return self.present and bool(self.entries)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Table)
            and self.present == other.present
            and self.entries == other.entries
            and list(self.entries) == list(other.entries)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.entries, self.present)

    def __repr__(self) -> str:
        return f"{self.entries}{self.present}"


class Someone(NamedTuple):
    """One of a fighter's `friends` or `foes`."""

    member: int


def plain_value(value: Any) -> Any:
    """A key's value as formulas hold it."""
    if value is None or isinstance(value, int | str | Table):
        return value
    if isinstance(value, Dice):
        return value if value.groups else value.flat
    if isinstance(value, float):
        return exact(Fraction(repr(value)))
    if isinstance(value, Mapping):
        return Table({name: plain_value(inner) for name, inner in value.items()})
    if isinstance(value, set | frozenset):
        return tuple(sorted(value))
    return tuple(map(plain_value, value)) if isinstance(value, list | tuple) else value


def told(value: Any) -> str:
    """A value in words."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Fraction):
        return f"{float(value):.6g}"
    if isinstance(value, Table):
        return "none" if not value.present else str(value.get("name") or "a table of keys")
    return f"[{', '.join(map(told, value))}]" if is_list(value) else str(value)


def is_list(value: Any) -> bool:
    return type(value) is tuple


def _named(value: Any) -> str:
    return f"the word '{value[:40]}'" if isinstance(value, str) else told(value)[:60]


def number(value: Any) -> Number:
    if type(value) not in NUMBERS:
        parts = ", or one of its keys" if isinstance(value, Table) else ""
        raise Wrong(f"{_named(value)} is not a number. Use a number or dice here{parts}.")
    return value


def exact(value: Number) -> Number:
    """Whole if it can be, and within the limit."""
    if type(value) is int and abs(value) <= limits.NUMBER:
        return value
    if not -limits.NUMBER <= value <= limits.NUMBER or value.denominator > limits.NUMBER**3:
        raise Wrong(f"makes a number past the limit of {limits.NUMBER:,}. Keep it smaller.")
    return value.numerator if value.denominator == 1 else value


def _dividing(divide: Callable[[Any, Any], Number]) -> Callable[[Any, Any], Number]:
    def checked(top: Any, bottom: Any) -> Number:
        if not number(bottom):
            raise Wrong("divides by zero. Guard it, as in x / y if y else 0.")
        return exact(divide(number(top), bottom))

    return checked


def _ordered(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda left, right: compare(number(left), number(right))


@lru_cache(maxsize=1024)
def _as_a_name(word: str) -> str:
    return tidy_key(word)


def _equal(left: Any, right: Any) -> bool:
    if right is None or left is None:
        other = left if right is None else right
        return other in (None, "none") or (type(other) is Table and not other.present)
    if isinstance(left, str) and isinstance(right, str):
        return left == right or _as_a_name(left) == _as_a_name(right)
    if isinstance(left, str) != isinstance(right, str):
        word, other = (left, right) if isinstance(left, str) else (right, left)
        if isinstance(other, Table):
            return tidy_key(told(other)) == tidy_key(word)  # armor == 'full plate'
    return left == right


def listed(value: Any) -> tuple[Any, ...]:
    if not is_list(value) and not isinstance(value, Table):
        raise Wrong(f"{_named(value)} is not a list. Write a list, like [1, 2].")
    return tuple(value)


def _contains(item: Any, whole: Any) -> bool:
    if isinstance(whole, Table | str):
        known = whole if isinstance(whole, Table) else _as_a_name(whole)
        return isinstance(item, str) and (item in whole or _as_a_name(item) in known)
    return any(_equal(item, one) for one in listed(whole))


def _field(item: Any, name: Any) -> Any:
    if not isinstance(item, Table):
        raise Wrong(f'{_named(item)} has no keys, so no "{name}". Use an item or a table here.')
    found = item.get(str(name), item)
    if found is item:
        raise Wrong(f'{told(item)} has no "{name}". {suggest(name, item)}')
    return found


def _index(whole: Any, at: Any) -> Any:
    if isinstance(whole, Table):
        return _field(whole, at)
    size = len(listed(whole))
    if not isinstance(number(at), int) or not -size <= at < size:
        raise Wrong(f"a list of {size} has no place {told(at)}. Its places count from 0.")
    return whole[at]


def _get(whole: Any, at: Any, default: Any) -> Any:
    if isinstance(whole, Table):
        return whole.get(str(at), default)
    return whole[at] if isinstance(at, int) and 0 <= at < len(listed(whole)) else default


def _slice(whole: Any, *ends: Any) -> tuple[Any, ...]:
    start, stop, step = (None if end is None else floor(number(end)) for end in ends)
    return listed(whole)[start : stop : step or 1]


def _short(items: Any) -> tuple[Any, ...]:
    if len(items) > limits.LIST:
        raise Wrong(TOO_LONG)
    return tuple(items)


def _list(*items: Any) -> tuple[Any, ...]:
    """The items of lists within it count towards the limit."""
    count, inner = len(items), [item for item in items if type(item) is tuple]
    while inner:
        one = inner.pop()
        count += len(one)
        if count > limits.LIST:
            raise Wrong(TOO_LONG)
        inner += filter(is_list, one)
    return items


def _kept(*pairs: Any) -> tuple[Any, ...]:
    """Each item comes after whether it is kept."""
    return _list(*compress(pairs[1::2], pairs[::2]))


def _extreme(pick: Callable[..., Any]) -> Callable[..., Any]:
    def of(*values: Any) -> Any:
        if len(values) == 2 and type(values[0]) is int is type(values[1]):
            return pick(values)
        numbers = [number(value) for value in values if value is not None]
        if not numbers:
            raise Wrong(f"{pick.__name__} has no numbers to choose from. Give it at least one.")
        return pick(numbers)

    return of


def _first_best(*means: Number) -> int:
    best = max(means)
    return next(at for at, mean in enumerate(means) if mean >= best - Fraction(1, 10**9))


def _changed_dice(**changes: Any) -> Callable[[Any], Any]:
    return lambda dice: each_die(dice, **changes) if isinstance(dice, Dice) else dice


def _dealt(raw: Any, scale: int) -> Number:
    if number(raw) > limits.BLOW:
        raise Wrong(f"deals {told(raw)}, past the limit of {limits.BLOW:,}. Keep it smaller.")
    units = max(floor(raw * scale), 0)
    return units if scale == 1 else exact(Fraction(units, scale))


def _result(layout: tuple[int, int, int, bool], *parts: Any) -> Result:
    """`layout` is how many values and wounds it has, the scale, and whether it is an attack."""
    count, end, scale, attacks = layout
    values, damage = parts[:count], parts[count:end]
    if scale > 1:
        damage = tuple([int(one * scale) for one in damage])
    if attacks and values[0] > Outcome.STOPPED and not damage[0]:
        values = (int(Outcome.STOPPED), *values[1:])
    return Result(values, damage, tuple(filter(None, parts[end:])))


def _attacks(routine: Any, count: Any) -> tuple[int, ...]:
    if (count := floor(number(count))) > limits.ATTACKS:
        raise Wrong(f"makes {count:,} attacks, past the limit of {limits.ATTACKS}. Make fewer.")
    routine = listed(routine)
    swings = (routine + routine[-1:] * count)[: max(count, 0)]
    return tuple(weapon for weapon in swings if weapon is not None)  # an empty hand makes none


def _change(what: tuple[str, str, bool, bool], amount: Any) -> Change | None:
    owner, name, adds, whole = what
    if whole and not isinstance(number(amount), int):
        raise Wrong(f"makes {name} a fraction. Round it, as with floor(...).")
    return None if adds and not amount else Change(owner, name, adds, amount)


COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
OPERATIONS: dict[str, Callable[..., Any]] = {
    "*": lambda left, right: exact(number(left) * number(right)),
    "/": _dividing(Fraction),
    "//": _dividing(operator.floordiv),
    "%": _dividing(operator.mod),
    "<": _ordered(operator.lt),
    "<=": _ordered(operator.le),
    ">": _ordered(operator.gt),
    ">=": _ordered(operator.ge),
    "==": _equal,
    "!=": lambda left, right: not _equal(left, right),
    "in": _contains,
    "not": operator.not_,
    "min": _extreme(min),
    "max": _extreme(max),
    "floor": lambda value: floor(number(value)),
    "ceil": lambda value: ceil(number(value)),
    "abs": lambda value: abs(number(value)),
    "number": number,
    "list": _list,
    "keep": _kept,
    "join": lambda left, right: _list(*_short(listed(left) + listed(right))),
    "range": lambda *ends: _short(range(*(floor(number(end)) for end in ends))),
    "slice": _slice,
    "field": _field,
    "index": _index,
    "get": _get,
    "len": lambda items: len(listed(items)),
    "sum of": lambda items: exact(sum(map(number, listed(items)))),
    "min of": lambda items: _extreme(min)(*listed(items)),
    "max of": lambda items: _extreme(max)(*listed(items)),
    "any of": lambda items: any(listed(items)),
    "all of": lambda items: all(listed(items)),
    "first best": _first_best,
    "explode": _changed_dice(explodes=True),
    "unexploded": _changed_dice(explodes=False),
    "reroll": lambda dice, most: _changed_dice(reroll=max(floor(number(most)), 0))(dice),
    "throws": lambda dice: Fraction(mean_throws(dice)) if isinstance(dice, Dice) else 0,
    "dice_of": lambda dice: Dice(dice.groups) if isinstance(dice, Dice) else 0,
    # These hand a step's result to the engine.
    "dealt": _dealt,
    "result": _result,
    "attacks": _attacks,
    "change": _change,
}
