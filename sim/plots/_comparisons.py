"""One statistic for each variant: along a sweep, across armor, or against the baseline."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sim.errors import Problem, SimError
from sim.plots import _marks as marks
from sim.plots._canvas import FAINT, GREY, Canvas, paper, variant_key
from sim.plots._cells import Cells, Where
from sim.plots._looks import style
from sim.plots._words import plain
from sim.results.results import Results
from sim.stats.display import Stat, figure, is_share

_MOST_ROWS = 80
_COLUMNS_AN_INCH = 3.75
_FEW_CELLS = 8  # up to this many, differences are shown cell by cell


def along(
    results: Results,
    stat: str = "win_a",
    x: str | None = None,
    *,
    where: Where = None,
    ax: Axes | None = None,
) -> Figure:
    """A column of the summary or the armor table along a sweep, by variant.

    `x` is the numeric sweep key with the most points, unless it is given. A column of names, such
    as "a.weapon" or "b", gets a row for each; "matchup" gets one for each A and B.
    """
    cells = Cells.having(results, stat, where)
    if x is None:
        numeric = [key for key in cells.varying() if cells.numeric(key)]
        if not numeric:
            fix = 'these cells have no numeric sweep. Add one, such as "a.hp" = [10, 20, 30]'
            other = [f', or name a column, such as x="{key}"' for key in cells.varying()[:1]]
            raise SimError(Problem(f"{fix}{''.join(other)}.", "x", cells.facts["file"]))
        x = max(numeric, key=lambda key: len(cells.values(key)))
    keys = ["a", "b"] if x == "matchup" and x not in cells.varying() else [x]
    cells.require(keys[0], "x")
    words = cells.described(stat, *[x] * (x != "variant"))
    if cells.numeric(keys[0]):
        return _lines(cells, stat, words, x, None, ax)
    return _rows(cells, stat, words, keys * (x != "variant"), ax)


def armor_value(
    results: Results, stat: str = "endurance", *, where: Where = None, ax: Axes | None = None
) -> Figure:
    """A column of the armor table for each armor, from the lightest to the heaviest, by variant."""
    cells = Cells.having(results, stat, where, "armor")
    words, swept = cells.described(stat), cells.swept("armor")
    on_wearer = swept and (swept.startswith("both.") or cells.values("wearer") == [swept[0]])
    key = swept if swept and on_wearer else "armor"
    if key not in cells.keys or len(cells.values(key)) == 1:
        return _rows(cells, stat, words, [], ax)
    # A variant may change an armor's bonus; the order is that of the first.
    weights = [name for name in ("armor_bonus", "price_gp") if name in cells.frame]
    order = None  # rows then go by their value, so that the best are never the ones cut
    if weights and cells.frame[weights[0]].notna().any():
        order = cells.frame.drop_duplicates(key).sort_values(weights, kind="stable")[key].tolist()
    if key == swept and len(cells.values(key)) <= _COLUMNS_AN_INCH * paper().width:
        return _lines(cells, stat, words, key, order or cells.values(key), ax)
    return _rows(cells, stat, words, [key], ax, order)


def differences(
    results: Results,
    stat: str = "win_a",
    by: str | Sequence[str] | None = None,
    *,
    where: Where = None,
    ax: Axes | None = None,
) -> Figure:
    """Each variant's change from the baseline, with its interval.

    `by` names the columns that get a row for each value. By default a few cells get a row each,
    and many are averaged.
    """
    cells = Cells.having(results, stat, where, "differences")
    if by is None:
        few = len(cells.frame[cells.labels[1:]].drop_duplicates()) <= _FEW_CELLS
        by = cells.varying() if few else []
    keys = [key.strip() for key in (by.split(",") if isinstance(by, str) else by)]
    for key in keys:
        cells.require(key, "by")
    what = cells.described(stat).axis.partition(" (")[0]
    unit = "percentage points" if is_share(stat) else "rounds" if "round" in stat else "members"
    first = plain(cells.facts["variants"][0])
    question = cells.described(stat).question.removesuffix("?") + f", compared with “{first}”?"
    words = Stat("", question, f"change in {what} ({unit})", 0)
    return _rows(cells, stat, words, [key for key in keys if key != "variant"], ax)


def _lines(
    cells: Cells, stat: str, words: Stat, key: str, order: list[Any] | None, ax: Axes | None
) -> Figure:
    """A line for each variant, over numbers or over the names in `order`."""
    means = cells.mean(["variant", key], stat)
    variants = cells.values("variant")
    names, turned, below = marks.column_names(
        order or [""], (paper().width - 1) / len(order or [""])
    )
    canvas = Canvas(ax, 3.4 + below)
    ax = canvas.axes()
    scale = marks.Scale(ax, cells, means, stat, upright=True)
    for variant, shift in zip(variants, _shifts(len(variants), 0.3), strict=True):
        own = means[means["variant"] == variant]
        places = np.array([order.index(name) + shift for name in own[key]] if order else own[key])
        scale.draw(own.iloc[places.argsort()], np.sort(places), style(cells, variant), joined=True)
    scale.dress(words.axis, words.neutral)
    if order:
        marks.name_columns(ax, names, turned)
    else:
        ax.set_xlabel(cells.key_name(key), parse_math=False)
        ax.locator_params("x", integer=means[key].dtype.kind == "i")
    keys = [variant_key(cells, variant) for variant in variants if _are_several(cells)]
    return canvas.finish(words.question, cells.scope(["variant", key]), _notes(cells, scale), keys)


def _rows(
    cells: Cells,
    stat: str,
    words: Stat,
    by: list[str],
    ax: Axes | None,
    order: list[Any] | None = None,
) -> Figure:
    """A row for each value of `by` with a dot for each variant; with no `by`, a row a variant."""
    means = cells.mean(["variant", *by], stat)
    variants = cells.values("variant")
    spots = pd.Series(list(zip(*(means[key] for key in by or ["variant"]), strict=True)))
    rows = [(name,) for name in order] if order else spots.unique().tolist()
    if by and not order and not all(map(cells.numeric, by)):
        overall = means[stat].groupby(pd.factorize(spots)[0]).mean()
        rows = [rows[place] for place in overall.sort_values(ascending=False, kind="stable").index]
    notes = []
    shared = bool(by) and len(variants) > 1
    each = marks.row_names([_row_name(cells, by, row) for row in rows])[1]
    each = max(
        each,
        0.32 if len(rows) <= 16 else 0,
        min(0.1 + 0.075 * len(variants), 12 / len(rows)) * shared,
    )
    most = int(min(_MOST_ROWS, (paper().tallest - 0.7) / each))
    if cut := len(rows) > most:
        notes.append(f"Only the first and last {most // 2} of {len(rows):,} rows are drawn.")
        rows = rows[: most // 2] + rows[-(most // 2) :]
    places = spots.map({row: place for place, row in enumerate(rows)}.get).to_numpy(float)
    means, places = means[~np.isnan(places)], places[~np.isnan(places)]
    names, _ = marks.row_names([_row_name(cells, by, row) for row in rows], each)
    canvas = Canvas(ax, 0.7 + len(rows) * each)
    ax = canvas.axes("x")
    scale = marks.Scale(ax, cells, means, stat, upright=False)
    for variant, shift in zip(variants, _shifts(len(variants), 0.75 * shared), strict=True):
        own = (means["variant"] == variant).to_numpy()
        scale.draw(means[own], places[own] + shift, style(cells, variant), joined=False)
    scale.dress(words.axis, words.neutral)
    marks.name_rows(ax, names)
    if cut:
        ax.axhline(most // 2 - 0.5, color=GREY, linestyle=":", linewidth=1)
    if shared:
        for place in range(0, len(rows), 2):
            ax.axhspan(place - 0.5, place + 0.5, color=FAINT, alpha=0.4, linewidth=0, zorder=0)
    else:
        records = means.iloc[places.argsort()].to_dict("records")
        signed = scale.signed or "gain" in stat
        texts = [figure(row, stat, signed) or "no value" for row in records]
        marks.write_beside(ax, [text.replace("%", "") if signed else text for text in texts])
    if f"{stat}_noise" in means and means[f"{stat}_noise"].any():
        notes.append(f"Faded marks: {'no change' if cells.facts['exact'] else 'within the noise'}.")
    keys = [
        variant_key(cells, name, linestyle="none")
        for name in variants
        if by and _are_several(cells)
    ]
    return canvas.finish(
        words.question, cells.scope(["variant", *by]), notes + _notes(cells, scale), keys
    )


def _are_several(cells: Cells) -> bool:
    return len(cells.facts["variants"]) > 1


def _row_name(cells: Cells, by: Sequence[str], row: tuple[Any, ...]) -> str:
    named = {}
    for key, value in zip(by or ["variant"], row, strict=True):
        vague = not isinstance(value, str) or (value == "none" and len(by) > 1)
        named[key] = f"{cells.key_name(key)}: " * vague + plain(value)
    if "a" in named and "b" in named:
        named["a"] += f" against {named.pop('b')}"
    if "side" in named:
        named["side"] = cells.side(named["side"])
    return ", ".join(named.values())


def _shifts(count: int, spread: float) -> list[float]:
    """Offsets that keep equal values from hiding each other."""
    return [(place - (count - 1) / 2) * spread / count for place in range(count)]


def _notes(cells: Cells, scale: marks.Scale) -> list[str]:
    intervals = (
        marks.BARS if f"{scale.stat}_low" in cells.frame else "This statistic has no interval."
    )
    return [*scale.notes, cells.method(intervals), *cells.footnotes(scale.stat)]
