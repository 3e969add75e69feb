"""The fighters of one variant: what they extend, and what the variant and a sweep change."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError

from sim import limits
from sim.errors import suggest
from sim.input.toml import KeyPath, deepened, merged
from sim.rulebook.book import block_key
from sim.scenario.names import Names
from sim.scenario.problems import Problems, explain
from sim.systems.base import STAND_IN, WEAPONS_ONLY, Fighter, Impossible, System
from sim.systems.book.common import block_tables
from sim.systems.keys.armory import Armory, is_none
from sim.systems.keys.model import Raw, fold, shown

Layer = tuple[KeyPath, Raw]  # keys, and where they were written
_HANDS = ("weapon", "off_hand", "grip")  # the keys that decide whether a hand is free


class Override(NamedTuple):
    """A sweep's value for one of a fighter's keys."""

    sweep_key: str
    path: tuple[str, ...]
    value: Any
    member: str = ""  # of a group: it is for this one alone


class Ready(NamedTuple):
    fighter: Fighter
    notes: tuple[str, ...]


def _is_table(value: Any) -> bool:
    return isinstance(value, Mapping)


def _holds(blocks: Any, name: str) -> bool:
    return _is_table(blocks) and block_key(name) in map(block_key, blocks)


class Fighters:
    def __init__(
        self,
        system: System,
        written: Mapping[str, Raw],
        changes: Sequence[tuple[KeyPath, str, Raw]],
        armory: Armory,
        problems: Problems,
        skipped: Mapping[str, str] | None = None,
    ) -> None:
        """`skipped` names the unreadable rows of rosters, and says where each is and why."""
        self.system, self.written, self.armory, self.problems = system, written, armory, problems
        self.skipped, self._blocks = skipped or {}, block_tables(system.fighter)
        own = set(map(fold, written))
        self._own = Names([*written, *(name for name in self.skipped if fold(name) not in own)])
        self._creatures = Names(system.creatures)
        self._changes: dict[str, list[Layer]] = {}
        for path, name, keys in changes:
            if found := self.find(name, path):
                self._changes.setdefault(fold(found), []).append((path, keys))

    def meant(self, name: str) -> list[str]:
        """A fighter of the file, else a creature, else a class and level. Several are a tie."""
        if name in self.written:
            return [name]
        found = self._own.meant(name) or self._creatures.meant(name) or self._own.starting(name)
        return found or [name.strip()] * bool(self._stock(name))

    def find(self, name: Any, where: KeyPath, others: Iterable[str] = ()) -> str | None:
        """The one who is meant, or else a problem. `others` are more names that would have done."""
        found = self.meant(name) if isinstance(name, str) else []
        if len(found) > 1:
            either = " or ".join(map(shown, found[:8]))
            self.problems.add(where, f"{shown(name)} may be {either}. Write the whole name.")
        elif not found:
            names = [*self.written, *others, *self.system.creatures, *self._classes(name)]
            fix = suggest(name, names) if names else "Add one under [fighters.NAME]."
            self.problems.add(where, f"there is no fighter {shown(name)}. {fix}")
        elif found[0] in self.skipped and found[0] not in self.written:
            self.problems.add(where, f"{shown(name)} is {self.skipped[found[0]]}")
        else:
            return found[0]
        return None

    def _classes(self, typed: Any) -> list[str]:
        """Each class that has a name of its own, at the level that was typed, if one was."""
        level = re.search(r" ?[0-9]+$", str(typed))
        classes = (
            c for key in self.system.fighter._keys() if key.name == "class" for c in key.choices
        )
        return list(filter(self._stock, (f"{one}{level[0]}" for one in classes))) if level else []

    def _stock(self, name: str) -> Raw | None:
        """The keys of a fighter who comes with the system."""
        return self.system.creatures.get(name) or self.system.fighter.from_name(name)

    def layers(self, name: str, within: tuple[str, ...] = ()) -> list[Layer] | None:
        """Everything that makes up a fighter, from their furthest ancestor down."""
        changes = self._changes.get(fold(name), [])
        if name in within:
            circle = " extends ".join((*within, name))
            self.problems.add(("fighters", name, "extends"), f"{circle}: a circle. Break it.")
            return None
        if name not in self.written:
            return [(("fighters", name), self._stock(name) or {}), *changes]
        path, keys = ("fighters", name), self.written[name]
        above: list[Layer] | None = []
        if len(within) > limits.ANCESTORS:
            self.problems.add(
                ("fighters", within[0]), f"has over {limits.ANCESTORS} ancestors. Use fewer."
            )
            return None
        if isinstance(block := keys.get("extends"), Mapping):  # a stat block, kept as printed
            above = [((*path, "extends"), {k: v for k, v in block.items() if k != "extends"})]
            if "extends" in block:
                parent = self.find(block["extends"], (*path, "extends", "extends"))
                further = self.layers(parent, (*within, name)) if parent else None
                above = further and further + above
        elif "extends" in keys:
            parent = self.find(keys["extends"], (*path, "extends"))
            same = parent == name and (self._creatures.meant(keys["extends"]) or [name])[0]
            if same and (replaced := self._stock(same)):
                above = [(path, replaced)]
            else:
                above = self.layers(parent, (*within, name)) if parent else None
        own = {key: value for key, value in keys.items() if key != "extends"}
        return None if above is None else [*above, (path, own), *changes]

    def lineage(self, name: str) -> set[str]:
        """A fighter's name, and those of everyone whom they extend."""
        return {str(path[1]) for path, _ in self.layers(name) or () if path[0] == "fighters"}

    def check(self, name: str) -> None:
        """Report wrong keys in a fighter who may be only a template, and so incomplete."""
        if layers := self.layers(name):
            model = self.system.fighter
            try:
                model.model_validate(model.expand(self._merged(layers)), context=self.armory)
            except ValidationError as fault:
                for path, message in explain(fault, model):
                    if path and any(path[0] in keys for _, keys in layers):
                        self._report(layers, (), path, message)

    def ready(self, name: str, overrides: Sequence[Override] = ()) -> Ready | None:
        """The fighter, or None after a mistake. Raises Impossible if a sweep made them so."""
        model, layers = self.system.fighter, self.layers(name)
        if layers is None:
            return None
        written = self._merged(layers)
        swept = {o.path[0]: o.value for o in overrides if len(o.path) == 1}
        keys = model.expand(model.inherit(written, swept))
        notes = [
            f"{name} extends {path[-1]}, and so shares the variant's change"
            for path, _ in layers
            if path[0] == "variants" and fold(str(path[-1])) != fold(name)
        ]
        for sweep_key, (slot, *inner), value, _ in overrides:
            if inner and slot in model.slots and is_none(keys.get(slot)):
                if slot not in swept:
                    self.problems.warn(
                        ("sweep", sweep_key), f"does nothing for {name}, who has no {slot}."
                    )
            elif inner[1:] and slot in self._blocks and not _holds(keys.get(slot), inner[0]):
                fix = f'does nothing for {name}, who has no "{inner[0]}" among their own {slot}.'
                self.problems.warn(("sweep", sweep_key), f"{fix} The book's start with `rules.`")
            elif inner:
                keys[slot] = deepened(keys.get(slot), inner, value)
        try:
            fighter = model.model_validate(keys, context=self.armory)
        except ValidationError as fault:
            cause = fault.errors()[0].get("ctx", {}).get("error")
            if isinstance(cause, Impossible) and overrides:
                raise cause from None
            for path, message in explain(fault, model):
                self._report(
                    layers,
                    overrides,
                    (cause.key,) if isinstance(cause, Impossible) else path,
                    message,
                )
            return None
        while clash := fighter.put_away():
            by_sweep = any(o.path[0] in (clash.key, *_HANDS) for o in overrides)
            if not by_sweep and clash.key in written:
                fix = f'{clash.why}. Set {clash.key} = "none", or change the weapon.'
                self.problems.add(("fighters", name, clash.key), fix)
                return None
            notes.append(f"{name}'s {clash.key.replace('_', ' ')} is put away: {clash.why}")
            fighter = fighter.model_copy(update={clash.key: None})
        if any(STAND_IN in remark for remark in fighter.remarks()):
            notes.append(f"rests on {STAND_IN} figures")
        if lacks := fighter.lacking():
            notes.append(f"{name} {WEAPONS_ONLY}, without {', '.join(lacks)}")
        return Ready(fighter, tuple(notes))

    def _merged(self, layers: list[Layer]) -> dict[str, Any]:
        keys: dict[str, Any] = {}
        for _, layer in layers:
            both = (n for n in self._blocks if _is_table(keys.get(n)) and _is_table(layer.get(n)))
            blocks = {name: merged(keys[name], layer[name]) for name in both}
            keys = self.system.fighter.inherit(keys, {**layer, **blocks} if blocks else layer)
        return keys

    def _report(
        self, layers: list[Layer], overrides: Sequence[Override], path: KeyPath, message: str
    ) -> None:
        """Place a mistake where its key was written."""
        for override in sorted(overrides, key=lambda one: -len(one.path)):
            if path and override.path[: len(path)] == path[: len(override.path)]:
                return self.problems.add(("sweep", override.sweep_key), message)
        if len(path) > 1 or message.endswith("Break it."):
            shelves = tuple(f"{shelf}." for shelf in self.system.shelves)
            reported = (
                p for p in self.problems.errors if p.key.startswith((*shelves, "variants."))
            )
            if any(problem.message == message for problem in reported):
                return None  # a mistake in the gear itself, reported there
        holders = [where for where, keys in layers if path and path[0] in keys]
        own = [where for where, _ in layers if where[0] == "fighters"]
        return self.problems.add((*(holders or own)[-1], *path), message)
