"""What one attack does."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from sim.errors import Problem, SimError, suggest
from sim.plots._canvas import INK, Canvas, Key, paper, variant_key
from sim.plots._cells import Cells, Where
from sim.plots._looks import style
from sim.plots._marks import name_rows, number_axis, row_names
from sim.results.results import Results
from sim.stats.display import number

_RARE = 0.005  # the tail that is left off
_OUTCOMES = {
    "missed": ("missed", "#dfe3e6", INK),
    "deflected": ("deflected", "#a9b8c6", INK),
    "stopped": ("hit, no damage", "#55708c", "white"),
    "wounded": ("wounded", "#f0b27f", INK),
    "critical": ("critical wound", "#9c2f1c", "white"),
}


def damage(
    results: Results,
    *,
    at_least: bool = False,
    side: str | None = None,
    per: str = "attack",
    where: Where = None,
    ax: Axes | None = None,
) -> Figure:
    """The exact chance of each amount of damage, or of `at_least` that much, by variant.

    `per` is "attack" (the first of a turn) or "turn". `side` is the attacker, "a" or "b".
    """
    cells = Cells(results, "damage", where)
    side = _one_of("side", side or cells.attacker(), ("a", "b"))
    per = _one_of("per", per, ("attack", "turn"))
    cells.frame = cells.frame[(cells.frame["side"] == side) & (cells.frame["per"] == per)]
    mixed = cells.mean(["variant"])
    whole = bool((mixed["damage"] % 1 == 0).all())
    hurts = mixed[mixed["damage"] > 0]
    # Rare among the blows that do damage, or a fighter who seldom hurts would have no plot.
    common = hurts["at_least"] >= _RARE * hurts.groupby("variant")["at_least"].transform("max")
    last = float(hurts.loc[common, "damage"].to_numpy().max(initial=1))
    canvas = Canvas(ax, 3.6)
    ax, keys = canvas.axes(), []
    for variant in cells.values("variant"):
        own = mixed[mixed["variant"] == variant]
        amounts, chances = own["damage"].to_numpy(float), own["chance"].to_numpy()
        grid = (
            np.arange(1, last + 1)
            if whole
            else np.unique(hurts.loc[hurts["damage"] <= last, "damage"])
        )
        place = amounts.searchsorted(grid)
        if at_least:
            shown = np.r_[own["at_least"], 0][place]
        else:
            shown = np.where(np.r_[amounts, -1][place] == grid, np.r_[chances, 0][place], 0)
        look = style(cells, variant)
        if not whole and not at_least:
            look["linestyle"] = "none"
        every = max(len(grid) // 40, 1) if look["linestyle"] != "none" else 1
        steps = "steps-pre" if at_least and not whole else "default"
        ax.plot(grid, shown, markersize=4, markevery=every, linewidth=1.4, drawstyle=steps, **look)
        facts = (
            f"mean {amounts @ chances:.2f}, none {number('chance', chances[amounts == 0].sum())}"
        )
        keys.append(variant_key(cells, variant, f"{variant}: {facts}"))
    ax.locator_params("x", integer=True)
    number_axis(ax.yaxis, "chance")
    ax.set_xlim(0, last * 1.03 + 0.2)
    ax.set_ylim(0, None if len(hurts) else 1)
    if hurts.empty:
        ax.text(0.5, 0.5, "never does any damage", ha="center", transform=ax.transAxes)
    ax.set_xlabel("damage (hit points)")
    ax.set_ylabel(f"chance of {'at least' if at_least else 'exactly'} this much")
    notes = ['Exact chances, misses included; "none" is the chance of no damage.']
    if per == "attack":
        notes.append("The attack is the first of a turn.")
    if cells.facts["group_fights"]:
        notes.append("In a group fight, it is a member against an enemy, as if in a duel.")
    if mixed["damage"].max() > last:
        notes.append(f"Rare amounts up to {mixed['damage'].max():g} are left off.")
    what = f"one {per} by {cells.side(side)}"
    question = (
        f"How likely is {what} to do at least this much?"
        if at_least
        else f"How much damage does {what} do?"
    )
    return canvas.finish(question, cells.scope(["variant"]), notes + cells.footnotes(), keys)


def attack_outcomes(
    results: Results, *, side: str | None = None, where: Where = None, ax: Axes | None = None
) -> Figure:
    """How one side's attacks end under each variant: missed, deflected, stopped or wounding."""
    cells = Cells(results, "summary", where)
    side = _one_of("side", side or cells.attacker(), ("a", "b"))
    stats = [f"{outcome}_{side}" for outcome in _OUTCOMES]
    means = cells.mean(["variant"], *stats)
    names, each = row_names(means["variant"].tolist())
    canvas = Canvas(ax, 0.7 + len(names) * max(each, 0.36))
    ax = canvas.axes("x")
    keys: list[Key] = []
    start = np.zeros(len(means))
    for stat, (name, colour, ink) in zip(stats, _OUTCOMES.values(), strict=True):
        shares = means[stat].fillna(0).to_numpy()
        if shares.any():
            ax.barh(range(len(means)), shares, 0.7, start, color=colour)
            keys.append((Patch(color=colour), name))
        for place in (shares >= 0.48 / paper().width).nonzero()[0].tolist():
            middle = start[place] + shares[place] / 2
            ax.text(
                middle, place, f"{shares[place]:.0%}", ha="center", va="center", size=8.5, color=ink
            )
        start = start + shares
    for place in (start == 0).nonzero()[0].tolist():
        ax.text(0.02, place, "makes no attacks", va="center", size=9)
    name_rows(ax, names)
    number_axis(ax.xaxis, "chance")
    ax.set(xlim=(0, 1), xlabel="share of attacks")
    notes = [
        cells.method("These shares are sampled too, but have no intervals."),
        *cells.footnotes(stats[0]),
    ]
    return canvas.finish(
        f"How do {cells.side(side)}'s attacks end?", cells.scope(["variant"]), notes, keys
    )


def _one_of(argument: str, value: str, choices: tuple[str, ...]) -> str:
    if str(value).lower() not in choices:
        raise SimError(Problem(f'cannot be "{value}". {suggest(value, choices)}', argument))
    return value.lower()
