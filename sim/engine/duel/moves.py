"""The kernel's draw tables.

A move is a run of steps taken with one random draw. Likely runs are made longer than unlikely
ones, which gets the most steps from a table of a given size. Every beginning of a move is a move
too, so a duel can back up to the very blow that crossed a threshold.
"""

from __future__ import annotations

import numpy as np

from sim.engine import tally
from sim.engine.duel.packing import Field, Packer
from sim.engine.duel.tables import GOES_ON, KEPT, Tables, with_one_blows
from sim.engine.tally import Array

_LONGEST = 10  # steps in a move
_CACHED_SLOTS = 1 << 18  # more would make longer moves, but fall out of the processor's cache
_MOST_SLOTS = 1 << 22


class Moves:
    """The first moves are the single steps, in order of the situation that they start from."""

    def __init__(
        self, tables: Tables, max_rounds: int, duels: int, longest: int = _LONGEST
    ) -> None:
        self.tables, self.max_rounds = tables, max_rounds
        self.live = [s for s, ending in enumerate(tables.endings) if ending == GOES_ON]
        self.row_of = np.full(len(tables.situations) + 1, -1)  # situation -> row of the guide
        self.row_of[self.live] = np.arange(len(self.live))
        self._list_steps()
        # Whether a duel can go on after it has been set aside.
        self.returns = self.reset is not None or any(
            tables.situations[s][1] != tables.first_bands for s in self.live
        )

        rises, falls = self.change.max(axis=0).tolist(), (-self.change.min(axis=0)).tolist()
        if any(up > 0 and down > 0 for up, down in zip(rises, falls, strict=True)):
            longest = 1  # healing after a blow would hide that it crossed a threshold
        self.returns |= max(rises) > 0  # from a gauge that has risen to its maximum
        # Tables cost time to build, so a small job gets small ones.
        rows, widest = len(self.live), int(np.bincount(self.source).max())
        slots = min(max(min(duels * 4, _CACHED_SLOTS), 16 * widest * rows), _MOST_SLOTS) // rows
        self.bits = max(min(slots.bit_length() - 1, 16), widest.bit_length() + 1)
        if self.bits > 16 or rows << self.bits > 16 * _MOST_SLOTS:
            raise tables.game._too_large("has too many outcomes to draw from.")
        leaves = (1 << self.bits) // 16
        if leaves < 2 * widest:
            longest = 1
        self._pack_steps(rises, falls, longest)
        self._build_guide(*self._grow(longest, widest / leaves))

    def _list_steps(self) -> None:
        tables = self.tables
        ways = [
            (row, tables.place.get((way.mode, tables.situations[s][1]), -1), *way)
            for row, s in enumerate(self.live)
            for way in tables.ways[s]
        ]
        source, target, chance, mode, ends_round, effects, dice = map(
            np.array, zip(*ways, strict=True)
        )
        sizes = np.array([len(e.chance) for e in tables.effects])
        way, effect = _fan_out(sizes.cumsum() - sizes, sizes, effects)
        spans = np.array([gauge.ceiling - gauge.floor + 1 for gauge in tables.gauges])
        change = np.concatenate([e.change for e in tables.effects])
        reset = np.concatenate([e.reset for e in tables.effects])
        resets = (reset != KEPT).any(axis=1)

        self.source, self.mode, self.ends_round = source[way], mode[way], ends_round[way]
        self.chance = chance[way] * np.concatenate([e.chance for e in tables.effects])[effect]
        self.change = np.minimum(np.maximum(change, -spans), spans).take(effect, axis=0)
        self.reset = reset.take(effect, axis=0) if resets.any() else None
        self.target = self.row_of[target][way]
        self.halts = (self.target < 0) | resets[effect]  # the hot loop cannot follow these
        events = with_one_blows(
            np.concatenate([e.events for e in tables.effects]), tables.full_health
        )
        self.events = events.take(effect, axis=0)
        # Whole multiples of a power of two add up the same in any order, on any machine.
        self.events[:, tally.DICE] = (
            np.rint((self.events[:, tally.DICE] + dice[way]) * 65536) / 65536
        )

    def _pack_steps(self, rises: list[int], falls: list[int], longest: int) -> None:
        tables = self.tables
        packer = self.packer = Packer(len(self.live))
        self.batch = packer.field(tally.BATCHES - 1, guarded=False)
        self.rounds = packer.field(self.max_rounds + longest)
        counts = [(self.rounds, self.ends_round), (packer.field(0), self.halts)]
        # For each gauge, its fields: the direction that each watches, and the band's edge there.
        self.watches: list[list[tuple[Field, int, Array]]] = []
        bands = np.array([tables.situations[s][1] for s in self.live])
        for g, gauge in enumerate(tables.gauges):
            most = gauge.ceiling - gauge.floor + longest * max(rises[g], falls[g])
            directions = [-1] * (falls[g] > 0 or rises[g] <= 0) + [1] * (rises[g] > 0)
            self.watches.append([])
            for direction in directions:
                field = packer.field(most)
                edges = np.array((tables.tops if direction > 0 else tables.bottoms)[g])
                self.watches[g].append((field, direction, edges[bands[:, g]]))
                counts.append((field, direction * self.change[:, g]))
        self.delta = [np.zeros(len(self.source), np.int64) for _ in packer.guards]
        for field, count in counts:
            self.delta[field.word] += count.astype(np.int64) << field.shift
        self.delta[0] += (
            np.where(self.halts, 0, self.target - self.source) << packer.situation_shift
        )

    def _grow(self, longest: int, least_chance: float) -> tuple[Array, Array, Array]:
        """Extend every move likelier than `least_chance`; return the ones that are drawn."""
        sizes = np.bincount(self.source)
        firsts = sizes.cumsum() - sizes
        last = np.arange(len(self.source))
        source, chance, delta, events = self.source, self.chance, self.delta, self.events
        moving, earlier = self.change.any(axis=1), np.zeros(len(last), bool)
        levels = [(last, last, source, chance, earlier, events, *delta)]
        grown, start = [], 0
        for _ in range(longest - 1):
            chosen = ((chance >= least_chance) & ~self.halts[last]).nonzero()[0]
            if not len(chosen):
                break
            which, following = _fan_out(firsts, sizes, self.target[last[chosen]])
            parent = chosen[which]
            grown.append(chosen + start)
            shorter = parent + start
            start += len(last)
            earlier = (earlier | moving[last])[parent]
            last, source = following, source[parent]
            chance = chance[parent] * self.chance[last]
            delta = [d[parent] + step[last] for d, step in zip(delta, self.delta, strict=True)]
            events = events.take(parent, axis=0) + self.events.take(last, axis=0)
            levels.append((last, shorter, source, chance, earlier, events, *delta))
        levels.append(tuple(np.zeros_like(column[:1]) for column in levels[0]))
        # `moved_earlier`: a step before the move's last changes a gauge.
        self.last, self.shorter, source, chance, self.moved_earlier, self.events, *self.delta = (
            np.concatenate(column) for column in zip(*levels, strict=True)
        )
        self.idle = len(self.last) - 1  # a move that does nothing, so that its duel draws again
        self.last_delta = [delta[self.last] for delta in self.delta]
        self.has_runs = bool(grown)
        for chosen in grown:
            chance[chosen] = 0
        moves = chance.nonzero()[0]
        moves = moves[source[moves].argsort(kind="stable")]
        return moves, source[moves], chance[moves]

    def _build_guide(self, moves: Array, source: Array, chance: Array) -> None:
        """Give each move its whole number of slots, and one more for the fraction left over.

        That slot holds `~move`, and counts only if 64 more random bits fall below the move's
        `fraction`. So no chance is rounded to a slot.
        """
        rows, slots = len(self.live), 1 << self.bits
        sizes = np.bincount(source)
        share = chance * ((slots - sizes) / np.bincount(source, chance))[source]
        whole = share.astype(np.int64)
        self.fraction = np.zeros(len(self.last), np.uint64)
        self.fraction[moves] = np.ldexp(share - whole, 64).astype(np.uint64)
        entries = np.full(2 * len(moves) + rows, self.idle, np.int32)
        counts = np.ones(len(entries), np.int64)
        places = 2 * np.arange(len(moves)) + source
        entries[places], entries[places + 1], counts[places] = moves, ~moves, whole
        counts[2 * sizes.cumsum() + np.arange(rows)] = slots - sizes - np.bincount(source, whole)
        self.guide = entries.astype(np.int16 if self.idle < 1 << 15 else np.int32).repeat(counts)


def _fan_out(firsts: Array, sizes: Array, groups: Array) -> tuple[Array, Array]:
    """Pair each place in `groups` with every member of the group that it names."""
    counts = sizes[groups]
    place = np.arange(len(groups)).repeat(counts)
    return place, np.arange(len(place)) + (firsts[groups] - counts.cumsum() + counts)[place]
