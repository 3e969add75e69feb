"""A rulebook's sections, and laying one book over another."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sized
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from math import isfinite
from typing import Any, NamedTuple

from sim import limits
from sim.errors import Problem, SimError, suggest
from sim.input.spelling import tidy_key
from sim.input.toml import KeyPath
from sim.rulebook.formula import Node, is_name, literal, parse
from sim.rulebook.values import Wrong, plain_value

STEPS = ("fight", "turn", "attack", "round_end")
SECTIONS = ("derived", "state", "functions", *STEPS, "refuse")  # those that a variant may change
KEY_TABLES = ("variant", "fighter", "weapon", "armor", "matchup")
CATALOGUES = ("weapons", "armor", "fighters")
TEXTS = ("title", "credit")
TIES = ("lots", "together")
_TOP = (*TEXTS, "extends", "format", "scale", "simplifications", "told", "party", "keys")
_LASTS = ("fight", "bout", "turn")
_STATE = ("start", "about", "least", "most", "lasts", "shared", "typical", "milestone", "past")
_COLUMNS = (  # of the summary, for each side
    "win", "missed", "deflected", "stopped", "wounded", "critical", "one_blow", "dead", "hp_left",
    "damage_per_attack", "damage_per_round", "down_mean", "any_down", "any_dead", "cost",
)  # fmt: skip
_NAMES = "A name is letters, digits and _, and is not dice or a word of the formulas. Rename it."


class Layer(NamedTuple):
    """A book's text, or a variant's part of one."""

    table: Mapping[str, Any]
    place: Callable[[KeyPath], Problem]  # where one of its keys is written
    shipped: bool = False
    text: str = ""  # if it is a whole file


class Line:
    """One named formula."""

    def __init__(
        self, section: str, name: str, text: Any, place: Problem, before: Line | None, *args: str
    ) -> None:
        self.section, self.name, self.text, self.place = section, name, text, place
        self.before = before  # what `usual` is
        self.parameters = args
        self.tree: Node = parse(text) if isinstance(text, str) else literal(plain_value(text))
        nodes = list(self.tree.walk())
        self.size = len(nodes)
        calls = {node.data[0] for node in nodes if node.kind == "call"}
        self.weighs = bool(calls & {"best", "mean_damage"})
        self.holds_dice = section == "derived" or self.tree[:2] == ("call", ("dice", ()))
        self.site: str = f"{before.site}'" if before else f"{section}.{name}"
        self.memory: dict[Any, Any] = {}  # what it has come to, by the values that it read

    def __reduce__(self) -> tuple[Any, ...]:
        written = self.section, self.name, self.text, self.place, self.before
        return _line, (*written, *self.parameters)


@lru_cache(maxsize=8192, typed=True)
def _line(*written: Any) -> Line:
    """The same line each time that it is written, so that its memory outlasts a run."""
    return Line(*written)


class Declared(NamedTuple):
    """A key or an item, as it is written."""

    keys: Any
    place: Problem


class StateKind(NamedTuple):
    lasts: str = "fight"
    shared: bool = False
    milestone: str = ""


@dataclass(frozen=True, eq=False)
class Book:
    """Lines are by section. A change is the line "me.hp", and a state's bound "points.most"."""

    title: str = ""
    credit: str = ""
    scale: int = 1
    simplifications: tuple[str, ...] = ()
    told: tuple[str, ...] = ()  # lines that the narrator never leaves out
    party: Declared | None = None  # the standard party, by which creatures are rated
    keys: Mapping[str, Mapping[str, Declared]] = field(default_factory=dict)
    catalogue: Mapping[str, Mapping[str, Declared]] = field(default_factory=dict)
    lines: Mapping[str, Mapping[str, Line]] = field(default_factory=dict)
    states: Mapping[str, StateKind] = field(default_factory=dict)
    reasons: Mapping[str, str] = field(default_factory=dict)  # for each line of `refuse`
    own: tuple[Line, ...] = ()  # the lines that a user wrote

    @cached_property
    def changes(self) -> dict[str, list[Line]]:
        return {
            step: [line for name, line in self.lines[step].items() if "." in name] for step in STEPS
        }

    @cached_property
    def remembered(self) -> list[str]:
        """The lines of the turn that its attacks may read."""
        named = {
            node.data.partition(".")[0] if node.data != "usual" else line.name
            for section in ("attack", "functions")
            for last in self.lines[section].values()
            for line in history(last)
            for node in line.tree.walk()
            if node.kind == "name"
        }
        return [name for name in self.lines["turn"] if name in named]

    @cached_property
    def settings(self) -> set[str]:
        """The keys of a variant and a matchup that no line of the turn hides."""
        return {*self.keys["variant"], *self.keys["matchup"]} - set(self.lines["turn"])

    @cached_property
    def memory(self) -> Callable[[Any], dict[Any, Any]]:
        """Where the compiler keeps its work, for each set of a variant's and a matchup's keys."""
        return lru_cache(maxsize=64)(lambda settings: {})

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "memory"}

    def under(self, layer: Layer) -> Book:
        """This book with another laid over it. Raises SimError."""
        draft = _Draft(self, layer)
        for written, value in layer.table.items():
            draft.section(tidy_key(written), value)
        tables: list[Sized] = [*draft.lines.values(), *draft.keys.values()]
        if sum(map(len, tables)) > limits.LINES:
            draft.wrong((), f"is past the limit of {limits.LINES:,} lines and keys. Use fewer.")
        if draft.problems:
            raise SimError(*draft.problems)
        return replace(
            self,
            **draft.top,
            keys=draft.keys,
            catalogue=draft.catalogue,
            lines=draft.lines,
            states=draft.states,
            reasons=draft.reasons,
            own=(*self.own, *(() if layer.shipped else draft.new)),
        )


def history(line: Line | None) -> Iterator[Line]:
    """A line, and those that it replaced."""
    while line:
        yield line
        line = line.before


def _is_plain(value: Any) -> bool:
    return isinstance(value, str | int) or (isinstance(value, float) and isfinite(value))


class _Draft:
    def __init__(self, book: Book, layer: Layer) -> None:
        self.book, self.layer = book, layer
        self.keys = {name: dict(book.keys.get(name, {})) for name in KEY_TABLES}
        self.catalogue = {name: dict(book.catalogue.get(name, {})) for name in CATALOGUES}
        self.lines = {name: dict(book.lines.get(name, {})) for name in SECTIONS}
        self.states, self.reasons = dict(book.states), dict(book.reasons)
        self.top: dict[str, Any] = {}
        self.new: list[Line] = []
        self.problems: list[Problem] = []

    def wrong(self, path: KeyPath, message: str) -> None:
        self.problems.append(self.layer.place(path)._replace(message=message))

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
                self.catalogue[name][item] = Declared(keys, self.layer.place((name, item)))
        elif name in SECTIONS:
            read = {"functions": self.function, "state": self.state, "refuse": self.refusal}
            for key, text in self.entries(value, (name,), tidy=name != "functions"):
                read.get(name, self.step_line)(name, key, text)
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
                self.wrong(path, _NAMES)
            before = self.keys[table][name].keys if name in self.keys[table] else None
            is_described = isinstance(before, Mapping) and "default" in before
            if before and is_described and not isinstance(written, Mapping):
                written = {**before, "default": written}
            self.keys[table][name] = Declared(written, self.layer.place(path))
        return None

    def add(self, section: str, name: str, text: Any, path: KeyPath, *parameters: str) -> None:
        if isinstance(text, list) and not any(isinstance(one, list | Mapping) for one in text):
            text = tuple(text)
        if not all(map(_is_plain, text if isinstance(text, tuple) else [text])):
            return self.wrong(path, 'must be a formula in quotes, like "d20 + skill", or a number.')
        before = self.lines[section].get(name)
        if before and len(list(history(before))) > limits.ANCESTORS:
            return self.wrong(path, f"is changed over {limits.ANCESTORS} times. Change it less.")
        try:
            line = _line(section, name, text, self.layer.place(path), before, *parameters)
        except (Wrong, ValueError) as wrong:
            return self.wrong(path, str(wrong))
        self.lines[section][name] = line
        return self.new.append(line)

    def step_line(self, section: str, name: str, text: Any) -> None:
        owner, dot, state = name.partition(".")
        if owner in ("me", "target") and (dot or isinstance(text, Mapping)):
            for changed, formula in [(state, text)] if dot else self.entries(text, (section, name)):
                path = (section, owner, changed)
                if section not in STEPS[1:] or (owner == "target" and section == "round_end"):
                    self.wrong(path, f"cannot be changed in [{section}]. Move it to [attack].")
                self.add(section, f"{owner}.{changed}", formula, path)
        elif not is_name(name):
            self.wrong((section, name), _NAMES)
        else:
            word = (section, name) == ("fight", "ties") and tidy_key(text) in TIES
            self.add(section, name, f"'{tidy_key(text)}'" if word else text, (section, name))

    def function(self, section: str, heading: str, text: Any) -> None:
        found = re.fullmatch(r"\s*(\w+)\s*\(([\w\s,]*)\)\s*", heading.casefold())
        parameters = found[2].replace(",", " ").split() if found else []
        if not found or not all(map(is_name, (found[1], *parameters))):
            self.wrong((section, heading), 'must be named like "lands(die)", in quotes.')
        elif len(set(parameters)) < len(parameters):
            self.wrong((section, heading), "has one argument twice. Rename one.")
        else:
            self.add(section, found[1], text, (section, heading), *parameters)

    def state(self, section: str, name: str, written: Any) -> None:
        path = (section, name)
        if not is_name(name):
            return self.wrong(path, _NAMES)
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
            elif key == "shared" and not isinstance(value, bool):
                self.wrong((*path, key), "must be true or false.")
            elif key == "milestone" and not is_name(str(value)):
                self.wrong((*path, key), f"names a column. {_NAMES}")
            elif key == "milestone" and tidy_key(value) in _COLUMNS:
                self.wrong((*path, key), f"would hide the column {value}_a. Rename it.")
            elif key in StateKind._fields:
                kind = kind._replace(**{key: value})
            elif key == "typical":
                for role in ("me", "target"):
                    own = value.get(role) if isinstance(value, Mapping) else value
                    if own is not None:
                        self.add(section, f"{name}.{role}", own, (*path, key))
            elif key != "about":
                self.add(section, name if key == "start" else f"{name}.{key}", value, (*path, key))
        self.states[name] = kind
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
