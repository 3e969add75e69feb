"""Numbers as words and tables. A comparison is worded here, so that no page has to type one."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import ceil, hypot
from typing import Any, NamedTuple

from sim.stats import noise
from sim.stats.noise import ROUNDING

SURE = f"{noise.doubt(1):.1f}"  # the 95% margins that a sampled difference needs


@dataclass(frozen=True)
class Section:
    title: str
    finding: str  # repeated at the top of the page
    body: str

    def text(self, depth: int = 2) -> str:
        return f"{'#' * depth} {self.title}\n\n{self.finding}\n\n{self.body}"

    def bullet(self) -> str:
        return f"- **[{self.title}](#{anchor(self.title)})** {self.finding}"


class Figure(NamedTuple):
    """A value and its 95% margin, which is 0 if it was solved exactly."""

    value: float
    margin: float = 0.0

    @classmethod
    def of(cls, row: Any, stat: str) -> Figure:
        value = row[stat]
        return cls(value, max(row[f"{stat}_high"] - value, value - row[f"{stat}_low"]))

    def less(self, other: Figure) -> Figure:
        return Figure(self.value - other.value, hypot(self.margin, other.margin))

    def percent(self, digits: int = 0) -> str:
        return f"{share(self.value, digits)} ± {self._points(digits)}"

    def in_points(self, digits: int = 1) -> str:
        return f"{signed(self.value, digits)} ± {self._points(digits)}"

    def _points(self, digits: int) -> str:
        """Rounded up, so that a sampled figure never looks exact."""
        return f"{ceil(self.margin * 10 ** (2 + digits)) / 10**digits:.{digits}f}"

    def sign(self) -> int:
        """1 or -1 if it is surely above or below 0, and 0 if that is within the noise."""
        return noise.sign(self.value, self.margin)


def which(gap: Figure | float, above: str, below: str, level: str, least: float = 0.0) -> str:
    """The words for a gap's direction; `level` if it is within the noise or under `least`."""
    gap = gap if isinstance(gap, Figure) else Figure(gap)
    return (level, above, below)[int(gap.sign()) if abs(gap.value) >= least else 0]


def share(value: float, digits: int = 0) -> str:
    """A share that is not quite none or all is never rounded to it."""
    step = 10.0**-digits
    if ROUNDING < value < step / 200:
        return f"<{step:g}%"
    if 1 - step / 200 < value < 1 - ROUNDING:
        return f">{100 - step:g}%"
    return f"{abs(value):.{digits}%}"


def signed(value: float, digits: int = 0) -> str:
    """A difference of shares, in percentage points."""
    rounded = round(100 * value, digits)
    return f"{rounded:+.{digits}f}" if rounded else "0"


def points(value: float, digits: int = 0) -> str:
    return f"{abs(100 * value):.{digits}f}"


def change(ratio: float) -> str:
    return f"{signed(ratio - 1)}%"


def times(ratio: float, lower_bound: bool = False, digits: int = 1) -> str:
    return f"{'≥' * bool(lower_bound)}{ratio:.{digits}f}×"


def rounds(row: Any) -> str:
    return f"{'≥' * bool(row['round_limited'])}{row['rounds_mean']:.1f}"


def span(values: Iterable[float], show: Callable[[float], str] = share) -> str:
    found = list(values)
    low, high = show(min(found)), show(max(found))
    return low if low == high else f"{low} to {high}"


def series(items: Iterable[Any], empty: str = "none") -> str:
    *first, last = [str(item) for item in items] or [empty]
    return f"{', '.join(first)} and {last}" if first else last


def at_levels(levels: Sequence[int], every: Sequence[int]) -> str:
    if not levels or len(levels) == len(every):
        return f"at {'every' if levels else 'no'} level"
    return f"at level{'s' * (len(levels) > 1)} {series(levels)}"


def scenario_links(prefix: str, names: Iterable[str]) -> str:
    return series(f"[{prefix}-{name}](../scenarios/{prefix}-{name}.toml)" for name in names)


def table(head: Sequence[Any], rows: Iterable[Sequence[Any]], labels: int = 1) -> str:
    """Markdown; the columns after the first `labels` are set to the right."""
    rule = ["---" if place < labels else "--:" for place in range(len(head))]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in (head, rule, *rows))


def anchor(title: str) -> str:
    return re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")


def blocks(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def page(*parts: str) -> str:
    """The finished text, with its paragraphs wrapped."""
    lines, fenced = [], False
    for line in blocks(*parts).split("\n"):
        fenced ^= line.startswith("```")
        if fenced or line.startswith(("|", "#", "![")):
            lines.append(line)
        else:
            indent = "  " * line.startswith("- ")
            whole = {"break_long_words": False, "break_on_hyphens": False}
            # At the start of a line, these would begin a list or a quotation.
            glued = re.sub(r" (?=>|[-+*] |\d+[.)](?: |$))", "\0", line)
            wrapped = textwrap.fill(glued, 100, subsequent_indent=indent, **whole)
            lines.append(wrapped.replace("\0", " "))
    return "\n".join(lines) + "\n"
