"""Finding a fighter by the name that people would say."""

from __future__ import annotations

import re
from collections.abc import Iterable

from sim.systems.keys.armory import spellings
from sim.systems.keys.model import fold

_LEVEL = re.compile(r"[0-9]+(st|nd|rd|th)[- ]level", re.IGNORECASE)
# What follows the comma when a book's entry is just the ordinary creature.
_ORDINARY = re.compile(r"1st[- ]level|\bform\b", re.IGNORECASE)


class Names:
    """Names as books index them: "Bear, Black" is "black bear", and at a pinch "bear"."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact: dict[str, list[str]] = {}
        self._spoken: dict[str, list[str]] = {}
        self._heads: dict[str, list[str]] = {}
        for name in names:
            self._exact.setdefault(fold(name), []).append(name)
            head, comma, tail = name.partition(",")
            if comma:
                short = _LEVEL.sub("", tail)
                ways = [f"{tail}{head}", f"{head}{tail}", f"{short}{head}", f"{head}{short}"]
                for way in set(map(fold, ways + [head] * bool(_ORDINARY.search(tail)))):
                    self._spoken.setdefault(way, []).append(name)
            if (head := re.split(r"[,(]", name)[0]) != name:
                self._heads.setdefault(fold(head), []).append(name)

    def meant(self, name: str) -> list[str]:
        """The names that this is a way of writing. Several are a tie."""
        found = (known.get(w) for known in (self._exact, self._spoken) for w in spellings(name))
        return next(filter(None, found), [])

    def starting(self, name: str) -> list[str]:
        """The names that only add to this one, after a comma or in brackets."""
        return self._heads.get(fold(name), [])
