"""A term's value, with real dice or with those already known."""

from __future__ import annotations

from collections.abc import Callable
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
                one = known[arg] if arg in known else _value(arg, known, throw)
                found += factor * (one if type(one) is int else number(one))
            if type(found) is not int or abs(found) > limits.NUMBER:
                found = exact(found)
        elif kind == IF:
            found = _value(args[1 if _value(args[0], known, throw) else 2], known, throw)
        elif kind in OPERATIONS:
            values = []
            for arg in args:
                is_plain = arg.kind == CONST and type(arg.data) is not Fault
                values.append(arg.data if is_plain else _value(arg, known, throw))
            found = OPERATIONS[kind](*values)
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


def die_name(term: Term) -> str:
    return term.data if term.kind == ROLL else term.data[0]


COMBINE: dict[str, Callable[..., Any]] = {SUM: sum, "max": max, "min": min}
