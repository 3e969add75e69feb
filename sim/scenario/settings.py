"""The keys of a scenario that are the same in every system."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator

from sim import limits
from sim.input.spelling import tidy_key
from sim.input.toml import KeyPath
from sim.rulebook.book import BLOCKS
from sim.rulebook.book import SECTIONS as _LINES
from sim.scenario.problems import Problems
from sim.systems.keys.model import Keys, key
from sim.table_names import TABLES

FORMAT = 1
SECTIONS = ("variants", "fighters", "groups", "matchups", "sweep", "rulebook")
# The keys that name sheets, and the section that the rows of each join.
SHEETS = {"roster": "fighters", "weapon_table": "weapons", "armor_table": "armor"}
SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
BLOCK_SUFFIXES = (".txt", ".md", ".markdown", ".json", ".jsonl", ".ndjson")

Files = Annotated[
    list[str],
    BeforeValidator(
        lambda names: [names] if isinstance(names, str) else names,
        json_schema_input_type=str | list[str],
    ),
]


class Expect(Keys):
    """A balance target."""

    stat: str = key(..., "a column of the table")
    table: Literal[TABLES] = key(  # type: ignore[valid-type]
        "summary", "the table that it is in"
    )
    where: dict[str, Any] = key({}, "the rows that must hold; all of them if left out")
    min: float | None = key(None, "the lowest value allowed")
    max: float | None = key(None, "the highest value allowed")


class Settings(Keys):
    format: int = key(FORMAT, "the version of the scenario format", least=1)
    title: str = key("", "the question that the scenario asks")
    description: str = key("", "a paragraph for the top of the report")
    system: str | dict[str, Any] = key(
        "d20", "a shipped system, a rulebook's file beside the scenario, or a rulebook as a table"
    )
    duels: int = key(10_000, "duels for each cell", least=1, most=limits.DUELS)
    precision: float | None = key(
        None,
        "in place of duels: run each cell until its win shares are within this, either way",
        least=0.00001,
        most=0.5,
    )
    exact: bool = key(
        False, "solve each duel exactly, as --exact does, unless a run asks for duels"
    )
    seed: int = key(0, "the same seed gives the same numbers", least=0, most=2**63 - 1)
    max_rounds: int = key(
        100, "a duel still going after this is a draw", least=1, most=limits.ROUNDS
    )
    weapons_only: bool = key(False, "let creatures fight without spells or the like that they lack")
    roster: Files = key([], "sheets or stat blocks of fighters, relative to the scenario")
    weapon_table: Files = key([], "sheets of your own weapons")
    armor_table: Files = key([], "sheets of your own armor and shields")
    plugins: Files = key([], "Python files that add rules; running them needs --allow-plugins")
    expect: list[Expect] = key([], "balance targets, for `sim check`")

    _also: ClassVar[tuple[str, ...]] = (*SECTIONS, "weapons", "armor")


def file_names(written: Any) -> list[str]:
    """The files that a key names; none if it is wrong, which `Settings` reports."""
    names = [written] if isinstance(written, str) else written
    return names if isinstance(names, list) and all(isinstance(n, str) for n in names) else []


def is_rulebook(keys: Mapping[str, Any]) -> bool:
    """Whether a file's keys are a rulebook's, and not a scenario's."""
    names = set(map(tidy_key, keys))
    return bool(names & {"keys", "extends", *_LINES}) and not names & {
        "matchups",
        "variants",
        "system",
    }


def tidy(table: Any, problems: Problems, path: KeyPath = (), names: bool = False) -> Any:
    """A scenario with its keys in lower case. The names that users gave are left as they are."""
    if len(path) > 12:
        problems.add(path[:4], "is nested too deeply. Flatten it.")
        return {}
    if isinstance(table, list | tuple | range):
        return [tidy(item, problems, (*path, place)) for place, item in enumerate(table)]
    if not isinstance(table, Mapping):
        if isinstance(table, os.PathLike):
            return os.fspath(table)
        return table.tolist() if hasattr(table, "tolist") else table  # NumPy's, from a notebook
    tidied = {}
    for written, value in table.items():
        name = str(written).strip() if names else tidy_key(written)
        here = (*path, name)
        if name in tidied:
            problems.add(here, "is given twice, in different spellings. Remove one.")
        if here in (("rulebook",), ("system",)) or (
            (len(here) == 3 and here[0] == "variants" and name in _LINES)
            or (not names and here[-3:-2] == ("fighters",) and name in (*BLOCKS, "state"))
        ):
            tidied[name] = value  # a rulebook has names and formulas of its own
            continue
        tidied[name] = tidy(value, problems, here, names=not names and _holds_names(here, value))
    return tidied


def _holds_names(path: KeyPath, value: Any) -> bool:
    if path[0] == "matchups":
        return path[-1] in ("a", "b")
    if len(path) == 3 and path[0] == "groups":
        return path[-1] == "members"
    if len(path) == 3 and path[0] == "variants" and isinstance(value, Mapping):
        return all(isinstance(inner, Mapping) for inner in value.values())
    return len(path) == 1 and path[0] not in ("sweep", "expect")
