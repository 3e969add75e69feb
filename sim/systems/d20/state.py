"""What a duel knows: each side's fixed numbers, and what changes from step to step."""

from __future__ import annotations

from typing import NamedTuple

from sim.engine.game import A, B
from sim.systems.d20.attack import Deflection, Strike, Wound


class Combatant(NamedTuple):
    """One side's numbers against this opponent."""

    hp: int
    dead_at: int | None  # None: never dies
    # [full range increments][whether the target's armor is damaged][attack]
    strikes: tuple[tuple[tuple[Strike, ...], ...], ...]
    attacks: int  # in a full attack
    deflections: tuple[Deflection, ...] = ()  # the free one, then those bought with attacks
    bought_with: tuple[int, ...] = ()  # the attack that each of those gives up
    caught_flat_footed: bool = False
    healing: int = 0
    rends: bool = False
    move: int = 0  # feet in a turn, or in a charge; 0 for a shooter
    range: int = 0
    magazine: int = 0
    hardness: int | None = None  # None: the armor does not wear
    points: int = 0
    overdraft: int = 0  # the most that one blow can take from those points


class Stance(NamedTuple):
    flat_footed: bool = False
    deflections: int = 0  # spent since their last turn began
    charged: bool = False
    shots: int = 0  # since reloading


class Mode(NamedTuple):
    first: int
    actor: int
    stances: tuple[Stance, Stance]
    gap: int
    foes: int  # copies of B standing, this one included
    bouts: int  # left, this one included
    todo: tuple[int, ...] | None = None  # the actor's attacks left; None before the turn begins
    claws: int = 0  # that have hit this turn
    pending: Wound | None = None  # a hit that armor points are taking


def with_stance(stances: tuple[Stance, Stance], side: int, stance: Stance) -> tuple[Stance, Stance]:
    return (stance, stances[B]) if side == A else (stances[A], stance)
