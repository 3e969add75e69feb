"""Findings on what armor is worth."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from sim.plots._cells import Cells
from sim.report.phrases import (
    Finding,
    amount,
    cell_name,
    quoted,
    sentence,
    side_name,
    under,
)
from sim.results.results import Results
from sim.stats import noise
from sim.stats.armor import EVEN_BARE
from sim.stats.display import counted


def findings(results: Results) -> Iterator[Finding]:
    if len(results._frame("armor")):
        yield _armor(results)
        yield from _odd_armor(Cells(results, "armor", None))


def _armor(results: Results) -> Finding:
    cells = Cells.having(results, "endurance", None)
    what = "armor"
    if "armor_bonus" in cells.frame and cells.frame["armor_bonus"].notna().any():
        first = cells.frame.drop_duplicates("armor")
        altered = any(".armor." in key for key in cells.labels)  # its name no longer describes it
        if (len(first) == 1 or cells.swept("armor")) and not altered:
            heaviest = first.nlargest(1, "armor_bonus")["armor"].iloc[0]
            cells.pick("armor", heaviest)
            what = quoted(heaviest)
    sides = cells.values("wearer")
    worn = f" on {side_name(cells, sides[0])}" if len(sides) == 1 else ""
    # Endurance is 1 where the opponent cannot drop even the bare fighter. Such a case is left out
    # under every variant, so that the variants' averages stay comparable.
    spot = [cells.frame[key] for key in (*cells.labels[1:], "wearer")]
    endless = (
        cells.frame["notes"].str.contains(EVEN_BARE).groupby(spot, dropna=False).transform("any")
    )
    why = "even a bare fighter outlasts the round limit"
    if endless.all():
        return Finding(f"What {what}{worn} adds to survival cannot be told: {why}.")
    left_out = cells.frame.loc[endless, [*cells.labels[1:], "wearer"]].drop_duplicates()
    cells.frame = cells.frame[~endless]
    lines = []
    for row in cells.mean(["variant"], "endurance", "damage_prevented").to_dict("records"):
        bound = "at least " * row["endurance_lower_bound"]
        lasting = f"lasts {bound}{amount(row, 'endurance')} times as long"
        stopped = ""
        if np.isfinite(row["damage_prevented"]):
            stopped = f"; damage stopped: {amount(row, 'damage_prevented')}"
        lines.append(sentence(f"{under(cells, row['variant'])}the wearer {lasting}{stopped}"))
    over = ", on average" * (len(cells.frame) > len(lines))
    if len(left_out):
        over += f" (without {counted(len(left_out), 'case')} in which, under some variant, {why})"
    return Finding(f"What {what}{worn} is worth against wearing none{over}:", lines)


def _odd_armor(cells: Cells) -> Iterator[Finding]:
    frame = cells.frame
    harms = frame[noise.signs(frame, "score_gain", len(frame)) < 0]
    stops = frame[np.isposinf(frame["toughness"])]
    nothing = (
        "no damage can get through"
        if cells.facts["exact"]
        else "no damage got through in the duels played"
    )
    for rows, what in (
        (
            harms.sort_values("score_gain_high", kind="stable"),
            "the wearer does worse than with no armor (a draw is half a win)",
        ),
        (stops, nothing),
    ):
        if len(rows):
            (row,) = rows.head(1).to_dict("records")
            armor = quoted(row["armor"]) if "armor" in row else "the armor"
            yield Finding(
                f"In {len(rows):,} of the {len(frame):,} cases of worn armor, {what}. One is "
                f"{armor} on {row['wearer'].upper()} under {quoted(row['variant'])}, with "
                f"{cell_name(cells, row)}."
            )
