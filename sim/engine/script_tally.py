"""What follows from the column in which each scripted duel ended."""

from __future__ import annotations

import numpy as np

from sim.engine import tally
from sim.engine.script import Script
from sim.engine.tally import Array


def ends_and_events(
    script: Script, ended: Array, stalled: Array, max_rounds: int
) -> tuple[Array, Array]:
    """A tally's `ends`, and its `events` for each batch as the exact means of the steps played.

    `ended` is [column, opening, batch, ending]; the endings are A down, A dead, B down, B dead.
    `stalled` is [opening, batch]: the duels that outlasted every column.
    """
    places, rounds = script.unrolled(len(ended))
    _, leader, first, second = script.array[places].transpose(2, 0, 1)
    a_lost, b_lost = ended[..., 0] + ended[..., 1], ended[..., 2] + ended[..., 3]
    here, batches = a_lost + b_lost, stalled.shape[1]
    entered = here[::-1].cumsum(axis=0)[::-1] + stalled
    answered = entered - np.where(leader[:, :, None], b_lost, a_lost)

    means = np.zeros((max(script.blows) + 1, tally.EVENTS))
    for situation, blow in script.blows.items():
        means[situation] = blow.events
    events = entered.reshape(-1, batches).T.dot(means[first.ravel()])
    events += answered.reshape(-1, batches).T.dot(means[second.ravel()])
    events[:, tally.DICE] += entered[0].sum(axis=0) * script.opening_dice
    events[:, tally.ROUNDS] = (rounds + 1).dot(here.sum(axis=1)) + max_rounds * stalled.sum(axis=0)

    by_column = ended.reshape(len(ended), -1, 4).sum(axis=1)
    ends = np.zeros((tally.ENDS, rounds[-1] + 1))
    for row, ending in enumerate((2, 3, 0, 1)):
        ends[row] = np.bincount(rounds, by_column[:, ending])
    ends[tally.STALEMATE, -1] = stalled.sum()
    return tally.trimmed(ends), events


def no_milestones(script: Script) -> dict[str, Array]:
    """Only health moves in a scripted duel."""
    return {gauge.milestone: np.zeros(2) for gauge in script.tables.gauges if gauge.milestone}
