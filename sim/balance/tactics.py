"""The priorities and the targeting that serve a side best."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import zip_longest
from math import hypot
from typing import Any, Unpack

import numpy as np
import pandas as pd

from sim import progress
from sim.balance import search
from sim.balance.choices import Choice, Option, Priorities, choices, first, without
from sim.balance.figures import PLACE, tables_of
from sim.balance.search import Search
from sim.balance.solver import How, Solver, method
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.scenario.scenario import Source
from sim.stats import noise
from sim.stats.groups import cost
from sim.stats.intervals import Estimate, difference
from sim.stats.measures import Measures
from sim.stats.rows import frame, joined_notes

WINS, KEPT, HARM = AIMS = ("wins", "hit points kept", "harm done")
_SURE = 0.98  # past this share of wins or of losses, what is left to play for is the cost
_MOST_DUELS = 16_000  # for the last few rivals; the winner is confirmed on twice as many
_MOST_MOVES = 12


def tactics(
    scenario: Source,
    side: str | None = None,
    *,
    where: Mapping[str, Any] | None = None,
    **how: Unpack[How],
) -> pd.DataFrame:
    """For each cell, each fighter's best `priorities` and each side's best `targeting`.

    Each side, or only `side`, is fitted against the other as it is written. A row's `gain` is on
    top of its side's rows above it, and is 0 unless fresh dice confirm it. `where` keeps only some
    cells. The other keywords are those of `sim.run`.
    """
    return searched(Solver(scenario, how), side, where or {})


def searched(solver: Solver, side: str | None, where: Mapping[str, Any]) -> pd.DataFrame:
    if side not in (None, "a", "b"):
        raise solver.error("side", f'"{side}" is not a side. Write a or b.')
    sides = (0, 1) if side is None else ("ab".index(side),)
    plans = [(cell, choices(cell, own)) for cell in solver.cells(where) for own in sides]
    climbs = [climb for own in fitted(solver, plans, solver.asked_duels) for climb in own]
    if not climbs:
        fix = "nobody has a choice to make. Give a fighter priorities, or a side several foes."
        raise solver.error("", fix)
    cells = [climb.cell for climb in climbs]
    values = pd.DataFrame([climb.row() for climb in climbs]).to_dict("list")
    values["notes"] = joined_notes([cell.notes for cell in cells])
    return frame(cells, solver.plan.columns, values).drop(columns="_weight")  # type: ignore[arg-type]


@dataclass
class Climb:
    """One choice in one cell, improved a move at a time."""

    cell: Cell  # before it
    choice: Choice
    runner: Runner
    aim: str = WINS
    best: Option = ()
    before: float = np.nan
    gain: tuple[float, ...] = (0.0, 0.0, 0.0)
    # For each option that has been the best: the actions never worth taking, and always.
    verdicts: dict[Option, tuple[list[str], list[str]]] = field(default_factory=dict)
    _made: dict[Option, Cell] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.best = self.was = self.choice.of(self.cell)
        self._made[self.was] = self.cell

    def at(self, option: Option) -> Cell:
        if option not in self._made:
            self._made[option] = self.choice.made(self.cell, option)
        return self._made[option]

    def judge(self, used: set[str], worse: set[Option]) -> None:
        """`worse` holds the options that are surely worse than the best."""
        known = self.choice.known if isinstance(self.choice, Priorities) else ()
        eager = {action: first(self.best, action) not in worse for action in known}
        self.verdicts[self.best] = (
            [action for action in known if action not in used and not eager[action]],
            [action for action in known if eager[action] and without(self.best, action) in worse],
        )

    def tidy(self) -> None:
        """A new list is without what is never worth taking."""
        if self.best != self.was and (verdicts := self.verdicts.get(self.best)):
            short = reduce(without, verdicts[0], self.best)
            if self.choice.of(self.at(short)) == short:
                self.best, self.verdicts[short] = short, verdicts

    def row(self) -> dict[str, Any]:
        choice, side = self.choice, self.choice.side
        is_list = isinstance(choice, Priorities)
        never, always = self.verdicts.get(self.best, ([], []))
        return {
            "side": "ab"[side],
            "fighter": choice.fighter
            if isinstance(choice, Priorities)
            else self.cell.labels[1 + side],
            "priorities": list(self.best) if is_list else None,
            "targeting": None if is_list else ", ".join(self.best),
            "aim": self.aim,
            "before": self.before,
            **dict(zip(("gain", "gain_low", "gain_high"), self.gain, strict=True)),
            "never": never,
            "always": always,
            "method": method(self.runner),
        }


def fitted(
    solver: Solver, plans: Sequence[tuple[Cell, list[Choice]]], duels: int
) -> list[list[Climb]]:
    """Each cell's choices are made one after another, each given those before it."""
    done: list[list[Climb]] = [[] for _ in plans]
    runner = solver.runner(cell for cell, own in plans if own)
    for turn in zip_longest(*(own for _, own in plans)):
        climbs = []
        for (cell, _), choice, own in zip(plans, turn, done, strict=True):
            if choice:
                own.append(Climb(own[-1].at(own[-1].best) if own else cell, choice, runner))
                climbs.append(own[-1])
        most, rising = max(duels, _MOST_DUELS), climbs
        for _ in range(_MOST_MOVES):
            rising = rising and _moved(solver, rising, runner, duels, most)
        for climb in climbs:
            climb.tidy()
        _confirm(climbs, runner if runner.exact else solver.fresh(2 * most))
    return done


def _merits(runner: Runner, climbs: Sequence[Climb], cells: Sequence[Cell]) -> dict[str, Estimate]:
    """How well each climb's side does in its cell, by each aim, from 0 to 1."""
    found = Measures(runner.tallies(cell.game for cell in cells))
    is_a = np.array([climb.choice.side == 0 for climb in climbs])
    a, b = (np.array(cost(cells, found, side)) for side in range(2))
    return {
        WINS: Estimate(*np.where(is_a, found.score(0), found.score(1))),
        KEPT: Estimate(*(1 - np.where(is_a, a, b))[[0, 2, 1]]),
        HARM: Estimate(*np.where(is_a, b, a)),
    }


def _moved(
    solver: Solver, climbs: list[Climb], runner: Runner, duels: int, most: int
) -> list[Climb]:
    """Try every move from each one's best, and return those that found a better."""
    look, cells = runner if runner.exact else solver.fresh(duels), [c.at(c.best) for c in climbs]
    merits, actions = _merits(look, climbs, cells), _used(solver, look, climbs, cells)
    options = []
    for place, (climb, used) in enumerate(zip(climbs, actions, strict=True)):
        progress.still("listing the tactics to try")
        wins = merits[WINS].value[place]
        aim = KEPT if wins >= _SURE else HARM if wins <= 1 - _SURE else WINS
        climb.aim = WINS if np.isnan(merits[aim].value[place]) else aim
        near = dict.fromkeys([climb.best, *climb.choice.others(climb.best, used)])
        # A rulebook's own line may overrule a list, and then it would be no use to paste.
        options.append([one for one in near if climb.choice.of(climb.at(one)) == one])

    def read(runner: Runner, asked: Sequence[tuple[int, int]]) -> Estimate:
        own = [climbs[n] for n, _ in asked]
        found = _merits(runner, own, [climbs[n].at(options[n][point]) for n, point in asked])
        return Estimate(
            *np.choose([AIMS.index(c.aim) for c in own], list(map(np.array, found.values())))
        )

    contests = [Contest(len(own)) for own in options]
    search.run(contests, read, solver, runner, duels, most)
    for climb, contest, own, used in zip(climbs, contests, options, actions, strict=True):
        climb.judge(used, {own[point] for point in contest.beaten})
        climb.best = own[contest.winner]
    return [climb for climb, contest in zip(climbs, contests, strict=True) if contest.winner]


def _used(solver: Solver, runner: Runner, climbs: list[Climb], cells: list[Cell]) -> list[set[str]]:
    """The actions that each climb's fighter takes at all."""
    rows = tables_of(cells, solver.plan.columns, runner, "")("actions")
    taken = rows[rows["uses"] > 0].groupby([PLACE, "side", "fighter"])["name"].agg(set).to_dict()
    return [
        taken.get((place, "ab"[climb.choice.side], getattr(climb.choice, "fighter", "")), set())
        for place, climb in enumerate(climbs)
    ]


def _confirm(climbs: list[Climb], runner: Runner) -> None:
    """On dice that the search never saw: the best of many tries is always flattered by its own."""
    if not (moved := [climb for climb in climbs if climb.best != climb.was]):
        return
    before = _merits(runner, moved, [climb.cell for climb in moved])
    after = _merits(runner, moved, [climb.at(climb.best) for climb in moved])
    gains = {aim: difference(after[aim], before[aim], np.array(False))[0] for aim in AIMS}
    for place, climb in enumerate(moved):
        sure = {aim: noise.sure_ends(gains[aim])[0][place] > noise.ROUNDING for aim in AIMS}
        if sure[WINS] and gains[WINS].value[place] > 1 - _SURE:
            climb.aim = WINS
        if sure[climb.aim]:
            climb.before = float(before[climb.aim].value[place])
            climb.gain = tuple(float(end[place]) for end in gains[climb.aim])
        else:
            climb.best = climb.was


class Contest(Search):
    """The highest of some figures from 0 to 1. Point 0 holds the place until it is beaten."""

    def __init__(self, count: int) -> None:
        super().__init__(0, goal=1, keep=0)
        self.wanted = list(range(count))
        self.beaten: set[int] = set()  # surely lower than point 0

    def _lead(self, point: int, among: int) -> int:
        one, holder = self.seen[point], self.seen[0]
        return noise.sign(one.value - holder.value, hypot(one.margin, holder.margin), among)

    @property
    def winner(self) -> int:
        return self.best if self._lead(self.best, among=1) > 0 else 0

    def narrow(self) -> None:
        self.beaten |= {point for point in self.seen if self._lead(point, noise.UNCOUNTED) < 0}
        self.wanted = []

    def sharpen(self) -> None:
        """Only the best third of the rivals go on, and none once the holder is clearly behind."""
        rivals = sorted(self.rivals, key=self._miss)
        if 0 in rivals and len(rivals) > 1:
            rivals.remove(0)
            self.wanted = [0, *rivals[: max(len(rivals) // 3, 2)]]
            self.seen = {point: self.seen[point] for point in self.wanted}
