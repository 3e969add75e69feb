"""A row of a bestiary as a fighter's keys."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from sim.input.cells import is_blank
from sim.input.rows import Row
from sim.input.spelling import plain
from sim.systems.games.character import modifier
from sim.systems.games.d20.attack_line import read_routine
from sim.systems.games.d20.defense import score, size_modifier
from sim.systems.games.d20.sheets.armor_class import AC_COLUMNS, read_armor_class
from sim.systems.games.d20.sheets.pasted import LABELS, read_block
from sim.systems.games.d20.sheets.qualities import QUALITY_COLUMNS, QUALITY_LISTS, read_qualities
from sim.systems.games.d20.sizes import SIZES
from sim.systems.keys.armory import Armory
from sim.systems.keys.model import fold, shown
from sim.systems.sheets import BlockReader, SheetReader, read_challenge, read_hit_points

_COLUMNS = {
    "hp": "hit points, hitpoints, max hp, health",
    "hit_dice": "hd, hit die",
    "str": "strength",
    "dex": "dexterity",
    "con": "constitution",
    "abilities": "ability scores, abilitiy scores, stats",
    "bab": "base attack, base atk, base attack bonus, base attack/grapple",
    "initiative": "init, ini, init bonus, init mod, initiative modifier",
    "fortitude": "fort, fort save, fortitude save",
    "reflex": "ref, ref save, reflex save",
    "challenge": "cr, challenge rating",
    "saves": "saving throws",
    "speed": "spd, move, movement",
    "full_attack": "full attacks, full atk, attack routine",
    "melee": "melee attack, melee attacks",
    "attack": "atk, standard attack, single attack, to hit",
    "ranged": "ranged attack, ranged attacks",
    "damage": "dmg",
    "critical": "crit",
}
_LINES = ("attacks", "full_attack", "melee", "attack")
_SPEED = re.compile(r"(?:(?:land|walk|fly|swim|climb|burrow) )?([0-9]{1,9}) ?(?:ft|feet|'|$)")
_BONUSES = re.compile(r"[+-]?[0-9]{1,3}(/[+-]?[0-9]{1,3})*")


def _read(row: Row, armory: Armory) -> dict[str, Any]:
    printed = any(column in row.sheet.headings for column in ("ac", "ac_parts"))
    left_out: list[str] = []
    _spread(row)
    line = _attack_line(row, left_out)
    hit_dice = read_hit_points(row)
    read_challenge(row)
    if printed and line and (row.take("class") + row.take("level")):
        left_out.append("class features that are not in the printed numbers")
    qualities = read_qualities(row, line, printed, left_out)
    keys = row.keys()
    for name, value in qualities.items():
        if isinstance(value, list) and name in keys:
            own = keys[name]
            keys[name] = value + (own if isinstance(own, list) else re.split("[,;] ?", str(own)))
        keys.setdefault(name, value)
    for slot in ("armor", "shield"):
        if isinstance(bonus := keys.get(slot), int):
            if bonus >= 10 and not printed:
                fix = f'Head the column "AC" if it is one, or "{slot}.bonus" if not.'
                raise row.fault(slot, f"{bonus} looks like a whole Armor Class. {fix}")
            keys[slot] = {"name": slot, "bonus": bonus} if bonus else "none"
    if line:
        keys["attacks"] = line
    elif printed and not {"weapon", "extends", "class"} & set(keys):
        label = "Melee " * row.sheet.pasted
        raise ValueError(f'has no attack. Give it one, like "{label}bite +4 (1d6+2)".')
    if printed or any(column in row.cells for column in AC_COLUMNS):
        read_armor_class(row, keys, armory)
    _initiative(row, keys, printed)
    if printed and not {"extends", "class"} & set(keys):
        _fill_in(row, keys, hit_dice, armory)
    if left_out:
        keys["left_out"] = ", ".join(filter(None, [keys.get("left_out"), *left_out]))
    return keys


def _spread(row: Row) -> None:
    """Bring cells that hold more than a number down to the keys' own form."""
    cells = row.cells
    for name, value in re.findall(r"\b(str|dex|con) ([0-9]+)", plain(row.take("abilities"))):
        cells.setdefault(name, value)
    for name, bonus in re.findall(r"\b(fort|ref)\w*:? ([+-]?[0-9]+)", plain(row.take("saves"))):
        cells.setdefault("fortitude" if name == "fort" else "reflex", bonus)
    # "+3/+12" adds a grapple, "16 (+3)" a modifier, and "+5 (+9 against poison)" a special case.
    for column in ("bab", "str", "dex", "con", "fortitude", "reflex", "initiative"):
        more = r"/.*|[(;].*|\*" if column == "bab" else r"[(;].*|\*"
        if found := re.fullmatch(rf"([+-]? ?[0-9]+) ?(?:{more})", plain(cells.get(column, ""))):
            cells[column] = found[1]
        if column in ("str", "dex") and cells.get(column, "").startswith("+"):
            why = f"{shown(cells[column])} looks like a modifier. Write the score, like 16."
            raise row.fault(column, why)
    if "size" in cells:
        sizes = {size[0]: size for size in SIZES}
        word = re.sub(r"-size$| ?\((tall|long)\)$", "", plain(cells["size"]))
        cells["size"] = sizes.get(word, word)
    if re.search("[a-z']", speed := plain(cells.get("speed", ""))):
        cells["speed"] = _feet(row, speed)
    if cells.get("speed") == "0":
        cells["speed"] = "5"
        row.guesses.append("it cannot move, but is given a speed of 5 feet")
    elif re.fullmatch("[0-9]*[1-46-9]", cells.get("speed", "")):
        row.guesses.append("its speed is taken as feet, not as squares or metres")


def _feet(row: Row, speed: str) -> str:
    """The speed on land or, for a creature that has none, its first other one."""
    if found := re.search(r"base (?:land )?speed ([0-9]+) ?(?:ft|feet|')", speed):
        return found[1]
    for place, part in enumerate(re.split("[,;](?![0-9]) ?", re.sub(r" ?\([^()]*\)", "", speed))):
        if (found := _SPEED.match(part)) and int(found[1]):
            if place:
                row.guesses.append(f'it has no speed on land, and moves at "{part}"')
            return found[1]
        if not (found or place or part in ("-", "none", "immobile")):
            raise row.fault("speed", f'cannot read {shown(speed)}. Write it in feet, like "30".')
    return "0"


def _attack_line(row: Row, left_out: list[str]) -> str:
    lines = {column: row.take(column) for column in _LINES}
    line = next((text for text in lines.values() if text and fold(text) != "none"), "")
    ranged, damage, critical = row.take("ranged"), row.take("damage"), row.take("critical")
    ranged = "" if fold(ranged) == "none" else ranged
    if line.isdigit() and lines["attacks"] and (damage or any(lines[c] for c in _LINES[1:])):
        raise row.fault("attacks", 'is a count. Put it in the line, like "2 claws +5 (1d4+2)".')
    if damage and "(" not in line:
        line = _joined(row, line, damage + f"/{critical}" * bool(critical))
    elif damage or critical:
        left_out.append("the columns of damage and critical, for those of its attack line")
    if ranged and not line and "weapon" not in row.cells:
        row.guesses.append("it has no melee attack, and fights with its ranged one")
        return re.sub(r"([+\-–−] ?[0-9]+)((?: touch)? ?\()", r"\1 ranged\2", ranged)
    if ranged:
        left_out.append("its ranged attack")
    if line and (weapon := row.take("weapon")) and fold(weapon) not in fold(line):
        left_out.append(f"the {weapon}, which is not in its attack line")
    return line


def _joined(row: Row, attack: str, damage: str) -> str:
    """One attack from its bonus in one column and its damage in another."""
    if not attack and (attack := row.take("attack_bonus")):
        row.guesses.append("its attack bonus and damage are taken as totals, as a book prints them")
    if not attack:
        fix = 'Add a column "attack" with the total, or call this one weapon.damage.'
        raise row.fault("damage", f"has no attack bonus to go with it. {fix}")
    if len(re.findall(r"[+-] ?[0-9]+(?:/[+-][0-9]+)*", plain(attack))) > 1 + attack.startswith("+"):
        raise row.fault("damage", 'is for several attacks. Put it in the line: "bite +4 (1d6)".')
    if _BONUSES.fullmatch(bonuses := plain(attack).replace(" ", "")):
        signed = "/".join(f"{int(bonus):+}" for bonus in bonuses.split("/"))
        attack = f"{row.take('weapon') or 'attack'} {signed}"
    return f"{attack} ({damage})"


def _initiative(row: Row, keys: dict[str, Any], printed: bool) -> None:
    if not (text := row.take("initiative")):
        if printed and "initiative_bonus" not in keys:
            row.guesses.append("no initiative is given, so it comes from Dexterity and feats")
        return
    if {"extends", "class"} & set(keys) and "dex" not in keys:
        raise row.fault("initiative", "needs dex beside it. Add that, or use initiative_bonus.")
    feat = 4 * ("improved initiative" in str(keys.get("feats")).casefold())
    keys["initiative_bonus"] = row.whole_in("initiative", text) - score(keys, "dex") - feat
    if not keys["initiative_bonus"]:
        del keys["initiative_bonus"]


def _fill_in(row: Row, keys: dict[str, Any], hit_dice: int, armory: Armory) -> None:
    """Estimate what only some variants use, and say what the sheet leaves unsaid."""
    if "bab" not in keys and "attacks" in keys:
        with suppress(ValueError):  # the fighter's own check reports an unreadable line
            first = read_routine(keys["attacks"], armory).weapons[0]
            ability = score(keys, "dex" if first.weapon.ranged else "str")
            size = size_modifier(keys)
            bab = max(first.bonuses) - ability - size - first.weapon.enhancement
            keys["bab"] = min(max(bab, 0), hit_dice or 100, 100)
            row.guesses.append("no base attack bonus is given; it is worked back from the attack")
    if "fortitude" not in keys and hit_dice:
        con = row.take("con")
        keys["fortitude"] = 2 + hit_dice // 2
        keys["fortitude"] += 0 if is_blank(con) else modifier(row.whole_in("con", con))
        row.guesses.append("Fortitude, which only massive damage uses, is estimated from Hit Dice")
    defaults = {"size": "size (Medium)", "speed": "speed (30 feet)"}
    defaults |= {"str": "Strength (10)", "dex": "Dexterity (10)"}
    if missing := [default for name, default in defaults.items() if name not in keys]:
        row.guesses.append(f"taken as usual, since none is given: {', '.join(missing)}")


STAT_BLOCKS = SheetReader(
    _COLUMNS | AC_COLUMNS | QUALITY_COLUMNS,
    _read,
    QUALITY_LISTS,
    idle="xp, int, wis, cha, will, skills, alignment, environment, organization, "
    "languages, treasure, space, reach",
    blocks=BlockReader("d20", LABELS, read_block),
)
