"""What a rule gives in a duel: one result with real dice, or every branch for the tables."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sim.engine import combat
from sim.engine.branches import Branch, Branches, Spread
from sim.engine.combat import HP, ME, Attack, Change, Condition, Rule
from sim.engine.game import (
    A,
    B,
    Effect,
    Judge,
    Outcome,
)
from sim.engine.roll import RealDice, Roll

TOGETHER = 2  # in place of the side that acts first
Sets = tuple[tuple[int, Any], ...]  # new values, by their place in a mode's state


class Homes(NamedTuple):
    """Where each side's state is kept: a gauge's name, or a place in the mode."""

    homes: tuple[tuple[tuple[int, str], str | int], ...]
    reserve: tuple[int, int]  # added to hit points, so that a fighter is out at health 0


def follow(roll: Roll, rule: Rule, values: tuple[Any, ...], side: int) -> Any:
    if isinstance(roll, RealDice):
        return rule.throw(roll, values, (roll.name(side), roll.name(1 - side)))
    return roll._take(_fork(rule, values))  # type: ignore[attr-defined]


@lru_cache(maxsize=16384)
def _fork(rule: Rule, values: tuple[Any, ...]) -> Branches:
    odds, dice = rule.odds(values)
    return tuple((result, chance, dice) for result, chance in odds.items())


@lru_cache(maxsize=16384)
def condition_of(rule: Rule, values: tuple[Any, ...]) -> Condition:
    return Condition(next(iter(rule.odds(values)[0])))


def who_is_first(roll: Roll, rolls: tuple[tuple[Rule, Any], ...], together: bool) -> int:
    for at in range(2):
        a, b = follow(roll, *rolls[at], A), follow(roll, *rolls[2 + at], B)
        if a != b:
            return A if a > b else B
    if together:
        return TOGETHER
    roll.say("A tie: a coin decides")
    return roll.dice(1, 2) - 1


def applied(
    changes: Sequence[Change], where: Homes, sides: dict[str, int], effect: Effect
) -> tuple[Sets, Effect]:
    """The changes to the mode, and the effect with those to gauges added."""
    if not changes:
        return (), effect
    homes, sets = dict(where.homes), []
    adds, resets = list(effect.changes), list(effect.resets)
    for owner, name, is_added, amount in changes:
        side = sides[owner]
        home = homes[side, name]
        if isinstance(home, int):
            sets.append((home, amount))
        elif is_added:
            adds.append((home, amount))
        elif name == HP:
            damage = effect.damage * (side != effect.by)
            resets.append((home, amount + where.reserve[side] - damage))
        else:
            resets.append((home, amount))
    return tuple(sets), effect._replace(changes=tuple(adds), resets=tuple(resets))


@lru_cache(maxsize=16384)
def attack_branches(
    rule: Rule, values: tuple[Any, ...], side: int, counted: bool, where: Homes
) -> Branches:
    odds, dice = rule.odds(values)
    return _gathered(
        [((made,), chance, dice) for made, chance in odds.items()], side, counted, where
    )


def judged_attack(
    roll: Roll, rule: Rule, values: tuple[Any, ...], side: int, judge: Judge
) -> tuple[Attack, Any]:
    """An attack as house rules leave it, and what they remember of it."""
    remembered = None

    def ruling(outcome: Outcome, damage: int) -> tuple[Outcome, int]:
        nonlocal remembered
        outcome, damage, remembered = judge(roll, outcome, damage)
        return outcome, damage

    made = rule.after_ruling(follow(roll, rule, values, side), roll, ruling)
    return made, remembered


@lru_cache(maxsize=1024)
def judged_branches(judged: Spread, side: int, counted: bool, where: Homes) -> Branches:
    return _gathered(judged.branches, side, counted, where)


def _gathered(attacks: Iterable[Branch], side: int, counted: bool, where: Homes) -> Branches:
    """An attack's results, with those that leave the mode alike gathered in one spread."""
    sides = {ME: side, combat.TARGET: 1 - side}
    alike: dict[tuple[Any, ...], list[Branch]] = {}
    made: Attack
    for (made, *more), chance, dice in attacks:
        effect = Effect(side, made.outcome if counted else None, made.damage)
        sets, effect = applied(made.changes, where, sides, effect)
        alike.setdefault((sets, made.follow_up, *more), []).append((effect, chance, dice))
    fork = []
    for (sets, follow_up, *more), effects in alike.items():
        total = sum(chance for _, chance, _ in effects)
        dice = sum(chance * own for _, chance, own in effects) / total
        spread = Spread(tuple((effect, chance / total, 0) for effect, chance, _ in effects))
        fork.append(((sets, follow_up, spread, *more), total, dice))
    return tuple(fork)


@lru_cache(maxsize=16384)
def changes_own(rule: Rule, values: tuple[Any, ...]) -> bool:
    return any(change.owner == ME for made in rule.odds(values)[0] for change in made.changes)
