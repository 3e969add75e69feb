"""Compiling a book and its fighters into the engine's Fight."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sim.engine import fight as events
from sim.engine import rule as facts
from sim.engine.battle import Battle
from sim.engine.duel.damage import damage_chances
from sim.engine.fight import DUEL, ENEMY, SELF, Action, Combatant, Fight, Group, Swing, members_of
from sim.engine.game import A, B
from sim.engine.rule import HP, ME, MEMORY, SPARED, TARGET, source_of
from sim.errors import RuleError
from sim.rulebook import actions, steps, terms
from sim.rulebook.assemble import Draft, Unlinked, assemble
from sim.rulebook.book import Line
from sim.rulebook.changes import UNHURT, StepTerms, clock_of
from sim.rulebook.fighters import can_act, common_terms, declared, opening
from sim.rulebook.priorities import Choice, priorities
from sim.rulebook.scope import Scope
from sim.rulebook.sheet import PASSIVE, SETTLED, Alone, Named, Sheet, View
from sim.rulebook.state import Declared
from sim.rulebook.steps import Manner
from sim.rulebook.terms import CONST, ZERO, Term, const
from sim.rulebook.values import plain_value

T = TypeVar("T")
Kinds = tuple[int, ...]
Begun = tuple[Combatant, steps.TurnTerms, list[Any]]  # and each action, without its attacks
_NO_ATTACKS: Named = (("attacks", ZERO),)
_OF_ALLIES = (events.ALLY_ATTACKED, events.ALLY_TARGETED)
_OF_ATTACKS = (events.MY_ATTACK, events.ATTACKED, *_OF_ALLIES)


class Refused(Exception):
    """A line of [refuse] holds: its name, and why."""


class Setup(NamedTuple):
    """Each kind of fighter, all under one book, and how the fight is wanted."""

    sheets: tuple[Sheet, ...]
    max_rounds: int
    first: int | None = None
    groups: tuple[Group, ...] = DUEL
    rest: int = 0
    crowd: bool = False  # it will be played member by member
    passive: int | None = None  # a side that defends but never attacks
    told: bool = False
    ruled: bool = False  # Python house rules will have the last word on hits
    like: Fight | None = None  # before one of those changed a fighter
    supposed: Named = ()  # lines of A's turn
    weighing: tuple[Line, ...] = ()

    def fight(self, **changes: Any) -> Fight:
        """Raises Refused or RuleError."""
        setup = self._replace(**changes) if changes else self
        try:
            try:
                return _Compiler(setup, setup.crowd).fight()
            except Alone:
                return _Compiler(setup, True).fight()
        except RecursionError:
            line = self.sheets[A].book.lines["attack"]["damage"]
            raise RuleError(line.place._replace(message=terms.TOO_DEEP)) from None


class _Compiler:
    """State is taken to keep its starting value until a line is seen to change it.

    Without `company`, views are those that the fighters' sheets keep for every cell of a sweep.
    """

    def __init__(self, setup: Setup, company: bool) -> None:
        self.setup, self.company, self.sheets = setup, company, setup.sheets
        self.book, self.members = setup.sheets[0].book, members_of(setup.groups)
        self.everyone = tuple(range(len(self.sheets)))
        split = max(setup.groups[0].members) + 1
        self.sides = self.everyone[:split], self.everyone[split:]
        self.choices = [self.open_to(kind) for kind in self.everyone]
        self.events = {choice.after for own in self.choices for choice in own}
        self.changing = [self.at_first(kind) for kind in self.everyone]
        self.givers: dict[tuple[int, str], frozenset[int]] = {}
        self.views: dict[tuple[Kinds, str], View] = {}
        self.noted: list[Unlinked] = []

    def side(self, kind: int) -> int:
        return A if kind in self.sides[A] else B

    def open_to(self, kind: int) -> tuple[Choice, ...]:
        setup, choices = self.setup, priorities(self.sheets[kind])
        if setup.weighing:
            choices = tuple(one for one in choices if one.action.key == "attack")
        if self.side(kind) == setup.passive:
            choices = tuple(o for o in choices if o.on != ENEMY or actions.stops_its_trigger(o))
        return choices if setup.crowd else tuple(o for o in choices if o.after not in _OF_ALLIES)

    def at_first(self, kind: int) -> frozenset[str]:
        setup, own = self.setup, opening(self.sheets[kind])
        unhurt = setup.passive == 1 - self.side(kind)
        names = [UNHURT] * unhurt + [HP] * (not unhurt or setup.crowd or setup.ruled or setup.told)
        names += [PASSIVE] * (setup.passive == self.side(kind))
        if setup.crowd:
            names += [facts.ALLIES, facts.ENEMIES, facts.SIDE_SIZE]
            names += [facts.BEHIND] * any(group.front for group in setup.groups)
        if (
            setup.crowd
            or own.together
            or not self.events.isdisjoint((events.FALLING, events.DYING))
        ):
            names.append(facts.STATUS)
        if setup.like:
            names += [state.name for state in setup.like.kinds[kind].state]
        return _union(own.unsettled, *names)

    # The company that a view has

    def view(self, kinds: Kinds, owner: str) -> View:
        if not self.company:
            return self.sheets[kinds[0]].view(self.changing[kinds[0]], owner)
        if (kinds, owner) not in self.views:
            changing = frozenset[str]().union(*(self.changing[kind] for kind in kinds))
            sheets = {kind: self.sheets[kind] for kind in kinds}
            self.views[kinds, owner] = View(sheets, changing, owner, self, len(self.sheets))
        return self.views[kinds, owner]

    def sources(self, kinds: Kinds, condition: str) -> Kinds:
        givers = {giver for kind in kinds for giver in self.givers.get((kind, condition), ())}
        return tuple(sorted(givers)) or self.everyone

    # Finding what changes

    def fight(self) -> Fight:
        setup, book = self.setup, self.book
        if book.reasons and not setup.weighing and not setup.like:
            self.check_refusals()
        while True:
            begun = [self.alike(self.without_attacks, kind) for kind in self.everyone]
            if not self.grows():
                kinds = tuple([self.alike(self.with_attacks, *own) for own in enumerate(begun)])
                if not self.grows():
                    break
        own = opening(self.sheets[0])
        has_death = not book.lines["fight"]["dead"].default
        how = setup.first, own.each_round, own.together, book.scale, has_death
        fight = Fight(kinds, setup.groups, *how, own.stays_ahead, setup.rest)
        states = tuple(map(_states, self.sheets, self.followed()))
        most = tuple(
            s.max_hp if HP in own else None
            for s, own in zip(self.sheets, self.changing, strict=True)
        )
        manner = setup.max_rounds, setup.crowd, setup.told, setup.ruled, setup.like
        return assemble(Draft(fight, states, most, *manner), book)

    def alike(self, work: Callable[..., T], kind: int, *more: Any) -> T:
        """In a duel, a fighter's steps are the same against all whom they read alike."""
        if self.company or self.setup.told or len(self.events) > 1:
            return work(kind, *more)
        me, target = self.view((kind,), ME), self.view((1 - kind,), TARGET)
        key = kind, self.setup[2:], *map(id, more)
        memos, known = me.memory.get(key) or me.memory.setdefault(key, ({}, {}))
        if not memos or not (
            found := known.get(tuple([m.theirs.signature(target) for m in memos]))
        ):
            me.consulted, start = memos, len(self.noted)
            found = work(kind, *more), self.noted[start:], more
            known[tuple([memo.theirs.signature(target) for memo in memos])] = found
            me.consulted = {}
        else:
            self.noted += found[1]
        return found[0]

    def followed(self) -> list[frozenset[str]]:
        """In a crowd a rule may read several kinds at once, so all have the same state."""
        if not self.setup.crowd:
            return self.changing
        return [frozenset[str]().union(*self.changing)] * len(self.changing)

    def check_refusals(self) -> None:
        for kind, sheet in enumerate(self.sheets):
            for enemy in self.sides[1 - self.side(kind)]:
                target = self.sheets[enemy].view(SETTLED, TARGET)
                if refusal := steps.refusal(sheet.view(SETTLED, ME), target):
                    raise Refused(*refusal)

    def step(
        self, step: StepTerms | None, actors: Kinds, targets: Kinds = (), needed: bool = True
    ) -> Any:
        """To stand in a rule's place until they are all known."""
        if step is None or not (needed or step.values or step.writes or step.wounds):
            return None
        found = Unlinked(step, actors, targets or actors)
        if step.writes:
            self.noted.append(found)
        return found

    def grows(self) -> bool:
        """Take in the changes of the steps so far. If any is new, they must be read again."""
        before, noted, self.noted = (list(self.changing), dict(self.givers)), self.noted, []
        for step, actors, targets in noted:
            for (owner, name), _, _, giver in step.writes:
                is_part = name.endswith((" source", " clock"))
                if owner in MEMORY or name == SPARED or is_part:
                    continue
                if name in self.book.conditions and not giver:  # only a gift can start one
                    continue
                names = {name, source_of(name), clock_of(name)} if giver else {name}
                for kind in actors if owner == ME else targets:
                    if not names <= self.changing[kind]:
                        self.changing[kind] = self.changing[kind] | names
                    if giver:
                        own = (kind,) if giver == owner else actors if giver == ME else targets
                        self.givers[kind, name] = self.givers.get((kind, name), frozenset()).union(
                            own
                        )
        grown = before[0] != self.changing or (self.company and before[1] != self.givers)
        if grown:
            self.views = {}
        return grown

    # One kind's steps

    def without_attacks(self, kind: int) -> Begun:
        setup, side, own, told = self.setup, self.side(kind), (kind,), self.setup.told
        me, enemies, choices = self.view(own, ME), self.sides[1 - side], self.choices[kind]
        idle = side == setup.passive
        supposed = _NO_ATTACKS if idle else setup.supposed if side == A else ()
        weigh = _no_damage if idle else self.mean_turn
        turn = steps.turn(me, self.view(enemies, TARGET), supposed, weigh, setup.weighing, told)
        found = []
        for choice in choices:
            alone = choice.on == SELF or (choice.on != ENEMY and not setup.crowd)
            targets = own if alone else enemies if choice.on == ENEMY else self.sides[side]
            triggers = () if choice.after else self.triggers([events.ENEMYS_ACTION], enemies)
            target = me if alone else self.view(targets, TARGET)
            if made := actions.action(me, target, choice, turn, triggers, told):
                found.append((choice, made, self.action(choice, made, own, targets)))

        def regaining(step: StepTerms, name: str) -> StepTerms:
            back = tuple(actions.regains(me, choices, name))
            return step._replace(writes=step.writes + back) if back else step

        cohort = self.everyone if setup.crowd else own
        common = common_terms(self.view(cohort, ME), told)
        order = common[:2] if setup.first is None else (StepTerms((ZERO,)),) * 2
        rests = dict.fromkeys(name for group in setup.groups for name in group.rests if side == A)
        combatant = Combatant(
            (),
            (),
            None,
            opening(self.sheets[kind]).turns,
            (),
            tuple(
                (
                    name,
                    self.step(
                        regaining(steps.alone(me, f"rests.{name}", told), name), own, needed=False
                    ),
                )
                for name in rests
            ),
            tuple([self.step(one, cohort, self.everyone, needed=False) for one in common.clocks]),
            self.step(order[0], cohort),
            self.step(order[1], cohort),
            self.step(common.status, cohort),
            self.step(regaining(turn.step, "turn"), own, enemies),
            self.step(can_act(me), own, needed=False),
            self.step(common.lapse, cohort, needed=False),
            self.step(steps.alone(me, "turn_end", told), own, needed=False),
            self.step(steps.alone(me, "down", told), own, needed=False) if setup.crowd else None,
            self.step(common.round_end, cohort, needed=False),
            self.step(common.overtakes, cohort, needed=False),
        )
        return combatant, turn, found

    def action(
        self, choice: Choice, made: actions.ActionTerms, own: Kinds, targets: Kinds
    ) -> Action:
        count = made.targets.values[0]
        is_one = count.kind == CONST and count.data in (0, 1)
        return Action(
            choice.name,
            choice.after,
            choice.on,
            choice.takes,
            choice.repeats,
            choice.fallen,
            choice.any_rank,
            single=choice.on == SELF or not self.setup.crowd or is_one,
            verb=choice.verb,
            ready=self.step(made.ready, own, targets),
            fits=self.step(made.fits, own, targets),
            prefer=self.step(made.prefer, own, targets),
            targets=self.step(made.targets, own, targets),
            begin=self.step(made.begin, own, targets, needed=False),
            effect=self.step(made.effect, own, targets),
            picky=choice.picky and bool(made.fits),
        )

    def triggers(self, wanted: Iterable[str], kinds: Kinds) -> tuple[str, ...]:
        if self.events.isdisjoint(wanted):
            return ()
        own = (choice for kind in kinds for choice in self.choices[kind] if choice.after in wanted)
        return tuple(sorted({path for choice in own for path in choice.action.triggers}))

    def with_attacks(self, kind: int, begun: Begun) -> Combatant:
        combatant, turn, found = begun
        setup, own, enemies = self.setup, (kind,), self.sides[1 - self.side(kind)]
        me, target = self.view(own, ME), self.view(enemies, TARGET)
        guards = any(one.after == events.ALLY_TARGETED for e in enemies for one in self.choices[e])
        swings: list[Swing] = []
        taken = []
        for choice, made, action in found:
            first, lines = len(swings), turn.lines + made.lines
            how = Manner(setup.ruled, setup.told)
            if not choice.after:
                how = Manner(*how[:2], self.triggers(_OF_ATTACKS, self.everyone), guards)
            weapons = turn.weapons if made.weapons is None else made.weapons
            actors = [me.actor(weapon, lines) for weapon in weapons]
            for actor in actors:  # grows as it is read
                attack = steps.attack(actor, target, choice.action, len(actors), how)
                actors += [me.actor(follower, lines, True) for follower in attack.followers]
                rule, before = (
                    self.step(one, own, enemies) for one in (attack.step, attack.before)
                )
                swings.append(Swing(rule, attack.targets if setup.crowd else 1, before))
            taken.append(action._replace(first=first) if first else action)
        return combatant._replace(swings=tuple(swings), actions=tuple(taken))

    def mean_turn(self, scope: Scope, values: Mapping[str, Term], line: Line) -> Term:
        """The mean damage of a typical turn, against a target who does not drop."""
        setup, me, target = self.setup, scope.read("me."), scope.read("target.")
        if line in setup.weighing:
            fix = f"weighs the turn, which reads it: a circle. Add {line.name}=... in its brackets."
            return terms.fault(fix, line.place)
        if any(term.kind != CONST for term in values.values()):
            return terms.fault("can suppose only what is known before the fight.", line.place)
        supposed, weighing = (*setup.supposed, *values.items()), (*setup.weighing, line)

        def against(other: Sheet) -> Term:
            if (other, supposed) not in me.memory:
                trial = Setup((me, other), 1, A, passive=B, supposed=supposed, weighing=weighing)
                me.memory[other, supposed] = _mean_damage(Battle(trial.fight()))
            return me.memory[other, supposed]

        return target.each(against) if isinstance(target, View) else against(target)


@lru_cache(maxsize=256)
def _union(names: frozenset[str], *more: str) -> frozenset[str]:
    """One object, since every cell looks its views up by it."""
    return names.union(more)


def _states(sheet: Sheet, names: frozenset[str]) -> tuple[Declared, ...]:
    if names not in sheet.memory:
        own = (name for name in sorted(names) if name[0] != "#" and name != HP)
        sheet.memory[names] = tuple(declared(sheet, name) for name in own)
    return sheet.memory[names]


def _no_damage(scope: Scope, values: Mapping[str, Term], line: Line) -> Term:
    return ZERO


@lru_cache(maxsize=4096)
def _mean_damage(duel: Battle) -> Term:
    chances = damage_chances(duel, A)[1]
    return const(plain_value(round(float(chances @ np.arange(len(chances))) / duel.scale, 9)))
