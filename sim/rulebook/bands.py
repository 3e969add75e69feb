"""Where a number matters: the thresholds between values that formulas read differently."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from math import ceil, floor, inf
from typing import Any

from sim.dice import Dice
from sim.engine.rule import Fact
from sim.rulebook import terms
from sim.rulebook.terms import AND, CONST, FACT, IF, MEAN, OR, REPEAT, ROLL, SUM, Term, call, const
from sim.rulebook.throwing import value
from sim.rulebook.values import COMPARISONS, NUMBERS

Bounds = tuple[float, float]
_ANYTHING = (-inf, inf)


@lru_cache(maxsize=8192)
def bounds(term: Term) -> Bounds:
    """The term's value is never outside these."""
    kind, args = term.kind, term.args
    if kind == CONST:
        if isinstance(term.data, Dice):
            return term.data.lowest, term.data.highest
        return (term.data, term.data) if type(term.data) in NUMBERS else _ANYTHING
    if kind in terms.TRUTHS:
        return 0, 1
    if kind == FACT:
        return _ANYTHING
    if kind == terms.PICK:
        lows, highs = zip(*(bounds(const(one)) for one in term.data), strict=True)
        return min(lows), max(highs)
    lows, highs = zip(*map(bounds, args[kind == IF :]), strict=True)
    if kind == SUM:
        parts = [
            _product((f, f), own) for f, own in zip(term.data[1], map(bounds, args), strict=True)
        ]
        return tuple(term.data[0] + sum(ends) for ends in zip(*parts, strict=True))
    if kind == AND:
        return min(lows[1], 0), max(highs[1], 0)
    if kind in (IF, OR, ROLL, MEAN):
        return min(lows), max(highs)
    if kind in ("min", "max"):
        pick = min if kind == "min" else max
        return pick(lows), pick(highs)
    if kind == "dealt":
        return max(lows[0] - 1, 0), max(highs[0], 0)
    if kind in ("floor", "ceil"):
        return _outwards(lows[0], highs[0])
    if kind in ("*", REPEAT):
        times = (lows[0], highs[0]) if kind == "*" else (0, max(highs[0], 1))
        return _product(times, (lows[1], highs[1]))
    if kind == "//" and lows[1] >= 1:
        return _outwards(*_product((lows[0], highs[0]), (1 / highs[1], 1 / lows[1])))
    return (0, inf) if kind in ("abs", "len") else _ANYTHING


def _product(left: Bounds, right: Bounds) -> Bounds:
    ends = [a * b if a and b else 0 for a in left for b in right]
    return min(ends), max(ends)


def _outwards(low: float, high: float) -> Bounds:
    return low if low == -inf else floor(low), high if high == inf else ceil(high)


def is_whole(term: Term) -> bool:
    """Whether it cannot be a fraction, unless a fact is."""
    for part in terms.within([term], lambda part: part.kind not in terms.MAKE_WHOLE):
        numbers = (part.data[0], *part.data[1]) if part.kind == SUM else (part.data,)
        if part.kind in ("/", MEAN) or any(isinstance(one, Fraction) for one in numbers):
            return False
    return True


@lru_cache(maxsize=8192)
def readers(term: Term, fact: Fact) -> tuple[Term, ...]:
    """The largest parts that read this fact and nothing else: it matters only through them."""
    bit, found = terms.bit(fact), list[Term]()

    def is_pure(part: Term) -> bool:
        return part.facts == bit and not part.rolls and part.kind != terms.LATER

    def is_mixed(part: Term) -> bool:
        if is_pure(part):
            found.append(part)
        return bool(part.facts & bit) and not is_pure(part)

    stack, seen = [term], set()
    while stack:
        part = stack.pop()
        if part in seen or not is_mixed(part):
            continue
        seen.add(part)
        args = list(part.args)
        if part.kind in ("min", *COMPARISONS) and len(args) == 2:
            # Against a roll, a number matters only as far as that roll reaches.
            for pure, other in (args, args[::-1]):
                low, high = bounds(other) if is_pure(pure) else _ANYTHING
                if high < inf:
                    reach = call("min", [pure, const(floor(high) + 1)], None)
                    if part.kind != "min" and low > -inf:
                        reach = call("max", [reach, const(ceil(low) - 1)], None)
                    found.append(reach)
                    args = [other]
        stack += args
    return tuple(dict.fromkeys(found))


def _line(term: Term) -> tuple[Any, Any] | None:
    """A reader as slope and offset, if it is that plain."""
    if term.kind == FACT:
        return 1, 0
    if term.kind == CONST:
        return (0, term.data) if type(term.data) in NUMBERS else None
    if term.kind == SUM and len(term.args) == 1 and term.args[0].kind == FACT:
        return term.data[1][0], term.data[0]
    return None


@lru_cache(maxsize=8192)
def _suspects(term: Term) -> frozenset[int] | None:
    """The only values after which a reader can change; None if it may after any."""
    if term.kind == FACT:
        return None
    if (
        term.kind in COMPARISONS
        and (left := _line(term.args[0]))
        and (right := _line(term.args[1]))
    ):
        if left[0] == right[0]:
            return frozenset()
        meet = Fraction(right[1] - left[1]) / (left[0] - right[0])
        return frozenset((floor(meet), ceil(meet) - 1))
    found = [_suspects(arg) for arg in term.args]
    return None if None in found else frozenset().union(*found)  # type: ignore[arg-type]


def are_plain(found: Iterable[Term]) -> bool:
    """Whether these readers only compare their fact with numbers."""
    return all(_suspects(reader) is not None for reader in found)


def reading(reader: Term, at: int) -> Any:
    leaf = next(part for part in terms.within([reader], bool) if part.kind == FACT)
    return value(reader, {leaf: at})


@lru_cache(maxsize=8192)
def cuts(reader: Term, low: int, high: int) -> tuple[int, ...]:
    """Each value that is read differently from the next one up.

    A plain reader's are all found. Another's are looked for from `low` to `high`.
    """
    suspects = _suspects(reader)
    if suspects is not None:
        return tuple(at for at in suspects if reading(reader, at) != reading(reader, at + 1))
    if not reader.facts:
        return ()
    leaves = [part for part in terms.within([reader], bool) if part.kind == FACT]
    seen = [value(reader, dict.fromkeys(leaves, at)) for at in range(low, high + 1)]
    return tuple(low + at for at in range(len(seen) - 1) if seen[at] != seen[at + 1])


@lru_cache(maxsize=256)
def cycle(found: tuple[Term, ...], last: int) -> tuple[int, int]:
    """The last round that need be told apart, and the earlier one that the next is read like."""
    seen = [[reading(reader, at) for reader in found] for at in range(1, last + 1)]
    best = (last, last)
    for period in range(1, min(last // 2, 30) + 1):
        start = last - period
        while start and seen[start - 1] == seen[start - 1 + period]:
            start -= 1
        if start + period < best[0]:
            best = (start + period, start + 1)
    return best
