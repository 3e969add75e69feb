"""How long fights last."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sim.plots._canvas import PHONE, Canvas, paper, variant_key
from sim.plots._cells import Cells, Where
from sim.plots._looks import style
from sim.plots._marks import Scale, name_rows, number_axis, row_names, write_beside
from sim.results.results import Results
from sim.stats.display import figure, number
from sim.stats.measures import MANY_STALEMATES

_LINEAR_ROUNDS = 50


def survival(results: Results, *, where: Where = None, ax: Axes | None = None) -> Figure:
    """The share of duels still going after each round, by variant."""
    cells = Cells(results, "survival", where)
    curves = cells.mean(["variant"], "going")
    limit = cells.facts["max_rounds"]
    busy = curves.loc[curves["going"] >= MANY_STALEMATES, "round"].to_numpy()
    last = min(int(busy.max(initial=0)) + 1, limit)
    log = last > _LINEAR_ROUNDS
    canvas = Canvas(ax, 3.6)
    ax, keys = canvas.axes(), []
    for variant in cells.values("variant"):
        own = curves[(curves["variant"] == variant) & (curves["round"] <= last)]
        rounds, going, low, high = (
            np.r_[start, own[name]][int(log) :]
            for name, start in (("round", 0), ("going", 1), ("going_low", 1), ("going_high", 1))
        )
        look = style(cells, variant)
        ax.fill_between(rounds, low, high, color=look["color"], alpha=0.2, linewidth=0)
        marked = np.unique(np.geomspace(1, len(rounds), 14).round().astype(int) - 1).tolist()
        ax.plot(
            rounds, going, markersize=4, markevery=marked if log else None, linewidth=1.5, **look
        )
        stuck = last == limit and going[-1] >= MANY_STALEMATES
        tail = f" ({number('stalemate', going[-1])} stalemates)" * bool(stuck)
        if tail or cells.facts["variants"][1:]:
            keys.append(variant_key(cells, variant, f"{variant}{tail}"))
    if log:
        ax.set_xscale("log")
    else:
        ax.locator_params("x", integer=True)
    number_axis(ax.xaxis, "round", log)
    number_axis(ax.yaxis, "going")
    ax.set(ylim=(-0.02, 1.02), xlabel="after round" + " (log scale)" * log)
    ax.set_ylabel("still going (% of fights)")
    notes = [cells.method("Bands are 95% intervals, often thinner than the lines.")]
    if last == limit:
        notes.append(f"A duel still going after round {limit:,} is a stalemate.")
    question = "How many fights are still going after each round?"
    return canvas.finish(question, cells.scope(["variant"]), notes + cells.footnotes(), keys)


def fight_length(results: Results, *, where: Where = None, ax: Axes | None = None) -> Figure:
    """Each variant's mean fight length, over the spread of its duels."""
    cells = Cells(results, "summary", where)
    means = cells.mean(["variant"], "rounds_mean")
    curves = Cells(results, "survival", where).mean(["variant"], "going")
    spreads = np.array([_spread(curves[curves["variant"] == name]) for name in means["variant"]])
    names, each = row_names(means["variant"].tolist())
    canvas = Canvas(ax, 0.7 + len(names) * max(each, 0.36))
    ax = canvas.axes("x")
    scale = Scale(ax, cells, means, "rounds_mean", upright=False)
    scale.log = bool(max(spreads.max(), means["rounds_mean"].max()) > 8 * spreads[:, 2].min())
    for place, variant in enumerate(means["variant"]):
        look = style(cells, variant)
        tenth, quarter, median, three_quarters, nine_tenths = spreads[place]
        for start, end, thick in ((tenth, nine_tenths, 5), (quarter, three_quarters, 15)):
            ax.hlines(place, start, end, color=look["color"], alpha=0.25, linewidth=thick)
        ax.plot(median, place, marker="|", markersize=15, markeredgewidth=2, color=look["color"])
        scale.draw(means.iloc[[place]], np.array([place]), look, joined=False)
    scale.dress("fight length (rounds)", None)
    name_rows(ax, names)
    word = "mean " * (paper() != PHONE)
    write_beside(ax, [word + figure(row, "rounds_mean") for row in means.to_dict("records")])
    notes = [
        "The mark and figure are the mean, and the upright line the median; the thick band holds "
        "the middle half of the fights, and the thin one the middle 80%.",
        cells.method("± is the 95% margin of the mean."),
        *(note.replace("marks", "marks and *") for note in scale.notes),
    ]
    scope = cells.scope(["variant"])
    return canvas.finish("How long do fights last?", scope, notes + cells.footnotes())


def _spread(curve: pd.DataFrame) -> list[int]:
    """The rounds by which 10%, 25%, 50%, 75% and 90% of the duels are over, or the last round."""
    over = 1 - curve["going"].to_numpy()
    shares = np.array([0.1, 0.25, 0.5, 0.75, 0.9]) - 1e-12
    return np.minimum(over.searchsorted(shares) + 1, len(over)).tolist()
