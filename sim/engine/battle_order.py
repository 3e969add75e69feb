"""Initiative in many fights at once."""

from __future__ import annotations

import numpy as np

from sim.engine import tally
from sim.engine.battle_field import Field, where
from sim.engine.battle_score import Score
from sim.engine.battle_tables import NEVER, Step, random_bits
from sim.engine.combat import Fight
from sim.engine.tally import Array

_LOT_BITS = 32


class Order:
    """Whose turn it is at each place of a round, in each fight that goes on."""

    def __init__(self, fight: Fight, field: Field, score: Score) -> None:
        self.fight, self.field, self.score = fight, field, score
        self.together = fight.together and fight.first is None
        self.places = int(field.roster.here.sum(axis=1).max())
        self.fights = np.arange(field.fights)
        self.cells = np.empty((self.places, field.fights), np.int32)
        if self.together:
            # [place, fight]: it ties with the place before.
            self.joined = np.zeros((self.places + 1, field.fights), bool)
            self.moment, self.began = 0, np.zeros(field.fights + 1, np.intp)
            self.changed = np.full(len(field.up), -1, np.intp)  # when each last fell or rose
            field.flipped = []

    def keep(self, live: Array, fresh: Array) -> None:
        """Start a round of the `live` fights. The `fresh` among them roll initiative."""
        if len(live) < 0.8 * len(self.fights) or len(fresh) == len(live) < len(self.fights):
            kept = self._among(live)
            self.fights, self.cells = live, self.cells.take(kept, axis=1)
            if self.together:
                self.joined = self.joined.take(kept, axis=1)
        if len(fresh):
            at = slice(None) if len(fresh) == len(self.fights) else self._among(fresh)
            cells, joined = self._roll(fresh)
            self.cells[:, at] = cells.T
            if self.together:
                self.joined[1:-1, at] = joined.T
                self.field.flipped = []

    def _among(self, fights: Array) -> Array:
        some = np.zeros(self.field.fights, bool)
        some[fights] = True
        return where(some.take(self.fights))

    def acting(self, place: int) -> Array:
        field, cells = self.field, self.cells[place].astype(np.intp)
        stood = field.up.take(cells)
        if self.together:
            self._note_changes()
            self.moment += 1
            self.began[self.fights[~self.joined[place]]] = self.moment
            field.tied[self.fights] = self.joined[place] | self.joined[place + 1]
            stood ^= self.changed.take(cells) >= self.began.take(self.fights)
        return cells.take(where(stood))

    def passed(self, place: int) -> None:
        if self.together:
            self.field.tied[self.fights] = self.joined[place + 1]

    def _note_changes(self) -> None:
        """One who has both fallen and risen since the tied turns began is as they were."""
        for cells in self.field.flipped or ():
            twice = self.changed.take(cells) >= self.began.take(cells // self.field.size)
            self.changed[cells] = np.where(twice, -1, self.moment)
        self.field.flipped = []

    def _roll(self, fights: Array) -> tuple[Array, Array]:
        """[fight, place]: the cells, and whether each but the first ties with the one before."""
        field, roster, first = self.field, self.field.roster, self.fight.first
        size, tables = field.size, field.tables
        rolls = field.here(fights)
        if self.fight.each_round and first is None:
            rolls = field.by_fight(field.up).take(fights, axis=0)
        everyone = rolls.all()
        cells = fights[:, None] * size + np.arange(size)
        rolling = cells.ravel() if everyone else cells[rolls]

        def spread(values: Array, others: int) -> Array:
            if everyone:
                return values.reshape(cells.shape)
            full = np.full(cells.shape, others)
            full[rolls] = values
            return full

        def thrown(step: Step) -> Array:
            return field.draw(step, roster.kind.take(rolling), rolling, rolling)

        # A key is a rank, then a lot, then the member; the lowest goes first.
        member_bits = size.bit_length()
        if first is None:
            rows, breaks = thrown(tables.initiative), thrown(tables.tiebreak)
            self.score.count(field, rows, rolling)
            ranks = tables.ranks()
            keys = (ranks * len(tables.numbers.things)).take(rows)
            keys += ranks.take(breaks)
            if len(tables.numbers.things) ** 2 << _LOT_BITS + member_bits > NEVER:
                keys = np.unique(keys, return_inverse=True)[1]
            if not tables.tiebreak.certain:
                tie = _ties(spread(ranks.take(rows), -1))[rolls]
                self.score.count(field, breaks[tie], rolling[tie])
            keys <<= _LOT_BITS
            if not self.together:
                keys += random_bits(field.bits, len(keys), _LOT_BITS)
            keys <<= member_bits
        else:
            keys = (roster.cell_side.take(rolling) != first).astype(np.int64) << member_bits
        keys = spread(keys, NEVER)
        keys += np.arange(size)
        keys.sort(axis=1)
        keys = keys[:, : self.places]
        order = cells[:, :1] + (keys & (1 << member_bits) - 1)
        rank = keys >> _LOT_BITS + member_bits
        joined = rank[:, 1:] == rank[:, :-1]
        if not everyone:
            order[keys >= NEVER] = field.nobody
            joined &= keys[:, 1:] < NEVER
        if first is None and not self.together:  # a lot counts as a die
            ends = field.batch.take(fights).searchsorted(range(1, tally.BATCHES))
            lots = [np.count_nonzero(some) for some in np.split(joined, ends)]
            self.score.counts.events[:, tally.DICE] += lots
        return order, joined


def _ties(values: Array) -> Array:
    """Whether each is equal to another of its row."""
    keys = values + np.arange(len(values))[:, None] * (values.max() + 2)
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts.take(inverse).reshape(values.shape) > 1
