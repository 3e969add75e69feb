"""The scenarios that a user named, each with a name that is safe for a folder."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from sim.errors import Problem, SimError
from sim.input import toml
from sim.input.text import read_text
from sim.plots._words import plain
from sim.results.results import SAVED, Results
from sim.scenario.scenario import Scenario, Source, as_scenario
from sim.scenario.settings import is_rulebook

CARD = ".sim-report.json"  # marks a report's folder, and holds its line in the index
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|index\.html", re.IGNORECASE)


class Entry(NamedTuple):
    source: Scenario | Results
    name: str
    # Digests by which a later run knows its own report: of the file's place, and of its text.
    origin: str
    text: str


def gather(
    sources: Sequence[Source | Results], allow_plugins: bool
) -> tuple[list[Entry], list[Problem]]:
    """Every scenario that can be read, and what is wrong with the rest."""
    entries: list[Entry] = []
    problems = [] if sources else [Problem("there is nothing to report on. Name a scenario.")]
    files: set[str] = set()
    for source in sources:
        named: Sequence[Source | Results] = [source]
        if isinstance(source, str | os.PathLike) and os.path.isdir(source):  # noqa: PTH112
            named = _scenarios_in(Path(source))
            if not named:
                fix = "holds no .toml files. Name a scenario, or a folder of them."
                problems.append(Problem(fix, file=str(source)))
        for one in named:
            try:
                entry = _entry(one, allow_plugins)
            except SimError as fault:
                problems += fault.problems
                continue
            if not isinstance(one, str | os.PathLike):
                entries.append(entry)
            elif entry.origin not in files:
                files.add(entry.origin)
                entries.append(entry)
    return entries, problems


def _scenarios_in(top: Path) -> list[Path]:
    """In subfolders too, but not the copies of scenarios that sim itself left there."""
    found = []
    for folder, inner, names in os.walk(top):
        inner[:] = [
            name
            for name in inner
            if not name.startswith(".")
            and not any(os.path.lexists(Path(folder, name, mark)) for mark in (CARD, SAVED))
        ]
        found += [
            Path(folder, name)
            for name in names
            if name.lower().endswith(".toml") and name[0] != "." and name != "pyproject.toml"
        ]
    scenarios = (file for file in found if not _is_rulebook(file))
    return sorted(scenarios, key=lambda file: (len(file.parts), file.parts))


def _is_rulebook(file: Path) -> bool:
    try:
        return is_rulebook(toml.parse(read_text(file), str(file)))
    except SimError:
        return False  # the fault is reported when it is loaded


def _entry(source: Source | Results, allow_plugins: bool) -> Entry:
    if isinstance(source, Results):
        scenario = source._study.scenario if source._study else None
        file, title, text = source._about["file"], source.title, source._scenario_text()
    elif isinstance(source, str | os.PathLike | Mapping | Scenario):
        source = scenario = as_scenario(source, allow_plugins)
        file, title, text = Path(source._file).name, source._data.get("title", ""), source._text
    else:
        kind = type(source).__name__
        raise SimError(f"a report is of a scenario, a folder or sim.run's results, not a {kind}.")
    if file == Scenario()._file:  # made in Python
        name = "-".join(re.findall(r"\w+", str(title).casefold()))
        origin, text = f"title: {title or file}", ""
    else:
        name = Path(file).stem
        origin = str((scenario._folder / file).resolve()) if scenario else f"{file}: {title}"
    return Entry(source, _safe(name), _digest(origin), _digest(text or origin))


def _safe(name: str) -> str:
    name = re.sub(r'[<>:"/\\|?*]', "-", plain(name))[:60].strip(". ") or "scenario"
    return f"report-{name}" if _RESERVED.fullmatch(name) else name


def _digest(text: str) -> str:
    return sha256(text.encode("utf-8", "replace")).hexdigest()[:16]
