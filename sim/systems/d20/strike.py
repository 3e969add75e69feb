"""One attack of a routine, resolved against one target: its Defense, and its wounds."""

from __future__ import annotations

from sim.dice import Dice
from sim.engine.branches import branches, spread
from sim.engine.game import Words
from sim.systems.base import Impossible
from sim.systems.d20.attack import (
    Aim,
    Strike,
    Wound,
    plain_attack,
)
from sim.systems.d20.cover import (
    Cover,
    cover,
    penetration,
    reduction,
    worn_down,
    written_protection,
)
from sim.systems.d20.fighter import SIZES, Fighter
from sim.systems.d20.gear import TYPES, Share
from sim.systems.d20.narration import summed
from sim.systems.d20.options import Rules
from sim.systems.d20.routine import (
    Swing,
    capped_dex,
)


def _defenses(target: Fighter, armor: int, rules: Rules) -> tuple[int, int]:
    """Defense, ready and flat-footed."""
    dex, shield = capped_dex(target), target.shield
    expertise = 0 if target.main_weapon.ranged else target.combat_expertise
    parts = {
        "base": 10,
        "size": SIZES[target.size],
        "Dex": dex,
        "dodge": target.dodge_bonus + ("dodge" in target.feats) + expertise,
        "bonus": target.defense_bonus,
        "BAB": target.bab * rules.bab_defense,
        "shield": shield.bonus + target.magic(shield)
        if shield and rules.shield_model == "defense"
        else 0,
        "armor": armor,
    }
    ready = summed(parts)
    if "uncanny dodge" in target.traits or not rules.flat_footed:
        return ready, ready
    return ready, summed(parts | {"Dex": min(dex, 0), "dodge": min(parts["dodge"], 0)})


def best_strike(
    side: int,
    fighter: Fighter,
    swing: Swing,
    target: Fighter,
    rules: Rules,
    increments: int,
    damaged: bool,
) -> Strike:
    """The strike with whichever of the weapon's damage types does the most."""
    armor, kinds = target.armor, sorted(swing.weapon.type)
    by_type = armor and any(
        len(set(t.values())) > 1 for t in (armor.defense, armor.protection) if t
    )
    if by_type and not kinds:
        raise Impossible(
            "type",
            f"the {swing.weapon.name or 'weapon'} has no damage type, and the armor's values "
            'depend on it. Give it one, like type = "slashing".',
        )
    strikes = [
        _strike(side, fighter, swing, target, rules, increments, damaged, kind)
        for kind in (kinds if by_type else TYPES[:1])
    ]
    return max(strikes, key=_mean_damage) if len(strikes) > 1 else strikes[0]


def _strike(
    side: int,
    fighter: Fighter,
    swing: Swing,
    target: Fighter,
    rules: Rules,
    increments: int,
    damaged: bool,
    kind: str,
) -> Strike:
    weapon, armor = swing.weapon, target.armor
    piercing = penetration(
        weapon, swing.dice, swing.enhancement, fighter.penetration_bonus - increments, rules
    )
    written = written_protection(armor, kind)
    rolls = range(written.lowest, written.highest + 1) if isinstance(written, Dice) else range(1)
    covers = [cover(target, weapon, kind, piercing, rules, damaged, rolled) for rolled in rolls]
    whole = (
        [cover(target, weapon, kind, 0, rules, damaged, rolled) for rolled in rolls]
        if piercing
        else covers
    )

    takes_criticals = not target.lifeless and "no criticals" not in target.traits
    can_crit = takes_criticals and swing.critical.multiplier > 1 and swing.is_attack
    ready, flat_footed = _defenses(target, covers[-1].defense, rules)
    aim = Aim(
        bonus=summed(swing.to_hit | {"range": -2 * increments} if increments else swing.to_hit),
        defense=ready,
        threat=swing.critical.threat if can_crit else 21,
        confirm=rules.confirm_criticals,
        rolled_defense=rules.defense_roll_confirm if rules.defense_roll else "",
    )
    wounds, sneak = None, None
    if swing.dice != Dice():
        wound = _wound(
            side, fighter, swing, target, rules, piercing, damaged, written, covers, whole
        )
        wounds = (
            _unstacked(wound, target, rules),
            _unstacked(_critical(wound, swing, rules) if can_crit else wound, target, rules),
        )
        if fighter.sneak_attack and takes_criticals and "uncanny dodge" not in target.traits:
            sneak = _added(wound.precision, fighter.sneak_attack)
    name = weapon.name or "their weapon"
    if piercing:
        ignored = whole[-1].defense - covers[-1].defense
        name += f" (penetration {piercing}" + f", ignoring {ignored} armor" * (ignored > 0) + ")"
    is_claw = fighter.rend is not None and weapon.name == "claw"
    return Strike(
        Words(name),
        aim,
        aim._replace(defense=flat_footed),
        wounds,
        sneak,
        not weapon.boulder,
        is_claw,
    )


def _wound(
    side: int,
    fighter: Fighter,
    swing: Swing,
    target: Fighter,
    rules: Rules,
    piercing: int,
    damaged: bool,
    written: object,
    covers: list[Cover],
    whole: list[Cover],
) -> Wound:
    weapon, armor = swing.weapon, target.armor
    precision = energy = None
    for extra in weapon.extra_damage:
        if not extra.energy:
            precision = _added(precision, extra.dice)
        elif extra.energy not in target.immunities:
            energy = _added(energy, extra.dice)
    wear = None
    if rules.wear and armor and not damaged:
        hardness = target.hardness
        wear = min(piercing, hardness) if rules.wear_pool == "all" else -max(hardness - piercing, 0)
    layers = tuple(
        (
            left.surplus * rules.spillover,
            summed({"armor": before.protection, "penetration": left.protection - before.protection})
            if left.protection != before.protection
            else left.protection,
        )
        for left, before in zip(covers, whole, strict=True)
    )
    return Wound(
        by=side,
        dice=Dice(swing.dice.groups, summed({"dice": swing.dice.flat} | swing.to_damage)),
        precision=precision,
        energy=energy,
        armor_dice=written if isinstance(written, Dice) else None,
        layers=layers,
        share=worn_down(written.percent, damaged, rules) if isinstance(written, Share) else 0,
        harmless=weapon.whip and _stops_whips(target, damaged, rules),
        halved="fleshless" in target.traits and "bludgeoning" not in weapon.type,
        reduction=reduction(target, fighter, weapon, swing.enhancement),
        least=rules.min_damage,
        save=target.fortitude if rules.massive_damage and not target.lifeless else None,
        wear=wear,
        is_attack=swing.is_attack,
    )


def _critical(wound: Wound, swing: Swing, rules: Rules) -> Wound:
    multiplier = swing.critical.multiplier
    dice, times = wound.dice.times(multiplier), 1
    if rules.critical_damage == "multiplied":
        dice, times = wound.dice, multiplier
    elif rules.critical_damage == "maximum":
        dice = Dice((), dice.highest)
    spills = multiplier if rules.spillover_on_critical == "multiplied" else 1
    skips = rules.critical_ignores_armor
    layers = tuple(
        (spill * spills, 0 if skips else protection) for spill, protection in wound.layers
    )
    return wound._replace(
        critical=True, dice=dice, times=times, layers=layers, share=0 if skips else wound.share
    )


def _unstacked(wound: Wound, target: Fighter, rules: Rules) -> Wound:
    """Under the hybrid model armor is DR/-, and only the best of unlike reductions counts."""
    if rules.armor_model != "hybrid" or not wound.reduction or not target.dr.bypass:
        return wound
    if wound.layers[-1][1] > wound.reduction:
        return wound._replace(reduction=0)
    return wound._replace(layers=tuple((spill, 0) for spill, _ in wound.layers))


def _stops_whips(target: Fighter, damaged: bool, rules: Rules) -> bool:
    armor = target.armor
    worn = armor and (
        armor.as_written or worn_down(armor.bonus + target.magic(armor), damaged, rules)
    )
    return bool(worn) or target.natural_armor >= 3


def _added(first: Dice | None, second: Dice) -> Dice:
    return Dice(first.groups + second.groups, first.flat + second.flat) if first else second


def hardest_blow(strike: Strike) -> int:
    hardest = 1
    for wound in strike.wounds or ():
        extra = strike.sneak_attack or wound.precision or Dice()
        spill = max(spill for spill, _ in wound.layers)
        hardest = max(hardest, max(wound.dice.highest * wound.times, 1) + extra.highest + spill)
    return hardest


def _mean_damage(strike: Strike) -> float:
    return sum(
        chance * share * effect.damage
        for effects, chance, _ in branches(plain_attack, 0, strike.aim, strike.wounds)
        for effect, share, _ in spread(effects).branches
    )
