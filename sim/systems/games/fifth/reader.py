"""How the 5e rulebook's fighters are read: a character sheet, filled in from their keys."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sim.dice import Dice
from sim.rulebook.values import Table
from sim.systems.book.common import Ask, Reader, SheetWriter
from sim.systems.games.character import modifier
from sim.systems.games.fifth import fighter
from sim.systems.games.fifth.catalogue import CREATURES, SHELVES
from sim.systems.games.fifth.gear import Armor, Weapon
from sim.systems.games.fifth.printed import Printed

if TYPE_CHECKING:
    from sim.systems.sheets import SheetReader

Swings = tuple[Table, ...]


class Fighter(fighter.Fighter):
    def sheet(self, writer: SheetWriter) -> dict[str, Any]:
        kit, lacking = self._kit(writer, self), self._swing(writer, None)
        special = self._swing(writer, self.area)
        if self.attacks and self.attacks.area and not special:
            special = self._as_printed(writer, self.attacks.area)
        swings = self._printed(writer) if self.attacks else self._wielded(writer)
        return {
            **super().sheet(writer),
            **dict.fromkeys(("from_behind", "bonus_attacks", "flurry"), ()),
            **swings,
            **kit,
            "weapon": next(iter(swings["routine"]), lacking),
            "area": special,
            "kit": kit,
            "printed": self._kit(writer, self.ac_for, as_listed=True) if self.ac_for else kit,
            "spell_slots": tuple(sorted(self.spell_slots, reverse=True)),
            "attacks": self.attacks is not None,
            **dict.fromkeys(("ac_for", "attacks_for")),
        }

    def _kit(self, writer: SheetWriter, kit: fighter.Kit, as_listed: bool = False) -> Table:
        """`as_listed` undoes a variant's change to armor, which a printed figure cannot include."""

        def piece(armor: Armor | None) -> Table:
            own = armor and "enhancement" in armor.model_fields_set
            magic = {"enhancement": kit.armor_magic} if armor and not own else {}
            listed = SHELVES["armor"].catalogue.get(armor.name) if armor and as_listed else None
            return writer.item("armor", Armor(**listed) if listed else armor, **magic)

        same = ("style", "natural_armor", "unarmored_defense", "mage_armor", "defense_bonus")
        values = {name: writer.value(getattr(kit, name)) for name in (*same, "scores")}
        return Table(values | {"armor": piece(kit.armor), "shield": piece(kit.shield)})

    def _wielded(self, writer: SheetWriter) -> dict[str, Swings]:
        weapon, arts = self.weapon, self.martial_arts
        assert weapon
        dice = weapon.versatile if self.two_handed and weapon.versatile else weapon.damage
        more: dict[str, Any] = {"in_both_hands": self.two_handed}
        swings: dict[str, Swings] = {}
        if self.fights_with_two:
            swings["bonus_attacks"] = (self._swing(writer, self.off_hand, off_hand=True),)
        if arts and weapon.category != "spell":
            fist = Weapon(name="unarmed strike", damage=Dice(flat=1), enhancement=0)
            strike = self._swing(writer, fist)
            if _is_monks(weapon) and _is_monks(self.off_hand) and not (self.armor or self.shield):
                nimble = "dex" if modifier(self.dex) > modifier(self.strength) else "str"
                dice = max(dice, arts, key=lambda one: one.mean)
                more["ability"] = weapon.ability or nimble
                strike = self._swing(writer, fist, arts, ability=nimble)
                swings["bonus_attacks"] = (strike,)
            swings["flurry"] = (strike, strike)
        # A class's Extra Attack is for weapons. Those that a caster is given are a spell's beams.
        build = self.build(self.character_class, self.level or 1) if self.character_class else {}
        one_spell = weapon.category == "spell" and build.get("extra_attacks") == self.extra_attacks
        number = 1 if weapon.loading or one_spell else 1 + self.extra_attacks
        return swings | {"routine": (self._swing(writer, weapon, dice, **more),) * number}

    def _printed(self, writer: SheetWriter) -> dict[str, Swings]:
        assert self.attacks
        routine, from_behind = list[Table](), list[Table]()
        for one in self.attacks.attacks:
            routine += [self._as_printed(writer, one)] * one.use.count
            if one.use.from_behind:
                thrown = {} if one.weapon.reach else {"ranged": True}
                from_behind += [self._as_printed(writer, one, **thrown)] * one.use.from_behind
        return {"routine": tuple(routine), "from_behind": tuple(from_behind)}

    def _as_printed(self, writer: SheetWriter, printed: Printed, **more: Any) -> Table:
        """The book adds ability, proficiency and magic, so what was printed of them comes out."""
        weapon, bonus, then = printed.weapon, printed.use.bonus, self.attacks_for or self
        usual = ("dex", "str") if weapon.ranged and not weapon.thrown else ("str", "dex")
        fitting = (a for a in usual if modifier(then.scores[a]) + then.proficiency == bonus)
        ability: str = weapon.ability or (
            "cha" if weapon.category == "spell" else next(fitting, usual[0])
        )
        magic = Weapon.read_name(weapon.name)[1].get("enhancement", then.weapon_magic)
        included = modifier(then.scores[ability])
        armed = weapon.attack_roll and weapon.category != "spell"
        return self._swing(
            writer,
            weapon,
            weapon.damage.plus(-included * armed - magic * weapon.attack_roll),
            ability=ability,
            printed=True,
            attack_bonus=bonus - included - then.proficiency - magic,
            **more,
        )

    def _swing(
        self, writer: SheetWriter, weapon: Weapon | None, dice: Dice | None = None, **more: Any
    ) -> Table:
        held = weapon or Weapon(damage=Dice())
        dice, spell = dice or held.damage, held.category == "spell"
        magic = held.enhancement if spell or not held.attack_roll else self.magic(held)
        empowered = held.name == "unarmed strike" and "ki-empowered strikes" in self.traits
        magical = spell or magic or empowered or "magic weapons" in self.traits
        riders = (*held.extra_damage, *held.save_damage)
        weakened = held.bloodied_damage
        values = {
            "damage": dice._replace(flat=0),
            "damage_bonus": dice.flat,
            "bloodied": weakened is not None,
            "bloodied_damage": weakened.plus(-held.damage.flat) if weakened else 0,
            "die": Dice(tuple((1, group[1]) for group in dice.groups[:1])),
            "wounds": held.damage != Dice(),
            "types": tuple(dict.fromkeys((held.type, *(rider.kind for rider in riders)))),
            "attack_bonus": 0,
            "enhancement": magic,
            "qualities": {held.material or "", "magic" if magical else ""} - {""},
            "attack_roll": held.attack_roll,
            "ranged": held.ranged,
            "missile": held.ranged and not held.melee,
            "spell": spell,
            "marked": not spell or self.character_class != "ranger",  # whose mark is for weapons
            "printed": False,
            "in_both_hands": held.handling == "two-handed",
            "off_hand": False,
        }
        for name in ("extra_damage", "save_damage"):
            values[name] = [
                {"dice": amount._replace(flat=0), "flat": amount.flat, "kind": kind}
                for amount, kind in getattr(held, name)
            ]
        return writer.item("weapons", weapon, **values | more)


def _is_monks(weapon: Weapon | None) -> bool:
    """An empty hand counts too."""
    if weapon is None or "shortsword" in weapon.name:
        return True
    return weapon.category == "simple" and weapon.handling in ("light", "one-handed")


def _describe(shelf: str, item: Any, ask: Ask) -> dict[str, Any]:
    if isinstance(item, Armor):
        return {"kind": item.kind, "bonus": item.bonus, "price": item.price}
    properties = ("finesse", "heavy", "loading", "reach", "thrown", "versatile")
    return {
        **{name: str(getattr(item, name)) for name in ("category", "handling", "damage", "type")},
        "properties": ", ".join(name for name in properties if getattr(item, name)),
        "price": item.price,
        "penetration": item.penetration,
    }


def _layouts() -> dict[str, SheetReader]:
    from sim.systems.games.fifth.sheets.stat_block import STAT_BLOCKS

    return {"fighters": STAT_BLOCKS}


READER = Reader(Fighter, SHELVES, CREATURES, {"hp": 1, "weapon": "club"}, _describe, _layouts)
