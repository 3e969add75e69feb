"""The keys of a variant and of a matchup."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator

from sim.dice import Dice
from sim.systems.keys.model import Bonus, DiceKey, Keys, key

TEXT = "Winnicki"
MOST_HEALTH_STATES = 4

Trait = Literal["dexterity", "agility"]


def _share(at: float) -> float:
    if not 0 < at < 1:
        raise ValueError(f"{at:g} is not a share of vitality. Write one between 0 and 1, like 0.5.")
    return at


class HealthState(Keys):
    at: Annotated[float, AfterValidator(_share)] = key(
        ..., "the share of vitality at or below which it applies"
    )
    modifier: Bonus = key(..., "added to every test")

    def threshold(self, vitality: int) -> int:
        # As floats, 0.29 of 100 is just under 29; and a third is written to so many places.
        return min(int(self.at * vitality + 1e-9), vitality - 1)


def _few_states(written: Any) -> Any:
    if not isinstance(written, list | tuple) or len(written) > MOST_HEALTH_STATES:
        raise ValueError(
            f"must be a list of at most {MOST_HEALTH_STATES} states. "
            "Write it like [{ at = 0.5, modifier = -10 }]."
        )
    return written


class Rules(Keys):
    natural_1_100: bool = key(False, "1 always passes and 100 always fails", source=TEXT)
    spare_parry_attacks: Literal[True, False, "both"] = key(
        True,
        "an unspent ordinary defense becomes an attack: for whoever acts second, for nobody, or "
        "for the first too as the round ends. The text lets anyone swap the two",
        assumption=True,
    )
    defense_test: Literal["plain", "opposed"] = key(
        "plain",
        "a defense is a test of its own, or the attacker's margin comes off it",
        assumption=True,
    )
    armor_applies: Literal["after", "before"] = key(
        "after", "armor is subtracted after or before damage is multiplied", assumption=True
    )
    health_states: Annotated[tuple[HealthState, ...], BeforeValidator(_few_states)] = key(
        (),
        "like [{ at = 0.5, modifier = -10 }]: at or below that share of vitality, the worst such "
        "modifier applies to every test, from the next round",
        assumption=True,
        alternatives=([{"at": 0.5, "modifier": -10}, {"at": 0.25, "modifier": -20}],),
    )
    weapon_trait: Trait = key("dexterity", "the trait under weapon_skill", assumption=True)
    brawl_trait: Trait = key("dexterity", "the trait under brawl_skill", assumption=True)
    dodge_trait: Trait = key("agility", "the trait under dodge_skill", assumption=True)
    brawl_damage: DiceKey = key(
        Dice.parse("1d3"),
        "the damage of an unarmed blow; the default is a stand-in",
        assumption=True,
        alternatives=("1d6",),
    )
    surprise_rounds: int = key(
        1,
        "rounds in which a surprised fighter has no actions",
        assumption=True,
        alternatives=(2,),
        least=1,
        most=5,
    )
    prone_lasts: Literal["round", "duel"] = key(
        "round", "a prone fighter is up after round 1, or stays down", assumption=True
    )
    seizing_lasts: Literal["until_seized", "round"] = key(
        "until_seized",
        "a seized initiative is kept until it is seized back, or for the next round only",
        assumption=True,
    )
    third_defense: Literal["granted", "any"] = key(
        "granted",
        "the third action defends with what grants it (shield, off hand or good dodge), or with "
        "the ordinary defense if that is better",
        assumption=True,
    )
    unskilled_off_hand: Literal["free", "hinders"] = key(
        "free",
        "below weapon skill 3 a second weapon is unused; it costs nothing, or still -10 to the "
        "main hand",
        assumption=True,
    )
    charge_in: Literal["first_round", "every_round"] = key(
        "first_round", "when a fighter with `charge` charges", assumption=True
    )
    charge_stacks: Literal["add", "multiply"] = key(
        "add",
        "a charge adds 1 to the multiplier of a critical or a blow to the head, or doubles it",
        assumption=True,
    )
    fumble_opens: Literal["next_attack", "next_round"] = key(
        "next_attack",
        "a fumble makes the opponent's next attack exceptional, or all of theirs in the next round",
        assumption=True,
    )
    missile_parry: Literal["never", "shield"] = key(
        "never", "a missile cannot be parried, or a shield's action can parry it", assumption=True
    )
    shooter_defense: Literal["dodge", "parry"] = key(
        "dodge",
        "a fighter with a missile weapon can only dodge, or can parry with it too",
        assumption=True,
    )


class Matchup(Keys):
    surprised: Literal["none", "a", "b"] = key(
        "none", "who starts without actions, and counts as senses 10", source=TEXT
    )
    prone: Literal["none", "a", "b"] = key(
        "none", "who starts on the ground, at -20 to every test", source=TEXT
    )
    difficulty: int = key(
        4,
        "1 to 7 add +50, +30, +10, 0, -10, -30 or -50 to every test",
        source=TEXT,
        least=1,
        most=7,
    )
    unseen: Literal["none", "a", "b", "both"] = key(
        "none", "whose missiles the target cannot see coming, and so cannot stop", source=TEXT
    )
