"""Tables as CSV and JSON."""

from __future__ import annotations

import csv
import io
import json
import re
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pydantic_core

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_MAGIC_ITEM = re.compile(r"\+\d+ [\w ]+(-\w+)?")


def plain_columns(frame: pd.DataFrame) -> dict[str, list[Any]]:
    """Each column as Python values, with None for an empty one."""
    return {
        str(name): column.astype(object).where(column.notna(), None).tolist()
        if column.hasnans
        else column.tolist()
        for name, column in frame.items()
    }


def to_csv(frame: pd.DataFrame, for_spreadsheet: bool = False) -> str:
    """At full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe.

    "+1 longsword" can run nothing, so it is left as it is for programs to match, unless the file is
    `for_spreadsheet`, where it would show as an error.
    """

    def as_text(value: Any) -> Any:
        if isinstance(value, str) and _FORMULA.match(value):
            return value if not for_spreadsheet and _MAGIC_ITEM.fullmatch(value) else f"'{value}"
        return value

    def field(value: Any) -> str:
        if isinstance(value, list):  # as a scenario would have it
            value = json.dumps(value, ensure_ascii=False)
        if value is None or isinstance(value, int | float):
            return "" if value is None else str(value)
        line = io.StringIO()
        csv.writer(line).writerow([as_text(value), ""])
        return line.getvalue().removesuffix(",\r\n")

    # Most cells of a sweep repeat another's numbers, and printing a float is slow.
    columns = []
    for name, column in frame.items():
        if column.dtype == object:  # its 1, 1.0 and True are not alike
            values = plain_columns(column.to_frame())[str(name)]
            texts = {value: field(value) for value in values if isinstance(value, str)}
            fields = [texts[value] if isinstance(value, str) else field(value) for value in values]
        else:
            places, distinct = column.factorize()
            is_float = column.dtype.kind == "f"
            printed = _reprs(np.asarray(distinct)) if is_float else map(field, distinct.tolist())
            fields = np.array([*printed, ""], object)[places].tolist()
        columns.append([field(name), *fields])
    return "\n".join([*(",".join(row) or '""' for row in zip(*columns, strict=True)), ""])


def _reprs(floats: Any) -> list[str]:
    """Pydantic prints them five times as fast as Python, and alike unless they need an exponent."""
    found = pydantic_core.to_json(floats.tolist())[1:-1].decode().split(",")[: len(floats)]
    for at in np.flatnonzero((floats != 0) & (abs(floats) < 1e-4) | (abs(floats) >= 1e15)):
        found[at] = repr(float(floats[at]))
    return found


def to_json(frame: pd.DataFrame) -> str:
    """A list of row objects. JSON has no infinity: that is null, and the row's notes say so."""
    columns = plain_columns(frame)
    rows = (
        json.dumps(
            {
                n: None if isinstance(v, float) and not isfinite(v) else v
                for n, v in zip(columns, row, strict=True)
            }
        )
        for row in zip(*columns.values(), strict=True)
    )
    return "[\n" + ",\n".join(rows) + "\n]\n"


def write_csv(frame: pd.DataFrame, file: Path) -> None:
    """A file for a spreadsheet to open."""
    text = to_csv(frame, for_spreadsheet=True)
    # Without the mark, Excel reads Polish and Russian names in the local code page.
    file.write_bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig"))
