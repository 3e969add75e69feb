"""The keys of a variant and of a matchup."""

from __future__ import annotations

from typing import Literal

from sim import limits
from sim.systems.keys import Amount, Bonus, Keys, key

CHAPTER = "Dedrel, armor chapter"
MODULE = "Dedrel, Foundry module"


def _splits_tenths(rules: Rules) -> bool:
    return bool(rules.dr_percent % 10 or rules.dr_cap % 10)


class Rules(Keys):
    dr_percent: int = key(
        10,
        "the percentage of damage that each point of DR removes",
        source=CHAPTER,
        least=0,
        most=100,
    )
    dr_cap: int = key(100, "the highest percentage that DR can remove", least=0, most=100)
    light_evasion: Bonus = key(1, "what a light stack adds to Evasion", source=CHAPTER)
    light_block: Bonus = key(-1, "what a light stack adds to Block", source=CHAPTER)
    medium_evasion: Bonus = key(0, "what a medium stack adds to Evasion", source=CHAPTER)
    medium_block: Bonus = key(0, "what a medium stack adds to Block", source=CHAPTER)
    heavy_evasion: Bonus = key(-1, "what a heavy stack adds to Evasion", source=CHAPTER)
    heavy_block: Bonus = key(1, "what a heavy stack adds to Block", source=CHAPTER)
    rigid_evasion: Bonus = key(-1, "what each Rigid piece adds to Evasion", source=CHAPTER)
    shield_passive: Amount | None = key(
        None,
        "what every shield adds to Block, in place of its own Deflecting (medium 1, tower 2)",
        source=CHAPTER,
    )
    auxiliary_passive: Amount = key(
        1, "what an auxiliary weapon in the off hand adds to Block", source=CHAPTER
    )
    wounds: bool = key(
        True, "attacks are at -1, -3 and -5 from 75%, 50% and 25% of hit points", source=MODULE
    )
    tie: Literal["attacker", "defender"] = key(
        "attacker", "who wins when the attack roll equals the defense", assumption=True
    )
    bare_type: Literal["neither", "light"] = key(
        "neither",
        "no armor changes neither Evasion nor Block, or counts as light armor",
        assumption=True,
    )
    initiative_tie: Literal["coin", "modifier"] = key(
        "coin",
        "tied initiative goes to a coin, or to the higher modifier and only then to a coin",
        assumption=True,
    )
    damage_type: Literal["best", "biggest"] = key(
        "best",
        "an attacker uses the damage type with the highest mean after DR, or the biggest dice "
        "whatever the armor",
        assumption=True,
    )
    out_at: int = key(
        0,
        "the hit points at or below which a fighter is out",
        assumption=True,
        alternatives=(-10,),
        least=-limits.BONUS,
        most=0,
    )
    rounding: Literal["nearest", "down", "up"] = key(
        "nearest",
        "how damage that falls between two tenths is rounded; nearest takes halves up",
        assumption=True,
        when=_splits_tenths,
        needs="a dr_percent or dr_cap that is not a multiple of 10",
    )

    def type_modifiers(self, armor_type: str | None) -> tuple[int, int]:
        """What a stack of this type adds to Evasion and to Block. None is bare skin."""
        return {
            "neither": (0, 0),
            "light": (self.light_evasion, self.light_block),
            "medium": (self.medium_evasion, self.medium_block),
            "heavy": (self.heavy_evasion, self.heavy_block),
        }[armor_type or self.bare_type]


class Matchup(Keys):
    first: Literal["roll", "a", "b"] = key("roll", "who acts first; roll is by initiative")
