"""A sheet as rows of clean text, whatever file it came from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from sim import limits
from sim.errors import Problem

_STRAY = {
    **dict.fromkeys([*range(9), *range(0x0E, 0x1C), 0x200B, 0x200E, 0x200F]),
    **dict.fromkeys((0x7F, 0xAD, 0x2060, 0xFEFF)),
    **{wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)},  # from an East Asian keyboard
}
# A joiner belongs inside an emoji or a Persian word; anywhere else it came with a paste.
_STRAY_JOINER = re.compile(r"(?<![^\x00-\u05ff])[\u200c\u200d]+|[\u200c\u200d]+(?![^\x00-\u05ff])")


class Line(NamedTuple):
    number: int  # the row that a spreadsheet shows it in
    cells: list[str]
    written: Sequence[str] = ()  # the same with their line ends, which a stat block needs


class Grid(NamedTuple):
    """A worksheet, or one way of splitting a text file."""

    lines: list[Line]  # without the blank ones
    separator: str = ""  # none in a workbook
    title: str = ""
    fault: Problem | None = None  # why it cannot be used, should it be the right one
    text: str = ""  # all of a text file, which may hold stat blocks instead


def clean(cell: str) -> str:
    """A cell without stray or invisible spaces, and without a guard against being a formula."""
    cell = " ".join(_STRAY_JOINER.sub("", cell.translate(_STRAY)).split())
    return re.sub(r"""^'(?=[-+=@0-9])|^="(.*)"$""", r"\1", cell)


def holds_block(cell: str) -> bool:
    """Whether one cell has a whole stat block."""
    labels = (r"ac|armou?r class", r"hp|hit points|hit dice")
    return len(cell) > 40 and all(
        re.search(rf"(?i)\b({label})\W{{1,6}}\d", cell) for label in labels
    )


def too_long(file: str) -> Problem:
    size = f"{limits.SHEET_ROWS:,} rows and {limits.SHEET_COLUMNS:,} columns"
    return Problem(f"is past the limit of {size}. Split it.", file=file)
