"""`sim report`."""

from __future__ import annotations

import gc
from pathlib import Path
from typing import Any

import click

from sim.cli import options


@click.command()
@click.argument("sources", metavar="FILE_OR_FOLDER...", nargs=-1, required=True)
@click.option("--out", metavar="DIR", default="out", show_default=True, help="Where to write.")
@options.running
def report(sources: tuple[str, ...], out: str, **how: Any) -> None:
    """Write a page, plots and tables for each scenario, and an index of them."""
    # Plots are many small objects, and collecting garbage often is a sixth of their time.
    gc.set_threshold(200_000)
    from sim.report.site import publish

    for page in publish(sources, Path(out), how):
        click.echo(f"{'Index' if page.parent == Path(out) else 'Report'}: {page}")


COMMANDS: tuple[click.Command, ...] = (report,)
