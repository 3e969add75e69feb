"""A row of a 5e bestiary as a fighter's keys."""

from __future__ import annotations

import re
from typing import Any

from sim.input.rows import Row
from sim.input.spelling import plain
from sim.systems.games.character import modifier
from sim.systems.games.fifth.gear import ABILITIES, Armor
from sim.systems.games.fifth.sheets import totals
from sim.systems.games.fifth.sheets.bestiaries import NAMES, SHAPES, read_record
from sim.systems.games.fifth.sheets.features import GUARDS, read_features
from sim.systems.games.fifth.sheets.pasted import LABELS, read_block
from sim.systems.games.fifth.wording.actions import Actions
from sim.systems.games.fifth.wording.unread import Unread
from sim.systems.keys.armory import Armory
from sim.systems.keys.model import shown
from sim.systems.sheets import (
    BlockReader,
    RecordReader,
    SheetReader,
    read_challenge,
    read_hit_points,
)

_COLUMNS = {
    **{column: label.words for column, label in LABELS.labels.items() if column != "idle"},
    **dict(zip(ABILITIES, NAMES, strict=True)),
    "hit_dice": "hd, hit points roll",
    "abilities": "ability scores, stats",
    "type": "creature type, meta",
    "initiative": "init",
    "traits": "special abilities, special traits, features",
    "actions": ", ".join(f"action {n}, attack {n}" for n in ("", *"123456")),
    "multiattack": "",
    **totals.COLUMNS,
    "bonus_actions": "",
    "reactions": "",
    "legendary_actions": "legendary",
}
_WORN = re.compile(r"(?<!un)(?<!mage )armou?r\b|mail|plate|barding|leather|scraps|hide")


def _read(row: Row, armory: Armory) -> dict[str, Any]:
    actions = Actions(unread := Unread())
    totals.spread(row)
    _spread(row)
    read_hit_points(row)
    row.cells.pop("hp_mods", None)
    read = read_features(row, actions, _routine(row)) | _saves(row)
    if "attacks" in read and not (actions.damage or read.keys() & {"area", "effects", "casting"}):
        raise row.fault("actions", "has no attack that deals damage. Give it one.")
    worn = _armor_class(row, unread)
    keys = read | row.keys()
    if not {"extends", "class"} & set(keys):
        if not {"weapon", "attacks"} & set(keys):
            example = "Bite. Melee Weapon Attack: +4 to hit. Hit: 5 (1d6 + 2) piercing damage."
            raise ValueError(f'has no attack. Give it one, like "{example}"')
        if "ac" in row.sheet.headings and not {"ac", "armor", "natural_armor"} & set(keys):
            raise row.fault("ac", "is missing. Write the Armor Class.")
        if "ac" in keys and (missing := [name for name in ABILITIES if name not in keys]):
            row.guesses.append(f"taken as 10, since none is given: {', '.join(missing)}")
        if isinstance(keys.get("ac"), int):
            _wear(row, keys, worn, armory)
    if initiative := re.sub(r" ?\(.*", "", row.take("initiative")):
        if "dex" not in keys and {"extends", "class"} & set(keys):
            raise row.fault("initiative", "needs dex beside it. Add that, or use initiative_bonus.")
        if bonus := row.whole_in("initiative", initiative) - _dexterity(keys):
            keys["initiative_bonus"] = bonus
    lacks, left_out = unread.sorted(max(actions.damage, 5 * actions.casting.get("level", 0)))
    row.guesses += unread.guesses
    if lacks:
        keys["lacks"] = [*keys.get("lacks", ()), *lacks]
    if left_out:
        keys["left_out"] = ", ".join(filter(None, [keys.get("left_out"), *left_out]))
    return keys


def _dexterity(keys: dict[str, Any]) -> int:
    return modifier(keys["dex"]) if isinstance(keys.get("dex"), int) else 0


def _spread(row: Row) -> None:
    """Bring cells that hold more than a number down to the keys' own form."""
    cells = row.cells
    for name, value in re.findall(
        r"\b([a-z]{3})[a-z]*:? ([0-9][^,;a-z]*)", plain(row.take("abilities"))
    ):
        if name in ABILITIES:
            cells.setdefault(name, value.strip())
    for name in ABILITIES:
        if (text := plain(cells.get(name, ""))).startswith(("+", "-")):
            raise row.fault(name, f"{shown(text)} looks like a modifier. Write the score, like 16.")
        # "16 (+3)" adds the modifier, and the 2024 layout's "16 +3 +5" the saving throw too.
        if found := re.fullmatch(r"([0-9]+) ?\(?([+-]?[0-9]+)\)?(?: ?([+-][0-9]+))?", text):
            if not text.isdigit():
                cells[name] = found[1]
            if found[3] and found[3] != found[2]:
                cells["saves"] = f"{row.take('saves')}, {name} {found[3]}"
    rating = plain(cells.get("challenge", ""))
    if found := re.search(r"\bpb (\+[0-9]+)", rating):
        cells.setdefault("proficiency", found[1])
    if (challenge := read_challenge(row)) > 4:
        cells.setdefault("proficiency", str(2 + int(challenge - 1) // 4))


def _saves(row: Row) -> dict[str, Any]:
    if row.cells.get("saves", "").startswith("{"):
        return {}
    text = plain(row.take("saves"))
    one = rf"\b({'|'.join(ABILITIES)})[a-z]*:? ?([+-] ?[0-9]{{1,3}})\b"
    if re.search(r"\w", re.sub(rf"{one}|none", "", text)):
        raise row.fault("saves", f'cannot read {shown(text)}. Write it like "Dex +4, Con +6".')
    saves = {name: int(bonus.replace(" ", "")) for name, bonus in re.findall(one, text)}
    return {"saves": {name: saves[name] for name in ABILITIES if name in saves}} if saves else {}


def _routine(row: Row) -> str:
    """The text of its actions, from whichever columns have them."""
    if row.cells.get("attacks", "").startswith(("[", "{")):
        return ""
    parts = [totals.routine(row), row.take("attacks"), row.take("actions")]
    if (multiattack := row.take("multiattack")) and plain(multiattack) not in ("no", "none"):
        parts.insert(0, "Multiattack. " + re.sub(r"(?i)^multiattack[.:] ?", "", multiattack))
    return "\n".join(filter(None, parts))


def _armor_class(row: Row, unread: Unread) -> list[str]:
    """Settles the cell, and gives what its brackets say that the creature wears."""
    text = plain(row.cells.get("ac", ""))
    if not (found := re.fullmatch(r"([0-9]{1,3}) ?(?:\(([^()]*)\))?([ ,;].*)?", text)):
        return []
    row.cells["ac"] = found[1]
    parts = [part for part in re.split(r" ?(?:[,;]|\band\b|&) ?", found[2] or "") if part]
    others = [part for part in parts if re.match("[0-9]", part)]
    worn = [part for part in parts if part not in others]
    if rest := (found[3] or "").strip(" ,;."):
        (others if re.search("[0-9]", rest) else worn).append(rest)
    for other in others:
        unread.add(f'"{other}" in its Armor Class')
    return worn


def _wear(row: Row, keys: dict[str, Any], worn: list[str], armory: Armory) -> None:
    """Give the creature what its Armor Class is made of, which the armor variants need."""
    gear = re.split(r", ?", plain(row.take("gear")))
    if {"armor", "natural_armor"} & set(keys):
        return
    unknown = []
    for part in [*worn, *gear]:
        name, prefixes = Armor.read_name(re.sub(r" armou?r\b", "", part))
        if listed := name and (armory.find("armor", name) or armory.find("armor", part)):
            magic = f"+{prefixes['enhancement']} " if prefixes else ""
            slot = "shield" if armory.item("armor", listed).kind == "shield" else "armor"
            keys.setdefault(slot, magic + listed)
        elif part in worn and "natural" not in part:
            unknown.append(part)
    rest = keys["ac"] - 10 - _dexterity(keys) - 2 * ("shield" in keys)
    if rest <= 0 or "armor" in keys or any("natural" in part for part in worn):
        return
    if not unknown:
        row.guesses.append("what Dexterity leaves of its Armor Class is taken as natural armor")
    elif _WORN.search(unknown[0]):
        keys["armor"] = {"name": unknown[0], "bonus": rest}
    else:
        keys["defense_bonus"] = rest
        row.guesses.append(f'"{unknown[0]}" in its Armor Class is not taken as armor')


STAT_BLOCKS = SheetReader(
    _COLUMNS,
    _read,
    ("traits", "actions", *GUARDS),
    idle="alignment, xp, skills, senses, languages, environment",
    blocks=BlockReader("5e", LABELS, read_block),
    records=RecordReader(SHAPES, read_record),
)
