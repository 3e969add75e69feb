"""A step worked out for many fights at once: its values, damage, changes and count of dice."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from operator import itemgetter
from typing import Any

import numpy as np

from sim.engine.arrays.values import Mixed
from sim.engine.game import Outcome
from sim.engine.rule import HP, SPARED, Columns, Fact, Many, Results
from sim.rulebook import reach, terms
from sim.rulebook.changes import StepTerms
from sim.rulebook.flattening import Flattening, is_apart
from sim.rulebook.odds import odds
from sim.rulebook.operations import faulty, where
from sim.rulebook.terms import CONST, REPEAT, ROLL, Term, call, const

_STOPPED = const(int(Outcome.STOPPED))


class Program:
    def __init__(self, step: StepTerms, scale: int) -> None:
        def units(term: Term) -> Term:
            return call("floor", [terms.total([(scale, term)], term.place)], term.place)

        values, damage = list(step.values), [units(term) for _, term in step.wounds]
        written = [units(w.term) if w.fact.name in (HP, SPARED) else w.term for w in step.writes]
        guard = terms.truth(step.guard)
        throws = _throws(guard, [*values, *damage, *written])
        dice = terms.total([(1, terms.either(*pair, terms.ZERO)) for pair in throws], None)
        if step.is_attack:
            values[0] = terms.either(damage[0], values[0], call("min", [values[0], _STOPPED], None))
        self.step, self.roots = step, [guard, dice, *values, *damage, *written]
        self.facts = sorted(terms.names(reduce(int.__or__, [root.facts for root in self.roots])))
        self.listings: dict[tuple[Any, ...], _Listed] = {}  # by the types of its facts

    def on(self, columns: Columns) -> Many:
        read = [columns.column(fact) for fact in self.facts]
        types = tuple([dtype for dtype, _ in read])
        key = tuple([dtype and dtype.char for dtype in types])
        if key not in self.listings:
            self.listings[key] = _Listed(self, dict(zip(self.facts, types, strict=True)))
        return self.listings[key].on(columns, dict(zip(self.facts, read, strict=True)))


class _Listed:
    def __init__(self, program: Program, types: Mapping[Fact, Any]) -> None:
        calls, step = Flattening(types), program.step
        roots = [calls.of(root) for root in program.roots]
        self.listing, self.start, self.readers = calls.listing(roots), calls.start, calls.readers
        self.given, self.slots = calls.pools.slot, [root.slot for root in roots]
        for at, root in enumerate(program.roots[2 : 2 + len(step.values)], 2):
            if roots[at].loose and root.kind == CONST and not terms.is_fault(root):
                self.slots[at], roots[at] = calls.given(root.data).slot, calls.true
        self.loose = any(root.loose for root in roots)
        self.ends = 2 + len(step.values), 2 + len(step.values) + len(step.wounds)
        self.olds = [calls.facts.get(write.fact, calls.nothing).slot for write in step.writes]

    def on(self, columns: Columns, read: Mapping[Fact, Any]) -> Many:
        start, given = self.start.copy(), self.given
        start[given] = columns.pools
        for slot, name in self.readers.items():
            start[slot] = columns.whose(name) if type(name) is str else read[name][1]  # type: ignore[index]
        listing, loose, (values, wounds) = self.listing, self.loose, self.ends
        results, olds = itemgetter(*self.slots), list(enumerate(self.olds))
        count, mine, theirs = range(given + 1, given + 4)

        def many(me: Any, target: Any) -> Results:
            run = start.copy()
            run[0], run[count], run[mine], run[theirs] = run, len(me), me, target
            for work, slot, first, second in listing:
                run[slot] = work(run[first], run[second])
            found, run[0] = results(run), None
            if loose:
                made, dice = _sound(found[0], np.True_), getattr(found[1], "numbers", found[1])
                found = (made, dice, *[_sound(own, made) for own in found[2:]])
            written = list(found[wounds:])
            for at, slot in olds:
                new, old = written[at], run[slot]
                if new is old or (
                    type(new) is type(old) is np.ndarray
                    and new.dtype is old.dtype
                    and new.tobytes() == old.tobytes()
                ):
                    written[at] = None
            return Results(found[0], found[2:values], found[values:wounds], written, found[1])

        return many


def _throws(guard: Term, roots: Sequence[Term], only: int = -1) -> list[tuple[Term, Term]]:
    """When some dice are thrown, and how many."""
    found: dict[Term, list[tuple[Any, Term]]] = {}
    paths = reach.reached(guard, roots, lambda part: part.rolls)
    inner = reduce(
        int.__or__, (terms.own_dice(p.args[1], p.data[0]) for p in paths if p.kind == REPEAT), 0
    )
    for part, path in paths.items():
        name = part.data[0] if part.kind == REPEAT else part.data
        if part.kind not in (ROLL, REPEAT) or not terms.bit(name) & only & ~inner:
            continue
        if part.kind == ROLL:
            many = call("throws", part.args, None)
        else:  # as many as its last roll took, each time
            body, own = part.args[1], terms.own_dice(part.args[1], name)
            if is_apart(part):
                each = const(Fraction(odds(body)[1]))
            else:
                pairs = _throws(terms.TRUE, [body], own)
                each = terms.total([(1, terms.either(*pair, terms.ZERO)) for pair in pairs], None)
            rolls = call("max", [call("floor", part.args[:1], None), terms.ZERO], None)
            many = call("*", [rolls, each], None)
        found.setdefault(reach.holds(path), []).append((1, many))
    return [(when, terms.total(many, None)) for when, many in found.items()]


def _sound(values: Any, made: Any) -> Any:
    if type(values) is not Mixed:
        return values
    if np.count_nonzero(failed := faulty(values) & made):
        terms.sound(values.things[np.broadcast_to(values.codes, failed.shape)[failed].flat[0]])
    return where(faulty(values), np.False_, values)
