"""A rulebook as a system: finding its file, and making each cell's fight from it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import Any

from sim import limits
from sim.engine.battle import Battle
from sim.engine.fight import Group
from sim.engine.game import A, B
from sim.errors import Problem, SimError, suggest
from sim.input import toml
from sim.input.spelling import fold, tidy_key
from sim.input.text import read_text
from sim.rulebook import terms
from sim.rulebook.blocks import under
from sim.rulebook.book import Book, Layer, block_key
from sim.rulebook.check import check
from sim.rulebook.compile import Refused, Rules, Setup
from sim.rulebook.priorities import priorities
from sim.rulebook.scope import Scope
from sim.rulebook.sheet import Alone, Kin, Sheet, sheet_of
from sim.rulebook.terms import sound
from sim.systems import games
from sim.systems.base import Impossible, System
from sim.systems.book import common
from sim.systems.book.common import Fighter, Reader, mark_of, own_blocks
from sim.systems.book.models import MOST_SHEETS, Models, catalogue
from sim.systems.keys.model import Keys, Raw

Place = Callable[[toml.KeyPath], Problem]
_ROUNDS = 100


def text_layer(text: str, name: str, shipped: bool = False) -> Layer:
    lines = toml.Lines(text)

    def place(key: toml.KeyPath) -> Problem:
        return Problem("", toml.dotted(key), name, lines.find(key))

    return Layer(toml.parse(text, name), place, shipped, text)


@cache
def shipped(name: str) -> Rulebook:
    path = games.books()[name]
    layer = text_layer(games.book_text(name), f"the {name} rulebook", shipped=True)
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
    elif fold(str(name)) in (books := {fold(one): one for one in games.books()}):
        return shipped(books[fold(str(name))])
    elif isinstance(name, str) and name.casefold().endswith(".toml"):
        file = name.replace("\\", "/")
        path, stem = (folder / file).resolve(), Path(file).stem
        layer = text_layer(read_text(folder / file), str(shown_in / file))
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
        fix = f'there is no rulebook "{parent}". {suggest(parent, games.books())}'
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
        return replace(self, book=under(self.book, layer))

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
        self._sheets: dict[tuple[int, ...], tuple[Sheet, Any]] = {}
        self._settings: dict[tuple[Any, ...], tuple[Any, ...]] = {}
        self._firsts: dict[tuple[Any, ...], tuple[Keys, Keys]] = {}  # by what fighters have read
        self._kin: dict[Book, Kin] = {}
        self._books: dict[tuple[str, ...], Book] = {}  # with fighters' own blocks
        self.locate: Place = lambda path: Problem("", toml.dotted(path))  # one of those
        self.warnings: list[Problem] = []  # of their lines

    def __reduce__(self) -> tuple[Any, ...]:
        return Fights, (self.rulebook, self.book, self.max_rounds)

    def under(self, layers: Sequence[Layer]) -> Fights:
        book = self.book
        for layer in layers:
            book = under(book, layer)
        return Fights(self.rulebook, book, self.max_rounds) if layers else self

    def check(self, place: Problem) -> dict[Problem, str]:
        """Raises SimError. Returns each of the user's lines, with a warning if it is idle."""
        book, rulebook = self.book, self.rulebook
        is_shipped = rulebook.name in games.books() and rulebook is shipped(rulebook.name)
        if is_shipped and "damage" in book.lines["attack"] and not book.written:
            return {}
        return check(book, rulebook.models.known, place)

    def books(self) -> list[Book]:
        return [self.book, *self._books.values()]

    def book_for(self, fighters: Sequence[Fighter], rules: Keys) -> Book:
        """With the blocks that a sweep changes, and those that these fighters bring."""
        swept, brought = own_blocks(rules), [*filter(None, map(own_blocks, fighters))]
        if not swept and not brought:
            return self.book
        own = {mark_of(blocks): blocks for blocks in brought}
        if (key := (mark_of(swept), *sorted(own))) not in self._books:
            book, common = self.book, dict[tuple[str, str], Any]()
            for kind, blocks in swept.items():
                known = book.of_kind(kind)
                for name in (name for name in blocks if block_key(name) not in known):
                    fix = f'there is no {kind[:-1]} "{name}" to change. {suggest(name, known)}'
                    raise Impossible(kind, fix)
            book = under(book, Layer(swept, self.locate))
            for mark in sorted(own):
                for kind in ("conditions", "state"):
                    for name, written in own[mark].get(kind, {}).items():
                        if common.setdefault((kind, block_key(name)), written) != written:
                            fix = "is written differently by two fighters in one fight. Rename one."
                            raise SimError(self.locate((kind, name))._replace(message=fix))
                book = under(book, Layer(own[mark], self.locate, mark=mark))
            idle = check(book, self.rulebook.models.known, self.locate(()))
            new = book.written - self.book.written
            self.warnings += [
                at._replace(message=why) for at, why in idle.items() if why and at in new
            ]
            self._books[key] = book
        return self._books[key]

    def sheet(
        self, fighter: Fighter, rules: Keys, matchup: Keys, book: Book, side: int = A
    ) -> Sheet:
        key = id(fighter), id(rules), id(matchup), id(book), side * book.reads_side
        if (found := self._sheets.get(key)) is None:
            if len(self._sheets) > MOST_SHEETS:
                self._sheets = {}
            written = self.rulebook.models.written
            keys = {"side": "ab"[side]} | written(fighter) if book.reads_side else written(fighter)
            settings = written(rules) | written(matchup)
            sheet = sheet_of(book, tuple(settings.items()), tuple(keys.items()))
            self._kin.setdefault(book, Kin(sheet)).take_in(sheet)
            found = self._sheets[key] = sheet, (fighter, rules, matchup)
        return found[0]

    def own_sheet(self, fighter: Any, rules: Keys, matchup: Keys) -> Sheet:
        return self.sheet(fighter, rules, matchup, self.book_for([fighter], rules))

    def priorities(self, fighter: Any, rules: Keys, matchup: Keys) -> tuple[str, ...]:
        """The names of their actions and reactions, most wanted first."""
        return tuple(choice.name for choice in priorities(self.own_sheet(fighter, rules, matchup)))

    def duel(self, a: Fighter, b: Fighter, rules: Keys, matchup: Any) -> Battle:
        book = self.book_for((a, b), rules)
        key = id(rules), id(matchup), book, len(book.settings_read)
        own, (like, its), _ = self._settings.get(key) or self.settings(key, rules, matchup, book)
        sheets = self.sheet(a, like, its, book, A), self.sheet(b, like, its, book, B)
        return _battle(Setup(sheets, self.max_rounds, _FIRST.get(matchup.first)), own)

    def settings(self, key: Any, rules: Keys, matchup: Keys, book: Book) -> tuple[Any, ...]:
        """These, and the first variant and matchup that fighters have not told from them."""
        written = self.rulebook.models.written
        own = written(rules) | written(matchup)
        seen = book, *map(own.get, [*book.settings_read])
        like = self._firsts.setdefault(seen, (rules, matchup))
        differing = frozenset(dict(own.items() - (written(like[0]) | written(like[1])).items()))
        found = Rules(sheet_of(book, (*own.items(),)), differing), like, (rules, matchup)
        return self._settings.setdefault(key, found)

    def battle(
        self,
        kinds: Sequence[Fighter],
        groups: tuple[Group, ...],
        rules: Keys,
        matchup: Any,
    ) -> Battle:
        """`kinds` has one fighter of each kind on A's side, then on B's."""
        book = self.book_for(kinds, rules)
        for name in (name for group in groups for name in group.rests):
            if f"rests.{name}" not in book.lines:
                rests = [one.partition(".")[2] for one in book.lines if one.startswith("rests.")]
                fix = (
                    suggest(name, rests)
                    if rests
                    else f"Write what it does under [rulebook.rests.{name}]."
                )
                raise Impossible("waves", f'the rulebook has no rest "{name}". {fix}')
        sides = [A if kind in groups[0].members else B for kind in range(len(kinds))]
        sheets = tuple(
            [self.sheet(f, rules, matchup, book, s) for f, s in zip(kinds, sides, strict=True)]
        )
        rest = round(1_000_000 * (1 if matchup.bouts > 1 else matchup.rest)) * (len(groups) > 2)
        return _battle(
            Setup(sheets, self.max_rounds, _FIRST.get(matchup.first), groups, rest, True)
        )

    def ask(self, fighter: Fighter | Raw, rules: Raw, line: str, weapon: Any = None) -> Any:
        """A line of [attack], as a fighter makes their first attack on their twin.

        What their turn leaves to chance or to the fight, such as a charge, does not happen.
        """
        models = self.rulebook.models
        fighter = fighter if isinstance(fighter, Fighter) else models.fighter_of(fighter)
        sheet = self.own_sheet(fighter, models.rules(**rules), models.matchup())
        me, twin = (sheet.view(frozenset(), owner) for owner in ("me", "target"))
        turn = Scope(sheet.book, "turn", me.actor(), twin, weigh=_without_a_foe)
        lines = tuple((name, _known(turn, name) or terms.ZERO) for name in sheet.book.lines["turn"])
        actor = me.actor(weapon or sheet.keys["weapon"], lines)
        term = _known(Scope(sheet.book, "attack", actor, twin), line)
        return term and sound(term.data)


def _battle(setup: Setup, rules: Rules | None = None) -> Battle:
    try:
        return Battle(setup.fight(rules), setup.crowd, partial(setup.fight, rules))
    except Refused as refused:
        raise Impossible(*refused.args) from None


def _without_a_foe(*_: Any) -> terms.Term:
    raise Alone


def _known(scope: Scope, line: str) -> terms.Term | None:
    try:
        term = scope.read(line)
    except Alone:
        return None
    return term if term.kind == terms.CONST else None


_FIRST = {"a": A, "b": B}
