"""The attacks that a fighter makes in a turn: their bonuses and damage, before any target."""

from __future__ import annotations

from typing import NamedTuple

from sim.dice import Dice
from sim.systems.d20.fighter import Fighter, modifier
from sim.systems.d20.gear import Critical, Weapon
from sim.systems.d20.options import Rules
from sim.systems.d20.sizes import SIZE_STEPS, SIZES, resized

Parts = dict[str, int]  # the named numbers in a sum


class Swing(NamedTuple):
    weapon: Weapon
    enhancement: int
    to_hit: Parts
    dice: Dice
    to_damage: Parts
    critical: Critical
    main_hand: bool
    lag: int = 0  # how far its base attack bonus is below the first attack's
    is_attack: bool = True  # rend is not


def capped_dex(fighter: Fighter) -> int:
    """The Dexterity modifier, within what armor and shield allow."""
    dex = modifier(fighter.dex)
    for item in (fighter.armor, fighter.shield):
        if item and item.max_dex is not None:
            dex = min(dex, item.max_dex)
    return dex


def active_dex(fighter: Fighter, rules: Rules) -> int:
    """The Dexterity modifier for initiative and attacks."""
    return capped_dex(fighter) if rules.dex_cap == "all" else modifier(fighter.dex)


def finesses(fighter: Fighter, weapon: Weapon) -> bool:
    return "weapon finesse" in fighter.feats and (weapon.handling == "light" or weapon.finesse)


def tower_penalty(fighter: Fighter) -> int:
    return -2 if fighter.shield and fighter.shield.tower else 0


def wielded(fighter: Fighter, rules: Rules, power_attack: int) -> list[Swing]:
    """The full attack of a fighter who holds a weapon."""
    weapon, off_hand = fighter.main_weapon, fighter.off_hand
    main = _swing(fighter, rules, weapon, power_attack, main_hand=True)
    iteratives = 0 if weapon.single_shot else min(max(fighter.bab - 1, 0) // 5, 3)
    swings = [main]
    for lag in range(5, 5 * iteratives + 1, 5):
        swings.append(main._replace(to_hit=main.to_hit | {"BAB": fighter.bab - lag}, lag=lag))
    if off_hand:
        swings.append(_swing(fighter, rules, off_hand, power_attack, main_hand=False))
    return swings


def charge(first: Swing) -> Swing:
    return first._replace(to_hit=first.to_hit | {"two weapons": 0, "charge": 2})


def _swing(
    fighter: Fighter, rules: Rules, weapon: Weapon, power_attack: int, main_hand: bool
) -> Swing:
    strength, dex = modifier(fighter.strength), active_dex(fighter, rules)
    finesse = finesses(fighter, weapon)
    feats = fighter.feats if main_hand else frozenset()
    enhancement = fighter.magic(weapon)
    two_handed = main_hand and fighter.two_handed
    to_hit, to_damage = style(fighter, weapon, power_attack, two_handed)
    to_hit = {
        "BAB": fighter.bab,
        **({"Dex": dex} if weapon.ranged or (finesse and dex > strength) else {"Str": strength}),
        "size": SIZES[fighter.size],
        "weapon": enhancement or int(weapon.masterwork),
        "Weapon Focus": int("weapon focus" in feats),
        "tower shield": tower_penalty(fighter),
        "two weapons": _two_weapon_penalty(fighter, main_hand),
        **to_hit,
    }
    to_damage = {
        "Str": strength_damage(strength, weapon, 1.5 if two_handed else 1 if main_hand else 0.5),
        "weapon": enhancement,
        "Specialization": 2 * ("weapon specialization" in feats),
        **to_damage,
    }
    critical = weapon.critical
    if weapon.keen or "improved critical" in feats:
        critical = critical.doubled()
    return Swing(
        weapon,
        enhancement,
        to_hit,
        wielded_dice(weapon, fighter.size),
        to_damage,
        critical,
        main_hand,
    )


def wielded_dice(weapon: Weapon, size: str) -> Dice:
    return resized(weapon.damage, SIZE_STEPS[size]) if weapon.sized else weapon.damage


def style(
    fighter: Fighter, weapon: Weapon, power_attack: int, two_handed: bool
) -> tuple[Parts, Parts]:
    """What the fighter's own bonuses and trades add to any weapon's attack and damage."""
    to_hit, to_damage = {"bonus": fighter.attack_bonus}, {"bonus": fighter.damage_bonus}
    if not weapon.ranged:
        to_hit |= {"Power Attack": -power_attack, "Combat Expertise": -fighter.combat_expertise}
        if weapon.handling != "light" or weapon.unarmed:
            to_damage["Power Attack"] = power_attack * (2 if two_handed else 1)
    return to_hit, to_damage


def _two_weapon_penalty(fighter: Fighter, main_hand: bool) -> int:
    if not fighter.off_hand:
        return 0
    penalty = -4 if "two-weapon fighting" in fighter.feats else -6 if main_hand else -10
    return penalty + 2 * (fighter.off_hand.handling == "light")


def strength_damage(strength: int, weapon: Weapon, share: float) -> int:
    if weapon.ranged and weapon.missile == "crossbow":
        return 0
    if weapon.ranged and weapon.missile == "bow":
        return min(strength, 0)
    # A rapier or a whip gains nothing from a second hand.
    share = min(share, 1) if weapon.finesse and weapon.handling != "two-handed" else share
    return strength if strength < 0 else int(strength * share)
