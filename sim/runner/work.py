"""What a worker does. It imports no pandas, so that it starts quickly."""

from __future__ import annotations

import atexit
import gc
import signal
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, reduce
from operator import add
from typing import TYPE_CHECKING, NamedTuple

from sim import limits
from sim.engine.battle import NOT_EXACT, Battle
from sim.engine.chunks import chunks
from sim.engine.duel import exact
from sim.engine.duel.fixed_order import from_tables
from sim.engine.duel.kernel import Kernel
from sim.engine.duel.moves import Moves
from sim.engine.duel.race import Entry, Race, follow, tallies
from sim.engine.duel.tables import Tables
from sim.engine.duel.walk import order_of
from sim.engine.duel.wounds import MOST_KEPT, TooWide
from sim.engine.game import Game
from sim.engine.identity import spawn_key
from sim.engine.tally import Tally
from sim.errors import TooLargeError, UnwieldyError

if TYPE_CHECKING:
    from sim.engine.arrays.kernel import ArrayKernel


class Task(NamedTuple):
    """One game, solved exactly or sampled."""

    game: Game
    max_rounds: int
    duels: int | None
    seed: int = 0
    stream: int = 0  # runs of the same game that must be independent differ in this
    foreign: bool = False  # it runs a user's code
    chunk: int | None = None  # if only one is wanted

    def chunks(self) -> range:
        if self.chunk is None:
            return range(chunks(self.duels or 1, weight_of(self.game)))
        return range(self.chunk, self.chunk + 1)


TOGETHER = 256  # tasks that go through each stage before the next
_SMALL = 40_000, 512  # chances of one side, and steps, in a race that is followed with others
_FEW_BRANCHES = 2000  # tables of so many take about as long as the array kernel needs to start
_DUELS_A_BRANCH = 20  # that the array kernel plays in the time of one more


def weight_of(game: Game) -> int:
    """How many duels one fight counts as, when a run is cut into chunks."""
    if not game.by_member:
        return 1
    return min(sum(len(group.members) for group in game._in_full().fight.groups), 16)


class Prepared:
    """A duel, made ready for the quickest way that can sample or solve it."""

    def __init__(
        self, game: Game, max_rounds: int, foreign: bool, budget: int = limits.BRANCHES
    ) -> None:
        if game.by_member:
            raise TooLargeError(NOT_EXACT)
        self.game, self.max_rounds, self.foreign, self.budget = game, max_rounds, foreign, budget
        self.race: Race | None = None
        if order := order_of(game) or from_tables(self.tables):
            with suppress(TooWide):
                self.race = Race(order, max_rounds)

    @cached_property
    def tables(self) -> Tables:
        if not self.foreign or isinstance(self.game, Battle):
            return Tables(self.game, budget=self.budget)
        from sim.engine.duel.guard import guarded_tables

        return guarded_tables(self.game)

    def kernel(self, duels: int) -> Kernel | Race:
        if self.race:
            with suppress(TooWide):
                # With more chances than this, the duels are quicker to play.
                self.race.follow(min(max(100_000, 10 * duels), MOST_KEPT))
                return self.race
        return Kernel(Moves(self.tables, self.max_rounds, duels))

    def work(self) -> float:
        """Roughly the multiplications that solving would take."""
        return self.race.work() if self.race else exact.work(self.tables, self.max_rounds)

    def check_solvable(self) -> None:
        if self.work() > limits.EXACT_WORK:
            raise TooLargeError(exact.refusal(self.tables))

    def solve(self) -> Tally:
        self.check_solvable()
        return self.race.solve() if self.race else exact.solve(self.tables, self.max_rounds)


def perform(tasks: Sequence[Task], run: str) -> list[Tally]:
    """`run` names the run, so that nothing built for one is used in the next."""
    done: list[Tally] = []
    for start in range(0, len(tasks), TOGETHER):
        some = tasks[start : start + TOGETHER]
        races = _small_races(some)
        keys = {game: spawn_key(game) for game in {task.game for task in some if task.duels}}
        seeds = [(task.seed, *keys.get(task.game, ()), task.stream) for task in some]
        each = list(zip(some, races, seeds, [task.chunks() for task in some], strict=True))
        entries = [Entry(r, t.duels, seed, c) for t, r, seed, own in each if r for c in own]
        raced = iter(tallies(entries))
        for task, race, seed, own in each:
            parts = (next(raced) if race else _alone(task, seed, chunk, run) for chunk in own)
            done.append(reduce(add, parts))
    return done


def _small_races(tasks: Sequence[Task]) -> list[Race | None]:
    races = {}
    for duel, order in {task[:3]: order_of(task.game) for task in tasks}.items():
        if order:
            with suppress(TooWide):
                races[duel] = Race(order, *duel[1:])
    follow(list(races.values()), *_SMALL)
    return [race if (race := races.get(task[:3])) and race.wounds else None for task in tasks]


def _alone(task: Task, seed: Sequence[int], chunk: int, run: str) -> Tally:
    game, max_rounds, duels, _, _, foreign, _ = task
    if duels is None:
        return Prepared(game, max_rounds, foreign).solve()
    found = _last.kernel(game, max_rounds, duels, foreign, run).sample(seed, duels, chunk)
    found.detail = found.detail if game.by_member else None
    return found


def _kernel(
    game: Game, max_rounds: int, duels: int, foreign: bool, run: str
) -> Kernel | Race | ArrayKernel:
    if not isinstance(game, Battle):
        return Prepared(game, max_rounds, foreign).kernel(duels)
    if not game.by_member:
        with suppress(UnwieldyError):
            budget = min(_FEW_BRANCHES + duels // _DUELS_A_BRANCH, limits.BRANCHES)
            return Prepared(game, max_rounds, foreign, budget).kernel(duels)
    from sim.engine.arrays.kernel import ArrayKernel

    return ArrayKernel(game.fight, max_rounds, weight_of(game))


class _Last(threading.local):
    """A game's chunks share one kernel, but threads do not."""

    def __init__(self) -> None:
        self.kernel = lru_cache(maxsize=1)(_kernel)


_last = _Last()


def start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    gc.set_threshold(50_000, 100)
    atexit.register(gc.freeze)  # the parent waits while a worker leaves


def work_of(game: Game, max_rounds: int, foreign: bool) -> float:
    """Roughly the multiplications that solving would take, unless finding out is slow itself."""
    try:
        return Prepared(
            game,
            max_rounds,
            foreign,
            5 * _FEW_BRANCHES if isinstance(game, Battle) else limits.BRANCHES,
        ).work()
    except (TooLargeError, UnwieldyError):
        return float("inf")
