"""Armor Class as a stat block prints it, from a fighter's keys and back."""

from __future__ import annotations

from typing import Any

from sim.systems.games.character import modifier
from sim.systems.games.d20.catalogue import SHELVES
from sim.systems.games.d20.sizes import SIZES
from sim.systems.keys.armory import Armory, is_none
from sim.systems.keys.model import Raw, fold

BOOK = Armory(SHELVES)


def score(keys: Raw, name: str) -> int:
    """An ability's modifier. A wrong score counts as 10 here, and is reported with the fighter."""
    value = keys.get(name)
    return modifier(value) if isinstance(value, int) else 0


def size_modifier(keys: Raw) -> int:
    return SIZES.get(fold(str(keys.get("size"))), 0)


def totals(keys: Raw, armory: Armory) -> tuple[int, int, int]:
    """AC, touch AC and flat-footed AC, as a stat block would print them for these keys."""
    items = [armory.item("armor", keys[s]) for s in ("armor", "shield") if not is_none(keys.get(s))]
    dex = min([score(keys, "dex"), *(item.max_dex for item in items if item.max_dex is not None)])
    bonuses = [item.bonus + (item.enhancement or keys.get("armor_magic", 0)) for item in items]
    armor = sum(bonuses) + keys.get("natural_armor", 0)
    if keys.get("mage_armor") is True:
        armor += max(4 - (0 if is_none(keys.get("armor")) else bonuses[0]), 0)
    dodge = keys.get("dodge_bonus", 0) + _has(keys, "feats", "dodge")
    touch = 10 + size_modifier(keys) + dex + dodge + keys.get("defense_bonus", 0)
    lost = 0 if _has(keys, "traits", "uncanny dodge") else max(dex, 0) + max(dodge, 0)
    return touch + armor, touch, touch + armor - lost


def _has(keys: Raw, name: str, word: str) -> bool:
    listed = keys.get(name, ())
    words = listed.split(",") if isinstance(listed, str) else listed
    return fold(word) in (fold(str(one)) for one in words)


def rest_of_ac(keys: Raw) -> dict[str, Any] | None:
    """What `ac` has beyond the other keys, and the key that it goes to. None if they are wrong.

    Gear counts as the catalogue has it, so that a variant that changes the gear changes the AC.
    """
    try:
        pieces = (keys.get(slot) for slot in ("armor", "shield"))
        if any(BOOK.item("armor", piece).as_written for piece in pieces if not is_none(piece)):
            return None
        amount = int(keys["ac"]) - totals(keys, BOOK)[0]
        if "armor" not in keys and amount > 0:
            return {"key": "armor", "amount": amount}
        hide = keys.get("natural_armor", 0) + amount >= 0
    except (ValueError, TypeError, OverflowError):
        return None
    return {"key": "natural_armor" if hide else "defense_bonus", "amount": amount}


def with_rest_of_ac(keys: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(rest := keys.get("ac_rest"), dict):
        return keys
    name, amount = rest.get("key"), rest.get("amount")
    if name == "armor":
        return {"armor": {"name": "armor", "bonus": amount, "enhancement": 0}} | keys
    if isinstance(name, str) and type(before := keys.get(name, 0)) is type(amount) is int:
        total = before + amount
        return keys | {name: max(total, 0) if name == "natural_armor" else total}
    return keys
