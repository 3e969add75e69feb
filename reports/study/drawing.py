"""The look of the study's figures. A set of rules keeps its colour in all of them."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reports.study.running import NAMES, REPORTS

INK, GREY, FAINT = "#1d2329", "#59626b", "#e3e6e9"
# Okabe and Ito's colours.
COLOURS = {"ac": "#0072b2", "protection": "#e69f00", "universal": "#009e73", "listed": "#cc79a7"}
MARKERS = {"ac": "o", "protection": "s", "universal": "D", "listed": "^"}
WIDTH = 8.0  # inches, and 100 pixels to the inch on a page


def style(rules: str) -> dict[str, Any]:
    return {"color": COLOURS[rules], "marker": MARKERS[rules], "label": NAMES[rules]}


def canvas(
    question: str,
    scope: str,
    height: float,
    panels: int = 1,
    grid: Any = "y",
    keyed: bool = True,
    **shared: Any,
) -> tuple[Figure, list[Axes]]:
    """`height` is the axes' in inches; the heading, and a legend if `keyed`, come on top."""
    scope = textwrap.fill(scope, 112)
    top = 0.54 + 0.28 * keyed + 0.17 * (scope.count("\n") + 1)
    whole = height + top
    figure = Figure((WIDTH, whole), facecolor="white")
    figure.set_layout_engine("constrained", rect=(0.008, 0.01, 0.98, height / whole))
    figure.text(0.015, 1 - 0.12 / whole, question, va="top", size=14, weight="bold", color=INK)
    figure.text(0.015, 1 - 0.42 / whole, scope, va="top", size=9.5, color=GREY)
    axes = list(figure.subplots(1, panels, squeeze=False, **shared)[0])
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(GREY)
        ax.set_axisbelow(True)
        ax.grid(axis=grid, color=FAINT)
    return figure, axes


def legend(figure: Figure, ax: Axes) -> None:
    handles, names = ax.get_legend_handles_labels()
    _, bottom, _, height = figure.get_layout_engine().get()["rect"]
    figure.legend(
        handles,
        names,
        loc="lower left",
        bbox_to_anchor=(0.01, bottom + height),
        ncols=len(names),
        frameon=False,
        fontsize=9.5,
        borderaxespad=0,
        columnspacing=1.0,
        handlelength=1.1,
        handletextpad=0.4,
    )


def dots(ax: Axes, names: Sequence[str], values: Mapping[str, Sequence[float]]) -> None:
    """A row for each name, and on it a mark for each set of rules."""
    for place in range(0, len(names), 2):
        ax.axhspan(place - 0.5, place + 0.5, color="#f3f4f6", zorder=0)
    for turn, (rules, own) in enumerate(values.items()):
        shift = 0.17 * ((len(values) - 1) / 2 - turn)  # equal values must not hide each other
        heights = [place + shift for place in range(len(names))]
        ax.plot(own, heights, linestyle="", markersize=5.5, **style(rules))
    ax.set_ylim(-0.5, len(names) - 0.5)
    ax.set_yticks(range(len(names)), names)


def save(figure: Figure, name: str, description: str) -> str:
    """Write the figure, and return the Markdown that shows it."""
    folder = REPORTS / "figures"
    folder.mkdir(exist_ok=True)
    figure.savefig(folder / f"{name}.png", dpi=125, metadata={"Software": None})
    return f"![{description}](figures/{name}.png)"
