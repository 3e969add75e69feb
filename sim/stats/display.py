"""Tables for people: the leading columns, rounded, with their margins and flags."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import isinf
from typing import Any

import numpy as np
import pandas as pd

from sim.engine.tally import Array

HEADINGS = {
    "summary": {
        "win_a": "A wins",
        "win_b": "B wins",
        "draw": "draw",
        "rounds_mean": "rounds",
        "first_round_kill": "round 1 kill",
        "damage_per_attack_a": "A dmg/atk",
        "damage_per_attack_b": "B dmg/atk",
    },
    "armor": {
        "endurance": "endurance",
        "toughness": "toughness",
        "damage_prevented": "damage prevented",
        "win_gain": "win gain",
        "hp_equivalent": "worth in hp",
    },
    "differences": {
        "win_a": "A wins",
        "win_b": "B wins",
        "rounds_mean": "rounds",
        "first_round_kill": "round 1 kill",
    },
    "survival": {"round": "round", "going": "still going", "down_a": "A down", "down_b": "B down"},
    "damage": {"damage": "damage", "chance": "chance", "at_least": "at least"},
}
_ALSO_LABELS = ("wearer", "armor", "side", "per")
_WITH_MARGIN = ("win_a", "rounds_mean", "endurance", "toughness", "win_gain", "hp_equivalent")
_SHARES = (
    "win_", "draw", "stalemate", "first_round_kill", "damage_prevented", "score_gain", "going",
    "down_", "chance", "at_least", "missed_", "deflected_", "stopped_", "wounded_", "critical_",
    "one_blow_", "dead_",
)  # fmt: skip
FLAGS = {
    "*": "stalemates: the round limit cuts the length short",
    "≥": "a lower bound: the round limit cuts it off",
    "~": "within the noise",
    "±": "the 95% margin",
}


def is_share(stat: str) -> bool:
    return stat.startswith(_SHARES) or stat in ("armor_damaged_a", "armor_damaged_b")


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
    if half > 0 and not isinf(half):
        # Never 0, so that a sampled figure never looks certain.
        text += f" ±{max(half * 100, 0.1):.1f}" if is_share(stat) else f" ±{max(half, 0.01):.2f}"
    if row.get(f"{stat}_noise") and abs(row[stat]) > 1e-12:
        text = f"~{text}"
    if stat == "endurance" and row.get("endurance_lower_bound"):
        text = f"≥{text}"
    return text + "*" * bool(stat == "rounds_mean" and row.get("round_limited"))


def label(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def readable(frame: pd.DataFrame, table: str, labels: Sequence[str]) -> pd.DataFrame:
    rows = frame.to_dict("records")
    columns = {
        name: [label(row[name]) for row in rows]
        for name in (*labels, *_ALSO_LABELS)
        if name in frame
    }
    for stat, heading in HEADINGS[table].items():
        signed = table == "differences" or stat in ("win_gain", "hp_equivalent")
        margin = table == "differences" or stat in _WITH_MARGIN
        columns[heading] = [figure(row, stat, signed, margin) for row in rows]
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
