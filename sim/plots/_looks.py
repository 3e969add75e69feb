"""Each variant's colour, marker and line. A page's own chart uses them too."""

from __future__ import annotations

from typing import Any

from sim.plots._cells import Cells

# Okabe and Ito's colours, then Paul Tol's. No twelve are safe alone, so markers differ too.
_COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9",
    "#222222", "#882255", "#999933", "#332288", "#8c8c8c", "#44aa99",
)  # fmt: skip
_MARKERS = "osD^vPX<>ph"
_DASHES = ("-", "--", "-.", ":")


def style(cells: Cells, variant: str) -> dict[str, Any]:
    """By the variant's place in the scenario, so that it is the same in every plot."""
    return look_at(cells.facts["variants"].index(variant))


def look_at(place: int) -> dict[str, Any]:
    return {
        "color": _COLOURS[place % len(_COLOURS)],
        "marker": _MARKERS[place % len(_MARKERS)],
        "linestyle": _DASHES[place // 3 % len(_DASHES)],
    }
