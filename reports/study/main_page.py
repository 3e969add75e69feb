"""The study of the d20 article: its findings first, and the rebalanced table last."""

from __future__ import annotations

import sim
from reports.study import armor_claims, doubts, evidence, headline, weapon_claims
from reports.study.duels import Duels
from reports.study.running import AS_WRITTEN, LEVELS, MAX_ROUNDS
from reports.study.words import SURE, Section, anchor, blocks, page, table

_INTRODUCTION = (
    'In "Opancerzenie - zasady opcjonalne", Mateusz "Zsu-Et-Am" Kominiarczuk offers optional armor '
    "rules for D&D 3.5. He splits Armor Class into **Defense**, which avoids a blow, and "
    "**Protection**, which comes off its damage. Weapons get **penetration**, which ignores some "
    "armor: either a few **listed** weapons, or all of them by a **universal** formula. With "
    "**spillover**, penetration that is left over becomes damage. He also says what he expects the "
    "rules to do, and this study puts that to the dice."
)
_ASSUMPTIONS = blocks(
    "## Assumptions, and how to reproduce this",
    "\n".join(
        [
            "- **The cast** is sim's standard builds: a fighter with longsword, heavy shield and "
            "(from level 4) full plate; a raging barbarian with a greataxe and lighter armor; a "
            "rogue with a rapier; and the weaker warrior. Their gear is our choice. Weapons, armor "
            "and shields of the first three gain +1 at every fourth level, whichever they are "
            "given. See [classes.py](../sim/systems/games/d20/classes.py).",
            "- **A duel** starts toe to toe and runs until someone drops, or for "
            f"{MAX_ROUNDS} rounds (longer for endurance, mobs and wear). There are no spells, "
            "allies or terrain, so a rogue's sneak attack comes only before the target's first "
            "turn. Nobody uses Power Attack, the obvious answer to Protection, except "
            "where a table says so.",
            "- **The figures are exact**, worked out over every roll, except for mobs, wear and "
            "the check of the last table. A sampled difference is reported only if it is over "
            f"{SURE} times its 95% margin. A ≥ marks a lower bound.",
            "- **The bars are ours.** The article gives no numbers, so each section states the bar "
            "that it uses beside the figures. We chose them with the figures in view, and "
            "another bar could give another verdict.",
            "- Base rules, gear and monsters are from the System Reference Document 3.5 (Wizards "
            "of the Coast, Open Game License 1.0a).",
        ]
    ),
    f"This page was written by sim {sim.__version__} from [reports/study](study), which works out "
    "each result and verdict anew. To rebuild it, and to see every assumption with its "
    "alternatives:",
    "```sh\nmake study\nsim list rules\n```",
)


def write(every: Duels, beyond: list[Section], rebalanced: Section) -> str:
    duels = every.under(AS_WRITTEN)
    claims = [
        weapon_claims.rolls(duels),
        weapon_claims.balance(duels),
        weapon_claims.pairing(duels),
        armor_claims.worth(duels),
        armor_claims.spillover(duels),
        armor_claims.skeleton(duels),
    ]
    changed = doubts.dependence(every)
    doubted = doubts.section(every, changed)
    shaken = {claim for moved in changed.values() for claim in moved}
    links = {str(place): anchor(one.title) for place, one in enumerate(claims, 1)}
    scores = [
        [
            f"[{number}](#{links[number[0]]}). {evidence.CLAIMS[number][0]}",
            *said.values(),
            "no" if number in shaken else "yes",
        ]
        for number, said in evidence.judged(duels).items()
    ]
    head = [
        "the article expects",
        *(f"level {level}" for level in LEVELS),
        "same under other assumptions",
    ]
    return page(
        "# What happens when armor soaks damage?",
        headline.finding(duels),
        headline.plot(duels),
        _INTRODUCTION,
        "## Findings",
        table(head, scores, labels=len(head)),
        "\n".join(one.bullet() for one in (*beyond, doubted, rebalanced)),
        "Shorter studies: [one big foe or many small ones](groups.md), "
        "[fifth edition](5e.md), [its monsters rated](ratings.md), "
        "[the d100 system](d100.md), "
        "[layered armor](layered.md), and "
        "[the three systems side by side](systems.md).",
        "## The six claims",
        *(one.text(3) for one in claims),
        "## Beyond the claims",
        *(one.text(3) for one in beyond),
        doubted.text(),
        _ASSUMPTIONS,
        rebalanced.text(),
    )
