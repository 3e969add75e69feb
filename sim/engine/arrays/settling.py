"""After every step, in many fights: who is out, which conditions lapse, and who has won."""

from __future__ import annotations

from typing import Any

import numpy as np

from sim.engine import rule as facts
from sim.engine.arrays.aiming import Aiming
from sim.engine.arrays.values import INT
from sim.engine.rule import DEAD, DOWN, FLED, STATUS
from sim.engine.tally import Array

_OF_OTHERS = (facts.ALLIES, facts.ENEMIES, facts.BEHIND)


class Settling(Aiming):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.sociable = any(
            fact.owner != facts.ME or fact.name in _OF_OTHERS
            for own in self.fight.kinds
            for fact in own.status.reads
        )
        self.was_down = np.zeros(len(self.status), bool)
        self.over = np.zeros(self.count, bool)  # the wave is decided
        # While several act together: that they do, and who stood as they began.
        self.tied, self.free = np.zeros(self.count, bool), np.zeros(len(self.status), bool)
        self.undecided = 0  # last words are being said
        self.fallen_in: list[Array] = []  # fights to decide after those
        self.crowded = False  # the step under way has several rows in one fight

    def stood(self, rows: Array) -> None:
        """Their status has changed."""

    def end_early(self, fights: Array) -> None:
        """These are over."""

    def last_words(self, rows: Array, was: Array) -> None:
        """They have fallen, from that status."""

    def settle(self) -> bool:
        """Put out whoever should be, then end what no longer holds. Whether anything changed."""
        falls: list[tuple[Array, Array]] = []
        changed = False
        while self.unjudged or self.unheld:
            if self.unjudged:
                falls += self.judge()
            else:
                changed |= self.lapse()
        self.crowded = False
        if not falls:
            return changed
        rows, was = (
            np.concatenate(part) if falls[1:] else part[0] for part in zip(*falls, strict=True)
        )
        self.undecided += 1
        self.last_words(rows, was)
        self.undecided -= 1
        self.fallen_in.append(rows >> self.shift)
        if not self.undecided:
            self.decide(np.concatenate(self.fallen_in))
            self.fallen_in.clear()
        return True

    def decided(self, fights: Array) -> Array:
        found = (self.standing[::2][fights] == 0) | (self.standing[1::2][fights] == 0)
        return found & ~self.tied[fights] if self.fight.together else found

    def decide(self, fights: Array) -> None:
        if len(fights := fights[self.decided(fights)]):
            self.over[fights] = True
            self.end_early(fights)

    def judge(self) -> list[tuple[Array, Array]]:
        """Those whose status has worsened, with what it was."""
        lots, self.unjudged = self.unjudged, []
        rows, alone = lots[0], len(lots) == 1 and not self.sociable and not self.crowded
        if not alone:
            rows = self.once(np.concatenate(lots))
            if self.sociable:
                fights = self.once(rows >> self.shift)
                rows = self.here(fights[~self.decided(fights)])
        now = np.zeros(len(rows), INT)
        for rule, index in self.by_rule(lambda own: own.status, rows):
            now[index] = self.ask(rule, rows[index], rows[index], {})
        index = now.nonzero()[0]
        rows, now, was = rows[index], now[index], self.status[rows[index]]
        if np.count_nonzero(was):
            worse = (was == 0) | ((was == DOWN) & (now == DEAD))
            rows, now, was = rows[worse], now[worse], was[worse]
        if not len(rows):
            return []
        self.status[rows] = now
        self.was_down[rows] |= now != FLED
        for some in [rows[was == 0]] if alone else self.apart(rows[was == 0]):
            self.leave(some)
        self.stood(rows)
        self.fell(rows)
        return [(rows, was)]

    def fell(self, rows: Array) -> None:
        if self.sociable:
            self.unjudged.append(rows)
        if not self.holding.isdisjoint((STATUS, *_OF_OTHERS)):
            self.unheld.append(rows)

    def lapse(self) -> bool:
        lots, self.unheld = self.unheld, []
        fights = self.once(np.concatenate(lots) >> self.shift)
        rows = self.burdened(-1, self.here(fights[~self.decided(fights)]))
        self.crowded = True
        for rule, index in self.by_rule(lambda own: own.lapse, rows):
            self.do(rule, rows[index], rows[index], {})
        return bool(self.unheld)

    def burdened(self, which: int, rows: Array) -> Array:
        """Those who have a condition for that clock to count, or with -1 to lapse."""
        burden = self.burdens[which]
        return rows[:0] if burden is None else rows[burden[rows] > 0]

    def judge_again(self, rows: Array) -> None:
        rows = rows[self.status[rows] == DOWN]
        for rule, index in self.by_rule(lambda own: own.status, rows):
            own = rows[index]
            now = self.ask(rule, own, own, {})
            self.status[own] = np.where(now == DEAD, DOWN, now)
            if len(own := own[self.status[own] != DOWN]):
                self.join(own[self.status[own] == 0])
                self.stood(own)
                self.fell(own)
