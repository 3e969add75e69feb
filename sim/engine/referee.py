"""A duel's order of play: initiative, turns, rounds, and the next opponent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from sim import limits
from sim.engine import combat
from sim.engine.branches import Branches
from sim.engine.combat import HP, ME, Change, Combatant, Condition, Fight, Rule, Turn
from sim.engine.duel_rolls import (
    TOGETHER,
    Homes,
    Sets,
    applied,
    attack_branches,
    changes_own,
    condition_of,
    follow,
    judged_attack,
    judged_branches,
    who_is_first,
)
from sim.engine.game import (
    HEALTH,
    NOTHING,
    A,
    B,
    Effect,
    Ending,
    Gauge,
    Gauges,
    LastWord,
    Step,
)
from sim.engine.roll import RealDice, Roll
from sim.errors import RuleError

ROUND_END, ROUND_START = 2, 3  # in place of the side whose turn it is
_HEALS = "heals used"


class Mode(NamedTuple):
    first: int
    actor: int
    state: tuple[Any, ...]  # whatever is not a gauge
    round: int
    foes: int  # copies of B standing, this one included
    bouts: int  # left, this one included
    todo: tuple[int, ...] | None = None  # the actor's attacks left; None before the turn begins
    number: int = 0  # of attacks so far, if a rule reads it
    memory: tuple[tuple[str, Any], ...] = ()
    follow_up: int | None = None
    healing: bool = False
    rank: int = 0  # which of a mob is acting
    before: tuple[Any, ...] = ()  # the state as that mob's turn began
    fallen: tuple[bool, bool] = (False, False)  # among those who act together


class Referee:
    def __init__(self, fight: Fight, count: int, bouts: int) -> None:
        self.fight, self.count, self.in_turn = fight, count, count * bouts > 1
        self.sides: tuple[Combatant, Combatant] = (fight.sides[A][0], fight.sides[B][0])
        self.tactics = [own.against[0] for own in self.sides]
        reserve = reserve_of(fight)
        self.gauges: list[Gauge] = []
        self.kept: list[tuple[int, combat.State]] = []
        self.homes: dict[tuple[int, str], str | int] = {}
        self.states: dict[tuple[int, str], combat.State] = {}
        for side, own in enumerate(self.sides):
            for state in (*own.state, *[combat.State(_HEALS, 0)] * bool(own.heal)):
                self.states[side, state.name] = state
                if state.thresholds is None:
                    self.homes[side, state.name] = len(self.kept)
                    self.kept.append((side, state))
                else:
                    self.gauges.append(self._gauge(side, state, reserve[side]))
                    self.homes[side, state.name] = self.gauges[-1].name
        self.where = Homes(tuple(self.homes.items()), reserve)
        self.starts = tuple(state.start for _, state in self.kept)
        self.passing = [at for at, (_, state) in enumerate(self.kept) if state.lasts == "turn"]
        self.numbered = [
            any(combat.NUMBER in rule.reads for rule in own.attacks) for own in self.tactics
        ]
        # Who is out is judged before the turn passes, if that changes what it depends on.
        brief = {combat.ROUND.name, *(self.kept[at][1].name for at in self.passing)}
        self.lingers = any(fact.name in brief for own in self.sides for fact in own.condition.reads)
        self.has_round_end = any(own.round_end for own in self.sides)
        self.seen: list[set[Any]] = [set() for _ in self.kept]

    def _gauge(self, side: int, state: combat.State, reserve: int) -> Gauge:
        thresholds = {*(state.thresholds or ()), state.least}
        if state.name == HP:
            heal = self.sides[side].heal
            thresholds |= {max(heal.needed_at(state.most), state.least)} if heal else set()
            tops = tuple(sorted({top + reserve for top in thresholds}))
            return Gauge(HEALTH[side], side, state.start + reserve, tops)
        name, past = state.milestone or ("", None)
        milestone = f"{name}_{'ab'[side]}" * bool(name and (side == A or not self.in_turn))
        if state.least == state.start and state.thresholds:
            thresholds = set(state.thresholds)  # the start is its floor already
        tops = tuple(sorted(thresholds))
        return Gauge(f"{state.name} {side}", side, state.start, tops, state.most, milestone, past)

    # What the rules read

    def read(self, side: int, name: str, mode: Mode, gauges: Gauges | None) -> Any:
        home, state = self.homes[side, name], self.states[side, name]
        behind = side == B and mode.rank and not state.shared and state.lasts != "turn"
        if behind:
            return state.start  # only the first of a mob is ever struck
        if isinstance(home, int):
            return mode.state[home]
        if gauges is None:
            return state.start
        return gauges._value(home) - (self.where.reserve[side] if name == HP else 0)

    def values(self, rule: Rule, side: int, mode: Mode, gauges: Gauges | None) -> tuple[Any, ...]:
        values = []
        for fact in rule.reads:
            owner, name = fact
            if owner == combat.TURN:
                values.append(dict(mode.memory)[name])
            elif owner != combat.FIGHT:
                values.append(self.read(side if owner == ME else 1 - side, name, mode, gauges))
            else:
                standing = (1, mode.foes)
                of_the_fight = {
                    combat.ROUND: mode.round,
                    combat.NUMBER: mode.number,
                    combat.ALLIES: standing[side] - 1,
                    combat.ENEMIES: standing[1 - side],
                }
                values.append(of_the_fight.get(fact, False))
        return tuple(values)

    def condition(self, side: int, mode: Mode, gauges: Gauges) -> Condition:
        rule = self.sides[side].condition
        first = mode._replace(rank=0) if side == B and mode.rank else mode
        found = condition_of(rule, self.values(rule, side, first, gauges))
        return found or (Condition.DOWN if mode.fallen[side] else Condition.STANDING)

    def over(self, mode: Mode, gauges: Gauges) -> Ending | None:
        if mode.first == TOGETHER and _under_way(mode):
            return None
        a, b = self.condition(A, mode, gauges), self.condition(B, mode, gauges)
        if mode.foes > 1 or mode.bouts > 1:
            b = Condition.STANDING
        if a and b:
            return Ending(None)
        return Ending(B if a else A, Condition.DEAD in (a, b)) if a or b else None

    # The order of play

    def begin_round(self, roll: Roll, mode: Mode, gauges: Gauges | None) -> Mode:
        first = self.fight.first
        if first is None:
            rolls = tuple(
                (rule, self.values(rule, side, mode, gauges))
                for side, own in enumerate(self.sides)
                for rule in (own.initiative, own.tiebreak)
            )
            first = roll.part(who_is_first, rolls, self.fight.together)
        if first == TOGETHER:
            roll.say("They act together")
        else:
            roll.say("{} acts first", roll.name(first))
        return mode._replace(first=first, actor=first % TOGETHER)

    def step(self, roll: Roll, mode: Mode, gauges: Gauges, word: LastWord | None) -> Step:
        if mode.first == TOGETHER and _under_way(mode):
            a, b = (bool(self.condition(side, mode, gauges)) for side in (A, B))
            mode = mode._replace(fallen=(a, b))
            if mode.todo is not None and mode.fallen[1 - mode.actor]:
                if mode.todo and mode.actor == A and mode.foes > 1:
                    raise self.needs_groups("", "a mob that acts together may lose several at once")
                return self.pass_turn(mode, NOTHING)
        elif (mode.foes > 1 or mode.bouts > 1) and self.condition(B, mode, gauges):
            return self.next_foe(roll, mode)
        if mode.actor == ROUND_START:
            return Step(self.begin_round(roll, mode, gauges))
        if mode.actor == ROUND_END:
            return self.end_round(roll, mode, gauges)
        if mode.healing:
            return self.heal(roll, mode)
        if mode.todo == () and mode.follow_up is None:
            return self.pass_turn(mode, NOTHING)
        if mode.todo is None:
            before = mode.state
            mode, effect = self.begin_turn(roll, mode, gauges)
            may_be_out = mode.state != before and any(own.out_at is None for own in self.sides)
            if effect != NOTHING or may_be_out or not mode.todo or mode.fallen[1 - mode.actor]:
                return self.then(mode, effect)
        return self.attack(roll, mode, gauges, word)

    def then(self, mode: Mode, effect: Effect) -> Step:
        """The step that has this effect, passing the turn if nothing is left to do in it."""
        if mode.todo or mode.follow_up is not None or mode.healing or self.lingers:
            return Step(mode, effect)
        return self.pass_turn(mode, effect)

    def pass_turn(self, mode: Mode, effect: Effect) -> Step:
        first, actor, state = mode[:3]
        if self.passing:
            state = _set(state, [(at, self.starts[at]) for at in self.passing])
        if actor == B and mode.rank + 1 < mode.foes:
            rank = mode.rank + 1
            passed = Mode(first, B, state, *mode[3:6], rank=rank, before=mode.before)
            return Step(passed._replace(fallen=mode.fallen), effect)
        last = actor != first % TOGETHER
        passed = Mode(
            first, ROUND_END if last else 1 - actor, state, *mode[3:6], fallen=mode.fallen
        )
        return (
            self.next_round(passed, effect)
            if last and not self.has_round_end
            else Step(passed, effect)
        )

    def next_round(self, mode: Mode, effect: Effect) -> Step:
        first, actor = mode.first, mode.first % TOGETHER
        if self.fight.each_round and self.fight.first is None:
            first, actor = A, ROUND_START
        following = mode._replace(first=first, actor=actor, round=self.fight.next_round(mode.round))
        return Step(following, effect, ends_round=True)

    def next_foe(self, roll: Roll, mode: Mode) -> Step:
        bout = mode.foes == 1
        renewed = {
            key: state
            for key, state in self.states.items()
            if (bout or not state.shared if key[0] == B else bout and state.lasts != "fight")
            or (bout and state.name == HP)
        }
        fresh = [Change(str(side), name, False, s.start) for (side, name), s in renewed.items()]
        sets, effect = applied(fresh, self.where, {"0": A, "1": B}, Effect())
        mode = mode._replace(state=_set(mode.state, sets), follow_up=None, fallen=(False, False))
        if bout:
            roll.say("{} wins the bout, is healed, and meets the next", roll.name(A))
            between_rounds = mode.actor == ROUND_START or (
                mode.actor == mode.first % TOGETHER and mode.todo is None and not mode.rank
            )
            opening = Mode(A, A, mode.state, 1, self.count, mode.bouts - 1)
            return Step(self.begin_round(roll, opening, None), effect, not between_rounds)
        roll.say("One {} is down; {} left", roll.name(B), mode.foes - 1)
        mode = mode._replace(foes=mode.foes - 1)
        if mode.actor == B and mode.rank:  # they fell in their own side's turn
            return Step(mode._replace(rank=mode.rank - 1), effect)
        if mode.actor == B and mode.todo is not None:
            state = _set(mode.state, [(at, self.starts[at]) for at in self.passing])
            return Step(Mode(*mode[:2], state, *mode[3:6], before=mode.before), effect)
        return self.then(mode, effect) if mode.todo == () else Step(mode, effect)

    # The steps

    def begin_turn(self, roll: Roll, mode: Mode, gauges: Gauges) -> tuple[Mode, Effect]:
        side, seen = mode.actor, mode
        if side == B and mode.foes > 1:
            # Each of a mob starts from what they shared as the first of their turns began.
            shared = [at for at, (who, state) in enumerate(self.kept) if who == B and state.shared]
            before = mode.before or tuple(mode.state[at] for at in shared)
            mode = seen = mode._replace(
                state=_set(mode.state, list(zip(shared, before, strict=True))), before=before
            )
        rule, heal = self.tactics[side].turn, self.sides[side].heal
        if heal and self.read(side, _HEALS, mode, gauges) < heal.uses:
            most = self.states[side, HP].most
            hurt = self.read(side, HP, mode, gauges) <= heal.needed_at(most)
            if hurt and not mode.fallen[side]:
                rule, mode = self.tactics[side].rest or rule, mode._replace(healing=True)
        turn: Turn = follow(roll, rule, self.values(rule, side, seen, gauges), side)
        mode, effect = self.changed(roll, mode, side, turn.changes, Effect(side))
        effect = effect if effect.changes or effect.resets else NOTHING
        return mode._replace(todo=turn.attacks, memory=turn.memory), effect

    def heal(self, roll: Roll, mode: Mode) -> Step:
        side, heal = mode.actor, self.sides[mode.actor].heal
        assert heal
        amount = max(roll.total(heal.amount), 0)
        roll.say("{} heals themself: {} rolls {roll}", roll.name(side), heal.amount)
        at = cast(int, self.homes[side, _HEALS])
        after = mode._replace(state=_set(mode.state, [(at, mode.state[at] + 1)]), healing=False)
        return self.then(after, Effect(side, changes=((HEALTH[side], amount * self.fight.scale),)))

    def attack(self, roll: Roll, mode: Mode, gauges: Gauges, word: LastWord | None) -> Step:
        assert mode.todo is not None
        side, counted = mode.actor, mode.follow_up is None
        if mode.follow_up is None:
            place, number = mode.todo[0], mode.number + self.numbered[side]
            mode = mode._replace(todo=mode.todo[1:], number=number)
        else:
            place = mode.follow_up
        tactics = self.tactics[side]
        rule = tactics.attacks[place]
        if tactics.targets[place] > 1 and side == A and mode.foes > 1:
            raise self.needs_groups("", "an area attack cannot strike a mob")
        values = self.values(rule, side, mode, gauges)
        if isinstance(roll, RealDice) or (mode.rank and (word or changes_own(rule, values))):
            if word:
                made, word.remembered = roll.part(
                    judged_attack, rule, values, side, word.judge(side)
                )
            else:
                made = follow(roll, rule, values, side)
            effect = Effect(side, made.outcome if counted else None, made.damage)
            mode, effect = self.changed(roll, mode, side, made.changes, effect)
            follow_up = made.follow_up
        else:
            if word:
                judged = roll.effect(cast(Any, judged_attack), rule, values, side, word.judge(side))
                fork = judged_branches(judged, side, counted, self.where)
            else:
                fork = self.results(side, place, values, counted)
            sets, follow_up, effect, *more = roll._take(fork)  # type: ignore[attr-defined]
            mode = self.with_state(mode, sets) if sets else mode
            if word:
                (word.remembered,) = more
        if follow_up != mode.follow_up:
            mode = mode._replace(follow_up=follow_up)
        return self.then(mode, effect)

    def results(self, side: int, place: int, values: tuple[Any, ...], counted: bool) -> Branches:
        return attack_branches(self.tactics[side].attacks[place], values, side, counted, self.where)

    def end_round(self, roll: Roll, mode: Mode, gauges: Gauges) -> Step:
        after, effect = mode, NOTHING
        for side, own in enumerate(self.sides):
            for rank in range(min(mode.foes, 2) if side == B else 1) if own.round_end else ():
                rule, seen = cast(Rule, own.round_end), mode._replace(rank=rank)
                turn = follow(roll, rule, self.values(rule, side, seen, gauges), side)
                changed, effect = self.changed(
                    roll, after._replace(rank=rank), side, turn.changes, effect
                )
                after = after if rank else changed
        return self.next_round(after, effect)

    def changed(
        self, roll: Roll, mode: Mode, side: int, changes: Sequence[Change], effect: Effect
    ) -> tuple[Mode, Effect]:
        if mode.rank and side == B:
            changes = [change for change in changes if self.counts_from_behind(change)]
        sets, effect = applied(changes, self.where, {ME: side, combat.TARGET: 1 - side}, effect)
        if isinstance(roll, RealDice):
            return mode._replace(state=_set(mode.state, sets)), effect
        return self.with_state(mode, sets), effect

    def counts_from_behind(self, change: Change) -> bool:
        state = self.states[B, change.name] if change.owner == ME else None
        if state is None or state.shared or state.lasts == "turn":
            return True
        if not change.adds and change.amount == state.start:
            return False
        if change.adds and change.amount > 0 and state.start == state.most:
            return False
        raise self.needs_groups(change.name, f"each of a mob changes its own {change.name}")

    def needs_groups(self, state: str, why: str) -> RuleError:
        fix = f"{why}, and `count` follows only the first of them. Use a group in its place."
        return RuleError(self.fight.places.blame(state, fix))

    def with_state(self, mode: Mode, sets: Sets) -> Mode:
        for at, value in sets:
            self.seen[at].add(value)
            if len(self.seen[at]) > limits.STATE_VALUES:
                raise RuleError(self.fight.places.blame(self.kept[at][1].name, combat.GROWS))
        return mode._replace(state=_set(mode.state, sets))


def reserve_of(fight: Fight) -> tuple[int, int]:
    return -(fight.sides[A][0].out_at or 0), -(fight.sides[B][0].out_at or 0)


def _under_way(mode: Mode) -> bool:
    """Whether A has begun, and B has not finished, a round in which they act together."""
    return mode.actor == B or (mode.actor == A and mode.todo is not None)


def _set(state: tuple[Any, ...], sets: Sequence[tuple[int, Any]]) -> tuple[Any, ...]:
    values = list(state)
    for at, value in sets:
        values[at] = value
    return tuple(values)
