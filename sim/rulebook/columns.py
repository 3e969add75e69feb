"""Terms worked out for every face of a die at once, which is quicker than face by face."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sim import limits
from sim.dice import Dice
from sim.rulebook.terms import AND, CONST, IF, OR, SUM, Fault, Term
from sim.rulebook.values import OPERATIONS, Wrong, exact, number

# Whole numbers need none of the checks of the OPERATIONS.
_OF_WHOLE: dict[str, Callable[..., Any]] = {
    "min": min, "max": max, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip


def columns(readers: Sequence[Term], pivot: Term, faces: Iterable[Any]) -> list[list[Any]]:
    """Each reader's value for each face. Raises Wrong even for a branch that a face never takes."""
    known = {pivot: list(faces)}
    if Fault in map(type, known[pivot]):
        raise Wrong
    return [_column(reader, known, len(known[pivot])) for reader in readers]


def _column(term: Term, known: dict[Term, list[Any]], count: int) -> list[Any]:
    kind, args = term.kind, term.args
    if kind == CONST:
        if type(term.data) in (Fault, Dice):
            raise Wrong
        return [term.data] * count
    if term in known:
        return known[term]
    if kind in (IF, AND, OR):
        found = _chosen(term, known, count)
    elif kind == SUM:
        found = [term.data[0]] * count
        for factor, arg in zip(term.data[1], args, strict=True):
            part: Iterable[Any] = _column(arg, known, count)
            part = part if arg.whole else map(number, part)
            found = [so_far + factor * one for so_far, one in zip(found, part, strict=True)]
        if not term.whole or max(map(abs, found)) > limits.NUMBER:
            found = list(map(exact, found))
    elif kind in OPERATIONS:
        plain = kind in _OF_WHOLE and len(args) > 1 and all(arg.whole for arg in args)
        parts = [_column(arg, known, count) for arg in args]
        found = list(map((_OF_WHOLE if plain else OPERATIONS)[kind], *parts))
    else:
        raise Wrong
    known[term] = found
    return found


def _chosen(term: Term, known: dict[Term, list[Any]], count: int) -> list[Any]:
    test, second = term.args[:2]
    yes, no = {IF: term.args[1:], AND: (second, test), OR: (test, second)}[term.kind]
    tests = _column(test, known, count)
    if all(tests) or not any(tests):
        return _column(yes if tests[0] else no, known, count)
    ways = zip(tests, _column(yes, known, count), _column(no, known, count), strict=True)
    return [one if holds else other for holds, one, other in ways]
