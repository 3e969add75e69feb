"""Making a plot's words fit: margins for its labels, and fonts for their letters."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from math import ceil

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Annotation, Text

from sim.plots._words import inches, wrapped

_LINE = 0.17  # inches, of a label
_GAP, _EDGE = 0.08, 0.2


class Margins:
    """Where a grid of axes goes, from the lengths of its labels.

    matplotlib's own layout engines draw the figure several times over to learn the same.
    """

    def __init__(self, grid: Sequence[Axes], across: int, width: float) -> None:
        self.grid, self.across, self.width = grid, across, width
        first = grid[0]
        self.left = self.right = self.above = self.names = self.below = self.extra = 0.0
        if not first.axison:
            return
        first.yaxis.label.set_text(wrapped(first.get_ylabel(), 3.2, 9.5))
        self.left = _extent(first.yaxis)[0] + _EDGE + _lines(first.get_ylabel()) * _LINE
        beside = [
            text for text in first.texts if isinstance(text, Annotation) and not text.arrowprops
        ]
        self.right = _EDGE + max((inches(one.get_text(), 9) for one in beside), default=0)
        self.above = _GAP + max(_lines(ax.get_title()) for ax in grid) * _LINE
        first.xaxis.label.set_text(wrapped(first.get_xlabel(), width - 0.6, 10))
        turned = first.xaxis.get_major_ticks(1)[0].label1.get_rotation() > 0
        self.names = _extent(first.xaxis)[0 if turned else 1] + 0.12
        self.below = self.names + _lines(first.get_xlabel()) * _LINE + _GAP / 2
        self.extra = max(_lines(first.get_xlabel()) - 1, 0) * _LINE  # beyond what was allowed for

    def place(self, bottom: float, top: float, whole: float) -> None:
        """Between two heights of a figure `whole` inches high."""
        step = (self.width - self.left - self.right + _GAP) / self.across
        band = (top - bottom) / ceil(len(self.grid) / self.across)
        wide, high = step - _GAP, band - self.above - self.below
        for place, ax in enumerate(self.grid):
            x = self.left + place % self.across * step
            y = top - (place // self.across + 1) * band + self.below
            ax.set_position((x / self.width, y / whole, wide / self.width, high / whole))
            # Centred on its axes, unless it would then run off the figure.
            half = inches(ax.get_xlabel(), 10) / 2 + 0.1
            middle = min(max(x + wide / 2, half), self.width - half)
            ax.xaxis.set_label_coords((middle - x) / wide, -self.names / high)
            outside = self.left - _GAP - _lines(ax.get_ylabel()) * _LINE
            ax.yaxis.set_label_coords(-outside / wide, 0.5)


def _extent(axis: Axis) -> tuple[float, float]:
    """The width and height of the largest tick label."""
    texts = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
    size = float(axis.get_major_ticks(1)[0].label1.get_fontsize())
    widest = max((inches(text, size) for text in texts), default=0)
    return widest * 1.04, max(map(_lines, texts), default=0) * size / 58


def _lines(text: str) -> int:
    return text.count("\n") + 1 if text else 0


def give_fonts(drawing: Artist) -> None:
    """For letters that matplotlib's own font lacks, add an installed font that has them."""
    for text in drawing.findobj(Text):
        beyond = {letter for letter in text.get_text() if ord(letter) > 0x52F}  # past Cyrillic
        if more := sorted({name for letter in beyond if (name := _font_with(letter))}):
            text.set_fontfamily([*text.get_fontfamily(), *more])


@cache
def _font_with(letter: str) -> str | None:
    def has(file: str) -> bool:
        try:
            return bool(font_manager.get_font(file).get_char_index(ord(letter)))
        except (OSError, RuntimeError):  # matplotlib's list of fonts can be out of date
            return False

    if has(font_manager.findfont("DejaVu Sans")):
        return None
    fonts = sorted(
        font_manager.fontManager.ttflist,
        key=lambda f: ("Sans" not in f.name, "Mono" in f.name, f.name),
    )
    return next((f.name for f in fonts if "Last Resort" not in f.name and has(f.fname)), None)
