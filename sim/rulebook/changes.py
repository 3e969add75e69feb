"""All that one step changes, as terms: state, conditions, damage, and the steps that it calls."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from sim.engine import tally
from sim.engine.fight import CLOCKS, ENDS
from sim.engine.rule import ACTING, HP, ID, ME, SPARED, TARGET, Fact, Wound, source_of
from sim.errors import Problem, RuleError
from sim.rulebook import bands, lists, reach, terms
from sim.rulebook.book import Book, Line, history
from sim.rulebook.reading import call_step
from sim.rulebook.scope import Names, Scope
from sim.rulebook.terms import (
    AND,
    CALLED,
    CONST,
    FACT,
    FALSE,
    IF,
    NONE,
    OR,
    SUM,
    TRUE,
    ZERO,
    Term,
    call,
    const,
    either,
    joined,
    total,
)

UNHURT = "#unhurt"  # of a fighter whose enemies only defend
IN_A_CROWD = "#crowd"
_BLOW = Wound(TARGET, ME)
Key = tuple[str, str]  # ME or TARGET, as the step's lines call them, and a state


class Write(NamedTuple):
    """A change of state: its new value, with hit points as formulas see them."""

    fact: Fact
    term: Term
    place: Problem | None = None
    giver: str = ""  # if it may give a condition


class StepTerms(NamedTuple):
    values: tuple[Term, ...] = ()
    writes: tuple[Write, ...] = ()
    wounds: tuple[tuple[Wound, Term], ...] = ()
    guard: Term = TRUE  # unless it holds, nothing happens
    is_attack: bool = False
    scope: Scope | None = None  # for the narrator


def clock_of(condition: str) -> str:
    return f"{condition} clock"


def without_dice(term: Term, line: Line) -> Term:
    if (term := terms.unmarked(term)).rolls:
        fix = "cannot roll dice. Roll in a step, keep the result as state, and read that."
        raise RuleError(line.place._replace(message=fix))
    return term


def called(book: Book, actor: Names, step: str, given: Sequence[Term]) -> Term:
    """One of the book's own steps, `hurt`, or a condition's end, for one fighter."""
    is_named = step in book.steps
    section = f"steps.{step}" if is_named else step
    names = book.steps[step] if is_named else ("damage", "critical")
    scope = Scope(book, section, actor, supposed=dict(zip(names, given, strict=False)))
    line = "lost" if step == "hurt" else "result"
    found = Changes(scope).made([scope.result(line) if line in scope.lines else TRUE])
    if not found.writes:
        return found.values[0]
    written = tuple((write.fact.name, write.place, bool(write.giver)) for write in found.writes)
    parts = (*found.values, *(write.term for write in found.writes))
    return terms.make(CALLED, (actor.owner, written), None, parts)


class Changes:
    """Lines read the fight as it was before the step. Changes to one state add up in order."""

    def __init__(self, scope: Scope, deed: str = "", on_ally: bool = False) -> None:
        """`deed` is what its own damage is counted under. An ally may be the fighter themself."""
        self.on_ally = on_ally
        self.scope, self.book, self.deed = scope, scope.book, deed or f"feature:{scope.section}"
        self.owners = {ME: scope.actor.owner, TARGET: (scope.target or scope.actor).owner}
        self.new: dict[Key, Term] = {}
        self.places: dict[Key, Problem | None] = {}
        self.gifts: list[tuple[Key, Term, Line]] = []
        self.givers: dict[Key, str] = {}
        self.wounds: list[tuple[Wound, Term]] = []
        self.unheld: dict[str, Term] = {}  # hit points, before they are held to their most

    def role(self, role: str) -> str:
        return ME if self.owners[role] == self.owners[ME] else TARGET

    def old(self, key: Key) -> Term:
        return ZERO if key[1] == SPARED else self.scope.read(f"^{key[0]}.{key[1]} own")

    def now(self, key: Key) -> Term:
        return self.new.get(key) or self.old(key)

    def set(self, key: Key, term: Term, place: Problem | None = None) -> None:
        self.new[key] = term
        self.places[key] = self.places.get(key) or place

    def made(
        self,
        values: Sequence[Term],
        lines: Iterable[Line] | None = None,
        memory: Mapping[Fact, Term] | None = None,
        guard: Term = TRUE,
        attack: tuple[Term, Term] | None = None,
    ) -> StepTerms:
        """`lines` are its changes, by default its section's. `attack` is damage and critical."""
        book, memory = self.book, memory or {}
        if attack:
            self.wounds.append((_BLOW, attack[0]))
        for line in self.scope.busy(book.changes(self.scope.section) if lines is None else lines):
            self.read(line)
        if not (self.new or memory or book.conditions or book.steps or book.has_hurt):
            return StepTerms(tuple(values), (), tuple(self.wounds), guard, bool(attack))
        matters = self.wounds and (book.conditions or book.steps or book.has_hurt)
        roles = dict.fromkeys(map(self.role, self.owners) if matters else ())
        lost = {role: self.hurt(role, attack) for role in roles}
        if book.steps or book.changes("hurt"):
            gifts, wounds = (term for _, term, _ in self.gifts), (term for _, term in self.wounds)
            self.take_calls(guard, [*values, *self.new.values(), *gifts, *wounds, *memory.values()])
            self.take_calls(guard, list(lost.values()))
        if book.conditions:
            self.conditions(lost)
        if self.on_ally:
            self.add_up_on_self()
        done: dict[Term, Term] = {}
        writes = [
            Write(
                Fact(self.owners[key[0]], key[1]), new, self.places[key], self.givers.get(key, "")
            )
            for key, term in self.new.items()
            if not _same(new := _pruned(terms.unmarked(term, done)), self.old(key))
        ]
        writes += [Write(fact, terms.unmarked(term, done)) for fact, term in memory.items()]
        return StepTerms(
            tuple([terms.unmarked(term, done) for term in values]),
            tuple(writes),
            tuple([(wound, terms.unmarked(term, done)) for wound, term in self.wounds]),
            terms.unmarked(guard, done),
            bool(attack),
        )

    def add_up_on_self(self) -> None:
        firsts: dict[str, Key] = {}
        for key, term in self.new.items():
            if (first := firsts.setdefault(key[1], key)) != key and key[1] != SPARED:
                same = call("==", [self.scope.read(f"^{role}.{ID}") for role in self.owners], None)
                self.new[key] = either(same, _on(term, self.old(key), self.new[first]), term)
                self.new[first] = either(same, self.old(first), self.new[first])

    def read(self, line: Line) -> None:
        scope, (how, _, name) = self.scope, line.name.removeprefix("once.").partition(".")
        role = self.role(ME if how in (ME, "gains") else TARGET)
        term, key = scope.read(line), (role, name)
        if how in ("gives", "gains"):
            if term.kind != CONST or term.data:
                self.gifts.append((key, terms.rolled_at(term, line.site), line))
            return
        if term is scope.read(f"^{how}.{name}"):
            return
        term = terms.rolled_at(term, line.site)
        if name.startswith("damage "):
            return self.wound(role, call("dealt", [term, const(self.book.scale)], line.place), line)
        if name == HP:
            if NONE in terms.within([term], lambda part: part.kind == IF or part is NONE):
                fix = f"cannot be none. To leave it as it is, write {how}.hp."
                raise RuleError(line.place._replace(message=fix))
            self.unheld[role] = term
            term = call("min", [term, scope.read(f"^{role}.max_hp")], line.place)
        term = self.held(key, term, line.place)
        if name in self.book.conditions:
            term = either(self.old(key), _at_least_zero(term, self.old(key)), self.old(key))
        self.set(key, _on(term, self.old(key), self.now(key)), line.place)

    def held(self, key: Key, term: Term, place: Problem | None) -> Term:
        for bound, hold in (("least", "max"), ("most", "min")):
            if f"{key[1]}.{bound}" in self.book.lines["state"]:
                term = call(hold, [term, self.scope.read(f"^{key[0]}.{key[1]} {bound}")], place)
        return term

    # Damage

    def wound(self, role: str, amount: Term, last: Line) -> None:
        if amount is ZERO or self.scope.read(f"^{role}.{UNHURT}").data:
            return
        line = next((one for one in history(last) if one.role), None)
        victim = self.owners[role]
        if not line or not line.block:
            self.wounds.append((Wound(victim, self.owners[ME], self.deed), amount))
        elif line.block.kind == "features" or self.role(line.role) != role:
            name = self.book.blocks[line.block].name
            deed = (
                f"feature:{name}"
                if line.block.kind == "features"
                else tally.of_condition(line.block.key)
            )
            self.wounds.append((Wound(victim, self.owners[line.role], deed), amount))
        else:  # it is its source's, or that of the condition which brings it
            deed, key = tally.of_condition(line.block.key), line.block.key
            own = [one for one in (key, *self.book.includers[key]) if self.old((role, one)).facts]
            for one in own:
                test = self.old((role, one)) if one != own[-1] else TRUE
                self.wounds.append(
                    (Wound(victim, f"{victim}/{one}", deed), either(test, amount, ZERO))
                )
                amount = either(test, ZERO, amount)

    def hurt(self, role: str, attack: tuple[Term, Term] | None) -> Term:
        """What comes off their hit points."""
        own = [term for wound, term in self.wounds if wound.victim == self.owners[role]]
        if not own:
            return ZERO
        damage = terms.unmarked(total([(1, term) for term in own], None))
        if damage is ZERO or not self.book.has_hurt:
            return damage
        given = damage, terms.unmarked(attack[1]) if attack and role == TARGET else FALSE
        site = f"{self.scope.section} hurts {role}"
        lost = call_step(self.scope.read, role, "hurt", given, site)
        hurts = call(">", [given[0], ZERO], None)
        if (plain := terms.unmarked(lost)) is not given[0]:
            plain = call(
                "dealt", [plain, const(self.book.scale)], self.book.lines["hurt"]["lost"].place
            )
            self.set((role, SPARED), either(hurts, total([(1, given[0]), (-1, plain)], None), ZERO))
        return either(hurts, lost, ZERO)

    def take_calls(self, guard: Term, roots: list[Term]) -> None:
        """Make the changes of the steps that these terms call, wherever they are reached."""
        calls = terms.bit(terms.CALLS)
        paths = reach.reached(guard, roots, lambda part: part.facts & calls, stop=CALLED)
        for marker in sorted((one for one in paths if one.kind == CALLED), key=lambda t: t.depth):
            (owner, written, _), when = marker.data, reach.holds(paths[marker])
            role = ME if owner == self.owners[ME] else TARGET
            for (name, place, gives), term in zip(written, marker.args[1:], strict=True):
                key = role, name
                self.set(
                    key, either(when, _on(term, self.old(key), self.now(key)), self.now(key)), place
                )
                self.givers |= {key: owner} if gives else {}
                if name == HP:
                    self.unheld[role] = self.new[key]

    # Conditions

    def conditions(self, lost: Mapping[str, Term]) -> None:
        for role in dict.fromkeys((*lost, *self.unheld)):
            for name, block in self.book.conditions.items():
                if {"hurt", "healed"}.intersection(block.until) and self.old((role, name)).facts:
                    ended = [self.moved(role, how, lost.get(role, ZERO)) for how in block.until]
                    self.set(
                        (role, name),
                        either(lists.chained(OR, ended), FALSE, self.now((role, name))),
                    )
        for key, value, line in self.gifts:
            if not _never(terms.unmarked(value)):
                self.give(key, value, line)
        ending = []
        for key in [key for key in self.new if key[1] in self.book.conditions]:
            role, name = key
            lasts, section = self.new[key], f"ends.{name}"
            # Only a duel's tables gain from forgetting these.
            parts = (source_of(name), clock_of(name))[: 1 + bool(self.timing(name))]
            for part in () if self.scope.read(f"^me.{IN_A_CROWD}").data else parts:
                self.set((role, part), either(lasts, self.now((role, part)), ZERO))
            if section in self.book.lines and section != self.scope.section:
                ends = joined(AND, self.old(key), call("not", [lasts], None))
                site = f"{self.scope.section} {section} {role}"
                ending.append(
                    joined(AND, ends, call_step(self.scope.read, role, section, (), site))
                )
        if ending:
            self.take_calls(TRUE, ending)

    def timing(self, name: str) -> str:
        return next((one for one in self.book.conditions[name].until if one in CLOCKS), "")

    def moved(self, role: str, how: str, lost: Term) -> Term:
        """Whether the step leaves them "hurt", or "healed"."""
        if how in CLOCKS or role not in self.unheld:
            return call(">", [lost, ZERO], None) if how == "hurt" else FALSE
        hp, most = self.old((role, HP)), self.scope.read(f"^{role}.max_hp")
        gain = _each_way(self.unheld[role], lambda way: total([(1, way), (-1, hp)], None))
        net, room = total([(1, gain), (-1, lost)], None), total([(1, most), (-1, hp)], None)
        if how == "healed":
            return joined(AND, call(">", [net, ZERO], None), call("<", [lost, room], None))
        overflows = call(">", [lost, room], None) if lost is not ZERO else FALSE
        return joined(OR, call("<", [net, ZERO], None), overflows)

    def give(self, key: Key, value: Term, line: Line) -> None:
        (role, name), scope, place = key, self.scope, line.place
        is_truth = terms.is_truth(terms.unmarked(value))
        given = value if is_truth else joined(AND, value, call(">", [value, ZERO], place))
        if self.book.conditions[name].keeps_greater:
            given = joined(AND, given, call(">=", [value, self.now(key)], place))
        self.set(
            key,
            either(given, TRUE if is_truth else self.held(key, value, place), self.now(key)),
            place,
        )
        self.givers[key] = self.owners[ME]
        source = role, source_of(name)
        self.set(source, either(given, scope.read(f"^me.{ID}"), self.now(source)))
        if timing := self.timing(name):
            line = self.book.lines.get("turns", {}).get(name) or line
            turns = without_dice(scope.read(f"^me.?turns {name}"), line)
            if CLOCKS.index(timing) >= ENDS:  # a turn that is under way does not count
                whose = ME if timing.startswith("source") else role
                turns = total([(1, turns), (1, scope.read(f"^{whose}.{ACTING}"))], place)
            clock = role, clock_of(name)
            self.set(clock, either(given, call("ceil", [turns], place), self.now(clock)))


def _never(test: Term) -> bool:
    """Whether it is false whatever its dice show."""
    return any(map(_never, test.args)) if test.kind == AND else bands.bounds(test) == (0, 0)


@lru_cache(maxsize=8192)
def _pruned(term: Term) -> Term:
    """A change without the ways that it never takes, so that idle state is seen to be idle."""
    if term.kind == OR and term.args[0].kind in (CONST, FACT) and _never(term.args[1]):
        return term.args[0]
    if term.kind != IF:
        return term
    test, yes, no = term.args
    return _pruned(no) if _never(test) else either(test, _pruned(yes), _pruned(no), term.place)


def _same(new: Term, old: Term) -> bool:
    return new is old or (new.kind == old.kind == CONST and new.data == old.data)


def _at_least_zero(term: Term, old: Term) -> Term:
    def held(way: Term) -> Term:
        if way.kind == AND and way.args[0] is old:
            return held(way.args[1])
        return way if way is old or terms.is_truth(way) else call("max", [way, ZERO], term.place)

    return _each_way(term, held)


def _each_way(term: Term, change: Callable[[Term], Term]) -> Term:
    if term.kind != IF:
        return change(term)
    return either(term.args[0], _each_way(term.args[1], change), _each_way(term.args[2], change))


def _on(term: Term, old: Term, now: Term) -> Term:
    """A change that was written for the `old` value, made to the value that it has `now`."""
    if now is old or not term.facts & old.facts:
        return term
    if old.kind == SUM:  # hit points, which the fight keeps in its own units
        return _on(term, old.args[0], total([(1 / old.data[1][0], now)], None))
    if term is old:
        return now
    if term.kind == IF and term.args[0] is not old:
        return either(term.args[0], _on(term.args[1], old, now), _on(term.args[2], old, now))
    if term.kind in (IF, SUM, AND, OR, "min", "max"):
        return terms.rebuilt(term, [_on(arg, old, now) for arg in term.args])
    return term
