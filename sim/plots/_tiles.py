"""The sizes, colours and numbers of a heat map's tiles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, isinf
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize

from sim.engine.tally import Array
from sim.plots._canvas import INK, WIDTH, Canvas
from sim.plots._marks import column_names, name_columns, number_axis, wants_log
from sim.plots._words import inches, wrapped
from sim.stats.display import is_share

_SIZE = 8  # points, for names
_NUMBERED_TILE, _BARE_TILE = 0.29, 0.135  # the least width in inches
_MOST_NUMBERS = 1200


class Layout:
    """How many panels fit abreast, and how large each must be for its names not to overlap."""

    def __init__(
        self, down: Sequence[Any], across: Sequence[Any], panels: int, width: float = WIDTH
    ) -> None:
        self.rows = [wrapped(name, 2.3, _SIZE, 2 if len(down) <= 40 else 1) for name in down]
        left = max(inches(name, _SIZE) for name in self.rows) + 0.4
        room = width - left
        few = len(down) * len(across) * panels <= _MOST_NUMBERS
        self.numbered = few and len(across) * _NUMBERED_TILE <= room
        least = len(across) * (_NUMBERED_TILE if self.numbered else _BARE_TILE)
        fit = int(np.clip(room // max(least + 0.08, 1.6), 1, panels))
        self.abreast = ceil(panels / ceil(panels / fit))
        self.width = max(width, left + least)
        self.panel_width = (self.width - left) / self.abreast - 0.08
        self.columns, self.turned, below = column_names(
            across, self.panel_width / len(across), _SIZE
        )
        lines = max(name.count("\n") + 1 for name in self.rows)
        self.height = len(down) * max(0.02 + 0.13 * lines, 0.24 * self.numbered) + below + 0.1

    def name(self, panel: Axes, rows: bool) -> None:
        name_columns(panel, self.columns, self.turned, _SIZE)
        names = self.rows if rows else []
        panel.set_yticks(range(len(names)), names, size=_SIZE, parse_math=False)
        panel.tick_params(length=0)
        panel.spines[:].set_visible(False)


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
        for down, across in np.argwhere(~np.isnan(values)):
            text = self._short(values[down, across]) + "*" * int(flagged[down, across])
            panel.text(
                across,
                down,
                text,
                ha="center",
                va="center",
                size=7.5,
                color=inks[down, across],
                in_layout=False,
            )

    def _short(self, value: float) -> str:
        if isinf(value):
            return "∞" if value > 0 else "-∞"
        if is_share(self.stat):
            if 1e-12 < value < 0.005 or 0.995 <= value < 1 - 1e-12:
                return "<1" if value < 0.5 else ">99"
            return f"{value * 100:z.0f}"
        return f"{value:z.{0 if abs(value) >= 9.95 else 2 if abs(value) < 0.995 else 1}f}"

    def key(self, canvas: Canvas, panels: Sequence[Axes], name: str) -> None:
        shades = ScalarMappable(self.norm, self.colours)
        if canvas.given is None:
            bar = canvas.figure.colorbar(
                shades,
                ax=panels,
                location="top",
                shrink=0.8,
                aspect=45,
                pad=0.16 / canvas.height,
                fraction=0.2 / canvas.height,
            )
        else:
            bar = canvas.figure.colorbar(shades, ax=canvas.given, pad=0.04)
        log = isinstance(self.norm, LogNorm)
        number_axis(bar.ax.xaxis if canvas.given is None else bar.ax.yaxis, self.stat, log)
        room = 6 if canvas.given is None else canvas.given.bbox.height / canvas.figure.dpi
        bar.set_label(
            wrapped(name + ", log scale" * log, max(room, 2), 9), size=9, parse_math=False
        )
        bar.ax.tick_params(labelsize=8)
        bar.ax.spines[:].set_visible(False)
