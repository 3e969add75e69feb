"""Terms that are lists and items, kept apart for as long as their parts can be folded."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, reduce
from typing import Any

from sim import limits
from sim.dice import Dice
from sim.rulebook import terms
from sim.rulebook.terms import (
    AND,
    CONST,
    IF,
    NONE,
    OR,
    PICK,
    TRUE,
    Place,
    Term,
    call,
    const,
    either,
)
from sim.rulebook.values import TOO_LONG, Table, Wrong, is_list

Items = Sequence[tuple[Term, Term]]  # whether each is in the list, and the item


def is_a_list(term: Term) -> bool:
    if term.kind == IF:
        return is_a_list(term.args[1])
    if term.kind == PICK:
        return any(map(is_list, term.data))
    return is_list(term.data) if term.kind == CONST else term.kind in ("list", "keep", "slice")


def size(term: Term) -> int:
    return len(items(term) or ())


@lru_cache(maxsize=256)
def items(term: Term) -> Items | None:
    """None if its items are not known until the fight."""
    if term.kind == CONST:
        known = is_list(term.data) or isinstance(term.data, Table)
        return [(TRUE, const(item)) for item in term.data] if known else None
    if term.kind == PICK:
        each = [tuple(one) if is_list(one) or type(one) is Table else () for one in term.data]
        return [
            (
                terms.pick(term.args[0], [at < len(own) for own in each]),
                terms.pick(
                    term.args[0], [(own[at:] or max(each, key=len)[at:])[0] for own in each]
                ),
            )
            for at in range(max(map(len, each)))
        ]
    if term.kind == "list":
        return [(TRUE, item) for item in term.args]
    if term.kind == "keep":
        return list(zip(term.args[::2], term.args[1::2], strict=True))
    if term.kind == IF:
        test, yes, no = term.args[0], items(term.args[1]), items(term.args[2])
        if yes is not None and no is not None:
            ways = ((test, yes), (call("not", [test], term.place), no))
            return _short(
                [(terms.joined(AND, way, kept), item) for way, own in ways for kept, item in own]
            )
    return None


def _short(found: Items) -> Items:
    if len(found) > limits.LIST:
        raise Wrong(TOO_LONG)
    return found


def not_a_list(term: Term, place: Place) -> Term:
    if term.kind == CONST:
        return call("len", [term], place)
    return terms.fault("goes through a list that dice or state make. Use repeat(n, x).", place)


def of_items(found: Items, place: Place) -> Term:
    if all(kept is TRUE for kept, _ in _short(found)):
        return call("list", [item for _, item in found], place)
    pairs = []
    for kept, item in found:
        is_settled = item.kind == CONST and not terms.is_fault(item)
        pairs += [kept, item if is_settled else either(kept, item, NONE)]  # rolled only if kept
    return call("keep", pairs, place)


def joined_lists(parts: Sequence[Term], place: Place) -> Term:
    found = [items(part) for part in parts]
    if any(one is None for one in found):
        return reduce(lambda left, right: call("join", [left, right], place), parts)
    return of_items([item for one in found for item in one or ()], place)


def gathered(name: str, whole: Term, rolled: Callable[[int, Term], Term], place: Place) -> Term:
    """len, sum, min, max, any or all of a list."""
    found = items(whole)
    if found is None:
        return call(name if name == "len" else f"{name} of", [whole], place)
    if name == "len":
        return terms.total([(1, either(kept, const(1), const(0))) for kept, _ in found], place)
    neutral = const({"sum": 0, "any": False, "all": True}.get(name))
    parts = [either(kept, rolled(at, item), neutral) for at, (kept, item) in enumerate(found)]
    if name == "sum":
        return terms.total([(1, part) for part in parts], place)
    if name in ("min", "max"):
        return call(name, parts, place)
    if not any(part.rolls for part in parts):
        return chained(OR if name == "any" else AND, list(map(terms.truth, parts)))
    return call(f"{name} of", [call("list", parts, place)], place)


def chained(kind: str, parts: Sequence[Term]) -> Term:
    """AND or OR of them all, halved so that it is not deep."""
    if len(parts) < 2:
        return parts[0] if parts else const(kind == AND)
    half = len(parts) // 2
    return terms.joined(kind, chained(kind, parts[:half]), chained(kind, parts[half:]))


def contains(item: Term, whole: Term, place: Place) -> Term:
    """A list that state makes is asked item by item, which leaves only truths for the fight."""
    found = None if whole.kind in (CONST, PICK) or whole.rolls else items(whole)
    if found is None or item.rolls or not is_a_list(whole):
        return call("in", [item, whole], place)
    equal = [terms.joined(AND, kept, call("==", [item, one], place)) for kept, one in found]
    return terms.truth(chained(OR, equal))


@lru_cache(maxsize=4096)
def field(item: Term, name: str, place: Place) -> Term:
    if item.kind == IF:
        yes, no = (field(arg, name, place) for arg in item.args[1:])
        return either(item.args[0], yes, no, place)
    if item.kind == "index" and item.args[0].kind == CONST and is_list(item.args[0].data):
        each = [field(const(one), name, place) for one in item.args[0].data]
        return indexed(call("list", each, place), item.args[1], place)
    return call("field", [item, const(name)], place)


def indexed(whole: Term, at: Term, place: Place) -> Term:
    if whole.kind != "list":
        return call("index", [whole, at], place)
    # Only the item that is picked is rolled.
    picked = call("index", [const(tuple(range(len(whole.args)))), at], place)
    found = whole.args[-1]
    for number in reversed(range(len(whole.args) - 1)):
        found = either(call("==", [picked, const(number)], place), whole.args[number], found)
    return found if len(whole.args) > 1 else either(picked, found, found)


@lru_cache(maxsize=4096)
def may_be_dice(term: Term) -> bool:
    if term.kind == CONST:
        return isinstance(term.data, Dice)
    if term.kind == PICK:
        return any(isinstance(one, Dice) for one in term.data)
    if term.kind in (IF, AND, OR):
        return any(map(may_be_dice, term.args[term.kind == IF :]))
    if term.kind not in ("index", "field", "get"):
        return False
    whole = term.args[0]
    tables = [part.data for part in terms.within([whole], bool) if part.kind in (CONST, PICK)]
    return any(_has_dice(table, deep=whole.kind != CONST) for table in tables)


def _has_dice(value: Any, deep: bool) -> bool:
    parts = value.values() if isinstance(value, Table) else value if is_list(value) else ()
    return any(isinstance(part, Dice) or (deep and _has_dice(part, deep)) for part in parts)


def numbered(term: Term, weapons: list[Table], first: int, place: Place, depth: int = 0) -> Term:
    """A choice among weapons, as their places in `weapons`, which it adds to.

    `depth` is 0 for one weapon or none, and 1 for a list of them.
    """
    if term is NONE and not depth:
        return term
    wrong = _NOT_A_ROUTINE if depth else _NOT_A_WEAPON

    def slot(value: Any, depth: int) -> Any:
        if depth and is_list(value):
            return tuple(slot(one, depth - 1) for one in value)
        if not value and not is_list(value):
            return () if depth else None
        if depth or not isinstance(value, Table):
            raise Wrong(wrong)
        if value not in weapons:
            weapons.append(value)
        return first + weapons.index(value)

    @cache
    def visit(part: Term, depth: int) -> Term:
        if part.kind == CONST:
            return part if terms.is_fault(part) else const(slot(part.data, depth))
        if part.kind == PICK:
            return terms.pick(part.args[0], [visit(const(one), depth).data for one in part.data])
        if part.kind == AND:
            return either(part.args[0], visit(part.args[1], depth), visit(NONE, depth))
        if part.kind not in _HOLD_WEAPONS:
            raise Wrong(wrong)
        holders, deeper = _HOLD_WEAPONS[part.kind]
        if depth + deeper < 0:
            raise Wrong(wrong)
        args = list(part.args)
        args[holders] = [visit(arg, depth + deeper) for arg in args[holders]]
        return terms.rebuilt(part, args)

    try:
        return visit(term, depth)
    except Wrong as fault:
        return terms.fault(str(fault), place)


_NOT_A_ROUTINE = (
    "must be a list of the fighter's weapons. Write it like: [bite] if angry else usual."
)
_NOT_A_WEAPON = "must be one of the fighter's weapons. Write it like: bite if hit else none."
# Which of a term's arguments hold weapons, and how many more lists deep than the term does.
_HOLD_WEAPONS = {
    IF: (slice(1, 3), 0),
    "list": (slice(None), -1),
    "join": (slice(None), 0),
    "keep": (slice(1, None, 2), -1),
    "slice": (slice(1), 0),
    "index": (slice(1), 1),
}
