"""A stat block's file, named on the command line where a fighter would be."""

from __future__ import annotations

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
    files = {word: Path(word) for word in words if _is_file(word)}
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
        taken = [*words, *names.values(), *base._data.get("fighters", ())]
        if any(Names([name]).meant(other) for other in taken):
            name = f"{name} ({path.name})"
        names[file] = name
        base = base.vary(fighters={name: keys})
        for notice in pasted.notices:
            if notice.message.startswith("skipped"):  # the rest is shown with the result
                warnings.warn(str(notice), SimWarning, stacklevel=2)
    return base, tuple(names.get(word, word) for word in words)


def _is_file(word: str) -> bool:
    return not word.startswith("--") and word.casefold().endswith(BLOCK_SUFFIXES)
