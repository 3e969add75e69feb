"""A rulebook's tables as JSON Schema, for a file of its own or inside a scenario."""

from __future__ import annotations

from typing import Any

from sim import systems
from sim.rulebook.blocks import ABOUT, ACTION_PARTS, JOINING, UNTIL
from sim.rulebook.book import CATALOGUES, CHANGES, KEY_TABLES, STEPS
from sim.systems.base import System

Schema = dict[str, Any]
_TEXT: Schema = {"type": "string"}
_TRUTH: Schema = {"type": "boolean"}
_TEXTS: Schema = {"type": "array", "items": _TEXT}
_FORMULA: Schema = {"type": ["string", "number", "boolean", "array"]}
_SECTIONS = {
    "derived": "what follows from a fighter's keys and the variant; nothing is rolled",
    "state": "what a fight changes, for each fighter, with its starting value",
    "functions": 'formulas with arguments, like "lands(die)" = "die + skill >= 15"',
    "fight": "who acts first, and when a fighter is out",
    "turn": "worked out as a turn starts",
    "attack": "worked out for each attack",
    "turn_end": "worked out as a standing fighter's turn ends",
    "down": "worked out in place of the turn of one who is down",
    "hurt": "worked out for whoever takes any damage",
    "round_end": "worked out for every standing fighter after the last turn",
    "refuse": "fights that the rules do not allow",
}


def _table(**keys: tuple[Schema, str]) -> Schema:
    properties = {name: kind | {"description": meaning} for name, (kind, meaning) in keys.items()}
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _named(schema: Schema, **known: Schema) -> Schema:
    return {"type": "object", "properties": known, "additionalProperties": schema}


_KEY = _table(
    default=({}, "left out, the key is required"),
    about=(_TEXT, "its meaning, for `sim list`"),
    choices=({"type": ["array", "object"]}, "the words or numbers that it may be"),
    least=({"type": "number"}, "its lowest value"),
    most=({"type": "number"}, "its highest value"),
    whole=(_TRUTH, "it is a whole number, and never dice"),
    source=(_TEXT, "where the rule comes from"),
    assumption=(_TRUTH, "the source leaves it open, so results name it"),
    alternatives=({"type": "array"}, "other values for `sim sensitivity` to try"),
    needs=({"type": ["object", "string"]}, "the other keys without which it has no effect"),
    when=(_TEXT, "a formula that is true when it has an effect"),
    gear=({"enum": ["weapons", "armor"]}, "it holds an item of this catalogue"),
)
_STATE = _table(
    start=(_FORMULA, "its value as the fight begins"),
    about=(_TEXT, "its meaning"),
    least=(_FORMULA, "it never falls below this"),
    most=(_FORMULA, "it never rises above this"),
    lasts=({"enum": ["fight", "bout", "round", "turn"]}, "after this it starts again"),
    shared=(_TRUTH, "has no effect; older books have it"),
    typical=({}, "its value in the middle of a fight, for the damage table"),
    milestone=(_TEXT, "a column: the share of fights in which it goes over `past`"),
    supply=(_TEXT, "a column of a day's encounters: the share of it that A has left"),
    past=(_FORMULA, "the milestone's threshold"),
)
_REFUSAL = _table(when=(_FORMULA, "true if it cannot be fought"), why=(_TEXT, "the message"))


def sections(system: System | None) -> dict[str, Schema]:
    """The tables that a variant may change, with the lines that the system has in each."""
    book = system._fights.book if system and system._fights else None
    changed = dict.fromkeys(("hp", *(book.states if book else ())), _FORMULA)
    changes, made = dict.fromkeys(CHANGES, _named(_FORMULA, **changed)), {}
    changes["weapon"] = _named(_FORMULA)
    for section, about in _SECTIONS.items():
        kind = {"state": {"anyOf": [_FORMULA, _STATE]}, "refuse": _REFUSAL}.get(section, _FORMULA)
        known = {"damage": kind} if section == "attack" else {}
        for name, line in book.lines[section].items() if book else ():
            if "." not in name and "{" not in name:
                name += f"({', '.join(line.parameters)})" * (section == "functions")
                known[name] = kind | {"description": " ".join(f"usual: {line.text}".split())}
        known |= changes if section in STEPS[1:] else {}
        made[section] = _named(kind, **known) | {"description": about}
    return made | _blocks(_named(_FORMULA, **changes))


def _blocks(step: Schema) -> dict[str, Schema]:
    common: dict[str, Schema] = {name: {"type": "object"} for name in JOINING}
    common |= dict.fromkeys(ABOUT, _TEXT)
    amends = common | {"rests": _named(step)}
    until = {"enum": list(UNTIL)}
    condition = {
        "until": {"anyOf": [until, {"type": "array", "items": until}]},
        "turns": _FORMULA,
        "while": _FORMULA,
        "includes": {"anyOf": [_TEXTS, _TEXT]},
        "keeps_greater": _TRUTH,
        "lasts": {"enum": ["fight", "bout"]},
    }
    action = common | step["properties"] | dict.fromkeys(("extends", *ACTION_PARTS), _FORMULA)
    action |= dict.fromkeys(("attack", "once", "costs", "regains"), step)
    tables = {
        "rests": (step, "what each of the party regains in a rest of that name"),
        "steps": (step, 'steps of your own, like "saves(score, dc)"'),
        "features": (_named(step, **amends, when=_FORMULA), "rules in force while `when` holds"),
        "conditions": (_named(step, **amends, **condition), "rules in force once given"),
        "actions": (_named(_FORMULA, **action), "what a fighter may do, and reactions"),
    }
    return {name: _named(one) | {"description": about} for name, (one, about) in tables.items()}


def book(extended: System) -> Schema:
    parent = {"anyOf": [{"enum": sorted(systems.books())}, {"type": ["string", "object"]}]}
    # A table with none of a key's parts is itself the default, so any table will do.
    key = _named({"anyOf": [_KEY, {}]})
    table = _table(
        title=(_TEXT, "the game's name"),
        credit=(_TEXT, "whose rules these are"),
        extends=(parent, "a shipped book, or a file beside this one"),
        format=({"const": 1}, "the version of the rulebook format"),
        scale=({"enum": [1, 2, 10, 100]}, "the parts that a hit point is kept in"),
        simplifications=(_TEXTS, "what the book leaves out; shown in reports"),
        told=(_TEXTS, "lines that a narrated duel never leaves out"),
        party=({"type": "object"}, "the standard party at each level, for `sim rate`"),
        keys=(
            _table(**{name: (key, f"what a scenario may set on a {name}") for name in KEY_TABLES}),
            "the keys that scenarios may set, each with its default",
        ),
        **{name: (_named({"type": "object"}), f"ready {name}, by name") for name in CATALOGUES},
    )
    return table | {"properties": table["properties"] | sections(extended)}
