"""Plots of results. Each takes what `sim.run` or `sim.load` returned, and returns a Figure.

All of them take `where={column: value}` (or a list of values) to pick cells, and `ax=` to draw on
your own axes. Cells that a plot does not tell apart are averaged by their weights, and it says so.
"""

from sim.plots._blows import attack_outcomes, damage
from sim.plots._comparisons import along, armor_value, differences
from sim.plots._grids import heat_map, round_robin
from sim.plots._lengths import fight_length, survival

__all__ = [
    "along",
    "armor_value",
    "attack_outcomes",
    "damage",
    "differences",
    "fight_length",
    "heat_map",
    "round_robin",
    "survival",
]
