"""What the article does not foresee: fights that never end, and weapons that never wound."""

from __future__ import annotations

import pandas as pd

from reports.study.running import (
    LEVELS,
    MAIN,
    MAX_ROUNDS,
    NAMES,
    build,
    by_level,
    each_reading,
    pick,
    row,
    solve,
    under,
)
from reports.study.words import (
    Section,
    blocks,
    rounds,
    series,
    share,
    span,
    table,
)

STALLS = 0.01  # of duels
TWINS = {
    "fighters, longswords": ("fighter", "longsword"),
    "fighters, daggers": ("fighter", "dagger"),
    "warriors, longswords": ("warrior", "longsword"),
    "rogues, rapiers": ("rogue", "rapier"),
}


def stalemates() -> Section:
    shown = ("ac", "protection", "minimum", "universal")

    def twins(level: int) -> pd.DataFrame:
        fighters = {
            name: build(kind, level, weapon=weapon, armor="full plate")
            for name, (kind, weapon) in TWINS.items()
        }
        return solve(
            shown, reread=True, fighters=fighters, matchups=[{"a": n, "b": n} for n in TWINS]
        )

    frame = by_level({level: twins(level) for level in LEVELS})
    reread = [(one["stalemate"] > STALLS).sum() for one in each_reading(frame)]
    own = {rules: pick(under(frame), variant=rules) for rules in shown}
    stalled = {rules: int((one["stalemate"] > STALLS).sum()) for rules, one in own.items()}
    longest = own["minimum"].loc[own["minimum"]["rounds_mean"].idxmax()]
    printed = row(own["ac"], level=longest["level"], a=longest["a"])

    def cell(one: pd.Series) -> str:
        return rounds(one) + f" (**{share(one['stalemate'])}**)" * bool(one["stalemate"] > STALLS)

    return Section(
        "Stalemates",
        f"Of {len(own['ac'])} pairs of twins in full plate, {stalled['protection'] or 'none'} can "
        f"stall under Protection and {stalled['ac'] or 'none'} under Armor Class. A minimum "
        "damage of 1 "
        f"{cure(stalled['protection'], stalled['minimum'])}; its longest fight averages "
        f"{rounds(longest)} rounds, against {rounds(printed)} under Armor Class.",
        blocks(
            f"A stalemate is a duel still going after {MAX_ROUNDS} rounds, and a pair can stall if "
            f"over {share(STALLS)} of its duels end so. The table gives mean rounds, and in "
            "brackets the share of stalemates where that happens. A mean marked ≥ is held down by "
            "the round limit. Fighters and warriors carry shields. Universal penetration "
            f"{cure(stalled['protection'], stalled['universal'])}; over all its readings, "
            f"the number that can stall is {span(reread, str)}.",
            table(
                ["level", "twins in full plate", *(NAMES[rules] for rules in shown)],
                [
                    [level, name, *(cell(row(own[rules], level=level, a=name)) for rules in shown)]
                    for level in LEVELS
                    for name in TWINS
                ],
                labels=2,
            ),
        ),
    )


def cure(before: int, after: int) -> str:
    if not before:
        return "has nothing to cure"
    if after >= before:
        return "does not reduce their number"
    return f"leaves {after} of the {before}" if after else "cures them all"


def useless_weapons() -> Section:
    def rack(level: int, reread: bool = False) -> pd.DataFrame:
        return solve(
            ["universal"] if reread else MAIN,
            reread=reread,
            max_rounds=1,  # only the blows matter
            fighters={
                "attacker": build("fighter", level, shield="none"),
                "target": build("fighter", level, armor="full plate"),
            },
            matchups=[{"a": "attacker", "b": "target", "first": "a"}],
            sweep={"a.weapon": "all"},
        )

    frame = by_level({level: rack(level) for level in LEVELS})
    harmless = pick(frame, variant="ac").query("wounded_a == 0")["a.weapon"].unique()
    frame = frame[~frame["a.weapon"].isin(harmless)]
    useless = frame[frame["wounded_a"] == 0]
    counts = pd.crosstab(useless["level"], useless["variant"])
    counts = counts.reindex(index=LEVELS, columns=MAIN[1:], fill_value=0)
    level, total = counts["protection"].idxmax(), frame["a.weapon"].nunique()
    left = useless.query("variant == 'universal' and level == @level")["a.weapon"]
    reread = [
        ((own["wounded_a"] == 0) & ~own["a.weapon"].isin(harmless)).sum()
        for own in each_reading(rack(int(level), reread=True))
    ]
    return Section(
        "Weapons made useless",
        f"Under Protection, {counts.loc[level, 'protection']} of {total} weapons cannot wound "
        f"through full plate without a critical hit at level {level}, the worst level. With "
        f"universal penetration, {len(left)} cannot.",
        blocks(
            "The wielder is a fighter, with the Strength, feats and magic of that level, and so is "
            "the target. The table counts the weapons whose best ordinary hit does nothing. It "
            f"leaves out those that already fail under Armor Class ({series(harmless)}).",
            table(
                ["level", *(NAMES[rules] for rules in counts)],
                [[n, *counts.loc[n]] for n in LEVELS],
            ),
            f"Useless at level {level} even with universal penetration: {series(sorted(left))}. "
            f"Other readings of it put their number at {span(reread, str)}.",
        ),
    )


def sections() -> list[Section]:
    return [stalemates(), useless_weapons()]
