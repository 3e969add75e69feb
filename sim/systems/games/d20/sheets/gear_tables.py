"""A row of a published table of weapons or armor as an item's keys."""

from __future__ import annotations

import re
from typing import Any

from sim.dice import Dice
from sim.input.rows import Row, Sheet
from sim.input.spelling import plain
from sim.systems.games.d20.defense import BOOK
from sim.systems.games.d20.gear import TYPES
from sim.systems.keys.armory import Armory
from sim.systems.keys.model import shown
from sim.systems.sheets import OtherKind, SheetReader

_COINS = {"": 1, "gp": 1, "pp": 10, "sp": 0.1, "cp": 0.01}
# Sheets put the same words under many headings, so these are read by their words alone.
_GROUPS = {
    "group": "class, proficiency, weapon category, armor category, feat requirement",
    "grouping": "weapon type, armor type, hands, handedness, encumbrance, subcategory",
    "slot": "family, item type",
}
_PRICE = {"price": "cost, cost gp, price gp, value, gp"}
_WEAPON_COLUMNS = {
    **_PRICE,
    **_GROUPS,
    "damage": "dmg, dice, damage dice",
    "damage_medium": "dmg m, damage m, medium damage, dmg medium, dmg med",
    "critical": "crit",
    "threat": "threat range, crit range, critical range",
    "multiplier": "mult, crit multiplier, critical multiplier, crit mult",
    "damage_type": "dmg type",
    "range": "range increment",
    "range_ft": "range feet, range increment ft",
    "range_squares": "range sq",
    "range_m": "range meters, range metres",
    "penetration": "pen, ap, armor penetration",
}
_ARMOR_COLUMNS = {
    **_PRICE,
    **_GROUPS,
    "category": "",
    "type": "",
    "bonus": "ac, ac bonus, armor bonus, armor/shield bonus, shield bonus",
    "max_dex": "max dex bonus, maximum dex, maximum dex bonus, max dexterity, dex cap",
}
_WORDS = {
    **{word: ("category", word) for word in ("simple", "martial", "exotic", "natural")},
    **{word: ("handling", word) for word in ("light", "ranged", "one-handed", "two-handed")},
    **{word: ("type", kind) for kind in TYPES for word in (kind, kind[0])},
    "unarmed": ("handling", "light"),
}
_FILLER = {"and", "or", "weapon", "weapons", "melee", "attacks", "armor", "armour", "proficiency"}


def _words(row: Row, *columns: str) -> list[tuple[str, str]]:
    """Each word in these cells, after its column."""
    return [(column, word) for column in columns for word in _split(row.take(column))]


def _split(text: str) -> list[str]:
    text = re.sub(r"\b(one|1)[ -]?h(and(ed)?)?\b", "one-handed", plain(text).replace("_", " "))
    text = re.sub(r"\b(two|2)[ -]?h(and(ed|s)?)?\b", "two-handed", text)
    return [word for word in re.findall(r"[\w-]+", text) if word not in _FILLER]


def _listed(shelf: str, name: str) -> str | None:
    return BOOK.find(shelf, re.sub(r" ?\([0-9]+\)$", "", name))


def _finished(row: Row, listed: str | None, read: dict[str, Any]) -> dict[str, Any]:
    """A catalogue's item keeps what the sheet leaves unsaid, such as being a crossbow."""
    if price := plain(row.take("price")):
        if found := re.fullmatch(r"\+?([0-9.][0-9., ']*?(?:e[+-]?[0-9]+)?) ?([gpsc]p|)\.?", price):
            read["price"] = round(row.number_in("price", found[1]) * _COINS[found[2]], 6)
        else:
            row.guesses.append(f"its price, {shown(price)}, is left out")
    keys = row.keys() | read
    if listed and "extends" not in keys:
        row.name = listed
        row.guesses.append("replaces the catalogue's item, and keeps what the row leaves blank")
        return {"extends": listed} | keys
    return keys


def _weapon(row: Row, armory: Armory) -> dict[str, Any]:
    listed, medium = _listed("weapons", row.name), row.take("damage_medium")
    damage = row.take("damage") or medium
    words = _words(row, "category", "handling", "type", "damage_type", *_GROUPS)
    is_shield = any(word.startswith("shield") for _, word in words)
    if not damage and "extends" not in row.cells and (not listed or is_shield):
        raise OtherKind("Without damage it is not a weapon.")
    keys: dict[str, Any] = {}
    if damage:
        keys["damage"] = _first_end(row, plain(damage), r"[0-9]*[dkкд]?[0-9]+")
        if medium or (listed and _is_plain_dice(keys["damage"])):
            keys["sized"] = True
    if critical := _critical(row, listed):
        keys["critical"] = critical
    for column, word in words:
        if word not in _WORDS and column in _GROUPS:
            row.guesses.append(f'"{word}" under {row.sheet.headings[column]} is left out')
        elif word not in _WORDS:
            known = [w for w in _WORDS if len(w) > 1]
            raise row.fault(column, f'cannot read "{word}". Write one of: {", ".join(known)}.')
        elif (key := _WORDS[word][0]) == "type" and key in keys:
            keys[key] += f" or {_WORDS[word][1]}"
        elif key not in keys or word == "ranged":
            keys[key] = _WORDS[word][1]
    if feet := _range(row):
        keys["range"] = feet
    if not listed and "extends" not in row.cells:
        if unsaid := {k: v for k, v in _subheadings(row).items() if k not in keys}:
            keys |= unsaid
            row.guesses.append(f"the subheading above it gives its {' and '.join(unsaid)}")
        if "handling" not in keys:
            row.guesses.append("it has no handling, and is taken as a one-handed melee weapon")
        elif keys["handling"] == "ranged" and "missile" not in row.cells:
            name = row.name.casefold()
            missile = next((m for m in ("crossbow", "bow", "sling") if m in name), "thrown")
            keys["missile"] = (
                "composite bow" if missile == "bow" and "composite" in name else missile
            )
            row.guesses.append(f'by its name, it is given missile = "{keys["missile"]}"')
    if "sized" in row.cells:
        keys.pop("sized", None)
    return _finished(row, listed, keys)


def _subheadings(row: Row) -> dict[str, str]:
    """What rows such as "Martial Weapons" and "Two-Handed Melee Weapons" say of those below."""
    if "subheadings" not in row.sheet.memo:
        above: dict[str, str] = {}
        row.sheet.memo["subheadings"] = by_row = {}
        for other in row.sheet.rows:
            if other.faults and not other.cells:
                found = dict(_WORDS[word] for word in _split(other.name) if word in _WORDS)
                # A new category, or a subheading that means nothing here, starts afresh.
                above = (above if found and "category" not in found else {}) | found
            by_row[other.number] = above
    return row.sheet.memo["subheadings"][row.number]


def _is_plain_dice(text: str) -> bool:
    try:
        return not Dice.parse(text).flat
    except ValueError:
        return False


def _first_end(row: Row, text: str, one: str) -> str:
    if found := re.fullmatch(rf"((?:.*/)??{one}) ?/ ?{one}", text):
        row.guesses.append("a double weapon strikes with its first end only")
        return found[1]
    return text


def _critical(row: Row, listed: str | None) -> str:
    critical, threat = plain(row.take("critical")), plain(row.take("threat"))
    times = _first_end(row, plain(row.take("multiplier")), "x?[0-9]").strip("x")
    if re.fullmatch("[2-5]", critical) and not times:
        critical, times = "", critical
    elif re.fullmatch("1[0-9]", critical) and not threat:
        critical, threat = "", critical
    if critical and (times or threat) and re.search("x" if times else "-", critical):
        raise row.fault("critical", "is also given in another column. Keep one of them.")
    if listed and not critical and bool(threat) != bool(times):
        book = BOOK.item("weapons", listed).critical
        threat, times = threat or str(book.threat), times or str(book.multiplier)
    if re.fullmatch("1?[0-9]", threat):
        threat += "-20"
    parts = (threat, _first_end(row, critical, "x[0-9]"), f"x{times}" * bool(times))
    return "/".join(filter(None, parts))


def _range(row: Row) -> int | None:
    units = {"range": "", "range_ft": "ft", "range_squares": "sq", "range_m": "m"}
    cells = [(column, text) for column in units if (text := plain(row.cells.get(column, "")))]
    in_squares = _in_squares(row.sheet)
    row.take("range")
    if not cells:
        return None
    column, text = cells[0]
    found = re.fullmatch(r"([0-9][0-9.,]*) ?(ft|feet|'|sq|squares?|m|)\.?", text)
    if not found:
        raise row.fault(column, f'cannot read {shown(text)}. Write it in feet, like "30".')
    number, unit = row.number_in(column, found[1]), found[2] or units[column]
    if not unit and in_squares and number:
        unit = "sq"
        row.guesses.append("its range is taken as 5-foot squares, as the sheet's others are")
    elif not unit and number % 5:
        row.guesses.append('its range is taken as feet; if not, head the column "range (squares)"')
    return round(number * {"s": 5, "m": 5 / 1.5}.get(unit[:1], 1))


def _in_squares(sheet: Sheet) -> bool:
    """Whether most of the catalogue's weapons in this sheet have a fifth of their range."""
    if "squares" not in sheet.memo:
        pairs = [
            (row.cells["range"], BOOK.item("weapons", listed).range)
            for row in sheet.rows
            if "range" in row.cells and (listed := _listed("weapons", row.name))
        ]
        fifths = sum(bool(feet) and text == str(feet // 5) for text, feet in pairs)
        sheet.memo["squares"] = fifths * 2 > len(pairs)
    return sheet.memo["squares"]


def _armor(row: Row, armory: Armory) -> dict[str, Any]:
    listed = _listed("armor", row.name)
    if not listed and not any(
        column.split(".")[0] in ("bonus", "defense", "protection", "points", "extends")
        for column in row.cells
    ):
        raise OtherKind("Without a bonus it is not armor.")
    keys: dict[str, Any] = {}
    for column, word in _words(row, "kind", "category", "type", *_GROUPS):
        if (kind := word.removesuffix("s")) in ("light", "medium", "heavy", "shield"):
            keys["kind"] = "shield" if keys.get("kind") == "shield" else kind
        elif column == "kind":
            raise row.fault(column, f'cannot read "{word}". Write light, medium, heavy or shield.')
        else:
            row.guesses.append(f'"{word}" under {row.sheet.headings[column]} is left out')
    if not keys and not listed and re.search("shield|buckler", row.name.casefold()):
        keys["kind"] = "shield"
        row.guesses.append("by its name it is taken as a shield")
    bonus = row.cells.get("bonus", "")
    if row.sheet.headings.get("bonus", "").casefold() == "ac" and re.match(r"1[1-9]\b", bonus):
        fix = 'Write the bonus alone, or head the column "bonus".'
        raise row.fault("bonus", f"{shown(bonus)} looks like a whole Armor Class. {fix}")
    return _finished(row, listed, keys)


WEAPON_TABLES = SheetReader(
    _WEAPON_COLUMNS, _weapon, _GROUPS, idle="weight, weight lb, dmg s, damage small"
)
ARMOR_TABLES = SheetReader(_ARMOR_COLUMNS, _armor, _GROUPS, idle="weight, weight lb, check penalty")
