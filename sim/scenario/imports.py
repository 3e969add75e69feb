"""Sheets turned into a scenario's tables, each row checked as if it had been written there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from sim.errors import Problem, SimError
from sim.input import toml
from sim.input.blocks import block_column, find_blocks
from sim.input.grid import Grid
from sim.input.headings import Headings, read_sheet
from sim.input.notices import by_row, unused_columns
from sim.input.records import is_json
from sim.input.rows import Row, Sheet
from sim.input.toml import dotted
from sim.scenario.block_rows import blocks_in, note_5e_wording, read_bestiary, read_blocks
from sim.scenario.fighters import Fighters
from sim.scenario.problems import Problems
from sim.scenario.sheet_columns import FIGHTERS, cell_kinds, fitting, key_names
from sim.scenario.sheet_rows import Entry, number_twins, read_entry
from sim.scenario.variants import check_item
from sim.systems.base import Impossible, System
from sim.systems.keys.armory import Armory
from sim.systems.keys.model import Keys, Raw, shown
from sim.systems.sheets import SheetReader


class Imports:
    """Every sheet of one scenario. `written` is what the scenario itself has, by section."""

    def __init__(self, system: System, written: Mapping[str, Mapping[str, Raw]]) -> None:
        self.system, self._written = system, written
        self._readers = system.layouts() if system.layouts else {}
        self._sheets: list[tuple[str, Sheet]] = []
        self.entries: list[Entry] = []

    def _model(self, section: str) -> type[Keys]:
        return self.system.fighter if section == FIGHTERS else self.system.shelves[section].item

    def _headings(self, section: str) -> Headings:
        reader, noun = self._readers.get(section, SheetReader()), section.removesuffix("s")
        return Headings(
            cell_kinds(self._model(section)), reader.columns, reader.lists, reader.idle, noun
        )

    def kinds(self, grids: Sequence[Grid]) -> list[str]:
        """The sections that a file's headings fit: fighters, or one kind of gear or more."""
        sections = (FIGHTERS, *self.system.shelves)
        headers = {section: self._headings(section).best(grids) for section in sections}
        return fitting({s: h for s, h in headers.items() if h and h.score > 1}, self.system)

    def add(self, section: str, grids: Sequence[Grid], file: str) -> None:
        headings = self._headings(section)
        header = headings.best(grids)
        layout = self._readers.get(section, SheetReader())
        reader, text = layout.blocks, grids[0].text if grids else ""
        headless = section == FIGHTERS and not (header and header.score > 1)
        given = {*header.columns} if header and header.score else set()
        if is_json(text, file):
            sheet = read_bestiary(text, layout.records, headings.kinds, self.system.name, file)
        elif (
            section == FIGHTERS
            and not given & {"extends", "class", "actions", "attacks", "melee", "full_attack"}
            and (column := block_column(grids, file))
        ):
            blocks = blocks_in(*column, headings)
            sheet = read_blocks(blocks, reader, headings.kinds, self.system.name, file)
        elif blocks := find_blocks(text, file) if headless else []:
            sheet = read_blocks(blocks, reader, headings.kinds, self.system.name, file)
        else:
            sheet = read_sheet(grids, headings, file)
            if reader and reader.game != "5e":
                note_5e_wording(sheet, grids, self.system.name)
        self._sheets.append((section, sheet))

    def read(self) -> None:
        """Read the rows of every sheet, gear first, since fighters may carry it."""
        for wanted in (*self.system.shelves, FIGHTERS):
            armory, reader = self._armory(), self._readers.get(wanted, SheetReader())
            rows = (row for kind, sheet in self._sheets if kind == wanted for row in sheet.rows)
            order = key_names(self._model(wanted))
            entries = [read_entry(wanted, row, reader, armory, order) for row in rows]
            number_twins([entry for entry in entries if entry.name and not entry.other_kind])
            if wanted == FIGHTERS and "guessed" in self.system.fighter.model_fields:
                for entry in entries:  # as a key, the guesses reach reports and saved results
                    if guesses := [*entry.keys.get("guessed", ()), *entry.row.guesses]:
                        entry.keys["guessed"] = guesses
            self.entries += entries
            # A row that extends a skipped one goes too, so this repeats until none is skipped.
            while self._check(wanted, entries) and any("extends" in e.keys for e in entries):
                pass
        for file in dict.fromkeys(sheet.file for _, sheet in self._sheets):
            entries = [entry for entry in self.entries if entry.row.sheet.file == file]
            if all(entry.skipped for entry in entries):
                what = "stat block" if entries[0].row.sheet.pasted else "row"
                raise SimError(
                    Problem(f"has no {what} that can be used.", file=file),
                    *by_row(file, [(entry.row, [entry.skipped]) for entry in entries]),
                    *self._about(file, everything=True),
                )

    def tables(self, section: str) -> dict[str, Raw]:
        return {e.name: e.keys for e in self.entries if e.section == section and not e.skipped}

    def skipped(self, section: str) -> dict[str, str]:
        """For each row that was meant as one of these but cannot be used, where it is and why."""
        return {
            entry.name: f"{entry.place}, which was skipped: {entry.skipped}"
            for entry in self.entries
            if entry.section == section and entry.skipped and entry.name and not entry.other_kind
        }

    def _armory(self) -> Armory:
        shelves = self.system.shelves
        own = {shelf: {**self._written.get(shelf, {}), **self.tables(shelf)} for shelf in shelves}
        return Armory(shelves, own, refused={shelf: self.skipped(shelf) for shelf in shelves})

    def _check(self, section: str, entries: list[Entry]) -> bool:
        """Skip the rows that make no valid fighter or item. True if there were any."""
        armory, trial = self._armory(), Problems("")
        fighters = {**self._written.get(FIGHTERS, {}), **self.tables(FIGHTERS)}
        known = Fighters(self.system, fighters, (), armory, trial, self.skipped(FIGHTERS))
        tried = [entry for entry in entries if not entry.skipped]
        for entry in tried:
            trial.errors.clear()
            try:
                if section != FIGHTERS:
                    check_item(armory, section, entry.name, (section, entry.name), trial)
                elif ready := known.ready(entry.name):
                    entry.remarks = ready.fighter.remarks()
            except Impossible as fault:
                trial.add((section, entry.name, fault.key), str(fault))
            except SimError:
                pass  # too many mistakes to collect
            own = dotted((section, entry.name))
            entry.skipped = " ".join(
                str(problem._replace(key=problem.key.removeprefix(own).lstrip(".")))
                for problem in trial.errors[:10]
            )
        return any(entry.skipped for entry in tried)

    def notices(self, matters: Callable[[Entry], bool] | None = None) -> Iterator[Problem]:
        """Every skipped row, and the guesses about the rows that matter, or about all of them."""
        for file in dict.fromkeys(sheet.file for _, sheet in self._sheets):
            entries = [entry for entry in self.entries if entry.row.sheet.file == file]
            yield from self._about(file, everything=matters is None)
            kept = [e for e in entries if not e.skipped and (matters is None or matters(e))]
            yield from by_row(file, [(e.row, [*e.row.guesses, *e.remarks]) for e in kept])
            yield from by_row(file, [(row, [f"skipped: {why}"]) for row, why in _skips(entries)])

    def as_toml(self) -> str:
        """The rows as a scenario's tables, each with the remarks that its keys do not hold."""
        blocks = []
        for entry in self.entries:
            if not entry.skipped:
                said = (*entry.row.guesses, f"left out: {entry.keys.get('left_out')}")
                remarks = "".join(f"# {remark}\n" for remark in entry.remarks if remark not in said)
                table = toml.write({entry.section: {entry.name: entry.keys}}, headers=2)
                blocks.append(table + remarks)
        return "\n".join(blocks)

    def tally(self) -> str:
        counts = Counter(entry.section for entry in self.entries if not entry.skipped)
        kinds = ", ".join(f"{section}: {count:,}" for section, count in counts.items())
        skipped = len(_skips(self.entries))
        if all(sheet.pasted for _, sheet in self._sheets):
            return f'Imported {kinds}, for system = "{self.system.name}". Skipped: {skipped:,}.'
        return f"Imported {kinds}. Rows skipped: {skipped:,}."

    def _about(self, file: str, everything: bool) -> Iterator[Problem]:
        sheets = [(section, sheet) for section, sheet in self._sheets if sheet.file == file]
        read = {sheet.title for _, sheet in sheets}
        if unread := [shown(title) for title in sheets[0][1].worksheets if title not in read]:
            yield Problem(f"these worksheets are not read: {', '.join(unread)}.", file=file)
        for section, sheet in sheets:
            yield from (Problem(note, file=file) for note in sheet.notes)
            alike = [other for _, other in sheets if other.title == sheet.title]
            if sheet is alike[0]:
                unused = [h for h in sheet.unused if all(h in other.unused for other in alike)]
                yield from unused_columns(sheet, unused, self._headings(section), everything)


def _skips(entries: list[Entry]) -> list[tuple[Row, str]]:
    """A table of mixed gear is read once for each kind, and a row need only be of one."""
    readings: dict[tuple[str, str, int, str], list[Entry]] = {}
    for entry in entries:
        row = entry.row
        beside = row.name if row.sheet.pasted else ""  # stat blocks may stand side by side
        readings.setdefault((row.sheet.file, row.sheet.title, row.number, beside), []).append(entry)
    skips = []
    for alike in readings.values():
        meant = [entry for entry in alike if not entry.other_kind] or alike
        if reasons := dict.fromkeys(entry.skipped for entry in meant if entry.skipped):
            skips.append((alike[0].row, " ".join(reasons)))
    return skips
