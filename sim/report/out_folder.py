"""The output folder: which subfolder each report gets, and the index of them all."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sim.errors import Problem, SimError
from sim.folders import replacing
from sim.report.render import render
from sim.report.sources import CARD, Entry
from sim.results.results import SAVED

_FIELDS = ("title", "facts", "lead", "origin", "text")


def check(out: Path) -> None:
    """Fail before the long work. An index here would replace the files that sim wrote before."""
    if os.path.lexists(out) and not out.is_dir():
        raise SimError(Problem("is not a folder. Choose another for --out.", file=str(out)))
    for mark, what in ((CARD, "is itself a report"), (SAVED, "holds saved results")):
        if os.path.lexists(out / mark):
            raise SimError(Problem(f"{what}. Choose another folder for --out.", file=str(out)))


def place(entry: Entry, out: Path, written: set[str], batch: Sequence[Entry]) -> Path:
    """The scenario's own earlier folder; else its name, numbered if another report has that."""
    folders = {folder.name.casefold(): folder for folder in _folders(out)}
    cards = {name: card for name, folder in folders.items() if (card := _card(folder))}
    stem, others = entry.name.casefold(), {other.origin for other in batch} - {entry.origin}
    for field, value in (("origin", entry.origin), ("text", entry.text)):
        for name, card in cards.items():
            family = name == stem or name.rpartition("-")[0] == stem
            if (
                family
                and name not in written
                and card[field] == value
                and card["origin"] not in others
            ):
                return folders[name]
    taken = {*cards, *(name for name, folder in folders.items() if os.path.lexists(folder / SAVED))}
    if stem not in taken:
        return out / entry.name
    taken |= {*folders, *(other.name.casefold() for other in batch)}
    return out / next(f"{entry.name}-{n}" for n in count(2) if f"{stem}-{n}" not in taken)


def write_card(folder: Path, entry: Entry, line: dict[str, str]) -> None:
    card = line | {"origin": entry.origin, "text": entry.text}
    (folder / CARD).write_bytes(json.dumps(card, indent=1).encode())


def write_index(out: Path) -> Path:
    """Of every report in the folder, whichever run wrote it."""
    with replacing(out) as draft:
        reports = [
            card | {"name": folder.name, "link": f"{quote(os.fsencode(folder.name))}/index.html"}
            for folder in _folders(out)
            if (card := _card(folder)) and (folder / "index.html").is_file()
        ]
        (draft / "index.html").write_bytes(render("index.html", title="Reports", reports=reports))
    return out / "index.html"


def _folders(out: Path) -> list[Path]:
    try:
        return sorted((path for path in out.iterdir() if path.is_dir()), key=lambda path: path.name)
    except OSError:
        return []


def _card(folder: Path) -> dict[str, Any] | None:
    try:
        card = json.loads((folder / CARD).read_bytes())
        return {field: card[field] for field in _FIELDS}
    except (OSError, ValueError, KeyError, TypeError):
        return None
