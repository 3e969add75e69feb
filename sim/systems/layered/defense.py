"""Evasion and Block. A target defends with the higher of the two."""

from __future__ import annotations

from sim.engine.game import Words
from sim.systems.layered.attack import Defense
from sim.systems.layered.fighter import Fighter
from sim.systems.layered.narration import listed
from sim.systems.layered.options import Rules
from sim.systems.layered.stack import pieces_with, stack_type

BASE = 8
Parts = dict[str, int]


def evasion(fighter: Fighter, rules: Rules) -> Parts:
    kind = stack_type(fighter.armor)
    return {
        "Dex": fighter.dex,
        "half Rea": fighter.rea // 2,
        f"{kind or 'no'} armor": rules.type_modifiers(kind)[0],
        "Rigid": rules.rigid_evasion * pieces_with(fighter.armor, "rigid"),
        "bonus": fighter.defense_bonus,
    }


def block(fighter: Fighter, rules: Rules) -> Parts:
    kind = stack_type(fighter.armor)
    return {
        "Str": fighter.strength,
        "half Rea": fighter.rea // 2,
        f"{kind or 'no'} armor": rules.type_modifiers(kind)[1],
        "Deflecting armor": sum(piece.deflecting for piece in fighter.armor),
        "shield" if fighter.shield else "off-hand weapon": _passive(fighter, rules),
        "bonus": fighter.defense_bonus,
    }


def _passive(fighter: Fighter, rules: Rules) -> int:
    if fighter.shield:
        return fighter.shield.deflecting if rules.shield_passive is None else rules.shield_passive
    return rules.auxiliary_passive if fighter.off_hand else 0


def defense(fighter: Fighter, rules: Rules, on_guard: bool) -> Defense:
    """A fighter is `on_guard` from the end of their first turn."""
    ways = {"Evasion": evasion(fighter, rules), "Block": block(fighter, rules)}
    if on_guard and fighter.tactic == "hide" and fighter.shield:
        ways["Block"] |= {"guard": fighter.guard, "cover": fighter.shield.cover}
    elif on_guard:
        ways["Evasion"]["guard"] = ways["Block"]["guard"] = fighter.guard
    totals = {way: BASE + sum(parts.values()) for way, parts in ways.items()}
    higher, lower = sorted(totals, key=lambda way: -totals[way])
    parts = ", ".join(filter(None, (str(BASE), listed(ways[higher]))))
    why = f"{higher} {totals[higher]} ({parts}); {lower} is {totals[lower]}"
    return Defense(totals[higher], Words(why))
