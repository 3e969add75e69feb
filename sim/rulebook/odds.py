"""The chance of each of a term's values.

The chances are found by taking the die that would be thrown first, grouping its faces by what the
rest of the term makes of them, and folding each group in. What remains is a smaller term, and equal
remainders are worked out once. A die is counted only if it would really be thrown.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from sim import limits
from sim.dice import Dice, mean_throws
from sim.errors import Problem
from sim.rulebook import grid, terms
from sim.rulebook.terms import (
    CONST,
    LATER,
    MEAN,
    REPEAT,
    ROLL,
    SUM,
    Fault,
    Place,
    Term,
    call,
    const,
    replaced,
    total,
)
from sim.rulebook.throwing import COMBINE, Failed, die_name, value
from sim.rulebook.values import NUMBERS, exact

Odds = tuple[dict[Any, float], float]  # each value's chance, and the mean number of dice thrown
_APART = "apart"  # marks a head and its readers, taken out of a larger term
TOO_MANY = "can turn out in too many ways to work out. Roll fewer or smaller dice."
_FEW_WAYS = 400  # up to this many, a sum is as quick to work out die by die
_FEW_FACES = 100  # up to this many, a die's groups are worth remembering
_GRID_WORK = 2000  # what a grid counts towards the limit on work
_RECENT: deque[Term] = deque(maxlen=30_000)  # kept alive, and their odds with them


def odds(term: Term) -> Odds:
    """For a term that reads no facts. Its values may be Faults."""
    try:
        return _Search().odds(term)
    except RecursionError:
        return {terms.fault(TOO_MANY, term.place).data: 1.0}, 0.0
    except Failed as failed:
        return {failed.args[0]: 1.0}, 0.0


class _Search:
    def __init__(self) -> None:
        self.work = 0

    def spend(self, work: int, term: Term) -> None:
        self.work += work
        if self.work > limits.FORMULA_WORK:
            raise Failed(Fault((term.place or Problem(""))._replace(message=TOO_MANY)))

    def odds(self, term: Term) -> Odds:
        if term.odds is None:
            if term.kind == CONST:
                return {term.data: 1.0}, 0.0
            term.odds = self.worked_out(term)
            _RECENT.append(term)
        return term.odds

    def worked_out(self, term: Term) -> Odds:
        if term.kind == LATER and (first := term.args[0]).kind == CONST:
            return {first.data if terms.is_fault(first) else (first.data, *term.args[1:]): 1.0}, 0.0
        if term.kind == SUM and not term.shared and len(term.args) > 1:
            parts = list(zip(term.data[1], map(self.odds, term.args), strict=True))
            if added := self.added(term.data[0], parts, term):
                return added
        pivot, is_head = _pivot(term)
        if is_head:
            return self.after(pivot, term)
        if pivot.kind == REPEAT and pivot.args[0].kind == CONST:
            if pivot.rolls != terms.bit(pivot.data[0]):
                once = {pivot: _once_more(pivot)}
                return self.odds(replaced(term, once, terms.bit(pivot.data[0])))
            if pivot is term:
                return self.repeated(term)
        elif pivot is term:
            return _dice_odds(term.args[0].data)
        faces, dice = self.odds(pivot)
        readers = _readers(term, pivot.rolls)
        self.spend(5 * len(faces) * sum(reader.depth + 1 for reader in readers), pivot)
        is_shared = len(faces) <= _FEW_FACES and readers != (term,)
        groups = (_shared_groups if is_shared else _groups)(readers, pivot)
        if readers == (term,):
            return {seen[0]: chance for seen, chance in groups.items()}, dice
        ways = ((map(const, seen), chance) for seen, chance in groups.items())
        return self.mixed(_rests(term, pivot, readers, ways), dice, pivot, len(readers))

    def after(self, head: Term, term: Term) -> Odds:
        """Throw the head's dice with only the parts that read them, and leave the rest alone."""
        readers = _readers(term, head.rolls)
        axes = self.axes(head, term) if head.rolls.bit_count() > 2 else []
        if axes and (at_once := grid.ways_of(head, readers, axes)):
            left = [(replaced(term, settled, head.rolls), p) for settled, p in at_once[0]]
            # The grid does not know what is left of a reader whose dice the head did not all throw.
            if not any(rest.rolls & head.rolls for rest, _ in left):
                return self.mixed(left, at_once[1], head, len(readers))
        ways, dice = self.odds(terms.make(LATER, _APART, None, (head, *readers)))
        if any(type(way) is Fault for way in ways):
            return {next(way for way in ways if type(way) is Fault): 1.0}, dice
        rests = _rests(term, head, readers, ((way[1:], p) for way, p in ways.items()))
        return self.mixed(rests, dice, head, len(readers))

    def axes(self, head: Term, term: Term) -> list[grid.Axis]:
        """One for each of the head's dice, or none unless they are few and plain."""
        rolls = [part for part in terms.within([head], lambda p: p.rolls) if part.kind == ROLL]
        bits = {roll.rolls for roll in rolls if roll.args[0].kind == CONST}
        if sum(bits) != head.rolls or not len(bits) == len(rolls) <= grid.MOST_DICE:
            return []
        if any(len(self.odds(roll)[0]) > _FEW_FACES for roll in rolls):
            return []
        self.spend(_GRID_WORK, head)
        parts = [_readers(term, roll.rolls) for roll in rolls]
        return [
            grid.Axis(own, _shared_groups(own, roll), self.odds(roll)[1])
            for own, roll in zip(parts, rolls, strict=True)
        ]

    def mixed(
        self, rests: Iterable[tuple[Term, float]], dice: float, pivot: Term, readers: int
    ) -> Odds:
        """`rests` is what the pivot's dice may leave of a term, with the chance of each."""
        found: dict[Any, float] = {}
        for term, chance in rests:
            rest, more = self.odds(term)
            self.spend(len(rest) + 20 * readers, pivot)
            dice += chance * more
            for result, share in rest.items():
                found[result] = found.get(result, 0.0) + chance * share
        return found, dice

    def added(self, flat: Any, parts: list[tuple[Any, Odds]], term: Term) -> Odds | None:
        """A large sum of independent whole numbers, each times a factor. None for any other."""
        if prod(len(chances) for _, (chances, _) in parts) <= _FEW_WAYS:
            return None
        numbers = (one for factor, (chances, _) in parts for one in (flat, factor, *chances))
        if not all(isinstance(one, int) for one in numbers):
            return None
        spans = [abs(factor) * (max(chances) - min(chances)) for factor, (chances, _) in parts]
        if sum(spans) > limits.BLOW:
            return None
        found = np.ones(1)
        for factor, (chances, _) in parts:
            values = np.array([factor * one for one in chances], object)
            lowest = values.min()
            own = np.bincount((values - lowest).astype(int), list(chances.values()))
            self.spend(len(found) * len(own) // 500 + len(own), term)
            found, flat = np.convolve(found, own), flat + lowest
        totals = {flat + at: chance for at, chance in enumerate(found.tolist()) if chance}
        return totals, sum(dice for _, (_, dice) in parts)

    def repeated(self, term: Term) -> Odds:
        times, body, how = term.args[0].data, term.args[1], term.data[1]
        flat, factors = body.data if body.kind == SUM else (0, (1,))
        one = body.args[0] if body.kind == SUM else body
        if how == SUM and factors == (1,) and one.kind == ROLL and not one.args[0].rolls:
            dice = one.args[0].data
            if isinstance(flat, int) and times * (dice.highest - dice.lowest) <= 2 * limits.DAMAGE:
                return _dice_odds(dice.plus(flat).times(times))
        each, dice = self.odds(body)
        for result in each:
            if type(result) not in NUMBERS:
                return {call("number", [const(result)], term.place).data: 1.0}, dice
        if how == SUM and (added := self.added(0, [(1, (each, dice))] * times, term)):
            return added
        found, combine = each, COMBINE[how]
        for _ in range(times - 1):
            self.spend(2 * len(found) * len(each), term)
            before, found = found, {}
            for so_far, chance in before.items():
                for result, share in each.items():
                    both = combine((so_far, result))
                    found[both] = found.get(both, 0.0) + chance * share
        whole = {r.numerator if r.denominator == 1 else r: p for r, p in found.items() if p}
        return whole, times * dice


@lru_cache(maxsize=4096)
def _dice_odds(dice: Dice) -> Odds:
    return dict(dice.chances()), mean_throws(dice)


def _rests(
    term: Term, pivot: Term, readers: tuple[Term, ...], ways: Iterable[tuple[Iterable[Term], float]]
) -> Iterator[tuple[Term, float]]:
    """`ways` has what the pivot's dice may leave of its readers, with the chance of each."""
    for parts, chance in ways:
        yield terms.settled(term, readers, tuple(parts), pivot.rolls), chance


def _pivot(term: Term) -> tuple[Term, bool]:
    """What is worked out first: the largest part that shares no dice with the rest, or a die.

    Or else a head, like whether an attack hits: the first part with only some of the dice, if it
    has several, and the search would go on to fewer.
    """
    part, head, may_split = term, None, term.data is not _APART
    while part.kind not in (ROLL, REPEAT) or part.args[0].rolls:
        part = next(arg for arg in part.args if arg.rolls)
        if head and head.rolls.bit_count() > 1 and part.rolls != head.rolls and may_split:
            return head, True
        if not head and part.rolls != term.rolls:
            head = part
        inner = not head and sum(bool(arg.rolls) for arg in part.args) == 1
        if inner and part.kind not in (ROLL, REPEAT):
            continue
        if not part.rolls & term.shared or _hides_its_dice(part, term):
            break
    return part, False


def _hides_its_dice(part: Term, term: Term) -> bool:
    """Whether a term sees these dice only through this part, as when it names one line twice."""
    seen, stack, rolls = {part}, [term], part.rolls  # `terms.within` is too slow for a sweep
    while stack:
        if (one := stack.pop()).kind in (ROLL, REPEAT):
            return False
        for arg in one.args:
            if arg.rolls & rolls and arg not in seen:
                seen.add(arg)
                stack.append(arg)
    return True


def _once_more(term: Term) -> Term:
    """A REPEAT that reads dice from outside, with its first roll written out."""
    (times, body), how = term.args, term.data[1]
    if times.data > 2:
        rest = terms.repeat(term.data, const(times.data - 1), body, term.place)
    else:
        rest = terms.anew(terms.make(terms.HELD, term.data[0], None, (body,)), f"{term.data[0]}'")
    if how == SUM:
        return total([(1, body), (1, rest)], term.place)
    return call(how, [body, rest], term.place)


def _readers(term: Term, rolls: int) -> tuple[Term, ...]:
    """The largest parts that read these dice and nothing else."""
    found, seen, stack = [], set(), [term]
    while stack:
        if (part := stack.pop()).rolls & rolls and part not in seen:
            seen.add(part)
            if part.rolls & ~rolls or part.facts or part.kind == LATER:
                stack += part.args[::-1]
            else:
                found.append(part)
    return tuple(found)


def _groups(readers: tuple[Term, ...], pivot: Term) -> dict[tuple[Any, ...], float]:
    groups: dict[tuple[Any, ...], float] = {}
    for face, chance in _Search().odds(pivot)[0].items():
        seen = _row(readers, pivot, face)
        groups[seen] = groups.get(seen, 0.0) + chance
    return groups


def _row(readers: tuple[Term, ...], pivot: Term, face: Any) -> tuple[Any, ...]:
    if type(face) is Fault:
        return tuple(value(replaced(r, {pivot: const(face)}, pivot.rolls), {}) for r in readers)
    known = {pivot: face, die_name(pivot) if pivot.kind in (ROLL, REPEAT) else None: face}
    return tuple([value(reader, known) for reader in readers])


_shared_groups = lru_cache(maxsize=8192)(_groups)


def mean(how: str, term: Term, place: Place) -> Term:
    """The "average" or the "most" of a term, before any of its dice are thrown."""
    if not (term := terms.unmarked(term)).rolls:
        return term
    picks = terms.within([term], lambda part: part.facts)
    if (one := next((p for p in picks if p.kind == terms.PICK), None)) and one.facts == term.facts:
        kinds = (terms.given(term, {one.args[0].data: kind}) for kind in range(len(one.data)))
        return terms.pick(one.args[0], [mean(how, own, place).data for own in kinds])
    if term.facts:
        return terms.make(MEAN, how, place, (term,))
    chances = odds(term)[0]
    for result in chances:
        if type(result) not in NUMBERS:
            return call("number", [const(result)], place)
    if how == "most":
        return const(max(chances))
    average = sum(float(result) * chance for result, chance in chances.items())
    return const(exact(Fraction(average).limit_denominator(10**9)))


def _rebuilt_mean(term: Term, args: Sequence[Term]) -> Term:
    return mean(term.data, args[0], term.place)


terms.BUILDERS[MEAN] = _rebuilt_mean
