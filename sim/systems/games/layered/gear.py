"""Pieces of armor, materials, shields and weapons."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, WithJsonSchema, model_validator

from sim.dice import Dice
from sim.systems.book import common
from sim.systems.keys.armory import Item, gear, is_none
from sim.systems.keys.model import Amount, DiceKey, key, some_of

CHAPTER = "Dedrel, armor chapter"
MODULE = "Dedrel, Foundry module"
SLOTS = ("lower", "middle", "upper")
TYPES = ("light", "medium", "heavy")
# Where two would do equal damage, an attacker takes the earlier.
DAMAGE_TYPES = ("slashing", "piercing", "bludgeoning")
DR_ORDER = ("slashing", "bludgeoning", "piercing")  # as the chapter prints it
BAD_PROPERTIES = ("exclusive", "rigid", "cumbersome", "noisy")

MaybeDice = Annotated[DiceKey | None, BeforeValidator(lambda dice: None if is_none(dice) else dice)]


class _ByDamageType(Item):
    """Gear with a key for each damage type."""

    @model_validator(mode="before")
    @classmethod
    def _one_key_a_type(cls, keys: Any) -> Any:
        for lump, example in (("dr", "3"), ("damage", '"2d6"')):
            if isinstance(keys, dict) and lump in keys:
                raise ValueError(
                    f'there is no key "{lump}": slashing, bludgeoning and piercing each have '
                    f"their own. Write them like slashing = {example}."
                )
        return keys


class Material(_ByDamageType):
    light: bool = key(False, "a piece made of it can take one shift", source=CHAPTER)
    removes: Annotated[frozenset[str], some_of(*BAD_PROPERTIES)] = key(
        frozenset(), "properties that a piece loses: exclusive, rigid, cumbersome or noisy"
    )
    slashing: Amount = key(0, "slashing DR that it adds to a piece")
    bludgeoning: Amount = key(0, "bludgeoning DR that it adds to a piece")
    piercing: Amount = key(0, "piercing DR that it adds to a piece")
    bash_damage: MaybeDice = key(
        None, "dice that a shield made of it adds to a bash against one creature type"
    )
    against: str = key("", "that creature type, such as fey")

    @model_validator(mode="after")
    def _names_its_victims(self) -> Self:
        if (self.bash_damage is None) != (not self.against):
            raise ValueError(
                "bash_damage and against go together. Write both, like "
                'bash_damage = "1d6" and against = "fey".'
            )
        return self


MadeOf = Annotated[
    Material | None, gear("materials"), WithJsonSchema({"type": ["string", "object"]})
]


class Piece(_ByDamageType):
    slot: Annotated[frozenset[str], some_of(*SLOTS)] = key(
        ..., "lower, middle or upper; a list if it fits several"
    )
    type: Literal["light", "medium", "heavy"] = key(..., "a stack's type is its heaviest piece's")
    slashing: Amount = key(0, "DR against slashing damage")
    bludgeoning: Amount = key(0, "DR against bludgeoning damage")
    piercing: Amount = key(0, "DR against piercing damage")
    exclusive: bool = key(False, "nothing can be worn over it", source=CHAPTER)
    deflecting: Amount = key(0, "adds to Block", source=CHAPTER)
    rigid: bool = key(False, "-1 Evasion, and it never shifts layer", source=CHAPTER)
    noisy: bool = key(False, "-2 Stealth", source=CHAPTER)
    cumbersome: bool = key(False, "-2 to missile and magic attacks", source=CHAPTER)
    material: MadeOf = key(None, "a rare material")
    shift: Literal["none", "layer", "type"] = key(
        "none", "what a light material buys: one slot lower, or one type lighter", source=CHAPTER
    )
    pattern: str = key(
        "", "what it counts as, since no piece is worn twice; by default the piece that it extends"
    )

    @model_validator(mode="after")
    def _can_be_made(self) -> Self:
        name = self.name or "this piece"
        if not self.slot:
            raise ValueError(f'{name} has no slot. Write one, like slot = "middle".')
        if self.shift != "none" and not (self.material and self.material.light):
            raise ValueError(
                f"only a light material buys a shift, and {name} is not made of one. "
                'Set material = "mithril", or remove the shift.'
            )
        # The cut decides this, so it holds even if the material lifts Rigid's penalty.
        if self.shift == "layer" and self.rigid:
            raise ValueError(
                f'{name} is Rigid, and a Rigid piece never shifts layer. Use shift = "type".'
            )
        if not self.places:
            raise ValueError(
                f"{name} cannot shift layer: no slot is below the lower one. Remove the shift."
            )
        return self

    @property
    def places(self) -> list[int]:
        """The slots that it fits after any shift, from 0 for the lower."""
        drop = self.shift == "layer"
        return [at - drop for at, slot in enumerate(SLOTS) if slot in self.slot and at >= drop]

    @property
    def weight(self) -> int:
        """Its type after any shift, from 0 for light."""
        return max(TYPES.index(self.type) - (self.shift == "type"), 0)

    def dr(self, damage_type: str) -> int:
        added = getattr(self.material, damage_type) if self.material else 0
        return getattr(self, damage_type) + added

    def has(self, bad_property: str) -> bool:
        removed = self.material is not None and bad_property in self.material.removes
        return getattr(self, bad_property) and not removed

    def groups(self) -> tuple[str, ...]:
        return (TYPES[self.weight],)


class Shield(Item):
    deflecting: Amount = key(0, "its passive bonus to Block", source=CHAPTER)
    cover: Amount = key(0, "adds to Block while its bearer hides behind it", source=MODULE)
    material: MadeOf = key(None, "matters only to a bash: a shield has no DR")

    def groups(self) -> tuple[str, ...]:
        return ("shields",)


class Weapon(_ByDamageType, common.Weapon):
    slashing: MaybeDice = key(None, 'slashing dice, like "2d6"', source=MODULE)
    piercing: MaybeDice = key(None, "piercing dice", source=MODULE)
    bludgeoning: MaybeDice = key(None, "bludgeoning dice", source=MODULE)
    armor_piercing: Amount = key(0, "points of DR that it ignores", source=MODULE)
    auxiliary: bool = key(False, "can be held in the off hand, where it adds to Block")
    reach: bool = key(False, "strikes from behind the front rank of a group")
    two_handed: bool = key(False, "leaves no off hand")
    kind: Literal["melee", "missile", "firearm", "magic"] = key(
        "melee", "Cumbersome armor hinders missile and magic attacks", source=CHAPTER
    )

    @model_validator(mode="after")
    def _does_damage(self) -> Self:
        if not self.damage:
            raise ValueError(
                'a weapon needs dice for at least one damage type. Add them, like slashing = "2d6".'
            )
        if self.auxiliary and self.two_handed:
            raise ValueError("a weapon cannot be both auxiliary and two_handed. Set one to false.")
        return self

    @property
    def damage(self) -> dict[str, Dice]:
        """Its dice for each type of damage that it can do."""
        return {kind: dice for kind in DAMAGE_TYPES if (dice := getattr(self, kind)) is not None}

    def groups(self) -> tuple[str, ...]:
        hands = "two-handed" if self.two_handed else "one-handed"
        return (self.kind, hands, *self.damage, *["auxiliary"] * self.auxiliary, "weapons")
