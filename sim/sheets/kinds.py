"""Telling from its headings whether a sheet holds fighters or gear."""

from __future__ import annotations

from collections.abc import Mapping

from sim.sheets.table import Header
from sim.sheets.values import declared
from sim.systems.base import System

FIGHTERS = "fighters"


def fitting(headers: Mapping[str, Header], system: System) -> list[str]:
    """The sections to read a file as, given the best row of headings for each."""
    scores = {section: header.score for section, header in headers.items()}
    if FIGHTERS in headers:
        columns = {column.split(".")[0] for column in headers[FIGHTERS].columns if column}
        if not columns & {system.fighter.health_key, "hit_dice", *system.fighter.slots}:
            # Tables of gear have AC and damage too, so only true keys speak for a roster.
            scores[FIGHTERS] = 1 + len(columns & {"extends", *declared(system.fighter)})
    best = max(scores, key=scores.__getitem__, default=FIGHTERS)
    if best not in headers:
        return [best]
    return [s for s in headers if s == best or _adds_to(headers[best], headers[s], {best, s})]


def _adds_to(best: Header, other: Header, sections: set[str]) -> bool:
    """Whether there is a second table: on another worksheet, or gear in further columns."""
    if other.grid is not best.grid:
        return bool(other.grid.title) and other.score > 2
    further = sum(
        bool(ours and not theirs) for ours, theirs in zip(other.columns, best.columns, strict=False)
    )
    return FIGHTERS not in sections and further > 1
