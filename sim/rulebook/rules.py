"""Terms as the engine's rules."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from sim.engine.combat import Attack, Fact, Rule, Ruling
from sim.engine.game import Outcome
from sim.engine.roll import RealDice
from sim.rulebook import terms
from sim.rulebook.odds import Odds, odds
from sim.rulebook.steps import RULED_DAMAGE, RULED_OUT
from sim.rulebook.terms import Term, sound
from sim.rulebook.throwing import value
from sim.rulebook.values import exact


class Formula(Rule):
    __slots__ = ("_hash", "reads", "scale", "term")

    def __init__(self, term: Term, scale: int = 1) -> None:
        self.term, self.scale, self._hash = term, scale, hash(term.digest)
        facts: list[Fact] = sorted(terms.names(term.facts))
        self.reads = tuple(fact for fact in facts if fact.owner != RULED_OUT.owner)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is Formula and self.term.digest == other.term.digest

    def __str__(self) -> str:
        return self.term.digest.hex()

    def __reduce__(self) -> tuple[Any, ...]:
        return formula, (self.term, self.scale)

    def odds(self, values: tuple[Any, ...]) -> Odds:
        return _checked(_given(self.term, self.reads, values))

    def throw(self, roll: RealDice, values: tuple[Any, ...], who: Sequence[str] = ()) -> Any:
        term = _given(self.term, self.reads, values)
        return sound(value(term, {}, lambda _, dice: roll.total(dice)))

    def after_ruling(self, result: Any, roll: Any, ruling: Ruling) -> Attack:
        hit, rest = result
        if hit is None:
            return Attack(None)
        outcome, damage = ruling(*hit[:2]) if hit.outcome >= Outcome.STOPPED else hit[:2]
        if rest.facts:
            values = exact(Fraction(damage, self.scale)), outcome == Outcome.DEFLECTED
            rest = _given(rest, (RULED_DAMAGE, RULED_OUT), values)
        if rest.kind == terms.CONST:
            follow_up, *changes = sound(rest.data)
        elif isinstance(roll, RealDice):
            follow_up, *changes = Formula(rest).throw(roll, ())
        else:
            chances, dice = _checked(rest)
            follow_up, *changes = roll._take([(one, p, dice) for one, p in chances.items()])
        return Attack(outcome, damage, follow_up, tuple(filter(None, changes)))


@lru_cache(maxsize=16384)
def formula(term: Term, scale: int = 1) -> Formula:
    return Formula(term, scale)


@lru_cache(maxsize=16384)
def _given(term: Term, facts: tuple[Fact, ...], values: tuple[Any, ...]) -> Term:
    return terms.given(term, dict(zip(facts, values, strict=True)))


def _checked(term: Term) -> Odds:
    found = odds(term)
    for result in found[0]:
        sound(result)
    return found
