"""What the editions of d20 share: a fighter with two hands, worn armor, and perhaps a class."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import field_validator, model_validator

from sim.systems.base import Impossible, PutAway
from sim.systems.book import common
from sim.systems.keys.armory import NONE, Armory
from sim.systems.keys.model import Raw, fold, key

NUMBER_WORDS = (
    *("one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve"),
)
MOST_ATTACKS = 20  # in a printed routine
# Among what is left out: magic, and whatever takes a foe out of the fight.
_DECIDES = re.compile(
    r"\b(spells|spell-like|spellcasting|psionics|legendary|mythic actions|breath weapon|paraly|"
    r"petrif|swallow|engulf|gaze|energy drain|level drain|dominat|charm|possess|enslave|stun|"
    r"sleep|death (attack|touch|ray)|disintegrat|eye rays|mind blast|captivating|confusion|"
    r"summon|incorporeal(?! movement))"
)
_AGAINST = re.compile(r"immun|resist|against|vs\b|vulnerab")


def modifier(score: int) -> int:
    return (score - 10) // 2


class Armed(common.Fighter):
    level: int | None = key(None, "the level of its class; 1 if left out", least=1, most=20)
    left_out: str = key("", "abilities that are not modelled; shown with the results")
    guessed: tuple[str, ...] = key((), "what a roster's row left unsaid; shown with the results")

    if TYPE_CHECKING:  # each edition declares these keys, with its own kinds of gear
        weapon: Any
        off_hand: Any
        armor: Any
        shield: Any
        attacks: Any
        grip: str
        character_class: str | None
        weapon_magic: int
        armor_magic: int

    classes: ClassVar[tuple[str, ...]]
    slots: ClassVar[Mapping[str, str]] = {
        "weapon": "weapons",
        "off_hand": "weapons",
        "area": "weapons",
        "armor": "armor",
        "shield": "armor",
    }

    @field_validator("armor", check_fields=False)
    @classmethod
    def _is_worn(cls, armor: Any) -> Any:
        if armor and armor.kind == "shield":
            raise ValueError(f'"{armor.name}" is a shield. Give it as shield = "{armor.name}".')
        return armor

    @field_validator("shield", check_fields=False)
    @classmethod
    def _is_shield(cls, shield: Any) -> Any:
        if shield and shield.kind not in ("shield", None):
            raise ValueError(
                f'"{shield.name}" is not a shield. Give it as armor = "{shield.name}".'
            )
        return shield

    @model_validator(mode="after")
    def _is_armed(self) -> Self:
        if (self.weapon is None) == (self.attacks is None):
            raise ValueError(
                'needs either a weapon or attacks, and not both. Write weapon = "longsword", or '
                '"unarmed strike" for bare hands.'
            )
        if self.level and not self.character_class:
            raise ValueError(f"level needs a class. Add one of: {', '.join(self.classes)}.")
        if self.attacks and self.off_hand:
            raise ValueError("off_hand cannot be added to printed attacks. Write it into the line.")
        if self.off_hand and (self.off_hand.ranged or self.off_hand.needs_both_hands):
            raise Impossible("off_hand", "the off hand takes a light or one-handed melee weapon.")
        return self

    @staticmethod
    def build(name: str, level: int) -> dict[str, Any]:
        """The keys of a class at a level."""
        raise NotImplementedError

    @classmethod
    def from_name(cls, name: str) -> Raw | None:
        found = re.fullmatch(
            rf"({'|'.join(cls.classes)})[\s:_-]*([0-9]{{0,9}})", name.strip().casefold()
        )
        return {"class": found[1], "level": int(found[2] or 1)} if found else None

    @classmethod
    def expand(cls, keys: Raw) -> dict[str, Any]:
        if "class" not in keys:
            return dict(keys)
        name, level = fold(str(keys["class"])), str(keys.get("level", 1)).removesuffix(".0").strip()
        known = name in cls.classes and level in map(str, range(1, 21))
        # With a wrong class or level any build will do: validation then names the real mistake.
        build = cls.build(name, int(level)) if known else cls.build(cls.classes[-1], 1)
        if "attacks" in keys:
            del build["weapon"]
        return build | dict(keys)

    @classmethod
    def choices(cls, key: str, words: str, armory: Armory) -> list[Any]:
        fits: dict[str, Callable[[Any], bool]] = {
            "weapon": bool,
            "off_hand": lambda weapon: weapon.handling in ("light", "one-handed"),
            "armor": lambda armor: armor.kind != "shield",
            "shield": lambda armor: armor.kind == "shield",
        }
        if key not in fits:
            return []
        names = armory.group(cls.slots[key], words, fits[key])
        return [NONE, *names] if fold(words) == "all" and key != "weapon" else names

    def put_away(self) -> PutAway | None:
        if (weapon := self.weapon) is None:
            return None
        held = weapon.name or "weapon"
        both_hands = weapon.needs_both_hands or self.two_handed
        if self.off_hand and (both_hands or weapon.ranged):
            return PutAway("off_hand", f"the {held} cannot be used with a second weapon")
        if self.shield and both_hands and not self._shoots_past_shield():
            return PutAway("shield", f"the {held} takes both hands")
        if self.shield and self.off_hand:
            return PutAway("shield", "the off hand holds a weapon")
        return None

    def _shoots_past_shield(self) -> bool:
        return False

    @property
    def two_handed(self) -> bool:
        handling = self.weapon.handling if self.weapon else None
        return handling == "two-handed" or (handling == "one-handed" and self.grip == "two-handed")

    def magic(self, item: Any) -> int:
        """The item's enhancement in this fighter's hands."""
        if "enhancement" in item.model_fields_set:
            return item.enhancement
        return self.weapon_magic if isinstance(item, common.Weapon) else self.armor_magic

    def remarks(self) -> tuple[str, ...]:
        remarks = [*self.guessed, *(self.attacks.remarks if self.attacks else ())]
        if self.left_out:
            remarks.append(f"left out: {self.left_out}")
        if lacks := self.lacking():
            remarks.append(f"lacks what decides its fights: {', '.join(lacks)}")
        return tuple(remarks)

    def lacking(self) -> tuple[str, ...]:
        """A stat block's leftovers count too, whichever reader or release wrote them down."""
        said = [one for one in (self.attacks.remarks if self.attacks else ()) if "left out" in one]
        if not (said or self.left_out):
            return super().lacking()
        names = re.split(r"[,;] (?![^()]*\))", ", ".join([self.left_out, *said]).casefold())
        found = (
            re.sub(r'^left out: |"| is left out.*| \(.*', "", name).replace(": ", "'s ")
            for name in names
            if _DECIDES.search(name) and not _AGAINST.search(name.replace("legendary resist", ""))
        )
        return tuple(dict.fromkeys((*super().lacking(), *found)))

    def boosts(self, points: int) -> dict[str, Self]:
        stats = ("attack", "damage", "defense", "protection", "penetration")
        return self._with_bonuses(points, *stats) | super().boosts(points)
