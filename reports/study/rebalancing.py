"""A penetration table that puts each weapon back where the printed game has it, and its check."""

from __future__ import annotations

import tomllib
from math import sqrt
from typing import NamedTuple

import pandas as pd
from matplotlib.ticker import PercentFormatter

import sim
from reports.study import drawing, running
from reports.study.running import HOW, LEVELS, REPORTS, SHOWN_LEVEL, build
from reports.study.words import Figure, Section, at_levels, blocks, points, series, table, which

ARMORS = ("chain shirt", "breastplate", "full plate")
BETWEEN = (0, 10)
FRESH_SEED, FRESH_DUELS, OTHER_DUELS = 2, 10_000, 2_000
NEAR = 0.05  # in standing
EXAMPLES = ("dagger", "heavy pick", "greataxe")
FILE = "rebalanced.toml"


class Spread(NamedTuple):
    before: Figure
    after: Figure


def _scenario() -> sim.Scenario:
    # With a longsword of his own, the yardstick stays put while the table's longsword is tried,
    # and owes nothing to the lost formula.
    yardstick = {"extends": "longsword", "penetration": 2}
    return running.scenario(
        ["ac", "universal"],
        format=1,
        title="A penetration table for Protection that keeps the weapons' printed standings",
        fighters={
            "challenger": build("fighter", SHOWN_LEVEL, shield="none"),
            "swordsman": build("fighter", SHOWN_LEVEL, shield="none", weapon=yardstick),
        },
        matchups=[{"a": "challenger", "b": "swordsman"}],
        sweep={"a.weapon": "all", "both.armor": list(ARMORS)},
    )


def spread(summary: pd.DataFrame, variant: str) -> Figure:
    """The root mean square of the weapons' gaps to Armor Class, less what sampling adds to it."""
    score = summary["win_a"] + summary["draw"] / 2
    variance = (summary["win_a"] + summary["draw"] / 4 - score**2) / summary["duels"].astype(float)
    cells = summary.assign(score=score, variance=variance / len(ARMORS))
    means = cells.groupby(["variant", "a.weapon"])[["score", "variance"]].mean()
    gaps = means.loc[variant, "score"] - means.loc["ac", "score"]
    noise = means.loc[variant, "variance"] + means.loc["ac", "variance"]
    value = sqrt(max((gaps**2 - noise).mean(), 0))
    error = sqrt((gaps**2 * noise).sum() / (gaps**2).sum() / len(gaps))
    return Figure(value, 1.96 * error)


def _check(text: str, name: str, level: int) -> Spread:
    pasted = sim.Scenario(tomllib.loads(text))
    fighters = {who: {"level": level} for who in ("challenger", "swordsman")}
    duels = FRESH_DUELS if level == SHOWN_LEVEL else OTHER_DUELS
    summary = sim.run(pasted.vary(fighters=fighters), duels=duels, seed=FRESH_SEED, **HOW).summary
    return Spread(spread(summary, "universal"), spread(summary, name))


def section() -> Section:
    scenario = _scenario()
    found = sim.rebalance(scenario, between=BETWEEN, exact=True, **HOW)
    text = f"{scenario.to_toml()}\n{found.variant.rstrip()}\n"
    (REPORTS / FILE).write_text(f"# Written by `make study`.\n{text}", encoding="utf-8")
    (name,) = tomllib.loads(found.variant)["variants"]
    checks = {level: _check(text, name, level) for level in LEVELS}
    before, after = (one for _, one in found.spread.iterrows())
    fresh = checks[SHOWN_LEVEL].after
    agrees = "confirms it" if not fresh.less(Figure(after["spread"])).sign() else "**disagrees**"
    helped = [level for level, one in checks.items() if one.before.less(one.after).sign() > 0]
    proposed = found.table.set_index("a.weapon")["proposed"]
    moves = which(after["spread"] - before["spread"], "widens", "narrows", "leaves")
    return Section(
        "A rebalanced penetration table",
        f"Our table {moves} the typical gap between a weapon's standing and its standing in the "
        f"printed game from {points(before['spread'], 1)} points to {points(after['spread'], 1)} "
        f"at level {SHOWN_LEVEL}. A run with fresh dice {agrees}, at {_shown(fresh)}.",
        blocks(
            f"`sim rebalance` tried each whole penetration from {BETWEEN[0]} to {BETWEEN[1]} on "
            f"each of {len(found.table)} weapons, and kept the one that brings the weapon nearest "
            f"to its standing under Armor Class. The duels are those of claim 2, at level "
            f"{SHOWN_LEVEL}, in {series(ARMORS)}; the opponent's longsword stays at penetration 2. "
            "The typical gap, or **spread**, is the root mean square of the weapons' gaps. The "
            f"widest gap goes from {points(before['widest'])} points to {points(after['widest'])}.",
            _plot(found.table),
            "This is a table for balance, not for realism. It hands penetration to whichever "
            "weapons Protection hurts, whatever they could do to a real breastplate: "
            f"{series(f'a {weapon} gets {proposed[weapon]}' for weapon in EXAMPLES)}. Duels know "
            "nothing of reach, range or the second head of a double weapon.",
            _proposal(found.table),
            _leftovers(found.table),
            "### The check",
            f"We pasted the variant below into the scenario, saved it as [{FILE}]({FILE}), and "
            f"played it with seed {FRESH_SEED}: {FRESH_DUELS:,} duels for each weapon and armor at "
            f"level {SHOWN_LEVEL}, and {OTHER_DUELS:,} at the levels that the table was not made "
            f"for. The table narrows the spread {at_levels(helped, LEVELS)}. The ± are 95% "
            "margins.",
            table(
                ["level", "method", "spread before", "spread after"],
                [
                    [SHOWN_LEVEL, "exact", points(before["spread"], 1), points(after["spread"], 1)],
                    *([level, "fresh dice", *map(_shown, one)] for level, one in checks.items()),
                ],
                labels=2,
            ),
            "### The variant to paste",
            'It extends a variant named `universal`, which has `armor_model = "protection"` and '
            '`penetration = "universal"`. A weapon that it lists no longer depends on the lost '
            "formula. Magic adds to a weapon's value as usual.",
            f"```toml\n{found.variant.strip()}\n```",
        ),
    )


def _shown(figure: Figure) -> str:
    return f"{points(figure.value, 1)} ± {max(100 * figure.margin, 0.1):.1f}"


def _proposal(found: pd.DataFrame) -> str:
    def named(own: pd.DataFrame) -> str:
        return ", ".join(
            one["a.weapon"] + (f" ({one['was']})" if pd.notna(one["was"]) else "")
            for _, one in own.sort_values("a.weapon").iterrows()
        )

    rows = [[value, named(own)] for value, own in found.groupby("proposed")]
    return table(["penetration", "weapons (and the value that each had)"], rows, labels=2)


def _leftovers(found: pd.DataFrame) -> str:
    gaps = found.set_index("a.weapon").eval("after - baseline")
    strong, weak = sorted(gaps[gaps > NEAR].index), sorted(gaps[gaps < -NEAR].index)
    idle = found.loc[found["proposed"].isna(), "a.weapon"]
    limited = found.loc[found["round_limited"], "a.weapon"]
    return (
        " ".join(
            [
                f"Whole numbers are coarse steps: {(gaps.abs() <= NEAR).sum()} of the {len(gaps)} "
                f"weapons end within {points(NEAR)} points of their printed standing. Further "
                f"above it: {series(strong)}. Further below: {series(weak)}.",
                f"No value is proposed for: {series(idle)}." * bool(len(idle)),
                f"Stalemates affect the standing of: {series(limited)}." * bool(len(limited)),
            ]
        )
        .strip()
        .replace("  ", " ")
    )


def _plot(found: pd.DataFrame) -> str:
    figure, axes = drawing.canvas(
        "Do the weapons stand where the printed game has them?",
        f"One dot for each weapon, level {SHOWN_LEVEL}, solved exactly. A dot on the line does as "
        "well under Protection and universal penetration as under Armor Class.",
        3.5,
        panels=2,
        grid="both",
        keyed=False,
        sharey=True,
    )
    stages = {"before": "the article's list and our formula", "after": "the rebalanced table"}
    for ax, (stage, title) in zip(axes, stages.items(), strict=True):
        ax.plot([0, 1], [0, 1], color=drawing.GREY, linewidth=1)
        ax.scatter(found["baseline"], found[stage], 24, drawing.COLOURS["universal"], alpha=0.7)
        ax.set(title=title, xlabel="standing under Armor Class", xlim=(-0.02, 1), ylim=(-0.02, 1))
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
    axes[0].set_ylabel("standing with penetration")
    return drawing.save(figure, "rebalanced", "Standings before and after rebalancing")
