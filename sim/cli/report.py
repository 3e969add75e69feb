"""`sim report` and `sim plot`."""

from __future__ import annotations

import gc
from pathlib import Path
from typing import Any

import click

from sim.cli import options
from sim.errors import Problem, SimError

_SHOWS = {"fight_length": "rounds_mean", "armor_value": "endurance", "who_drops": "any_down_a"}
_FLAGS = {"x": "--x", "stat": "--y", "where": "--where"}


@click.command()
@click.argument("sources", metavar="FILE_OR_FOLDER...", nargs=-1, required=True)
@click.option("--out", metavar="DIR", default="out", show_default=True, help="Where to write.")
@options.best_play
@options.running
def report(sources: tuple[str, ...], out: str, **how: Any) -> None:
    """Write a page, plots and tables for each scenario, and an index of them."""
    # Plots are many small objects, and collecting garbage often is a sixth of their time.
    gc.set_threshold(1_000_000)
    from sim.report.site import publish

    for page in publish(sources, Path(out), how):
        click.echo(f"{'Index' if page.parent == Path(out) else 'Report'}: {page}")


@click.command()
@click.argument("file")
@click.option("--x", metavar="KEY", help="A sweep key, a, b or variant. [default: the answer's]")
@click.option("--y", metavar="STAT", help="A column of summary or armor. [default: the answer's]")
@click.option("--where", metavar="KEY=VALUE", multiple=True, help="Keep only these set-ups.")
@click.option("--out", metavar="FILE", help="A .png, .svg or .pdf. [default: NAME-STAT.png]")
@options.running
def plot(
    file: str, x: str | None, y: str | None, where: tuple[str, ...], out: str | None, **how: Any
) -> None:
    """Draw one chart of a scenario, or of saved results, for a post or an article.

    \b
      sim plot armor-as-protection --x both.armor --y rounds_mean --where a.weapon=dagger
    """
    from sim import plots
    from sim.input.toml import value_of
    from sim.report.answer import Plot, answer
    from sim.results.results import SAVED, load, run

    if out and Path(out).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise SimError(Problem("must end in .png, .svg or .pdf.", "--out"))
    picked: dict[str, list[Any]] = {}
    for key, equals, value in (one.partition("=") for one in where):
        if not equals:
            raise SimError(Problem("must be like a.weapon=dagger.", "--where"))
        picked.setdefault(key.strip(), []).append(value_of(value.strip()))
    results = load(file) if Path(file, SAVED).is_file() else run(file, **how)
    chart = Plot("along") if x and y else answer(results, armor=False).plot
    stat = y or chart.arguments.get("stat", _SHOWS.get(chart.function, "win_a"))
    if x or y:
        chart = Plot("along", {"stat": stat, "x": x or chart.arguments.get("x", "variant")})
    try:
        figure = getattr(plots, chart.function)(results, **{**chart.arguments, "where": picked})
    except SimError as fault:
        raise SimError(
            *(one._replace(key=_FLAGS.get(one.key, one.key)) for one in fault.problems)
        ) from None
    target = Path(out or f"{Path(results._about['file']).stem}-{stat}.png")
    try:
        figure.savefig(target, dpi=160)
    except OSError as fault:
        fix = f"cannot be written ({fault.strerror}). Choose another for --out."
        raise SimError(Problem(fix, file=str(target))) from None
    click.echo(f"Chart: {target}")


COMMANDS: tuple[click.Command, ...] = (report, plot)
