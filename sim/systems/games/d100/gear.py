"""Weapons, armor and maneuvers. The text gives figures for none of them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar, Literal

from sim.systems.book import common
from sim.systems.keys.armory import Item
from sim.systems.keys.model import Amount, DiceKey, key

LOCATIONS = ("head", "torso", "arms", "legs")


class Gear(Item):
    stand_in: bool = key(False, "its figures are ours, not the rulebook's", internal=True)

    @property
    def mark(self) -> str:
        return " (stand-in)" * self.stand_in


class Weapon(Gear, common.Weapon):
    damage: DiceKey = key(..., 'dice, like "1d6+2"')
    two_handed: bool = key(False, "leaves no hand for a shield or a second weapon")
    missile: bool = key(False, "it is shot: no parry stops it, and a dodge takes two actions")
    thrown: bool = key(False, "a missile that the untrained use with their whole trait")

    _outdates: ClassVar[Mapping[str, tuple[str, ...]]] = {"damage": ("stand_in",)}

    @property
    def flies(self) -> bool:
        return self.missile or self.thrown

    @property
    def fits_off_hand(self) -> bool:
        return not self.flies and not self.two_handed

    def groups(self) -> tuple[str, ...]:
        hands = "two-handed" if self.two_handed else "one-handed"
        return "missile" if self.flies else "melee", hands


class Armor(Gear):
    head: Amount = key(0, "points taken off a blow to the head")
    torso: Amount = key(0, "points taken off a blow to the torso")
    arms: Amount = key(0, "points taken off a blow to the arms")
    legs: Amount = key(0, "points taken off a blow to the legs")

    @property
    def points(self) -> dict[str, int]:
        return {place: getattr(self, place) for place in LOCATIONS if getattr(self, place)}


class Maneuver(Gear):
    used_on: Literal["attack", "defense"] = key(
        ..., "with an attack, to change the opponent's defense; or with the fighter's own defense"
    )
    defense_modifier: int = key(
        ..., "as in the rulebook: ten times this is added to the parry or dodge", least=-10, most=10
    )
    cost: Amount = key(..., "combat points for each use")
