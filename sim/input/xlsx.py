"""An XLSX workbook as grids of text."""

from __future__ import annotations

import io
import re
import unicodedata
import warnings
from datetime import date, time, timedelta
from typing import Any
from zipfile import ZipFile

from sim import limits
from sim.errors import Problem, SimError
from sim.input.cells import UNSAVED_FORMULA
from sim.input.grid import Grid, Line, clean, too_long

_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})"')
# A library that cannot calculate stores 0 for every formula, and leaves this request.
_UNCALCULATED = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")
_NOT_SCALING = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')  # in a number format
_NOT_SHOWN = re.compile(r"[_*].|\[[^\]]*\]")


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
            # openpyxl reports this flag as set even where the file does not have it.
            parts = (name for name in archive.namelist() if name.endswith("workbook.xml"))
            stale = any(_UNCALCULATED.search(archive.read(name)) for name in parts)
            return [
                _grid(sheet, written, archive, file, stale)
                for sheet, written in zip(values.worksheets, formulas.worksheets, strict=True)
                if sheet.sheet_state == "visible"
            ]
    except SimError:
        raise
    except Exception:  # openpyxl lets the errors of zip, XML and its own checks through
        fix = "is not an XLSX workbook, or is damaged. Save it again as XLSX or as CSV UTF-8."
        raise SimError(Problem(fix, file=file)) from None


def _grid(sheet: Any, formulas: Any, archive: ZipFile, file: str, stale: bool) -> Grid:
    from openpyxl.utils import range_boundaries

    sheet.reset_dimensions()  # other programs often state them wrongly
    formulas.reset_dimensions()
    rows: dict[int, list[str]] = {}
    raw: dict[int, list[str]] = {}
    arrays: dict[int, int] = {}  # by column, the last row that an array formula fills
    for number, (row, written) in enumerate(zip(sheet.rows, formulas.rows, strict=True), 1):
        cells = []
        for column, (cell, source) in enumerate(zip(row, written, strict=True), 1):
            if getattr(source.value, "t", "") == "array":  # only its first cell has the formula
                left, _, right, bottom = range_boundaries(source.value.ref)
                arrays |= dict.fromkeys(range(left or 1, (right or 0) + 1), bottom or 0)
            is_formula = source.data_type == "f" or number <= arrays.get(column, 0)
            cells.append(
                UNSAVED_FORMULA if is_formula and _is_unsaved(cell, stale) else _text(cell)
            )
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows[number], raw[number] = cells, [str(cell.value or "") for cell in row]
        if len(rows) > limits.SHEET_ROWS or len(cells) > limits.SHEET_COLUMNS or number > 2**20:
            raise SimError(too_long(file))
    _fill_merged(rows, archive.read(sheet._worksheet_path))
    return Grid([Line(n, cells, raw.get(n, ())) for n, cells in rows.items()], title=sheet.title)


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


def _is_unsaved(cell: Any, stale: bool) -> bool:
    if cell.value is None:
        return cell.data_type != "str"  # a formula that gave empty text is text with no value
    return stale and cell.value == 0 and cell.data_type == "n"


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, time | timedelta):
        return str(value)
    if isinstance(value, int | float):
        form = (cell.number_format or "").partition(";")[0]
        if "%" in _NOT_SHOWN.sub("", form):
            return f"{value * (100 if '%' in _NOT_SCALING.sub('', form) else 1):.12g}%"
        # Never three decimals, which could be taken for a group of thousands.
        return re.sub(r"(\.[0-9]{3})$", r"\g<1>0", f"{value:.12g}")
    # Excel writes a line break as _x000D_, and may write an emoji as two such halves.
    halves = unescape(str(value)).encode("utf-16", "surrogatepass")
    return clean(unicodedata.normalize("NFC", halves.decode("utf-16", "replace")))
