"""The figure that decides each claim, from the duels of one level under one reading."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd

from reports.study import verdicts
from reports.study.duels import ARMORS, HEAVY, LIGHT, Duels
from reports.study.running import LEVELS, LISTED, pick, row


def field_mean(frame: pd.DataFrame, rules: str, stat: str) -> float:
    own = pick(frame, variant=rules)
    return own.assign(dice=own["dice_per_round"] * own["rounds_mean"])[stat].mean()


def ratio(frame: pd.DataFrame, stat: str, rules: str, baseline: str) -> float:
    return field_mean(frame, rules, stat) / field_mean(frame, baseline, stat)


def standings(duels: Duels, rules: str) -> pd.Series:
    return pick(duels.weapons, variant=rules).groupby("a.weapon")["score"].mean()


def gains(duels: Duels, rules: str, baseline: str = "protection") -> pd.Series:
    return standings(duels, rules) - standings(duels, baseline)


def typical_gap(duels: Duels, rules: str) -> float:
    """The root mean square of the weapons' gaps to their standings in the printed game."""
    return (gains(duels, rules, "ac") ** 2).mean() ** 0.5


def listed_gain(duels: Duels, rules: str, baseline: str) -> float:
    found = gains(duels, rules, baseline)
    return found[found.index.isin(LISTED)].mean()


def worth_wearing(duels: Duels) -> dict[str, bool]:
    own = pick(duels.endurance, variant="universal")
    return {armor: verdicts.worth_wearing(pick(own, a_armor=armor)["value"]) for armor in ARMORS}


def blows(duels: Duels, armor: str) -> tuple[float, float]:
    """The share of attacks that hit the rogue in this armor, and the damage of a hit."""
    own = row(duels.nimble, a_armor=armor)
    hits = 1 - own["missed_b"]
    return hits, own["damage_per_attack_b"] / hits


def spillover_lengths(duels: Duels) -> list[float]:
    fields = (duels.equipped, duels.unarmored)
    return [ratio(frame, "rounds_mean", "spillover", "universal") for frame in fields]


def _trades(duels: Duels) -> str:
    light, heavy = blows(duels, LIGHT), blows(duels, HEAVY)
    return verdicts.trades(heavy[0] - light[0], heavy[1] / light[1])


CLAIMS: dict[str, tuple[str, Callable[[Duels], str]]] = {
    "1": (
        "Protection and Defense need no more rolls than Armor Class",
        lambda d: verdicts.no_more_rolls(ratio(d.equipped, "dice_per_round", "protection", "ac")),
    ),
    "2a": (
        "Listed penetration makes a few weapons much stronger",
        lambda d: verdicts.much_stronger(gains(d, "listed").max()),
    ),
    "2b": (
        "Universal penetration evens that out",
        lambda d: verdicts.evens_out(gains(d, "listed").max(), gains(d, "universal").max()),
    ),
    "3": (
        "Penetration works better with Protection than with Armor Class",
        lambda d: verdicts.works_better(
            listed_gain(d, "ac-listed", "ac"), listed_gain(d, "listed", "protection")
        ),
    ),
    "4a": (
        "Armor is still worth wearing under universal penetration",
        lambda d: verdicts.tally(worth_wearing(d).values()),
    ),
    "4b": ("Heavy armor trades being hit for resisting it", _trades),
    "5": (
        "Spillover raises lethality sharply",
        lambda d: verdicts.sharply_deadlier(spillover_lengths(d)),
    ),
    "6": (
        "A skeleton is almost safe from a crossbow",
        lambda d: verdicts.almost_safe(pick(d.skeleton, variant="universal")["win_a"]),
    ),
}


def verdict(duels: Duels, claim: str) -> dict[int, str]:
    return {level: CLAIMS[claim][1](duels.at(level)) for level in LEVELS}


def judged(duels: Duels) -> dict[str, dict[int, str]]:
    """Each claim's verdict at each level."""
    levels = {level: duels.at(level) for level in LEVELS}
    return {
        number: {level: judge(own) for level, own in levels.items()}
        for number, (_, judge) in CLAIMS.items()
    }
