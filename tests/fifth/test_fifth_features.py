"""What each feature of 5e asks for before it works, against arithmetic."""

import pytest
from helpers import damage, duel, exact, mean
from pytest import approx

import sim

SWORD = {"hp": 20, "str": 16, "weapon": "longsword"}  # +5, 1d8+3
DUMMY = {"hp": 500, "ac": 15, "attacks": []}
BLAST = {"damage": "1d10", "type": "force", "category": "spell", "handling": "ranged"}
JAVELIN = {"extends": "javelin", "handling": "ranged"}
EDGE = 1 - 0.45**2, 1 - 0.95**2  # hits and critical hits, at +5 with advantage


def turn(a, b=DUMMY, rules=None):
    return mean(damage(a, b, rules, "5e", per="turn"))


def usual(dice, flat, hits=0.55, crits=0.05):
    return hits * (dice + flat) + crits * dice


def armor_class(keys):
    """From how often +2 hits it."""
    return 23 - round(20 * turn({"hp": 1, "weapon": {"damage": 1, "type": "force"}}, keys))


def wins_within(rounds, a, b, rules=None):
    return exact(a, b, rules, "5e", {"first": "a"}, max_rounds=rounds).win_a


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"rage": 2, "armor": "plate"}, usual(4.5, 3)),
        ({"rage": 2, "armor": "half plate"}, usual(4.5, 5)),
        ({"traits": "reckless", "weapon": "rapier", "dex": 18}, usual(4.5, 4, 0.6)),
        (
            {"weapon": "greataxe", "style": "great weapon fighting", "brutal_critical": 3},
            usual(22 / 3, 3) + 0.05 * 3 * 22 / 3,
        ),
        ({"off_hand": "dagger"}, usual(4.5, 3)),
        ({"weapon": "dagger", "off_hand": "longsword"}, usual(2.5, 3)),
        ({"off_hand": "longsword", "feats": "dual wielder"}, usual(4.5, 3) + usual(4.5, 0)),
        ({"weapon": "dart", "style": "archery"}, usual(2.5, 3, 0.65)),
        ({"weapon": JAVELIN, "style": "archery"}, usual(3.5, 3)),
        ({"weapon": JAVELIN, "style": "dueling"}, usual(3.5, 5)),
        ({"weapon": "rapier", "sneak_attack": "2d6"}, usual(4.5, 3)),
        ({"weapon": "rapier", "sneak_attack": "2d6", "advantage": True}, usual(11.5, 3, *EDGE)),
        ({"weapon": JAVELIN, "sneak_attack": "2d6", "advantage": True}, usual(3.5, 3, *EDGE)),
        (
            {"weapon": "rapier", "sneak_attack": "2d6", "advantage": True, "extra_attacks": 1},
            2 * usual(4.5, 3, *EDGE) + (2 - EDGE[0]) * usual(7, 0, *EDGE),
        ),
        (
            {"weapon": "club", "martial_arts": "1d4", "sneak_attack": "2d6", "advantage": True},
            2 * usual(2.5, 3, *EDGE),
        ),
        ({"weapon": BLAST, "extra_attacks": 1, "hunters_mark": "1d6"}, 2 * usual(9, 0, 0.4)),
    ],
)
def test_a_turn(keys, expected):
    assert turn(SWORD | keys) == approx(expected)


def test_a_rangers_extra_attack_and_mark_are_for_weapons():
    assert turn({"extends": "ranger 5", "weapon": BLAST}) == approx(usual(5.5, 0, 0.65))


def test_a_creatures_sneak_attack_takes_any_weapon():
    thug = {"hp": 1, "attacks": "mace +5 (1d6+3 bludgeoning)", "sneak_attack": "2d6"}
    assert turn(thug | {"advantage": True}) == approx(usual(10.5, 3, *EDGE))


def test_rage_halves_nothing_in_heavy_armor():
    ten = {"hp": 1, "weapon": {"damage": 10}}
    assert turn(ten, SWORD | {"rage": 2, "armor": "plate"}) == approx(0.25 * 10)


def test_rage_helps_strength_saves():
    shove = {"damage": 8, "type": "force", "save": "str", "save_dc": 11, "half": False}
    assert turn({"hp": 1, "weapon": shove}, DUMMY | {"rage": 2}) == approx(0.25 * 8)


def test_a_reckless_archer_is_no_easier_to_hit():
    archer = {"hp": 20, "ac": 15, "weapon": "longbow", "traits": "reckless"}
    assert turn(SWORD, archer) == approx(usual(4.5, 3))


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"extends": "wizard 1", "spells": []}, 15),
        ({"extends": "wizard 1", "spells": [], "armor": "plate"}, 18),
        ({"extends": "wizard 1", "spells": [], "armor": "leather"}, 13),
        ({"extends": "wizard 1", "spells": [], "shield": "shield"}, 17),
        ({"extends": "barbarian 1", "natural_armor": 3}, 15),
        ({"extends": "barbarian 1", "mage_armor": True}, 15),
        ({"extends": "owlbear", "mage_armor": True}, 14),
        (SWORD | {"off_hand": "longsword", "feats": "dual wielder"}, 11),
    ],
)
def test_only_one_kind_of_armor_counts(keys, expected):
    assert armor_class(keys) == expected


PALADIN = {"hp": 1, "weapon": {"damage": 10}, "attack_bonus": 50, "spell_slots": [1]}
SAVING = {"smite_on": "criticals"}


def test_only_a_smite_gets_past_undead_fortitude():
    zombie = DUMMY | {"hp": 8, "con": 16, "traits": "undead fortitude"}
    assert wins_within(1, PALADIN, zombie, SAVING) == approx(0.05 + 0.9 * 11 / 20)
    assert wins_within(1, PALADIN, zombie) == approx(0.95)


def test_only_a_smite_stops_regeneration():
    # Only 10 and a smite of 4d8 drops it, unless radiant damage has stopped its healing.
    vampire = DUMMY | {"hp": 11, "regeneration": 10, "regeneration_stopped_by": "radiant"}
    assert wins_within(2, PALADIN, vampire, SAVING) == approx(1 - 0.95**2)


def test_ki_makes_fists_magical_and_not_the_staff():
    monk = {
        "extends": "monk 6",
        "weapon_magic": 0,
        "traits": "ki-empowered strikes",
    }  # +7, and two strikes of 1d6+4
    assert turn(monk, DUMMY | {"immunities": "nonmagical"}) == approx(2 * usual(3.5, 4, 0.65))


def test_an_aura_follows_charisma():
    gaze = {"damage": 20, "save": "int", "save_dc": 16, "half": False}
    assert turn({"hp": 1, "weapon": gaze}, {"extends": "paladin 6", "cha": 20}) == approx(10)


@pytest.mark.parametrize(
    ("name", "hp"), [("fighter 14", 10 + 13 * 6 + 14 * 5), ("rogue 10", 8 + 9 * 5 + 10 * 3)]
)
def test_the_extra_ability_increases(name, hp):
    def sure(amount):
        return {"hp": 1, "weapon": {"damage": amount, "save": "str", "save_dc": 99}}

    assert [wins_within(1, sure(amount), name) for amount in (hp - 1, hp)] == [0, 1]


def test_remarkable_athlete_adds_to_initiative():
    fighter = {"extends": "fighter 7", "hp": 1, "weapon": BLAST | {"save": "str", "save_dc": 99}}
    slow = {"hp": 1, "weapon": fighter["weapon"]}
    # With +2, a d20 beats another in 229 pairs of 400, and ties it in 18.
    assert exact(fighter, slow, {}, "5e").win_a == approx((229 + 9) / 400)


@pytest.mark.parametrize(("system", "armor"), [("5e", "plate"), ("d20", "full plate")])
def test_changes_beside_a_stat_block_act_as_on_a_catalogue_creature(system, armor):
    def figures(keys):
        return exact(keys, "orc", {}, system, max_rounds=3)[["win_a", "damage_per_round_b"]]

    block = dict(sim.systems.load(system).creatures["orc"])
    for change in ({"armor": armor}, {"str": 24}):
        pasted = figures({"extends": block} | change)
        assert pasted.equals(figures({"extends": "orc"} | change))
        assert not pasted.equals(figures("orc"))


def test_a_mistake_in_a_stat_block_is_placed_there():
    with pytest.raises(sim.SimError, match=r"fighters\.A\.extends\.ac"):
        sim.run(duel({"extends": DUMMY | {"ac": "high"}}, "orc", {}, "5e"))
