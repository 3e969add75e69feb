"""Measured ratings against printed ones."""

from __future__ import annotations

from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from sim.engine.tally import Array
from sim.errors import SimError
from sim.plots._canvas import GREY, INK, Canvas, paper
from sim.plots._looks import look_at
from sim.plots._words import inches, wrapped

_TICKS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 3, 5, 10, 20, 30)
_NAMED, _HEIGHT = 10, 5.6
_WAYS = np.array([(-1, 0), (1, 0), (-1, 1), (-1, -1), (1, 1)])  # to a name, from above the line


def ratings(found: pd.DataFrame, *, ax: Axes | None = None) -> Figure:
    """The table of `sim.rate`: each creature's measured rating against its printed one."""
    rows, variants = found[found["printed"].notna()], list(dict.fromkeys(found["variant"]))
    if rows.empty:
        raise SimError("no fighter has a printed rating to plot. Give them the key challenge.")
    least = _TICKS[0]
    # One that is off the scale is drawn at its bound.
    drawn = rows["rating"]
    drawn = drawn.mask(drawn == np.inf, rows["rating_low"]).mask(drawn == 0, rows["rating_high"])
    across = rows["printed"].clip(lower=least)
    spread = 1.07 ** (rows["variant"].map(variants.index) - (len(variants) - 1) / 2)
    rows = rows.assign(x=across * spread, y=drawn)
    canvas = Canvas(ax, _HEIGHT)
    panel, keys = canvas.axes(), []
    ends = min(rows["x"].min(), drawn.min()) / 1.4, max(rows["x"].max(), drawn.max()) * 1.8
    panel.plot(ends, ends, color=GREY, linewidth=0.9)
    for place, variant in enumerate(variants):
        own, look = rows[rows["variant"] == variant], look_at(place)
        look["linestyle"] = ""
        off = own["rating"].isin((0, np.inf))
        on = own[~off]
        tops = on["rating_high"].clip(upper=ends[1])
        panel.vlines(
            on["x"], on["rating_low"].clip(lower=ends[0]), tops, color=look["color"], linewidth=0.8
        )
        panel.plot(on["x"], on["y"], markersize=3.5, alpha=0.7, **look)
        panel.plot(own["x"][off], own["y"][off], markersize=4.5, markerfacecolor="none", **look)
        keys.append((Line2D([], [], markersize=5, **look), variant))
    panel.set(xscale="log", yscale="log")
    ticks = [tick for tick in _TICKS if ends[0] <= tick <= ends[1]]
    names = [str(Fraction(tick)) for tick in ticks]
    panel.set_xticks(ticks, ["0" if name == "1/16" else name for name in names])
    panel.set_yticks(ticks, names)
    panel.set(xlim=ends, ylim=ends)
    panel.xaxis.set_minor_locator(NullLocator())
    panel.yaxis.set_minor_locator(NullLocator())
    panel.set_xlabel("printed rating", size=9.5)
    panel.set_ylabel("measured rating (the party's level)", size=9.5)
    _name_the_furthest(panel, rows, ends)
    unprinted = found["fighter"][found["printed"].isna()].nunique()
    notes = [
        "Above the line, a creature is deadlier than printed. Bars are 95% intervals.",
        f"Named: those that “{variants[-1]}” moves most, and any far below the scale."
        * bool(variants[1:]),
        "Hollow marks are off the scale, and drawn at its end."
        * bool(rows["rating"].isin((0, np.inf)).any()),
        f"{unprinted} with no printed rating are left out." * bool(unprinted),
        "Some fight with weapons only." * ("weapons_only" in found),
    ]
    scope = f"{rows['fighter'].nunique():,} creatures, each against the standard party"
    return canvas.finish(
        "How strong is each creature really?", scope, notes, keys * (len(keys) > 1)
    )


def _name_the_furthest(panel: Axes, rows: pd.DataFrame, ends: tuple[float, float]) -> None:
    """From the line, or under a variant from where they were. Each goes to the nearest room."""
    size = np.array([paper().width - 1, _HEIGHT - 0.6])  # about that of the panel, in inches

    def placed(x: Any, y: Any) -> Array:
        return np.log(np.c_[x, y] / ends[0]) / np.log(ends[1] / ends[0]) * size

    # What is taken is kept as boxes: the lower left corner of each, and the upper right.
    bars = rows[["rating_low", "y", "rating_high"]].clip(*ends)
    starts, stops = placed(rows["x"], bars.min(axis=1)), placed(rows["x"], bars.max(axis=1))
    rows = rows[(rows["variant"] == rows["variant"].iloc[-1]) & (rows["rating"] < np.inf)]
    was = (rows["rating"] - rows["change"]).fillna(rows["printed"])
    far = np.abs(np.log((rows["y"] + 1) / (was + 1)))
    for row in rows.assign(far=far).nlargest(_NAMED, "far").to_dict("records"):
        name, out = wrapped(row["fighter"], 2, 8, 1), 1 if row["y"] > row["x"] else -1
        half = np.array([inches(name, 8) / 2, 0.05])
        for reach, way in product((0.09, 0.2, 0.35, 0.55), out * _WAYS):
            middle = placed(row["x"], row["y"]) + reach * way + half * (way[0], 0)
            start, stop = middle - half, middle + half
            clear = not ((start - 0.05 < stops) & (stop + 0.05 > starts)).all(axis=1).any()
            if clear and (start > 0).all() and (stop < size).all():
                starts, stops = np.r_[starts, start], np.r_[stops, stop]
                line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "shrinkA": 0}
                panel.annotate(
                    name,
                    (row["x"], row["y"]),
                    72 * reach * way,
                    textcoords="offset points",
                    arrowprops=line | {"relpos": (int(way[0] < 0), 0.5)},
                    ha="left" if way[0] > 0 else "right",
                    va="center",
                    size=8,
                    color=INK,
                    parse_math=False,
                )
                break
