"""Other tools' JSON creatures, each brought to the cells of a stat block's row."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from sim.systems.games.fifth.gear import ABILITIES
from sim.systems.games.fifth.wording.entries import ENTRY, TITLE

NAMES = ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
SHAPES = "Open5e's (its repository's or its API's), the 5e SRD API's, and Improved Initiative's"
_KINDS_OF_ACTION = ("actions", "bonus_actions", "legendary_actions", "mythic_actions")
Record = Mapping[str, Any]


def read_record(record: Record) -> dict[str, Any] | None:
    """None for a shape that is not known."""
    record = record["fields"] if isinstance(record.get("fields"), Mapping) else record
    if "HP" in record and "AC" in record:
        return _improved_initiative(record)
    if "ability_scores" in record and "hit_points" in record:
        return _open5e(_from_second_api(record))
    if "hit_points" in record and "armor_class" in record:
        return _open5e(record) | (_srd_api(record) if "proficiencies" in record else {})
    return None


def _open5e(record: Record) -> dict[str, Any]:
    """The SRD API names most fields alike."""

    def field(name: str) -> Any:
        packed = record.get(f"{name}_json")
        return record.get(name) or (json.loads(packed) if packed else None)

    worn, speed = (record.get("armor_desc") or "").strip(" ()"), field("speed") or ""
    legendary = _entries(field("legendary_actions"))
    saves = {name[:3]: record.get(f"{name}_save") for name in NAMES}
    return {
        **{name: _listed(record.get(name)) for name in ("name", "size", "type")},
        **{name[:3]: record.get(name) for name in NAMES},
        **{name: _entries(field(name)) for name in ("actions", "bonus_actions", "reactions")},
        **{
            name: _listed(record.get(f"damage_{name}"), "; ")
            for name in ("resistances", "immunities", "vulnerabilities")
        },
        "ac": f"{record['armor_class']} ({worn})",
        "hp": record["hit_points"],
        "speed": " ".join(way for way in speed if speed[way]) if isinstance(speed, dict) else speed,
        "saves": ", ".join(
            f"{n} {int(bonus):+}" for n, bonus in saves.items() if bonus is not None
        ),
        "challenge": record.get("challenge_rating", record.get("cr")),
        "condition_immunities": _listed(record.get("condition_immunities")),
        "traits": _entries(field("special_abilities")),
        "legendary_actions": legendary
        and f"{TITLE}{record.get('legendary_desc') or ''}{ENTRY}{legendary}",
    }


def _from_second_api(record: Record) -> Record:
    """Open5e's second API nests what its first has side by side."""
    fields = {**record, **record["ability_scores"], "armor_desc": record.get("armor_detail")}
    fields |= {f"{name}_save": bonus for name, bonus in (record.get("saving_throws") or {}).items()}
    for name, value in (record.get("resistances_and_immunities") or {}).items():
        fields |= {name.removesuffix("_display"): value} if name.endswith("_display") else {}
    for kind in ("action", "bonus_action", "reaction", "legendary_action"):
        fields[f"{kind}s"] = [a for a in record["actions"] if a["action_type"].lower() == kind]
    rating = record.get("challenge_rating", record.get("challenge_rating_text"))
    return fields | {"special_abilities": record.get("traits"), "challenge_rating": rating}


def _srd_api(record: Record) -> dict[str, Any]:
    classes = record["armor_class"]
    first, *others = classes if isinstance(classes, list) else [{"value": classes}]
    parts = ["natural armor"] * (first.get("type") == "natural")
    parts += filter(None, (_listed(first.get("armor")), first.get("desc")))
    for other in others:
        if other.get("type") == "armor":  # a shield, beside natural armor
            first, parts = other, [*parts, _listed(other.get("armor"))]
        else:
            parts.append(f"{other['value']} with {_listed(other.get(other['type']))}")
    trained = {_listed(one["proficiency"]): one["value"] for one in record["proficiencies"]}
    return {
        "ac": f"{first['value']} ({', '.join(parts)})",
        "saves": ", ".join(f"{n[-3:]} {int(b):+}" for n, b in trained.items() if "Saving" in n),
    }


def _improved_initiative(record: Record) -> dict[str, Any]:
    scores, saves = record.get("Abilities") or {}, record.get("Saves") or ()
    notes = str(record["AC"].get("Notes") or "").strip(" ()")
    return {
        **{
            name.lower(): _listed(record.get(name))
            for name in ("Name", "Type", "Speed", "Challenge")
        },
        **{name: scores.get(name.title()) for name in ABILITIES},
        **{
            name: _listed(record.get(f"Damage{name.title()}"))
            for name in ("resistances", "immunities", "vulnerabilities")
        },
        **{
            name: _entries(record.get(name.title().replace("_", "")))
            for name in ("traits", "reactions", *_KINDS_OF_ACTION)
        },
        "ac": f"{record['AC']['Value']} ({notes})",
        "hp": record["HP"]["Value"],
        "initiative_bonus": record.get("InitiativeModifier") or None,  # beyond Dexterity
        "saves": ", ".join(f"{one['Name']} {int(one['Modifier']):+}" for one in saves),
        "condition_immunities": _listed(record.get("ConditionImmunities")),
    }


def _listed(value: Any, joint: str = ", ") -> str:
    if isinstance(value, list):
        return joint.join(map(_listed, value))
    return str(value["name"] if isinstance(value, Mapping) else "" if value is None else value)


def _entries(listed: Any) -> str:
    paragraphs = []
    for entry in listed or ():
        entry = {name.lower(): value for name, value in entry.items()}
        usage = entry.get("usage") or entry.get("usage_limits") or ""
        if isinstance(usage, Mapping):
            figure = usage.get("min_value") or usage.get("times") or usage.get("param") or 1
            usage = f"Recharge {figure}" if "roll" in usage["type"].lower() else f"{figure}/Day"
        if (cost := entry.get("legendary_action_cost") or 1) > 1:
            usage += f", {cost} Actions"
        text = entry.get("desc") or entry.get("content") or ""
        paragraphs.append(f"{entry['name']} ({usage}){TITLE}{text}")
    return ENTRY.join(paragraphs)
