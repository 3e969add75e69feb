"""What else the results say, from the largest effect to the smallest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sim.plots._cells import Cells
from sim.plots._words import plain
from sim.report import sentences as say
from sim.report.figures import SMALL_SHARE, Figures
from sim.report.sentences import WORDS, Sentence, largest, quoted
from sim.stats import noise
from sim.stats.display import counted

MOST_FINDINGS = 5
_SWEPT = ("win_a", "wipe_a", "rounds_mean", "endurance", "stalemate")


def findings(figures: Figures, answered: Sequence[str] = ()) -> tuple[list[str], list[str]]:
    """The few that lead, and the rest. Those that lead are each about something different."""
    if not figures.comparable:
        return [], []
    found = [one for one in _candidates(figures.with_armor()) if one and one.size >= 1]
    found.sort(key=lambda one: -one.size)
    topics = {(one.key, one.stat) for one in found if one.text in answered}
    first: list[str] = []
    rest = []
    for one in found:
        if (one.key, one.stat) not in topics and len(first) < MOST_FINDINGS:
            topics.add((one.key, one.stat))
            first.append(one.text)
        elif one.text not in answered:
            rest.append(one.text)
    return first, rest


def _candidates(figures: Figures) -> Iterator[Sentence | None]:
    baseline, *others = figures.variants
    yield from (say.against_baseline(figures, stat) for stat in WORDS)
    yield from (say.standings(figures, variant) for variant in figures.variants)
    for key in figures.choices():
        if figures.mirrored and key in ("a", "b"):
            continue
        for stat in _SWEPT:
            if spread := say.across(figures, baseline, key, stat):
                # What holds without any variant is background to what the variants do.
                yield spread._replace(size=max(spread.size / 4, 1) if others else spread.size)
            yield largest(say.depending_on(figures, name, key, stat) for name in others)
    if len(figures.results._worn()):
        yield from _odd_armor(figures, Cells(figures.results, "armor", None))


def fight_name(figures: Figures, row: dict[Any, Any]) -> str:
    """What sets one row apart from the others, its variant aside."""
    swept = [key for key in figures.fights.varying() if key not in ("a", "b")]
    parts = [f"{figures.key_name(key)}: {plain(row[key])}" for key in swept]
    return f"{plain(row['a'])} against {plain(row['b'])}" + f" ({'; '.join(parts)})" * bool(parts)


def _odd_armor(figures: Figures, cells: Cells) -> Iterator[Sentence]:
    """Armor that harms its wearer, or that nothing gets through. A designer must hear of both."""
    frame = cells.frame
    harms = frame[
        (noise.signs(frame, "score_gain", len(frame)) < 0) & (frame["score_gain"] <= -SMALL_SHARE)
    ]
    nothing = "no damage can get through" if cells.facts["exact"] else "no damage got through"
    for stat, rows, what in (
        (
            "score_gain",
            harms.sort_values("score_gain_high", kind="stable"),
            "the wearer does worse than with no armor",
        ),
        ("toughness", frame[np.isposinf(frame["toughness"])], nothing),
    ):
        if len(rows):
            (row,) = rows.head(1).to_dict("records")
            armor = quoted(row["armor"]) if "armor" in row else "the armor"
            text = (
                f"In {len(rows):,} of {counted(len(frame), 'case')}, {what}. One is {armor} on "
                f"side {row['wearer'].upper()}, {say.under(figures, row['variant'])}"
                f"in {fight_name(figures, row)}."
            )
            yield Sentence(text, np.inf, stat)
