"""Finding gear by name: a system's catalogue, the user's own pieces, and a variant's changes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from pydantic import BeforeValidator
from pydantic_core.core_schema import ValidationInfo

from sim.errors import suggest
from sim.systems.keys.model import Keys, Raw, fold, key, shown

NONE = "none"


class Item(Keys):
    """A piece of gear."""

    name: str = key("", "what the narration calls it")

    # Setting a key here drops the inherited keys that it lists.
    _outdates: ClassVar[Mapping[str, tuple[str, ...]]] = {}

    def groups(self) -> tuple[str, ...]:
        """The words that pick it out in a sweep, such as "martial" and "melee"."""
        return ()

    @classmethod
    def read_name(cls, name: str) -> tuple[str, Raw]:
        """A name without its prefixes, and the keys that those stand for."""
        return name, {}


@dataclass(frozen=True)
class GearKind:
    """One kind of gear. Its name is its `shelf`: `[weapons.NAME]` is an item of "weapons"."""

    item: type[Item]
    catalogue: Mapping[str, Raw] = field(default_factory=dict)

    @cached_property
    def by_fold(self) -> dict[str, str]:
        return {fold(name): name for name in self.catalogue}


def spellings(name: str) -> Iterator[str]:
    """A name folded, then as a book might index it: "Pick, heavy", "Hide armor"."""
    head, _, tail = name.partition(",")
    yield fold(name)
    yield fold(f"{tail} {head}")
    for suffix in ("armor", "armour"):
        yield fold(name).removesuffix(suffix)
    yield " ".join(sorted(name.casefold().replace(",", " ").split()))


class Armory:
    """The gear that one variant's fighters choose from."""

    def __init__(
        self,
        shelves: Mapping[str, GearKind],
        own: Mapping[str, Mapping[str, Raw]] | None = None,
        changes: Mapping[str, Mapping[str, Raw]] | None = None,
        refused: Mapping[str, Mapping[str, str]] | None = None,
    ) -> None:
        """`refused` names the unreadable rows of gear tables, and says where each is and why."""
        self.shelves, self.refused = shelves, refused or {}
        self._own = {shelf: dict((own or {}).get(shelf, {})) for shelf in shelves}
        self._names: dict[str, dict[str, str]] = {}
        for shelf in shelves:
            names = [*shelves[shelf].catalogue, *self._own[shelf]]
            any_order = {" ".join(sorted(name.casefold().split())): name for name in names}
            self._names[shelf] = any_order | {fold(name): name for name in names}
        self._changes = {
            (shelf, fold(self.find(shelf, name) or name)): keys
            for shelf, changed in (changes or {}).items()
            for name, keys in changed.items()
        }
        self._items: dict[tuple[str, str], Item] = {}

    def changed(self, shelf: str, changes: Mapping[str, Raw]) -> Armory:
        """A copy with further changes to some of one shelf's items."""
        other = copy(self)
        other._changes, other._items = dict(self._changes), {}
        for name, keys in changes.items():
            other._changes[shelf, fold(name)] = {
                **self._changes.get((shelf, fold(name)), {}),
                **keys,
            }
        return other

    def names(self, shelf: str) -> list[str]:
        """Every item's name: the catalogue's, then the user's."""
        every = (*self.shelves[shelf].catalogue, *self._own[shelf])
        return list({fold(name): name for name in every}.values())

    def find(self, shelf: str, name: str) -> str | None:
        known = self._names[shelf]
        return next((known[word] for word in spellings(name) if word in known), None)

    def item(self, shelf: str, written: Any) -> Any:
        """The item that a name or a table describes. Raises ValueError."""
        model = self.shelves[shelf].item
        if isinstance(written, model):
            return written
        if not isinstance(written, str):
            return model.model_validate(self.keys(shelf, written), context=self)
        if (shelf, written) not in self._items:
            self._items[shelf, written] = model.model_validate(
                self.keys(shelf, written), context=self
            )
        return self._items[shelf, written]

    def group(self, shelf: str, words: str, fits: Callable[[Any], bool] = bool) -> list[str]:
        """The names of the items in every group that `words` lists; "all" is all of them."""
        wanted = set(words.casefold().split()) - {"all"}
        items = ((name, self.item(shelf, name)) for name in self.names(shelf))
        return [name for name, item in items if fits(item) and wanted <= set(item.groups())]

    def keys(self, shelf: str, written: Any, within: tuple[str, ...] = ()) -> dict[str, Any]:
        """All of an item's keys, with what it extends filled in."""
        if isinstance(written, Mapping):
            own = {name: value for name, value in written.items() if name != "extends"}
            parent = self.keys(shelf, written["extends"], within) if "extends" in written else {}
            return self._over(shelf, parent, own)
        if not isinstance(written, str):
            raise ValueError(f"{shown(written)} is not an item. Write a name, or a table of keys.")
        name, prefixes = self.find(shelf, written), dict[str, Any]()
        self._refuse(shelf, name or self.shelves[shelf].item.read_name(written)[0])
        if name is None:
            plain, found = self.shelves[shelf].item.read_name(written)
            name, prefixes = self.find(shelf, plain), {**found, "name": written.strip()}
            if name is None:
                raise ValueError(
                    f"there is no {shown(written)} among the {shelf}. "
                    f"{suggest(plain, self.names(shelf))} Define your own under [{shelf}.NAME]."
                )
        printed = self.shelves[shelf].by_fold.get(fold(name))
        if name in self._own[shelf] and name not in within:
            keys = self.keys(shelf, self._own[shelf][name], (*within, name))
        elif printed:
            keys = dict(self.shelves[shelf].catalogue[printed])
        else:
            raise ValueError(f"{' extends '.join((*within, name))}: a circle. Break it.")
        changes = self._changes.get((shelf, fold(name)), {})
        return self._over(shelf, keys | {"name": name}, {**changes, **prefixes})

    def _refuse(self, shelf: str, name: str) -> None:
        """The catalogue's item must not stand in for a row of the user's that was skipped."""
        for refused, why in self.refused.get(shelf, {}).items():
            if fold(refused) in spellings(name) and name not in self._own[shelf]:
                raise ValueError(f"{shown(name)} is {why}")

    def _over(self, shelf: str, parent: Raw, child: Raw) -> dict[str, Any]:
        outdates = self.shelves[shelf].item._outdates
        stale = {old for new in child for old in outdates.get(new, ())}
        return {name: value for name, value in parent.items() if name not in stale} | dict(child)


def is_none(written: Any) -> bool:
    """Whether this says that there is no item; "none" stays none whatever is added to it."""
    if isinstance(written, Mapping):
        return "extends" in written and is_none(written["extends"])
    return written is None or (isinstance(written, str) and fold(written) in (NONE, ""))


def gear(shelf: str) -> BeforeValidator:
    """For `Annotated[Weapon | None, gear("weapons")]`: a name, a table, or "none"."""

    def read(written: Any, info: ValidationInfo) -> Any:
        assert isinstance(info.context, Armory)
        return None if is_none(written) else info.context.item(shelf, written)

    return BeforeValidator(read)
