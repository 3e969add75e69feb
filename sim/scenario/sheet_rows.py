"""A sheet's row as the keys of a fighter or a piece of gear."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sim.input.rows import Row
from sim.input.spelling import plain
from sim.scenario.sheet_columns import FIGHTERS
from sim.systems.keys.armory import Armory
from sim.systems.keys.model import fold, shown
from sim.systems.sheets import OtherKind, SheetReader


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
        sheet = self.row.sheet
        return f"{sheet.unit} {self.row.line_of(self.skipped)} of {sheet.file}"


def read_entry(
    section: str, row: Row, reader: SheetReader, armory: Armory, order: list[str]
) -> Entry:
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


def number_twins(entries: list[Entry]) -> None:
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
