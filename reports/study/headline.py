"""The main finding and its plot, which the project's README shows too."""

from __future__ import annotations

import pandas as pd
from matplotlib.ticker import MaxNLocator

from reports.study import drawing
from reports.study.duels import HEAVY, Duels
from reports.study.running import LEVELS, MAIN, NAMES, SHOWN_LEVEL, pick, row
from reports.study.words import at_levels, times, which

ATTACKERS = {"barbarian": "greataxe", "fighter": "longsword", "rogue": "rapier"}


def _plate(duels: Duels) -> pd.DataFrame:
    return pick(duels.endurance, level=SHOWN_LEVEL, a_armor=HEAVY)


def _unevenness(duels: Duels, level: int, rules: str) -> float:
    own = pick(duels.endurance, level=level, a_armor=HEAVY, variant=rules)["value"]
    return own.max() / own.min()


def finding(duels: Duels) -> str:
    def lasts(rules: str) -> list[str]:
        own = (row(_plate(duels), variant=rules, b=who) for who in ("barbarian", "rogue"))
        return [times(one["value"], one["round_limited"]) for one in own]

    gaps = {n: _unevenness(duels, n, "protection") - _unevenness(duels, n, "ac") for n in LEVELS}
    said = {level: which(gap, "more", "less", "just as much") for level, gap in gaps.items()}
    depends = said[SHOWN_LEVEL]
    levels = [level for level in LEVELS if said[level] == depends]
    where = f" ({at_levels(levels, LEVELS)})" * (len(levels) < len(LEVELS))
    ac, protection, universal = map(lasts, MAIN)
    return (
        "When armor soaks damage instead of making you harder to hit, its worth depends "
        f"{depends} on who is hitting you{where}. With Armor Class, a level {SHOWN_LEVEL} D&D "
        f"fighter in full plate lasts {ac[0]} as long as without it against a barbarian's "
        f"greataxe, and {ac[1]} against a rogue's rapier; with plate as Protection, "
        f"{protection[0]} and {protection[1]}. Let every weapon penetrate some armor (by our "
        f"reconstruction of a lost formula), and the figures are {universal[0]} and {universal[1]}."
    )


def plot(duels: Duels) -> str:
    plate = _plate(duels)
    figure, (ax,) = drawing.canvas(
        "How many times longer does a fighter last in full plate?",
        f"D&D 3.5, level {SHOWN_LEVEL}, solved exactly. Protection takes armor off the damage; "
        "penetration ignores some of it, by our reconstruction of a lost formula. The fighter "
        "never strikes back, and the rogue has nobody to flank with.",
        3.5,
    )
    for shift, rules in enumerate(MAIN):
        own = [row(plate, variant=rules, b=attacker) for attacker in ATTACKERS]
        bars = ax.bar(
            [place + 0.27 * (shift - 1) for place in range(len(own))],
            [one["value"] for one in own],
            0.25,
            color=drawing.COLOURS[rules],
            label=NAMES[rules],
        )
        said = [times(one["value"], one["round_limited"]) for one in own]
        ax.bar_label(bars, said, padding=2, size=12, color=drawing.INK)
    ax.axhline(1, color=drawing.INK, linewidth=0.9, linestyle=":")
    ax.text(2.43, 1, "no armor", va="bottom", size=9.5, color=drawing.INK)
    names = [f"against a {name}'s\n{weapon}" for name, weapon in ATTACKERS.items()]
    ax.set_xticks(range(len(names)), names, size=11.5)
    ax.set(ylabel="rounds standing, in plate ÷ unarmored", xlim=(-0.5, 2.78))
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter("{x:g}×")
    ax.margins(y=0.1)
    drawing.legend(figure, ax)
    return drawing.save(figure, "headline", "What full plate is worth against three attackers")
