"""One attack of a routine, resolved against one target: its Defense, and its wounds."""

from __future__ import annotations

from typing import NamedTuple

from sim.dice import Dice
from sim.engine.branches import branches, spread
from sim.engine.game import Words
from sim.systems.base import Impossible
from sim.systems.d20.attack import Aim, Strike, Wound, plain_attack
from sim.systems.d20.cover import (
    Cover,
    cover,
    penetration,
    slips_between_bones,
    worn_down,
    written_protection,
)
from sim.systems.d20.fighter import Fighter
from sim.systems.d20.gear import TYPES, Protection, Share
from sim.systems.d20.narration import summed
from sim.systems.d20.options import Rules
from sim.systems.d20.routine import Swing, capped_dex
from sim.systems.d20.sizes import SIZES


class Engagement(NamedTuple):
    """One fighter attacking another."""

    side: int
    attacker: Fighter
    target: Fighter
    rules: Rules
    increments: int  # full range increments between them
    damaged: bool  # the target's armor, by wear

    def strike(self, swing: Swing) -> Strike:
        """The strike with whichever of the weapon's damage types does the most."""
        armor, kinds = self.target.armor, sorted(swing.weapon.type)
        tables = (armor.defense, armor.protection) if armor else ()
        if not any(len(set(table.values())) > 1 for table in tables if table):
            return self._strike(swing, TYPES[0])
        if not kinds:
            raise Impossible(
                "type",
                f"the {swing.weapon.name or 'weapon'} has no damage type, and the armor's values "
                'depend on it. Give it one, like type = "slashing".',
            )
        return max((self._strike(swing, kind) for kind in kinds), key=_mean_damage)

    def _strike(self, swing: Swing, kind: str) -> Strike:
        _, attacker, target, rules, increments, damaged = self
        weapon, written = swing.weapon, written_protection(target.armor, kind)
        bonus = attacker.penetration_bonus - increments
        piercing = penetration(weapon, swing.dice, swing.enhancement, bonus, rules)
        rolls = range(written.lowest, written.highest + 1) if isinstance(written, Dice) else [0]
        covers = whole = [cover(target, weapon, kind, piercing, rules, damaged, n) for n in rolls]
        name = weapon.name or "their weapon"
        if piercing:
            whole = [cover(target, weapon, kind, 0, rules, damaged, n) for n in rolls]
            ignored = whole[-1].defense - covers[-1].defense
            name += f" (penetration {piercing}{f', ignoring {ignored} armor' * (ignored > 0)})"

        takes_criticals = not target.lifeless and "no criticals" not in target.traits
        threatens = takes_criticals and swing.critical.multiplier > 1 and swing.is_attack
        ready, flat_footed = self._defenses(covers[-1].defense)
        aim = Aim(
            bonus=summed(swing.to_hit | {"range": -2 * increments} if increments else swing.to_hit),
            defense=ready,
            threat=swing.critical.threat if threatens else 21,
            confirm=rules.confirm_criticals,
            rolled_defense=rules.defense_roll_confirm if rules.defense_roll else "",
        )
        wounds = sneak_attack = None
        if swing.dice != Dice():
            layers = tuple(map(self._layer, covers, whole))
            wound = self._wound(swing, piercing, written, layers)
            critical = _critical(wound, swing, rules) if threatens else wound
            wounds = self._unstacked(wound), self._unstacked(critical)
            if attacker.sneak_attack and takes_criticals and "uncanny dodge" not in target.traits:
                sneak_attack = _added(wound.precision, attacker.sneak_attack)
        caught = aim if flat_footed is ready else aim._replace(defense=flat_footed)
        is_claw = attacker.rend is not None and weapon.name == "claw"
        return Strike(Words(name), aim, caught, wounds, sneak_attack, not weapon.boulder, is_claw)

    def _defenses(self, armor: int) -> tuple[int, int]:
        """Defense, ready and flat-footed."""
        target, rules = self.target, self.rules
        dex, shield = capped_dex(target), target.shield if rules.shield_model == "defense" else None
        expertise = 0 if target.main_weapon.ranged else target.combat_expertise
        parts = {
            "base": 10,
            "size": SIZES[target.size],
            "Dex": dex,
            "dodge": target.dodge_bonus + ("dodge" in target.feats) + expertise,
            "bonus": target.defense_bonus,
            "BAB": target.bab * rules.bab_defense,
            "shield": shield.bonus + target.magic(shield) if shield else 0,
            "armor": armor,
        }
        ready = summed(parts)
        if "uncanny dodge" in target.traits or not rules.flat_footed:
            return ready, ready
        return ready, summed(parts | {"Dex": min(dex, 0), "dodge": min(parts["dodge"], 0)})

    def _layer(self, left: Cover, whole: Cover) -> tuple[int, int]:
        """Spillover and Protection."""
        protection = left.protection
        if eaten := whole.protection - protection:
            protection = summed({"armor": whole.protection, "penetration": -eaten})
        return left.surplus * self.rules.spillover, protection

    def _wound(
        self, swing: Swing, piercing: int, written: Protection, layers: tuple[tuple[int, int], ...]
    ) -> Wound:
        side, attacker, target, rules, _, damaged = self
        weapon = swing.weapon
        precision = energy = wear = None
        for extra in weapon.extra_damage:
            if not extra.energy:
                precision = _added(precision, extra.dice)
            elif extra.energy not in target.immunities:
                energy = _added(energy, extra.dice)
        if rules.wear and target.armor and not damaged:
            cut = min(piercing, target.hardness)
            wear = cut if rules.wear_pool == "all" else cut - target.hardness
        return Wound(
            by=side,
            dice=Dice(swing.dice.groups, summed({"dice": swing.dice.flat} | swing.to_damage)),
            precision=precision,
            energy=energy,
            armor_dice=written if isinstance(written, Dice) else None,
            layers=layers,
            share=worn_down(written.percent, damaged, rules) if isinstance(written, Share) else 0,
            harmless=weapon.whip and self._stops_whips(),
            halved=slips_between_bones(weapon, target),
            reduction=target.dr.against(weapon, swing.enhancement, attacker.dr),
            least=rules.min_damage,
            save=target.fortitude if rules.massive_damage and not target.lifeless else None,
            wear=wear,
            is_attack=swing.is_attack,
        )

    def _unstacked(self, wound: Wound) -> Wound:
        """Under the hybrid model armor is DR/-, and only the best of unlike reductions counts."""
        if self.rules.armor_model != "hybrid" or not wound.reduction or not self.target.dr.bypass:
            return wound
        if wound.layers[-1][1] > wound.reduction:
            return wound._replace(reduction=0)
        return wound._replace(layers=tuple((spill, 0) for spill, _ in wound.layers))

    def _stops_whips(self) -> bool:
        target, armor = self.target, self.target.armor
        if target.natural_armor >= 3 or (armor and armor.as_written):
            return True
        bonus = armor.bonus + target.magic(armor) if armor else 0
        return worn_down(bonus, self.damaged, self.rules) > 0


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
