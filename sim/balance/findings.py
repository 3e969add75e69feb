"""Findings, and whether each holds under every reading of the rules."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from sim.balance.judging import overall
from sim.stats import noise
from sim.stats.display import is_share
from sim.stats.intervals import around
from sim.stats.noise import CLOSE, ROUNDING

AS_WRITTEN = "as written"
HOLDS, DEPENDS = "holds", "depends"
HIGHER, LOWER, EQUAL = "higher", "lower", "equal"
_COLUMNS = (
    "stat", "subject", "finding", "against", "value", "value_low", "value_high", "least",
    "most", "verdict", "depends_on", "round_limited", "method",
)  # fmt: skip


def table(
    figures: pd.DataFrame, by: list[str], targets: Mapping[str, pd.DataFrame]
) -> pd.DataFrame:
    """`targets` holds the table of `check` under each reading, or nothing."""
    rows = []
    for labels, own in figures.groupby([*by, "stat"], sort=False):
        written = own[own["reading"] == AS_WRITTEN]
        baseline, *others = written["variant"]
        order = written.sort_values("value", ascending=False, kind="stable")["variant"]
        pairs = [("difference", other, baseline) for other in others]
        # The whole order holds just if each variant stays above the next.
        pairs += [("order", *pair) for pair in pairwise(order) if len(others) > 1]
        names = dict(zip([*by, "stat"], labels, strict=True))
        rows += [{"kind": kind, **names, **_compared(own, *pair)} for kind, *pair in pairs]
    if targets:
        rows += _targets(targets)
    return pd.DataFrame(rows, columns=["kind", *by, *_COLUMNS])


def _compared(figures: pd.DataFrame, subject: str, against: str) -> dict[str, Any]:
    one, other = (figures[figures["variant"] == n].set_index("reading") for n in (subject, against))
    gap = one["value"] - other["value"]
    # Variants that share some duels have less noise between them than this, never more.
    own, others = ((side["value_high"] - side["value_low"]) / 2 for side in (one, other))
    margin = np.hypot(own, others)
    sign = noise.sign(gap, margin)
    outcome = np.select(
        [sign > 0, sign < 0, gap.abs() <= ROUNDING],
        [HIGHER, LOWER, np.where(_same_duels(one, other), EQUAL, CLOSE)],
        CLOSE,
    )
    return {
        "subject": subject,
        "against": against,
        **around(gap[AS_WRITTEN], margin[AS_WRITTEN]).columns("value"),
        "least": gap.min(),
        "most": gap.max(),
        **_verdict(dict(zip(gap.index, map(str, outcome), strict=True))),
        "round_limited": bool((one["round_limited"] | other["round_limited"]).any()),
        "method": one["method"].iloc[0],
    }


def _same_duels(one: pd.DataFrame, other: pd.DataFrame) -> Any:
    """Two samples can tie by luck, and do so often near 0 and 1, so their figures cannot tell."""
    same = (one["method"] == "exact") | (one["_duels"] == other["_duels"])
    if is_share(one["stat"].iloc[0]):
        return same
    # Two means do not tie in their scatter as well.
    return same | ((one["value_high"] == other["value_high"]) & (one["value_high"] > one["value"]))


def _targets(targets: Mapping[str, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    every = pd.concat([rows.assign(reading=reading) for reading, rows in targets.items()])
    for number, rows in every.groupby("target"):
        by_reading = rows.groupby("reading", sort=False)["verdict"]
        written = rows[rows["reading"] == AS_WRITTEN]
        yield {
            "kind": "target",
            "stat": rows["stat"].iloc[0],
            "subject": f"target {number}",
            "against": bounds(rows["min"].iloc[0], rows["max"].iloc[0]),
            **(written.iloc[0][["value", "value_low", "value_high"]] if len(written) == 1 else {}),
            "least": rows["value"].min(),
            "most": rows["value"].max(),
            **_verdict({str(reading): overall(list(own)) for reading, own in by_reading}),
            "round_limited": bool(rows["round_limited"].any()),
            "method": "exact" if (rows["method"] == "exact").all() else "sampled",
        }


def bounds(least: float, most: float) -> str:
    if np.isnan(least) or np.isnan(most):
        return f"at most {most:g}" if np.isnan(least) else f"at least {least:g}"
    return f"{least:g} to {most:g}"


def _verdict(outcomes: Mapping[str, str]) -> dict[str, str]:
    """A finding depends on an assumption only if two readings surely disagree."""
    finding, clear = outcomes[AS_WRITTEN], set(outcomes.values()) - {CLOSE}
    if len(clear) > 1:
        against = [name for name, own in outcomes.items() if own not in (finding, CLOSE)]
        return {"finding": finding, "verdict": DEPENDS, "depends_on": "; ".join(against)}
    unsure = CLOSE in outcomes.values()
    return {"finding": finding, "verdict": CLOSE if unsure else HOLDS, "depends_on": ""}
