"""The state of many fights, as columns that rules read. Each is as narrow as its values allow."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from sim import limits
from sim.engine import rule as facts
from sim.engine.arrays.crowd import Crowd
from sim.engine.arrays.pools import Pools
from sim.engine.arrays.values import (
    BOOL,
    BYTE,
    INT,
    SHORT,
    Mixed,
    array_of,
    narrowest,
    stored,
    taken,
)
from sim.engine.fight import Fight
from sim.engine.lottery import operand
from sim.engine.rule import HP, ME, STATUS, TARGET, Fact, Many, Results, Rule, source_of
from sim.engine.tally import Array
from sim.errors import RuleError

Scene = dict[Any, Any]  # what the steps of a turn or a reaction remember, each by fight
_ZERO = operand(0)
_TOO_LARGE = (
    f"grows past the limit of {limits.NUMBER:,}. Hold it within bounds, with min(...) where it "
    "changes or with `most` where it is declared."
)


class StateColumns(Crowd):
    def __init__(self, fight: Fight, count: int, pools: Pools) -> None:
        super().__init__(fight, count)
        self.pools, self.steps = pools, 0
        self.declared = {state.name: state for own in fight.kinds for state in own.state}
        owns = [{state.name: state.start for state in own.state} for own in fight.kinds]
        self.starts = {
            name: array_of([owns[kind].get(name, state.start) for kind in self.kind])
            for name, state in self.declared.items()
        }
        self.state = {name: self.starting(name, starts) for name, starts in self.starts.items()}
        self.hp: Array = self.state[HP]
        self.round, self.rounds = np.ones(count, SHORT), np.zeros(count, INT)
        rows = len(self.status)
        self.acting, self.acted = np.zeros(rows, bool), np.zeros(rows, bool)
        self.place, self.turns = np.zeros(rows, SHORT), np.zeros(rows, np.int32)  # turns begun
        self.fixed = {  # by member
            facts.KIND: self.kind,
            facts.ID: np.arange(self.size + 1, dtype=narrowest(-1, self.size)),
            facts.SIDE_SIZE: self.side_size.astype(SHORT),
        }
        self.known = {
            STATUS: self.status,
            facts.ACTING: self.acting,
            facts.ACTED: self.acted,
            facts.PLACE: self.place,
            facts.BEHIND: self.behind,
        }
        self.bound: dict[int, Many] = {}  # by the rule's id
        self.remembered: dict[Fact, Any] = {}  # the type of each, if a short number will not do
        self.scene: Scene = {}

    def starting(self, name: str, starts: Any) -> Any:
        if type(starts) is Mixed:
            return Mixed(self.in_each(starts.numbers), self.in_each(starts.codes), starts.things)
        if starts.dtype is INT and name != HP:
            least = 0 if name in self.fight.conditions else -1
            starts = starts.astype(narrowest(min(starts.min(), least), starts.max()))
        return self.in_each(starts)

    def whose(self, owner: str) -> Callable[[Array, Array], Array]:
        mask, (bearer, _, condition) = self.mask, owner.rpartition("/")
        if owner in (ME, TARGET):
            return lambda me, target: me if owner == ME else target
        if owner == facts.FIGHT:
            return lambda me, _: me & self.mask
        if not bearer:
            first = operand(int(owner) * self.stride)
            return lambda me, _: me & mask | first
        find, source = self.whose(bearer), source_of(condition)
        return lambda me, target: (
            (rows := find(me, target)) & mask | self.state[source][rows] << self.shift
        )

    def column(self, fact: Fact) -> tuple[Any, Callable[[Array], Any]]:
        owner, name = fact
        if fact != facts.ROUND and (owner == facts.FIGHT or owner in facts.MEMORY):
            dtype = self.remembered.get(fact, SHORT)
            return dtype, partial(self.recall, fact, dtype)
        own = self.round if fact == facts.ROUND else self.state.get(name, self.known.get(name))
        first = int(owner) * self.stride if owner.isdigit() else 0
        if type(own) is np.ndarray:
            return own.dtype, own[first:].__getitem__
        read: Callable[[Array], Any]
        if name in self.fixed:
            own, shift = self.fixed[name], self.shift
            dtype, read = own.dtype, lambda rows: own[rows >> shift]
        elif own:
            dtype, read = None, own.__getitem__
        else:
            dtype, read = SHORT, self.allies if name == facts.ALLIES else self.enemies
        return dtype, (lambda fights: read(fights + first)) if first else read

    def recall(self, fact: Fact, dtype: Any, fights: Array) -> Any:
        found = taken(self.scene.get(fact, _ZERO), fights)
        return np.asarray(found, dtype) if dtype else found

    def allies(self, rows: Array) -> Array:
        return self.standing[self.team(rows)] - (self.status[rows] == 0)

    def enemies(self, rows: Array) -> Array:
        return self.standing[self.team(rows) ^ self.stride]

    def thrown(self, rule: Rule, me: Array, target: Array, scene: Scene) -> Results:
        self.scene = scene
        self.steps += 1
        return (self.bound.get(id(rule)) or self.bind(rule))(me, target)

    def bind(self, rule: Rule) -> Many:
        self.bound[id(rule)] = many = rule.many(self)
        return many

    def ask(self, rule: Rule, me: Array, target: Array, scene: Scene) -> Array:
        if rule.certain:
            return np.full(len(me), array_of(rule.certain)[0])
        value = self.thrown(rule, me, target, scene).values[0]
        return value if value.ndim else value.repeat(len(me))

    def remember(self, fact: Fact, fights: Array, new: Any, scene: Scene) -> None:
        dtype = self.remembered.get(fact, SHORT)
        column = scene[fact] if fact in scene else np.zeros(self.count, dtype or SHORT)
        scene[fact] = column = stored(column, fights, new)
        if dtype and column.dtype is not dtype:
            self.remembered[fact] = column.dtype and np.promote_types(column.dtype, dtype)
            self.bound.clear()

    def store(self, name: str, rows: Array, new: Any) -> None:
        column = self.state[name]
        if column.dtype and (new.dtype is BOOL or new.dtype is column.dtype is BYTE):
            column[rows] = new
            return
        if new.dtype and new.itemsize == 8 and 1 in (np.abs(new) > limits.NUMBER).tobytes():
            raise RuleError(self.fight.places.blame(name, _TOO_LARGE))
        if (wider := stored(column, rows, new)) is not column:
            self.state[name] = wider
            self.bound.clear()
