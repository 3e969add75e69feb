"""Tables for people: the leading columns, rounded, with their margins and flags."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from math import ceil, floor, isinf
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sim.engine.tally import Array


class Stat(NamedTuple):
    heading: str  # of its column
    question: str = ""  # that a plot of it answers
    axis: str = ""
    neutral: float | None = None  # the value that means "makes no difference"


_NAMES = {
    section: {stat: Stat(*words) for stat, words in stats.items()}
    for section, stats in tomllib.loads(
        Path(__file__).with_name("names.toml").read_text("utf-8")
    ).items()
}
ARMOR_STATS = _NAMES["armor"]


def lost(side: str, routed: str) -> str:
    """A side has lost when none of it stands, and some may have run."""
    return "wiped out" + " or routed" * (side in routed)


def described(stat: str, sides: Sequence[str] = "AB", routed: str = "") -> Stat:
    """What a statistic is called, wherever it is shown. `routed` has the sides that ever flee."""
    stem, _, side = stat.rpartition("_")
    if side == "share" and stem != "hp":
        left = f"{stem.replace('_', ' ')} left"
        return Stat(left, f"What share of {left.removesuffix(' left')} is left?", f"{left} (%)")
    if side in ("a", "b") and stem in _NAMES["sides"]:
        name, texts = sides[side == "b"], _NAMES["sides"][stem][:3]
        heading, question, axis = (text.format(name, lost=lost(side, routed)) for text in texts)
        return Stat(heading, question, axis)
    return (ARMOR_STATS | _NAMES["other"]).get(stat, Stat(stat, f"How does {stat} vary?", stat))


# The columns that each table leads with.
LEADING = {
    "summary": "win_a win_b draw rounds_mean first_round_kill "
    "damage_per_attack_a damage_per_attack_b",
    "summary of groups": "wipe_a win_a any_down_a any_dead_a down_mean_a down_mean_b rounds_mean",
    "armor": "endurance toughness damage_prevented win_gain hp_equivalent",
    "differences": "win_a win_b rounds_mean first_round_kill",
    "differences of groups": "wipe_a win_a any_down_a rounds_mean",
    "survival": "round going down_a down_b",
    "damage": "damage chance at_least",
    "members": "down dead hp_left damage_dealt damage_taken",
    "actions": "uses damage healing rounds",
    "encounters": "reached lost hp_share",
}
_ALSO_LABELS = "wearer armor side per fighter member name kind encounter foes"
_WITH_MARGIN = (
    "win_a", "rounds_mean", "endurance", "toughness", "win_gain", "hp_equivalent", "any_down_a",
    "down", "wipe_a", "lost",
)  # fmt: skip
_SHARES = (
    "win_", "draw", "stalemate", "first_round_kill", "damage_prevented", "score_gain", "going",
    "down_a", "down_b", "chance", "at_least", "missed_", "deflected_", "stopped_",
    "wounded_", "critical_", "one_blow_", "dead_", "wipe_", "any_", "hp_share", "cost_",
)  # fmt: skip
FLAGS = {
    "*": "stalemates: the round limit cuts the length short",
    "≥": "a lower bound: the round limit cuts it off",
    "~": "within the noise",
    "±": "the 95% margin",
}


def is_share(stat: str) -> bool:
    whole = ("down", "dead", "fled", "reached", "lost", "armor_damaged_a", "armor_damaged_b")
    return stat.startswith(_SHARES) or stat.endswith("_share") or stat in whole


def number(stat: str, value: Any, signed: bool = False) -> str:
    """A statistic as it is printed."""
    if pd.isna(value):
        return ""
    if isinf(value):
        return "∞" if value > 0 else "-∞"
    sign = "+" if signed else ""
    if is_share(stat):
        if not signed and (0 < value < 0.0005 or 0.9995 < value < 1 - 1e-12):
            return "<0.1%" if value < 0.5 else ">99.9%"
        return f"{value:{sign}z.1%}"
    if stat in ("round", "damage"):
        return f"{value:g}"
    return (
        f"{value:{sign}z,.1f}"
        if stat == "hp_equivalent" or abs(value) >= 100
        else f"{value:{sign}z.2f}"
    )


def figure(row: Mapping[Any, Any], stat: str, signed: bool = False, margin: bool = True) -> str:
    """A statistic with its margin and any flag."""
    text = number(stat, row[stat], signed)
    half = 0
    if margin and f"{stat}_low" in row and not isinf(row[stat]):
        half = max(row[f"{stat}_high"] - row[stat], row[stat] - row[f"{stat}_low"])
    if half > 0 and text.startswith("<"):  # a bound takes in its margin
        text = f"<{ceil(row[f'{stat}_high'] * 1000) / 1000:.1%}"
    elif half > 0 and text.startswith(">"):
        text = f">{floor(row[f'{stat}_low'] * 1000) / 1000:.1%}"
    elif half > 0 and not isinf(half):
        # Never 0, so that a sampled figure never looks certain.
        text += f" ±{max(half * 100, 0.1):.1f}" if is_share(stat) else f" ±{max(half, 0.01):.2f}"
    if row.get(f"{stat}_noise") and abs(row[stat]) > 1e-12:
        text = f"~{text}"
    if stat == "endurance" and row.get("endurance_lower_bound"):
        text = f"≥{text}"
    return text + "*" * bool(stat == "rounds_mean" and row.get("round_limited"))


def label(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def plain_value(value: Any) -> str:
    """A fact or a swept value, which may be missing."""
    return "" if pd.isna(value) else f"{value:.10g}" if isinstance(value, float) else label(value)


def supplies(columns: Iterable[Any]) -> list[str]:
    """Of a day's encounters: the columns that say what is left, besides hit points."""
    return [name for name in columns if name.endswith("_share") and name != "hp_share"]


def leading(
    frame: pd.DataFrame, table: str, sides: Sequence[str] = "AB", routed: str = ""
) -> dict[str, str]:
    """The statistics that are printed of a table, and their headings."""
    stats = LEADING[table + " of groups" * ("any_down_a" in frame)].split()
    stats += [stat for stat in ("fled", "healing") if stat in frame and frame[stat].any()]
    stats += supplies(frame) * (table == "encounters")
    change = "change in " * (table == "differences")
    return {stat: change + described(stat, sides, routed).heading for stat in stats}


def readable(
    frame: pd.DataFrame,
    table: str,
    labels: Sequence[str],
    sides: Sequence[str] = "AB",
    routed: str = "",
) -> pd.DataFrame:
    headings = leading(frame, table, sides, routed)
    read = (*headings, "round_limited")
    rows = frame[[name for name in frame if str(name).startswith(read)]].to_dict("records")
    columns = {
        name: list(map(label, frame[name].tolist()))
        for name in (*labels, *_ALSO_LABELS.split())
        if name in frame and not (name == "fighter" and "member" in frame)
    }
    for stat, heading in headings.items():
        signed = table == "differences" or stat in ("win_gain", "hp_equivalent")
        margin = table == "differences" or stat in _WITH_MARGIN
        columns[heading] = [figure(row, stat, signed, margin) for row in rows]
        if table == "actions":  # most do only one of these things
            columns[heading] = [
                number("uses", row[stat] or None) or "0" * (stat == "uses") for row in rows
            ]
    return pd.DataFrame(columns)


def is_cut_short(frame: pd.DataFrame, stat: str) -> Array:
    """Whether each row's figure is a length that the round limit holds down."""
    flag = "endurance_lower_bound" if "endurance_lower_bound" in frame else "round_limited"
    if flag in frame and stat.startswith(("rounds_", "endurance")):
        return frame[flag].to_numpy(bool)
    return np.zeros(len(frame), bool)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * int(count != 1)}"


def with_margin(row: Mapping[Any, Any], column: str, stat: str, signed: bool = False) -> str:
    """One column, printed as the statistic that it holds."""
    ends = {f"{stat}{end}": row[f"{column}{end}"] for end in ("", "_low", "_high")}
    return figure(ends, stat, signed)
