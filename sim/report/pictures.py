"""A plot as a page shows it, and as the file beside the page."""

from __future__ import annotations

import io
import re
import warnings
from base64 import b64encode
from pathlib import Path
from threading import Lock
from typing import TypedDict

import matplotlib.style

from sim import plots, progress
from sim.plots._canvas import PHONE, drawn_for
from sim.report.answer import Plot
from sim.results.results import Results

DPI = 160
_PIXELS_AN_INCH = 87  # on a page, at the least: PHONE then fills a phone
_MOST_SVG_BYTES = 300_000  # of a picture in a page; past this, its PNG goes there instead
# Text stays text in an SVG: that is quicker and smaller, and a browser has a font for every name.
_STYLE = {
    "svg.hashsalt": "sim",
    "svg.fonttype": "none",
    "text.hinting": "no_hinting",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
}
_DRAWING = Lock()  # matplotlib's style belongs to the whole process


class Picture(TypedDict):
    name: str  # of its files; never a user's word
    description: str
    address: str  # a data address, for an <img>
    width: int
    height: int
    wide: bool  # too wide for a phone, so that it must scroll


def picture(results: Results, plot: Plot, name: str = "", folder: Path | None = None) -> Picture:
    """It is the same whatever style the user has given matplotlib."""
    svg, png = io.BytesIO(), io.BytesIO()
    with (
        _DRAWING,
        matplotlib.style.context(["default", _STYLE]),
        drawn_for(PHONE),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", ".*missing from font")  # the browser has its own
        figure = getattr(plots, plot.function)(results, **plot.arguments)
        progress.heed()
        nothing = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(svg, format="svg", metadata=nothing)
        kind, data = "svg+xml", re.sub(rb"\n +", b"\n", svg.getvalue())
        if folder:
            (folder / f"{name}.svg").write_bytes(data)
        if len(data) > _MOST_SVG_BYTES:
            figure.savefig(png, format="png", dpi=DPI, metadata={"Software": None})
            kind, data = min((kind, data), ("png", png.getvalue()), key=lambda one: len(one[1]))
    width, height = (round(side * _PIXELS_AN_INCH) for side in figure.get_size_inches())
    return Picture(
        name=name,
        description=" ".join(word for text in figure.texts[:2] for word in text.get_text().split()),
        address=f"data:image/{kind};base64,{b64encode(data).decode()}",
        width=width,
        height=height,
        wide=bool(figure.get_figwidth() > PHONE.width * 1.01),
    )
