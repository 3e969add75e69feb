"""Counting how a block of fights went. They are dealt to the batches in turn."""

from __future__ import annotations

from typing import Any

import numpy as np

from sim.engine import tally
from sim.engine.arrays.field import ASIDE, ATTACKS, DICE, GAINED, ONE_BLOW, Field
from sim.engine.arrays.values import BYTE, INT, SHORT
from sim.engine.fight import Fight, members_of
from sim.engine.game import A, B
from sim.engine.rule import DEAD, FLED
from sim.engine.tally import BATCHES, Array, Tally

_ROW = 16 * BATCHES  # NumPy adds long rows quickest
_COLUMNS = {ATTACKS: 0, ONE_BLOW: tally.ONE_BLOW, ASIDE: tally.ASIDE}


def _are_in(status: Array) -> Array:
    """Standing, or waiting for their wave."""
    return status & FLED == 0


def _left(field: Field, fights: Array) -> Array:
    """[side, fight]: the hit points of those who are not out."""
    hp, status = (field.apiece(own)[:-1].take(fights, 1) for own in (field.hp, field.status))
    return np.add.reduceat(np.multiply(hp, _are_in(status), out=hp), (0, len(field.sides[A])))


def _by_side(field: Field, values: Array) -> Array:
    """[side, fight], from [fight, member]. Floats hold these whole numbers exactly."""
    sides = np.zeros((2, field.size + 1))
    for side in (A, B):
        sides[side, field.sides[side]] = 1
    return sides @ values.astype(float).T


def _add_by_round(field: Field, health: Array, fights: Array, rounds: Array, left: Array) -> None:
    keys = (fights & BATCHES - 1) * health.shape[2] + rounds
    for side in (A, B):
        health[:, side] += np.bincount(keys, left[side], health[:, side].size).reshape(BATCHES, -1)


def count_health(field: Field, fights: Array, rounds: Array) -> None:
    _add_by_round(field, field.detail.health, fights, rounds, _left(field, fights))


def count_waves(field: Field, fights: Array, measure: int) -> None:
    amounts = _left(field, fights)[A] if measure == tally.LEFT else None
    _add_by_wave(field, fights, measure, amounts)


def _add_by_wave(field: Field, fights: Array, measure: int, amounts: Array | None) -> None:
    own = field.detail.waves[..., measure]
    keys = (fights & BATCHES - 1) * own.shape[1] + field.wave[fights] - 1
    own += np.bincount(keys, amounts, own.size).reshape(own.shape)
    for name, sums in field.detail.moved.items() if measure == tally.LEFT else ():
        if isinstance(now := field.state[name], np.ndarray):
            moved = (field.apiece(now).T[fights] - field.starts[name])[:, field.sides[A]]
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


def by_batch(values: Array) -> Array:
    """[batch, ...]: sums over the last axis, which is the fight."""
    whole, sums = values.shape[-1] // _ROW * _ROW, np.zeros((*values.shape[:-1], _ROW))
    wide = values.dtype if values.itemsize == 8 else np.int32
    sums += (
        values[..., :whole]
        .reshape(*values.shape[:-1], whole // _ROW, _ROW)
        .sum(axis=-2, dtype=wide)
    )
    sums[..., : values.shape[-1] - whole] += values[..., whole:]
    return sums.reshape(*values.shape[:-1], -1, BATCHES).sum(axis=-2).T


def count_ends(
    counts: Tally, fight: Fight, status: Array, down: Array, hp: Array, rounds: Array
) -> tuple[Array, Array]:
    """These are [member, fight]. Returns, by side, whether it has lost and its hit points."""
    detail = counts.detail
    assert detail
    split = len(fight.groups[A].members)

    def by_side(values: Array, dtype: Any = SHORT) -> Array:
        return np.array([own.sum(axis=0, dtype=dtype) for own in (values[:split], values[split:])])

    are_in, dead, each = _are_in(status), status == DEAD, by_batch(np.ones(len(rounds), bool))
    left, max_hp = hp * are_in, [fight.kinds[one.kind].max_hp for one in members_of(fight.groups)]
    for measure, sums in {
        tally.DOWN: by_batch(down),
        tally.DEAD: by_batch(dead),
        tally.HP_LEFT: by_batch(left),
        tally.TAKEN: each[:, None] * max_hp - by_batch(hp),
        tally.FLED: by_batch(status == FLED),
    }.items():
        detail.members[..., measure] += sums
    detail.fights += each
    counts.events[:, tally.ROUNDS] += by_batch(rounds)

    health, killed, lost = by_side(left, hp.dtype), by_side(dead), ~by_side(are_in, bool)
    ends = (tally.STALEMATE - (lost[A] & lost[B]).view(BYTE)).astype(INT)
    for side, fallen in enumerate(by_side(down)):
        for spread, many in ((detail.down, fallen), (detail.dead, killed[side])):
            spread[side] += np.bincount(many, minlength=spread.shape[1])
        won, foes = lost[1 - side] & ~lost[side], (len(status) - split, split)[side]
        ends += won * (2 * side - tally.STALEMATE + (killed[1 - side] == foes).view(BYTE))
        counts.health_left[side] += (health[side] * won).sum(dtype=float)
        counts.health_left[side] += fight.reserve()[side] * np.count_nonzero(won)
    keys = ends * counts.ends.shape[1] + rounds - 1
    counts.ends += np.bincount(keys, minlength=counts.ends.size).reshape(counts.ends.shape)
    return lost, health


def count_fights(field: Field, was_down: Array, recorded: Array) -> None:
    """`recorded` is the last round of each whose hit points are counted already."""
    counts, detail, fights = field.counts, field.detail, np.arange(field.count)
    for name in field.fight.conditions:
        rows = np.asarray(field.state[name], bool).nonzero()[0]
        field.ledger.add((tally.of_condition(name), tally.UNDER), rows, field.turns[rows])
    _count_ledger(field)
    status, down, hp = (
        field.apiece(own)[:-1, : field.count] for own in (field.status, was_down, field.hp)
    )
    lost, health = count_ends(counts, field.fight, status, down, hp, np.maximum(field.rounds, 1))
    _add_by_wave(field, fights, tally.LOST, lost[A])
    _add_by_wave(field, fights, tally.LEFT, health[A])
    final = np.zeros((BATCHES, 2, counts.ends.shape[1] + 2))
    _add_by_round(field, final, fights, recorded + 1, health)
    detail.health += final.cumsum(axis=2)[..., :-1]
    detail.health[..., 0] += by_batch(fights >= 0)[:, None] * _by_side(field, field.max_hp[None]).T
    for name, reached in field.reached.items():
        counts.milestones[name] += (np.count_nonzero(reached), reached.sum())
