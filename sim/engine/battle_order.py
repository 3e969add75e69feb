"""The order of turns in many fights at once."""

from __future__ import annotations

import numpy as np

from sim.engine.battle_field import Field, where
from sim.engine.battle_initiative import roll_initiative
from sim.engine.battle_score import Score
from sim.engine.battle_tables import Step
from sim.engine.combat import Fight
from sim.engine.tally import Array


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
            self.cells[:, at] = cells
            if self.together:
                self.joined[1:-1, at] = joined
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
        """[place, fight]: the cells, and whether each but the first ties with the one before."""
        field, rolls = self.field, self.field.here(fights).T
        if self.fight.each_round and self.fight.first is None:
            rolls = field.by_fight(field.up).take(fights, axis=0).T
        everyone, firsts = rolls.all(), (fights * field.size).astype(np.int32)

        def reading(step: Step) -> Array:
            cells = (firsts + np.arange(field.size)[:, None])[rolls]
            return field.draw(step, field.roster.kind.take(cells), cells, cells)

        members, joined = roll_initiative(
            self.score, field.bits, field.batch.take(fights), None if everyone else rolls, reading
        )
        cells = firsts + members[: self.places]
        if not everyone:
            cells[np.arange(self.places)[:, None] >= rolls.sum(axis=0)] = field.nobody
        return cells, joined[: self.places - 1]
