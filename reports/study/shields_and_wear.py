"""The article's three shields, and armor that wears out."""

from __future__ import annotations

import pandas as pd

from reports.study.running import AS_WRITTEN, LEVELS, build, by_level, pick, row, solve, under
from reports.study.verdicts import in_words
from reports.study.words import (
    Figure,
    Section,
    blocks,
    points,
    series,
    share,
    signed,
    span,
    table,
)

MODELS = {"universal": "Defense", "shield-protection": "Protection", "deflect": "deflection"}
FOES = ((1, "orc"), (5, "dire wolf"), (5, "ogre"), (10, "ettin"), (15, "stone giant"))
BOUTS, DUELS = 3, 10_000


def _shield_duels(level: int) -> pd.DataFrame:
    return solve(
        ["ac", *MODELS],
        reread=True,
        fighters={
            "bearer": build("fighter", level),
            "parrier": build("fighter", level, extra_deflections=1),
            "twin": build("fighter", level, shield="none"),
        },
        matchups=[{"a": ["bearer", "parrier"], "b": "twin"}],
    )


def _best(frame: pd.DataFrame) -> dict[int, str]:
    own = pick(frame, a="bearer").pivot_table("score", "level", "variant")[list(MODELS)]
    return own.idxmax(axis=1).map(MODELS).to_dict()


def shields() -> Section:
    every = by_level({level: _shield_duels(level) for level in LEVELS})
    frame = under(every)
    best = _best(frame)
    columns = [(rules, "bearer") for rules in ("ac", *MODELS)] + [("deflect", "parrier")]
    upsets = [
        f"`{reading}` ({series(f'{name} at level {n}' for n, name in other if best[n] != name)})"
        for reading in every["reading"].unique()
        if (other := _best(under(every, reading)).items()) != best.items()
    ]
    deflecting = pick(every, variant="deflect")
    moved = [
        f"`{reading}` by up to {points(most, 1)}"
        for reading, own in deflecting.groupby("reading")
        if "deflect" in str(reading)
        for most in [abs(own["score"].to_numpy() - under(deflecting)["score"].to_numpy()).max()]
    ]
    ranges = series(
        f"{span(pick(frame, variant=rules, a='bearer')['score'])} as {name}"
        for rules, name in MODELS.items()
    )
    winners = in_words(best)
    return Section(
        "Three kinds of shield",
        f"Against a twin without one, a heavy shield wins {ranges}. The strongest is {winners}.",
        blocks(
            "The article lets a shield add to Defense, add to Protection, or deflect a blow with "
            "an opposed roll. Both fighters hold a longsword in one hand, so 50% is a shield that "
            "does nothing. The first column is the printed game; the rest have Protection and "
            "universal penetration. In the last, the bearer also gives up an attack for a second "
            "deflection whenever there is a blow to use it on.",
            table(
                ["level", "printed", *MODELS.values(), "deflecting twice"],
                [
                    [n, *(share(row(frame, level=n, variant=r, a=a)["score"]) for r, a in columns)]
                    for n in LEVELS
                ],
            ),
            f"Other readings of deflection move its two columns, in points: {series(moved)}. "
            f"Readings that change which shield is strongest: {series(upsets)}.",
        ),
    )


def cost(without: pd.Series, worn: pd.Series) -> Figure:
    return Figure.of(worn, "win_a").less(Figure.of(without, "win_a"))


def _change(found: Figure) -> str:
    return f"{points(found.value)} points" if found.sign() < 0 else "nothing measurable"


def wear() -> Section:
    frame = pd.concat(
        solve(
            ["universal", "wear"],
            exact=False,
            duels=DUELS,
            max_rounds=1000,
            # A foe's armor would wear too, and hide the cost to the fighter.
            fighters={"hero": build("fighter", level), "foe": {"extends": foe, "armor": "none"}},
            matchups=[{"a": "hero", "b": "foe"}],
            sweep={"matchup.bouts": [1, BOUTS]},
            reread="wear",
        ).assign(b=foe)
        for level, foe in FOES
    )
    readings = list(pick(frame, variant="wear")["reading"].unique())
    soon, costs, damaged = [], {}, {}
    for level, foe in FOES:
        own = pick(frame, b=foe, variant="wear")
        one, all_ = (row(own, reading=AS_WRITTEN, matchup_bouts=n) for n in (1, BOUTS))
        damaged[foe] = one["armor_damaged_a"]
        when = f"{one['armor_damaged_a_round']:.1f}" if damaged[foe] * DUELS >= 500 else "too rare"
        harsh = (row(own, reading=name, matchup_bouts=1) for name in readings if "pool" in name)
        others = [share(other["armor_damaged_a"]) for other in harsh]
        soon.append(
            [level, foe, share(damaged[foe]), when, share(all_["armor_damaged_a"]), *others]
        )
        plain = row(frame, b=foe, variant="universal", matchup_bouts=BOUTS)
        costs[level, foe, share(plain["win_a"])] = [
            cost(plain, row(own, reading=name, matchup_bouts=BOUTS)) for name in readings
        ]
    named = [name if name == AS_WRITTEN else f"`{name}`" for name in readings]
    pools = [f"first bout, {name}" for name in named if "pool" in name]
    (_, foe, _), (worst, *_) = min(costs.items(), key=lambda item: item[1][0].value)
    price = (
        f"Over {BOUTS} bouts it costs up to {points(worst.value)} points of win chance ({foe})"
        if worst.sign() < 0
        else f"Over {BOUTS} bouts it has no cost that stands out from the noise"
    )
    harshest = min((one for own in costs.values() for one in own[1:]), key=lambda one: one.value)
    least, most = min(damaged, key=damaged.__getitem__), max(damaged, key=damaged.__getitem__)
    return Section(
        "Wear",
        f"A fighter's armor is damaged in the first bout anywhere from {share(damaged[least])} of "
        f"the time ({least}) to {share(damaged[most])} ({most}). {price}. "
        f"The harshest other reading of wear takes the cost to {_change(harshest)}.",
        blocks(
            f"A fighter meets up to {BOUTS} fresh foes in turn, healed in between but with no "
            "armorer, under Protection and universal penetration. The foes wear no armor, so "
            "that only the fighter's can fail. The article does not say what "
            "damaged armor does; we halve its bonus. This is how often the armor is damaged before "
            "the fighting ends, and when:",
            table(
                ["level", "foe", "first bout", "mean round", f"{BOUTS} bouts", *pools],
                soon,
                labels=2,
            ),
            f"And this is what wear does to the chance of winning all {BOUTS}, in points. A ~ "
            f"marks a change that is within the noise of {DUELS:,} runs. Every column uses our "
            "formula for penetration.",
            table(
                ["level", "foe", "wins without wear", *named],
                [
                    [*key, *(signed(one.value) if one.sign() else "~" for one in own)]
                    for key, own in costs.items()
                ],
                labels=2,
            ),
        ),
    )


def sections() -> list[Section]:
    return [shields(), wear()]
