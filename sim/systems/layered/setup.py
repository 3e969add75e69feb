"""Two fighters and a variant, resolved into the numbers of one duel."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from sim.dice import Dice
from sim.engine.game import A, B, Words
from sim.systems.keys import fold
from sim.systems.layered.attack import (
    ROUNDING,
    TENTHS,
    WOUND_PENALTIES,
    Attack,
    Wound,
    after_armor,
    reduction,
)
from sim.systems.layered.defense import defense
from sim.systems.layered.duel import Combatant, Duel, Initiative
from sim.systems.layered.fighter import CUMBERSOME, UNTRAINED, Fighter
from sim.systems.layered.gear import Shield
from sim.systems.layered.narration import listed
from sim.systems.layered.options import Matchup, Rules
from sim.systems.layered.stack import pieces_with, stack_dr

SPECIALIZED = 2


class Swing(NamedTuple):
    """What a fighter attacks with: their weapon, or their shield."""

    name: str
    to_hit: dict[str, int]
    damage: dict[str, Dice]  # by damage type
    armor_piercing: int = 0


def duel(a: Fighter, b: Fighter, rules: Rules, matchup: Matchup) -> Duel:
    sides = _combatant(A, a, b, rules), _combatant(B, b, a, rules)
    return Duel(sides, _initiative(a, b, rules, matchup), reserve=-rules.out_at)


def _initiative(a: Fighter, b: Fighter, rules: Rules, matchup: Matchup) -> Initiative | int:
    if matchup.first != "roll":
        return A if matchup.first == "a" else B
    if rules.initiative_tie == "coin" or a.initiative == b.initiative:
        return Initiative(a.initiative, b.initiative)
    return Initiative(a.initiative, b.initiative, A if a.initiative > b.initiative else B)


def _combatant(side: int, fighter: Fighter, target: Fighter, rules: Rules) -> Combatant:
    full, reserve = fighter.health() * TENTHS, -rules.out_at * TENTHS
    wounds = tuple((full * share // 100 + reserve, penalty) for share, penalty in WOUND_PENALTIES)
    attack = _attack(side, fighter, target, rules)
    return Combatant(full + reserve, attack, wounds if rules.wounds else ())


def _attack(side: int, fighter: Fighter, target: Fighter, rules: Rules) -> Attack | None:
    swing = _swing(fighter, target)
    if swing is None:
        return None
    to_hit = swing.to_hit | {
        "untrained in the armor": UNTRAINED * fighter.untrained,
        "bonus": fighter.attack_bonus,
    }
    armor_piercing = swing.armor_piercing + fighter.penetration_bonus
    wounds = [
        _wound(side, kind, dice.plus(fighter.damage_bonus), armor_piercing, target, rules)
        for kind, dice in swing.damage.items()
    ]
    if rules.damage_type == "best":
        chosen = max(wounds, key=lambda w: _mean_through(w.dice, w.reduction, w.rounding))
    else:
        chosen = max(wounds, key=lambda w: w.dice.mean)
    return Attack(
        bonus=sum(to_hit.values()),
        unguarded=defense(target, rules, on_guard=False),
        guarded=defense(target, rules, on_guard=True),
        wins_ties=rules.tie == "attacker",
        wound=chosen,
        weapon=Words(swing.name),
        why=Words(listed(to_hit)),
    )


def _swing(fighter: Fighter, target: Fighter) -> Swing | None:
    """None only if a house rule has taken away all that they could attack with."""
    if fighter.tactic == "bash" and fighter.shield:
        damage = {"bludgeoning": _bane(fighter.shield, target).plus(fighter.con)}
        return Swing(
            f"a bash of the {fighter.shield.name}", {"athletics": fighter.athletics}, damage
        )
    if (weapon := fighter.weapon) is None:
        return None
    hindered = weapon.kind in ("missile", "magic")
    to_hit = {
        "skill": fighter.skill,
        "specialized": SPECIALIZED * fighter.specialized,
        "Cumbersome": CUMBERSOME * pieces_with(fighter.armor, "cumbersome") * hindered,
    }
    return Swing(weapon.name or "their weapon", to_hit, weapon.damage, weapon.armor_piercing)


def _bane(shield: Shield, target: Fighter) -> Dice:
    """What the shield's material adds against this target."""
    material = shield.material
    if material and material.bash_damage and fold(material.against) == fold(target.creature_type):
        return material.bash_damage
    return Dice()


def _wound(
    side: int, damage_type: str, dice: Dice, armor_piercing: int, target: Fighter, rules: Rules
) -> Wound:
    dr = stack_dr(target.armor, damage_type) + target.protection_bonus
    percent = reduction(dr, armor_piercing, rules.dr_percent, rules.dr_cap)
    rounding = ROUNDING[rules.rounding] if percent % 10 else 0
    parts = [(piece.name, piece.dr(damage_type)) for piece in target.armor]
    layers = ", ".join(
        f"{name} {own}" for name, own in [*parts, ("bonus", target.protection_bonus)] if own
    )
    pierced = f" - armor piercing {armor_piercing} = {max(dr - armor_piercing, 0)}"
    why = f"DR {dr} ({layers}){pierced * bool(armor_piercing)}" if dr else ""
    return Wound(side, dice, percent, rounding, Words(damage_type), Words(why))


@lru_cache(maxsize=4096)
def _mean_through(dice: Dice, percent: int, rounding: int) -> float:
    mean = sum(chance * after_armor(total, percent, rounding) for total, chance in dice.chances())
    return round(mean, 8)  # so that equal means tie, and the first type listed is taken
