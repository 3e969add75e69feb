"""The key `attacks`: a printed routine, as text or as a table for each attack."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from sim.dice import Dice
from sim.systems.games.character import MOST_ATTACKS
from sim.systems.games.fifth.catalogue import SHELVES
from sim.systems.games.fifth.effects import Effect
from sim.systems.games.fifth.gear import Weapon
from sim.systems.keys.armory import Armory
from sim.systems.keys.model import Bonus, Keys, key, shown

_TABLE = '{ name = "bite", bonus = 4, damage = "2d4+2", type = "piercing", count = 2 }'
_OWN = ("bonus", "count", "from_behind")


class Use(Keys):
    bonus: Bonus = key(0, "the printed attack bonus")
    count: int = key(1, "times in the routine", least=0, most=MOST_ATTACKS)
    from_behind: int = key(0, "times from behind the front rank", least=0, most=MOST_ATTACKS)


class Printed(NamedTuple):
    weapon: Weapon
    use: Use


class Routine(NamedTuple):
    attacks: tuple[Printed, ...]
    area: Printed | None
    remarks: tuple[str, ...]
    effects: tuple[Effect, ...] = ()
    lacks: tuple[str, ...] = ()


def read_routine(written: Any, armory: Armory) -> Routine:
    """Raises ValueError."""
    tables = [written] if isinstance(written, str | Mapping) else written
    lacks, remarks, effects = list[str](), list[str](), list[Effect]()
    if not isinstance(tables, list | tuple) or len(tables) > MOST_ATTACKS:
        raise ValueError(f"must be printed actions, or up to {MOST_ATTACKS} tables like {_TABLE}.")
    if tables and all(isinstance(part, str) for part in tables):
        from sim.systems.games.fifth.wording.actions import Actions
        from sim.systems.games.fifth.wording.attack_line import EXAMPLE
        from sim.systems.games.fifth.wording.unread import Unread

        actions = Actions(unread := Unread())
        actions.read("\n".join(tables))
        keys = actions.keys()
        tables = keys["attacks"] + [keys.get("area")] * ("area" in keys)
        effects = [Effect(**effect) for effect in keys.get("effects", ())]
        unread.lacks += ["spells"] * ("casting" in keys)
        lacks, left_out = unread.sorted(actions.damage)
        remarks = unread.guesses + [f"left out: {', '.join(left_out)}"] * bool(left_out)
        if not actions.damage and not actions.area:
            raise ValueError(f"{shown(written)[:80]} has no attack that deals damage. {EXAMPLE}")
    every = [_printed(table, armory) for table in tables]
    limited = [one for one in every if one.weapon.recharge or one.weapon.uses]
    attacks = tuple(one for one in every if one not in limited)
    if len(limited) > 1:
        raise ValueError("has several attacks with recharge or uses. Keep the best one.")
    if sum(one.use.count for one in attacks) > MOST_ATTACKS:
        raise ValueError(f"has more than {MOST_ATTACKS} attacks, the limit. Use fewer.")
    area = limited[0] if limited else None
    return Routine(attacks, area, tuple(remarks), tuple(effects), tuple(lacks))


def _printed(table: Any, armory: Armory) -> Printed:
    if not isinstance(table, Mapping) or not ("bonus" in table or "save" in table):
        raise ValueError(f"{shown(table)[:80]} is not an attack with its bonus. Write {_TABLE}.")
    own = {name: value for name, value in table.items() if name not in _OWN}
    try:
        use = Use(**{name: table[name] for name in _OWN if name in table})
        return Printed(armory.item("weapons", _with_listed(own, armory)), use)
    except ValidationError as fault:
        error = fault.errors()[0]
        where = ".".join(map(str, (table.get("name", "attack"), *error["loc"])))
        why = error["msg"].removeprefix("Value error, ").rstrip(".")
        raise ValueError(f"{where}: {why}. An attack is written like {_TABLE}.") from None


def _with_listed(own: dict[str, Any], armory: Armory) -> dict[str, Any]:
    """A creature's longsword is the armory's, and changes when a variant changes that."""
    plain, prefixes = Weapon.read_name(str(own.get("name", "")))
    name = armory.find("weapons", plain) or armory.find("weapons", plain.removesuffix("s"))
    if not name:
        return {**prefixes, **own}
    listed, book = armory.keys("weapons", name), SHELVES["weapons"].catalogue.get(name, {})
    keys = {**listed, **prefixes, **own}
    if book and listed["damage"] != book["damage"] and "damage" in own:
        printed, was = Dice.parse(own["damage"]), Dice.parse(book["damage"])
        now = armory.item("weapons", name).damage
        for times in range(1, 5):  # a giant's weapon has several times the dice
            if printed.groups == was.times(times).groups:
                keys["damage"] = now.times(times)._replace(flat=printed.flat + now.flat - was.flat)
    return keys
