"""A fighter's steps against one target, as terms."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from sim.engine.combat import HP, ME, Fact
from sim.engine.game import Outcome
from sim.errors import Problem, RuleError
from sim.rulebook import lists, terms
from sim.rulebook.book import Line
from sim.rulebook.scope import Scope, Step, Weigh
from sim.rulebook.sheet import Actor, Named, View
from sim.rulebook.terms import (
    AND,
    FALSE,
    IF,
    NONE,
    OR,
    TRUE,
    Term,
    call,
    const,
    either,
    joined,
    sound,
)
from sim.rulebook.values import Table, told

RULED_DAMAGE, RULED_OUT = Fact("ruling", "damage"), Fact("ruling", "deflected")
_FOLLOWING = {"hit": TRUE, "deflected": FALSE, "critical": FALSE, "follow_up": NONE}
_MISSED, _DEFLECTED, _, _WOUNDED, _CRITICAL = (const(int(outcome)) for outcome in Outcome)


class Write(NamedTuple):
    """A change of state: its new value, with hit points as formulas see them."""

    fact: Fact
    term: Term
    place: Problem | None


class TurnTerms(NamedTuple):
    attacks: Term
    lines: Named  # that its attacks may read
    writes: tuple[Write, ...]


class AttackTerms(NamedTuple):
    made: Term
    outcome: Term
    damage: Term
    follow_up: Term
    writes: tuple[Write, ...]
    targets: int


def _step(me: View, *kind: Any) -> Step:
    return me.sheet.common.get(kind) or me.sheet.common.setdefault(kind, Step())


def turn(
    me: View, target: View, supposed: Named, weigh: Weigh, weighing: object
) -> tuple[TurnTerms, tuple[Table, ...]]:
    """With the weapons that its attacks are numbered by. `weighing` is all that `weigh` knows."""
    step, actor = _step(me, "turn", supposed, weighing), me.actor()

    def work() -> tuple[TurnTerms, tuple[Table, ...]]:
        scope = Scope(me.sheet.book, "turn", actor, target, dict(supposed), step, weigh).sharing()
        weapons: list[Table] = []
        routine, count = (scope.lines[name].place for name in ("routine", "attacks"))
        slots = lists.numbered(scope.result("routine"), weapons, 0, routine, depth=1)
        attacks = call("attacks", [slots, scope.result("attacks")], count)
        if attacks.data == ():
            return TurnTerms(attacks, (), writes(scope)), ()
        lines = tuple((name, scope.read(name)) for name in scope.book.remembered)
        return TurnTerms(attacks, lines, writes(scope)), tuple(weapons)

    return step.result(actor, target, work)


def attack_scope(actor: Actor, target: View, step: Step | None = None) -> Scope:
    supposed = _FOLLOWING if actor.follows else None
    return Scope(actor.me.sheet.book, "attack", actor, target, supposed, step)


def attack(
    actor: Actor, target: View, first: int, ruled: bool
) -> tuple[AttackTerms, tuple[Table, ...]]:
    """With the weapons that may follow it, which are numbered from `first`."""
    step = _step(actor.me, "attack", actor.follows, first, ruled)

    def work() -> tuple[AttackTerms, tuple[Table, ...]]:
        scope = attack_scope(actor, target, step).sharing()
        made, damage = scope.result("made"), scope.read("damage")
        landed = either(scope.result("critical"), _CRITICAL, _WOUNDED)
        landed = either(scope.result("deflected"), _DEFLECTED, landed)
        outcome = either(scope.result("hit"), landed, _MISSED)
        if ruled:  # what comes after reads the damage as a house rule leaves it
            ruling = {"damage": terms.fact(RULED_DAMAGE), "deflected": terms.fact(RULED_OUT)}
            scope = scope.supposing(ruling)
        weapons: list[Table] = []
        place = scope.lines["follow_up"].place
        follow_up = lists.numbered(scope.result("follow_up"), weapons, first, place)
        changes = writes(scope)
        if uses := scope.read("uses of it").data:
            splash, used = scope.read("^splash"), scope.read(f"me.{uses}")
            ready = call("<", [used, scope.read("^weapon.uses")], None)
            made = joined(AND, joined(OR, splash, ready), made)
            spent = either(splash, used, terms.total([(1, used)], None, 1))
            changes += (Write(Fact(ME, uses), spent, None),)
        targets = scope.read("^weapon.targets").data
        return AttackTerms(made, outcome, damage, follow_up, changes, targets), tuple(weapons)

    return step.result(actor, target, work)


def writes(scope: Scope) -> tuple[Write, ...]:
    found = []
    for line in scope.book.changes[scope.section]:
        term, before = scope.read(line), scope.read(f"^{line.name}")
        if term is before:
            continue
        term = terms.rolled_at(term, line.site)
        owner, _, name = line.name.partition(".")
        if name == HP and NONE in terms.within([term], lambda p: p.kind == IF or p is NONE):
            fix = f"cannot be none. To leave it as it is, write {line.name}."
            raise RuleError(line.place._replace(message=fix))
        if name == HP:
            term = call("min", [term, scope.read(f"^{owner}.max_hp")], line.place)
        for bound, hold in (("least", "max"), ("most", "min")):
            if f"{name}.{bound}" in scope.book.lines["state"]:
                term = call(hold, [term, scope.read(f"^{line.name} {bound}")], line.place)
        if term is not before:
            found.append(Write(Fact(owner, name), term, line.place))
    return tuple(found)


def refusal(me: View, target: View) -> tuple[str, ...]:
    """The name of the first line of [refuse] that holds, and why; else nothing."""
    step, actor, book = _step(me, "refuse"), me.actor(), me.sheet.book

    def work() -> tuple[str, ...]:
        scope, lines = Scope(book, "refuse", actor, target, step=step), book.lines["refuse"]

        def settled(line: Line) -> Any:
            if (term := scope.read(line)).kind != terms.CONST:
                raise RuleError(line.place._replace(message="cannot roll dice. Use most(...)."))
            return sound(term.data)

        for name, why in book.reasons.items():
            if settled(lines[name]):
                return name, re.sub(r"\{[^{}]*\}", lambda part: told(settled(lines[part[0]])), why)
        return ()

    return step.result(actor, target, work)
