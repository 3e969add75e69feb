"""Rolling initiative in many fights at once. Arrays are [member, fight] or [place, fight]."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sim.engine import tally
from sim.engine.battle_score import Score
from sim.engine.battle_tables import Step, random_bits
from sim.engine.tally import Array

_LOT_BITS = 21
_FEW = 16  # up to so many members, swapping neighbours is quicker than sorting each fight


class Rolled(NamedTuple):
    members: Array  # by place; those who did not roll come last
    joined: Array  # whether each place but the first ties with the one before


def roll_initiative(
    score: Score,
    bits: np.random.PCG64,
    batch: Array,
    rolls: Array | None = None,
    reading: Callable[[Step], Array] | None = None,
) -> Rolled:
    """`batch` is each fight's, and `rolls` says who rolls, unless all do.

    `reading` throws a step that reads state, for those who roll.
    """
    fight, roster, tables = score.battle.fight, score.roster, score.tables
    shape = roster.size, len(batch)

    def thrown(step: Step) -> Array:
        """Rows: one for each member if they are certain, else 0 for those who do not roll."""
        if reading and step.lookup.sources:
            rows = np.zeros(shape, np.intp)
            rows[np.ones(shape, bool) if rolls is None else rolls] = reading(step)
            return rows
        found = step.lookup.find(roster.kinds, len(tables.kinds), ())
        if step.certain:
            return found[:, None]
        rows = tables.chances.draw(found.repeat(len(batch)), bits).reshape(shape)
        return rows if rolls is None else rows * rolls

    if fight.first is not None:
        return _in_order((roster.side != fight.first)[:, None], 2, shape, rolls)
    rows, breaks = thrown(tables.initiative), thrown(tables.tiebreak)
    if not tables.initiative.certain:
        score.count(rows, batch)
    ranks = tables.ranks()
    first, second = ranks.take(rows), ranks.take(breaks)
    if tables.tiebreak.certain:  # fewer ranks make for narrower keys
        second = np.unique(second, return_inverse=True)[1].reshape(-1, 1)
    else:
        tied = _ties(np.broadcast_to(first if rolls is None else np.where(rolls, first, -1), shape))
        score.count(breaks * tied, batch)
    seconds = int(second.max()) + 1
    last = len(tables.numbers.things) * seconds
    narrow = np.min_scalar_type(last)
    both = first.astype(narrow, copy=False) * seconds + second.astype(narrow)
    if last >> 32:  # too many for a key
        both, last = np.unique(both, return_inverse=True)[1].reshape(both.shape), both.size
    rolled = _in_order(both, last, shape, rolls, None if fight.together else bits)
    if not fight.together:  # a lot counts as a die
        lots = rolled.joined.sum(axis=0, dtype=np.int16)
        score.counts.events[:, tally.DICE] += score.by_batch(lots, batch)
    return rolled


def _in_order(
    ranks: Array,
    last: int,
    shape: tuple[int, int],
    rolls: Array | None,
    lots: np.random.PCG64 | None = None,
) -> Rolled:
    """The lowest rank goes first, and all are below `last`. Ties go by lot, else by member."""
    member_bits = (shape[0] - 1).bit_length()
    shift = _LOT_BITS + member_bits
    keys = np.empty(shape, np.min_scalar_type(last << shift))
    keys[:] = ranks
    if rolls is not None:
        keys[~rolls] = last
    keys <<= shift
    if lots:
        drawn = random_bits(lots, keys.size, 32).reshape(shape)
        drawn &= (1 << shift) - (1 << member_bits)
        keys |= drawn
    keys |= np.arange(shape[0], dtype=keys.dtype)[:, None]
    if shape[0] > _FEW:
        keys.sort(axis=0)
    else:
        for turn in range(shape[0]):
            for place in range(turn % 2, shape[0] - 1, 2):
                sooner = np.minimum(keys[place], keys[place + 1])
                np.maximum(keys[place], keys[place + 1], out=keys[place + 1])
                keys[place] = sooner
    members = keys.astype(np.min_scalar_type(shape[0]))
    members &= (1 << member_bits) - 1
    keys >>= shift
    joined = keys[1:] == keys[:-1]
    return Rolled(members, joined if rolls is None else joined & (keys[1:] < last))


def _ties(values: Array) -> Array:
    """Whether each is equal to another of its fight."""
    keys = values + np.arange(values.shape[1]) * (int(values.max()) + 2)
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts.take(inverse).reshape(values.shape) > 1
