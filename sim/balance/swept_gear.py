"""The gear that a sweep hands to one side, and the field that each piece meets."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sim.errors import SimWarning
from sim.scenario.cells import Cell
from sim.scenario.plan import Plan
from sim.scenario.sweep import label
from sim.systems.base import Fighter
from sim.systems.keys.armory import is_none
from sim.systems.keys.model import fold

Field = dict[tuple[Any, ...], Cell]  # one piece's cells, by everything else about them


class SweptGear(NamedTuple):
    key: str  # as in "a.weapon"
    place: int  # among the sweep's axes
    side: int
    slot: str
    shelf: str
    pieces: dict[str, Any]  # each one's label, and the point as it was written
    member: str = ""  # if only one kind in a group is handed it

    def holders(self, cell: Cell) -> dict[str, Fighter]:
        everyone = cell.side(self.side).fighters.items()
        return {name: one for name, one in everyone if fold(self.member) in ("", fold(name))}

    def fields(self, cells: Iterable[Cell]) -> dict[str, Field]:
        """The cells of one variant, for each piece that has any."""
        found: dict[str, Field] = {}
        for cell in cells:
            *matchup, point = cell.spot
            others = (*matchup, *point[: self.place], *point[self.place + 1 :])
            if (piece := cell.labels[3 + self.place]) in self.pieces:
                found.setdefault(piece, {})[others] = cell
        return found


def swept_gear(plan: Plan) -> list[SweptGear]:
    slots = plan.system.fighter.slots
    return [
        SweptGear(
            axis.key,
            place,
            "ab".index(axis.scope),
            axis.path[0],
            slots[axis.path[0]],
            {label(point): point for point in axis.points if point and not is_none(point)},
            axis.member,
        )
        for place, axis in enumerate(plan.axes)
        if axis.scope in ("a", "b") and len(axis.path) == 1 and axis.path[0] in slots
    ]


def common(
    gear: SweptGear, variants: Sequence[Mapping[str, Field]], quiet: bool = False
) -> list[dict[str, list[Cell]]]:
    """The same pieces against the same field under every variant, or standings would not compare.

    Where the rules skip cells, the pieces that cannot meet the whole field are left out.
    """
    spots = [{spot for field in fields.values() for spot in field} for fields in variants]
    shared = set.intersection(*spots)
    kept = [
        piece
        for piece in gear.pieces
        if shared and all(shared <= set(fields.get(piece, ())) for fields in variants)
    ]
    if kept and not quiet and (left := [piece for piece in gear.pieces if piece not in kept]):
        names = ", ".join(left[:6]) + f" and {len(left) - 6} more" * (len(left) > 6)
        warnings.warn(f"left out, as they cannot meet the whole field: {names}", SimWarning, 3)
    return [
        {piece: [cell for spot, cell in fields[piece].items() if spot in shared] for piece in kept}
        for fields in variants
    ]
