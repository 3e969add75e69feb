"""Finding the point of a grid at which a figure is closest to its goal.

Nothing is assumed of the response: it may have steps, turn back, or be noisy.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import hypot, inf, isnan, nan
from typing import NamedTuple

from sim.balance.solver import FEWEST_DUELS, Solver
from sim.runner.runner import Runner
from sim.stats import noise
from sim.stats.intervals import Estimate

GOAL = -1  # asked for like a point, when the goal is itself a figure to be measured
REACHED, OUT_OF_RANGE, NO_EFFECT = "reached", "out of range", "no effect"
_SCAN = 16  # even steps across the range, before any narrowing
_GROWTH = 4
_TIE = 1e-12

Read = Callable[[Runner, Sequence[tuple[int, int]]], Estimate]  # at each (search, point)


class Reading(NamedTuple):
    value: float
    margin: float = 0


class Search:
    """One search among the points 0 to `last`. Of equally close points, `keep` wins."""

    def __init__(self, last: int, goal: float | None, keep: int | None = None) -> None:
        self.keep, self._measured_goal = keep, goal is None
        self.goal = Reading(nan if goal is None else goal)
        self.seen: dict[int, Reading] = {}
        scan = {round(last * step / _SCAN) for step in range(_SCAN + 1)}
        self.wanted = sorted(scan | ({keep} if keep is not None else set()))
        self.wanted += [GOAL] * self._measured_goal

    def _miss(self, point: int) -> float:
        distance = abs(self.seen[point].value - self.goal.value)
        return inf if isnan(distance) else distance

    def _ties(self, least: float) -> list[int]:
        return [point for point in sorted(self.seen) if self._miss(point) <= least + _TIE]

    @property
    def best(self) -> int:
        ties = self._ties(min(map(self._miss, self.seen)))
        return self.keep if self.keep in ties else ties[0]

    @property
    def rivals(self) -> list[int]:
        """The points that may be as close as the best, itself included."""
        best = self.best
        doubt = hypot(self.seen[best].margin, 2 * self.goal.margin)
        return [
            point
            for point, (_, margin) in sorted(self.seen.items())
            if point == best
            or self._miss(point) <= self._miss(best) + 1.5 * hypot(margin, doubt) + _TIE
        ]

    def _sides(self) -> list[tuple[int, int]]:
        """Each point that has a figure, and whether that is surely above or below the goal."""
        return [
            (point, _sign(reading, self.goal))
            for point, reading in sorted(self.seen.items())
            if not isnan(reading.value)
        ]

    @property
    def crossings(self) -> list[tuple[int, int]]:
        """The stretches in which the figure passes the goal."""
        clear = [pair for pair in self._sides() if pair[1]]
        return [(one[0], other[0]) for one, other in pairwise(clear) if one[1] != other[1]]

    @property
    def status(self) -> str:
        values = [reading.value for reading in self.seen.values() if not isnan(reading.value)]
        if len(self.seen) > 1 and values and max(values) - min(values) <= _TIE:
            # Sampled figures that are all 0 or all 1 may hide a slope, but no useful one.
            return NO_EFFECT
        sides = {side for _, side in self._sides()}
        return (
            REACHED
            if not isnan(self.goal.value) and (0 in sides or len(sides) > 1)
            else OUT_OF_RANGE
        )

    @property
    def monotonic(self) -> bool:
        """False if the figure surely both rises and falls among the points tried."""
        readings = [reading for _, reading in sorted(self.seen.items())]
        moves = {_sign(late, early) for at, late in enumerate(readings) for early in readings[:at]}
        return not {1, -1} <= moves

    def narrow(self) -> None:
        """Ask for the middle of each gap that holds the goal or is beside the closest points."""
        points, ties = sorted(self.seen), self._ties(self._miss(self.best))
        above = {point: self.seen[point].value - self.goal.value for point in points}
        # Two equal points may have a peak between them; three are taken for a plateau.
        inner = ties if len(ties) == 2 else ()
        self.wanted = [
            (low + high) // 2
            for low, high in pairwise(points)
            if high - low > 1
            and (above[low] * above[high] < 0 or high == ties[0] or low in (ties[-1], *inner))
        ]

    def sharpen(self) -> None:
        """Ask again for the points that the noise leaves in doubt."""
        rivals = self.rivals
        # Points with the very same figure are the same duel, or are all at 0 or 1.
        unsure = len({self.seen[point].value for point in rivals}) > 1
        unsure |= not self.crossings and self.status == REACHED
        if unsure and (self.status == REACHED or len(rivals) < _SCAN // 2):
            self.wanted = rivals + [GOAL] * self._measured_goal


def _sign(one: Reading, other: Reading) -> int:
    return noise.sign(one.value - other.value, hypot(one.margin, other.margin))


def run(
    searches: Sequence[Search],
    read: Read,
    solver: Solver,
    runner: Runner,
    duels: int,
    most_duels: int,
) -> None:
    """Carry the searches out in step, so that they share their runs and their workers."""
    duels = max(duels, FEWEST_DUELS)
    if not runner.exact:
        runner = solver.fresh(duels)
    while True:
        while asked := [(n, point) for n, one in enumerate(searches) for point in one.wanted]:
            found = read(runner, asked)
            for (n, point), value, low, high in zip(asked, *found, strict=True):
                margin = 0 if low == high else max(value - low, high - value)
                reading = Reading(float(value), float(margin))
                if point == GOAL:
                    searches[n].goal = reading
                else:
                    searches[n].seen[point] = reading
            for search in searches:
                search.narrow()
        if runner.exact or duels >= most_duels:
            return
        duels = min(duels * _GROWTH, most_duels)
        runner = solver.fresh(duels)
        for search in searches:
            search.sharpen()
