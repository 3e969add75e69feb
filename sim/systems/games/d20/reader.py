"""How the d20 rulebook's fighters are read: a character sheet, filled in from their keys."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sim.dice import Dice
from sim.rulebook.values import Table
from sim.systems.book.common import Ask, Reader, SheetWriter
from sim.systems.games.d20 import fighter
from sim.systems.games.d20.catalogue import CREATURES, SHELVES
from sim.systems.games.d20.gear import TYPES, Armor, Critical, Share, Weapon
from sim.systems.games.d20.printed import as_printed
from sim.systems.games.d20.routine import Swing, finesses, wielded
from sim.systems.games.d20.sizes import SIZES

if TYPE_CHECKING:
    from sim.systems.sheets import SheetReader


class Fighter(fighter.Fighter):
    def sheet(self, writer: SheetWriter) -> dict[str, Any]:
        swings = (as_printed if self.attacks else wielded)(self)
        claw = next((swing for swing in swings if swing.weapon.name == "claw"), None)
        swings = swings[:1] if "single action" in self.traits else swings
        main_hand = sum(swing.main_hand for swing in swings)
        routine = tuple(
            self._swing(writer, swing, from_first=at + 1, from_last=main_hand - at)
            for at, swing in enumerate(swings)
        )
        rend = None
        if self.rend and claw:
            torn = claw._replace(dice=self.rend, damage_bonus=0, power_share=0, hand="")
            rend = self._swing(writer, torn, name="rend", rends=False, main_hand=False)
        area = None
        if self.area:
            blast = Swing(self.area, 0, 0, self.area.damage, 0, 0, Critical(20, 1), False)
            area = self._swing(writer, blast, name=self.area.name or "area attack", boulder=True)
        return super().sheet(writer) | {
            "weapon": routine[0],
            "routine": routine,
            "rend": rend,
            "area": area or writer.item("weapons", None),
            "armor": self._armor(writer, self.armor),
            "shield": self._armor(writer, self.shield),
            "size_modifier": SIZES[self.size],
            "sneak_attack": writer.value(self.sneak_attack or 0),
            "dr": writer.value(self.dr._asdict()),
            "attacks": self.attacks is not None,
        }

    def _swing(self, writer: SheetWriter, swing: Swing, **more: Any) -> Table:
        weapon = swing.weapon
        plain = [extra.dice for extra in weapon.extra_damage if not extra.energy]
        # A creature that only magic can hurt has magical claws and teeth.
        innate = weapon.category == "natural" and any("magic" in way for way in self.dr.bypass)
        qualities = {*weapon.type, weapon.material or ""} - {""}
        qualities |= {"magic"} if swing.enhancement or innate else set()
        qualities |= {"epic"} if swing.enhancement >= 6 else set()
        values = {
            "damage": swing.dice,
            "wounds": swing.dice != Dice(),
            "enhancement": swing.enhancement,
            "attack_bonus": swing.attack_bonus,
            "damage_bonus": swing.damage_bonus,
            "power_share": swing.power_share,
            "two_weapon_penalty": 0,
            "hand": swing.hand,
            "main_hand": swing.main_hand,
            "lag": swing.lag,
            "from_first": 0,
            "from_last": 0,
            "critical": str(swing.critical),
            "threat": swing.critical.threat,
            "multiplier": swing.critical.multiplier,
            "ranged": weapon.ranged,
            "finessed": finesses(self, weapon),
            "rends": self.rend is not None and weapon.name == "claw",
            "qualities": qualities,
            "penetration": None
            if weapon.melee_penetration and weapon.ranged
            else weapon.penetration,
            "precision": Dice(sum((d.groups for d in plain), ()), sum(d.flat for d in plain)),
            "energy_kind": weapon.energy,
            "energy": [{"dice": e.dice, "kind": e.energy} for e in weapon.extra_damage if e.energy],
        }
        return writer.item("weapons", weapon, **values | more)

    def _armor(self, writer: SheetWriter, armor: Armor | None) -> Table:
        nothing = dict.fromkeys(TYPES, 0)
        defense, protection = (
            (armor and armor.defense) or nothing,
            (armor and armor.protection) or nothing,
        )
        shares = {
            kind: p.percent if isinstance(p, Share) else None for kind, p in protection.items()
        }
        return writer.item(
            "armor",
            armor,
            enhancement=self.magic(armor) if armor else 0,
            as_written=bool(armor and armor.as_written),
            by_type=any(len(set(table.values())) > 1 for table in (defense, protection)),
            defense=defense,
            protection={kind: 0 if isinstance(p, Share) else p for kind, p in protection.items()},
            share=shares,
        )


def _describe(shelf: str, item: Any, ask: Ask) -> dict[str, Any]:
    if not isinstance(item, Weapon):
        names = ("kind", "bonus", "max_dex", "hardness", "price")
        return {name: getattr(item, name) for name in names}
    return {
        "category": item.category,
        "handling": item.handling,
        "damage": str(item.damage),
        "critical": str(item.critical),
        "type": "/".join(sorted(kind[0].upper() for kind in item.type)),
        "range": item.range,
        "price": item.price,
        **{
            rule: ask({"hp": 1, "weapon": item}, {"penetration": rule}, "own_penetration")
            for rule in ("listed", "universal")
        },
    }


def _layouts() -> dict[str, SheetReader]:
    from sim.systems.games.d20.sheets.gear_tables import ARMOR_TABLES, WEAPON_TABLES
    from sim.systems.games.d20.sheets.stat_block import STAT_BLOCKS

    return {"fighters": STAT_BLOCKS, "weapons": WEAPON_TABLES, "armor": ARMOR_TABLES}


_EXAMPLE = {"hp": 1, "weapon": Weapon.model_construct(damage=Dice())}
READER = Reader(Fighter, SHELVES, CREATURES, _EXAMPLE, _describe, _layouts)
