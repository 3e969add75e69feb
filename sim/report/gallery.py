"""The plots that suit a scenario's shape, as files and for the page."""

from __future__ import annotations

import io
import re
import warnings
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from PIL import Image  # matplotlib requires it

from sim import plots
from sim.errors import SimWarning
from sim.plots._cells import Cells
from sim.plots._grids import is_round_robin
from sim.report.rankings import is_mirrored
from sim.results.results import Results

_DPI = 150
_PAGE_BYTES = 1_500_000  # for the pictures in a page
_MOST_ROUND_ROBINS = 4
_MOST_SWEEPS = 3


class Picture(NamedTuple):
    name: str  # of its files; never a user's word
    description: str
    address: str


def draw(results: Results, folder: Path) -> list[Picture]:
    """Save each plot as SVG and PNG, whatever style the user has given matplotlib."""
    drawn = []
    fixed = matplotlib.style.context(["default", {"svg.hashsalt": "sim"}])
    with fixed, warnings.catch_warnings(record=True) as caught:
        for name, figure in _suited(results):
            svg, png = _files(figure)
            (folder / f"{name}.svg").write_bytes(svg)
            (folder / f"{name}.png").write_bytes(png)
            words = " ".join(text.get_text() for text in figure.texts[:2])
            drawn.append((name, " ".join(words.split()), svg, png))
    for warning in caught:
        if "missing from font" in str(warning.message):
            boxes = "the plots' font lacks some letters of your names, and draws boxes for them."
            warnings.warn(f"{results._about['file']}: {boxes}", SimWarning, stacklevel=1)
        else:
            warnings.warn(warning.message, stacklevel=1)
    addresses = _addresses([(svg, png) for _, _, svg, png in drawn])
    return [Picture(one[0], one[1], at) for one, at in zip(drawn, addresses, strict=True)]


def _addresses(files: list[tuple[bytes, bytes]]) -> list[str]:
    """Each picture as a data address: SVG, but for the heaviest if the page would grow too much."""
    chosen = [("svg+xml", svg) for svg, _ in files]
    for place in sorted(range(len(files)), key=lambda place: -len(files[place][0])):
        if sum(len(data) for _, data in chosen) <= _PAGE_BYTES:
            break
        small = io.BytesIO()
        with Image.open(io.BytesIO(files[place][1])) as image:
            image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(small, "png")
        if small.tell() < len(files[place][0]):
            chosen[place] = ("png", small.getvalue())
    return [f"data:image/{kind};base64,{b64encode(data).decode()}" for kind, data in chosen]


def _suited(results: Results) -> Iterator[tuple[str, Figure]]:
    cells = Cells(results, "summary", None)
    varying, variants = cells.varying(), cells.values("variant")
    swept = [key for key in varying if key not in ("a", "b")]
    armored, mirrored = len(results._frame("armor")) > 0, is_mirrored(cells)
    win = f"win_{'b' if swept and all(key.startswith('b.') for key in swept) else 'a'}"
    grid = len(varying) > 1 and bool(swept)

    robins = [v for v in variants if is_round_robin(Cells(results, "summary", {"variant": v}))]
    for place, variant in enumerate(robins[:_MOST_ROUND_ROBINS], 1):
        yield f"round-robin-{place}", plots.round_robin(results, where={"variant": variant})
    yield "fight-length", plots.fight_length(results)
    if armored:
        yield "damage-stopped", plots.armor_value(results, "damage_prevented")
        yield "endurance", plots.armor_value(results)
    if len(results._frame("differences")):
        yield "change-in-length", plots.differences(results, "rounds_mean")
        if not mirrored:
            yield "change-in-wins", plots.differences(results, "win_a")
    numeric = [key for key in swept if cells.numeric(key)]
    for place, key in enumerate(numeric[:_MOST_SWEEPS], 1):
        if not mirrored:
            yield f"wins-along-{place}", plots.along(results, win, key)
        yield f"length-along-{place}", plots.along(results, "rounds_mean", key)
        if armored and ".armor." in key:
            yield f"endurance-along-{place}", plots.along(results, "endurance", key)
    if not numeric and not grid and not robins:
        if len(varying) == 1:
            yield "wins", plots.along(results, win, varying[0])
            yield "length", plots.along(results, "rounds_mean", varying[0])
        elif not varying:
            yield "wins", plots.along(results, win, "variant")
    if grid:
        yield "length-map", plots.heat_map(results)
        if (
            armored
            and cells.swept("armor")
            and len(Cells.having(results, "endurance", None).varying()) > 1
        ):
            yield "damage-stopped-map", plots.heat_map(results, "damage_prevented")
        if not mirrored:
            yield "wins-map", plots.heat_map(results, win)
    yield "survival", plots.survival(results)
    yield "attack-outcomes", plots.attack_outcomes(results)
    yield "damage", plots.damage(results)
    yield "damage-at-least", plots.damage(results, at_least=True)


def _files(figure: Figure) -> tuple[bytes, bytes]:
    # Laid out once: savefig would do it again for each file, and that is most of its time.
    figure.set_dpi(_DPI)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    for ax in figure.axes:
        # The layout's last digits differ from run to run, and an SVG's ids are hashed from them.
        # The odd offset keeps round positions, which are common, away from the point of rounding.
        left, bottom, width, height = np.floor(np.multiply(ax.get_position().bounds, 1e4) + 0.4142)
        ax.set_position((left / 1e4, bottom / 1e4, width / 1e4, height / 1e4))
    svg, png = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=_DPI, metadata={"Software": None})
    nothing = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    figure.savefig(svg, format="svg", metadata=nothing)
    return re.sub(rb"\n +", b"\n", svg.getvalue()), png.getvalue()
