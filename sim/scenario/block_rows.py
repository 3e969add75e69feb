"""Pasted stat blocks, or the creatures of a JSON file, as a sheet, with a row for each."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence

from sim import limits
from sim.errors import Problem, SimError
from sim.input.blocks import GAMES, Block, find_blocks
from sim.input.cells import Kind
from sim.input.grid import Grid, clean
from sim.input.headings import Headings
from sim.input.paste import Line
from sim.input.records import read_records
from sim.input.rows import Row, Sheet
from sim.input.spelling import is_printable
from sim.input.text import plain_text
from sim.systems.sheets import BlockReader, RecordReader

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")  # JSON can spell them
_UNNAMED = "pasted creature"


def read_blocks(
    blocks: Sequence[Block],
    reader: BlockReader | None,
    kinds: Mapping[str, Kind],
    system: str,
    file: str,
) -> Sheet:
    labels = reader.labels.labels if reader else {}
    headings = {column: label.title for column, label in labels.items()}
    sheet = Sheet(file, kinds, headings, ".", pasted=True, unit="line")
    for block in blocks:
        named = block.name and is_printable(block.name)
        row = Row(sheet, block.lines[0].number, block.name if named else _UNNAMED, {})
        sheet.rows.append(row)
        if not reader or block.game not in ("", reader.game):
            row.faults.append(_wrong_game(block.game, system))
            continue
        if not named:
            row.guesses.append("no name stands above it")
        reader.read(block, row)
        _refuse_long_cells(row)
    return sheet


def blocks_in(grid: Grid, column: int, headings: Headings) -> list[Block]:
    """A sheet's whole stat blocks, each placed at its row, and called what its row calls it."""
    header = headings.best([grid])
    named = header.columns.index("name") if header and header.score else None
    lines = grid.lines[header.place + 1 :] if header and header.score else grid.lines
    blocks = []
    for line in lines:
        cell = line.written[column] if column < len(line.written) else ""
        name = (
            line.cells[named]
            if named is not None and named != column and line.cells[named:]
            else ""
        )
        found = find_blocks(plain_text(cell))
        if not found and (name or line is not lines[0]):  # it is then skipped by name
            found = [Block("", [Line(0, line.cells[column] if cell else "")])]
        for block in found:
            own = [Line(line.number, one.text) for one in block.lines]
            blocks.append(Block(name if name and not found[1:] else block.name, own))
    return blocks


def read_bestiary(
    text: str, reader: RecordReader | None, kinds: Mapping[str, Kind], system: str, file: str
) -> Sheet:
    if reader is None:
        why = f"is JSON, which is read only as a roster of 5e, and the system is {system}."
        raise SimError(Problem(f"{why} {_use('5e')}", file=file))
    sheet, known = Sheet(file, kinds, {"ac": "ac"}, ".", pasted=True, unit="creature"), False
    for place, record in enumerate(read_records(text, file), 1):
        sheet.rows.append(row := Row(sheet, place, "", {}))
        record = record if isinstance(record, Mapping) else {}
        try:
            cells = reader.read(record)
            row.faults += ["is in no shape that is known."] * (cells is None)
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as fault:
            cells = {}
            what = (
                f"has no field {fault}"
                if isinstance(fault, KeyError)
                else "has a field of the wrong kind"
            )
            row.faults.append(f"{what}. Export it again.")
        known |= cells is not None
        row.cells = {k: _tidy(v) for k, v in (cells or {}).items() if v is not None and v != ""}
        inner = record["fields"] if isinstance(record.get("fields"), Mapping) else record
        name = clean(row.take("name") or str(inner.get("name") or inner.get("Name") or ""))
        row.name = name if name and len(name) <= 190 and is_printable(name) else _UNNAMED
        _refuse_long_cells(row)
    if not known:
        why = f"has no creature in a shape that is known. These are: {reader.shapes}."
        raise SimError(Problem(why, file=file))
    return sheet


def _tidy(field: object) -> str:
    return unicodedata.normalize("NFKC", _UNPRINTABLE.sub("", str(field))).replace("⁄", "/")


def _refuse_long_cells(row: Row) -> None:
    row.faults += [
        str(row.fault(column, f"is past the limit of {limits.CELL_LETTERS:,} letters."))
        for column, cell in row.cells.items()
        if len(cell) > limits.CELL_LETTERS
    ]


def note_5e_wording(sheet: Sheet, grids: Sequence[Grid], system: str) -> None:
    """For a sheet that another edition's reader is about to make little of."""
    cells = (cell for grid in grids for line in grid.lines[:50] for cell in line.cells)
    if any(re.search(r"(?i)(weapon attack|attack roll): ?[+-]", cell) for cell in cells):
        sheet.notes.append(f"has attacks in 5e's wording, and the system is {system}. {_use('5e')}")


def _use(game: str) -> str:
    return f'Use system = "{game}" (--system {game}).'


def _wrong_game(game: str, system: str) -> str:
    if game in GAMES:
        return (
            f"is a {GAMES[game]} stat block, and the system is {system}. Its numbers mean "
            f"something else there. {_use(game)}"
        )
    what = f"is a stat block of {game}, which" if game else f"is a stat block, which {system}"
    fix = "Write its numbers as a fighter's keys; see `sim list keys`."
    return f"{what} {'cannot be' if game else 'does not'} read. {fix}"
