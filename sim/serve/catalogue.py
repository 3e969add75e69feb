"""The jobs that read without running: what there is to choose from, and pasted stat blocks."""

from __future__ import annotations

from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from math import inf, log
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sim import systems
from sim.errors import SimError
from sim.input import toml
from sim.input.blocks import system_for
from sim.input.records import is_json
from sim.input.sheets import read_grids
from sim.input.text import FOLDERS
from sim.scenario import starter
from sim.scenario.imports import Imports
from sim.scenario.scenario import Scenario
from sim.scenario.settings import is_rulebook
from sim.serve.asked import Job
from sim.serve.book import gallery
from sim.serve.characters import builds
from sim.serve.desk import Desk
from sim.serve.folder import Folder
from sim.serve.sheet import described
from sim.serve.variants import BASELINE
from sim.systems.base import System
from sim.systems.keys.model import Raw

_LEVELS = range(1, 21)
_FIRST_LEVEL = 4  # of a new scenario: fights last long enough for a rule to tell


def titles(job: Job) -> list[tuple[str, str]]:
    """Of the shipped systems, and of the folder's own rulebooks."""
    own = [
        (name, str(keys.get("title", "Your rulebook")))
        for name, keys in _files(job)
        if is_rulebook(keys)
    ]
    return [*((name, systems.load(name).title) for name in systems.names()), *own]


def _files(job: Job) -> Iterator[tuple[str, Raw]]:
    folder = Folder(job.folder)
    for name in folder.files():
        with suppress(SimError):
            yield name, toml.parse(folder.open(name)["text"], name)


def new(job: Job) -> str:
    name = job.asked.get("system") or systems.names()[0]
    system = Desk(job.model_copy(update={"text": toml.write({"system": name})})).system
    if not system.creatures:
        return starter.template(system, name)
    head = toml.write({"format": 1, "system": name})
    matchup = dict(zip("ab", _fair_pair(system), strict=True))
    return f"{head}\n{toml.write({'matchups': [matchup], 'variants': {BASELINE: {}}})}"


def _fair_pair(system: System) -> Sequence[str]:
    """Two of a level, or else the neighbours who are nearest in health; the stronger the better."""
    if len(classes := list(dict(builds(system, [_FIRST_LEVEL])))) > 1:
        return classes[:2]

    def gap(pair: tuple[str, str]) -> float:
        one, other = (system.creatures[name].get(system.fighter.health_key) for name in pair)
        return abs(log(one / other)) if type(one) is int and type(other) is int else inf

    names = list(system.creatures)
    return min(reversed(list(pairwise(names))), key=gap, default=names * 2)


def example(job: Job) -> str:
    """With the rows of its sheets written out, so that it runs in any folder."""
    FOLDERS.set(())  # it names only our own files
    return Scenario.load(starter.example(job.asked["example"])).to_toml()


def choices(job: Job) -> dict[str, Any]:
    """Who could join a side: the scenario's own, the folder's kept parties, and the catalogue."""
    desk = Desk(job)
    system, own = desk.system, desk.fighters.written
    stock = {**dict(builds(system, _LEVELS)), **system.creatures}
    return {
        "own": [[name, described(keys)] for name, keys in own.items()],
        "stock": [[name, described(keys)] for name, keys in stock.items() if name not in own],
        "parties": [
            [name, ", ".join(dict.fromkeys(map(str, group.get("members", ())))), file]
            for file, keys in _files(job)
            if file.endswith(".party.toml") and keys.get("system") == desk.data.get("system", "d20")
            for name, group in keys.get("groups", {}).items()
        ],
    }


def rules(job: Job) -> list[dict[str, Any]]:
    return list(gallery(Desk(job)))


def creatures(job: Job) -> dict[str, Any]:
    """Those of a pasted text or an opened file, read in the game that they are written for."""
    system, file = Desk(job).system, job.asked.get("file", "pasted text")
    doubts: list[str] = []
    with TemporaryDirectory(dir=job.scratch) as folder:
        FOLDERS.set((*FOLDERS.get(), Path(folder).resolve()))
        (path := Path(folder, "creatures" + ".json" * is_json("", file))).write_bytes(
            b64decode(job.content)
        )
        grids = read_grids(path, file, doubts.append)
    game = system_for(grids, file)
    ours = (system.name, system._fights and system._fights.rulebook.root)
    other = game if game not in ours else None
    imports = Imports(systems.load(other) if other else system, {})
    imports.add("fighters", grids, file)
    imports.read()
    return {
        "other": other,
        "creatures": [
            {"name": name, "about": described(keys), "keys": keys}
            for name, keys in imports.tables("fighters").items()
        ],
        "notes": [
            *doubts,
            *(str(one._replace(file="")) for one in imports.notices(lambda _: False)),
        ],
    }
