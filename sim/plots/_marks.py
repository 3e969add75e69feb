"""Estimates as dots with intervals, and the axes that they stand on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.ticker import LogLocator, NullLocator

from sim.engine.tally import Array
from sim.plots._canvas import GREY, INK, PHONE, paper
from sim.plots._cells import Cells, limit_note
from sim.plots._words import inches, wrapped
from sim.stats.display import is_cut_short, is_share

BARS = "Bars are 95% intervals, often smaller than the marks."
_WIDE_RANGE = 12  # from this ratio of largest to smallest, a linear axis hides the small ones


def wants_log(stat: str, values: Array) -> bool:
    finite = values[np.isfinite(values)]
    ratio = stat.startswith("rounds_") or stat in ("endurance", "toughness")
    return bool(ratio and len(finite) and finite.max() > _WIDE_RANGE * finite.min() > 0)


def tick_text(stat: str, value: float, signed: bool = False) -> str:
    points = signed or "gain" in stat
    times, unit = (100, "" if points else "%") if is_share(stat) else (1, "")
    return f"{'+' * bool(points and value > 1e-12)}{round(value * times, 9):z,g}{unit}"


def log_ticks(low: float, high: float) -> LogLocator:
    """For an axis across the paper."""
    times = high / low if paper() == PHONE and low > 0 else 1
    return LogLocator(
        subs=(1, 2, 5) if times < 60 else (1, 3) if times < 300 else (1,), numticks=12
    )


def number_axis(axis: Axis, stat: str, log: bool = False, signed: bool = False) -> None:
    if log:
        ends = axis.get_view_interval() if isinstance(axis, XAxis) else (1, 1)
        axis.set_major_locator(log_ticks(*ends))
        axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(lambda value, _: tick_text(stat, value, signed))


class Scale:
    """The axis of a statistic, with a place past its end for infinite values."""

    def __init__(
        self, ax: Axes, cells: Cells, frame: pd.DataFrame, stat: str, upright: bool
    ) -> None:
        self.ax, self.cells, self.stat, self.upright = ax, cells, stat, upright
        self.values = frame[stat].to_numpy(float)
        self.signed = cells.table == "differences"
        self.log = not self.signed and wants_log(stat, self.values)
        spans = frame.filter([stat, f"{stat}_low", f"{stat}_high"]).to_numpy(float)
        finite = spans[np.isfinite(spans)]
        low, high = self.span = finite.min(initial=0), finite.max(initial=1)
        self.ends = (
            low - 0.2 * (high - low),
            high * 1.8 if self.log else high + 0.2 * (high - low),
        )
        self.notes = []
        if is_cut_short(frame, stat).any():
            self.notes.append(f"Hollow marks: {limit_note(cells, stat)}")
        if np.isposinf(self.values).any():
            self.notes.append("∞: in at least one set-up, no damage got through.")
        if np.isneginf(self.values).any():
            self.notes.append("-∞: in at least one set-up, only the armored fighter was hurt.")

    def dress(self, name: str, neutral: float | None) -> None:
        ax, axis = self.ax, self.ax.yaxis if self.upright else self.ax.xaxis
        if self.log:
            (ax.set_yscale if self.upright else ax.set_xscale)("log")
        number_axis(axis, self.stat, self.log, self.signed)
        axis.set_label_text(name + ", log scale" * self.log, size=9.5, color=INK, parse_math=False)
        if neutral is not None or not self.log:
            line = ax.axhline if self.upright else ax.axvline
            line(neutral or 0, color=GREY, linewidth=0 if neutral is None else 0.9, zorder=1)
        if np.isinf(self.values).any():
            self._mark_infinity(axis)
        elif not np.nan_to_num(self.values - (neutral or 0)).any():
            # Or matplotlib would magnify nothing until it looked like something.
            limits = (-0.02, 1) if neutral is None else (neutral - 0.1, neutral + 0.1)
            (ax.set_ylim if self.upright else ax.set_xlim)(limits)

    def draw(self, rows: pd.DataFrame, places: Array, look: dict[str, Any], joined: bool) -> None:
        stat, ax = self.stat, self.ax
        values = rows[stat].to_numpy(float)
        infinite = np.isinf(values)
        drawn = np.where(infinite, np.where(values > 0, self.ends[1], self.ends[0]), values)

        def at(place: Any, value: Any) -> Any:
            return (place, value) if self.upright else (value, place)

        colour = look["color"]
        if joined:
            line = at(places, np.where(infinite, np.nan, values))
            ax.plot(*line, color=colour, linestyle=look["linestyle"], linewidth=1.5)
        if f"{stat}_low" in rows:
            low, high = (rows[f"{stat}_{end}"].to_numpy(float) for end in ("low", "high"))
            known = np.isfinite(low) & np.isfinite(high) & (high > low)
            bars = ax.vlines if self.upright else ax.hlines
            bars(places[known], low[known], high[known], color=colour, linewidth=1.4)
        hollow = is_cut_short(rows, stat)
        faded = rows[f"{stat}_noise"].to_numpy(bool) if f"{stat}_noise" in rows else hollow & False
        for is_hollow in (False, True):
            for is_faded in (False, True):
                if (own := (hollow == is_hollow) & (faded == is_faded)).any():
                    ax.plot(
                        *at(places[own], drawn[own]),
                        linestyle="none",
                        marker=look["marker"],
                        markersize=6 if len(rows) <= 30 or not joined else 3.5,
                        color=colour,
                        markerfacecolor="white" if is_hollow else colour,
                        alpha=0.4 if is_faded else 1,
                    )

    def _mark_infinity(self, axis: Axis) -> None:
        """The numbers stop where the finite values do, and one more tick says ∞."""
        self.ax.autoscale_view()
        low, high = self.span
        ticks = [t for t in axis.get_majorticklocs() if min(low, 0) <= t <= high]
        ticks = [t for t in ticks if t >= min(axis.get_view_interval())]
        names = axis.get_major_formatter().format_ticks(ticks)
        for end, infinity, name in zip(self.ends, (-np.inf, np.inf), ("-∞", "∞"), strict=True):
            if infinity in self.values:
                ticks.append(end)
                names.append(name)
        axis.set_ticks(ticks, names)


def row_names(names: Sequence[Any], each: float = 0) -> tuple[list[str], float]:
    """Labels for rows, and the inches of height that each needs, unless `each` is given."""
    lines = int((each - 0.07) / 0.15) if each else 4 if len(names) <= 16 else 3
    long = any(inches(str(name), 9) > 2 for name in names)
    room = min(paper().width * (0.38 if long else 0.33), 2.6)
    texts = [wrapped(name, room, 9, max(lines, 1)) for name in names]
    return texts, 0.08 + 0.15 * max(text.count("\n") + 1 for text in texts)


def name_rows(ax: Axes, texts: Sequence[str]) -> None:
    ax.set_yticks(range(len(texts)), texts, parse_math=False)
    ax.set_ylim(len(texts) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def write_beside(ax: Axes, texts: Sequence[str]) -> None:
    """A figure at the end of each row."""
    for place, text in enumerate(texts):
        ax.annotate(
            text,
            (1, place),
            (6, 0),
            xycoords=("axes fraction", "data"),
            textcoords="offset points",
            va="center",
            size=9,
            color=INK,
            parse_math=False,
        )


def column_names(
    names: Sequence[Any], each: float, size: float = 9
) -> tuple[list[str], bool, float]:
    """Labels for columns `each` inches wide, whether they must be turned, and the height taken."""
    words = [word for name in names for word in wrapped(name, 99, size).split()]
    flat = [wrapped(name, each - 0.1, size) for name in names]
    lines = max(text.count("\n") + 1 for text in flat)
    if lines <= 4 and all(inches(word, size) <= each - 0.1 for word in words):
        return flat, False, lines * size / 58
    room = max(min(int(each / (size / 56)), 3), 1)
    texts = [wrapped(name, 2.2 if room == 1 else 1.5, size, room) for name in names]
    return texts, True, max(inches(text, size) for text in texts)


def name_columns(ax: Axes, texts: Sequence[str], turned: bool) -> None:
    how: dict[str, Any] = {"rotation": 90, "multialignment": "right"} if turned else {}
    ax.set_xticks(range(len(texts)), texts, parse_math=False, size=9, **how)
    ax.set_xlim(-0.5, len(texts) - 0.5)
