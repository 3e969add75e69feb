"""Text as people paste it, from a web page, a PDF or Markdown, brought down to plain lines."""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from sim.input.grid import clean

_SIGNS = str.maketrans({**dict.fromkeys("−–—‒‑‐⏤", "-"), "⁄": "/", "’": "'"})
_FRONT_MATTER = re.compile(r"\A\s*---\n(?=[a-z_]+:)(?s:.{0,5000}?)\n---$", re.MULTILINE)
_MARKUP = re.compile(
    r"!\[[^][]*\]\([^()]*\)|\[edit[^][]*\]|<!--[^<>]*-->|</?[a-z][^<>]*>|\\(page|column)\b"
    r"|^\s*(\{\{|```|~~~)\S*|\}\}|::|\\|(?<!/)\*+|(?<![^\W_])_+|_+(?![^\W_])|`"
    r"|^[\s>]*(#+|[-•·] (?=\D))|^[\s>]*>|={2,}|\x1b\[[0-9;]*m"
)
_LINK = re.compile(r"\[\[(?:[^][|]*\|)?([^][]*)\]\]|\[([^][]*)\]\([^()\s]*[/#][^()]*\)")
_RULE = re.compile(r"[-=:|\s]*(--|==|:)[-=:|\s]*")
# A web page's headings lose their line ends: "Perception +7DefenseAC 21".
_RUN_IN = re.compile(
    r"(Defense(?=AC)|Offense(?=Sp)|Tactics(?=[A-Z])|Statistics(?=Str)|Ecology(?=Env)"
    r"|(?:Special Abilities|Description)(?=[A-Z])"
    r"|\b(?:DEFENSE|OFFENSE|TACTICS|(?:BASE )?STATISTICS)\b)"
)
_TABLE_ROW = re.compile(r"(hit dice|armou?r class|ac|hp|hit points):?", re.IGNORECASE)


class Line(NamedTuple):
    number: int
    text: str


def plain_lines(text: str) -> list[Line]:
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    rows = [(number, _cells(line)) for number, line in enumerate(text.split("\n"), 1)]
    lines = []
    for number, cells in _one_column([(number, cells) for number, cells in rows if cells]):
        parts = map(str.strip, _RUN_IN.split(" ".join(filter(None, cells))))
        lines += [Line(number, part) for part in [*filter(None, parts)] or [""]]
    return lines


def _cells(line: str) -> list[str]:
    """A line that only draws a rule has none."""
    line = unicodedata.normalize("NFKC", html.unescape(line)).translate(_SIGNS)
    line = _MARKUP.sub("", _LINK.sub(lambda found: found[1] or found[2] or "", line))
    if _RULE.fullmatch(line[:200]):
        return []
    return [clean(cell) for cell in re.split(r"[\t|]", line.strip().strip("|"))]


def _one_column(rows: list[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    """Creatures that a table prints side by side, one after the other."""
    done = 0
    for at, (_, cells) in enumerate(rows):
        width = len(cells) - 1
        if at < done or not 1 < width < 20 or not _TABLE_ROW.fullmatch(cells[0]):
            continue
        if not all(cell[:1].isdigit() for cell in cells[1:]):
            continue
        first = last = at
        while first > done and len(rows[first - 1][1]) in (width, width + 1):
            first -= 1
        while last < len(rows) and (len(rows[last][1]) > 1 or rows[last][1][0].endswith(":")):
            last += 1
        yield from rows[done:first]
        for column in range(width):
            for place, (number, row) in enumerate(rows[first:last], first):
                label, values = (row[:-width], row[-width:]) if place < at else (row[:1], row[1:])
                # One cell may span every column.
                own = values if len(values) == 1 else values[column : column + 1]
                yield number, [*label, *own]
        done = last
    yield from rows[done:]
