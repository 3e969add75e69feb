"""Everything that a plug-in needs, for a house rule or for a whole system."""

from sim.dice import Dice
from sim.engine.game import (
    HEALTH,
    A,
    B,
    Effect,
    Ending,
    Game,
    Gauge,
    Gauges,
    Outcome,
    Step,
    hit,
    miss,
)
from sim.engine.roll import RealDice, Roll
from sim.runner.contract import check_contract
from sim.systems.base import Fighter, Impossible, System
from sim.systems.keys.model import Keys, key
from sim.systems.plugins.house import Blow, house_rule

__all__ = [
    "HEALTH", "A", "B", "Blow", "Dice", "Effect", "Ending", "Fighter", "Game", "Gauge", "Gauges",
    "Impossible", "Keys", "Outcome", "RealDice", "Roll", "Step", "System", "check_contract", "hit",
    "house_rule", "key", "miss",
]  # fmt: skip
