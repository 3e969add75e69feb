"""The keys of a variant and of a matchup."""

from __future__ import annotations

from typing import Literal

from sim.systems.keys import Amount, Bonus, Keys, key

SRD = "System Reference Document"
ARTICLE = "Kominiarczuk"
ARCANA = "Unearthed Arcana"
HOUSE = "common house rule"


class ByType(Keys):
    bludgeoning: Bonus = key(0, "for bludgeoning weapons")
    piercing: Bonus = key(0, "for piercing weapons")
    slashing: Bonus = key(0, "for slashing weapons")


def penetrates(rules: Rules) -> bool:
    return rules.penetration != "none"


def universal(rules: Rules) -> bool:
    return rules.penetration == "universal"


def deflects(rules: Rules) -> bool:
    return rules.shield_model == "deflect"


def wears(rules: Rules) -> bool:
    return rules.wear


PENETRATION = 'penetration = "listed" or "universal"'
UNIVERSAL = 'penetration = "universal"'
DEFLECT = 'shield_model = "deflect"'
WEAR = "wear = true"


class Rules(Keys):
    armor_model: Literal["ac", "protection", "hybrid"] = key(
        "ac",
        "armor makes you harder to hit, is subtracted from damage, or is split between the two",
        source=f"{ARTICLE}; hybrid: {ARCANA}",
    )
    shield_model: Literal["defense", "protection", "deflect"] = key(
        "defense",
        "a shield adds to Defense, counts as armor, or turns blows with an opposed roll",
        source=ARTICLE,
    )
    penetration: Literal["none", "listed", "universal"] = key(
        "none",
        "no weapon ignores any armor, those in the article's table do, or all do",
        source=ARTICLE,
    )
    spillover: bool = key(
        False,
        "penetration left over becomes damage",
        source=ARTICLE,
        when=penetrates,
        needs=PENETRATION,
    )
    defense_roll: bool = key(False, "a d20 replaces the 10 in Defense", source=ARTICLE)
    dex_cap: Literal["defense", "all"] = key(
        "defense",
        "armor's maximum Dexterity limits Defense only, or initiative and attacks too",
        source=ARTICLE,
    )
    wear: bool = key(False, "blows that get through damage the armor", source=ARTICLE)
    keen_penetration: Amount = key(
        0, "penetration added by a keen weapon", source=ARTICLE, when=penetrates, needs=PENETRATION
    )
    flat_footed: bool = key(True, "a fighter is flat-footed until their first turn", source=SRD)

    confirm_criticals: bool = key(
        True, "a threat must hit a second time to be critical", source=SRD
    )
    critical_damage: Literal["rolled", "multiplied", "maximum"] = key(
        "rolled",
        "a critical hit rolls damage once per multiple, multiplies one roll, or deals the most "
        "that those rolls could",
        source=HOUSE,
    )
    critical_ignores_armor: bool = key(False, "a critical hit skips Protection", source=HOUSE)
    massive_damage: bool = key(
        False, "50 damage from one attack kills, unless a Fortitude save makes 15", source=SRD
    )
    min_damage: Amount = key(0, "a hit deals at least this, after everything else", source=HOUSE)
    bab_defense: bool = key(
        False, "base attack bonus adds to Defense, and is kept when flat-footed", source=HOUSE
    )

    universal_formula: Literal["highest", "mean", "handling", "multiplier"] = key(
        "highest",
        "the article's formula is lost, and each of these gives its greatsword 3 and greataxe 4: "
        "a quarter of the highest roll, rounded up; a third of the mean roll, rounded down, plus "
        "1; 1 for light weapons, 3 for two-handed and 2 for the rest; or 3 for all. Each adds the "
        "critical multiplier less 2",
        assumption=True,
        when=universal,
        needs=UNIVERSAL,
    )
    type_penetration: ByType = key(
        ByType(),
        "universal penetration added by damage type; the article's figures are lost",
        assumption=True,
        alternatives=[{"piercing": 1}, {"bludgeoning": 1}],
        when=universal,
        needs=UNIVERSAL,
    )
    whips_penetrate: bool = key(
        False,
        "whips and nets get universal penetration like other weapons",
        assumption=True,
        when=universal,
        needs=UNIVERSAL,
    )
    magic_penetrates: bool = key(
        False,
        "a magic weapon that is not in the article's table still penetrates by its enhancement",
        assumption=True,
        when=lambda rules: rules.penetration == "listed",
        needs='penetration = "listed"',
    )
    spillover_on_critical: Literal["once", "multiplied"] = key(
        "once",
        "whether a critical hit multiplies the surplus",
        assumption=True,
        when=lambda rules: rules.spillover,
        needs="spillover = true",
    )
    defense_roll_confirm: Literal["same", "fresh"] = key(
        "same",
        "a threat is confirmed against the same rolled Defense, or a new one",
        assumption=True,
        when=lambda rules: rules.defense_roll,
        needs="defense_roll = true",
    )
    deflect_against: Literal["hits", "all"] = key(
        "hits",
        "a deflection is spent only on an attack that would hit, or on any attack",
        assumption=True,
        when=deflects,
        needs=DEFLECT,
    )
    deflect_natural_20: bool = key(
        True, "a natural 20 can be deflected", assumption=True, when=deflects, needs=DEFLECT
    )
    deflection_costs: Literal["lowest", "highest"] = key(
        "lowest",
        "which main-hand attack an extra deflection gives up, and takes its bonus from",
        assumption=True,
        when=deflects,
        needs=DEFLECT,
    )
    wear_pool: Literal["excess", "all"] = key(
        "excess",
        "armor is worn by the damage through beyond its hardness less penetration, or by all of "
        "it plus penetration",
        assumption=True,
        when=wears,
        needs=WEAR,
    )
    wear_effect: Literal["halved", "destroyed"] = key(
        "halved",
        "what becomes of damaged armor's bonus; the article names no effect",
        assumption=True,
        when=wears,
        needs=WEAR,
    )


class Matchup(Keys):
    first: Literal["roll", "a", "b"] = key("roll", "who acts first")
    distance: int = key(5, "feet between the fighters at the start", least=0, most=2000)
    bouts: int = key(
        1, "A meets this many fresh copies of B in turn, healed but not repaired", least=1, most=50
    )
    count: int = key(1, "A faces this many copies of B at once", least=1, most=50)
