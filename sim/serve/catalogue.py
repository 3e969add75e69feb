"""The jobs that read without running: what there is to choose from, and pasted stat blocks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from math import inf, log
from typing import Any

from sim import systems
from sim.errors import SimError
from sim.input import toml
from sim.input.text import FOLDERS
from sim.rulebook.book import SECTIONS, Book
from sim.scenario import rosters, starter
from sim.scenario.in_force import LineInForce, lines_in_force
from sim.scenario.pasted import read_pasted
from sim.scenario.scenario import Scenario
from sim.scenario.settings import SHEETS, is_rulebook
from sim.scenario.system import plugged, read_system
from sim.serve import form
from sim.serve.asked import Job
from sim.serve.folder import Folder
from sim.systems.base import System
from sim.systems.book import rulebooks
from sim.systems.keys.model import Keys, Raw, shown
from sim.systems.keys.reference import key_rows

_LEVELS = range(1, 21)
_FIRST_LEVEL = 4  # of a new scenario: fights last long enough for a rule to tell


def titles(job: Job) -> list[tuple[str, str]]:
    """Of the shipped systems, and of the folder's own rulebooks."""
    folder = Folder(job.folder)
    found = [(name, systems.load(name).title) for name in systems.names()]
    for name in folder.files():
        with suppress(SimError):
            if is_rulebook(keys := toml.parse(folder.open(name)["text"], name)):
                found.append((name, str(keys.get("title", "Your rulebook"))))
    return found


def new(job: Job) -> str:
    name = job.system or systems.names()[0]
    system = _system(job.model_copy(update={"text": toml.write({"system": name})}).scenario())
    return (
        form.fresh(name, *_fair_pair(system))
        if system.creatures
        else starter.template(system, name)
    )


def _fair_pair(system: System) -> Sequence[str]:
    """Two of a level, or else the neighbours who are nearest in health; the stronger the better."""
    builds = [name for name, _ in _builds(system, [_FIRST_LEVEL])]
    if len(builds) > 1:
        return builds[:2]

    def gap(pair: tuple[str, str]) -> float:
        one, other = (system.creatures[name].get(system.fighter.health_key) for name in pair)
        return abs(log(one / other)) if type(one) is int and type(other) is int else inf

    names = list(system.creatures)
    return min(reversed(list(pairwise(names))), key=gap, default=names * 2)


def example(job: Job) -> str:
    """With the rows of its sheets written out, so that it runs in any folder."""
    FOLDERS.set(())  # it names only our own files
    return Scenario.load(starter.example(job.example)).to_toml()


def choices(job: Job) -> dict[str, Any]:
    """As much as can be known of a scenario that may have mistakes."""
    scenario = job.scenario()
    data, problems = scenario._data, scenario._problems()
    system = _system(scenario)
    own = {section: _tables(data.get(section)) for section in ("fighters", *system.shelves)}
    if any(data.get(key) for key in SHEETS):
        with suppress(SimError):
            imports = rosters.read_sheets(data, scenario._folder, system, own, problems)
            own = {section: tables | imports.tables(section) for section, tables in own.items()}
    fighters = {**own["fighters"], **system.creatures, **dict(_builds(system))} | own["fighters"]
    hidden = {key.name for key in system.fighter._keys() if key.about.internal}
    gear = {
        slot: list(dict.fromkeys(("none", *own[shelf], *system.shelves[shelf].catalogue)))
        for slot, shelf in system.fighter.slots.items()
    }
    return {
        "fighters": [
            [name, ", ".join(f"{k} {_plain(v)}" for k, v in keys.items() if k not in hidden)]
            for name, keys in fighters.items()
        ],
        "rules": list(_keys(system.rules)),
        "keys": [key | {"gear": gear.get(key["key"], [])} for key in _keys(system.fighter)],
        "has_book": system._fights is not None,
    }


def lines(job: Job) -> list[dict[str, Any]]:
    """Each line in force, with the path at which a variant would change it."""
    scenario, variant = job.scenario(), job.variant
    if (fights := _system(scenario)._fights) is None:
        return []
    known = variant in _tables(scenario._data.get("variants"))
    found = []
    in_force = lines_in_force(scenario, variant if known else None)
    for section, name, formula, _, earlier in sorted(in_force, key=partial(_order, fights.book)):
        path = [section, *name.split(".")] + ["start"] * (section == "state" and "." not in name)
        # Copied into another variant, a line that builds on `usual` would be applied twice.
        text, *before = ["usual"] * bool(re.search(r"\busual\b", formula)) + [formula, *earlier]
        if section != "refuse":
            found.append({"path": path, "text": text, "earlier": earlier, "before": before})
    return found


def _order(book: Book, line: LineInForce) -> tuple[Any, ...]:
    """The attack first, and each section as its author laid it out, before what it inherits."""
    own = book.lines[line.section].get(line.name.partition("(")[0])
    files = list(dict.fromkeys(one.place.file for one in book.lines[line.section].values()))
    inherited = rulebooks.shipped("blank").book.lines[line.section].values()
    place = (own in inherited, -files.index(own.place.file), own.place.line or 0) if own else ()
    return line.section != "attack", SECTIONS.index(line.section), place


def block(job: Job) -> dict[str, Any]:
    """The text with a stat block's fighters, the first one's name, and the reader's doubts."""
    pasted = read_pasted(job.typed or "", _system(job.scenario()))
    taken = [name for name, _ in choices(job)["fighters"]]
    notes = [f"{one.key}: {one.message}" if one.key else one.message for one in pasted.notices]
    text = job.text.rstrip() + "\n\n"
    for name, keys in pasted.fighters.items():
        clash = form.unused(name, taken) != name
        taken.append(form.unused(f"pasted {name}" if clash else name, taken))
        text += toml.write({"fighters": {taken[-1]: keys}}, headers=2)
    toml.parse(text, job.name)
    return {"text": text, "name": taken[-len(pasted.fighters)], "notes": notes}


def _system(scenario: Scenario) -> System:
    problems = scenario._problems()
    plugins = scenario._load_plugins(problems)
    return plugged(read_system(scenario._data, scenario._folder, plugins, problems), plugins)


def _tables(section: Any) -> dict[str, Raw]:
    found = section if isinstance(section, dict) else {}
    return {name: keys for name, keys in found.items() if isinstance(keys, dict)}


def _builds(system: System, levels: Sequence[int] = _LEVELS) -> Iterator[tuple[str, Raw]]:
    """The fighters whom a word and a level are enough to name, if the system has any."""
    words = [word for key in system.fighter._keys() for word in key.choices]
    for name in (f"{word} {level}" for level in levels for word in words):
        if keys := system.fighter.from_name(name):
            yield name, keys


def _keys(model: type[Keys]) -> Iterator[dict[str, Any]]:
    keys = {key.name: key for key in model._keys()}
    for row in key_rows(model):
        key = keys[row["key"]]
        default = "" if row["default"] in ("none", "required") else row["default"].strip('"')
        yield {**row, "default": default, "choices": list(map(_plain, key.choices))}


def _plain(value: Any) -> str:
    return shown(value).replace('"', "")
