"""The attacks that a fighter makes in a turn, as their character sheet lists them."""

from __future__ import annotations

from typing import NamedTuple

from sim.dice import Dice
from sim.systems.games.d20.fighter import Fighter
from sim.systems.games.d20.gear import Critical, Weapon
from sim.systems.games.d20.sizes import SIZE_STEPS, SIZES, resized


class Swing(NamedTuple):
    weapon: Weapon
    enhancement: int
    attack_bonus: int  # the book adds the ability and the penalty for two weapons
    dice: Dice
    damage_bonus: int  # the book adds Strength
    power_share: int  # damage for each point of Power Attack
    critical: Critical
    main_hand: bool
    hand: str = ""  # "one", "both" or "off", if Strength is behind it
    lag: int = 0  # how far its base attack bonus is below the first attack's


def finesses(fighter: Fighter, weapon: Weapon) -> bool:
    return "weapon finesse" in fighter.feats and (weapon.handling == "light" or weapon.finesse)


def tower_penalty(fighter: Fighter) -> int:
    return -2 if fighter.shield and fighter.shield.tower else 0


def wielded(fighter: Fighter) -> list[Swing]:
    """The full attack of a fighter who holds a weapon."""
    weapon, off_hand = fighter.main_weapon, fighter.off_hand
    main = _swing(fighter, weapon, main_hand=True)
    iteratives = 0 if weapon.single_shot else min(max(fighter.bab - 1, 0) // 5, 3)
    swings = [
        main._replace(attack_bonus=main.attack_bonus - lag, lag=lag)
        for lag in range(0, 5 * iteratives + 1, 5)
    ]
    return [*swings, _swing(fighter, off_hand, main_hand=False)] if off_hand else swings


def _swing(fighter: Fighter, weapon: Weapon, main_hand: bool) -> Swing:
    feats = fighter.feats if main_hand else frozenset()
    enhancement, two_handed = fighter.magic(weapon), main_hand and fighter.two_handed
    to_hit = fighter.bab + SIZES[fighter.size] + (enhancement or weapon.masterwork)
    to_hit += ("weapon focus" in feats) + tower_penalty(fighter) + fighter.attack_bonus
    to_damage = enhancement + 2 * ("weapon specialization" in feats) + fighter.damage_bonus
    keen = weapon.keen or "improved critical" in feats
    return Swing(
        weapon,
        enhancement,
        to_hit,
        wielded_dice(weapon, fighter.size),
        to_damage,
        power_share(weapon, two_handed),
        weapon.critical.doubled() if keen else weapon.critical,
        main_hand,
        held_in(weapon, "both" if two_handed else "one" if main_hand else "off"),
    )


def held_in(weapon: Weapon, hand: str) -> str:
    """A rapier or a whip gains nothing from a second hand."""
    return "one" if hand == "both" and weapon.finesse and weapon.handling != "two-handed" else hand


def wielded_dice(weapon: Weapon, size: str) -> Dice:
    return resized(weapon.damage, SIZE_STEPS[size]) if weapon.sized else weapon.damage


def power_share(weapon: Weapon, two_handed: bool) -> int:
    if weapon.ranged or (weapon.handling == "light" and not weapon.unarmed):
        return 0
    return 2 if two_handed else 1
