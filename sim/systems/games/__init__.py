"""The shipped games.

A rulebook is a TOML file in one of these folders, named after it. A `reader.py` beside it reads
that game's fighters.
"""

from functools import cache
from pathlib import Path


@cache
def books() -> dict[str, Path]:
    return {file.stem: file for file in Path(__file__).parent.glob("*/*.toml")}


def book_text(name: str) -> str:
    """A long book goes on in the files of a folder that has its name."""
    first = books()[name]
    files = (first, *sorted(first.with_suffix("").glob("*.toml")))
    return "\n".join(file.read_text("utf-8") for file in files)
