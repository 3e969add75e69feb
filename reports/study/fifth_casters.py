"""Fifth edition: does armor as damage reduction widen the gap between casters and warriors?"""

from __future__ import annotations

import numpy as np
import pandas as pd

from reports.study import drawing
from reports.study.fifth_encounters import (
    KINDS,
    NAMES,
    STANDARD,
    TIERS,
    fought,
    lasts_the_day,
    margin,
)
from reports.study.running import pick
from reports.study.words import Figure, Section, blocks, series, share, signed, table, which

PARTIES = {
    "warriors": ("fighter", "barbarian", "monk", "rogue"),
    "casters": ("wizard", "sorcerer", "cleric", "druid"),
}
RULES = ("ac", "protection", "spells", "hybrid")
_LOOKS = {"warriors": ("#d55e00", "s"), "casters": ("#56b4e9", "o")}


def _costs() -> pd.DataFrame:
    """A row for each party, rule and encounter."""
    return pd.concat(
        fought(classes, rule).summary.assign(party=party, kind=KINDS * len(TIERS))
        for party, classes in PARTIES.items()
        for rule in RULES
    )


def _cost(rows: pd.DataFrame, party: str, rule: str) -> Figure:
    own = pick(rows, party=party, variant=rule)
    return Figure(own["cost_a"].mean(), np.linalg.norm(margin(own, "cost_a")) / len(own))


def _lead(rows: pd.DataFrame, rule: str) -> Figure:
    """How much less of their hit points the mean encounter costs the casters."""
    return _cost(rows, "warriors", rule).less(_cost(rows, "casters", rule))


def _shift(rows: pd.DataFrame, rule: str = "protection") -> Figure:
    return _lead(rows, rule).less(_lead(rows, "ac"))


def verdict(shift: Figure, kinds: dict[str, tuple[Figure, Figure]]) -> str:
    """From the change in the casters' lead; and by kind of foe, their lead and its change.

    Who leads on average depends on the mix of foes, so the gap is judged for each kind.
    """
    ways = {kind: lead.sign() * moved.sign() for kind, (lead, moved) in kinds.items()}
    said = [
        f"{word} against {series(own)}"
        for word, way in (("widens", 1), ("narrows", -1), ("does neither clearly", 0))
        if (own := [kind for kind in ways if ways[kind] == way])
    ]
    gainers = which(shift, "the casters", "the warriors", "neither clearly")
    return f"**Protection favours {gainers}.** The gap {'; it '.join(said)}."


def _plot(costs: pd.DataFrame) -> str:
    figure, (ax,) = drawing.canvas(
        "Who pays for Protection, warriors or casters?",
        "The change from Armor Class in what an encounter costs a party of four. To the right of "
        "the dotted line it is worse off. Bars are 95% intervals.",
        4.4,
        grid="x",
    )
    encounters = [own for _, own in costs.groupby(["level", "b"], sort=False)]
    places = np.arange(len(encounters))
    for turn, (party, (colour, marker)) in enumerate(_LOOKS.items()):
        pairs = ([_cost(own, party, rule) for rule in RULES[:2]] for own in encounters)
        values, margins = 100 * np.array([after.less(before) for before, after in pairs]).T
        heights = places + 0.24 * turn - 0.12
        ax.errorbar(values, heights, xerr=margins, fmt=marker, ms=5, color=colour, label=party)
    for place in places[::2]:
        ax.axhspan(place - 0.5, place + 0.5, color="#f3f4f6", zorder=0)
    ax.axvline(0, color=drawing.INK, linewidth=0.9, linestyle=":")
    ax.set_yticks(
        places, [f"{own['b'].iloc[0]} at level {own['level'].iloc[0]}" for own in encounters]
    )
    ax.set(ylim=(len(places) - 0.5, -0.5), xlabel="change in cost, % of the party's hit points")
    drawing.legend(figure, ax)
    return drawing.save(figure, "5e-casters", "What Protection costs warriors and casters")


def _casters_share(rule: str, level: int) -> Figure:
    """Of the standard party's damage, over the encounters that they meet one at a time."""
    rows = pick(fought(STANDARD, rule).members, level=level)
    casts = rows["fighter"].str.startswith(PARTIES["casters"])

    def dealt(own: pd.DataFrame) -> Figure:
        # Members of one fight are not independent, so their margins add up.
        margins = margin(own, "damage_dealt").groupby(own["b"]).sum()
        return Figure(own["damage_dealt"].sum(), np.linalg.norm(margins))

    (spells, doubt), (weapons, other) = dealt(rows[casts]), dealt(rows[~casts])
    whole = spells + weapons
    return Figure(spells / whole, (weapons * doubt + spells * other) / whole**2)


def _both(rows: pd.DataFrame, party: str) -> str:
    return " → ".join(share(_cost(rows, party, rule).value) for rule in RULES[:2])


def section() -> Section:
    every = _costs()
    # A cost stops at all of the party's hit points, and could not show a change beyond that.
    full = every.loc[every["cost_a_high"] >= 1, "b"].unique()
    costs = every[~every["b"].isin(full)]
    parts = {"all": costs}
    parts |= {f"level {level}": own for level, own in costs.groupby("level")}
    parts |= dict(list(costs.groupby("kind", sort=False)))
    spells, hybrid = (_shift(costs, rule) for rule in RULES[2:])
    kinds = {kind: (_lead(parts[kind], "ac"), _shift(parts[kind])) for kind in KINDS}
    behind = [kind for kind, (lead, _) in kinds.items() if lead.sign() < 0]
    return Section(
        "Does it widen the gap between casters and warriors?",
        f"{verdict(_shift(costs), kinds)} Under Armor Class the warriors lead against "
        f"{series(behind, 'no kind of foe')}, and the mean encounter costs four warriors "
        f"{_cost(costs, 'warriors', 'ac').percent(1)} of their hit points and four casters "
        f"{_cost(costs, 'casters', 'ac').percent(1)}; under Protection, "
        f"{_cost(costs, 'warriors', 'protection').percent(1)} and "
        f"{_cost(costs, 'casters', 'protection').percent(1)}. That moves the casters' lead by "
        f"{_shift(costs).in_points()} points, where hybrid moves it by {hybrid.in_points()}.",
        blocks(
            f"The warriors are a {series(PARTIES['warriors'])}, and the casters a "
            f"{series(PARTIES['casters'])}. Each party meets the encounters above, fresh and with "
            "every slot to spend."
            + (
                f" The plot and the means leave out {series(full)}, which can cost a party all "
                "its hit points."
            )
            * bool(len(full)),
            _plot(costs),
            "The *lead* is the warriors' cost less the casters', in points. Each pair is under "
            "Armor Class, then Protection.",
            table(
                ["encounters", "warriors' cost", "casters' cost", "casters' lead", "its change"],
                [
                    [
                        name,
                        *(_both(own, party) for party in PARTIES),
                        " → ".join(signed(_lead(own, rule).value) for rule in RULES[:2]),
                        _shift(own).in_points(),
                    ]
                    for name, own in parts.items()
                ],
            ),
            "Under Protection a spell attack meets the lower Armor Class and loses nothing to the "
            f"armor. With {NAMES['spells']}, the lead moves by {spells.in_points()} points: "
            + which(
                _lead(costs, "spells").less(_lead(costs, "protection")),
                "further still in the casters' favour.",
                "less in the casters' favour.",
                "within the noise of plain Protection.",
            ),
            "Slots run out in [a whole day](#a-whole-day), so here is each party's chance to last "
            "one. The last column is from the mixed party's single encounters: the share of its "
            "damage, overkill included, that the cleric and wizard deal.",
            table(
                ["level", *(f"{party} last the day" for party in PARTIES), "casters' share"],
                [
                    [
                        level,
                        *(
                            " → ".join(lasts_the_day(own, r, level).percent() for r in RULES[:2])
                            for own in PARTIES.values()
                        ),
                        " → ".join(_casters_share(r, level).percent() for r in RULES[:2]),
                    ]
                    for level in TIERS
                ],
            ),
        ),
    )
