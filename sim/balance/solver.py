"""Choosing between the exact solver and sampling, and handing out dice that are not yet thrown."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from itertools import count
from math import ceil
from typing import Any, TypedDict

from sim.errors import Problem, SimError
from sim.runner.runner import Runner
from sim.runner.study import Study
from sim.scenario.cells import Cell, Expansion
from sim.scenario.matchups import Matchups
from sim.scenario.problems import Problems
from sim.scenario.scenario import Source
from sim.scenario.sweep import Axis
from sim.scenario.variants import Variant
from sim.stats.intervals import Z
from sim.stats.selection import NoMatch, conditions, labels_of, matching

FEWEST_DUELS = 1000  # below this, an interval that rests on the duels' own scatter can be far off


class How(TypedDict, total=False):
    """The keywords of `sim.run`, which every balance tool takes."""

    exact: bool
    duels: int | None
    precision: float | None
    seed: int | None
    jobs: int | None
    cluster: str | None
    allow_plugins: bool


class Solver:
    """A scenario, and the runners that a tool uses on it."""

    def __init__(self, source: Source, how: How, quiet: bool = False) -> None:
        study = Study.of(source, quiet=quiet, **how)
        self.study, self.scenario, self.plan = study, study.scenario, study.plan
        self.exact = replace(study.runner, exact=True)
        self.sampled = replace(study.runner, exact=False)
        self._forced: Runner | None = None
        if study.runner.exact:
            self._forced = self.exact
        elif how.get("duels") or how.get("precision"):
            self._forced = self.sampled
        precision = study.runner.precision
        self.duels = ceil((Z / 2 / precision) ** 2) if precision else study.runner.duels
        asked = precision or "duels" in self.scenario._data
        # For the tools that try many group fights, the usual 10,000 of each would be slow.
        self.asked_duels = max(self.duels if asked else 0, FEWEST_DUELS)
        self._streams = count(1)
        self.glance = self.fresh(2)  # shows a table's rows and columns at little cost
        self._cheap: dict[object, bool] = {}

    def runner(self, cells: Iterable[Cell]) -> Runner:
        """The way that was asked for; else the exact solver, if it is cheap for all of these."""
        return self._forced or (self.exact if all(map(self._is_cheap, cells)) else self.sampled)

    def _is_cheap(self, cell: Cell) -> bool:
        if cell.game not in self._cheap:
            self._cheap[cell.game] = self.exact.is_cheap([cell.game])
        return self._cheap[cell.game]

    def cells(self, where: Mapping[str, Any]) -> list[Cell]:
        cells = self.plan.cells
        try:
            places = matching(labels_of(cells, self.plan.columns), conditions(where))
        except NoMatch as fault:
            raise self.error("where", str(fault)) from None
        return [cells[place] for place in places]

    def fresh(self, duels: int) -> Runner:
        """A sampler whose dice owe nothing to any earlier run."""
        return replace(self.sampled, duels=duels, precision=None, stream=next(self._streams))

    def expand(
        self, variant: Variant, axes: list[Axis], matchups: list[Matchups] | None = None
    ) -> list[Cell]:
        """The cells of a trial, without reading the scenario again. Raises SimError."""
        problems, fighters = Problems(""), copy(variant.fighters)
        fighters.problems = problems
        trial, tables = replace(variant, fighters=fighters), matchups or self.plan.matchups
        cells = Expansion(self.plan.system, [trial], tables, axes, problems).cells()
        problems.raise_any()
        return cells

    def error(self, key: str, message: str) -> SimError:
        """A mistake in a tool's own argument."""
        return SimError(Problem(message, key, self.plan.file))


def method(runner: Runner) -> str:
    return "exact" if runner.exact else "sampled"
