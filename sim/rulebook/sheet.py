"""A fighter as formulas see them: their keys, what is derived from those, and their state."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, Protocol

from sim.engine import rule as facts
from sim.engine.fight import Member
from sim.engine.rule import FIGHT, HP, ME, STATUS, Fact, source_of
from sim.rulebook import changes, lists, terms
from sim.rulebook.book import OWN, Book
from sim.rulebook.scope import Memo, Names, Scope, T, key_of
from sim.rulebook.terms import AND, CONST, FALSE, OR, TRUE, ZERO, Term, call, const, joined
from sim.rulebook.values import Someone, Table, is_list

_ENOUGH_KIN = 6  # in a row who differ in no new key
Values = Mapping[str, Any]
Named = tuple[tuple[str, Term], ...]
SETTLED = frozenset[str]()  # no state changes
# What the engine knows of a fighter, and what it is in a duel
CROWD = {"allies": 0, "enemies": 1, "behind": False, "side_size": 1}
_FALLS = {"out": (">", 0), "dead": ("==", facts.DEAD), "fled": ("==", facts.FLED)}
OF_ANY_FIGHTER = (*CROWD, *_FALLS, "acted", "friends", "foes", "place", "passive")
PASSIVE = "#passive"  # among what is changing: the fighter is of a side that only defends


class Company(Protocol):
    """Everyone in a fight. Only a view that has this can read of anyone else."""

    sheets: tuple[Sheet, ...]
    members: tuple[Member, ...]
    changing: list[frozenset[str]]  # of each kind

    def view(self, kinds: tuple[int, ...], owner: str) -> View: ...

    def sources(self, kinds: tuple[int, ...], condition: str) -> tuple[int, ...]: ...


class Alone(Exception):
    """A formula reads what its view is without: its company, or a key in which kin differ."""


class Sheet:
    """One fighter under one book, variant and matchup: all that is known before the fight."""

    def __init__(
        self, book: Book, settings: Values, keys: Values, unknown: frozenset[str] = frozenset()
    ) -> None:
        """`keys` has `hp`, `weapon` and `routine`, and whatever else the book reads.

        Without any it is the settings alone, from which attacks may read them.
        """
        self.book, self.settings, self.keys, self.unknown = book, settings, keys, unknown
        self.kin: Sheet | None = None  # the same, but for the keys in which its kin differ
        gear = (one for key in keys.values() for one in (key if is_list(key) else (key,)))
        limited = (item for item in gear if type(item) is Table and item.entries.get("uses"))
        self.uses = {item: f"uses {at}" for at, item in enumerate(dict.fromkeys(limited))}
        self.memory: dict[Any, Any] = {}  # for whoever compiles it
        self.common = book.memory((*settings.values(), unknown, not keys))  # with their like
        self._views: dict[tuple[frozenset[str], str], View] = {}

    @cached_property
    def before(self) -> Scope:
        return Scope(self.book, "derived", self.view(SETTLED, ME).actor())

    def key(self, name: str) -> Any:
        if name in self.unknown:
            raise Alone
        return self.keys.get(name)

    def setting(self, name: str) -> Any:
        if self.keys:
            self.book.settings_read.add(name)
        if name in self.unknown:
            raise Alone
        return self.settings[name]

    def view(self, changing: frozenset[str], owner: str) -> View:
        found = self._views.get((changing, owner))
        if found is None:
            found = self._views[changing, owner] = View({0: self}, changing, owner)
        return found

    def owns(self, key: str) -> bool:
        """Whether a block is the book's, or this fighter's own."""
        return OWN not in key or key.rpartition(OWN)[2] == self.key(OWN)

    def may_have(self, feature: str) -> bool:
        """Whether their keys leave it a chance of being in force."""
        changing = (HP, STATUS, *self.book.states, *(f"#{name}" for name in CROWD))
        try:
            holds = self.view(frozenset(changing), ME).in_force("features", feature)
        except Alone:  # it depends on who else stands
            return True
        return holds.kind != CONST or bool(holds.data)

    def declared(self, name: str) -> Term | None:
        """A line of [state]: a starting value, or one like "points.most"."""
        line = self.book.lines["state"].get(name)
        if line is None:
            return const(self.key(HP) * self.book.scale) if name == HP else None
        term = self.before.read(line)
        if term.kind != terms.CONST:
            fix = "is settled before the fight, so it cannot be rolled. Roll it in [turn]."
            return terms.fault(fix, line.place)
        return term


@lru_cache(maxsize=1024)
def sheet_of(book: Book, settings: tuple[Any, ...], keys: tuple[Any, ...] = ()) -> Sheet:
    """A fighter who is read again, as after an edit to someone else, is not compiled again."""
    return Sheet(book, dict(settings), dict(keys))


def per_sheet(work: Callable[..., T]) -> Callable[..., T]:
    """For a function of a sheet: it is worked out once, and if it can be, for all its kin."""

    def of(view: View, *given: Any) -> T:
        return work(view.sheet, *given)

    return lambda sheet, *given: sheet.view(SETTLED, ME).read((of, *given))


class Kin:
    """A sweep's fighters differ in few keys. What reads none of those is worked out for all."""

    def __init__(self, first: Sheet) -> None:
        self.sheet, self.alike = first, 0

    def take_in(self, sheet: Sheet) -> None:
        kin = self.sheet
        both = kin.settings.items() ^ sheet.settings.items(), kin.keys.items() ^ sheet.keys.items()
        if (unknown := kin.unknown.union(*map(dict, both))) != kin.unknown:
            keys = {**sheet.keys, **kin.keys}
            self.sheet, self.alike = Sheet(kin.book, kin.settings, keys, unknown), 0
        self.alike += 1
        if self.alike >= _ENOUGH_KIN and self.sheet.unknown:
            sheet.kin = self.sheet


class View(Names):
    """A fighter who is of one of these kinds. State that is not `changing` is as it started.

    Besides a formula's names it knows "" (itself), "points most" (a state's bound), "held own"
    (a state, without the conditions that include it), "?features rage" (whether that is in force),
    "?turns held", "@3.hp" (a member's), (ME, step, arguments...), a call, and (function,
    arguments...), which is whatever that makes of the view.
    """

    def __init__(
        self,
        sheets: Mapping[int, Sheet],
        changing: frozenset[str],
        owner: str,
        company: Company | None = None,
        kinds: int = 1,  # how many the fight has
    ) -> None:
        super().__init__()
        self.kinds = kinds
        self.sheets, self.changing, self.owner, self.company = sheets, changing, owner, company
        self.sheet = next(iter(sheets.values()))
        self.book = self.sheet.book
        self.consulted: dict[Memo, None] = {}  # by their steps, but for attacks
        self._actors: dict[Any, Actor] = {}
        self.of_others: set[Any] = set()  # names that raised Alone
        self.apart = self._apart()
        self.known |= self.apart.known if self.apart else {}

    def _apart(self) -> View | None:
        """The same view without its company, or else of its kin. Each serves many fights."""
        *others, last = self.sheets.values()
        if not others:
            wider = last if self.company else last.kin
            return wider.view(self.changing, self.owner) if wider else None
        if not self.company:
            return None
        key = View, *self.sheets.items(), self.changing, self.owner, self.kinds
        if key not in last.memory:
            last.memory[key] = View(self.sheets, self.changing, self.owner, None, self.kinds)
        return last.memory[key]

    def fact(self, name: str) -> Term:
        return terms.fact(Fact(self.owner, name))

    def each(self, term_of: Callable[[Sheet], Term]) -> Term:
        if len(self.sheets) == 1:
            return term_of(self.sheet)
        own = {kind: term_of(sheet) for kind, sheet in self.sheets.items()}
        found, *others = dict.fromkeys(own.values())
        each = [own.get(kind, found) for kind in range(self.kinds)]
        if all(term.kind == CONST for term in each):
            return terms.pick(self.fact(facts.KIND), [term.data for term in each])
        for at, other in enumerate(others):
            test = terms.pick(self.fact(facts.KIND), [term is other for term in each])
            found = terms.held_either(test, other, found, f"kind {at}")
        return found

    def find(self, name: Any) -> Any:
        is_told = type(name) is tuple and name[-1] is True  # the narrator will read more
        if (apart := self.apart) and name not in apart.of_others and not is_told:
            try:
                return apart.read(name)
            except Alone:
                apart.of_others.add(name)
        if type(name) is tuple:
            if callable(name[0]):
                return name[0](self, *name[1:])
            return changes.called(self.book, self.actor(), name[1], name[2:])
        book, (head, dot, rest) = self.book, name.partition(".")
        if dot and head[0] == "@":
            member = int(head[1:])
            if member >= len(self.others().members):  # a Memo asks what a larger fight has read
                return ZERO
            return self.others().view((self.others().members[member].kind,), head[1:]).read(rest)
        if dot and head in book.conditions and rest.partition(".")[0] == "source":
            return self.of_source(head, rest[len("source.") :] or facts.ID)
        if dot:
            whole, _, key = name.rpartition(".")
            return key_of(self.read(whole), key)
        is_taken = name == HP or (name == "priorities" and book.takes(name))
        if name in self.sheet.keys and not is_taken:
            return self.each(lambda sheet: const(sheet.key(name)))
        if line := book.lines["derived"].get(name):
            return self.each(lambda sheet: sheet.before.read(line))
        if name in book.conditions:
            including = [self.read(f"{other} own") for other in book.includers[name]]
            return joined(OR, self.read(f"{name} own"), terms.truth(lists.chained(OR, including)))
        if not name:
            if self.sheet.unknown:
                raise Alone
            return self.sheet if len(self.sheets) == 1 else self
        if name[0] == "?":
            return self.in_force(*name[1:].split(" ", 1))
        if name == "max_hp":
            return self.each(lambda sheet: const(sheet.key(HP)))
        if name.endswith((" least", " most")):
            return self.each(lambda sheet: sheet.declared(name.replace(" ", ".")) or ZERO)
        if name == HP or name in book.states or " " in name:
            return self.state(name.removesuffix(" own"))
        return self.of_the_fight(name)

    def state(self, name: str) -> Term:
        if name in self.changing:
            term = self.fact(name)
        else:
            term = self.each(lambda sheet: sheet.declared(name) or ZERO)
        return terms.total([(Fraction(1, self.book.scale), term)], None) if name == HP else term

    def of_the_fight(self, name: str) -> Term:
        if name in CROWD:
            return self.fact(f"#{name}") if f"#{name}" in self.changing else const(CROWD[name])
        if name in _FALLS:
            sign, status = _FALLS[name]
            falls = STATUS in self.changing
            return call(sign, [self.fact(STATUS), const(status)], None) if falls else FALSE
        if name in ("friends", "foes"):
            return self.standing(name == "foes")
        if name == changes.IN_A_CROWD:
            return const(facts.ALLIES in self.changing)
        if name == changes.UNHURT:
            return const(name in self.changing)
        if name == facts.ID and self.owner.isdigit():
            return const(int(self.owner))
        if name == "acted" or name[0] == "#":
            return self.fact(f"#{name.lstrip('#')}")
        if name in self.book.lines["fight"]:
            return Scope(self.book, "fight", self.actor()).result(name)
        if name == "place":
            return self.fact(facts.PLACE)
        if name == "passive":
            if len(self.sheets) == 1:
                return const(PASSIVE in self.changing)
            return terms.pick(self.fact(facts.KIND), [PASSIVE in c for c in self.others().changing])
        return terms.fault(f'there is no "{name}" here. Give it a line, or correct it.', None)

    def in_force(self, kind: str, key: str) -> Term:
        if kind == "conditions":
            return self.read(key)
        if kind == "turns":
            line = self.book.lines.get(kind, {}).get(key)
            return Scope(self.book, kind, self.actor()).read(line) if line else const(1)
        owned = self.each(lambda sheet: const(sheet.owns(key))) if OWN in key else TRUE
        line = self.book.lines["features"].get(key)
        if not line or owned is FALSE:
            return owned
        if "when" not in self.memory:
            self.memory["when"] = Scope(self.book, "features", self.actor())
        return joined(AND, owned, changes.without_dice(self.memory["when"].read(line), line))

    def others(self) -> Company:
        if self.company is None:
            raise Alone
        return self.company

    def of_source(self, condition: str, name: str) -> Term:
        found = const(-1) if name == facts.ID else None  # nobody, while it is not in force
        for one in (condition, *self.book.includers[condition])[::-1]:
            if one in self.changing:
                kinds = self.others().sources(tuple(self.sheets), one)
                theirs = self.others().view(kinds, f"{self.owner}/{one}").read(name)
                theirs = self.fact(source_of(one)) if name == facts.ID else theirs
                found = terms.held_either(self.fact(one), theirs, found, one) if found else theirs
        return found or ZERO

    def standing(self, foes: bool) -> Term:
        company, found = self.others(), []
        side_of = {member.kind: member.side for member in company.members}
        first = next(iter(self.sheets))
        sides = [side_of[kind if kind in self.sheets else first] for kind in range(len(side_of))]
        for who, member in enumerate(
            company.members if foes or facts.ALLIES in self.changing else ()
        ):
            kept = terms.pick(self.fact(facts.KIND), [(s != member.side) == foes for s in sides])
            kept = joined(AND, kept, call("not", [self.read(f"@{who}.out")], None))
            if not foes:
                kept = joined(AND, kept, call("!=", [self.read(facts.ID), const(who)], None))
            found += [(kept, const(Someone(who)))] * (kept is not FALSE)
        return lists.of_items(found, None)

    def actor(self, weapon: Table | None = None, lines: Named = (), follows: bool = False) -> Actor:
        """With, for an attack, its weapon and the lines of its turn and action."""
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
        self.me, self.weapon, self.follows, self.owner = me, weapon, follows, me.owner
        self.common = me.sheet.common
        self.known |= lines
        if weapon is not None:
            self.known.setdefault("weapon", const(weapon))

    def find(self, name: Any) -> Any:
        me, sheet, book = self.me, self.me.sheet, self.me.book
        if type(name) is tuple:
            if name[0] != "uses":
                return me.read(name)
            if sheet.unknown:  # uses are numbered through all their gear
                raise Alone
            if name[1] not in sheet.uses:
                return const(bool(name[1]))
            return terms.total([(-1, me.read(sheet.uses[name[1]]))], None, name[1]["uses"])
        head, dot, rest = name.partition(".")
        if head == "me":
            return me.read(rest)
        if head in ("gives", "gains") and dot:  # as the `usual` of a change: no change
            return ZERO
        if dot and head not in book.conditions:
            whole, _, key = name.rpartition(".")
            return key_of(self.read(whole), key)
        if name in sheet.settings:
            return const(sheet.setting(name))
        if name in sheet.keys or name in book.lines["derived"] or name in book.states:
            return me.read(name)
        if name == "following":
            return const(self.follows)
        if name == "uses of it":
            return const(sheet.uses.get(self.weapon))  # type: ignore[arg-type]
        if name == "splash" and facts.ALLIES not in me.changing:
            return FALSE
        is_of_the_fight = name in ("round", "number", "splash")
        return terms.fact(Fact(FIGHT, name)) if is_of_the_fight else me.read(name)
