"""The parts that findings are made of."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sim.plots._cells import Cells
from sim.plots._words import plain
from sim.stats.display import figure, is_share

Row = Mapping[Any, Any]


class Finding(NamedTuple):
    text: str
    details: Sequence[str] = ()


def quoted(name: Any) -> str:
    return f"“{plain(name)}”"


def amount(row: Row, stat: str) -> str:
    """A figure with its margin. Its sentence, not a sign, says if the round limit cut it short."""
    return re.sub(r" ±0\.0+$", "", figure(row, stat).strip("*≥~"))


def change(row: Row, stat: str) -> str:
    """The size of a difference, with its margin and unit."""
    times, digits, unit = (100, 1, "percentage points") if is_share(stat) else (1, 2, "rounds")
    size, half = abs(row[stat]) * times, (row[f"{stat}_high"] - row[f"{stat}_low"]) / 2 * times
    if round(size, digits) == 0:
        return f"less than {0.1**digits:.{digits}f} {unit}"
    return f"{size:.{digits}f}{f' ±{half:.{digits}f}' * bool(round(half, digits) > 0)} {unit}"


def side_name(cells: Cells, side: str) -> str:
    """The fighter's name if it tells the sides apart, and else "A" or "B"."""
    own, other = cells.values(side), cells.values("b" if side == "a" else "a")
    return f"{plain(own[0])} ({side.upper()})" if len(own) == 1 and own != other else side.upper()


def cell_name(cells: Cells, row: Row) -> str:
    """What sets one row apart from the others, its variant aside."""
    varying = cells.varying()
    parts = [f"{key} = {plain(row[key])}" for key in varying if key not in ("a", "b")]
    if {"a", "b"} & set(varying) or not parts:
        parts.insert(0, f"{plain(row['a'])} against {plain(row['b'])}")
    return ", ".join(parts)


def under(cells: Cells, variant: str) -> str:
    """The start of a line about one variant."""
    return f"Under {quoted(variant)}, " if len(cells.facts["variants"]) > 1 else ""


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
