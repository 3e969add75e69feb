"""Turning games into tallies, each distinct game once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sim.engine.battle import NOT_EXACT, Battle
from sim.engine.game import A, Game
from sim.engine.tally import Tally
from sim.errors import SimError, TooLargeError
from sim.runner.head_start import HeadStart
from sim.runner.precision import duels_needed, half_width
from sim.runner.work import Task, work_of
from sim.runner.workers import cut, joined, run_tasks

_PILOT = 2000  # duels that decide how many a precision needs; they are not counted
_MANY = 200  # games: enough for all the workers to have their own
_CHEAP_WORK = 1e9  # multiplications in the exact solver: a few hundredths of a second


def _like_with_like(games: Iterable[Game]) -> list[Game]:
    """Duels in which A fights alike run one after another, while their tables are at hand."""
    alike: dict[object, list[Game]] = {}
    for game in games:
        a = game.fight.kinds[A] if isinstance(game, Battle) else game
        alike.setdefault(a, []).append(game)
    return [game for own in alike.values() for game in own]


@dataclass
class Runner:
    """Solves exactly, samples `duels`, or samples to a `precision`."""

    max_rounds: int
    exact: bool = False
    duels: int = 10_000
    precision: float | None = None
    seed: int = 0
    jobs: int | None = None
    cluster: str | None = None
    foreign: bool = False  # the games run a user's code
    stream: int = 0  # runners that differ in this throw independent dice
    file: str = ""  # for errors
    # `dataclasses.replace` gives a runner that remembers nothing.
    done: dict[Game, Tally] = field(default_factory=dict, init=False, repr=False)
    head_start: HeadStart | None = field(default=None, init=False, repr=False)

    def tallies(self, games: Iterable[Game]) -> list[Tally]:
        """A tally for each game; equal games share one."""
        places: dict[Game, int] = {}
        order = [places.setdefault(game, len(places)) for game in games]
        new = _like_with_like(game for game in places if game not in self.done)
        try:
            if self.exact:
                if any(game.by_member for game in new):
                    raise TooLargeError(NOT_EXACT)
                found = self._run(new, [None] * len(new), 0)
            elif self.precision:
                found = self._precise(new, self.precision)
            else:
                found = self._run(new, [self.duels] * len(new), 0)
        except SimError as fault:
            raise type(fault)(
                *(p if p.file else p._replace(file=self.file) for p in fault.problems)
            ) from fault.__cause__
        self.done.update(zip(new, found, strict=True))
        distinct = [self.done[game] for game in places]
        return [distinct[place] for place in order]

    def is_cheap(self, games: Iterable[Game]) -> bool:
        """Whether the exact solver would take about as long as sampling, or less."""
        return all(work_of(game, self.max_rounds, self.foreign) < _CHEAP_WORK for game in games)

    def _run(self, games: Sequence[Game], duels: Sequence[int | None], stage: int) -> list[Tally]:
        stream = self.stream << 8 | stage
        tasks = [
            Task(game, self.max_rounds, count, self.seed, stream, self.foreign)
            for game, count in zip(games, duels, strict=True)
        ]
        done = self.head_start.tallies() if self.head_start else {}
        rest = [
            part for task in tasks if task not in done for part in cut(task, len(tasks) > _MANY)
        ]
        done |= joined(rest, run_tasks(rest, self.jobs, self.cluster))
        return [done[task] for task in tasks]

    def _precise(self, games: Sequence[Game], precision: float) -> list[Tally]:
        """Fix each run's length beforehand: stopping when an interval looks tight would bias it."""
        pilots = self._run(games, [_PILOT] * len(games), 1)
        duels = [duels_needed(pilot, precision) for pilot in pilots]
        found = self._run(games, duels, 2)
        for stage in range(3, 256):
            loose = [place for place, one in enumerate(found) if half_width(one) > precision]
            if not loose:
                break
            for place in loose:
                duels[place] = max(2 * duels[place], duels_needed(found[place], precision))
            again = self._run([games[p] for p in loose], [duels[p] for p in loose], stage)
            for place, one in zip(loose, again, strict=True):
                found[place] = one
        return found
