"""Group fights: how they end for side A, who drops, and how the sides wear down."""

from __future__ import annotations

from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from sim.errors import Problem, SimError
from sim.plots import _marks as marks
from sim.plots._canvas import INK, PHONE, Canvas, paper, plain_axes, variant_key
from sim.plots._cells import NO_GROUPS, Cells, Where
from sim.plots._comparisons import _rows
from sim.plots._looks import style
from sim.plots._words import wrapped
from sim.results.results import Results
from sim.stats.display import lost

_FATES = "#8c2d04", "#fdae6b", "#dce9f2"  # the worst first
_MOST_MEMBERS = 12  # with more, copies share a row
_STILL_GOING = 0.01  # the curves end once fewer fights than this go on


def _of_groups(results: Results, table: str, where: Where) -> Cells:
    cells, stat = (
        Cells(results, table, where),
        "hp_share_a" if table == "survival" else "any_down_a",
    )
    if stat not in cells.frame or cells.frame[stat].isna().all():
        raise SimError(Problem(NO_GROUPS, file=cells.facts["file"]))
    cells.frame = cells.frame[cells.frame[stat].notna()]
    return cells


def encounter_size(
    results: Results, x: str | None = None, *, where: Where = None, ax: Axes | None = None
) -> Figure:
    """How fights end for side A as a group grows, with a panel for each variant.

    `x` is a numeric sweep key; by default, the first like "b.members.orc".
    """
    cells = _of_groups(results, "summary", where)
    if x is None and not (x := next(iter(cells.sizes()), None)):
        fix = 'no group\'s size is swept. Add a sweep key like "b.members.orc" = [2, 4, 6].'
        raise SimError(Problem(fix, "x", cells.facts["file"]))
    cells.require(x, "x")
    if not cells.numeric(x):
        raise SimError(Problem(f'"{x}" holds no numbers. Use the along plot for it.', "x"))
    means, variants = cells.mean(["variant", x], "wipe_a", "any_down_a"), cells.values("variant")
    across = min(len(variants), 2 if paper() == PHONE or len(variants) == 4 else 3)
    down = ceil(len(variants) / across)
    canvas = Canvas(ax, 3.4 if across == 1 else 2.3 * down)
    abreast = "a" in results._routed  # a side may run with nobody down, so the bars cannot stack
    for place, panel in enumerate(canvas.panels(len(variants), across)):
        own = means[means["variant"] == variants[place]].sort_values(x)
        sizes = own[x].to_numpy(float)
        width = 0.85 * np.diff(sizes).min() if len(sizes) > 1 else 0.85
        if not abreast:
            panel.bar(sizes, 1, width, color=_FATES[2], linewidth=0)
        for stat, colour, way in (("any_down_a", _FATES[1], 1), ("wipe_a", _FATES[0], -1)):
            places = sizes + abreast * way * width / 4
            panel.bar(places, own[stat], width / (1 + abreast), color=colour, linewidth=0)
            panel.vlines(places, own[f"{stat}_low"], own[f"{stat}_high"], color=INK, linewidth=1)
        plain_axes(panel).set_ylim(0, 1)
        marks.number_axis(panel.yaxis, "wipe_a")
        panel.locator_params("x", integer=True)
        panel.tick_params(labelleft=place % across == 0)
        if len(cells.facts["variants"]) > 1:
            name = wrapped(variants[place], canvas.width / across - 0.5, 9.5, 2)
            panel.set_title(name, y=1, size=9.5, weight="bold", parse_math=False)
        if place % across == 0:
            panel.set_ylabel("% of fights", size=9.5)
        name = wrapped(cells.key_name(x), canvas.width / across - 0.3, 9.5, 1)
        panel.set_xlabel(name, size=9.5, parse_math=False)
    fates = lost("a", results._routed), "someone drops", "nobody drops"
    return canvas.finish(
        f"What becomes of {cells.side('a')}, by {cells.key_name(x)}?",
        cells.scope(["variant", x]),
        [cells.method("Lines are 95% intervals, often too short to see."), *cells.footnotes()],
        [(Patch(color=colour), fate) for fate, colour in zip(fates, _FATES, strict=True)][
            : 3 - abreast
        ],
    )


def who_drops(
    results: Results, stat: str = "down", *, where: Where = None, ax: Axes | None = None
) -> Figure:
    """A column of the members table, for each of side A's; `where={"side": "b"}` has the others."""
    cells = Cells.having(results, stat, where, "members")
    if not {"side", "member", "fighter"} & set(cells.picked):
        cells.pick("side", "a")
    key = "member" if len(cells.values("member")) <= _MOST_MEMBERS else "fighter"
    by = ["side", key] if len(cells.values("side")) > 1 else [key]
    cells.keys.remove("fighter" if key == "member" else "member")
    words = cells.described(stat)
    if key in by[:1]:
        whose = f"Who in {cells.side(cells.values('side')[0])}"
        words = words._replace(question=words.question.replace("Who", whose, 1))
    return _rows(cells, stat, words, by, ax)


def hit_points(results: Results, *, where: Where = None, ax: Axes | None = None) -> Figure:
    """The share of its hit points that each side has left after each round, by variant."""
    cells = _of_groups(results, "survival", where)
    curves = cells.mean(["variant"], "going", "hp_share_a", "hp_share_b")
    last = curves.loc[curves["going"] >= _STILL_GOING, "round"].to_numpy().max(initial=0) + 1
    across = 1 if paper() == PHONE else 2
    canvas = Canvas(ax, 3.2 if across == 2 else 4.6)
    for side, panel in zip("ab", canvas.panels(2, across), strict=True):
        stat = f"hp_share_{side}"
        for variant in cells.values("variant"):
            own = curves[(curves["variant"] == variant) & (curves["round"] <= last)]
            left, low, high = (np.r_[1, own[stat + end]] for end in ("", "_low", "_high"))
            rounds, look = np.arange(len(left)), style(cells, variant)
            panel.fill_between(rounds, low, high, color=look["color"], alpha=0.2, linewidth=0)
            every = ceil(len(left) / 14)
            panel.plot(rounds, left, markersize=4, markevery=every, linewidth=1.5, **look)
        plain_axes(panel).set_ylim(0, 1.02)
        marks.number_axis(panel.yaxis, stat)
        panel.locator_params("x", integer=True)
        panel.set_xlabel("after round", size=9.5)
        name = wrapped(cells.side(side), canvas.width / across - 1, 9.5, 1)
        panel.set_title(name, y=1, size=9.5, weight="bold", parse_math=False)
        panel.tick_params(labelleft=(leftmost := side == "a" or across == 1))
        panel.set_ylabel("hit points left" * leftmost, size=9.5)
    notes = [
        "A member who is out has none, and a fight that is over keeps its last figure.",
        cells.method("Bands are 95% intervals, often thinner than the lines."),
    ]
    several = len(cells.facts["variants"]) > 1
    return canvas.finish(
        "How fast does each side wear down?",
        cells.scope(["variant"]),
        notes + cells.footnotes(),
        [variant_key(cells, variant) for variant in cells.values("variant") if several],
    )
