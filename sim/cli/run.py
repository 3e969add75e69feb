"""`sim run`."""

from __future__ import annotations

import gc
from typing import Any

import click

from sim.cli import options
from sim.table_names import TABLES


@click.command()
@click.argument("file")
@click.option(
    "--table",
    type=click.Choice([*TABLES, "unbeaten"], case_sensitive=False),
    default="summary",
    help="The table to print.",
)
@click.option(
    "--by",
    metavar="COLUMNS",
    multiple=True,
    help="Keep these columns, parted by commas, and average over the rest.",
)
@options.data_format
@click.option("--all", "everything", is_flag=True, help="Print every row of a long table.")
@click.option("--save", metavar="DIR", help="Also save all the results, for sim.load.")
@options.best_play
@options.running
def run(
    file: str,
    table: str,
    by: tuple[str, ...],
    data_format: str,
    everything: bool,
    save: str | None,
    best_play: bool,
    **how: Any,
) -> None:
    """Run a scenario file, or a shipped example by name, and print a table."""
    gc.set_threshold(1_000_000)  # a sweep keeps nearly all that it makes
    if best_play:
        from sim.balance.best_play import best_play as play
    else:
        from sim.results.results import run as play

    found, kept = play(file, **how), ",".join(by) or None
    if save:
        click.echo(f"Saved to {found.save(save)}", err=True)
    if data_format == "table":
        from sim.cli.results_text import print_results

        print_results(found, table, kept, everything)
    else:
        from sim.cli.output import print_data

        print_data(found.table(table, kept), data_format)
        for sentence in found._about.get("best_play", ()):
            click.echo(sentence, err=True)
