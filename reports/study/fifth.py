"""Fifth edition: does armor work as damage reduction?"""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

import sim
from reports.study import drawing, fifth_casters, fifth_parties
from reports.study.fifth_encounters import FIGHTS, NAMES, SETTINGS, TIERS
from reports.study.running import HOW
from reports.study.words import SURE, Section, blocks, change, page, series, share, table, which
from sim import systems

MODELS = ("ac", "hybrid", "protection")
CLASSES: dict[str, dict[str, Any]] = {  # as they fight once the fight is under way
    "fighter": {"priorities": ["attack"]},
    "barbarian": {},
    "rogue": {},
    "paladin": {"spells": []},
    "ranger": {},
    "monk": {"priorities": ["attack", "flurry of blows"]},
}
SAMPLE = 12  # creatures of each tier
SPLITS = (1, 2, 3, 4, 6, 12)  # blows that share 12d6
KNIGHT = {"hp": 1000, "armor": "plate", "shield": "shield", "attacks": []}
_COLOURS = {"hybrid": "#56b4e9", "protection": drawing.COLOURS["protection"]}


def _foes(least: int, most: int) -> list[str]:
    """Creatures evenly spaced by challenge rating, casters and shapechangers aside."""
    every = systems.load("5e").creatures
    fit = [
        name
        for name, keys in every.items()
        if least <= keys["challenge"] <= most
        and keys.keys().isdisjoint(("casting", "lacks"))
        and "," not in name
        and any(attack.get("count", 1) for attack in keys["attacks"])
    ]
    fit.sort(key=lambda name: every[name]["challenge"])
    return [fit[at] for at in np.unique(np.linspace(0, len(fit) - 1, SAMPLE).round().astype(int))]


def _turns(fighters: dict[str, Any], a: list[str], b: list[str]) -> pd.DataFrame:
    """The exact mean damage of A's turn: a row for each pair, and a column for each model."""
    variants = {name: SETTINGS[name] | {"sneak_attack_is": "always earned"} for name in MODELS}
    scenario = sim.Scenario(
        system="5e", variants=variants, fighters=fighters, matchups=[{"a": a, "b": b}], max_rounds=1
    )
    rows = sim.run(scenario, duels=1, **HOW).damage.query("side == 'a' and per == 'turn'")
    means = (rows["damage"] * rows["chance"]).groupby([rows["a"], rows["b"], rows["variant"]]).sum()
    return means.unstack()


def _tier(level: int) -> dict[str, pd.DataFrame]:
    foes = _foes(*TIERS[level])
    plain = {"area": "none", "effects": [], "legendary_actions": 0, "weapons_only": True}
    breathless = {name: {"extends": name} | plain for name in foes}
    champion = {"class": "fighter", "level": level, "weapon": "greatsword", "shield": "none"}
    champion |= {"style": "great weapon fighting", "priorities": ["attack"]}
    champions = {"plain": champion, "powered": champion | {"power_attack": True}}
    taken = _turns(breathless | {"plate wearer": KNIGHT}, foes, ["plate wearer"]).droplevel("b")
    dealt = _turns(breathless | champions, [*champions], foes)
    return {"taken": taken, "plain": dealt.loc["plain"], "powered": dealt.loc["powered"]}


def _ratio(frame: pd.DataFrame, model: str) -> pd.Series:
    return frame[model] / frame["ac"]


def _more(ratio: float) -> str:
    amount = share(ratio - 1)
    return which(ratio - 1, f"{amount} more", f"{amount} less", "as much", least=0.005)


def _by_tier(tiers: dict[int, dict[str, pd.DataFrame]]) -> Section:
    figure, axes = drawing.canvas(
        "Is plate better or worse if it stops damage instead of hits?",
        "Each mark is a creature's turn against plate and shield, as a share of what it deals "
        "under Armor Class. Below the dotted line, the wearer is better off. Exact.",
        2.7,
        panels=len(tiers),
        sharey=True,
    )
    for ax, (level, own) in zip(axes, tiers.items(), strict=True):
        for place, model in enumerate(MODELS[1:]):
            values = 100 * _ratio(own["taken"], model)
            spread = place + np.linspace(-0.25, 0.25, len(values))
            ax.plot(spread, values, "os"[place], ms=4.5, color=_COLOURS[model], label=NAMES[model])
        ax.axhline(100, color=drawing.INK, linewidth=0.9, linestyle=":")
        ax.set(title=_challenge(level), xticks=[], xlim=(-0.6, 1.6))
    axes[0].set(ylabel="damage taken, % of today's", ylim=(0, None))
    drawing.legend(figure, axes[0])

    medians = {level: _ratio(own["taken"], "protection").median() for level, own in tiers.items()}
    every = pd.concat(own["taken"] for own in tiers.values())
    ratios = _ratio(every, "protection")
    return Section(
        "By tier of play",
        "Under Protection, someone in plate and shield takes "
        + series(f"{_more(ratio)} at {_challenge(level)}" for level, ratio in medians.items())
        + ", from the median creature.",
        blocks(
            drawing.save(figure, "5e-tiers", "Damage through plate, by challenge rating"),
            f"Of these {len(ratios)} creatures, the {ratios.idxmin()} fares worst under Protection "
            f"({change(ratios.min())}) and the {ratios.idxmax()} best ({change(ratios.max())}). "
            "Monsters' natural armor becomes reduction too, so the table also has what a "
            "greatsword fighter deals to them. Each is the median change in a turn's damage.",
            table(
                ["creatures", "fighter's level"]
                + [f"{way}, {NAMES[m]}" for way in ("taken", "dealt") for m in MODELS[1:]],
                [
                    [_challenge(level), level]
                    + [
                        change(_ratio(own[way], model).median())
                        for way in ("taken", "plain")
                        for model in MODELS[1:]
                    ]
                    for level, own in tiers.items()
                ],
            ),
        ),
    )


def _challenge(level: int) -> str:
    return "challenge {} to {}".format(*TIERS[level])


def _blows() -> Section:
    split = {
        f"{n} × {12 // n}d6": {"hp": 1, "attacks": f"{n} blows +7 ({12 // n}d6 slashing)"}
        for n in SPLITS
    }
    heroes = {
        f"{name} {level}": {"class": name, "level": level} | keys
        for name, keys in CLASSES.items()
        for level in TIERS
    }
    fighters = split | heroes | {"wearer": KNIGHT}
    means = _turns(fighters, [*split, *heroes], ["wearer"]).droplevel("b")
    ratios, (one, *_, many) = _ratio(means, "protection"), split
    by_class = {name: np.mean([ratios[f"{name} {level}"] for level in TIERS]) for name in CLASSES}
    ranked = sorted(by_class, key=by_class.__getitem__, reverse=True)
    return Section(
        "One big blow or many small ones",
        f"Against plate and shield, 12d6 in one blow deals {_more(ratios[one])} under Protection, "
        f"and in twelve blows {_more(ratios[many])}. Averaged over the tiers, the {ranked[0]} "
        f"deals {_more(by_class[ranked[0]])} and the {ranked[-1]} {_more(by_class[ranked[-1]])}.",
        blocks(
            "The mean damage of a turn, with every attack at +7:",
            table(
                ["blows", *(NAMES[model] for model in MODELS)],
                [[name, *(f"{means.loc[name, m]:.1f}" for m in MODELS)] for name in split],
            ),
            "The change in each class's turn under Protection, against the same armor. The paladin "
            "smites, the rogue has Sneak Attack and the monk spends ki; the fighter does not "
            "surge, and the ranger's foe is unmarked and unhurt.",
            table(
                ["class", *(f"level {level}" for level in TIERS)],
                [
                    [name, *(change(ratios[f"{name} {level}"]) for level in TIERS)]
                    for name in ranked
                ],
            ),
        ),
    )


def _power_attack(tiers: dict[int, dict[str, pd.DataFrame]]) -> Section:
    gains = {level: own["powered"] / own["plain"] for level, own in tiers.items()}
    every = pd.concat(gains.values())
    pays = (every > 1).sum()
    return Section(
        "The -5/+10 attack",
        f"Always taking -5 to hit for +10 damage pays against {pays['ac']} of {len(every)} "
        f"creatures under Armor Class, and against {pays['protection']} under Protection. Its "
        f"median effect on damage goes from {change(every['ac'].median())} to "
        f"{change(every['protection'].median())}.",
        blocks(
            "The median change in a greatsword fighter's turn, against their tier's creatures:",
            table(
                ["level", *(NAMES[model] for model in MODELS)],
                [
                    [level, *(change(own[m].median()) for m in MODELS)]
                    for level, own in gains.items()
                ],
            ),
        ),
    )


def write() -> str:
    tiers = {level: _tier(level) for level in TIERS}
    parties = fifth_parties.measure()
    sections = [*fifth_parties.sections(parties), fifth_casters.section()]
    sections += [_by_tier(tiers), _blows(), _power_attack(tiers)]
    return page(
        "# Does armor as damage reduction work in 5e?",
        fifth_parties.answer(parties),
        "Under *Protection*, armor's own part of Armor Class (8 for plate) comes off each blow "
        "instead. *Hybrid* takes off half, and leaves the rest in Armor Class.",
        "\n".join(section.bullet() for section in sections),
        *(section.text() for section in sections),
        "## Assumptions, and how to reproduce this",
        "\n".join(
            [
                "- **The characters** are sim's standard builds, with their spells and class "
                "features. They stand in one rank, pick foes at random, and save nothing for a "
                "later fight. Nobody changes gear or tactics to suit a rule. The builds, and what "
                "no rule plays, are in [the manual](../docs/systems/5e.md).",
                "- **The encounters** are our choice. Creatures use their spells, riders and "
                "legendary actions. There is no grid: nobody flies or keeps their distance, and an "
                "area catches foes according to its size (`crowding`), and no ally.",
                "- **Reduction** comes before resistance (`armor_comes`), and stops weapons alone "
                "(`armor_stops`): not riders, smites, breaths or spells. Natural armor becomes "
                "reduction too, while shields and Mage Armor stay in Armor Class.",
                f"- **A party's figures** are each from {FIGHTS:,} fights, and ± is the 95% "
                "margin, which covers the dice and not our choices. A difference counts only if "
                f"it is over {SURE} times its margin.",
                "- **The damage of a turn** is exact, and is that of weapons, without breaths, "
                f"legendary actions or conditions. Each tier has up to {SAMPLE} creatures that "
                "have no spells or other forms, evenly spaced by challenge rating.",
            ]
        ),
        "```sh\npython -m reports.study 5e\nsim run 5e-armor\n```",
    )
