"""Sampling a battle."""

from __future__ import annotations

from collections.abc import Sequence

from sim.engine import battle_play
from sim.engine.battle import Battle, BattleTally
from sim.engine.chunks import share_of, stream


class BattleKernel:
    def __init__(self, battle: Battle, max_rounds: int) -> None:
        self.battle, self.max_rounds = battle, max_rounds

    def sample(self, seed: Sequence[int], fights: int, chunk: int) -> BattleTally:
        own = share_of(fights, chunk, self.battle.weight)
        return battle_play.play(self.battle, self.max_rounds, own, stream(seed, chunk).random_raw())
