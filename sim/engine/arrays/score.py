"""Counting how a block of fights went. They are dealt to the batches in turn."""

from __future__ import annotations

import numpy as np

from sim.engine import tally
from sim.engine.arrays.field import Field
from sim.engine.game import A, B
from sim.engine.rule import DEAD, FLED, WAITING
from sim.engine.tally import BATCHES, Array


def _left(field: Field, fights: Array | slice) -> Array:
    """[fight, member]: the hit points of those who are not out."""
    hp, status = (own.reshape(-1, field.width)[fights] for own in (field.hp, field.status))
    return hp * (status % WAITING == 0)


def _by_side(field: Field, values: Array) -> Array:
    """[side, fight], from [fight, member]. Floats hold these whole numbers exactly."""
    sides = np.zeros((2, field.width))
    for side in (A, B):
        sides[side, field.sides[side]] = 1
    return sides @ values.T


def _add_by_round(field: Field, health: Array, fights: Array, rounds: Array, left: Array) -> None:
    keys = fights % BATCHES * health.shape[2] + rounds
    for side in (A, B):
        health[:, side] += np.bincount(keys, left[side], health[:, side].size).reshape(BATCHES, -1)


def count_health(field: Field, fights: Array, rounds: Array) -> None:
    left = _by_side(field, _left(field, fights))
    _add_by_round(field, field.detail.health, fights, rounds, left)


def count_waves(field: Field, fights: Array, measure: int) -> None:
    amounts = _by_side(field, _left(field, fights))[A] if measure == tally.LEFT else 1
    np.add.at(field.detail.waves, (fights % BATCHES, field.wave[fights] - 1, measure), amounts)


def count_fights(field: Field, was_down: Array, recorded: Array) -> None:
    """`recorded` is the last round of each whose hit points are counted already."""
    counts, detail, fights = field.counts, field.detail, np.arange(field.count)

    def by_batch(values: Array) -> Array:
        whole = len(values) // BATCHES * BATCHES
        sums = values[:whole].reshape(-1, BATCHES, *values.shape[1:]).sum(axis=0, dtype=float)
        sums[: len(values) - whole] += values[whole:]
        return sums

    status, down, hp, dealt, gained, healing = (
        own.reshape(-1, field.width)
        for own in (field.status, was_down, field.hp, field.dealt, field.gained, field.healing)
    )
    left, dead, each = _left(field, slice(None)), status == DEAD, by_batch(np.ones(field.count))
    sums = [
        by_batch(own) for own in (down, dead, left, dealt, gained - hp, status == FLED, healing)
    ]
    sums[tally.TAKEN] += each[:, None] * field.max_hp
    detail.members += np.stack(sums, axis=2)[:, : field.size]
    detail.fights += each
    rounds = np.maximum(field.rounds, 1)
    counts.events[:, tally.ROUNDS] += by_batch(rounds)
    counts.events[:, tally.DICE] += by_batch(field.dice)
    counts.events[:, tally.DAMAGE :: tally.PER_SIDE][:, :2] += _by_side(field, sums[tally.DEALT]).T

    health, killed = _by_side(field, left), _by_side(field, dead).astype(int)
    lost = _by_side(field, status % WAITING == 0) == 0
    ends = np.where(lost[A] & lost[B], tally.BOTH_FALL, tally.STALEMATE)
    for side, fallen in enumerate(_by_side(field, down).astype(int)):
        for spread, many in ((detail.down, fallen), (detail.dead, killed[side])):
            spread[side] += np.bincount(many, minlength=spread.shape[1])
        won = lost[1 - side] & ~lost[side]
        ends = np.where(won, 2 * side + (killed[1 - side] == len(field.sides[1 - side])), ends)
        counts.health_left[side] += health[side] @ won
    longest = counts.ends.shape[1]
    counts.ends += np.bincount(ends * longest + rounds - 1, minlength=counts.ends.size).reshape(
        -1, longest
    )

    keys = fights % BATCHES * len(detail.waves[0]) + field.wave - 1
    for measure, amounts in ((tally.LOST, lost[A]), (tally.LEFT, health[A])):
        own = detail.waves[..., measure]
        own += np.bincount(keys, amounts, own.size).reshape(own.shape)
    final = np.zeros((BATCHES, 2, longest + 2))
    _add_by_round(field, final, fights, recorded + 1, health)
    detail.health += final.cumsum(axis=2)[..., :-1]
    detail.health[..., 0] += each[:, None] * _by_side(field, field.max_hp[None]).T
    for name, reached in field.reached.items():
        counts.milestones[name] += (np.count_nonzero(reached), reached.sum())
