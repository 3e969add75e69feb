"""Terms as NumPy calls, each with a value for many fights.

What goes wrong in a branch is carried along as a value, and is an error only where it is reached.
"""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from math import ceil, floor
from typing import Any

import numpy as np

from sim import limits
from sim.dice import Dice
from sim.engine.arrays.pools import Pools
from sim.engine.arrays.values import (
    BOOL,
    INT,
    NUMBERS,
    REAL,
    Mixed,
    array_of,
    narrowest,
    split,
    stored,
)
from sim.engine.rule import FIGHT, MEMORY, Fact
from sim.rulebook import operations, terms
from sim.rulebook.calls import Call, Calls, Run, Span, Work, follow
from sim.rulebook.odds import TOO_MANY, odds
from sim.rulebook.operations import COMPARISONS, faulty, one, slowly, where
from sim.rulebook.terms import AND, CONST, FACT, IF, OR, PICK, REPEAT, ROLL, SUM, Term, call, const
from sim.rulebook.throwing import value

_COMBINE = {SUM: np.add, "max": np.maximum, "min": np.minimum}
_WHOLE = {"*": np.multiply, "//": np.floor_divide, "%": np.remainder}
_PASSES = 10 * limits.REPEATS
_NOTHING = np.zeros((), INT)


class Flattening(Calls):
    def __init__(self, types: Mapping[Fact, Any]) -> None:
        """`types` has that of each fact's arrays, or None if it may not be a number."""
        super().__init__()
        self.types = types
        self.pools, self.count, self.me, self.target = (self.given() for _ in range(4))
        self.owners = {"me": self.me, "target": self.target}
        self.readers: dict[int, Fact | str] = {}  # the slots for what reads a fact or an owner
        self.facts: dict[Fact, Call] = {}
        self.passes = 1  # that the repeats under way make at the least
        self.done: dict[tuple[Term, bool], Call] = {}

    def of(self, term: Term, as_test: bool = False) -> Call:
        """As a test it is a truth, or loose."""
        if (found := self.done.get((term, as_test))) is None:
            found = self.done[term, as_test] = self.test(term) if as_test else self.value(term)
        return found

    def test(self, term: Term) -> Call:
        if term.kind in (IF, AND, OR):
            return self.choose(term, as_test=True)
        found = self.of(term)
        if found.dtype is REAL:
            return self.call(np.not_equal, found, self.false, (0, 1), BOOL)
        return found if found.loose else self.compared(np.not_equal, found, self.false)

    def choose(self, term: Term, as_test: bool) -> Call:
        test = self.of(term.args[0], as_test=True)
        ways = list(term.args[1:])
        if term.kind != IF:
            ways.insert(term.kind == AND, term.args[0])
        if test.is_known:
            return self.of(ways[not test.low], as_test)
        yes, no = (self.of(way, as_test) for way in ways)
        return self.either(test, yes, self.false if term.kind == AND and no.is_whole else no)

    def value(self, term: Term) -> Call:
        kind = term.kind
        if kind == CONST:
            if type(term.data) in (int, bool):
                return self.known(int(term.data))
            return self.given(one(term.data), *_typed([term.data]))
        if kind == FACT:
            return self.fact(term.data)
        if kind in (IF, AND, OR):
            return self.choose(term, as_test=False)
        if kind == PICK:
            span, dtype = _typed(term.data)
            table = np.array(term.data, dtype) if span else array_of(term.data)
            args = [self.given(table), self.of(term.args[0])]
            return self.new(operator.getitem, args, span, dtype)
        if kind == ROLL:
            return self.roll(term.args[0])
        if kind == REPEAT:
            return self.repeat(term)
        parts = term.args
        if kind == terms.MEAN:
            parts = [part for part in terms.within([term], lambda p: p.facts) if part.kind == FACT]
        args = [self.of(part, kind == "not") for part in parts]
        span = None if any(arg.loose for arg in args) else _span(term, args)
        if span and all(arg.is_whole for arg in args) and (found := self.whole(term, args, span)):
            return found
        is_whole = kind in terms.MAKE_WHOLE or (kind == "dealt" and args[1] is self.true)
        dtype = span and (BOOL if kind in terms.TRUTHS else INT if is_whole else REAL)
        return self.about(_operation(term, parts), args, span, dtype)

    def fact(self, fact: Fact) -> Call:
        if fact not in self.facts:
            owner = FIGHT if fact.owner.isdigit() or fact.owner in MEMORY else fact.owner
            if owner not in self.owners:
                find = self.reader(owner)
                self.owners[owner] = self.new(self.finder(find.slot), (self.run, self.nothing))
            dtype = self.types[fact]
            args = self.reader(fact), self.owners[owner]
            self.facts[fact] = self.new(operator.call, args, dtype and _HOLDS[dtype.char], dtype)
        return self.facts[fact]

    def finder(self, slot: int) -> Work:
        me, target = self.me.slot, self.target.slot
        return lambda run, _: run[slot](run[me], run[target])

    def reader(self, name: Fact | str) -> Call:
        self.readers[len(self.start)] = name
        return self.given()

    def whole(self, term: Term, args: Sequence[Call], span: Span) -> Call | None:
        """An operation that cannot go wrong, if it keeps whole numbers whole."""
        kind, first = term.kind, args[0]
        if kind in COMPARISONS:
            return self.compared(COMPARISONS[kind], *args)
        if kind in ("min", "max"):
            return reduce(partial(self.extreme, min if kind == "min" else max), args)
        if kind in _WHOLE:
            return self.reckoned(_WHOLE[kind], first, args[1], span)
        if kind == "dealt":
            return self.extreme(max, first, self.false)
        if kind == SUM and type(term.data[0] + sum(term.data[1])) is int:
            found = self.known(term.data[0])
            for factor, own in zip(term.data[1], args, strict=True):
                if (size := abs(factor)) != 1:
                    ends = size * own.low, size * own.high
                    own = self.reckoned(np.multiply, own, self.known(size), ends)
                if own is self.false:
                    continue
                if factor < 0:
                    ends = found.low - own.high, found.high - own.low
                    found = self.reckoned(np.subtract, found, own, ends)
                elif found is self.false:
                    found = own
                else:
                    ends = found.low + own.low, found.high + own.high
                    found = self.reckoned(np.add, own, found, ends)
            return found
        if kind == "abs":
            less = self.reckoned(np.subtract, self.false, first, (-first.high, -first.low))
            return self.extreme(max, first, less)
        if kind == "not":
            return self.negated(first)
        return first if kind in ("floor", "ceil", "number") else None

    # Dice

    def roll(self, dice: Term) -> Call:
        span, dtype = _typed(self.ends(dice))
        if isinstance(dice.data, Dice):
            return self.thrown(dice, dice.data.chances, span)
        args = self.pools, self.count, self.of(dice)
        return self.about(_rolled, args, span, dtype and _wide(dtype))

    def ends(self, dice: Term) -> list[Any]:
        """The least and the most of each of the dice that it may be. None stands for anything."""
        if dice.kind == IF and not self.of(dice.args[0], as_test=True).loose:
            return self.ends(dice.args[1]) + self.ends(dice.args[2])
        each = dice.data if dice.kind == PICK else [dice.data if dice.kind == CONST else None]
        ends = [(own.lowest, own.highest) if isinstance(own, Dice) else (own,) for own in each]
        return [end for own in ends for end in own]

    def thrown(self, dice: Term, chances: Any, span: Any) -> Call:
        name = dice.digest
        return self.new(
            lambda pools, count: pools.throw(name, chances, count),
            (self.pools, self.count),
            span,
            narrowest(*span),
        )

    def repeat(self, term: Term) -> Call:
        (site, how), body = term.data, term.args[1]
        own, times = terms.own_dice(body, site), self.of(term.args[0])
        if is_apart(term) and times.is_known and times.low > 0:
            span, dtype = _typed(list(totals := odds(term)[0]))
            if dtype is not None and dtype is not REAL:
                return self.thrown(term, totals.items, span)
        again = terms.within([body], lambda part: part.rolls & own)
        for arg in (body, *(arg for part in again for arg in part.args)):
            if not arg.rolls & own:
                self.of(arg)
        # Its own dice are rolled afresh each time, whoever else reads them.
        before, first = (self.done, self.made, self.facts, self.owners), len(self.start)
        self.done, self.made, self.facts, self.owners = (dict(kept) for kept in before)  # type: ignore[assignment]
        self.done = {key: found for key, found in self.done.items() if not key[0].rolls & own}
        outer, self.passes = self.passes, self.passes * max(times.low or 0, 1)
        each = self.of(body if self.passes <= _PASSES else terms.fault(TOO_MANY, term.place))
        self.passes = outer
        listing, inner = self.listing([each], first), self.all[first:]
        self.done, self.made, self.facts, self.owners = before
        needed = [each, *(arg for part in inner for arg in part.args)]
        needed = [part for part in needed if part.slot < first]
        span = dtype = None
        if not (times.loose or each.loose) and times.high <= limits.REPEATS:
            most = max(ceil(times.high), 1) if how == SUM else 1
            span = min(most * each.low, 0), max(most * each.high, 0)
            dtype = _wide(each.dtype)
        checked, pools, size = _operation(term, term.args[:1]), self.pools.slot, self.count.slot

        def one_by_one(run: Run, rolls: Any) -> Any:
            found = _NOTHING
            for done in range(int(rolls.max())):
                follow(listing, run)
                both = roll = run[each.slot]
                if Mixed in (type(roll), type(found)):
                    both = slowly(partial(_combined, term), [found, roll][not done :], {})
                elif done:
                    both = _COMBINE[how](np.add(found, _NOTHING), roll)
                found = where(rolls > done, both, found)
            return found

        def at_once(run: Run, rolls: Any) -> Any:
            turns, count = np.arange(rolls.max())[:, None], run[size]
            dice = run[pools].throw(body.digest, odds(body)[0].items, len(turns) * count)
            return np.add.reduce(dice.reshape(-1, count) * (turns < rolls), dtype=INT)

        thrown = at_once if how == SUM and each.is_whole and is_apart(term) else one_by_one

        def repeated(run: Run, rolls: Any, *_: Any) -> Any:
            if type(rolls := checked(rolls)) is Mixed:
                return where(faulty(rolls), rolls, thrown(run, rolls.numbers))
            return thrown(run, rolls)

        return self.about(repeated, (self.run, times, *needed), span, dtype)


_HOLDS = {
    own.char: (-limits.NUMBER, limits.NUMBER) if own.itemsize == 8 else (-most - 1, most)
    for own, most in ((np.dtype("i1"), 127), (np.dtype("i2"), 32767), (INT, 0), (REAL, 0))
} | {BOOL.char: (0, 1)}


def _typed(values: Sequence[Any]) -> tuple[Span | None, Any]:
    kinds = set(map(type, values))
    if not kinds.issubset(NUMBERS):
        return None, None
    span = min(values) + 0, max(values) + 0
    return span, REAL if Fraction in kinds else narrowest(*span)


def _wide(dtype: Any) -> Any:
    return REAL if dtype is REAL else INT


def _span(term: Term, args: Sequence[Call]) -> Span | None:
    """The least and the most of an operation on numbers, unless it may go wrong."""
    kind, lows, highs = term.kind, [arg.low for arg in args], [arg.high for arg in args]
    if kind in COMPARISONS or kind == "not":
        return 0, 1
    if kind in ("min", "max"):
        return (min(lows), min(highs)) if kind == "min" else (max(lows), max(highs))
    if kind in ("floor", "ceil", "number"):
        return floor(lows[0]), ceil(highs[0])
    if kind == "abs":
        return 0, max(-lows[0], highs[0])
    if kind == "dealt":
        return (0, max(ceil(highs[0]), 0)) if highs[0] <= limits.BLOW else None
    if kind == SUM:
        ends = [(f * lo, f * hi) for f, lo, hi in zip(term.data[1], lows, highs, strict=True)]
        span = term.data[0] + sum(map(min, ends)), term.data[0] + sum(map(max, ends))
        is_safe = sum(max(map(abs, own)) for own in ends) <= limits.NUMBER * limits.LIST
        return span if is_safe else None
    if kind == "%" and lows[1] > 0:
        return 0, highs[1]
    if kind == "*" or (kind in ("/", "//") and lows[1] > 0):
        factors = [end if kind == "*" else 1 / Fraction(end) for end in (lows[1], highs[1])]
        corners = [end * factor for end in (lows[0], highs[0]) for factor in factors]
        span = floor(min(corners)), ceil(max(corners))
        return span if max(map(abs, span)) <= limits.NUMBER else None
    return None


def _operation(term: Term, parts: Sequence[Term]) -> Any:
    known: dict[Any, Any] = {}
    quick = operations.adding(*term.data) if term.kind == SUM else operations.QUICK.get(term.kind)

    def exactly(*values: Any) -> Any:
        if term.kind == terms.MEAN:
            return value(term, dict(zip(parts, values, strict=True)))
        if term.kind == REPEAT:
            rolls = terms.repeat(term.data, const(values[0]), term.args[1], term.place)
            return rolls.data if terms.is_fault(rolls) else values[0] // 1
        return terms.rebuilt(term, list(map(const, values))).data

    def work(*values: Any) -> Any:
        try:
            return operations.past_faults(quick, values)
        except operations.Slowly:
            return slowly(exactly, values, known)

    return work


def _combined(term: Term, *rolls: Any) -> Any:
    parts = list(map(const, rolls))
    if term.data[1] == SUM:
        return terms.total([(1, part) for part in parts], term.place).data
    return call(term.data[1], parts, term.place).data


def is_apart(repeat: Term) -> bool:
    """Whether it is plain dice rolled some number of times, whose totals can be thrown at once."""
    body = repeat.args[1]
    is_own = body.rolls == terms.own_dice(body, repeat.data[0])
    return is_own and not body.facts and body.whole and body.depth < 3


def _rolled(pools: Pools, count: int, which: Any) -> Any:
    """Dice that differ from fight to fight."""
    found = np.zeros(count, INT)
    for dice, index in split(which):
        many = count if isinstance(index, slice) else len(index)
        thrown = pools.throw(dice, dice.chances, many) if isinstance(dice, Dice) else one(dice)
        if many == count:
            return thrown
        found = stored(found, index, thrown)
    return found
