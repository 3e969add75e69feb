"""A sheet's rows: cells by column, and the keys that they give."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sim.input.cells import Kind, read_number, typed
from sim.input.spelling import quoted, tidy_key
from sim.input.toml import deepened


@dataclass
class Sheet:
    file: str
    kinds: Mapping[str, Kind]  # of the keys that a column may be
    headings: dict[str, str]  # each column that was recognised, and its heading as written
    decimal: str
    title: str = ""  # of the worksheet
    worksheets: list[str] = field(default_factory=list)  # all that the workbook has
    rows: list[Row] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)  # the other headings
    notes: list[str] = field(default_factory=list)  # about the sheet as a whole
    memo: dict[str, Any] = field(default_factory=dict)  # what a layout has worked out about it
    pasted: bool = False  # its rows are stat blocks, numbered by their first lines
    unit: str = "row"  # what its rows are numbered by


@dataclass
class Row:
    sheet: Sheet = field(repr=False)
    number: int
    name: str
    cells: dict[str, str]  # by column, without the blank ones
    faults: list[str] = field(default_factory=list)  # why it cannot be read
    guesses: list[str] = field(default_factory=list)
    labelled: dict[str, str] = field(default_factory=dict)  # cells as written, that lost a label
    lines: dict[str, int] = field(default_factory=dict)  # where a stat block has each column

    def line_of(self, note: str) -> int:
        """The line that a note is about, if it starts with a column or its heading."""
        about, headings = note.removeprefix("skipped: ").partition(":")[0], self.sheet.headings
        lines = (line for name, line in self.lines.items() if about in (name, headings.get(name)))
        return next(lines, self.number)

    def take(self, column: str) -> str:
        """A cell's text, which `keys` will then leave alone."""
        return self.cells.pop(column, "")

    def fault(self, column: str, why: object) -> ValueError:
        return ValueError(f"{self.sheet.headings.get(column, column)}: {why}")

    def number_in(self, column: str, text: str) -> int | float:
        try:
            number = read_number(text, self.sheet.decimal)
        except ValueError as fault:
            raise self.fault(column, fault) from None
        if number is None or abs(number) > 1e9:
            raise self.fault(
                column, f"cannot read {quoted(text)} as a number. Write only a number."
            )
        return number

    def whole_in(self, column: str, text: str) -> int:
        if not isinstance(number := self.number_in(column, text), int):
            raise self.fault(column, f"{quoted(text)} is not a whole number. Write one.")
        return number

    def keys(self) -> dict[str, Any]:
        """The cells whose columns are keys, as a scenario would write them."""
        kinds = self.sheet.kinds
        keys: dict[str, Any] = {}
        faults = []
        for column in sorted(self.cells, key=lambda column: "." in column):
            if (path := column.split("."))[0] in kinds:
                cell = self.cells[column]
                if kinds.get(column) == "count" and re.fullmatch("[0-9]+ ?%", cell):
                    self.guesses.append(f"{self.fault(column, quoted(cell))} is read without its %")
                    cell = cell.rstrip("% ")
                try:
                    value = typed(cell, kinds.get(column), self.sheet.decimal)
                    keys = deepened(keys, path, _tidied(value))
                except ValueError as fault:
                    faults.append(str(self.fault(column, fault)))
        if faults:
            raise ValueError(" ".join(faults))
        return keys


def _tidied(value: Any, depth: int = 0) -> Any:
    if depth > 5:
        raise ValueError("is nested too deeply. Flatten it.")
    if isinstance(value, Mapping):
        return {tidy_key(name): _tidied(inner, depth + 1) for name, inner in value.items()}
    return [_tidied(inner, depth + 1) for inner in value] if isinstance(value, list) else value
