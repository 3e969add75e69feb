"""What surrounds every plot: its question, legend and footnotes."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from math import ceil, inf
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from sim.errors import Problem, SimError
from sim.plots._cells import Cells
from sim.plots._fitting import Margins, give_fonts
from sim.plots._looks import style
from sim.plots._words import inches, wrapped

INK, GREY, FAINT = "#1d2329", "#59626b", "#e3e6e9"
_MARGIN = 0.12
Key = tuple[Artist, str]


class Paper(NamedTuple):
    """The inches that a plot has."""

    width: float
    tallest: float  # of its axes


ARTICLE, PHONE = Paper(8.0, inf), Paper(4.2, 10.5)
_PAPER = ContextVar("paper", default=ARTICLE)
paper = _PAPER.get


@contextmanager
def drawn_for(size: Paper) -> Iterator[None]:
    token = _PAPER.set(size)
    try:
        yield
    finally:
        _PAPER.reset(token)


class NotebookFigure(Figure):
    """A figure that pyplot knows nothing of, and that a notebook shows all the same."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def variant_key(cells: Cells, variant: str, text: str = "", **changes: Any) -> Key:
    return Line2D([], [], markersize=5, **style(cells, variant) | changes), text or variant


def plain_axes(ax: Axes, grid: str = "y") -> Axes:
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelsize=9)
    ax.set_axisbelow(True)
    ax.locator_params(nbins=6, steps=[1, 2, 5, 10])  # each tick is five artists
    ax.grid(axis="x" if grid == "x" else "y", color=FAINT, linewidth=0.8)
    return ax


class Canvas:
    """A new figure with `height` inches for its axes, or the caller's own axes."""

    def __init__(self, ax: Axes | None, height: float, width: float = 0) -> None:
        if ax is not None and not isinstance(ax, Axes):
            raise SimError(Problem("must be one matplotlib Axes, such as axes[0].", "ax"))
        self.given, self.height, self.width = ax, height, width or paper().width
        self.grid: list[Axes] = []
        self.across = 1
        figure: Any = (
            NotebookFigure(figsize=(self.width, height), facecolor="white")
            if ax is None
            else ax.figure
        )
        self.figure: Figure = figure.figure  # the whole figure, if that was a subfigure

    def axes(self, grid: str = "y") -> Axes:
        return plain_axes(self.panels(1, 1)[0], grid)

    def sheet(self) -> Axes:
        """Bare axes that fill the paper, and count inches from the top left corner."""
        (ax,) = self.panels(1, 1)
        ax.set_axis_off()
        ax.set(xticks=[], yticks=[], xlim=(0, self.width), ylim=(self.height, 0))
        return ax

    def panels(self, count: int, across: int) -> list[Axes]:
        down = ceil(count / across)
        if self.given is None:
            self.grid = [self.figure.add_subplot(down, across, n + 1) for n in range(count)]
            for ax in self.grid:  # a title with no place of its own has every tick label measured
                ax.set_title("", y=1)
            self.across = across
            return self.grid
        if count == 1:
            return [self.given]
        self.given.set_axis_off()
        wide, high = 1 / across, 1 / down
        return [
            self.given.inset_axes(
                (n % across * wide, 1 - (n // across + 1) * high, wide * 0.95, high * 0.84)
            )
            for n in range(count)
        ]

    def finish(
        self, question: str, scope: str, notes: Sequence[str], keys: Sequence[Key] = ()
    ) -> Figure:
        footnote = " ".join(filter(None, notes))
        if self.given is not None:
            self._around_axes(self.given, question, f"{scope} {footnote}", keys)
            give_fonts(self.given)
            return self.figure
        # A plot too wide for its paper scrolls, and its words stay where they can be read.
        page = min(self.width, paper().width) if paper().tallest < inf else self.width
        room = page * 0.96 - 2 * _MARGIN  # hinting widens text at low resolutions
        title, subtitle = wrapped(question, room * 0.88, 12, 4), wrapped(scope, room, 9, 6)
        footnote = wrapped(footnote, room, 8, 12)
        names = [wrapped(text, room - 0.7, 9, 3) for _, text in keys]
        across = max(
            int((page - 0.2) / (max((inches(name, 9) for name in names), default=0) + 0.62)),
            1,
        )
        rows = ceil(len(names) / across)
        legend = (rows * 0.2 + 0.15 * sum(name.count("\n") for name in names) + 0.08) if keys else 0
        below_title = _MARGIN + _height(title, 12)
        below_subtitle = below_title + (_height(subtitle, 9) if subtitle else 0)
        top, bottom = below_subtitle + legend, _height(footnote, 8) + _MARGIN / 2
        margins = Margins(self.grid, self.across, self.width)
        whole = top + self.height + margins.extra + bottom
        figure, left = self.figure, _MARGIN / self.width
        figure.set_size_inches(self.width, whole)
        margins.place(bottom, whole - top, whole)
        text: dict[str, Any] = {"va": "top", "parse_math": False, "linespacing": 1.25}
        figure.suptitle(
            title,
            x=left,
            y=1 - _MARGIN / whole,
            ha="left",
            size=12,
            weight="bold",
            color=INK,
            **text,
        )
        figure.text(left, 1 - below_title / whole, subtitle, size=9, color=GREY, **text)
        figure.text(left, (bottom - 0.04) / whole, footnote, size=8, color=GREY, **text)
        if keys:
            box = figure.legend(
                [handle for handle, _ in keys],
                ["?"] * len(keys),
                loc="upper left",
                bbox_to_anchor=(left, 1 - below_subtitle / whole),
                ncols=ceil(len(names) / rows),
                frameon=False,
                fontsize=9,
                borderaxespad=0,
                borderpad=0.1,
                columnspacing=1.4,
                handlelength=2.6,
            )
            _name(box, names)
        give_fonts(figure)
        return figure

    def _around_axes(self, ax: Axes, question: str, small: str, keys: Sequence[Key]) -> None:
        room = max(ax.bbox.width / self.figure.dpi, 1.5)
        pad = 20 if ax.child_axes and not ax.axison else 6
        ax.set_title(
            wrapped(question, room * 0.9, 11), loc="left", size=11, pad=pad, parse_math=False
        )
        lowest: Any = ax.child_axes[-1] if ax.child_axes else ax.xaxis
        beneath = lowest.get_tightbbox if ax.axison or ax.child_axes else "axes fraction"
        ax.annotate(
            wrapped(small, room * 0.9, 7.5, 12),
            (0, 0),
            (0, -6),
            xycoords=("axes fraction", beneath),
            textcoords="offset points",
            va="top",
            size=7.5,
            color=GREY,
            parse_math=False,
            annotation_clip=False,
        )
        if keys:
            box = ax.legend([handle for handle, _ in keys], ["?"] * len(keys), fontsize=8)
            _name(box, [wrapped(text, room * 0.7, 8, 2) for _, text in keys])


def _name(legend: Legend, names: Sequence[str]) -> None:
    # Given to legend() itself, a name that starts with "_" would vanish.
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)


def _height(text: str, points: float) -> float:
    return (text.count("\n") + 1) * points * 1.28 / 72 + 0.07
