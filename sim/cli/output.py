"""Printing: data for programs, and tables of at most 100 columns for people."""

from __future__ import annotations

import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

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
    longest = [max((cell_len(row[n]) for row in rows), default=0) for n in range(len(headings))]
    rooms = [max(own, cell_len(heading)) for own, heading in zip(longest, headings, strict=True)]

    def too_wide() -> bool:
        return sum(rooms) + 2 * len(rooms) - 2 > width()

    # Headings give way first, onto two lines and then word by word; then the longest labels.
    for lines in (2, 9):
        for place in range(labels, len(headings)):
            if too_wide():
                rooms[place] = max(longest[place], _narrowest(headings[place], lines))
    while labels and too_wide() and max(rooms[:labels]) > 3:
        rooms[rooms.index(max(rooms[:labels]))] -= 1
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for place, (heading, room) in enumerate(zip(headings, rooms, strict=True)):
        side: Literal["left", "right"] = "left" if place < labels else "right"
        table.add_column(Text(heading), justify=side, width=room, overflow="fold")
    for row in rows:
        # textwrap breaks after hyphens, which rich would cut through.
        cells = (
            cell if cell_len(cell) <= room else textwrap.fill(cell, room)
            for cell, room in zip(row, rooms, strict=True)
        )
        table.add_row(*map(Text, cells))
    console = Console(width=width() + 1, highlight=False)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def _narrowest(heading: str, lines: int) -> int:
    """The least room in which a heading takes no more than that many lines."""
    widths = range(max(map(len, heading.split()), default=1), len(heading) + 1)
    return next((room for room in widths if len(textwrap.wrap(heading, room)) <= lines), 1)


def print_frame(frame: pd.DataFrame, labels: int) -> None:
    """A frame of text."""
    print_table(list(map(str, frame.columns)), frame.to_numpy().tolist(), labels)
