"""The qualities in a stat block: those that are modelled as keys, and the rest by name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from sim.input.rows import Row
from sim.input.spelling import plain
from sim.systems.games.d20.attack_damage import energy_named
from sim.systems.games.d20.fighter import FEATS, TRAITS
from sim.systems.games.d20.gear import ENERGIES
from sim.systems.games.d20.reduction import read_reduction

_SUBTYPES = ("subtype", *(f"subtype{place}" for place in range(1, 7)))
_OWN = ("special_qualities", "defensive_abilities", "special_abilities")
_LISTS = (*_OWN, "special_attacks", "weaknesses")
QUALITY_LISTS = (
    *_LISTS,
    *_SUBTYPES,
    "resist",
    "hp_mods",
    "immunities",
    "feats",
    "traits",
    "left_out",
)
QUALITY_COLUMNS = {
    "type": "creature type",
    **dict.fromkeys(_SUBTYPES, ""),
    "subtype": "subtypes, descriptor",
    "special_qualities": "sq, qualities, special",
    "special_abilities": "",
    "defensive_abilities": "defenses",
    "special_attacks": "sa",
    "resist": "resistances, resistance",
    "weaknesses": "weakness",
    "hp_mods": "",
    "dr": "damage reduction",
    "immunities": "immune, immunity",
}
_SENSES = re.compile(r"(darkvision|low-light vision|scent|blindsense|tremorsense)( [0-9]+ ft\.?)?")
# Prose, such as "Stench (Ex) Those nearby are sickened.", counts only by its titles.
_PROSE = re.compile(r"\((?:Ex|Su|Sp)\):? [A-Z]")
_TITLE = re.compile(r"(?:^|(?<=[.!;] ))([^.;()]{1,60}) \((?:Ex|Su|Sp)\)")
_TRAITS = {
    "undead": "undead",
    "construct": "construct",
    **dict.fromkeys(("elemental", "ooze", "plant", "swarm"), "no criticals"),
}
_WORDED = {
    "single actions only": "single action",
    "natural cunning": "uncanny dodge",
    "improved uncanny dodge": "uncanny dodge",
    "amorphous": "no criticals",
    **{f"{kind} traits": trait for kind, trait in _TRAITS.items()},
    **{trait: trait for trait in TRAITS},
}


def read_qualities(row: Row, line: str, printed: bool, left_out: list[str]) -> dict[str, Any]:
    """A `printed` row is from a book, whose lists hold much that is not a key's value."""
    kinds = plain(" ".join(row.cells.get(column, "") for column in ("type", *_SUBTYPES)))
    words = re.findall(r"\w+", kinds)
    keys: dict[str, Any] = {"traits": [_TRAITS[word] for word in words if word in _TRAITS]}
    left_out += ["being incorporeal"] * ("incorporeal" in words)
    starts = {"resist": "resistance to ", "hp_mods": ""} | dict.fromkeys(_LISTS, "")
    if printed:
        starts |= {"dr": "dr ", "immunities": "immunity to ", "traits": ""}
        _feats(row, keys, bool(line), left_out)
        if not {*_OWN, "dr"} & set(row.sheet.headings):
            row.guesses.append("the sheet has no column of special qualities or damage reduction")
        elif not {"defensive_abilities", "dr"} & set(row.sheet.headings) and _is_pathfinder(row):
            row.guesses.append("the sheet has no column for damage reduction or immunities")
    seen: set[str] = set()
    for column, start in starts.items():
        for quality in _qualities(row.take(column), column, start):
            # Another column may name a quality again, with its number or without.
            if quality in seen:
                continue
            seen |= {quality, re.split(" [0-9(]", quality)[0]}
            if not _SENSES.fullmatch(quality) and not _modelled(quality, keys, line, row):
                left_out.append(quality)
    if printed and "undead" in keys["traits"] and "skeleton" in row.name.casefold():
        keys["traits"].append("fleshless")
        row.guesses.append("by its name it is taken as fleshless")
    lists = {k: list(dict.fromkeys(v)) for k, v in keys.items() if isinstance(v, list)}
    return {name: value for name, value in (keys | lists).items() if value}


def _qualities(cell: str, column: str, start: str) -> Iterator[str]:
    """`start` is what the column's heading says of each entry, such as "immunity to "."""
    if _PROSE.search(cell):
        cell = "; ".join(_TITLE.findall(cell)) or cell
    if (text := plain(cell)) not in ("", "none", "0"):
        if column in ("immunities", "resist"):
            joint = rf"(?:, (?:and )?|; (?=(?:{'|'.join(ENERGIES)}|critical hits)\b))(?![^()]*\))"
            text = re.sub(joint, f", {start}", text)
        yield from _listed(text if text.startswith(start) else start + text)


def _is_pathfinder(row: Row) -> bool:
    """Its stat blocks keep defenses apart from the special qualities."""
    return "melee" in row.sheet.headings


def _feats(row: Row, keys: dict[str, Any], has_line: bool, left_out: list[str]) -> None:
    feats = [re.sub(r" ?\(.*|(?<=initiative)b$", "", f) for f in _listed(plain(row.take("feats")))]
    # A printed line and Armor Class already include the others.
    usable = ("improved initiative", "shield focus") if has_line else FEATS
    keys["feats"] = [feat for feat in feats if feat in usable]
    if set(feats) - {*usable, "none"}:
        left_out.append("feats that are not in the printed numbers")


def _listed(text: str) -> Iterator[str]:
    """The entries of a list. In "immunity to acid, cold and fire", each is an immunity."""
    for clause in re.split(r";(?![^()]*\))", text):
        immune = False
        for entry in re.split(r",(?![^()]*\))", clause):
            entry = entry.strip().removeprefix("and ").removesuffix(".")
            found = re.match(r"immun(?:e|ity|ities)(?: to)? (.*)", entry)
            parts = (found[1] if found else entry).split(" and ")
            if found or (immune and (energy_named(parts[0]) or parts[0] == "critical hits")):
                immune = True
                yield from (f"immunity to {part}" for part in parts)
            elif entry:
                yield entry


def _modelled(quality: str, keys: dict[str, Any], line: str, row: Row) -> bool:
    """Add the keys that a quality stands for. False if any of it is left out."""
    immunity = quality.removeprefix("immunity to ")
    if trait := _WORDED.get(immunity) or (immunity == "critical hits" and "no criticals"):
        keys["traits"].append(trait)
    elif immunity != quality and (energy := energy_named(immunity)):
        keys.setdefault("immunities", []).append(energy)
    elif found := re.fullmatch(r"(regeneration|fast healing) ([0-9]{1,3})( \(.*)?", quality):
        keys[found[1].replace(" ", "_")] = int(found[2])
        if found[1] == "regeneration" or found[3]:
            row.guesses.append(f"nothing stops its {found[1]}")
    elif found := re.fullmatch(r"(?:damage reduction|dr) ?([0-9]{1,3})( ?/.*)?", quality):
        if "dr" in keys:
            return False
        keys["dr"] = found[1] + (found[2] or "/-")
        try:
            read_reduction(keys["dr"])
        except ValueError:
            magic = re.fullmatch(r" ?/ ?\+[1-5]", found[2])  # as the 3.0 rules wrote it
            keys["dr"] = f"{found[1]}/{'magic' if magic else '-'}"
            row.guesses.append(f'"{quality}" is taken as {keys["dr"]}')
    elif found := re.fullmatch(r"rend \(?(?:2 claws, )?([0-9]+d[0-9]+(?:\+[0-9]+)?)\)?", quality):
        if not re.search(r"\b2 claws\b", plain(line).partition(" or ")[0]):
            return False
        keys["rend"] = found[1]
    else:
        return False
    return True
