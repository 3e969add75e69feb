"""`sim serve`."""

from __future__ import annotations

import sys
from pathlib import Path
from threading import Thread

import click

from sim.cli import options
from sim.errors import Problem, SimError


@click.command()
@click.argument("source", metavar="[FILE_OR_FOLDER]", default=".")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8420,
    metavar="N",
    help="Another is taken if this one is in use.  [default: 8420]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.allow_plugins
def serve(source: str, port: int, no_browser: bool, allow_plugins: bool) -> None:
    """Open the workbench in a browser: change a rule, and watch the chart move.

    It starts with a scenario file, an example by name, or a new scenario. It reads and saves only
    under that file's folder, the folder named, or else the current one.
    """
    import webbrowser

    from sim.scenario import examples
    from sim.serve.app import LOOPBACK, serving
    from sim.serve.folder import Folder

    path = Path(source)
    if path.is_dir():
        folder, first = Folder(path), {}
    elif path.exists():
        folder, first = Folder(path.parent), {"name": path.name}
        folder.open(path.name)
    elif source in examples.files():
        folder, first = Folder(Path()), {"example": source}
    else:
        fix = "no such file, folder or example. To start a new scenario, leave the name out."
        raise SimError(Problem(fix, file=source))
    with serving(folder, first, port, allow_plugins) as server:
        address = f"http://{LOOPBACK}:{server.port}/"
        click.echo(f"The workbench is at {address}")
        click.echo(f"It saves in {folder.root}. Press Ctrl-C to stop it.")
        if not no_browser and sys.stdout.isatty():
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.serve_forever()
