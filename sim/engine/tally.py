"""The counts that every way of running a fight returns. Nothing is kept per fight."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine.fight import Fight, members_of
from sim.engine.game import Ending, Outcome

Array = NDArray[Any]

# Rows of `Tally.ends`.
A_WINS, A_KILLS, B_WINS, B_KILLS, BOTH_FALL, STALEMATE = range(6)
ENDS = 6

# Columns of `Tally.events`: for each side its outcomes and three more, then two for the duel.
# ASIDE is the part of DAMAGE that comes of no attack of theirs: a spell's, a bleeding wound's.
DAMAGE, ONE_BLOW, ASIDE = range(len(Outcome), len(Outcome) + 3)
PER_SIDE = ASIDE + 1
DICE, ROUNDS = 2 * PER_SIDE, 2 * PER_SIDE + 1
EVENTS = ROUNDS + 1

BATCHES = 16  # independent groups of duels, whose scatter gives a ratio its interval

# Columns of `Detail.members`. DOWN is out at any time, if only until healed; the dead count.
# HP_LEFT is 0 for one who is out at the end. Damage includes overkill. HEALING is what they give.
DOWN, DEAD, HP_LEFT, DEALT, TAKEN, FLED, HEALING = range(7)
REACHED, LOST, LEFT = range(3)  # of `Detail.waves`; the last is A's hit points after it
USES, HARM, HEALED, UNDER = range(4)  # of `Detail.deeds`; the last is turns spent under it


def of_condition(name: str) -> str:
    return f"condition:{name}"


def end_row(ending: Ending) -> int:
    return BOTH_FALL if ending.winner is None else 2 * ending.winner + bool(ending.dead)


@dataclass
class Detail:
    """What is known of fights that were played member by member, in the fight's units.

    A mean gets its interval from the scatter of the batches, as a ratio to `fights`.
    """

    kinds: int
    fights: Array  # [batch]
    down: Array  # [side, how many]: the fights in which just so many were ever out
    dead: Array  # [side, how many]
    members: Array  # [batch, member, measure]
    waves: Array  # [batch, wave, measure]
    # [batch, side, round]: HP_LEFT as each round ends, from round 0 to the longest fight's last.
    # A fight that is over keeps its last value, and a wave that never came is unhurt.
    health: Array
    deeds: dict[str, Array] = field(default_factory=dict)  # by block: [batch, kind, measure]
    # By state: [batch, wave], how far all of A's have moved from their start as that wave ends.
    moved: dict[str, Array] = field(default_factory=dict)

    def deed(self, name: str) -> Array:
        if name not in self.deeds:
            self.deeds[name] = np.zeros((BATCHES, self.kinds, UNDER + 1))
        return self.deeds[name]

    def __add__(self, other: Detail) -> Detail:
        longer, shorter = sorted((self.health, other.health), key=np.size, reverse=True)
        more = longer.shape[2] - shorter.shape[2]
        return Detail(
            self.kinds,
            self.fights + other.fights,
            self.down + other.down,
            self.dead + other.dead,
            self.members + other.members,
            self.waves + other.waves,
            longer + np.pad(shorter, ((0, 0), (0, 0), (0, more)), "edge"),
            {name: self.deed(name) + other.deed(name) for name in self.deeds | other.deeds},
            {name: sums + other.moved[name] for name, sums in self.moved.items()},
        )


@dataclass
class Tally:
    """Totals over `duels` duels; or, with `duels` None, exact chances and means for one."""

    duels: int | None
    ends: Array  # [how it ended, round - 1]
    events: Array  # [batch, event]
    health_left: Array  # [side], with its reserve, summed over the duels which that side won
    milestones: dict[str, Array]  # how many duels reached it, and the sum of their rounds
    detail: Detail | None = None  # a duel's tables do not know it
    # [side]: the variance of its total DAMAGE that `events` lack, where means stand in for dice
    undrawn: Array = field(default_factory=lambda: np.zeros(2))

    @classmethod
    def empty(cls, fight: Fight, rounds: int) -> Tally:
        sizes = np.bincount([member.side for member in members_of(fight.groups)])
        detail = Detail(
            len(fight.kinds),
            np.zeros(BATCHES),
            np.zeros((2, sizes.max() + 1)),
            np.zeros((2, sizes.max() + 1)),
            np.zeros((BATCHES, sizes.sum(), HEALING + 1)),
            np.zeros((BATCHES, len(fight.groups) - 1, LEFT + 1)),
            np.zeros((BATCHES, 2, rounds + 1)),
        )
        for state in fight.kinds[0].state[1:] if len(fight.groups) > 2 else ():
            if state.lasts == "fight" and type(state.start) is int:
                detail.moved[state.name] = np.zeros(detail.waves.shape[:2])
        milestones = {name: np.zeros(2) for name in fight.milestones()}
        ends, events = np.zeros((ENDS, rounds)), np.zeros((BATCHES, EVENTS))
        return cls(0, ends, events, np.zeros(2), milestones, detail)

    def trimmed(self) -> Tally:
        """One that began `empty`, without the rounds that no fight reached."""
        assert self.detail
        ends = trimmed(self.ends)
        detail = replace(self.detail, health=self.detail.health[..., : ends.shape[1] + 1].copy())
        return replace(self, duels=int(detail.fights.sum()), ends=ends, detail=detail)

    def __add__(self, other: Tally) -> Tally:
        assert self.duels is not None and other.duels is not None
        longer, shorter = sorted((self.ends, other.ends), key=np.size, reverse=True)
        ends = longer.copy()
        ends[:, : shorter.shape[1]] += shorter
        return Tally(
            self.duels + other.duels,
            ends,
            self.events + other.events,
            self.health_left + other.health_left,
            {name: sums + other.milestones[name] for name, sums in self.milestones.items()},
            self.detail and other.detail and self.detail + other.detail,
            self.undrawn + other.undrawn,
        )


def trimmed(ends: Array) -> Array:
    """`ends` without the rounds that no duel reached."""
    reached = np.add.reduce(ends).nonzero()[0]
    return ends[:, : reached[-1] + 1 if len(reached) else 1].copy()
