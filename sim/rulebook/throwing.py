"""A term's value, with real dice or with those already known."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from math import floor
from typing import Any

from sim import limits
from sim.dice import Dice
from sim.rulebook import terms
from sim.rulebook.terms import (
    AND,
    CONST,
    FACT,
    IF,
    LATER,
    MEAN,
    OR,
    REPEAT,
    ROLL,
    SUM,
    Fault,
    Term,
    const,
    replaced,
)
from sim.rulebook.values import OPERATIONS, Wrong, exact, number

Throw = Callable[[str, Dice], int]
_WHOLE = {int, bool}
_OF_WHOLE: dict[str, Any] = {
    SUM: None, "min": min, "max": max, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip


class Failed(Exception):
    """Carries a Fault up through `_value`."""


def value(term: Term, known: dict[Any, Any], throw: Throw | None = None) -> Any:
    """A term's value, or its Fault. `known` has the values of terms, and of dice by name."""
    try:
        return _value(term, known, throw)
    except Failed as failed:
        return failed.args[0]


def _value(term: Term, known: dict[Any, Any], throw: Any) -> Any:
    kind, args = term.kind, term.args
    found: Any
    if kind == CONST:
        if type(term.data) is Fault:
            raise Failed(term.data)
        return term.data
    if term in known:
        return known[term]
    try:
        if kind == SUM:
            found = term.data[0]
            for factor, arg in zip(term.data[1], args):  # noqa: B905
                found += factor * number(_value(arg, known, throw))
            if type(found) is not int or abs(found) > limits.NUMBER:
                found = exact(found)
        elif kind == IF:
            found = _value(args[1 if _value(args[0], known, throw) else 2], known, throw)
        elif kind in OPERATIONS:
            found = OPERATIONS[kind](*[_value(arg, known, throw) for arg in args])
        elif kind == terms.PICK:
            found = _value(const(term.data[_value(args[0], known, throw)]), known, throw)
        elif kind in (AND, OR):
            found = _value(args[0], known, throw)
            if bool(found) == (kind == AND):
                found = _value(args[1], known, throw)
        else:
            found = _thrown(term, known, throw)
    except Wrong as wrong:
        raise Failed(terms.fault(str(wrong), term.place).data) from None
    known[term] = found
    return found


def _thrown(term: Term, known: dict[Any, Any], throw: Throw) -> Any:
    if term.kind == MEAN:
        facts = {t.data: v for t, v in known.items() if isinstance(t, Term) and t.kind == FACT}
        return _value(terms.given(term, facts), {}, None)
    first = _value(term.args[0], known, throw)
    if term.kind == LATER:
        thrown = {
            part: const(known[die_name(part)])
            for part in terms.within(term.args[1:], lambda part: part.rolls)
            if part.kind in (ROLL, REPEAT) and die_name(part) in known
        }
        return first, replaced(term.args[1], thrown, sum(terms.bit(die_name(t)) for t in thrown))
    name = die_name(term)
    if name in known:
        return known[name]
    if term.kind == ROLL:
        known[name] = throw(name, first) if isinstance(first, Dice) else first
        return known[name]
    if (ready := terms.repeat(term.data, const(first), term.args[1], term.place)).kind == CONST:
        return _value(ready, known, throw)
    rolls, own = [], terms.own_dice(term.args[1], name)
    for _ in range(floor(first)):
        for stale in [
            key
            for key in known
            if (key.rolls & own if isinstance(key, Term) else key.startswith(f"{name}/"))
        ]:
            del known[stale]
        rolls.append(number(_value(term.args[1], known, throw)))
    known[name] = COMBINE[term.data[1]](rolls)
    return known[name]


def values_by_face(
    parts: Sequence[Term], pivot: Term, faces: list[Any]
) -> list[tuple[Any, ...]] | None:
    """Terms that read only `pivot`, for all its faces at once. Every branch is worked out.

    None if anything goes wrong: only `value` can tell whether that branch is taken.
    """
    known = {pivot: faces}

    def column(term: Term) -> list[Any]:
        kind, found = term.kind, known.get(term)
        if found:
            return found
        if kind == CONST and type(term.data) is not Fault:
            return [term.data] * len(faces)
        if kind not in OPERATIONS and kind not in (SUM, IF, AND, OR):
            raise Wrong
        args = list(map(column, term.args))
        is_whole = kind in _OF_WHOLE and all(_WHOLE.issuperset(map(type, arg)) for arg in args)
        if kind == SUM:
            found = [term.data[0]] * len(faces)
            for factor, arg in zip(term.data[1], args, strict=True):
                arg = arg if is_whole else list(map(number, arg))
                found = [so_far + factor * one for so_far, one in zip(found, arg, strict=True)]
            found = list(map(exact, found))
        elif kind in (IF, AND, OR):
            yes, no = (0, 1) if kind == OR else (1, 2 if kind == IF else 0)
            found = [row[yes] if row[0] else row[no] for row in zip(*args, strict=True)]
        else:
            found = list(map(_OF_WHOLE[kind] if is_whole and args[1:] else OPERATIONS[kind], *args))
        known[term] = found
        return found

    try:
        return None if Fault in map(type, faces) else list(zip(*map(column, parts), strict=True))
    except Exception:
        return None


def die_name(term: Term) -> str:
    return term.data if term.kind == ROLL else term.data[0]


COMBINE: dict[str, Callable[..., Any]] = {SUM: sum, "max": max, "min": min}
