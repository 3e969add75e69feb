"""The fifth-edition bestiary, rated as printed and under Protection."""

from __future__ import annotations

import warnings

import pandas as pd

import sim
from reports.study import drawing
from reports.study.running import HOW
from reports.study.words import Section, blocks, page, share, table
from sim.balance import answers, rating
from sim.balance.answers import printed_text, rating_text
from sim.scenario.cells import Cell

_SCENARIO = {
    "system": "5e",
    "variants": {"Armor Class": {}, "Protection": {"armor_model": "protection"}},
}
_SHOWN = 10


def _kind(cell: Cell) -> str:
    (creature,) = cell.side(1).fighters.values()
    return (
        "legendary" if creature.legendary_actions else "casters" if creature.casting else "brutes"
    )


def agreeing(found: pd.DataFrame) -> Section:
    kinds = {"all": found, **dict(list(found.groupby("kind")))}
    agreed = {kind: answers.agreement(rows) for kind, rows in kinds.items()}
    ranked = answers.by_surprise(found[found["printed"] <= 20])
    worst = ranked.sort_values("surprise", key=abs, ascending=False).head(_SHOWN)
    return Section(
        "Do the printed ratings hold?",
        f"Under the printed rules, {share(agreed['all']['within_1'])} of the creatures of "
        "challenge 1 to 20 play within one level of it, and "
        f"{share(agreed['all']['within_2'])} within two.",
        blocks(
            table(
                [
                    "kind",
                    "creatures",
                    "median measured / printed",
                    "within one level",
                    "within two",
                ],
                [
                    [
                        kind,
                        one["creatures"],
                        f"{one['ratio']:.2f}",
                        share(one["within_1"]),
                        share(one["within_2"]),
                    ]
                    for kind, one in agreed.items()
                ],
            ),
            f"The {share(rating.FAIR)} that sim calls fair was chosen to bring the median of all "
            "near 1, and nothing else was fitted. These miss by the most, and "
            "[the manual](../docs/reference/ratings.md) says why:",
            table(
                ["creature", "kind", "printed", "measured"],
                [
                    [
                        row["fighter"],
                        row["kind"],
                        printed_text(row["printed"]),
                        rating_text(row, interval=True),
                    ]
                    for row in worst.to_dict("records")
                ],
                labels=2,
            ),
        ),
    )


def under_protection(found: pd.DataFrame) -> Section:
    later = answers.with_baseline(found)
    ends = pd.concat([later.head(_SHOWN), later.tail(_SHOWN)])
    counts = pd.crosstab(later["kind"], later["verdict"])
    return Section(
        "Which monsters does Protection make deadlier?",
        answers.of_ratings(found)[0],
        blocks(
            drawing.save(sim.plots.ratings(found), "ratings", "Measured against printed ratings"),
            table(["kind", *counts], counts.itertuples()),
            table(
                ["creature", "printed", *_SCENARIO["variants"]],
                [
                    [
                        row["fighter"],
                        printed_text(row["printed"]),
                        rating_text(row, "was"),
                        rating_text(row, interval=True),
                    ]
                    for row in ends.to_dict("records")
                ],
            ),
        ),
    )


def write() -> str:
    with warnings.catch_warnings(record=True) as skipped:
        warnings.simplefilter("always", sim.SimWarning)
        scale = rating.scale_for(sim.Scenario(_SCENARIO), "creatures", None, HOW)
    cells = scale.solver.plan.cells
    found = rating.rated(scale).assign(kind=list(map(_kind, cells)))
    printed = found[found["variant"] == found["variant"][0]]
    sections = [under_protection(found), agreeing(printed)]
    return page(
        "# How strong is each monster, and what does Protection do to it?",
        "A creature's measured rating is the level at which a fighter, a cleric, a rogue and a "
        f"wizard lose {share(rating.FAIR)} of their hit points to it. Protection takes armor off "
        "the damage, for the party and the creature alike.",
        "\n".join(one.bullet() for one in sections),
        *(one.text() for one in sections),
        "## Assumptions, and how to reproduce this",
        f"The party is fresh, stands in no ranks and holds nothing back. Each level tried is "
        f"{scale.solver.asked_duels:,} fights, and brackets hold 95% intervals. A caster is a "
        "creature with spells and no legendary actions. "
        "[The manual](../docs/reference/ratings.md) has the method."
        + " Creatures that lack something which decides fights are left out."
        * bool(skipped),
        "```sh\nmake study\nsim rate creatures --system 5e --armor-model protection\n```",
    )
