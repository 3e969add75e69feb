"""Whether the verdicts survive other readings of the article, above all of its lost formula."""

from __future__ import annotations

from reports.study import evidence
from reports.study.duels import HEAVY, LIGHT, Duels
from reports.study.headline import ATTACKERS
from reports.study.running import AS_WRITTEN, POWER_ATTACK, SHOWN_LEVEL, row
from reports.study.verdicts import in_words
from reports.study.words import (
    Section,
    blocks,
    change,
    points,
    series,
    signed,
    span,
    table,
    times,
)

Verdicts = dict[str, dict[int, str]]


def upsets(written: Verdicts, other: Verdicts) -> dict[str, str]:
    """The claims that another reading judges differently, and how."""
    found = {}
    for claim, own in other.items():
        moved = {level: said for level, said in own.items() if said != written[claim][level]}
        if moved:
            found[claim] = in_words(moved, own)
    return found


def dependence(every: Duels) -> dict[str, dict[str, str]]:
    """For each reading, the verdicts that it changes."""
    written = evidence.judged(every.under(AS_WRITTEN))
    return {name: upsets(written, evidence.judged(every.under(name))) for name in every.readings()}


def _named(reading: str) -> str:
    return f"`{reading}`" if " = " in reading else reading


def _verdicts(claims: list[str]) -> str:
    if not claims:
        return "no verdict on the six claims"
    return f"the verdict on claim{'s' * (len(claims) > 1)} {series(claims)}"


def section(every: Duels, changed: dict[str, dict[str, str]]) -> Section:
    readings = [name for name in changed if name not in (AS_WRITTEN, POWER_ATTACK)]
    shaken = sorted({claim for name in readings for claim in changed[name]})
    rows, plate = [], {}
    for reading, moved in changed.items():
        own = every.under(reading).at(SHOWN_LEVEL)
        lasts = [
            row(own.endurance, variant="universal", a_armor=armor, b=attacker)
            for armor, attacker in [*((HEAVY, who) for who in ATTACKERS), (LIGHT, "fighter")]
        ]
        plate[reading] = row(own.endurance, variant="universal", a_armor=HEAVY, b="rogue")["value"]
        gains = evidence.gains(own, "universal")
        rows.append(
            [
                _named(reading),
                " / ".join(times(one["value"], one["round_limited"]) for one in lasts[:-1]),
                times(lasts[-1]["value"], lasts[-1]["round_limited"], 2),
                f"{gains.idxmax()} {signed(gains.max())}",
                points(evidence.typical_gap(own, "universal")),
                change(evidence.spillover_lengths(own)[1]),
                series(moved, "–"),
            ]
        )
    details = [
        f"- If {_named(reading)}, claim {claim} {how}."
        for reading, moved in changed.items()
        for claim, how in moved.items()
    ]
    return Section(
        "If we have misread the article",
        f"The {len(readings)} other readings that we tried change {_verdicts(shaken)}. They put "
        f"full plate's {times(plate[AS_WRITTEN])} against a rapier, under universal penetration, "
        f"at {span((plate[name] for name in readings), times)}. Giving the cast Power Attack "
        f"changes {_verdicts(list(changed[POWER_ATTACK]))}.",
        blocks(
            "Our copy of the article has lost the formula for universal penetration, and the "
            "figures for damage types. Two worked examples survive: a greatsword has 3, and a "
            "greataxe 4. We use a quarter of the highest damage roll, rounded up. Three other "
            "formulas fit both examples: a third of the mean roll, rounded down, plus 1 (`mean`); "
            "1, 2 or 3 for a light, one-handed or two-handed weapon (`handling`); and 3 for all "
            "(`multiplier`). Each adds 1 for every step of critical multiplier above x2. We also "
            "let a listed weapon keep its listed value, which the formula may have been meant to "
            "replace. The last row doubts our cast instead: it has them trade as much attack for "
            "damage as pays best.",
            "Each row changes one assumption. The verdicts were redone at every level; the figures "
            f"are for level {SHOWN_LEVEL}, with universal penetration. A reading that gives "
            "our weapons the same values repeats the first row. The sections beyond the claims "
            "each give their own figures under other readings.",
            table(
                [
                    "reading",
                    f"{HEAVY} against {' / '.join(ATTACKERS.values())}",
                    f"{LIGHT} against longsword",
                    "largest gain of a weapon",
                    "weapons' typical gap to printed",
                    "spillover, unarmored: rounds",
                    "verdicts changed",
                ],
                rows,
            ),
            "\n".join(details),
        ),
    )
