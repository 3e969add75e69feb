"""A step's terms worked out for many fights at once, with NumPy.

Each part becomes a function of the run, and is worked out for every fight or, if none takes its
branch, for none. What goes wrong in a branch is carried along as a value, and is an error only
where it is reached.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import numpy as np

from sim import limits
from sim.dice import Dice
from sim.engine.arrays.pools import Pools
from sim.engine.arrays.values import BOOL, INT, Mixed, array_of, split, stored, taken
from sim.engine.game import Outcome
from sim.engine.rule import HP, SPARED, Fact, Read, Results
from sim.rulebook import operations, reach, terms
from sim.rulebook.changes import StepTerms
from sim.rulebook.lookup import Lookup
from sim.rulebook.odds import odds
from sim.rulebook.operations import QUICK, Slowly, faulty, one, slowly, truth, where
from sim.rulebook.terms import AND, CONST, FACT, IF, OR, PICK, REPEAT, ROLL, SUM, Term, call, const
from sim.rulebook.throwing import value

Run = list[Any]  # the facts, the number of fights, the dice; then the parts that are kept
Part = Callable[[Run], Any]
READ, COUNT, POOLS = range(3)
_COMBINE = {SUM: np.add, "max": np.maximum, "min": np.minimum}
_NOTHING = np.zeros((), INT)


class Program:
    def __init__(self, whole: Term, step: StepTerms, scale: int) -> None:
        def units(term: Term) -> Term:
            return call("floor", [terms.total([(scale, term)], term.place)], term.place)

        damage = [units(term) for _, term in step.wounds]
        written = [units(w.term) if w.fact.name in (HP, SPARED) else w.term for w in step.writes]
        self.is_attack = step.is_attack
        self.ends = len(step.values), len(step.values) + len(damage)
        roots, guard = [*step.values, *damage, *written], terms.truth(step.guard)
        throws = _throws(guard, roots)
        needed = terms.within([guard, *roots, *(part for pair in throws for part in pair)], bool)
        self.readers = Counter([guard, *roots, *(part for pair in throws for part in pair)])
        self.readers.update(arg for part in needed for arg in part.args)
        self.parts: dict[Term, Part] = {}
        self.facts: dict[Fact, int] = {}
        self.slots: dict[Term, int] = {}
        self.guard, self.roots = self.part(guard), list(map(self.part, roots))
        self.throws = self.counter(throws)
        self.olds = [self.facts.get(write.fact, READ) for write in step.writes]
        self.lookup = Lookup(whole, step)

    def run(self, read: Read, count: int, pools: Pools) -> Results:
        if self.lookup.applies and (drawn := self.lookup.run(read, count, pools)):
            return drawn
        run: Run = [read, count, pools, *[None] * len(self.slots)]
        made = _sound(self.guard(run), np.True_)
        found = [part(run) for part in self.roots]
        if Mixed in map(type, found):
            found = [_sound(own, made) for own in found]
        values, damage = found[: self.ends[0]], found[self.ends[0] : self.ends[1]]
        if self.is_attack:
            values[0] = np.where(damage[0], values[0], np.minimum(values[0], Outcome.STOPPED.value))
        written = zip(found[self.ends[1] :], self.olds, strict=True)
        changed = [None if new is run[old] else new for new, old in written]
        return Results(made, values, damage, changed, self.throws(run))

    def counter(self, throws: Sequence[tuple[Term, Term]]) -> Part:
        """The dice that each fight really throws."""
        parts = [(self.part(when), self.part(many)) for when, many in throws]

        def count(run: Run) -> Any:
            found: Any = 0.0
            for when, many in parts:
                if 1 in (reached := truth(when(run))).tobytes():
                    own = many(run)
                    found = found + reached * (own.numbers if type(own) is Mixed else own)
            return found

        return count

    def part(self, term: Term) -> Part:
        if term not in self.parts and term.kind == FACT:
            self.slots[term] = self.facts.setdefault(term.data, len(self.slots) + POOLS + 1)
            self.parts[term] = _fact(term.data, self.slots[term])
        elif term not in self.parts:
            work = self.parts[term] = self.built(term)
            if term.kind != CONST and (self.readers[term] != 1 or term.kind in (ROLL, REPEAT)):
                slot = self.slots[term] = len(self.slots) + POOLS + 1

                def once(run: Run) -> Any:
                    found = run[slot]
                    if found is None:
                        found = run[slot] = work(run)
                    return found

                self.parts[term] = once
        return self.parts[term]

    def built(self, term: Term) -> Part:
        kind, data = term.kind, term.data
        if kind == CONST:
            known = one(data)
            return lambda run: known
        if kind == terms.MEAN:
            facts = [part for part in terms.within([term], lambda p: p.facts) if part.kind == FACT]
            return _operation(term, facts, list(map(self.part, facts)), None)
        args = list(map(self.part, term.args))
        if kind == PICK:
            table, (which,) = array_of(data), args
            if type(table) is not Mixed:
                return lambda run: table[which(run)]
            return lambda run: taken(table, which(run))
        if kind in (IF, AND, OR):
            return _choice(kind, *args)
        if kind == ROLL:
            return _roll(args[0], term.args[0].data)
        if kind == REPEAT:
            return self.repeat(term, *args)
        return _operation(term, term.args, args, _sum(*data) if kind == SUM else QUICK.get(kind))

    def repeat(self, term: Term, times: Part, body: Part) -> Part:
        own, combine = terms.own_dice(term.args[1], term.data[0]), _COMBINE[term.data[1]]
        again = [slot for part, slot in self.slots.items() if part.rolls & own]
        if _is_apart(term):

            def thrown(run: Run, rolls: Any, count: int) -> Any:
                return _drawn(
                    run[POOLS],
                    terms.repeat(term.data, const(rolls), term.args[1], term.place),
                    count,
                )

            return lambda run: _each(run, times(run), thrown)
        checked = _operation(term, term.args[:1], [times], _few)

        def repeated(run: Run) -> Any:
            rolls, found = checked(run), _NOTHING
            most = rolls.numbers if type(rolls) is Mixed else rolls
            for done in range(int(most.max())):
                for slot in again:
                    run[slot] = None
                roll = body(run)
                both = roll if not done else None
                if Mixed in (type(roll), type(found)):
                    both = slowly(partial(_combined, term), [found, roll][not done :], {})
                elif done:
                    both = combine(np.add(found, _NOTHING), roll)
                found = where(most > done, both, found)
            return where(faulty(rolls), rolls, found) if type(rolls) is Mixed else found

        return repeated


def _fact(fact: Fact, slot: int) -> Part:
    def read(run: Run) -> Any:
        found = run[slot]
        if found is None:
            found = run[slot] = run[READ](fact)
        return found

    return read


def _few(rolls: Any) -> Any:
    if (rolls := operations.floor(rolls)).max() > limits.REPEATS:
        raise Slowly
    return rolls


def _combined(term: Term, *rolls: Any) -> Any:
    parts = list(map(const, rolls))
    if term.data[1] == SUM:
        return terms.total([(1, part) for part in parts], term.place).data
    return call(term.data[1], parts, term.place).data


def _is_apart(repeat: Term) -> bool:
    """Whether it is plain dice rolled some number of times, whose totals can be thrown at once."""
    body = repeat.args[1]
    is_own = body.rolls == terms.own_dice(body, repeat.data[0])
    return is_own and not body.facts and body.whole and body.depth < 3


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
            if _is_apart(part):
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


def _choice(kind: str, test: Part, second: Part, third: Part | None = None) -> Part:
    def choose(run: Run) -> Any:
        first = test(run)
        holds = first if first.dtype is BOOL else truth(first)
        seen = holds.tobytes()  # searching these is quicker than any NumPy call
        if 0 not in seen:
            found = first if kind == OR else second(run)
        elif 1 not in seen:
            found = first if kind == AND else (third or second)(run)
        elif third:
            found = where(holds, second(run), third(run))
        elif (other := second(run)).dtype is BOOL and first is holds:
            return first & other if kind == AND else first | other
        else:
            found = where(holds, other, first) if kind == AND else where(holds, first, other)
        return where(faulty(first), first, found) if type(first) is Mixed else found

    return choose


def _sum(flat: Any, factors: Sequence[Any]) -> Callable[..., Any]:
    start, times = one(flat), [None if factor in (1, -1) else one(factor) for factor in factors]
    signs = [np.subtract if factor == -1 else np.add for factor in factors]
    is_large = any(abs(factor) > limits.BLOW for factor in factors)

    def added(*values: Any) -> Any:
        found = start
        for own, factor, sign in zip(values, times, signs):  # noqa: B905
            if factor is not None:
                own = QUICK["*"](own, factor) if is_large else np.multiply(own, factor)
            skips = found is start and not flat and sign is np.add and own.dtype is INT
            found = own if skips else sign(found, own)
        return found

    return added


def _operation(term: Term, parts: Sequence[Term], args: Sequence[Part], quick: Any) -> Part:
    known: dict[Any, Any] = {}

    def exactly(*values: Any) -> Any:
        if term.kind == terms.MEAN:
            return value(term, dict(zip(parts, values, strict=True)))
        if term.kind == REPEAT:
            rolls = terms.repeat(term.data, const(values[0]), term.args[1], term.place)
            return rolls.data if terms.is_fault(rolls) else values[0] // 1
        return terms.rebuilt(term, list(map(const, values))).data

    def otherwise(values: Sequence[Any]) -> Any:
        try:
            if quick and Mixed in map(type, values):
                return operations.past_faults(quick, values)
        except Slowly:
            pass
        return slowly(exactly, values, known)

    def work(run: Run) -> Any:
        values = [arg(run) for arg in args]
        try:
            return quick(*values)
        except (TypeError, Slowly):  # it is None, or they are Mixed
            return otherwise(values)

    def work_on_two(run: Run) -> Any:
        first, second = args[0](run), args[1](run)
        try:
            return quick(first, second)
        except (TypeError, Slowly):
            return otherwise((first, second))

    return work_on_two if len(args) == 2 else work


def _roll(dice: Part, known: Any) -> Part:
    def thrown(run: Run, own: Any, count: int) -> Any:
        if not isinstance(own, Dice):
            return one(own)
        return run[POOLS].throw(own, lambda: dict(own.chances()), count)

    if isinstance(known, Dice):
        return lambda run: thrown(run, known, run[COUNT])
    return lambda run: _each(run, dice(run), thrown)


def _each(run: Run, which: Any, thrown: Callable[[Run, Any, int], Any]) -> Any:
    """Dice that differ from fight to fight."""
    found = np.zeros(run[COUNT], INT)
    for own, index in split(which):
        if isinstance(index, slice):
            return thrown(run, own, run[COUNT])
        found = stored(found, index, thrown(run, own, len(index)))
    return found


def _drawn(pools: Pools, term: Term, count: int) -> Any:
    if term.kind == CONST:
        return one(term.data)
    chances = odds(term)[0]
    if not all(isinstance(total, int) for total in chances):
        return one(next(total for total in chances if not isinstance(total, int)))
    return pools.throw(term.digest, lambda: chances, count)
