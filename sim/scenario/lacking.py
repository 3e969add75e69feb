"""Keeping out a creature that lacks what decides its fights, unless it is asked for."""

from __future__ import annotations

from collections.abc import Sequence

from sim.input.toml import KeyPath
from sim.scenario.cells import Cell, lacks_of
from sim.scenario.matchups import Matchups
from sim.scenario.problems import Problems

_Lacks = tuple[KeyPath, tuple[str, ...]]  # where a creature fights, and what it lacks
_FIX = "write weapons_only = true at the top of the scenario (--weapons-only)"


def without_lacking(
    cells: Sequence[Cell], matchups: Sequence[Matchups], problems: Problems
) -> list[Cell]:
    """One who is named is a mistake. One whom "creatures", "all" or a sweep brings is skipped."""
    named = {table.path: table.fighters() - table.unnamed for table in matchups}
    kept: list[Cell] = []
    refused, skipped = dict[str, _Lacks](), dict[str, _Lacks]()
    if not (lacks_by_cell := lacks_of(cells)):
        return list(cells)
    for cell in cells:
        path, lacking = cell.spot[0], lacks_by_cell.get(id(cell), {})
        barred = {name: lacks for name, lacks in lacking.items() if name not in _asked_for(cell)}
        kept += [cell] * (not barred)
        for name, lacks in barred.items():
            (refused if name in named[path] else skipped)[name] = path, lacks
    for name, (path, lacks) in (refused if kept else refused or skipped).items():
        problems.add(
            path,
            f"{name} would fight without what decides its fights: {', '.join(lacks)}. The answer "
            f"would be about a weaker creature. To have it all the same, {_FIX}.",
        )
    if skipped and kept:
        some = ", ".join(list(skipped)[:5]) + ", ..." * (len(skipped) > 5)
        problems.warn(
            next(iter(skipped.values()))[0],
            f"{len(skipped):,} creature{'s' * (len(skipped) > 1)} skipped for lacking what decides "
            f"fights, such as spells ({some}). To take them as they are, {_FIX}.",
        )
    return kept


def _asked_for(cell: Cell) -> set[str]:
    return {name for name, one in cell.everyone() if getattr(one, "weapons_only", False)}
