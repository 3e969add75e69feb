"""A plan and a runner together: a scenario that is checked and ready to run."""

from __future__ import annotations

from contextlib import closing
from dataclasses import dataclass
from typing import Any

from sim.engine.battle import NOT_EXACT
from sim.engine.duel import branches
from sim.engine.tally import Tally
from sim.errors import Problem, SimError, TooLargeError
from sim.runner.head_start import HeadStart
from sim.runner.runner import Runner
from sim.runner.work import Prepared
from sim.scenario.plan import Plan
from sim.scenario.problems import Problems
from sim.scenario.scenario import Scenario, Source, as_scenario
from sim.scenario.settings import Settings


@dataclass
class Study:
    scenario: Scenario
    plan: Plan
    runner: Runner

    @classmethod
    def of(
        cls,
        source: Source,
        *,
        exact: bool = False,
        duels: int | None = None,
        precision: float | None = None,
        seed: int | None = None,
        jobs: int | None = None,
        cluster: str | None = None,
        allow_plugins: bool = False,
        quiet: bool = False,
        at_once: bool = False,
    ) -> Study:
        """Check a scenario and get ready to run it. The arguments outrank the file's keys.

        `at_once` fights its cells too, a large sweep's as soon as they are compiled.
        """
        given: dict[str, Any] = {"duels": duels, "precision": precision, "seed": seed}
        given = {name: value for name, value in given.items() if value is not None}
        problems = Problems("")
        problems.validate(Settings, given, ())
        if duels is not None and precision is not None:
            problems.add(("precision",), "takes the place of duels. Give only one of them.")
        problems.raise_any()
        if jobs is not None and (jobs == 0 or not -1 <= jobs <= 1024):
            raise SimError(Problem(f"{jobs} is not a number of workers. Give 1 to 1,024.", "jobs"))
        if duels is not None or precision is not None:
            given = {"duels": None, "precision": None} | given
        scenario = as_scenario(source, allow_plugins).vary(given)
        branches.forget()
        with closing(HeadStart(jobs if at_once and not (exact or cluster) else 1)) as head_start:
            plan = scenario._plan(quiet, head_start.add)
            settings = plan.settings
            runner = Runner(
                settings.max_rounds,
                exact or (settings.exact and duels is None and precision is None),
                settings.duels,
                settings.precision,
                settings.seed,
                jobs,
                cluster,
                plan.has_plugins,
                file=plan.file,
            )
            study = cls(scenario, plan, runner)
            if at_once:
                runner.head_start = head_start
                study.tallies()
                runner.head_start = None
        return study

    def tallies(self) -> list[Tally]:
        if self.runner.exact and not self.runner.done:
            self._refuse_the_unsolvable()
        return self.runner.tallies(cell.game for cell in self.plan.cells)

    def _refuse_the_unsolvable(self) -> None:
        """Look at a spread of cells first, so that nobody waits only to be refused."""
        cells, runner = self.plan.cells, self.runner
        battles = [cell for cell in cells if cell.is_group_fight]
        if battles:
            where = ", ".join(map(str, battles[0].labels))
            raise TooLargeError(Problem(NOT_EXACT, where, self.plan.file))
        for cell in cells[:: -(len(cells) // 16 + 1)]:
            try:
                Prepared(cell.game, runner.max_rounds, runner.foreign).check_solvable()
            except TooLargeError as fault:
                where = ", ".join(map(str, cell.labels))
                why = fault.problems[0].message
                raise TooLargeError(Problem(why, where, self.plan.file)) from None
