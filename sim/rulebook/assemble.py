"""Putting the fighters' terms together: unread state is dropped, and the rest gets its bands."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sim.engine.combat import (
    HP,
    ME,
    ROUND,
    TARGET,
    TURN,
    Attack,
    Combatant,
    Fact,
    Fight,
    Heal,
    Places,
    State,
    Tactics,
)
from sim.rulebook import bands, state, terms
from sim.rulebook.book import Book
from sim.rulebook.rules import Formula, formula, sound
from sim.rulebook.state import Declared, Keeping
from sim.rulebook.steps import AttackTerms, TurnTerms, Write
from sim.rulebook.terms import NONE, Term, bit, call, const, either

_NOT_MADE = const(Attack(None))


class Against(NamedTuple):
    turn: TurnTerms
    attacks: tuple[AttackTerms, ...]
    rest: TurnTerms | None


class Terms(NamedTuple):
    """One kind of fighter."""

    max_hp: int | None  # None if nothing can hurt them
    states: tuple[Declared, ...]
    initiative: Term
    tiebreak: Term
    condition: Term
    round_end: tuple[Write, ...]
    heal: Heal | None
    against: tuple[Against, ...]


class Draft(NamedTuple):
    sides: tuple[tuple[Terms, ...], tuple[Terms, ...]]
    fight: Fight  # without its sides
    max_rounds: int
    whole: bool  # nothing is dropped
    ruled: bool
    like: Fight | None


@lru_cache(maxsize=4096)
def assemble(draft: Draft, book: Book) -> Fight:
    return _Assembly(draft, book).fight()


@lru_cache(maxsize=64)
def _places(book: Book) -> Places:
    places = Places()
    places.of = {name: book.lines["state"][name].place for name in book.states}
    for step in ("round_end", "turn", "attack"):
        places.of |= {line.name.partition(".")[2]: line.place for line in book.changes[step]}
    return places


class _Assembly:
    def __init__(self, draft: Draft, book: Book) -> None:
        self.draft, self.scale, self.places = draft, book.scale, _places(book)
        self.kinds = [*draft.sides[0], *draft.sides[1]]
        split = len(draft.sides[0])
        everyone = range(len(self.kinds))
        self.enemies = [everyone[split:] if at < split else everyone[:split] for at in everyone]
        self.rolls_initiative = draft.fight.first is None
        self.live = [{HP} for _ in everyone]
        self.memory = [0 for _ in everyone]  # the facts of each kind's turn that are read
        # By kind: every term that reads its state, and each change to it.
        self.reads: list[list[tuple[Term, Fact]]] = [[] for _ in everyone]
        self.writes: list[dict[str, list[Write]]] = [{} for _ in everyone]
        self.held: list[dict[str, Keeping]] = [{} for _ in everyone]
        self.rules: list[list[tuple[Term, str]]] = [[] for _ in everyone]

    def parts(self, at: int) -> Iterator[tuple[int, tuple[Term, ...], tuple[Write, ...]]]:
        """A kind's steps: the target of each, the terms that the engine needs, and its changes."""
        own = self.kinds[at]
        order = (own.initiative, own.tiebreak) if self.rolls_initiative else ()
        yield at, (own.condition, *order), own.round_end
        for enemy, (turn, attacks, rest) in zip(self.enemies[at], own.against, strict=True):
            yield enemy, (turn.attacks,), turn.writes + (rest.writes if rest else ())
            for attack in attacks:
                yield enemy, attack[:4], attack.writes

    def find_what_is_read(self) -> None:
        waiting: list[tuple[int, int, Write]] = []
        for at, own in enumerate(self.kinds):
            self.live[at] |= {s.name for s in own.states if self.draft.whole or s.past is not None}
            for enemy, needed, writes in self.parts(at):
                rolls = 0
                for term in needed:
                    rolls |= term.rolls
                    self.read(term, at, enemy)
                for write in writes:
                    waiting.append((at, enemy, write))
                    if write.term.rolls & ~rolls:  # its dice are thrown, whoever reads it
                        self.live[at if write.fact.owner == ME else enemy].add(write.fact.name)
        while ready := [
            w for w in waiting if w[2].fact.name in self.live[w[w[2].fact.owner != ME]]
        ]:  # type: ignore[index]
            waiting = [one for one in waiting if one not in ready]
            for at, enemy, write in ready:
                whose = at if write.fact.owner == ME else enemy
                self.writes[whose].setdefault(write.fact.name, []).append(write)
                self.read(write.term, at, enemy, write.fact)

    def read(self, term: Term, at: int, enemy: int, written: Fact | None = None) -> None:
        for fact in terms.names(term.facts):
            if fact.owner == TURN and not self.memory[at] & bit(fact):
                self.memory[at] |= bit(fact)
                for other, against in zip(self.enemies[at], self.kinds[at].against, strict=True):
                    self.read(dict(against.turn.lines).get(fact.name, NONE), at, other)
            elif fact.owner in (ME, TARGET):
                whose = at if fact.owner == ME else enemy
                self.live[whose].add(fact.name)
                if fact != written:
                    self.reads[whose].append((term, fact))

    def fight(self) -> Fight:
        draft, everyone = self.draft, range(len(self.kinds))
        self.find_what_is_read()
        for at, own in enumerate(self.kinds):
            self.held[at][HP] = Keeping(True, None, own.max_hp)
            for one in own.states:
                if one.name in self.live[at]:
                    self.held[at][one.name] = self.keeping(at, one)
        ruled = [self.steps(at) for at in everyone]
        found = [self.with_state(at, ruled[at]) for at in everyone]
        readers = (
            reader
            for rules in self.rules
            for term, _ in rules
            if term.facts & bit(ROUND)
            for reader in bands.readers(term, ROUND)
        )
        rounds = tuple(dict.fromkeys(readers))
        split = len(draft.sides[0])
        return draft.fight._replace(
            sides=(tuple(found[:split]), tuple(found[split:])),
            rounds=bands.cycle(rounds, draft.max_rounds) if rounds else (1, 1),
            places=self.places,
        )

    def keeping(self, at: int, one: Declared) -> Keeping:
        if like := self.draft.like:
            before = next(s for s in like.sides[at][0].state if s.name == one.name)
            if before.thresholds is not None:
                return Keeping(True, before.least, before.most)
        reads = [(term, fact) for term, fact in self.reads[at] if fact.name == one.name]
        held = state.keeping(one, self.writes[at].get(one.name, ()), reads)
        return held._replace(is_gauge=False) if like else held

    def rule(self, term: Term, at: int, enemy: int | None = None) -> Formula:
        sound(term.data)
        if term.facts:
            self.rules[at].append((term, ME))
            if enemy is not None:
                self.rules[enemy].append((term, TARGET))
        return formula(term, self.scale)

    def changes(self, writes: tuple[Write, ...], at: int, enemy: int, hurts: bool) -> list[Term]:
        found = []
        for write in writes:
            owner, name = write.fact
            if held := self.held[at if owner == ME else enemy].get(name):
                if hurts and write.fact == (TARGET, HP) and state.may_rise(write, held, self.scale):
                    held = held._replace(is_gauge=False)  # it stops at full before damage comes off
                found.append(state.change(write, held, self.scale if name == HP else 1))
        return found

    def turn(self, turn: TurnTerms, at: int, enemy: int) -> Formula:
        lines = dict(turn.lines)
        names = tuple(sorted(fact.name for fact in terms.names(self.memory[at]))) if lines else ()
        args = [turn.attacks, const(names), *(lines[name] for name in names)]
        args += self.changes(turn.writes, at, enemy, False)
        return self.rule(call("turn", args, None), at, enemy)

    def attack(self, attack: AttackTerms, at: int, enemy: int) -> Formula:
        made, outcome, damage, follow_up, writes, _ = attack
        hit, place = [outcome, damage, const(self.scale)], damage.place
        rest = [follow_up, *self.changes(writes, at, enemy, True)]
        if self.draft.ruled:
            parts = either(made, call("hit", hit, place), NONE), call("list", rest, place)
            return self.rule(terms.make(terms.LATER, None, place, parts), at, enemy)
        return self.rule(either(made, call("attack", hit + rest, place), _NOT_MADE), at, enemy)

    def steps(self, at: int) -> Combatant:
        own = self.kinds[at]
        against = tuple(
            Tactics(
                self.turn(turn, at, enemy),
                tuple([self.attack(attack, at, enemy) for attack in attacks]),
                tuple([attack.targets for attack in attacks]),
                self.turn(rest, at, enemy) if rest else None,
            )
            for enemy, (turn, attacks, rest) in zip(self.enemies[at], own.against, strict=True)
        )
        order = (own.initiative, own.tiebreak) if self.rolls_initiative else (terms.ZERO,) * 2
        initiative, tiebreak = (self.rule(term, at) for term in order)
        ending = self.changes(own.round_end, at, at, False)
        round_end = (
            self.rule(call("turn", [const(()), const(()), *ending], None), at) if ending else None
        )
        condition = self.rule(own.condition, at)
        return Combatant((), initiative, tiebreak, condition, 0, round_end, against, own.heal)

    def with_state(self, at: int, found: Combatant) -> Combatant:
        own = self.kinds[at]

        def reads(name: str) -> list[tuple[Term, Fact]]:
            named = ((term, Fact(owner, name)) for term, owner in self.rules[at])
            return [(term, fact) for term, fact in named if term.facts & bit(fact)]

        states = [
            state.kept(one, held, reads(one.name) if held.is_gauge else (), self.places)
            for one in own.states
            if (held := self.held[at].get(one.name))
        ]
        if own.max_hp is None:
            return found._replace(
                state=(State(HP, self.scale, (0,), 0, self.scale), *states), heal=None
            )
        others = tuple(pair for pair in reads(HP) if pair[0] is not own.condition)
        hardest = 0.0
        if not bands.are_plain(r for pair in reads(HP) for r in bands.readers(*pair)):
            blows = (
                a.damage for e in self.enemies[at] for t in self.kinds[e].against for a in t.attacks
            )
            hardest = max((bands.bounds(blow)[1] for blow in blows), default=0) * self.scale
        changed, together = HP in self.writes[at], self.draft.fight.together
        hp, out_at = state.hit_points(own.max_hp, own.condition, others, hardest, changed, together)
        return found._replace(state=(hp, *states), out_at=out_at)
