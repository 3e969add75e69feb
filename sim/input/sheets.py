"""A CSV, TSV or XLSX file as grids of text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable
from pathlib import Path

from sim import limits
from sim.errors import Problem, SimError
from sim.input.grid import Grid, Line, clean, holds_block, too_long
from sim.input.records import is_json
from sim.input.text import decoded, read_bytes

_SEPARATORS = ",;\t|"
_SAVE_AS = "Save it as XLSX or as CSV UTF-8."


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
    if is_json(text, file):
        return [Grid([], text=text)]
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
        # Excel's own first line, which it does not show as a row.
        text = text[declared.end() :]
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.FILE_BYTES))
    # The headings choose among these. csv.Sniffer is misled by titles and by lists in cells.
    return [_split(text, mark, file) for mark in _SEPARATORS if mark == "," or mark in text]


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
            lines.append(Line(number, cleaned, cells))
    return Grid(lines, separator, fault=fault, text=text)


def _holds_rows(cell: str, separator: str, before: list[Line]) -> bool:
    """Whether a cell of several lines is really rows, run together by a stray quote."""
    width = len(before[0].cells)
    tight = len(re.findall(rf"{re.escape(separator)}(?! )", cell))
    return width > 1 and tight >= width - 1 and not holds_block(cell)
