"""Reading one line's formula into a term, given a way to look its names up."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from sim import limits
from sim.dice import Dice
from sim.engine.rule import ID, Fact
from sim.errors import RuleError
from sim.rulebook import lists, terms
from sim.rulebook.book import Line
from sim.rulebook.formula import Node
from sim.rulebook.odds import mean
from sim.rulebook.terms import (
    AND,
    CONST,
    FACT,
    HELD,
    IF,
    OR,
    REPEAT,
    ROLL,
    ROLLED,
    SUM,
    TRUE,
    ZERO,
    Term,
    call,
    const,
    either,
    fault,
    joined,
    total,
)
from sim.rulebook.values import Someone, Wrong

Read = Callable[[Any], Any]  # a dotted name or a Line to its term; "name()" to its function
_REPEATS = {"repeat": SUM, "highest": "max", "lowest": "min"}


class Context(Protocol):
    def decide(self, term: Term) -> Term:
        """The narrator throws a term's dice here."""

    def mean_of(self, goal: str, supposed: Mapping[str, Term], line: Line) -> Term: ...


def call_step(read: Read, role: str, step: str, given: Sequence[Term], site: str) -> Term:
    """A step is read once for a fighter, with stand-ins for what only the fight will tell."""
    stand_ins = {
        terms.fact(Fact("argument", str(at)), ROLLED): one
        for at, one in enumerate(given)
        if one.kind not in (CONST, HELD, terms.PICK)
    }
    standing_in = {one: stand_in for stand_in, one in stand_ins.items()}
    term = terms.afresh(read((role, step, *(standing_in.get(one, one) for one in given))), site)
    if term.kind == terms.CALLED:  # two calls are two, even if nothing is rolled
        term = terms.make(term.kind, (*term.data, site), None, term.args)
    return terms.replaced(term, stand_ins, facts=sum(one.facts for one in stand_ins))


class _Effort(threading.local):
    """What has gone into the outermost line that is being read, with all that it reads."""

    line: Line | None = None
    parts = 0
    weighings = 0

    def spend(self, parts: int, weighings: int = 0) -> None:
        self.parts += parts
        self.weighings += weighings
        if self.parts > limits.FORMULA_PARTS or self.weighings > limits.WEIGHINGS:
            assert self.line
            fix = "is too long once its lines, functions and lists are written out. Simplify it."
            raise RuleError(self.line.place._replace(message=fix))


_effort = _Effort()


def read_line(line: Line, read: Read, step: Context) -> Term:
    outer = _effort.line
    if outer is None:
        _effort.line, _effort.parts, _effort.weighings = line, 0, 0
    try:
        _effort.spend(line.size)
        term = _Reading(line, read, step).term(line.tree, line.site, {}, line.holds_dice)
    except Wrong as wrong:
        return fault(str(wrong), line.place)
    finally:
        _effort.line = outer
    return terms.make(HELD, line.site, None, (term,)) if line.holds_dice and term.rolls else term


class _Reading:
    def __init__(self, line: Line, read: Read, step: Context) -> None:
        self.line, self.place, self.read, self.step = line, line.place, read, step

    def term(self, node: Node, site: str, local: dict[str, Term], held: bool) -> Term:
        """Dice are named after `site`. Where they are `held`, not even the narrator throws them."""
        kind, data, args, _ = node
        if kind == "value":
            return const(data)
        if kind == "name":
            return self.rolled(self.named(data, site, local, held), site, node)
        if kind == "dice":
            return terms.roll(f"{site}/{node.site}", const(data), self.place)
        if kind == "if":
            test = self.test(args[0], site, local, held)
            if test.kind == CONST and not terms.is_fault(test):
                return self.term(args[1 if test.data else 2], site, local, held)
            yes, no = (self.term(arg, site, local, held) for arg in args[1:])
            return either(test, yes, no, self.place)
        if kind in (AND, OR):
            found = self.test(args[0], site, local, held)
            for arg in args[1:]:
                if found.kind == CONST and bool(found.data) == (kind == OR):
                    break
                found = joined(kind, found, self.test(arg, site, local, held), self.place)
            return found
        if kind == "each":
            return self.each(node, site, local, held)
        if kind == "call":
            return self.called(node, f"{site}/{node.site}", local, held)
        parts = [self.term(arg, site, local, held) for arg in args]
        if kind == "sum":
            if all(map(lists.is_a_list, parts)) and -1 not in data:
                _effort.spend(sum(map(lists.size, parts)))
                return lists.joined_lists(parts, self.place)
            return total(zip(data, parts, strict=True), self.place)
        if kind == "compare":
            return self.compared(data, parts)
        if kind == "field":
            return self.rolled(lists.field(parts[0], data, self.place), site, node)
        if kind == "index":
            return self.rolled(lists.indexed(parts[0], parts[1], self.place), site, node)
        return call("list" if kind == "list" else data, parts, self.place)

    def test(self, node: Node, site: str, local: dict[str, Term], held: bool) -> Term:
        term = self.term(node, site, local, held)
        return term if held or term.kind == CONST else self.step.decide(term)

    def named(self, path: str, site: str, local: dict[str, Term], held: bool) -> Term:
        head, _, keys = path.partition(".")
        line = self.line
        if head in local and not (keys and type(local[head].data) is Someone):
            term = local[head]
        elif head != "usual":
            term = self.read(self.in_full(path, local))
            if terms.is_fault(term) and not term.data.problem.key:
                return fault(term.data.problem.message, self.place)
            return term
        elif line.before and line.section == "functions":
            given = [local[name] for name in line.parameters]
            term = self.applied(line.before, given, f"{site}/usual", held)
        else:
            term = self.read(line.usual)
            if terms.is_fault(term) and not term.data.problem.key:  # there is no such name
                return ZERO if line.default else fault(term.data.problem.message, self.place)
        for key in keys.split(".") if keys else ():
            term = lists.field(term, key, self.place)
        return term

    def in_full(self, path: str, local: dict[str, Term]) -> str:
        """The name that the step knows it by."""
        (head, _, keys), line = path.partition("."), self.line
        if head in local:
            return f"me.@{local[head].data.member}.{keys}"
        if head in ("me", "target"):
            return path if keys else f"{head}.{ID}"
        if head == "source" and line.block and line.block.kind == "conditions":
            return f"{line.role or 'me'}.{line.block.key}.{path}"
        return f"%{path}" if line.replaces_attack else path

    def rolled(self, term: Term, site: str, node: Node) -> Term:
        """Whatever holds dice is rolled anew each time that it is named."""
        if term.kind == HELD:
            _effort.spend(10 * term.rolls.bit_count())
            return terms.anew(term, f"{site}/{node.site}")
        if isinstance(term.data, Dice) if term.kind == CONST else lists.may_be_dice(term):
            return terms.roll(f"{site}/{node.site}", term, self.place)
        return term

    def compared(self, signs: Sequence[str], parts: list[Term]) -> Term:
        found = TRUE
        parts = [
            self.read(f"me.@{p.data.member}.{ID}") if type(p.data) is Someone else p for p in parts
        ]
        for at, sign in enumerate(signs):
            if sign.endswith("in"):
                one = lists.contains(parts[at], parts[at + 1], self.place)
            else:
                one = call(sign, parts[at : at + 2], self.place)
            one = call("not", [one], self.place) if sign == "not in" else one
            found = joined(AND, found, one, self.place)
        return found

    def each(self, node: Node, site: str, local: dict[str, Term], held: bool) -> Term:
        whole = self.test(node.args[0], site, local, held)
        items = lists.items(whole)
        if items is None:
            return lists.not_a_list(whole, self.place)
        made = []
        _effort.spend(len(items) * sum(1 for part in node.args[1:] for _ in part.walk()))
        for at, (kept, item) in enumerate(items):
            inner, here = {**local, node.data: item}, f"{site}/{node.site}.{at}"
            for test in node.args[2:]:
                kept = joined(AND, kept, self.test(test, here, inner, held), self.place)
            if kept.kind != CONST or kept.data:
                made.append((kept, self.term(node.args[1], here, inner, held)))
        return lists.of_items(made, self.place)

    def applied(
        self, function: Line, given: Sequence[Term], site: str, held: bool, sure: bool = False
    ) -> Term:
        """Unless it is `sure` to be in force, a block's function may give way to its `usual`."""
        if function.role and function.before and not sure:
            force = self.read(function.in_force)
            ways = (function, True), (function.before, False)
            if force.kind == CONST:
                return self.applied(ways[not force.data][0], given, site, held, bool(force.data))
            yes, no = (self.applied(one, given, f"{site}/{own}", held, own) for one, own in ways)
            return either(force, yes, no, self.place)
        outer = self.line
        _effort.spend(function.size)
        self.line, self.place = function, function.place
        local = dict(zip(function.parameters, given, strict=False))
        if len(local) < len(function.parameters):
            raise Wrong("has fewer arguments than the `usual` that it reads. Give it the same.")
        term = self.term(function.tree, site, local, held)
        self.line, self.place = outer, outer.place
        return term

    def called(self, node: Node, site: str, local: dict[str, Term], held: bool) -> Term:
        (name, supposed), args, place = node.data, node.args, self.place
        if name in _REPEATS:
            times = self.test(args[0], f"{site}n", local, held)
            if times.kind == CONST and times.data in (0, False):
                return ZERO
            body = self.term(args[1], site, local, True)
            return terms.repeat((site, _REPEATS[name]), times, body, place)
        if name in ("explode", "unexploded", "reroll", "dice_of", "average", "most"):
            dice = self.term(args[0], site, local, True)
            more = [self.term(arg, f"{site}n", local, held) for arg in args[1:]]
            return self.of_dice(name, dice, more, site)
        if name in ("best", "mean_damage"):
            given = args[len(args) - len(supposed) :]
            values = [self.term(arg, f"{site}n", local, held) for arg in given]
            return self.weighed(node, dict(zip(supposed, values, strict=True)), site, local)
        if name == "dice":
            dice = self.term(args[0], f"{site}n", local, True)
            whole_line = node is self.line.tree
            return (
                dice
                if whole_line or not dice.rolls
                else terms.make(HELD, f"{site}n", None, (dice,))
            )
        parts = [self.term(arg, f"{site}n", local, held) for arg in args]
        if "." in name:
            role, _, step = name.partition(".")
            return call_step(self.read, role, step, parts, site)
        if name == "uses_left":
            if parts[0].kind != CONST:
                raise Wrong("uses_left takes one weapon that is known before the fight. Name it.")
            return self.read(("uses", parts[0].data))
        if name == "get":
            return self.rolled(call(name, parts, place), site, node)
        if name in ("len", "sum", "any", "all") or (name in ("min", "max") and len(parts) == 1):
            _effort.spend(lists.size(parts[0]))
            return lists.gathered(
                name, parts[0], lambda at, item: self.rolled(item, f"{site}/{at}", node), place
            )
        if name in ("min", "max", "floor", "ceil", "abs", "range"):
            return call(name, parts, place)
        return self.applied(self.read(f"{name}()"), parts, site, held)

    def of_dice(self, name: str, dice: Term, more: list[Term], site: str) -> Term:
        facts = terms.within([dice], lambda part: part.facts)
        if dice.rolls != terms.own_dice(dice, site) or any(
            part.kind == FACT and part.place is ROLLED for part in facts
        ):
            return fault(
                f"{name} takes dice, and this reads a line that is already rolled. Give it the "
                f'dice themselves, as in {name}(weapon.dice), or hold that line as "dice(...)".',
                self.place,
            )
        if name in ("average", "most"):
            return mean(name, dice, self.place)
        if name == "dice_of":
            return self.without_flat(dice)

        def changed(part: Term, args: list[Term]) -> Term:
            if part.kind == ROLL:
                args = [call(name, [args[0], *more], self.place)]
            return terms.rebuilt(part, args)

        return terms.each_roll(dice, changed)

    def without_flat(self, term: Term) -> Term:
        _effort.spend(1)
        if not term.rolls:
            return term if terms.is_fault(term) else ZERO
        if term.kind == ROLL:
            return terms.roll(term.data, call("dice_of", term.args, self.place), self.place)
        if term.kind == SUM:
            parts = zip(term.data[1], map(self.without_flat, term.args), strict=True)
            return total(parts, self.place)
        if term.kind in (IF, REPEAT):
            return terms.rebuilt(term, [term.args[0], *map(self.without_flat, term.args[1:])])
        return fault("dice_of takes dice added to numbers. Give it plain dice.", self.place)

    def weighed(
        self, node: Node, supposed: dict[str, Term], site: str, local: dict[str, Term]
    ) -> Term:
        plain = node.args[: len(node.args) - len(supposed)]
        goal = plain[1].data if plain[1:] else "damage"
        if not plain:
            return self.mean_of(goal, supposed)
        whole = self.term(plain[0], site, local, True)
        items = lists.items(whole)
        if not items or any(kept is not TRUE for kept, _ in items):
            fix = "best takes a list that is known before the fight, with something in it."
            return whole if terms.is_fault(whole) else fault(fix, self.place)
        if len(items) == 1:
            return items[0][1]
        name = self.line.name
        means = [self.mean_of(goal, supposed | {name: one}) for _, one in items]
        return lists.indexed(whole, call("first best", means, self.place), self.place)

    def mean_of(self, goal: str, supposed: Mapping[str, Term]) -> Term:
        _effort.spend(0, weighings=1)
        parts = _effort.parts
        found = self.step.mean_of(goal, supposed, self.line)
        _effort.parts = parts  # each option reads the same lines again
        return found
