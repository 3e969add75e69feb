"""A shipped rulebook as it is written: its tables, and the text of its core and of each block."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from typing import Any

from sim import systems
from sim.rulebook.book import BLOCKS

# A table starts at its heading, or at the comments that touch it.
_HEADING = re.compile(r"(?:^#.*\n)*^(\[.+\])\s*(?:#.*)?$", re.M)
_LOOSE_COMMENTS = re.compile(r"(?:\n\n(?:#.*\n)+)+\s*\Z")


@cache
def layers(name: str) -> list[dict[str, Any]]:
    """As TOML reads it, after the books that it extends."""
    table = tomllib.loads(systems.book_text(name))
    return [*(layers(table.get("extends", "blank")) if name != "blank" else ()), table]


def tables(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """The path and text of each table, without the comments that head the next group of them."""
    headings = list(_HEADING.finditer(text))
    for heading, end in zip(headings, [*(h.start() for h in headings[1:]), None], strict=True):
        path, table = [], tomllib.loads(heading[1])
        while isinstance(table, dict) and table:
            ((name, table),) = table.items()
            path.append(name)
        yield tuple(path), _LOOSE_COMMENTS.sub("", text[heading.start() : end]).rstrip()


def core(text: str) -> str:
    """The rules that hold for everyone."""
    others = (*BLOCKS, "keys", "party")
    return "\n\n".join(own for path, own in tables(text) if path[0] not in others)


def block(text: str, kind: str, name: str) -> str:
    """With the variant's keys that it reads."""
    own = "\n\n".join(own for path, own in tables(text) if path[:2] == (kind, name))
    formulas = re.sub(r"(?m)^(#|about\b|source\b|\[).*", "", own)
    read = {("keys", "variant", word) for word in re.findall(r"(?<![.\w])\w+", formulas)}
    return "\n\n".join([own, *(key for path, key in tables(text) if path in read)])
