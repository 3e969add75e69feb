"""Calling house rules on one hit, and what a duel must track for them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, cast

from sim.engine.duel.branches import branches
from sim.engine.game import HEALTH, A, B, Game, Outcome, hit
from sim.engine.roll import Roll
from sim.errors import blame
from sim.systems.base import Fighter
from sim.systems.keys.model import Keys
from sim.systems.plugins.house import Blow, Changes, HouseRule

Marks = tuple[frozenset[str], frozenset[str]]  # on each side


class Rebuilt:
    """The duel as it is after each set of changes to the fighters."""

    def __init__(
        self,
        build: Callable[..., Game],
        fighters: tuple[Fighter, Fighter],
        rules: Keys,
        matchup: Keys,
        game: Game,
    ) -> None:
        self.build, self.rules, self.matchup = build, rules, matchup
        self.made: dict[Changes, tuple[Game, tuple[Fighter, ...]]] = {(): (game, fighters)}
        self.gauges = {gauge.name: gauge for gauge in game.gauges()}
        self.explored = self.grown = False
        self.fitted: set[Changes] = {()}  # whose thresholds the gauges have
        self.watched: set[tuple[int, int]] = set()  # on whose hits a rule reads whose hit points
        self.learnt: set[Any] = set()  # the hits that have been tried at every value of those

    def refine(self, name: str, thresholds: Iterable[int]) -> bool:
        """Give a gauge these thresholds too. Returns whether any is new."""
        gauge = self.gauges[name]
        if new := set(thresholds) - set(gauge.thresholds):
            self.gauges[name] = gauge._replace(thresholds=tuple(sorted({*gauge.thresholds, *new})))
            self.grown = True
        return bool(new)

    def after(self, changes: Changes) -> tuple[Game, tuple[Fighter, ...]]:
        if changes not in self.made:
            first, unchanged = self.made[()]
            fighters = tuple(
                fighter.model_copy(
                    update={name: value for who, name, value in changes if who == side}
                )
                for side, fighter in enumerate(unchanged)
            )
            game = self.build(*fighters, self.rules, self.matchup)._for_house_rules(first)
            starts = {gauge.name: gauge.start for gauge in first.gauges()}
            if any(
                gauge.name not in starts
                or (gauge.name in HEALTH and gauge.start != starts[gauge.name])
                for gauge in game.gauges()
            ):
                raise ValueError("a blow cannot change a fighter's full health, or add a gauge")
            self.made[changes] = game, fighters
        return self.made[changes]


class Unwatched(BaseException):
    """A rule has read hit points that it was not given."""


class Judge(NamedTuple):
    """The house rules, with all that they can see besides a hit."""

    active: tuple[tuple[HouseRule, Any], ...]
    rebuilt: Rebuilt
    changes: Changes
    marks: Marks
    by: int
    hit_points: tuple[float | None, ...]

    def hit_points_of(self, side: int) -> float:
        if (found := self.hit_points[side]) is None:
            raise Unwatched(self.by, side)
        return found

    def learn(self, outcome: Outcome, units: int) -> None:
        """Find the hit points at which this hit is judged differently."""
        rebuilt, (a, b) = self.rebuilt, self.hit_points
        blind = self._replace(hit_points=(a is None, b is None)), outcome, units
        if (a is None and b is None) or blind in rebuilt.learnt:
            return
        rebuilt.learnt.add(blind)
        game = rebuilt.made[self.changes][0]
        for side in (side for side in (A, B) if self.hit_points[side] is not None):
            gauge = rebuilt.gauges[HEALTH[side]]
            healths = range(gauge.floor + 1, gauge.ceiling + 1)
            if a is not None and b is not None:  # too many pairs to try
                rebuilt.refine(gauge.name, healths[:-1])
                continue
            verdicts = []
            for health in healths:
                points = hit_points(game, side, health)
                judge = self._replace(hit_points=(points, None) if side == A else (None, points))
                verdicts.append(branches(judge.verdict, outcome, units))
            pairs = zip(healths, verdicts, verdicts[1:], strict=False)
            rebuilt.refine(gauge.name, [health for health, own, above in pairs if own != above])

    def __call__(self, roll: Roll, outcome: Outcome, units: int) -> tuple[Outcome, int, Any]:
        if not self.rebuilt.explored:
            self.learn(outcome, units)
        return self.verdict(roll, outcome, units)

    def verdict(
        self, roll: Roll, outcome: Outcome, units: int
    ) -> tuple[Outcome, int, tuple[Changes, Marks]]:
        game, fighters = self.rebuilt.made[self.changes]
        scale, marks, by = game.scale, self.marks, self.by
        damage, critical = units if scale == 1 else units / scale, outcome == Outcome.CRITICAL
        seen = (fighters[by], fighters[1 - by], marks[1 - by], by, self.changes)
        blow = Blow(damage, critical, *seen, _hit_points=self.hit_points_of)
        for house, value in self.active:
            blow = blow if blow._cancelled else house.rule(roll, blow, value)
            if not isinstance(blow, Blow):
                raise blame(house.rule, "must return the blow, changed or not.")
            if abs(blow.damage * scale - round(blow.damage * scale)) > 1e-6:
                raise blame(house.rule, f"deals {blow.damage:g} damage. Round it, as with //.")
        after = blow._changes, (marks[A], blow.marks) if by == A else (blow.marks, marks[B])
        if blow._cancelled:
            return Outcome.DEFLECTED, 0, after
        if blow.damage == damage:
            return outcome, units, after
        roll.say("  house rule: {:g} damage becomes {:g}", damage, max(blow.damage, 0))
        dealt = hit(by, round(blow.damage * scale), critical)
        return cast(Outcome, dealt.outcome), dealt.damage, after


def hit_points(game: Game, side: int, health: int) -> float:
    health -= game.reserve[side]
    return health if game.scale == 1 else health / game.scale
