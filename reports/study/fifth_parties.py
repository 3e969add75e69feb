"""Fifth edition: a party's ordinary encounters, and the setting that keeps their length."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd

from reports.study import drawing
from reports.study.fifth_encounters import (
    NAMES,
    SETTINGS,
    STANDARD,
    TIERS,
    fought,
    lasts_the_day,
    margin,
)
from reports.study.running import pick
from reports.study.words import (
    Figure,
    Section,
    at_levels,
    blocks,
    change,
    series,
    share,
    span,
    table,
)

SAME = 0.1  # a fight within this share of its length is as long as today
TRIED = ("ac", "protection", "hybrid", "penetration", "half", "share")


def measure() -> pd.DataFrame:
    """A row for each encounter and setting, with `length` and `harm` as multiples of today's."""
    frame = pd.concat([fought(STANDARD, name).summary for name in TRIED], ignore_index=True)
    today = pick(frame, variant="ac").set_index(["level", "b"])
    today = today.loc[list(zip(frame["level"], frame["b"], strict=True))].reset_index()
    for name, stat in (("length", "rounds_mean"), ("harm", "cost_a")):
        frame[name] = frame[stat] / today[stat]
        relative = (margin(own, stat) / own[stat] for own in (frame, today))
        frame[f"{name}_margin"] = frame[name] * np.hypot(*relative)
    return frame


def _moved(row: pd.Series, stat: str) -> str:
    return f"{change(row[stat])} ± {100 * row[f'{stat}_margin']:.0f}"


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
        margin=("length_margin", lambda own: (own**2).sum() ** 0.5 / len(own)),
        harm_margin=("harm_margin", lambda own: (own**2).sum() ** 0.5 / len(own)),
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
        f"{span(own['length'], change)}, and the hit points that it costs the party by "
        f"{span(own['harm'], change)}. (We would call it a straight swap if neither ever moved by "
        f"more than {share(2 * SAME)}.) Closest to today's length: "
        f"{series(NAMES[name] for name in _closest(ranked))}."
    )


def _encounter(row: pd.Series) -> str:
    return f"{_moved(row, 'harm')} against {row['b']} at level {row['level']}"


def _encounters(frame: pd.DataFrame) -> Section:
    own, today = (pick(frame, variant=name).reset_index() for name in ("protection", "ac"))
    low, high = own.loc[own["harm"].idxmin()], own.loc[own["harm"].idxmax()]
    signs = [Figure(row["harm"] - 1, row["harm_margin"]).sign() for _, row in own.iterrows()]
    columns = {"rounds_mean": "{:.1f}".format, "cost_a": share, "win_a": share}
    return Section(
        "A party against ordinary encounters",
        f"Protection makes {signs.count(1)} of {len(own)} encounters cost the party more, and "
        f"{signs.count(-1)} less; the other {signs.count(0)} are within the noise. The change runs "
        f"from {_encounter(low)} to {_encounter(high)}.",
        blocks(
            f"The party is a {series(STANDARD)}. A fight's *cost* is the share of their hit points "
            "that it takes, with those that healing had to restore. Each pair is under Armor "
            f"Class, then Protection. Rounds are good to {margin(frame, 'rounds_mean').max():.2f}, "
            f"and wins to {100 * margin(frame, 'win_a').max():.1f} points.",
            table(
                ["level", "foes", "rounds", "cost", "party wins", "change in cost"],
                [
                    [row["level"], row["b"]]
                    + [f"{show(today.loc[at, c])} → {show(row[c])}" for c, show in columns.items()]
                    + [_moved(row, "harm")]
                    for at, row in own.iterrows()
                ],
                labels=2,
            ),
        ),
    )


def _days() -> Section:
    ways, levels, won = ("ac", "protection"), list(TIERS), partial(lasts_the_day, STANDARD)
    gaps = {level: won("protection", level).less(won("ac", level)) for level in levels}
    moved = [
        f"{'rises' if gap.sign() > 0 else 'falls'} from {share(won('ac', level).value)} to "
        f"{share(won('protection', level).value)} at level {level}"
        for level, gap in gaps.items()
        if gap.sign()
    ]
    still = [level for level, gap in gaps.items() if not gap.sign()]
    moved += [f"stays within the noise {at_levels(still, levels)}"] * bool(still)
    return Section(
        "A whole day",
        f"Under Protection, the party's chance to last a day of four encounters {series(moved)}.",
        blocks(
            "The day is a level's four encounters in the table's order, with a short rest after "
            "the second and the third. Each figure is the chance to win them all.",
            table(
                ["level", *(NAMES[name] for name in ways)],
                [[level, *(won(name, level).percent() for name in ways)] for level in levels],
            ),
        ),
    )


def _plot(frame: pd.DataFrame, ranked: pd.DataFrame) -> str:
    figure, axes = drawing.canvas(
        "Which setting keeps 5e's fights as they are today?",
        f"Each mark is one of a party's {ranked['count'].max()} encounters, with level 3 at the "
        f"top of its row and 18 at the bottom. The shaded band is within {share(SAME)} of Armor "
        "Class. Bars are 95% intervals.",
        3.4,
        panels=2,
        grid="x",
        keyed=False,
        sharey=True,
    )
    for ax, stat, label in zip(axes, ("length", "harm"), ("rounds", "cost"), strict=True):
        for place, name in enumerate(ranked.index):
            own = pick(frame, variant=name)
            ax.axhline(place + 0.5, color=drawing.GREY, linewidth=0.4)
            heights = [place + 0.6 * (at / (len(own) - 1) - 0.5) for at in range(len(own))]
            margins = 100 * own[f"{stat}_margin"]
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
    return drawing.save(figure, "5e-settings", "Fight length and cost under each setting")


def _settings(frame: pd.DataFrame) -> Section:
    ranked = _ranked(frame)
    best, gentlest = ranked.iloc[0], ranked["harm"].idxmin()
    tied = [NAMES[name] for name in _closest(ranked)[1:]]
    return Section(
        "Which setting keeps fights as long as today?",
        f"Of the {len(ranked)} tried, the closest is {NAMES[ranked.index[0]]}: it changes a "
        f"fight's length by {Figure(best['length'], best['margin']).percent(1)} on average, and "
        f"keeps {best['kept']:.0f} of {best['count']:.0f} encounters within {share(SAME)}."
        + f" Within the noise of it: {series(tied)}."
        * bool(tied)
        + f" The cost moves least under {NAMES[gentlest]}, by "
        f"{share(ranked.loc[gentlest, 'harm'])} on average.",
        blocks(
            _plot(frame, ranked),
            table(
                [
                    "setting",
                    "mean change in rounds",
                    f"within {share(SAME)}",
                    "mean change in cost",
                ],
                [
                    [
                        NAMES[name],
                        Figure(row["length"], row["margin"]).percent(1),
                        f"{row['kept']:.0f}",
                        Figure(row["harm"], row["harm_margin"]).percent(1),
                    ]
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
    return [_encounters(frame), _days(), _settings(frame)]
