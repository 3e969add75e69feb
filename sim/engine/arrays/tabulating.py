"""Asking rules beforehand what they would do. One that reads more than it is told is not plain."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.engine.rule import ME, NUMBER, TARGET, Fact, Result, Results, Rule
from sim.engine.tally import Array

Guise = dict[str, Any]  # a fighter's kind and state


class NotPlain(Exception):
    pass


def need(test: object) -> None:
    if not test:
        raise NotPlain


def _facts(me: Guise, target: Guise) -> dict[Fact, Any]:
    known = {Fact(ME, name): own for name, own in me.items()}
    return known | ({Fact(TARGET, name): own for name, own in target.items()} or {NUMBER: 1})


def odds(rule: Rule, me: Guise, target: Guise) -> tuple[dict[Result, float], float]:
    known = _facts(me, target)
    need(known.keys() >= set(rule.reads))
    return rule.odds(tuple(known[fact] for fact in rule.reads))


def surely(rule: Rule, me: Guise) -> tuple[tuple[Any, ...], Guise]:
    """The values of a step that throws no dice and changes only the fighter, and them after it."""
    (result, *others), dice = odds(rule, me, {})
    need(not (others or dice or rule.wounds) and all(fact.owner == ME for fact in rule.reads))
    need(all(one.owner == ME and one.name in me and not one.adds for one in result.changes))
    return result.values, me | {change.name: change.amount for change in result.changes}


@dataclass
class _Cases:
    known: dict[Fact, Any]
    pools: Any

    def whose(self, owner: str) -> Any:
        raise NotPlain

    def column(self, fact: Fact) -> tuple[Any, Callable[[Array], Any]]:
        need(fact in self.known)
        own = np.asarray(self.known[fact])
        return own.dtype, lambda _: own


def each(rule: Rule, me: Guise, target: Guise, count: int, pools: Any = None) -> Results:
    """A step in so many cases. A guise has one number for them all, or an array."""
    rows = np.empty(count, bool)
    return rule.many(_Cases(_facts(me, target), pools))(rows, rows)


def numbers(values: Any, count: int) -> Array:
    need(getattr(values, "dtype", None) is not None)
    return values if values.ndim else values.repeat(count)
