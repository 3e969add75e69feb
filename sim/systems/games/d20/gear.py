"""Weapons, armor and shields."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import PlainValidator, model_validator

from sim import limits
from sim.dice import Dice
from sim.input.spelling import plain
from sim.systems.book import common
from sim.systems.keys.armory import Item
from sim.systems.keys.model import Amount, DiceKey, Raw, choose, key, needing, read_dice, shown

TYPES = ("bludgeoning", "piercing", "slashing")
ENERGIES = ("acid", "cold", "electricity", "fire", "sonic", "force", "energy")
MATERIALS = ("adamantine", "silver", "cold iron", "good", "evil", "lawful", "chaotic")
PENETRATION = needing(penetration=["listed", "universal"])

_PREFIX = re.compile(r"(?:\+\s?([0-9]{1,3})|(masterwork|mwk)|(keen))\s+")


class Critical(NamedTuple):
    threat: int = 20  # the lowest face that threatens
    multiplier: int = 2

    def doubled(self) -> Critical:
        return self._replace(threat=max(21 - 2 * (21 - self.threat), 2))

    def __str__(self) -> str:
        return f"{self.threat}-20/x{self.multiplier}" if self.threat < 20 else f"x{self.multiplier}"


def read_critical(written: Any) -> Critical:
    if isinstance(written, Critical):
        return written
    text = plain(str(written)).replace(" ", "").replace("*", "x")
    found = re.fullmatch(r"(?:([0-9]{1,2})-20|20)?/?(?:x([0-9]{1,2}))?", text)
    if found and text.strip("/"):
        critical = Critical(int(found[1] or 20), int(found[2] or 2))
        if 2 <= critical.threat <= 20 and 1 <= critical.multiplier <= 10:
            return critical
    raise ValueError(
        f'cannot read {shown(written)} as a critical. Write it like "19-20/x2" or "x3", up to x10.'
    )


def read_types(written: Any) -> frozenset[str]:
    """Whether a weapon is "and" or "or", its wielder gets the better of the two."""
    words = (
        written if isinstance(written, list | frozenset) else re.split(r"[\s,/&+]+", str(written))
    )
    initials = {kind[0]: kind for kind in TYPES}
    kinds = [w for w in map(str.casefold, map(str, words)) if w not in ("and", "or", "")]
    return frozenset(initials.get(word) or choose(word, TYPES) for word in kinds)


class Extra(NamedTuple):
    """Dice that a critical hit does not multiply. Energy passes armor and damage reduction."""

    dice: Dice
    energy: str = ""


def read_extras(written: Any) -> tuple[Extra, ...]:
    extras = []
    for one in written if isinstance(written, list | tuple) else [written]:
        if isinstance(one, Extra):
            extras.append(one)
        elif named := re.fullmatch(r"(.*[0-9])\s+([^\W\d]{2,})", str(one).strip()):
            extras.append(Extra(Dice.parse(named[1]), choose(named[2], ENERGIES)))
        else:
            extras.append(Extra(read_dice(one)))
    if len(extras) > 4 or any(extra.dice.lowest < 0 for extra in extras):
        raise ValueError('must be at most four amounts of 0 or more, like "1d6 fire".')
    return tuple(extras)


class Share(NamedTuple):
    """Protection as a share of the damage."""

    percent: int


Protection = int | Dice | Share


def _read_protection(written: Any) -> Protection:
    if isinstance(written, str) and (share := re.fullmatch(r"\s*([0-9]{1,3})\s*%\s*", written)):
        if int(share[1]) > 100:
            raise ValueError(f"{shown(written)} is more than all the damage. Write up to 100%.")
        return Share(int(share[1]))
    if isinstance(written, float) or (dice := read_dice(written)).lowest < 0:
        raise ValueError(f'{shown(written)} is not a Protection. Write it like 4, "1d6" or "30%".')
    return dice if dice.groups else dice.flat


def _read_defense(written: Any) -> int:
    if isinstance(written, bool) or not re.fullmatch(r"[+-]?[0-9]{1,3}", plain(str(written))):
        raise ValueError(f"{shown(written)} is not a Defense bonus. Write a whole number.")
    return int(plain(str(written)))


def _by_type(read: Any) -> PlainValidator:
    def for_each_type(written: Any) -> dict[str, Any]:
        if not isinstance(written, Mapping):
            return dict.fromkeys(TYPES, read(written))
        return dict.fromkeys(TYPES, 0) | {choose(k, TYPES): read(v) for k, v in written.items()}

    return PlainValidator(for_each_type, json_schema_input_type=int | str | dict[str, int | str])


class Gear(Item):
    enhancement: int = key(0, "magic bonus", least=0, most=100)
    masterwork: bool = key(False, "+1 to attack or to deflect, unless it is magical")
    price: float | None = key(None, "in gold pieces, before masterwork and magic", least=0)

    @classmethod
    def read_name(cls, name: str) -> tuple[str, Raw]:
        name, keys = plain(name), dict[str, Any]()
        while found := _PREFIX.match(name):
            keys |= {"enhancement": int(found[1])} if found[1] else {}
            keys |= {"masterwork": True} if found[2] else {"keen": True} if found[3] else {}
            name = name[found.end() :]
        if found := re.search(r"\s\+([0-9]{1,3})$", name):
            name, keys["enhancement"] = name[: found.start()], int(found[1])
        return name, keys


class Weapon(Gear, common.Weapon):
    damage: DiceKey = key(..., 'dice, like "1d8"; 0 for a weapon that does no damage')
    critical: Annotated[Critical, PlainValidator(read_critical, json_schema_input_type=str)] = key(
        Critical(), 'threat range and multiplier, like "19-20/x2"'
    )
    type: Annotated[
        frozenset[str], PlainValidator(read_types, json_schema_input_type=str | list[str])
    ] = key(frozenset(), 'bludgeoning, piercing or slashing; several are joined by "and" or "or"')
    handling: Literal["light", "one-handed", "two-handed", "ranged"] = key(
        "one-handed", "how it is held; a melee weapon set to ranged is thrown"
    )
    range: int | None = key(None, "range increment in feet", least=1, most=2000)
    penetration: Amount | None = key(
        None,
        "armor that it ignores, in place of the listed value",
        **PENETRATION,
    )
    reach: bool = key(False, "strikes from behind the front rank of a group")
    save_dc: int | None = key(
        None,
        "for a fighter's area: no attack is rolled, and a Reflex save halves it",
        least=1,
        most=100,
    )
    energy: Literal["acid", "cold", "electricity", "fire", "sonic", "force", "energy"] = key(
        "energy", "the kind of an area's damage, for immunities"
    )
    keen: bool = key(False, "doubles the threat range")
    extra_damage: Annotated[
        tuple[Extra, ...], PlainValidator(read_extras, json_schema_input_type=str | list[str])
    ] = key((), 'dice that criticals do not multiply, like "1d6 fire"')
    material: (
        Literal["adamantine", "silver", "cold iron", "good", "evil", "lawful", "chaotic"] | None
    ) = key(None, "a material or alignment that gets past damage reduction")
    category: Literal["simple", "martial", "exotic", "natural"] | None = key(
        None, "its group, for sweeps and outliers"
    )
    missile: Literal["thrown", "sling", "bow", "composite bow", "crossbow"] = key(
        "thrown", "for a ranged weapon: decides its Strength bonus, longest range and hands"
    )
    magazine: int = key(
        0, "shots before a turn is spent reloading; 0 never reloads", least=0, most=20
    )
    single_shot: bool = key(False, "makes no iterative attacks")
    finesse: bool = key(False, "works with Weapon Finesse though it is not light")
    sized: bool = key(False, "its dice are a Medium wielder's, and follow the wielder's size")
    one_hand: bool = key(False, "a launcher that leaves a hand free", internal=True)
    soft: bool = key(False, "has no universal penetration", internal=True)
    whip: bool = key(False, "useless against armor", internal=True)
    unarmed: bool = key(False, "light, but gains from Power Attack", internal=True)
    melee_penetration: bool = key(
        False, "its listed penetration is lost when thrown", internal=True
    )
    boulder: bool = key(False, "cannot be deflected: a boulder, siege missile or spell")

    _outdates: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "damage": ("sized",),
        "penetration": ("melee_penetration",),
    }

    @model_validator(mode="after")
    def _has_range(self) -> Self:
        if self.ranged and self.range is None:
            raise ValueError("a ranged weapon needs a range. Add one in feet, like range = 10.")
        return self

    @property
    def ranged(self) -> bool:
        return self.handling == "ranged"

    @property
    def needs_both_hands(self) -> bool:
        launcher = self.ranged and self.missile not in ("thrown", "sling") and not self.one_hand
        return launcher or self.handling == "two-handed"

    def groups(self) -> tuple[str, ...]:
        reach = "ranged" if self.ranged else "melee"
        return (self.category or "", self.handling, reach, *self.type, "weapons")


class Armor(Gear):
    bonus: Amount = key(0, "armor or shield bonus")
    max_dex: Amount | None = key(None, "the most Dexterity bonus that it allows")
    kind: Literal["light", "medium", "heavy", "shield"] | None = key(
        None, "medium and heavy armor slow the wearer"
    )
    hardness: int = key(10, "resistance to wear", least=0, most=100, **needing(wear=True))
    defense: Annotated[dict[str, int] | None, _by_type(_read_defense)] = key(
        None, "Defense under any armor_model, in place of bonus; a number or a table by damage type"
    )
    protection: Annotated[dict[str, Protection] | None, _by_type(_read_protection)] = key(
        None,
        'Protection under any armor_model, in place of bonus: a number, dice, a share like "30%", '
        "or a table of those by damage type",
    )
    points: int = key(
        0, "a pool that absorbs damage through until it is spent", least=0, most=limits.HIT_POINTS
    )
    tower: bool = key(False, "a tower shield: -2 to attack and to deflect")
    buckler: bool = key(False, "a shield that can be worn with a bow or crossbow")

    @property
    def as_written(self) -> bool:
        return self.defense is not None or self.protection is not None

    @property
    def full_price(self) -> float | None:
        if self.price is None:
            return None
        return (
            self.price
            + 150 * (self.masterwork or self.enhancement > 0)
            + 1000 * self.enhancement**2
        )

    def groups(self) -> tuple[str, ...]:
        return (self.kind or "", "shields" if self.kind == "shield" else "armor")
