"""The d100 text's own questions, from the shipped scenarios."""

from __future__ import annotations

import pandas as pd

import sim
from reports.study import drawing
from reports.study.running import HOW, SCENARIOS, pick, row
from reports.study.words import (
    Figure,
    Section,
    blocks,
    page,
    scenario_links,
    share,
    signed,
    span,
    table,
    times,
    which,
)

ARMORS = ("none", "light", "medium", "heavy")
EVEN = 0.005  # a smaller change in win chance is called none


def _run(name: str) -> sim.Results:
    return sim.run(SCENARIOS / f"d100-{name}.toml", exact=True, **HOW)


def _wins(frame: pd.DataFrame, **where: object) -> float:
    return row(frame, **where)["win_a"]


def answer(gains: list[float]) -> str:
    helps = [gain >= EVEN for gain in gains]
    return "Yes" if all(helps) else "Sometimes" if any(helps) else "No"


def aiming() -> Section:
    frame = _run("aiming").summary
    wins = frame.pivot_table("win_a", ["variant", "a.aim"], "both.armor")[list(ARMORS)]
    gains = wins.xs("head", level="a.aim") - wins.xs("torso", level="a.aim")
    after = wins.loc["armor-after"]
    return Section(
        "Is aiming at the head worth -10?",
        f"{answer(list(gains.to_numpy().flat))}. A soldier who aims there beats an equal who "
        f"strikes at the torso {share(after.loc['head', 'none'])} of the time with no armor, and "
        f"{share(after.loc['head', 'heavy'])} in heavy armor.",
        blocks(
            "A blow to the head does double damage. The text does not say whether armor comes off "
            "after the doubling or before it, so the table has both. Both soldiers wear the armor "
            "at the top of the column; the stand-in suits are thinner at the head and legs.",
            table(
                ["armor comes off", "aim", *ARMORS],
                [
                    [variant.removeprefix("armor-"), aim, *map(share, wins.loc[variant, aim])]
                    for variant in ("armor-after", "armor-before")
                    for aim in ("torso", "head", "legs")
                ],
                labels=2,
            ),
        ),
    )


def charge() -> Section:
    wins = _run("charge").summary.pivot_table("win_a", ["variant", "a.senses"], "both.armor")
    stands, charges = (wins.loc[variant][list(ARMORS)] for variant in ("stands", "charges"))
    gains = list((charges - stands).to_numpy().flat)
    order = {stands.index.max(): "first", stands.index.min(): "second"}
    return Section(
        "Does a charge pay?",
        f"{answer(gains)}. It changes the chance of winning by "
        f"{span(gains, lambda gain: signed(gain, 1))} points.",
        blocks(
            "A charge doubles the damage of one opening attack, and gives up that round's "
            "defenses. Each cell goes from standing to charging.",
            table(
                ["the charger acts", *ARMORS],
                [
                    [
                        name,
                        *(
                            f"{share(stands.loc[senses, armor], 1)} → "
                            f"{share(charges.loc[senses, armor], 1)}"
                            for armor in ARMORS
                        ),
                    ]
                    for senses, name in order.items()
                ],
            ),
        ),
    )


def _plot(frame: pd.DataFrame) -> str:
    figure, axes = drawing.canvas(
        "Which third action wins most duels?",
        "Against a soldier with two actions; solved exactly, on stand-in vitality, damage and "
        "armor.",
        2.3,
        panels=2,
        grid="x",
        keyed=False,
        sharey=True,
    )
    order = pick(frame, b="soldier", a_tactic="balanced").sort_values("win_a")["variant"]
    for ax, tactic in zip(axes, ("balanced", "all_out"), strict=True):
        wins = pick(frame, b="soldier", a_tactic=tactic).set_index("variant")["win_a"][order]
        bars = ax.barh(order.str.replace("-", " "), wins, 0.65, color=drawing.GREY)
        ax.bar_label(bars, [share(win) for win in wins], padding=3)
        ax.set(title=f"tactic: {tactic.replace('_', ' ')}", xlabel="duels won", xlim=(0, 1))
        ax.xaxis.set_major_formatter("{x:.0%}")
    return drawing.save(figure, "d100-third-action", "Win chance with each third action")


def third_action() -> Section:
    frame = _run("third-action").summary
    even = pick(frame, b="soldier", a_tactic="balanced").set_index("variant")["win_a"]
    dagger = which(
        even["second-weapon"] - even["two-actions"], "better than", "worse than", "as good as", EVEN
    )
    columns = [(b, tactic) for b in ("soldier", "berserker") for tactic in ("balanced", "all_out")]
    return Section(
        "Shield, dodge or second weapon?",
        f"With the balanced tactic, against a soldier with two actions, a shield wins "
        f"{share(even['shield'])} of duels, an equally good dodge {share(even['dodge'])}, and an "
        f"off-hand dagger {share(even['second-weapon'])}, which is {dagger} an empty hand.",
        blocks(
            "Each of the three gives a third action, but a second weapon also costs -10 with the "
            "main hand. The nimble dodger has ten more points of agility. The berserker is a "
            "soldier who goes all out, spending both actions on attacks.",
            _plot(frame),
            table(
                ["third action", *(f"{t.replace('_', ' ')}, against a {b}" for b, t in columns)],
                [
                    [
                        variant.replace("-", " "),
                        *(
                            share(_wins(frame, variant=variant, b=b, a_tactic=t))
                            for b, t in columns
                        ),
                    ]
                    for variant in even.index
                ],
            ),
        ),
    )


def initiative() -> Section:
    keys = ["rules.spare_parry_attacks", "a.stance"]
    wins = _run("initiative").summary.pivot_table("win_a", keys, "variant")
    never, seizes = (wins.loc[(True, "normal"), name] for name in ("never-seizes", "seizes"))
    without = wins.loc[(False, "normal")]

    def place(wins_when_second: float) -> str:
        return which(wins_when_second - 0.5, "an advantage", "a handicap", "no matter", EVEN)

    return Section(
        "What is seizing the initiative worth?",
        f"It changes the chance of winning by {signed(seizes - never, 1)} points. "
        f"Acting second is {place(never)}: the slower soldier "
        f"wins {share(never, 1)} by staying second, and {share(seizes, 1)} by seizing the "
        "initiative at every chance.",
        blocks(
            "Whoever acts second may turn an unused parry into an attack. Take that rule away, and "
            f"acting second is {place(without['never-seizes'])}, and seizing is worth "
            f"{signed(without['seizes'] - without['never-seizes'], 1)} points. The aggressive "
            "stance works only for the one who acts first.",
            table(
                ["a spare parry attacks", "stance", "never seizes", "seizes"],
                [
                    ["yes" if spare else "no", stance, *(share(win, 1) for win in own)]
                    for (spare, stance), own in wins.sort_index(ascending=False).iterrows()
                ],
                labels=2,
            ),
        ),
    )


def outnumbered() -> Section:
    results = sim.run(SCENARIOS / "d100-outnumbered.toml", **HOW)
    summary, armor = results.summary, pick(results._worn(), wearer="a")
    foes = {"soldier": "one", "3 soldier": "three"}

    def lasts(foe: str, worn: str) -> Figure:
        return Figure.of(row(armor, b=foe, a_armor=worn), "endurance")

    def line(foe: str, worn: str) -> list[str]:
        own = row(summary, b=foe, a_armor=worn)
        wins = Figure.of(own, "win_a")
        longer = lasts(foe, worn) if worn != "none" else None
        return [
            foes[foe],
            worn,
            f"{share(wins.value, 1)} ± {100 * wins.margin:.1f}",
            share(own["deflected_b"] / (1 - own["missed_b"])),
            f"{times(longer.value, digits=2)} ± {longer.margin:.2f}" if longer else "",
        ]

    (one_bare, one), (three_bare, three) = (
        [_wins(summary, b=foe, a_armor=worn) for worn in ("none", "heavy")] for foe in foes
    )
    alone, crowded = (lasts(foe, "heavy") for foe in foes)
    gap = which(crowded.less(alone), "more than", "less than", "about the same as")
    return Section(
        "What is a witcher's armor worth against one foe, and against three?",
        f"Heavy armor takes a witcher from {share(one_bare)} to {share(one)} of fights won "
        f"against one soldier, and from {share(three_bare)} to {share(three)} against three. "
        f"One who only defends lasts {times(crowded.value)} as long in it against three, which "
        f"is {gap} the {times(alone.value)} against one.",
        blocks(
            "The witcher has a parry and a dodge for the whole round, whoever attacks. The fourth "
            "column is the share of the soldiers' attacks on target that those stop; the rest "
            "meet only the armor. The last is how much longer than with no armor a witcher who "
            f"never strikes back stays up. Method: {results.method}; ± is a 95% margin.",
            table(
                ["soldiers", "armor", "the witcher wins", "parried or dodged", "lasts"],
                [line(foe, worn) for foe in foes for worn in ARMORS],
                labels=2,
            ),
        ),
    )


def write() -> str:
    sections = [aiming(), charge(), third_action(), initiative(), outnumbered()]
    names = ("aiming", "charge", "third-action", "initiative", "outnumbered")
    return page(
        "# Five questions about the d100 system",
        'The rules are Maciej Winnicki\'s "Nü Mekanikz", written for *Wiedźmin: Gra Wyobraźni*. '
        "His text leaves vitality, weapon damage and armor to a rulebook that we do not have. "
        "**Every figure on this page rests on our stand-ins for them.** Put in the rulebook's "
        "figures before you publish one.",
        "\n".join(one.bullet() for one in sections),
        *(one.text() for one in sections),
        "## Assumptions, and how to reproduce this",
        "In the first four, each figure is one soldier's exact chance of winning a duel. An answer "
        f"is yes if the choice gains at least {100 * EVEN:g} points in every case tried, and "
        "sometimes if it does in some. [The system's page](../docs/systems/d100.md) lists our "
        "readings of the text, and `sim sensitivity` tries the others on any of these scenarios: "
        f"{scenario_links('d100', names)}.",
        "```sh\nmake study\nsim run d100-aiming --exact\n```",
    )
