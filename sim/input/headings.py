"""Finding the headings in a file, and the rows under them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sim import limits
from sim.errors import Problem, SimError
from sim.input.cells import UNSAVED_FORMULA, Kind, decimal_mark, is_blank, spoiled
from sim.input.grid import Grid, Line
from sim.input.rows import Row, Sheet
from sim.input.spelling import is_printable, quoted, tidy_key

_NAME_HEADINGS = (
    "name, monster name, creature name, weapon name, armor name, item name, nazwa, imię, имя, "
    "название, monster, creature, fighter, character, npc, item"
)
_IDLE_HEADINGS = "note, notes, comment, comments, description, source, page, id"
_SUMS = ("total", "totals", "grand total", "sum", "average", "razem", "suma", "итого", "всего")
_LABEL = re.compile(r"[^\W\d][\w /()-]*[\w).]")
_TITLE_ROWS = 50  # the most that may come before the headings


class Header(NamedTuple):
    grid: Grid
    place: int
    columns: list[str | None]  # what each heading stands for

    @property
    def score(self) -> int:
        return len(set(self.columns) - {None}) * ("name" in self.columns)


class _Cell(NamedTuple):
    heading: str
    written: str
    text: str  # without its label


def squeezed(heading: str) -> str:
    """A heading as bare letters, without a unit that is ours anyway."""
    heading = re.sub(r"\((feet|ft\.?|gp|total|average|avg\.?)\)", "", heading.casefold())
    return re.sub(r"[\W_]+", "", heading).replace("armour", "armor")


class Headings:
    """The headings that one kind of sheet may have."""

    def __init__(
        self,
        kinds: Mapping[str, Kind],
        columns: Mapping[str, str],
        lists: Collection[str],
        idle: str,
        noun: str,
    ) -> None:
        """`kinds` has the keys, the most needed first; `columns` has further headings."""
        self.kinds, self.noun = kinds, noun
        self.lists = {*lists, *(key for key, kind in kinds.items() if kind == "list")}
        self._keys = {squeezed(key): key for key in kinds}
        self.known = {
            squeezed(heading): column
            for column, headings in columns.items()
            for heading in (column, *headings.split(","))
            if heading
        }
        self.known |= self._keys
        self.known.pop("name", None)
        self.idle = {squeezed(heading) for heading in f"{_IDLE_HEADINGS}, {idle}".split(",")}
        self._names = [squeezed(heading) for heading in (*_NAME_HEADINGS.split(","), noun)]

    def best(self, grids: Sequence[Grid]) -> Header | None:
        found = (
            Header(grid, place, self._columns(line.cells))
            for grid in grids
            for place, line in enumerate(grid.lines[:_TITLE_ROWS])
        )
        return max(found, key=lambda header: header.score, default=None)

    def unlabelled(self, cell: str, column: str, heading: str) -> str:
        """A cell without its own column's label: "Speed 30 ft." is "30 ft."."""
        is_name = column == "name" or self.kinds.get(column) == "text"
        for gap in reversed(
            [*re.finditer(r" ?: ?| (?:to )?|(?<=[^\W\d])(?=[+−–-][0-9])", cell[:40])]
        ):
            label, rest = cell[: gap.start()], cell[gap.end() :]
            word = squeezed(label)
            own = word == squeezed(heading) or self.known.get(word) == column
            # A name may well start with its heading, as "Monster Hunter" does.
            if own and rest and _LABEL.fullmatch(label) and (":" in gap[0] or not is_name):
                return rest
        return cell

    def _columns(self, cells: list[str]) -> list[str | None]:
        bare = [squeezed(cell[:100]) for cell in cells]
        columns = [
            self._dotted(cell) or self.known.get(word)
            for cell, word in zip(cells, bare, strict=True)
        ]
        if name := next((name for name in self._names if name in bare), None):
            columns = ["name" if w == name else c for w, c in zip(bare, columns, strict=True)]
        return columns

    def _dotted(self, heading: str) -> str | None:
        """A key inside a key, such as weapon.damage."""
        if not re.fullmatch(r"[\w ]+(\.\w[\w ]*){1,3}", heading) or squeezed(heading) in self.known:
            return None
        head, *inner = heading.split(".")
        key = self._keys.get(squeezed(head))
        return key and ".".join((key, *map(tidy_key, inner)))


def read_sheet(grids: Sequence[Grid], headings: Headings, file: str) -> Sheet:
    header = headings.best(grids)
    if header is None or header.score < 2:
        raise SimError(_no_headings(grids, headings, file))
    grid = header.grid
    if grid.fault:
        raise SimError(grid.fault)
    top, body = grid.lines[header.place], grid.lines[header.place + 1 :]
    sheet = Sheet(
        file,
        headings.kinds,
        {column: text for column, text in zip(header.columns, top.cells, strict=True) if column},
        decimal_mark((cell for line in body for cell in line.cells), grid.separator),
        grid.title,
        [other.title for other in grids if other.title and other.lines],
    )
    filled = {place for line in body for place, cell in enumerate(line.cells) if cell}
    sheet.unused = [
        top.cells[place] or f"column {place + 1}, which has no heading"
        for place, column in enumerate(header.columns)
        if column is None and place in filled
    ]
    if not grid.separator:
        sheet.unused += [
            f"column {place + 1}, which has no heading"
            for place in sorted(filled)
            if place >= len(top.cells)
        ]
    for line in grid.lines[: header.place]:
        if sum(map(bool, line.cells)) >= max(header.score, 3):
            sheet.notes.append(f"row {line.number} is above the headings, and is not read.")
    usual = max(Counter(len(line.cells) for line in (top, *body)).items(), key=lambda n: n[1])[0]
    for line in body:
        if [*filter(None, line.cells)] != [*filter(None, top.cells)]:  # headings may be repeated
            sheet.rows.append(_row(sheet, headings, header, line, usual))
    if not sheet.rows:
        raise SimError(Problem("has no rows under its headings. Add one.", "", file, top.number))
    return sheet


def _row(sheet: Sheet, headings: Headings, header: Header, line: Line, usual: int) -> Row:
    row, width = Row(sheet, line.number, "", {}), len(header.columns)
    top, separator = header.grid.lines[header.place].cells, header.grid.separator
    given: dict[str, dict[str, _Cell]] = {}  # each column's different cells
    for column, heading, written in zip(header.columns, top, line.cells, strict=False):
        if column is None or not written:
            continue
        cell = headings.unlabelled(written, column, heading)
        if is_blank(cell) and (column != "name" or cell == "NULL"):
            continue
        if len(cell) > limits.CELL_LETTERS:
            row.faults.append(f"{heading}: is past the limit of {limits.CELL_LETTERS:,} letters.")
        elif (column != "name" or cell == UNSAVED_FORMULA) and (why := spoiled(cell)):
            row.faults.append(f"{heading}: {why}")
        else:
            given.setdefault(column, {}).setdefault(cell.casefold(), _Cell(heading, written, cell))
    for column, different in given.items():
        cells = [*different.values()]
        if column in headings.lists:
            cells = [one for word, one in different.items() if word != "none"] or cells
        elif cells[1:]:
            both = " but ".join(f"{one.heading} is {quoted(one.text)}" for one in cells)
            row.faults.append(f"{both}. These columns mean the same: keep one of them.")
        row.cells[column] = "; ".join(one.text for one in cells)
        if any(one.text != one.written for one in cells):
            row.labelled[column] = "; ".join(one.written for one in cells)
    row.name = row.take("name")
    count = f"has {len(line.cells)} cells under {width} headings"
    if separator and (any(line.cells[width:]) or len(line.cells) > max(width, usual)):
        row.faults = [f"{count}. Put quotes around any cell with {quoted(separator)} in it."]
    elif not row.name:
        row.faults = row.faults or ["has no name. Give it one."]
    elif row.name.casefold().rstrip(":") in _SUMS:
        row.faults = ["looks like a row of totals. Rename it if it is not."]
    elif not row.cells and not row.faults:
        row.faults = ["has nothing but a name."]
    elif len(row.name) > 190 or not is_printable(row.name):
        row.faults = ["a name is 1 to 190 printable characters. Rename it."]
    elif separator and any(header.columns[len(line.cells) : usual]):
        row.guesses.append("its row is shorter than the others; the last cells are taken as blank")
    return row


def _no_headings(grids: Sequence[Grid], headings: Headings, file: str) -> Problem:
    if fault := next((grid.fault for grid in grids if grid.fault), None):
        return fault
    if not any(grid.lines for grid in grids):
        return Problem("is empty. Add a row of headings, and rows under it.", file=file)
    example = ", ".join([key for key in headings.kinds if key != "name"][:3])
    return Problem(
        f'has no row of headings that can be read. It needs a column "name", and keys such as '
        f"{example}, parted by commas, semicolons or tabs."
        + " A stat block needs its Armor Class and hit points, like AC 15 and hp 30."
        * (headings.noun == "fighter" and not file.casefold().endswith((".csv", ".tsv", ".xlsx"))),
        file=file,
    )
