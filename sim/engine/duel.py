"""A duel between a rulebook's fighters, as a game that the engine can play."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from sim.engine.combat import Fight
from sim.engine.game import (
    A,
    Ending,
    Game,
    Gauge,
    Gauges,
    LastWord,
    Step,
)
from sim.engine.referee import Mode, Referee, reserve_of
from sim.engine.roll import Roll
from sim.errors import RuleError


@dataclass(frozen=True)
class Duel(Game):
    fight: Fight
    count: int = 1
    bouts: int = 1
    # Makes the fight again, with `passive`, `told` or `like`. Workers have no use for it.
    remake: Callable[..., Fight] | None = field(default=None, compare=False)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Duel, (self.fight, self.count, self.bouts)

    @cached_property
    def _hash(self) -> int:
        return hash((self.fight, self.count, self.bouts))

    @property
    def scale(self) -> int:  # type: ignore[override]
        return self.fight.scale

    @property
    def has_death(self) -> bool:  # type: ignore[override]
        return self.fight.has_death

    @property
    def reserve(self) -> tuple[int, int]:  # type: ignore[override]
        return reserve_of(self.fight)

    @cached_property
    def _referee(self) -> Referee:
        return Referee(self.fight, self.count, self.bouts)

    def gauges(self) -> Sequence[Gauge]:
        return self._referee.gauges

    def start(self, roll: Roll) -> Mode:
        referee = self._referee
        return referee.begin_round(
            roll, Mode(A, A, referee.starts, 1, self.count, self.bouts), None
        )

    def over(self, mode: Mode, gauges: Gauges) -> Ending | None:
        return self._referee.over(mode, gauges)

    def step(self, roll: Roll, mode: Mode, gauges: Gauges) -> Step:
        return self._referee.step(roll, mode, gauges, None)

    def _ruled_step(self, roll: Roll, mode: Mode, gauges: Gauges, word: LastWord) -> Step:
        return self._referee.step(roll, mode, gauges, word)

    def _too_large(self, why: str) -> Exception:
        fix = (
            "Use fewer opponents, bouts or dice, or let the rules tell fewer values of hit points "
            "and state apart: hp <= 10 is quick, and hp % 7 is not."
        )
        return RuleError(f"a fight {why} {fix}")

    def _meets_a_new_foe(self, before: Mode, after: Mode) -> bool:
        return (before.foes, before.bouts) != (after.foes, after.bouts)

    def passive(self, side: int) -> Duel:
        return self._remade(passive=side)

    def _told(self) -> Duel:
        return self._remade(told=True)

    def _for_house_rules(self, like: Game | None) -> Duel:
        return self._remade(ruled=True, like=like.fight if isinstance(like, Duel) else None)

    def _remade(self, **how: Any) -> Duel:
        remake = self.remake
        assert remake
        return replace(self, fight=remake(**how), remake=lambda **more: remake(**(how | more)))

    def typical_turn(self, side: int) -> Mode:
        typical = tuple(
            state.typical[who != side] if state.typical else state.start
            for who, state in self._referee.kept
        )
        return Mode(1 - side, side, typical, 1, 1, 1)
