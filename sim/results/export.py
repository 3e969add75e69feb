"""Tables as CSV and JSON."""

from __future__ import annotations

import csv
import io
import json
import re
from math import isfinite
from pathlib import Path
from typing import Any

import pandas as pd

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

    columns = plain_columns(frame)
    for name, values in columns.items():
        if frame[name].dtype.kind == "f":
            # Most cells of a sweep repeat another's numbers, and printing a float is slow.
            printed = {value: "" if value is None else repr(value) for value in set(values)}
            columns[name] = list(map(printed.__getitem__, values))
        elif frame[name].dtype.kind not in "iub":
            texts = {value: as_text(value) for value in set(values) if isinstance(value, str)}
            columns[name] = [texts.get(value, value) for value in values]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(as_text, columns))
    writer.writerows(zip(*columns.values(), strict=True))
    return text.getvalue()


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
