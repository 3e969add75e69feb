"""`sim new`, `sim import` and `sim schema`."""

from __future__ import annotations

import os
from pathlib import Path

import click

from sim.cli import options
from sim.errors import Problem, SimError

_SECTIONS = {"roster": "fighters", "weapons": "weapons", "armor": "armor"}


@click.command()
@click.argument("file", required=False)
@click.option("--example", metavar="NAME", help="Copy this shipped example; see sim list examples.")
@options.system
def new(file: str | None, example: str | None, system: str | None) -> None:
    """Write a commented scenario to start from. No file is ever overwritten.

    FILE is scenario.toml if left out. An example's name alone copies that example.
    """
    from sim.scenario import examples, starter

    if example and system:
        raise click.UsageError("An example has its own system. Give --example or --system.")
    if file in examples.files() and not example and not system:
        file, example = None, file
    chosen = starter.example(example) if example else None
    target = Path(file or (chosen.name if chosen else "scenario.toml"))
    if chosen and target.is_dir():
        target /= chosen.name
    elif target.suffix.casefold() != ".toml" and not target.is_dir():
        target = target.with_name(f"{target.name}.toml")
    if chosen:
        contents = starter.copy_of(chosen, target)
    else:
        game = options.system_named(system := system or "d20")
        is_file = system.casefold().endswith(".toml")  # which a scenario names from its own folder
        named = Path(os.path.relpath(system, target.parent)).as_posix() if is_file else game.name
        contents = {target: starter.template(game, named).encode()}
    written = starter.write_new(contents)
    name = f'"{target}"' if " " in str(target) else target
    flag = " --allow-plugins" * any(path.suffix == ".py" for path in contents)
    click.echo(f"Wrote {', '.join(map(str, written))}. Run it with: sim run {name}{flag}")


@click.command("import")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--kind",
    type=click.Choice(list(_SECTIONS), case_sensitive=False),
    help="What the rows are. [default: judged by the headings]",
)
@options.system
def import_(files: tuple[str, ...], kind: str | None, system: str | None) -> None:
    """Print a sheet, or pasted stat blocks, as a scenario's tables.

    FILE is a CSV, TSV or XLSX sheet of fighters, weapons or armor; a text file of stat blocks
    (3.5, Pathfinder or 5e); or a JSON bestiary (Open5e, the 5e SRD API, Improved Initiative).
    Whatever is skipped, guessed or left out goes to standard error, by row. If fighters carry
    your own gear, name its sheet too.
    """
    from sim.cli.output import print_utf8
    from sim.input.sheets import read_grids
    from sim.scenario.imports import Imports
    from sim.scenario.system import pasted_system

    imports = Imports(options.system_named(system or pasted_system(files)), {})
    if kind and kind != "roster" and kind not in imports.system.shelves:
        raise SimError(Problem(f"{imports.system.name} has no named {kind}.", "--kind"))
    for file in dict.fromkeys(files):

        def warn(message: str, file: str = file) -> None:
            click.echo(f"warning: {file}: {message}", err=True)

        grids = read_grids(Path(file), file, warn)
        for section in [_SECTIONS[kind]] if kind else imports.kinds(grids):
            imports.add(section, grids, file)
    imports.read()
    print_utf8(imports.as_toml())
    for notice in imports.notices():
        click.echo(f"warning: {notice}", err=True)
    click.echo(imports.tally(), err=True)


@click.command()
@click.option("--rulebook", is_flag=True, help="For a rulebook's file instead.")
@click.option("--system", metavar="NAME", help="For this system or rulebook's file alone.")
def schema(rulebook: bool, system: str | None) -> None:
    """Print a JSON Schema of scenario files, for completion and checks in an editor."""
    import json

    from sim.cli.output import print_utf8
    from sim.scenario.schema import rulebook_schema, scenario_schema

    only = options.system_named(system) if system else None
    made = rulebook_schema(only) if rulebook else scenario_schema(only)
    print_utf8(json.dumps(made, indent=1, ensure_ascii=False) + "\n")


COMMANDS: tuple[click.Command, ...] = (new, import_, schema)
