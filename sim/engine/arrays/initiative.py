"""Rolling initiative in many fights at once. Arrays are [fight, place]."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sim.engine.arrays.field import DICE, Field
from sim.engine.arrays.pools import LOT_BITS
from sim.engine.arrays.values import REAL
from sim.engine.rule import NUMBER
from sim.engine.tally import Array

_LOT = 20  # bits


def roll_initiative(
    field: Field, fights: Array, places: Sequence[tuple[int, int]]
) -> tuple[Array, Array]:
    """The rows in their order, and whether each but the first ties with the one before."""
    fight, (members, turns) = field.fight, np.array(places).T
    rows = fights[:, None] + field.firsts[members]
    if fight.first is not None:
        order = np.lexsort((field.side[members] != fight.first, turns))
        return rows[:, order], np.zeros(1, bool)
    absent = ~field.are_here(rows)

    def thrown(step: str) -> tuple[Array, Array]:
        """Ranks, lowest for the highest roll, and the dice that they took."""
        values, dice = np.zeros(rows.shape, np.int64), np.zeros(rows.shape)
        for turn in range(turns.max() + 1):
            columns = (turns == turn).nonzero()[0]
            for rule, index in field.by_rule(step, field.firsts[members[columns]]):
                own = rows[:, columns[index]]
                found = field.thrown(rule, own.ravel(), own.ravel(), {NUMBER: np.int64(turn + 1)})
                values = values.astype(REAL) if found.values[0].dtype is REAL else values
                for whole, part in ((values, found.values[0]), (dice, found.dice)):
                    whole[:, columns[index]] = part.reshape(own.shape) if np.ndim(part) else part
        if values.dtype is REAL or np.ptp(values) >> 12:
            values = np.unique(values.round(9), return_inverse=True)[1].reshape(rows.shape)
        return values.max() - values, dice

    first, dice = thrown("initiative")
    if len(field.groups) > 2:  # other waves come last, and tie with nobody
        first = np.where(absent, first.max() + 1 + np.arange(len(places)), first)
        dice *= ~absent
    second, more = thrown("tiebreak")
    if more.any():
        keys = first + np.arange(len(fights))[:, None] * (first.max() + 1)
        _, each, counts = np.unique(keys, return_inverse=True, return_counts=True)
        dice += more * (counts[each].reshape(rows.shape) > 1)
    ranks, bits = first * (second.max() + 1) + second, len(places).bit_length()
    if int(ranks.max()).bit_length() + _LOT + bits > 62:
        ranks = np.unique(ranks, return_inverse=True)[1].reshape(rows.shape)
    lots = field.pools.lots(rows.size).reshape(rows.shape) >> LOT_BITS - _LOT
    keys = (ranks << _LOT | lots) << bits | np.arange(len(places))
    keys.sort(axis=1)
    ranks = keys >> _LOT + bits
    joined = ranks[:, 1:] == ranks[:, :-1]
    lots_drawn = joined @ np.ones(len(places) - 1)  # each counts as a die
    field.ledger.add(DICE, fights, dice @ np.ones(len(places)) + lots_drawn)
    return fights[:, None] + field.firsts[members][keys & (1 << bits) - 1], joined
