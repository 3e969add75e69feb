"""What a party has left after each encounter of a day, besides hit points."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from sim.engine import tally
from sim.engine.game import A
from sim.engine.tally import Detail
from sim.rulebook.book import block_key
from sim.rulebook.fighters import declared
from sim.rulebook.priorities import priorities
from sim.scenario.cells import Cell
from sim.stats.intervals import Estimate, batch_ratio


def shares_left(cell: Cell, detail: Detail) -> dict[str, Any]:
    """For each supply, its columns: the share that is unspent, in the fights that reach a wave."""
    had, states = dict[str, float](), dict[str, set[str]]()
    for supply, state, amount in _supplies(cell):
        had[supply] = had.get(supply, 0) + amount
        states.setdefault(supply, set()).add(state)
    reached, columns = detail.waves[..., tally.REACHED].T, dict[str, Any]()
    for supply in filter(had.__getitem__, had):
        moved = (detail.moved[state].T for state in states[supply] if state in detail.moved)
        spent = sum(map(np.abs, moved), np.zeros_like(reached)) / had[supply]
        left = batch_ratio(reached - spent, reached, np.count_nonzero(reached, axis=1))
        columns |= Estimate(*np.minimum(left, 1)).columns(f"{supply}_share")
    return columns


def _supplies(cell: Cell) -> Iterator[tuple[str, str, float]]:
    """Each member's: what it is, its state, and how much there is. A state may count up or down."""
    side, fights = cell.side(A), cell.system._fights
    assert fights
    for kind in side.kinds():
        sheet = fights.own_sheet(side.fighters[kind], cell.rules, cell.matchup)
        for name, about in sheet.book.states.items():
            if about.supply:
                state = declared(sheet, name)
                yield about.supply, name, float(state.start or state.most or 0)
        for choice in priorities(sheet):
            if choice.uses and "=regains.turn" not in choice.action.lines:
                yield block_key(choice.name), choice.used, choice.uses
