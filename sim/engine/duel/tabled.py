"""A rulebook's duel as modes and gauges: the referee, stopped after each step that moves one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, cast

from sim import limits
from sim.engine.duel import outcomes
from sim.engine.duel.branches import Branches
from sim.engine.duel.outcomes import Gauged, Sets
from sim.engine.fight import DYING, FALLING, START, Fight, State
from sim.engine.game import HEALTH, NOTHING, A, B, Effect, Ending, Gauge, Gauges, Judge, Step
from sim.engine.play import referee
from sim.engine.play.field import ORDER, Field, Lineup, Order, Pending, Place, ranked
from sim.engine.roll import RealDice, Roll
from sim.engine.rule import DEAD, HP, ME, NUMBER, PLACE, STATUS, Rule
from sim.errors import RuleError, UnwieldyError

_GROWS = (
    f"takes more than {limits.STATE_VALUES} different values, too many to solve exactly. Leave out "
    "--exact, or hold it within bounds, with min(...) or with a state's `most`."
)


class Mode(NamedTuple):
    notes: frozenset[tuple[Any, Any]]
    todo: tuple[Pending, ...]


class _Pause(Exception):
    """The next rule must wait for the gauges to move."""


class Tabled:
    def __init__(self, fight: Fight) -> None:
        self.fight, self.lineup = fight, Lineup(fight)
        reserve, states = fight.reserve(), self.lineup.states
        wide = {key: state for key, state in states.items() if state.thresholds is not None}
        self.gauges = [_gauge(side, state, reserve[side]) for (side, _), state in wide.items()]
        self.gauge_names = {key: gauge.name for key, gauge in zip(wide, self.gauges, strict=True)}
        self.where = Gauged(tuple(self.gauge_names.items()), reserve)
        self.seen: dict[Any, set[Any]] = {}
        self.passed: dict[tuple[Mode, bool], tuple[Mode, bool]] = {}
        self.gauged = {name for _, name in wide}
        judged = {(s, fact) for s, own in enumerate(fight.kinds) for fact in own.status.reads}
        lasting = {key for key, state in states.items() if state.lasts != "turn"}
        self.fatal = {(side, fact.name) for side, fact in judged}
        # In a plain duel the first fall ends it, so `over` alone need look for one.
        self.plain = (
            not (fight.together or any(own.lapse for own in fight.kinds))
            and self.lineup.events.isdisjoint((FALLING, DYING))
            and all(fact.owner == ME and (side, fact.name) in lasting for side, fact in judged)
        )

    def start(self, roll: Roll) -> Mode:
        field = _Field(self, roll, Mode(frozenset(), ((referee.begin_wave,),)), None)
        while START not in self.lineup.events and field.todo and not field[ORDER]:
            field.take_step()
        return field.mode()

    def step(
        self, roll: Roll, mode: Mode, gauges: Gauges, judge_of: Callable[[int], Judge] | None = None
    ) -> tuple[Step, Any]:
        field = _Field(self, roll, mode, gauges, judge_of)
        while field.todo and not field.ends_round and not field.moved:
            field.take_step()
        mode, ends_round = field.mode(), field.ends_round
        if self.plain and not ends_round and not isinstance(roll, RealDice):
            # A house rule may have changed a fighter, and their rules with them.
            key = mode, judge_of is None
            if key not in self.passed:
                self.passed[key] = field.pass_on(*key)
            mode, ends_round = self.passed[key]
        return Step(mode, field.effect, ends_round or not mode.todo), field.remembered

    def over(self, mode: Mode, gauges: Gauges) -> Ending | None:
        if mode.todo and not self.plain:
            return None
        field = _Field(self, cast(Roll, None), mode, gauges)
        a, b = (
            field.ask(field.own[s].status, s, s) if self.plain else field[s, STATUS] for s in (A, B)
        )
        if a and b:
            return Ending(None)
        return Ending(B if a else A, DEAD in (a, b)) if a or b else None

    def typical_turn(self, side: int) -> Mode:
        """That side's turn in the middle of a fight, and then the round's end.

        Where rules read the order, it is a whole round.
        """
        typical = {
            (key, state.typical[key[0] != side])
            for key, state in self.lineup.states.items()
            if state.typical and state.typical[key[0] != side] != state.start
        }
        steps: tuple[Pending, ...] = (referee.end_round,), (referee.take_place, side)
        if PLACE in self.lineup.read:
            steps = (referee.begin_round,), (referee.roll_initiative,)
        return Mode(frozenset(typical), ((referee.end_wave,), *steps))

    def results(self, side: int, place: int, values: tuple[Any, ...], counted: bool) -> Branches:
        """An attack's, if it deals only its own damage."""
        rule = self.fight.kinds[side].swings[place].rule
        return outcomes.fork(rule, values, ((1 - side, side),), side, 1 - side, counted, self.where)


def _gauge(side: int, state: State, reserve: int) -> Gauge:
    thresholds = {*(state.thresholds or ()), state.least}
    if state.name == HP:
        tops = tuple(sorted({top + reserve for top in thresholds}))
        return Gauge(HEALTH[side], side, state.start + reserve, tops)
    name, past = state.milestone or ("", None)
    if state.least == state.start and state.thresholds:
        thresholds = set(state.thresholds)  # the start is its floor already
    milestone, tops = name and f"{name}_{'ab'[side]}", tuple(sorted(thresholds))
    return Gauge(f"{state.name} {side}", side, state.start, tops, state.most, milestone, past)


class _Field(Field):
    def __init__(
        self,
        duel: Tabled,
        roll: Roll,
        mode: Mode,
        gauges: Gauges | None,
        judge_of: Callable[[int], Judge] | None = None,
    ) -> None:
        super().__init__(duel.lineup, roll)
        self.duel, self.gauges, self.judge_of = duel, gauges, judge_of
        self.notes, self.todo = dict(mode.notes), list(mode.todo)
        self.effect: Effect = NOTHING
        self.moved = self.ends_round = self.passes_rules = False
        self.remembered: Any = None

    def mode(self) -> Mode:
        return Mode(frozenset(self.notes.items()), tuple(self.todo))

    def take_step(self) -> None:
        step, *args = self.todo.pop()
        step(self, *args)

    def pass_on(self, mode: Mode, passes_rules: bool) -> tuple[Mode, bool]:
        """Over all that needs no dice or gauges. So the last blow of a round also ends it."""
        self.passes_rules = passes_rules
        with suppress(_Pause, RuleError):  # the duel may be over before it comes to that error
            while self.todo and not self.ends_round:
                self.take_step()
                mode = self.mode()
        return mode, self.ends_round

    def state(self, who: int, name: str) -> Any:
        gauge = self.duel.gauge_names.get((who, name))
        if gauge is None or self.gauges is None:
            return self[who, name]
        return self.gauges._value(gauge) - (self.duel.where.reserve[who] if name == HP else 0)

    def facts(self, rule: Rule, me: int, target: int) -> tuple[Any, ...]:
        if self.moved and (
            not self.passes_rules
            or rule.wounds
            or any(fact.name in self.duel.gauged for fact in (*rule.reads, *rule.writes))
        ):
            raise _Pause
        facts = tuple([self.read(fact, me, target) for fact in rule.reads])
        if self.moved and rule.odds(facts)[1]:
            raise _Pause
        return facts

    def ask(self, rule: Rule, me: int, target: int) -> Any:
        return rule.certain[0] if rule.certain else rule.asked(self.facts(rule, me, target))

    def do(self, rule: Rule, me: int, target: int, deed: str = "") -> tuple[Any, ...]:
        if rule.certain is not None:
            return rule.certain
        return self.made(*self.taken(rule, me, target, None))

    def do_at_once(self, steps: Sequence[tuple[Rule, int]]) -> None:
        found = [self.taken(rule, who, who, None) for rule, who in steps]
        both = Effect()
        for _, _, effect, _ in found:
            own = self.roll._reveal(effect)
            dealt, returned = (own.damage, own.returned)[:: 1 if own.by == A else -1]
            more = both.changes + own.changes, both.resets + own.resets
            both = Effect(A, None, both.damage + dealt, *more, both.returned + returned)
            both = both._replace(aside=both.damage)
        self.made((), tuple(pair for _, sets, _, _ in found for pair in sets), both, None)

    def strike(self, swing: int, me: int, target: int, deed: str, counted: bool) -> tuple[Any, ...]:
        if self.moved:
            raise _Pause
        rule = self.own[me].swings[swing].rule
        if self.judge_of or isinstance(self.roll, RealDice) or len(rule.wounds) > 1:
            found = self.taken(rule, me, target, counted)
        else:
            fork = self.duel.results(me, swing, self.facts(rule, me, target), counted)
            found = self.roll._take(fork)  # type: ignore[attr-defined]
        values = self.made(*found)
        self.moved = True
        return values

    def taken(self, rule: Rule, me: int, target: int, counted: bool | None) -> Any:
        """One branch of a rule: its values, new notes, effect, and what house rules remember."""
        roll, facts = self.roll, self.facts(rule, me, target)
        parties = tuple(
            (self.member(wound.victim, me, target), self.member(wound.dealer, me, target))
            for wound in rule.wounds
        )
        how = parties, me, target, counted, self.duel.where
        judge = self.judge_of(me) if self.judge_of and counted is not None else None
        if isinstance(roll, RealDice):
            read, who = (
                (lambda fact: self.read(fact, me, target)),
                (roll.name(me), roll.name(target)),
            )
            if judge:
                result, remembered = outcomes.judged(roll, rule, read, judge, who)
                return *outcomes.sequel_of(result, *how), remembered
            return *outcomes.sequel_of(rule.throw(roll, read, who), *how), None
        if judge:
            spread = roll.effect(cast(Any, outcomes.judged), rule, facts, judge)
            return roll._take(outcomes.judged_fork(spread, *how))  # type: ignore[attr-defined]
        return roll._take(outcomes.fork(rule, facts, *how))  # type: ignore[attr-defined]

    def made(self, values: Any, sets: Sets, effect: Effect, remembered: Any) -> tuple[Any, ...]:
        for key, value in sets:
            if key in self.duel.fatal and self[key] != value:
                if self.passes_rules:
                    raise _Pause
                self.moved = True
            self[key] = value
            if not isinstance(self.roll, RealDice):
                seen = self.duel.seen.setdefault(key, set())
                seen.add(value)
                if len(seen) > limits.STATE_VALUES:
                    raise UnwieldyError(self.fight.places.blame(key[1], _GROWS))
        if effect != NOTHING:
            self.effect, self.moved = effect, True
        self.remembered = remembered or self.remembered
        return values

    def rank(self, places: Sequence[Place]) -> Order:
        if self.moved:  # a tie goes by lot, even where initiative rolls nothing
            raise _Pause
        rolls = {}
        for who, turn in places:
            self[NUMBER] = turn + 1
            for breaks, rule in enumerate((self.own[who].initiative, self.own[who].tiebreak)):
                rolls[(who, turn), bool(breaks)] = rule, self.facts(rule, who, who)
        self[NUMBER] = 0
        if not isinstance(self.roll, RealDice):
            return self.roll.part(outcomes.initiative, tuple(rolls.items()), self.lineup.keeps_ties)

        def thrown(place: Place, breaks_a_tie: bool) -> Any:
            who, rule = place[0], rolls[place, breaks_a_tie][0]
            named = (self.roll.name(who),) * 2
            return rule.throw(self.roll, lambda fact: self.read(fact, who, who), named).values[0]

        order = ranked(self.roll, places, thrown, self.lineup.keeps_ties)
        self.roll.say("{} acts first", self.roll.name(order[0][0]))
        return order

    def coin(self) -> int:
        return self.roll.dice(1, 2) - 1

    def begin_round(self) -> bool:
        return True

    def end_round(self) -> None:
        self.ends_round = True

    def unsettled(self) -> bool:
        return not self.duel.plain
