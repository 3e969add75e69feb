"""The sizes, colours and numbers of a heat map's tiles."""

from __future__ import annotations

from collections import defaultdict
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
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize, to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import Affine2D

from sim.engine.tally import Array
from sim.plots._canvas import BAR_HEIGHT, INK, Canvas, paper
from sim.plots._marks import column_names, name_columns, number_axis, wants_log
from sim.plots._words import inches, wrapped
from sim.stats.display import is_share

_SIZE, _NUMBER_SIZE = 8, 7.5  # points, for names and on tiles
_BARE_TILE = 0.135  # the least width in inches
_MOST_NUMBERS = 1200


def most_rows(names: Sequence[Any], limit: int) -> int:
    """How many of these rows the paper has room for."""
    return int(min(limit, (paper().tallest - 2.5) / max(_row_height(_row_names(names)), 0.22)))


def _row_names(names: Sequence[Any]) -> list[str]:
    room = min(paper().width * 0.36, 2.3)
    return [wrapped(name, room, _SIZE, 2 if len(names) <= 40 or room < 2 else 1) for name in names]


def _row_height(texts: Sequence[str]) -> float:
    return 0.02 + 0.13 * max(text.count("\n") + 1 for text in texts)


class Panels:
    """How many panels fit abreast, and how large each must be for its names not to overlap."""

    def __init__(
        self,
        down: Sequence[Any],
        across: Sequence[Any],
        titles: Sequence[str],
        tile: float,
        beside: float = 0,
    ) -> None:
        """In inches, `tile` is what a number needs, and `beside` is kept free at the right."""
        self.rows = _row_names(down)
        left = max(inches(name, _SIZE) for name in self.rows) + 0.25 + beside
        room, count = paper().width - left, len(titles)
        few = len(down) * len(across) * count <= _MOST_NUMBERS
        self.numbered = few and len(across) * tile <= room
        least = len(across) * (tile if self.numbered else _BARE_TILE)
        rows = len(down) * max(_row_height(self.rows), 0.22 * self.numbered)
        fit = int(np.clip(room // max(least + 0.08, paper().width / 5, 1.3), 1, count))
        # Panels that would stand too tall go abreast instead, though the plot must then scroll.
        for most in range(fit, count + 1):
            bands = ceil(count / most)
            self.abreast = ceil(count / bands)
            self.width = max(paper().width, left + self.abreast * (max(least, 1.2) + 0.08))
            each = (self.width - left) / self.abreast - 0.08
            self.columns, self.turned, below = column_names(across, each / len(across), _SIZE)
            self.titles = [wrapped(title, each * 0.88, 9, 4) for title in titles]
            heading = 0.17 * max(title.count("\n") + 1 for title in self.titles)
            self.height = bands * (rows + below + heading + 0.25) + BAR_HEIGHT
            if self.height <= paper().tallest + 1:
                break

    def name(self, panel: Axes, rows: bool) -> None:
        panel.tick_params(left=False, bottom=False)
        name_columns(panel, self.columns, self.turned, _SIZE)
        names = self.rows if rows else []
        panel.set_yticks(range(len(names)), names, size=_SIZE, parse_math=False)
        panel.spines[:].set_visible(False)


class TileNumbers(Artist):
    """A panel's numbers, stamped letter by letter. A Text for each is several times slower."""

    zorder = 3

    def __init__(self, numbers: list[tuple[int, int, str, str]]) -> None:
        """Each is its column, row, text and colour."""
        super().__init__()
        self.numbers = numbers

    def draw(self, renderer: RendererBase) -> None:
        point = np.asarray(renderer.points_to_pixels(1)).item()
        middles = self.get_transform().transform(
            np.reshape([one[:2] for one in self.numbers], (-1, 2))
        )
        stamps = defaultdict(list)
        for (x, y), (_, _, text, ink) in zip(middles.tolist(), self.numbers, strict=True):
            x -= sum(_letter(letter)[1] for letter in text) * point / 2
            for letter in text:
                stamps[letter, ink].append((x, y - 0.36 * _NUMBER_SIZE * point))
                x += _letter(letter)[1] * point
        pen = renderer.new_gc()
        pen.set_linewidth(0)
        pen.set_snap(False)
        for (letter, ink), places in stamps.items():
            shape, size = _letter(letter)[0], Affine2D().scale(point)
            renderer.draw_markers(pen, shape, size, Path(places), Affine2D(), to_rgba(ink))
        pen.restore()


@cache
def _letter(letter: str) -> tuple[Path, float]:
    """Its outline, and its width in points."""
    font = FontProperties(family="DejaVu Sans", size=_NUMBER_SIZE)
    width, _, _ = text_to_path.get_text_width_height_descent(letter, font, ismath=False)
    return TextPath((0, 0), letter, prop=font), max(width, 0.32 * _NUMBER_SIZE)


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

    @classmethod
    def around_even(cls) -> Shading:
        return cls("win_a", Normalize(0, 1), "RdBu")

    def paint(self, panel: Axes, values: Array, flagged: Array, numbered: bool) -> None:
        tiles = colormaps[self.colours](self.norm(np.ma.masked_invalid(values)))
        tiles[np.isnan(values)] = (0.8, 0.8, 0.8, 1)
        tiles[np.isinf(values)] = (0, 0, 0, 1)
        panel.imshow(tiles, aspect="auto", interpolation="none")
        inks = np.where(tiles[..., :3] @ (0.3, 0.59, 0.11) < 0.5, "white", INK)
        if not numbered:
            for ink in ("white", INK):
                down, across = (flagged & (inks == ink)).nonzero()
                panel.plot(across, down, ".", markersize=3, color=ink, scalex=False, scaley=False)
            return
        numbers = [
            (
                across,
                down,
                self._short(values[down, across]) + "*" * int(flagged[down, across]),
                str(inks[down, across]),
            )
            for down, across in np.argwhere(~np.isnan(values)).tolist()
        ]
        panel.add_artist(TileNumbers(numbers))

    def tile_width(self, values: Array, flagged: bool = False) -> float:
        """The inches that the longest number needs."""
        texts = {self._short(value) + "*" * flagged for value in values[~np.isnan(values)].tolist()}
        return max([0.21, *(inches(text, _NUMBER_SIZE) + 0.01 for text in texts)])

    def _short(self, value: float) -> str:
        if isinf(value):
            return "∞" if value > 0 else "-∞"
        if is_share(self.stat):
            if 1e-12 < value < 0.005 or 0.995 <= value < 1 - 1e-12:
                return "<1" if value < 0.5 else ">99"
            return f"{value * 100:z.0f}"
        return f"{value:z.{0 if abs(value) >= 9.95 else 2 if abs(value) < 0.995 else 1}f}"

    def key(self, canvas: Canvas, name: str) -> None:
        shades = ScalarMappable(self.norm, self.colours)
        if canvas.given is None:
            canvas.bar = canvas.figure.add_axes((0, 0, 1, 0.1))
            bar = canvas.figure.colorbar(shades, cax=canvas.bar, location="top")
        else:
            bar = canvas.figure.colorbar(shades, ax=canvas.given, pad=0.04)
        log = isinstance(self.norm, LogNorm)
        number_axis(bar.ax.xaxis if canvas.given is None else bar.ax.yaxis, self.stat, log)
        room = (
            paper().width - 0.4
            if canvas.given is None
            else canvas.given.bbox.height / canvas.figure.dpi
        )
        bar.set_label(
            wrapped(name + ", log scale" * log, max(room, 2), 9), size=9, parse_math=False
        )
        bar.ax.tick_params(labelsize=8)
        bar.ax.spines[:].set_visible(False)
