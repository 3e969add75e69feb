"""A side's score at any hit points: a race knows the chance of every total of damage."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from sim.engine.duel.fixed_order import FixedOrder, Health
from sim.engine.duel.race import Race, follow
from sim.engine.duel.walk import order_of
from sim.engine.duel.wounds import DOWN, STANDING, TooWide
from sim.engine.game import Game

_MOST_CHANCES = 1 << 20


class AnyHealth:
    """It supposes that hit points only put off the side's fall. `holds` says whether they do."""

    def __init__(self, order: FixedOrder, side: int, scale: int, max_rounds: int) -> None:
        self.order, self.side, self.scale, self.max_rounds = order, side, scale, max_rounds
        self.reach = 0  # the damage up to which the side's wounds are worked out

    def score(self, more: int) -> tuple[float, float]:
        """With so many more hit points; and the share of stalemates. Raises TooWide."""
        down = self.order.health[self.side].down + more * self.scale
        if down > self.reach or not self.reach:
            race = self._race(max(down, 1) * 2)
            race.follow(_MOST_CHANCES)
            self._read(race)
        wins, stalemate = self.ends.dot(self.taken < down).tolist()
        return wins + stalemate / 2, stalemate

    def _race(self, reach: int) -> Race:
        health = list(self.order.health)
        health[self.side] = Health(reach, reach, None)
        return Race(self.order._replace(health=(health[0], health[1])), self.max_rounds)

    def _read(self, race: Race) -> None:
        mine, theirs = race.wounds[self.side], race.wounds[1 - self.side].readings
        standing = mine.after[:, :, : mine.columns.standing]
        wins = np.einsum("so,soc->c", theirs[:, :, DOWN:].sum(axis=2) * race.openings, standing)
        stalemates = (theirs[-1, :, STANDING] * race.openings).dot(standing[-1])
        self.ends = np.array([wins, stalemates])  # by the damage that the side has taken then
        self.taken, self.reach = mine.columns.taken[: len(wins)], race.order.health[self.side].down

    def holds(self, game: Game, more: int) -> bool:
        """Whether `game`, in which the side really has so many more, is the duel supposed."""
        other, downs = order_of(game), [health.down for health in self.order.health]
        downs[self.side] += more * self.scale
        return bool(
            other
            and [h.down for h in other.health] == downs
            and _blows(other) == _blows(self.order)
        )


def prepare(sides: Mapping[AnyHealth, float]) -> None:
    """Follow those that are small together, each to at least so many times its hit points."""
    races = {}
    for one, times in sides.items():
        with suppress(TooWide):
            races[one] = one._race(one.order.health[one.side].down << int(times).bit_length())
    follow(list(races.values()), _MOST_CHANCES / 4)
    for one, race in races.items():
        if race.wounds:
            one._read(race)


def _blows(order: FixedOrder) -> tuple[Any, ...]:
    harms = [[(h.victim, h.chances, h.by_state) for h in row] for row in order.steps]
    return order.openings, order.width, order.loop, harms
