"""`sim rules`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sim import systems

if TYPE_CHECKING:
    from sim.scenario.in_force import Part
    from sim.scenario.scenario import Scenario


@click.command()
@click.argument("source", default="d20", metavar="[SYSTEM | FILE]")
@click.argument("block", required=False, metavar="[BLOCK]")
@click.option("--variant", metavar="NAME", help="The scenario's variant. [default: its first]")
@click.option("--changed", is_flag=True, help="Only the lines that are changed.")
@click.option("--in-force", is_flag=True, help="Every block that the scenario's fights use, whole.")
@click.option("--whole", is_flag=True, help="Every block, whole.")
def rules(
    source: str, block: str | None, variant: str | None, changed: bool, in_force: bool, whole: bool
) -> None:
    """Print a rulebook's core and list its blocks, or print one BLOCK.

    FILE is a scenario or a rulebook, which is checked. A * marks each line that it changes.

    \b
      sim rules d20
      sim rules d20 spillover
      sim rules bleeding --variant bleeding --in-force
    """
    from sim.cli.output import say
    from sim.errors import SimError
    from sim.scenario.in_force import blocks_in_force, parts_of

    if source.casefold() in systems.books() and not (variant or changed or in_force):
        return _print_shipped(source.casefold(), block, whole)
    scenario = _scenario(source)
    variant_shown, parts = parts_of(scenario, variant)
    if in_force:
        if "matchups" not in scenario._data:
            raise SimError(f"--in-force: {source} has no fights. Give it a scenario.")
        used = blocks_in_force(scenario, variant_shown)
        parts = [part for part in parts if not part.block or part.block in used]
    parts = _named(block, parts) if block else parts
    lines = [line for part in parts for line in part.lines.values()]
    marked = sum(line.changed for line in lines)
    count = f"{marked} of {len(lines)} lines changed, marked *."
    say(count if marked else f"None of the {len(lines)} lines is changed.")
    listed = []
    for part in parts:
        is_changed = any(line.changed for line in part.lines.values())
        if is_changed or (not changed and (not part.block or block or in_force or whole)):
            _print_part(part, changed)
        elif not changed:
            listed.append(part)
    return _list_blocks(source, listed)


def _named(name: str, parts: list[Part]) -> list[Part]:
    from sim.errors import SimError, suggest
    from sim.rulebook.book import block_key

    if found := [part for part in parts if part.block and part.block.key == block_key(name)]:
        return found
    names = [part.path[1] for part in parts if part.block]
    raise SimError(f'there is no block "{name}". {suggest(name, names)}')


def _print_shipped(name: str, block: str | None, whole: bool) -> None:
    """As its file has it. A book that needs no Python is printed whole, since a copy works."""
    from sim.cli.output import print_utf8
    from sim.scenario.in_force import laid
    from sim.systems.book import text

    written, parts = systems.book_text(name), laid(text.layers(name), [])
    if block:
        parts = _named(block, parts)
        books = (written, systems.book_text("blank"))
        blocks = (text.block(book, *part.path) for part in parts for book in dict.fromkeys(books))
        print_utf8("\n\n".join(filter(None, blocks)) + "\n")
    elif whole or not systems.books()[name].with_name("reader.py").exists():
        print_utf8(written)
    else:
        print_utf8(text.core(written) + "\n")
        _list_blocks(name, [part for part in parts if part.block])


def _list_blocks(source: str, blocks: list[Part]) -> None:
    from sim.cli.output import say

    for kind in dict.fromkeys(part.path[0] for part in blocks):
        print(f"\n{kind.capitalize()}")
        for part in (part for part in blocks if part.path[0] == kind):
            about = part.lines.get("about")
            say(f"  {part.path[1]}: {about.formula}" if about else f"  {part.path[1]}", " " * 6)
    if blocks:
        print(f'\n`sim rules {source} "{blocks[0].path[1]}"` prints one, and --whole all of them.')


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


def _print_part(part: Part, only_changed: bool) -> None:
    from sim.cli.output import say
    from sim.input.toml import dotted

    print(f"\n[{dotted(part.path)}]")
    for line in part.lines.values():
        if line.changed or not only_changed:
            say(f"{'*' if line.changed else ' '} {line.name} = {line.formula}", " " * 6)
            for formula in line.earlier:
                say(f"    was {formula}", " " * 8)
