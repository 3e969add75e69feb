"""Users' names and keys, in plain words and made to fit."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from sim.stats.display import label

_SPELLED_OUT = {
    "hp": "hit points",
    "bab": "base attack bonus",
    "str": "Strength",
    "dex": "Dexterity",
    "con": "Constitution",
    "ac": "Armor Class",
}


def key_name(key: str, a: str, b: str) -> str:
    """A column in a reader's words: "a.hp" is "knight's hit points"."""
    owner, _, rest = key.partition(".")
    side, what = {"a": a, "b": b}.get(owner), re.sub(r"[._]", " ", plain(rest))
    if not rest:
        return {"a": "fighter", "b": "opponent"}.get(key) or plain(key)
    if side and rest.startswith("members."):
        return f"the {what.removeprefix('members ')} count"
    whose = f"{side}'s " if side else "both sides' " * (owner == "both")
    return whose + _SPELLED_OUT.get(what, what)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def plain(value: Any) -> str:
    """On one line, and without the control characters that an SVG cannot hold."""
    kept = (" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in label(value))
    return " ".join("".join(kept).split())


def listed(items: Iterable[Any], most: int = 4) -> str:
    names = [plain(item) for item in items]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def inches(text: str, points: float) -> float:
    """About how wide a text is drawn. Sizes are needed before there is anything to draw on."""
    return max(sum(map(_ems, line)) for line in text.split("\n")) * points / 72


def _ems(letter: str) -> float:
    if letter in " iljtfr.,;:'()-ł":
        return 0.36
    if letter in "mwMW%жшщюмфыЖШЩЮМФЫ" or unicodedata.east_asian_width(letter) == "W":
        return 0.95
    return 0.84 if letter in "~+±×≥<>∞" else 0.74 if letter.isupper() else 0.63


def wrapped(value: Any, room: float, points: float, most: int = 99) -> str:
    """In lines of `room` inches. Past `most` lines the middle goes: names differ at their ends."""
    text = plain(value)
    keep = min(len(text), int(most * room * 72 / points / 0.36))
    while True:
        cut = f"{text[: keep // 2]}…{text[len(text) - keep // 2 :]}" if keep < len(text) else text
        lines = _lines(cut, room, points)
        if len(lines) <= most or keep <= 2:
            return "\n".join(lines)
        keep -= 2


def _lines(text: str, room: float, points: float) -> list[str]:
    lines, start, used, gap = [], 0, 0.0, 0
    for place, letter in enumerate(text):
        used += _ems(letter) * points / 72
        if used > room and letter != " " and place > start:
            end = gap if gap > start else place
            lines.append(text[start:end].rstrip())
            start, used = end, inches(text[end : place + 1], points)
        if letter in " -":
            gap = place + 1
    return [*lines, text[start:]]
