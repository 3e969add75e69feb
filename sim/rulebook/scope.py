"""One step's lines, each worked out at most once, and not again for another cell that reads alike.

A line is remembered by the values that it read, and a whole step by the values that any such step
has read of the two fighters. Lines that read only one of them are kept with that fighter.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from sim.engine.rule import ME, TRIGGER, TURN, Fact
from sim.rulebook import lists, terms
from sim.rulebook.book import IN_HAND, Book, Line, WrittenAction
from sim.rulebook.odds import mean
from sim.rulebook.reading import Read, read_line
from sim.rulebook.terms import ZERO, Term, call, const, either
from sim.rulebook.values import Table

T = TypeVar("T")
Weigh = Callable[["Scope", Mapping[str, Term], Line], Term]
_MOST_REMEMBERED = 20_000  # results of one line or step
_MINE, _THEIRS, _BOTH = 1, 2, 3  # whose values something was worked out from


class Names:
    """One fighter's values, found when they are first read."""

    owner = ME
    common: dict[Any, Any]  # with every fighter under the same settings

    def __init__(self) -> None:
        self.known: dict[Any, Any] = {}
        self.memory: dict[Any, Any] = {}

    def read(self, name: Any) -> Any:
        found = self.known.get(name)
        if found is None:
            found = self.known[name] = self.find(name)
        return found

    def find(self, name: Any) -> Any:
        raise NotImplementedError


class Wanted:
    """The names that a step has read of one of its fighters."""

    def __init__(self) -> None:
        self.names: dict[Any, None] = {}
        self._signatures: dict[tuple[Any, ...], object] = {}

    def signature(self, fighter: Names) -> object:
        """One object for all the fighters who have the same values for them."""
        count, found = fighter.memory.get(self, (-1, None))
        if count != len(self.names):
            if len(self._signatures) > _MOST_REMEMBERED:
                self._signatures = {}
            values = tuple(map(fighter.read, list(self.names)))
            found = self._signatures.setdefault(values, object())
            fighter.memory[self] = len(values), found
        return found


def key_of(item: Term, key: str) -> Term:
    if type(item.data) is Table and key in item.data.entries:
        return const(item.data.entries[key])
    return lists.field(item, key, None)


class Memo:
    """What one kind of step has come to, for every pair of fighters so far."""

    def __init__(self) -> None:
        self.mine, self.theirs = Wanted(), Wanted()
        self.results: dict[Any, Any] = {}
        self.known: dict[Any, Any] = {}  # whatever reads neither fighter

    def result(self, actor: Names, target: Names, work: Callable[[], T]) -> T:
        """`work` must read the fighters through scopes that are given this step."""
        found = self.results.get((self.mine.signature(actor), self.theirs.signature(target)))
        if found is None:
            found = work()
            if len(self.results) > _MOST_REMEMBERED:
                self.results = {}
            self.results[self.mine.signature(actor), self.theirs.signature(target)] = found
        return found


class Scope:
    def __init__(
        self,
        book: Book,
        section: str,
        actor: Names,
        target: Names | None = None,
        supposed: Mapping[str, Term] | None = None,
        step: Memo | None = None,
        weigh: Weigh | None = None,
        action: WrittenAction | None = None,
        rules: Names | None = None,
    ) -> None:
        """`supposed` replaces lines. `weigh` gives the mean damage of a turn.

        `rules` has the settings, if not the actor.
        """
        self.book, self.section, self.actor, self.target = book, section, actor, target
        self.supposed, self.step, self.weigh = supposed or {}, step, weigh
        self.action, self.rules = action, rules or actor
        self.lines = action.lines if action and section != "attack" else book.visible(section)
        self.replaced = action.attack if action and section == "attack" else {}
        self.known: dict[Any, tuple[Any, int]] = {}
        for name, term in self.supposed.items():
            self.known[name] = term, 0
        # What each name, or line, has turned out to stand for: see `candidates`.
        self.plan: dict[Any, list[Line]] = self.rules.common.setdefault((section, action), {})
        self.whose = 0
        self.weighing: tuple[Line, ...] = ()
        self.kept: tuple[dict[Any, Any], ...] = ({},) * 4

    def sharing(self) -> Scope:
        """Start from the lines that this step has worked out for either fighter alone."""
        if not (self.target and self.step):
            return self
        mine = self.actor.memory.setdefault(self.step, {})
        theirs = self.target.memory.setdefault(self.step, {})
        self.kept = (self.step.known, mine, theirs, {})
        self.known = {**mine, **self.step.known, **theirs, **self.known}
        return self

    def supposing(self, lines: Mapping[str, Term]) -> Scope:
        supposed = {**self.supposed, **lines}
        same = self.book, self.section, self.actor, self.target
        return Scope(*same, supposed, self.step, None, self.action, self.rules)

    def read(self, name: Any) -> Any:
        """The term of a dotted name or a Line. "name()" is a function; "^name" skips the lines."""
        found = self.known.get(name)
        if found is None:
            outer, self.whose = self.whose, 0
            if lines := self.plan.get(name):
                term = self.work_out(lines) if len(lines) > 1 else self.plainly(lines[0])
            else:
                term = self.find(name)
            found = self.known[name] = self.kept[self.whose][name] = term, self.whose
            self.whose |= outer
        else:
            self.whose |= found[1]
        return found[0]

    def find(self, name: Any) -> Any:
        if type(name) is Line:
            return self.work_out(self.candidates(name, name))
        if type(name) is str:
            if name in self.lines and ("." not in name or name.startswith(IN_HAND)):
                if name == "damage" and self.section == "attack":
                    return self.dealt()
                return self.work_out(self.candidates(name, self.lines[name]))
            head, _, rest = name.partition(".")
            if head in self.lines or head in self.supposed:
                whole, _, key = name.rpartition(".")
                return key_of(self.read(whole), key)
            if name[-1] == ")":
                return self.book.lines["functions"][name[:-2]]
            if head in ("target", "^target"):
                return self.theirs(rest)
            if self.action and head.lstrip("%") == TRIGGER:
                return terms.fact(Fact(TRIGGER, rest))
            if name[0] == "%" and not (self.action and self.action.has(head[1:])):
                return self.read(name[1:])
            name = name.removeprefix("^")
            if name in self.book.settings:  # a Memo is for one set of these
                return self.rules.read(name)
        elif name[0] == "as written":
            return self.plainly(name[1])
        elif name[0] == "target":  # a step that is called on them
            return self.theirs((ME, *name[1:]))
        self.whose, found = _MINE, self.actor.read(name)
        if self.step:
            self.step.mine.names[name] = None
        return found

    def theirs(self, name: Any) -> Any:
        if self.target is None:
            return terms.fault("there is no target here. Read it in [turn] or [attack].", None)
        self.whose, found = _THEIRS, self.target.read(name)
        if self.step:
            self.step.theirs.names[name] = None
        return found

    def candidates(self, name: Any, line: Line) -> list[Line]:
        """A line's history, but for the blocks that the settings rule out for every fighter.

        The last is surely in force. An action's own line takes the place of the first written.
        """
        found = []
        while line.role:
            assert line.before
            force = self.read(line.in_force) if line.in_force in self.book.settings else None
            if force is terms.TRUE:
                break
            found += [line] * (force is not terms.FALSE)
            line = line.before
        self.plan[name] = found = [
            *found,
            line if line.role else self.replaced.get(line.site, line),
        ]
        return found

    def work_out(self, lines: list[Line]) -> Term:
        """The first of these that is in force."""
        for line in lines[:-1]:
            force = self.read(line.in_force)
            if force.kind != terms.CONST:
                both = self.plainly(line), self.read(line.before)
                return terms.held_either(force, *both, f"{line.site} block")
            if force.data:
                return force if terms.is_fault(force) else self.plainly(line)
        return self.plainly(lines[-1])

    def busy(self, changes: Iterable[Line]) -> Iterator[Line]:
        """These, but for any that only blocks make, none of which is in force."""
        for change in changes:
            *blocks, last = self.plan.get(change) or self.candidates(change, change)
            for line in blocks:
                if (force := self.read(line.in_force)).kind != terms.CONST or force.data:
                    break
            else:
                if last.default and last.text == "usual":
                    continue
            yield change

    def plainly(self, line: Line) -> Term:
        if line.weighs:
            return read_line(line, self.read, self)
        found, known = line.memory.get(None), self.known
        while type(found) is tuple:  # a name that it reads, and what comes of each value
            name, by_value = found
            if seen := known.get(name):  # as `read` would, but quicker
                self.whose |= seen[1]
                found = by_value.get(seen[0])
            else:
                found = by_value.get(self.read(name))
        return found or _remember(line, self.read, self)

    def result(self, name: str) -> Term:
        """A line that the engine reads."""
        line = None if name in self.supposed else self.book.engine_lines.get((self.section, name))
        term: Term = self.read(line or name)
        return terms.anew(term, f"{self.section}.{name}") if term.kind == terms.HELD else term

    def dealt(self) -> Term:
        """Other lines read `damage` as what comes off hit points."""
        hit, miss, scale = self.result("hit"), self.lines["miss_damage"], self.book.scale
        landed = missed = ZERO  # neither is read if it cannot happen
        if terms.is_fault(hit):
            return hit
        if hit.kind != terms.CONST or hit.data:
            deflected, line = self.result("deflected"), self.lines["damage"]
            if deflected.kind != terms.CONST or not deflected.data:
                landed = _dealt(self.read(line), line, scale)
            landed = either(deflected, ZERO, landed)
        if hit.kind != terms.CONST or not hit.data:
            missed = _dealt(self.read(miss.name), miss, scale)
        return either(hit, landed, missed)

    def decide(self, term: Term) -> Term:
        return term

    def mean_of(self, goal: str, supposed: Mapping[str, Term], line: Line) -> Term:
        self.whose = _BOTH
        if line in self.weighing:
            fix = f"weighs damage, which reads it: a circle. Add {line.name}=... in its brackets."
            return terms.fault(fix, line.place)
        if self.section == TURN:
            assert self.weigh
            return self.weigh(self, supposed, line)
        other = self.supposing(supposed)
        other.weighing = (*self.weighing, line)
        return mean("average", other.result(goal), line.place)


@lru_cache(maxsize=4096)
def _dealt(raw: Term, line: Line, scale: int) -> Term:
    return call("dealt", [terms.rolled_at(raw, line.site), const(scale)], line.place)


def _remember(line: Line, read: Read, scope: Scope) -> Term:
    seen: dict[Any, Any] = {}

    def noting(name: Any) -> Any:
        seen[name] = value = read(name)
        return value

    term = read_line(line, noting, scope)
    if line.memory.get("size", 0) > _MOST_REMEMBERED:
        line.memory.clear()
    memory, key = line.memory, None
    memory["size"] = memory.get("size", 0) + 1
    for name, value in seen.items():
        memory, key = memory.setdefault(key, (name, {}))[1], value
    memory[key] = term
    return term
