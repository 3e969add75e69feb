"""The keys that a character sheet is filled in from. Those that only rules read are in the book."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, model_validator
from pydantic_core.core_schema import ValidationInfo

from sim.systems.base import PutAway
from sim.systems.games.character import Armed
from sim.systems.games.fifth.classes import CLASSES, class_remarks, class_traits, standard_build
from sim.systems.games.fifth.effects import Casting, Creature, Effect
from sim.systems.games.fifth.gear import ABILITIES, PENETRATION, TYPES, Armor, Guards, Weapon
from sim.systems.games.fifth.printed import Routine, read_routine
from sim.systems.games.fifth.unplayed import sort_effects, unplayed_spells
from sim.systems.keys.armory import Armory, gear, is_none
from sim.systems.keys.model import (
    Amount,
    Bonus,
    DiceKey,
    HitPoints,
    Keys,
    Raw,
    choose,
    key,
    some_of,
)

STYLES = ("archery", "defense", "dueling", "great weapon fighting", "two-weapon fighting")
FEATS = ("alert", "great weapon master", "sharpshooter", "heavy armor master", "dual wielder")
TRAITS = (  # those that a stat block's trait of the same name is taken to be
    *("reckless", "danger sense", "feral instinct", "uncanny dodge", "evasion", "elusive"),
    *("improved divine smite", "colossus slayer", "magic weapons", "magic resistance"),
    *("aura of protection", "ki-empowered strikes"),
    *("blood frenzy", "undead fortitude", "undead", "fiend"),
)
_ANY_TRAIT = tuple(dict.fromkeys((*TRAITS, *class_traits())))

_SHORT = {
    name: name[:3]
    for name in ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
}


def _read_attacks(written: Any, info: ValidationInfo) -> Routine | None:
    assert isinstance(info.context, Armory)
    return None if is_none(written) else read_routine(written, info.context)


def _by_ability(written: Any) -> Any:
    if not isinstance(written, Mapping):
        raise ValueError("must be a table, like { dex = 4, con = 6 }.")
    return {choose(_SHORT.get(name, name), ABILITIES): bonus for name, bonus in written.items()}


def _score(name: str, meaning: str) -> Any:
    return key(10, meaning, name=name, least=1, most=200)


class Kit(Keys):
    """What printed figures already include: they move when any of it changes."""

    armor: Annotated[Armor | None, gear("armor")] = key(None, "worn armor")
    shield: Annotated[Armor | None, gear("armor")] = key(None, "a shield")
    strength: int = _score("str", "Strength")
    dex: int = _score("dex", "Dexterity")
    con: int = _score("con", "Constitution; it does not change hp")
    intelligence: int = _score("int", "Intelligence")
    wis: int = _score("wis", "Wisdom")
    cha: int = _score("cha", "Charisma")
    proficiency: Amount = key(2, "proficiency bonus")
    style: Annotated[frozenset[str], some_of(*STYLES)] = key(
        frozenset(), f"fighting styles, any of: {', '.join(STYLES)}"
    )
    natural_armor: Amount = key(0, "hide or scales; the better of it and worn armor counts")
    unarmored_defense: Literal["con", "wis"] | None = key(
        None, "the ability that a barbarian or a monk adds to Armor Class"
    )
    mage_armor: bool = key(False, "Armor Class 13 + Dexterity, while no armor is worn")
    defense_bonus: Bonus = key(0, "added to Armor Class under any armor_model")
    weapon_magic: Amount = key(0, "enhancement for any weapon that does not give its own")
    armor_magic: Amount = key(0, "the same for armor and shield")

    @property
    def scores(self) -> dict[str, int]:
        own = (self.strength, self.dex, self.con, self.intelligence, self.wis, self.cha)
        return dict(zip(ABILITIES, own, strict=True))


class Fighter(Kit, Creature, Armed):
    hp: HitPoints = key(..., "hit points")
    ac: int | None = key(
        None,
        "a printed Armor Class; with no armor, its surplus is natural armor",
        least=1,
        most=100,
    )
    weapon: Annotated[Weapon | None, gear("weapons")] = key(
        None, "required, unless attacks is given"
    )
    off_hand: Annotated[Weapon | None, gear("weapons")] = key(
        None, "a second weapon, for the bonus action; both must be light, but for a dual wielder"
    )
    grip: Literal["one-handed", "two-handed"] = key("one-handed", "how a versatile weapon is held")
    extra_attacks: int = key(
        0, "more attacks with the weapon or spell in an action", least=0, most=10
    )
    attacks: Annotated[
        Routine | None, PlainValidator(_read_attacks, json_schema_input_type=str | list[Any])
    ] = key(None, "a stat block's actions, in place of weapon")
    area: Annotated[Weapon | None, gear("weapons")] = key(
        None, "a breath or a spell, used whenever it is ready and deals more than the routine"
    )
    attack_bonus: Bonus = key(0, "added to attacks")
    damage_bonus: Bonus = key(0, "added to the damage of attacks")
    initiative_bonus: Bonus = key(0, "added to initiative")
    protection_bonus: Amount = key(0, "Protection under any armor_model")
    penetration_bonus: Bonus = key(0, "added to a weapon that has penetration", **PENETRATION)
    good_saves: Annotated[frozenset[str], some_of(*ABILITIES)] = key(
        frozenset(), "the saving throws that add proficiency"
    )
    saves: Annotated[dict[str, Bonus], BeforeValidator(_by_ability)] = key(
        {}, "printed saving throws, like { dex = 4 }"
    )
    resistances: Guards = key({}, 'like "cold, fire", "nonmagical" or "nonmagical unless silver"')
    vulnerabilities: Guards = key({}, "the same, for doubled damage")
    immunities: Guards = key({}, "the same, for no damage")
    regeneration_stopped_by: Annotated[frozenset[str], some_of(*TYPES)] = key(
        frozenset(), "types of damage that stop the next turn's regeneration"
    )
    martial_arts: DiceKey | None = key(None, "a monk's die; gives a bonus unarmed strike")
    spell_slots: tuple[Annotated[int, Field(ge=1, le=9)], ...] = key(
        (), "the level of each slot, like [1, 1, 2]; with any, a melee hit is a Divine Smite"
    )
    traits: Annotated[frozenset[str], some_of(*_ANY_TRAIT)] = key(
        frozenset(), f"any of: {', '.join(_ANY_TRAIT)}"
    )
    feats: Annotated[frozenset[str], some_of(*FEATS)] = key(
        frozenset(), f"any of: {', '.join(FEATS)}"
    )
    character_class: Literal[CLASSES] | None = key(  # type: ignore[valid-type]
        None, "a standard build; other keys override it", name="class"
    )
    challenge: float | None = key(None, "challenge rating; only Turn Undead reads it", least=0)
    ac_for: Kit | None = key(None, "", internal=True)
    attacks_for: Kit | None = key(None, "", internal=True)

    classes = CLASSES
    build = staticmethod(standard_build)

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.attacks and self.extra_attacks and not self.character_class:
            raise ValueError("extra_attacks cannot be added to printed attacks. Add a Multiattack.")
        if len(self.spell_slots) > 30:
            raise ValueError("has more than 30 spell_slots, the limit. List fewer.")
        return self

    @classmethod
    def inherit(cls, parent: Raw, child: Raw) -> dict[str, Any]:
        stale = ("weapon", "off_hand", "area") * ("attacks" in child)
        stale += ("attacks",) * ("weapon" in child)
        keys = {name: value for name, value in parent.items() if name not in stale} | dict(child)
        for printed in ("ac", "attacks"):
            if printed in child and f"{printed}_for" not in child:
                built = cls.expand(keys)
                for slot in ("armor", "shield"):  # a table is not the catalogue's piece of its name
                    if isinstance(built.get(slot), Mapping):
                        built[slot] = {**built[slot], "name": ""}
                keys[f"{printed}_for"] = {
                    k.name: built[k.name] for k in Kit._keys() if k.name in built
                }
        return keys

    @classmethod
    def expand(cls, keys: Raw) -> dict[str, Any]:
        """A `casting` beside a class changes only the parts that it names."""
        built = super().expand(keys)
        if "class" in keys and isinstance(keys.get("casting"), Mapping):
            usual = super().expand({k: v for k, v in keys.items() if k != "casting"})["casting"]
            built["casting"] = usual | dict(keys["casting"])
        return built

    def put_away(self) -> PutAway | None:
        added = self.shield and not (self.attacks_for and self.attacks_for.shield)
        for weapon, use in self.attacks.attacks if self.attacks and added else ():
            if use.count and weapon.handling == "two-handed":
                return PutAway("shield", f"the {weapon.name} takes both hands")
        return super().put_away()

    @property
    def two_handed(self) -> bool:
        weapon = self.weapon
        return super().two_handed and bool(
            weapon and (weapon.versatile or weapon.handling == "two-handed")
        )

    @property
    def fights_with_two(self) -> bool:
        held = [one for one in (self.weapon, self.off_hand) if one and one.category != "spell"]
        light = all(one.handling == "light" for one in held)
        return len(held) == 2 and (light or "dual wielder" in self.feats)

    def armor_facts(self) -> dict[str, Any]:
        assert self.armor
        return {
            "armor": self.armor.name or "own armor",
            "armor_bonus": self.armor.bonus,
            "price_gp": None if self.magic(self.armor) else self.armor.price,
        }

    @property
    def all_effects(self) -> tuple[Effect, ...]:
        """Without those of an attack that it no longer has."""
        routine = self.attacks or Routine((), None, ())
        names = {"", *(one.weapon.name for one in (*routine.attacks, routine.area) if one)}
        names |= {self.weapon.name} if self.weapon else set()
        return tuple(one for one in (*self.effects, *routine.effects) if one.attack in names)

    @classmethod
    @lru_cache(maxsize=16)
    def book_spells(cls) -> tuple[str, ...]:
        """The spells that the book has, the most wanted first."""
        return next((tuple(dict(k.about.explained)) for k in cls._keys() if k.name == "spells"), ())

    def sorted_effects(self) -> tuple[list[Effect], dict[str, bool]]:
        attacks = self.attacks.attacks if self.attacks else ()
        damage = sum(weapon.damage.mean * use.count for weapon, use in attacks)
        return sort_effects(self.all_effects, self.book_spells(), damage)

    def _unplayed(self, deciding: bool) -> list[str]:
        found = self.sorted_effects()[1] | unplayed_spells(
            self.casting or Casting(), self.book_spells()
        )
        return [name for name, decides in found.items() if decides == deciding]

    def lacking(self) -> tuple[str, ...]:
        own = (*self._unplayed(True), *(self.attacks.lacks if self.attacks else ()))
        # What is left of an effect that is played, like "swallow's being cut open", decides little.
        played = tuple(f"{one.name}{end}" for one in self.all_effects for end in ("'s ", " in "))
        rest = (one for one in super().lacking() if one in self.lacks or not one.startswith(played))
        return tuple(dict.fromkeys((*own, *rest)))

    def remarks(self) -> tuple[str, ...]:
        remarks = [*super().remarks()]
        idle = {one.name: one.attack for one in self.effects if one not in self.all_effects}
        remarks += [f'{name} is not used: it has no attack "{idle[name]}"' for name in idle]
        if minor := self._unplayed(False):
            remarks.append(f"left out: {', '.join(minor)}")
        if self.character_class:
            remarks += class_remarks(self.character_class, self.level or 1)
        if "great weapon master" in self.feats:
            remarks.append("left out: Great Weapon Master's bonus attack")
        if self.off_hand and not self.fights_with_two:
            remarks.append("makes no off-hand attack: that takes two light weapons or dual wielder")
        routine = self.attacks
        if routine and not (self.area or routine.area):
            remarks += ["has no damaging attack that it can make at will, so cannot win"] * (
                not any(use.count for _, use in routine.attacks)
            )
        return tuple(remarks)
