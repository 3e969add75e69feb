"""What else the results say, from the largest effect to the smallest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from sim.plots._cells import Cells
from sim.report import sentences as say
from sim.report.figures import SMALL_SHARE, Figures
from sim.report.sentences import Sentence, largest
from sim.report.wording import WORDING, quoted, setup_name, under
from sim.stats import noise
from sim.stats.display import counted
from sim.stats.intervals import Estimate

MOST_FINDINGS = 5
_OF_DUELS = ("win_a", "first_round_kill")
_SWEPT = ("rounds_mean", "endurance", "stalemate")


def findings(figures: Figures, answered: Sequence[str] = ()) -> tuple[list[str], list[str]]:
    """The few that lead, and the rest. Those that lead are each about something different."""
    if not figures.comparable:
        return [], []
    every = {one.text: one for one in _candidates(figures.with_armor()) if one and one.size >= 1}
    found = sorted(every.values(), key=lambda one: -one.size * (4 if one.reverses else 1))
    said = {
        one.text for one in found if one.text.removeprefix("On average, ")[1:] in " ".join(answered)
    }

    def topic(one: Sentence) -> tuple[str, ...]:
        return one.key, one.stat, one.reverses * figures.groups

    topics = {topic(one) for one in found if one.text in said}
    first: list[str] = []
    rest = []
    for one in found:
        if topic(one) not in topics and len(first) < MOST_FINDINGS:
            topics.add(topic(one))
            first.append(one.text)
        elif one.text not in said:
            rest.append(one.text)
    return first, rest


def _candidates(figures: Figures) -> Iterator[Sentence | None]:
    baseline, *others = figures.variants
    # For a group, a win is nearly always the other side of a wipe.
    for stat in (stat for stat in WORDING if not (figures.groups and stat in _OF_DUELS)):
        yield from say.of_variants(figures, stat)
        if stat in figures.by("variant")[baseline]:
            mixed = (name for name in others if figures.is_mixed(name, stat))
            yield from (say.depending_on(figures, name, figures.setup, stat) for name in mixed)
    yield from (say.standings(figures, variant) for variant in figures.variants)
    for key in figures.choices():
        if figures.mirrored and key in ("a", "b"):
            continue
        for stat in ("wipe_a" if figures.groups else "win_a", *_SWEPT):
            if spread := say.across(figures, baseline, key, stat):
                # What holds without any variant is background to what the variants do.
                yield spread._replace(size=max(spread.size / 4, 1) if others else spread.size)
            yield largest(
                say.depending_on(figures, name, key, stat)
                for name in others
                if not figures.is_mixed(name, stat)
            )
    if figures.about_armor and len(figures.results._worn()):
        yield from _odd_armor(figures, Cells(figures.results, "armor", None))


def _odd_armor(figures: Figures, cells: Cells) -> Iterator[Sentence]:
    """Armor that harms its wearer, or that nothing gets through. A designer must hear of both."""
    frame = cells.frame
    _, most = noise.sure_ends(Estimate.of(frame, "score_gain"), len(frame))
    harms = frame[(most < 0) & (frame["score_gain"] <= -SMALL_SHARE)]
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
                f"{cells.side(row['wearer'])}, {under(figures, row['variant'])}"
                f"in {setup_name(figures, row)}."
            )
            yield Sentence(text, np.inf, stat)
