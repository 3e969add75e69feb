"""The sheets that a scenario names: rosters, and tables of gear."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from sim.errors import Problem, SimError
from sim.input.sheets import read_grids
from sim.scenario.cells import Cell
from sim.scenario.imports import Imports
from sim.scenario.problems import Problems
from sim.scenario.settings import SHEETS, file_names
from sim.scenario.sheet_columns import FIGHTERS
from sim.scenario.unused_keys import gear
from sim.systems.base import System
from sim.systems.keys.model import Raw, fold


def read_sheets(
    data: Raw,
    folder: Path,
    system: System,
    written: Mapping[str, Mapping[str, Raw]],
    problems: Problems,
) -> Imports:
    imports, before = Imports(system, written), len(problems.errors)
    for key, section in SHEETS.items():
        for file in dict.fromkeys(file_names(data.get(key))):
            if section != FIGHTERS and section not in system.shelves:
                problems.add((key,), f"{system.name} has no named {section}. Remove this key.")
                continue

            def warn(message: str, file: str = file) -> None:
                problems.warnings.append(Problem(message, file=file))

            path = folder / file.replace("\\", "/")
            try:
                imports.add(section, read_grids(path, file, warn), file)
            except SimError as fault:
                for problem in fault.problems:
                    problems.add((key,), str(problem))
    if len(problems.errors) > before:
        problems.raise_any()  # without the sheet, every name in it would be one more error
    try:
        imports.read()
    except SimError as fault:
        raise SimError(*problems.errors, *fault.problems) from None

    own = {(section, fold(name)): name for section in written for name in written[section]}
    for entry in imports.entries:
        if entry.skipped:
            continue
        if name := own.get((entry.section, fold(entry.name))):
            problems.add(
                (entry.section, name),
                f"{entry.place} has this name too. Rename this one; it can extend the row.",
            )
        else:
            problems.origins[entry.section, entry.name] = (entry.row.sheet.file, entry.row.number)
    return imports


def warn_of_rows(
    imports: Imports, fighters: set[str], cells: Sequence[Cell], problems: Problems
) -> None:
    """Report every skipped row, and the guesses about these fighters and the gear in use."""
    distinct = {id(fighter): fighter for cell in cells for _, fighter in cell.everyone()}
    carried = {
        fold(item.read_name(item.name)[0])
        for fighter in distinct.values()
        for item in gear(fighter)
    }
    problems.warnings += imports.notices(
        lambda e: e.name in fighters if e.section == FIGHTERS else fold(e.name) in carried
    )
