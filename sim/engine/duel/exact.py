"""The exact solver: the chance of every state, carried forward round by round.

Each situation holds a matrix, with a row for every state of side A's gauges and a column for every
state of side B's. A blow is then one matrix product.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import product
from math import inf, prod
from typing import NamedTuple

import numpy as np

from sim import limits
from sim.engine import tally
from sim.engine.duel.tables import GOES_ON, KEPT, Bands, Tables, Way, mean_events
from sim.engine.tally import Array, Tally

_NEGLIGIBLE = 1e-15
_TYPICAL_ROUNDS = 100  # for the estimate only

# What is read off each situation as it is visited, after the endings themselves.
_VISITS, _HEALTH, _MILESTONE = tally.ENDS, tally.ENDS + 1, tally.ENDS + 3

Shift = tuple[Bands, Array | None]  # the bands that one side reaches, and how; None if unchanged


class _Plan(NamedTuple):
    flows: list[tuple[int, bool, Array | None, Array | None]]  # to, ends round, left, right
    readings: list[int]  # reading k is left[k] @ chances @ right[:, k]
    left: Array
    right: Array


def work(tables: Tables, max_rounds: int) -> float:
    """Roughly the multiplications that solving would take; infinite if it would not fit."""
    states, each_round = _size(tables)
    return each_round * min(max_rounds, _TYPICAL_ROUNDS) if states <= limits.EXACT_STATES else inf


def _size(tables: Tables) -> tuple[int, float]:
    """The numbers that the matrices would hold, and the multiplications in one round."""
    axes, values = _axes(tables), _values(tables)
    states, products, longest = 0, 0.0, 0
    for situation in tables.order:
        bands = tables.situations[situation][1]
        rows, columns = (prod(len(values[g][bands[g]]) for g in axis) for axis in axes)
        states += rows * columns
        longest = max(longest, rows, columns)
        modes = len({way.mode for way in tables.ways[situation]})
        products += modes * (rows * columns * (rows + columns) / 2 + 100_000)
    return states + len(tables.effects) * longest**2, products


def refusal(tables: Tables) -> str:
    return (
        f"too large to solve exactly (about {_size(tables)[0]:,} states). Leave out --exact to "
        "sample it instead; --duels or --precision sets how closely."
    )


def solve(tables: Tables, max_rounds: int) -> Tally:
    solver = _Solver(tables)
    plans: dict[int, _Plan] = {}
    seen: dict[int, tuple[list[int], list[Array]]] = defaultdict(lambda: ([], []))
    now = {0: solver.opening()}
    for round_ in range(max_rounds):
        later: dict[int, Array] = {}
        while now:  # more than one pass only if a round can loop
            for situation in tables.order:
                chances = now.pop(situation, None)
                if chances is None:
                    continue
                if situation not in plans:
                    plans[situation] = solver.plan(situation)
                plan = plans[situation]
                read = plan.left.dot(chances).dot(plan.right)
                if read[0, 0] < _NEGLIGIBLE:
                    continue
                seen[situation][0].append(round_)
                seen[situation][1].append(read)
                for to, ends_round, left, right in plan.flows:
                    flow = chances if left is None else left.dot(chances)
                    if right is not None:
                        flow = flow.dot(right) if right.ndim else flow * right
                    target = later if ends_round else now
                    target[to] = target[to] + flow if to in target else flow
        now = later
        if not now:
            break

    readings = np.zeros((_MILESTONE + len(tables.gauges), max_rounds))
    events = np.zeros(tally.EVENTS)
    per_effect = [mean_events(effects, tables.full_health) for effects in tables.effects]
    for situation, (rounds, reads) in seen.items():
        read = np.array(reads).diagonal(axis1=1, axis2=2)
        places = np.add.outer(rounds, np.array(plans[situation].readings) * max_rounds)
        np.add.at(readings.reshape(-1), places, read)
        visits = read[:, 0].sum()
        for way in tables.ways[situation]:
            events += visits * way.chance * per_effect[way.effects]
            events[tally.DICE] += visits * way.chance * way.dice
    ends = readings[: tally.ENDS]
    ends[tally.STALEMATE, -1] = sum(chances.sum() for chances in now.values())
    ends /= ends.sum()
    numbers = np.arange(1, max_rounds + 1)
    events[tally.ROUNDS] = ends.sum(axis=0) @ numbers
    milestones = {
        gauge.milestone: np.array([reached.sum(), reached @ numbers])
        for gauge, reached in zip(tables.gauges, readings[_MILESTONE:], strict=True)
        if gauge.milestone
    }
    health_left = readings[_HEALTH : _HEALTH + 2].sum(axis=1)
    return Tally(None, tally.trimmed(ends), events[None], health_left, milestones)


def _axes(tables: Tables) -> list[list[int]]:
    return [[g for g, gauge in enumerate(tables.gauges) if gauge.side == side] for side in range(2)]


def _values(tables: Tables) -> list[list[Array]]:
    """[gauge][band]: the values that it can take. If every blow is a multiple of 7, few can be."""
    change = np.concatenate([effects.change for effects in tables.effects])
    reset = np.concatenate([effects.reset for effects in tables.effects])
    found = []
    for gauge, tops, moves, resets in zip(
        tables.gauges, tables.tops, change.T, reset.T, strict=True
    ):
        bounds = np.array([gauge.floor, gauge.ceiling])
        left = bounds[[moves.max() > 0, moves.min() < 0]]  # those that it can move on from
        starts = np.concatenate([left, resets[resets != KEPT].clip(*bounds)])
        unit = int(np.gcd.reduce(np.concatenate([moves, starts - gauge.start])))
        lowest = gauge.floor + (gauge.start - gauge.floor) % (unit or 1)
        values = np.union1d(
            np.arange(lowest, gauge.ceiling, unit) if unit else [gauge.start], bounds
        )
        found.append(np.split(values, values.searchsorted(tops[:-1], "right")))
    return found


class _Solver:
    """Builds each situation's matrices, sharing those that repeat."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.axes, self.values = _axes(tables), _values(tables)
        self.short = [gauge._short() for gauge in tables.gauges]
        self._states: dict[tuple[int, Bands], Array] = {}
        self._terms: dict[object, list[tuple[Bands, Array | None, Array | None]]] = {}

    def states(self, side: int, bands: Bands) -> Array:
        """[gauge, state]: the values of one side's gauges within its own bands."""
        if (side, bands) not in self._states:
            own = [self.values[g][band] for g, band in zip(self.axes[side], bands, strict=True)]
            self._states[side, bands] = np.reshape(np.meshgrid(*own, indexing="ij"), (len(own), -1))
        return self._states[side, bands]

    def own(self, side: int, bands: Bands) -> Bands:
        return tuple(bands[g] for g in self.axes[side])

    def opening(self) -> Array:
        starts = []
        for side, axis in enumerate(self.axes):
            values = self.states(side, self.own(side, self.tables.first_bands))
            start = np.array([self.tables.gauges[g].start for g in axis])
            starts.append(np.equal(values.T, start).all(axis=1))
        return np.outer(*starts).astype(float)

    def plan(self, situation: int) -> _Plan:
        tables = self.tables
        bands = tables.situations[situation][1]
        ones = [np.ones(self.states(side, self.own(side, bands)).shape[1]) for side in range(2)]
        groups: dict[tuple[int, bool], list[Way]] = defaultdict(list)
        for way in tables.ways[situation]:
            groups[way.mode, way.ends_round].append(way)
        flows, probes = [], [(_VISITS, *ones)]
        for (mode, ends_round), ways in groups.items():
            for after, left, right in self.terms(bands, ways):
                to = tables.place[mode, after]
                ending = tables.endings[to]
                readings = [
                    _MILESTONE + g
                    for g, gauge in enumerate(tables.gauges)
                    if gauge.milestone and self.short[g][bands[g]] > self.short[g][after[g]]
                ]
                if ending == GOES_ON:
                    flows.append((to, ends_round, left, right))
                else:
                    readings.append(ending)
                if not readings:
                    continue
                values = [self.states(side, self.own(side, after)) for side in range(2)]
                weights = [np.ones(side.shape[1]) for side in values]
                pulled = _pull(weights, left, right)
                probes += [(reading, *pulled) for reading in readings]
                if GOES_ON < ending < tally.BOTH_FALL:
                    winner = ending // 2
                    weights[winner] = values[winner][self.axes[winner].index(tables.health[winner])]
                    probes.append((_HEALTH + winner, *_pull(weights, left, right)))
        readings, lefts, rights = map(list, zip(*probes, strict=True))
        return _Plan(flows, readings, np.array(lefts, float), np.array(rights, float).T.copy())

    def terms(
        self, bands: Bands, ways: list[Way]
    ) -> list[tuple[Bands, Array | None, Array | None]]:
        """The ways' joint effect as a sum of `left @ chances @ right`, by the bands reached."""
        key = (bands, *((way.chance, way.effects) for way in ways))
        if key in self._terms:
            return self._terms[key]
        effects = [self.tables.effects[way.effects] for way in ways]
        chance = np.concatenate([w.chance * e.chance for w, e in zip(ways, effects, strict=True)])
        change = np.concatenate([e.change for e in effects])
        reset = np.concatenate([e.reset for e in effects])
        # Rows that treat one side alike share one matrix for the other.
        alike: list[dict[object, list[int]]] = [defaultdict(list), defaultdict(list)]
        for side, axis in enumerate(self.axes):
            for row, pair in enumerate(np.hstack([change[:, axis], reset[:, axis]]).tolist()):
                alike[side][tuple(pair)].append(row)
        steady = int(len(alike[1]) < len(alike[0]))
        terms = self._terms[key] = []
        for rows in alike[steady].values():
            shifts = [
                self.shifts(side, bands, np.ones(1), change[rows[:1]], reset[rows[:1]])
                if side == steady
                else self.shifts(side, bands, chance[rows], change[rows], reset[rows])
                for side in range(2)
            ]
            for (bands_a, left), (bands_b, right) in product(*shifts):
                after = dict(zip(self.axes[0] + self.axes[1], bands_a + bands_b, strict=True))
                if left is None and right is None:
                    right = np.array(chance[rows].sum())
                elif (left, right)[1 - steady] is None:
                    weight = chance[rows].sum()
                    left, right = (m if m is None else m * weight for m in (left, right))
                reached = tuple(after[g] for g in range(len(bands)))
                terms.append((reached, left if left is None else left.T.copy(), right))
        return terms

    def shifts(
        self, side: int, bands: Bands, chance: Array, change: Array, reset: Array
    ) -> list[Shift]:
        """[from, to] matrices for one side, one for each set of bands that it reaches."""
        tables, axis, own = self.tables, self.axes[side], self.own(side, bands)
        if not change[:, axis].any() and (reset[:, axis] == KEPT).all():
            return [(own, None)]
        before = self.states(side, own)
        count = before.shape[1]
        code = place = np.zeros((1, 1), np.intp)
        for values, g in zip(before, axis, strict=True):
            widths = np.array([len(band) for band in self.values[g]])
            after = np.where(
                reset[:, g, None] == KEPT, values + change[:, g, None], reset[:, g, None]
            )
            rank = np.concatenate(self.values[g])[:-1].searchsorted(after)  # within its bounds
            band = widths.cumsum().searchsorted(rank, "right")
            code = code * len(widths) + band
            place = place * widths[band] + rank - (widths.cumsum() - widths)[band]
        weights = np.repeat(chance, count).reshape(code.shape)
        shifts: list[Shift] = []
        for reached in np.bincount(code.ravel()).nonzero()[0]:
            to = tuple(map(int, np.unravel_index(reached, [len(tables.tops[g]) for g in axis])))
            width = self.states(side, to).shape[1]
            inside = code == reached
            cells = (np.arange(count) * width + place)[inside]
            shifts.append(
                (to, np.bincount(cells, weights[inside], count * width).reshape(count, width))
            )
        return shifts


def _pull(weights: list[Array], left: Array | None, right: Array | None) -> tuple[Array, Array]:
    """Weights on the states after a term, as weights on the states before it."""
    rows, columns = weights
    return (
        rows if left is None else rows.dot(left),
        columns if right is None else right.dot(columns),
    )
