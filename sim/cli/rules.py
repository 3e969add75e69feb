"""`sim rules`."""

from __future__ import annotations

import os
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sim import systems

if TYPE_CHECKING:
    from sim.scenario.in_force import LineInForce
    from sim.scenario.scenario import Scenario


@click.command()
@click.argument("source", default="d20", metavar="[SYSTEM | FILE]")
@click.option("--variant", metavar="NAME", help="The scenario's variant. [default: its first]")
@click.option("--changed", is_flag=True, help="Only the lines that are changed.")
def rules(source: str, variant: str | None, changed: bool) -> None:
    """Print a shipped rulebook, or check a file and print its lines in force.

    FILE is a scenario or a rulebook. A * marks each line that it changes.

    \b
      sim rules d20
      sim rules advantage --variant advantage --changed
    """
    from sim.cli.output import print_utf8, say
    from sim.scenario.in_force import lines_in_force

    if source.casefold() in systems.books() and not (variant or changed):
        return print_utf8(systems.book_text(source.casefold()))
    lines = lines_in_force(_scenario(source), variant)
    marked = [line for line in lines if line.changed]
    count = f"{len(marked)} of {len(lines)} lines changed, marked *."
    say(count if marked else f"None of the {len(lines)} lines is changed.")
    for section, own in groupby(marked if changed else lines, lambda line: line.section):
        print(f"\n[{section}]")
        for line in own:
            _print_line(line)
    return None


def _scenario(source: str) -> Scenario:
    from sim.errors import Problem, SimError, suggest
    from sim.input import toml
    from sim.input.text import read_text
    from sim.scenario import examples
    from sim.scenario.scenario import Scenario
    from sim.scenario.settings import is_rulebook

    path = Path(source)
    if path.is_file() and path.suffix.casefold() == ".toml":
        if not is_rulebook(toml.parse(read_text(path), source)):
            return Scenario.load(source)
    elif path.suffix or source in examples.files() or os.path.lexists(path):
        return Scenario.load(source)
    elif source.casefold() not in systems.names():
        fix = suggest(source, [*systems.names(), *examples.files()])
        raise SimError(Problem(f"no such system, file or example. {fix}", file=source))
    scenario = Scenario(system=source)
    scenario._file = ""
    return scenario


def _print_line(line: LineInForce) -> None:
    from sim.cli.output import say

    say(f"{'*' if line.changed else ' '} {line.name} = {line.formula}", " " * 6)
    for formula in line.earlier:
        say(f"    was {formula}", " " * 8)
