"""What the article does not foresee: mobs, and monsters with thick hides."""

from __future__ import annotations

import pandas as pd
from matplotlib.ticker import PercentFormatter

from reports.study import drawing
from reports.study.running import (
    MAIN,
    NAMES,
    SHOWN_LEVEL,
    build,
    by_level,
    each_reading,
    pick,
    row,
    solve,
    under,
)
from reports.study.words import (
    Figure,
    Section,
    blocks,
    points,
    series,
    share,
    span,
    table,
    which,
)

NOTABLE = 0.05  # in win chance
MOBS = {"goblin": (4, 8, 16, 24, 32, 48), "orc": (2, 4, 6, 8, 10, 12)}
MOB_DUELS = 2_000
MONSTERS = {
    1: ("lizardfolk", "troglodyte"),
    5: ("ogre", "ettin"),
    10: ("hill giant", "stone giant"),
    15: ("frost giant", "fire giant"),
}


def largest_beaten(rows: pd.DataFrame) -> str:
    """The largest mob tried that is surely beaten more often than not."""
    counts = [
        one["matchup.count"]
        for _, one in rows.iterrows()
        if Figure.of(one, "win_a").less(Figure(0.5)).sign() > 0
    ]
    most = int(max(counts, default=0))
    return f"{most} or more" if most == rows["matchup.count"].max() else str(most)


def _range(frame: pd.DataFrame) -> str:
    found = sorted(map(largest_beaten, each_reading(frame)), key=lambda said: int(said.split()[0]))
    return " to ".join(dict.fromkeys((found[0], found[-1])))


def mobs() -> Section:
    every = {
        name: solve(
            MAIN,
            exact=False,
            reread=True,
            duels=MOB_DUELS,
            max_rounds=1000,
            fighters={"hero": build("fighter", SHOWN_LEVEL)},
            matchups=[{"a": "hero", "b": name}],
            sweep={"matchup.count": list(counts)},
        )
        for name, counts in MOBS.items()
    }
    frames = {name: under(frame) for name, frame in every.items()}
    reread = series(f"{_range(frame)} {name}s" for name, frame in every.items())
    figure, axes = drawing.canvas(
        "How large a mob can one fighter beat?",
        f"A level {SHOWN_LEVEL} fighter in full plate, attacked by all of them every round. "
        f"{MOB_DUELS:,} fights a point, with 95% intervals.",
        3.0,
        panels=len(MOBS),
        sharey=True,
    )
    for ax, (name, frame) in zip(axes, frames.items(), strict=True):
        for rules in MAIN:
            own = pick(frame, variant=rules)
            errors = [(own["win_a"] - own[f"win_a_{end}"]).abs() for end in ("low", "high")]
            ax.errorbar(own["matchup.count"], own["win_a"], errors, **drawing.style(rules))
        ax.set(xlabel=f"{name}s", xticks=MOBS[name], ylim=(-0.03, 1.03))
    axes[0].set_ylabel("fights won")
    axes[0].yaxis.set_major_formatter(PercentFormatter(1))
    drawing.legend(figure, axes[0])

    goblins, orcs = (
        [largest_beaten(pick(frame, variant=rules)) for rules in MAIN] for frame in frames.values()
    )
    return Section(
        "Mobs",
        f"A level {SHOWN_LEVEL} fighter usually beats {goblins[0]} goblins at once under Armor "
        f"Class, {goblins[1]} under Protection, and {goblins[2]} with universal penetration. For "
        f"orcs the figures are {series(orcs)}.",
        blocks(
            "Each figure is the largest of the sizes plotted that the fighter surely beats more "
            f"often than not. Over all readings of universal penetration, it is {reread}.",
            "Under Armor Class a natural 20 always hits, and hurts, so numbers tell in the end. "
            "Under Protection it is the size of each blow that counts: a goblin swings for 1d6, "
            "and an orc for 2d4+4. There "
            "is no grid, so the whole mob attacks at once, but nobody flanks or grapples.",
            drawing.save(figure, "mobs", "A fighter's chance against mobs of goblins and orcs"),
        ),
    )


def monsters() -> Section:
    frame = by_level(
        {
            level: solve(
                MAIN,
                reread=True,
                fighters={
                    "hero": build("fighter", level),
                    "slugger": build("fighter", level, power_attack="best"),
                },
                matchups=[{"a": ["hero", "slugger"], "b": list(names)}],
            )
            for level, names in MONSTERS.items()
        }
    )
    every = pick(frame, a="hero")
    frame, slugger = under(every), pick(under(frame), a="slugger")
    wins = frame.pivot_table("win_a", "b", "variant")
    rows = []
    for level, names in MONSTERS.items():
        for name in names:
            own = [row(frame, variant=rules, b=name) for rules in MAIN]
            own += [row(slugger, variant=rules, b=name) for rules in ("ac", "universal")]
            cells = (f"{share(one['win_a'])} ({one['damage_per_round_a']:.1f})" for one in own)
            rows.append([level, name, *cells])
    swung = slugger.pivot_table("win_a", "b", "variant")
    shift = wins["universal"] - wins["ac"]
    name = shift.abs().idxmax()
    harder, easier = (int((sign * shift > NOTABLE).sum()) for sign in (-1, 1))
    others = [own.set_index("b")["win_a"] for own in each_reading(every)]
    counts = [(wins["ac"] - own > NOTABLE).sum() for own in others]
    head = ["fighter's level", "monster", *(NAMES[rules] for rules in MAIN)]
    head += ["Armor Class, Power Attack", "universal, Power Attack"]
    return Section(
        "Monsters with thick hides",
        f"Protection with universal penetration makes {harder} of these {len(wins)} monsters "
        f"harder for a fighter, and {easier} easier. The chance of beating the {name} "
        f"{which(shift[name], 'rises', 'falls', 'stays')} from {share(wins.loc[name, 'ac'])} to "
        f"{share(wins.loc[name, 'universal'])}; with Power Attack it goes from "
        f"{share(swung.loc[name, 'ac'])} to {share(swung.loc[name, 'universal'])}.",
        blocks(
            "Natural armor becomes Protection too, and under our formula a big weapon gets big "
            "penetration. A challenge rating from the printed game says nothing about either. The "
            "table gives the fighter's chance to win, and in brackets the damage that the fighter "
            "deals per round. In the last two columns the fighter uses as much Power Attack as "
            "deals the most damage. Only the monsters' melee attacks are played. Harder or easier "
            f"means by over {points(NOTABLE)} points.",
            table(head, rows, labels=2),
            f"Over all readings of universal penetration, {span(counts, str)} of them are harder, "
            f"and the chance against the {name} is {span(own[name] for own in others)}.",
        ),
    )


def sections() -> list[Section]:
    return [mobs(), monsters()]
