"""Tables for people: the leading columns, rounded, with their margins and flags."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import ceil, floor, isinf
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sim.engine.tally import Array


class Stat(NamedTuple):
    heading: str  # of its column
    question: str = ""  # that a plot of it answers
    axis: str = ""
    neutral: float | None = None  # the value that means "makes no difference"


ARMOR_STATS = {
    "endurance": Stat(
        "endurance",
        "How much longer does armor keep its wearer standing?",
        "endurance (× as long as bare)",
        1,
    ),
    "toughness": Stat(
        "toughness", "How many times less damage does armor let through?", "toughness (× bare)", 1
    ),
    "damage_prevented": Stat(
        "damage prevented",
        "How much of the damage does armor stop?",
        "damage stopped (% of that suffered bare)",
        0,
    ),
    "win_gain": Stat(
        "win gain", "How many more duels does armor win?", "wins gained (percentage points)", 0
    ),
    "score_gain": Stat(
        "score gain",
        "How much does armor add to the score?",
        "score gained (points; a draw is half a win)",
        0,
    ),
    "hp_equivalent": Stat(
        "worth in hp", "How many hit points is armor worth?", "worth (hit points)", 0
    ),
    "endurance_per_100gp": Stat(
        "endurance per 100 gp", "What endurance does gold buy?", "endurance gained per 100 gp", 0
    ),
    "win_gain_per_100gp": Stat(
        "win gain per 100 gp", "What wins does gold buy?", "wins gained per 100 gp (points)", 0
    ),
    "rounds_armored": Stat(
        "rounds armored", "How long does the wearer last in armor?", "mean time to drop (rounds)"
    ),
    "rounds_bare": Stat(
        "rounds bare", "How long does the wearer last bare?", "mean time to drop (rounds)"
    ),
}
_STATS = {
    **ARMOR_STATS,
    "draw": Stat("draw", "How often does nobody win?", "draws (% of fights)"),
    "stalemate": Stat(
        "stalemates", "How often does a fight never end?", "stalemates (% of fights)"
    ),
    "rounds_mean": Stat("rounds", "How long do fights last?", "mean fight length (rounds)"),
    "rounds_median": Stat(
        "median rounds", "How long is the middling fight?", "median fight length (rounds)"
    ),
    "rounds_p90": Stat(
        "long fights", "How long are the long fights?", "90th percentile of length (rounds)"
    ),
    "first_round_kill": Stat(
        "round 1 kill", "How often is it over in round 1?", "round 1 kills (% of fights)"
    ),
    "dice_per_round": Stat(
        "dice a round", "How many dice does a round take?", "dice rolled per round"
    ),
    "down": Stat("drops", "Who drops?", "drops (% of fights)"),
    "dead": Stat("dies", "Who dies?", "dies (% of fights)"),
    "hp_left": Stat("hp left", "How hurt is each at the end?", "mean hit points left"),
    "damage_dealt": Stat("deals", "Who deals the damage?", "damage dealt in a fight (hit points)"),
    "damage_taken": Stat("takes", "Who takes the damage?", "damage taken in a fight (hit points)"),
    "going": Stat("still going"),
    "at_least": Stat("at least"),
    "lost": Stat("lost here"),
    "hp_share": Stat("hp left after"),
}
_OF_A_SIDE = {
    "win": Stat("{} wins", "How often does {} win?", "{} wins (% of fights)"),
    "down": Stat("{} down"),
    "wipe": Stat("{} wiped out", "How often is {} wiped out?", "{} wiped out (% of fights)"),
    "any_down": Stat(
        "someone in {} drops", "How often does someone in {} drop?", "someone drops (% of fights)"
    ),
    "any_dead": Stat(
        "someone in {} dies", "How often does someone in {} die?", "someone dies (% of fights)"
    ),
    "cost": Stat("cost to {}", "What does the fight cost {}?", "{}'s hit points lost (%)"),
    "down_mean": Stat("mean down in {}", "How many of {} drop?", "members who drop (mean)"),
    "hp_share": Stat("{} hp left", "How fast does {} wear down?", "{}'s hit points left (%)"),
    "damage_per_attack": Stat(
        "{} dmg/atk", "How hard does {} hit?", "{}'s damage per attack (hit points)"
    ),
    "damage_per_round": Stat(
        "{} dmg/round",
        "How much damage does {} deal in a round?",
        "{}'s damage per round (hit points)",
    ),
    "missed": Stat("{} misses", "How often does {} miss?", "missed (% of {}'s attacks)"),
    "deflected": Stat(
        "{} deflected", "How often is {} deflected?", "deflected (% of {}'s attacks)"
    ),
    "stopped": Stat(
        "{} stopped", "How often does {} hit for nothing?", "hit, no damage (% of {}'s attacks)"
    ),
    "wounded": Stat("{} wounds", "How often does {} wound?", "ordinary wounds (% of {}'s attacks)"),
    "critical": Stat(
        "{} criticals", "How often does {} land a critical?", "critical wounds (% of {}'s attacks)"
    ),
    "one_blow": Stat(
        "{} one blow", "How often could one blow of {}'s end it?", "one-blow kills (% of attacks)"
    ),
    "dead": Stat("{} dead", "How often does {} die?", "{} dead (% of fights)"),
    "hp_left": Stat(
        "{} hp left", "How hurt is {} after a win?", "{}'s health after a win (hit points)"
    ),
}


def described(stat: str, sides: Sequence[str] = "AB") -> Stat:
    """What a statistic is called, wherever it is shown."""
    stem, _, side = stat.rpartition("_")
    if side in ("a", "b") and stem in _OF_A_SIDE:
        name = sides[side == "b"]
        heading, question, axis = (text.format(name) for text in _OF_A_SIDE[stem][:3])
        return Stat(heading, question, axis)
    return _STATS.get(stat, Stat(stat, f"How does {stat} vary?", stat))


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
    return stat.startswith(_SHARES) or stat in whole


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
        return f"{round(value, 2):g}"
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


def leading(frame: pd.DataFrame, table: str, sides: Sequence[str] = "AB") -> dict[str, str]:
    """The statistics that are printed of a table, and their headings."""
    stats = LEADING[table + " of groups" * ("any_down_a" in frame)].split()
    stats += [stat for stat in ("fled", "healing") if stat in frame and frame[stat].any()]
    change = "change in " * (table == "differences")
    return {stat: change + described(stat, sides).heading for stat in stats}


def readable(
    frame: pd.DataFrame, table: str, labels: Sequence[str], sides: Sequence[str] = "AB"
) -> pd.DataFrame:
    rows = frame.to_dict("records")
    columns = {
        name: [label(row[name]) for row in rows]
        for name in (*labels, *_ALSO_LABELS.split())
        if name in frame and not (name == "fighter" and "member" in frame)
    }
    for stat, heading in leading(frame, table, sides).items():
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
