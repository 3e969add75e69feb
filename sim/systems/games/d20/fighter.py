"""A fighter's keys."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal, Self

from pydantic import PlainValidator, field_validator, model_validator
from pydantic_core.core_schema import ValidationInfo

from sim.systems import base
from sim.systems.base import PutAway
from sim.systems.games.character import Armed
from sim.systems.games.d20.attack_line import Routine, read_routine
from sim.systems.games.d20.classes import CLASSES, STAND_INS, standard_build
from sim.systems.games.d20.defense import rest_of_ac, with_rest_of_ac
from sim.systems.games.d20.gear import ENERGIES, PENETRATION, Armor, Weapon
from sim.systems.games.d20.reduction import Reduction, read_reduction
from sim.systems.games.d20.sizes import Size
from sim.systems.keys.armory import Armory, gear, is_none
from sim.systems.keys.model import (
    Amount,
    Bonus,
    DiceKey,
    HitPoints,
    Keys,
    Raw,
    fold,
    key,
    needing,
    shown,
    some_of,
)

FEATS = (
    "weapon focus",
    "weapon specialization",
    "improved critical",
    "weapon finesse",
    "two-weapon fighting",
    "dodge",
    "improved initiative",
    "shield focus",
)
TRAITS = (
    "undead",
    "construct",
    "fleshless",
    "no criticals",
    "uncanny dodge",
    "single action",
    "evasion",
)


def _read_attacks(written: Any, info: ValidationInfo) -> Routine | None:
    assert isinstance(info.context, Armory)
    return None if is_none(written) else read_routine(written, info.context)


def _read_power_attack(written: Any) -> int | str:
    if isinstance(written, str) and fold(written) == "best":
        return "best"
    if not re.fullmatch(r"[0-9]{1,3}", str(written).strip()):
        raise ValueError(
            f'{shown(written)} is not a Power Attack. Write a whole number, or "best".'
        )
    return int(written)


class PrintedFor(Keys):
    """The scores that a printed routine already includes."""

    bab: int = 0
    strength: int = key(10, "", name="str")
    dex: int = 10
    size: Size = "medium"
    feats: Annotated[frozenset[str], some_of(*FEATS)] = frozenset()
    weapon_magic: int = 0
    shield: bool = False
    tower: bool = False


class RestOfAC(Keys):
    """What a plain `ac` has beyond the other keys, and which of them it is added to."""

    to: Literal["armor", "natural_armor", "defense_bonus"] = key(..., "", name="key")
    amount: int = 0

    def __str__(self) -> str:
        what = {"armor": "worn armor", "natural_armor": "natural armor"}
        return f"{self.amount:+} of it is taken as {what.get(self.to, 'a penalty to Defense')}"


class Fighter(Armed):
    hp: HitPoints = key(..., "hit points")
    weapon: Annotated[Weapon | None, gear("weapons")] = key(
        None, "required, unless attacks is given"
    )
    off_hand: Annotated[Weapon | None, gear("weapons")] = key(None, "a second weapon")
    armor: Annotated[Armor | None, gear("armor")] = key(None, "worn armor")
    shield: Annotated[Armor | None, gear("armor")] = key(None, "a shield")
    area: Annotated[Weapon | None, gear("weapons")] = key(
        None, 'a spell or a breath, like { damage = "5d6", save_dc = 15, targets = 4, uses = 2 }'
    )
    attacks: Annotated[
        Routine | None, PlainValidator(_read_attacks, json_schema_input_type=str | list[str])
    ] = key(None, "a printed routine, in place of weapon")
    bab: int = key(0, "base attack bonus", least=0, most=100)
    strength: int = key(10, "Strength", name="str", least=0, most=200)
    dex: int = key(10, "Dexterity", least=0, most=200)
    size: Size = key("medium", "changes attack, Defense and a catalogue weapon's dice")
    speed: int = key(30, "feet, before armor", least=5, most=1000)
    ac: int | None = key(
        None,
        "a whole Armor Class; what the other keys do not explain is worn armor, or natural armor "
        "if armor is given",
        least=0,
        most=200,
    )
    natural_armor: Amount = key(0, "hide, scales or an amulet")
    attack_bonus: Bonus = key(0, "added to attacks and deflections")
    damage_bonus: Bonus = key(0, "added to damage")
    initiative_bonus: Bonus = key(0, "added to initiative")
    defense_bonus: Bonus = key(0, "added to Defense, and kept when flat-footed")
    mage_armor: bool = key(False, "+4 Defense under any armor_model, less worn armor's bonus")
    dodge_bonus: Bonus = key(0, "added to Defense, and lost when flat-footed")
    protection_bonus: Amount = key(
        0, "Protection under any armor_model, which penetration meets last"
    )
    penetration_bonus: Bonus = key(0, "added to a weapon that has penetration", **PENETRATION)
    extra_deflections: int = key(
        0, "deflections bought with attacks", least=0, most=10, **needing(shield_model="deflect")
    )
    dr: Annotated[Reduction, PlainValidator(read_reduction, json_schema_input_type=str | int)] = (
        key(Reduction(), 'damage reduction, like "5/bludgeoning", "10/magic" or "2/-"')
    )
    traits: Annotated[frozenset[str], some_of(*TRAITS)] = key(
        frozenset(), f"any of: {', '.join(TRAITS)}"
    )
    feats: Annotated[frozenset[str], some_of(*FEATS)] = key(
        frozenset(), f"any of: {', '.join(FEATS)}"
    )
    immunities: Annotated[frozenset[str], some_of(*ENERGIES)] = key(
        frozenset(), "kinds of energy whose extra dice do nothing"
    )
    power_attack: Annotated[
        int | str, PlainValidator(_read_power_attack, json_schema_input_type=int | Literal["best"])
    ] = key(0, 'attack traded for melee damage, up to bab; "best" takes the most damage per round')
    combat_expertise: int = key(0, "melee attack traded for dodge, up to bab", least=0, most=5)
    grip: Literal["one-handed", "two-handed"] = key("one-handed", "how a one-handed weapon is held")
    sneak_attack: DiceKey | None = key(
        None, "extra dice against a flat-footed target within 30 feet"
    )
    rend: DiceKey | None = key(None, "damage dealt when two claws hit in one turn")
    regeneration: Amount = key(
        0, "hit points regained each turn; such a creature falls but never dies"
    )
    fast_healing: Amount = key(0, "hit points regained each turn")
    fortitude: Bonus = key(0, "Fortitude save", **needing(massive_damage=True))
    reflex: Bonus | None = key(
        None, "Reflex save, against an area; by default Dexterity and a third of bab"
    )
    character_class: (
        Literal["fighter", "barbarian", "rogue", "warrior", "cleric", "wizard"] | None
    ) = key(None, "a standard build; other keys override it", name="class")
    weapon_magic: int = key(
        0, "enhancement for any weapon that does not give its own", least=0, most=100
    )
    armor_magic: int = key(0, "the same for armor and shield", least=0, most=100)
    challenge: float | None = key(None, "challenge rating; no rule reads it", least=0)
    printed_for: PrintedFor | None = key(None, "", internal=True)
    ac_rest: RestOfAC | None = key(None, "", internal=True)

    classes = CLASSES
    build = staticmethod(standard_build)

    @field_validator("shield")
    @classmethod
    def _has_a_bonus(cls, shield: Armor | None) -> Armor | None:
        if shield and (shield.as_written or shield.points):
            raise ValueError(
                "defense, protection and points are for worn armor. Give a shield a bonus."
            )
        return shield

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.ac is not None and not self.ac_rest:
            raise base.Impossible(
                "ac", "cannot be split around armor of your own making. Remove ac, or that armor."
            )
        if self.area and not self.area.save_dc:
            raise ValueError("an area needs the DC of its Reflex save. Add one, like save_dc = 15.")
        if any(held and held.save_dc for held in (self.weapon, self.off_hand)):
            raise ValueError("a weapon with a save_dc is a spell or a breath. Give it as area.")
        if self.rend and self.claws < 2:
            raise ValueError('rend needs two claws, as in attacks = "2 claws +9 melee (1d6+6)".')
        for name in ("power_attack", "combat_expertise"):
            if isinstance(traded := getattr(self, name), int) and traded > self.bab:
                raise base.Impossible(name, f"{traded} is more than bab, {self.bab}. Lower it.")
        return self

    @classmethod
    def inherit(cls, parent: Raw, child: Raw) -> dict[str, Any]:
        stale: tuple[str, ...] = ()
        if "attacks" in child:
            stale = ("weapon", "off_hand", "printed_for")
        elif "weapon" in child:
            stale = ("attacks", "rend", "printed_for")
        keys = {name: value for name, value in parent.items() if name not in stale} | dict(child)
        if "attacks" in child and "printed_for" not in child:
            built = cls.expand(keys)
            included = ("bab", "str", "dex", "size", "feats", "weapon_magic")
            shield = built.get("shield")
            keys["printed_for"] = {name: built[name] for name in included if name in built} | {
                "shield": not is_none(shield),
                "tower": "tower" in str(shield).casefold(),
            }
        if "ac" in child:  # settled here, so that what changes later moves the Armor Class
            keys["ac_rest"] = rest_of_ac(cls.expand(keys | {"ac_rest": None}))
        return keys

    @classmethod
    def expand(cls, keys: Raw) -> dict[str, Any]:
        return with_rest_of_ac(super().expand(keys))

    def put_away(self) -> PutAway | None:
        added = self.shield and not (self.printed_for and self.printed_for.shield)
        if self.attacks and added and self.main_weapon.handling == "two-handed":
            return PutAway("shield", f"the {self.main_weapon.name} takes both hands")
        return super().put_away()

    def _shoots_past_shield(self) -> bool:
        return bool(self.shield and self.shield.buckler and self.main_weapon.ranged)

    @property
    def main_weapon(self) -> Weapon:
        weapon = self.attacks.weapons[0].weapon if self.attacks else self.weapon
        assert weapon
        return weapon

    @property
    def claws(self) -> int:
        printed = self.attacks.weapons if self.attacks else ()
        return sum(len(one.bonuses) for one in printed if one.weapon.name == "claw")

    @property
    def hardness(self) -> int:
        """That of the worn armor."""
        return self.armor.hardness + 2 * self.magic(self.armor) if self.armor else 0

    def armor_facts(self) -> dict[str, Any]:
        assert self.armor
        worn = self.armor.model_copy(update={"enhancement": self.magic(self.armor)})
        return {
            "armor": worn.name or "own armor",
            "armor_bonus": worn.bonus,
            "price_gp": worn.full_price,
        }

    def remarks(self) -> tuple[str, ...]:
        remarks = [*super().remarks()]
        worn = self.armor and self.armor.name == "armor"  # unless a sweep has replaced it
        if (rest := self.ac_rest) and rest.amount and (worn or rest.to != "armor"):
            remarks.append(f"its AC is given as one number, so {rest}")
        if self.area:
            remarks.append(
                "an area is assumed to catch its full number of targets, and a target with no "
                "reflex to save with Dexterity and a third of bab"
            )
        if spells := STAND_INS.get(self.character_class or ""):
            remarks.append(f"a {base.STAND_IN} with an assumed build, and no spell but {spells}")
        elif self.character_class:
            remarks.append(base.STANDARD_BUILD)
        return tuple(remarks)
