"""Files to start from: a commented scenario, or a copy of a shipped example."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from string import Template

from sim.errors import Problem, SimError, suggest
from sim.input import toml
from sim.scenario import examples
from sim.scenario.settings import SHEETS, file_names
from sim.systems.base import System

_FAMILIAR = ("knight", "ogre")  # of a long list of creatures


def template(system: System, named: str) -> str:
    """A system's own starter, or else one made from its rulebook. `named` is its name or file."""
    folder = files(__package__) / "starters"
    if named == system.name and (own := folder / f"{named}.toml").is_file():
        return own.read_text("utf-8")
    fighters = {name: {"extends": name} for name in system.creatures}
    fighters = {name: fighters[name] for name in _FAMILIAR if name in fighters} or fighters
    needed: dict[str, int | str] = {
        key.name: 10 for key in system.fighter._keys() if key.default is ...
    }
    if weapons := system.shelves["weapons"].catalogue:
        needed["weapon"] = next(iter(weapons))
    hero, foe, *_ = (*fighters.values(), needed, needed)
    armor = ["none", *system.shelves["armor"].catalogue]
    return Template((folder / "any.txt").read_text("utf-8")).substitute(
        system=json.dumps(named, ensure_ascii=False),
        flag=f'"{named}"' if " " in named else named,
        hero=toml.write(hero).strip(),
        foe=toml.write(foe).strip(),
        sweep="# " * (len(armor) == 1) + toml.write({"a.armor": armor[:4]}).strip(),
    )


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
