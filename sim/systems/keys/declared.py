"""A rulebook's [keys] as models, so that they validate, sweep and import like any key."""

from __future__ import annotations

import keyword
from collections.abc import Callable, Mapping
from math import isfinite
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    BeforeValidator,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
    create_model,
)
from pydantic_core.core_schema import ValidationInfo

from sim import limits
from sim.dice import Dice
from sim.errors import SimError, suggest
from sim.input.spelling import plain, tidy_key
from sim.rulebook.book import BLOCKS, Declared
from sim.systems.keys.armory import Armory, gear, is_none
from sim.systems.keys.model import HitPoints, Keys, choose, key, needing, shown

Model = TypeVar("Model", bound=Keys)
PARTS = (
    "default", "about", "choices", "least", "most", "whole", "source", "assumption",
    "alternatives", "needs", "when", "gear",
)  # fmt: skip
_COUNTS = {"hp": 1, "targets": 1, "uses": 0}  # the engine reads these; each with its least
_YIELDING = (*BLOCKS, "state", "priorities")  # a book may take these names for keys of its own
_TEXTS, _TRUTHS = ("about", "source", "when", "gear"), ("whole", "assumption")


def parts_of(written: Any) -> Mapping[str, Any]:
    """A declaration in full. A table with none of its parts is itself the default."""
    if isinstance(written, Mapping) and any(tidy_key(name) in PARTS for name in written):
        return {tidy_key(name): part for name, part in written.items()}
    return {"default": written}


def with_keys(
    base: type[Model], declared: Mapping[str, Declared], holds: Callable[[str, Any], object]
) -> type[Model]:
    """`holds(formula, rules)` says whether a key's `when` is true. Raises SimError."""
    fields, problems = {}, []
    known = {one.name: one.attribute for one in base._keys()}
    for name, (written, place) in declared.items():
        taken = keyword.iskeyword(name) or hasattr(base, name) or name.startswith("model_")
        attribute = known.get(name) or (f"key_{name}" if taken else name)
        try:
            fields[attribute] = _field(name, parts_of(written), base, known.get(name), holds)
        except ValidationError as fault:
            why = fault.errors()[0]["msg"].removeprefix("Value error, ")
            problems.append(place._replace(message=f"its default does not fit: {why}"))
        except ValueError as fault:
            problems.append(place._replace(message=str(fault)))
    if problems:
        raise SimError(*problems)
    return create_model(base.__name__, __base__=base, **fields) if fields else base


def _field(
    name: str, parts: Mapping[str, Any], base: type[Keys], own: str | None, holds: Any
) -> Any:
    _check(parts)
    if own and name in _COUNTS and (name != "hp" or parts.keys() & {"least", "most"}):
        parts = {"least": _COUNTS[name], **parts, "whole": True}
    is_slot = name in getattr(base, "slots", ()) and "gear" not in parts
    if is_slot and parts.get("default") not in ("none", []):
        raise ValueError("holds gear, so it has no default. Give it to each fighter instead.")
    default, least, most = parts.get("default", ...), parts.get("least"), parts.get("most")
    kind = _kind(parts)
    if name == "hp" and not parts.keys() & {"least", "most"}:
        kind = HitPoints
    elif own and "gear" not in parts and name not in (*_COUNTS, *_YIELDING):
        old = base.model_fields[own]  # a new default for a key that the system reads
        kind = Annotated[old.annotation, *old.metadata] if old.metadata else old.annotation
    if "gear" in parts:
        default = () if isinstance(default, list) else None
    elif default is not ...:
        default = TypeAdapter(kind).validate_python(default, context=Armory({}))
    needs = parts.get("needs", "")
    effect: dict[str, Any] = needing(**needs) if isinstance(needs, Mapping) else {"needs": needs}
    if "when" in parts:
        effect["when"] = lambda rules: holds(parts["when"], rules)
        effect["needs"] = effect["needs"] or parts["when"]
    choices = parts.get("choices", ())
    whole = parts.get("whole") and not isinstance(default, Mapping)
    return kind, key(
        default,
        parts.get("about", " "),
        name=name,
        source=parts.get("source", ""),
        assumption=parts.get("assumption", False),
        alternatives=tuple(parts.get("alternatives", ())),
        explained=choices if isinstance(choices, Mapping) else dict.fromkeys(choices, ""),
        least=least if whole else None,
        most=most if whole else None,
        **effect,
    )


def _check(parts: Mapping[str, Any]) -> None:
    for part, value in parts.items():
        if part not in PARTS:
            raise ValueError(f'"{part}" is no part of a key. {suggest(part, PARTS)}')
        wanted = {
            "text in quotes": part in _TEXTS and not isinstance(value, str),
            "true or false": part in _TRUTHS and not isinstance(value, bool),
            "a number": part in ("least", "most") and type(value) not in (int, float),
            "a list of words or numbers": part == "choices" and not _is_simple_list(value),
            "a list": part == "alternatives" and not isinstance(value, list),
            "a table of keys, or words": part == "needs" and not isinstance(value, Mapping | str),
        }
        for what in filter(wanted.get, wanted):
            raise ValueError(f"its {part} must be {what}.")
    if parts.get("gear", "armor") not in ("weapons", "armor"):
        raise ValueError('its gear must be "weapons" or "armor".')
    if "gear" in parts and parts.get("default", "none") not in ([], "none"):
        raise ValueError('gear starts as "none", or as [] for several pieces. Remove its default.')


def _is_simple_list(value: Any) -> bool:
    """Or a table of words, and what each means."""
    if isinstance(value, Mapping):
        return bool(value) and all(isinstance(meaning, str) for meaning in value.values())
    return isinstance(value, list) and bool(value) and all(isinstance(v, str | int) for v in value)


def _kind(parts: Mapping[str, Any]) -> Any:
    default, choices = parts.get("default", 0), tuple(parts.get("choices", ()))
    if "gear" in parts:
        return several(parts["gear"]) if isinstance(default, list) else one(parts["gear"])
    if isinstance(default, bool) and not choices:
        return bool
    if isinstance(default, Mapping):
        return Annotated[Any, PlainValidator(_table(parts), json_schema_input_type=dict[str, Any])]
    if isinstance(default, list):
        return Annotated[
            Any, PlainValidator(_list(choices), json_schema_input_type=list[Any] | str)
        ]
    if choices:
        return Literal[choices]
    bounded = bool(parts.keys() & {"least", "most", "whole"})
    if isinstance(default, str) and not bounded and not isinstance(_inner(default), Dice):
        return str
    if parts.get("whole"):
        lacking = BeforeValidator(lambda v: None if v == "none" else v)
        return Annotated[int | None, lacking] if default == "none" else Annotated[int, _SIGNS]
    return Annotated[Any, PlainValidator(_amount(parts), json_schema_input_type=float | str)]


_SIGNS = BeforeValidator(lambda value: plain(value) if isinstance(value, str) else value)
_ITEM = {"type": ["string", "object"]}


def one(shelf: str) -> Any:
    return Annotated[Any, gear(shelf), WithJsonSchema(_ITEM)]


def several(shelf: str) -> Any:
    def read(written: Any, info: ValidationInfo) -> tuple[Any, ...]:
        assert isinstance(info.context, Armory)
        if isinstance(written, Mapping) and isinstance(each := written.get("extends"), list):
            written = [{**written, "extends": item} for item in each]  # a sweep reaches into all
        items = written if isinstance(written, list | tuple) else [written]
        if len(items) > limits.ATTACKS:
            raise ValueError(f"is past the limit of {limits.ATTACKS} items. List fewer.")
        return tuple(info.context.item(shelf, item) for item in items if not is_none(item))

    schema = WithJsonSchema({"type": "array", "items": _ITEM})
    return Annotated[Any, PlainValidator(read), schema]


def _amount(parts: Mapping[str, Any]) -> Callable[[Any], Any]:
    least, most = parts.get("least", -limits.HIT_POINTS), parts.get("most", limits.HIT_POINTS)

    def read(written: Any) -> Any:
        value = written
        if isinstance(written, str):
            if is_none(written) and parts.get("default") == "none":
                return None
            try:
                value = float(plain(written))
            except ValueError:
                value = Dice.parse(written)
        if isinstance(value, Dice):
            low, high = value.lowest, value.highest
        elif type(value) in (int, float) and isfinite(value):
            low = high = value = int(value) if value == int(value) else value
        else:
            raise ValueError(f'{shown(written)} is not a number or dice. Write it like 3 or "1d6".')
        if parts.get("whole") and not isinstance(value, int):
            raise ValueError(f"{shown(written)} is not a whole number. Write a whole number.")
        if low < least:
            raise ValueError(f"{shown(written)} is too small. It must be at least {least:,}.")
        if high > most:
            raise ValueError(f"{shown(written)} is past the limit. It must be at most {most:,}.")
        return value

    return read


def _inner(value: Any) -> Any:
    """A value inside a list or a table: text that reads as dice is dice."""
    if isinstance(value, Mapping):
        return {tidy_key(name): _inner(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return tuple(map(_inner, value))
    if isinstance(value, str):
        try:
            return Dice.parse(value)
        except ValueError:
            return value
    if not isinstance(value, int | float) or not abs(value) <= limits.NUMBER:
        raise ValueError(f"{shown(value)} is not a number, dice or a word. Write one of those.")
    return value


def _list(choices: tuple[Any, ...]) -> Callable[[Any], Any]:
    def read(written: Any) -> tuple[Any, ...]:
        if isinstance(written, str):
            written = [
                word.strip() for word in written.replace(";", ",").split(",") if word.strip()
            ]
        if not isinstance(written, list | tuple) or len(written) > limits.LIST:
            raise ValueError(f"must be a list of at most {limits.LIST:,} items, like [1, 2].")
        return tuple(choose(word, choices) for word in written) if choices else _inner(written)

    return read


def _table(parts: Mapping[str, Any]) -> Callable[[Any], Any]:
    names, usual = tuple(parts.get("choices", ())), _inner(parts["default"]).values()
    numbers = all(type(v) in (int, float, Dice) for v in usual) and (usual or "whole" in parts)
    each = _amount(parts) if numbers else _inner

    def read(written: Any) -> dict[str, Any]:
        if not isinstance(written, Mapping):
            example = next(iter(names or parts["default"]), "name")
            raise ValueError(f"{shown(written)} is not a table. Write it like {{ {example} = 1 }}.")
        return {
            tidy_key(choose(name, names) if names else name): each(value)
            for name, value in written.items()
        }

    return read
