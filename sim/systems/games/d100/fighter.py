"""A fighter's keys."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from sim.dice import Dice
from sim.systems.base import Impossible, PutAway
from sim.systems.book import common
from sim.systems.games.d100.gear import LOCATIONS, Armor, Maneuver, Weapon
from sim.systems.keys.armory import NONE, Armory, gear, is_none
from sim.systems.keys.model import Amount, Bonus, HitPoints, Raw, fold, key, shown

_USUAL_ROLL = 5


def _read_trait(written: Any) -> Any:
    if not isinstance(written, Mapping):
        return written
    level, d10 = written.get("level"), written.get("roll", _USUAL_ROLL)
    whole = type(level) is int and type(d10) is int and set(written) <= {"level", "roll"}
    if not whole or level not in range(1, 6) or d10 not in range(1, 11):
        raise ValueError(
            f"{shown(written)} is not a trait. Write a value, or a level of 1 to 5 with a roll of "
            "1 to 10, like { level = 3, roll = 6 }."
        )
    return 10 if level == 1 else 10 * (written["level"] - 1) + d10


def _no_bare_points(written: Any) -> Any:
    if isinstance(written, int | float):
        raise ValueError(
            f"{shown(written)} names no location. Write points like {{ torso = 3 }}, or a name."
        )
    return written


Trait = Annotated[
    int,
    Field(ge=0, le=200),
    BeforeValidator(_read_trait, json_schema_input_type=int | dict[Literal["level", "roll"], int]),
]
Level = Annotated[int, Field(ge=0, le=5)]
# "none" takes away a shield as it does any other gear.
Carried = Annotated[bool, BeforeValidator(lambda written: False if is_none(written) else written)]


class Fighter(common.Fighter):
    health_key: ClassVar[str] = "vitality"
    slots: ClassVar[Mapping[str, str]] = {
        "weapon": "weapons",
        "off_hand": "weapons",
        "armor": "armor",
        "maneuver": "maneuvers",
    }

    vitality: HitPoints = key(..., "the fighter is out when it falls to 0")
    senses: Trait = key(25, "the higher acts first; a value, or like { level = 3, roll = 6 }")
    dexterity: Trait = key(25, "the trait under the fighting skills; written like senses")
    agility: Trait = key(25, "the trait under the dodge; written like senses")
    weapon_skill: Level = key(0, "level 0 to 5, with whatever weapon is held")
    brawl_skill: Level = key(0, "level 0 to 5, used without a weapon")
    dodge_skill: Level = key(0, "level 0 to 5; 3 or more gives a third action")
    weapon: Annotated[Weapon | None, gear("weapons")] = key(
        None, 'a name, or like { damage = "1d6+2" }; without one the fighter brawls'
    )
    off_hand: Annotated[Weapon | None, gear("weapons")] = key(
        None, "a second weapon; at weapon skill 3 or more it gives a third action"
    )
    shield: Carried = key(False, "gives a third action, for a parry")
    armor: Annotated[Armor | None, gear("armor"), BeforeValidator(_no_bare_points)] = key(
        None, "a name, or points by location, like { torso = 3, head = 1 }"
    )
    damage_bonus: Bonus = key(0, "from Strength; multiplied with the dice")
    attack_bonus: Bonus = key(0, "added to every attack test")
    defense_bonus: Bonus = key(0, "added to every parry and dodge")
    tactic: Literal["balanced", "all_out", "cautious"] = key(
        "balanced", "an attack and a defense; two attacks; or defending whenever there is a choice"
    )
    stance: Literal["normal", "aggressive", "defensive"] = key(
        "normal",
        "at skill 3: +20 attack and -20 defense when acting first, or the reverse and yielding",
    )
    aim: Literal["torso", "head", "arms", "legs"] = key(
        "torso", "head and arms are -10, legs -20; the head multiplies damage"
    )
    charge: bool = key(False, "opens with one attack for double damage, and no defenses")
    seize: bool = key(True, "takes the initiative after landing a blow and taking none")
    yields: bool = key(False, "gives up the initiative, and acts last in every round")
    dodge_missiles: bool = key(
        True, "dodges a missile whenever the tactic has two actions for it, however poor the odds"
    )
    maneuver: Annotated[Maneuver | None, gear("maneuvers")] = key(
        None, "one of the file's [maneuvers.NAME], used for as long as combat points last"
    )
    combat_points: Amount = key(0, "the pool that pays for the maneuver; it does not refill")
    stand_ins: tuple[Literal["vitality", "damage_bonus"], ...] = key(
        (), "the keys whose values are ours, not the rulebook's", internal=True
    )

    @model_validator(mode="after")
    def _can_fight_so(self) -> Self:
        skill = "weapon_skill" if self.weapon else "brawl_skill"
        if self.stance != "normal" and getattr(self, skill) < 3:
            raise Impossible(
                "stance", f'a stance needs {skill} 3. Raise it, or set stance = "normal".'
            )
        if self.charge and self.weapon and self.weapon.flies:
            raise Impossible(
                "charge", "nobody charges with a missile. Set charge = false, or change the weapon."
            )
        if self.off_hand and not self.off_hand.fits_off_hand:
            raise Impossible(
                "off_hand", "must be a one-handed melee weapon. Make it the main weapon instead."
            )
        return self

    def sheet(self, writer: common.SheetWriter) -> dict[str, Any]:
        written = super().sheet(writer)
        hands = writer.item("weapons", Weapon.model_construct(name="bare hands", damage=Dice()))
        return written | {"routine": (written["weapon"] or hands,)}

    @classmethod
    def inherit(cls, parent: Raw, child: Raw) -> dict[str, Any]:
        keys = super().inherit(parent, child)
        if isinstance(parent.get("stand_ins"), list) and "stand_ins" not in child:
            keys["stand_ins"] = [name for name in parent["stand_ins"] if str(name) not in child]
        return keys

    @classmethod
    def choices(cls, key: str, words: str, armory: Armory) -> list[Any]:
        if key not in cls.slots:
            return []
        names = armory.group(
            cls.slots[key], words, lambda item: key != "off_hand" or item.fits_off_hand
        )
        return [NONE, *names] if fold(words) == "all" and key != "weapon" else names

    def put_away(self) -> PutAway | None:
        if self.off_hand and not (self.weapon and self.weapon.fits_off_hand):
            return PutAway("off_hand", "a second weapon needs a one-handed melee weapon beside it")
        if self.shield and self.weapon and self.weapon.two_handed:
            return PutAway("shield", f"the {self.weapon.name or 'weapon'} takes both hands")
        if self.shield and self.off_hand:
            return PutAway("shield", "the off hand holds a weapon")
        return None

    def bare(self) -> Self | None:
        return super().bare() if self.armor and self.armor.points else None

    def armor_facts(self) -> dict[str, Any]:
        assert self.armor
        points = ", ".join(f"{place} {n}" for place, n in self.armor.points.items())
        return {"armor": (self.armor.name or points) + self.armor.mark}

    def remarks(self) -> tuple[str, ...]:
        weapons = (self.weapon, self.off_hand)
        vitality = "vitality" in self.stand_ins
        damage = "damage_bonus" in self.stand_ins or any(w and w.stand_in for w in weapons)
        remarks = [*super().remarks()]
        if ours := " and ".join(["vitality"] * vitality + ["damage"] * damage):
            remarks.append(f"stand-in {ours}, not the rulebook's")
        if self.armor and self.armor.stand_in:
            remarks.append("stand-in armor, not the rulebook's")
        if not self.weapon:
            remarks.append("unarmed damage is a stand-in, unless the variant sets brawl_damage")
        if self.off_hand and self.weapon_skill < 3:
            remarks.append("the second weapon is unused below weapon_skill 3")
        if self.maneuver and self.maneuver.cost > self.combat_points:
            remarks.append("the maneuver is unused where combat_points are below its cost")
        return tuple(remarks)

    def boosts(self, points: int) -> dict[str, Self]:
        """A point of attack or defense is one in a hundred; protection covers every location."""
        more = self._with_bonuses(points, "attack", "damage", "defense")
        armor = self.armor or Armor()
        thicker = {place: max(getattr(armor, place) + points, 0) for place in LOCATIONS}
        more["protection"] = self.model_copy(update={"armor": armor.model_copy(update=thicker)})
        return more | super().boosts(points)
