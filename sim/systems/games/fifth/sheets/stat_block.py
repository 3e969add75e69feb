"""A row of a 5e bestiary as a fighter's keys."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any

from sim.input.rows import Row
from sim.input.spelling import plain
from sim.systems.games.character import modifier
from sim.systems.games.fifth.actions import read_text
from sim.systems.games.fifth.gear import ABILITIES, TYPES, Armor
from sim.systems.games.fifth.sheets.features import GUARDS, other_actions, read_features
from sim.systems.games.fifth.sheets.pasted import LABELS, read_block
from sim.systems.keys.armory import Armory
from sim.systems.keys.model import shown
from sim.systems.sheets import BlockReader, SheetReader, read_hit_points

_NAMES = ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
_COLUMNS = {
    **{column: label.words for column, label in LABELS.labels.items() if column != "idle"},
    **dict(zip(ABILITIES, _NAMES, strict=True)),
    "hit_dice": "hd, hit points roll",
    "abilities": "ability scores, stats",
    "type": "creature type, meta",
    "initiative": "init",
    "traits": "special abilities, special traits, features",
    "actions": ", ".join(f"action {n}, attack {n}" for n in ("", *"123456")),
    "multiattack": "",
    "to_hit": "",
    "damage": "dmg",
    "bonus_actions": "",
    "reactions": "",
    "legendary_actions": "legendary",
}
_WORN = re.compile(r"(?<!un)(?<!mage )armou?r\b|mail|plate|barding|leather|scraps|hide")


def _read(row: Row, armory: Armory) -> dict[str, Any]:
    left_out: list[str] = []
    _spread(row)
    read_hit_points(row)
    row.cells.pop("hp_mods", None)
    read = read_features(row, left_out) | _saves(row) | _actions(row, left_out)
    left_out += other_actions(row)
    worn = _armor_class(row, left_out)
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
    if left_out:
        keys["left_out"] = ", ".join(filter(None, [keys.get("left_out"), *dict.fromkeys(left_out)]))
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
    if found := re.fullmatch(
        r"(1/[248]|[0-9]{1,2}(?:[.,][0-9]+)?)( ?\(.*|[,;] .*| or .*)?", rating
    ):
        challenge = Fraction(found[1].replace(",", "."))
        cells["challenge"] = f"{float(challenge):.4f}"  # not three places, which may be thousands
        if challenge > 4:
            cells.setdefault("proficiency", str(2 + (challenge - 1) // 4))


def _saves(row: Row) -> dict[str, Any]:
    if row.cells.get("saves", "").startswith("{"):
        return {}
    text = plain(row.take("saves"))
    one = rf"\b({'|'.join(ABILITIES)})[a-z]*:? ?([+-] ?[0-9]{{1,3}})\b"
    if re.search(r"\w", re.sub(rf"{one}|none", "", text)):
        raise row.fault("saves", f'cannot read {shown(text)}. Write it like "Dex +4, Con +6".')
    saves = {name: int(bonus.replace(" ", "")) for name, bonus in re.findall(one, text)}
    return {"saves": {name: saves[name] for name in ABILITIES if name in saves}} if saves else {}


def _actions(row: Row, left_out: list[str]) -> dict[str, Any]:
    if row.cells.get("attacks", "").startswith(("[", "{")):
        return {}
    column = "actions" if "actions" in row.cells else "attacks"
    parts = [row.take("attacks"), row.take("actions")]
    if damage := row.take("damage"):
        parts = [_from_columns(row, parts, damage)]
    if (multiattack := row.take("multiattack")) and plain(multiattack) not in ("no", "none"):
        parts.insert(0, "Multiattack. " + re.sub(r"(?i)^multiattack[.:] ?", "", multiattack))
    if not (text := "\n".join(filter(None, parts))):
        return {}
    try:
        attacks, special, omitted = read_text(text)
    except ValueError as fault:
        raise row.fault(column, fault) from None
    if not special and not any(attack.get("count", 1) for attack in attacks):
        raise row.fault(column, "has no attack that deals damage. Give it one.")
    left_out += ["spells" if "spellcasting" in name else name for name in omitted]
    return {"attacks": attacks} | ({"area": special} if special else {})


def _from_columns(row: Row, lines: list[str], damage: str) -> str:
    """One attack from its bonus in one column and its damage in another."""
    count = lines[0] if lines[0].isdigit() else ""
    bonus = plain(row.take("to_hit") or lines[1] or row.take("attack_bonus"))
    if not (found := re.fullmatch(r"(\D*?) ?([+-]?[0-9]{1,3})", bonus)) or lines[0] != count:
        raise row.fault("damage", 'needs one bonus beside it. Add a column "to hit", like +4.')
    if not any(kind in plain(damage) for kind in TYPES):
        row.guesses.append("its damage has no type, and is taken as bludgeoning")
        damage += " bludgeoning"
    damage = re.sub(r"[0-9]+ ?\(([^()]*)\)", r"\1", damage)
    name = found[1] or row.take("weapon") or "attack"
    return f"{count} {name} {int(found[2]):+} ({damage})"


def _armor_class(row: Row, left_out: list[str]) -> list[str]:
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
    left_out += [f'"{other}" in its Armor Class' for other in others]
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
    idle="size, alignment, xp, skills, senses, languages, condition immunities, environment",
    blocks=BlockReader("5e", LABELS, read_block),
)
