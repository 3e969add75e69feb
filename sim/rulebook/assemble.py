"""Putting the fighters' terms together: unread state is dropped, and the rest gets its bands."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sim.engine import combat
from sim.engine.combat import HP, ME, TARGET, TURN, Combatant, Fact, Fight, Places, State, Tactics
from sim.rulebook import bands, state, terms
from sim.rulebook.book import Book
from sim.rulebook.rules import Formula, formula
from sim.rulebook.state import Declared, Keeping
from sim.rulebook.steps import AttackTerms, TurnTerms, Write
from sim.rulebook.terms import NONE, ZERO, Term, bit, call, const, either, sound

_NOT_MADE = const(combat.Attack(None))
_NOTHING = const(())


class Against(NamedTuple):
    """What one kind of fighter does to one kind of enemy."""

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
    heal: combat.Heal | None


class Draft(NamedTuple):
    fighters: tuple[Terms, ...]
    against: tuple[tuple[Against, ...], ...]
    split: int  # this many of the fighters are A's
    fight: Fight  # without its sides
    max_rounds: int
    whole: bool  # nothing is dropped
    ruled: bool
    like: Fight | None


@lru_cache(maxsize=4096)
def assemble(draft: Draft, book: Book) -> Fight:
    everyone = [_Kind(*own) for own in zip(draft.fighters, draft.against, strict=True)]
    sides, places = (everyone[: draft.split], everyone[draft.split :]), _places(book)
    for side, kinds in enumerate(sides):
        for kind in kinds:
            kind.enemies, kind.draft = sides[1 - side], draft
            kind.like = draft.like.sides[side][0] if draft.like else None
    _find_what_is_read(everyone)
    for kind in everyone:
        kind.settle_keeping()
    ruled = [kind.with_rules() for kind in everyone]
    found = [kind.with_state(own, places) for kind, own in zip(everyone, ruled, strict=True)]
    timed = [term for kind in everyone for term, _ in kind.rules if term.facts & bit(combat.ROUND)]
    readers = dict.fromkeys(one for term in timed for one in bands.readers(term, combat.ROUND))
    for kind in everyone:
        del kind.enemies  # a circle, which would wait for the garbage collector
    return draft.fight._replace(
        sides=(tuple(found[: draft.split]), tuple(found[draft.split :])),
        rounds=bands.cycle(tuple(readers), draft.max_rounds) if readers else (1, 1),
        places=places,
    )


@lru_cache(maxsize=64)
def _places(book: Book) -> Places:
    places = Places()
    places.of = {name: book.lines["state"][name].place for name in book.states}
    for step in ("round_end", "turn", "attack"):
        places.of |= {line.name.partition(".")[2]: line.place for line in book.changes[step]}
    return places


def _find_what_is_read(everyone: list[_Kind]) -> None:
    """State is live if the engine needs a term that reads it, or a change to live state does."""
    waiting: list[tuple[_Kind, _Kind, Write]] = []
    for kind in everyone:
        kind.live |= {s.name for s in kind.own.states if kind.draft.whole or s.past is not None}
        for enemy, needed, writes in kind.steps():
            rolls = 0
            for term in needed:
                rolls |= term.rolls
                if term.facts:
                    kind.read(term, enemy)
            for write in writes:
                waiting.append((kind, enemy, write))
                if write.term.rolls & ~rolls:  # its dice are thrown, whoever reads it
                    kind.whose(write.fact, enemy).live.add(write.fact.name)
    while waiting:
        before, waiting = waiting, []
        for kind, enemy, write in before:
            owner, name = kind.whose(write.fact, enemy), write.fact.name
            if name in owner.live:
                owner.writes.setdefault(name, []).append(write)
                kind.read(write.term, enemy, write.fact)
            else:
                waiting.append((kind, enemy, write))
        if len(waiting) == len(before):
            break


class _Kind:
    enemies: list[_Kind]
    draft: Draft
    like: Combatant | None

    def __init__(self, own: Terms, against: tuple[Against, ...]) -> None:
        self.own, self.against = own, against
        self.live = {HP}
        self.memory: set[str] = set()  # the lines of its turn that its attacks read
        self.reads: list[tuple[Term, Fact]] = []  # of its state, but for a state's own changes
        self.writes: dict[str, list[Write]] = {}
        self.held = {HP: Keeping(True, None, own.max_hp)}
        self.rules: list[tuple[Term, str]] = []  # that may read its state, and as whose

    def whose(self, fact: Fact, enemy: _Kind) -> _Kind:
        return self if fact.owner == ME else enemy

    def order(self) -> tuple[Term, Term]:
        rolled = self.draft.fight.first is None
        return (self.own.initiative, self.own.tiebreak) if rolled else (ZERO, ZERO)

    def steps(self) -> Iterator[tuple[_Kind, tuple[Term, ...], tuple[Write, ...]]]:
        """The target of each, the terms that the engine needs, and its changes."""
        yield self, (self.own.condition, *self.order()), self.own.round_end
        for enemy, (turn, attacks, rest) in zip(self.enemies, self.against, strict=True):
            yield enemy, (turn.attacks,), turn.writes + (rest.writes if rest else ())
            for attack in attacks:
                yield enemy, attack[:4], attack.writes

    def read(self, term: Term, enemy: _Kind, written: Fact | None = None) -> None:
        for fact in terms.names(term.facts):
            if fact.owner == TURN and fact.name not in self.memory:
                self.memory.add(fact.name)
                for other, against in zip(self.enemies, self.against, strict=True):
                    self.read(dict(against.turn.lines).get(fact.name, NONE), other)
            elif fact.owner in (ME, TARGET):
                owner = self.whose(fact, enemy)
                owner.live.add(fact.name)
                if fact != written:
                    owner.reads.append((term, fact))

    def settle_keeping(self) -> None:
        before = {one.name: one for one in self.like.state} if self.like else {}
        for one in self.own.states:
            if one.name not in self.live:
                continue
            reads = tuple(pair for pair in self.reads if pair[1].name == one.name)
            held = state.keeping(one, tuple(self.writes.get(one.name, ())), reads)
            if was := before.get(one.name):  # a changed fighter goes on with the same state
                is_gauge = was.thresholds is not None
                held = Keeping(True, was.least, was.most) if is_gauge else Keeping(False, *held[1:])
            self.held[one.name] = held

    def with_rules(self) -> Combatant:
        own = self.own
        against = tuple(
            Tactics(
                self.turn(turn, enemy),
                tuple([self.attack(attack, enemy) for attack in attacks]),
                tuple([attack.targets for attack in attacks]),
                self.turn(rest, enemy) if rest else None,
            )
            for enemy, (turn, attacks, rest) in zip(self.enemies, self.against, strict=True)
        )
        initiative, tiebreak = map(self.rule, self.order())
        round_end = None
        if changes := self.changes(own.round_end, self):
            round_end = self.rule(call("turn", [_NOTHING, _NOTHING, *changes], None))
        condition = self.rule(own.condition)
        return Combatant((), initiative, tiebreak, condition, 0, round_end, against, own.heal)

    def rule(self, term: Term, enemy: _Kind | None = None) -> Formula:
        sound(term.data)
        if term.facts:
            self.rules.append((term, ME))
            if enemy:
                enemy.rules.append((term, TARGET))
        return formula(term, self.draft.fight.scale)

    def changes(self, writes: tuple[Write, ...], enemy: _Kind, hurts: bool = False) -> list[Term]:
        found = []
        for write in writes:
            if held := self.whose(write.fact, enemy).held.get(write.fact.name):
                scale = self.draft.fight.scale if write.fact.name == HP else 1
                if hurts and write.fact == (TARGET, HP) and state.may_rise(write, held, scale):
                    held = held._replace(is_gauge=False)  # it stops at full before damage comes off
                found.append(state.change(write, held, scale))
        return found

    def turn(self, turn: TurnTerms, enemy: _Kind) -> Formula:
        names = tuple(sorted(self.memory)) if turn.lines else ()
        return self.rule(_turn(turn, names, *self.changes(turn.writes, enemy)), enemy)

    def attack(self, attack: AttackTerms, enemy: _Kind) -> Formula:
        changes = self.changes(attack.writes, enemy, hurts=True)
        return self.rule(_attack(attack, self.draft.fight.scale, self.draft.ruled, *changes), enemy)

    def readers(self, name: str) -> tuple[tuple[Term, Fact], ...]:
        named = [(term, Fact(owner, name)) for term, owner in self.rules]
        return tuple([(term, fact) for term, fact in named if term.facts & bit(fact)])

    def with_state(self, found: Combatant, places: Places) -> Combatant:
        own, fight = self.own, self.draft.fight
        states = [
            state.kept(one, held, self.readers(one.name) if held.is_gauge else (), places)
            for one in own.states
            if (held := self.held.get(one.name))
        ]
        if own.max_hp is None:
            unhurt = State(HP, fight.scale, (0,), 0, fight.scale)
            return found._replace(state=(unhurt, *states), heal=None)
        reads, hardest = self.readers(HP), 0.0
        if not bands.are_plain(reader for pair in reads for reader in bands.readers(*pair)):
            blows = [a.damage for e in self.enemies for one in e.against for a in one.attacks]
            hardest = max((bands.bounds(blow)[1] for blow in blows), default=0) * fight.scale
        others = tuple([pair for pair in reads if pair[0] is not own.condition])
        how = (hardest, HP in self.writes, fight.together)
        hp, out_at = state.hit_points(own.max_hp, own.condition, others, *how)
        return found._replace(state=(hp, *states), out_at=out_at)


@lru_cache(maxsize=4096)
def _turn(turn: TurnTerms, names: tuple[str, ...], *changes: Term) -> Term:
    memory = [dict(turn.lines)[name] for name in names]
    return call("turn", [turn.attacks, const(names), *memory, *changes], None)


@lru_cache(maxsize=4096)
def _attack(attack: AttackTerms, scale: int, ruled: bool, *changes: Term) -> Term:
    made, outcome, damage, follow_up, _, _ = attack
    hit, rest, place = [outcome, damage, const(scale)], [follow_up, *changes], damage.place
    if ruled:
        parts = either(made, call("hit", hit, place), NONE), call("list", rest, place)
        return terms.make(terms.LATER, None, place, parts)
    return either(made, call("attack", hit + rest, place), _NOT_MADE)
