"""The plots that suit a scenario's shape, and who draws them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim.plots._cells import Cells, is_round_robin
from sim.report.answer import Plot
from sim.report.figures import SETUP, Figures
from sim.report.tables import shown
from sim.results.results import Results

if TYPE_CHECKING:
    from sim.report.pictures import Picture

_MOST_ROUND_ROBINS = 4
_MOST_SWEEPS = 3
_FEW_SETUPS = 8  # a plot of changes has a row for each of these; a mean could hide a reversal


class Painter:
    """A `worker` loads matplotlib while the fights are played, and draws while tables are made."""

    def __init__(self, worker: Executor | None) -> None:
        self.worker, self.ready = worker, worker and worker.submit(_drawn, None, {}, None)

    def begin(self, figures: Figures, lead: Plot, folder: Path) -> Callable[[], list[Picture]]:
        """Call what it returns for the pictures. A short run does not wait for the worker."""
        results, plots = figures.results, chosen(figures, lead)
        if not (self.worker and self.ready and self.ready.done()):
            return partial(_drawn, results, plots, folder)
        frames = {n: results._worn() if n == "armor" else results._frame(n) for n in shown(figures)}
        tables = Results(None, results._about, frames)
        return self.worker.submit(_drawn, tables, plots, folder).result


def _drawn(results: Any, plots: dict[str, Plot], folder: Path | None) -> list[Picture]:
    from sim.report.pictures import picture

    return [picture(results, plot, name, folder) for name, plot in plots.items()]


def chosen(figures: Figures, lead: Plot) -> dict[str, Plot]:
    """The plots to show, by the names of their files. The lead comes first."""
    suited = dict(_of_groups(figures) if figures.groups else _of_duels(figures))
    return {next((name for name in suited if suited[name] == lead), "answer"): lead} | suited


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
    # The chances of exact fractions would be a scatter of dots.
    whole = (results._frame("damage")["damage"] % 1 == 0).all()
    yield "damage", Plot("damage", {"at_least": not whole})
