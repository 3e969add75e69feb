"""The contract: real dice, the kernel and the exact solver give the same answers."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sim.engine import battle_play, play, tally
from sim.engine.battle import Battle, BattleTally
from sim.engine.game import Game, Outcome
from sim.engine.tally import Array, Tally
from sim.runner.runner import Runner
from sim.runner.study import Study
from sim.runner.work import Prepared
from sim.scenario.scenario import Source

_ERRORS = 6  # standard errors: an honest system fails by chance about once in 100,000 checks
_MORE = 50  # duels that the kernel samples, for each that is played with real dice
_MOST_WORK = 2e10
_EVENTS = (*(outcome.name.lower() for outcome in Outcome), "damage", "one blow")
_ENDS = ("A wins", "A kills", "B wins", "B kills", "both fall", "stalemate")
_SUMS = (*(f"{side}: {event}" for side in "AB" for event in _EVENTS), "dice", "rounds")
_OF_MEMBERS = ("down", "dead", "hp left", "damage dealt", "damage taken")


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
        (sampled,) = runner.tallies([cell.game])
        for way, other in _other_ways(cell.game, runner).items():
            (names, ours), (_, theirs) = (_counts(one, sampled) for one in (sampled, other))
            kernel, found = _means(ours, sampled), _means(theirs, other)
            gaps = np.abs(kernel - found) - _allowed(sampled, ours, other, theirs)
            if gaps.max() > 0:
                worst = int(gaps.argmax())
                raise AssertionError(
                    f'{study.plan.file}, {cell.labels}, "{names[worst]}" a duel: the kernel gives '
                    f"{kernel[worst]:.5g}, but {way} {found[worst]:.5g}"
                )


def _other_ways(game: Game | Battle, runner: Runner) -> dict[str, Tally]:
    rounds, seed, duels = runner.max_rounds, runner.seed, runner.duels // _MORE
    if isinstance(game, Battle):
        names = [f"member {number}" for number, _ in enumerate(game.members, 1)]
        battle_play.narrate(game, rounds, seed, ("A", "B"), names)
        return {"real dice": battle_play.play(game, rounds, duels, seed)}
    play.narrate(game, rounds, seed, ("A", "B"))
    ways = {"real dice": play.play(game, rounds, duels, seed)}
    if Prepared(game, rounds, runner.foreign).work() < _MOST_WORK:
        (ways["the exact solver"],) = replace(runner, exact=True).tallies([game])
    return ways


class _Counts(NamedTuple):
    shares: Array  # of things that happen once in a duel or not at all
    batches: Array  # [batch, sum]
    units: Array  # how much one rare event may add to each of those sums


def _counts(one: Tally, like: Tally) -> tuple[list[str], _Counts]:
    shares, batches = dict(zip(_ENDS, one.ends.sum(axis=1), strict=True)), one.events
    names, units = list(_SUMS), [1.0] * len(_SUMS)
    if isinstance(one, BattleTally) and isinstance(like, BattleTally):
        shares |= {name: sums[0] for name, sums in one.milestones.items()}
        for what, spread in (("down", one.down), ("dead", one.dead)):
            shares |= {f"{'AB'[s]}: {n} {what}": x for (s, n), x in np.ndenumerate(spread)}
        rounds = np.arange(like.health.shape[2])
        health = one.health.take(rounds, axis=2, mode="clip")
        members = range(1, one.members.shape[1] + 1)
        names += [f"member {number}: {what}" for number in members for what in _OF_MEMBERS]
        names += [f"{side}: hp after round {round_}" for side in "AB" for round_ in rounds]
        whole = (like.health[..., 0].sum(axis=0) / like.fights.sum()).max()
        units += [1, 1, *[whole / len(members)] * 3] * len(members) + [whole] * health[0].size
        more = [each.reshape(tally.BATCHES, -1) for each in (one.members, health)]
        batches = np.hstack([batches, *more])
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
