"""A fight between groups, and the counts that playing it returns.

The order of play, which `battle_play.py` follows with real dice and the kernel in bulk:

- Everyone who stands rolls their own initiative. `Fight.first` is all of that side in marching
  order, then all of the other.
- A fighter picks a target as their turn starts, and again before each later attack. A follow-up
  falls on the same target, if they still stand. An area attack that is made goes on to other
  standing enemies at random, in any rank, and counts as an attack on each.
- A healer spends the turn on the ally with the lowest share of hit points, if that is under their
  mark and the ally is not dead. Healing counts from the true hit points, however far below 0,
  unless the fight has `raised_from_zero`.
- A wave's fall ends the round. Those of A who stand regain `rest`, state that does not last the
  fight starts again, and so do initiative and the rules' `round`. The round limit is for them all.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sim.engine import tally
from sim.engine.combat import Combatant, Fight
from sim.engine.game import A, B
from sim.engine.tally import BATCHES, Array, Tally

ENGAGED, FOCUS, WEAKEST, RANDOM = TARGETING = ("engaged", "focus", "weakest", "random")
NOT_EXACT = (
    "a group fight has too many states to solve exactly. Leave out --exact, and use --precision "
    "or more --duels for closer numbers."
)

# Columns of `BattleTally.members`. DOWN is out at any time, if only until healed; the dead count.
# HP_LEFT is 0 for one who is out at the end. Damage includes overkill.
DOWN, DEAD, HP_LEFT, DEALT, TAKEN = range(5)
MEASURES = 5


class Group(NamedTuple):
    members: tuple[int, ...]  # in marching order, as places in their side of `Fight.sides`
    front: int | None = None  # only so many of those who stand can be picked
    targeting: str = ENGAGED  # how its members pick


class Member(NamedTuple):
    side: int
    wave: int  # 0 for all of A
    kind: int
    own: Combatant

    @property
    def max_hp(self) -> int:
        """In the fight's units."""
        return self.own.state[0].most


@dataclass(frozen=True)
class Battle:
    """Group `a` against each of `waves` in turn; a plain fight has one wave.

    With `setup = Fights.setup(a_kinds, b_kinds, rules, matchup, crowd=True)`, four of one kind
    against two of one and three of another are
    `Battle(setup.fight(), Group((0,) * 4), (Group((0, 0, 1, 1, 1)),), remake=setup.fight)`.
    """

    fight: Fight
    a: Group
    waves: tuple[Group, ...]
    rest: float = 0  # the share of their hit points that A's regain between waves, rounded down
    # Makes the fight again, with `passive` or `told`. Workers have no use for it.
    remake: Callable[..., Fight] | None = field(default=None, compare=False)

    reserve = (0, 0)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Battle, (self.fight, self.a, self.waves, self.rest)

    @cached_property
    def _hash(self) -> int:
        return hash((self.fight, self.a, self.waves, self.rest))

    @property
    def scale(self) -> int:
        return self.fight.scale

    @property
    def has_death(self) -> bool:
        return self.fight.has_death

    @cached_property
    def members(self) -> tuple[Member, ...]:
        """Everyone, as tallies and names list them: A's, then each wave's."""
        groups = [(A, 0, self.a), *((B, wave, group) for wave, group in enumerate(self.waves))]
        return tuple(
            Member(side, wave, kind, self.fight.sides[side][kind])
            for side, wave, group in groups
            for kind in group.members
        )

    @property
    def weight(self) -> int:
        """How many duels one fight counts as, when a run is cut into chunks."""
        return min(len(self.members), 16)

    def max_hp(self, side: int) -> int:
        """A whole side's, in the fight's units."""
        return sum(member.max_hp for member in self.members if member.side == side)

    def regained(self, max_hp: int) -> int:
        return max_hp * round(self.rest * 1_000_000) // 1_000_000

    def milestones(self) -> list[str]:
        """Their columns. A side reaches one when the first of its members does."""
        return list(
            dict.fromkeys(
                f"{state.milestone[0]}_{'ab'[member.side]}"
                for member in self.members
                for state in member.own.state
                if state.milestone
            )
        )

    def passive(self, side: int) -> Battle:
        """This battle with a side that defends but never attacks."""
        return self._remade(passive=side)

    def told(self) -> Battle:
        return self._remade(told=True)

    def _remade(self, **how: Any) -> Battle:
        remake = self.remake
        assert remake
        return replace(self, fight=remake(**how), remake=lambda **more: remake(**(how | more)))


@dataclass
class BattleTally(Tally):
    """A duel's tally, for whole sides, and more. Hit points and damage are in the fight's units.

    A side "kills" when all of the other are dead, and `health_left` adds up the winners' HP_LEFT.
    A wave that never came is unhurt. A mean gets its interval from the scatter of the batches, as
    a ratio to `fights`.
    """

    fights: Array  # [batch]
    down: Array  # [side, how many]: the fights in which just so many were ever out
    dead: Array  # [side, how many]
    members: Array  # [batch, member, measure]
    # [batch, side, round]: HP_LEFT as each round ends, from round 0 to the longest fight's last.
    # A fight that is over keeps its last value.
    health: Array

    @classmethod
    def empty(cls, battle: Battle, rounds: int) -> BattleTally:
        sizes = np.bincount([member.side for member in battle.members])
        return cls(
            0,
            np.zeros((tally.ENDS, rounds)),
            np.zeros((BATCHES, tally.EVENTS)),
            np.zeros(2),
            {name: np.zeros(2) for name in battle.milestones()},
            np.zeros(BATCHES),
            np.zeros((2, sizes.max() + 1)),
            np.zeros((2, sizes.max() + 1)),
            np.zeros((BATCHES, sizes.sum(), MEASURES)),
            np.zeros((BATCHES, 2, rounds + 1)),
        )

    def trimmed(self) -> BattleTally:
        """Without the rounds that no fight reached."""
        ends = tally.trimmed(self.ends)
        health = self.health[..., : ends.shape[1] + 1].copy()
        return replace(self, duels=int(self.fights.sum()), ends=ends, health=health)

    def __add__(self, other: Tally) -> BattleTally:
        assert isinstance(other, BattleTally)
        longer, shorter = sorted((self.health, other.health), key=np.size, reverse=True)
        more = longer.shape[2] - shorter.shape[2]
        return BattleTally(
            **vars(Tally.__add__(self, other)),
            fights=self.fights + other.fights,
            down=self.down + other.down,
            dead=self.dead + other.dead,
            members=self.members + other.members,
            health=longer + np.pad(shorter, ((0, 0), (0, 0), (0, more)), "edge"),
        )
