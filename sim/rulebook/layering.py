"""Laying one book over another: its keys, its catalogue and its plain lines."""

from __future__ import annotations

import re
from collections.abc import Mapping
from math import isfinite
from typing import Any

from sim import limits
from sim.errors import Problem, suggest
from sim.input.spelling import tidy_key
from sim.input.toml import KeyPath
from sim.rulebook.book import (
    CATALOGUES,
    CHANGES,
    IN_HAND,
    KEY_TABLES,
    NAMED_STEPS,
    SECTIONS,
    STEPS,
    TIES,
    BlockName,
    Book,
    Declared,
    Layer,
    Line,
    StateKind,
    block_key,
    history,
    line_of,
    replaces_attack,
)
from sim.rulebook.formula import is_name
from sim.rulebook.values import Wrong

TEXTS = ("title", "credit")
_TOP = (*TEXTS, "extends", "format", "scale", "simplifications", "told", "party", "keys")
_LASTS = ("fight", "bout", "round", "turn")
_STATE = (
    "start",
    "about",
    "least",
    "most",
    "lasts",
    "shared",
    "typical",
    "milestone",
    "past",
    "supply",
)
_COLUMNS = (  # of the summary, for each side
    "win", "missed", "deflected", "stopped", "wounded", "critical", "one_blow", "dead", "hp_left",
    "damage_per_attack", "damage_per_round", "down_mean", "any_down", "any_dead", "cost",
)  # fmt: skip
NAMES = "A name is letters, digits and _, and is not dice or a word of the formulas. Rename it."


def _is_plain(value: Any) -> bool:
    return isinstance(value, str | int) or (isinstance(value, float) and isfinite(value))


def _cannot_change(section: str, line: str) -> str:
    has_target = section in ("turn", "attack") or section.startswith("actions.")
    if section == "fight" or (line.startswith(("target.", "gives.")) and not has_target):
        return "Move it to [attack]."
    is_called = section == "hurt" or section.startswith(("steps.", "ends."))
    return "Deal it where this step is set off." * (is_called and ".damage " in line)


class Draft:
    """A book while a layer is laid over it."""

    def __init__(self, book: Book, layer: Layer) -> None:
        self.book, self.layer = book, layer
        self.keys = {name: dict(book.keys.get(name, {})) for name in KEY_TABLES}
        self.catalogue = {name: dict(book.catalogue.get(name, {})) for name in CATALOGUES}
        self.lines: dict[str, dict[str, Line]] = {name: {} for name in SECTIONS}
        self.lines |= {name: dict(own) for name, own in book.lines.items()}
        self.blocks, self.steps = dict(book.blocks), dict(book.steps)
        self.states, self.reasons = dict(book.states), dict(book.reasons)
        self.top: dict[str, Any] = {}
        self.within: KeyPath = ()  # the block whose tables are being read
        self.amending: BlockName | None = None  # it may amend derived values and functions too
        self.new: list[Line] = []
        self.problems: list[Problem] = []

    def wrong(self, path: KeyPath, message: str) -> None:
        self.problems.append(self.place(path)._replace(message=message))

    def place(self, path: KeyPath) -> Problem:
        return self.layer.place((*self.within, *path))

    def entries(self, table: Any, path: KeyPath, tidy: bool = True) -> list[tuple[str, Any]]:
        if not isinstance(table, Mapping):
            self.wrong(
                path, f"must be a table. Write [{'.'.join(map(str, path))}] above its lines."
            )
            return []
        if len(table) > limits.LINES:
            self.wrong(path, f"is past the limit of {limits.LINES:,} lines. Use fewer.")
            return []
        found = {(tidy_key(name) if tidy else name): value for name, value in table.items()}
        if len(found) < len(table):
            self.wrong(path, "has one name twice, in different spellings. Remove one.")
        return list(found.items())

    def section(self, name: str, value: Any) -> None:
        if name in _TOP and name != "keys":
            self.heading(name, value)
        elif name == "keys":
            for table, keys in self.entries(value, (name,)):
                self.declare(table, keys)
        elif name in CATALOGUES:
            for item, keys in self.entries(value, (name,), tidy=False):
                self.entries(keys, (name, item))
                self.catalogue[name][item] = Declared(keys, self.place((name, item)))
        elif name in NAMED_STEPS:
            for heading, lines in self.entries(value, (name,), tidy=False):
                if section := self.named_step(name, heading):
                    self.step(section, lines, (name, heading))
        elif name in STEPS:
            self.step(name, value, (name,))
        elif name in SECTIONS:
            read = {"functions": self.function, "state": self.state, "refuse": self.refusal}
            for key, text in self.entries(value, (name,), tidy=name != "functions"):
                read.get(name, self.derived)(name, key, text)
        else:
            self.wrong(
                (name,), f"unknown section. {suggest(name, (*_TOP, *CATALOGUES, *SECTIONS))}"
            )

    def heading(self, name: str, value: Any) -> None:
        if name in TEXTS and not isinstance(value, str):
            self.wrong((name,), "must be text. Put it in quotes.")
        elif name == "scale" and (type(value) is not int or value not in (1, 2, 10, 100)):
            self.wrong((name,), "is the parts that a hit point is kept in. Write 1, 2, 10 or 100.")
        elif name == "format" and value != 1:
            self.wrong((name,), f"{value} is not the format that this sim reads, 1. Upgrade sim.")
        elif name in ("told", "simplifications"):
            if not isinstance(value, list) or not all(isinstance(one, str) for one in value):
                return self.wrong((name,), 'must be a list of texts, like ["one", "another"].')
            self.top[name] = (*getattr(self.book, name), *value)
        elif name == "party":
            keys = dict(self.book.party.keys if self.book.party else {})
            self.top[name] = Declared(
                keys | dict(self.entries(value, (name,))), self.layer.place((name,))
            )
        elif name not in ("extends", "format"):
            self.top[name] = value
        return None

    def declare(self, table: str, keys: Any) -> None:
        if table not in KEY_TABLES:
            return self.wrong(("keys", table), f"unknown table. {suggest(table, KEY_TABLES)}")
        for name, written in self.entries(keys, ("keys", table)):
            path = ("keys", table, name)
            if not is_name(name) or name == "extends":
                self.wrong(path, NAMES)
            before = self.keys[table][name].keys if name in self.keys[table] else None
            is_described = isinstance(before, Mapping) and "default" in before
            if before and is_described and not isinstance(written, Mapping):
                written = {**before, "default": written}
            self.keys[table][name] = Declared(written, self.place(path))
        return None

    def add(
        self,
        section: str,
        name: str,
        text: Any,
        path: KeyPath,
        block: BlockName | None = None,
        role: str = "",
        parameters: tuple[str, ...] = (),
    ) -> None:
        """A block's line that is written again keeps its place among the others."""
        if isinstance(text, list) and not any(isinstance(one, list | Mapping) for one in text):
            text = tuple(text)
        if not all(map(_is_plain, text if isinstance(text, tuple) else [text])):
            return self.wrong(path, 'must be a formula in quotes, like "d20 + skill", or a number.')
        lines = self.lines.setdefault(section, {})
        if self.amending and section in ("derived", "functions") and name in lines:
            brought = list(history(lines[name]))[-1].place.key.startswith(self.place(()).key + ".")
            block, role = (None, "") if brought else (self.amending, "me")
        earlier = list(history(lines.get(name) or self.first_line(section, name, path, role)))
        if sum(not one.role for one in earlier) > limits.ANCESTORS:
            return self.wrong(path, f"is changed over {limits.ANCESTORS} times. Change it less.")
        same = (
            at for at, one in enumerate(earlier) if role and (one.block, one.role) == (block, role)
        )
        at = next(same, -1)
        before = next(iter(earlier[at + 1 :]), None)
        how = block, role, self.is_blank and not block, parameters
        line = line_of(section, name, text, self.place(path), before, *how)
        try:
            if not self.layer.shipped:
                _ = line.tree
        except (Wrong, ValueError) as wrong:
            return self.wrong(path, str(wrong))
        self.new.append(line)
        for above in earlier[: max(at, 0)][::-1]:
            line = above.over(line)
        lines[name] = line
        return None

    @property
    def is_blank(self) -> bool:
        return not self.book.lines

    def first_line(self, section: str, name: str, path: KeyPath, role: str) -> Line | None:
        """What a block's line stands on. An action's attack stands on the line as first written."""
        if not role and not replaces_attack(section):
            return None
        own = section if role else "attack"
        lines = self.lines.setdefault(own, {})
        if name not in lines:
            lines[name] = line_of(own, name, "usual", self.place(path), None, None, "", True, ())
        plain = [line for line in history(lines[name]) if not line.role]
        built_on = (line for line in plain if "usual" not in line.names or line.default)
        first = next(built_on, plain[-1])
        return plain[-2] if first.default and plain[1:] else first

    def derived(self, section: str, name: str, text: Any) -> None:
        if not is_name(name):
            return self.wrong((section, name), NAMES)
        return self.add(section, name, text, (section, name))

    def named_step(self, kind: str, heading: str) -> str | None:
        """Its section."""
        if kind == "rests":
            self.lines.setdefault(f"rests.{block_key(heading)}", {})
            return f"rests.{block_key(heading)}"
        found = re.fullmatch(r"\s*(\w+)\s*(?:\(([\w\s,]*)\))?\s*", heading.casefold())
        parameters = tuple(((found and found[2]) or "").replace(",", " ").split())
        if not found or not all(map(is_name, (found[1], *parameters))) or found[1] in SECTIONS:
            self.wrong((kind, heading), 'must be named like "saves(score, dc)", in quotes.')
            return None
        if found[2] is not None or found[1] not in self.steps:
            self.steps[found[1]] = parameters
        return f"steps.{found[1]}"

    def step(
        self,
        section: str,
        table: Any,
        path: KeyPath,
        block: BlockName | None = None,
        role: str = "",
        prefix: str = "",
    ) -> None:
        """A table of lines and changes."""
        for name, text in self.entries(table, path):
            owner, dot, state = name.partition(".")
            is_in_hand = f"{owner}." == IN_HAND and section.endswith("attack")
            if (owner in CHANGES or is_in_hand) and (dot or isinstance(text, Mapping)):
                for changed, formula in (
                    [(state, text)] if dot else self.entries(text, (*path, name))
                ):
                    here, line = (*path, owner, changed), f"{prefix}{owner}.{changed}"
                    if changed == "damage" and changed not in self.states and not is_in_hand:
                        line += f" {block.key if role and block else ''}"  # each block's adds up
                    if fix := _cannot_change(section, line):
                        self.wrong(here, f"cannot be changed in [{path[-1]}]. {fix}")
                    self.add(section, line, formula, here, block, role)
            elif not is_name(name):
                self.wrong((*path, name), NAMES)
            else:
                word = (section, name) == ("fight", "ties") and tidy_key(text) in TIES
                text = f"'{tidy_key(text)}'" if word else text
                self.add(section, prefix + name, text, (*path, name), block, role)

    def function(self, section: str, heading: str, text: Any) -> None:
        found = re.fullmatch(r"\s*(\w+)\s*\(([\w\s,]*)\)\s*", heading.casefold())
        parameters = found[2].replace(",", " ").split() if found else []
        if not found or not all(map(is_name, (found[1], *parameters))):
            self.wrong((section, heading), 'must be named like "lands(die)", in quotes.')
        elif len(set(parameters)) < len(parameters):
            self.wrong((section, heading), "has one argument twice. Rename one.")
        else:
            self.add(section, found[1], text, (section, heading), parameters=tuple(parameters))

    def state(self, section: str, name: str, written: Any) -> None:
        path = (section, name)
        if not is_name(name):
            return self.wrong(path, NAMES)
        kind = self.states.get(name, StateKind())
        if not isinstance(written, Mapping):
            self.add(section, name, written, path)
            written = {}
        elif name not in self.states and "start" not in written:
            self.wrong(path, "needs its starting value. Add start = 0.")
        for key, value in self.entries(written, path):
            if key not in _STATE:
                self.wrong((*path, key), f"unknown key. {suggest(key, _STATE)}")
            elif key == "lasts" and value not in _LASTS:
                self.wrong((*path, key), f"is not a choice here. {suggest(value, _LASTS)}")
            elif key in ("milestone", "supply") and not is_name(str(value)):
                self.wrong((*path, key), f"names a column. {NAMES}")
            elif key == "milestone" and tidy_key(value) in _COLUMNS:
                self.wrong((*path, key), f"would hide the column {value}_a. Rename it.")
            elif key == "supply" and tidy_key(value) == "hp":
                self.wrong((*path, key), "would hide the column hp_share. Rename it.")
            elif key in StateKind._fields:
                kind = kind._replace(**{key: value})
            elif key == "typical":
                for role in ("me", "target"):
                    own = value.get(role) if isinstance(value, Mapping) else value
                    if own is not None:
                        self.add(section, f"{name}.{role}", own, (*path, key))
            elif key not in ("about", "shared"):  # older books have `shared`, which is idle now
                self.add(section, name if key == "start" else f"{name}.{key}", value, (*path, key))
        self.states[name] = kind
        if kind.lasts == "round" and (start := self.lines[section].get(name)):
            self.add("round_end", f"me.{name}", start.text, path)
        return None

    def refusal(self, section: str, name: str, written: Any) -> None:
        """`why` may show formulas in braces."""
        path = (section, name)
        keys = dict(self.entries(written, path))
        if set(keys) != {"when", "why"} or not isinstance(keys["why"], str):
            return self.wrong(
                path, 'must be written like { when = "hp > 99", why = "Too tough." }.'
            )
        self.add(section, name, keys["when"], path)
        for formula in re.findall(r"\{([^{}]*)\}", keys["why"]):
            self.add(section, f"{{{formula}}}", formula, path)
        self.reasons[name] = keys["why"]
        return None
