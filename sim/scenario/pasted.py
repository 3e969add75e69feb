"""From pasted text to fighters, for whatever has the text and no scenario."""

from __future__ import annotations

from typing import NamedTuple

from sim import limits, systems
from sim.errors import Problem, SimError
from sim.input.blocks import system_for
from sim.input.records import is_json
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
    """The fighters in stat blocks, a JSON bestiary or a sheet's rows. Raises SimError if none.

    Without a system, the blocks choose theirs.

    >>> read_pasted("Mudling\\nAC 13\\nhp 9\\nMelee bite +2 (1d4)").fighters["Mudling"]["hp"]
    9
    """
    if len(text) > (most := limits.BESTIARY_BYTES if is_json(text, file) else limits.FILE_BYTES):
        why = f"is larger than the limit of {most // 10**6} MB. Split it."
        raise SimError(Problem(why, file=file))
    grids = text_grids(plain_text(text), file)
    imports = Imports(system or systems.load(system_for(grids, file) or "d20"), {})
    imports.add(FIGHTERS, grids, file)
    imports.read()
    return Pasted(imports.system.name, imports.tables(FIGHTERS), list(imports.notices()))
