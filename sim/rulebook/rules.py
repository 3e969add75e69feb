"""Terms as the engine's rules."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, cast

from sim.engine.game import Outcome
from sim.engine.roll import RealDice, Roll
from sim.engine.rule import Columns, Fact, Many, Read, Result, Rule, Ruling
from sim.errors import RuleError, UnwieldyError
from sim.rulebook import terms
from sim.rulebook.changes import StepTerms
from sim.rulebook.many import Program
from sim.rulebook.odds import TOO_MANY, Odds, odds
from sim.rulebook.steps import RULED_DAMAGE, RULED_OUT
from sim.rulebook.terms import CONST, Fault, Term, sound
from sim.rulebook.throwing import value
from sim.rulebook.values import exact


class Formula(Rule):
    """`term` gives a step's whole Result. Arrays work its parts out one by one instead."""

    def __init__(self, term: Term, step: StepTerms, scale: int) -> None:
        self.term, self.step, self.scale, self._hash = term, step, scale, hash(term.digest)
        facts: list[Fact] = sorted(terms.names(term.facts))
        self.reads = tuple([fact for fact in facts if fact.owner != RULED_OUT.owner])
        self.writes = tuple([write.fact for write in step.writes])
        self.wounds = tuple([wound for wound, _ in step.wounds])
        is_idle = term.kind == CONST and not (step.writes or step.wounds)
        self.certain = sound(term.data).values if is_idle else None
        self._program: Program | None = None

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is Formula and (self.term.digest, self.wounds) == (
            other.term.digest,
            other.wounds,
        )

    def __str__(self) -> str:
        return self.term.digest.hex() + "".join(wound.dealer for wound in self.wounds)

    def __reduce__(self) -> tuple[Any, ...]:
        roots = [self.term, *(write.term for write in self.step.writes)]
        parts = sorted(terms.within(roots, bool), key=lambda part: part.depth)
        return _unpickled, (parts, self.term, self.step, self.scale)  # shallowest first

    def odds(self, facts: tuple[Any, ...]) -> Odds:
        return _checked(_given(self.term, self.reads, facts))

    def thrown(self, roll: Roll, read: Read, who: Sequence[str]) -> Any:
        if not isinstance(roll, RealDice):
            return _one_of(roll, self.odds(tuple(map(read, self.reads))))
        known = {
            terms.fact(f, place): read(f) for f in self.reads for place in (None, terms.ROLLED)
        }
        term = (
            terms.given(self.term, {f: read(f) for f in self.reads})
            if self.term.kind == terms.LATER
            else self.term
        )
        return sound(value(term, known, lambda _, dice: roll.total(dice)))

    def throw(self, roll: Roll, read: Read, who: Sequence[str] = ()) -> Result:
        return self.thrown(roll, read, who)

    def many(self, columns: Columns) -> Many:
        if self._program is None:
            self._program = Program(self.step, self.scale)
        return self._program.on(columns)

    def judged(self, roll: Roll, read: Read, who: Sequence[str], ruling: Ruling) -> Result:
        hit, rest = self.thrown(roll, read, who)
        if not hit.values:
            return cast(Result, hit)
        outcome, damage = Outcome(hit.values[0]), hit.damage[0]
        outcome, damage = (
            ruling(outcome, damage) if outcome >= Outcome.STOPPED else (outcome, damage)
        )
        if rest.facts:
            values = exact(Fraction(damage, self.scale)), outcome == Outcome.DEFLECTED
            rest = _given(rest, (RULED_DAMAGE, RULED_OUT), values)
        if isinstance(roll, RealDice) or rest.kind == CONST:
            after = sound(value(rest, {}, lambda _, dice: roll.total(dice)))
        else:
            after = _one_of(roll, _checked(rest))
        return cast(Result, after._replace(values=(int(outcome), *after.values)))


@lru_cache(maxsize=16384)
def formula(term: Term, step: StepTerms, scale: int) -> Formula:
    return Formula(term, step, scale)


def _unpickled(parts: list[Term], *written: Any) -> Formula:
    return formula(*written)


def _one_of(roll: Roll, found: Odds) -> Any:
    return roll._take([(one, chance, found[1]) for one, chance in found[0].items()])  # type: ignore[attr-defined]


@lru_cache(maxsize=16384)
def _given(term: Term, facts: tuple[Fact, ...], values: tuple[Any, ...]) -> Term:
    return terms.given(term, dict(zip(facts, values, strict=True)))


def _checked(term: Term) -> Odds:
    found = odds(term)
    for result in found[0]:
        if type(result) is Fault:
            is_unwieldy = result.problem.message == TOO_MANY
            raise (UnwieldyError if is_unwieldy else RuleError)(result.problem)
    return found
