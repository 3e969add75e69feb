"""Claims 4 to 6: what armor is still worth, spillover, and the skeleton."""

from __future__ import annotations

from reports.study import evidence, verdicts
from reports.study.duels import ARMORS, CROSSBOWS, HEAVY, LIGHT, SHOOTING_ROUNDS, Duels
from reports.study.evidence import field_mean, verdict
from reports.study.headline import ATTACKERS
from reports.study.running import LEVELS, pick, row
from reports.study.verdicts import in_words
from reports.study.words import (
    ROUNDING,
    Section,
    at_levels,
    blocks,
    change,
    points,
    series,
    share,
    span,
    table,
    times,
)


def worth(duels: Duels) -> Section:
    said = {claim: verdict(duels, claim) for claim in ("4a", "4b")}
    worn = {level: evidence.worth_wearing(duels.at(level)) for level in LEVELS}
    short = {armor: [level for level in LEVELS if not worn[level][armor]] for armor in ARMORS}
    missing = [
        f"{armor} misses the bar {at_levels(own, LEVELS)}" for armor, own in short.items() if own
    ]

    universal = pick(duels.endurance, variant="universal")["value"]
    idle = (universal < 1 + ROUNDING).sum()

    def lasts(level: int, armor: str, attacker: str) -> str:
        own = pick(duels.endurance, level=level, a_armor=armor, b=attacker)
        found = (row(own, variant=rules) for rules in ("ac", "universal"))
        return " → ".join(times(one["value"], one["round_limited"], 2) for one in found)

    return Section(
        "4. Is armor still worth wearing?",
        f"That every armor is still of use under universal penetration **{in_words(said['4a'])}**: "
        f"{series(missing, 'every suit that we tried clears the bar')}, and in {idle} of "
        f"{len(universal)} cases the armor does nothing at all. That heavy armor trades "
        f"being hit for resisting it **{in_words(said['4b'])}**.",
        blocks(
            "**Endurance** is how many times longer a fighter stays standing in the armor than "
            "without it, defending but never striking back. At 1.00× the armor does nothing, as "
            "happens when a weapon's penetration covers its whole bonus. Each cell goes from Armor "
            "Class to Protection with universal penetration.",
            table(
                [
                    "level",
                    "armor",
                    *(f"{who}'s {arm}" for who, arm in ATTACKERS.items()),
                    "worth it",
                ],
                [
                    [level, armor, *(lasts(level, armor, who) for who in ATTACKERS), _yes(passed)]
                    for level in LEVELS
                    for armor, passed in worn[level].items()
                ],
                labels=2,
            ),
            f"*The bar: a suit is worth wearing if it adds {share(verdicts.WORTH_WEARING)} against "
            "at least two of the three attackers. The claim holds if every suit is, and partly if "
            "some are.*",
            _trade(duels, said["4b"]),
        ),
    )


def _yes(passed: bool) -> str:
    return "yes" if passed else "**no**"


def _trade(duels: Duels, said: dict[int, str]) -> str:
    rows, cheaper = [], []
    for level in LEVELS:
        light, heavy = (evidence.blows(duels.at(level), armor) for armor in (LIGHT, HEAVY))
        hits, damage = f"{share(light[0])} → {share(heavy[0])}", f"{light[1]:.1f} → {heavy[1]:.1f}"
        net = heavy[0] * heavy[1] / (light[0] * light[1])
        rows.append([level, hits, damage, change(net), said[level]])
        cheaper += [level] * bool(net < 1)
    return blocks(
        f"The trade needs Dexterity to give up, so a rogue swaps a {LIGHT} for {HEAVY} and faces "
        f"the fighter. On balance the rogue takes less damage in plate {at_levels(cheaper, LEVELS)}"
        ". Speed and skill penalties, the rest of plate's price, do not show in this duel.",
        table(["level", "attacks that hit", "damage per hit", "damage taken", "verdict"], rows),
        f"*The bar: hits rise by {points(verdicts.HIT_MORE)} point or more, and each does less "
        "damage; partly, one of the two.*",
    )


def spillover(duels: Duels) -> Section:
    said = verdict(duels, "5")
    lengths = {level: evidence.spillover_lengths(duels.at(level)) for level in LEVELS}
    equipped, unarmored = zip(*lengths.values(), strict=True)

    def cells(level: int) -> list[str]:
        own = duels.at(level)
        found = []
        for frame in (own.equipped, own.unarmored):
            before, after = (
                field_mean(frame, r, "rounds_mean") for r in ("universal", "spillover")
            )
            limited = "≥" * bool(frame["round_limited"].any())
            found.append(f"{limited}{before:.2f} → {limited}{after:.2f} ({change(after / before)})")
        return [*found, change(evidence.ratio(own.equipped, "rounds_mean", "spillover", "ac"))]

    return Section(
        "5. Does spillover make fights much deadlier?",
        f"The claim **{in_words(said)}**. Spillover changes the length of a fight by "
        f"{span(equipped, change)} in the classes' own armor, and by {span(unarmored, change)} "
        "in none.",
        blocks(
            "Spillover turns unused penetration into damage, so it does nothing to anyone whose "
            "armor is at least as thick as the weapon is sharp. The table adds it to universal "
            "penetration, and gives mean rounds over the six pairings. In case the author meant "
            "all of his rules together, it also sets them against the game as printed.",
            table(
                ["level", "in their own armor", "in none", "own armor, against printed", "verdict"],
                [[level, *cells(level), said[level]] for level in LEVELS],
            ),
            f"*The bar: spillover makes fights {share(verdicts.SHARPLY)} shorter, both in armor "
            "and without; partly, in one of the two.*",
        ),
    )


def skeleton(duels: Duels) -> Section:
    said = verdict(duels, "6")
    own, printed = (pick(duels.skeleton, variant=rules) for rules in ("universal", "ac"))
    worst = own.loc[own["win_a"].idxmax()]

    def cells(level: int) -> list[str]:
        return [share(row(own, level=level, a_weapon=bow)["win_a"], 1) for bow in CROSSBOWS]

    return Section(
        "6. Is a skeleton safe from a crossbow?",
        f"The claim **{in_words(said)}**. A minute of shooting destroys it at most "
        f"{share(worst['win_a'], 1)} of the time (level {worst['level']}, {worst['a.weapon']}).",
        blocks(
            f"A fighter who cannot be hurt shoots at a human skeleton for {SHOOTING_ROUNDS} "
            "rounds, point blank, under Protection and universal penetration. The fighter's feats "
            "and magic go to the crossbow. The table gives the chance that the skeleton falls.",
            table(
                ["level", *CROSSBOWS, "verdict"],
                [[level, *cells(level), said[level]] for level in LEVELS],
            ),
            "The article's skeleton halves piercing damage before its damage reduction, and ours "
            "does so under every set of rules. With that halving and plain Armor Class, its worst "
            f"case is {share(printed['win_a'].max(), 1)}.",
            f"*The bar: it falls no more than {share(verdicts.ALMOST_SAFE)} of the time to either "
            "crossbow; partly, if only one stays under that.*",
        ),
    )
