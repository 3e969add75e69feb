"""A printed routine, moved by whatever has changed in the fighter or the weapon since."""

from __future__ import annotations

import re

from sim.dice import Dice
from sim.systems.games.character import modifier
from sim.systems.games.d20.attack_line import Printed
from sim.systems.games.d20.catalogue import SHELVES
from sim.systems.games.d20.fighter import Fighter, PrintedFor
from sim.systems.games.d20.gear import Critical, Weapon, read_critical
from sim.systems.games.d20.routine import (
    Swing,
    finesses,
    held_in,
    power_share,
    tower_penalty,
    wielded_dice,
)
from sim.systems.games.d20.sizes import SIZE_STEPS, SIZES, resized

_PRINTED_SHARES = {"one": 1, "both": 1.5, "off": 0.5}  # of Strength, in a stat block's damage


def as_printed(fighter: Fighter) -> list[Swing]:
    assert fighter.attacks
    return [
        swing
        for place, printed in enumerate(fighter.attacks.weapons)
        for swing in _swings(fighter, printed, main_hand=place == 0)
    ]


def _swings(fighter: Fighter, printed: Printed, main_hand: bool) -> list[Swing]:
    weapon, then = printed.weapon, fighter.printed_for or PrintedFor()
    feats = fighter.feats - then.feats if main_hand else frozenset()
    old_magic, magic = _magic(fighter, printed, then)
    was = modifier(then.strength)
    two_handed = weapon.handling == "two-handed"
    hand = "both" if two_handed else "one"
    if was > 1:
        own = printed.damage_bonus - old_magic
        hand = min((hand, *_PRINTED_SHARES), key=lambda h: abs(int(was * _PRINTED_SHARES[h]) - own))
    hand = held_in(weapon, hand)

    included = modifier(then.dex) if weapon.ranged else was  # the ability in the printed bonus
    if not weapon.ranged and finesses(fighter, weapon) and "weapon finesse" in then.feats:
        included = max(modifier(then.dex), was)
    was_fine = bool(re.search(r"\b(masterwork|mwk)\b", weapon.name))
    is_fine = was_fine or (weapon.masterwork and _in_book(printed))
    to_hit = fighter.bab - then.bab - included + SIZES[fighter.size] - SIZES[then.size]
    to_hit += (magic or is_fine) - (old_magic or was_fine) + ("weapon focus" in feats)
    to_hit += tower_penalty(fighter) + 2 * then.tower + fighter.attack_bonus
    to_damage = magic - old_magic - _printed_strength(was, weapon, hand)
    to_damage += 2 * ("weapon specialization" in feats) + fighter.damage_bonus
    return [
        Swing(
            weapon,
            magic,
            bonus + to_hit,
            _dice(printed, then.size, fighter.size),
            printed.damage_bonus + to_damage,
            power_share(weapon, two_handed),
            _critical(printed, "improved critical" in feats),
            main_hand,
            hand,
            max(printed.bonuses) - bonus,
        )
        for bonus in printed.bonuses
    ]


def _printed_strength(strength: int, weapon: Weapon, hand: str) -> int:
    """What a stat block's damage has of Strength. It is taken out, for the book to put back."""
    if weapon.ranged and weapon.missile in ("bow", "crossbow"):
        return min(strength, 0) if weapon.missile == "bow" else 0
    return strength if strength < 0 else int(strength * _PRINTED_SHARES[hand])


def _in_book(printed: Printed) -> bool:
    """A variant that changes a catalogue weapon changes it in a creature's hands too."""
    return printed.listed is not None and printed.listed.name in SHELVES["weapons"].catalogue


def _magic(fighter: Fighter, printed: Printed, then: PrintedFor) -> tuple[int, int]:
    """The enhancement that the printed numbers include, and the one that the weapon has now."""
    own = printed.weapon.enhancement
    named = own if "+" in printed.weapon.name or not _in_book(printed) else 0
    return named or then.weapon_magic, own or fighter.weapon_magic


def _dice(printed: Printed, was: str, size: str) -> Dice:
    dice, listed = printed.weapon.damage, printed.listed
    if listed and _in_book(printed):
        changed = listed.damage != Dice.parse(SHELVES["weapons"].catalogue[listed.name]["damage"])
        if changed or dice == wielded_dice(listed, was):
            return wielded_dice(listed, size)
    return resized(dice, SIZE_STEPS[size], start=SIZE_STEPS[was])


def _critical(printed: Printed, improved: bool) -> Critical:
    critical, listed = printed.weapon.critical, printed.listed
    usual = Critical()
    if listed and _in_book(printed):
        usual = read_critical(SHELVES["weapons"].catalogue[listed.name].get("critical", "x2"))
        improved |= listed.keen
        if listed.critical != usual:
            usual = critical = listed.critical
    # A range that is printed wider than usual has been doubled already.
    return critical.doubled() if improved and critical.threat >= usual.threat else critical
