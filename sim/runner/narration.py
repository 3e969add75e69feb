"""One fight of a cell, told blow by blow."""

from __future__ import annotations

from sim.engine.play import games, narrator
from sim.scenario.cells import Cell


def narrate(cell: Cell, max_rounds: int, seed: int) -> list[str]:
    a, b = cell.labels[1:3]
    sides = (a, b) if a != b else (f"{a} A", f"{b} B")
    if not cell.game._in_full():
        return games.narrate(cell.game, max_rounds, seed, sides)
    one, other = (cell.side(side).names() for side in range(2))
    if set(one) & set(other):
        one, other = [f"{name} (A)" for name in one], [f"{name} (B)" for name in other]
    names = one + other if cell.is_group_fight else sides
    return narrator.narrate(cell.game._told()._in_full().fight, max_rounds, seed, sides, names)
