"""Two fighters and a variant, resolved into the numbers of one duel."""

from __future__ import annotations

from functools import lru_cache
from math import ceil

import numpy as np

from sim.engine.damage import damage_chances
from sim.engine.game import A, B
from sim.systems.base import Impossible
from sim.systems.d20.attack import (
    DEAD_AT,
    Deflection,
)
from sim.systems.d20.duel import REACH, Duel
from sim.systems.d20.fighter import Fighter, modifier
from sim.systems.d20.narration import summed
from sim.systems.d20.options import Matchup, Rules
from sim.systems.d20.printed import as_printed
from sim.systems.d20.routine import (
    Swing,
    active_dex,
    charge,
    tower_penalty,
    wielded,
)
from sim.systems.d20.sizes import SIZES
from sim.systems.d20.state import Combatant
from sim.systems.d20.strike import Engagement, hardest_blow
from sim.systems.keys import Keys
from sim.systems.same import Same


def duel(a: Fighter, b: Fighter, rules: Rules, matchup: Matchup) -> Duel:
    if rules.wear and rules.armor_model == "ac":
        raise Impossible(
            "wear",
            "wear counts the damage that gets through Protection, and Armor Class has none. "
            'Set armor_model = "protection".',
        )
    power = [0 if isinstance(f.power_attack, str) else f.power_attack for f in (a, b)]
    for side, fighter in enumerate((a, b)):
        if fighter.power_attack == "best" and not fighter.main_weapon.ranged:
            means = []
            for power[side] in range(fighter.bab + 1):
                means.append(_damage_per_round(_duel(a, b, rules, Matchup(), power), side))
            power[side] = means.index(max(means))
    return _duel(a, b, rules, matchup, power)


@lru_cache(maxsize=4096)
def _damage_per_round(game: Duel, side: int) -> float:
    chances = damage_chances(game, side)[1]
    return round(float(chances @ np.arange(len(chances))), 9)


def _duel(a: Fighter, b: Fighter, rules: Rules, matchup: Matchup, power: list[int]) -> Duel:
    gap = max(matchup.distance - REACH, 0)
    sides = [_remembered(A, a, b, rules, gap, power[A]), _remembered(B, b, a, rules, gap, power[B])]
    for side in (A, B):
        own, strikes = sides[side], [s for by_range in sides[1 - side].strikes for s in by_range[0]]
        # Where being flat-footed changes nothing, leave it out: the tables are then smaller.
        matters = own.deflections or any(
            s.sneak_attack or s.aim != s.flat_footed_aim for s in strikes
        )
        if own.caught_flat_footed and not matters:
            own = sides[side] = own._replace(caught_flat_footed=False)
        if own.points:
            sides[side] = own._replace(overdraft=max(map(hardest_blow, strikes)))
    initiative: tuple[int, int] | int = {"a": A, "b": B}.get(matchup.first, -1)
    if initiative == -1:
        initiative = (_initiative(a, rules), _initiative(b, rules))
    return Duel((sides[A], sides[B]), initiative, gap, matchup.count, matchup.bouts)


def _initiative(fighter: Fighter, rules: Rules) -> int:
    feat = 4 * ("improved initiative" in fighter.feats)
    return active_dex(fighter, rules) + feat + fighter.initiative_bonus


def _remembered(
    side: int, fighter: Fighter, target: Fighter, rules: Rules, gap: int, power: int
) -> Combatant:
    """A sweep over one side's weapons does not change the other side's attacks."""
    return _combatant(side, Same(fighter), _as_target(Same(target)), Same(rules), gap, power)


@lru_cache(maxsize=1024)
def _as_target(fighter: Same[Fighter]) -> Same[Fighter]:
    """The fighter, equal to any other who differs only in what they strike with."""
    keys = vars(fighter.value) | {
        "weapon": fighter.value.main_weapon.ranged,
        "off_hand": None,
        "attacks": None,
    }
    return Same(fighter.value, tuple(Same(v) if isinstance(v, Keys) else v for v in keys.values()))


@lru_cache(maxsize=1024)
def _routine(fighter: Same[Fighter], rules: Same[Rules], power: int) -> list[Swing]:
    swings = (as_printed if fighter.value.attacks else wielded)(fighter.value, rules.value, power)
    return swings[:1] if "single action" in fighter.value.traits else swings


@lru_cache(maxsize=1024)
def _combatant(
    side: int, who: Same[Fighter], whom: Same[Fighter], how: Same[Rules], gap: int, power: int
) -> Combatant:
    fighter, target, rules = who.value, whom.value, how.value
    weapon, armor = fighter.main_weapon, fighter.armor
    routine = _routine(who, how, power)
    swings = list(routine)
    if fighter.rend:
        claw = next(swing for swing in routine if swing.weapon.name == "claw")
        swings.append(claw._replace(dice=fighter.rend, to_damage={}, to_hit={}, is_attack=False))
    if fighter.rend or (gap > REACH and not weapon.ranged):
        swings.append(charge(routine[0]))

    reach = (weapon.range or 0) if weapon.ranged else 0
    if reach:
        longest = reach * (5 if weapon.missile == "thrown" else 10)
        if gap + REACH > longest:
            raise Impossible(
                "distance",
                f"{gap + REACH} feet is beyond the {weapon.name or 'weapon'}'s longest range, "
                f"{longest} feet. Start closer.",
            )
    conditions = (False, True) if rules.wear and target.armor else (False,)
    strikes = tuple(
        tuple(
            tuple(map(Engagement(side, fighter, target, rules, increments, damaged).strike, swings))
            for damaged in conditions
        )
        for increments in range((gap + REACH) // reach + 1 if reach else 1)
    )
    deflections, bought_with = _deflections(fighter, routine, rules)
    return Combatant(
        hp=fighter.hp,
        dead_at=0 if fighter.lifeless else None if fighter.regeneration else DEAD_AT,
        strikes=strikes,
        attacks=len(routine),
        deflections=deflections,
        bought_with=bought_with,
        caught_flat_footed=rules.flat_footed,
        healing=fighter.regeneration + fighter.fast_healing,
        rends=fighter.rend is not None,
        move=_move(fighter) if gap and not reach else 0,
        range=reach if gap + REACH >= reach else 0,
        magazine=weapon.magazine if reach else 0,
        hardness=fighter.hardness if rules.wear and armor else None,
        points=armor.points if armor else 0,
    )


def _move(fighter: Fighter) -> int:
    speed = fighter.speed
    if fighter.armor and fighter.armor.kind in ("medium", "heavy"):
        speed = ceil(speed * 2 / 15) * 5  # 30 becomes 20, 20 becomes 15, 40 becomes 30
    return speed if "single action" in fighter.traits else 2 * speed


def _deflections(
    fighter: Fighter, routine: list[Swing], rules: Rules
) -> tuple[tuple[Deflection, ...], tuple[int, ...]]:
    shield = fighter.shield
    if not shield or rules.shield_model != "deflect":
        return (), ()
    magic = fighter.magic(shield)
    parts = {
        "Str": modifier(fighter.strength),
        "size": SIZES[fighter.size],
        "bonus": fighter.attack_bonus,
        "shield": shield.bonus + magic,
        "masterwork": int(shield.masterwork or magic > 0),
        "Shield Focus": int("shield focus" in fighter.feats),
        "tower shield": tower_penalty(fighter),
    }
    main_hand = [place for place, swing in enumerate(routine) if swing.main_hand]
    if rules.deflection_costs == "lowest":
        main_hand.reverse()
    bought_with = tuple(main_hand[: fighter.extra_deflections])
    any_attack = rules.deflect_against == "all"
    return tuple(
        Deflection(summed({"BAB": fighter.bab - lag} | parts), any_attack, rules.deflect_natural_20)
        for lag in (0, *(routine[place].lag for place in bought_with))
    ), bought_with
