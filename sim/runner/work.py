"""What a worker does. It imports no pandas, so that it starts quickly."""

from __future__ import annotations

import atexit
import gc
import signal
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from sim.engine import exact
from sim.engine.battle import NOT_EXACT, Battle
from sim.engine.battle_kernel import BattleKernel
from sim.engine.chunks import chunks
from sim.engine.game import Game
from sim.engine.identity import spawn_key
from sim.engine.kernel import Kernel
from sim.engine.moves import Moves
from sim.engine.rounds import Rounds
from sim.engine.script import Script
from sim.engine.tables import Tables
from sim.engine.tally import Tally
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


def chunks_of(game: Game | Battle, duels: int | None) -> int:
    return chunks(duels or 1, game.weight if isinstance(game, Battle) else 1)


def tables(game: Game | Battle, foreign: bool) -> Tables:
    if isinstance(game, Battle):
        raise TooLargeError(NOT_EXACT)
    if not foreign:
        return Tables(game)
    from sim.engine.guard import guarded_tables

    return guarded_tables(game)


def perform(tasks: Sequence[Task], run: str) -> list[Tally]:
    """`run` names the run, so that nothing built for one is used in the next."""
    done = []
    for game, max_rounds, duels, seed, stream, chunk, foreign in tasks:
        if duels is None:
            done.append(exact.solve(tables(game, foreign), max_rounds))
        else:
            kernel, key = _last.kernel(game, max_rounds, duels, foreign, run)
            done.append(kernel.sample((seed, *key, stream), duels, chunk))
    return done


def _kernel(
    game: Game | Battle, max_rounds: int, duels: int, foreign: bool, run: str
) -> tuple[Kernel | Rounds | BattleKernel, tuple[int, ...]]:
    if isinstance(game, Battle):
        return BattleKernel(game, max_rounds), spawn_key(game)
    found = tables(game, foreign)
    script = Script.of(found)
    kernel = (
        Rounds(script, max_rounds, duels) if script else Kernel(Moves(found, max_rounds, duels))
    )
    return kernel, spawn_key(game)


class _Last(threading.local):
    """A game's chunks share one kernel, but threads do not."""

    def __init__(self) -> None:
        self.kernel = lru_cache(maxsize=1)(_kernel)


_last = _Last()


def start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # the parent waits while a worker leaves
