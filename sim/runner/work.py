"""What a worker does. It imports no pandas, so that it starts quickly."""

from __future__ import annotations

import atexit
import gc
import signal
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields
from functools import cached_property, lru_cache
from math import prod
from typing import NamedTuple

from sim import limits
from sim.engine import exact
from sim.engine.battle import NOT_EXACT, Battle, BattleTally, Group
from sim.engine.battle_kernel import BattleKernel
from sim.engine.chunks import chunks
from sim.engine.duel import Duel
from sim.engine.duel_order import from_duel
from sim.engine.fixed_order import from_tables
from sim.engine.game import Game
from sim.engine.identity import spawn_key
from sim.engine.kernel import Kernel
from sim.engine.moves import Moves
from sim.engine.race import Race, RaceKernel
from sim.engine.tables import Tables
from sim.engine.tally import Tally
from sim.engine.wounds import TooWide
from sim.errors import TooLargeError


class Task(NamedTuple):
    """One game solved exactly, or one chunk of its duels."""

    game: Game | Battle
    max_rounds: int
    duels: int | None
    seed: int = 0
    stream: int = 0  # runs of the same game that must be independent differ in this
    chunk: int = 0
    foreign: bool = False  # it runs a user's code


_MOST_BANDS = 8000  # of all a duel's gauges together, for tables of both sides at once


def _sampled_as(game: Game | Battle) -> Game | Battle:
    """Where rules tell many values apart, two groups of one need only the tables that come up."""
    if isinstance(game, Duel) and game.count * game.bouts == 1:
        states = (state for side in game.fight.sides for state in side[0].state)
        if prod(len(state.thresholds or ()) + 1 for state in states) > _MOST_BANDS:
            return Battle(game.fight, Group((0,)), (Group((0,)),))
    return game


def chunks_of(game: Game | Battle, duels: int | None) -> int:
    game = _sampled_as(game) if duels else game
    return chunks(duels or 1, game.weight if isinstance(game, Battle) else 1)


class Prepared:
    """A duel, made ready for the quickest way that can sample or solve it."""

    def __init__(self, game: Game | Battle, max_rounds: int, foreign: bool) -> None:
        if isinstance(game, Battle):
            raise TooLargeError(NOT_EXACT)
        self.game, self.max_rounds, self.foreign = game, max_rounds, foreign
        self.race: Race | None = None
        order = from_duel(game) if isinstance(game, Duel) else None
        if order := order or from_tables(self.tables):
            with suppress(TooWide):
                self.race = Race(order, max_rounds)

    @cached_property
    def tables(self) -> Tables:
        if not self.foreign:
            return Tables(self.game)
        from sim.engine.guard import guarded_tables

        return guarded_tables(self.game)

    def kernel(self, duels: int) -> Kernel | RaceKernel:
        if self.race:
            with suppress(TooWide):
                return RaceKernel(self.race, duels)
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
    done = []
    for game, max_rounds, duels, seed, stream, chunk, foreign in tasks:
        if duels is None:
            done.append(Prepared(game, max_rounds, foreign).solve())
        else:
            kernel, key = _last.kernel(game, max_rounds, duels, foreign, run)
            found = kernel.sample((seed, *key, stream), duels, chunk)
            if isinstance(game, Duel) and isinstance(found, BattleTally):
                found = Tally(*(getattr(found, field.name) for field in fields(Tally)))
            done.append(found)
    return done


def _kernel(
    game: Game | Battle, max_rounds: int, duels: int, foreign: bool, run: str
) -> tuple[Kernel | RaceKernel | BattleKernel, tuple[int, ...]]:
    if isinstance(game := _sampled_as(game), Battle):
        return BattleKernel(game, max_rounds, duels), spawn_key(game)
    return Prepared(game, max_rounds, foreign).kernel(duels), spawn_key(game)


class _Last(threading.local):
    """A game's chunks share one kernel, but threads do not."""

    def __init__(self) -> None:
        self.kernel = lru_cache(maxsize=1)(_kernel)


_last = _Last()


def start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    gc.set_threshold(50_000, 100)
    atexit.register(gc.freeze)  # the parent waits while a worker leaves
