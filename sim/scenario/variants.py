"""A scenario's variants: their rules, and their changes to gear and fighters."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from sim import limits
from sim.errors import suggest
from sim.input.spelling import is_printable
from sim.input.toml import KeyPath
from sim.rulebook.book import SECTIONS, Layer
from sim.scenario.fighters import Fighters
from sim.scenario.problems import Problems, explain
from sim.scenario.sweep import group_words, members
from sim.systems.base import System
from sim.systems.keys.armory import Armory
from sim.systems.keys.model import Raw, fold, shown


@dataclass
class Variant:
    name: str
    rules: dict[str, Any]
    written_in: dict[str, str]  # for each rule, the variant that sets it
    fighters: Fighters
    layers: list[Layer]  # the lines that it changes, after those of the variants that it extends
    system: System  # with those lines

    def where(self, path: KeyPath) -> KeyPath:
        return (
            "variants",
            self.written_in.get(str(path[0]), self.name) if path else self.name,
            *path,
        )


def named_tables(section: Any, path: KeyPath, problems: Problems) -> dict[str, Raw]:
    """The tables of a section such as [fighters], by name."""
    if not isinstance(section, Mapping):
        problems.add(path, f"must be named tables. Write [{path[-1]}.NAME] above each one's keys.")
        return {}
    for name, keys in section.items():
        if not isinstance(keys, Mapping):
            problems.add((*path, name), f"must be a table of keys, under [{path[-1]}.NAME].")
        elif not name or len(name) > 200 or not is_printable(name):
            problems.add((*path, name), "a name is 1 to 200 printable characters. Rename it.")
    return {name: keys for name, keys in section.items() if isinstance(keys, Mapping)}


def read_variants(
    written: Mapping[str, Raw],
    system: System,
    gear: Mapping[str, Mapping[str, Raw]],
    own: Mapping[str, Raw],
    problems: Problems,
    skipped: Mapping[str, Mapping[str, str]] | None = None,
) -> list[Variant]:
    """`skipped` has, by section, the rows of sheets that could not be read."""
    skipped = skipped or {}
    plain = Armory(system.shelves, gear, refused=skipped)
    for shelf, items in gear.items():
        for name in items:
            check_item(plain, shelf, name, (shelf, name), problems)
    unchanged = Fighters(system, own, (), plain, problems, skipped.get("fighters"))
    for name in own:
        if ("fighters", name) not in problems.origins:  # a row was checked as it was read
            unchanged.check(name)

    variants = []
    for name in written:
        rules: dict[str, Any] = {}
        written_in: dict[str, str] = {}
        gear_changes: dict[str, dict[str, Raw]] = {shelf: {} for shelf in system.shelves}
        touched: dict[tuple[str, str], dict[str, KeyPath]] = {}  # where each change was written
        fighter_changes: list[tuple[KeyPath, str, Raw]] = []
        for ancestor in ancestry(name, written, problems):
            lines = _lines_of(written[ancestor], system)
            for key, value in written[ancestor].items():
                path: KeyPath = ("variants", ancestor, key)
                if key == "fighters":
                    changed = named_tables(value, path, problems)
                    fighter_changes += [((*path, who), who, keys) for who, keys in changed.items()]
                elif key in system.shelves:
                    for item, keys, where in _gear_changes(value, key, plain, path, problems):
                        gear_changes[key][item] = {**gear_changes[key].get(item, {}), **keys}
                        for changed_key in keys:
                            touched.setdefault((key, item), {})[changed_key] = where
                elif key != "extends" and key not in lines:
                    rules[key], written_in[key] = value, ancestor
        fighters = unchanged
        if touched or fighter_changes:
            armory = Armory(system.shelves, gear, gear_changes, skipped)
            for (shelf, item), places in touched.items():
                check_item(armory, shelf, item, [*places.values()][-1], problems, places)
            fighters = Fighters(system, own, fighter_changes, armory, problems, unchanged.skipped)
            for path, who, _ in fighter_changes:
                if found := fighters.find(who, path):
                    fighters.check(found)
        layers = layers_of(name, written, system, problems)
        variants.append(Variant(name, rules, written_in, fighters, layers, system))
    return variants


def layers_of(
    name: str, written: Mapping[str, Raw], system: System, problems: Problems
) -> list[Layer]:
    """The lines that a variant changes, after those of the variants that it extends."""
    return [
        Layer(lines, problems.within(("variants", ancestor)))
        for ancestor in ancestry(name, written, problems)
        if (lines := _lines_of(written[ancestor], system))
    ]


def _lines_of(variant: Raw, system: System) -> Raw:
    own_keys = system._fights.book.keys["variant"] if system._fights else system.rules.model_fields
    return {
        key: value
        for key, value in variant.items()
        if key in SECTIONS and isinstance(value, Mapping) and key not in own_keys
    }


def _gear_changes(
    section: Any, shelf: str, armory: Armory, path: KeyPath, problems: Problems
) -> Iterator[tuple[str, Raw, KeyPath]]:
    """Each item that a variant changes. Groups come first, so that an item's own change wins."""
    changes = named_tables(section, path, problems)
    for name in sorted(changes, key=lambda name: (bool(armory.find(shelf, name)), name != "all")):
        known = armory.find(shelf, name)
        items = [known] if known else members(armory, shelf, name)
        if not items:
            fix = suggest(name, [*group_words(armory, shelf), *armory.names(shelf)])
            problems.add((*path, name), f"there is no {shown(name)} to change. {fix}")
        yield from ((item, changes[name], (*path, name)) for item in items)


def ancestry(name: str, written: Mapping[str, Raw], problems: Problems) -> list[str]:
    """A variant after those that it extends."""
    line = [name]
    while "extends" in written[line[0]]:
        wanted, path = written[line[0]]["extends"], ("variants", line[0], "extends")
        alike = (other for other in written if fold(other) == fold(str(wanted)))
        parent = wanted if isinstance(wanted, str) and wanted in written else next(alike, None)
        if parent is None:
            problems.add(path, f"there is no variant {shown(wanted)}. {suggest(wanted, written)}")
            break
        if parent in line:
            problems.add(path, f"{' extends '.join((*line[::-1], parent))}: a circle. Break it.")
            break
        if len(line) > limits.ANCESTORS:
            problems.add(("variants", name), f"has over {limits.ANCESTORS} ancestors. Use fewer.")
            problems.raise_any()
        line.insert(0, parent)
    return line


def check_item(
    armory: Armory,
    shelf: str,
    name: str,
    where: KeyPath,
    problems: Problems,
    places: Mapping[str, KeyPath] | None = None,
) -> None:
    """`places` has the tables of any keys that were not written at `where`."""
    try:
        armory.item(shelf, name)
    except ValidationError as fault:
        for path, message in explain(fault, armory.shelves[shelf].item):
            table = (places or {}).get(str(path[0]), where) if path else where
            problems.add((*table, *path), message)
    except ValueError as fault:
        problems.add((*where, "extends"), str(fault))
    except RecursionError:
        problems.add((*where, "extends"), "has too many ancestors. Use fewer.")
