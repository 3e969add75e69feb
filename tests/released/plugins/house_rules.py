"""House rules written against release 230811a. The frozen figures depend on every line."""

from sim.rules import house_rule


@house_rule("every hit deals this much more", default=0)
def heavier_by(roll, blow, more):
    return blow.dealing(blow.damage + more)


@house_rule("a critical hit deals a d4 more")
def brutal(roll, blow, _):
    return blow.dealing(blow.damage + roll.dice(1, 4)) if blow.critical else blow


@house_rule("blows under this damage are turned aside", default=0)
def glance_under(roll, blow, least):
    return blow.cancelled() if blow.damage < least else blow


@house_rule("once a fight, a d6 roll of this or more halves a wound", default=0)
def shrug_on(roll, blow, needed):
    if blow.damage == 0 or "shrugged" in blow.marks:
        return blow
    if roll.dice(1, 6) >= needed:
        blow = blow.dealing(blow.damage // 2)
    return blow.marking("shrugged")


@house_rule("no blow takes more than half of the target's full hit points")
def capped(roll, blow, _):
    return blow.dealing(min(blow.damage, blow.target.hp // 2))


@house_rule("the stronger fighter deals 1 more")
def overbear(roll, blow, _):
    return blow.dealing(blow.damage + (blow.attacker.strength > blow.target.strength))


@house_rule("a shield is given up to cancel a blow of this damage", default=0)
def break_shield_at(roll, blow, least):
    if blow.target.shield and blow.damage >= least:
        slot = "off_hand" if hasattr(blow.target, "tactic") else "shield"
        return blow.cancelled().changing_target(**{slot: None})
    return blow


@house_rule("a blow of this damage tears the armor off", default=0)
def strip_at(roll, blow, least):
    if blow.target.armor and blow.damage >= least:
        return blow.changing_target(armor=() if isinstance(blow.target.armor, tuple) else None)
    return blow


@house_rule("a wounded fighter attacks at this penalty", default=0)
def shaken_by(roll, blow, penalty):
    return blow.changing_target(attack_bonus=-penalty) if blow.damage else blow


@house_rule("after a first hit, a fighter has this damage bonus", default=0)
def blooded(roll, blow, bonus):
    return blow.changing_attacker(damage_bonus=bonus)


@house_rule("a wound lowers Strength to this", default=0)
def weakened_to(roll, blow, score):
    return blow.changing_target(strength=score) if blow.damage else blow


@house_rule("a blow of 4 or more empties this hand", default="")
def disarm(roll, blow, slot):
    return blow.changing_target(**{slot: None}) if blow.damage >= 4 else blow
