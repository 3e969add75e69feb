"""A duel of any system, with house rules called on its hits."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast

from sim.engine.branches import blame
from sim.engine.game import HEALTH, B, Ending, Game, Gauge, Gauges, Outcome, Step, hit
from sim.engine.roll import Roll
from sim.engine.tables import Tables
from sim.systems.base import Fighter
from sim.systems.house import Blow, Changes, HouseRule
from sim.systems.keys import Keys


class Kits:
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
        self.gauges: dict[str, Gauge] | None = None
        self.exploring = False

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


class _Finer(BaseException):
    """A rule has turned out to need more of a gauge's thresholds."""


class _Mode(NamedTuple):
    inner: Any
    changes: Changes = ()
    marks: tuple[frozenset[str], frozenset[str]] = (frozenset(), frozenset())


@dataclass(frozen=True)
class HouseRuled(Game):
    active: tuple[tuple[HouseRule, Any], ...]
    numbers: str
    kits: Kits = field(compare=False)

    @property
    def plain(self) -> Game:
        return self.kits.after(())[0]

    @property
    def scale(self) -> int:  # type: ignore[override]
        return self.plain.scale

    @property
    def has_death(self) -> bool:  # type: ignore[override]
        return self.plain.has_death

    def gauges(self) -> Sequence[Gauge]:
        """With the thresholds that changed fighters need, and those of hit points that are read."""
        if self.kits.gauges is None:
            self.kits.gauges = {gauge.name: gauge for gauge in self.plain.gauges()}
            self.kits.exploring = True
        while self.kits.exploring:
            self.kits.exploring = False
            try:
                Tables(self)
            except _Finer:
                self.kits.exploring = True
        return list(self.kits.gauges.values())

    def _needs(self, name: str, thresholds: Iterable[int]) -> None:
        gauges = self.kits.gauges
        assert gauges
        if not set(thresholds) <= set(known := gauges[name].thresholds):
            gauges[name] = gauges[name]._replace(thresholds=tuple(sorted({*known, *thresholds})))
            raise _Finer

    def _game(self, changes: Changes) -> tuple[Game, tuple[Fighter, ...]]:
        game, fighters = self.kits.after(changes)
        for gauge in game.gauges() if changes else ():
            self._needs(gauge.name, gauge.thresholds)
        return game, fighters

    @property
    def reserve(self) -> tuple[int, int]:  # type: ignore[override]
        return self.plain.reserve

    def _told(self) -> Game:
        told = self._remade(lambda game: game._told())
        told.kits.gauges = {gauge.name: gauge for gauge in self.gauges()}
        return told

    def _remade(self, change: Callable[[Game], Any], mark: str = "") -> HouseRuled:
        kits = self.kits
        fighters: Any = kits.after(())[1]
        build = lambda *cell: change(kits.build(*cell))  # noqa: E731
        remade = Kits(build, fighters, kits.rules, kits.matchup, change(self.plain))
        return HouseRuled(self.active, self.numbers + mark, remade)

    def start(self, roll: Roll) -> _Mode:
        return _Mode(self.plain.start(roll))

    def over(self, mode: _Mode, gauges: Gauges) -> Ending | None:
        return self._game(mode.changes)[0].over(mode.inner, gauges)

    def passive(self, side: int) -> Game | None:
        if self.plain.passive(side) is None:
            return None
        return self._remade(lambda game: game.passive(side), str(side))

    def typical_turn(self, side: int) -> _Mode | None:
        inner = self.plain.typical_turn(side)
        return None if inner is None else _Mode(inner)

    def step(self, roll: Roll, mode: _Mode, gauges: Gauges) -> Step:
        game, fighters = self._game(mode.changes)
        changes, marks, scale = mode.changes, list(mode.marks), game.scale

        def hit_points(side: int) -> float:
            gauge = next(one for one in game.gauges() if one.name == HEALTH[side])
            self._needs(gauge.name, range(gauge.floor, gauge.ceiling))
            health = gauges._value(gauge.name) - game.reserve[side]
            return health if scale == 1 else health / scale

        def ruling(by: int, outcome: Outcome, units: int) -> tuple[Outcome, int]:
            nonlocal changes
            damage, critical = units if scale == 1 else units / scale, outcome == Outcome.CRITICAL
            attacker, target = fighters[by], fighters[1 - by]
            blow = Blow(damage, critical, attacker, target, marks[1 - by], by, changes)
            blow = replace(blow, _hit_points=hit_points)
            for house, value in self.active:
                blow = blow if blow._cancelled else house.rule(roll, blow, value)
                if not isinstance(blow, Blow):
                    raise blame(house.rule, "must return the blow, changed or not.")
                if abs(blow.damage * scale - round(blow.damage * scale)) > 1e-6:
                    raise blame(house.rule, f"deals {blow.damage:g} damage. Round it, as with //.")
            changes, marks[1 - by] = blow._changes, blow.marks
            if blow._cancelled:
                return Outcome.DEFLECTED, 0
            if blow.damage == damage:
                return outcome, units
            roll.say("  house rule: {:g} damage becomes {:g}", damage, max(blow.damage, 0))
            dealt = hit(by, round(blow.damage * scale), critical)
            return cast(Outcome, dealt.outcome), dealt.damage

        inner, effect, ends_round = game._ruled_step(roll, mode.inner, gauges, ruling)
        if game._meets_a_new_foe(mode.inner, inner):
            # A fresh opponent has none of the last one's marks or losses.
            changes, marks[B] = tuple(change for change in changes if change[0] != B), frozenset()
        return Step(_Mode(inner, changes, (marks[0], marks[1])), effect, ends_round)
