"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from sim.systems.base import System

Command = TypeVar("Command", bound=Callable[..., Any])

data_format = click.option(
    "--format",
    "data_format",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    help="csv and json print only data, at full precision.",
)
best_play = click.option(
    "--best-play", is_flag=True, help="First refit each side's tactics to every cell."
)
everything = click.option("--all", "everything", is_flag=True, help="Print every row.")
system = click.option(
    "--system", metavar="NAME", help="The rule system, or a rulebook's file. [default: d20]"
)
allow_plugins = click.option(
    "--allow-plugins", is_flag=True, help="Run the Python files that the scenario names."
)


def running(command: Command) -> Command:
    """How a scenario is run: these become the keyword arguments of `sim.run`."""
    options = (
        click.option("--exact", is_flag=True, help="Solve exactly instead of sampling."),
        click.option("--duels", type=int, metavar="N", help="Duels for each cell."),
        click.option(
            "--precision",
            type=float,
            metavar="P",
            help="Sample each cell until its win shares are within P.",
        ),
        click.option("--seed", type=int, metavar="N", help="The same seed gives the same numbers."),
        click.option(
            "--jobs",
            type=int,
            metavar="N",
            help="Workers. [default: every core, if that would gain]",
        ),
        click.option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler."),
        allow_plugins,
    )
    for option in reversed(options):
        command = option(command)
    return command


def system_named(name: str) -> System:
    """A shipped system, or a rulebook's file."""
    from sim.scenario.problems import Problems
    from sim.scenario.system import read_system

    problems = Problems("")
    problems.flags["system",] = "--system"
    return read_system({"system": name}, Path(), (), problems)
