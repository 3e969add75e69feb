"""A scenario checked and expanded: everything that a run needs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim.errors import Problem
from sim.input.toml import KeyPath
from sim.rulebook import book
from sim.scenario.cells import Cell, Expansion
from sim.scenario.groups import Groups
from sim.scenario.lacking import without_lacking
from sim.scenario.listed import listed_actions, locate
from sim.scenario.matchups import Matchups, read_matchups
from sim.scenario.problems import Problems
from sim.scenario.settings import FORMAT, SECTIONS, SHEETS, Expect, Settings
from sim.scenario.sweep import Axis, read_sweep
from sim.scenario.system import give_systems, plugged, read_system
from sim.scenario.unused_keys import warn_of_unused_keys
from sim.scenario.variants import Variant, named_tables, read_variants
from sim.systems.base import System
from sim.systems.keys.model import Raw

if TYPE_CHECKING:
    from sim.scenario.imports import Imports

Each = Callable[[Settings, Cell, float], None]  # told of each cell, and the share that are made


@dataclass
class Plan:
    file: str
    settings: Settings
    system: System
    variants: list[Variant]
    matchups: list[Matchups]
    axes: list[Axis]
    columns: list[str]  # the names of each cell's labels
    cells: list[Cell]
    has_plugins: bool
    imports: Imports | None = None  # what its sheets held
    listed: dict[str, Problem] = field(default_factory=dict)  # actions that it writes or lists

    def origin_of(self, cell: Cell) -> tuple[Variant, Matchups, list[Axis]]:
        """What expands into just that cell."""
        path, a, b, point = cell.spot
        variant = next(one for one in self.variants if one.name == cell.labels[0])
        table = next(one for one in self.matchups if one.path == path)
        along = zip(self.axes, point, strict=True)
        axes = [axis._replace(points=[axis.points[at]]) for axis, at in along]
        return variant, table._replace(a={a: 1}, b={b: 1}), axes


def make_plan(
    data: Raw,
    folder: Path,
    plugins: Sequence[Any],
    problems: Problems,
    only: str | None = None,
    quiet: bool = False,
    unmade: bool = False,
    each: Each | None = None,
) -> Plan:
    """Raises SimError with every mistake that it finds."""
    if type(version := data.get("format")) is int and version > FORMAT:
        problems.add(
            ("format",), f"{version} is newer than this sim, which reads {FORMAT}. Upgrade sim."
        )
        problems.raise_any()
    plain = read_system(data, folder, plugins, problems)
    system = plugged(plain, plugins)
    top = {key: value for key, value in data.items() if key not in (*SECTIONS, *system.shelves)}
    for name in [name for name in top if name in book.SECTIONS]:
        problems.add((name,), f"is part of the rules. Write it under [rulebook.{name}].")
        del top[name]
    settings = problems.validate(Settings, top, ())
    if "precision" in top and "duels" in top:
        problems.add(("precision",), "takes the place of duels. Remove one of them.")
    _check_bounds(top.get("expect"), problems)

    tables = {
        section: named_tables(data.get(section, {}), (section,), problems)
        for section in (*system.shelves, "fighters")
    }
    imports, skipped = None, {}
    if any(data.get(key) for key in SHEETS):
        from sim.scenario import rosters

        imports = rosters.read_sheets(data, folder, system, tables, problems)
        tables = {section: own | imports.tables(section) for section, own in tables.items()}
        skipped = {section: imports.skipped(section) for section in tables}
    gear = {shelf: tables[shelf] for shelf in system.shelves}
    written = named_tables(data.get("variants", {}), ("variants",), problems) or {"base": {}}
    variants = read_variants(written, system, gear, tables["fighters"], problems, skipped)
    give_systems(variants, plain, plugins, problems)
    variants = [variant for variant in variants if only in (None, variant.name)]
    fighters = variants[0].fighters
    groups = Groups(named_tables(data.get("groups", {}), ("groups",), problems), fighters)
    matchups = read_matchups(data.get("matchups"), groups)
    axes = read_sweep(data.get("sweep", {}), fighters, problems)
    if plugins or not system._fights:
        _refuse_groups(system, matchups, axes, problems)
    for variant in variants:
        if variant.system._fights:
            variant.system._fights.locate = partial(locate, data, problems)
    expansion = Expansion(system, variants, matchups, axes, problems, unmade)
    cells = expansion.cells(partial(each, settings) if each and settings and not plugins else None)
    if settings and not settings.weapons_only:
        cells = without_lacking(cells, matchups, problems)
    problems.raise_any()
    listed = listed_actions(data, cells, problems)
    problems.raise_any()
    assert settings
    if imports:
        named = {name for table in matchups for name in table.fighters()}
        fighting = {name for one in named for name in fighters.lineage(one)}
        rosters.warn_of_rows(imports, fighting, cells, problems)
    columns = expansion.columns
    plan = Plan(
        problems.file,
        settings,
        system,
        variants,
        matchups,
        axes,
        columns,
        cells,
        bool(plugins),
        imports,
        listed,
    )
    if not quiet:
        warn_of_unused_keys(plan, tables | {"variants": written}, only, problems)
    return plan


def _refuse_groups(
    system: System, matchups: list[Matchups], axes: list[Axis], problems: Problems
) -> None:
    """Rules in Python are written for two fighters."""
    places: list[KeyPath] = [table.path for table in matchups if table.groups]
    if not (places := places + [("sweep", axis.key) for axis in axes if axis.of_group]):
        return
    if system._fights:
        why = "Python plug-ins play only duels. Write the rule as a line of the rulebook instead"
    else:
        why = f"the {system.name} system plays only duels. Use a system that has a rulebook"
    problems.add(places[0], f"this is a group fight, and {why}.")
    problems.raise_any()


def _check_bounds(targets: Any, problems: Problems) -> None:
    for place, target in enumerate(targets if isinstance(targets, list) else ()):
        if not (expect := problems.validate(Expect, target, ("expect", place))):
            continue
        if expect.min is None and expect.max is None:
            problems.add(("expect", place), "has no bounds. Add min, max or both.")
        elif expect.min is not None and expect.max is not None and expect.min > expect.max:
            problems.add(("expect", place, "min"), "is above max. Swap them.")
