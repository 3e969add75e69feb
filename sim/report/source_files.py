"""The scenario, and copies of the files that it names, so that a report can be run again."""

from __future__ import annotations

import shutil
import tomllib
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from sim.input import toml
from sim.input.spelling import tidy_key
from sim.results.results import Results


class Sources(NamedTuple):
    scenario: str  # with no path of the author's machine
    copied: list[str]
    missing: list[str]  # saved results do not hold their files


def copy_sources(results: Results, folder: Path) -> Sources:
    text = results._scenario_text()
    data, moved = tomllib.loads(text), False
    files: dict[str, str] = {}  # from its name in the report, to its path from the scenario
    for key, value in data.items():
        if tidy_key(key) == "plugins" and value:  # the rows of sheets are already in the text
            paths = [value] if isinstance(value, str) else value
            names = [_add(path, files) for path in paths]
            if names != paths:
                data[key], moved = names[0] if isinstance(value, str) else names, True
    text = toml.write(data) if moved else text
    (folder / "scenario.toml").write_bytes(text.encode())
    copied = []
    for name, path in files.items():
        source = results._study and results._study.scenario._folder / path
        if source and source.is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / name)
            copied.append(name)
    return Sources(text, copied, [name for name in files if name not in copied])


def _add(path: str, files: dict[str, str]) -> str:
    """List a file, and return its name in the report: as written, if that stays inside it."""
    written = PureWindowsPath(path)  # which reads both kinds of slash
    path = written.as_posix()
    name = written.name if written.anchor or ".." in written.parts else path
    while name == "scenario.toml" or files.setdefault(name, path) != path:
        name = f"more/{name}"
    return name
