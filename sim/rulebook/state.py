"""How each state is kept: left out, as one of a few values, or as a number with thresholds."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from math import ceil, floor, inf
from typing import Any, NamedTuple

from sim import limits
from sim.engine.fight import Places, State
from sim.engine.rule import HP, ME, MEMORY, SPARED, Fact
from sim.errors import RuleError
from sim.rulebook import bands, terms
from sim.rulebook.book import StateKind
from sim.rulebook.changes import Write
from sim.rulebook.terms import CONST, FACT, IF, SUM, Term, call, const, either

_FEW = 8  # values: up to this many are quicker to keep one by one
Reads = Sequence[tuple[Term, Fact]]  # terms, and what each calls the state


class Declared(NamedTuple):
    """A state of one fighter, with its lines worked out."""

    name: str
    start: Any
    kind: StateKind = StateKind()
    least: Any = None
    most: Any = None
    past: Any = None
    typical: tuple[Any, Any] | None = None


class Keeping(NamedTuple):
    """The bounds within which a state is held. A gauge is changed by amounts, not set."""

    is_gauge: bool
    least: Any = None
    most: Any = None


def _leaves(term: Term, fact: Fact, held: Keeping, scale: int, leaf: Any) -> Term:
    """`leaf(adds, amount)` for each way that a new value is made."""

    @cache
    def visit(term: Term) -> Term:
        if term.kind == IF:
            return either(term.args[0], visit(term.args[1]), visit(term.args[2]))
        if term.kind in ("min", "max") and len(term.args) == 2 and term.args[1].kind == CONST:
            bound, sign = (held.most, 1) if term.kind == "min" else (held.least, -1)
            if bound is not None and sign * term.args[1].data * scale >= sign * bound:
                return visit(term.args[0])
        amount = terms.total([(scale, term)], term.place)
        is_sum = amount.kind == SUM
        for factor, part in (
            zip(amount.data[1], amount.args, strict=True) if is_sum else [(1, amount)]
        ):
            if part.kind == FACT and part.data == fact and factor == 1:
                return leaf(True, terms.total([(1, amount), (-1, part)], term.place))
        return leaf(False, amount)

    return visit(term)


@lru_cache(maxsize=8192)
def change(write: Write, held: Keeping, scale: int) -> Term:
    """The term that gives the engine this Change. `scale` is 1 but for hit points."""
    fact, place = write.fact, write.place

    def leaf(adds: bool, amount: Term) -> Term:
        if not adds:
            for hold, bound in (("max", held.least), ("min", held.most)):
                amount = amount if bound is None else call(hold, [amount, const(bound)], place)
        amount = (
            call("floor", [amount], place)
            if fact.name == HP and fact.owner not in MEMORY
            else amount
        )
        return call("change", [const((*fact, adds, held.is_gauge)), amount], place)

    if fact.name == SPARED:
        return leaf(True, call("floor", [terms.total([(scale, write.term)], place)], place))
    if held.is_gauge:
        return _leaves(write.term, fact, held, scale, leaf)
    return leaf(False, terms.total([(scale, write.term)], place) if scale > 1 else write.term)


@lru_cache(maxsize=8192)
def _moves(write: Write, held: Keeping, scale: int = 1) -> list[tuple[bool, Term]]:
    """Whether each of its ways adds or sets, and what."""
    found = []

    def leaf(adds: bool, amount: Term) -> Term:
        found.append((adds, amount))
        return amount

    _leaves(write.term, write.fact, held, scale, leaf)
    return found


def may_rise(write: Write, held: Keeping, scale: int) -> bool:
    return any(adds and bands.bounds(amount)[1] > 0 for adds, amount in _moves(write, held, scale))


@lru_cache(maxsize=4096)
def keeping(state: Declared, writes: Sequence[Write], reads: Reads) -> Keeping:
    """A whole number with known bounds can be a gauge, so that tables do not grow with it.

    One that only rises, or only falls, has a bound where formulas stop telling its values apart.
    `reads` leaves out its own changes.
    """
    start, least, most = state.start, state.least, state.most
    if type(start) is not int or any(type(b) not in (int, type(None)) for b in (least, most)):
        return Keeping(False)
    moves = [move for write in writes for move in _moves(write, Keeping(True, least, most))]
    if not all(bands.is_whole(amount) for _, amount in moves):
        return Keeping(False)
    sets = [bands.bounds(amount) for adds, amount in moves if not adds]
    steps = [bands.bounds(amount) for adds, amount in moves if adds]
    lowest = min([start, *(low for low, _ in sets), *(-inf for low, _ in steps if low < 0)])
    highest = max([start, *(high for _, high in sets), *(inf for _, high in steps if high > 0)])
    only_rises, only_falls = not sets and lowest == start, not sets and highest == start
    readers = [reader for term, fact in reads for reader in bands.readers(term, fact)]
    if bands.are_plain(readers):
        cuts = [cut for reader in readers for cut in bands.cuts(reader, 0, 0)]
        cuts += [] if state.past is None else [state.past]
        lowest = min([start, *cuts]) if only_falls else lowest
        highest = max([start, *(cut + 1 for cut in cuts)]) if only_rises else highest
    least, most = lowest if least is None else least, highest if most is None else most
    if most - least > limits.HIT_POINTS:
        return Keeping(False)
    least, most = floor(min(least, start)), ceil(max(most, start))
    in_the_mode = state.kind.lasts == "turn" or state.typical
    wanted = (state.past is not None and only_rises) or (most - least > _FEW and bool(steps))
    return Keeping(wanted and not in_the_mode, least, most)


def thresholds(reads: Reads, low: int, high: int) -> set[int]:
    return {
        cut
        for term, fact in reads
        for reader in bands.readers(term, fact)
        for cut in bands.cuts(reader, low, high)
    }


def kept(state: Declared, held: Keeping | None, reads: Reads, places: Places) -> State:
    kind = state.kind
    found = State(state.name, state.start, None, 0, 0, kind.lasts, state.typical)
    milestone = None if state.past is None else (kind.milestone, state.past)
    if held is None:  # only a duel has gauges
        return found._replace(milestone=milestone)
    if not held.is_gauge:
        if state.past is not None:
            fix = "a milestone needs a whole number that is only added to, like x + max(y, 0)."
            raise RuleError(places.blame(state.name, fix))
        return found
    cuts = thresholds(reads, held.least, held.most) | {state.past} - {None}
    inside = tuple(sorted(cut for cut in cuts if held.least <= cut < held.most))
    return found._replace(thresholds=inside, least=held.least, most=held.most, milestone=milestone)


@lru_cache(maxsize=4096)
def hit_points(
    most: int, condition: Term, reads: Reads, hardest: float, changed: bool, acts_when_out: bool
) -> tuple[State, int | None]:
    """And the value at which the fighter is out, if nothing else decides that.

    `hardest` is the most that a blow takes off, and `changed` whether a line changes them too.
    """
    hp = Fact(ME, HP)
    depth = int(min(hardest + changed * most, limits.DAMAGE * 10))
    final = thresholds([(condition, hp)], -depth, most)
    below = {cut: terms.given(condition, {hp: cut}) for cut in final}
    standing = [cut for cut, rest in below.items() if not bands.bounds(rest)[0]]
    out = max((cut for cut in final if cut < min(standing, default=inf)), default=None)
    low = min([0, *final]) - depth if out is None or acts_when_out else out
    cuts = final | thresholds(reads, low, most)
    least = min([*cuts, most - 1] if cuts else [0])
    if out is None and changed:  # they may fight on far below 0, and be healed from there
        least = min(least, 0) - limits.DAMAGE
    state = State(HP, most, tuple(sorted(cut for cut in cuts if cut < most)), least, most)
    decides = condition.facts == terms.bit(hp) and not standing and out is not None and out < most
    return state, out if decides else None


def safe_above(most: int, status: Term) -> int | None:
    """Damage that leaves them more hit points than this changes nothing in their status."""
    hp = Fact(ME, HP)
    if any(fact.owner != ME or fact.name[0] == "#" for fact in terms.names(status.facts)):
        return None
    if not bands.are_plain(bands.readers(status, hp)):
        return None
    return max(thresholds([(status, hp)], 0, most) | {0})
