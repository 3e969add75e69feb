"""Sizes: their modifiers, and what they do to a weapon's dice."""

from __future__ import annotations

from typing import Literal

from sim.dice import Dice

Size = Literal[
    "fine", "diminutive", "tiny", "small", "medium", "large", "huge", "gargantuan", "colossal"
]
SIZES = {
    "fine": 8, "diminutive": 4, "tiny": 2, "small": 1, "medium": 0,
    "large": -1, "huge": -2, "gargantuan": -4, "colossal": -8,
}  # fmt: skip
SIZE_STEPS = {size: place - 4 for place, size in enumerate(SIZES)}


def _table(pairs: str) -> dict[Dice, Dice]:
    return {Dice.parse(a): Dice.parse(b) for a, b in (pair.split(">") for pair in pairs.split())}


_LARGER = _table(
    "1>1d2 1d2>1d3 1d3>1d4 1d4>1d6 1d6>1d8 1d8>2d6 1d10>2d8 1d12>3d6 2d4>2d6 2d6>3d6 2d8>3d8 "
    "2d10>4d8 3d6>4d6 3d8>4d8 4d6>6d6 4d8>6d8 6d6>8d6 6d8>8d8 8d8>12d8"
)
_SMALLER = _table(
    "1d2>1 1d3>1d2 1d4>1d3 1d6>1d4 1d8>1d6 1d10>1d8 1d12>1d10 2d4>1d6 2d6>1d10 2d8>2d6 2d10>2d8"
)


_BACK = {
    larger: dice for dice, larger in _LARGER.items() if str(dice) not in ("1d12", "2d4", "2d10")
}


def resized(dice: Dice, steps: int, start: int = 0) -> Dice:
    """A weapon's dice, taken from `start` sizes above Medium to `steps` sizes above it."""
    for size in range(start, steps, 1 if steps > start else -1):
        table = _LARGER if steps > start else _BACK if size > 0 else _SMALLER
        dice = table.get(dice, dice)
    return dice
