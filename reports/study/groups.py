"""What armor is worth to a party, against one big foe and against many small ones."""

from __future__ import annotations

import pandas as pd
from matplotlib.ticker import LogLocator, PercentFormatter

import sim
from reports.study import drawing
from reports.study.running import HOW, SCENARIOS, pick, row
from reports.study.words import (
    SURE,
    Figure,
    Section,
    blocks,
    page,
    series,
    share,
    table,
    times,
    which,
)

_FILE = "armor-against-numbers"
_BIG, _SMALL = "hill giant", "goblins"
_LOOKS = {_BIG: ("#d55e00", "s"), _SMALL: ("#56b4e9", "o")}
_NAMES = {
    "ac": "Armor Class",
    "ac-penetration": "Armor Class, penetration",
    "ac-spillover": "Armor Class, spillover",
    "protection": "Protection",
    "protection-penetration": "Protection, penetration",
    "protection-spillover": "Protection, spillover",
}
_CROWDS = (20, 30, 40, 60, 80, 120, 160)
_FIGHTS = 400  # for each size of crowd


def _figure(frame: pd.DataFrame, rules: str, foe: str, stat: str) -> Figure:
    return Figure.of(row(frame, variant=rules, b=foe), stat)


def worth(armor: pd.DataFrame, method: str) -> Section:
    better: dict[str, list[str]] = {}
    rows = []
    for rules, name in _NAMES.items():
        big, small = (_figure(armor, rules, foe, "endurance") for foe in _LOOKS)
        said = which(small.less(big), "the goblins", "the giant", "neither clearly")
        better.setdefault(said, []).append(name)
        own = [row(armor, variant=rules, b=foe) for foe in _LOOKS]
        rows.append(
            [name, said]
            + [
                f"{times(one['endurance'], one['endurance_lower_bound'], 2)} ± "
                f"{Figure.of(one, 'endurance').margin:.2f}"
                for one in own
            ]
            + [share(one["damage_prevented"]) for one in own]
        )
    figure, (ax,) = drawing.canvas(
        "How much longer does armor keep the party standing?",
        f"The party defends but never attacks; {method}. Bars are 95% intervals, often "
        "smaller than the marks.",
        2.9,
        grid="x",
    )
    for foe, (colour, marker) in _LOOKS.items():
        own = pick(armor, b=foe)
        names = [_NAMES[rules] for rules in own["variant"]]
        ax.hlines(names, own["endurance_low"], own["endurance_high"], color=colour)
        ax.plot(own["endurance"], names, marker, color=colour, label=f"against the {foe}")
        for name, (_, one) in zip(names, own.iterrows(), strict=True):
            if one["endurance_lower_bound"]:
                ax.annotate("at least ", (one["endurance"] * 0.94, name), ha="right", va="center")
    ax.axvline(1, color=drawing.GREY, linewidth=0.9)
    ax.set(xscale="log", xlabel="endurance (× as long as bare), log scale")
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.xaxis.set_major_formatter("{x:g}×")
    ax.invert_yaxis()
    drawing.legend(figure, ax)

    def both(rules: str) -> str:
        own = (row(armor, variant=rules, b=foe) for foe in _LOOKS)
        big, small = (times(one["endurance"], one["endurance_lower_bound"]) for one in own)
        return f"{big} as long against the giant and {small} against the goblins"

    verdicts = series(
        f"against {foe} under {'all six rules' if len(names) == len(_NAMES) else '; '.join(names)}"
        for foe, names in better.items()
    )
    return Section(
        "What is armor worth against each?",
        f"Armor is worth more {verdicts}. As Armor Class it keeps the party standing {both('ac')}; "
        f"as Protection, {both('protection')}.",
        blocks(
            drawing.save(figure, "groups-endurance", "Armor's worth under each rule"),
            "Endurance is the time that the foes need to drop the whole party, armored over bare, "
            "so the best armored member counts most. Shields stay on. A ≥ marks a figure that the "
            "round limit cuts off. Spillover hurts the bare most, which flatters armor there.",
            table(
                ["rule", "worth more against"]
                + [f"{stat}, {foe}" for stat in ("endurance", "damage stopped") for foe in _LOOKS],
                rows,
                labels=2,
            ),
        ),
    )


def danger(summary: pd.DataFrame) -> Section:
    def moved(foe: str) -> str:
        before, after = (_figure(summary, rules, foe, "wipe_a") for rules in ("ac", "protection"))
        way = which(after.less(before), "rises", "falls", "goes, within the noise,")
        return f"{way} from {share(before.value)} to {share(after.value)} against the {foe}"

    stats = {"wipe_a": "wiped out", "any_dead_a": "someone dies"}
    return Section(
        "Which should the party fear?",
        f"When Protection replaces Armor Class, the chance of a wipe {series(map(moved, _LOOKS))}.",
        table(
            ["rule", *(f"{name}, {foe}" for name in stats.values() for foe in _LOOKS)],
            [
                [name]
                + [share(row(summary, variant=rules, b=foe)[s]) for s in stats for foe in _LOOKS]
                for rules, name in _NAMES.items()
            ],
        ),
    )


def crowds(scenario: sim.Scenario) -> Section:
    key = "b.members.goblin"
    swept = scenario.vary(matchups=[{"a": "party", "b": _SMALL}], sweep={key: list(_CROWDS)})
    summary = sim.run(swept, duels=_FIGHTS, **HOW).summary
    figure, axes = drawing.canvas(
        "How many goblins does it take?",
        f"Sampled, {_FIGHTS:,} fights for each point; bars are 95% intervals.",
        2.8,
        panels=2,
        sharey=True,
    )
    looks = {"no penetration": "#59626b", "penetration": "#009e73", "spillover": "#cc79a7"}
    needed, rows = {}, []
    for place, (rules, name) in enumerate(_NAMES.items()):
        own, ax = pick(summary, variant=rules), axes[place // len(looks)]
        label, colour = list(looks.items())[place % len(looks)]
        ax.plot(own[key], own["wipe_a"], color=colour, marker="oDs"[place % 3], ms=4, label=label)
        ax.vlines(own[key], own["wipe_a_low"], own["wipe_a_high"], color=colour)
        ax.set(title=name.partition(",")[0], xlabel="goblins", xticks=_CROWDS)
        most = [
            one[key]
            for _, one in own.iterrows()
            if Figure.of(one, "wipe_a").less(Figure(0.5)).sign() > 0
        ]
        needed[name] = str(min(most)) if most else f"over {max(_CROWDS)}"
        rows.append([name, needed[name], share(own["stalemate"].max())])
    axes[0].set(ylabel="party wiped out", ylim=(-0.02, 1.02))
    axes[0].yaxis.set_major_formatter(PercentFormatter(1))
    drawing.legend(figure, axes[0])
    return Section(
        "How many goblins does it take?",
        f"Of the crowds tried, it takes {needed['Armor Class']} goblins to wipe "
        f"the party out in most fights under Armor Class, {needed['Protection']} under Protection, "
        f"and {needed['Protection, penetration']} under Protection with penetration.",
        blocks(
            drawing.save(figure, "groups-crowds", "The chance of a wipe by the number of goblins"),
            table(["rule", "goblins needed", "most stalemates at any size"], rows),
        ),
    )


def write() -> str:
    scenario = sim.Scenario.load(SCENARIOS / f"{_FILE}.toml")
    results, groups = sim.run(scenario, **HOW), scenario.to_dict()["groups"]
    armor = pick(results._of_side_a()._worn(), wearer="a")
    sections = [worth(armor, results.method), danger(results.summary), crowds(scenario)]
    return page(
        "# What is armor worth against one big foe, and against many small ones?",
        f"A party of {series(groups['party']['members'])} meets a {_BIG}, or "
        f"{groups[_SMALL]['members']['goblin']} goblins. Armor either makes them harder to hit "
        "(Armor Class) or comes off the damage (Protection). Each comes plain, with universal "
        "penetration, and with surplus penetration spilling over into damage: the six rules of "
        "[the main study](README.md). The rule holds for the foes' armor too.",
        "\n".join(one.bullet() for one in sections),
        *(one.text() for one in sections),
        "## Assumptions, and how to reproduce this",
        "There is no grid, so every goblin strikes in every round, where a real party would hold a "
        "doorway. Everyone picks a foe at random and stays on them. Nobody flanks, flees or uses "
        "Power Attack, and the giant throws no rocks. The builds are sim's standard ones, and the "
        "cleric is a stand-in who only fights and cures. The answers hold for this party and these "
        f"foes. A sampled difference counts only if it is over {SURE} times its 95% margin. "
        f"The scenario is [{_FILE}](../scenarios/{_FILE}.toml).",
        f"```sh\nmake study\nsim run {_FILE} --table members --by variant,b,fighter\n```",
    )
