"""Systems: a rulebook or Python rules, with the keys that describe its fighters."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sim.systems.games import book_text, books

if TYPE_CHECKING:
    from sim.systems.base import System

__all__ = ["book_text", "books", "load", "names"]


def names() -> list[str]:
    return sorted(books(), key=lambda name: (name != "d20", name == "blank", name))


def load(name: str) -> System:
    from sim.systems.book.rulebooks import shipped

    return shipped(name).system()
