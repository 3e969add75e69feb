"""A duel in which one side does no harm, for measuring how long it lasts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sim.engine.game import Ending, Game, Gauge, Gauges, Step
from sim.engine.roll import Roll


def passive(game: Game, side: int) -> Game:
    return game.passive(side) or _Harmless(game, side)


@dataclass(frozen=True)
class _Harmless(Game):
    game: Game
    side: int

    def gauges(self) -> Sequence[Gauge]:
        return self.game.gauges()

    def start(self, roll: Roll) -> Any:
        return self.game.start(roll)

    def over(self, mode: Any, gauges: Gauges) -> Ending | None:
        return self.game.over(mode, gauges)

    def step(self, roll: Roll, mode: Any, gauges: Gauges) -> Step:
        step = self.game.step(roll, mode, gauges)
        effect = roll._reveal(step.effect)
        return step._replace(effect=effect._replace(damage=0) if effect.by == self.side else effect)
