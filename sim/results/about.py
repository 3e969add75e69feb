"""What a reader needs beside the numbers: how they were made, and what they assume."""

from __future__ import annotations

import platform
from pathlib import Path
from typing import Any

from sim.runner.study import Study
from sim.scenario.cells import lacks_of
from sim.systems.keys.model import shown
from sim.version import __version__


def about(study: Study) -> dict[str, Any]:
    """Plain data, so that it can be saved."""
    plan, runner, settings = study.plan, study.runner, study.plan.settings
    return {
        "title": settings.title or Path(plan.file).stem,
        "description": settings.description,
        "file": Path(plan.file).name,
        "system": plan.system.name,
        "credit": plan.system.credit,
        "variants": list(dict.fromkeys(cell.labels[0] for cell in plan.cells)),
        "columns": plan.columns,
        "group_fights": sum(cell.is_group_fight for cell in plan.cells),
        "groups": _groups(study),
        "exact": runner.exact,
        "duels": None if runner.exact or runner.precision else runner.duels,
        "precision": None if runner.exact else runner.precision,
        "seed": runner.seed,
        "max_rounds": runner.max_rounds,
        "assumptions": _assumptions(study),
        "weapons_only": {
            name: list(lacks)
            for own in lacks_of(plan.cells).values()
            for name, lacks in own.items()
        },
        "remarks": _remarks(study),
        "simplifications": list(plan.system.simplifications),
        "expect": [expect.model_dump() for expect in settings.expect],
    }


def versions() -> dict[str, str]:
    from importlib.metadata import version

    libraries = {name: version(name) for name in ("numpy", "pandas")}
    return {"sim": __version__, "python": platform.python_version(), **libraries}


def _assumptions(study: Study) -> list[dict[str, str]]:
    rules = {id(cell.rules): (cell.labels[0], cell.rules) for cell in study.plan.cells}
    found = []
    for key in study.plan.system.rules._keys():
        users: dict[str, dict[str, None]] = {}
        for variant, own in rules.values():
            if key.about.assumption and key.in_play(own):
                users.setdefault(shown(getattr(own, key.attribute)), {})[variant] = None
        found += [
            {
                "key": key.name,
                "value": value,
                "meaning": key.meaning,
                "variants": ", ".join(variants),
            }
            for value, variants in users.items()
        ]
    return found


def _groups(study: Study) -> dict[str, str]:
    """Each group that fights, in words, as it is before any sweep."""
    found = {}
    for table in study.plan.matchups:
        for group in (group for waves in table.groups.values() for group in waves):
            members = (f"{count} {name}" if count > 1 else name for name, count in group.members)
            ranks = f"; the first {group.front} stand in front" * bool(group.front)
            found[group.name] = f"{', '.join(members)}{ranks}; targeting: {group.targeting}"
    return found


def _remarks(study: Study) -> list[str]:
    """Each remark once, after the fighters whom it is about."""
    fighters = {id(f): (name, f) for cell in study.plan.cells for name, f in cell.everyone()}
    subjects: dict[str, dict[str, None]] = {}
    for name, fighter in fighters.values():
        for remark in fighter.remarks():
            subjects.setdefault(remark, {})[name] = None
    return [f"{_listed(list(names))}: {remark}" for remark, names in subjects.items()]


def _listed(names: list[str]) -> str:
    joint = "; " if any("," in name for name in names) else ", "
    return joint.join(names[:6]) + f" and {len(names) - 6} more" * (len(names) > 6)
