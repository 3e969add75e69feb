"""A stat block's file, named on the command line where a fighter would be."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path

from sim.errors import Problem, SimError, SimWarning
from sim.input.text import read_text
from sim.scenario.names import Names
from sim.scenario.scenario import Scenario
from sim.scenario.settings import BLOCK_SUFFIXES


def with_blocks(base: Scenario, words: Sequence[str]) -> tuple[Scenario, tuple[str, ...]]:
    """The scenario with the fighter of each such file, and the words with its name instead."""
    pieces = [_pieces(word) for word in words]
    parts = [part for own in pieces for part in own]
    files = {part: Path(part) for part in parts if _is_file(part)}
    if not files:
        return base, tuple(words)
    from sim.input.blocks import system_in
    from sim.scenario.pasted import read_pasted

    if not base._text and "system" not in base._data and (game := system_in(files.values())):
        base = base.vary(system=game)
    system, names = base._system(), dict[str, str]()
    for file, path in files.items():
        pasted = read_pasted(read_text(path), system, file)
        name, *others = pasted.fighters
        if others:
            raise SimError(
                Problem(
                    f"has {len(pasted.fighters):,} fighters. Name one, as in: "
                    f'sim duel "{name}" "{others[0]}" --file {file}',
                    file=file,
                )
            )
        keys = pasted.fighters[name]
        # In `sim duel my-ogre.txt ogre`, the second is still the catalogue's.
        taken = [*parts, *names.values(), *base._data.get("fighters", ())]
        if any(Names([name]).meant(other) for other in taken):
            name = f"{name} ({path.name})"
        names[file] = name
        base = base.vary(fighters={name: keys})
        for notice in pasted.notices:
            if notice.message.startswith("skipped"):  # the rest is shown with the result
                warnings.warn(str(notice), SimWarning, stacklevel=2)
    return base, tuple("".join(names.get(part, part) for part in own) for own in pieces)


def _pieces(word: str) -> list[str]:
    """A side such as "2 hulk.txt, orc" as its names, and the counts and commas between them."""
    if word.startswith("--") or os.path.lexists(word):
        return [word]
    return re.split(r"((?:^|\s*,)\s*(?:[0-9]+ +(?:[xX×] +)?)?)", word)


def _is_file(word: str) -> bool:
    return not word.startswith("--") and word.casefold().endswith(BLOCK_SUFFIXES)
