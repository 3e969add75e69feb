"""What the results say, in sentences that claim nothing within the noise."""

from __future__ import annotations

from collections.abc import Iterator
from math import floor

import numpy as np
import pandas as pd

from sim.balance.judging import overall
from sim.plots._cells import Cells
from sim.report import rankings, worth
from sim.report.phrases import (
    Finding,
    Row,
    amount,
    cell_name,
    change,
    quoted,
    sentence,
    side_name,
    under,
)
from sim.results.results import Results
from sim.stats import noise
from sim.stats.average import averaged
from sim.stats.display import counted, number
from sim.stats.intervals import wilson
from sim.stats.measures import MANY_STALEMATES

_COMPARED = ("rounds_mean", "win_a", "win_b", "first_round_kill")
_FEWEST_DUELS = 100  # with fewer, the far tails of an interval cannot be trusted


def findings(results: Results, verdicts: pd.DataFrame) -> list[Finding]:
    cells = Cells(results, "summary", None)
    found = [_baseline(results)]
    if (cells.facts["duels"] or _FEWEST_DUELS) < _FEWEST_DUELS:
        few = f"Fewer than {_FEWEST_DUELS} duels a cell are too few to compare anything. Run more."
        return [*found, Finding(few)]
    if len(results._frame("differences")):
        changes = Cells(results, "differences", None)
        found += [_variants(changes), *_largest_swing(changes)]
    found += _stalemates(cells)
    found += worth.findings(results)
    return [*found, *rankings.findings(results), *_targets(verdicts)]


def _baseline(results: Results) -> Finding:
    variant = results._about["variants"][0]
    cells = Cells(results, "summary", {"variant": variant})
    (row,) = cells.mean(["variant"]).to_dict("records")
    over = f" over {counted(row['cells'], 'cell')}" * (row["cells"] > 1)
    limit = f", with stalemates counted as {cells.facts['max_rounds']:,}" * row["round_limited"]
    text = sentence(
        f"{under(cells, variant)}a fight lasts {amount(row, 'rounds_mean')} rounds on average{over}"
        f"{limit}, and {amount(row, 'first_round_kill')} of duels end in the first round"
    )
    if not rankings.is_mirrored(cells):
        a, b = side_name(cells, "a"), side_name(cells, "b")
        draws = f"; {amount(row, 'draw')} are draws" * (row["draw"] >= 0.0005)
        text += f" Wins go {amount(row, 'win_a')} to {a} and {amount(row, 'win_b')} to {b}{draws}."
    return Finding(text)


def _variants(changes: Cells) -> Finding:
    means = changes.mean(["variant"])
    sure = {stat: noise.signs(means, stat, len(means) * len(_COMPARED)) for stat in _COMPARED}
    each = noise.signs(changes.frame, "rounds_mean", len(changes.frame))
    lines = []
    for place, row in enumerate(means.to_dict("records")):
        own = (changes.frame["variant"] == row["variant"]).to_numpy()
        ends = changes.frame.loc[own, [f"{s}_{e}" for s in _COMPARED for e in ("low", "high")]]
        if (ends.abs() < noise.ROUNDING).all(axis=None):
            lines.append(f"{quoted(row['variant'])} changes neither wins nor length in any cell.")
            continue
        line = _variant(changes, row, {stat: sure[stat][place] for stat in _COMPARED})
        if row["round_limited"]:
            line += _without_stalemates(changes, changes.frame[own], len(means))
        longer, shorter = int((each[own] > 0).sum()), int((each[own] < 0).sum())
        if longer and shorter:
            line += f" Fights are clearly longer in {counted(longer, 'cell')}"
            line += f" and clearly shorter in {shorter:,}."
        lines.append(line)
    over = ", on average over the cells that they share" * bool(changes.varying())
    return Finding(f"Compared with {quoted(changes.facts['variants'][0])}{over}:", lines)


def _variant(changes: Cells, row: Row, sure: dict[str, int]) -> str:
    name, exact = quoted(row["variant"]), changes.facts["exact"]
    if sure["rounds_mean"]:
        way = "longer" if sure["rounds_mean"] > 0 else "shorter"
        text = f"{name} makes fights {way} by {change(row, 'rounds_mean')}"
    elif exact:
        text = f"{name} leaves the mean length as it is"
    else:
        text = f"{name} changes the mean length by no more than the noise"
    if row["round_limited"]:
        text += f" (with stalemates counted as {counted(changes.facts['max_rounds'], 'round')})"
    subjects = {"first_round_kill": "first-round kills"}
    if not rankings.is_mirrored(changes):
        # B's wins say something new only where draws change.
        sides = "a" if sure["win_a"] and abs(row["draw"]) < 0.001 else "ab"
        subjects = {f"win_{side}": f"{side.upper()}'s wins" for side in sides} | subjects
    moves = [
        f"{subject} {'rise' if sure[stat] > 0 else 'fall'} by {change(row, stat)}"
        for stat, subject in subjects.items()
        if sure[stat] and abs(row[stat]) >= 0.0005
    ]
    return f"{text}. {sentence('; '.join(moves))}" if moves else f"{text}."


def _without_stalemates(changes: Cells, own: pd.DataFrame, variants: int) -> str:
    """One endless cell can outweigh all the rest, and even turn the average round."""
    rest = own[~own["round_limited"]]
    if rest.empty:
        return ""
    means = averaged(rest, "differences", changes.labels, ["variant"])
    (sure,) = noise.signs(means, "rounds_mean", variants * len(_COMPARED))
    size = change(means.iloc[0].to_dict(), "rounds_mean")
    what = (
        f"fights are {'longer' if sure > 0 else 'shorter'} by {size}" if sure else "no change shows"
    )
    return f" Over the {counted(len(rest), 'cell')} without stalemates, {what}."


def _largest_swing(changes: Cells) -> Iterator[Finding]:
    """By what is sure of each cell, since the largest of many estimates is flattered by luck."""
    frame = changes.frame
    low, high = noise.widened(frame, "win_a", len(frame))
    least = np.maximum(low, -high)
    if changes.varying() and least.max() >= 0.02:
        (row,) = frame.iloc[[int(least.argmax())]].to_dict("records")
        way, exact = "rise" if row["win_a"] > 0 else "fall", changes.facts["exact"]
        size = (
            change(row, "win_a")
            if exact
            else f"at least {floor(least.max() * 100)} percentage points"
        )
        yield Finding(
            f"{'No swing is larger than this' if exact else 'One of the largest swings'}: under "
            f"{quoted(row['variant'])}, with {cell_name(changes, row)}, A's wins {way} by {size}."
        )


def _stalemates(cells: Cells) -> Iterator[Finding]:
    frame, lines = cells.frame, []
    least = frame["stalemate"].to_numpy()
    if not cells.facts["exact"]:
        least, _ = wilson(least, frame["duels"].to_numpy(float), noise.z_among(len(frame)))
    for variant, own in frame.assign(least=least).groupby("variant", sort=False):
        if stuck := int((own["least"] >= MANY_STALEMATES).sum()):
            (row,) = own.nlargest(1, "least").to_dict("records")
            share = number("stalemate", row["least"])
            if not cells.facts["exact"]:
                share = f"at least {floor(row['least'] * 1000) / 10:.1f}%"
            count = f"pass {MANY_STALEMATES:.1%} in {stuck:,} of {len(own):,} cells, and "
            text = f"they {count * (len(own) > 1)}are {share} of duels with {cell_name(cells, row)}"
            lines.append(sentence(under(cells, str(variant)) + text))
    if lines:
        limit = counted(cells.facts["max_rounds"], "round")
        yield Finding(
            f"There are stalemates, in which both still stand after {limit}:",
            lines,
        )


def _targets(verdicts: pd.DataFrame) -> Iterator[Finding]:
    if len(verdicts):
        each = [overall(rows["verdict"].tolist()) for _, rows in verdicts.groupby("target")]
        tally = ", ".join(f"{each.count(verdict)} {verdict}" for verdict in dict.fromkeys(each))
        yield Finding(f"The scenario sets {counted(len(each), 'balance target')}: {tally}.")
