"""What a battle's rules read, as small whole numbers, and finding a rule's answer by them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from sim import limits
from sim.engine import combat
from sim.engine.battle import Battle
from sim.engine.combat import HP, ME, TARGET, Fact, Rule, State
from sim.engine.game import A
from sim.engine.tally import Array
from sim.errors import RuleError


def grown(array: Array, size: int) -> Array:
    """With room for so many along its last axis. New places hold 0."""
    if size <= array.shape[-1]:
        return array
    larger = np.zeros((*array.shape[:-1], 2 * size), array.dtype)
    larger[..., : array.shape[-1]] = array
    return larger


class Column:
    """One state, for every kind that has it.

    A gauge is kept as its true value, and its digit is its band. Any other state is kept as its
    digit, which is its place among the values seen so far.
    """

    def __init__(self, states: dict[int, State], places: combat.Places) -> None:
        first = next(iter(states.values()))
        self.states, self.places = states, places
        self.name, self.lasts = first.name, first.lasts
        self.is_gauge = first.thresholds is not None
        self.milestone = next((s.milestone[0] for s in states.values() if s.milestone), "")
        self.values: list[Any] = []
        self._codes: dict[Any, int] = {}
        self._seen: dict[int, set[Any]] = {kind: set() for kind in states}
        if self.is_gauge:
            self._tops = {
                kind: sorted({*(state.thresholds or ()), state.least, state.most})
                for kind, state in states.items()
            }
            self.values = sorted({top for tops in self._tops.values() for top in tops})
            self._low = self.values[0]
            self._bands = np.searchsorted(self.values, np.arange(self._low, self.values[-1] + 1))

    @property
    def width(self) -> int:
        return len(self.values) if self.is_gauge else 1 << len(self.values).bit_length()

    def kept(self, kind: int, value: Any) -> int:
        if self.is_gauge:
            return int(value)
        self._seen[kind].add(value)
        if len(self._seen[kind]) > limits.STATE_VALUES:
            raise RuleError(self.places.blame(self.name, combat.GROWS))
        if self._codes.setdefault(value, len(self.values)) == len(self.values):
            self.values.append(value)
        return self._codes[value]

    def digits(self, kept: Array) -> Array:
        return (
            self._bands.take(kept.astype(np.intp) - self._low, mode="clip")
            if self.is_gauge
            else kept
        )

    def value(self, kind: int, digit: int) -> Any:
        if not self.is_gauge:
            return self.values[digit]
        tops = self._tops[kind]
        return tops[min(bisect_left(tops, self.values[digit]), len(tops) - 1)]


Source = tuple[str, Column] | Fact  # whose state and which, or a fact of the fight


class Question(NamedTuple):
    """A rule, the kinds that it is about, and the facts that are settled before it is looked up."""

    rule: Rule
    me: int
    target: int
    settled: tuple[tuple[Fact, Any], ...] = ()


class Facts:
    """Kinds are numbered through both sides, A's first."""

    def __init__(self, battle: Battle) -> None:
        fight = battle.fight
        self.kinds = [*fight.sides[0], *fight.sides[1]]
        self.split = len(fight.sides[A])
        states: dict[tuple[str, bool], dict[int, State]] = {}
        for kind, own in enumerate(self.kinds):
            for state in own.state:
                states.setdefault((state.name, state.thresholds is None), {})[kind] = state
        self.columns = [Column(each, fight.places) for each in states.values()]
        self.column = {(kind, one.name): one for one in self.columns for kind in one.states}
        self.hp = self.column[0, HP]
        groups = (battle.a, *battle.waves)
        self.ranked = any(group.front and group.front < len(group.members) for group in groups)
        most = max(len(group.members) for group in groups) + 1
        self.widths = {
            combat.ROUND: fight.rounds[0] + 1,
            combat.ALLIES: most,
            combat.ENEMIES: most,
        } | ({combat.BEHIND: 2} if self.ranked else {})

    def side(self, kind: int) -> int:
        return int(kind >= self.split)

    def enemies(self, kind: int) -> range:
        return range(self.split) if self.side(kind) else range(self.split, len(self.kinds))

    def source(self, fact: Fact, question: Question) -> Source | None:
        """None if it is settled."""
        if fact.owner in (ME, TARGET):
            kind = question.me if fact.owner == ME else question.target
            return fact.owner, self.column[kind, fact.name]
        return fact if fact in self.widths else None

    def width(self, source: Source) -> int:
        return self.widths[source] if isinstance(source, Fact) else source[1].width

    def values(self, question: Question, digits: dict[Source, int]) -> tuple[Any, ...]:
        values, settled = [], dict(question.settled)
        for fact in question.rule.reads:
            source = self.source(fact, question)
            if source is None:
                values.append(fact != combat.BEHIND and settled[fact])
            elif isinstance(source, Fact):
                values.append(bool(digits[source]) if fact == combat.BEHIND else digits[source])
            else:
                kind = question.me if fact.owner == ME else question.target
                values.append(source[1].value(kind, digits[source]))
        return tuple(values)


class Lookup:
    """The answers to one sort of step, each worked out when it is first needed.

    They hang in a tree, with a level for each thing that any of the step's rules reads. A root
    stands for a question. `answer(root, question, values)` gives a number above 0, for 0 is what
    the tree holds where it has not grown yet.
    """

    def __init__(
        self,
        facts: Facts,
        questions: Iterable[Question],
        ask: Callable[[int], Question],
        answer: Callable[[int, Question, tuple[Any, ...]], int],
    ) -> None:
        self.facts, self.ask, self.answer = facts, ask, answer
        sources = (facts.source(fact, one) for one in questions for fact in one.rule.reads)
        self.sources = [source for source in dict.fromkeys(sources) if source]
        self._start_again()

    def _start_again(self) -> None:
        self._widths = [self.facts.width(source) for source in self.sources]
        self._size = max(self._widths, default=1)
        self._roots, self._tree = np.zeros(1, np.intp), np.zeros(self._size, np.intp)

    def find(self, roots: Array, most: int, digits: Sequence[Array]) -> Array:
        """Roots are below `most`, and there are digits for each of `sources`."""
        if digits and self._widths != [self.facts.width(source) for source in self.sources]:
            self._start_again()
        self._roots = grown(self._roots, most)
        found = self._walk(roots, digits)
        if len(found) and not found[found.argmin()]:
            new = (found == 0).nonzero()[0]
            paths = [each.take(new) for each in (roots, *digits)]
            for root, *path in set(zip(*(each.tolist() for each in paths), strict=True)):
                self._grow(root, path)
            found[new] = self._walk(paths[0], paths[1:])
        return found

    def _walk(self, roots: Array, digits: Sequence[Array]) -> Array:
        node = self._roots.take(roots)
        for digit in digits:
            node += digit
            node = self._tree.take(node)
        return node

    def _grow(self, root: int, path: list[int]) -> None:
        question = self.ask(root)
        read = {self.facts.source(fact, question) for fact in question.rule.reads}
        self._tree = grown(self._tree, self._size + sum(self._widths))
        twig = self._roots[root : root + 1]
        for source, digit, width in zip(self.sources, path, self._widths, strict=True):
            if not twig[0]:
                twig[:] = self._size
                self._size += width
            node = self._tree[twig[0] : twig[0] + width]
            twig = node[digit : digit + 1] if source in read else node
        if not twig[0]:
            values = self.facts.values(question, dict(zip(self.sources, path, strict=True)))
            twig[:] = self.answer(root, question, values)
