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
from sim.plots._canvas import PHONE, drawn_for
from sim.plots._cells import Cells, is_round_robin
from sim.report.answer import Plot
from sim.report.figures import SETUP, Figures
from sim.results.results import Results

DPI = 160
_PIXELS_AN_INCH = 87  # on a page, at the least: PHONE then fills a phone
_MOST_SVG_BYTES = 300_000  # of a picture in a page; past this, its PNG goes there instead
_MOST_ROUND_ROBINS = 4
_MOST_SWEEPS = 3
_FEW_SETUPS = 8  # a plot of changes has a row for each of these; a mean could hide a reversal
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


def chosen(figures: Figures, lead: Plot) -> dict[str, Plot]:
    """The plots to show, by the names of their files. The lead comes first."""
    suited = dict(_of_groups(figures) if figures.groups else _of_duels(figures))
    return {next((name for name in suited if suited[name] == lead), "answer"): lead} | suited


def picture(results: Results, plot: Plot, name: str = "", folder: Path | None = None) -> Picture:
    """One plot as a page shows it, whatever style the user has given matplotlib."""
    svg, png = io.BytesIO(), io.BytesIO()
    with (
        _DRAWING,
        matplotlib.style.context(["default", _STYLE]),
        drawn_for(PHONE),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", ".*missing from font")  # the browser has its own
        figure = getattr(plots, plot.function)(results, **plot.arguments)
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
        name,
        " ".join(word for text in figure.texts[:2] for word in text.get_text().split()),
        f"data:image/{kind};base64,{b64encode(data).decode()}",
        width,
        height,
        figure.get_figwidth() > PHONE.width * 1.01,
    )


def _along(stat: str, key: str) -> Plot:
    return Plot("along", {"stat": stat, "x": key})


def _of_groups(figures: Figures) -> Iterator[tuple[str, Plot]]:
    sizes, keys = figures.fights.sizes(), figures.choices()[:_MOST_SWEEPS]
    for place, key in enumerate(keys or ["variant"] * bool(figures.variants[1:]), 1):
        x = "matchup" if key == SETUP else key
        if key in sizes:
            yield f"encounter-size-{place}", Plot("encounter_size", {"x": key})
        else:
            yield f"wipes-{place}", _along("wipe_a", x)
        yield f"length-{place}", _along("rounds_mean", x)
        if figures.with_armor().worn:
            yield f"endurance-{place}", _along("endurance", x)
    # A few encounters get a plot each, since their mean describes none of them.
    members = figures.results._frame("members")
    setups = members[figures.varying].drop_duplicates().to_dict("records")
    for place, where in enumerate(setups if 1 < len(setups) <= 3 else [{}], 1):
        picked = {"where": where} if where else {}
        if figures.party:
            yield f"who-drops-{place}", Plot("who_drops", picked)
        yield f"hit-points-{place}", Plot("hit_points", picked)


def _of_duels(figures: Figures) -> Iterator[tuple[str, Plot]]:
    results, cells, varying = figures.results, figures.fights, figures.varying
    swept = [key for key in varying if key not in ("a", "b")]
    armored, mirrored, variants = len(results._worn()) > 0, figures.mirrored, figures.variants
    win = f"win_{'b' if swept and all(key.startswith('b.') for key in swept) else 'a'}"
    grid = len(varying) > 1 and bool(swept)
    robins = [v for v in variants if is_round_robin(Cells(results, "summary", {"variant": v}))]
    for place, variant in enumerate(robins[:_MOST_ROUND_ROBINS], 1):
        yield f"round-robin-{place}", Plot("round_robin", {"where": {"variant": variant}})
    yield "fight-length", Plot("fight_length")
    if armored:
        yield "damage-stopped", Plot("armor_value", {"stat": "damage_prevented"})
        yield "endurance", Plot("armor_value")
    if len(cells.frame) <= _FEW_SETUPS * len(variants) and len(results._frame("differences")):
        yield "change-in-length", Plot("differences", {"stat": "rounds_mean"})
        if not mirrored:
            yield "change-in-wins", Plot("differences", {"stat": "win_a"})
    numeric = [key for key in swept if cells.numeric(key)]
    for place, key in enumerate(numeric[:_MOST_SWEEPS], 1):
        if not mirrored:
            yield f"wins-along-{place}", _along(win, key)
        yield f"length-along-{place}", _along("rounds_mean", key)
        if armored and ".armor." in key:
            yield f"endurance-along-{place}", _along("endurance", key)
    if not numeric and not robins and len(varying) <= 1:
        yield "wins", _along(win, varying[0] if varying else "variant")
        if varying:
            yield "length", _along("rounds_mean", varying[0])
    if grid:
        yield "length-map", Plot("heat_map", {"stat": "rounds_mean"})
        if (
            armored
            and cells.swept("armor")
            and Cells.having(results, "endurance", None).varying()[1:]
        ):
            yield "damage-stopped-map", Plot("heat_map", {"stat": "damage_prevented"})
        if not mirrored:
            yield "wins-map", Plot("heat_map", {"stat": win})
    yield "survival", Plot("survival")
    yield "attack-outcomes", Plot("attack_outcomes")
    yield "damage", Plot("damage")
