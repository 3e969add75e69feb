"""A fighter who may have come from a sheet that left things unsaid."""

from __future__ import annotations

from sim.systems.d20 import fighter
from sim.systems.keys import key


class Fighter(fighter.Fighter):
    guessed: tuple[str, ...] = key((), "what a roster's row left unsaid; shown with the results")

    def remarks(self) -> tuple[str, ...]:
        return (*self.guessed, *super().remarks())
