"""A scenario's system: a shipped one or a rulebook's file, with its own lines and plug-ins."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sim import limits, systems
from sim.errors import Problem, SimError, suggest
from sim.input.spelling import tidy_key
from sim.rulebook.book import Layer
from sim.scenario.problems import Problems
from sim.scenario.settings import Settings, file_names
from sim.scenario.variants import Variant
from sim.systems.base import System
from sim.systems.book import rulebooks
from sim.systems.keys.model import Raw, fold, shown

_IN_PYTHON = "is written in Python, so it has no lines to change. Use its keys, or a plug-in."


def read_system(data: Raw, folder: Path, plugins: Sequence[Any], problems: Problems) -> System:
    """Without its house rules. Raises SimError."""
    own = {fold(plugin.name): plugin for plugin in plugins if isinstance(plugin, System)}
    name, lines = data.get("system"), data.get("rulebook", {})
    if name is None:
        name = pasted_system(file_names(data.get("roster")), folder)
    wanted = fold(str(name))
    place, shown_in = problems.within(("system",)), Path(problems.file).parent
    rulebook = None if wanted in own else rulebooks.find(name, place, folder, shown_in)
    if rulebook is None and wanted not in own:
        names = [*systems.names(), *(system.name for system in own.values())]
        beside = (folder / f"{name}.toml").name if isinstance(name, str) and len(name) < 99 else ""
        fix = f'For a rulebook, write "{beside}".' if beside in _files(folder) else ""
        problems.add(
            ("system",), f"there is no system {shown(name)}. {fix or suggest(name, names)}"
        )
    elif not isinstance(lines, Mapping):
        problems.add(
            ("rulebook",), "must be tables, like [rulebook.attack]. Name a file in system."
        )
    elif "extends" in lines:
        problems.add(("rulebook", "extends"), "is laid over the system. Name that book in system.")
    elif lines and rulebook is None:
        problems.add(("rulebook",), f"the {name} system {_IN_PYTHON}")
    problems.raise_any()
    if rulebook is None:
        return own[wanted]
    if lines:
        rulebook = rulebook.under(Layer(lines, problems.within(("rulebook",))))
    rounds = data.get("max_rounds", Settings().max_rounds)
    is_plain = type(rounds) is int and 1 <= rounds <= limits.ROUNDS  # else it is read later
    return rulebook.system(rounds if is_plain else limits.ROUNDS)


def pasted_system(rosters: Sequence[str], folder: Path = Path()) -> str:
    """Where no system is named, stat blocks choose theirs."""
    if rosters:
        from sim.input.blocks import system_in

        return system_in(folder / file.replace("\\", "/") for file in rosters) or "d20"
    return "d20"


def _files(folder: Path) -> list[str]:
    return [file.name for file in folder.glob("*.toml")]


def written_out(system: System, text: str, data: Raw) -> tuple[str, dict[str, Any]]:
    """A scenario's text and keys, with the rulebooks that it names as its [system] table."""
    rulebook = system._fights and system._fights.rulebook
    if not rulebook or not rulebook.own:
        return text, dict(data)
    whole: Any = rulebook.root
    for table, _ in rulebook.own:
        whole = {"extends": whole} | {k: v for k, v in table.items() if tidy_key(k) != "extends"}
    if whole == data["system"]:
        return text, dict(data)
    parts = [commented_out(text, "system"), "# The rulebook named above, as it was read."]
    for depth, (_, book) in enumerate(reversed(rulebook.own)):
        heading = "system" + ".extends" * depth
        root = f'extends = "{rulebook.root}"\n' * (depth == len(rulebook.own) - 1)
        lines = re.sub(r"(?m)^\[(?=[\w\"'])", f"[{heading}.", commented_out(book, "extends"))
        parts.append(f"[{heading}]\n{root}{lines}")
    return "\n\n".join(part.rstrip() for part in parts) + "\n", {**data, "system": whole}


def commented_out(text: str, key: str) -> str:
    """With a # before the keys that this pattern matches, above the first table."""
    top, *tables = re.split(r"(?m)^(?=[ \t]*\[)", text, maxsplit=1)
    return re.sub(rf"(?mi)^(?=[ \t]*({key})[ \t]*=)", "# ", top) + "".join(tables)


def plugged(system: System, plugins: Sequence[Any]) -> System:
    if not plugins:
        return system
    from sim.systems.plugins.fitting import with_plugins

    return with_plugins(system, plugins)


def give_systems(
    variants: Sequence[Variant], plain: System, plugins: Sequence[Any], problems: Problems
) -> None:
    """Give each variant the system with its lines, and check every book. Raises SimError."""
    idle: dict[Problem, str] = {}
    checked: set[rulebooks.Fights | None] = set()
    for variant in variants:
        if plain._fights is None:
            for layer in variant.layers:
                place = layer.place((next(iter(layer.table)),))
                problems.errors.append(
                    place._replace(message=f"the {plain.name} system {_IN_PYTHON}")
                )
            continue
        try:
            fights = plain._fights.under(variant.layers)
            if fights not in checked:
                checked.add(fights)
                for place, warning in fights.check(problems.within(("system",))(())).items():
                    # A line that is read in any variant is not idle.
                    idle[place] = idle.get(place, warning) and warning
        except SimError as fault:
            problems.errors += [one for one in fault.problems if one not in problems.errors]
            checked.add(None)
            continue
        if variant.layers:
            own = plugged(replace(plain, game=fights.duel, _fights=fights), plugins)
            variant.system = replace(own, rules=variant.system.rules)
    if None in checked or (plain._fights is None and any(v.layers for v in variants)):
        problems.raise_any()
    problems.warnings += [place._replace(message=why) for place, why in idle.items() if why]
