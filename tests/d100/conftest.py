"""A duel with scripted dice, played one step at a time."""

import pytest
from helpers import duel

from sim.engine.game import Gauges, moved
from sim.engine.roll import ToldDice
from sim.runner.study import Study

# Weapon value 50, untrained dodge 10, and a d6 of damage.
PLAIN = {
    "vitality": 100,
    "dexterity": 20,
    "agility": 20,
    "weapon_skill": 3,
    "weapon": {"damage": "1d6"},
}


def plain_duel(a=None, b=None, rules=None, matchup=None, **top):
    """Two plain fighters with these changes. A has the higher senses."""
    a, b = {**PLAIN, "senses": 30, **(a or {})}, {**PLAIN, "senses": 20, **(b or {})}
    return duel(a, b, rules, "d100", matchup, **top)


class Bout:
    def __init__(self, *args, faces=(), **keys):
        self.game = Study.of(plain_duel(*args, **keys), jobs=1).plan.cells[0].game._told()
        self.gauges = self.game.gauges()
        self.view = Gauges(self.gauges)
        self.values = [gauge.start for gauge in self.gauges]
        self.mode = self.game.start(self._dice(faces))
        self.told = ""

    def _dice(self, faces):
        roll = ToldDice(0, ("A", "B"))
        roll._script = iter(faces)
        return roll

    @property
    def ending(self):
        self.view._show(self.values)
        return self.game.over(self.mode, self.view)

    def round(self, *faces):
        """Play a round with exactly these faces: each attack's side, and its outcome or damage."""
        roll, attacks, ended = self._dice(faces), [], False
        while not ended and not self.ending:
            self.mode, effect, ended = self.game.step(roll, self.mode, self.view)
            self.values = moved(self.gauges, self.values, effect)
            if effect.outcome is not None:
                attacks.append(f"{'AB'[effect.by]} {effect.damage or effect.outcome.name.lower()}")
        assert next(roll._script, None) is None, "the round left some faces unused"
        self.told = "\n".join(roll.lines)
        return attacks


@pytest.fixture
def bout():
    return Bout


@pytest.fixture
def scenario():
    return plain_duel
