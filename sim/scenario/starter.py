"""Files to start from: a commented scenario, or a copy of a shipped example."""

from __future__ import annotations

import os
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from sim.errors import Problem, SimError, suggest
from sim.input import toml
from sim.scenario import examples
from sim.scenario.settings import SHEETS, file_names
from sim.systems.base import System


def template(system: System) -> str:
    file = files(__package__) / "starters" / f"{system.name}.toml"
    if not file.is_file():
        fix = f"{system.name} has no commented scenario. Copy an example with --example."
        raise SimError(Problem(fix, "--system"))
    return file.read_text("utf-8")


def example(name: str) -> Path:
    shipped = examples.files()
    if (stem := Path(name).name.casefold().removesuffix(".toml")) not in shipped:
        fix = f'there is no example "{name}". {suggest(stem, shipped)}'
        raise SimError(Problem(fix, "--example"))
    return shipped[stem]


def copy_of(source: Path, target: Path) -> dict[Path, bytes]:
    """An example, and beside it the plug-ins and sheets that it names."""
    keys = toml.parse(source.read_text("utf-8"), source.name)
    named = [name for key in ("plugins", *SHEETS) for name in file_names(keys.get(key))]
    companions = {target.parent / name: (source.parent / name).read_bytes() for name in named}
    return {target: source.read_bytes()} | companions


def write_new(contents: Mapping[Path, bytes]) -> list[Path]:
    """Write all of these or none. After the first, a file that is already the same is kept."""
    first = next(iter(contents))
    written: list[Path] = []
    path = first
    try:
        for path, content in contents.items():
            if path != first and path.is_file() and path.read_bytes() == content:
                continue
            if os.path.lexists(path):
                other = "name" if path == first else "folder"
                fix = f"already exists, and is left as it is. Choose another {other}."
                raise SimError(Problem(fix, file=str(path)))
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                written.append(path)
                file.write(content)
    except (OSError, SimError) as fault:
        for ours in written:
            ours.unlink(missing_ok=True)
        if isinstance(fault, SimError):
            raise
        fix = f"cannot be written ({fault.strerror}). Choose another name or folder."
        raise SimError(Problem(fix, file=str(path))) from None
    return written
