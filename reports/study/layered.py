"""The layered armor chapter's own questions, from the shipped scenarios."""

from __future__ import annotations

import pandas as pd
from matplotlib.ticker import PercentFormatter

import sim
from reports.study import drawing
from reports.study.running import HOW, SCENARIOS, pick, row
from reports.study.words import (
    SURE,
    Figure,
    Section,
    blocks,
    page,
    scenario_links,
    series,
    share,
    signed,
    table,
    times,
    which,
)

_SHIELDS = {
    "empty-hand": ("#59626b", "o"),
    "medium-shield": ("#56b4e9", "s"),
    "tower-shield": ("#d55e00", "D"),
}


def _scenario(name: str) -> sim.Scenario:
    return sim.Scenario.load(SCENARIOS / f"layered-{name}.toml")


def starts_at(gains: dict[int, Figure]) -> str:
    """The lowest point at which a gain stands out from the noise."""
    working = [point for point, gain in gains.items() if gain.sign() > 0]
    if not working:
        return "never"
    return f"{min(working):+d}".replace("+0", "0") + " or less" * (min(working) == min(gains))


def shield() -> Section:
    scenario = _scenario("shield")
    # Enough duels that a single point of defense cannot hide in the noise.
    results = sim.run(scenario, duels=100_000, **HOW)
    dex = scenario.to_dict()["fighters"]["bearer"]["dex"]
    gains, summary = results.differences, results.summary
    stacks, shields = summary["a.armor"].unique(), gains["variant"].unique()

    def start(stack: str, variant: str) -> str:
        own = pick(gains, a_armor=stack, variant=variant)
        return starts_at({one["a.str"] - dex: Figure.of(one, "win_a") for _, one in own.iterrows()})

    figure, axes = drawing.canvas(
        "At what Strength minus Dexterity does a shield start to work?",
        f"A swordsman with Dexterity {dex} against a halberdier; {results.method}. The 95% "
        "intervals are smaller than the marks.",
        2.9,
        panels=len(stacks),
        sharey=True,
    )
    for ax, stack in zip(axes, stacks, strict=True):
        for variant, (colour, marker) in reversed(_SHIELDS.items()):
            own = pick(summary, a_armor=stack, variant=variant)
            name = variant.replace("-", " ")
            ax.plot(own["a.str"] - dex, own["win_a"], color=colour, marker=marker, ms=4, label=name)
        ax.set(title=stack, xlabel="Strength minus Dexterity", xticks=own["a.str"] - dex)
    axes[0].set(ylabel="duels won", ylim=(0, 1))
    axes[0].yaxis.set_major_formatter(PercentFormatter(1))
    drawing.legend(figure, axes[0])
    return Section(
        "When does a shield start to work?",
        "A medium shield first helps at a Strength minus Dexterity of "
        f"{series(f'''{start(stack, 'medium-shield')} in {stack}''' for stack in stacks)}.",
        blocks(
            "A fighter defends with the higher of Evasion and Block, and a shield adds to Block "
            "alone. Until Block gets ahead, the shield is dead weight. Light armor favours "
            "Evasion and heavy armor Block, which moves the point where that happens.",
            drawing.save(figure, "layered-shield", "Win chance with and without a shield"),
            table(
                ["stack", *(name.replace("-", " ") for name in shields)],
                [[stack, *(start(stack, name) for name in shields)] for stack in stacks],
            ),
        ),
    )


def dagger() -> Section:
    frame = sim.run(_scenario("shield-or-dagger"), **HOW).summary
    variants = ("passive-bonus", "no-passive-bonus")
    kept, lost = (row(frame, a="medium shield", variant=name) for name in variants)

    def lead(one: pd.Series) -> Figure:
        wins, losses = Figure.of(one, "win_a"), Figure.of(one, "win_b")
        return Figure(wins.value - losses.value, wins.margin + losses.margin)

    return Section(
        "Would a shield lose to a dagger without its passive bonus?",
        f"{which(lead(lost), 'No', 'Yes', 'Too close to call')}. A medium shield wins "
        f"{share(lost['win_a'])} against an off-hand dagger without the bonus. With it the shield "
        f"wins {share(kept['win_a'])}, and "
        f"{which(lead(kept), 'is ahead', 'is still behind', 'the two cannot be told apart')}.",
        blocks(
            "An off-hand dagger gives +1 Block. Each fighter here meets a twin who holds one. "
            "Hiding behind the shield costs action points in the game and nothing here, so that "
            "row flatters it.",
            table(
                ["off hand", "with the passive bonus", "without"],
                [
                    [name, *(share(row(frame, a=name, variant=v)["win_a"]) for v in variants)]
                    for name in frame["a"].unique()
                ],
            ),
        ),
    )


def _best_shift(frame: pd.DataFrame, shift: str) -> tuple[str, Figure]:
    own = frame[frame["a.armor"].str.contains(f"({shift})", regex=False)]
    best = own.loc[own["win_a"].idxmax()]
    return best["a.armor"], Figure.of(best, "win_a")


def mithril() -> Section:
    results = sim.run(_scenario("mithril"), duels=20_000, **HOW)
    frame = results.table("summary", by=["a", "a.armor_skill", "a.armor"])
    rows, better = [], {}
    for (skill, fighter), own in frame.groupby(["a.armor_skill", "a"]):
        layer, kind = _best_shift(own, "layer"), _best_shift(own, "type")
        said = which(layer[1].less(kind[1]), "layer", "type", "too close to call")
        better.setdefault(skill, {}).setdefault(said, []).append(fighter)
        rows.append([skill, fighter, *(f"{share(f.value)}: {n}" for n, f in (layer, kind)), said])
    answers = " ".join(
        f"With armor skill {skill}: "
        + series(
            f"{said} for the {series(who)} fighter{'s' * (len(who) > 1)}"
            for said, who in own.items()
        )
        + "."
        for skill, own in better.items()
    )
    return Section(
        "Is mithril better spent on layer or on type?",
        answers,
        blocks(
            "One piece of mithril can sit a layer lower, which makes room for more armor, or count "
            "as a type lighter, which needs less skill. Heavy armor needs skill 4. The table gives "
            "the best stack tried of each kind, and its wins averaged over a longsword, a mace and "
            "a war pick.",
            table(
                ["armor skill", "fighter", "best by layer", "best by type", "better"],
                rows,
                labels=5,
            ),
        ),
    )


def stacks() -> Section:
    found = sim.run(_scenario("best-stacks"), **HOW).unbeaten
    pieces = [set(stack.split(" + ")) for stack in found["armor"]]
    common = sorted(set.intersection(*pieces))
    return Section(
        "Which stacks does no other beat?",
        f"For a strong fighter trained in heavy armor, {len(found)} of the "
        f"{found['armors'].iloc[0]} legal stacks. "
        + (f"All of them have {series(common)}." if common else "No piece is in all of them."),
        blocks(
            "A stack is beaten if another does at least as well against an axe, a rapier and a "
            "mace, and better against one. DR is against slashing, bludgeoning and piercing. The "
            "gain is in points of win chance over bare skin, with a draw as half, and endurance is "
            "how many times longer the wearer stays standing. Stealth and speed are shown but not "
            "scored."
            + " More duels might beat a stack marked ~."
            * bool(found["within_noise"].any()),
            table(
                ["stack", "DR", "Stealth", "speed", "gain", "endurance"],
                [
                    [
                        one["armor"] + " ~" * bool(one["within_noise"]),
                        *one[["dr", "stealth", "speed"]],
                        f"{signed(one['score_gain'])} ± "
                        f"{100 * Figure.of(one, 'score_gain').margin:.1f}",
                        times(one["endurance"], one["endurance_lower_bound"]),
                    ]
                    for _, one in found.iterrows()
                ],
                labels=2,
            ),
        ),
    )


def write() -> str:
    sections = [shield(), dagger(), mithril(), stacks()]
    names = ("shield", "shield-or-dagger", "mithril", "best-stacks")
    return page(
        "# Four questions about layered armor",
        "The rules are the armor chapter of the role-playing game Dedrel. A fighter stacks up to "
        "three pieces, and each point of damage reduction (DR) takes 10% off one type of damage. "
        "The attack roll, hit points and weapons come from the game's public Foundry module, an "
        "alpha, so the finished game may differ. The answers hold for the fighters in each "
        "scenario.",
        "\n".join(one.bullet() for one in sections),
        *(one.text() for one in sections),
        "## Assumptions, and how to reproduce this",
        f"The figures are sampled. A difference counts only if it is over {SURE} times its 95% "
        "margin; the unbeaten stacks are told apart by their 95% intervals. "
        "[The system's page](../docs/systems/layered.md) lists our readings of the rules, and "
        "`sim sensitivity` tries the others on any of these scenarios: "
        f"{scenario_links('layered', names)}.",
        "```sh\nmake study\nsim run layered-best-stacks --table unbeaten\n```",
    )
