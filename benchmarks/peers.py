"""What sim is timed against."""

from __future__ import annotations

import random
from functools import cache

import icepool


def python_loop(duels: int) -> float:
    """The reference duel in plain Python. Returns A's share of wins."""
    chance = random.Random(1).random

    def attack() -> int:
        face = int(chance() * 20) + 1
        if face < 10:
            return 0
        damage = int(chance() * 8) + 5
        if face >= 19 and int(chance() * 20) + 1 >= 10:
            damage += int(chance() * 8) + 5
        return damage

    wins = 0
    for _ in range(duels):
        a = b = 45
        while (b := b - attack()) > 0 and (a := a - attack()) > 0:
            pass
        wins += b <= 0
    return wins / duels


def with_icepool(own_loop: bool = True) -> float:
    """A's chance in the reference duel: hits needed to kill, then a recursion over hits left."""
    blow = icepool.d8 + 4
    critical = icepool.Die([blow, blow + blow], times=[9, 11])
    any_hit = icepool.Die([blow, critical], times=[9, 2])
    # Adding hits one by one is several times as fast as icepool's own time_to_sum.
    chances, dealt, standing = [], icepool.Die([0]), 1.0
    if not own_loop:
        needed = any_hit.time_to_sum(45)
        chances = [(hits, ways / needed.denominator()) for hits, ways in needed.items()]
    while own_loop and standing:
        dealt = (dealt + any_hit).clip(None, 45)
        before, standing = standing, 1 - dealt.quantity(45) / dealt.denominator()
        chances.append((len(chances) + 1, before - standing))
    hit = 11 / 20

    @cache
    def wins(mine: int, theirs: int) -> float:
        if theirs == 0 or mine == 0:
            return float(theirs > 0)
        if mine == 1:
            after_mine = 1.0
        else:
            after_mine = hit * wins(mine - 1, theirs - 1) + (1 - hit) * wins(mine - 1, theirs)
        return (hit * after_mine + (1 - hit) * hit * wins(mine, theirs - 1)) / (1 - (1 - hit) ** 2)

    return sum(p * q * wins(mine, theirs) for mine, p in chances for theirs, q in chances)
