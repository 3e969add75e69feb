"""Printing: data for programs, and tables of at most 100 columns for people."""

from __future__ import annotations

import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

WIDTH = 100


def width() -> int:
    return (
        min(shutil.get_terminal_size((WIDTH, 0)).columns, WIDTH) if sys.stdout.isatty() else WIDTH
    )


def print_data(frame: pd.DataFrame, data_format: str) -> None:
    """CSV or JSON, in UTF-8 whatever the console's code page."""
    from sim.results.export import to_csv, to_json

    print_utf8(to_csv(frame) if data_format == "csv" else to_json(frame))


def print_utf8(text: str) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode("utf-8", "replace"))
    sys.stdout.buffer.flush()


def say(text: str = "", indent: str = "") -> None:
    """A paragraph, wrapped."""
    print(textwrap.fill(text, width(), subsequent_indent=indent))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], labels: int) -> None:
    """The first `labels` columns are text, which may wrap; the rest are figures, which never do."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for place, heading in enumerate(headings):
        if place < labels:
            table.add_column(Text(heading), overflow="fold")
        else:
            unbroken = (*heading.split(), *(row[place] for row in rows))
            table.add_column(Text(heading), justify="right", width=max(map(cell_len, unbroken)))
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console(width=width(), highlight=False)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def print_frame(frame: pd.DataFrame, labels: int) -> None:
    """A frame of text."""
    print_table(list(map(str, frame.columns)), frame.to_numpy().tolist(), labels)
