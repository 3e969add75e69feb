"""Sheets turned into a scenario's tables, each row checked as if it had been written there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sim.errors import Problem, SimError
from sim.scenario.cast import Cast
from sim.scenario.problems import Problems
from sim.scenario.toml_text import dotted
from sim.scenario.variants import check_item
from sim.sheets.grid import Grid
from sim.sheets.kinds import FIGHTERS, fitting
from sim.sheets.notices import by_row, unused_columns
from sim.sheets.rows import Layout, OtherKind, Row, Sheet
from sim.sheets.table import Headings, read_sheet
from sim.sheets.values import declared
from sim.systems.armory import Armory
from sim.systems.base import Impossible, System
from sim.systems.keys import Raw, fold, shown


@dataclass
class Entry:
    """One row, as a fighter or a piece of gear."""

    section: str  # "fighters", or a shelf
    row: Row
    keys: dict[str, Any] = field(default_factory=dict)
    skipped: str = ""  # the reason
    other_kind: bool = False
    remarks: Sequence[str] = ()

    @property
    def name(self) -> str:
        return self.row.name

    @property
    def place(self) -> str:
        return f"row {self.row.number} of {self.row.sheet.file}"


class Imports:
    """Every sheet of one scenario. `written` is what the scenario itself has, by section."""

    def __init__(self, system: System, written: Mapping[str, Mapping[str, Raw]]) -> None:
        self.system, self._written = system, written
        self._layouts = system.layouts() if system.layouts else {}
        self._sheets: list[tuple[str, Sheet]] = []
        self.entries: list[Entry] = []

    def _headings(self, section: str) -> Headings:
        model = self.system.fighter if section == FIGHTERS else self.system.shelves[section].item
        return Headings(model, self._layouts.get(section, Layout()), section.removesuffix("s"))

    def kinds(self, grids: Sequence[Grid]) -> list[str]:
        """The sections that a file's headings fit: fighters, or one kind of gear or more."""
        sections = (FIGHTERS, *self.system.shelves)
        headers = {section: self._headings(section).best(grids) for section in sections}
        return fitting({s: h for s, h in headers.items() if h and h.score > 1}, self.system)

    def add(self, section: str, grids: Sequence[Grid], file: str) -> None:
        self._sheets.append((section, read_sheet(grids, self._headings(section), file)))

    def read(self) -> None:
        """Read the rows of every sheet, gear first, since fighters may carry it."""
        for wanted in (*self.system.shelves, FIGHTERS):
            armory, layout = self._armory(), self._layouts.get(wanted, Layout())
            rows = (row for kind, sheet in self._sheets if kind == wanted for row in sheet.rows)
            entries = [_entry(wanted, row, layout, armory) for row in rows]
            _number_twins([entry for entry in entries if entry.name and not entry.other_kind])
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
                raise SimError(
                    Problem("has no row that can be used.", file=file),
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
        cast = Cast(self.system, fighters, (), armory, trial, self.skipped(FIGHTERS))
        tried = [entry for entry in entries if not entry.skipped]
        for entry in tried:
            trial.errors.clear()
            try:
                if section != FIGHTERS:
                    check_item(armory, section, entry.name, (section, entry.name), trial)
                elif ready := cast.ready(entry.name):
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

    def tally(self) -> str:
        counts = Counter(entry.section for entry in self.entries if not entry.skipped)
        kinds = ", ".join(f"{section}: {count:,}" for section, count in counts.items())
        return f"Imported {kinds}. Rows skipped: {len(_skips(self.entries)):,}."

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
    readings: dict[tuple[str, str, int], list[Entry]] = {}
    for entry in entries:
        row = entry.row
        readings.setdefault((row.sheet.file, row.sheet.title, row.number), []).append(entry)
    skips = []
    for alike in readings.values():
        meant = [entry for entry in alike if not entry.other_kind] or alike
        if reasons := dict.fromkeys(entry.skipped for entry in meant if entry.skipped):
            skips.append((alike[0].row, " ".join(reasons)))
    return skips


def _entry(section: str, row: Row, layout: Layout, armory: Armory) -> Entry:
    if row.faults:
        return Entry(section, row, skipped=" ".join(row.faults))
    try:
        keys = layout.read(row, armory)
    except ValueError as fault:
        return Entry(section, row, skipped=str(fault), other_kind=isinstance(fault, OtherKind))
    order = ("extends", *declared(row.sheet.model))
    return Entry(section, row, {name: keys[name] for name in order if name in keys})


def _number_twins(entries: list[Entry]) -> None:
    """Rows of one name become "Ogre", "Ogre (2)" and so on."""
    taken = {fold(entry.name) for entry in entries}
    twins: dict[str, list[Entry]] = {}
    for entry in entries:
        twins.setdefault(fold(entry.name), []).append(entry)
    for first, *others in twins.values():
        number = 1
        for entry in others:
            while fold(f"{entry.name} ({(number := number + 1)})") in taken:
                pass
            entry.row.name = f"{entry.name} ({number})"
            entry.row.guesses.append("is numbered, as an earlier row has the same name")
        if others:
            names = ", ".join(shown(entry.name) for entry in others[:3])
            first.row.guesses.append(f"is the first row of this name; see also {names}")
