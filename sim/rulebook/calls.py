"""Lists of NumPy calls: making each once, in the narrowest type that is safe, and running them.

A call knows the least and the most that it can give. One that does not, because it may give a word,
a list or a fault, is `loose`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from sim.engine.arrays.values import BOOL, BYTE, REAL, Mixed, narrowest
from sim.rulebook import operations

Run = list[Any]  # each call's value, at its slot
Work = Callable[[Any, Any], Any]
Listing = list[tuple[Work, int, int, int]]  # with the slots of its value and of its operands
Span = tuple[Any, Any]
_MANY = 400


class Call:
    """Without `work` its value is given. With `ways`, it takes one of two by its first argument."""

    def __init__(
        self, slot: int, work: Any, args: Sequence[Call], span: Span | None, dtype: Any
    ) -> None:
        self.slot, self.work, self.args, self.dtype = slot, work, args, dtype
        self.low: Any = span and span[0]
        self.high: Any = span and span[1]
        self.is_exact = True  # else its arrays may be of a narrower type
        self.ways = False
        self.loose, self.is_whole = dtype is None, dtype is not None and dtype is not REAL
        self.is_known = self.is_whole and self.low == self.high


class Calls:
    def __init__(self) -> None:
        self.start: Run = []
        self.all: list[Call] = []
        self.made: dict[Any, Call] = {}
        self.run, self.nothing = self.given(), self.given()
        self.false, self.true = self.known(0), self.known(1)

    def given(self, value: Any = None, span: Span | None = None, dtype: Any = None) -> Call:
        found = self.new(None, (), span, dtype)
        self.start[-1] = value
        return found

    def new(
        self, work: Any, args: Sequence[Call], span: Span | None = None, dtype: Any = None
    ) -> Call:
        """`work` takes the values of the first two of `args`."""
        self.all.append(Call(len(self.start), work, args, span, dtype))
        self.start.append(None)
        return self.all[-1]

    def known(self, number: int, dtype: Any = None) -> Call:
        dtype = dtype or narrowest(number, number)
        if (key := (number, dtype.char)) not in self.made:
            self.made[key] = self.given(np.array(number, dtype), (number, number), dtype)
        return self.made[key]

    def call(self, work: Work, first: Call, second: Call, span: Span, dtype: Any) -> Call:
        if span[0] == span[1] and dtype is not REAL:
            return self.known(span[0])
        if (key := (work, first, second)) not in self.made:
            self.made[key] = self.new(work, (first, second), span, dtype)
        return self.made[key]

    def about(
        self, work: Callable[..., Any], args: Sequence[Call], span: Span | None, dtype: Any
    ) -> Call:
        """Work with any number of arguments, whose type may be narrower than it is said to be."""
        slots = [arg.slot for arg in args]
        found = self.new(
            lambda run, _: work(*[run[slot] for slot in slots]),
            (self.run, self.nothing, *args),
            span,
            dtype,
        )
        found.is_exact = False
        return self.tidied(found)

    # Whole numbers

    def cast(self, one: Call, dtype: Any) -> Call:
        if one.is_known:
            return self.known(one.low, dtype)
        if one.dtype is dtype and one.is_exact:
            return one
        if (key := (one, dtype.char)) not in self.made:
            args = one, self.given(dtype)
            self.made[key] = self.new(np.asarray, args, (one.low, one.high), dtype)
        return self.made[key]

    def tidied(self, one: Call) -> Call:
        """What can only be 0 or 1 is always a truth."""
        if one.is_whole and one.dtype is not BOOL and one.low >= 0 and one.high <= 1:
            return self.cast(one, BOOL)
        return one

    def matched(self, first: Call, second: Call, least: Any = BOOL) -> tuple[Call, Call, Any]:
        """With constants in the type of the two, which NumPy takes quickest."""
        dtype = max(first.dtype, second.dtype, least, key=_width)
        first = self.known(first.low, dtype) if first.is_known else first
        second = self.known(second.low, dtype) if second.is_known else second
        return first, second, dtype

    def reckoned(self, work: Work, first: Call, second: Call, span: Span) -> Call:
        """Arithmetic, in a type that it cannot overflow."""
        first, second, dtype = self.matched(first, second, narrowest(min(span[0], -1), span[1]))
        if not any(own.dtype is dtype and own.is_exact for own in (first, second)):
            first = self.cast(first, dtype)
        return self.tidied(self.call(work, first, second, span, dtype))

    def extreme(self, pick: Callable[..., Any], first: Call, second: Call) -> Call:
        span = pick(first.low, second.low), pick(first.high, second.high)
        if first.high <= second.low or second.high <= first.low:
            return first if (first.high <= second.low) == (pick is min) else second
        first, second, dtype = self.matched(first, second)
        found = self.call(np.minimum if pick is min else np.maximum, first, second, span, dtype)
        found.is_exact = found.is_known or (first.is_exact and second.is_exact)
        return self.tidied(found)

    def compared(self, compare: np.ufunc, first: Call, second: Call) -> Call:
        plainly = operations.COMPARED[compare]
        if first.dtype is BOOL and second.is_known:
            ends = [self.known(int(plainly(end, second.low))) for end in (first.high, first.low)]
            return self.either(first, *ends)
        is_apart = first.high < second.low or second.high < first.low
        if is_apart or compare not in (np.equal, np.not_equal):
            truths = {plainly(first.low, second.high), plainly(first.high, second.low)}
            if len(truths) == 1:
                return self.known(int(truths.pop()))
        return self.call(compare, *self.matched(first, second)[:2], (0, 1), BOOL)

    def negated(self, one: Call) -> Call:
        if one.is_known:
            return self.known(1 - one.low)
        if one.work is np.logical_not:
            return one.args[0]
        return self.call(np.logical_not, one, self.nothing, (0, 1), BOOL)

    # Choices

    def either(self, test: Call, yes: Call, no: Call) -> Call:
        """`test` is a truth, or loose."""
        if test.is_known:
            return yes if test.low else no
        if test.work is np.logical_not:
            test, yes, no = test.args[0], no, yes
        if not test.loose:
            yes = self.true if yes is test else yes.args[1] if _asks(yes, test) else yes
            no = self.false if no is test else no.args[2] if _asks(no, test) else no
            if yes is no or (yes.is_known and no.is_known and yes.low == no.low):
                return yes
            if yes.dtype is BOOL and no.dtype is BOOL and yes.is_known and no.is_known:
                return test if yes.low else self.negated(test)
            if yes.ways and yes.args[2] is no and no.dtype is not BOOL and not yes.args[0].loose:
                return self.either(self.either(test, yes.args[0], self.false), yes.args[1], no)
        if (key := (test, yes, no)) in self.made:
            return self.made[key]
        if test.loose or yes.loose or no.loose:
            found = self.new(operations.where, (test, yes, no))
        else:
            span = min(yes.low, no.low), max(yes.high, no.high)
            dtype = max(yes.dtype, no.dtype, key=_width)
            found = self.new(np.where, (test, yes, no), span, dtype)
            found.is_exact = dtype is BOOL or all(c.dtype is dtype and c.is_exact for c in key[1:])
        found.ways = True
        self.made[key] = found
        return found

    def listing(self, roots: Iterable[Call], first: int = 0) -> Listing:
        """The calls from `first` on that the roots need. A way that no fight takes is skipped."""
        paths: dict[Call, tuple[Any, ...]] = dict.fromkeys(roots, ())
        for one in self.all[: first - 1 if first else None : -1]:
            if (path := paths.get(one)) is None:
                continue
            for at, arg in enumerate(one.args):
                if arg.work is not None:
                    own = (*path, (one.args[0], at)) if at and one.ways else path
                    known = paths.setdefault(arg, own)
                    while known != own[: len(known)]:
                        known = paths[arg] = known[:-1]
        lists: dict[tuple[Any, ...], Listing] = defaultdict(list)
        for one in self.all[first:]:
            if one.work is None or (path := paths.get(one)) is None:
                continue
            work, test, second = one.work, *one.args[:2]
            if one.ways:
                ways = [lists.pop((*path, (test, at)), []) for at in (1, 2)]
                is_lazy = any(len(paths.get(arg, ())) > len(path) for arg in one.args)
                work, test, second = self.choice(one, ways[0], ways[1], is_lazy)
            lists[path].append((work, one.slot, test.slot, second.slot))
        return lists[()]

    def choice(
        self, one: Call, if_so: Listing, if_not: Listing, is_lazy: bool
    ) -> tuple[Work, Call, Call]:
        test, yes, no = one.args
        merge, other = one.work, None
        if one.dtype is BOOL and (yes.is_known or no.is_known):
            other = yes if no.is_known else no
            merge = _LOGIC[no.is_known, bool((no if no.is_known else yes).low)]
            if not (is_lazy or if_so or if_not):
                return merge, test, other
        elif one.dtype is BOOL:
            merge = operations.where
        elif one.is_whole and no is self.false and yes.dtype is not BOOL:
            merge, other = np.multiply, yes
            if yes.is_known and not (is_lazy or if_so or if_not):
                return merge, test, yes
        elif one.is_whole:
            merge = partial(_blend, one.dtype)
        so, otherwise, alone = yes.slot, no.slot, other.slot if other else None

        def choose(holds: Any, run: Run) -> Any:
            seen = holds.tobytes()  # searching these is quicker than any NumPy call
            if 1 in seen:
                for work, slot, first, second in if_so:
                    run[slot] = work(run[first], run[second])
                if 0 not in seen:
                    return run[so]
            for work, slot, first, second in if_not:
                run[slot] = work(run[first], run[second])
            if 1 not in seen:
                return run[otherwise]
            if alone is not None:
                return merge(holds, run[alone])
            return merge(holds, run[so], run[otherwise])

        def choose_loosely(value: Any, run: Run) -> Any:
            found = choose(operations.truth(value), run)
            if type(value) is Mixed:
                return operations.where(operations.faulty(value), value, found)
            return found

        return choose_loosely if test.loose else choose, test, self.run


# Of a test and one way's truth. By whether it is the way not taken that is known, and what it is.
_LOGIC: dict[tuple[bool, bool], Any] = {
    (True, False): np.logical_and,
    (True, True): np.less_equal,
    (False, False): np.less,
    (False, True): np.logical_or,
}


def _width(dtype: Any) -> int:
    return 0 if dtype is BOOL else 9 if dtype is REAL else dtype.itemsize


def _blend(dtype: Any, test: Any, yes: Any, no: Any) -> Any:
    """As np.where, which is slow on many unforeseeable truths. Any overflow cancels out."""
    if len(test) < _MANY:
        return np.where(test, yes, no)
    yes, no = np.asarray(yes, dtype), np.asarray(no, dtype)
    return np.subtract(yes, no) * test.view(BYTE) + no


def _asks(one: Call, test: Call) -> bool:
    return one.ways and one.args[0] is test


def follow(listing: Listing, run: Run) -> None:
    for work, slot, first, second in listing:
        run[slot] = work(run[first], run[second])
