"""The duels behind the six claims, solved exactly at each level and under each reading."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import pandas as pd

import sim
from reports.study import running
from reports.study.running import CLASSES, LEVELS, MAIN, POWER_ATTACK, classes, solve

WEAPONS = (
    "dagger", "short sword", "light pick", "rapier", "flail", "longsword", "battleaxe",
    "heavy pick", "greatsword", "greataxe", "light crossbow", "composite longbow",
)  # fmt: skip
ARMORS = ("leather", "chain shirt", "breastplate", "full plate")
LIGHT, HEAVY = "chain shirt", "full plate"
CROSSBOWS = ("light crossbow", "heavy crossbow")
SHOOTING_ROUNDS = 10

Cast = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Duels:
    """Each frame has the columns `level`, `variant` and `reading`."""

    equipped: pd.DataFrame
    unarmored: pd.DataFrame
    weapons: pd.DataFrame
    endurance: pd.DataFrame
    nimble: pd.DataFrame
    skeleton: pd.DataFrame

    def under(self, reading: str) -> Duels:
        return Duels(*(running.under(frame, reading) for frame in vars(self).values()))

    def at(self, level: int) -> Duels:
        return Duels(*(running.pick(frame, level=level) for frame in vars(self).values()))

    def readings(self) -> list[str]:
        names = dict.fromkeys(n for frame in vars(self).values() for n in frame["reading"])
        return sorted(names, key=lambda name: name == POWER_ATTACK)


def measure(level: int) -> Duels:
    plain = classes(level)
    # The rogue lacks the Strength for the feat.
    strong = plain | {name: plain[name] | {"power_attack": "best"} for name in CLASSES[1:]}
    frames = zip(_frames(plain, reread=True), _frames(strong, reread=False), strict=True)
    return Duels(
        *(
            pd.concat([own, running.under(other).assign(reading=POWER_ATTACK)], ignore_index=True)
            for own, other in frames
        )
    )


def _frames(cast: Cast, reread: bool) -> list[pd.DataFrame]:
    pairs = [{"a": a, "b": b} for a, b in combinations_with_replacement(CLASSES, 2)]
    field: dict[str, Any] = {"fighters": cast, "matchups": pairs, "reread": reread}
    return [
        solve([*MAIN, "spillover"], **field),
        solve(["universal", "spillover"], **field, sweep={"both.armor": ["none"]}),
        _weapons(cast, reread),
        _endurance(cast),
        _nimble(cast, reread),
        _skeleton(cast, reread),
    ]


def joined(levels: list[Duels]) -> Duels:
    parts = zip(*(vars(one).values() for one in levels), strict=True)
    return Duels(*(running.by_level(dict(zip(LEVELS, own, strict=True))) for own in parts))


def _weapons(cast: Cast, reread: bool) -> pd.DataFrame:
    twin = cast["fighter"] | {"shield": "none"}
    return solve(
        ["ac", "ac-listed", "protection", "listed", "universal"],
        reread=reread,
        fighters={"challenger": twin, "swordsman": twin},
        matchups=[{"a": "challenger", "b": "swordsman"}],
        sweep={"a.weapon": list(WEAPONS), "both.armor": [LIGHT, HEAVY]},
    )


def _endurance(cast: Cast) -> pd.DataFrame:
    # The wearer never strikes back, so the attackers need no armor, and the figure is A's alone.
    attackers = {name: own | {"armor": "none"} for name, own in cast.items()}
    scenario = running.scenario(
        MAIN,
        max_rounds=1000,  # a rapier needs a long time to get through plate
        fighters=attackers | {"wearer": cast["fighter"]},
        matchups=[{"a": "wearer", "b": list(CLASSES)}],
        sweep={"a.armor": list(ARMORS)},
    )
    found = sim.sensitivity(scenario, "endurance", by=["b", "a.armor"], exact=True, **running.HOW)
    return found.figures


def _nimble(cast: Cast, reread: bool) -> pd.DataFrame:
    return solve(
        ["universal"],
        reread=reread,
        fighters=cast,
        matchups=[{"a": "rogue", "b": "fighter"}],
        sweep={"a.armor": [LIGHT, HEAVY]},
    )


def _skeleton(cast: Cast, reread: bool) -> pd.DataFrame:
    # The shooter cannot be hurt, so a win is the skeleton falling before time is up.
    shooter = cast["fighter"] | {"shield": "none", "dr": "100/-"}
    return solve(
        ["ac", "universal"],
        reread=reread,
        max_rounds=SHOOTING_ROUNDS,
        fighters={"shooter": shooter},
        matchups=[{"a": "shooter", "b": "skeleton"}],
        sweep={"a.weapon": list(CROSSBOWS)},
    )
