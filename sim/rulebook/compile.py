"""Compiling a book and its fighters into the engine's Fight."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sim.engine.combat import HP, ME, TARGET, TURN, Fact, Fight
from sim.engine.damage import damage_chances
from sim.engine.duel import Duel
from sim.engine.game import A, B
from sim.errors import RuleError
from sim.rulebook import steps, terms
from sim.rulebook.assemble import Against, Draft, assemble
from sim.rulebook.book import Line
from sim.rulebook.check import CROWD
from sim.rulebook.fighters import opening, own_terms
from sim.rulebook.scope import Scope
from sim.rulebook.sheet import SETTLED, Actor, Named, Sheet, View
from sim.rulebook.steps import TurnTerms, Write
from sim.rulebook.telling import told_fight
from sim.rulebook.terms import CONST, ROLLED, ZERO, Term, call, const
from sim.rulebook.values import Table, plain_value

_NO_ATTACKS: Named = (("attacks", ZERO),)
Turns = list[tuple[TurnTerms, tuple[Table, ...]]]  # against each kind of enemy, with its weapons


class Refused(Exception):
    """A line of [refuse] holds: its name, and why."""


class Setup(NamedTuple):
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
        try:
            return _Compiler(self._replace(**changes) if changes else self).fight()
        except RecursionError:
            line = self.sides[A][0].book.lines["attack"]["damage"]
            raise RuleError(line.place._replace(message=terms.TOO_DEEP)) from None


class _Compiler:
    """State is taken to keep its starting value until a line is seen to change it."""

    def __init__(self, setup: Setup) -> None:
        self.setup, (a, b) = setup, setup.sides
        self.sheets, self.book, self.split = a + b, a[0].book, len(a)
        self.enemies = [range(len(a), len(a + b))] * len(a) + [range(len(a))] * len(b)
        self.whole = setup.told or setup.ruled
        self.me = [self.at_first(sheet, side) for side in (A, B) for sheet in setup.sides[side]]
        self.targets = [view.sheet.view(view.changing, TARGET) for view in self.me]
        self.actors: dict[tuple[int, int], list[Actor]] = {}  # for the narrator
        self.grown = False

    def at_first(self, sheet: Sheet, side: int) -> View:
        key = self.setup.crowd, self.setup.passive != 1 - side, self.whole
        if key not in sheet.memory:
            names = [*CROWD] * key[0] + [HP] * key[1]
            names += [HP, *self.book.states, *sheet.uses.values()] * self.whole
            sheet.memory[key] = sheet.view(opening(sheet).unsettled.union(names), ME)
        return sheet.memory[key]

    def fight(self) -> Fight:
        setup, book, kinds = self.setup, self.book, range(len(self.sheets))
        if book.reasons and not setup.weighing and not setup.like:
            self.check_refusals()
        while True:
            self.grown = False
            turns = [[self.turn(at, enemy) for enemy in self.enemies[at]] for at in kinds]
            if not self.grown:
                against = tuple([self.against(at, turns[at]) for at in kinds])
                if not self.grown:
                    break
        _, _, each_round, together, from_zero = opening(self.sheets[0])
        has_death = book.lines["fight"]["dead"].before is not None
        plain = Fight(((), ()), setup.first, each_round, together, book.scale, has_death, from_zero)
        fighters = tuple(map(own_terms, self.me))
        how = (setup.max_rounds, self.whole, setup.ruled, setup.like)
        fight = assemble(Draft(fighters, against, self.split, plain, *how), book)
        if setup.told:
            arms = [
                [(self.actors[at, e], self.targets[e]) for e in self.enemies[at]] for at in kinds
            ]
            return told_fight(fight, self.me, arms, self.mean_turn)
        return fight

    def check_refusals(self) -> None:
        for sheet, enemies in zip(self.sheets, self.enemies, strict=True):
            for enemy in enemies:
                target = self.sheets[enemy].view(SETTLED, TARGET)
                if refusal := steps.refusal(sheet.view(SETTLED, ME), target):
                    raise Refused(*refusal)

    def note(self, writes: Sequence[Write], me: int, target: int) -> None:
        for (owner, name), _, _ in writes:
            at = me if owner == ME else target
            if name not in self.me[at].changing:
                changing, sheet = self.me[at].changing | {name}, self.sheets[at]
                self.me[at], self.targets[at] = (
                    sheet.view(changing, ME),
                    sheet.view(changing, TARGET),
                )
                self.grown = True

    def turn(self, at: int, enemy: int, rests: bool = False) -> tuple[TurnTerms, tuple[Table, ...]]:
        setup, side = self.setup, A if at < self.split else B
        idle = rests or side == setup.passive
        supposed = _NO_ATTACKS if idle else setup.supposed if side == A else ()
        weigh = _no_damage if idle else self.mean_turn
        found = steps.turn(self.me[at], self.targets[enemy], supposed, weigh, setup.weighing)
        self.note(found[0].writes, at, enemy)
        return found

    def against(self, at: int, turns: Turns) -> tuple[Against, ...]:
        me, ruled = self.me[at], self.setup.ruled
        self.note(own_terms(me).round_end, at, at)
        lines = _remembered(tuple([turn.lines for turn, _ in turns]))
        weapons = turns[0][1]
        if len(turns) > 1:
            weapons = tuple(dict.fromkeys(weapon for _, own in turns for weapon in own))
        found = []
        for enemy, (turn, own) in zip(self.enemies[at], turns, strict=True):
            if own != weapons[: len(own)]:
                places = const(tuple(map(weapons.index, own)))
                turn = turn._replace(attacks=call("renumbered", [turn.attacks, places], None))
            actors = self.actors[at, enemy] = [me.actor(weapon, lines) for weapon in weapons]
            attacks = []
            for actor in actors:  # grows as it is read
                attack, followers = steps.attack(actor, self.targets[enemy], len(actors), ruled)
                self.note(attack.writes, at, enemy)
                if followers:
                    actors += [me.actor(follower, lines, True) for follower in followers]
                attacks.append(attack)
            rest = self.turn(at, enemy, rests=True)[0] if me.sheet.keys.get("heal") else None
            found.append(Against(turn, tuple(attacks), rest))
        return tuple(found)

    def mean_turn(self, scope: Scope, values: Mapping[str, Term], line: Line) -> Term:
        """The mean damage of a typical turn, against a target who does not drop."""
        setup, me, target = self.setup, scope.read("me."), scope.read("target.")
        if line in setup.weighing:
            fix = f"weighs the turn, which reads it: a circle. Add {line.name}=... in its brackets."
            return terms.fault(fix, line.place)
        if any(term.kind != CONST for term in values.values()):
            return terms.fault("can suppose only what is known before the fight.", line.place)
        supposed, weighing = (*setup.supposed, *values.items()), (*setup.weighing, line)
        if (target, supposed) not in me.memory:
            trial = Setup(((me,), (target,)), 1, A, passive=B, supposed=supposed, weighing=weighing)
            me.memory[target, supposed] = _mean_damage(Duel(trial.fight()))
        return me.memory[target, supposed]


@lru_cache(maxsize=1024)
def _remembered(turns: tuple[Named, ...]) -> Named:
    """A turn's lines as its attacks read them. They may fall on another target than it had."""
    lines: dict[str, Term] = {}
    for name, term in (pair for turn in turns for pair in turn):
        if term.kind != CONST or lines.setdefault(name, term) is not term:
            lines[name] = terms.fact(Fact(TURN, name), ROLLED if term.rolls else None)
    return tuple(lines.items())


def _no_damage(scope: Scope, values: Mapping[str, Term], line: Line) -> Term:
    return ZERO


@lru_cache(maxsize=4096)
def _mean_damage(duel: Duel) -> Term:
    chances = damage_chances(duel, A)[1]
    return const(plain_value(round(float(chances @ np.arange(len(chances))) / duel.scale, 9)))
