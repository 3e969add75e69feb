"""A fighter as formulas see them: their keys, what is derived from those, and their state."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from sim.engine.combat import FIGHT, HP, ME, Fact
from sim.rulebook import terms
from sim.rulebook.book import Book
from sim.rulebook.check import CROWD
from sim.rulebook.scope import Names, Scope, key_of
from sim.rulebook.terms import ZERO, Term, const
from sim.rulebook.values import Table, is_list

Named = tuple[tuple[str, Term], ...]
SETTLED = frozenset[str]()  # no state changes
_ALONE = {"allies": 0, "enemies": 1, "behind": False, "splash": False}


class Sheet:
    """One fighter under one book, variant and matchup: all that is known before the fight."""

    def __init__(self, book: Book, settings: Mapping[str, Any], keys: Mapping[str, Any]) -> None:
        """`keys` has `hp`, `weapon` and `routine`, and whatever else the book reads."""
        self.book, self.settings, self.keys = book, settings, keys
        self.max_hp: int = keys[HP] * book.scale
        gear = (one for key in keys.values() for one in (key if is_list(key) else (key,)))
        limited = (item for item in gear if type(item) is Table and item.entries.get("uses"))
        self.uses = {item: f"uses {at}" for at, item in enumerate(dict.fromkeys(limited))}
        self.memory: dict[Any, Any] = {}  # for whoever compiles it
        self.common = book.memory(tuple(settings.values()))  # with every fighter under these rules
        self._views: dict[tuple[frozenset[str], str], View] = {}
        self.before = Scope(book, "derived", self.view(SETTLED, ME).actor())

    def view(self, changing: frozenset[str], owner: str) -> View:
        found = self._views.get((changing, owner))
        if found is None:
            found = self._views[changing, owner] = View(self, changing, owner)
        return found

    def declared(self, name: str) -> Term | None:
        """A line of [state]: a starting value, or one like "points.most"."""
        line = self.book.lines["state"].get(name)
        if line is None:
            return const(self.max_hp) if name == HP else None
        term = self.before.read(line)
        if term.kind != terms.CONST:
            fix = "is settled before the fight, so it cannot be rolled. Roll it in [turn]."
            return terms.fault(fix, line.place)
        return term


class View(Names):
    """A fighter as `me` or as `target`. State that is not `changing` has its starting value.

    The name "" is the sheet itself, and "points most" a state's bound.
    """

    def __init__(self, sheet: Sheet, changing: frozenset[str], owner: str) -> None:
        super().__init__()
        self.sheet, self.changing, self.owner = sheet, changing, owner
        self._actors: dict[Any, Actor] = {}

    def find(self, name: str) -> Any:
        sheet = self.sheet
        whole, dot, key = name.rpartition(".")
        if dot:
            return key_of(self.read(whole), key)
        if name in sheet.keys and name != HP:
            return const(sheet.keys[name])
        if name in sheet.book.lines["derived"]:
            return sheet.before.read(sheet.book.lines["derived"][name])
        if not name:
            return sheet
        if name == "max_hp":
            return const(sheet.keys[HP])
        if name.endswith((" least", " most")):
            return sheet.declared(name.replace(" ", "."))
        if name in self.changing:
            term = terms.fact(Fact(self.owner, name))
        else:
            term = sheet.declared(name) or ZERO
        return terms.total([(Fraction(1, sheet.book.scale), term)], None) if name == HP else term

    def actor(self, weapon: Table | None = None, lines: Named = (), follows: bool = False) -> Actor:
        """With, for an attack, its weapon and the lines of its turn."""
        found = self._actors.get((weapon, lines, follows))
        if found is None:
            found = self._actors[weapon, lines, follows] = Actor(self, weapon, lines, follows)
        return found


class Actor(Names):
    """Every name that is neither a line of the step nor the target's.

    ("uses", weapon) is how often it can still be used, and "uses of it" the state that counts that
    for the weapon in hand.
    """

    def __init__(self, me: View, weapon: Table | None, lines: Named, follows: bool) -> None:
        super().__init__()
        self.me, self.weapon, self.follows = me, weapon, follows
        self.known |= lines
        if weapon is not None:
            self.known.setdefault("weapon", const(weapon))

    def find(self, name: Any) -> Any:
        me, sheet = self.me, self.me.sheet
        if type(name) is tuple:
            if name[1] not in sheet.uses:
                return const(bool(name[1]))
            return terms.total([(-1, me.read(sheet.uses[name[1]]))], None, name[1]["uses"])
        if name.startswith("me."):
            return me.read(name[3:])
        whole, dot, key = name.rpartition(".")
        if dot:
            return key_of(self.read(whole), key)
        if name in sheet.settings:
            return const(sheet.settings[name])
        book = sheet.book
        if name in sheet.keys or name in book.lines["derived"] or name in book.states:
            return me.read(name)
        if name in _ALONE and CROWD[0] not in me.changing:
            return const(_ALONE[name])
        if name == "following":
            return const(self.follows)
        if name == "uses of it":
            return const(sheet.uses.get(self.weapon))  # type: ignore[arg-type]
        return me.read(name) if name == "max_hp" else terms.fact(Fact(FIGHT, name))
