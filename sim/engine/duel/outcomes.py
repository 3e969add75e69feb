"""A rule's results in a duel: what each does to the mode and to the gauges."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sim.engine.duel.branches import Branch, Branches, Spread
from sim.engine.game import HEALTH, NOTHING, Effect, Judge, Outcome
from sim.engine.play.field import Order, Place, ranked
from sim.engine.roll import Roll
from sim.engine.rule import HP, ME, MEMORY, SPARED, Fact, Read, Result, Rule

Sets = tuple[tuple[Any, Any], ...]  # new values of a field's notes
Parties = tuple[tuple[int, int], ...]  # for each wound: its victim, and who deals it


class Gauged(NamedTuple):
    """The states that are gauges, by side and name, with the gauge of each."""

    gauges: tuple[tuple[tuple[int, str], str], ...]
    reserve: tuple[int, int]  # added to hit points, so that a fighter is out at health 0


def outcome_of(
    result: Result, parties: Parties, me: int, target: int, where: Gauged
) -> tuple[Sets, Effect]:
    gauge_names, sets = dict(where.gauges), list[tuple[Any, Any]]()
    dealt, lost = [0, 0], [0, 0]  # to each side: by the other, and in all
    adds: list[tuple[str, int]] = []
    resets: dict[str, int] = {}
    for (victim, dealer), damage in zip(parties, result.damage, strict=False):
        dealt[victim] += damage * (dealer != victim)
        lost[victim] += damage
    for owner, name, is_added, amount in result.changes:
        side = me if owner == ME else target
        if owner in MEMORY:
            sets.append((Fact(owner, name), amount))
        elif name == SPARED:
            lost[side] -= amount
        elif (side, name) not in gauge_names:
            sets.append(((side, name), amount))
        elif is_added:
            adds.append((gauge_names[side, name], amount))
        else:
            resets[gauge_names[side, name]] = amount + where.reserve[side] * (name == HP)
    for side, health in enumerate(HEALTH):
        if health in resets:
            resets[health] -= lost[side]
        elif lost[side] != dealt[side]:
            adds.append((health, dealt[side] - lost[side]))
    effect = Effect(me, None, dealt[1 - me], tuple(adds), tuple(resets.items()), dealt[me])
    return tuple(sets), effect


def sequel_of(
    result: Result, parties: Parties, me: int, target: int, counted: bool | None, where: Gauged
) -> tuple[tuple[Any, ...], Sets, Effect]:
    """`counted` is None unless it is an attack, whose outcome goes into the effect."""
    sets, effect = outcome_of(result, parties, me, target, where)
    values = result.values if counted is None else result.values[1:]
    if counted is None:
        effect = effect._replace(aside=effect.damage)
    if counted and result.values:
        return values, sets, effect._replace(outcome=Outcome(result.values[0]))
    return values, sets, effect if any(effect[2:]) else NOTHING


@lru_cache(maxsize=16384)
def fork(rule: Rule, facts: tuple[Any, ...], *how: Any) -> Branches:
    """`how` is as for `sequel_of`."""
    odds, dice = rule.odds(facts)
    return _gathered([((result, None), chance, dice) for result, chance in odds.items()], *how)


@lru_cache(maxsize=1024)
def judged_fork(judged: Spread, *how: Any) -> Branches:
    return _gathered(judged.branches, *how)


def _gathered(results: Iterable[Branch], *how: Any) -> Branches:
    """Results that leave the mode alike become one spread of effects."""
    alike: dict[tuple[Any, ...], list[Branch]] = {}
    for (result, remembered), chance, dice in results:
        values, sets, effect = sequel_of(result, *how)
        alike.setdefault((values, sets, remembered), []).append((effect, chance, dice))
    found = []
    for (values, sets, remembered), effects in alike.items():
        total = sum(chance for _, chance, _ in effects)
        dice = sum(chance * own for _, chance, own in effects) / total
        spread: Any = NOTHING
        if any(effect != NOTHING for effect, _, _ in effects):
            spread = Spread(tuple((effect, chance / total, 0) for effect, chance, _ in effects))
        found.append(((values, sets, spread, remembered), total, dice))
    return tuple(found)


def judged(
    roll: Roll, rule: Rule, facts: tuple[Any, ...] | Read, judge: Judge, who: Sequence[str] = ()
) -> tuple[Result, Any]:
    """An attack as house rules leave it, and what they remember of it."""
    remembered = None

    def ruling(outcome: Outcome, damage: int) -> tuple[Outcome, int]:
        nonlocal remembered
        outcome, damage, remembered = judge(roll, outcome, damage)
        return outcome, damage

    read = facts if callable(facts) else dict(zip(rule.reads, facts, strict=True)).__getitem__
    return rule.judged(roll, read, who, ruling), remembered


def initiative(
    roll: Roll, rolls: tuple[tuple[tuple[Place, bool], tuple[Rule, Any]], ...], keeps_ties: bool
) -> Order:
    """`rolls` has each place's initiative and tiebreak, with the facts that they read."""

    def thrown(place: Place, breaks_a_tie: bool) -> Any:
        return roll._take(_values(*dict(rolls)[place, breaks_a_tie]))  # type: ignore[attr-defined]

    return ranked(roll, [place for (place, breaks), _ in rolls if not breaks], thrown, keeps_ties)


@lru_cache(maxsize=1024)
def _values(rule: Rule, facts: tuple[Any, ...]) -> Branches:
    odds, dice = rule.odds(facts)
    return tuple((result.values[0], chance, dice) for result, chance in odds.items())
