"""What each claim has to show. The bars are ours: the article gives no numbers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from statistics import median

from reports.study.words import at_levels, series

HOLDS, PARTLY, FAILS = "holds", "partly holds", "fails"

NO_MORE_DICE = 0.05  # the rise in dice per round that still counts as none
MUCH_STRONGER = 0.10  # in standing
NARROWED = 0.25  # of the largest gain
BETTER = 0.05  # in standing
WORTH_WEARING = 0.10  # longer
HIT_MORE = 0.01  # of attacks
SHARPLY = 0.25  # shorter
ALMOST_SAFE = 0.05  # chance to be destroyed


def tally(tests: Iterable[bool]) -> str:
    passed = list(tests)
    return HOLDS if all(passed) else PARTLY if any(passed) else FAILS


def no_more_rolls(dice_ratio: float) -> str:
    return tally([dice_ratio <= 1 + NO_MORE_DICE])


def much_stronger(largest_gain: float) -> str:
    return tally([largest_gain >= MUCH_STRONGER])


def evens_out(listed_gain: float, universal_gain: float) -> str:
    if universal_gain < MUCH_STRONGER:
        return HOLDS
    return PARTLY if universal_gain <= (1 - NARROWED) * listed_gain else FAILS


def works_better(with_ac: float, with_protection: float) -> str:
    return tally([with_protection - with_ac >= BETTER])


def worth_wearing(endurances: Iterable[float]) -> bool:
    """One armor, against each attacker."""
    return median(endurances) >= 1 + WORTH_WEARING


def trades(extra_hits: float, damage_per_hit_ratio: float) -> str:
    return tally([extra_hits >= HIT_MORE, damage_per_hit_ratio < 1])


def sharply_deadlier(length_ratios: Iterable[float]) -> str:
    return tally(ratio <= 1 - SHARPLY for ratio in length_ratios)


def almost_safe(chances: Iterable[float]) -> str:
    return tally(chance <= ALMOST_SAFE for chance in chances)


def in_words(by_level: Mapping[int, str], every: Iterable[int] = ()) -> str:
    """Such as "holds at level 1 and fails at levels 5 and 10".

    `every` is all the levels tried, where `by_level` has only some of them.
    """
    levels = list(every or by_level)
    return series(
        f"{verdict} {at_levels([n for n in by_level if by_level[n] == verdict], levels)}"
        for verdict in dict.fromkeys(by_level.values())
    )
