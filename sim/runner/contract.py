"""The contract: real dice, the kernel and the exact solver give the same answers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sim.engine import tally
from sim.engine.game import Game, Outcome
from sim.engine.play import games, real
from sim.engine.tally import Array, Tally
from sim.runner.narration import narrate
from sim.runner.runner import Runner
from sim.runner.study import Study
from sim.runner.work import work_of
from sim.scenario.scenario import Source

_ERRORS = 6  # standard errors: an honest system fails by chance about once in 100,000 checks
_MORE = 50  # duels that the kernel samples, for each that is played with real dice
_MOST_WORK = 2e10
_EVENTS = (*(outcome.name.lower() for outcome in Outcome), "damage", "one blow", "other damage")
_ENDS = ("A wins", "A kills", "B wins", "B kills", "both fall", "stalemate")
_SUMS = (*(f"{side}: {event}" for side in "AB" for event in _EVENTS), "dice", "rounds")
_OF_MEMBERS = ("down", "dead", "hp left", "damage dealt", "damage taken", "fled", "healing")


def check_contract(
    scenario: Source, *, cells: int = 6, duels: int = 800, allow_plugins: bool = False
) -> None:
    """Raise AssertionError unless the three ways of running a scenario agree.

    Up to `cells` of its distinct duels are each played `duels` times with real dice, and sampled by
    the kernel. The exact solver joins in wherever it is quick. Group fights are also compared
    member by member and round by round.
    """
    study = Study.of(scenario, duels=_MORE * duels, jobs=1, allow_plugins=allow_plugins, quiet=True)
    runner = study.runner
    distinct = list({cell.game: cell for cell in study.plan.cells}.values())
    for place in np.unique(np.linspace(0, len(distinct) - 1, cells).astype(int)):
        cell = distinct[place]
        narrate(cell, runner.max_rounds, runner.seed)
        for way, sampled, other in _ways(cell.game, runner):
            if worst := disagreement(sampled, other):
                raise AssertionError(
                    f'{study.plan.file}, {cell.labels}, "{worst[0]}" a duel: the kernel gives '
                    f"{worst[1]:.5g}, but {way} {worst[2]:.5g}"
                )


def disagreement(sampled: Tally, other: Tally) -> tuple[str, float, float] | None:
    """The count that differs most beyond chance, if any does, with its mean in each."""
    (names, ours), (_, theirs) = (_counts(one, sampled, other) for one in (sampled, other))
    kernel, found = _means(ours, sampled), _means(theirs, other)
    gaps = np.abs(kernel - found) - _allowed(sampled, ours, other, theirs)
    worst = int(gaps.argmax())
    return (names[worst], kernel[worst], found[worst]) if gaps[worst] > 0 else None


def _ways(game: Game, runner: Runner) -> Iterator[tuple[str, Tally, Tally]]:
    """A kernel's tally, and another that it must agree with."""
    rounds, seed, duels = runner.max_rounds, runner.seed, runner.duels // _MORE
    (sampled,), in_full = runner.tallies([game]), game._in_full()
    played = (
        real.play(in_full.fight, rounds, duels, seed)
        if in_full
        else games.play(game, rounds, duels, seed)
    )
    yield "real dice", sampled, played
    if in_full and not game.by_member:
        yield "real dice, against the array kernel,", runner.tallies([in_full])[0], played
    if work_of(game, rounds, runner.foreign) < _MOST_WORK:
        yield "the exact solver", sampled, replace(runner, exact=True).tallies([game])[0]


class _Counts(NamedTuple):
    shares: Array  # of things that happen once in a duel or not at all
    batches: Array  # [batch, sum]
    units: Array  # how much one rare event may add to each of those sums


def _counts(one: Tally, like: Tally, other: Tally) -> tuple[list[str], _Counts]:
    shares, batches = dict(zip(_ENDS, one.ends.sum(axis=1), strict=True)), one.events
    names, units = list(_SUMS), [1.0] * len(_SUMS)
    if (own := one.detail) and like.detail and other.detail:
        shares |= {name: sums[0] for name, sums in one.milestones.items()}
        for what, spread in (("down", own.down), ("dead", own.dead)):
            shares |= {f"{'AB'[s]}: {n} {what}": x for (s, n), x in np.ndenumerate(spread)}
        rounds, members = np.arange(like.detail.health.shape[2]), range(1, own.members.shape[1] + 1)
        whole = (like.detail.health[..., 0].sum(axis=0) / like.detail.fights.sum()).max()
        deeds = sorted(like.detail.deeds.keys() | other.detail.deeds.keys())
        parts = [
            own.members,
            own.health.take(rounds, axis=2, mode="clip"),
            own.waves,
            *map(own.deed, deeds),
        ]
        names += [f"member {number}: {what}" for number in members for what in _OF_MEMBERS]
        names += [f"{side}: hp after round {round_}" for side in "AB" for round_ in rounds]
        for name, part in zip(("waves", *deeds), parts[2:], strict=True):
            names += [f"{name} {place}" for place in np.ndindex(part.shape[1:])]
        share = whole / len(members)
        units += [1, 1, share, share, share, 1, share] * len(members) + [whole] * 2 * len(rounds)
        units += [1, 1, whole] * own.waves.shape[1] + [1, share, share, 1] * own.kinds * len(deeds)
        batches = np.hstack([batches, *(part.reshape(tally.BATCHES, -1) for part in parts)])
    return [*shares, *names], _Counts(np.array([*shares.values()]), batches, np.array(units))


def _means(counts: _Counts, one: Tally) -> Array:
    return np.concatenate([counts.shares, counts.batches.sum(axis=0)]) / (one.duels or 1)


def _allowed(sampled: Tally, ours: _Counts, other: Tally, theirs: _Counts) -> Array:
    assert sampled.duels
    shares = ours.shares / sampled.duels
    scarcity = 1 / sampled.duels + (1 / other.duels if other.duels else 0)
    # Sixteen batches give only a rough variance, hence the doubling.
    scatter = sum(
        2 * tally.BATCHES * counts.batches.var(axis=0, ddof=1) / one.duels**2
        for one, counts in ((sampled, ours), (other, theirs))
        if one.duels
    )
    variance = np.concatenate([shares * (1 - shares) * scarcity, np.asarray(scatter)])
    # The last term allows for events too rare to have been seen.
    rare = np.concatenate([np.ones(len(shares)), ours.units]) + np.abs(_means(ours, sampled))
    return _ERRORS * np.sqrt(variance) + 2 * _ERRORS * scarcity * rare
