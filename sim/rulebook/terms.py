"""Formulas with all that is known folded in. What is left reads only dice and the fight's facts.

Equal terms are one object, so whatever is worked out for a term serves every cell that has it.
A die has a name, taken from where it is written: a line that is read twice holds the same die.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b
from math import floor
from typing import Any, NamedTuple
from weakref import ref

from sim import limits
from sim.dice import Dice
from sim.engine.rule import Fact
from sim.errors import Problem, RuleError
from sim.rulebook.values import COMPARISONS, NUMBERS, OPERATIONS, Number, Wrong, exact, number

# Any other kind of term is one of the OPERATIONS.
CONST, FACT, ROLL, REPEAT, SUM = "const", "fact", "roll", "repeat", "sum"
IF, AND, OR = "if", "and", "or"
MEAN = "mean"  # of a term whose dice are not thrown
LATER = "later"  # a term, and others that are left to be worked out afterwards
HELD = "held"  # dice that are rolled anew wherever they are named
PICK = "pick"  # a value for each kind of fighter; its one part is the fact that says which
CALLED = "called"  # a step's result, then the changes that it makes if it is reached
CALLS = Fact("", "calls")  # read by whatever holds a CALLED
_KEEP_WHOLE = {ROLL, REPEAT, SUM, IF, AND, OR, "min", "max", "*", "%", "abs"}
TRUTHS = {*COMPARISONS, "in", "not", "any of", "all of"}
MAKE_WHOLE = {*TRUTHS, "floor", "ceil", "//"}
Place = Problem | None  # the line that a term comes from
ROLLED = Problem("rolled")  # the place of a fact that was rolled as the turn began


class Fault(NamedTuple):
    """The value of a formula that cannot be worked out. It is an error only if it is needed."""

    problem: Problem

    def __repr__(self) -> str:
        return "fault"  # where it is written must not change a seed


class Term:
    __slots__ = (
        "__weakref__", "_digest", "args", "data", "depth", "facts", "kind", "odds", "place",
        "rolls", "shared", "whole",
    )  # fmt: skip
    rolls: int
    shared: int
    facts: int
    depth: int
    whole: bool

    def __init__(self, kind: str, data: Any, place: Place, args: Sequence[Term]) -> None:
        self.kind, self.data, self.place, self.args = kind, data, place, args
        # Sets, as bits: the dice and facts that it reads, and the dice that it reads twice.
        rolls = shared = facts = depth = 0
        whole = kind in _KEEP_WHOLE  # it is surely a whole number
        for arg in args:
            whole = whole and arg.whole
            shared |= arg.shared | (rolls & arg.rolls)
            rolls |= arg.rolls
            facts |= arg.facts
            if arg.depth >= depth:
                depth = arg.depth + 1
        if kind == CONST:
            whole = isinstance(data, (int, Dice))
        elif kind == SUM:
            whole = whole and type(data[0] + sum(data[1])) is int
        elif kind in MAKE_WHOLE:
            whole = True
        elif kind == FACT:
            facts = bit(data)
        elif kind == ROLL:
            rolls |= bit(data)
        elif kind == REPEAT:
            rolls = rolls & ~own_dice(args[1], data[0]) | bit(data[0])
        elif kind == MEAN:
            rolls = shared = 0
        elif kind == PICK:
            whole = all(isinstance(one, int | Dice) for one in data)
        elif kind == CALLED:
            facts, whole = facts | bit(CALLS), args[0].whole
        self.rolls, self.shared, self.facts, self.depth = rolls, shared & rolls, facts, depth
        self.whole = whole
        self._digest: bytes | None = None
        self.odds: Any = None

    @property
    def digest(self) -> bytes:
        """The same in every process, wherever the formula was written."""
        if self._digest is None:
            data = repr(self.data)
            if not isinstance(self.data, str):  # equal values are one term, whichever came first
                data = data.replace("True", "1").replace("False", "0")
            text = f"{self.kind} {data} ".encode("utf-8", "replace")
            parts = b"".join([arg.digest for arg in self.args])
            self._digest = blake2b(text + parts, digest_size=16).digest()
        return self._digest

    def __reduce__(self) -> tuple[Any, ...]:
        if self.kind == CONST:
            return const, (self.data,)
        return make, (self.kind, self.data, self.place, self.args)


# Not a WeakValueDictionary, whose methods are Python, and slow the making of every term.
_TERMS: dict[Any, Callable[[], Term | None]] = {}
_GONE: Callable[[], None] = type(None)
_sweep_at = _FEW_TERMS = 50_000
_NAMES: list[Any] = []  # of the dice and facts, by their bits
_BITS: dict[Any, int] = {}
_LOCK = threading.RLock()


def bit(name: Any) -> int:
    if name not in _BITS:
        with _LOCK:
            if name not in _BITS:
                _NAMES.append(name)
                _BITS[name] = 1 << len(_NAMES) - 1
    return _BITS[name]


def names(bits: int) -> Iterator[Any]:
    while bits:
        at = bits.bit_length() - 1
        bits ^= 1 << at
        yield _NAMES[at]


def own_dice(term: Term, site: str) -> int:
    """The term's dice that are written within `site`."""
    return sum(_BITS[name] for name in names(term.rolls) if name.startswith(f"{site}/"))


def make(kind: str, data: Any, place: Place, args: Sequence[Term] = ()) -> Term:
    key = (kind, type(data), data, place, *args)
    term = _TERMS.get(key, _GONE)()
    if term is None:
        term = Term(kind, data, place, tuple(args))
        if term.depth > limits.DEPTH:
            return fault(TOO_DEEP, place)
        with _LOCK:
            if twin := _TERMS.get(key, _GONE)():
                return twin
            _TERMS[key] = ref(term)
            if len(_TERMS) > _sweep_at:
                _sweep()
    return term


def _sweep() -> None:
    """Forget the terms that nothing holds. The newest go first, which lets go of their parts."""
    global _sweep_at
    keys = list(_TERMS)
    while keys:
        if _TERMS[key := keys.pop()]() is None:
            del _TERMS[key]
    _sweep_at = 2 * len(_TERMS) + _FEW_TERMS


TOO_DEEP = (
    f"has more than {limits.DEPTH} operations inside one another, with the lines that it reads. "
    "Simplify it."
)


@lru_cache(maxsize=16384, typed=True)
def const(value: Any) -> Term:
    return make(CONST, value, None)


def fault(message: str, place: Place) -> Term:
    return const(Fault((place or Problem(""))._replace(message=message)))


def is_fault(term: Term) -> bool:
    return type(term.data) is Fault


def sound(result: Any) -> Any:
    if type(result) is Fault:
        raise RuleError(result.problem)
    return result


TRUE, FALSE, NONE, ZERO = const(True), const(False), const(None), const(0)


@lru_cache(maxsize=1024)
def fact(name: Fact, place: Place = None) -> Term:
    return make(FACT, name, place)


def roll(name: str, dice: Term, place: Place) -> Term:
    if dice.kind == CONST and not isinstance(dice.data, Dice):
        return dice
    return make(ROLL, name, place, (dice,))


def pick(selector: Term, values: Sequence[Any]) -> Term:
    if all(one == values[0] for one in values):
        return const(bool(values[0]) if bool in map(type, values) else values[0])  # false, not 0
    return make(PICK, tuple(values), None, (selector,))


def for_each_kind(args: Sequence[Term], fold: Callable[[list[Term]], Term]) -> Term | None:
    """Fold constants and picks into one pick, if nothing else is among them."""
    picks = [arg for arg in args if arg.kind != CONST]
    if any(arg.kind != PICK or arg.args != picks[0].args for arg in picks):
        return None
    rows = list(zip(*(arg.data for arg in picks), strict=True))
    done = {}
    for row in dict.fromkeys(rows):
        own = dict(zip(picks, map(const, row), strict=True))
        done[row] = fold([own.get(arg, arg) for arg in args]).data
    return pick(picks[0].args[0], [done[row] for row in rows])


def _alike(test: Term) -> bool | None:
    """A pick's truth, if that is the same for every kind."""
    truths = {None if type(one) is Fault else bool(one) for one in test.data}
    return truths.pop() if len(truths) == 1 else None


def call(name: str, args: Sequence[Term], place: Place) -> Term:
    known, picks = True, False
    for arg in args:
        if arg.kind != CONST:
            known, picks = False, picks or arg.kind == PICK
        elif type(arg.data) is Fault:
            return arg
    if picks and (found := for_each_kind(args, lambda own: call(name, own, place))):
        return found
    try:
        if known:
            return const(OPERATIONS[name](*[arg.data for arg in args]))
        if name in ("min", "max"):
            # One list with one constant, so that ways to the same value meet.
            parts, args, given = args, [], []
            for part in parts:
                for one in part.args if part.kind == name else (part,):
                    if one.kind != CONST:
                        args.append(one)
                    elif one.data is not None:
                        given.append(one.data)
            args += [const(OPERATIONS[name](*given))] if given else []
        elif name == "*" and CONST in (args[0].kind, args[1].kind):
            factor, other = args if args[0].kind == CONST else args[::-1]
            return total([(number(factor.data), other)], place)
        elif name in ("==", "!=") and args[0] is args[1] and not args[0].rolls:
            return const(name == "==")
        elif name in ("floor", "ceil") and args[0].whole:
            return args[0]
        elif name == "//" and type(args[1].data) is int and args[1].data > 0:
            parts = (args[0].data[0], *args[0].data[1]) if args[0].kind == SUM else (1,)
            if not any(part % args[1].data for part in parts):
                return call("floor", [total([(Fraction(1, args[1].data), args[0])], place)], place)
        elif name == "/" and args[1].kind == CONST and number(args[1].data):
            return total([(Fraction(1, args[1].data), args[0])], place)
    except Wrong as wrong:
        return fault(str(wrong), place)
    return make(name, None, place, args)


def total(parts: Iterable[tuple[Number, Term]], place: Place, flat: Number = 0) -> Term:
    """A sum of terms, each times a number."""
    times: dict[Term, Number] = {}
    try:
        for factor, term in parts:
            if term.kind == CONST:
                if type(term.data) is Fault:
                    return term
                flat += factor * number(term.data)
            elif term.kind == SUM:
                flat += factor * term.data[0]
                for inner, arg in zip(term.data[1], term.args, strict=True):
                    times[arg] = times.get(arg, 0) + factor * inner
            else:
                times[term] = times.get(term, 0) + factor
        # Dice that count for nothing are still thrown.
        args = [term for term, factor in times.items() if factor or term.rolls]
        flat, factors = exact(flat), tuple(map(exact, map(times.__getitem__, args)))
    except Wrong as wrong:
        return fault(str(wrong), place)
    if not args:
        return const(flat)
    picks = [arg for arg in args if arg.kind == PICK]
    picks = picks and [arg for arg in picks if arg.args == picks[0].args]
    if picks and (picks[1:] or flat or times[picks[0]] != 1):
        own = [times[arg] for arg in picks]
        one = for_each_kind(picks, lambda each: total(zip(own, each, strict=True), place, flat))
        return total([(1, one or ZERO), *((times[a], a) for a in args if a not in picks)], place)
    return args[0] if factors == (1,) and not flat else make(SUM, (flat, factors), place, args)


def either(test: Term, yes: Term, no: Term, place: Place = None) -> Term:
    if test.kind == CONST:
        return test if type(test.data) is Fault else yes if test.data else no
    if test.kind == PICK:
        if (alike := _alike(test)) is not None:
            return yes if alike else no
        if found := for_each_kind(
            (test, yes, no), lambda own: either(own[0], own[1], own[2], place)
        ):
            return found
    return yes if yes is no and not test.rolls else make(IF, None, place, (test, yes, no))


def joined(kind: str, first: Term, second: Term, place: Place = None) -> Term:
    """AND or OR."""
    if first.kind == CONST:
        return first if type(first.data) is Fault or bool(first.data) == (kind == OR) else second
    if first.kind == PICK:
        if (alike := _alike(first)) is not None:
            return first if alike == (kind == OR) else second
        if found := for_each_kind((first, second), lambda own: joined(kind, own[0], own[1], place)):
            return found
    if kind == OR and second is FALSE and is_truth(first):
        return first
    if kind == AND and second is TRUE and is_truth(first):
        return first
    if kind == AND and (second is FALSE or second is ZERO) and not first.rolls:
        return second
    return make(kind, None, place, (first, second))


def is_truth(term: Term) -> bool:
    """Whether it is surely true or false."""
    if term.kind in (IF, AND, OR):
        return all(map(is_truth, term.args[term.kind == IF :]))
    values = term.data if term.kind == PICK else (term.data,)
    return term.kind in TRUTHS or all(type(one) is bool for one in values)


def truth(term: Term) -> Term:
    return term if is_truth(term) else call("not", [call("not", [term], None)], None)


def repeat(data: tuple[str, str], times: Term, body: Term, place: Place) -> Term:
    """`data` is its site, and how its rolls are combined: "sum", "max" or "min"."""
    if times.kind == CONST:
        if type(times.data) not in NUMBERS:
            return call("number", (times,), place)
        count = floor(times.data)
        if count < 1:
            return ZERO
        if count == 1 or not own_dice(body, data[0]):
            return total([(count, body)], place) if data[1] == SUM else body
        if count > limits.REPEATS:
            fix = f"rolls {count:,} times, past the limit of {limits.REPEATS}. Roll fewer."
            return fault(fix, place)
        times = const(count)
    return (
        body if is_fault(body) and times.kind == CONST else make(REPEAT, data, place, (times, body))
    )


BUILDERS: dict[str, Callable[[Term, Sequence[Term]], Term]] = {
    ROLL: lambda term, args: roll(term.data, args[0], term.place),
    REPEAT: lambda term, args: repeat(term.data, args[0], args[1], term.place),
    SUM: lambda term, args: total(zip(term.data[1], args, strict=True), term.place, term.data[0]),
    IF: lambda term, args: either(args[0], args[1], args[2], term.place),
    AND: lambda term, args: joined(AND, args[0], args[1], term.place),
    OR: lambda term, args: joined(OR, args[0], args[1], term.place),
    HELD: lambda term, args: make(HELD, term.data, None, args),
    LATER: lambda term, args: make(LATER, term.data, term.place, args),
    CALLED: lambda term, args: make(CALLED, term.data, None, args),
    PICK: lambda term, args: (
        const(term.data[args[0].data]) if args[0].kind == CONST else pick(args[0], term.data)
    ),
}


def rebuilt(term: Term, args: Sequence[Term]) -> Term:
    builder = BUILDERS.get(term.kind)
    return builder(term, args) if builder else call(term.kind, args, term.place)


def replaced(term: Term, new: dict[Term, Term], rolls: int = 0, facts: int = 0) -> Term:
    """The term with parts replaced, and folded again. Those parts read `rolls` or `facts`."""
    if not (term.rolls & rolls or term.facts & facts):
        return term
    return new.get(term) or _replaced(term, new, rolls, facts)


def settled(
    term: Term, parts: tuple[Term, ...], new: tuple[Term, ...], rolls: int = 0, facts: int = 0
) -> Term:
    """As `replaced`, but what it shares with terms that were settled alike is not folded again."""
    known = _settled_so(parts, new)
    if len(known) > 2000:
        _settled_so.cache_clear()
    return replaced(term, known, rolls, facts)


@lru_cache(maxsize=128)
def _settled_so(parts: tuple[Term, ...], new: tuple[Term, ...]) -> dict[Term, Term]:
    return dict(zip(parts, new, strict=True))


def _replaced(term: Term, new: dict[Term, Term], rolls: int, facts: int) -> Term:
    kind = term.kind
    args: list[Term] = []
    for arg in term.args:
        if arg.rolls & rolls or arg.facts & facts:
            arg = new.get(arg) or _replaced(arg, new, rolls, facts)
        if not args and arg.kind == CONST and kind in (IF, AND, OR):
            if type(arg.data) is not Fault and (kind == IF or bool(arg.data) != (kind == OR)):
                taken = term.args[2 if kind == IF and not arg.data else 1]
                arg = replaced(taken, new, rolls, facts)
            new[term] = arg
            return arg
        args.append(arg)
    # A term that is already made has nothing left to fold.
    made = _TERMS.get((kind, type(term.data), term.data, term.place, *args), _GONE)()
    new[term] = found = made or rebuilt(term, args)
    return found


def within(roots: Iterable[Term], enter: Callable[[Term], object]) -> Iterator[Term]:
    """Each part of these terms once, as far down as `enter` allows."""
    seen, stack = set(), list(roots)[::-1]
    while stack:
        term = stack.pop()
        if term not in seen and enter(term):
            seen.add(term)
            yield term
            stack += term.args[::-1]


def given(term: Term, values: Mapping[Fact, Any]) -> Term:
    """The term once these facts are known."""
    facts = sum(map(bit, values))
    if not term.facts & facts:
        return term
    parts = tuple([fact(name, place) for place in (None, ROLLED) for name in values])
    return settled(term, parts, tuple(map(const, values.values())) * 2, facts=facts)


def each_roll(term: Term, change: Callable[[Term, list[Term]], Term]) -> Term:
    """The term with `change(part, its new arguments)` in place of every ROLL and REPEAT."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part.rolls and part not in done:
            args = [visit(arg) for arg in part.args]
            done[part] = (change if part.kind in (ROLL, REPEAT) else rebuilt)(part, args)
        return done.get(part, part)

    return visit(term)


def unmarked(term: Term, done: dict[Term, Term] | None = None) -> Term:
    """Without the changes that the steps which it calls would make."""
    if not term.facts & bit(CALLS):
        return term
    done = {} if done is None else done
    if term not in done:
        args = [
            unmarked(arg, done) for arg in (term.args[:1] if term.kind == CALLED else term.args)
        ]
        done[term] = args[0] if term.kind == CALLED else rebuilt(term, args)
    return done[term]


def held_either(test: Term, yes: Term, no: Term, site: str) -> Term:
    """A choice between two lines, which holds dice if they do."""
    found = either(test, rolled_at(yes, f"{site}/yes"), rolled_at(no, f"{site}/no"))
    holds = all(one.kind == HELD or not one.rolls for one in (yes, no)) and found.rolls
    return make(HELD, site, None, (found,)) if holds else found


def afresh(term: Term, site: str) -> Term:
    """With all its dice rolled anew."""
    return anew(make(HELD, "", None, (term,)), site) if term.rolls else term


def rolled_at(term: Term, site: str) -> Term:
    return anew(term, site) if term.kind == HELD else term


@lru_cache(maxsize=4096)
def anew(held: Term, site: str) -> Term:
    """HELD dice, as they are rolled at one place that names them."""

    def renamed(part: Term, args: list[Term]) -> Term:
        name = part.data if part.kind == ROLL else part.data[0]
        name = f"{site}/{name}" if not held.data or name.startswith(f"{held.data}/") else name
        if part.kind == ROLL:
            return roll(name, args[0], part.place)
        return repeat((name, part.data[1]), args[0], args[1], part.place)

    return each_roll(held.args[0], renamed)
