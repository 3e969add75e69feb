"""Saying what was skipped or guessed: by row, but only once for what many rows share."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

from sim.errors import Problem
from sim.input.headings import Headings, squeezed
from sim.input.rows import Row, Sheet

_SHARED = 4  # a note on this many rows gets a line of its own
_MANY = 10  # past this many rows, what they leave out is given as one line
_OMISSION = re.compile(r'^left out: |: "[^"0-9]*" is left out$|^the alternative .* is not used$')
_OMITTED = (
    "abilities or other attacks are left out; `sim import` and the results name them for each "
    "fighter"
)


def by_row(file: str, notes: Sequence[tuple[Row, Sequence[str]]]) -> Iterator[Problem]:
    if sum(any(map(_OMISSION.search, own)) for _, own in notes) > _MANY:
        notes = [(row, [_OMITTED if _OMISSION.search(n) else n for n in own]) for row, own in notes]
    holders: dict[str, list[Row]] = {}
    for row, own in notes:
        for note in dict.fromkeys(own):
            holders.setdefault(note, []).append(row)
    for note, rows in holders.items():
        if len(rows) >= _SHARED:
            where = f"{rows[0].sheet.unit}s {spans(row.line_of(note) for row in rows)}"
            yield Problem(_sentence(note), where, file)
    for row, own in notes:
        if rare := [note for note in dict.fromkeys(own) if len(holders[note]) < _SHARED]:
            yield Problem(_sentence("; ".join(rare)), row.name[:60], file, row.line_of(rare[0]))


def spans(numbers: Iterable[int]) -> str:
    """Row numbers, shortly.

    >>> spans([2, 3, 4, 7])
    '2-4, 7'
    """
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ", ".join(f"{first}-{last}" if last > first else str(first) for first, last in runs)


def unused_columns(
    sheet: Sheet, unused: Sequence[str], headings: Headings, everything: bool
) -> Iterator[Problem]:
    known = headings.known
    missing = [word for word, column in known.items() if column not in sheet.headings]
    named = []
    for heading in unused:
        if squeezed(heading) in headings.idle:
            named += [heading] * everything
        else:
            near = get_close_matches(squeezed(heading)[:40], missing, n=1, cutoff=0.8)
            named.append(heading[:40] + (f' (did you mean "{known[near[0]]}"?)' if near else ""))
    if named:
        yield Problem(f"these columns are not used: {', '.join(named)}.", file=sheet.file)


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?")) else f"{text}."
