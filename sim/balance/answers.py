"""What a balance tool found, in sentences, from the table that it returns."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from math import ceil, floor, inf, isnan
from typing import Any

import numpy as np
import pandas as pd

from sim.balance.rating import DEADLIER, OFF_THE_SCALE, SAME, WEAKER
from sim.balance.search import REACHED
from sim.stats.display import counted, figure, label
from sim.stats.noise import CLOSE

Row = Mapping[Any, Any]
_NAMED = 3  # in one sentence


def rating_text(row: Row, column: str = "rating", interval: bool = False) -> str:
    value, low, high = (row[column + end] for end in ("", "_low", "_high"))
    if value in (0, inf):
        return f"over {low:g}" if value else f"under {printed_text(high)}"
    least = _level(low, floor)
    ends = f"{least} to {_level(high, ceil)}" if high < inf else f"at least {least}"
    return _level(value) + f" ({ends})" * interval


def _level(rating: float, rounded: Callable[[float], int] = round) -> str:
    places = 1 if rating >= 3 else 2
    return f"{rounded(rating * 10**places) / 10**places:.{places}f}"


def printed_text(rating: float) -> str:
    return "" if isnan(rating) else str(Fraction(rating).limit_denominator(16))


def with_baseline(found: pd.DataFrame) -> pd.DataFrame:
    """The later variants' ratings, each with the first's as `was`; the greatest rise first."""
    first = found["variant"] == found["variant"].iloc[0]
    was = found[first].set_index("fighter").filter(regex="^rating")
    rows = found[~first].join(
        was.rename(columns=lambda n: n.replace("rating", "was")), "fighter", "inner"
    )
    moved = _beyond(rows, rows["was_low"], rows["was_high"])
    return rows.loc[moved.sort_values(ascending=False, kind="stable").index]


def _beyond(rows: pd.DataFrame, low: pd.Series, high: pd.Series) -> pd.Series:
    """The log of the least ratio that each rating may have to a span, even if it is off the scale.

    A level is added to each, or the smallest creatures would have moved most.
    """
    more, less = (rows["rating_low"] + 1) / (high + 1), (rows["rating_high"] + 1) / (low + 1)
    return (more.clip(lower=1) * less.clip(upper=1)).map(np.log).fillna(0)


def by_surprise(found: pd.DataFrame) -> pd.DataFrame:
    """From the furthest above its printed rating to the furthest below, with that as `surprise`."""
    surprise = _beyond(found, found["printed"], found["printed"])
    return found.assign(surprise=surprise).sort_values("surprise", ascending=False, kind="stable")


def _rates(row: Row) -> str:
    printed = printed_text(row["printed"])
    return f"{row['fighter']} rates {rating_text(row)}" + f" (printed {printed})" * bool(printed)


def of_ratings(found: pd.DataFrame) -> list[str]:
    base, *variants = dict.fromkeys(found["variant"])
    first = found[found["variant"] == base]
    under = f"Under {base}" if variants else "Played out"
    if len(first) <= _NAMED:
        said = [f"{under}, {'; '.join(map(_rates, first.to_dict('records')))}."]
    else:
        order = by_surprise(first) if first["printed"].count() > 1 else first.sort_values("rating")
        one, *_, other = order.to_dict("records")
        said = [
            f"{under}, at the two extremes {_rates(one)} and {_rates(other)}.",
            *_agreement(first),
        ]
    later = with_baseline(found)
    said[:0] = [_changed(name, later[later["variant"] == name]) for name in variants]
    if "weapons_only" in found:
        one, *more = found["fighter"][found["weapons_only"] != ""].unique()
        who = f"{one} and {len(more):,} more fight" if more else f"{one} fights"
        said[0] = f"{who} with weapons only, without what decides fights. {said[0]}"
    return said


def agreement(found: pd.DataFrame) -> dict[str, float]:
    """How the ratings of the creatures printed as 1 to 20 agree with those."""
    rows = found[found["printed"].between(1, 20)]
    gap = rows["rating"] - rows["printed"]
    return {
        "creatures": len(rows),
        "ratio": (rows["rating"] / rows["printed"]).median(),
        "within_1": (gap.abs() <= 1).mean(),
        "within_2": (gap.abs() <= 2).mean(),
    }


def _agreement(found: pd.DataFrame) -> Iterator[str]:
    if (agreed := agreement(found))["creatures"] >= 10:
        yield (
            f"Of the {agreed['creatures']} printed as 1 to 20, {agreed['within_1']:.0%} are within "
            f"one level of that, and {agreed['within_2']:.0%} within two."
        )


def _changed(variant: str, rows: pd.DataFrame) -> str:
    parts = []
    for verdict, own in ((DEADLIER, rows), (WEAKER, rows[::-1])):
        moved = own[own["verdict"] == verdict].to_dict("records")
        most = ", ".join(
            f"{row['fighter']} from {rating_text(row, 'was')} to {rating_text(row)}"
            for row in moved[:_NAMED]
        )
        if moved:
            parts.append(
                f"{len(moved):,} {verdict} ({'most of all ' * (len(moved) > _NAMED)}{most})"
            )
    rest = {SAME: "the same", CLOSE: "within the noise", OFF_THE_SCALE: "off the scale either way"}
    counts = rows["verdict"].value_counts()
    left = ", ".join(f"{counts[one]:,} {said}" for one, said in rest.items() if one in counts)
    made = " and ".join(parts) or "none surely deadlier or weaker"
    return (
        f"Of {counted(len(rows), 'creature')}, {variant} makes {made}"
        + f"; it leaves {left}" * bool(left)
        + "."
    )


def of_tuning(found: pd.DataFrame) -> list[str]:
    keys, stat = found.attrs["vary"], found.attrs["stat"]
    missed = int((found["status"] != REACHED).sum())
    if len(found) > 1:
        spans = (
            " to ".join(dict.fromkeys(map(label, found[key].agg(["min", "max"])))) for key in keys
        )
        values = " and ".join(f"{key} = {span}" for key, span in zip(keys, spans, strict=True))
        return [
            f"{values} comes closest, over {len(found):,} rows"
            + f"; {missed:,} of them cannot reach the target" * bool(missed)
            + "."
        ]
    (row,) = found.to_dict("records")
    values = " and ".join(f"{key} = {row[key]}" for key in keys)
    gives = (
        f"a rating of {rating_text(row, interval=True)}"
        if stat == "rating"
        else f"{stat} {figure(row, stat)}"
    )
    word = f": difficulty {row['difficulty']}" if stat == "cost_a" else ""
    return [f"{'The target is not reached. ' * missed}{values} gives {gives}{word}."]


def to_paste(row: Row) -> str:
    key = "priorities" if isinstance(row["priorities"], list) else "targeting"
    return f"{key} = {json.dumps(row[key], ensure_ascii=False)}"


def gain_text(row: Row) -> str:
    gain, low, high = (row[f"gain{end}"] * 100 for end in ("", "_low", "_high"))
    ends = f" ({low:.1f} to {high:.1f})" * (high > low)
    rise = f"{row['before']:.1%} to {row['before'] + row['gain']:.1%}"
    return f"{row['aim']} from {rise}, a gain of {gain:.1f} points{ends}"


def of_tactics(found: pd.DataFrame) -> list[str]:
    better = found[found["gain"] > 0]
    if better.empty:
        return ["No better tactics than those written were found."]
    row = better.sort_values("gain").iloc[-1].to_dict()
    under = f" under {row['variant']}" * (found["variant"].nunique() > 1)
    gains = f"gains{' most' * (len(better) > 1)}{under}"
    said = [f"Of {len(found):,} choices, {len(better):,} can be bettered."] * (len(found) > 1)
    return [*said, f"With {to_paste(row)}, {row['fighter']} {gains}: {gain_text(row)}."]
