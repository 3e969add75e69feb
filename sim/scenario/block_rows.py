"""Pasted stat blocks as a sheet, with a row for each."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from sim import limits
from sim.input.blocks import GAMES, Block
from sim.input.cells import Kind
from sim.input.grid import Grid
from sim.input.rows import Row, Sheet
from sim.input.spelling import is_printable
from sim.systems.sheets import BlockReader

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
    sheet = Sheet(file, kinds, headings, ".", pasted=True)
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
        row.faults += [
            str(row.fault(column, f"is past the limit of {limits.CELL_LETTERS:,} letters."))
            for column, cell in row.cells.items()
            if len(cell) > limits.CELL_LETTERS
        ]
    return sheet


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
