"""A printed 3.5 or Pathfinder stat block, as the cells of a bestiary's row."""

from __future__ import annotations

import re

from sim.input.blocks import Block
from sim.input.labels import NUMBER, SIGNED, Entry, Label, Labels, put, unread
from sim.input.rows import Row

_ATTACK = r"(?![,;]|and |or |[Aa]ttacks? )[^:.]{0,90}[+-]\s?\d|[Ss]warm|[Tt]roop|-|[Nn]one"
# "Attack" also ends the names of feats and abilities.
_LONE_ATTACK = (
    r"(?<![a-z] Attack\s)(?<![a-z] Attacks\s)(?!\+\dd)[\w+][^():.]{0,90}\d[^():.]{0,20}\(\d"
)
_CLASSES = "Adept, Bard, Cleric, Druid, Oracle, Paladin, Ranger, Sorcerer, Witch, Wizard"
LABELS = Labels(
    {
        "size": Label("Size", r"(?i)[a-z]+$|[a-z]+\n"),
        "type": Label("Type", "(?!)"),
        "hit_dice": Label("Hit Dice, HD", NUMBER),
        "hp": Label("hp, Hit Points", NUMBER),
        "initiative": Label("Init, Initiative", NUMBER),
        "speed": Label("Speed, Spd", r"\d|(?i:fly|swim|climb|burrow)"),
        "ac": Label("AC, Armor Class, Armour Class", NUMBER),
        "touch": Label("Touch AC", NUMBER),
        "flat_footed": Label("Flat-footed AC", NUMBER),
        "bab": Label("Base Attack, Base Attack/Grapple, Base Attack Bonus, Base Atk, BAB", NUMBER),
        "full_attack": Label("Full Attack, Full Atk", _ATTACK),
        "attack": Label("Attack, Attacks, Atk", _LONE_ATTACK),
        "melee": Label("Melee", _ATTACK),
        "ranged": Label("Ranged", _ATTACK),
        "damage": Label("Damage", r"\d+d\d"),
        "fortitude": Label("Fort, Fortitude", SIGNED),
        "reflex": Label("Ref, Reflex", SIGNED),
        "dr": Label("DR, Damage Reduction", r"\d"),
        "immunities": Label("Immune, Immunities"),
        "resist": Label("Resist, Resistances"),
        "weaknesses": Label("Weaknesses, Weakness"),
        "defensive_abilities": Label("Defensive Abilities"),
        "special_attacks": Label(
            "Special Attacks, Special Attack, SA, Atk Options, Attack Options, Special Actions, "
            "Offensive Abilities"
        ),
        "special_qualities": Label("Special Qualities, SQ"),
        "feats": Label("Feats", lines=True),
        # These are qualities, and their label is part of what they say.
        "named": Label("SR, Spell Resistance, Miss Chance, Regeneration, Fast Healing", r"\d"),
        "aura": Label("Aura"),
        "spells": Label(
            "Spells, Spell-Like Abilities, Spells Known, Spells Prepared, Psi-Like Abilities, "
            "Domain Spell-Like Abilities, Extracts Prepared, Psychic Magic, "
            + ", ".join(f"{name} Spells" for name in _CLASSES.split(", ")),
            r"\(|Known|Prepared",
            lines=True,
        ),
        "idle number": Label(
            "CR, Challenge Rating, XP, MR, Space, Reach, Space/Reach, Face/Reach, "
            "Will, Grp, Grapple, CMB, CMD",
            NUMBER,
        ),
        "idle": Label(
            "Size/Type, Senses, Source, Saves, SV, Abilities, Skills, Skills and Feats, Languages, "
            "Racial Modifiers, Gear, Combat Gear, Other Gear, Possessions, Alignment, AL, "
            "Defense, Offense, Statistics",
            lines=True,
        ),
        "end": Label(
            "Environment, Climate/Terrain, Organization, Treasure, Advancement, Level Adjustment, "
            "Ecology, Special Abilities, Description"
        ),
    }
)
_ATTACKS = ("full_attack", "melee", "attack", "ranged")
_LISTS = ("dr", "immunities", "resist", "weaknesses", "defensive_abilities", "special_attacks")
_TITLE = re.compile(r"(?:^|(?<=[.!] ))([A-Z][\w' -]{1,40}) \((?:Ex|Su|Sp)\b", re.MULTILINE)
# The one-paragraph layout names the weapon last: "+9 melee (1d6+6, 2 claws)".
_NAMED_LAST = re.compile(
    r"(^|, | and | or )([+-][\d/+-]+ (?:melee|ranged)(?: touch)? \([^(),]*), ([^(),]*)\)"
)


def read_block(block: Block, row: Row) -> None:
    title = _TITLE.search(block.text)
    strays: list[Entry] = []
    for entry in LABELS.entries(block):
        column, cells = entry.column, row.cells
        prose = column == "end" or (title and entry.start >= title.start())
        if prose and {"ac", "abilities"} <= set(cells) and set(_ATTACKS) & set(cells):
            break
        if not column:
            strays.append(entry)
            continue
        for stray in strays:  # what follows the last entry is the creature's description
            if "ac" in cells and not re.match(r"At will|Constant|D domain", stray.text):
                unread(row, block, stray)
        strays = []
        if column in ("named", "aura", "spells"):
            said = "spells" if column == "spells" else f"{entry.label} {entry.text}"
            put(row, block, entry._replace(column="special_qualities", text=said), "; ")
        elif column in _ATTACKS:
            text = _NAMED_LAST.sub(r"\1\3 \2)", entry.text)
            # A page may have lost a line end after "or".
            text = re.sub(r"\) or(?!c\b|cish|b\b)(?=[a-z])", ") or ", text)
            joined = re.search(r"\b(and|or)$", cells.get(column, ""))
            if "abilities" in cells and column in cells:
                unread(row, block, entry)
            else:
                put(row, block, entry._replace(text=text), " " if joined else " or ")
        elif column in (*_LISTS, "special_qualities"):
            put(row, block, entry, "; ")
        elif column not in ("idle", "idle number", "end"):
            put(row, block, entry)
    _finish(block, row)


def _finish(block: Block, row: Row) -> None:
    cells = row.cells
    if rated := re.search(r"\b(?:CR|Challenge Rating):?\s+(\d[\d/]*)", block.text):
        cells["challenge"] = rated[1]  # it may stand below where the reading stops
    if "hp" in cells:
        cells["hp"] = cells["hp"].replace(" each", "")
    if len(re.findall(r"\d hp\)", cells.get("hit_dice", ""))) > 1:
        row.faults.append(
            "Hit Dice: has several creatures side by side, with nothing between their columns. "
            "Copy the table with its tabs, or keep one creature."
        )
    if column := next((column for column in _ATTACKS if column in cells), None):
        row.lines["attacks"] = row.lines[column]
    listed = " ".join(cells.values()).casefold().replace("dr ", "damage reduction ")
    listed += " damage reduction" * ("dr" in cells)
    if titles := [title for title in _TITLE.findall(block.text) if title.casefold() not in listed]:
        cells["special_abilities"] = "; ".join(titles)
