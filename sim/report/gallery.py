"""The plots that suit a scenario's shape, as files and for the page."""

from __future__ import annotations

import io
import re
import warnings
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import matplotlib.style

from sim import plots
from sim.errors import SimWarning
from sim.plots._canvas import PHONE, drawn_for
from sim.plots._cells import Cells, is_mirrored, is_round_robin
from sim.report.answer import Plot
from sim.results.results import Results

_DPI = 160
_PIXELS_AN_INCH = 87  # on a page, at the least: PHONE then fills a phone
_MOST_SVG_BYTES = 300_000  # of a picture in a page; past this, its PNG goes there instead
_MOST_ROUND_ROBINS = 4
_MOST_SWEEPS = 3
# Text stays text in an SVG: that is quicker and smaller, and a browser has a font for every name.
_STYLE = {
    "svg.hashsalt": "sim",
    "svg.fonttype": "none",
    "text.hinting": "no_hinting",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
}
_DRAWING = Lock()  # matplotlib's style belongs to the whole process


class Picture(NamedTuple):
    name: str  # of its files; never a user's word
    description: str
    address: str  # a data address, for an <img>
    width: int
    height: int
    wide: bool  # too wide for a phone, so that it must scroll


def chosen(results: Results, lead: Plot) -> dict[str, Plot]:
    """The plots to show, by the names of their files. The lead comes first."""
    suited = dict(_suited(results))
    return {next((name for name in suited if suited[name] == lead), "answer"): lead} | suited


def draw(results: Results, lead: Plot, folder: Path) -> list[Picture]:
    """Save each plot as SVG and PNG."""
    shown = chosen(results, lead)
    with warnings.catch_warnings(record=True) as caught:
        pictures = [picture(results, plot, name, folder) for name, plot in shown.items()]
    for warning in caught:
        if "missing from font" in str(warning.message):
            boxes = "no font here has some letters of your names, so the PNG plots draw boxes."
            warnings.warn(f"{results._about['file']}: {boxes}", SimWarning, stacklevel=1)
        else:
            warnings.warn(warning.message, stacklevel=1)
    return pictures


def picture(results: Results, plot: Plot, name: str = "", folder: Path | None = None) -> Picture:
    """One plot as a page shows it, whatever style the user has given matplotlib."""
    svg, png = io.BytesIO(), io.BytesIO()
    with _DRAWING, matplotlib.style.context(["default", _STYLE]), drawn_for(PHONE):
        figure = getattr(plots, plot.function)(results, **plot.arguments)
        nothing = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(svg, format="svg", metadata=nothing)
        if folder:
            quickly = {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 1}}
            figure.savefig(png, format="png", dpi=_DPI, **quickly)
    kind, data = "svg+xml", re.sub(rb"\n +", b"\n", svg.getvalue())
    if folder:
        (folder / f"{name}.svg").write_bytes(data)
        (folder / f"{name}.png").write_bytes(png.getvalue())
        if len(data) > max(_MOST_SVG_BYTES, png.tell()):
            kind, data = "png", png.getvalue()
    width, height = (round(side * _PIXELS_AN_INCH) for side in figure.get_size_inches())
    return Picture(
        name,
        " ".join(word for text in figure.texts[:2] for word in text.get_text().split()),
        f"data:image/{kind};base64,{b64encode(data).decode()}",
        width,
        height,
        figure.get_figwidth() > PHONE.width * 1.01,
    )


def _suited(results: Results) -> Iterator[tuple[str, Plot]]:
    cells = Cells(results, "summary", None)
    varying, variants = cells.varying(), cells.values("variant")
    swept = [key for key in varying if key not in ("a", "b")]
    armored, mirrored = len(results._worn()) > 0, is_mirrored(cells)
    win = f"win_{'b' if swept and all(key.startswith('b.') for key in swept) else 'a'}"
    grid = len(varying) > 1 and bool(swept)

    def along(stat: str, key: str) -> Plot:
        return Plot("along", {"stat": stat, "x": key})

    if results._has_groups:
        for place, key in enumerate(cells.sizes()[:_MOST_SWEEPS], 1):
            yield f"encounter-size-{place}", Plot("encounter_size", {"x": key})
        yield "who-drops", Plot("who_drops")
        yield "hit-points", Plot("hit_points")
    robins = [v for v in variants if is_round_robin(Cells(results, "summary", {"variant": v}))]
    for place, variant in enumerate(robins[:_MOST_ROUND_ROBINS], 1):
        yield f"round-robin-{place}", Plot("round_robin", {"where": {"variant": variant}})
    yield "fight-length", Plot("fight_length")
    if armored:
        yield "damage-stopped", Plot("armor_value", {"stat": "damage_prevented"})
        yield "endurance", Plot("armor_value")
    if len(results._frame("differences")):
        yield "change-in-length", Plot("differences", {"stat": "rounds_mean"})
        if not mirrored:
            yield "change-in-wins", Plot("differences", {"stat": "win_a"})
    numeric = [key for key in swept if cells.numeric(key)]
    for place, key in enumerate(numeric[:_MOST_SWEEPS], 1):
        if not mirrored:
            yield f"wins-along-{place}", along(win, key)
        yield f"length-along-{place}", along("rounds_mean", key)
        if armored and ".armor." in key:
            yield f"endurance-along-{place}", along("endurance", key)
    if not numeric and not grid and not robins:
        if len(varying) == 1:
            yield "wins", along(win, varying[0])
            yield "length", along("rounds_mean", varying[0])
        elif not varying:
            yield "wins", along(win, "variant")
    if grid:
        yield "length-map", Plot("heat_map")
        if (
            armored
            and cells.swept("armor")
            and len(Cells.having(results, "endurance", None).varying()) > 1
        ):
            yield "damage-stopped-map", Plot("heat_map", {"stat": "damage_prevented"})
        if not mirrored:
            yield "wins-map", Plot("heat_map", {"stat": win})
    yield "survival", Plot("survival")
    yield "attack-outcomes", Plot("attack_outcomes")
    yield "damage", Plot("damage")
    yield "damage-at-least", Plot("damage", {"at_least": True})
