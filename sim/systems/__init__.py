"""The shipped systems.

A rulebook is a TOML file in a folder of `games`, named after it. A `reader.py` beside it reads
that game's fighters.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim.systems.base import System

_HERE = Path(__file__).parent / "games"


@cache
def books() -> dict[str, Path]:
    return {file.stem: file for file in _HERE.glob("*/*.toml")}


def book_text(name: str) -> str:
    """A long book goes on in the files of a folder that has its name."""
    first = books()[name]
    files = (first, *sorted(first.with_suffix("").glob("*.toml")))
    return "\n".join(file.read_text("utf-8") for file in files)


def names() -> list[str]:
    return sorted(books(), key=lambda name: (name != "d20", name == "blank", name))


def load(name: str) -> System:
    from sim.systems.book.rulebooks import shipped

    return shipped(name).system()
