"""How the 5e rulebook's fighters are read: a character sheet, filled in from their keys."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from sim.dice import Dice
from sim.rulebook.values import Table
from sim.systems.book.common import Ask, Reader, SheetWriter
from sim.systems.games.character import modifier
from sim.systems.games.fifth import fighter
from sim.systems.games.fifth.catalogue import CREATURES, SHELVES
from sim.systems.games.fifth.effects import CONDITIONS, CREATURE_TYPES, SIZES, Casting, Effect
from sim.systems.games.fifth.gear import Armor, Riders, Weapon
from sim.systems.games.fifth.printed import Printed
from sim.systems.games.fifth.unplayed import MOST_RIDERS, RIDES, TIES, lead

if TYPE_CHECKING:
    from sim.systems.sheets import SheetReader

Swings = tuple[Table, ...]
_NO_EFFECT = Effect(name="")
_SPELL = Weapon(
    name="a spell", damage=Dice.parse("1d4"), category="spell"
)  # its action has the dice


class Fighter(fighter.Fighter):
    def sheet(self, writer: SheetWriter) -> dict[str, Any]:
        kit, lacking = self._kit(writer, self), self._swing(writer, None)
        special = self._swing(writer, self.area)
        if self.attacks and self.attacks.area and not special:
            special = self._as_printed(writer, self.attacks.area)
        if special and not special["name"]:  # its action goes by it
            special = Table(special.entries | {"name": "area"})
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
            **self._spells(writer),
            **self._effects(writer),
            "creature_type": tuple(self.traits.intersection(CREATURE_TYPES) or self.creature_type),
            "bulk": SIZES.index(self.size),
            "attacks": self.attacks is not None,
            **dict.fromkeys(("ac_for", "attacks_for")),
        }

    def _spells(self, writer: SheetWriter) -> dict[str, Any]:
        casting = self.casting or Casting()
        cast = {e.casts: e.uses for e in self.all_effects if e.casts and e.when != "legendary"}
        innate = cast | casting.innate
        known = {*casting.spells, *innate, *getattr(self, "spells", ())}
        slots = [*casting.slots, *[0] * 9][:9]
        if "spell_slots" in self.model_fields_set:
            slots = [self.spell_slots.count(level) for level in range(1, 10)]
        usual = self.proficiency + modifier(self.scores[casting.ability])
        more: dict[str, Any] = {"ability": casting.ability}
        more["attack_bonus"] = 0 if casting.attack is None else casting.attack - usual
        return {
            "casting": writer.value(casting.model_copy(update={"innate": innate})),
            "spells": tuple(spell for spell in self.book_spells() if spell in known),
            "slots": tuple(slots),
            "spell_ray": self._swing(writer, _SPELL, ranged=True, **more),
            "spell_touch": self._swing(writer, _SPELL, **more),
            "spell_blade": self._swing(writer, _SPELL, reach=True, **more),
        }

    def _effects(self, writer: SheetWriter) -> dict[str, Any]:
        """`effects` has the dearest first, and `inflicts` the one that gives each condition."""
        played = sorted(self.sorted_effects()[0], key=lambda one: (-one.cost, not one.needs))
        spells, taken = self.book_spells(), {"attack"}
        effects, inflicts = list[Table](), dict[str, Table]()
        for effect in played:
            name, casts = effect.name, effect.casts
            if effect.when not in RIDES:  # a priority names it
                name = f"its {name}" if name in spells else name
                others = (one for one in played if one.when not in (*RIDES, "legendary"))
                if name in taken or (
                    effect.when == "legendary" and name in (o.name for o in others)
                ):
                    name = f"legendary {name}" if effect.when == "legendary" else f"other {name}"
                taken.add(name)
            if casts == "a cantrip":  # the book lists those last
                known = self._spells(writer)["spells"]
                casts = known[-1] if known else spells[-1]
            own = effect.when not in RIDES and (effect.gives or effect.damage or effect.ongoing)
            weapon = self._attack_named(writer, effect.attack, *[effect] * bool(own))
            following = self._attack_named(writer, effect.follow_up)
            more = {"name": name, "casts": casts, "weapon": weapon, "next_weapon": following}
            effects.append(_written(writer, effect, **more))
        for effect in played:
            inflicts.setdefault(lead(effect), _written(writer, effect))
        for effect in played:
            tied = _NO_EFFECT.model_copy(update={"ongoing": effect.ongoing})
            for name in _written(writer, effect)["conditions"] + tuple(effect.badly):
                ends = (tied, lead(effect)) if lead(effect) in TIES else (effect, "")
                inflicts.setdefault(name, _written(writer, ends[0], tied=ends[1]))
        blank = _written(writer, _NO_EFFECT)
        every = {name: inflicts.get(name, blank) for name in (*CONDITIONS, "ongoing")}
        return {"effects": tuple(effects), "inflicts": Table(every)}

    def _attack_named(self, writer: SheetWriter, name: str, *riders: Effect) -> Table | None:
        for one in self.attacks.attacks if self.attacks and name else ():
            if one.weapon.name == name:
                return self._as_printed(writer, one, riders=self._riders(writer, name, *riders))
        if not (name and self.weapon):
            return None
        return self._swing(writer, self.weapon, riders=self._riders(writer, name, *riders))

    def _riders(self, writer: SheetWriter, attack: str, *first: Effect) -> Swings:
        played = self.sorted_effects()[0] if self.all_effects else ()
        own = [one for one in played if one.when in RIDES and one.attack in (attack, "")]
        riders = [*first, *own, *[_NO_EFFECT] * MOST_RIDERS][:MOST_RIDERS]
        return tuple(_written(writer, one) for one in riders)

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
            swings["flurry"] = (Table(strike.entries | {"flurrying": True}),) * 2
        # A class's Extra Attack is for weapons. Those that a caster is given are a spell's beams.
        build = self.build(self.character_class, self.level or 1) if self.character_class else {}
        for_weapons = isinstance(build.get("weapon"), str)
        as_built = build.get("extra_attacks", 0) == self.extra_attacks
        one_spell = as_built and for_weapons == (weapon.category == "spell") and bool(build)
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
            "riders": self._riders(writer, held.name),
            "flurrying": False,
            "printed": False,
            "in_both_hands": held.handling == "two-handed",
            "off_hand": False,
        }
        values |= {name: _amounts(getattr(held, name)) for name in ("extra_damage", "save_damage")}
        return writer.item("weapons", weapon, **values | more)


def _amounts(riders: Riders) -> list[dict[str, Any]]:
    return [{"dice": n._replace(flat=0), "flat": n.flat, "kind": kind} for n, kind in riders]


@lru_cache(maxsize=1024)
def _written(writer: SheetWriter, effect: Effect, **more: Any) -> Table:
    included = {"blinded", "restrained"} if "swallowed" in effect.conditions else set()
    values = {
        "conditions": (effect.conditions - included) | ({"ongoing"} if effect.ongoing else set()),
        "damage": _amounts(effect.damage),
        "ongoing": _amounts(effect.ongoing),
        "bulk": SIZES.index(effect.largest),
        "lead": lead(effect),
        "tied": "",
    }
    own = {name: writer.value(value) for name, value in (values | more).items()}
    return Table(writer.keys(effect) | own, present=effect is not _NO_EFFECT)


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
