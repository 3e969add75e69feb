"""A fighter's keys."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from sim.dice import Dice
from sim.rulebook.values import Table
from sim.systems.base import Impossible, PutAway
from sim.systems.book import common
from sim.systems.games.layered.gear import (
    BAD_PROPERTIES,
    CHAPTER,
    DR_ORDER,
    MODULE,
    Piece,
    Shield,
    Weapon,
)
from sim.systems.games.layered.kit import off_hand_choices, read_off_hand, read_stack, stack_choices
from sim.systems.games.layered.stack import (
    SKILL_NEEDED,
    stack_dr,
    stack_name,
    stack_type,
)
from sim.systems.keys.armory import Armory, gear
from sim.systems.keys.model import Amount, Bonus, HitPoints, fold, key

Rank = Annotated[int, Field(ge=0, le=100)]

UNTRAINED = -2  # to every skill check, attacks included, and to initiative
UNTRAINED_SPEED = -4  # metres
NOISY = -2  # to Stealth, for each piece


class Fighter(common.Fighter):
    strength: Rank = key(2, "Strength: adds to Block", name="str", source=MODULE)
    dex: Rank = key(2, "Dexterity: adds to Evasion", source=MODULE)
    rea: Rank = key(2, "Reaction: half adds to Evasion and to Block", source=MODULE)
    con: Rank = key(2, "Constitution: gives hit points, and is a bash's damage", source=MODULE)
    will: Rank = key(2, "Will: gives hit points", source=MODULE)
    intellect: Rank = key(
        2, "Intellect: it or rea, the higher, adds to initiative", name="int", source=MODULE
    )
    hp: HitPoints | None = key(
        None, "hit points, in place of 10 + 10 x (con + will / 2)", source=MODULE
    )
    skill: Rank = key(2, "rank with the weapon: adds to attacks", source=MODULE)
    specialized: bool = key(False, "+2 to attacks with the weapon", source=MODULE)
    athletics: Rank = key(0, "rank in Athletics: adds to a bash", source=MODULE)
    armor_skill: Rank = key(0, "rank in wearing armor: medium needs 2 and heavy 4", source=CHAPTER)
    weapon: Annotated[Weapon | None, gear("weapons")] = key(
        None, "a name or a table; only a fighter who bashes can do without"
    )
    off_hand: Annotated[Shield | Weapon | None, BeforeValidator(read_off_hand)] = key(
        None, "a shield, or an auxiliary weapon"
    )
    armor: Annotated[tuple[Piece, ...], BeforeValidator(read_stack)] = key(
        (), 'a list of pieces in any order, each a table or a name like "mithril chainmail (layer)"'
    )
    tactic: Literal["attack", "hide", "bash"] = key(
        "attack", "attack with the weapon, do so from behind the shield, or attack with the shield"
    )
    guard: int = key(
        0,
        "adds to defense once their first turn ends; with hide, to Block alone",
        source=MODULE,
        least=0,
        most=5,
    )
    creature_type: str = key("", "such as fey, for a bash with a shield of cold iron")
    attack_bonus: Bonus = key(0, "any other bonus to attacks")
    damage_bonus: Bonus = key(0, "any other bonus to damage, before DR")
    defense_bonus: Bonus = key(0, "any other bonus to both Evasion and Block")
    protection_bonus: Amount = key(0, "DR of every type that stays when the armor comes off")
    penetration_bonus: Amount = key(0, "armor piercing on top of the weapon's")

    slots: ClassVar[Mapping[str, str]] = {
        "weapon": "weapons",
        "off_hand": "shields",
        "armor": "armor",
    }

    @model_validator(mode="after")
    def _can_fight(self) -> Self:
        if self.tactic != "attack" and not self.shield:
            raise Impossible(
                "tactic",
                f'{self.tactic} needs a shield. Set off_hand = "medium shield", or change tactic.',
            )
        if self.tactic == "hide" and self.guard < 1:
            raise Impossible("tactic", "hide needs a guard of 1 or more. Set guard = 1.")
        if self.weapon is None and self.tactic != "bash":
            raise Impossible("weapon", 'there is nothing to fight with. Set weapon = "longsword".')
        return self

    @classmethod
    def choices(cls, key: str, words: str, armory: Armory) -> list[Any]:
        if key == "armor":
            return stack_choices(words, armory)
        if key == "off_hand":
            return off_hand_choices(words, armory)
        return super().choices(key, words, armory)

    def put_away(self) -> PutAway | None:
        if self.off_hand and self.weapon and self.weapon.two_handed:
            return PutAway("off_hand", f"the {self.weapon.name or 'weapon'} needs both hands")
        if self.tactic in ("hide", "bash") and not self.shield:
            return PutAway("tactic", "with no shield they simply attack")
        return None

    @property
    def shield(self) -> Shield | None:
        return self.off_hand if isinstance(self.off_hand, Shield) else None

    @property
    def untrained(self) -> bool:
        """Whether the stack is too heavy for their rank in wearing armor."""
        return self.armor_skill < SKILL_NEEDED[stack_type(self.armor)]

    def sheet(self, writer: common.SheetWriter) -> dict[str, Any]:
        swing = self._swing(writer)
        pieces = (
            {kind: piece.dr(kind) for kind in DR_ORDER}
            | {bad: piece.has(bad) for bad in BAD_PROPERTIES}
            for piece in self.armor
        )
        return super().sheet(writer) | {
            "weapon": swing,
            "routine": (swing,) if swing else (),
            "armor": tuple(
                writer.item("armor", piece, **own)
                for piece, own in zip(self.armor, pieces, strict=True)
            ),
            "armor_type": stack_type(self.armor),
            "untrained": self.untrained,
            "shield": writer.item("shields", self.shield),
            "creature_type": fold(self.creature_type),
        }

    def _swing(self, writer: common.SheetWriter) -> Table:
        """What they attack with: their weapon, or their shield."""
        shield, weapon = self.shield, self.weapon
        bash = self.tactic == "bash" and shield is not None
        material = shield.material if shield and bash else None
        if shield and bash:
            name = f"a bash of the {shield.name}"
            weapon = Weapon.model_construct(name=name, bludgeoning=Dice((), self.con))
        damage = weapon.damage if weapon else {}
        return writer.item(
            "weapons",
            weapon,
            damage=damage,
            types=list(damage),
            bash=bash,
            bane=(material and material.bash_damage) or 0,
            against=fold(material.against) if material else "",
        )

    def health(self) -> int:
        return self.hp or 10 + 10 * self.con + 5 * self.will

    def armor_facts(self) -> dict[str, Any]:
        noisy = sum(piece.has("noisy") for piece in self.armor)
        return {
            "armor": stack_name(self.armor),
            "armor_type": stack_type(self.armor),
            "dr": " ".join(f"{kind[0].upper()}{stack_dr(self.armor, kind)}" for kind in DR_ORDER),
            # Stealth is a skill, so the lack of training counts against it too.
            "stealth": NOISY * noisy + UNTRAINED * self.untrained,
            "speed": UNTRAINED_SPEED * self.untrained,
        }

    def remarks(self) -> tuple[str, ...]:
        remarks = [
            f"{piece.name} is given no shift, so it is worn as if it were not light"
            for piece in self.armor
            if piece.material and piece.material.light and piece.shift == "none"
        ]
        if self.untrained:
            kind = stack_type(self.armor)
            remarks.append(
                f"{kind} armor needs armor_skill {SKILL_NEEDED[kind]}; with less, attacks and "
                f"initiative are at {UNTRAINED}"
            )
        return tuple(remarks)

    def boosts(self, points: int) -> dict[str, Self]:
        stats = ("attack", "damage", "defense", "protection", "penetration")
        return self._with_bonuses(points, *stats) | super().boosts(points)
