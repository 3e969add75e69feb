"""Workers who fight a large sweep's first cells while its later ones are being compiled."""

from __future__ import annotations

import time
from collections.abc import Generator
from importlib import import_module
from itertools import chain
from uuid import uuid4

from sim import progress
from sim.engine.game import Game
from sim.engine.tally import Tally
from sim.runner.work import Task
from sim.runner.workers import (
    PARCEL,
    Parcels,
    cut,
    guess,
    joined,
    on_cores,
    parcels_of,
    workers_for,
)
from sim.scenario.cells import Cell
from sim.scenario.settings import Settings

_WORTH_IT = 1.0  # seconds of fighting, and of compiling, in the whole sweep
_TO_JUDGE = 0.1  # seconds of compiling, before those are estimated


class HeadStart:
    """It only guesses at tasks: a runner takes those that turn out to be its own."""

    def __init__(self, jobs: int | None) -> None:
        self.jobs, self.workers, self.run = jobs, workers_for(jobs), uuid4().hex
        self.games: set[Game] = set()
        self.waiting: list[Task] = []
        self.weight = self.total = self.started = 0.0
        self.sent: list[tuple[Parcels, Generator[list[Tally], None, None]]] = []

    def add(self, settings: Settings, cell: Cell, share: float) -> None:
        """`share` of the cells are compiled."""
        if self.workers == 1 or settings.precision or settings.exact:
            return
        game, self.started = cell.game, self.started or time.perf_counter()
        if game in self.games or cell.lacking():
            return
        self.games.add(game)
        task = Task(game, settings.max_rounds, settings.duels, settings.seed)
        self.waiting += cut(task)
        self.weight += (weight := guess(task))
        self.total += weight
        spent = time.perf_counter() - self.started
        is_large = spent > _TO_JUDGE and min(self.total, spent) > _WORTH_IT * share
        # Large parcels cost least, and small ones at the end leave no worker waiting.
        size = PARCEL * min(max(self.total * (1 / share - 1) / self.workers, 1), 8)
        if self.weight >= size if self.sent else is_large:
            self.send(size)

    def send(self, size: float = PARCEL) -> None:
        parcels = list(parcels_of(self.waiting, size))
        self.sent.append((parcels, on_cores(parcels, self.run, self.jobs, pre_dispatch="all")))
        self.waiting, self.weight = [], 0.0

    def tallies(self) -> dict[Task, Tally]:
        """Nothing, unless it has begun."""
        if not self.sent:
            return {}
        self.send()
        import_module("pandas")  # for the tables, while there is nothing else to do here
        parcels, found = [parcel for own, _ in self.sent for parcel in own], list[Tally]()
        with progress.fighting(sum(map(guess, chain(*parcels)))) as advance:
            results = chain.from_iterable(results for _, results in self.sent)
            for parcel, tallies in zip(parcels, results, strict=True):
                found += tallies
                advance(sum(map(guess, parcel)))
        self.sent = []
        return joined(chain(*parcels), found)

    def close(self) -> None:
        for _, results in self.sent:
            results.close()
