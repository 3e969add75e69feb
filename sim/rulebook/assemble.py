"""Putting the fighters' terms together: unread state is dropped, and a duel's gets its bands."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from sim.engine import rule as facts
from sim.engine.fight import (
    DYING,
    FALLING,
    Combatant,
    Fight,
    Group,
    Places,
    State,
    Swing,
    members_of,
)
from sim.engine.rule import HP, ME, MEMORY, SPARED, TARGET, TRIGGER, Fact, Result, Rule, source_of
from sim.rulebook import bands, state, terms
from sim.rulebook.book import Book
from sim.rulebook.changes import StepTerms, Write, clock_of
from sim.rulebook.fighters import Opening
from sim.rulebook.rules import Formula, formula
from sim.rulebook.state import Declared, Keeping
from sim.rulebook.steps import AttackTerms
from sim.rulebook.telling import Told
from sim.rulebook.terms import Term, call, const, either, sound

_NOT_MADE = const(Result(()))
_AS_IT_IS = Keeping(False)
Key = tuple[Any, ...]  # a kind and the name of its state; or a kind, a memory and a name


class Unlinked(NamedTuple):
    """A step in the place of its rule, with the kinds of fighter that it may be between."""

    step: StepTerms
    actors: tuple[int, ...]
    targets: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Outline:
    """One kind of fighter, but for their attacks. `outline` makes equal ones one object."""

    book: Book
    combatant: Combatant  # with Unlinked steps, and no state or swings
    opening: Opening
    states: tuple[Declared, ...]
    max_hp: int | None  # None if nothing can hurt them
    enemies: tuple[int, ...]


outline = lru_cache(maxsize=4096)(Outline)


class Draft(NamedTuple):
    outlines: tuple[Outline, ...]
    attacks: tuple[tuple[tuple[AttackTerms, ...], ...], ...]  # [kind][action]
    groups: tuple[Group, ...]
    first: int | None
    rest: int
    max_rounds: int
    crowd: bool
    told: bool
    ruled: bool
    like: Fight | None


@lru_cache(maxsize=4096)
def assemble(draft: Draft) -> Fight:
    """Duels that differ only in attacks which change nothing are put together once."""
    if draft.crowd:
        return _Assembly(draft).fight()
    scale = draft.outlines[0].book.scale
    a, b = (_swings(own, scale) for own in draft.attacks)
    alike = _alike(draft.outlines, a[1], b[1], *draft[2:])
    if not alike:
        fight = (assembly := _Assembly(draft)).fight()
        alike += [fight] * assembly.is_blind_to_attacks()
        return fight
    kinds = [
        Combatant(tuple([new or old for new, old in zip(swings, own[0], strict=True)]), *own[1:])
        for own, swings in zip(alike[0].kinds, (a[0], b[0]), strict=True)
    ]
    return Fight(tuple(kinds), *alike[0][1:])


@lru_cache(maxsize=4096)
def _swings(
    attacks: tuple[tuple[AttackTerms, ...], ...], scale: int
) -> tuple[list[Swing | None], tuple[Any, ...]]:
    """Those that are the same in any duel, and all else that matters of a fighter's attacks."""
    swings, gist = [], list[Any](map(len, attacks))
    for one in chain(*attacks):
        rule = None if one.before else _quiet(one.step, scale)
        swings.append(Swing(rule) if rule else None)
        gist.append(_gist(rule) if rule else one)
    return swings, tuple(gist)


@lru_cache(maxsize=1024)
def _alike(*all_but_attacks: Any) -> list[Fight]:
    return []


def _gist(rule: Formula) -> tuple[Any, ...]:
    step = rule.step
    facts = step.guard.facts
    for term in (*step.values, *[term for _, term in step.wounds]):
        facts |= term.facts
    return facts, rule.wounds


@lru_cache(maxsize=64)
def _places(book: Book) -> Places:
    places = Places({name: book.lines["state"][name].place for name in book.states})
    for key, block in book.of_kind("actions").items():
        repeats = book.lines.get(f"actions.{key}", {}).get("=repeats")
        places[f"action {block.name}"] = (repeats or block).place
    places |= {clock_of(name): line.place for name, line in book.lines.get("turns", {}).items()}
    for step in ("round_end", "turn", "attack"):
        places |= {line.name.partition(".")[2]: line.place for line in book.changes(step)}
    return places


def _linked(own: Any, rules: dict[Unlinked, Any]) -> Any:
    parts = list(own)
    for at, part in enumerate(own):
        if type(part) is Unlinked:
            parts[at] = rules[part]
        elif part and isinstance(part, tuple) and any(part):
            parts[at] = _linked(part, rules)
    return tuple(parts) if type(own) is tuple else own._make(parts)


class _Assembly:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.book = draft, draft.outlines[0].book
        self.scale, self.kinds = self.book.scale, range(len(draft.outlines))
        self.unlinked = tuple(map(self.with_swings, self.kinds))
        # Those that read and change nothing are linked at once; the rest must be seen together.
        quiet = {o: _quiet(o.step, self.scale) for k in self.unlinked for o in k.rules(Unlinked)}
        self.steps = [o for o, rule in quiet.items() if not rule or rule.reads or rule.wounds]
        self.rules: dict[Unlinked, Any] = quiet
        self.weighs_blows = False
        self.live: set[Key] = set()
        # Without a state's own changes
        self.reads: dict[Key, list[tuple[Term, Fact]]] = defaultdict(list)
        self.writes: dict[Key, list[Write]] = defaultdict(list)
        self.held: dict[Key, Keeping] = {}
        self.readers: dict[Key, list[tuple[Term, Fact]]] = defaultdict(list)  # whole rules

    def with_swings(self, kind: int) -> Combatant:
        own, swings, actions = self.draft.outlines[kind], list[Swing](), []
        for action, attacks in zip(own.combatant.actions, self.draft.attacks[kind], strict=True):
            actions.append(action._replace(first=len(swings)))
            for step, targets, before, _ in attacks:
                both: Any = [one and Unlinked(one, (kind,), own.enemies) for one in (step, before)]
                swings.append(Swing(both[0], targets if self.draft.crowd else 1, both[1]))
        return own.combatant._replace(swings=tuple(swings), actions=tuple(actions))

    def fight(self) -> Fight:
        draft, book, opening = self.draft, self.book, self.draft.outlines[0].opening
        self.find_what_is_read()
        if not draft.crowd:
            self.settle_keeping()
        self.rules |= {one: self.rule(one) for one in self.steps}
        kinds = tuple(map(self.with_state, self.kinds, _linked(self.unlinked, self.rules)))
        timed = dict.fromkeys(
            one for pair in self.readers[facts.ROUND] for one in bands.readers(*pair)
        )
        states = (one.name for own in draft.outlines for one in own.states)
        return Fight(
            kinds,
            draft.groups,
            draft.first,
            opening.each_round,
            opening.together,
            self.scale,
            not book.lines["fight"]["dead"].default,
            opening.stays_ahead,
            draft.rest,
            tuple(dict.fromkeys(name for name in states if name in book.conditions)),
            bands.cycle(tuple(timed), draft.max_rounds) if timed else (0, 0),
            _places(book),
        )

    def is_blind_to_attacks(self) -> bool:
        """Whether, of the attacks that change nothing, it has used no more than their `_gist`.

        How a whole number is kept depends on what is done with it.
        """
        numbers = {facts.ROUND, *((kind, HP) for kind in self.kinds)}
        for kind, own in enumerate(self.draft.outlines):
            may_count = (one for one in own.states if type(one.start) is int or self.draft.like)
            numbers.update((kind, one.name) for one in may_count if not one.kind.condition)
        return not self.weighs_blows and all(
            numbers.isdisjoint(self.keys(fact, one))
            for one in self.steps
            if one.step.is_attack and (rule := _quiet(one.step, self.scale))
            for fact in terms.names(_gist(rule)[0])
        )

    def keys(self, fact: Fact, step: Unlinked) -> list[Key]:
        """What a step may mean by a fact. A crowd's kinds all keep the same state."""
        owner, name = fact
        if owner in MEMORY:
            return [fact] if owner == TRIGGER else [(kind, *fact) for kind in step.actors]
        if owner in (ME, TARGET) and not self.draft.crowd:
            return [(kind, name) for kind in (step.actors if owner == ME else step.targets)]
        if owner.isdigit() and not self.draft.crowd:
            return [(members_of(self.draft.groups)[int(owner)].kind, name)]
        return [fact] if owner in (facts.FIGHT, "ruling") else [(kind, name) for kind in self.kinds]

    def find_what_is_read(self) -> None:
        """State is live if a term that the engine needs reads it, or a change to live state."""
        draft, whole = self.draft, self.draft.told or self.draft.ruled
        for kind, own in enumerate(draft.outlines):
            kept = (
                s.name
                for s in own.states
                if whole
                or s.past is not None
                or s.name in self.book.conditions
                or (s.kind.supply and draft.crowd)
            )
            self.live.update((kind, name) for name in (HP, SPARED, *kept))
        waiting: list[tuple[Unlinked, Write, list[Key]]] = []
        for one in self.steps:
            step, rolls = one.step, 0
            for term in (step.guard, *step.values, *(term for _, term in step.wounds)):
                rolls |= term.rolls
                if term.facts:
                    self.read(term, one)
            for wound, _ in step.wounds:
                self.follow(wound.dealer, one)
            for write in step.writes:
                waiting.append((one, write, keys := self.keys(write.fact, one)))
                is_memory = write.fact.owner in MEMORY
                if draft.told if is_memory else write.term.rolls & ~rolls:
                    self.live.update(keys)  # its dice are thrown, whoever reads it
        while waiting:
            before, waiting = waiting, []
            for one, write, keys in before:
                if self.live.isdisjoint(keys):
                    waiting.append((one, write, keys))
                    continue
                for key in keys:
                    self.writes[key].append(write)
                if write.term.facts:
                    self.read(write.term, one, write.fact)
            if len(waiting) == len(before):
                break

    def read(self, term: Term, step: Unlinked, written: Fact | None = None) -> None:
        for fact in terms.names(term.facts):
            self.follow(fact.owner, step)
            self.live.update(keys := self.keys(fact, step))
            for key in keys if fact != written and not self.draft.crowd else ():
                self.reads[key].append((term, fact))

    def follow(self, owner: str, step: Unlinked) -> None:
        """To find the source of a condition, that must be kept."""
        while "/" in owner:
            owner, _, condition = owner.rpartition("/")
            self.live.update(self.keys(Fact(owner, source_of(condition)), step))

    def settle_keeping(self) -> None:
        like = self.draft.like
        for kind, own in enumerate(self.draft.outlines):
            self.held[kind, HP] = Keeping(True, None, own.max_hp)
            before = {one.name: one for one in like.kinds[kind].state} if like else {}
            for one in own.states:
                if (key := (kind, one.name)) not in self.live or one.kind.condition:
                    continue
                held = state.keeping(one, tuple(self.writes[key]), tuple(self.reads[key]))
                if like:  # a changed fighter goes on with the same state
                    was = before.get(one.name)
                    is_gauge = was and was.thresholds is not None
                    held = (
                        Keeping(True, was.least, was.most)
                        if was and is_gauge
                        else Keeping(False, *held[1:])
                    )
                self.held[key] = held

    def rule(self, one: Unlinked) -> Rule | None:
        step, held = one.step, []
        if step.writes:
            own = [(write, self.keys(write.fact, one)) for write in step.writes]
            own = [(write, keys) for write, keys in own if not self.live.isdisjoint(keys)]
            held = [self.held.get(keys[0], _AS_IT_IS) for _, keys in own]
            step = step._replace(writes=tuple([write for write, _ in own]))
        if not (step.values or step.writes or step.wounds):
            return None
        term = _whole(step._replace(scope=None), tuple(held), self.scale)
        for fact in terms.names(term.facts) if not self.draft.crowd else ():
            for key in self.keys(fact, one):
                self.readers[key].append((term, fact))
        return Told(term, step, self.scale) if step.scope else formula(term, step, self.scale)

    def with_state(self, kind: int, own: Combatant) -> Combatant:
        draft, most = self.draft, self.draft.outlines[kind].max_hp
        states = [
            state.kept(
                one,
                self.held.get((kind, one.name)),
                tuple(self.readers[kind, one.name]),
                _places(self.book),
            )
            for one in draft.outlines[kind].states
            if (kind, one.name) in self.live
        ]
        if most is None:
            return own._replace(state=(State(HP, self.scale, (0,), 0, self.scale), *states))
        status = self.unlinked[kind].status.step.values[0]  # type: ignore[attr-defined]
        if draft.crowd:
            status = terms.given(status, {Fact(ME, facts.KIND): kind})
            out_at = state.hit_points(most, status, (), 0, False, False)[1]
            hp, safe = State(HP, most, None, 0, most), state.safe_above(most, status)
            return own._replace(state=(hp, *states), out_at=out_at, safe_above=safe)
        reads, hardest = self.readers[kind, HP], 0.0
        if not bands.are_plain(reader for pair in reads for reader in bands.readers(*pair)):
            hardest, self.weighs_blows = max(self.blows(kind), default=0) * self.scale, True
        others = tuple([pair for pair in reads if pair[0] is not own.status.term])  # type: ignore[attr-defined]
        lingers = draft.outlines[0].opening.together or any(
            k.answers(FALLING, DYING) for k in self.unlinked
        )
        hp, out_at = state.hit_points(
            most, status, others, hardest, bool(self.writes[kind, HP]), lingers
        )
        return own._replace(state=(hp, *states), out_at=out_at)

    def blows(self, kind: int) -> Iterator[float]:
        for one in self.steps:
            own = [
                t for w, t in one.step.wounds if (kind, HP) in self.keys(Fact(w.victim, HP), one)
            ]
            yield sum(bands.bounds(term)[1] for term in own)


@lru_cache(maxsize=4096)
def _quiet(step: StepTerms, scale: int) -> Formula | None:
    """A step that changes no state is the same rule in any fight."""
    is_quiet = step.values and not (step.writes or step.scope)
    return formula(_whole(step, (), scale), step, scale) if is_quiet else None


@lru_cache(maxsize=16384)
def _whole(step: StepTerms, held: tuple[Keeping, ...], scale: int) -> Term:
    """The term that gives a step's Result."""
    damage, changes = [term for _, term in step.wounds], []
    for write, kept in zip(step.writes, held, strict=True):
        owner, name = write.fact
        units = scale if name in (HP, SPARED) and owner not in MEMORY else 1
        is_struck = name == HP and any(wound.victim == owner for wound, _ in step.wounds)
        if is_struck and kept.is_gauge and state.may_rise(write, kept, units):
            kept = kept._replace(is_gauge=False)  # it stops at full before damage comes off
        changes.append(state.change(write, kept, units))
    place = (*damage, *step.values, *changes)[0].place

    def result(values: tuple[Term, ...], wounds: list[Term], attacks: bool, *more: Term) -> Term:
        layout = const((len(values), len(values) + len(wounds), scale, attacks))
        return call("result", [layout, *values, *wounds, *more], place)

    if step.is_attack and step.values[2:]:  # house rules come between the hit and the rest
        hit = either(step.guard, result(step.values[:1], [step.values[2]], True), _NOT_MADE)
        return terms.make(
            terms.LATER, None, place, (hit, result(step.values[1:2], damage, False, *changes))
        )
    found = either(step.guard, result(step.values, damage, step.is_attack, *changes), _NOT_MADE)
    sound(found.data)
    return found
