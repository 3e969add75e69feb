"""Sheets turned into a scenario's tables, each row checked as if it had been written there."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args, get_origin

from sim.errors import Problem, SimError
from sim.input import toml
from sim.input.cells import Kind
from sim.input.headings import Header, Headings, read_sheet
from sim.input.notices import by_row, unused_columns
from sim.input.rows import Row, Sheet
from sim.input.sheets import Grid
from sim.input.spelling import plain
from sim.input.toml import dotted
from sim.scenario.cast import Cast
from sim.scenario.problems import Problems
from sim.scenario.variants import check_item
from sim.systems.armory import Armory
from sim.systems.base import Impossible, System
from sim.systems.keys import Keys, Raw, fold, shown
from sim.systems.sheets import OtherKind, SheetReader

FIGHTERS = "fighters"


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
        self._readers = system.layouts() if system.layouts else {}
        self._sheets: list[tuple[str, Sheet]] = []
        self.entries: list[Entry] = []

    def _model(self, section: str) -> type[Keys]:
        return self.system.fighter if section == FIGHTERS else self.system.shelves[section].item

    def _headings(self, section: str) -> Headings:
        reader, noun = self._readers.get(section, SheetReader()), section.removesuffix("s")
        return Headings(
            _kinds(self._model(section)), reader.columns, reader.lists, reader.idle, noun
        )

    def kinds(self, grids: Sequence[Grid]) -> list[str]:
        """The sections that a file's headings fit: fighters, or one kind of gear or more."""
        sections = (FIGHTERS, *self.system.shelves)
        headers = {section: self._headings(section).best(grids) for section in sections}
        return _fitting({s: h for s, h in headers.items() if h and h.score > 1}, self.system)

    def add(self, section: str, grids: Sequence[Grid], file: str) -> None:
        self._sheets.append((section, read_sheet(grids, self._headings(section), file)))

    def read(self) -> None:
        """Read the rows of every sheet, gear first, since fighters may carry it."""
        for wanted in (*self.system.shelves, FIGHTERS):
            armory, reader = self._armory(), self._readers.get(wanted, SheetReader())
            rows = (row for kind, sheet in self._sheets if kind == wanted for row in sheet.rows)
            order = _key_names(self._model(wanted))
            entries = [_entry(wanted, row, reader, armory, order) for row in rows]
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


def _entry(section: str, row: Row, reader: SheetReader, armory: Armory, order: list[str]) -> Entry:
    if row.faults:
        return Entry(section, row, skipped=" ".join(row.faults))
    for column, written in row.labelled.items():
        if _names_gear(written, armory):  # "Armor of Thorns" only seems to repeat its heading
            row.cells[column] = written
    try:
        flat = _flat_damage(row)
        keys = reader.read(row, armory)
        for column in flat:
            _keep_catalogues_dice(section, row, column, keys, armory)
    except ValueError as fault:
        return Entry(section, row, skipped=str(fault), other_kind=isinstance(fault, OtherKind))
    return Entry(section, row, {name: keys[name] for name in order if name in keys})


def _names_gear(cell: str, armory: Armory) -> bool:
    names = (cell, re.split(r"[,;]| \+ ", cell)[0])
    return any(armory.find(shelf, name) for shelf in armory.shelves for name in names)


def _flat_damage(row: Row) -> list[str]:
    """The row's columns of damage in which no row has dice: they probably hold codes."""
    sheet = row.sheet
    if "flat" not in sheet.memo:
        sheet.memo["flat"] = [
            column
            for column in sheet.headings
            if re.fullmatch(r"(.*\.)?damage(_medium)?", column)
            and sheet.kinds.get(column) != "count"
            and not any(_has_dice(other.cells.get(column, "")) for other in sheet.rows)
        ]
    flat = [column for column in sheet.memo["flat"] if column in row.cells]
    for column in flat:
        heading = sheet.headings[column]
        row.guesses.append(f'the column "{heading}" has no dice in it, so its damage is flat')
    return flat


def _keep_catalogues_dice(
    section: str, row: Row, column: str, keys: Mapping[str, Any], armory: Armory
) -> None:
    item = keys if section != FIGHTERS else keys.get(column.partition(".")[0])
    if not isinstance(item, Mapping) or "damage" not in item or _has_dice(item["damage"]):
        return
    name = str(item.get("extends", row.name if item is keys else ""))
    for title, shelf in armory.shelves.items():
        listed = shelf.by_fold.get(fold(armory.find(title, shelf.item.read_name(name)[0]) or ""))
        if listed and _has_dice(dice := shelf.catalogue[listed].get("damage", "")):
            raise row.fault(
                column,
                f"this column has no dice in it, and a flat {item['damage']} would replace the "
                f'catalogue\'s {dice}. Write dice, like "1d8", or set flat damage in the scenario.',
            )


def _has_dice(damage: object) -> bool:
    return bool(re.search("[dkкд] ?[0-9%]", plain(str(damage))))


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


def _key_names(model: type[Keys]) -> list[str]:
    return ["extends", *(key.name for key in model._keys())]


def _kinds(model: type[Keys]) -> dict[str, Kind]:
    """What each key's cell holds. The keys that must be given come first."""
    kinds: dict[str, Kind] = {}
    for key in sorted(model._keys(), key=lambda key: key.default is not ...):
        held = model.model_fields[key.attribute].annotation
        if key.about.internal:
            continue
        if held is str or key.name == "name":
            kinds[key.name] = "text"
        elif key.choices == (False, True):
            kinds[key.name] = "yes or no"
        else:
            kinds[key.name] = "list" if _is_list(held) else "count" if held is int else "other"
    return kinds | {"extends": "text"}


def _is_list(held: Any) -> bool:
    if get_origin(held) in (list, tuple):
        return True
    return type(None) in get_args(held) and any(map(_is_list, get_args(held)))


def _fitting(headers: Mapping[str, Header], system: System) -> list[str]:
    """The sections to read a file as, given the best row of headings for each."""
    scores = {section: header.score for section, header in headers.items()}
    if FIGHTERS in headers:
        columns = {column.split(".")[0] for column in headers[FIGHTERS].columns if column}
        if not columns & {system.fighter.health_key, "hit_dice", *system.fighter.slots}:
            # Tables of gear have AC and damage too, so only true keys speak for a roster.
            scores[FIGHTERS] = 1 + len(columns & {*_key_names(system.fighter)})
    best = max(scores, key=scores.__getitem__, default=FIGHTERS)
    if best not in headers:
        return [best]
    return [s for s in headers if s == best or _adds_to(headers[best], headers[s], {best, s})]


def _adds_to(best: Header, other: Header, sections: set[str]) -> bool:
    """Whether there is a second table: on another worksheet, or gear in further columns."""
    if other.grid is not best.grid:
        return bool(other.grid.title) and other.score > 2
    further = sum(
        bool(ours and not theirs) for ours, theirs in zip(other.columns, best.columns, strict=False)
    )
    return FIGHTERS not in sections and further > 1
