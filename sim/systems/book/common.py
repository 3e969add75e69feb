"""Fighters, gear and matchups as every rulebook has them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator

from sim.dice import Dice
from sim.rulebook.book import BLOCKS, OWN
from sim.rulebook.values import Table, plain_value
from sim.systems import base
from sim.systems.keys.armory import NONE, Armory, GearKind, Item
from sim.systems.keys.declared import one, several
from sim.systems.keys.model import DiceKey, HitPoints, Keys, Raw, fold, key

if TYPE_CHECKING:
    from sim.systems.sheets import SheetReader

Weapons, Worn = several("weapons"), one("armor")


OWN_TABLES = (*BLOCKS, "state")
Tables = dict[str, Any] | None
Names = Annotated[
    tuple[str, ...],
    BeforeValidator(
        lambda names: (
            [name.strip() for name in names.split(",") if name.strip()]
            if isinstance(names, str)
            else names
        ),
        json_schema_input_type=list[str] | str,
    ),
]


def is_declared(keys: Keys, name: str) -> bool:
    """Whether a book has taken that name for a key of its own."""
    return type(keys).model_fields[name].annotation != Tables


def block_tables(model: type[Keys]) -> list[str]:
    fields = model.model_fields
    return [name for name in OWN_TABLES if name in fields and fields[name].annotation == Tables]


def own_blocks(keys: Keys) -> dict[str, Any]:
    """Those of a fighter, or those that a sweep changes under a variant."""
    own = vars(keys)
    names = [*filter(own.get, OWN_TABLES)]
    return {name: own[name] for name in names if not is_declared(keys, name)} if names else {}


def mark_of(blocks: Raw) -> str:
    return (
        blake2b(repr(blocks).encode("utf-8", "replace"), digest_size=6).hexdigest()
        if blocks
        else ""
    )


class Matchup(Keys):
    first: Literal["roll", "a", "b"] = key("roll", "who acts first")
    bouts: int = key(
        1, "A meets B this many times, as waves with a full rest between", least=1, most=50
    )
    count: int = key(1, "B is a group of this many", least=1, most=50)
    rest: float = key(0, "the share of hit points that A regains between waves", least=0, most=1)


class Healing(Keys):
    amount: DiceKey = key(..., 'hit points restored, like "2d8+3"')
    uses: int = key(1, "times in a fight", least=1, most=100)
    below: float = key(0.5, "the share of hit points under which it is used", least=0, most=1)


class Weapon(Item):
    targets: int = key(1, "an area attack is made on this many enemies", least=1, most=200)
    uses: int = key(0, "times that it can be used in a fight; 0 is no limit", least=0, most=100)


class SheetWriter:
    """Writes keys down as formulas read them. An item that is lacking has its keys' defaults."""

    def __init__(self, shelves: Mapping[str, GearKind]) -> None:
        self.defaults = {name: self.keys(shelf.item) for name, shelf in shelves.items()}

    def keys(self, keys: Keys | type[Keys]) -> dict[str, Any]:
        if isinstance(keys, type):
            return {
                k.name: self.value(None if k.default is ... else k.default) for k in keys._keys()
            }
        own = vars(keys)
        return {name: self.value(own[attribute]) for name, attribute in _names(type(keys))}

    def value(self, value: Any) -> Any:
        if value is None or type(value) in (int, str, bool):
            return value
        if isinstance(value, Keys):
            return Table(self.keys(value))
        if isinstance(value, tuple) and not isinstance(value, Dice):
            return tuple(map(self.value, value))
        return plain_value(value)

    def item(self, shelf: str, item: Keys | None, **more: Any) -> Table:
        own = self.keys(item) if item else {}
        extra = {name: self.value(value) for name, value in more.items()}
        return Table(self.defaults[shelf] | own | extra, present=item is not None)


@lru_cache(maxsize=256)
def _names(model: type[Keys]) -> list[tuple[str, str]]:
    return [(one.name, one.attribute) for one in model._keys()]


class Fighter(base.Fighter):
    heal: Healing | None = key(
        None, 'a turn spent healing, like { amount = "2d8+3", uses = 2, below = 0.25 }'
    )
    lacks: tuple[str, ...] = key((), "what decides its fights and is not modelled, like spells")
    weapons_only: bool = key(False, "it may fight without what it lacks; every result says so")

    def lacking(self) -> tuple[str, ...]:
        return self.lacks

    priorities: Names = key(
        (), "their actions, most wanted first; `attack` comes last unless listed"
    )
    features: Tables = key(None, "features of their own, written as in a rulebook")
    conditions: Tables = key(None, "conditions that they bring, written as in a rulebook")
    actions: Tables = key(None, "actions of their own, written as in a rulebook")
    state: Tables = key(None, "state that their own blocks need")

    def sheet(self, writer: SheetWriter) -> dict[str, Any]:
        """The names that formulas read. `routine` is the weapons of a turn's attacks, in order."""
        written = writer.keys(self)
        blocks = own_blocks(self)
        for name in OWN_TABLES:
            if not is_declared(self, name):
                del written[name]
        written[OWN] = mark_of(blocks)
        for name, shelf in self.slots.items():
            if written[name] is None:
                written[name] = writer.item(shelf, None)
        return written | {"hp": self.health()}


class PlainFighter(Fighter):
    """The fighter of a rulebook that has no Python to read its fighters."""

    hp: HitPoints = key(..., "hit points")
    weapon: Weapons = key((), "an item, or a list of them: the routine")  # type: ignore[valid-type]
    armor: Worn = key(None, "worn armor")  # type: ignore[valid-type]

    slots: ClassVar[Mapping[str, str]] = {"weapon": "weapons", "armor": "armor"}

    def sheet(self, writer: SheetWriter) -> dict[str, Any]:
        written = super().sheet(writer)
        routine = written["weapon"] or (Table(writer.defaults["weapons"]),)
        return written | {"weapon": routine[0], "routine": routine}

    @classmethod
    def choices(cls, key: str, words: str, armory: Armory) -> list[Any]:
        names = super().choices(key, words, armory)
        return [NONE, *names] if names and fold(words) == "all" and key != "weapon" else names

    def armor_facts(self) -> dict[str, Any]:
        pieces: Any = self.armor if isinstance(self.armor, tuple) else (self.armor,)
        facts: dict[str, Any] = {"armor": " + ".join(piece.name or "own armor" for piece in pieces)}
        prices: list[Any] = [getattr(piece, "price", None) for piece in pieces]
        priced = all(isinstance(price, int | float) for price in prices)
        return facts | ({"price_gp": sum(prices) or None} if priced else {})

    def boosts(self, points: int) -> dict[str, Self]:
        numbers = {
            one.name: one.attribute
            for one in self._keys()
            if one.name != "hp" and not one.choices and type(getattr(self, one.attribute)) is int
        }
        return {
            name: self.model_copy(update={attribute: getattr(self, attribute) + points})
            for name, attribute in numbers.items()
        } | super().boosts(points)


Ask = Callable[[Raw, Raw, str], Any]  # a line of [attack], for a fighter's and a variant's keys


@dataclass(frozen=True, eq=False)
class Reader:
    """The Python that reads one game's fighters: what a player writes down before the fight."""

    fighter: type[Fighter] = PlainFighter
    shelves: Mapping[str, GearKind] = field(
        default_factory=lambda: {"weapons": GearKind(Weapon), "armor": GearKind(Item)}
    )
    creatures: Mapping[str, Raw] = field(default_factory=dict)
    example: Raw | None = None  # a fighter whose sheet has every name; by default, none is needed
    describe: Callable[[str, Any, Ask], Mapping[str, Any]] | None = None
    layouts: Callable[[], Mapping[str, SheetReader]] | None = None
    rules: type[Keys] | None = None  # a variant's keys that are more than a book can check
