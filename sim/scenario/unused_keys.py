"""Warning of keys that change nothing: the fights are compiled again without each, and compared."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from sim.errors import Problem, SimError
from sim.input.toml import KeyPath
from sim.rulebook.book import history
from sim.scenario.cells import Cell, Expansion
from sim.scenario.problems import Problems
from sim.scenario.sweep import keys_along
from sim.scenario.variants import Variant, ancestry, read_variants
from sim.systems.keys.armory import Item
from sim.systems.keys.model import Keys, Raw, fold

if TYPE_CHECKING:
    from sim.scenario.plan import Plan

# These say what a thing is, for readers, tables and sweeps. No fight need read them.
_LABELS = (
    *("extends", "name", "type", "category", "price", "challenge"),
    *("left_out", "guessed", "lacks", "weapons_only"),
)
_FEW = 40  # cells; of more, only enough are tried to meet each variant, fighter and swept value


class Written(NamedTuple):
    path: KeyPath
    model: type[Keys]
    name: str
    value: Any = None


def warn_of_unused_keys(plan: Plan, tables: Raw, only: str | None, problems: Problems) -> None:
    """`tables` has the scenario's variants, fighters and gear, with the rows of its sheets."""
    trials, idle = _Trials(plan, tables), dict[tuple[KeyPath, str], list[str]]()
    for key in _written(plan, tables, problems):
        if key.name in _LABELS or (only and key.path[:2] != ("variants", only)):
            continue
        if not problems.has_warned(key.path) and (why := trials.why_idle(key)):
            idle.setdefault((key.path[:-1], why), []).append(str(key.path[-1]))
    for (table, why), (first, *others) in idle.items():
        also = f" The same goes for {', '.join(others)}." * bool(others)
        problems.warn((*table, first), f"has no effect: {why}.{also}")
    problems.warnings += _lines_of_rules_that_are_off(plan.cells)


def _lines_of_rules_that_are_off(cells: Sequence[Cell]) -> Iterator[Problem]:
    """A changed line counts for nothing if the one feature that reads it is never in force."""
    books = {id(cell.system): cell.system._fights.book for cell in cells if cell.system._fights}
    read = {name for book in books.values() for line in book.own for name in line.names}
    changed = {}
    for book in books.values():
        for line in book.own:
            *_, first = (one for one in history(line) if one.text != "usual" or one is line)
            if first.block and first.role and not line.block and line.name not in read:
                changed[line.place] = line, first.block, book
    for place, (line, block, book) in changed.items():
        when = book.lines["features"].get(block.key)
        sheets = (sheet for cell in cells for sheet in cell.sheets())
        if when and "." not in line.name and not any(one.may_have(block.key) for one in sheets):
            fix = f'"{book.blocks[block].name}" reads it, and is in force only when {when.text}'
            yield place._replace(message=f"has no effect: {fix}.")


def _written(plan: Plan, tables: Raw, problems: Problems) -> Iterator[Written]:
    system = plan.system
    printed = {"ac", *(key for creature in system.creatures.values() for key in creature)}

    def within(path: KeyPath, model: type[Keys], keys: Raw) -> Iterator[Written]:
        for name, value in keys.items():
            if "attacks" in keys and name in printed:
                continue  # a stat block has it, whatever the rules
            yield Written((*path, name), model, name, value)
            if model is system.fighter and name in model.slots and isinstance(value, Mapping):
                yield from within((*path, name), system.shelves[model.slots[name]].item, value)

    models = {"fighters": system.fighter} | {s: kind.item for s, kind in system.shelves.items()}
    variants = {("variants", name): keys for name, keys in tables["variants"].items()}
    for path, table in ({(): tables} | variants).items():
        for section, model in models.items():
            for name, keys in table.get(section, {}).items():
                if (*path, section, name) not in problems.origins:
                    yield from within((*path, section, name), model, keys)
    rules = {key.name for key in system.rules._keys()}
    for path, keys in variants.items():
        yield from within(path, system.rules, {k: v for k, v in keys.items() if k in rules})
    for table in plan.matchups:
        yield from within(table.path, system.matchup, table.keys)
    for axis in plan.axes:
        if not axis.of_group:
            yield Written(("sweep", axis.key), *[*keys_along(system, axis.scope, axis.path)][-1])


class _Trials:
    def __init__(self, plan: Plan, tables: Raw) -> None:
        self.plan, self.tables = plan, tables
        self.variants = {variant.name: variant for variant in plan.variants}
        self._read: dict[tuple[KeyPath, Any, str], Variant] = {}

    def why_idle(self, key: Written) -> str:
        """Nothing, if the key changes a fight, only restates a value, or is for nobody's fight."""
        for declared in key.model._keys():
            if declared.name == key.name and not any(map(declared.in_play, self._rules)):
                return f"no variant has {declared.about.needs}"
        tried, first = 0, None
        for cell in self._sample:
            if not self._concerns(key.path, cell):
                continue
            other = self._changed(cell, key.path, None)
            if other is None or other.game != cell.game:
                return ""
            tried += 1
            first = first or (cell if _keys_of(other) != _keys_of(cell) else None)
        if first is None:
            return ""
        if type(key.value) is int:  # a score of 11 is read, though it comes to the same as 10
            higher = (self._changed(first, key.path, key.value + step) for step in (2, 6))
            if any(other and other.game != first.game for other in higher):
                return ""
        if len(self._sample) < len(self.plan.cells):
            return f"the {tried} fights that were tried without it are the same"
        return "every fight is the same without it"

    @cached_property
    def _rules(self) -> list[Keys]:
        return list({id(cell.rules): cell.rules for cell in self.plan.cells}.values())

    @cached_property
    def _sample(self) -> list[Cell]:
        seen, sample = set[tuple[int, Any]](), list[Cell]()
        for cell in Random(0).sample(self.plan.cells, len(self.plan.cells)):
            table, a, b, point = cell.spot
            marks = set(enumerate((cell.labels[0], table, a, b, *point)))
            if len(sample) < _FEW or not marks <= seen:
                seen |= marks
                sample.append(cell)
        return sample

    def _concerns(self, path: KeyPath, cell: Cell) -> bool:
        """False only where the key cannot have reached the cell."""
        variant = self.variants[cell.labels[0]]
        if path[0] == "variants":
            if path[1] not in ancestry(variant.name, self.tables["variants"], Problems("")):
                return False
            path = path[2:]
        if path[0] == "matchups":
            return bool(path[:2] == cell.spot[0])
        if len(path) < 3:
            return True
        section, name = str(path[0]), str(path[1])
        if section == "fighters":
            meant = variant.fighters.meant
            kin = (variant.fighters.lineage(meant(who)[0]) for who, _ in cell.everyone())
            return any(fold(meant(name)[0]) in map(fold, names) for names in kin)
        item = variant.fighters.armory.find(section, name)
        if item is None or fold(item) in self._parents:  # a group of items, or one that is extended
            return True
        return any(
            fold(item) in fold(held.name) for _, one in cell.everyone() for held in gear(one)
        )

    @cached_property
    def _parents(self) -> set[str]:
        items = (keys for shelf in self.plan.system.shelves for keys in self.tables[shelf].values())
        return {fold(str(keys["extends"])) for keys in items if "extends" in keys}

    def _changed(self, cell: Cell, path: KeyPath, value: Any) -> Cell | None:
        """The cell with another value of one key, or none. None if it cannot do without."""
        plan, problems = self.plan, Problems("")
        variant, table, axes = plan.origin_of(cell)
        axes = [axis for axis in axes if path != ("sweep", axis.key)]
        try:
            if path[0] == "matchups":
                table = table._replace(keys=_with(table.keys, path[2:], value))
            elif path[0] != "sweep":
                variant = self._variant(variant, path, value)
            cells = Expansion(plan.system, [variant], [table], axes, problems).cells()
        except SimError:
            return None
        return cells[0] if cells else None

    def _variant(self, variant: Variant, path: KeyPath, value: Any) -> Variant:
        if (known := (path, value, variant.name)) not in self._read:
            tables = _with(self.tables, path, value)
            system, problems = self.plan.system, Problems("")
            # Those who come from a sheet's row are not checked again, and none need be.
            problems.origins = {("fighters", name): ("", 0) for name in tables["fighters"]}
            line = ancestry(variant.name, tables["variants"], problems)
            written = {name: tables["variants"][name] for name in line}
            shelves = {shelf: tables[shelf] for shelf in system.shelves}
            read = read_variants(written, system, shelves, tables["fighters"], problems)[-1]
            self._read[known] = replace(read, system=variant.system)
        return self._read[known]


def gear(value: Any) -> Iterator[Item]:
    """Every item that a fighter has."""
    if isinstance(value, Item):
        yield value
    elif isinstance(value, Keys | list | tuple):
        for inner in value:
            yield from gear(inner)


def _with(table: Raw, path: Sequence[Any], value: Any) -> dict[str, Any]:
    name, *deeper = path
    inner = _with(table[name], deeper, value) if deeper else value
    return {key: own for key, own in {**table, name: inner}.items() if own is not None}


def _keys_of(cell: Cell) -> str:
    return repr((cell.fighters, cell.rules, cell.matchup))
