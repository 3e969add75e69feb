"""An XLSX workbook as grids of text."""

from __future__ import annotations

import io
import re
import warnings
from datetime import date, time, timedelta
from typing import Any
from zipfile import ZipFile

from sim import limits
from sim.errors import Problem, SimError
from sim.input.cells import UNSAVED_FORMULA
from sim.input.sheets import Grid, Line, clean, too_long

_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})"')


def read_workbook(content: bytes, file: str) -> list[Grid]:
    try:
        import openpyxl
    except ImportError:
        fix = 'Run pip install "armor-sim[spreadsheets]", or save it as CSV UTF-8.'
        raise SimError(Problem(f"reading XLSX needs openpyxl. {fix}", file=file)) from None
    try:
        with ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions that openpyxl drops
            if sum(entry.file_size for entry in archive.infolist()) > limits.WORKBOOK_BYTES:
                size = f"{limits.WORKBOOK_BYTES // 10**6} MB"
                raise SimError(Problem(f"unpacks past the limit of {size}. Split it.", file=file))
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=saved)
                for saved in (True, False)
            )
            return [
                _grid(sheet, written, archive, file)
                for sheet, written in zip(values.worksheets, formulas.worksheets, strict=True)
                if sheet.sheet_state == "visible"
            ]
    except SimError:
        raise
    except Exception:  # openpyxl lets the errors of zip, XML and its own checks through
        fix = "is not an XLSX workbook, or is damaged. Save it again as XLSX or as CSV UTF-8."
        raise SimError(Problem(fix, file=file)) from None


def _grid(sheet: Any, formulas: Any, archive: ZipFile, file: str) -> Grid:
    sheet.reset_dimensions()  # other programs often state them wrongly
    formulas.reset_dimensions()
    rows: dict[int, list[str]] = {}
    for number, (row, written) in enumerate(zip(sheet.rows, formulas.rows, strict=True), 1):
        cells = [_text(cell, source) for cell, source in zip(row, written, strict=True)]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows[number] = cells
        if len(rows) > limits.SHEET_ROWS or len(cells) > limits.SHEET_COLUMNS or number > 2**20:
            raise SimError(too_long(file))
    _fill_merged(rows, archive.read(sheet._worksheet_path))
    return Grid([Line(*row) for row in rows.items()], title=sheet.title)


def _fill_merged(rows: dict[int, list[str]], xml: bytes) -> None:
    """A cell merged down several rows belongs to each of them."""
    from openpyxl.utils import column_index_from_string

    for letters, first, last in _MERGE.findall(xml)[: limits.SHEET_ROWS]:
        column, top = column_index_from_string(letters.decode()) - 1, rows.get(int(first), [])
        for number in range(int(first) + 1, int(last) + 1):
            if number not in rows or column >= len(top):
                break
            rows[number] += [""] * (column + 1 - len(rows[number]))
            rows[number][column] = top[column]


def _text(cell: Any, source: Any) -> str:
    value = cell.value
    if value is None:
        # A formula that gave empty text is saved as text with no value.
        return UNSAVED_FORMULA if source.data_type == "f" and cell.data_type != "str" else ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, time | timedelta):
        return str(value)
    if isinstance(value, int | float):
        if "%" in (cell.number_format or ""):
            return f"{value * 100:.12g}%"
        # Never three decimals, which could be taken for a group of thousands.
        return re.sub(r"(\.[0-9]{3})$", r"\g<1>0", f"{value:.12g}")
    return clean(str(value))
