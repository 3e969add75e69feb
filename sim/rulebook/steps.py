"""A fighter's steps as terms: the turn, an attack, and those that have no target."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from sim.engine import rule as facts
from sim.engine.fight import CLOCKS
from sim.engine.game import Outcome
from sim.engine.rule import ID, ME, TRIGGER, TURN, Fact, source_of
from sim.errors import RuleError
from sim.rulebook import lists, terms
from sim.rulebook.book import Line, WrittenAction
from sim.rulebook.changes import Changes, StepTerms, clock_of, without_dice
from sim.rulebook.scope import Memo, Names, Scope, Weigh
from sim.rulebook.sheet import Actor, Named, View
from sim.rulebook.terms import (
    AND,
    CONST,
    FALSE,
    HELD,
    NONE,
    OR,
    ROLLED,
    TRUE,
    ZERO,
    Term,
    call,
    const,
    either,
    joined,
    sound,
    total,
)
from sim.rulebook.values import Table, told

T = TypeVar("T")
RULED_DAMAGE, RULED_OUT = Fact("ruling", "damage"), Fact("ruling", "deflected")
# Of the turn: its weapons by number, and those that it makes
SLOTS, SWINGS = "#routine", "#attacks"
_FOLLOWING = {"hit": TRUE, "deflected": FALSE, "critical": FALSE, "follow_up": NONE}
_MISSED, _DEFLECTED, _, _WOUNDED, _CRITICAL = (const(int(outcome)) for outcome in Outcome)


class TurnTerms(NamedTuple):
    step: StepTerms
    lines: Named  # as its actions and attacks read them
    weapons: tuple[Table, ...]  # that its attacks are numbered by


class Manner(NamedTuple):
    """How attacks are wanted."""

    ruled: bool = False  # Python house rules will have the last word on hits
    told: bool = False
    triggers: tuple[str, ...] = ()  # the lines that reactions read
    forewarned: bool = False  # someone may step in before the roll


def once(actor: Actor, target: View, work: Callable[[Memo | None], T], *kind: Any) -> T:
    """Worked out once for all the fighters who read alike. A narrated step is for its own."""
    if True in kind[-1:]:
        return work(None)
    company = actor.me.company  # formulas name its members by their numbers
    kind = (*kind, actor.owner, target.owner, len(company.members) if company else 0)
    # A crowd's fighters are too unlike for one Memo: it would ask each what any other has read.
    common = actor.me.sheet.memory if company else actor.me.sheet.common
    memo = common.get(kind) or common.setdefault(kind, Memo())
    if kind[0] != "attack":
        actor.me.consulted[memo] = None
    return memo.result(actor, target, lambda: work(memo))


def remembered(owner: str, lines: Iterable[tuple[str, Term]]) -> tuple[Named, dict[Fact, Term]]:
    """Lines as later steps read them, and what this one must write down for that."""
    later, memory = [], {}
    for name, term in lines:
        if term.kind not in (CONST, HELD):
            memory[Fact(owner, name)] = term
            term = terms.fact(Fact(owner, name), ROLLED if term.rolls else None)
        later.append((name, term))
    return tuple(later), memory


def told_by(step: StepTerms, scope: Scope) -> StepTerms:
    return step if scope.step else step._replace(scope=scope)


def turn(
    me: View, target: View, supposed: Named, weigh: Weigh, weighing: object, told: bool
) -> TurnTerms:
    """`weighing` is all that `weigh` knows."""

    def work(memo: Memo | None) -> TurnTerms:
        scope = Scope(me.book, TURN, me.actor(), target, dict(supposed), memo, weigh).sharing()
        weapons: list[Table] = []
        routine, count = (scope.lines[name].place for name in ("routine", "attacks"))
        slots = lists.numbered(scope.result("routine"), weapons, 0, routine, depth=1)
        own = [(SWINGS, call("attacks", [slots, scope.result("attacks")], count)), (SLOTS, slots)]
        lines, memory = remembered(TURN, [*own, *((n, scope.read(n)) for n in me.book.remembered)])
        place = me.book.engine_lines[TURN, "actions"].place
        actions = call("floor", [scope.result("actions")], place)
        step = Changes(scope).made([actions], memory=memory)
        return TurnTerms(told_by(step, scope), lines, tuple(weapons))

    return once(me.actor(), target, work, TURN, supposed, weighing, told)


class AttackTerms(NamedTuple):
    step: StepTerms
    targets: int
    before: StepTerms | None
    followers: tuple[Table, ...]


def attack(
    actor: Actor, target: View, action: WrittenAction, first: int, how: Manner, rules: Names | None
) -> AttackTerms:
    """The weapons that may follow it are numbered from `first`."""

    def work(memo: Memo | None) -> AttackTerms:
        book, supposed = actor.me.book, _FOLLOWING if actor.follows else None
        scope = Scope(book, "attack", actor, target, supposed, memo, None, action, rules)
        plain = scope.sharing()
        made, damage = scope.result("made"), scope.read("damage")
        outcome, is_critical = _outcome(*map(scope.result, ("critical", "deflected", "hit")))
        dealt = damage
        if how.ruled:  # what comes after reads the damage as a house rule leaves it
            dealt = terms.fact(RULED_DAMAGE)
            scope = scope.supposing({"damage": dealt, "deflected": terms.fact(RULED_OUT)})
        weapons: list[Table] = []
        place = scope.lines["follow_up"].place
        follow_up = lists.numbered(_own_weapon(scope), weapons, first, place)
        changes = Changes(scope)
        if uses := scope.read("uses of it").data:
            splash, used = scope.read("^splash"), scope.read(f"me.{uses}")
            ready = call("<", [used, scope.read("^weapon.uses")], None)
            made = joined(AND, joined(OR, splash, ready), made)
            changes.set((ME, uses), either(splash, used, total([(1, used)], None, 1)))
        memory = triggers(scope, how.triggers) if how.triggers and not actor.follows else {}
        step = changes.made([outcome, follow_up], None, memory, made, (dealt, is_critical))
        if how.ruled:
            step = step._replace(values=(*step.values, terms.unmarked(damage)))
        before = None
        if how.forewarned and not actor.follows:
            known = {fact: ZERO if term.rolls else term for fact, term in memory.items()}
            before = Changes(scope).made([TRUE if made.rolls else terms.truth(made)], (), known)
        targets = scope.read("^weapon.targets").data
        return AttackTerms(told_by(step, plain), targets, before, tuple(weapons))

    key = action if action.attack else None
    return once(actor, target, work, "attack", actor.follows, first, key, rules, how, how.told)


@lru_cache(maxsize=1024)
def _outcome(critical: Term, deflected: Term, hit: Term) -> tuple[Term, Term]:
    """And whether it is a critical hit."""
    landed = either(deflected, _DEFLECTED, either(critical, _CRITICAL, _WOUNDED))
    return either(hit, landed, _MISSED), joined(AND, hit, critical)


@lru_cache(maxsize=256)
def _names_their_weapon(line: Line) -> bool:
    named = r"(?:^|else|[(\[,])\s*target\.\w+(?:\[\w+\])?\s*(?:$|if\b|else\b)"
    return bool(re.search(named, str(line.text)))


def _own_weapon(scope: Scope) -> Term:
    line = scope.lines["follow_up"]
    if not line.default and _names_their_weapon(line):
        fix = (
            "is a blow by the attacker, so this would strike the target with their own weapon. For "
            'a blow in return, write an action with after = "attacked".'
        )
        raise RuleError(line.place._replace(message=fix))
    return scope.result("follow_up")


def triggers(scope: Scope, paths: Iterable[str]) -> dict[Fact, Term]:
    """A line that the step lacks reads as 0."""
    found = {}
    for path in paths:
        term = terms.rolled_at(scope.read(path), f"trigger.{path}")
        found[Fact(TRIGGER, path)] = ZERO if terms.is_fault(term) else term
    return found


def alone(me: View, section: str, told: bool) -> StepTerms:
    """A step that has no target."""
    return me.read((_alone, section, told)) if me.book.changes(section) else StepTerms()


def _alone(me: View, section: str, told: bool) -> StepTerms:
    scope = Scope(me.book, section, me.actor())
    return Changes(scope).made(())._replace(scope=scope if told else None)


def lapse(me: View) -> StepTerms:
    scope = Scope(me.book, "while", me.actor())
    changes = Changes(scope)
    for name, line in me.book.lines.get("while", {}).items():
        if name in me.changing:
            held = changes.old((ME, name))
            holds = without_dice(scope.read(line), line)
            changes.set(
                (ME, name), either(joined(AND, held, call("not", [holds], None)), FALSE, held)
            )
    return changes.made((), ())


def clock(me: View, timing: str) -> StepTerms:
    """Count one of the turns that its conditions last for. The target is whose turn it is."""
    changes = Changes(Scope(me.book, "clock", me.actor()))
    for name, block in me.book.conditions.items():
        if timing in block.until and name in me.changing:
            counts, left = changes.old((ME, name)), changes.old((ME, clock_of(name)))
            if CLOCKS.index(timing) % 2:
                whose = changes.old((ME, source_of(name))), terms.fact(Fact(facts.TARGET, ID))
                counts = joined(AND, counts, call("==", whose, None))
            ends = joined(AND, counts, call("<=", [left, const(1)], None))
            changes.set((ME, name), either(ends, FALSE, changes.old((ME, name))))
            changes.set((ME, clock_of(name)), either(counts, total([(1, left)], None, -1), left))
    return changes.made((), ())


def refusal(me: View, target: View) -> tuple[str, ...]:
    """The name of the first line of [refuse] that holds, and why; else nothing."""
    book = me.book

    def work(memo: Memo | None) -> tuple[str, ...]:
        scope, lines = Scope(book, "refuse", me.actor(), target, step=memo), book.lines["refuse"]

        def settled(line: Line) -> Any:
            if (term := scope.read(line)).kind != terms.CONST:
                raise RuleError(line.place._replace(message="cannot roll dice. Use most(...)."))
            return sound(term.data)

        for name, why in book.reasons.items():
            if settled(lines[name]):
                return name, re.sub(r"\{[^{}]*\}", lambda part: told(settled(lines[part[0]])), why)
        return ()

    return once(me.actor(), target, work, "refuse")
