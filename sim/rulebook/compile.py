"""Compiling a book and its fighters into the engine's Fight."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sim.engine import fight as events
from sim.engine import rule as facts
from sim.engine.battle import Battle
from sim.engine.duel.damage import damage_chances
from sim.engine.fight import DUEL, ENEMY, SELF, Action, Combatant, Fight, Group, members_of
from sim.engine.game import A, B
from sim.engine.rule import HP, ME, MEMORY, SPARED, TARGET, source_of
from sim.errors import RuleError, SimError
from sim.rulebook import actions, steps, terms
from sim.rulebook.assemble import Draft, Outline, Unlinked, assemble, outline
from sim.rulebook.book import Line, WrittenAction
from sim.rulebook.changes import UNHURT, StepTerms, clock_of
from sim.rulebook.fighters import can_act, common_terms, declared, opening
from sim.rulebook.priorities import Choice, priorities
from sim.rulebook.scope import Memo, Names, Scope, Weigh
from sim.rulebook.sheet import PASSIVE, SETTLED, Actor, Alone, Named, Sheet, View, sheet_of
from sim.rulebook.steps import AttackTerms, Manner
from sim.rulebook.terms import CONST, ZERO, Term, const
from sim.rulebook.values import plain_value

Kinds = tuple[int, ...]
Change = tuple[int, frozenset[str], str, Kinds]  # a kind, its state; the condition, and its givers
_NO_ATTACKS: Named = (("attacks", ZERO),)
_OF_ALLIES = (events.ALLY_ATTACKED, events.ALLY_TARGETED)
_OF_ATTACKS = (events.MY_ATTACK, events.ATTACKED, *_OF_ALLIES)


class Refused(Exception):
    """A line of [refuse] holds: its name, and why."""


class Rules(NamedTuple):
    """A fight's settings, where its sheets were made under others.

    Those serve, and only attacks are compiled anew, while no fighter reads a key that differs.
    """

    sheet: Sheet
    differing: frozenset[str]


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

    def fight(self, rules: Rules | None = None, **changes: Any) -> Fight:
        """Raises Refused or RuleError."""
        setup = self._replace(**changes) if changes else self
        if rules is None:
            return setup._fight(None)
        own, read = rules.sheet, rules.sheet.book.settings_read
        try:
            found = None if setup.told else setup._fight(own.before.actor)
            if found and read.isdisjoint(rules.differing):
                return found
        except (Refused, SimError):
            if read.isdisjoint(rules.differing):
                raise
        settings = tuple(own.settings.items())
        sheets = [sheet_of(own.book, settings, tuple(one.keys.items())) for one in self.sheets]
        return setup._replace(sheets=tuple(sheets))._fight(None)

    def _fight(self, rules: Names | None) -> Fight:
        try:
            try:
                return _reading(self, self.crowd).fight(rules)
            except Alone:
                return _reading(self, True).fight(rules)
        except RecursionError:
            line = self.sheets[A].book.lines["attack"]["damage"]
            raise RuleError(line.place._replace(message=terms.TOO_DEEP)) from None


class _Armed(NamedTuple):
    """What one action's attacks are read from."""

    action: WrittenAction
    actors: list[Actor]  # one for each weapon
    lines: Named
    how: Manner


class _Begun(NamedTuple):
    """One kind of fighter, compiled up to their attacks."""

    outline: Outline
    armed: list[_Armed]
    changes: list[Change]


class _Corner:
    """A fighter in one place of one sort of fight, whoever else is in it."""

    def __init__(self, setup: Setup, kind: int) -> None:
        self.sheet = sheet = setup.sheets[kind]
        self.side = side = A if kind in setup.groups[0].members else B
        choices, own = priorities(sheet), opening(sheet)
        if setup.weighing:
            choices = tuple(one for one in choices if one.action.key == "attack")
        if side == setup.passive:
            choices = tuple(o for o in choices if o.on != ENEMY or actions.stops_its_trigger(o))
        self.choices = [one for one in choices if setup.crowd or one.after not in _OF_ALLIES]
        self.events = {choice.after for choice in self.choices} - {""}

        unhurt = setup.passive == 1 - side
        names = [UNHURT] * unhurt + [HP] * (not unhurt or setup.crowd or setup.ruled or setup.told)
        names += [PASSIVE] * (setup.passive == side)
        if setup.crowd:
            names += [facts.ALLIES, facts.ENEMIES, facts.SIDE_SIZE]
            names += [facts.BEHIND] * any(group.front for group in setup.groups)
        names += [facts.STATUS] * (setup.crowd or own.together)
        if setup.like:
            names += [state.name for state in setup.like.kinds[kind].state]
        self.changing = _union(own.unsettled, *names)
        self.begun: dict[Any, _Begun] = {}  # in duels, by how the enemy looks
        self.watch: _Watch = sheet.common.setdefault((kind, setup[1:]), _Watch())


class _Watch:
    """All that the fighters in one corner have read of their enemies, but in attacks."""

    def __init__(self) -> None:
        self.memos: dict[tuple[Memo, bool], None] = {}  # and whether it reads them unhurt

    def look(self, enemy: View) -> object:
        """Equal for enemies who read alike. An older look is never equal to a newer by mistake."""
        settled = enemy.sheet.view(SETTLED, TARGET)
        found = [memo.theirs.signature(settled if own else enemy) for memo, own in list(self.memos)]
        enemy.memory[self] = look = tuple(found)
        return look


def _reading(setup: Setup, company: bool, changes: tuple[Change, ...] = ()) -> _Compiler:
    return (_Compiler if company or setup.told else _kept)(setup, company, changes)


class _Compiler:
    """One reading of the fighters, in which state keeps its starting value but for these `changes`.

    Without `company`, views are those that the fighters' sheets keep for every cell of a sweep.
    """

    def __init__(self, setup: Setup, company: bool, changes: tuple[Change, ...]) -> None:
        self.setup, self.company, self.changes, self.sheets = setup, company, changes, setup.sheets
        self.book, self.members = setup.sheets[0].book, members_of(setup.groups)
        self.everyone = tuple(range(len(self.sheets)))
        split, sort = max(setup.groups[0].members) + 1, setup[1:]
        self.enemies = self.everyone[split:], self.everyone[:split]  # of each side
        self.corners: list[_Corner] = []
        self.changing: list[frozenset[str]] = []
        self.events: set[str] = set()  # that anyone answers
        for kind, sheet in enumerate(self.sheets):
            if not (own := sheet.memory.get((kind, sort))):
                own = sheet.memory[kind, sort] = _Corner(setup, kind)
            self.corners.append(own)
            self.changing.append(own.changing)
            self.events |= own.events
        if events.FALLING in self.events or events.DYING in self.events:
            self.changing = [_union(own, facts.STATUS) for own in self.changing]
        self.givers: dict[tuple[int, str], frozenset[int]] = {}
        for kind, names, name, givers in changes:
            self.changing[kind] = _union(self.changing[kind], *names)
            self.givers[kind, name] = self.givers.get((kind, name), frozenset()).union(givers)
        self.views: dict[tuple[Kinds, str], View] = {}
        begin = self.begin if company or self.events or setup.told else self.remembered
        self.begun = list(map(begin, self.everyone))
        self.noted = [change for own in self.begun for change in own.changes]
        self.outlines = tuple([own.outline for own in self.begun])
        self.targets = [self.view(own.enemies, TARGET) for own in self.outlines]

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

    def fight(self, rules: Names | None) -> Fight:
        setup, noted = self.setup, self.noted[:]
        if not noted or setup.crowd:  # whose attacks nearly always change more
            attacks = tuple([self.attacks(kind, rules, noted) for kind in self.everyone])
        if noted:
            changes = tuple(dict.fromkeys((*self.changes, *noted)))
            return _reading(setup, self.company, changes).fight(rules)
        how = setup.groups, setup.first, setup.rest, setup.max_rounds, setup.crowd
        return assemble(Draft(self.outlines, attacks, *how, setup.told, setup.ruled, setup.like))

    def remembered(self, kind: int) -> _Begun:
        """In a duel, all but a fighter's attacks is the same against those whom it reads alike."""
        corner, changing = self.corners[kind], self.changing
        enemy = self.sheets[1 - kind].view(changing[1 - kind], TARGET)
        known, watch = corner.begun, corner.watch
        found = known.get((enemy.memory.get(watch), *changing))
        if not (found := found or known.get((watch.look(enemy), *changing))):
            found = self.begin(kind)
            for unhurt, own in enumerate((changing[kind], SETTLED)):
                memos = list(corner.sheet.view(own, ME).consulted)
                watch.memos |= {(memo, bool(unhurt)): None for memo in memos}
            known[watch.look(enemy), *changing] = found
        return found

    def check_refusals(self, kinds: Kinds) -> None:
        for kind in kinds:
            for enemy in self.enemies[self.corners[kind].side]:
                target = self.sheets[enemy].view(SETTLED, TARGET)
                if refusal := steps.refusal(self.sheets[kind].view(SETTLED, ME), target):
                    raise Refused(*refusal)

    def step(
        self, step: StepTerms | None, actors: Kinds, targets: Kinds = (), needed: bool = True
    ) -> Any:
        """To stand in a rule's place until they are all known."""
        if step is None or not (needed or step.values or step.writes or step.wounds):
            return None
        self.noted += self.news(step, actors, targets or actors)
        return Unlinked(step, actors, targets or actors)

    def news(self, step: StepTerms, actors: Kinds, targets: Kinds) -> Iterator[Change]:
        """Whatever it changes that was not known to change."""
        for (owner, name), _, _, giver in step.writes:
            if owner in MEMORY or name == SPARED or name.endswith((" source", " clock")):
                continue
            if name in self.book.conditions and not giver:  # only a gift can start one
                continue
            names = frozenset((name, source_of(name), clock_of(name)) if giver else (name,))
            for kind in actors if owner == ME else targets:
                givers = (kind,) if giver == owner else actors if giver == ME else targets
                givers = givers if giver and self.company else ()
                known = self.givers.get((kind, name), frozenset())
                if not (names <= self.changing[kind] and known.issuperset(givers)):
                    yield kind, names, name, givers

    # One kind's steps

    def begin(self, kind: int) -> _Begun:
        if self.book.reasons and not self.setup.weighing and not self.setup.like:
            self.check_refusals((kind,) if kind else self.everyone)  # before all else goes wrong
        setup, corner, own, told = self.setup, self.corners[kind], (kind,), self.setup.told
        me, side, choices, self.noted = self.view(own, ME), corner.side, corner.choices, []
        enemies, idle = self.enemies[side], side == setup.passive
        supposed = _NO_ATTACKS if idle else setup.supposed if side == A else ()
        weigh: Weigh = (lambda *_: ZERO) if idle else self.mean_turn
        turn = steps.turn(me, self.view(enemies, TARGET), supposed, weigh, setup.weighing, told)
        guards = any(events.ALLY_TARGETED in self.corners[enemy].events for enemy in enemies)
        answered = Manner(setup.ruled, told, self.triggers(_OF_ATTACKS, self.everyone), guards)
        taken, armed = [], []
        for choice in choices:
            alone = choice.on == SELF or (choice.on != ENEMY and not setup.crowd)
            targets = own if alone else enemies if choice.on == ENEMY else self.enemies[1 - side]
            triggers = () if choice.after else self.triggers([events.ENEMYS_ACTION], enemies)
            target = me if alone else self.view(targets, TARGET)
            if made := actions.action(me, target, choice, turn, triggers, told):
                taken.append(self.action(choice, made, own, targets))
                weapons = turn.weapons if made.weapons is None else made.weapons
                lines = turn.lines + made.lines
                actors = [me.actor(weapon, lines) for weapon in weapons]
                how = Manner(setup.ruled, told) if choice.after else answered
                armed.append(_Armed(choice.action, actors, lines, how))

        def regaining(step: StepTerms, name: str) -> StepTerms:
            back = tuple(actions.regains(me, choices, name))
            return step._replace(writes=step.writes + back) if back else step

        cohort = self.everyone if setup.crowd else own
        common = self.view(cohort, ME).read((common_terms, told))
        order = common[:2] if setup.first is None else (StepTerms((ZERO,)),) * 2
        names = dict.fromkeys(name for group in setup.groups for name in group.rests if side == A)
        rests = {name: regaining(steps.alone(me, f"rests.{name}", told), name) for name in names}
        allies = own if told else self.enemies[1 - side]  # one rule for a side is quicker to play
        down = steps.alone(self.view(allies, ME), "down", told) if setup.crowd else None
        combatant = Combatant(
            (),
            (),
            None,
            opening(corner.sheet).turns,
            tuple(taken),
            tuple([(name, self.step(rest, own, needed=False)) for name, rest in rests.items()]),
            tuple([self.step(one, cohort, self.everyone, needed=False) for one in common.clocks]),
            self.step(order[0], cohort),
            self.step(order[1], cohort),
            self.step(common.status, cohort),
            self.step(regaining(turn.step, "turn"), own, enemies),
            self.step(me.read((can_act,)), own, needed=False),
            self.step(common.lapse, cohort, needed=False),
            self.step(steps.alone(me, "turn_end", told), own, needed=False),
            self.step(down, allies, needed=False),
            self.step(common.round_end, cohort, needed=False),
            self.step(common.overtakes, cohort, needed=False),
        )
        # In a crowd a rule may read several kinds at once, so all have the same state.
        followed = sorted(self.view(cohort, ME).changing - {HP})
        states = tuple([declared(corner.sheet, name) for name in followed if name[0] != "#"])
        if any(len(givers) > 1 for givers in self.givers.values()):  # either may be a source
            theirs = sorted(self.view(self.everyone, ME).changing - {HP, *followed})
            more = (declared(corner.sheet, name) for name in theirs if name[0] != "#")
            states += tuple([state._replace(past=None) for state in more])
        most = corner.sheet.keys[HP] * self.book.scale if HP in me.changing else None
        found = outline(self.book, combatant, opening(corner.sheet), states, most, enemies)
        return _Begun(found, armed, self.noted)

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
        own = (one for kind in kinds for one in self.corners[kind].choices if one.after in wanted)
        return tuple(sorted({path for choice in own for path in choice.action.triggers}))

    def attacks(
        self, kind: int, rules: Names | None, noted: list[Change]
    ) -> tuple[tuple[AttackTerms, ...], ...]:
        """For each of their actions. What they change is added to `noted`."""
        target, found = self.targets[kind], []
        for action, actors, lines, how in self.begun[kind].armed:
            actors, own = actors[:], []
            for actor in actors:  # grows as it is read
                own.append(attack := steps.attack(actor, target, action, len(actors), how, rules))
                for follower in attack.followers:
                    actors.append(actor.me.actor(follower, lines, True))
                if attack.step.writes:
                    noted += self.news(attack.step, (kind,), self.outlines[kind].enemies)
            found.append(tuple(own))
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

        def against(other: Sheet) -> Term:
            if (other, supposed) not in me.memory:
                trial = Setup((me, other), 1, A, passive=B, supposed=supposed, weighing=weighing)
                me.memory[other, supposed] = _mean_damage(Battle(trial.fight()))
            return me.memory[other, supposed]

        return target.each(against) if isinstance(target, View) else against(target)


_kept = lru_cache(maxsize=4096)(_Compiler)  # two fighters meet again under each variant


@lru_cache(maxsize=256)
def _union(names: frozenset[str], *more: str) -> frozenset[str]:
    """One object, since every cell looks its views up by it."""
    return names.union(more)


@lru_cache(maxsize=4096)
def _mean_damage(duel: Battle) -> Term:
    chances = damage_chances(duel, A)[1]
    return const(plain_value(round(float(chances @ np.arange(len(chances))) / duel.scale, 9)))
