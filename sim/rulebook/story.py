"""One step with real dice, in which every line has a value, and those values in plain words."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sim.dice import Dice
from sim.engine.roll import RealDice
from sim.engine.rule import TARGET, Change, Fact, Read
from sim.rulebook import terms
from sim.rulebook.book import Line
from sim.rulebook.reading import read_line
from sim.rulebook.scope import Scope
from sim.rulebook.terms import CONST, HELD, Term, const
from sim.rulebook.throwing import value
from sim.rulebook.values import NUMBERS, Table, told

_FAILURES = {"hit": "miss", "cancels": "does not cancel", "steps in": "does not step in"}
_UNKNOWN = ("ruling", "argument")


class Throw(NamedTuple):
    name: str
    dice: Dice
    faces: Sequence[int]


class Said(NamedTuple):
    """A line as it was worked out."""

    line: Line
    value: Any
    throws: list[Throw]
    read: dict[Any, Any]

    def dice(self) -> str:
        """The dice that are written in one place are told together."""
        faces: dict[tuple[str, str], list[str]] = {}
        for throw in self.throws:
            dice = re.sub("^1d", "d", str(throw.dice._replace(flat=0)))
            shown = "+".join(map(str, throw.faces)).replace("+-", "-")
            faces.setdefault((throw.name, dice), []).append(shown)
        return " and ".join(f"{dice} rolls {', '.join(own)}" for (_, dice), own in faces.items())

    def parts(self) -> list[str]:
        """The named numbers of a sum, after whatever is left over."""
        tree, parts, rest = self.line.tree, [], self.value
        for sign, node in zip(tree.data, tree.args, strict=True) if tree.kind == "sum" else ():
            name = self.line.usual if node.data == "usual" else node.data
            term = self.read.get(name, self.read.get(f"%{name}")) if node.kind == "name" else None
            if isinstance(term, Term) and type(term.data) in NUMBERS and term.data:
                rest -= sign * term.data
                parts.append(f"{spaced(node.data)} {told(sign * term.data)}")
        return [f"other {told(rest)}"] * bool(parts and rest) + parts

    def words(self) -> str:
        if not self.throws:
            parts = self.parts() if type(self.value) in NUMBERS else []
            return told(self.value) + f" ({', '.join(parts)})" * (len(parts) > 1)
        if [throw.faces for throw in self.throws] == [[self.value]]:
            return self.dice()
        return f"{self.dice()}, making {told(self.value)}"


def spaced(name: str) -> str:
    return name.rpartition(".")[2].partition(" ")[0].replace("_", " ")


class Story(Scope):
    def __init__(self, plain: Scope, facts: Read, roll: RealDice) -> None:
        """`plain` is the same step with its dice unthrown."""
        super().__init__(
            plain.book,
            plain.section,
            plain.actor,
            plain.target,
            plain.supposed,
            action=plain.action,
        )
        self.plan = {}  # so that every name is found anew
        self.plain, self.facts, self.roll = plain, facts, roll
        self.thrown: dict[Any, Any] = {}
        self.throws: list[Throw] = []
        self.said: list[Said] = []
        self.in_force: dict[str, Line] = {}  # the last word on each name
        self.chancy: set[Any] = {"damage"}  # the lines, and their names, that depend on dice

    def throw(self, name: str, dice: Dice) -> int:
        total = self.roll.total(dice)
        self.throws.append(Throw(name, dice, list(self.roll._last)))
        return total

    def find(self, name: Any) -> Any:
        found = super().find(name)
        return self.given(found) if isinstance(found, Term) and found.kind != HELD else found

    def given(self, term: Term) -> Term:
        term = terms.unmarked(term)
        known = (fact for fact in terms.names(term.facts) if fact.owner not in _UNKNOWN)
        return terms.given(term, {fact: self.facts(fact) for fact in known})

    def decide(self, term: Term) -> Term:
        term = self.given(term)
        return term if term.facts else const(value(term, self.thrown, self.throw))

    def mean_of(self, goal: str, supposed: Mapping[str, Term], line: Line) -> Term:
        return self.decide(self.plain.mean_of(goal, supposed, line))

    def plainly(self, line: Line) -> Term:
        seen: dict[Any, Any] = {}
        self.in_force.setdefault(line.name, line)

        def noting(name: Any) -> Any:
            seen[name] = self.read(name)
            return seen[name]

        term = read_line(line, noting, self)
        if term.kind == HELD:
            return term
        term = self.decide(term)
        throws = [throw for throw in self.throws if throw.name.startswith(f"{line.site}/")]
        is_on_chance = line.usual in seen and line.name in self.chancy
        if throws or is_on_chance or not self.chancy.isdisjoint(seen):
            self.chancy |= {line, line.name}
        if term.kind == CONST and not terms.is_fault(term):
            self.said.append(Said(line, term.data, throws, seen))
        return term

    def changes(
        self, lines: Sequence[Line], changes: Sequence[Change], who: Sequence[str]
    ) -> list[str]:
        """The engine tells hit points and conditions, and nobody needs brief bookkeeping."""
        rows, named = [], {line.name.removeprefix("once."): line for line in lines}
        for own in lines:
            self.read(own)
        for owner, name, adds, amount in changes:
            kind = self.book.states.get(name)
            line, is_told = named.get(f"{owner}.{name}"), name in self.book.told
            if not kind or not (line or is_told):
                continue
            if kind.condition or kind.lasts in ("turn", "round"):
                continue
            was = self.facts(Fact(owner, name))
            now = was + amount if adds else amount
            asked = not self.book.told or line in self.book.own
            if now != was and (self.section == "attack" or is_told or (now and asked)):
                now = int(now) if type(was) is int and now is True else now
                change = "" if now is True else f" {told(was)} -> {told(now)}"
                rows.append(f"{who[owner == TARGET]}: {spaced(name)}{change}")
        return rows

    def rows(self) -> list[str]:
        """The lines worth telling: rolls, what they were set against, and what came of them."""
        feeds = {name for said in self.said if said.line in self.chancy for name in said.read}
        rows: list[str] = []
        shown: set[Any] = set()
        for said in self.said:
            line = said.line
            echoes = any(
                name in shown and isinstance(term, Term) and term.data == said.value
                for name, term in said.read.items()
            )
            worth = self.is_worth_telling(said, echoes, line.name in feeds)
            if worth or echoes:
                shown |= {line, line.name}
            if worth:
                rows.append(self.row(said))
        return list(dict.fromkeys(rows))

    def is_worth_telling(self, said: Said, echoes: bool, feeds_a_roll: bool) -> bool:
        line, name = said.line, said.line.name
        in_force = self.in_force.get(name) is line
        if said.throws or (name == "damage" and in_force):
            return True
        if name == "hit":
            return in_force and (line in self.chancy or not said.value)
        if not in_force or not said.value or "." in name or isinstance(said.value, tuple | Table):
            return False
        if name in self.book.told or name in ("critical", "deflected"):
            return True
        if line in self.book.own:
            usual = said.read.get(line.usual)
            return name != "made" and (usual is None or usual.data != said.value)
        if said.value is True or self.book.told or name in ("routine", "attacks"):
            return False
        return not echoes and (line in self.chancy or feeds_a_roll)

    def row(self, said: Said) -> str:
        name = spaced(said.line.name)
        name = name if self.in_force.get(said.line.name) is said.line else f"usual {name}"
        if said.line.name.startswith(("gives.", "gains.")):
            return f"{name if said.value else f'not {name}'}: {said.dice()}"
        if not isinstance(said.value, bool):
            return f"{name}: {said.words()}"
        verdict = name if said.value else _FAILURES.get(name, f"not {name}")
        return f"{verdict}: {said.dice()}" if said.throws else verdict
