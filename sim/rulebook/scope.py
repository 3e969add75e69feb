"""What each name stands for, for one fighter in one step."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

from sim.engine import combat
from sim.engine.combat import FIGHT, HP, ME, TARGET, Fact
from sim.rulebook import lists, terms
from sim.rulebook.book import STEPS, Book, Line
from sim.rulebook.check import CROWD
from sim.rulebook.odds import mean
from sim.rulebook.reading import Read, read_line
from sim.rulebook.terms import FALSE, ZERO, Term, call, const, either
from sim.rulebook.values import Table, is_list

T = TypeVar("T")
_ALONE = {"allies": 0, "enemies": 1, "behind": False, "splash": False}
_MOST_REMEMBERED = 20_000  # results of one line


class _Fork(NamedTuple):
    name: Any
    by_value: dict[Any, Any]


def recall(memory: dict[Any, Any], read: Read, work: Callable[[Read], T]) -> T:
    """`work(read)`, unless it has been done before with the same value for each name it read."""
    found = memory.get(None)
    while type(found) is _Fork:
        found = found[1].get(read(found[0]))
    if found is not None:
        return found
    seen: dict[Any, Any] = {}

    def noting(name: Any) -> Any:
        seen[name] = value = read(name)
        return value

    result = work(noting)
    if memory.get("size", 0) > _MOST_REMEMBERED:
        memory.clear()
    memory["size"] = memory.get("size", 0) + 1
    key = None
    for name, value in seen.items():
        memory, key = memory.setdefault(key, _Fork(name, {})).by_value, value
    memory[key] = result
    return result


class Sheet:
    """One fighter under one book, variant and matchup: all that is known before the fight."""

    def __init__(self, book: Book, settings: Mapping[str, Any], keys: Mapping[str, Any]) -> None:
        """`keys` has `hp`, `weapon` and `routine`, and whatever else the book reads."""
        self.book, self.settings, self.keys = book, settings, keys
        self.max_hp: int = keys[HP] * book.scale
        gear = (one for key in keys.values() for one in (key if is_list(key) else (key,)))
        limited = (item for item in gear if isinstance(item, Table) and item.entries.get("uses"))
        self.uses = {item: f"uses {at}" for at, item in enumerate(dict.fromkeys(limited))}
        self._views: dict[tuple[frozenset[str], str], View] = {}
        self.memory: dict[Any, Any] = {}  # for whoever compiles it
        self.before = Scope("derived", self.view(frozenset(), ME))

    def view(self, changing: frozenset[str], owner: str) -> View:
        if (changing, owner) not in self._views:
            self._views[changing, owner] = View(self, changing, owner)
        return self._views[changing, owner]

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

    def start(self, name: str) -> Term:
        return self.declared(name) or ZERO


class View:
    """A fighter as `me` or as `target`. State that is not `changing` has its starting value."""

    def __init__(self, sheet: Sheet, changing: frozenset[str], owner: str) -> None:
        self.sheet, self.changing, self.owner = sheet, changing, owner
        self.known: dict[Any, Any] = {"": sheet}
        self.steps: dict[Any, dict[Any, Any]] = {}  # what each came to, by the target's values

    def read(self, path: str) -> Any:
        found = self.known.get(path)
        if found is None:
            found = self.known[path] = self._find(path)
        return found

    def _find(self, path: str) -> Term:
        sheet = self.sheet
        whole, dot, key = path.rpartition(".")
        if dot:
            return _key_of(self.read(whole), key)
        if path in sheet.book.lines["derived"]:
            return sheet.before.read(sheet.book.lines["derived"][path])
        if path in sheet.keys and path != HP:
            return const(sheet.keys[path])
        if path.endswith((" least", " most")):
            return sheet.start(path.replace(" ", "."))
        if path == "max_hp":
            return const(sheet.keys[HP])
        term = self.state(path)
        return terms.total([(Fraction(1, sheet.book.scale), term)], None) if path == HP else term

    def state(self, name: str) -> Term:
        if name in self.changing:
            return terms.fact(Fact(self.owner, name))
        return self.sheet.start(name)


def _key_of(item: Term, key: str) -> Term:
    if type(item.data) is Table and key in item.data.entries:
        return const(item.data.entries[key])
    return lists.field(item, key, None)


class Scope:
    """One step's lines, each worked out at most once."""

    def __init__(
        self,
        section: str,
        me: View,
        target: Read | None = None,
        given: Mapping[str, Term] | None = None,
        supposed: Mapping[str, Term] | None = None,
        weigh: Callable[[Mapping[str, Term], Line], Term] | None = None,
    ) -> None:
        """`given` has an attack's weapon and its turn's lines; `supposed` replaces lines."""
        self.section, self.me, self.target, self.weigh = section, me, target, weigh
        self.given, self.supposed = given or {}, supposed or {}
        self.book = me.sheet.book
        self.lines = self.book.lines[section] if section in STEPS else {}
        self.known: dict[Any, Any] = dict(self.supposed)
        self.weighing: tuple[Line, ...] = ()

    def read(self, name: Any) -> Any:
        found = self.known.get(name)
        if found is None:
            found = self.known[name] = self._find(name)
        return found

    def _find(self, name: Any) -> Any:
        if type(name) is not str:
            return self.work_out(name) if isinstance(name, Line) else self.uses_left(name[1])
        if name in self.lines and "." not in name:
            term = self.work_out(self.lines[name])
            return self.dealt(term) if name == "damage" and self.section == "attack" else term
        if name[-1] == ")":
            return self.book.lines["functions"][name[:-2]]
        name = name.removeprefix("^")  # `usual`, in a line that replaces no line
        head, dot, rest = name.partition(".")
        if head == TARGET:
            assert self.target
            return self.target(rest)
        if head == ME:
            return self.me.read(rest)
        if dot:
            whole, _, key = name.rpartition(".")
            return _key_of(self.read(whole), key)
        if name in self.given and name != "following":
            return self.given[name]
        sheet = self.me.sheet
        if name in sheet.settings:
            return const(sheet.settings[name])
        if name in sheet.keys or name in self.book.states or name in self.book.lines["derived"]:
            return self.me.read(name)
        if name in _ALONE and CROWD[0] not in self.me.changing:
            return const(_ALONE[name])
        if name == "following":
            return self.given.get(name, FALSE)
        return self.me.read(name) if name == "max_hp" else terms.fact(Fact(FIGHT, name))

    def work_out(self, line: Line) -> Term:
        if line.weighs:
            return read_line(line, self.read, self)
        return recall(line.memory, self.read, lambda read: read_line(line, read, self))

    def result(self, name: str) -> Term:
        """A line that the engine reads."""
        term = self.read(name)
        return terms.anew(term, f"{self.section}.{name}") if term.kind == terms.HELD else term

    def dealt(self, raw: Term) -> Term:
        """Other lines read `damage` as what comes off hit points."""
        raw = terms.anew(raw, "attack.damage") if raw.kind == terms.HELD else raw
        scale = const(self.book.scale)
        landed = call("dealt", [raw, scale], self.lines["damage"].place)
        missed = call("dealt", [self.result("miss_damage"), scale], self.lines["miss_damage"].place)
        return either(self.result("hit"), either(self.result("deflected"), ZERO, landed), missed)

    def uses_left(self, weapon: Any) -> Term:
        if weapon not in self.me.sheet.uses:
            return const(bool(weapon))
        used = self.me.state(self.me.sheet.uses[weapon])
        return terms.total([(-1, used)], None, weapon["uses"])

    def decide(self, term: Term) -> Term:
        return term

    def mean_of(self, goal: str, supposed: Mapping[str, Term], line: Line) -> Term:
        if line in self.weighing:
            fix = f"weighs damage, which reads it: a circle. Add {line.name}=... in its brackets."
            return terms.fault(fix, line.place)
        if self.section == combat.TURN:
            assert self.weigh
            return self.weigh(supposed, line)
        other = Scope(self.section, self.me, self.target, self.given, {**self.supposed, **supposed})
        other.weighing = (*self.weighing, line)
        return mean("average", other.result(goal), line.place)
