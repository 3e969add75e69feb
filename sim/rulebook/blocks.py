"""Laying a book's features, conditions and actions over its plain lines."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from dataclasses import replace
from typing import Any

from sim import limits
from sim.engine.fight import AIMS, ALL, CLOCKS, EVENTS
from sim.errors import SimError, suggest
from sim.input.spelling import is_printable, tidy_key
from sim.input.toml import KeyPath
from sim.rulebook.book import (
    BLOCKS,
    OWN,
    STEPS,
    YIELDING,
    Block,
    BlockName,
    Book,
    Layer,
    StateKind,
    block_key,
    history,
)
from sim.rulebook.formula import is_name
from sim.rulebook.layering import NAMES, Draft

UNTIL = (*CLOCKS, "hurt", "healed")
# A block's tables that are the book's
JOINING = ("state", "derived", "functions", "refuse", "keys")
ABOUT = ("about", "source")
CONDITION_PARTS = ("until", "turns", "while", "includes", "keeps_greater", "lasts", "ends")
ACTION_PARTS = (
    "each", "listed", "takes", "repeats", "uses", "on", "any_rank", "fallen", "verb", "after",
    "when", "prefer", "targets", "attacks", "routine", "picky", "performs",
)  # fmt: skip
_WORDS = {"on": AIMS, "after": EVENTS, "takes": ("all",), "targets": ("all",)}


def under(book: Book, layer: Layer) -> Book:
    """A book with another laid over it. Raises SimError."""
    draft = _Blocks(book, layer)
    tables = {tidy_key(name): value for name, value in layer.table.items()}
    for name, value in tables.items():
        if name not in BLOCKS:
            draft.section(name, value)
    yielded = {} if tables.keys() & set(BLOCKS) else draft.yielded()
    for kind in BLOCKS:
        for name, table in draft.entries(tables.get(kind, {}), (kind,), tidy=False):
            draft.block(kind, name, table)
    draft.link()
    sizes: list[Sized] = [*draft.lines.values(), *draft.keys.values(), draft.blocks]
    if sum(map(len, sizes)) > limits.LINES:
        draft.wrong((), f"is past the limit of {limits.LINES:,} lines and keys. Use fewer.")
    if draft.problems:
        raise SimError(*draft.problems)
    return replace(
        book,
        **draft.top,
        keys=draft.keys,
        catalogue=draft.catalogue,
        lines=draft.lines,
        states=draft.states,
        blocks=draft.blocks,
        steps=draft.steps,
        reasons=draft.reasons,
        yielded={**yielded, **book.yielded},
        written=book.written.union(() if layer.shipped else (line.place for line in draft.new)),
    )


class _Blocks(Draft):
    def __init__(self, book: Book, layer: Layer) -> None:
        super().__init__(book, layer)
        self.links: dict[BlockName, KeyPath] = {}  # blocks that name others, and where

    def yielded(self) -> dict[tuple[str, str], Any]:
        """Lines that this layer names like the engine's, but reads itself. The engine keeps its."""
        found = {}
        for line in () if self.layer.shipped else self.new:
            before, readers = line.before, {line.section, "attack"}
            if (
                before
                and line.name in YIELDING.get(line.section, ())
                and not any(map(self.book.is_written, history(before)))
                and any(
                    o.section in readers and o is not line and line.name in o.names
                    for o in self.new
                )
            ):
                found[line.section, line.name] = before
                self.lines[line.section][line.name] = line.over(None)
        return found

    def block(self, kind: str, name: str, table: Any) -> None:
        path, mark = (kind, name), self.layer.mark * (kind != "conditions")
        key = block_key(name) + f"{OWN}{mark}" * bool(mark)
        if not (
            is_name(key) if kind == "conditions" else 0 < len(name) < 200 and is_printable(name)
        ):
            return self.wrong(path, NAMES)
        own = BlockName(kind, key)
        block = self.blocks.get(own) or Block(
            name.strip(), self.place(path), shipped=self.layer.shipped
        )
        if kind == "conditions" and own not in self.blocks:
            if key in self.states:
                self.wrong(path, f'"{key}" is a state already. Rename one of them.')
            self.add("state", key, False, path)
            self.states[key] = StateKind("bout", condition=True)
        if mark and BlockName(kind, block_key(name)) in self.blocks and kind == "actions":
            block = block._replace(extends=block_key(name))
        self.blocks[own] = block
        parts = dict(self.entries(table, path))
        for part in [part for part in JOINING if isinstance(parts.get(part), Mapping)]:
            self.within, self.amending = path, own if kind != "actions" else None
            self.section(part, parts.pop(part))
            self.within, self.amending = (), None
        for part, value in parts.items():
            if part in ABOUT and isinstance(value, str):
                self.describe(own, **{part: value})
            elif kind == "actions":
                self.action_part(own, part, value, path)
            elif kind == "conditions" and part in CONDITION_PARTS:
                self.condition_part(own, part, value, (*path, part))
            elif kind == "features" and part == "when":
                self.add(kind, key, value, (*path, part), own)
            else:
                self.amend(own, part, value, (*path, part))
        return None

    def describe(self, own: BlockName, **parts: Any) -> None:
        self.blocks[own] = self.blocks[own]._replace(**parts)

    def amend(self, own: BlockName, part: str, table: Any, path: KeyPath) -> None:
        """One of a feature's or a condition's tables."""
        if part == "rests":
            for name, lines in self.entries(table, path, tidy=False):
                self.step(f"rests.{block_key(name)}", lines, (*path, name), own, "me")
        elif part in STEPS or part in self.steps:
            self.step(part if part in STEPS else f"steps.{part}", table, path, own, "me")
        elif part == "attacked":
            self.step("attack", table, path, own, "target")
        else:
            parts = CONDITION_PARTS if own.kind == "conditions" else ("when",)
            known = (*parts, *STEPS, "attacked", "rests", *self.steps, *JOINING, *ABOUT)
            steps = [step for step in STEPS if part in self.lines[step]]
            fix = f"Write {steps[-1]}.{part}." if steps else suggest(part, known)
            self.wrong(path, f"is no part of a {own.kind[:-1]}. {fix}")

    def condition_part(self, own: BlockName, part: str, value: Any, path: KeyPath) -> None:
        words = [_word(one) for one in (value if isinstance(value, list) else [value])]
        if part in ("while", "turns"):
            self.add(part, own.key, value, path, own)
        elif part == "ends":
            self.step(f"ends.{own.key}", value, path, own)
        elif part == "includes":
            self.describe(own, includes=tuple(map(block_key, words)))
            self.links[own] = path
        elif part == "keeps_greater":
            if not isinstance(value, bool):
                self.wrong(path, "must be true or false.")
            self.describe(own, keeps_greater=value)
        elif part == "lasts":
            if value not in ("fight", "bout"):
                self.wrong(path, f"is not a choice here. {suggest(value, ('fight', 'bout'))}")
            self.states[own.key] = self.states[own.key]._replace(lasts=value)
        elif unknown := [word for word in words if word not in UNTIL]:
            self.wrong(path, f"is not a choice here. {suggest(unknown[0], UNTIL)}")
        elif sum(word in CLOCKS for word in words) > 1:
            self.wrong(path, "counts two kinds of turn. Keep one of them.")
        else:
            self.describe(own, until=tuple(words))

    def action_part(self, own: BlockName, part: str, value: Any, block: KeyPath) -> None:
        section, path = f"actions.{own.key}", (*block, part)
        if part == "extends":
            self.describe(own, extends=block_key(value))
            self.links[own] = path
        elif part in ACTION_PARTS:
            if _word(value) in _WORDS.get(part, ()):
                value = ALL if _word(value) == "all" else f'"{_word(value)}"'
            elif (
                part == "verb"
                and isinstance(value, str)
                and " if " not in value
                and "." not in value
            ):
                value = '"{}"'.format(value.strip("'\""))
            elif part in ("on", "after") and isinstance(value, str) and _is_words(value):
                return self.wrong(path, f"is not a choice here. {suggest(value, _WORDS[part])}")
            self.add(section, f"={part}", value, path, own)
        elif part in ("costs", "regains"):
            for name, text in self.entries(value, path):
                self.add(section, f"={part}.{name}", text, (*path, name), own)
        elif part == "attack":
            self.step(f"{section}.attack", value, path, own)
        elif part == "once":
            self.step(section, value, path, own, prefix="once.")
        elif part == "damage":
            fix = "deals nothing here. Write attack.damage, or target.damage if no attack is made."
            self.wrong(path, fix)
        else:
            self.step(section, {part: value}, block, own)
        return None

    def link(self) -> None:
        """What a block extends or includes must be there, and must not lead back to it."""
        for own in self.links:
            mine = BlockName(own.kind, f"{self.blocks[own].extends}{OWN}{self.layer.mark}")
            if mine in self.blocks and mine != own:
                self.describe(own, extends=mine.key)
        for own, path in self.links.items():
            known = [name.key for name in self.blocks if name.kind == own.kind]
            trails = [[own.key]]
            seen = set()
            while trails and len(self.problems) < 30:
                trail = trails.pop()
                block = self.blocks[BlockName(own.kind, trail[-1])]
                for other in block.includes or filter(None, [block.extends]):
                    if other not in known:
                        if len(trail) == 1 and not (self.layer.shipped and block.includes):
                            what = f'there is no {own.kind[:-1]} "{other}".'
                            self.wrong(path, f"{what} {suggest(other, known)}")
                    elif other == own.key:
                        self.wrong(
                            path, f"{f' {path[-1]} '.join([*trail, other])}: a circle. Break it."
                        )
                    elif len(trail) > limits.ANCESTORS:
                        self.wrong(path, f"has over {limits.ANCESTORS} ancestors. Use fewer.")
                    elif other not in seen:
                        seen.add(other)
                        trails.append([*trail, other])


def _word(value: Any) -> str:
    return " ".join(str(value).casefold().replace("’", "'").replace("_", " ").split())


def _is_words(text: str) -> bool:
    """Plain words, where a formula would have a dot, a choice or quotes around them."""
    return "." not in text and " if " not in text and text[:1] not in "'\""
