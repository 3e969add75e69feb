"""The contract: real dice, the kernel and the exact solver give the same answers."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sim.engine import play, tally
from sim.engine.game import Outcome
from sim.engine.tally import Array, Tally
from sim.runner.study import Study
from sim.runner.work import Prepared
from sim.scenario.scenario import Source

_ERRORS = 6  # standard errors: an honest system fails by chance about once in 100,000 checks
_MOST_WORK = 2e10
_EVENTS = (*(outcome.name.lower() for outcome in Outcome), "damage", "one blow")
_NAMES = (
    "A wins", "A kills", "B wins", "B kills", "both fall", "stalemate",
    *(f"{side}: {event}" for side in "AB" for event in _EVENTS),
    "dice", "rounds",
)  # fmt: skip


def check_contract(
    scenario: Source, *, cells: int = 6, duels: int = 800, allow_plugins: bool = False
) -> None:
    """Raise AssertionError unless the three ways of running a scenario agree.

    Up to `cells` of its distinct duels are each played `duels` times with real dice, and sampled by
    the kernel. The exact solver joins in wherever it is quick.
    """
    study = Study.of(scenario, duels=50 * duels, jobs=1, allow_plugins=allow_plugins, quiet=True)
    runner = study.runner
    distinct = list({cell.game: cell for cell in study.plan.cells}.values())
    for place in np.unique(np.linspace(0, len(distinct) - 1, cells).astype(int)):
        cell = distinct[place]
        (sampled,) = runner.tallies([cell.game])
        ways = {"real dice": play.play(cell.game, runner.max_rounds, duels, runner.seed)}
        if Prepared(cell.game, runner.max_rounds, runner.foreign).work() < _MOST_WORK:
            (ways["the exact solver"],) = replace(runner, exact=True).tallies([cell.game])
        play.narrate(cell.game, runner.max_rounds, runner.seed, ("A", "B"))
        for way, other in ways.items():
            gaps = np.abs(_means(sampled) - _means(other)) - _allowed(sampled, other)
            if gaps.max() > 0:
                worst = int(gaps.argmax())
                raise AssertionError(
                    f'{study.plan.file}, {cell.labels}, "{_NAMES[worst]}" a duel: the kernel gives '
                    f"{_means(sampled)[worst]:.5g}, but {way} {_means(other)[worst]:.5g}"
                )


def _means(one: Tally) -> Array:
    return np.concatenate([one.ends.sum(axis=1), one.events.sum(axis=0)]) / (one.duels or 1)


def _allowed(sampled: Tally, other: Tally) -> Array:
    assert sampled.duels
    shares = sampled.ends.sum(axis=1) / sampled.duels
    scarcity = 1 / sampled.duels + (1 / other.duels if other.duels else 0)
    # Sixteen batches give only a rough variance, hence the doubling.
    scatter = sum(
        2 * tally.BATCHES * one.events.var(axis=0, ddof=1) / one.duels**2
        for one in (sampled, other)
        if one.duels
    )
    variance = np.concatenate([shares * (1 - shares) * scarcity, np.asarray(scatter)])
    # The last term allows for events too rare to have been seen.
    return _ERRORS * np.sqrt(variance) + 2 * _ERRORS * scarcity * (1 + _means(sampled))
