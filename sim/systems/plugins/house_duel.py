"""A duel of any system, with house rules called on its hits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sim.engine.duel.tables import Tables
from sim.engine.game import HEALTH, A, B, Ending, Game, Gauge, Gauges, Step
from sim.engine.roll import RealDice, Roll
from sim.systems.plugins.house import Changes, HouseRule
from sim.systems.plugins.house_judge import Judge, Marks, Rebuilt, Unwatched, hit_points


class _Finer(BaseException):
    """A rule has turned out to need more of a gauge's thresholds."""


class _Mode(NamedTuple):
    inner: Any
    changes: Changes = ()
    marks: Marks = (frozenset(), frozenset())


@dataclass(frozen=True)
class HouseRuled(Game):
    active: tuple[tuple[HouseRule, Any], ...]
    numbers: str
    rebuilt: Rebuilt = field(compare=False)

    @property
    def plain(self) -> Game:
        return self.rebuilt.after(())[0]

    @property
    def scale(self) -> int:  # type: ignore[override]
        return self.plain.scale

    @property
    def has_death(self) -> bool:  # type: ignore[override]
        return self.plain.has_death

    def gauges(self) -> Sequence[Gauge]:
        """With the thresholds that changed fighters need, and those of hit points that are read."""
        rebuilt = self.rebuilt
        while not rebuilt.explored:
            rebuilt.grown = False
            with suppress(_Finer):
                Tables(self, list(rebuilt.gauges.values()))
                rebuilt.explored = not rebuilt.grown
        return list(rebuilt.gauges.values())

    def _game(self, changes: Changes) -> Game:
        game = self.rebuilt.after(changes)[0]
        if changes not in self.rebuilt.fitted:
            self.rebuilt.fitted.add(changes)
            finer = [self.rebuilt.refine(gauge.name, gauge.thresholds) for gauge in game.gauges()]
            if any(finer):
                raise _Finer
        return game

    @property
    def reserve(self) -> tuple[int, int]:  # type: ignore[override]
        return self.plain.reserve

    def _told(self) -> Game:
        told = self._remade(lambda game: game._told())
        told.rebuilt.gauges = {gauge.name: gauge for gauge in self.gauges()}
        told.rebuilt.explored = True
        return told

    def _remade(self, change: Callable[[Game], Any], mark: str = "") -> HouseRuled:
        rebuilt = self.rebuilt
        fighters: Any = rebuilt.after(())[1]

        def build(*cell: Any) -> Game:
            return change(rebuilt.build(*cell))

        remade = Rebuilt(build, fighters, rebuilt.rules, rebuilt.matchup, change(self.plain))
        return HouseRuled(self.active, self.numbers + mark, remade)

    def start(self, roll: Roll) -> _Mode:
        return _Mode(self.plain.start(roll))

    def over(self, mode: _Mode, gauges: Gauges) -> Ending | None:
        return self._game(mode.changes).over(mode.inner, gauges)

    def passive(self, side: int) -> Game | None:
        if self.plain.passive(side) is None:
            return None
        return self._remade(lambda game: game.passive(side), str(side))

    def typical_turn(self, side: int) -> _Mode | None:
        inner = self.plain.typical_turn(side)
        return None if inner is None else _Mode(inner)

    def step(self, roll: Roll, mode: _Mode, gauges: Gauges) -> Step:
        game, (_, changes, marks) = self._game(mode.changes), mode
        is_real = isinstance(roll, RealDice)

        def judge(by: int) -> Any:
            seen = [is_real or (by, side) in self.rebuilt.watched for side in (A, B)]
            health = tuple(
                hit_points(game, side, gauges._value(HEALTH[side])) if seen[side] else None
                for side in (A, B)
            )
            return Judge(self.active, self.rebuilt, changes, marks, by, health)

        try:
            step, remembered = game._judged_step(roll, mode.inner, gauges, judge)
        except Unwatched as unwatched:
            self.rebuilt.watched.add(unwatched.args)
            raise _Finer from None
        return step._replace(mode=_Mode(step.mode, *(remembered or (changes, marks))))
