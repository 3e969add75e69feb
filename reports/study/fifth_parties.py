"""Fifth edition: a party's ordinary encounters, and the setting that keeps their length."""

from __future__ import annotations

from typing import Any

import pandas as pd

import sim
from reports.study import drawing
from reports.study.running import HOW, pick
from reports.study.words import Figure, Section, blocks, change, series, share, span, table

TIERS = {3: (1, 4), 8: (5, 10), 13: (11, 16), 18: (17, 30)}  # a level, and challenge ratings
PARTY = ("fighter", "rogue", "cleric", "wizard")
ENCOUNTERS = {
    3: ((1, "owlbear"), (2, "bugbear"), (6, "goblin")),
    8: ((1, "young green dragon"), (2, "troll"), (4, "veteran")),
    13: ((1, "adult white dragon"), (2, "frost giant"), (7, "veteran")),
    18: ((1, "adult red dragon"), (2, "horned devil"), (6, "gladiator")),
}
FIGHTS = 2000
SAME = 0.1  # a fight within this share of its length is as long as today
_PROTECTION = {"armor_model": "protection"}
SETTINGS: dict[str, dict[str, Any]] = {
    "ac": {},
    "protection": _PROTECTION,
    "hybrid": {"armor_model": "hybrid"},
    "penetration": _PROTECTION | {"penetration": "universal"},
    "half": _PROTECTION | {"attack": {"soak": "usual // 2"}},
    "share": _PROTECTION | {"attack": {"soak": "blow * usual // 20"}},
}
NAMES = {
    "ac": "Armor Class",
    "protection": "Protection",
    "hybrid": "hybrid",
    "penetration": "Protection with universal penetration",
    "half": "Protection at half its value",
    "share": "5% off a blow for each point",
}


def _fights(level: int) -> pd.DataFrame:
    foes = {f"{n} × {name}": {"members": {name: n}} for n, name in ENCOUNTERS[level]}
    party = {"members": [f"{name} {level}" for name in PARTY]}
    scenario = sim.Scenario(
        system="5e",
        variants=SETTINGS,
        groups=foes | {"party": party},
        matchups=[{"a": "party", "b": list(foes)}],
    )
    results = sim.run(scenario, duels=FIGHTS, **HOW)
    members = results.members.query("side == 'a'")
    # The members' margins are added up, which can only overstate the party's.
    members = members.assign(taken_margin=members["damage_taken_high"] - members["damage_taken"])
    taken = members.groupby(["variant", "b"], observed=True)[["damage_taken", "taken_margin"]].sum()
    return results.summary.join(taken, on=["variant", "b"]).assign(level=level)


def measure() -> pd.DataFrame:
    """A row for each encounter and setting, with `length` and `harm` as multiples of today's."""
    frame = pd.concat(map(_fights, TIERS), ignore_index=True)
    today = pick(frame, variant="ac").set_index(["level", "b"])
    today = today.loc[list(zip(frame["level"], frame["b"], strict=True))].reset_index()
    margins = [
        [Figure.of(row, "rounds_mean").margin / row["rounds_mean"] for _, row in own.iterrows()]
        for own in (frame, today)
    ]
    return frame.assign(
        length=frame["rounds_mean"] / today["rounds_mean"],
        margin=sum(pd.Series(own) ** 2 for own in margins) ** 0.5,
        harm=frame["damage_taken"] / today["damage_taken"],
    )


def _ranked(frame: pd.DataFrame) -> pd.DataFrame:
    """The settings, from the one that changes fights' length least."""
    others = frame[frame["variant"] != "ac"]
    off = others.assign(length=(others["length"] - 1).abs(), harm=(others["harm"] - 1).abs())
    by_setting = off.groupby("variant", observed=True)
    return by_setting.agg(
        length=("length", "mean"),
        harm=("harm", "mean"),
        kept=("length", lambda own: int((own <= SAME).sum())),
        count=("length", "size"),
        margin=("margin", lambda own: (own**2).sum() ** 0.5 / len(own)),
    ).sort_values("length")


def _closest(ranked: pd.DataFrame) -> list[str]:
    """The settings that no other surely beats."""
    figures = {name: Figure(row["length"], row["margin"]) for name, row in ranked.iterrows()}
    best = figures[ranked.index[0]]
    return [name for name, own in figures.items() if own.less(best).sign() <= 0]


def answer(frame: pd.DataFrame) -> str:
    ranked, own = _ranked(frame), pick(frame, variant="protection")
    steady = (own[["length", "harm"]] - 1).abs().le(2 * SAME).all(axis=None)
    verdict = "**Yes, much as it is.**" if steady else "**Not as a straight swap.**"
    return (
        f"{verdict} Over {len(own)} ordinary encounters, Protection changes a fight's length by "
        f"{span(own['length'], change)}, and the damage that the party takes by "
        f"{span(own['harm'], change)}. (We would call it a straight swap if neither ever moved by "
        f"more than {share(2 * SAME)}.) Closest to today's length: "
        f"{series(NAMES[name] for name in _closest(ranked))}."
    )


def _encounter(row: pd.Series) -> str:
    return f"{row['b'].removeprefix('1 × ')} at level {row['level']}"


def _encounters(frame: pd.DataFrame) -> Section:
    own, today = (pick(frame, variant=name).reset_index() for name in ("protection", "ac"))
    low, high = own.loc[own["harm"].idxmin()], own.loc[own["harm"].idxmax()]
    columns = {"rounds_mean": "{:.1f}".format, "damage_taken": "{:.0f}".format, "win_a": share}
    return Section(
        "A party against ordinary encounters",
        f"Protection changes the damage that the party takes by {change(low['harm'])} against "
        f"{_encounter(low)}, and by {change(high['harm'])} against {_encounter(high)}. It is "
        f"over {share(SAME)} higher in {(own['harm'] > 1 + SAME).sum()} of {len(own)} encounters, "
        f"and over {share(SAME)} lower in {(own['harm'] < 1 - SAME).sum()}.",
        blocks(
            f"The party is a {series(PARTY)}, in one rank, so that any of them may be attacked. "
            "Each figure is under Armor Class, then Protection. Damage taken is good to within "
            f"{share((frame['taken_margin'] / frame['damage_taken']).max())} of itself at worst.",
            table(
                ["level", "foes", "rounds", "damage taken", "party wins"],
                [
                    [row["level"], row["b"]]
                    + [f"{show(today.loc[at, c])} → {show(row[c])}" for c, show in columns.items()]
                    for at, row in own.iterrows()
                ],
                labels=2,
            ),
        ),
    )


def _plot(frame: pd.DataFrame, ranked: pd.DataFrame) -> str:
    figure, axes = drawing.canvas(
        "Which setting keeps 5e's fights as they are today?",
        f"Each mark is one of a party's {ranked['count'].max()} encounters, with level 3 at the "
        f"top of its row and 18 at the bottom. The shaded band is within {share(SAME)} of Armor "
        "Class. Lengths have 95% intervals.",
        3.4,
        panels=2,
        grid="x",
        keyed=False,
        sharey=True,
    )
    for ax, stat, label in zip(axes, ("length", "harm"), ("rounds", "damage taken"), strict=True):
        for place, name in enumerate(ranked.index):
            own = pick(frame, variant=name)
            ax.axhline(place + 0.5, color=drawing.GREY, linewidth=0.4)
            heights = [place + 0.6 * (at / (len(own) - 1) - 0.5) for at in range(len(own))]
            margins = 100 * own["margin"] * own["length"] if stat == "length" else None
            colour = drawing.COLOURS["protection"] if name == "protection" else drawing.GREY
            ax.errorbar(100 * (own[stat] - 1), heights, xerr=margins, fmt="o", ms=3.5, color=colour)
        ax.axvspan(-100 * SAME, 100 * SAME, color=drawing.FAINT, zorder=0)
        ax.axvline(0, color=drawing.INK, linewidth=0.9, linestyle=":")
        ax.set_xlabel(f"change in {label}, %")
    names = [
        NAMES[name].replace(" with ", " with\n").replace(" for ", "\nfor ") for name in ranked.index
    ]
    axes[0].set_yticks(range(len(ranked)), names)
    axes[0].set_ylim(len(ranked) - 0.5, -0.5)
    return drawing.save(figure, "5e-settings", "Fight length and damage taken under each setting")


def _settings(frame: pd.DataFrame) -> Section:
    ranked = _ranked(frame)
    best, gentlest = ranked.iloc[0], ranked["harm"].idxmin()
    tied = [NAMES[name] for name in _closest(ranked)[1:]]
    return Section(
        "Which setting keeps fights as long as today?",
        f"Of the {len(ranked)} tried, the closest is {NAMES[ranked.index[0]]}: it changes a "
        f"fight's length by {share(best['length'], 1)} on average, and keeps {best['kept']:.0f} of "
        f"{best['count']:.0f} encounters within {share(SAME)}."
        + f" Within the noise of it: {series(tied)}."
        * bool(tied)
        + f" The damage that the party takes moves least under {NAMES[gentlest]}, by "
        f"{share(ranked.loc[gentlest, 'harm'])} on average.",
        blocks(
            _plot(frame, ranked),
            table(
                [
                    "setting",
                    "mean change in rounds",
                    f"within {share(SAME)}",
                    "mean change in damage taken",
                ],
                [
                    [NAMES[name], share(row["length"], 1), f"{row['kept']:.0f}", share(row["harm"])]
                    for name, row in ranked.iterrows()
                ],
            ),
            "Changes count alike in either direction. Two of the settings are changed lines:",
            "```toml\n"
            + "\n\n".join(
                f'[variants.{name}]  # {NAMES[name]}\narmor_model = "protection"\n'
                f'attack.soak = "{keys["attack"]["soak"]}"'
                for name, keys in SETTINGS.items()
                if "attack" in keys
            )
            + "\n```",
        ),
    )


def sections(frame: pd.DataFrame) -> list[Section]:
    return [_encounters(frame), _settings(frame)]
