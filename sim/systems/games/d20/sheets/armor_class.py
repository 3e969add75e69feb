"""A printed Armor Class, taken apart into the keys that add up to it."""

from __future__ import annotations

import re
from typing import Any

from pydantic import ValidationError

from sim.input.rows import Row
from sim.input.spelling import plain
from sim.systems.games.d20.defense import BOOK, score, size_modifier, totals
from sim.systems.games.d20.gear import Armor
from sim.systems.games.d20.sizes import SIZES
from sim.systems.keys.armory import Armory
from sim.systems.keys.model import shown

AC_COLUMNS = {
    "ac": "armor class, normal ac, total ac, ac total",
    "touch": "touch ac, ac touch, tac, touch armor class",
    "flat_footed": "flat-footed ac, ac flat-footed, ff, ff ac, ac ff, flat, flat ac, ac flat",
    "ac_parts": "ac mods, ac modifiers, ac breakdown, ac details, ac components",
    "natural_armor": "natural, natural ac, nat armor",
}
_PIECES = ("armor", "shield", "natural_armor")
_UNARMORED = re.compile(r"animal|dragon|magical beast|ooze|plant|vermin")
_ALWAYS = re.compile(
    r"deflect|protection|faith|insight|luck|sacred|profane|rage|monk|\bwis|\bcha\b"
)
_WORN = re.compile(r"armou?r|mail|plate|barding|bracers|leather|hide")
Table = dict[str, Any]  # keys, as a scenario would write them


def read_armor_class(row: Row, keys: Table, armory: Armory) -> None:
    """Add the keys that give this row its printed Armor Class."""
    ac, touch, flat_footed, parts = _printed(row)
    keys.pop("ac", None)
    if ac is None and not parts:
        if touch is None and flat_footed is None and {"extends", "class", *_PIECES} & set(keys):
            return
        raise row.fault("ac", "is blank. Write the Armor Class.")
    if {"extends", "class"} & set(keys):
        if parts or (touch, flat_footed) != (None, None):
            raise row.fault("ac", "with extends or a class, is one number. Give only the total.")
        keys["ac"] = ac
        return
    if parts:
        armory = BOOK  # so that a scenario's own "hide" changes the creature, as it does an ogre
        try:
            _read_parts(row, parts, keys, None if ac is None or touch is None else ac - touch)
        except ValidationError:
            why = f'{shown(parts)} has an impossible piece. Write each like "+4 chain shirt".'
            raise row.fault("ac_parts", why) from None
    elif ac is not None and not set(_PIECES) & set(keys):
        _read_totals(row, keys, ac, touch, flat_footed)
    try:
        now = totals(keys, armory)
        if ac is not None and ac != now[0]:
            _add(keys, "defense_bonus", ac - now[0])
            row.guesses.append(
                f"its parts give AC {now[0]}, so {ac - now[0]:+} is added to make the printed {ac}"
            )
            now = totals(keys, armory)
    except (ValueError, TypeError):
        return  # a wrong key, which the fighter's own check reports
    for name, printed, ours in (("touch", touch, now[1]), ("flat-footed", flat_footed, now[2])):
        if printed is not None and printed != ours:
            row.guesses.append(f"its {name} AC is printed as {printed}, but comes to {ours} here")


def _printed(row: Row) -> tuple[int | None, int | None, int | None, str]:
    """AC, touch AC, flat-footed AC and the parts, from their own columns or all from one."""
    texts = {name: plain(row.take(name)) for name in ("ac", "touch", "flat_footed", "ac_parts")}
    if whole := re.fullmatch(r"(?:ac )?([0-9]{1,3})((?: ?\(|[,;]? [a-z]).*)", texts["ac"]):
        texts["ac"], rest = whole.groups()
        for name, word in (("touch", "touch"), ("flat_footed", "flat.?footed|ff")):
            if found := re.search(rf"(?:{word})(?: ac)? (-?[0-9]+|-)", rest):
                texts[name] = texts[name] or found[1].rstrip("-")
                rest = rest.replace(found[0], "", 1)
        if found := re.search(r"\(([^()]*[+-][^()]*)\)", rest):
            texts["ac_parts"], rest = texts["ac_parts"] or found[1], rest.replace(found[0], "", 1)
        if rest := re.sub("( *,)+ *", ", ", rest).strip(" ,;"):
            row.guesses.append(f'"{rest}" in its AC is left out')
    elif three := re.fullmatch(r"([0-9]+) ?/ ?([0-9]+) ?/ ?([0-9]+)", texts["ac"]):
        texts |= zip(("ac", "touch", "flat_footed"), three.groups(), strict=True)
        row.guesses.append("its three ACs are taken as normal, touch and flat-footed")
    ac, touch, flat_footed = (
        row.whole_in(name, texts[name]) if texts[name] else None
        for name in ("ac", "touch", "flat_footed")
    )
    parts = texts["ac_parts"]
    return ac, touch, flat_footed, parts[1:-1] if re.fullmatch(r"\(.*\)", parts) else parts


def _add(keys: Table, name: str, amount: int) -> None:
    if amount and isinstance(before := keys.get(name, 0), int):
        keys[name] = before + amount


def _read_totals(
    row: Row, keys: Table, ac: int, touch: int | None, flat_footed: int | None
) -> None:
    dex, natural = score(keys, "dex"), _UNARMORED.search(plain(row.cells.get("type", "")))
    lost = None if flat_footed is None else ac - flat_footed
    given = sum(n for k in ("dodge_bonus", "defense_bonus") if isinstance(n := keys.get(k), int))
    base = 10 + size_modifier(keys) + given
    how = "the difference between AC and touch AC"
    if touch is None:
        nimble = dex if lost is None or lost < 0 else min(dex, 0) + lost or dex
        touch, how = min(base + nimble, ac), "all that size and Dexterity do not explain"
    if touch > ac:
        raise row.fault("touch", f"{touch} is more than the AC, {ac}. Correct one of them.")
    piece: Table = {"name": "armor", "bonus": ac - touch}
    if lost is not None and 0 <= lost < dex:
        if touch - base < dex and ac > touch:
            piece["max_dex"], dex, natural = lost, lost, None
            row.guesses.append("its armor is taken to limit Dexterity, to fit its flat-footed AC")
        elif lost == 0 and "uncanny dodge" not in str(keys.get("traits")):
            if isinstance(traits := keys.setdefault("traits", []), list):
                traits.append("uncanny dodge")
            row.guesses.append("it is given uncanny dodge, to fit its flat-footed AC")
    if ac > touch:
        keys |= {"natural_armor": ac - touch} if natural else {"armor": piece}
        kind = "natural" if natural else "worn"
        row.guesses.append(f"its AC has no parts, so {how} is taken as {kind} armor")
    feat = "dodge" in keys.get("feats", ()) if isinstance(keys.get("feats"), list) else False
    dodge = 0 if lost is None or "dodge_bonus" in keys else max(lost - max(dex, 0) - feat, 0)
    _add(keys, "dodge_bonus", dodge)
    _add(keys, "defense_bonus", rest := touch - base - dex - dodge - feat)
    if rest and lost is None:
        row.guesses.append("what Dexterity and size leave of its touch AC is kept when flat-footed")


def _read_parts(row: Row, parts: str, keys: Table, untouched: int | None) -> None:
    """`untouched` is how much of the AC a touch attack ignores, if the sheet says."""
    found: Table = {}
    unknown: dict[str, int] = {}
    dex = None
    for part in filter(None, map(str.strip, re.split(r"[,;](?![^()]*\))", parts))):
        read = re.fullmatch(r"([+-] ?[0-9]{1,3}) ?(\D.*)|(\D.*?) ([+-] ?[0-9]{1,3})", part)
        if not read or re.search(r"\b(vs|against|when|while)\b", part):
            row.guesses.append(f"{shown(part)} in its AC is left out")
            continue
        amount, what = int((read[1] or read[4]).replace(" ", "")), (read[2] or read[3]).strip()
        if what == "size":
            size = next((size for size, bonus in SIZES.items() if bonus == amount), "medium")
            keys.setdefault("size", size)
        elif what in ("dex", "dexterity"):
            dex = amount
        elif "natural" in what or "barkskin" in what:
            _add(found, "natural_armor", amount)
        elif "dodge" in what or "haste" in what:
            _add(found, "dodge_bonus", amount)
        elif _ALWAYS.search(what) and not _WORN.search(what):
            _add(found, "defense_bonus", amount)
        elif re.search("shield|buckler", what) and "shield" not in found:
            found["shield"] = _piece(what, amount, "shield")
        elif (_WORN.search(what) or _listed(what)) and "armor" not in found:
            found["armor"] = _piece(what, amount, None)
        else:
            unknown[part] = amount
    if unknown:
        ac, touch, _ = totals(found, BOOK)
        armor = untouched == ac - touch + sum(unknown.values())
        _add(found, "natural_armor" if armor else "defense_bonus", sum(unknown.values()))
        kind = "natural armor" if armor else "a bonus that is always there"
        row.guesses.append(f"{shown(', '.join(unknown))} in its AC is taken as {kind}")
    if dex is not None and "dex" not in keys:
        keys["dex"] = 10 + 2 * dex
        row.guesses.append("its Dexterity is worked back from its AC")
    if "armor" in found and "armor" not in keys:
        found["armor"] = _allowing(found["armor"], dex or 0, score(keys, "dex"))
    keys |= {name: value for name, value in found.items() if name not in keys}


def _listed(what: str) -> str | None:
    return BOOK.find("armor", Armor.read_name(what)[0])


def _piece(what: str, amount: int, kind: str | None) -> Any:
    """The catalogue's piece if that gives this amount, else one that does."""
    prefixes = {k: v for k, v in Armor.read_name(what)[1].items() if k != "keen"}
    magic = prefixes.get("enhancement", 0)
    name = _listed(what) or _listed(re.sub(r"\b(light|heavy) shield", r"\1 wooden shield", what))
    if name and BOOK.item("armor", name).bonus + magic == amount:
        return f"+{magic} {name}" if magic else "masterwork " * bool(prefixes) + name
    own = {"extends": name} if name else {"name": what} | ({"kind": kind} if kind else {})
    return own | {"bonus": amount - magic} | prefixes


def _allowing(armor: Any, printed: int, dex: int) -> Any:
    """The armor, with whatever limit on the Dexterity modifier the printed parts show."""
    limit = BOOK.item("armor", armor).max_dex
    if not 0 <= printed <= dex or printed == (dex if limit is None else min(dex, limit)):
        return armor
    return ({"extends": armor} if isinstance(armor, str) else armor) | {"max_dex": printed}
