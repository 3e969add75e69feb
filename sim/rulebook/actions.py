"""One of a fighter's actions as terms, but for its attacks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sim.engine import fight
from sim.engine.rule import ACTION, ME, TARGET, TURN, Fact
from sim.errors import RuleError
from sim.rulebook import lists, steps, terms
from sim.rulebook.book import CHANGES, history
from sim.rulebook.changes import Changes, StepTerms, Write, without_dice
from sim.rulebook.priorities import Choice
from sim.rulebook.scope import Memo, Scope
from sim.rulebook.sheet import Named, View
from sim.rulebook.steps import SLOTS, SWINGS, TurnTerms, remembered, told_by
from sim.rulebook.terms import AND, CONST, FALSE, ZERO, Term, call, const, either, joined, total
from sim.rulebook.values import Table

_STOPS = {fight.ALLY_TARGETED: "steps_in", fight.ENEMYS_ACTION: "cancels"}
_ONE, _NO_SWINGS = const(1), const(())


class ActionTerms(NamedTuple):
    ready: StepTerms | None
    fits: StepTerms | None
    prefer: StepTerms | None
    targets: StepTerms
    begin: StepTerms
    effect: StepTerms
    weapons: tuple[Table, ...] | None  # of its attacks; None if they are the turn's
    lines: Named  # that its attacks read


def stops_its_trigger(choice: Choice) -> bool:
    return _STOPS.get(choice.after, "") in choice.action.lines


def action(
    me: View, target: View, choice: Choice, turn: TurnTerms, triggers: tuple[str, ...], told: bool
) -> ActionTerms | None:
    """None if it is never open. `triggers` is what a reaction to it may read."""
    lines = turn.lines
    if choice.after and choice.on != fight.ENEMY:  # it has no enemy to work a turn out against
        lines = tuple(pair for pair in lines if pair[1].kind == CONST)
    actor = me.actor(None, lines)

    def work(memo: Memo | None) -> ActionTerms | None:
        item = {"item": const(choice.item)} if choice.item else {}
        scope = Scope(me.book, "action", actor, target, item, memo, action=choice.action)
        return _Action(scope, choice).terms(triggers)

    found = steps.once(actor, target, work, choice, triggers, told)
    if found and choice.after:
        fresh = tuple(write for write in turn.step.writes if write.fact.owner == TURN)
        fresh = fresh if choice.on == fight.ENEMY else ()
        found = found._replace(begin=found.begin._replace(writes=found.begin.writes + fresh))
    return found


def regains(me: View, choices: Sequence[Choice], step: str) -> Iterator[Write]:
    """The uses that come back as a turn starts, or in a rest."""
    for choice in choices:
        line = choice.action.lines.get(f"=regains.{step}")
        if line and choice.used in me.changing:
            item = {"item": const(choice.item)} if choice.item else {}
            scope = Scope(me.book, "action", me.actor(), None, item, action=choice.action)
            used, back = me.read(choice.used), terms.unmarked(scope.read(line))
            back = terms.afresh(terms.rolled_at(back, line.site), choice.used)
            if (left := either(joined(AND, used, back), ZERO, used)) is not used:
                yield Write(Fact(ME, choice.used), left, line.place)


class _Action:
    def __init__(self, scope: Scope, choice: Choice) -> None:
        self.scope, self.choice, self.lines = scope, choice, choice.action.lines

    def changes(self, scope: Scope) -> Changes:
        return Changes(scope, self.choice.name, self.choice.on == fight.ALLY)

    def part(self, name: str) -> Term | None:
        """One that is read before anything is rolled."""
        if not (line := self.lines.get(name)):
            return None
        term = without_dice(self.scope.read(line), line)
        if self.choice.after and any(fact.owner == TURN for fact in terms.names(term.facts)):
            fix = "reads a line of [turn] before a reaction has one. Read state or keys instead."
            raise RuleError(line.place._replace(message=fix))
        return term

    def terms(self, triggers: tuple[str, ...]) -> ActionTerms | None:
        scope, choice = self.scope, self.choice
        paying, tests = self.changes(scope), [self.part("=when") or terms.TRUE]
        if tests[0].kind == CONST and not tests[0].data:
            return None
        for line in choice.action.named("=costs."):
            key, cost = (ME, line.name.partition(".")[2]), self.part(line.name) or ZERO
            if cost.kind != CONST or cost.data:
                tests.insert(-1, call(">=", [paying.old(key), cost], line.place))
                paying.set(key, total([(1, paying.old(key)), (-1, cost)], line.place), line.place)
        if choice.uses:
            used = paying.old((ME, choice.used))
            tests.insert(0, call("<", [used, const(choice.uses)], None))
            paying.set((ME, choice.used), total([(1, used)], None, 1))
        tests = [one for test in tests for one in _conjuncts(test)]
        if any(test.kind == CONST and not test.data for test in tests):
            return None
        aimed = [test for test in tests if _reads_target(test)]
        ready = _test([test for test in tests if test not in aimed])
        prefer, targets = self.part("=prefer"), self.part("=targets") or _ONE

        first = [name for name, line in self.lines.items() if line.name == f"once.{name}"]
        held, memory = remembered(ACTION, [(name, scope.read(name)) for name in first])
        memory |= self.triggers(triggers, first)
        begin = paying.made(
            (), choice.action.named(tuple(f"once.{how}." for how in CHANGES)), memory
        )
        effect, weapons, lines = self.effect(scope.supposing(dict(held)))
        return ActionTerms(
            ready,
            _test(aimed),
            StepTerms((call("number", [prefer], self.lines["=prefer"].place),)) if prefer else None,
            StepTerms(
                (call("floor", [targets], self.lines.get("=targets", choice.action.block).place),)
            ),
            told_by(begin, scope),
            effect,
            weapons,
            lines,
        )

    def triggers(self, paths: tuple[str, ...], first: list[str]) -> dict[Fact, Term]:
        found = {}
        for path in paths:
            head = path.partition(".")[0]
            ((fact, term),) = steps.triggers(self.scope, [path]).items()
            is_known = self.choice.action.has(head) and (head in first or not term.rolls)
            found[fact] = term if is_known else const(self.choice.name if path == "name" else 0)
        return found

    def effect(self, scope: Scope) -> tuple[StepTerms, tuple[Table, ...] | None, Named]:
        choice, action = self.choice, self.choice.action
        routine, count = self.lines.get("=routine"), self.lines.get("=attacks")
        place = (count or routine or action.block).place
        number = terms.rolled_at(scope.read(count), count.site) if count else None
        weapons: list[Table] | None = None
        if action.is_the_attack and not routine:
            slots = scope.read(f"^{SLOTS}")
            swings = call("attacks", [slots, number], place) if number else scope.read(f"^{SWINGS}")
        elif routine or number or action.attack:
            weapons, own = [], scope.read(routine or "^me.routine")
            slots = lists.numbered(own, weapons, 0, (routine or action.block).place, depth=1)
            number = number or (_ONE if action.attack else call("len", [slots], place))
            swings = call("attacks", [slots, number], place)
            del weapons[
                max(swings.data, default=-1) + 1
                if type(swings.data) is tuple and swings.kind == CONST
                else len(weapons) :
            ]
        else:
            weapons, swings = [], _NO_SWINGS
        if choice.on != fight.ENEMY and swings is not _NO_SWINGS:
            fix = (
                f'makes attacks, and is on "{choice.on}". Aim it at an enemy, or use target.damage.'
            )
            raise RuleError(action.block.place._replace(message=fix))
        stops = (
            terms.truth(scope.result(_STOPS[choice.after])) if stops_its_trigger(choice) else FALSE
        )
        named = {
            name for last in action.attack.values() for one in history(last) for name in one.names
        }
        read = (
            sorted(name for name in named if action.has(name)) if swings is not _NO_SWINGS else []
        )
        lines, memory = remembered(ACTION, [(f"%{name}", scope.read(name)) for name in read])
        changes = action.named(tuple(f"{how}." for how in CHANGES))
        step = self.changes(scope).made([swings, stops], changes, memory)
        return told_by(step, scope), None if weapons is None else tuple(weapons), lines


def _conjuncts(term: Term) -> list[Term]:
    return [one for arg in term.args for one in _conjuncts(arg)] if term.kind == AND else [term]


def _reads_target(term: Term) -> bool:
    return any(fact.owner.startswith(TARGET) for fact in terms.names(term.facts))


def _test(tests: Sequence[Term]) -> StepTerms | None:
    term = terms.truth(lists.chained(AND, tests))
    return None if term is terms.TRUE else StepTerms((term,))
