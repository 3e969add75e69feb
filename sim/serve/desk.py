"""A scenario as the form sees it: read as far as its mistakes allow, and open to change."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import cached_property
from itertools import count
from typing import Any

from sim.errors import SimError
from sim.input.spelling import fold, is_printable
from sim.scenario import rosters
from sim.scenario.fighters import Fighters
from sim.scenario.groups import Groups
from sim.scenario.settings import SHEETS
from sim.scenario.system import plugged
from sim.scenario.variants import named_tables
from sim.serve.asked import Job
from sim.systems.keys.armory import Armory
from sim.systems.keys.model import Keys, Raw

Table = dict[str, Any]


class Desk:
    """`data` is there to be changed. The rest stays as it was read."""

    def __init__(self, job: Job) -> None:
        self.job, self.scenario = job, job.scenario()
        self.data: Table = deepcopy(self.scenario._data)
        self.problems = problems = self.scenario._problems()
        self.system = plugged(self.scenario._system(), self.scenario._load_plugins(problems))
        self.notes: list[str] = []  # what a change did besides what was asked

    @cached_property
    def fighters(self) -> Fighters:
        data, system = self.scenario._data, self.system
        own = {section: self._read(section) for section in ("fighters", *system.shelves)}
        if any(data.get(key) for key in SHEETS):
            with suppress(SimError):
                problems = self.scenario._problems()
                imports = rosters.read_sheets(data, self.scenario._folder, system, own, problems)
                own = {section: rows | imports.tables(section) for section, rows in own.items()}
        return Fighters(system, own["fighters"], (), Armory(system.shelves, own), self.problems)

    @cached_property
    def groups(self) -> Groups:
        return Groups(self._read("groups"), self.fighters)

    def _read(self, section: str) -> dict[str, Raw]:
        return named_tables(self.scenario._data.get(section, {}), (section,), self.problems)

    @cached_property
    def baseline(self) -> Keys:
        """The rules of the first variant."""
        first: Raw = next(iter(self._read("variants").values()), {})
        names = {key.name for key in self.system.rules._keys()}
        try:
            return self.system.rules.model_validate({k: v for k, v in first.items() if k in names})
        except ValueError:
            return self.system.rules()

    @property
    def matchups(self) -> list[Table]:
        if not self.data.get("matchups"):
            self.data["matchups"] = [{}]
        written = self.data["matchups"]
        tables = written if isinstance(written, list) else [written]
        return [table for table in tables if isinstance(table, dict)] or [{}]

    def table(self, *path: str) -> Table:
        """An empty one if there is none."""
        found = at(self.data, path)
        return found if isinstance(found, dict) else {}

    def put(self, path: Sequence[str], value: Any) -> None:
        """None removes the key, and the tables that this leaves empty, but for a named one."""
        table = self.data
        for key in path[:-1]:
            if not isinstance(table.get(key), dict):
                table[key] = {}
            table = table[key]
        if value is not None:
            table[path[-1]] = value
            return
        table.pop(path[-1], None)
        is_named = len(path) == 3 and path[0] in ("variants", "fighters")
        if path[1:] and not table and not is_named:
            self.put(path[:-1], None)

    def rename(self, section: str, old: str, new: str) -> None:
        """It keeps its place."""
        self.data[section] = {new if k == old else k: v for k, v in self.table(section).items()}

    def free_name(self, name: str, but: str = "") -> str:
        """One that no fighter or group has, of the scenario or of the catalogue."""
        own = (*self.table("fighters"), *self.table("groups"), *self.system.creatures)
        rows = (one for one in self.fighters.written if one not in self._read("fighters"))
        stock = [name] * bool(self.system.fighter.from_name(name))
        return unused(name, {*own, *rows, *stock, "all", "creatures"} - {but})


def at(table: Any, path: Sequence[str]) -> Any:
    for key in path:
        table = table.get(key) if isinstance(table, Mapping) else None
    return table


def unused(name: str, taken: Collection[str]) -> str:
    if not name.strip() or not is_printable(name) or len(name) > 190:
        raise SimError("Give it a name, of up to 190 letters.")
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(one for one in names if fold(one) not in set(map(fold, taken)))


def plain_name(name: str) -> str:
    """Without the number that `unused` gave it."""
    stem, _, number = name.rpartition(" (")
    return stem if number[:-1].isdigit() and stem else name
