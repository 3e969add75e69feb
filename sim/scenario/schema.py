"""A JSON Schema of scenario files, built from the keys that each system declares."""

from __future__ import annotations

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema
from pydantic_core.core_schema import ModelSchema

from sim import systems
from sim.rulebook.book import BLOCKS
from sim.scenario import book_schema
from sim.scenario.groups import GroupKeys
from sim.scenario.settings import Expect, Settings
from sim.scenario.sweep import SCOPES, model_of
from sim.systems.base import Fighter, System
from sim.systems.keys.armory import Item
from sim.systems.keys.model import Keys

Schema = dict[str, Any]
_TEXT: Schema = {"type": "string"}
_WEIGHT: Schema = {"type": "number", "exclusiveMinimum": 0}
_SIDE: Schema = {
    "description": 'a fighter or a group, a list of them, a table of names and weights, "all" or '
    '"creatures"',
    "type": ["string", "array", "object"],
    "items": _TEXT,
    "additionalProperties": _WEIGHT,
}
_WAVES: Schema = {
    "description": "in place of b: one group after another, perhaps with rests between",
    "type": "array",
    "items": {"anyOf": [_TEXT, {"type": "object", "properties": {"rest": _TEXT}}]},
    "minItems": 1,
}
_KEYED = {"required": ["keys"]}
_FILE: Schema = {"type": "string", "pattern": r"\.[Tt][Oo][Mm][Ll]$", "description": "a rulebook"}
_DRAFT = {"$schema": "http://json-schema.org/draft-07/schema#"}


def scenario_schema(only: System | None = None) -> Schema:
    definitions: dict[str, Schema] = {}
    common = _table(Settings)
    common["properties"]["expect"]["items"] = _table(Expect) | {"required": ["stat"]}
    known = [only] if only else map(systems.load, systems.names())
    ways = [_scenario(system, common, definitions) for system in known]
    if only is None:
        # Plug-ins and rulebooks bring keys of their own, which cannot be known from here.
        book = book_schema.book(systems.load("blank"))
        anything = dict.fromkeys(("fighters", "weapons", "armor"), _named({"type": "object"}))
        variants = _named({"type": "object", "properties": book_schema.sections(None)})
        own = {"variants": variants, "matchups": {}, "sweep": {}, "rulebook": book, **anything}
        own["groups"] = _groups()
        unknown = common | {"properties": common["properties"] | own}
        own_system = {"system": {"anyOf": [_FILE, book]}}
        ways += [
            common | {"required": ["plugins"], "additionalProperties": True},
            unknown | {"required": ["system"], "allOf": [{"properties": own_system}]},
            unknown | {"required": ["rulebook"], "allOf": [{"properties": {"rulebook": _KEYED}}]},
        ]
    return _DRAFT | {"title": "A scenario for sim", "anyOf": ways, "definitions": definitions}


def rulebook_schema(extended: System | None = None) -> Schema:
    """With the lines of the book that it extends."""
    book = book_schema.book(extended or systems.load("blank"))
    return _DRAFT | {"title": "A rulebook for sim"} | book


def _scenario(system: System, common: Schema, definitions: dict[str, Schema]) -> Schema:
    def defined(name: str, schema: Schema) -> Schema:
        definitions[f"{system.name}.{name}"] = schema
        return {"$ref": f"#/definitions/{system.name}.{name}"}

    fighter = _table(system.fighter, "a fighter of this file or its rosters, or a creature")
    for slot in system.fighter.slots:
        if "items" in (stack := fighter["properties"][slot]):  # a stack may be just one piece
            either = [stack, stack["items"]]
            fighter["properties"][slot] = {"description": stack["description"], "anyOf": either}
    sections = {"fighters": _named(defined("fighter", fighter))}
    for name, shelf in system.shelves.items():
        sections[name] = _named(defined(name, _table(shelf.item)["anyOf"][0]))
    variant = _table(system.rules, "the variant that this one adds to")
    variant["properties"] |= sections
    if system._fights:
        lines = {name: defined(name, one) for name, one in book_schema.sections(system).items()}
        variant["properties"] |= lines
        book = book_schema.book(system)
        sections["rulebook"] = book | {"properties": book["properties"] | lines}
    matchup: Schema = _table(system.matchup) | {"required": ["a", "b"]}
    if system._fights:
        sections["groups"] = _groups()
        matchup["properties"]["waves"] = _WAVES
        matchup |= {"required": ["a"], "oneOf": [{"required": ["b"]}, {"required": ["waves"]}]}
    matchup["properties"] |= {"a": _SIDE, "b": _SIDE}
    matchup["properties"]["weight"] = _WEIGHT | {"description": "its weight in averages"}
    matchups = defined("matchup", matchup)
    shipped = not (system._fights and system._fights.rulebook.own)
    own = {
        "system": {"const": system.name, "description": system.title} if shipped else _FILE,
        "variants": _named(defined("variant", variant)),
        "matchups": {"anyOf": [{"type": "array", "items": matchups}, matchups]},
        "sweep": _sweep(system),
    }
    required = ["matchups"] + ["system"] * (system.name != Settings().system)
    return common | {"properties": common["properties"] | sections | own, "required": required}


def _named(schema: Schema) -> Schema:
    return {"type": "object", "additionalProperties": schema}


def _groups() -> Schema:
    return _named(_table(GroupKeys) | {"required": ["members"]})


def _sweep(system: System) -> Schema:
    properties: dict[str, Schema] = {}
    deeper: dict[str, Schema] = {}
    for scope in SCOPES:
        model = model_of(system, scope)
        of_side = bool(system._fights) and model is system.fighter
        keys = {
            key.name: {"description": key.meaning}
            for key in (*model._keys(), *(GroupKeys._keys() if of_side else ()))
            if not key.about.internal
        }
        names = "|".join((*keys, *BLOCKS))
        properties |= {f"{scope}.{name}": about for name, about in keys.items()}
        member = of_side and {"type": "object"}  # any other name may be a member's
        properties[scope] = {"type": "object", "properties": keys, "additionalProperties": member}
        if of_side:
            deeper[rf"^{scope}\.[^.]+\.({names})(\.|$)"] = {}
        deeper[rf"^{scope}\.({names})\."] = {}
    return {
        "description": 'lists, ranges like { from = 1, to = 5 }, or "all"; every combination runs',
        "type": "object",
        "properties": properties,
        "patternProperties": deeper,
        "additionalProperties": False,
    }


class _Generator(GenerateJsonSchema):
    # Defaults such as dice have no JSON form, and editors do without them.
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def model_schema(self, schema: ModelSchema) -> Schema:
        table = super().model_schema(schema)
        if not issubclass(schema["cls"], Item):
            return table
        table["properties"]["extends"] = _TEXT | {"description": "the item that this one changes"}
        return {"anyOf": [table, _TEXT]}  # wherever an item is wanted, its name will do


def _table(model: type[Keys], extends: str = "") -> Schema:
    """A model's keys. None is required, as any may come from what a table extends."""
    refs, whole = models_json_schema([(model, "validation")], schema_generator=_Generator)
    schema = _inlined(refs[model, "validation"], whole["$defs"])
    if extends:
        kinds = ["string", "object"] if issubclass(model, Fighter) else "string"
        schema["properties"]["extends"] = {"type": kinds, "description": extends}
    return schema


def _inlined(schema: Any, shared: Schema) -> Any:
    """Without references, and without what TOML cannot write or Python alone would want."""
    if isinstance(schema, list):
        return [_inlined(one, shared) for one in schema if one != {"type": "null"}]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        schema = shared[schema["$ref"].rpartition("/")[2]] | schema
    kept = {}
    for name, value in schema.items():
        if name == "properties":
            shown = {key: inner for key, inner in value.items() if inner.get("description") != ""}
            kept[name] = {key: _inlined(inner, shared) for key, inner in shown.items()}
        elif name == "default" and not isinstance(value, str | int | float):
            continue
        elif name not in ("$ref", "title", "required"):
            kept[{"ge": "minimum", "le": "maximum"}.get(name, name)] = _inlined(value, shared)
    return kept
