"""The sizes, colours and numbers of a heat map's tiles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil, isinf
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import LogNorm, Normalize
from matplotlib.font_manager import FontProperties
from matplotlib.markers import TICKDOWN
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from sim.engine.tally import Array
from sim.plots._canvas import GREY, INK, paper
from sim.plots._marks import column_names, log_ticks, tick_text, wants_log
from sim.plots._words import inches, wrapped
from sim.stats.display import is_share

_SIZE, _NUMBER_SIZE = 8, 7.5  # points, for names and on tiles
_BARE_TILE = 0.135  # the least width in inches
_MOST_NUMBERS = 1200
_BAR_HEIGHT, _GAP = 0.7, 0.08


def most_rows(names: Sequence[Any], limit: int) -> int:
    """How many of these rows the paper has room for."""
    return int(min(limit, (paper().tallest - 2.5) / max(_row_height(_row_names(names)), 0.22)))


def _row_names(names: Sequence[Any]) -> list[str]:
    room = min(paper().width * 0.36, 2.3)
    return [wrapped(name, room, _SIZE, 2 if len(names) <= 40 or room < 2 else 1) for name in names]


def _row_height(texts: Sequence[str]) -> float:
    return 0.02 + 0.13 * max(text.count("\n") + 1 for text in texts)


class Panels:
    """Where panels go for their names not to overlap, in inches from the top left corner.

    They share one Axes, since an Axes with ticks costs several times as much as its tiles.
    """

    def __init__(
        self,
        down: Sequence[Any],
        across: Sequence[Any],
        titles: Sequence[str],
        tile: float,
        beside: Sequence[str] = (),
    ) -> None:
        """`tile` is the width that a number needs, and `beside` has a figure for each row."""
        self.rows, self.beside = _row_names(down), beside
        self.left, right = (
            max((inches(text, _SIZE) * 1.04 for text in texts), default=0) + 0.14
            for texts in (self.rows, beside)
        )
        edges, count = self.left + right - _GAP, len(titles)
        few = len(down) * len(across) * count <= _MOST_NUMBERS
        self.numbered = few and len(across) * tile <= paper().width - edges
        least = len(across) * (tile if self.numbered else _BARE_TILE)
        self.row = max(_row_height(self.rows), 0.22 * self.numbered)
        fit = (paper().width - edges) // max(least + _GAP, paper().width / 5, 1.3)
        # Panels that would stand too tall go abreast instead, though the plot must then scroll.
        for most in range(int(np.clip(fit, 1, count)), count + 1):
            bands = ceil(count / most)
            self.abreast = ceil(count / bands)
            self.width = max(paper().width, edges + self.abreast * (max(least, 1.2) + _GAP))
            self.each = (self.width - edges) / self.abreast - _GAP
            self.columns, self.turned, below = column_names(across, self.each / len(across), _SIZE)
            self.titles = [wrapped(title, self.each * 0.88, 9, 4) for title in titles]
            self.heading = 0.17 * max(title.count("\n") + bool(title) for title in self.titles)
            self.band = self.heading + len(down) * self.row + below + 0.25
            self.height = _BAR_HEIGHT + bands * self.band
            if self.height <= paper().tallest + 1:
                break

    def draw(self, ax: Axes, shading: Shading, tiles: Sequence[tuple[Array, Array]]) -> None:
        """Each panel's values, and which of them the round limit cuts short."""
        for place, (values, flagged) in enumerate(tiles):
            left = self.left + place % self.abreast * (self.each + _GAP)
            top = _BAR_HEIGHT + place // self.abreast * self.band + self.heading
            right, bottom = left + self.each, top + len(self.rows) * self.row
            x = left + (np.arange(len(self.columns)) + 0.5) * self.each / len(self.columns)
            y = top + (np.arange(len(self.rows)) + 0.5) * self.row
            inks = shading.paint(ax, values, (left, right, bottom, top))
            if self.numbered:
                stars = np.where(flagged, "*", "")
                numbers: Any = [
                    (x[at[1]], y[at[0]], shading.short(value) + stars[at], inks[at])
                    for at, value in np.ndenumerate(values)
                    if not np.isnan(value)
                ]
                ax.add_artist(TileNumbers(numbers))
            for ink in () if self.numbered else set(inks[flagged]):
                down, across = (flagged & (inks == ink)).nonzero()
                ax.plot(x[across], y[down], ".", markersize=3, color=ink)
            title = self.titles[place]
            _write(ax, [(left + right) / 2], top - 0.04, [title], 9, va="bottom", weight="bold")
            turn: Any = {"rotation": 90, "multialignment": "right"} if self.turned else {}
            _write(ax, x, bottom + 0.06, self.columns, va="top", **turn)
            if not place % self.abreast:
                _write(ax, left - 0.06, y, self.rows, ha="right")
            _write(ax, right + 0.06, y, self.beside, ha="left")


def _write(ax: Axes, x: Any, y: Any, texts: Sequence[str], size: float = _SIZE, **how: Any) -> None:
    look: Any = {"ha": "center", "va": "center_baseline", "size": size, "parse_math": False} | how
    for (across, down), text in zip(np.broadcast(x, y), texts, strict=False):
        ax.add_artist(Text(across, down, text, clip_on=False, **look))


class TileNumbers(Artist):
    """A panel's numbers. A Text for each is several times slower."""

    zorder = 3

    def __init__(self, numbers: list[tuple[float, float, str, str]]) -> None:
        """Each is its place, text and colour."""
        super().__init__()
        self.numbers = numbers

    def draw(self, renderer: RendererBase) -> None:
        point, pen = np.asarray(renderer.points_to_pixels(1)).item(), renderer.new_gc()
        places = self.get_transform().transform(np.reshape([n[:2] for n in self.numbers], (-1, 2)))
        places[:, 1] -= 0.36 * _NUMBER_SIZE * point
        if renderer.flipy():
            places[:, 1] = renderer.get_canvas_width_height()[1] - places[:, 1]
        font = FontProperties(size=_NUMBER_SIZE)
        for (x, y), (_, _, text, ink) in zip(places.tolist(), self.numbers, strict=True):
            pen.set_foreground(ink)
            renderer.draw_text(pen, x - sum(map(_width, text)) * point / 2, y, text, font, 0)
        pen.restore()


@cache
def _width(letter: str) -> float:
    font = FontProperties(family="DejaVu Sans", size=_NUMBER_SIZE)
    return text_to_path.get_text_width_height_descent(letter, font, ismath=False)[0]


@dataclass
class Shading:
    stat: str
    norm: Normalize
    colours: str

    @classmethod
    def of(cls, stat: str, values: Array, neutral: float | None) -> Shading:
        finite = values[np.isfinite(values)]
        low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
        if stat in ("win_a", "win_b"):
            return cls(stat, Normalize(0, 1), "RdBu")
        if neutral == 0 and low < -0.05 * abs(high):  # harm must not look like a little good
            return cls(stat, Normalize(-max(-low, high), max(-low, high)), "RdBu")
        if wants_log(stat, values):
            return cls(stat, LogNorm(low, high), "YlGnBu")
        if high - low < 1e-9:
            low, high = min(low, 0), max(high, 1)
        return cls(stat, Normalize(low, high), "YlGnBu")

    def paint(self, ax: Axes, values: Array, edges: tuple[float, float, float, float]) -> Array:
        """Returns the ink that shows on each tile."""
        tiles = colormaps[self.colours](self.norm(np.ma.masked_invalid(values)))
        tiles[np.isnan(values)] = (0.8, 0.8, 0.8, 1)
        tiles[np.isinf(values)] = (0, 0, 0, 1)
        ax.imshow(tiles, aspect="auto", interpolation="none", origin="upper", extent=edges)
        return np.where(tiles[..., :3] @ (0.3, 0.59, 0.11) < 0.5, "white", INK)

    def tile_width(self, values: Array, flagged: bool = False) -> float:
        """The inches that the longest number needs."""
        texts = {self.short(value) + "*" * flagged for value in values[~np.isnan(values)].tolist()}
        return max([0.21, *(inches(text, _NUMBER_SIZE) + 0.01 for text in texts)])

    def short(self, value: float) -> str:
        if isinf(value):
            return "∞" if value > 0 else "-∞"
        if is_share(self.stat):
            if 1e-12 < value < 0.005 or 0.995 <= value < 1 - 1e-12:
                return "<1" if value < 0.5 else ">99"
            return f"{value * 100:z.0f}"
        return f"{value:z.{0 if abs(value) >= 9.95 else 2 if abs(value) < 0.995 else 1}f}"

    def key(self, ax: Axes, name: str) -> None:
        """The colour bar, at the top."""
        log, left, wide = isinstance(self.norm, LogNorm), 0.3, paper().width - 0.6
        shades = np.asarray(self.norm.inverse(np.linspace(0, 1, 128)[None]))
        self.paint(ax, shades, (left, left + wide, 0.37, 0.25))
        low, high = shades[0, [0, -1]]
        locator = log_ticks(low, high) if log else MaxNLocator(6, steps=[1, 2, 5, 10])
        ticks = np.asarray(locator.tick_values(low, high))
        ticks = ticks[(low - 1e-9 <= ticks) & (ticks <= high + 1e-9)]
        x = left + wide * np.asarray(self.norm(ticks))
        ax.plot(x, np.full(len(x), 0.37), marker=TICKDOWN, linestyle="", markersize=3, color=GREY)
        _write(ax, x, 0.45, [tick_text(self.stat, tick) for tick in ticks], va="top")
        name = wrapped(name + ", log scale" * log, paper().width - 0.4, 9, 2)
        _write(ax, [left + wide / 2], 0.2, [name], 9, va="bottom")
