"""Counting how a block of fights went. They are dealt to the batches in turn."""

from __future__ import annotations

import numpy as np

from sim.engine import tally
from sim.engine.arrays.field import ASIDE, ATTACKS, DICE, GAINED, ONE_BLOW, Field
from sim.engine.game import A, B
from sim.engine.rule import DEAD, FLED
from sim.engine.tally import BATCHES, Array

_COLUMNS = {ATTACKS: 0, ONE_BLOW: tally.ONE_BLOW, ASIDE: tally.ASIDE}


def _are_in(status: Array) -> Array:
    """Standing, or waiting for their wave."""
    return status & FLED == 0


def _left(field: Field, fights: Array) -> Array:
    """[fight, member]: the hit points of those who are not out."""
    hp, status = (own.reshape(-1, field.width).take(fights, 0) for own in (field.hp, field.status))
    return np.multiply(hp, _are_in(status), out=hp)


def _by_side(field: Field, values: Array) -> Array:
    """[side, fight], from [fight, member]. Floats hold these whole numbers exactly."""
    sides = np.zeros((2, field.width))
    for side in (A, B):
        sides[side, field.sides[side]] = 1
    return sides @ values.astype(float).T


def _add_by_round(field: Field, health: Array, fights: Array, rounds: Array, left: Array) -> None:
    keys = (fights & BATCHES - 1) * health.shape[2] + rounds
    for side in (A, B):
        health[:, side] += np.bincount(keys, left[side], health[:, side].size).reshape(BATCHES, -1)


def count_health(field: Field, fights: Array, rounds: Array) -> None:
    left = _by_side(field, _left(field, fights))
    _add_by_round(field, field.detail.health, fights, rounds, left)


def count_waves(field: Field, fights: Array, measure: int) -> None:
    amounts = _by_side(field, _left(field, fights))[A] if measure == tally.LEFT else None
    _add_by_wave(field, fights, measure, amounts)


def _add_by_wave(field: Field, fights: Array, measure: int, amounts: Array | None) -> None:
    own = field.detail.waves[..., measure]
    keys = (fights & BATCHES - 1) * own.shape[1] + field.wave[fights] - 1
    own += np.bincount(keys, amounts, own.size).reshape(own.shape)
    for name, sums in field.detail.moved.items() if measure == tally.LEFT else ():
        if isinstance(now := field.state[name], np.ndarray):
            moved = (now.reshape(-1, field.width)[fights] - field.starts[name])[:, field.sides[A]]
            sums += np.bincount(keys, moved.sum(axis=1), own.size).reshape(own.shape)


def _count_ledger(field: Field) -> None:
    members, events = field.detail.members, field.counts.events
    kinds = np.eye(field.detail.kinds)[field.kind]

    def by_side(column: int, sums: Array) -> None:
        events[:, column :: tally.PER_SIDE][:, :2] += _by_side(field, sums).T

    for name, sorts in field.ledger.totals():
        sums = sorts[0]
        if name == DICE:
            events[:, tally.DICE] += sums.sum(axis=1)
        elif name == GAINED:
            members[..., tally.TAKEN] += sums[:, : field.size]
        elif name in _COLUMNS:
            for column, own in enumerate(sorts, _COLUMNS[name]):
                by_side(column, own)
        else:
            deed, measure = name
            if deed:
                field.detail.deed(deed)[..., measure] += sums @ kinds
            if measure == tally.HARM:
                by_side(tally.DAMAGE, sums)
                members[..., tally.DEALT] += sums[:, : field.size]
            elif measure == tally.HEALED:
                members[..., tally.HEALING] += sums[:, : field.size]


def count_fights(field: Field, was_down: Array, recorded: Array) -> None:
    """`recorded` is the last round of each whose hit points are counted already."""
    counts, detail, fights = field.counts, field.detail, np.arange(field.count)

    def by_batch(values: Array) -> Array:
        whole = len(values) // BATCHES * BATCHES
        sums = values[:whole].reshape(-1, BATCHES, *values.shape[1:]).sum(axis=0, dtype=float)
        sums[: len(values) - whole] += values[whole:]
        return sums

    for name in field.fight.conditions:
        rows = np.asarray(field.state[name], bool).nonzero()[0]
        field.ledger.add((tally.of_condition(name), tally.UNDER), rows, field.turns[rows])
    _count_ledger(field)
    status, down, hp = (own.reshape(-1, field.width) for own in (field.status, was_down, field.hp))
    left, dead, each = _left(field, fights), status == DEAD, by_batch(np.ones(field.count))
    for measure, sums in {
        tally.DOWN: by_batch(down),
        tally.DEAD: by_batch(dead),
        tally.HP_LEFT: by_batch(left),
        tally.TAKEN: each[:, None] * field.max_hp - by_batch(hp),
        tally.FLED: by_batch(status == FLED),
    }.items():
        detail.members[..., measure] += sums[:, : field.size]
    detail.fights += each
    rounds = np.maximum(field.rounds, 1)
    counts.events[:, tally.ROUNDS] += by_batch(rounds)

    health, killed = _by_side(field, left), _by_side(field, dead).astype(int)
    lost = _by_side(field, _are_in(status)) == 0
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

    _add_by_wave(field, fights, tally.LOST, lost[A])
    _add_by_wave(field, fights, tally.LEFT, health[A])
    final = np.zeros((BATCHES, 2, longest + 2))
    _add_by_round(field, final, fights, recorded + 1, health)
    detail.health += final.cumsum(axis=2)[..., :-1]
    detail.health[..., 0] += each[:, None] * _by_side(field, field.max_hp[None]).T
    for name, reached in field.reached.items():
        counts.milestones[name] += (np.count_nonzero(reached), reached.sum())
