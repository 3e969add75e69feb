"""A rulebook as a system: finding its file, and making each cell's fight from it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import Any

from sim import limits, systems
from sim.engine.battle import Battle, Group
from sim.engine.duel import Duel
from sim.engine.game import A, B
from sim.errors import Problem, SimError, suggest
from sim.input import toml
from sim.input.spelling import fold, tidy_key
from sim.input.text import read_text
from sim.rulebook import steps, terms
from sim.rulebook.book import Book, Layer
from sim.rulebook.check import check
from sim.rulebook.compile import Refused, Setup
from sim.rulebook.sheet import Sheet
from sim.rulebook.terms import sound
from sim.systems.base import Impossible, System
from sim.systems.book import common
from sim.systems.book.common import Fighter, Reader
from sim.systems.book.models import MOST_SHEETS, Models, catalogue
from sim.systems.keys.model import Keys, Raw

Place = Callable[[toml.KeyPath], Problem]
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
        base = replace(
            base, reader=import_module(f"sim.systems.games.{path.parent.name}.reader").READER
        )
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
        """Raises SimError if its keys are wrong. Its lines are checked by `Fights.check`."""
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
            {**reader.creatures, **catalogue(book, "fighters")},
            book.simplifications,
            reader.describe and partial(_described, reader.describe, fights.ask),
            reader.layouts,
            fights,
        )

    @cached_property
    def models(self) -> Models:
        return Models(self.book, self.reader)


def _described(describe: Callable[..., Any], ask: common.Ask, shelf: str, item: Any) -> Any:
    return describe(shelf, item, ask)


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
            if len(self._sheets) > MOST_SHEETS:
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

    def ask(self, fighter: Fighter | Raw, rules: Raw, line: str) -> Any:
        """A line of [attack], as a fighter makes their first attack on their twin."""
        models = self.rulebook.models
        fighter = fighter if isinstance(fighter, Fighter) else models.fighter_of(fighter)
        sheet = self.sheet(fighter, models.rules(**rules), models.matchup())
        me, twin = (sheet.view(frozenset(), owner) for owner in ("me", "target"))
        term = steps.attack_scope(me.actor(sheet.keys["weapon"]), twin).read(line)
        return sound(term.data) if term.kind == terms.CONST else None


_FIRST = {"a": A, "b": B}


def _shipped(rulebook: Rulebook) -> Rulebook | None:
    return shipped(rulebook.name) if rulebook.name in systems.books() else None
