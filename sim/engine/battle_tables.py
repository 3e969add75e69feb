"""A battle's tables of results, each built when a fight first needs it.

Their numbering depends on what was needed first, so nothing that is drawn or counted may.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from sim import limits
from sim.dice import mean_throws
from sim.engine import combat, tally
from sim.engine.battle import Battle
from sim.engine.battle_facts import Column, Facts, Lookup, Question, grown
from sim.engine.combat import ME, TARGET, Attack, Change, Fact, Rule, Turn
from sim.engine.tally import Array
from sim.errors import RuleError

_FINE_BITS = 44
DIE = 1 << 20  # mean dice are counted in such parts, since whole numbers add up alike in any order
NEVER = 1 << 62

# A row is one result. Its VALUE is a turn's first swing, an attack's follow-up, a healer's roll, or
# an initiative's place in `Tables.numbers`. Last come its edits, one for each of `edited`, and
# before them whether there are any.
VALUE, DAMAGE, MADE, EDITED, EDITS = range(5)
# Of a swing: the turn's next, this one on further targets, their number, and whether it follows up.
THEN, SPLASH, TARGETS, FOLLOWS = range(4)
ADDS, AMOUNT, LEAST, MOST, PAST = range(5)  # of an edit


Odds = tuple[tuple[int, ...], tuple[float, ...]]  # rows, and their chances


class Swing(NamedTuple):
    """An attack that is about to be made, and those left in the turn."""

    kind: int
    places: tuple[int, ...]
    number: int
    memory: tuple[tuple[str, Any], ...]
    splash: bool = False
    counted: bool = True


class Shelf:
    """Things numbered from 1 as they are met, each with some whole numbers: `[field, number]`."""

    def __init__(self, fields: int, describe: Callable[[Any], Sequence[int]]) -> None:
        self.things: list[Any] = [None]
        self.fields = np.zeros((fields, 1), np.int64)
        self.most = [0] * fields
        self._describe, self._numbers = describe, dict[Hashable, int]()

    def number(self, thing: Hashable) -> int:
        if thing not in self._numbers:
            fields = self._describe(thing)
            self.fields = grown(self.fields, len(self.things) + 1)
            self.fields[:, len(self.things)] = fields
            self.most = [max(most, abs(one)) for most, one in zip(self.most, fields, strict=True)]
            self._numbers[thing] = len(self.things)
            self.things.append(thing)
        return self._numbers[thing]


class Chances:
    """Tables to draw rows from. A table's whole slots come first; finer bits share out the rest."""

    def __init__(self, slot_bits: int = 10, row_type: DTypeLike = np.int32, idle: int = 0) -> None:
        """Table 0 always gives `idle`."""
        self.odds: dict[int, Odds] = {}  # by table
        self._tables: dict[Odds, int] = {}
        self._bits, self._slots = slot_bits, np.full(1 << slot_bits, idle, row_type)
        self._fine, self._size = np.zeros((2, 1), np.int64), 0  # upper ends, and their rows

    def table(self, rows: tuple[int, ...], chances: tuple[float, ...]) -> int:
        """Where its slots start. No row is 0."""
        if (rows, chances) not in self._tables:
            number, slots = len(self._tables) + 1, 1 << self._bits
            if number > limits.SITUATIONS or self._size > limits.OUTCOMES:
                raise RuleError(
                    f"this group fight needs more than {limits.SITUATIONS:,} tables of chances, or "
                    f"{limits.OUTCOMES:,} results. Let the rules tell fewer values apart, for "
                    "example by comparing hit points with a threshold."
                )
            shares = np.array(chances) * (slots / sum(chances))
            whole = np.repeat(rows, shares.astype(int))
            self._slots = grown(self._slots, (number + 1) * slots)
            self._slots[number * slots :][: len(whole)] = whole
            if len(whole) < slots:
                ends = np.cumsum(shares % 1)
                ends = (ends / ends[-1] * 2.0**_FINE_BITS).astype(np.int64) + (number << _FINE_BITS)
                self._fine = grown(self._fine, self._size + len(rows))
                self._fine[:, self._size : self._size + len(rows)] = ends, rows
                self._size += len(rows)
            self._tables[rows, chances] = number * slots
            self.odds[number * slots] = rows, chances
        return self._tables[rows, chances]

    def draw(self, tables: Array, bits: np.random.PCG64) -> Array:
        """A row from each of these tables. The array is used up."""
        noise = random_bits(bits, len(tables), 16)
        noise >>= 16 - self._bits
        tables += noise
        slots = tables.astype(np.intp, copy=False)
        rows = self._slots.take(slots, mode="clip")
        if len(rest := (rows == 0).nonzero()[0]):
            fine = slots.take(rest) >> self._bits << _FINE_BITS
            fine += (bits.random_raw(len(rest)) >> (64 - _FINE_BITS)).view(np.int64)
            ends, found = self._fine[:, : self._size]
            rows[rest] = found.take(ends.searchsorted(fine, "right"))
        return rows


def random_bits(bits: np.random.PCG64, count: int, width: int) -> Array:
    raw = bits.random_raw(-(-count * width // 64)).astype("<u8", copy=False)
    return raw.view(f"<u{width // 8}")[:count]


class Step(NamedTuple):
    lookup: Lookup
    certain: bool  # it finds rows, not tables to draw them from


class Tables:
    """The root of a step that has a target is `what * foes + the target's place in their side`.

    `what` is the swing of an attack; for a turn it is the kind, or past all kinds for a healer's.
    Other steps have the kind as their root.
    """

    def __init__(self, battle: Battle) -> None:
        self.facts = facts = Facts(battle)
        self.kinds, self.foes = facts.kinds, max(map(len, battle.fight.sides))
        self.edited = [(owner, column) for owner in (ME, TARGET) for column in facts.columns]
        self.rows = Shelf(EDITS + len(self.edited), lambda row: row[0])
        self.edits = Shelf(5, lambda edit: edit)
        self.swings = Shelf(4, self._describe_swing)
        self.numbers = Shelf(0, lambda _: ())
        self.chances = Chances()
        self._events = np.zeros((tally.EVENTS, 1), np.int64)
        self._results: dict[Hashable, int] = {}

        kinds = range(len(self.kinds))
        pairs = [(k, at) for k in kinds for at in range(len(facts.enemies(k)))]
        attacks = [
            Question(rule, kind, facts.enemies(kind)[at])
            for kind, at in pairs
            for rule in self.kinds[kind].against[at].attacks
        ]
        self._numbered = any(combat.NUMBER in one.rule.reads for one in attacks)
        self.attack = Step(Lookup(facts, attacks, self._ask_attack, self._attack_table), False)
        healers = [(len(kinds) + kind, at) for kind, at in pairs if self.kinds[kind].heal]
        turns = [what * self.foes + at for what, at in pairs + healers]
        self.turn = self._step(turns, self._ask_turn, self._turn_row)
        self.initiative = self._own_step("initiative", self._number_row)
        self.tiebreak = self._own_step("tiebreak", self._number_row)
        self.round_end = self._own_step("round_end", self._turn_row)
        conditions = [Question(own.condition, kind, kind) for kind, own in enumerate(self.kinds)]
        self.condition = Lookup(facts, conditions, conditions.__getitem__, _condition)
        self.heals = np.array([self._heal_table(own.heal, battle.scale) for own in self.kinds])

    @property
    def events(self) -> Array:
        """[event, row]: what a row adds to the tally."""
        return self._events[:, : len(self.rows.things)]

    def opening(self, kind: int) -> int:
        """The first swing of that kind's turns, if it is all that they ever give. Else 0."""
        turns = {self.kinds[kind].against[at].turn for at, _ in enumerate(self.facts.enemies(kind))}
        if len(turns) > 1 or not self.turn.certain or self.kinds[kind].heal:
            return 0
        row = self.turn.lookup.find(np.array([kind * self.foes]), (kind + 1) * self.foes, ())[0]
        return 0 if self.rows.fields[EDITED, row] else int(self.rows.fields[VALUE, row])

    def routine(self, kind: int) -> list[int]:
        """The swings of a turn, for a kind that has an opening."""
        swings = [self.opening(kind)]
        while then := int(self.swings.fields[THEN, swings[-1]]):
            swings.append(then)
        return swings

    def attack_odds(self, swing: int, foe: int) -> Odds:
        """Of an attack that reads nothing."""
        root = swing * self.foes + foe
        return self.chances.odds[self.attack.lookup.find(np.array([root]), root + 1, ())[0]]

    def ranks(self) -> Array:
        """For each row of an initiative, how many higher values there are."""
        numbers = self.numbers.things
        ranks = np.zeros(len(numbers), np.min_scalar_type(-len(numbers)))
        order = sorted(range(1, len(numbers)), key=numbers.__getitem__, reverse=True)
        ranks[order] = range(len(order))
        return ranks.take(self.rows.fields[VALUE], mode="clip")

    # Steps

    def _own_step(self, name: str, row: Callable[[Question, Any, float], int]) -> Step:
        rules: list[Rule] = [getattr(own, name) for own in self.kinds]
        roots = [kind for kind, rule in enumerate(rules) if rule]
        return self._step(roots, lambda kind: Question(rules[kind], kind, kind), row)

    def _step(
        self,
        roots: Iterable[int],
        ask: Callable[[int], Question],
        row: Callable[[Question, Any, float], int],
    ) -> Step:
        def answer(_: int, question: Question, values: tuple[Any, ...]) -> int:
            odds, dice = question.rule.odds(values)
            rows = tuple(row(question, result, dice) for result in odds)
            return rows[0] if certain else self.chances.table(rows, tuple(odds.values()))

        questions = [ask(root) for root in roots]
        lookup = Lookup(self.facts, questions, ask, answer)
        certain = not lookup.sources and all(
            len(odds) == 1 and not dice
            for odds, dice in (one.rule.odds(self.facts.values(one, {})) for one in questions)
        )
        return Step(lookup, certain)

    def _ask_turn(self, root: int) -> Question:
        what, at = divmod(root, self.foes)
        heals, kind = divmod(what, len(self.kinds))
        tactics = self.kinds[kind].against[at]
        rule = tactics.rest if heals and tactics.rest else tactics.turn
        return Question(rule, kind, self.facts.enemies(kind)[at])

    def _ask_attack(self, root: int) -> Question:
        what, at = divmod(root, self.foes)
        kind, places, number, memory, splash, _ = self.swings.things[what]
        settled = [(Fact(combat.TURN, name), value) for name, value in memory]
        settled += [(combat.NUMBER, number), (combat.SPLASH, splash)]
        rule = self.kinds[kind].against[at].attacks[places[0]]
        return Question(rule, kind, self.facts.enemies(kind)[at], tuple(settled))

    def _attack_table(self, root: int, question: Question, values: tuple[Any, ...]) -> int:
        swing: Swing = self.swings.things[root // self.foes]
        odds, dice = question.rule.odds(values)
        rows = []
        for blow in odds:
            follows = blow.follow_up is not None and self.swings.number(
                swing._replace(places=(blow.follow_up,), splash=False, counted=False)
            )
            key = (question.me, question.target, swing.counted, follows, dice, blow)
            if key not in self._results:
                self._results[key] = self._attack_row(question, swing.counted, follows, dice, blow)
            rows.append(self._results[key])
        return self.chances.table(tuple(rows), tuple(odds.values()))

    def _heal_table(self, heal: combat.Heal | None, scale: int) -> int:
        if not heal:
            return 0
        totals, chances = zip(*heal.amount.chances(), strict=True)
        dice = mean_throws(heal.amount)
        return self.chances.table(
            tuple(self._row(max(total, 0) * scale, dice) for total in totals), chances
        )

    def _describe_swing(self, swing: Swing) -> tuple[int, ...]:
        kind, (place, *later), number = swing[:3]
        if swing.splash or not swing.counted:
            return 0, 0, 1, not swing.counted
        targets = self.kinds[kind].against[0].targets[place]
        then = swing._replace(places=tuple(later), number=number + self._numbered)
        splash = swing._replace(places=(place,), splash=True)
        return (
            self.swings.number(then) if later else 0,
            self.swings.number(splash) if targets > 1 else 0,
            targets,
            False,
        )

    # Rows

    def _number_row(self, _: Question, number: Any, dice: float) -> int:
        return self._row(self.numbers.number(number), dice)

    def _turn_row(self, question: Question, turn: Turn, dice: float) -> int:
        swing = Swing(question.me, turn.attacks, 1, turn.memory)
        first = self.swings.number(swing) if turn.attacks else 0
        return self._row(first, dice, self._edits(question, turn.changes))

    def _attack_row(
        self, question: Question, counted: bool, follows: int, dice: float, blow: Attack
    ) -> int:
        side, target = self.facts.side(question.me) * tally.PER_SIDE, self.kinds[question.target]
        events = [(side + tally.DAMAGE, blow.damage)]
        if counted and blow.outcome is not None:
            whole = target.state[0].most - (target.out_at or 0)
            events += [(side + blow.outcome, 1), (side + tally.ONE_BLOW, blow.damage >= whole)]
        edits = self._edits(question, blow.changes)
        return self._row(follows, dice, edits, blow.damage, blow.outcome is not None, events)

    def _row(
        self,
        value: int,
        dice: float,
        edits: Sequence[int] = (),
        damage: int = 0,
        made: bool = False,
        events: Sequence[tuple[int, int]] = (),
    ) -> int:
        events = (*events, (tally.DICE, round(dice * DIE)))
        fields = value, damage, made, any(edits), *(edits or [0] * len(self.edited))
        row = self.rows.number((fields, events))
        self._events = grown(self._events, row + 1)
        for event, amount in events:
            self._events[event, row] = amount
        return row

    def _edits(self, question: Question, changes: Sequence[Change]) -> list[int]:
        edits: dict[tuple[str, Column], int] = {}
        for owner, name, adds, amount in changes:
            kind = question.me if owner == ME else question.target
            column = self.facts.column[kind, name]
            state = column.states[kind]
            least = -NEVER if column is self.facts.hp else state.least
            past = state.milestone[1] if state.milestone else NEVER
            if amount or not adds:
                edit = (adds, column.kept(kind, amount), least, state.most, past)
                edits[owner, column] = self.edits.number(edit)
        return [edits.get(each, 0) for each in self.edited]


def _condition(_: int, question: Question, values: tuple[Any, ...]) -> int:
    """One more than it, since a lookup cannot hold 0."""
    return int(next(iter(question.rule.odds(values)[0]))) + 1
