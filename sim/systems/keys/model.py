"""Declaring a key once: validation, `sim list`, the reference and the footnotes all read this."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    WithJsonSchema,
    field_validator,
)
from pydantic_core.core_schema import ValidationInfo

from sim import limits
from sim.dice import Dice
from sim.errors import suggest
from sim.input.spelling import fold as fold
from sim.input.spelling import tidy_key

Raw = Mapping[str, Any]  # keys as the user wrote them


@dataclass(frozen=True)
class _About:
    source: str = ""
    assumption: bool = False
    alternatives: Sequence[Any] = ()
    when: Callable[[Any], object] | None = None
    needs: str = ""
    internal: bool = False
    explained: tuple[tuple[Any, str], ...] = ()


def key(
    default: Any,
    meaning: str,
    *,
    name: str | None = None,
    source: str = "",
    assumption: bool = False,
    alternatives: Sequence[Any] = (),
    when: Callable[[Any], object] | None = None,
    needs: str = "",
    internal: bool = False,
    explained: Mapping[Any, str] | None = None,
    least: float | None = None,
    most: float | None = None,
) -> Any:
    """Declare a key. A default of `...` makes it required.

    `name` is its spelling in files, if Python cannot use that. An `assumption` is something that
    the source leaves open; its `alternatives` default to its other choices. `when(rules)` says
    whether a variant gives the key any effect, and `needs` says so in words. An `internal` key is
    the catalogue's own business. `explained` says what each of its choices means.
    """
    field = Field(default, description=meaning, alias=name, ge=least, le=most)
    each = tuple((explained or {}).items())
    field.metadata.append(_About(source, assumption, alternatives, when, needs, internal, each))
    return field


def needing(**wanted: Any) -> dict[str, Any]:
    """For `key`: it has an effect only where a variant's keys have these values, or one of them."""
    ways = {
        name: values if isinstance(values, list) else [values] for name, values in wanted.items()
    }
    return {
        "when": lambda rules: all(getattr(rules, name, None) in ways[name] for name in ways),
        "needs": " and ".join(f"{n} = {' or '.join(map(shown, ways[n]))}" for n in ways),
    }


def tidied(keys: Any) -> Any:
    """A catalogue's entry with its keys in lower case, as a scenario's are."""
    if isinstance(keys, Mapping):
        return {tidy_key(name): tidied(value) for name, value in keys.items()}
    return [tidied(value) for value in keys] if isinstance(keys, list) else keys


class Key(NamedTuple):
    """A declared key, as it is shown to users."""

    name: str
    attribute: str
    default: Any
    meaning: str
    choices: tuple[Any, ...]
    about: _About

    def in_play(self, rules: Any) -> bool:
        return self.about.when is None or bool(self.about.when(rules))

    @property
    def alternatives(self) -> tuple[Any, ...]:
        return (self.default, *self.about.alternatives) if self.about.alternatives else self.choices


class Keys(BaseModel):
    """A table of keys in a scenario. Subclass it, and declare each key with `key`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        choices = _choices_by_attribute(cls)[info.field_name or ""]
        if isinstance(value, bool) and not any(value is choice for choice in choices):
            raise ValueError(
                f"{shown(value)} is not a value for this key. "
                + (suggest(value, choices) if choices else "Write a number or a name.")
            )
        if isinstance(value, str) and choices and choices != (False, True):
            return choose(value, choices)
        return value

    @classmethod
    def _keys(cls) -> Iterator[Key]:
        for attribute, field in cls.model_fields.items():
            about = next((m for m in field.metadata if isinstance(m, _About)), _About())
            default = ... if field.is_required() else field.default
            choices = _choices_by_attribute(cls)[attribute]
            meaning = (field.description or "").strip()
            yield Key(field.alias or attribute, attribute, default, meaning, choices, about)


@cache
def _choices_by_attribute(model: type[Keys]) -> dict[str, tuple[Any, ...]]:
    def choices(kind: Any) -> tuple[Any, ...]:
        if get_origin(kind) is Literal:
            return get_args(kind)
        if len(get_args(kind)) == 2 and type(None) in get_args(kind):
            return choices(next(k for k in get_args(kind) if k is not type(None)))
        return (False, True) if kind is bool else ()

    return {name: choices(field.annotation) for name, field in model.model_fields.items()}


@lru_cache(maxsize=4096)
def choose(word: Any, choices: Sequence[str]) -> str:
    """The choice that `word` spells."""
    if word in choices:
        return word
    for choice in choices:
        if fold(str(choice)) == fold(str(word)):
            return choice
    raise ValueError(f"{shown(word)} is not a choice here. {suggest(word, choices)}")


def some_of(*choices: str) -> PlainValidator:
    """For `Annotated[frozenset[str], ...]`: a list of these words, or text that lists them."""

    def read(value: Any) -> frozenset[str]:
        words = value.replace(";", ",").split(",") if isinstance(value, str) else value
        if not isinstance(words, list | tuple | set | frozenset):
            raise ValueError(f'must be a list, like ["{choices[0]}"].')
        return frozenset(choose(str(word), choices) for word in words if str(word).strip())

    word: Any = Literal[choices]
    return PlainValidator(read, json_schema_input_type=list[word] | str)


def shown(value: Any) -> str:
    """A value as a scenario would write it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, BaseModel):
        return shown({name: getattr(value, name) for name in sorted(value.model_fields_set)})
    if isinstance(value, str | Dice):
        return f'"{str(value)[:80]}"'
    if isinstance(value, Mapping):
        inner = ", ".join(f"{name} = {shown(item)}" for name, item in value.items())
        return f"{{ {inner} }}" if inner else "{}"
    if isinstance(value, set | frozenset):
        return shown(sorted(value))
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(shown, value))}]"
    return str(value)


def read_dice(value: Any) -> Dice:
    if isinstance(value, Dice):
        return value
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError(f'{shown(value)} is not dice. Write them in quotes, like "1d8+2".')
    return Dice.parse(value)


def _no_truth(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"{shown(value)} is not a number. Write a whole number.")
    return value.replace("−", "-").replace("–", "-") if isinstance(value, str) else value


DiceKey = Annotated[
    Dice, PlainValidator(read_dice), WithJsonSchema({"type": ["string", "integer"]})
]
Bonus = Annotated[int, Field(ge=-limits.BONUS, le=limits.BONUS), BeforeValidator(_no_truth)]
Amount = Annotated[int, Field(ge=0, le=limits.BONUS), BeforeValidator(_no_truth)]
HitPoints = Annotated[int, Field(ge=1, le=limits.HIT_POINTS), BeforeValidator(_no_truth)]
