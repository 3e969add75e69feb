"""Compiling a book and its fighters into the engine's Fight."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sim.dice import Dice
from sim.engine.combat import HP, ME, TARGET, TURN, Fact, Fight, Heal
from sim.engine.damage import damage_chances
from sim.engine.duel import Duel
from sim.engine.game import A
from sim.errors import RuleError
from sim.rulebook import steps, terms
from sim.rulebook.assemble import Against, Draft, Terms, assemble
from sim.rulebook.book import Line, StateKind
from sim.rulebook.check import CROWD
from sim.rulebook.reading import ROLLED, Read
from sim.rulebook.rules import sound
from sim.rulebook.scope import Scope, Sheet, View, recall
from sim.rulebook.state import Declared
from sim.rulebook.steps import Named, TurnTerms, Write
from sim.rulebook.terms import CONST, ZERO, Term, call, const
from sim.rulebook.values import Table, plain_value, told

_NO_ATTACKS: Named = (("attacks", ZERO),)
_NOTHING = frozenset[str]()


class Refused(Exception):
    """A line of [refuse] holds: its name, and why."""


class Armed(NamedTuple):
    """What the narrator needs to read a fighter's steps against one target again."""

    me: View
    target: View
    lines: Named
    weapons: list[tuple[Table, bool]]  # and whether each only follows another


@dataclass(frozen=True)
class Setup:
    """Each side's kinds of fighter, all under one book, and how the fight is wanted."""

    sides: tuple[tuple[Sheet, ...], tuple[Sheet, ...]]
    max_rounds: int
    first: int | None = None
    crowd: bool = False  # a side may have several members
    passive: int | None = None  # a side that defends but never attacks
    told: bool = False
    ruled: bool = False  # Python house rules will have the last word on hits
    like: Fight | None = None  # before one of those changed a fighter
    supposed: Named = ()  # lines of A's turn
    weighing: tuple[Line, ...] = ()

    def fight(self, **changes: Any) -> Fight:
        """Raises Refused or RuleError."""
        setup = replace(self, **changes) if changes else self
        try:
            return _Compiler(setup).fight()
        except RecursionError:
            line = self.sides[A][0].book.lines["attack"]["damage"]
            raise RuleError(line.place._replace(message=terms.TOO_DEEP)) from None


class _Compiler:
    """State is taken to keep its starting value until a line is seen to change it."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.book = setup, setup.sides[A][0].book
        self.whole = setup.told or setup.ruled
        self.kinds = [(side, sheet) for side in range(2) for sheet in setup.sides[side]]
        self.enemies = [
            [at for at, (other, _) in enumerate(self.kinds) if other != side]
            for side, _ in self.kinds
        ]
        self.changing = [self._at_first(side, sheet) for side, sheet in self.kinds]
        self.grown = False

    def _at_first(self, side: int, sheet: Sheet) -> frozenset[str]:
        names = [*CROWD] * self.setup.crowd + [HP] * (self.setup.passive != 1 - side)
        if self.whole:
            names += [HP, *self.book.states, *sheet.uses.values()]
        return _standing(sheet).unsettled.union(names)

    def fight(self) -> Fight:
        setup, kinds = self.setup, range(len(self.kinds))
        for at in kinds if self.book.reasons and not setup.weighing and not setup.like else ():
            for enemy in self.enemies[at]:
                _refuse(self.kinds[at][1], self.kinds[enemy][1])
        while True:
            self.grown = False
            self.me = [s.view(c, ME) for (_, s), c in zip(self.kinds, self.changing, strict=True)]
            self.targets = [view.sheet.view(view.changing, TARGET) for view in self.me]
            turns = [[self.turn(at, enemy) for enemy in self.enemies[at]] for at in kinds]
            if not self.grown:
                found = [self.fighter(at, turns[at]) for at in kinds]
                if not self.grown:
                    break
        split, standing = len(setup.sides[A]), _standing(self.kinds[0][1])
        fighters = tuple(one for one, _ in found)
        draft = Draft(
            (fighters[:split], fighters[split:]),
            Fight(((), ()), setup.first, *standing.order, self.book.scale, standing.has_death),
            setup.max_rounds,
            self.whole,
            setup.ruled,
            setup.like,
        )
        fight = assemble(draft, self.book)
        if setup.told:
            from sim.rulebook.telling import told_fight

            return told_fight(fight, [armed for _, armed in found])
        return fight

    def note(self, writes: Sequence[Write], me: int, target: int) -> None:
        for fact, _, _ in writes:
            at = me if fact.owner == ME else target
            if fact.name not in self.changing[at]:
                self.changing[at] |= {fact.name}
                self.grown = True

    def turn(self, at: int, enemy: int, more: Named = ()) -> tuple[TurnTerms, tuple[Table, ...]]:
        setup, side = self.setup, self.kinds[at][0]
        idle = side == setup.passive
        supposed = _NO_ATTACKS if idle else (*(setup.supposed if side == A else ()), *more)

        def weigh(read: Read, values: Mapping[str, Term], line: Line) -> Term:
            if idle or more:
                return ZERO
            return _mean_turn(setup, self.kinds[at][1], read(""), values, line)

        key: Any = (*supposed, ("", setup.weighing)) if setup.weighing else supposed
        found = steps.turn(self.me[at], self.targets[enemy], key, weigh)
        self.note(found[0].writes, at, enemy)
        return found

    def fighter(
        self, at: int, turns: list[tuple[TurnTerms, tuple[Table, ...]]]
    ) -> tuple[Terms, list[Armed]]:
        me, sheet = self.me[at], self.kinds[at][1]
        # An attack may fall on another target than the turn began with.
        lines: dict[str, Term] = {}
        for turn, _ in turns:
            for name, term in turn.lines:
                if term.kind != CONST or lines.setdefault(name, term) is not term:
                    lines[name] = terms.fact(Fact(TURN, name), ROLLED if term.rolls else None)
        given = tuple(lines.items())
        weapons = list(dict.fromkeys(weapon for _, own in turns for weapon in own))
        against, armed = [], []
        for enemy, (turn, own) in zip(self.enemies[at], turns, strict=True):
            if list(own) != weapons[: len(own)]:
                places = const(tuple(map(weapons.index, own)))
                turn = turn._replace(attacks=call("renumbered", [turn.attacks, places], None))
            swings, attacks = [(weapon, False) for weapon in weapons], []
            for weapon, following in swings:  # grows as it is read
                how = (weapon, given, following, len(swings), self.setup.ruled)
                attack, followers = steps.attack(me, self.targets[enemy], *how)
                self.note(attack.writes, at, enemy)
                swings += [(follower, True) for follower in followers]
                attacks.append(attack)
            rest = self.turn(at, enemy, _NO_ATTACKS)[0] if sheet.keys.get("heal") else None
            against.append(Against(turn, tuple(attacks), rest))
            armed.append(Armed(me, self.targets[enemy], given, swings))
        if "own" not in me.known:
            me.known["own"] = _own_terms(me)
        found: Terms = me.known["own"]
        self.note(found.round_end, at, at)
        return found._replace(against=tuple(against)), armed


class _Standing(NamedTuple):
    """What a sheet says before any opponent is known."""

    states: tuple[Declared, ...]
    unsettled: frozenset[str]  # state that is followed even if no line changes it
    order: tuple[bool, bool]  # each_round, together
    has_death: bool


def _standing(sheet: Sheet) -> _Standing:
    if "standing" not in sheet.memory:
        states = (*_declared(sheet), *(Declared(name, 0) for name in sheet.uses.values()))
        unsettled = {s.name for s in states if s.typical or s.past is not None}
        scope, lines = Scope("fight", sheet.view(_NOTHING, ME)), sheet.book.lines["fight"]
        each_round, ties = scope.read("each_round"), scope.read("ties")
        for term, name, choices in (
            (each_round, "each_round", (True, False)),
            (ties, "ties", ("lots", "together")),
        ):
            if term.kind != CONST or sound(term.data) not in choices:
                fix = f"must be {' or '.join(map(told, choices))}, for the whole fight."
                raise RuleError(lines[name].place._replace(message=fix))
        order = bool(each_round.data), ties.data == "together"
        has_death = lines["dead"].before is not None
        sheet.memory["standing"] = _Standing(states, frozenset(unsettled), order, has_death)
    return sheet.memory["standing"]


def _declared(sheet: Sheet) -> Iterator[Declared]:
    kind: StateKind
    for name, kind in sheet.book.states.items():
        start = sound(sheet.start(name).data)
        given = {
            key: sound(term.data)
            for key in ("least", "most", "past", "me", "target")
            if (term := sheet.declared(f"{name}.{key}"))
        }
        typical = given.get("me", start), given.get("target", start)
        past = given.get("past", start) if kind.milestone else None
        typical_or_none = None if typical == (start, start) else typical
        yield Declared(
            name, start, kind, given.get("least"), given.get("most"), past, typical_or_none
        )


def _own_terms(me: View) -> Terms:
    sheet, scope = me.sheet, Scope("fight", me)
    initiative, tiebreak, out, dead = (
        call("number", [scope.result(name)], scope.lines[name].place)
        if name in ("initiative", "tiebreak")
        else scope.result(name)
        for name in ("initiative", "tiebreak", "out", "dead")
    )
    for name, term in (("out", out), ("dead", dead)):
        if term.rolls:
            fix = "cannot roll dice. Roll in [attack], keep the result as state, and read that."
            raise RuleError(scope.lines[name].place._replace(message=fix))
    condition = terms.either(out, terms.either(dead, const(2), const(1)), ZERO)
    heal = None
    if written := sheet.keys.get("heal"):
        amount = (
            Dice((), written["amount"]) if isinstance(written["amount"], int) else written["amount"]
        )
        heal = Heal(amount, written["uses"], round(written["below"] * 1_000_000))
    states = tuple(state for state in _standing(sheet).states if state.name in me.changing)
    max_hp = sheet.max_hp if HP in me.changing else None
    round_end = steps.writes(Scope("round_end", me))
    return Terms(max_hp, states, initiative, tiebreak, condition, round_end, heal, ())


def _refuse(sheet: Sheet, target: Sheet) -> None:
    def work(read: Read) -> tuple[str, ...]:
        scope = Scope("refuse", sheet.view(_NOTHING, ME), read)
        lines = sheet.book.lines["refuse"]

        def settled(line: Line) -> Any:
            if (term := scope.read(line)).kind != CONST:
                raise RuleError(line.place._replace(message="cannot roll dice. Use most(...)."))
            return sound(term.data)

        for name, why in sheet.book.reasons.items():
            if settled(lines[name]):
                return name, re.sub(r"\{[^{}]*\}", lambda part: told(settled(lines[part[0]])), why)
        return ()

    memory = sheet.memory.setdefault("refusals", {})
    if refusal := recall(memory, target.view(_NOTHING, TARGET).read, work):
        raise Refused(*refusal)


def _mean_turn(
    setup: Setup, me: Sheet, target: Sheet, values: Mapping[str, Term], line: Line
) -> Term:
    """The mean damage of a typical turn, against a target who does not drop."""
    if line in setup.weighing:
        fix = f"weighs the turn, which reads it: a circle. Add {line.name}=... in its brackets."
        return terms.fault(fix, line.place)
    if any(term.kind != CONST for term in values.values()):
        return terms.fault("can suppose only what is known before the fight.", line.place)
    supposed = (*(setup.supposed if setup.weighing else ()), *values.items())
    if (target, supposed) not in me.memory:
        trial = Setup(
            ((me,), (target,)), 1, A, passive=1, supposed=supposed, weighing=(*setup.weighing, line)
        )
        me.memory[target, supposed] = _mean_damage(Duel(trial.fight()))
    return me.memory[target, supposed]


@lru_cache(maxsize=4096)
def _mean_damage(duel: Duel) -> Term:
    chances = damage_chances(duel, A)[1]
    return const(plain_value(round(float(chances @ np.arange(len(chances))) / duel.scale, 9)))
