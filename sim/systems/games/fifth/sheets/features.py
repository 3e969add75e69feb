"""A creature's traits and defenses: those that are modelled as keys, and the rest by name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from sim.input.rows import Row
from sim.input.spelling import plain
from sim.systems.games.fifth.actions import split_actions
from sim.systems.games.fifth.fighter import TRAITS
from sim.systems.games.fifth.gear import TYPES, read_guards

GUARDS = {
    "resistances": "resistance to",
    "immunities": "immunity to",
    "vulnerabilities": "vulnerability to",
}
_CONDITIONS = re.compile(
    r"(blinded|charmed|deafened|exhaustion|frightened|grappled|incapacitated|paralyzed|petrified"
    r"|poisoned|prone|restrained|stunned|unconscious)( \(.*\))?"
)
# Senses, ways of breathing and climbing, and what the printed damage already includes.
_IDLE = re.compile(
    r"keen |amphibious|breath(ing)?$|telepath|sight$|sense|echolocation|camouflage|appearance"
    r"|spider climb|ice walk|web walker|standing leap|running leap|mimicry|illumination|^brute$"
    r"|^swarm$|^heated weapons$|siege monster|beast of burden"
)


def read_features(row: Row, left_out: list[str]) -> dict[str, Any]:
    kind = plain(row.take("type"))
    traits = [trait for trait in ("undead", "fiend") if re.search(rf"\b{trait}", kind)]
    keys: dict[str, Any] = {}
    for name, text in _named(row.take("traits")):
        dice = re.search(r"[0-9]+d[0-9]+", text)
        if name in TRAITS:
            traits.append(name)
        elif "weapon attacks are magical" in text:
            traits.append("magic weapons")
        elif name == "pack tactics":
            keys["pack_tactics"] = True
        elif name in ("sneak attack", "martial advantage") and dice:
            keys[name.replace(" ", "_")] = dice[0]
        elif name == "regeneration" and (amount := re.search(r"regains ([0-9]{1,4}) hit", text)):
            keys["regeneration"] = int(amount[1])
            hurts = " ".join(re.findall(r"\btakes ([^.]*)", text))
            if stops := [one for one in TYPES if re.search(rf"\b{one}\b", hurts)]:
                keys["regeneration_stopped_by"] = stops
            left_out += ["rising from 0 hit points"] * ("dies only" in text)
            if re.search(r"\b(while|isn't|unless|water|silver\w*)\b", text):
                left_out.append("the other limits of its regeneration")
        elif not _IDLE.search(name):
            left_out.append("spells" if "spellcasting" in name else name)
    for column, start in GUARDS.items():
        if guards := "; ".join(_guards(row.take(column), start, left_out)):
            keys[column] = guards
    return keys | ({"traits": list(dict.fromkeys(traits))} if traits else {})


def other_actions(row: Row) -> list[str]:
    """What a creature does outside its action, none of which is modelled."""
    cells = (row.take("bonus_actions"), row.take("reactions"))
    names = [name for cell in cells for name, _ in _named(cell)]
    names += ["legendary actions"] * (plain(row.take("legendary_actions")) not in ("", "no", "0"))
    return names + ["flight"] * ("fly" in plain(row.take("speed")))


def _named(cell: str) -> Iterator[tuple[str, str]]:
    """Each entry's name and text, from printed paragraphs or from a list of names."""
    if re.search(r"[.:]\s+\w", cell):
        entries = split_actions(cell)
    else:
        entries = [(name, name) for name in re.split(r"[,;](?![^()]*\))", cell)]
    for name, text in entries:
        name = text[:40] if name == "attack" else name  # it has no title
        if (name := re.sub(r" ?\(.*", "", plain(name)).strip(" .")) not in ("", "none"):
            yield name, plain(text).replace("’", "'")


def _guards(cell: str, start: str, left_out: list[str]) -> Iterator[str]:
    for clause in re.split(r"; ?", plain(cell).strip(" .")):
        # The 2024 layout lists conditions with the types of damage.
        words = re.split(r", (?![^()]*\))", clause)
        clause = ", ".join(word for word in words if not _CONDITIONS.fullmatch(word))
        try:
            if read_guards(clause):
                yield clause
        except ValueError:
            left_out.append(f"{start} {clause}")
