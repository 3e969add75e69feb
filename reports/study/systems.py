"""The three systems on the measures that they share."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd

import sim
from reports.study import drawing
from reports.study.running import HOW, NAMES, SCENARIOS
from reports.study.words import Figure, page, rounds, scenario_links, series, span, table, times

WEIGHTS = ("none", "light", "medium", "heavy")
SYSTEMS = ("d20", "d100", "layered")
_OTHERS = {"d100": ("d100 (stand-ins)", "#59626b"), "layered": ("layered armor", "#d55e00")}


def _measure(system: str) -> pd.DataFrame:
    # Layered hit points are kept in tenths, which makes the exact solver slow.
    results = sim.run(SCENARIOS / f"compare-{system}.toml", exact=system != "layered", **HOW)
    worn = results.armor.query("wearer == 'a'").set_index(["variant", "both.armor"])
    frame = results.summary.join(worn.filter(like="endurance"), on=["variant", "both.armor"])
    frame["weight"] = frame["both.armor"].map(
        dict(zip(frame["both.armor"].unique(), WEIGHTS, strict=True))
    )
    if system in _OTHERS:
        return frame.assign(name=_OTHERS[system][0], colour=_OTHERS[system][1])
    names = "d20 with " + frame["variant"].map(NAMES)
    return frame.assign(name=names, colour=frame["variant"].map(drawing.COLOURS))


def leaders(rows: pd.DataFrame, stat: str, direction: int = 1) -> pd.DataFrame:
    """The rows that no other surely exceeds, or with a direction of -1 undercuts."""
    figures = [Figure.of(one, stat) for _, one in rows.iterrows()]
    return rows[[all(o.less(own).sign() != direction for o in figures) for own in figures]]


def _endurance(one: pd.Series, digits: int = 2) -> str:
    return times(one["endurance"], one["endurance_lower_bound"], digits)


def _length(one: pd.Series) -> str:
    return f"{rounds(one)} rounds"


def _plot(frame: pd.DataFrame) -> str:
    figure, axes = drawing.canvas(
        "How many times longer does a swordsman last in armor?",
        "Against an equal with a sword, never striking back. The d100 figures rest on stand-in "
        "vitality, damage and armor. Layered is sampled, with 95% intervals; the rest is exact.",
        2.5,
        panels=3,
        grid="x",
        keyed=False,
        sharex=True,
        sharey=True,
    )
    for ax, weight in zip(axes, WEIGHTS[1:], strict=True):
        own = frame[frame["weight"] == weight][::-1]
        margins = [Figure.of(one, "endurance").margin or float("nan") for _, one in own.iterrows()]
        names = own["name"].str.replace(", universal", ",\nuniversal")
        ax.barh(names, own["endurance"], 0.65, color=own["colour"], xerr=margins)
        for place, (_, one) in enumerate(own.iterrows()):
            ax.text(one["endurance"] + 0.08, place, _endurance(one), va="center", size=9.5)
        ax.axvline(1, color=drawing.INK, linewidth=0.9, linestyle=":")
        ax.set(title=f"{weight} armor", xlim=(0, frame["endurance"].max() * 1.35))
    axes[1].set_xlabel("rounds standing, armored ÷ unarmored")
    return drawing.save(figure, "systems", "Endurance in light, medium and heavy armor")


def write() -> str:
    frame = pd.concat(map(_measure, SYSTEMS), ignore_index=True)
    heavy = frame[frame["weight"] == "heavy"]
    groups = [
        (name, [one for _, one in own.iterrows()])
        for name, own in frame.groupby("name", sort=False)
    ]

    def ends(stat: str, show: Callable[[pd.Series], str], direction: int) -> str:
        own = leaders(heavy, stat, direction)
        return series(f"{one['name']} ({show(one)})" for _, one in own.iterrows())

    links = scenario_links("compare", SYSTEMS)
    return page(
        "# Armor in three systems",
        "Two equal swordsmen without shields meet in each system, in no armor and then in light, "
        "medium and heavy. **The d100 figures rest on stand-in vitality, damage and armor**, so "
        "they show how its rules behave and not what the published game does.",
        "\n".join(
            [
                "- **Endurance.** Heavy armor does least under "
                f"{ends('endurance', _endurance, -1)}, and most under "
                f"{ends('endurance', _endurance, 1)}.",
                "- **Fight length.** Fights in heavy armor are shortest under "
                f"{ends('rounds_mean', _length, -1)}, and longest under "
                f"{ends('rounds_mean', _length, 1)}.",
                "- **Dice.** Across all systems and armors, a round takes "
                f"{span(frame['dice_per_round'], '{:.1f}'.format)} dice.",
            ]
        ),
        _plot(frame),
        "## Endurance",
        "How many times longer the wearer stays standing than with no armor, defending but never "
        "striking back.",
        table(
            ["system", *WEIGHTS[1:]], [[name, *map(_endurance, own[1:])] for name, own in groups]
        ),
        "## Fight length",
        "Mean rounds when both wear the armor, and in brackets the multiple of the unarmored "
        "fight. The rounds also reflect how many hit points we gave each pair, so the multiples "
        "are the fairer comparison.",
        table(
            ["system", *WEIGHTS],
            [
                [
                    name,
                    rounds(bare),
                    *(
                        f"{rounds(one)} "
                        f"({times(one['rounds_mean'] / bare['rounds_mean'], one['round_limited'])})"
                        for one in worn
                    ),
                ]
                for name, (bare, *worn) in groups
            ],
        ),
        "## Dice rolled per round",
        "For both fighters together. A d100 counts as one die, and 2d6 as two.",
        table(
            ["system", *WEIGHTS],
            [[name, *(f"{one['dice_per_round']:.1f}" for one in own)] for name, own in groups],
        ),
        "## Assumptions, and how to reproduce this",
        "The systems do not share a catalogue, so the choice of armor is ours. Another weapon "
        "would give other figures: see [the main study](README.md).",
        table(
            ["system", *WEIGHTS[1:]],
            [
                [name.partition(" with")[0], *(one["both.armor"] for one in own[1:])]
                for name, own in groups
                if own[0]["variant"] in ("ac", "base")
            ],
            labels=4,
        ),
        "The d20 pair are level 5 fighters without magic, and universal penetration uses our "
        "reconstruction of a lost formula. The d20 and d100 figures are exact. The layered ones "
        f"are from {frame['duels'].max():,.0f} duels each, and their endurance is good to ±"
        f"{(frame['endurance_high'] - frame['endurance']).max():.2f}. The scenarios are {links}.",
        "```sh\nmake study\nsim run compare-d20 --exact --table armor\n```",
    )
