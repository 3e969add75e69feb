"""How the d100 rulebook's fighters and gear are read."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from sim.systems.book.common import Ask, Reader
from sim.systems.book.models import Rules
from sim.systems.games.d100.fighter import Fighter
from sim.systems.games.d100.gear import Armor, Maneuver, Weapon
from sim.systems.keys.armory import GearKind
from sim.systems.keys.model import Bonus, Keys, key


def _share(at: float) -> float:
    if not 0 < at < 1:
        raise ValueError(f"{at:g} is not a share of vitality. Write one between 0 and 1, like 0.5.")
    return at


def _tables(written: Any) -> Any:
    if not isinstance(written, list | tuple):
        raise ValueError("must be a list. Write it like [{ at = 0.5, modifier = -10 }].")
    return written


class HealthState(Keys):
    at: Annotated[float, AfterValidator(_share)] = key(
        ..., "the share of vitality at or below which it applies"
    )
    modifier: Bonus = key(..., "added to every test")


class Variant(Rules):
    health_states: Annotated[tuple[HealthState, ...], BeforeValidator(_tables)] = key((), " ")


def _describe(shelf: str, item: Weapon | Armor, ask: Ask) -> dict[str, Any]:
    figures = {"figures": "stand-in" * item.stand_in}
    if isinstance(item, Armor):
        return item.points | figures
    return {"damage": str(item.damage), "kind": ", ".join(item.groups())} | figures


READER = Reader(
    Fighter,
    {"weapons": GearKind(Weapon), "armor": GearKind(Armor), "maneuvers": GearKind(Maneuver)},
    example={"vitality": 1},
    describe=_describe,
    rules=Variant,
)
