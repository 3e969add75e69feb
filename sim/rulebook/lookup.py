"""An attack that changes nothing, and reads only kinds and a few truths, as a draw from a table."""

from __future__ import annotations

from typing import Any

import numpy as np

from sim import limits
from sim.engine.arrays.pools import Pools
from sim.engine.arrays.values import BOOL, INT
from sim.engine.lottery import Lottery
from sim.engine.rule import HP, KIND, Read, Results
from sim.rulebook import terms
from sim.rulebook.changes import StepTerms
from sim.rulebook.odds import odds
from sim.rulebook.terms import Term

_CASES = 1024  # that its facts may tell apart
_UNSEEN, _UNFIT = -1, -2
_BITS = 12


class Lookup:
    def __init__(self, whole: Term, step: StepTerms) -> None:
        self.whole, self.facts = whole, sorted(terms.names(whole.facts))
        self.sizes = [2 * limits.KINDS if fact.name == KIND else 2 for fact in self.facts]
        cases = np.prod(self.sizes, dtype=float)
        self.applies = (
            step.is_attack
            and not step.writes
            and step.guard is terms.TRUE
            and step.values[1:] == (terms.NONE,)
            and len(step.wounds) == 1
            and cases <= _CASES
            and all(fact.name != HP for fact in self.facts)
        )
        self.row_of = np.full(int(cases) if self.applies else 0, _UNSEEN)
        self.tables: list[dict[int, float]] = []  # outcome and damage as one number: its chance
        self.dice = np.zeros(0)

    def run(self, read: Read, count: int, pools: Pools) -> Results | None:
        """None if the formula must be worked out after all."""
        cases: Any = np.zeros((), INT)
        for fact, size in zip(self.facts, self.sizes, strict=True):
            own = read(fact)
            if own.dtype is not BOOL and fact.name != KIND:
                return None
            cases = cases * size + own
        rows = self.row_of[cases]
        if rows.min() < 0:
            self.tabulate(np.unique(np.extract(rows == _UNSEEN, cases)).tolist())
            if (rows := self.row_of[cases]).min() < 0:
                return None
        if rows.ndim:
            drawn = self.lottery.draw(pools.raw, count, rows.astype(np.uint32)).view(INT)
        else:
            drawn = pools.throw((self.whole.digest, int(cases)), self.tables[rows].copy, count)
        return Results(np.True_, (drawn & 7, None), (drawn >> 3,), (), self.dice[rows])

    def tabulate(self, cases: list[int]) -> None:
        known = len(self.tables)
        for case in cases:
            values = np.unravel_index(case, self.sizes) if self.facts else ()
            given = {
                fact: int(value) if fact.name == KIND else bool(value)
                for fact, value in zip(self.facts, values, strict=True)
            }
            chances, dice = odds(terms.given(self.whole, given))
            self.row_of[case] = _UNFIT if terms.Fault in map(type, chances) else len(self.tables)
            if self.row_of[case] != _UNFIT:
                packed = {one.damage[0] << 3 | one.values[0]: p for one, p in chances.items()}
                self.tables.append(dict(sorted(packed.items())))
                self.dice = np.append(self.dice, dice)
        if len(self.tables) > known:
            shape = len(self.tables), max(map(len, self.tables))
            weights, drawn = np.zeros(shape), np.zeros(shape, np.uint64)
            for row, table in enumerate(self.tables):
                weights[row, -len(table) :] = list(table.values())
                drawn[row, -len(table) :] = list(table)
            self.lottery = Lottery(weights, drawn, _BITS)
