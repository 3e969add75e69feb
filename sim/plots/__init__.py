"""Plots of results. Each takes what `sim.run` or `sim.load` returned, and returns a Figure.

All of them take `where={column: value}` (or a list of values) to pick cells, and `ax=` to draw on
your own axes. Cells that a plot does not tell apart are averaged by their weights, and it says so.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sim.plots._blows import attack_outcomes, damage
    from sim.plots._comparisons import along, armor_value, differences
    from sim.plots._grids import heat_map, round_robin
    from sim.plots._groups import encounter_size, hit_points, who_drops
    from sim.plots._lengths import fight_length, survival
    from sim.plots._ratings import ratings

__all__ = [
    "along",
    "armor_value",
    "attack_outcomes",
    "damage",
    "differences",
    "encounter_size",
    "fight_length",
    "heat_map",
    "hit_points",
    "ratings",
    "round_robin",
    "survival",
    "who_drops",
]


def __getattr__(name: str) -> Any:
    """On first use: an answer in words picks cells as a plot does, and needs no matplotlib."""
    if name not in __all__:
        raise AttributeError(f"module 'sim.plots' has no attribute {name!r}")
    homes = (
        import_module(f"sim.plots._{home}")
        for home in ("blows", "comparisons", "grids", "groups", "lengths", "ratings")
    )
    return next(vars(home)[name] for home in homes if name in vars(home))


def __dir__() -> list[str]:
    return __all__
