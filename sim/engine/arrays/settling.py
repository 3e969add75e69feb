"""After every step, in many fights: who is out, which conditions lapse, and who has won."""

from __future__ import annotations

from typing import Any

import numpy as np

from sim.engine.arrays.aiming import Aiming
from sim.engine.arrays.field import OF_OTHERS, is_anothers
from sim.engine.arrays.values import BYTE, joined, those
from sim.engine.game import A, B
from sim.engine.rule import DEAD, DOWN, FLED, STATUS
from sim.engine.tally import Array


class Settling(Aiming):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.sociable = any(is_anothers(f) for own in self.fight.kinds for f in own.status.reads)
        self.was_down = np.zeros(len(self.status), bool)
        self.over = np.zeros(self.count, bool)  # the wave is decided
        # While several act together: that they do, and who stood as they began.
        self.tied, self.free = np.zeros(self.count, bool), np.zeros(len(self.status), bool)
        self.undecided = 0  # last words are being said
        self.beaten: list[Array] = []  # fights to decide after those
        self.crowded = False  # the step under way has several rows in one fight

    def stood(self, rows: Array) -> None:
        """Their status has changed."""

    def end_early(self, fights: Array) -> None:
        """These are over."""

    def last_words(self, rows: Array, was: Array, now: Array) -> None:
        """These have fallen, each from one status to another."""

    def unsettle(self, fights: Array) -> None:
        self.unjudged.append(self.here(fights))
        self.shaken += [fights] * bool(self.holding)
        self.crowded = True

    def settle(self) -> bool:
        """Put out whoever should be, then end what no longer holds. Whether anything changed."""
        falls: list[tuple[Array, Array, Array]] = []
        changed = False
        while self.unjudged or self.unheld or self.shaken:
            if self.unjudged:
                falls += self.judge()
            else:
                changed |= self.lapse()
        self.crowded = False
        if not falls:
            return changed
        self.undecided += 1
        for fall in falls[::-1]:
            self.last_words(*fall)
        self.undecided -= 1
        if self.beaten and not self.undecided:
            self.decide(joined(self.beaten))
            self.beaten.clear()
        return True

    def decided(self, fights: Array) -> Array:
        found = np.logical_not(np.minimum(self.left[A][fights], self.left[B][fights]))
        return found & ~self.tied[fights] if self.fight.together else found

    def unfinished(self, fights: Array) -> Array:
        """Last words are played out in full, even where they can change no side's defeat."""
        return ~(self.over[fights] if self.undecided else self.decided(fights))

    def decide(self, fights: Array) -> None:
        if len(fights := fights[self.decided(fights)]):
            self.over[fights] = True
            self.end_early(fights)

    def judge(self) -> list[tuple[Array, Array, Array]]:
        """Those whose status has worsened, with what it was and is."""
        lots, self.unjudged = self.unjudged, []
        rows, alone = lots[0], len(lots) == 1 and not self.sociable and not self.crowded
        if not alone:
            rows = self.once(joined(lots))
            if self.sociable:
                fights = self.once(rows & self.mask)
                rows = self.here(fights[self.unfinished(fights)])
        now, was = self.verdicts(rows), self.status[rows]
        rows, now, was = those(now > was, rows, now, was)
        leaving = rows
        if np.count_nonzero(was):
            rows, now, was = those((was == 0) | (now == DEAD), rows, now, was)
            leaving = rows[was == 0]
        if not len(rows):
            return []
        self.status[rows] = now
        self.was_down[rows[now != FLED] if FLED in now.tobytes() else rows] = True
        for some in [leaving] if alone else self.apart(leaving):
            if len(fights := self.leave(some)):
                self.beaten.append(fights)
        self.stood(rows)
        self.fell(rows)
        return [(rows, was, now)]

    def verdicts(self, rows: Array) -> Array:
        now = np.empty(len(rows), BYTE)
        for rule, index in self.by_rule("status", rows):
            now[index] = self.ask(rule, own := rows[index], own, {})
        return now

    def fell(self, rows: Array) -> None:
        if self.sociable:
            self.unjudged.append(rows)
        if not self.holding.isdisjoint(OF_OTHERS):
            self.shaken.append(rows)
        elif STATUS in self.holding:
            self.loosened(STATUS, rows)

    def lapse(self) -> bool:
        lots, self.unheld = self.unheld, []
        is_mixed = len(lots) > 1 or self.shaken or self.crowded
        if self.shaken:
            lots.append(self.burdened(-1, joined(self.shaken) & self.mask))
            self.shaken = []
        if len(rows := joined(lots)):
            rows = self.once(rows) if is_mixed else rows
            rows = those(self.unfinished(rows & self.mask), rows)[0]
        self.crowded, before = True, self.changes
        self.do_at_once("lapse", rows)
        return self.changes != before

    def burdened(self, which: int, fights: Array) -> Array:
        """Whoever in these fights has a condition for that clock to count, or with -1 to lapse."""
        if (burden := self.burdens[which]) is None:
            return fights[:0]
        if not len(fights := fights[self.laden[which][fights].nonzero()[0]]):
            return fights
        members, at = self.apiece(burden).take(fights, 1).nonzero()
        self.laden[which][fights], fights = False, fights[at]
        self.laden[which][fights] = True
        return self.but_other_waves(members << self.shift | fights)

    def judge_again(self, rows: Array) -> None:
        if not len(rows := rows[self.status[rows] == DOWN]):
            return
        now = self.verdicts(rows)
        rows, now = those((now != DOWN) & (now != DEAD), rows, now)
        if len(rows):
            self.status[rows] = now
            self.join(rows[now == 0])
            self.stood(rows)
            self.fell(rows)
