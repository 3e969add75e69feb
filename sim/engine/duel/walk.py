"""A rulebook duel's fixed order, read straight from its rules.

Duels that differ only in their attacks share one walk through the order of play.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from contextlib import suppress
from copy import copy
from functools import lru_cache
from typing import Any, NamedTuple

from sim.engine import tally
from sim.engine.battle import Battle
from sim.engine.duel.branches import Branches, branches
from sim.engine.duel.fixed_order import HARDEST, NO_HARM, FixedOrder, Harm, Health, laid_out
from sim.engine.duel.outcomes import Gauged, outcome_of
from sim.engine.duel.tabled import Mode, Tabled
from sim.engine.fight import Combatant, Fight
from sim.engine.game import HEALTH, NOTHING, A, B, Effect, Game, Gauge, Gauges, Step
from sim.engine.roll import Roll
from sim.engine.rule import DEAD, DOWN, HP, ME, TARGET, Fact, Result, Rule
from sim.errors import RuleError

_MOST_STATES = 128  # of one side's gauges besides health


class _NotFixed(Exception):
    """Chance or a gauge can change what happens next."""


class _Swing(NamedTuple):
    """An attack in the order of play, whatever its rule."""

    side: int
    place: int
    values: tuple[Any, ...]  # that its rule reads, with every gauge at its start
    counted: bool
    dice: float = 0  # that its step throws besides
    sequel: Any = None  # how it leaves the mode


class _Odds(NamedTuple):
    harm: Harm
    sequel: Any
    effects: tuple[tuple[Effect, float], ...]
    moved: frozenset[str]  # the gauges that those change, besides by damage


def order_of(game: Game) -> FixedOrder | None:
    """None says only that this short way fails: the duel's tables may yet show a fixed order."""
    return _order_of(game) if isinstance(game, Battle) and not game.by_member else None


@lru_cache(maxsize=256)
def _order_of(duel: Battle) -> FixedOrder | None:
    fight = duel.fight
    a, b = fight.kinds
    walks = _walks_like(_outline(a), _outline(b), fight[1:])
    try:
        for walk in walks:
            if order := walk.order((a, b)):
                return order
        walks.append(walk := _Walk(fight))
        return walk.order((a, b))
    except (_NotFixed, RuleError):  # the tables say whether a duel can come to that error
        return None


def typical_harms(game: Game, side: int) -> list[tuple[Harm, bool]] | None:
    """Of `typical_turn`, and whether each is a counted attack. None if they do more than damage."""
    if not (isinstance(game, Battle) and order_of(game)):
        return None
    kinds = game.fight.kinds
    with suppress(_NotFixed, RuleError):
        for walk in _walks_like(*map(_outline, kinds), game.fight[1:]):
            swings = [swing for swing in _typical_swings(walk, side) if swing.place >= 0]
            found = {s: walk.odds(kinds[s.side].swings[s.place].rule, s) for s in swings}
            if all(odds.sequel == s.sequel and not odds.moved for s, odds in found.items()):
                return [(found[s].harm, s.counted) for s in swings if s.side == side]
    return None


@lru_cache(maxsize=256)
def _typical_swings(walk: _Walk, side: int) -> list[_Swing]:
    own, mode, ended, places = copy(walk), walk.typical_turn(side), False, []
    own.swings = {}
    while not ended:
        place, mode, ended = own.follow(mode)
        places.append(place)
    return [list(own.swings)[place] for place in places]


def _outline(own: Combatant) -> tuple[Any, ...]:
    return *own[1:], *[(rule.reads, rule.wounds, *rest) for rule, *rest in own.swings]


@lru_cache(maxsize=1024)
def _walks_like(*outlines: Any) -> list[_Walk]:
    return []


class _Walk(Tabled):
    """The duel, made to note each attack in place of rolling it."""

    def __init__(self, fight: Fight) -> None:
        super().__init__(fight)
        if not self.plain:
            raise _NotFixed
        self.sides = fight.kinds
        self.named = {gauge.name: gauge for gauge in self.gauges}
        self.unfelled: list[int] = []  # sides that no damage would put out
        self.health = self.health_of(A), self.health_of(B)
        self.milestones = tuple(gauge.milestone for gauge in self.gauges if gauge.milestone)
        self.view = Gauges(self.gauges)
        self.view._show([gauge.start for gauge in self.gauges])
        for side, own in enumerate(self.sides):
            attacks = [swing.rule for swing in own.swings]
            once = [own.status, *([] if fight.each_round else [own.initiative, own.tiebreak])]
            for rule in own.rules():
                for fact in rule.reads if rule not in once else ():
                    is_theirs = rule in attacks and fact.owner == TARGET and fact.name != HP
                    if self.gauge_of(fact, side) and not is_theirs:
                        raise _NotFixed
        openings = branches(self.start)
        self.openings = tuple(chance for _, chance, _ in openings)
        self.opening_dice = sum(chance * dice for _, chance, dice in openings)
        self.swings: dict[_Swing, int] = {}
        self.noted: list[_Swing | None] = []
        found = laid_out([mode for mode, _, _ in openings], self.follow, -1)
        if found is None:
            raise _NotFixed
        self.steps, self.width, self.loop = found

    def gauge_of(self, fact: Fact, side: int) -> Gauge | None:
        whose = {ME: side, TARGET: 1 - side}.get(fact.owner)
        name = "" if whose is None else self.gauge_names.get((whose, fact.name), "")
        return self.named.get(name)

    def health_of(self, side: int) -> Health:
        rule, gauge = self.sides[side].status, self.named[HEALTH[side]]
        if set(rule.reads) - {Fact(ME, HP)}:
            raise _NotFixed
        tops = [top for top in gauge.tops() if top < gauge.start] + [gauge.start]
        found = [rule.asked((top - self.where.reserve[side],) * len(rule.reads)) for top in tops]
        if found[-1] or found != sorted(found, reverse=True) or found[0] > DEAD:
            raise _NotFixed
        down, dead = (
            min(
                (gauge.start - t for t, c in zip(tops, found, strict=True) if c >= least), default=0
            )
            for least in (DOWN, DEAD)
        )
        self.unfelled += [side] * (not down)
        return Health(gauge.start, down or 1, dead or None)

    def follow(self, mode: Mode) -> tuple[int, Mode, bool]:
        self.noted = []
        ((step, _, dice),) = branches(self.only_step, mode)
        if step.effect != NOTHING:
            raise _NotFixed
        swing = (self.noted[0] or _Swing(B, -1, (), False))._replace(dice=dice)
        return self.swings.setdefault(swing, len(self.swings)), step.mode, step.ends_round

    def only_step(self, roll: Roll, mode: Mode) -> Step:
        if self.noted:  # it is being replayed for a second branch
            raise _NotFixed
        self.noted.append(None)
        return self.step(roll, mode, self.view)[0]

    def results(self, side: int, place: int, values: tuple[Any, ...], counted: bool) -> Branches:
        swing = _Swing(side, place, values, counted)
        sequel = self.odds(self.sides[side].swings[place].rule, swing).sequel
        self.noted[0] = swing._replace(sequel=sequel)
        return (((*sequel, NOTHING, None), 1.0, 0),)

    def odds(self, rule: Rule | None, swing: _Swing) -> _Odds:
        side, _, values, counted, dice, _ = swing
        return _odds(rule, values, side, counted, dice, self.health[1 - side].full, self.where)

    def order(self, sides: tuple[Combatant, Combatant]) -> FixedOrder | None:
        """That of a duel with this outline; None if its attacks lead elsewhere."""
        harms, rules, shifting = [], [], set()
        for swing in self.swings:
            rule = sides[swing.side].swings[swing.place].rule if swing.place >= 0 else None
            harm, sequel, _, moved = self.odds(rule, swing)
            if sequel != swing.sequel:
                return None
            if moved:
                shifting.add(harm.victim)
            harms.append(harm)
            rules.append(rule)
        for victim in shifting:
            own = {
                at: (rule, swing)
                for at, (rule, swing) in enumerate(zip(rules, self.swings, strict=True))
                if rule and swing.side != victim
            }
            for at, harm in zip(own, self.by_state(victim, list(own.values())), strict=True):
                harms[at] = harm
        for side in self.unfelled:
            if any(harm.victim == side and (harm.mean or harm.by_state) for harm in harms):
                raise _NotFixed
        harms.append(NO_HARM)
        steps = tuple([tuple([harms[at] for at in row]) for row in self.steps])
        return FixedOrder(
            self.openings,
            self.opening_dice,
            steps,
            self.width,
            self.loop,
            self.health,
            self.milestones,
        )

    def by_state(self, victim: int, swings: list[tuple[Rule, _Swing]]) -> list[Harm]:
        """Their harms, in each state that they can bring the victim's other gauges to."""
        gauges = [g for g in self.gauges if g.side == victim and g.name not in HEALTH]
        places = {gauge.name: at for at, gauge in enumerate(gauges) if not gauge.milestone}
        floors, ceilings = [g.floor for g in gauges], [g.ceiling for g in gauges]
        tops = [gauge.tops() for gauge in gauges]
        states = [tuple(gauge.start for gauge in gauges)]
        numbers = {states[0]: 0}

        def after(state: tuple[int, ...], effect: Effect) -> int:
            values = list(state)
            for name, amount in effect.changes:
                values[places[name]] += amount
            for name, amount in effect.resets:
                values[places[name]] = amount
            reached = tuple(map(min, map(max, values, floors), ceilings))
            if reached not in numbers:
                numbers[reached] = len(states)
                states.append(reached)
            return numbers[reached]

        rows: list[list[tuple[Harm, tuple[tuple[int, int, float], ...]]]] = [[] for _ in swings]
        for here, state in enumerate(states):  # grows as it is read
            if len(states) > _MOST_STATES:
                raise _NotFixed
            read: dict[Gauge | None, int] = {
                g: own[bisect_left(own, v)] for g, own, v in zip(gauges, tops, state, strict=True)
            }
            for row, (rule, swing) in zip(rows, swings, strict=True):
                values = tuple(
                    read.get(self.gauge_of(fact, swing.side), value)
                    for fact, value in zip(rule.reads, swing.values, strict=True)
                )
                harm, sequel, effects, moved = self.odds(rule, swing._replace(values=values))
                if sequel != swing.sequel or not moved.issubset(places):
                    raise _NotFixed
                moves = [(after(state, e), e.damage, p) for e, p in effects] or [
                    (here, damage, p) for damage, p in enumerate(array("d", harm.chances)) if p
                ]
                row.append((harm, tuple(moves)))
        return [
            row[-1][0]._replace(
                events=b"".join(harm.events for harm, _ in row),
                by_state=tuple(moves for _, moves in row),
            )
            for row in rows
        ]


@lru_cache(maxsize=16384)
def _odds(
    rule: Rule | None,
    values: tuple[Any, ...],
    side: int,
    counted: bool,
    more_dice: float,
    full: int,
    where: Gauged,
) -> _Odds:
    """Without a rule, it is a step between attacks."""
    results, dice = rule.odds(values) if rule else ({Result(()): 1.0}, 0.0)
    damages = [sum(made.damage) for made in results]
    if max(damages) > HARDEST or (rule and len(rule.wounds) > 1):
        raise _NotFixed
    chances, events = [0.0] * (max(damages) + 1), [0.0] * tally.EVENTS
    own, mean, effects = side * tally.PER_SIDE, 0.0, []
    for ((outcome, _, _), chance), damage in zip(results.items(), damages, strict=True):
        chances[damage] += chance
        mean += chance * damage
        if counted and outcome:
            events[own + outcome[0]] += chance
            if damage >= full:
                events[own + tally.ONE_BLOW] += chance
    sequels: set[Any] = {(outcome[1:], ()) for outcome in {made.values for made in results}}
    if rule and rule.writes and any(made.changes for made in results):
        sequels = set()
        for made, chance in results.items():
            sets, effect = outcome_of(made, ((1 - side, side),), side, 1 - side, where)
            effects.append((effect, chance))
            sequels.add((made.values[1:], sets))
    if len(sequels) > 1:
        raise _NotFixed
    events[own + tally.DAMAGE], events[tally.DICE] = mean, dice + more_dice
    moved = frozenset(name for effect, _ in effects for name, _ in effect.changes + effect.resets)
    return _Odds(
        Harm(1 - side, array("d", chances).tobytes(), mean, array("d", events).tobytes()),
        sequels.pop() if rule else None,
        tuple(effects) if moved else (),
        moved,
    )
