"""Tables of colour: two sweeps against each other, and everyone against everyone."""

from __future__ import annotations

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sim.errors import Problem, SimError
from sim.plots._canvas import Canvas
from sim.plots._cells import Cells, Where, is_round_robin, limit_note, ranked
from sim.plots._tiles import Panels, Shading, most_rows
from sim.plots._words import plain
from sim.results.results import Results
from sim.stats.display import figure, is_cut_short, is_share

_MOST_ROWS, _MOST_COLUMNS = 100, 60


def heat_map(
    results: Results,
    stat: str = "rounds_mean",
    rows: str | None = None,
    columns: str | None = None,
    *,
    where: Where = None,
    ax: Axes | None = None,
) -> Figure:
    """A statistic over two columns, weapon by armor by default: a panel a variant, on one scale."""
    cells = Cells.having(results, stat, where)
    rows, columns = _two_keys(cells, rows, columns)
    means = cells.mean(["variant", rows, columns], stat)
    notes: list[str] = []
    down = _ordered(cells, means, stat, rows, most_rows(cells.values(rows), _MOST_ROWS), notes)
    across = _ordered(cells, means, stat, columns, _MOST_COLUMNS, notes)
    means = means[means[rows].isin(down) & means[columns].isin(across)]
    variants, words = cells.values("variant"), cells.described(stat, rows, columns)
    shading = Shading.of(stat, means[stat].to_numpy(float), words.neutral)
    tile = shading.tile_width(means[stat].to_numpy(float), bool(is_cut_short(means, stat).any()))
    layout = Panels(down, across, variants if cells.facts["variants"][1:] else [""], tile)
    tiles = [
        (
            _matrix(own, rows, down, columns, across, own[stat]),
            _matrix(own, rows, down, columns, across, is_cut_short(own, stat)) == 1,
        )
        for own in (means[means["variant"] == variant] for variant in variants)
    ]
    canvas = Canvas(ax, layout.height, layout.width)
    layout.draw(ax := canvas.sheet(), shading, tiles)
    shading.key(ax, words.axis)
    if is_cut_short(means, stat).any():
        notes.append(f"{'*' if layout.numbered else 'Dots'}: {limit_note(cells, stat)}")
    if np.isposinf(means[stat]).any():
        notes.append("∞ (black): in at least one set-up of the tile, no damage got through.")
    if means[stat].notna().sum() < len(variants) * len(down) * len(across):
        notes.append("Grey: no such set-up, or no value.")
    notes += [cells.method(_margin(means, stat)), *cells.footnotes(stat)]
    return canvas.finish(words.question, cells.scope(["variant", rows, columns]), notes)


def round_robin(results: Results, *, where: Where = None, ax: Axes | None = None) -> Figure:
    """Each A's score against each B, ranked. It shows one variant: the first that `where` picks."""
    cells = Cells(results, "summary", where)
    variant = cells.values("variant")[0]
    cells.pick("variant", variant)
    if not is_round_robin(cells):
        fix = 'is no round robin: every A must meet every B. Write a = "all" and b = "all".'
        raise SimError(Problem(fix, file=cells.facts["file"]))
    ranking = ranked(cells)
    down = ranking["a"].tolist()
    notes = []
    if len(down) > (most := most_rows([f"00. {name}" for name in down], _MOST_COLUMNS)):
        notes.append(f"Only the best and worst {most // 2} of {len(down):,} are drawn.")
        ranking = pd.concat([ranking.head(most // 2), ranking.tail(most // 2)])
        down = ranking["a"].tolist()
    means = cells.mean(["a", "b"], "win_score")
    if set(cells.values("a")) == set(cells.values("b")):
        across = down
        notes.append("Mirror fights (grey) are not counted.")
    else:
        across = _ordered(cells, means, "win_score", "b", _MOST_COLUMNS, notes)[::-1]
    means = means[means["a"].isin(down) & means["b"].isin(across)]
    names = [f"{place + 1}. {plain(name)}" for place, name in zip(ranking.index, down, strict=True)]
    values = _matrix(means, "a", down, "b", across, means["win_score"])
    shading = Shading.of("win_a", values, None)
    scores = [figure(row, "win_score") for row in ranking.to_dict("records")]
    layout = Panels(names, across, [""], shading.tile_width(values), scores)
    canvas = Canvas(ax, layout.height, layout.width)
    layout.draw(ax := canvas.sheet(), shading, [(values, np.zeros(values.shape, bool))])
    shading.key(ax, "the row's score against the column (%)")
    notes += [
        "A draw is half a win. Rows are ranked by their mean score, at the right.",
        cells.method(f"Ranks whose 95% margins overlap could swap. {_margin(means, 'win_score')}"),
    ]
    scope = f"Each row fights each column. {cells.scope(['variant', 'a', 'b'])}"
    return canvas.finish(f"Who beats whom under “{variant}”?", scope, notes + cells.footnotes())


def _two_keys(cells: Cells, rows: str | None, columns: str | None) -> tuple[str, str]:
    for argument, key in (("rows", rows), ("columns", columns)):
        if key is not None:
            cells.require(key, argument)
    if "variant" in (rows, columns) or (rows and rows == columns):
        raise SimError(Problem("must differ from columns, and neither can be the variant.", "rows"))
    weapon, armor = cells.swept("weapon"), cells.swept("armor")
    free = [key for key in cells.varying() if key not in (rows, columns)]
    free.sort(key=lambda key: (key not in (weapon, armor), -len(cells.values(key))))
    free = free[: (rows is None) + (columns is None)]
    free.sort(key=lambda key: (key == armor, cells.numeric(key)))
    if len(free) < (rows is None) + (columns is None):
        fix = 'a heat map needs two things that vary. Sweep two, such as "a.weapon" and "b.armor".'
        raise SimError(Problem(fix, file=cells.facts["file"]))
    return rows or free[0], columns or free[-1]


def _ordered(
    cells: Cells, means: pd.DataFrame, stat: str, key: str, most: int, notes: list[str]
) -> list[Any]:
    """Numbers ascend, armor keeps the sweep's order, and other names go by the statistic."""
    values = means[key].unique().tolist()
    if cells.numeric(key):
        step = ceil(len(values) / most)
        if step > 1:
            notes.append(
                f"One in {step} of the {len(values):,} values of {cells.key_name(key)} is drawn."
            )
        return sorted(values)[::step]
    if key != cells.swept("armor"):
        # Ranks, since one stalemate or infinity would decide a mean.
        rank = means[stat].rank().groupby(means[key], sort=False).mean()
        values = rank.sort_values(ascending=False, kind="stable").index.tolist()
    if len(values) > most:
        notes.append(
            f"Only {most // 2} at each end of {len(values):,} are drawn: {cells.key_name(key)}."
        )
        return values[: most // 2] + values[-(most // 2) :]
    return values


def _matrix(
    frame: pd.DataFrame, rows: str, down: list[Any], columns: str, across: list[Any], values: Any
) -> Any:
    matrix = np.full((len(down), len(across)), np.nan)
    matrix[[down.index(v) for v in frame[rows]], [across.index(v) for v in frame[columns]]] = values
    return matrix


def _margin(means: pd.DataFrame, stat: str) -> str:
    if f"{stat}_low" not in means:
        return "This statistic has no interval."
    known = means[np.isfinite(means[f"{stat}_high"]) & np.isfinite(means[f"{stat}_low"])]
    if known.empty:
        return ""
    gaps = np.maximum(known[f"{stat}_high"] - known[stat], known[stat] - known[f"{stat}_low"])
    times, unit = (100, " points") if is_share(stat) else (1, "")
    usual, widest = (float(f"{gap * times:.2g}") for gap in (np.median(gaps), gaps.max()))
    return f"A tile's 95% margin is typically ±{usual:g}{unit}, and at most ±{widest:g}."
