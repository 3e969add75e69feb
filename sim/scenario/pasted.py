"""From pasted text to fighters, for whatever has the text and no scenario."""

from __future__ import annotations

from typing import NamedTuple

from sim import limits, systems
from sim.errors import Problem, SimError
from sim.input.blocks import system_for
from sim.input.sheets import text_grids
from sim.input.text import plain_text
from sim.scenario.imports import Imports
from sim.scenario.sheet_columns import FIGHTERS
from sim.systems.base import System
from sim.systems.keys.model import Raw


class Pasted(NamedTuple):
    system: str
    fighters: dict[str, Raw]  # by name, each as under [fighters.NAME]
    notices: list[Problem]  # what was skipped, guessed or left out


def read_pasted(text: str, system: System | None = None, file: str = "pasted text") -> Pasted:
    """The fighters in stat blocks, or in rows copied from a sheet. Raises SimError if none.

    Without a system, the blocks choose theirs.

    >>> read_pasted("Mudling\\nAC 13\\nhp 9\\nMelee bite +2 (1d4)").fighters["Mudling"]["hp"]
    9
    """
    if len(text) > limits.FILE_BYTES:
        why = f"is larger than the limit of {limits.FILE_BYTES // 10**6} MB. Split it."
        raise SimError(Problem(why, file=file))
    text = plain_text(text)
    imports = Imports(system or systems.load(system_for(text) or "d20"), {})
    imports.add(FIGHTERS, text_grids(text, file), file)
    imports.read()
    return Pasted(imports.system.name, imports.tables(FIGHTERS), list(imports.notices()))
