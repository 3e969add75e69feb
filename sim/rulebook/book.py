"""A rulebook once it is read: its keys, its lines by section, and its blocks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from sim.errors import Problem
from sim.input.spelling import tidy_key
from sim.input.toml import KeyPath
from sim.rulebook.formula import Node, literal, parse
from sim.rulebook.values import plain_value

STEPS = ("fight", "turn", "attack", "turn_end", "down", "round_end", "hurt")
BLOCKS = ("features", "conditions", "actions")
NAMED_STEPS = ("rests", "steps")  # each holds several, as sections like "rests.short"
# Those that a variant may change
SECTIONS = ("derived", "state", "functions", *STEPS, *NAMED_STEPS, *BLOCKS, "refuse")
KEY_TABLES = ("variant", "fighter", "weapon", "armor", "matchup")
CATALOGUES = ("weapons", "armor", "fighters")
TIES = ("lots", "together")
CHANGES = ("me", "target", "gives", "gains")
IN_HAND = "weapon."  # begins a line of [attack] that stands for a key of its weapon
# Lines that the engine reads, but whose names an older book may use for something else
YIELDING = {
    "fight": ("can_act", "fled", "priorities", "turns"),
    "turn": ("actions",),
}
# The lines that the engine reads.
RESULTS = {
    "fight": (
        "initiative", "tiebreak", "each_round", "ties", "out", "dead", "raised_from_zero",
        "can_act", "fled", "priorities", "turns", "overtakes", "stays_ahead",
    ),
    "turn": ("routine", "attacks", "actions"),
    "hurt": ("lost",),
    "attack": ("made", "hit", "damage", "miss_damage", "critical", "deflected", "follow_up"),
}  # fmt: skip
OWN = "#"  # in the key of a fighter's own block, before a mark of that fighter


class Layer(NamedTuple):
    """A book's text, or a variant's part of one."""

    table: Mapping[str, Any]
    place: Callable[[KeyPath], Problem]  # where one of its keys is written
    shipped: bool = False
    text: str = ""  # if it is a whole file
    mark: str = ""  # if its features and actions are one fighter's own


class BlockName(NamedTuple):
    kind: str  # one of BLOCKS
    key: str


def block_key(name: object) -> str:
    return tidy_key(name).replace(".", "_").replace("’", "'")


class Block(NamedTuple):
    """What a block says besides its lines."""

    name: str
    place: Problem
    about: str = ""
    source: str = ""
    extends: str = ""  # of an action; the rest are of a condition
    until: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()
    keeps_greater: bool = False
    shipped: bool = False


class Line:
    """One named formula. With a `role`, it counts only while its block is in force for them."""

    def __init__(
        self,
        section: str,
        name: str,
        text: Any,
        place: Problem,
        before: Line | None,
        block: BlockName | None = None,
        role: str = "",
        default: bool = False,  # nobody wrote it: it is what the line is until someone does
        parameters: tuple[str, ...] = (),
    ) -> None:
        self.section, self.name, self.text, self.place = section, name, text, place
        self.before, self.block, self.role = before, block, role
        self.default, self.parameters = default, parameters
        self.in_force = f"{role}.?{block.kind} {block.key}" if block else ""
        self.usual: Any = before or f"^{name.removeprefix('once.').lstrip('=')}"
        self.replaces_attack = replaces_attack(section)
        if before and self.replaces_attack and before.section != section:
            self.usual = ("as written", before)
        follows = before and before.section == section
        self.site: str = f"{before.site}'" if before and follows else f"{section}.{name}"
        self.memory: dict[Any, Any] = {}  # what it has come to, by the values that it read

    # A large book is read at every start, so its lines are parsed only when they are needed.
    @cached_property
    def tree(self) -> Node:
        return parse(self.text) if isinstance(self.text, str) else literal(plain_value(self.text))

    @cached_property
    def size(self) -> int:
        return self.tree.site or 1  # its parts are numbered, and the whole is the last

    @cached_property
    def names(self) -> set[str]:
        """Those that it seems to read, without what follows a dot."""
        text = (
            re.sub(r"'[^']*'|#.*", "", self.text.casefold()) if isinstance(self.text, str) else ""
        )
        return set(re.findall(r"(?<![\w.])[^\W\d]\w*", text))

    @cached_property
    def weighs(self) -> bool:
        return not self.names.isdisjoint(("best", "mean_damage"))

    @cached_property
    def holds_dice(self) -> bool:
        """As does whatever replaces such a line: its readers may name it twice."""
        own = self.section == "derived" or self.tree[:2] == ("call", ("dice", ()))
        return own or bool(self.before and self.before.holds_dice)

    def over(self, before: Line | None) -> Line:
        how = self.block, self.role, self.default, self.parameters
        return line_of(self.section, self.name, self.text, self.place, before, *how)

    def __reduce__(self) -> tuple[Any, ...]:
        how = self.block, self.role, self.default, self.parameters
        return line_of, (self.section, self.name, self.text, self.place, self.before, *how)


@lru_cache(maxsize=32768, typed=True)
def line_of(*written: Any) -> Line:
    """The same line each time that it is written, so that its memory outlasts a run."""
    return Line(*written)


def replaces_attack(section: str) -> bool:
    """Whether it is an action's `attack` table. "actions.attack" is the action of that name."""
    return section.endswith(".attack") and section != "actions.attack"


def history(line: Line | None) -> Iterator[Line]:
    """A line, and those that it replaced."""
    while line:
        yield line
        line = line.before


class Declared(NamedTuple):
    """A key or an item, as it is written."""

    keys: Any
    place: Problem


class StateKind(NamedTuple):
    lasts: str = "fight"
    milestone: str = ""
    condition: bool = False
    supply: str = ""  # what a day's results count it as


@dataclass(frozen=True, eq=False)
class WrittenAction:
    """An action with all that it extends. A part such as `takes` is the line "=takes"."""

    key: str
    block: Block
    lines: Mapping[str, Line]
    attack: Mapping[str, Line]  # by the site of the line that each takes the place of
    is_the_attack: bool  # or extends it

    def has(self, name: str) -> bool:
        return name in self.lines or (name == "item" and "=each" in self.lines)

    def named(self, prefix: str | tuple[str, ...]) -> list[Line]:
        return [line for line in self.lines.values() if line.name.startswith(prefix)]

    @cached_property
    def triggers(self) -> tuple[str, ...]:
        lines = (
            one for last in (*self.lines.values(), *self.attack.values()) for one in history(last)
        )
        texts = " ".join(str(line.text).casefold() for line in lines)
        return tuple(sorted(set(re.findall(r"(?<![\w.])trigger\.(\w[\w.]*)", texts))))


@dataclass(frozen=True, eq=False)
class Book:
    """Lines are by section. A change is the line "me.hp", and a state's bound "points.most".

    A feature's `when` is in the section "features", a condition's `while` and `turns` in sections
    of those names, and an action's lines in "actions.NAME" and "actions.NAME.attack".
    """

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
    blocks: Mapping[BlockName, Block] = field(default_factory=dict)
    steps: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # with their arguments
    reasons: Mapping[str, str] = field(default_factory=dict)  # for each line of `refuse`
    yielded: Mapping[tuple[str, str], Line] = field(default_factory=dict)  # see YIELDING
    written: frozenset[Problem] = frozenset()  # where a user wrote lines

    @cached_property
    def own(self) -> tuple[Line, ...]:
        """The lines that a user wrote."""
        lasts = (
            (line for own in self.lines.values() for line in own.values()) if self.written else ()
        )
        lines = (line for last in lasts for line in history(last))
        return tuple(dict.fromkeys(o for o in lines if o.place in self.written and not o.default))

    def of_kind(self, kind: str) -> dict[str, Block]:
        return {name.key: block for name, block in self.blocks.items() if name.kind == kind}

    @cached_property
    def conditions(self) -> dict[str, Block]:
        return self.of_kind("conditions")

    @cached_property
    def includers(self) -> dict[str, list[str]]:
        """For each condition, those that bring it with them."""
        found: dict[str, list[str]] = {name: [] for name in self.conditions}
        for name, block in self.conditions.items():
            waiting = list(block.includes)
            while waiting:
                if (inner := waiting.pop()) in found and name not in found[inner]:
                    found[inner].append(name)
                    waiting += self.conditions[inner].includes
        return found

    @cached_property
    def _actions(self) -> dict[tuple[str, str], WrittenAction]:
        return {}

    def action(self, key: str, performs: str = "") -> WrittenAction:
        """`performs` stands in for the action that it extends."""
        if (key, performs) not in self._actions:
            block = self.blocks[BlockName("actions", key)]
            parent = self.action(performs or block.extends) if performs or block.extends else None
            lines, attack = (dict(parent.lines), dict(parent.attack)) if parent else ({}, {})
            for name, last in self.lines.get(f"actions.{key}", {}).items():
                line = lines.get(
                    name := name if name.count(".") > 1 else name.removeprefix("once.")
                )
                for own in list(history(last))[::-1]:
                    line = own.over(line)
                lines[name] = line or last
            if "name" not in lines or lines["name"].default:
                text = (
                    "item.name"
                    if "=each" in lines
                    else '"{}"'.format(re.sub(r'["\\“”]', "", block.name))
                )
                lines["name"] = line_of(
                    f"actions.{key}", "name", text, block.place, None, None, "", True
                )
            for name, last in self.lines.get(f"actions.{key}.attack", {}).items():
                first = next(line for line in history(last) if line.section == "attack")
                attack = {site: o for site, o in attack.items() if o.name != name} | {
                    first.site: last
                }
            is_the_attack = key == "attack" or bool(parent and parent.is_the_attack)
            self._actions[key, performs] = WrittenAction(key, block, lines, attack, is_the_attack)
        return self._actions[key, performs]

    def actions_with(self, part: str) -> list[WrittenAction]:
        def has(key: str) -> bool:
            own = f"={part}" in self.lines.get(f"actions.{key}", {})
            return own or bool(actions[key].extends and has(actions[key].extends))

        if part not in (found := self.memory(None)):
            actions = self.of_kind("actions")
            found[part] = [self.action(key) for key in actions if has(key)]
        return found[part]

    def visible(self, section: str) -> Mapping[str, Line]:
        """The lines that a bare name may mean."""
        is_a_step = section in STEPS or section.startswith(("rests.", "steps.", "ends."))
        return self._visible.get(section) or (self.lines.get(section, {}) if is_a_step else {})

    @cached_property
    def _visible(self) -> dict[str, dict[str, Line]]:
        taken = {*self.states, *self.lines["derived"], "priorities"}.union(*self.keys.values())
        return {
            section: {
                name: line
                for name, line in self.lines[section].items()
                if name not in names
                or name not in taken
                or any(map(self.is_written, history(line)))
            }
            for section, names in YIELDING.items()
        }

    def is_written(self, line: Line) -> bool:
        return not line.default and not line.block

    @cached_property
    def engine_lines(self) -> dict[tuple[str, str], Line]:
        found = {(s, name): self.lines[s][name] for s, names in YIELDING.items() for name in names}
        return found | dict(self.yielded)

    def takes(self, name: str) -> bool:
        """Whether it has a state, a derived value or a setting of that name."""
        taken = self.states, self.lines["derived"], self.keys["variant"], self.keys["matchup"]
        return any(name in own for own in taken)

    @cached_property
    def reads_side(self) -> bool:
        """If not, one sheet will do for a fighter on either side."""
        texts = (
            str(one.text)
            for own in self.lines.values()
            for line in own.values()
            for one in history(line)
        )
        return not self.takes("side") and bool(re.search(r"(?i)\bside\b", " ".join(texts)))

    @property
    def has_flight(self) -> bool:
        return not self.engine_lines["fight", "fled"].default

    @cached_property
    def has_hurt(self) -> bool:
        return len(self.lines["hurt"]) > 1 or not self.lines["hurt"]["lost"].default

    def changes(self, section: str) -> list[Line]:
        if section not in (found := self.memory("changes")):
            lines = self.lines.get(section, {})
            dotted = (line for name, line in lines.items() if "." in name)
            found[section] = [line for line in dotted if not line.name.startswith(IN_HAND)]
        return found[section]

    @cached_property
    def remembered(self) -> list[str]:
        """The lines of the turn that its actions and attacks may read."""
        named = {
            name if name != "usual" else line.name.lstrip("=")
            for section, lines in self.lines.items()
            if section.startswith(("attack", "functions", "actions."))
            for last in lines.values()
            for line in history(last)
            for name in line.names
        }
        return [name for name in self.visible("turn") if name in named and "." not in name]

    @cached_property
    def settings(self) -> set[str]:
        """What is the same for every fighter: the keys of a variant and a matchup that no line of
        the turn hides, and whether a feature that depends on those alone is in force."""
        keys = {*self.keys["variant"], *self.keys["matchup"]}
        words, whens = keys | {"not", "and", "or", "in", "true", "false"}, self.lines["features"]
        return keys - set(self.visible("turn")) | {
            f"me.?features {key}"
            for key in self.of_kind("features")
            if OWN not in key and (key not in whens or whens[key].names <= words)
        }

    @cached_property
    def settings_read(self) -> set[str]:
        """The keys of a variant or matchup that any fighter has read so far, attacks apart."""
        return set()

    @cached_property
    def memory(self) -> Callable[[Any], dict[Any, Any]]:
        """Where the compiler keeps its work, for each set of a variant's and a matchup's keys."""
        return lru_cache(maxsize=64)(lambda settings: {})

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "memory"}
