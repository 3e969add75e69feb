"""A CSV, TSV or XLSX file as grids of text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sim import limits
from sim.errors import Problem, SimError
from sim.input.text import decoded, read_bytes

_SEPARATORS = ",;\t|"
_STRAY = {
    **dict.fromkeys([*range(9), *range(0x0E, 0x1C), 0x200B, 0x200E, 0x200F]),
    **dict.fromkeys((0x7F, 0xAD, 0x2060, 0xFEFF)),
    **{wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)},  # from an East Asian keyboard
}
# A joiner belongs inside an emoji or a Persian word; anywhere else it came with a paste.
_STRAY_JOINER = re.compile(r"(?<![^\x00-\u05ff])[\u200c\u200d]+|[\u200c\u200d]+(?![^\x00-\u05ff])")
_SAVE_AS = "Save it as XLSX or as CSV UTF-8."


class Line(NamedTuple):
    number: int  # the row that a spreadsheet shows it in
    cells: list[str]


class Grid(NamedTuple):
    """A worksheet, or one way of splitting a text file."""

    lines: list[Line]  # without the blank ones
    separator: str = ""  # none in a workbook
    title: str = ""
    fault: Problem | None = None  # why it cannot be used, should it be the right one
    text: str = ""  # all of a text file, which may hold stat blocks instead


def read_grids(path: Path, file: str, warn: Callable[[str], None]) -> list[Grid]:
    content = read_bytes(path, file)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise SimError(
            Problem(f"is an old .xls workbook, or has a password. {_SAVE_AS}", file=file)
        )
    if content.startswith(b"PK\x03\x04"):
        from sim.input.xlsx import read_workbook

        return read_workbook(content, file)
    return text_grids(decoded(content, file, warn), file)


def text_grids(text: str, file: str) -> list[Grid]:
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
        # Excel's own first line, which it does not show as a row.
        text = text[declared.end() :]
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.FILE_BYTES))
    # The headings choose among these. csv.Sniffer is misled by titles and by lists in cells.
    return [_split(text, mark, file) for mark in _SEPARATORS if mark == "," or mark in text]


def clean(cell: str) -> str:
    """A cell without stray or invisible spaces, and without a guard against being a formula."""
    cell = " ".join(_STRAY_JOINER.sub("", cell.translate(_STRAY)).split())
    return re.sub(r"""^'(?=[-+=@0-9])|^="(.*)"$""", r"\1", cell)


def too_long(file: str) -> Problem:
    size = f"{limits.SHEET_ROWS:,} rows and {limits.SHEET_COLUMNS:,} columns"
    return Problem(f"is past the limit of {size}. Split it.", file=file)


def _split(text: str, separator: str, file: str) -> Grid:
    lines: list[Line] = []
    fault, end = None, "\0end"
    # The mark is a row of its own, unless a quote is left open and swallows it.
    source = io.StringIO(f"{text}\n{end}")
    open_quote = 'a quotation mark (") is opened here and never closed. Close it, or remove it.'
    for number, cells in enumerate(
        csv.reader(source, delimiter=separator, skipinitialspace=True), 1
    ):
        if cells == [end]:
            break
        rows_inside = (
            cell.endswith(end)
            or ("\n" in cell and _holds_rows(cell, separator, lines[-1:] or [Line(0, cells)]))
            for cell in cells
        )
        if any(rows_inside):
            fault = Problem(open_quote, file=file, line=number)
            break
        if len(lines) > limits.SHEET_ROWS or len(cells) > limits.SHEET_COLUMNS:
            fault = too_long(file)
            break
        if any(cleaned := [clean(cell) for cell in cells]):
            lines.append(Line(number, cleaned))
    return Grid(lines, separator, fault=fault, text=text)


def _holds_rows(cell: str, separator: str, before: list[Line]) -> bool:
    """Whether a cell of several lines is really rows, run together by a stray quote."""
    width = len(before[0].cells)
    tight = len(re.findall(rf"{re.escape(separator)}(?! )", cell))
    return width > 1 and tight >= width - 1
