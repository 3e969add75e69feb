"""Weapons, armor, and the types of damage."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

from pydantic import PlainValidator, model_validator

from sim.dice import Dice
from sim.input.spelling import plain
from sim.systems.book import common
from sim.systems.keys.armory import Item, is_none
from sim.systems.keys.model import Amount, DiceKey, Raw, choose, key, needing, shown

Ability = Literal["str", "dex", "con", "int", "wis", "cha"]
DamageType = Literal[
    "bludgeoning", "piercing", "slashing", "acid", "cold", "fire", "force",
    "lightning", "necrotic", "poison", "psychic", "radiant", "thunder",
]  # fmt: skip
ABILITIES: tuple[str, ...] = get_args(Ability)
TYPES: tuple[str, ...] = get_args(DamageType)
PENETRATION = needing(penetration=["listed", "universal"])
_MOST_RIDERS = 4
_NONMAGICAL = re.compile(
    r"(?:(?:damage )?from )?non-? ?magical(?: (?:attacks|weapons|damage))?"
    r"(?: (?:that aren't|that are not|not made with|unless)"
    r" (silver|adamantine)(?:ed)?(?: weapons)?)?$"
)


class Rider(NamedTuple):
    """Damage of its own type, beside a weapon's."""

    dice: Dice
    kind: str


def read_riders(written: Any) -> tuple[Rider, ...]:
    riders = []
    for one in written if isinstance(written, list | tuple) else [written]:
        if isinstance(one, Rider):
            riders.append(one)
        elif named := re.fullmatch(r"(.*[0-9]) ([^\W\d]+?)( damage)?", plain(str(one))):
            riders.append(Rider(Dice.parse(named[1]), choose(named[2], TYPES)))
        elif not is_none(one):
            raise ValueError(f'{shown(one)} needs dice and a type. Write it like "2d6 fire".')
    if len(riders) > _MOST_RIDERS or any(rider.dice.lowest < 0 for rider in riders):
        raise ValueError(f'must be at most {_MOST_RIDERS} amounts of 0 or more, like "2d6 fire".')
    return tuple(riders)


def read_guards(written: Any) -> dict[str, tuple[str, ...]]:
    """Resistances or the like: each type of damage, with what gets past it.

    >>> read_guards("Cold; piercing from nonmagical attacks that aren't silvered")
    {'cold': (), 'piercing': ('magic', 'silver')}
    """
    if isinstance(written, Mapping | bool) or len(str(written)) > 1000:
        raise ValueError('must list types of damage, like "cold, fire" or "nonmagical".')
    guards: dict[str, tuple[str, ...]] = {}
    text = ";".join(map(str, written)) if isinstance(written, list | tuple) else str(written)
    for clause in plain(text).replace("’", "'").split(";"):
        limited = _NONMAGICAL.search(clause.strip(" ."))
        listed = clause.strip(" .")[: limited.start() if limited else None]
        words = (word.strip() for word in re.split(r",|\band\b", listed))
        kinds = [choose(word, TYPES) for word in words if word not in ("", "-", "none")]
        guards |= dict.fromkeys([k for k in kinds if not limited or k not in TYPES[:3]], ())
        if limited:
            for kind in [kind for kind in kinds if kind in TYPES[:3]] or TYPES[:3]:
                guards.setdefault(kind, ("magic", *filter(None, limited.groups())))
    return guards


_Words = str | list[str]
Riders = Annotated[tuple[Rider, ...], PlainValidator(read_riders, json_schema_input_type=_Words)]
Guards = Annotated[Raw, PlainValidator(read_guards, json_schema_input_type=_Words)]


class Gear(Item):
    enhancement: int = key(0, "magic bonus", least=0, most=100)
    price: float | None = key(None, "in gold pieces, before magic", least=0)

    @classmethod
    def read_name(cls, name: str) -> tuple[str, Raw]:
        name, keys = plain(name), dict[str, Any]()
        if found := re.search(r"^\+ ?([0-9]{1,3}) |,? \+([0-9]{1,3})$", name):
            name, keys["enhancement"] = name.replace(found[0], ""), int(found[1] or found[2])
        if issubclass(cls, Weapon) and (found := re.match(r"(silver|adamantine)(ed)? ", name)):
            name, keys["material"] = name[found.end() :], found[1]
        return name, keys


class Weapon(Gear, common.Weapon):
    damage: DiceKey = key(..., 'dice, like "1d8"')
    type: DamageType = key("bludgeoning", "its type of damage")
    handling: Literal["light", "one-handed", "two-handed", "ranged"] = key(
        "one-handed", "how it is held"
    )
    category: Literal["simple", "martial", "natural", "spell"] | None = key(
        None, "its group, for sweeps; a spell is magical, and adds no ability to damage"
    )
    versatile: DiceKey | None = key(None, 'its dice with grip = "two-handed"')
    finesse: bool = key(False, "uses the better of Strength and Dexterity")
    thrown: bool = key(False, "uses Strength when its handling is ranged")
    heavy: bool = key(False, "counts for Great Weapon Master")
    loading: bool = key(False, "shoots once in an action")
    reach: bool = key(False, "strikes from behind the front rank of a group")
    ability: Ability | None = key(None, "the ability that it uses, in place of the usual one")
    material: Literal["silver", "adamantine"] | None = key(None, "gets past some resistances")
    penetration: Amount | None = key(
        None, "armor that it ignores, in place of the listed value", **PENETRATION
    )
    extra_damage: Riders = key((), 'riders, like "2d6 fire"; armor does not stop them')
    save: Ability | None = key(
        None, "the target saves against save_damage, or if there is none, in place of the attack"
    )
    save_dc: int | None = key(None, "of the save; 8 + proficiency + ability if left out", least=1)
    half: bool = key(True, "a successful save takes half, not nothing")
    save_damage: Riders = key((), 'what a hit adds if the save fails, like "3d6 poison"')
    recharge: int = key(0, "as an area, is ready again on this d6", least=0, most=6)
    bloodied_damage: DiceKey | None = key(None, "a swarm's dice at half its hit points or fewer")
    melee: bool = key(False, "is no ranged weapon, even when it is thrown", internal=True)
    one_hand: bool = key(False, "a ranged weapon that leaves a hand free", internal=True)

    @model_validator(mode="after")
    def _has_its_save(self) -> Self:
        if (self.save_damage or self.save_dc) and not self.save:
            raise ValueError(
                'save_damage and save_dc need a saving throw. Add one, like save = "con".'
            )
        if self.extra_damage and not self.attack_roll:
            raise ValueError("extra_damage needs an attack roll. Add it to damage, or drop save.")
        return self

    @property
    def attack_roll(self) -> bool:
        return not self.save or bool(self.save_damage)

    @property
    def ranged(self) -> bool:
        return self.handling == "ranged"

    @property
    def needs_both_hands(self) -> bool:
        launcher = self.ranged and not (self.thrown or self.one_hand or self.category == "spell")
        return launcher or self.handling == "two-handed"

    def groups(self) -> tuple[str, ...]:
        reach = "ranged" if self.ranged else "melee"
        return (self.category or "", self.handling, reach, self.type, "weapons")


class Armor(Gear):
    bonus: Amount = key(0, "its own part of Armor Class: 8 for plate")
    kind: Literal["light", "medium", "heavy", "shield"] | None = key(
        None, "medium armor adds at most 2 of Dexterity, and heavy armor none"
    )
    max_dex: Amount | None = key(None, "a further limit on the Dexterity bonus")

    def groups(self) -> tuple[str, ...]:
        return (self.kind or "", "shields" if self.kind == "shield" else "armor")
