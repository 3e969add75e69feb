"""A game's rules enumerated into tables, for the kernel and the exact solver.

A situation is a mode together with the band that each gauge is in. Every situation that a duel
can reach gets either an ending or its list of ways forward.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from sim import limits
from sim.engine import tally
from sim.engine.duel.branches import Spread, branches, spread
from sim.engine.game import HEALTH, NOTHING, Game, Gauge, Gauges, Step
from sim.engine.tally import Array
from sim.errors import blame

Bands = tuple[int, ...]
Edges = tuple[tuple[tuple[int, ...], tuple[int, ...]], ...]  # each gauge's bottoms and tops
GOES_ON = -1  # in place of an ending
KEPT = np.iinfo(np.int64).min  # in place of a reset
_OPENING = object()  # the mode before initiative


@dataclass(frozen=True, eq=False)
class Effects:
    """A spread as arrays, one row for each effect."""

    chance: Array
    change: Array  # [row, gauge]
    reset: Array  # [row, gauge]
    events: Array  # [row, event]
    reach: tuple[tuple[int, int, frozenset[int]], ...]  # per gauge: least and most change; resets


class Way(NamedTuple):
    """One branch of a step."""

    chance: float
    mode: int
    ends_round: bool
    effects: int  # a place in `Tables.effects`
    dice: float


class Tables:
    def __init__(
        self, game: Game, gauges: Sequence[Gauge] | None = None, budget: int = limits.BRANCHES
    ) -> None:
        """`budget` is the most branches and situations that they may take."""
        self.game, self._budget = game, budget
        self.gauges = tuple(gauges or game.gauges())
        self._names = tuple(gauge.name for gauge in self.gauges)
        if not set(HEALTH) <= set(self._names):
            raise blame(game.gauges, "must declare a gauge named HEALTH[side] for each side.")
        self.health = [self._names.index(name) for name in HEALTH]
        self.tops = [gauge.tops() for gauge in self.gauges]
        self.bottoms = [[tops[0], *(top + 1 for top in tops[:-1])] for tops in self.tops]
        for gauge, bottoms in zip(self.gauges, self.bottoms, strict=True):
            bottoms[0] = gauge.floor

        self._view = Gauges(self.gauges)
        self._modes: list[Any] = [_OPENING]
        self._mode_ids: dict[Any, int] = {_OPENING: 0}
        self._spread_ids: dict[Spread, int] = {}
        self._known: dict[int, dict[tuple[int, ...], dict[Bands, tuple[Way, ...]]]] = {}

        self._steps = 0
        self.effects: list[Effects] = []
        self.first_bands = self._view._show([gauge.start for gauge in self.gauges])
        self.situations: list[tuple[int, Bands]] = [(0, self.first_bands)]
        self.place = {self.situations[0]: 0}
        self.endings: list[int] = [GOES_ON]
        self.ways: list[tuple[Way, ...]] = [()]
        self.leads_to: list[set[int]] = [set()]  # within the round; -1 stands for its end
        self._explore()
        self.order = self._round_order()

    @property
    def can_end(self) -> bool:
        return max(self.endings) != GOES_ON

    def _explore(self) -> None:
        situations, places, view, rows = self.situations, self.place, self._view, 0
        edges = tuple(zip(map(tuple, self.bottoms), map(tuple, self.tops), strict=True))
        unseen = [0]  # depth first, so that state which grows for ever soon shows it
        while unseen:
            here = unseen.pop()
            mode, bands = situations[here]
            view._bands = bands
            ending = self.game.over(self._modes[mode], view) if mode else None
            ways = () if ending else self._ways(mode, bands)
            self.endings[here] = tally.end_row(ending) if ending else GOES_ON
            self.ways[here], leads_to = ways, self.leads_to[here]
            for _, next_mode, ends_round, which, _ in ways:
                effects = self.effects[which]
                rows += len(effects.chance)
                for after in _bands_after(effects, bands, edges):
                    if (situation := (next_mode, after)) not in places:
                        places[situation] = len(situations)
                        unseen.append(len(situations))
                        situations.append(situation)
                        self.endings.append(GOES_ON)
                        self.ways.append(())
                        self.leads_to.append(set())
                    leads_to.add(-1 if ends_round else places[situation])
            spent = max(self._steps, 4 * len(situations), rows // 25) > self._budget
            if spent or len(situations) > limits.SITUATIONS or rows > limits.OUTCOMES:
                raise self.game._too_large(
                    f"has too many states: the limits are {limits.SITUATIONS:,} situations, "
                    f"{limits.BRANCHES:,} branches and {limits.OUTCOMES:,} outcomes."
                )

    def _ways(self, mode: int, bands: Bands) -> tuple[Way, ...]:
        # A step that never looked at a gauge is the same in every band of it.
        known = self._known.setdefault(mode, {})
        for read, by_bands in known.items():
            if found := by_bands.get(tuple([bands[gauge] for gauge in read])):
                return found
        self._view._read.clear()
        if mode:
            steps = branches(self.game.step, self._modes[mode], self._view)
        else:
            steps = tuple((Step(m, NOTHING), p, dice) for m, p, dice in branches(self.game.start))
        self._steps += len(steps)
        if not all(isinstance(step, Step) for step, _, _ in steps):
            raise blame(self.game.step, "must return a Step.")
        ways = tuple(
            Way(p, self._mode_id(step.mode), step.ends_round, self._effects_id(step), dice)
            for step, p, dice in steps
        )
        read = tuple(sorted(self._view._read))
        known.setdefault(read, {})[tuple([bands[gauge] for gauge in read])] = ways
        return ways

    def _mode_id(self, mode: Any) -> int:
        place = self._mode_ids.setdefault(mode, len(self._modes))
        if place == len(self._modes):
            self._modes.append(mode)
        return place

    def _effects_id(self, step: Step) -> int:
        effects = spread(step.effect)
        place = self._spread_ids.setdefault(effects, len(self.effects))
        if place == len(self.effects):
            if self._names not in effects.arrays:
                effects.arrays[self._names] = self._arrays(effects)
            self.effects.append(effects.arrays[self._names])
        return place

    def _arrays(self, effects: Spread) -> Effects:
        place = self._view._place
        changes, resets, events = [], [], []
        for effect, _, dice in effects.branches:
            change, reset = [0] * len(place), [KEPT] * len(place)
            change[self.health[1 - effect.by]] = -effect.damage
            change[self.health[effect.by]] = -effect.returned
            for name, amount in effect.changes:
                change[place[name]] += amount
            for name, value in effect.resets:
                change[place[name]], reset[place[name]] = 0, value
            if list(map(int, change)) != change or effect.damage < 0:
                raise blame(self.game.step, "must deal whole damage of 0 or more. Round it.")
            event = [0.0] * tally.EVENTS
            if effect.outcome is not None:
                event[effect.by * tally.PER_SIDE + effect.outcome] = 1
            event[effect.by * tally.PER_SIDE + tally.DAMAGE] = effect.damage
            event[(1 - effect.by) * tally.PER_SIDE + tally.DAMAGE] = effect.returned
            event[effect.by * tally.PER_SIDE + tally.ASIDE] = effect.aside
            event[(1 - effect.by) * tally.PER_SIDE + tally.ASIDE] = effect.returned
            event[tally.DICE] = dice
            changes.append(change)
            resets.append(reset)
            events.append(event)
        reach = tuple(
            (min(change), max(change), frozenset(reset))
            for change, reset in zip(
                zip(*changes, strict=True), zip(*resets, strict=True), strict=True
            )
        )
        chance = np.array([p for _, p, _ in effects.branches])
        whole = np.int64
        return Effects(
            chance, np.array(changes, whole), np.array(resets, whole), np.array(events), reach
        )

    def _round_order(self) -> list[int]:
        """Unfinished situations, each before those that follow it in a round."""
        finishes = {-1} | {s for s, ending in enumerate(self.endings) if ending != GOES_ON}
        seen, order = set(finishes), []
        for root in range(len(self.situations)):
            if root in seen:
                continue
            seen.add(root)
            stack = [(root, iter(sorted(self.leads_to[root])))]
            while stack:
                following = next((s for s in stack[-1][1] if s not in seen), None)
                if following is None:
                    order.append(stack.pop()[0])
                else:
                    seen.add(following)
                    stack.append((following, iter(sorted(self.leads_to[following]))))
        # A fight that is always over in its first round never comes to the end of one.
        later = {situation: place for place, situation in enumerate(order)}
        loops = any(later.get(s, -1) >= later[here] for here in order for s in self.leads_to[here])
        endless = loops and not any(-1 in leads for leads in self.leads_to)
        stuck = order
        while stuck:
            left = []
            for situation in stuck:
                if finishes.isdisjoint(self.leads_to[situation]):
                    left.append(situation)
                else:
                    finishes.add(situation)
            if len(left) == len(stuck) or endless:
                raise blame(self.game.step, "never ends its round. Return a Step with ends_round.")
            stuck = left
        return order[::-1]

    @property
    def full_health(self) -> tuple[int, int]:
        return self.gauges[self.health[0]].start, self.gauges[self.health[1]].start


def with_one_blows(events: Array, full_health: tuple[int, int]) -> Array:
    """Rows of `Effects.events` with the blows marked that would drop a fighter from full."""
    events = events.copy()
    for side in range(2):
        own = events[:, side * tally.PER_SIDE : (side + 1) * tally.PER_SIDE]
        attacked = own[:, : tally.DAMAGE].any(axis=1)
        own[:, tally.ONE_BLOW] = attacked & (own[:, tally.DAMAGE] >= full_health[1 - side])
    return events


@lru_cache(maxsize=4096)
def mean_events(effects: Effects, full_health: tuple[int, int]) -> Array:
    return effects.chance.dot(with_one_blows(effects.events, full_health))


@lru_cache(maxsize=16384)
def _bands_after(effects: Effects, bands: Bands, edges: Edges) -> list[Bands]:
    """Every band that the effects might lead to; a few may be impossible together."""
    choices = []
    for (least, most, resets), band, (bottoms, tops) in zip(
        effects.reach, bands, edges, strict=True
    ):
        last = len(tops) - 1
        reached = {min(bisect_left(tops, value), last) for value in resets if value != KEPT}
        if KEPT in resets:
            low = min(bisect_left(tops, bottoms[band] + least), last)
            high = min(bisect_left(tops, tops[band] + most), last)
            reached.update(range(low, high + 1))
        choices.append(sorted(reached))
    return list(product(*choices))
