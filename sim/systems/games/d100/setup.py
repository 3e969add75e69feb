"""Two fighters and a variant, resolved into the numbers of one duel."""

from __future__ import annotations

from sim.engine.game import A, B, Words
from sim.systems.games.d100.attack import Testing, Wound
from sim.systems.games.d100.combatant import (
    ALWAYS,
    Action,
    Actions,
    Combatant,
    Guard,
    Strike,
    Trick,
)
from sim.systems.games.d100.duel import STANCE, Duel
from sim.systems.games.d100.fighter import Fighter
from sim.systems.games.d100.gear import Weapon
from sim.systems.games.d100.options import Matchup, Rules
from sim.systems.games.d100.percentile import DIFFICULTY, GOOD, Value, skill_value

AIM = {"torso": 0, "head": -10, "arms": -10, "legs": -20}
MAIN_HAND, OFF_HAND = -10, -20  # when fighting with two weapons
UNARMED = -10
DODGING_A_MISSILE = -30
SLOWEST = 10  # the senses of one who is surprised, or yields


def duel(a: Fighter, b: Fighter, rules: Rules, matchup: Matchup) -> Duel:
    return Duel(
        (_Side(A, a, b, rules, matchup).combatant(), _Side(B, b, a, rules, matchup).combatant()),
        Testing(rules.natural_1_100, rules.defense_test == "opposed"),
        rules.spare_parry_attacks,
        seizing_lasts=rules.seizing_lasts == "until_seized",
        fumble_opens_round=rules.fumble_opens == "next_round",
    )


def actions(fighter: Fighter) -> Actions:
    second = Action.MAIN_HAND if fighter.tactic == "all_out" else Action.DEFENSE
    if fighter.fights_with_two and fighter.tactic != "cautious":
        return Action.MAIN_HAND, second, Action.OFF_HAND
    if fighter.fights_with_two or fighter.shield or fighter.dodge_skill >= GOOD:
        return Action.MAIN_HAND, second, Action.THIRD_DEFENSE
    return Action.MAIN_HAND, second


def _skill(name: str, trait: int, level: int) -> Value:
    value = skill_value(trait, level)
    return Value(value, Words(f"{'' if level else 'untrained '}{name} {value}"))


def _best(*values: Value | None) -> Value | None:
    return max(filter(None, values), key=lambda value: value.total, default=None)


class _Side:
    def __init__(
        self, side: int, fighter: Fighter, foe: Fighter, rules: Rules, matchup: Matchup
    ) -> None:
        self.side, self.fighter, self.foe = side, fighter, foe
        self.rules, self.matchup = rules, matchup
        self.yields = fighter.stance == "defensive"
        self.unarmed = UNARMED * (fighter.weapon is None and foe.weapon is not None)

    def combatant(self) -> Combatant:
        fighter, rules, letter = self.fighter, self.rules, "ab"[self.side]
        surprised = self.matchup.surprised == letter
        strikes = [self.strike(fighter.weapon, self.main_hand())]
        if Action.OFF_HAND in actions(fighter):
            strikes.append(self.strike(fighter.off_hand, self.off_hand()))
        states = ((s.threshold(fighter.vitality), s.modifier) for s in rules.health_states)
        return Combatant(
            about=self.about(surprised),
            vitality=fighter.vitality,
            senses=SLOWEST if surprised or self.yields else fighter.senses,
            actions=actions(fighter),
            strikes=tuple(strikes),
            guards=self.guards(),
            health_states=tuple(sorted(states)),
            seizes=fighter.seize and not self.yields,
            aggressive=fighter.stance == "aggressive",
            surprised=rules.surprise_rounds * surprised,
            prone=(self.matchup.prone == letter) * (1 if rules.prone_lasts == "round" else ALWAYS),
            charges=fighter.charge * (1 if rules.charge_in == "first_round" else ALWAYS),
            trick=self.trick(),
        )

    def about(self, surprised: bool) -> Words:
        fighter = self.fighter
        vitality = f"vitality {fighter.vitality}" + " (stand-in)" * (
            "vitality" in fighter.stand_ins
        )
        slow = ", surprised" * surprised + ", yields the initiative" * self.yields
        return Words(f"{vitality}, {fighter.tactic.replace('_', '-')} tactic{slow}")

    def weapon_skill(self, name: str = "weapon") -> Value:
        return _skill(
            name, getattr(self.fighter, self.rules.weapon_trait), self.fighter.weapon_skill
        )

    def main_hand(self) -> Value:
        fighter = self.fighter
        if fighter.weapon is None:
            trait = getattr(fighter, self.rules.brawl_trait)
            return _skill("brawling", trait, fighter.brawl_skill).plus(self.unarmed, "unarmed")
        if fighter.weapon.thrown and not fighter.weapon_skill:
            trait = getattr(fighter, self.rules.weapon_trait)
            return Value(trait, Words(f"untrained throwing {trait}"))
        hindered = fighter.off_hand is not None and self.rules.unskilled_off_hand == "hinders"
        two = fighter.fights_with_two or hindered
        return self.weapon_skill().plus(MAIN_HAND * two, "two weapons")

    def off_hand(self) -> Value:
        return self.weapon_skill().plus(OFF_HAND, "off hand")

    def dodge(self) -> Value:
        trait = getattr(self.fighter, self.rules.dodge_trait)
        return _skill("dodge", trait, self.fighter.dodge_skill).plus(self.unarmed, "unarmed")

    def tested(self, value: Value, bonus: int, when_defensive: int) -> Value:
        """A skill with the modifiers that last the whole duel."""
        value = value.plus(bonus, "bonus").plus(when_defensive * self.yields, "defensive")
        return value.plus(DIFFICULTY[self.matchup.difficulty], "difficulty")

    def strike(self, weapon: Weapon | None, skill: Value) -> Strike:
        fighter, armor, rules = self.fighter, self.foe.armor, self.rules
        stand_in = weapon.stand_in if weapon else "brawl_damage" not in rules.model_fields_set
        wound = Wound(
            by=self.side,
            dice=weapon.damage if weapon else rules.brawl_damage,
            bonus=fighter.damage_bonus,
            armor=getattr(armor, fighter.aim) if armor else 0,
            armor_first=rules.armor_applies == "before",
            head=fighter.aim == "head",
            charge_doubles=fighter.charge and rules.charge_stacks == "multiply",
            stand_in=Words(" (stand-in)" * (stand_in or "damage_bonus" in fighter.stand_ins)),
            place=Words(f"{'stand-in ' if armor and armor.stand_in else ''}{fighter.aim} armor"),
        )
        value = self.tested(
            skill.plus(AIM[fighter.aim], fighter.aim), fighter.attack_bonus, -STANCE
        )
        name = (weapon.name or "a weapon") if weapon else "bare hands"
        return Strike(Words(f"{name}, at the {fighter.aim}"), value, wound)

    def guards(self) -> tuple[Guard, ...]:
        if not self.foe.shoots:
            ways = self.against_blows()
        elif self.matchup.unseen in ("ab"[1 - self.side], "both"):
            ways = []
        else:
            ways = self.against_missiles()
        # Only the cautious give up their attack, and only when nothing else is left.
        own = set(actions(self.fighter))
        if self.fighter.tactic != "cautious":
            own.remove(Action.MAIN_HAND)
        usable = [
            Guard(self.tested(value, self.fighter.defense_bonus, STANCE), costs)
            for value, costs in ways
            if value and own.issuperset(costs)
        ]
        return tuple(sorted(usable, key=lambda g: (Action.MAIN_HAND in g.costs, -g.value.total)))

    def against_blows(self) -> list[tuple[Value | None, Actions]]:
        """Each defense with its cost. Of equal values, the earlier is spent first."""
        fighter = self.fighter
        can_parry = not fighter.shoots or self.rules.shooter_defense == "parry"
        ordinary = _best(self.main_hand() if can_parry else None, self.dodge())
        third = _best(
            self.weapon_skill("shield") if fighter.shield else None,
            self.off_hand() if fighter.fights_with_two else None,
            self.dodge() if fighter.dodge_skill >= GOOD else None,
            ordinary if self.rules.third_defense == "any" else None,
        )
        return [
            (third, (Action.THIRD_DEFENSE,)),
            (ordinary, (Action.DEFENSE,)),
            (ordinary, (Action.MAIN_HAND,)),
        ]

    def against_missiles(self) -> list[tuple[Value | None, Actions]]:
        fighter = self.fighter
        blocks = fighter.shield and self.rules.missile_parry == "shield"
        dodge = self.dodge().plus(DODGING_A_MISSILE, "missile") if fighter.dodge_missiles else None
        third_dodges = fighter.dodge_skill >= GOOD or self.rules.third_defense == "any"
        return [
            (self.weapon_skill("shield") if blocks else None, (Action.THIRD_DEFENSE,)),
            (dodge if third_dodges else None, (Action.DEFENSE, Action.THIRD_DEFENSE)),
            (dodge, (Action.DEFENSE, Action.MAIN_HAND)),
        ]

    def trick(self) -> Trick | None:
        maneuver, pool = self.fighter.maneuver, self.fighter.combat_points
        if maneuver is None or maneuver.cost > pool:
            return None
        return Trick(
            Words(maneuver.name or "a maneuver"),
            10 * maneuver.defense_modifier,
            maneuver.used_on == "attack",
            pool // maneuver.cost if maneuver.cost else None,
        )
