"""Weighted sums and differences over cells, with intervals that count shared duels once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sim.engine.game import Game
from sim.engine.tally import Array
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.stats.intervals import Estimate, around
from sim.stats.measures import Measures

Sum = dict[Game, float]  # a factor for the figure of each distinct duel
Figure = Callable[[Measures], Estimate]


def mean(cells: Sequence[Cell]) -> Sum:
    """The average over these cells, by their weights."""
    total = sum(cell.weight for cell in cells)
    return combined(*(({cell.game: 1.0}, cell.weight / total) for cell in cells))


def combined(*parts: tuple[Sum, float]) -> Sum:
    found: Sum = {}
    for terms, scale in parts:
        for game, factor in terms.items():
            found[game] = found.get(game, 0) + scale * factor
    return {game: factor for game, factor in found.items() if abs(factor) > 1e-14}


def less(one: Sum, other: Sum) -> Sum:
    return combined((one, 1), (other, -1))


@dataclass
class Meter:
    """Measures sums of one figure. The runner remembers its duels, so all of them agree."""

    runner: Runner
    figure: Figure

    def __call__(self, sums: Sequence[Sum]) -> Estimate:
        row, factor, found, place = self._terms(sums)
        value, low, high = (part[place] for part in self.figure(found))
        variance = np.bincount(row, (factor * (high - low) / 2) ** 2, len(sums))
        return around(np.bincount(row, factor * value, len(sums)).astype(float), np.sqrt(variance))

    def round_limited(self, sums: Sequence[Sum]) -> Array:
        """Whether many of the duels in any cell of each sum are stalemates."""
        row, _, found, place = self._terms(sums)
        return np.bincount(row, found.round_limited()[place], len(sums)) > 0

    def _terms(self, sums: Sequence[Sum]) -> tuple[Array, Array, Measures, Array]:
        games: dict[Game, int] = {}
        place = [games.setdefault(game, len(games)) for terms in sums for game in terms]
        row = np.repeat(np.arange(len(sums)), [len(terms) for terms in sums])
        factor = np.array([factor for terms in sums for factor in terms.values()], float)
        return row, factor, Measures(self.runner.tallies(games)), np.array(place, np.intp)


def score(side: int) -> Figure:
    """Wins with a draw as half of one: armor that turns defeat into a stalemate counts."""
    return lambda found: found.score(side)
