"""Duels whose order of blows is fixed once initiative is rolled, as most plain ones are.

Each step then harms one side, in a way that the other side's wounds cannot change.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple, TypeVar

import numpy as np

from sim.engine import tally
from sim.engine.duel.tables import GOES_ON, KEPT, Effects, Tables, mean_events

Place = TypeVar("Place", bound=Hashable)
Item = TypeVar("Item")

HARDEST = 1 << 16
_MOST_STEPS = 2000
_MOST_OPENINGS = 8
_UNMOVED = (0, 0, frozenset({KEPT}))


class Harm(NamedTuple):
    """What one step does to one side. Its arrays are bytes, so that equal harms are one key."""

    victim: int
    chances: bytes  # of each amount of damage from 0, on a fresh victim
    mean: float  # of those
    events: bytes  # their exact means, for each state
    # If it reads or changes the victim's other gauges, such as armor points, these have numbered
    # states, from 0 when fresh. For each: the next state, the damage, and their chance.
    by_state: tuple[tuple[tuple[int, int, float], ...], ...] = ()


_ASIDE = [tally.ASIDE, tally.PER_SIDE + tally.ASIDE]
NO_HARM = Harm(0, np.ones(1).tobytes(), 0.0, np.zeros(tally.EVENTS).tobytes())


class Health(NamedTuple):
    full: int
    down: int  # the damage that ends the duel
    dead: int | None  # the damage that kills


class FixedOrder(NamedTuple):
    openings: tuple[float, ...]  # the chance of each result of initiative
    opening_dice: float
    steps: tuple[tuple[Harm, ...], ...]  # [step][opening]
    width: int  # steps in every round
    loop: int  # after the last step, the duel goes on from this one
    health: tuple[Health, Health]
    milestones: tuple[str, ...]  # which such a duel never reaches


def laid_out(
    firsts: Sequence[Place], follow: Callable[[Place], tuple[Item, Place, bool]], filler: Item
) -> tuple[tuple[tuple[Item, ...], ...], int, int] | None:
    """A FixedOrder's steps, width and loop, or None if they are too many.

    `follow` gives the step taken from a place, the next place, and whether the round ends.
    """
    rounds: list[list[list[Item]]] = []
    seen: dict[tuple[Place, ...], int] = {}
    places, taken = list(firsts), 0
    while tuple(places) not in seen:
        seen[tuple(places)] = len(rounds)
        rounds.append([[] for _ in places])
        for opening, steps in enumerate(rounds[-1]):
            ends_round = False
            while not ends_round:
                step, places[opening], ends_round = follow(places[opening])
                steps.append(step)
                if (taken := taken + 1) > _MOST_STEPS * len(places):
                    return None
    width = max(len(steps) for one in rounds for steps in one)
    for one in rounds:
        one[0] += [filler] * (width - len(one[0]))
    rows = tuple(row for one in rounds for row in zip_longest(*one, fillvalue=filler))
    return rows, width, seen[tuple(places)] * width


def from_tables(tables: Tables) -> FixedOrder | None:
    """None if chance or a gauge can change what happens next."""
    first, place, endings = tables.first_bands, tables.place, tables.endings
    health, full = (tables.health[0], tables.health[1]), tables.full_health
    if not tables.can_end or any(tables.gauges[g].milestone for g in health):
        return None
    harms: dict[int, Harm] = {}
    for situation in tables.order:
        ways = tables.ways[situation]
        following = {(way.mode, way.ends_round) for way in ways}
        if (
            tables.situations[situation][1] != first
            or len(following) > (1 if situation else _MOST_OPENINGS)
            or any(
                (m, first) not in place or endings[place[m, first]] != GOES_ON for m, _ in following
            )
        ):
            return None
        harm = _harm(
            tuple((w.chance, tables.effects[w.effects], w.dice) for w in ways), health, full
        )
        if harm is None:
            return None
        harms[situation] = harm

    def follow(situation: int) -> tuple[Harm, int, bool]:
        way = tables.ways[situation][0]
        return harms[situation], place[way.mode, first], way.ends_round

    dead_at = _deaths(tables)
    found = laid_out([place[way.mode, first] for way in tables.ways[0]], follow, NO_HARM)
    if dead_at is None or found is None:
        return None
    a, b = (
        Health(start, start - tables.bottoms[g][first[g]] + 1, None if at is None else start - at)
        for start, g, at in zip(full, health, dead_at, strict=True)
    )
    return FixedOrder(
        tuple(way.chance for way in tables.ways[0]),
        float(np.frombuffer(harms[0].events)[tally.DICE]),
        *found,
        (a, b),
        tuple(gauge.milestone for gauge in tables.gauges if gauge.milestone),
    )


@lru_cache(maxsize=4096)
def _harm(
    ways: tuple[tuple[float, Effects, float], ...], health: tuple[int, int], full: tuple[int, int]
) -> Harm | None:
    """A step, given as (chance, effects, dice); None if it does more than damage one side."""
    events = np.dot([chance for chance, _, _ in ways], [mean_events(e, full) for _, e, _ in ways])
    events[tally.DICE] += sum(chance * dice for chance, _, dice in ways)
    moved = {g for _, e, _ in ways for g, reach in enumerate(e.reach) if reach != _UNMOVED}
    if not moved:
        return NO_HARM._replace(events=events.tobytes())
    gauge = moved.pop()
    if moved or gauge not in health or any(e.reach[gauge][2] != {KEPT} for _, e, _ in ways):
        return None
    victim = health.index(gauge)
    dealt = (1 - victim) * tally.PER_SIDE + tally.DAMAGE
    amounts = -np.concatenate([e.change[:, gauge] for _, e, _ in ways])
    damage = np.concatenate([e.events[:, dealt] for _, e, _ in ways])
    if (amounts != damage).any() or amounts.max() > HARDEST or events[_ASIDE].any():
        return None
    chances = np.bincount(amounts, np.concatenate([chance * e.chance for chance, e, _ in ways]))
    return Harm(victim, chances.tobytes(), float(events[dealt]), events.tobytes())


def _deaths(tables: Tables) -> list[int | None] | None:
    """The health at which each side is dead; None unless every ending is a plain win."""
    seen: list[dict[int, int]] = [{}, {}]
    for (_, bands), ending in zip(tables.situations, tables.endings, strict=True):
        if ending == GOES_ON:
            continue
        loser = 1 - ending // 2
        gauge = tables.health[loser]
        if ending >= tally.BOTH_FALL or bands[gauge] == tables.first_bands[gauge]:
            return None
        if seen[loser].setdefault(tables.tops[gauge][bands[gauge]], ending % 2) != ending % 2:
            return None
    dead_at = [max((top for top, dead in own.items() if dead), default=None) for own in seen]
    ordered = all(
        dead or at is None or top > at
        for own, at in zip(seen, dead_at, strict=True)
        for top, dead in own.items()
    )
    return dead_at if ordered else None
