"""The exact solver's short way, for duels that follow a script.

The two sides' wounds are then independent, so each needs only a row of chances and not a matrix.
"""

from __future__ import annotations

import numpy as np

from sim.engine.script import Script
from sim.engine.script_tally import ends_and_events, no_milestones
from sim.engine.tally import Array, Tally

_NEGLIGIBLE = 1e-15
_AT_A_TIME = 16  # columns
_STANDING, _HEALTH, _DOWN = range(3)  # then dead


def work(script: Script, max_rounds: int) -> float:
    """Roughly the multiplications that `solve` needs."""
    columns = min(script.columns_in(max_rounds), 3 * script.columns_to_drop() + 50)
    return len(script.openings) * columns * (sum(script.down) * script.hardest + 100_000)


class _Side:
    """The chances of each amount of damage that one side has taken and is still standing."""

    def __init__(self, script: Script, side: int) -> None:
        self.down, kills = script.down[side], script.dead[side]
        self.blows = [np.frombuffer(pair[side]) for pair in script.pairs]
        taken = np.arange(self.down + max(map(len, self.blows)) - 1)
        standing = taken < self.down
        dead = taken >= (len(taken) if kills is None else kills)
        health = standing * (script.tables.full_health[side] - taken)
        self.readers = np.array([standing, health, ~standing & ~dead, dead], float).T
        self.fresh = np.zeros(len(taken))
        self.fresh[0] = 1

    def suffer(self, chances: Array, tables: list[int]) -> Array:
        """The chances after each of these columns."""
        after = np.zeros((len(tables), len(chances)))
        for row, table in zip(after, tables, strict=True):
            struck = np.correlate(chances[: self.down], self.blows[table][::-1], "full")
            row[: len(struck)] = struck
            chances = row
        after[-1, after[-1] < 1e-100] = 0  # denormal numbers are very slow
        return after


def solve(script: Script, max_rounds: int) -> Tally:
    sides, last = [_Side(script, side) for side in range(2)], script.columns_in(max_rounds)
    chances = [[side.fresh for side in sides] for _ in script.openings]
    # [column + 1, opening, side, reading]
    readings = [np.array([[[side.readers[0] for side in sides]] * len(chances)])]
    at = 0
    while at < last and readings[-1][-1, :, :, _STANDING].prod(axis=1).max() > _NEGLIGIBLE:
        places = script.unrolled(min(at + _AT_A_TIME, last))[0][at:]
        read = np.empty((len(places), len(chances), 2, 4))
        for opening, tables in enumerate(script.array[places, :, 0].T.tolist()):
            for place, side in enumerate(sides):
                after = side.suffer(chances[opening][place], tables)
                chances[opening][place], read[:, opening, place] = (
                    after[-1],
                    after.dot(side.readers),
                )
        readings.append(read)
        at += len(places)

    read, openings = np.concatenate(readings), np.array(script.openings)
    leader = script.array[script.unrolled(at)[0], :, 1]
    ended, health_left = np.empty((at, len(openings), 1, 4)), np.zeros(2)
    for loser in range(2):
        # If the loser is struck first, the winner is spared this column's blow.
        spared = (leader == loser)[:, :, None]
        winner = (
            np.where(spared, read[:-1, :, 1 - loser], read[1:, :, 1 - loser]) * openings[:, None]
        )
        drops = read[1:, :, loser, _DOWN:]
        ended[:, :, 0, 2 * loser : 2 * loser + 2] = drops * winner[:, :, _STANDING, None]
        health_left[1 - loser] = (drops * winner[:, :, _HEALTH, None]).sum()
    stalled = read[-1, :, :, _STANDING].prod(axis=1) * openings
    stalled *= stalled > _NEGLIGIBLE
    ends, events = ends_and_events(script, ended, stalled[:, None], max_rounds)
    return Tally(None, ends / ends.sum(), events, health_left, no_milestones(script))
