"""A rulebook as a system: finding its file, and making each cell's fight from it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from pydantic import ValidationError

from sim import limits, systems
from sim.engine.battle import Battle, Group
from sim.engine.duel import Duel
from sim.engine.game import A, B
from sim.errors import Problem, SimError, suggest
from sim.input import toml
from sim.input.spelling import fold, tidy_key
from sim.input.text import read_text
from sim.rulebook import steps, terms
from sim.rulebook.book import CATALOGUES, SECTIONS, Book, Layer
from sim.rulebook.check import Known, check
from sim.rulebook.compile import Refused, Setup
from sim.rulebook.sheet import Sheet
from sim.rulebook.terms import sound
from sim.rulebook.values import Table
from sim.systems import booked
from sim.systems.armory import Armory, GearKind
from sim.systems.base import Impossible, System
from sim.systems.booked import Fighter, Pages, Reader
from sim.systems.declared import parts_of, with_keys
from sim.systems.keys import Keys, Raw, tidied

Place = Callable[[toml.KeyPath], Problem]
_NOT_KEYS = {"variant": (*SECTIONS, *CATALOGUES), "matchup": ("a", "b", "weight", "waves", "rest")}
_MOST_SHEETS = 4096
_ROUNDS = 100


def file_layer(path: Path, name: str, shipped: bool = False) -> Layer:
    text = read_text(path)
    lines = toml.Lines(text)

    def place(key: toml.KeyPath) -> Problem:
        return Problem("", toml.dotted(key), name, lines.find(key))

    return Layer(toml.parse(text, name), place, shipped, text)


@cache
def shipped(name: str) -> Rulebook:
    path = systems.books()[name]
    layer = file_layer(path, f"the {name} rulebook", shipped=True)
    parent = layer.table.get("extends", "blank")
    base = shipped(parent) if name != "blank" else Rulebook(name, Book(), Reader())
    if (path.parent / "reader.py").exists():
        base = replace(base, reader=import_module(f"sim.systems.{path.parent.name}.reader").READER)
    return replace(base, name=name).under(layer)


def find(
    name: Any, place: Place, folder: Path, shown_in: Path, within: tuple[Path | None, ...] = ()
) -> Rulebook | None:
    """A shipped book, a file, or a book written out as a table at `place`. None if it is none."""
    if isinstance(name, Mapping):
        path, stem, layer = None, "rulebook", Layer(name, place)
    elif fold(str(name)) in (books := {fold(one): one for one in systems.books()}):
        return shipped(books[fold(str(name))])
    elif isinstance(name, str) and name.casefold().endswith(".toml"):
        file = name.replace("\\", "/")
        path, stem = (folder / file).resolve(), Path(file).stem
        layer = file_layer(folder / file, str(shown_in / file))
        folder, shown_in = (folder / file).parent, (shown_in / file).parent
    else:
        return None
    parent = next((v for k, v in layer.table.items() if tidy_key(k) == "extends"), "blank")
    if (path and path in within) or len(within) > limits.ANCESTORS:
        raise SimError(layer.place(("extends",))._replace(message="goes in a circle. Break it."))
    base = find(
        parent, lambda key: layer.place(("extends", *key)), folder, shown_in, (*within, path)
    )
    if base is None:
        fix = f'there is no rulebook "{parent}". {suggest(parent, systems.books())}'
        raise SimError(layer.place(("extends",))._replace(message=fix))
    book = replace(base.book, title=stem) if base.name == "blank" else base.book
    own = (*base.own, (layer.table, layer.text))
    return Rulebook(stem, book, base.reader, own, base.root or base.name).under(layer)


@dataclass(frozen=True, eq=False)
class Rulebook:
    """A book, and the Python that reads its fighters."""

    name: str
    book: Book
    reader: Reader
    own: tuple[tuple[Raw, str], ...] = ()  # the user's books in it, as read: each table and text
    root: str = ""  # the shipped book that the first of those extends

    def under(self, layer: Layer) -> Rulebook:
        return replace(self, book=self.book.under(layer))

    def system(self, max_rounds: int = _ROUNDS) -> System:
        """Raises SimError if its keys are wrong. Its lines are checked by `System.amended`."""
        book, models = self.book, self.models
        reader, fights = self.reader, Fights(self, book, max_rounds)
        return System(
            self.name,
            models.fighter,
            fights.duel,
            models.rules,
            models.matchup,
            book.title,
            book.credit,
            models.shelves,
            {**reader.creatures, **_catalogue(book, "fighters")},
            book.simplifications,
            reader.describe and partial(_described, reader.describe, fights.ask),
            reader.layouts,
            fights,
        )

    @cached_property
    def models(self) -> _Models:
        return _Models(self.book, self.reader)


def _described(describe: Callable[..., Any], ask: booked.Ask, shelf: str, item: Any) -> Any:
    return describe(shelf, item, ask)


def _catalogue(book: Book, section: str) -> dict[str, Raw]:
    return {name: tidied(item.keys) for name, item in book.catalogue[section].items()}


class Rules(Keys):
    _also: ClassVar[tuple[str, ...]] = SECTIONS[:-1]  # what else a misspelt key may have meant


class _Models:
    """The keys of a book's scenarios."""

    def __init__(self, book: Book, reader: Reader) -> None:
        self.book, self.reader = book, reader
        for table, taken in _NOT_KEYS.items():
            for name in book.keys[table].keys() & set(taken):
                fix = f'"{name}" means something else in a {table}. Rename it.'
                raise SimError(book.keys[table][name].place._replace(message=fix))
        self.rules = with_keys(Rules, book.keys["variant"], self.holds)
        self.matchup = with_keys(booked.Matchup, book.keys["matchup"], self.holds)
        self.fighter = with_keys(reader.fighter, book.keys["fighter"], self.holds)
        gear = {name: parts_of(one.keys).get("gear") for name, one in book.keys["fighter"].items()}
        if any(gear.values()):
            self.fighter.slots = {**self.fighter.slots, **{k: v for k, v in gear.items() if v}}
        self.shelves = dict(reader.shelves)
        for name, table in (("weapons", "weapon"), ("armor", "armor")):
            item = with_keys(self.shelves[name].item, book.keys[table], self.holds)
            self.shelves[name] = GearKind(
                item, {**self.shelves[name].catalogue, **_catalogue(book, name)}
            )
        self.pages = Pages(self.shelves)
        self.sheets: dict[int, tuple[Keys, dict[str, Any]]] = {}

    def written(self, keys: Keys) -> dict[str, Any]:
        """A fighter, a variant or a matchup, as formulas read it."""
        if (found := self.sheets.get(id(keys))) is None:
            if len(self.sheets) > _MOST_SHEETS:
                self.sheets = {}
            values = keys.sheet(self.pages) if isinstance(keys, Fighter) else self.pages.keys(keys)
            if isinstance(keys, booked.Matchup):
                values = {name: values[name] for name in self.book.keys["matchup"]}
            found = self.sheets[id(keys)] = keys, values
        return found[1]

    def holds(self, formula: str, rules: Keys) -> bool:
        place = Problem("", "when", self.book.title)
        book = self.book.under(Layer({"derived": {"holds": formula}}, lambda _: place))
        own = {k.name: self.pages.value(getattr(rules, k.attribute)) for k in self.rules._keys()}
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
        sheet = model.model_construct(**required | (vars(given) if given else {})).sheet(self.pages)
        items = {name: sheet[name] for name in (*model.slots, "weapon")}
        names = {
            name: tuple(items[name]) if isinstance(items.get(name), Table) else None
            for name in sheet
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


class Fights:
    """Makes the fights of one book: a system's, or that with a variant's lines."""

    def __init__(self, rulebook: Rulebook, book: Book, max_rounds: int) -> None:
        self.rulebook, self.book, self.max_rounds = rulebook, book, max_rounds
        self._sheets: dict[tuple[int, int, int], tuple[Sheet, Any]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Fights, (self.rulebook, self.book, self.max_rounds)

    def under(self, layers: Sequence[Layer]) -> Fights:
        book = self.book
        for layer in layers:
            book = book.under(layer)
        return Fights(self.rulebook, book, self.max_rounds) if layers else self

    def check(self, place: Problem) -> dict[Problem, str]:
        """Raises SimError. Returns each of the user's lines, with a warning if it is idle."""
        book, rulebook = self.book, self.rulebook
        if "damage" in book.lines["attack"] and not book.own and rulebook is _shipped(rulebook):
            return {}
        return check(book, rulebook.models.known, place)

    def sheet(self, fighter: Fighter, rules: Keys, matchup: Keys) -> Sheet:
        key = id(fighter), id(rules), id(matchup)
        if (found := self._sheets.get(key)) is None:
            if len(self._sheets) > _MOST_SHEETS:
                self._sheets = {}
            written = self.rulebook.models.written
            sheet = Sheet(self.book, written(rules) | written(matchup), written(fighter))
            found = self._sheets[key] = sheet, (fighter, rules, matchup)
        return found[0]

    def setup(
        self, a: Sequence[Fighter], b: Sequence[Fighter], rules: Keys, matchup: Any, crowd: bool
    ) -> Setup:
        """`a` and `b` have one fighter of each kind on their side."""
        one, other = (tuple([self.sheet(f, rules, matchup) for f in side]) for side in (a, b))
        return Setup((one, other), self.max_rounds, _FIRST.get(matchup.first), crowd)

    def duel(self, a: Fighter, b: Fighter, rules: Keys, matchup: Any) -> Duel:
        setup = self.setup([a], [b], rules, matchup, crowd=matchup.count > 1)
        try:
            return Duel(setup.fight(), matchup.count, matchup.bouts, setup.fight)
        except Refused as refused:
            raise Impossible(*refused.args) from None

    def battle(
        self,
        a: Sequence[Fighter],
        b: Sequence[Fighter],
        group: Group,
        waves: tuple[Group, ...],
        rules: Keys,
        matchup: Any,
    ) -> Battle:
        for name, instead in (("count", 'b = "4 orc"'), ("bouts", 'waves = ["orc", "orc"]')):
            if getattr(matchup, name) > 1:
                raise Impossible(name, f"is for duels. With a group, write it like {instead}.")
        setup = self.setup(a, b, rules, matchup, crowd=True)
        try:
            return Battle(setup.fight(), group, waves, matchup.rest * (len(waves) > 1), setup.fight)
        except Refused as refused:
            raise Impossible(*refused.args) from None

    def ask(self, fighter: Raw, rules: Raw, line: str) -> Any:
        """A line of [attack], as a fighter makes their first attack on their twin."""
        models = self.rulebook.models
        sheet = self.sheet(models.fighter_of(fighter), models.rules(**rules), models.matchup())
        me, twin = (sheet.view(frozenset(), owner) for owner in ("me", "target"))
        term = steps.attack_scope(me.actor(sheet.keys["weapon"]), twin).read(line)
        return sound(term.data) if term.kind == terms.CONST else None


_FIRST = {"a": A, "b": B}


def _shipped(rulebook: Rulebook) -> Rulebook | None:
    return shipped(rulebook.name) if rulebook.name in systems.books() else None
