"""The exact damage of one attack and of one turn, against a target who does not drop."""

from __future__ import annotations

from collections import defaultdict
from functools import reduce
from typing import Any

import numpy as np

from sim.engine.duel.branches import branches, spread
from sim.engine.duel.walk import typical_harms
from sim.engine.game import HEALTH, Game, Gauges, moved
from sim.engine.tally import Array

_NEGLIGIBLE = 1e-15
State = tuple[Any, tuple[int, ...], bool]  # mode, gauges, whether the side has attacked yet


def damage_chances(game: Game, side: int) -> tuple[Array, Array]:
    """The chance of each amount from a turn's first attack, and from the whole turn."""
    game, whole = game._attacking(), game
    harms = [(np.frombuffer(h.chances), counted) for h, counted in typical_harms(game, side) or ()]
    if attacks := [chances for chances, counted in harms if counted]:
        turn = reduce(np.convolve, [chances for chances, _ in harms])
        return attacks[0] / attacks[0].sum(), turn / turn.sum()
    walk = _walked(game, side)
    turn = walk.turn / walk.turn.sum()
    if not walk.attack.any():  # it went on a spell or the like
        walk = _walked(whole._attacking(plainly=True), side)
    return walk.attack / walk.attack.sum() if walk.attack.any() else np.ones(1), turn


def _walked(game: Game, side: int) -> _Walk:
    walk = _Walk(game, side)
    mode = game.typical_turn(side)
    if mode is not None:
        modes = {mode: 1.0}
    else:
        # Round 1 is often special (surprise, a charge), so follow round 2.
        walk.round({mode: chance for mode, chance, _ in branches(game.start)})
        modes = walk.next_modes
    walk.round(modes)
    return walk


def added(first: Array, second: Array) -> Array:
    longer, shorter = (first, second) if len(first) >= len(second) else (second, first)
    total = longer.copy()
    total[: len(shorter)] += shorter
    return total


class _Walk:
    def __init__(self, game: Game, side: int) -> None:
        self.game, self.side = game, side
        self.gauges = tuple(game.gauges())
        self.view = Gauges(self.gauges)
        self.starts = tuple(gauge.start for gauge in self.gauges)
        self._groups: dict[object, dict[tuple[tuple[int, ...], bool], Array]] = {}

    def round(self, modes: dict[Any, float]) -> None:
        self.attack, self.turn = np.zeros(1), np.zeros(1)
        self.next_modes: dict[Any, float] = defaultdict(float)
        now: dict[State, Array] = {(m, self.starts, False): np.array([p]) for m, p in modes.items()}
        while now:
            later: dict[State, Array] = {}
            for (mode, values, has_attacked), so_far in now.items():
                if so_far.sum() < _NEGLIGIBLE:
                    continue
                self.view._show(values)
                for step, chance, _ in branches(self.game.step, mode, self.view):
                    for (after, attacks), dealt in self.groups(step.effect, values).items():
                        total = np.convolve(so_far, dealt * chance)
                        if attacks and not has_attacked:
                            self.attack = added(self.attack, dealt * chance * so_far.sum())
                        if step.ends_round:
                            self.turn = added(self.turn, total)
                            self.next_modes[step.mode] += total.sum()
                        else:
                            state = (step.mode, after, attacks or has_attacked)
                            later[state] = added(later[state], total) if state in later else total
            now = later

    def groups(
        self, effect: Any, values: tuple[int, ...]
    ) -> dict[tuple[tuple[int, ...], bool], Array]:
        """The side's damage, by where the effect leaves the gauges other than health."""
        effects = spread(effect)
        if (effects, values) not in self._groups:
            amounts: dict[tuple[tuple[int, ...], bool], list[tuple[int, float]]] = defaultdict(list)
            for one, chance, _ in effects.branches:
                after = values
                if one.changes or one.resets:
                    after = tuple(
                        gauge.start
                        if gauge.name in HEALTH
                        else min(max(v, gauge.floor), gauge.ceiling)
                        for gauge, v in zip(
                            self.gauges, moved(self.gauges, values, one), strict=True
                        )
                    )
                own = one.by == self.side
                dealt = one.damage if own else 0
                amounts[after, own and one.outcome is not None].append((dealt, chance))
            self._groups[effects, values] = {
                key: np.bincount([int(n) for n, _ in pairs], [p for _, p in pairs])
                for key, pairs in amounts.items()
            }
        return self._groups[effects, values]
