"""The columns that start every table, and those that averaging needs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sim.engine.tally import Array, Tally
from sim.scenario.cells import Cell, lacks_of

# What tells apart the rows that one cell has in a table.
WITHIN_CELL = {
    "armor": ("wearer", "armor"),
    "survival": ("round",),
    "damage": ("side", "per", "damage"),
    "members": ("side", "member", "fighter"),
    "actions": ("side", "fighter", "name", "kind"),
    "encounters": ("encounter", "foes"),
}


def frame(cells: Sequence[Cell], columns: Sequence[str], values: Mapping[str, Any]) -> pd.DataFrame:
    labels = {name: [cell.labels[place] for cell in cells] for place, name in enumerate(columns)}
    lacking = {
        at: "; ".join(f"{name}: {', '.join(lacks)}" for name, lacks in own.items())
        for at, own in lacks_of(cells).items()
    }
    if lacking:
        values = {**values, "weapons_only": [lacking.get(id(cell), "") for cell in cells]}
    return pd.DataFrame({**labels, **values, "_weight": [float(cell.weight) for cell in cells]})


def numbered(*sources: Array) -> list[Array]:
    """Sources as small numbers, the same in every run."""
    joined = pd.factorize(pd.concat(map(pd.Series, sources)))[0]
    return list(joined.reshape(len(sources), -1))


def sources_of(tallies: Sequence[Tally]) -> Array:
    return numbered(np.array(list(map(id, tallies))))[0]


def joined_notes(notes: Sequence[Sequence[str]]) -> list[str]:
    return ["; ".join(filter(None, own)) for own in notes]
