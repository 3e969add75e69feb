"""The keys that a rulebook's scenarios may set, and what its formulas know of them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

from pydantic import ValidationError

from sim.errors import Problem, SimError, suggest
from sim.rulebook.blocks import under
from sim.rulebook.book import CATALOGUES, OWN, SECTIONS, Book, Layer
from sim.rulebook.check import Known
from sim.rulebook.formula import parse
from sim.rulebook.sheet import Sheet
from sim.rulebook.terms import sound
from sim.rulebook.values import Table, Wrong
from sim.systems.book import common
from sim.systems.book.common import Fighter, Reader, SheetWriter
from sim.systems.keys.armory import Armory, GearKind
from sim.systems.keys.declared import parts_of, with_keys
from sim.systems.keys.model import Keys, Raw, key, tidied

_SECTIONS = ("derived", "state", "functions", "fight", "turn", "attack", "round_end", "refuse")
_NOT_KEYS = {"variant": (*_SECTIONS, *CATALOGUES), "matchup": ("a", "b", "weight", "waves", "rest")}
MOST_SHEETS = 4096


def catalogue(book: Book, section: str) -> dict[str, Raw]:
    return {name: tidied(item.keys) for name, item in book.catalogue[section].items()}


class Rules(Keys):
    # Only a sweep sets these: a variant's own blocks are laid over the book as it is read.
    features: common.Tables = key(None, " ", internal=True)
    conditions: common.Tables = key(None, " ", internal=True)
    actions: common.Tables = key(None, " ", internal=True)

    _also: ClassVar[tuple[str, ...]] = SECTIONS[:-1]  # what else a misspelt key may have meant


class Models:
    """The keys of a book's scenarios."""

    def __init__(self, book: Book, reader: Reader) -> None:
        self.book, self.reader = book, reader
        for table, taken in _NOT_KEYS.items():
            for name in book.keys[table].keys() & set(taken):
                fix = f'"{name}" means something else in a {table}. Rename it.'
                raise SimError(book.keys[table][name].place._replace(message=fix))
        self.rules = with_keys(reader.rules or Rules, book.keys["variant"], self.holds)
        self.matchup = with_keys(common.Matchup, book.keys["matchup"], self.holds)
        self.fighter = with_keys(reader.fighter, book.keys["fighter"], self.holds)
        gear = {name: parts_of(one.keys).get("gear") for name, one in book.keys["fighter"].items()}
        if any(gear.values()):
            self.fighter.slots = {**self.fighter.slots, **{k: v for k, v in gear.items() if v}}
        self.shelves = dict(reader.shelves)
        for name, table in (("weapons", "weapon"), ("armor", "armor")):
            item = with_keys(self.shelves[name].item, book.keys[table], self.holds)
            self.shelves[name] = GearKind(
                item, {**self.shelves[name].catalogue, **catalogue(book, name)}
            )
        for written, place in (one for keys in book.keys.values() for one in keys.values()):
            if fault := self.unknown_condition(parts_of(written)):
                raise SimError(place._replace(message=fault))
        self.writer = SheetWriter(self.shelves)
        self.sheets: dict[int, tuple[Keys, dict[str, Any]]] = {}

    def unknown_condition(self, parts: Mapping[str, Any]) -> str | None:
        """What is wrong with a key's `when` or `needs`. Both read only a variant's keys."""
        try:
            nodes = list(parse(parts["when"]).walk()) if "when" in parts else []
        except Wrong as wrong:
            return f"its when {wrong}"
        if any(node.kind in ("call", "each") for node in nodes):
            return 'its when may only compare a variant\'s keys. Write it like "armor_die > 0".'
        names = [node.data.partition(".")[0] for node in nodes if node.kind == "name"]
        names += parts["needs"] if isinstance(parts.get("needs"), Mapping) else ()
        known = self.book.keys["variant"]
        for name in (name for name in names if name not in known):
            return f'it waits for "{name}", which is no key of a variant. {suggest(name, known)}'
        return None

    def written(self, keys: Keys) -> dict[str, Any]:
        """A fighter, a variant or a matchup, as formulas read it."""
        if (found := self.sheets.get(id(keys))) is None:
            if len(self.sheets) > MOST_SHEETS:
                self.sheets = {}
            values = (
                keys.sheet(self.writer) if isinstance(keys, Fighter) else self.writer.keys(keys)
            )
            if not isinstance(keys, Fighter):
                table = "matchup" if isinstance(keys, common.Matchup) else "variant"
                values = {name: values[name] for name in self.book.keys[table]}
            found = self.sheets[id(keys)] = keys, values
        return found[1]

    def holds(self, formula: str, rules: Keys) -> bool:
        place = Problem("", "when", self.book.title)
        book = under(self.book, Layer({"derived": {"holds": formula}}, lambda _: place))
        own = {k.name: self.writer.value(getattr(rules, k.attribute)) for k in self.rules._keys()}
        return bool(sound(Sheet(book, own, {"hp": 1}).before.read("holds").data))

    def fighter_of(self, keys: Raw) -> Fighter:
        model = self.fighter
        return model.model_validate(
            model.expand(model.inherit({}, keys)), context=Armory(self.shelves)
        )

    @cached_property
    def known(self) -> Known:
        model, example = self.fighter, self.reader.example
        required = {one.attribute: None for one in model._keys() if one.default is ...}
        try:
            plain = self.reader.fighter
            given = plain.model_validate(example, context=Armory(self.shelves)) if example else None
        except ValidationError as fault:
            raise SimError(
                Problem(str(fault.errors()[0]["msg"]), "weapons", self.book.title)
            ) from None
        sheet = model.model_construct(**required | (vars(given) if given else {})).sheet(
            self.writer
        )
        items = {name: sheet[name] for name in (*model.slots, "weapon")}
        names = {
            name: tuple(items[name]) if isinstance(items.get(name), Table) else None
            for name in sheet
            if name != OWN and (name != "priorities" or not self.book.takes(name))
        }
        tables = {"": (self.rules, self.matchup, model)} | {
            f"{slot}.": (self.shelves[shelf].item,) for slot, shelf in model.slots.items()
        }
        choices = {
            f"{prefix}{one.name}": one.choices
            for prefix, models in tables.items()
            for own in models
            for one in own._keys()
            if one.choices and isinstance(one.choices[0], str)
        }
        return Known((*self.book.keys["variant"], *self.book.keys["matchup"]), names, choices)
