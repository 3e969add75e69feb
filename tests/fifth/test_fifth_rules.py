"""Each rule and class feature of 5e against arithmetic."""

from itertools import product

import pytest
from helpers import book_line, damage, duel, exact, mean
from pytest import approx

import sim
from sim.rules import check_contract

SWORD = {"hp": 20, "str": 16, "weapon": "longsword"}  # +5, 1d8+3
DUMMY = {"hp": 500, "ac": 15, "attacks": []}
PLATE = {"hp": 500, "armor": "plate", "attacks": []}
PROTECTION = {"armor_model": "protection"}
PAIR = {"weapon": "shortsword", "off_hand": "dagger"}
D8 = range(1, 9)


def per_attack(a, b=DUMMY, rules=None):
    return mean(damage(a, b, rules, "5e"))


def per_turn(a, b=DUMMY, rules=None):
    return mean(damage(a, b, rules, "5e", per="turn"))


def line(name, a, b=DUMMY, rules=None, **supposed):
    return book_line(duel(a, b, rules, "5e")._plan(True).cells[0], 0, name, **supposed)


def armor_class(keys, rules=None):
    return line("defense", SWORD, keys, rules)


def usual(dice, flat, hits=0.55, crits=0.05):
    return hits * (dice + flat) + crits * dice


def wins_within(rounds, a, b, rules=None, **matchup):
    return exact(a, b, rules, "5e", {"first": "a"} | matchup, max_rounds=rounds).win_a


def fixed(amount, kind="slashing", **more):
    """One who deals this much with no roll: nobody makes the save."""
    blast = {"damage": amount, "type": kind, "save": "str", "save_dc": 99}
    return {"hp": 500, "weapon": blast, **more}


# Published figures


@pytest.mark.parametrize(("dice", "published"), [("2d6", 8.33), ("1d12", 7.33), ("1d10", 6.30)])
def test_great_weapon_fighting(dice, published):
    weapon = {"damage": dice, "handling": "two-handed"}
    keys = {"hp": 1, "weapon": weapon, "style": "great weapon fighting"}
    assert round(mean(line("blow", keys, critical=False)), 2) == published


@pytest.mark.parametrize(
    ("keys", "chance"),
    [
        ({"advantage": True}, 0.51),
        ({"disadvantage": True}, 0.09),
        ({"advantage": True, "disadvantage": True}, 0.3),
    ],
)
def test_a_d20_reaches_15(keys, chance):
    faces = line("natural", SWORD | keys)
    assert sum(p for face, p in faces.items() if face >= 15) == approx(chance)


@pytest.mark.parametrize(("ac", "plain", "powered"), [(10, 9.75, 10), (8, 11.25, 12.5)])
def test_minus_five_plus_ten(ac, plain, powered):
    flat, foe = {"hp": 1, "weapon": {"damage": 15}}, DUMMY | {"ac": ac}
    assert per_attack(flat, foe) == approx(plain)
    assert per_attack(flat | {"power_attack": True}, foe) == approx(powered)


@pytest.mark.parametrize(("ac", "best"), [(10, 10), (15, 6)])
def test_the_best_power_attack(ac, best):
    flat = {"hp": 1, "weapon": {"damage": 15, "handling": "ranged"}}
    for keys in ({"power_attack": "best"}, {"feats": "sharpshooter"}):
        assert per_attack(flat | keys, DUMMY | {"ac": ac}) == approx(best)


# An attack


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, usual(4.5, 3)),
        ({"attack_bonus": 50}, usual(4.5, 3, 0.95)),
        ({"attack_bonus": -50}, usual(4.5, 3, 0.05)),
        ({"critical_on": 19, "attack_bonus": -50}, usual(4.5, 3, 0.1, 0.1)),
        ({"weapon": "+2 longsword"}, usual(4.5, 5, 0.65)),
        ({"grip": "two-handed"}, usual(5.5, 3)),
        ({"weapon": "rapier", "dex": 18}, usual(4.5, 4, 0.6)),
        ({"weapon": "longbow", "style": "archery"}, usual(4.5, 0, 0.5)),
        ({"weapon": {"extends": "javelin", "handling": "ranged"}}, usual(3.5, 3)),
        ({"style": "dueling"}, usual(4.5, 5)),
        ({"style": "dueling", "grip": "two-handed"}, usual(5.5, 3)),
        ({"weapon": {"extends": "longsword", "extra_damage": "2d6+1 fire"}}, usual(11.5, 4)),
        ({"weapon": "unarmed strike", "str": 4}, 0),
        ({"weapon": "greatsword", "brutal_critical": 2}, usual(7, 3) + 0.05 * 7),
        ({"hunters_mark": "1d6"}, usual(8, 3)),
        ({"traits": "reckless"}, usual(4.5, 3, 1 - 0.45**2, 1 - 0.95**2)),
        ({"rage": 2}, usual(4.5, 5)),
        ({"rage": 2, "weapon": "rapier", "dex": 18}, usual(4.5, 4, 0.6)),
        ({"spell_slots": [1, 2]}, usual(4.5 * 4, 3)),
        ({"spell_slots": [5], "traits": "improved divine smite"}, usual(4.5 * 7, 3)),
    ],
)
def test_an_attack(keys, expected):
    assert per_attack(SWORD | keys) == approx(expected)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"extra_attacks": 2}, 3 * usual(4.5, 3)),
        ({"extra_attacks": 2, "weapon": "light crossbow"}, usual(4.5, 0, 0.4)),
        (PAIR, usual(3.5, 3) + usual(2.5, 0)),
        (PAIR | {"style": "two-weapon fighting"}, usual(3.5, 3) + usual(2.5, 3)),
        ({"extra_attacks": 1, "spell_slots": [1]}, 2 * usual(4.5, 3) + 1.45 * usual(9, 0)),
        ({"weapon": "club", "martial_arts": "1d6"}, 2 * usual(3.5, 3)),
        ({"weapon": "club", "martial_arts": "1d6", "ki": 1}, 3 * usual(3.5, 3)),
        ({"martial_arts": "1d6", "ki": 1}, usual(4.5, 3) + 2 * usual(0, 4)),
    ],
)
def test_a_turn(keys, expected):
    assert per_turn(SWORD | keys) == approx(expected)


@pytest.mark.parametrize(
    ("keys", "foe", "rules", "expected"),
    [
        ({}, {}, {"critical_damage": "maximum plus roll"}, usual(4.5, 3) + 0.05 * 3.5),
        ({"sneak_attack": "1d6"}, {}, {"sneak_attack_is": "always earned"}, usual(8, 3)),
        ({"spell_slots": [1]}, {}, {"smite_on": "criticals"}, usual(4.5, 3) + 0.05 * 18),
        ({"spell_slots": [1]}, {"traits": "undead"}, {}, usual(4.5 * 4, 3)),
        ({"advantage": True}, {"traits": "elusive"}, {}, usual(4.5, 3)),
        (
            {},
            {"traits": "reckless", "attacks": "club +2 (1d4 bludgeoning)"},
            {},
            usual(4.5, 3, 1 - 0.45**2, 1 - 0.95**2),
        ),
        ({"weapon": "longbow"}, {}, {"close_shots_hindered": True}, usual(4.5, 0, 0.16, 0.0025)),
    ],
)
def test_rules_and_foes(keys, foe, rules, expected):
    assert per_attack(SWORD | keys, DUMMY | foe, rules) == approx(expected)


# Armor


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"dex": 18}, 14),
        ({"dex": 18, "armor": "studded leather"}, 16),
        ({"dex": 18, "armor": "half plate"}, 17),
        ({"dex": 6, "armor": "half plate"}, 13),
        ({"dex": 6, "armor": "plate", "shield": "shield"}, 20),
        ({"armor": "+1 plate", "style": "defense"}, 20),
        ({"style": "defense"}, 10),
        ({"armor": "leather", "natural_armor": 3}, 13),
        ({"con": 16, "unarmored_defense": "con", "shield": "shield"}, 15),
        ({"wis": 16, "unarmored_defense": "wis", "shield": "shield"}, 12),
        ({"ac": 15}, 15),
        ({"ac": 16, "armor": {"extends": "plate", "bonus": 6}}, 16),
        ({"ac": 9, "dex": 14}, 9),
        ({"ac": 21, "armor": "plate", "style": "defense"}, 21),
    ],
)
def test_armor_class(keys, expected):
    assert armor_class(SWORD | keys) == expected


def test_printed_figures_move_with_what_changes_later():
    assert armor_class({"extends": "veteran", "armor": "none"}) == 11
    assert armor_class({"extends": "owlbear", "dex": 16}) == 15
    assert armor_class("knight", {"armor": {"plate": {"bonus": 6}}}) == 16
    strong = {"extends": "ogre", "str": 21}  # +6, 2d8+4 with 19
    assert per_attack(strong) == approx(usual(9, 5, 0.65))
    rules = {"weapons": {"greatclub": {"damage": "1d10"}}}
    assert per_attack("ogre", rules=rules) == approx(usual(11, 4, 0.6))


def through(harm, hits):
    """The mean of harm(blow) for SWORD."""
    plain = sum(harm(a + 3) for a in D8) / 8
    return (hits - 0.05) * plain + 0.05 * sum(harm(a + b + 3) for a, b in product(D8, D8)) / 64


HALVES = {"resistances": "slashing"}
UNIVERSAL = PROTECTION | {"penetration": "universal"}


@pytest.mark.parametrize(
    ("rules", "foe", "hits", "harm"),
    [
        (PROTECTION, {}, 0.8, lambda blow: max(blow - 8, 0)),
        (PROTECTION, {"shield": "shield"}, 0.7, lambda blow: max(blow - 8, 0)),
        ({"armor_model": "hybrid"}, {"armor": "splint"}, 0.6, lambda blow: blow - 3),
        (PROTECTION | {"min_damage": 1}, {}, 0.8, lambda blow: max(blow - 8, 1)),
        (UNIVERSAL, {}, 0.8, lambda blow: max(blow - 6, 0)),
        ({"penetration": "universal"}, {}, 0.5, lambda blow: blow),
        (UNIVERSAL | {"spillover": True}, {"armor": "leather"}, 0.8, lambda blow: blow + 1),
        (PROTECTION, HALVES, 0.8, lambda blow: max(blow - 8, 0) // 2),
        (PROTECTION | {"armor_comes": "last"}, HALVES, 0.8, lambda blow: max(blow // 2 - 8, 0)),
        ({}, {"feats": "heavy armor master"}, 0.4, lambda blow: blow - 3),
        ({}, {"rage": 2, "armor": "half plate"}, 0.55, lambda blow: blow // 2),
        ({}, {"traits": "uncanny dodge"}, 0.4, lambda blow: blow // 2),
        ({}, {"vulnerabilities": "slashing"}, 0.4, lambda blow: 2 * blow),
        ({"min_damage": 1}, {"immunities": "nonmagical"}, 0.4, lambda blow: 0),
    ],
)
def test_what_gets_through(rules, foe, hits, harm):
    assert per_attack(SWORD, PLATE | foe, rules) == approx(through(harm, hits))


def test_a_critical_may_skip_armor():
    rules = PROTECTION | {"critical_ignores_armor": True}
    assert per_attack(SWORD, PLATE, rules) == approx(0.75 * (1 + 2 + 3) / 8 + 0.05 * 12)


def test_armor_stops_only_the_weapon_and_each_type_is_resisted_by_itself():
    weapon = {"damage": 9, "extra_damage": ["3 fire", "3 fire", "5 cold", "5 acid"]}
    foe = PLATE | {"resistances": "fire", "immunities": "cold", "vulnerabilities": "acid"}
    assert set(damage({"hp": 1, "weapon": weapon}, foe, PROTECTION, "5e")) == {0, 1 + 3 + 0 + 10}


@pytest.mark.parametrize(
    ("stops", "spell", "burning_fist"), [("weapons", 9, 1), ("attacks", 1, 1), ("physical", 9, 9)]
)
def test_what_armor_stops(stops, spell, burning_fist):
    for category, expected in (("spell", spell), ("natural", burning_fist)):
        keys = {"hp": 1, "weapon": {"damage": 9, "type": "fire", "category": category}}
        assert max(damage(keys, PLATE, PROTECTION | {"armor_stops": stops}, "5e")) == expected


@pytest.mark.parametrize(
    ("keys", "gets_past"),
    [
        ({}, False),
        ({"weapon": "adamantine longsword"}, False),
        ({"weapon": "silvered longsword"}, True),
        ({"weapon_magic": 1}, True),
        ({"traits": "magic weapons"}, True),
    ],
)
def test_a_werewolf_is_hurt_by_silver_and_magic(keys, gets_past):
    assert (per_attack(SWORD | keys, "werewolf, wolf form") > 0) == gets_past


def test_uncanny_dodge_halves_one_hit_a_round():
    twice = {"hp": 1, "weapon": {"damage": 10}, "extra_attacks": 1}
    assert set(damage(twice, DUMMY | {"traits": "uncanny dodge"}, {}, "5e", per="turn")) == {
        0,
        5,
        15,
    }


def test_uncanny_dodge_is_not_spent_on_a_hit_that_deals_nothing():
    grab, bite = ({"name": "limb", "bonus": 5, "damage": amount} for amount in (0, 10))
    beast, rogue = {"hp": 1, "attacks": [grab, bite]}, DUMMY | {"traits": "uncanny dodge"}
    assert set(damage(beast, rogue, {}, "5e", per="turn")) == {0, 5}


# Saving throws


@pytest.mark.parametrize(
    ("foe", "spell", "expected"),
    [
        ({}, {}, 0.5 * 21 + 0.5 * 10),
        ({}, {"half": False}, 0.5 * 21),
        ({"dex": 14, "good_saves": "dex"}, {}, 0.3 * 21 + 0.7 * 10),
        ({"dex": 14, "saves": {"dex": 5}, "save_bonus": 1}, {}, 0.2 * 21 + 0.8 * 10),
        ({"traits": "evasion"}, {}, 0.5 * 10),
        ({"traits": "danger sense"}, {}, 0.25 * 21 + 0.75 * 10),
        ({"traits": "magic resistance"}, {"category": "spell"}, 0.25 * 21 + 0.75 * 10),
        ({"resistances": "fire"}, {}, 0.5 * 10 + 0.5 * 5),
    ],
)
def test_a_save_for_half(foe, spell, expected):
    blast = {"damage": 21, "type": "fire", "save": "dex", "save_dc": 11} | spell
    assert per_attack({"hp": 1, "weapon": blast}, PLATE | foe, PROTECTION) == approx(expected)


def test_poison_is_saved_against_and_not_doubled():
    # +5, 1d8+3, and 2d8 poison or half at DC 11. Halving 2d8 loses a quarter point to rounding.
    assert per_attack("giant spider") == approx(usual(4.5, 3) + 0.55 * (9 + 4.25) / 2)


# From turn to turn


def test_a_breath_is_used_first_and_recharges_on_its_die():
    breath = {"damage": 10, "save": "dex", "save_dc": 99, "recharge": 5, "targets": 3}
    dragon, foe = fixed(1, area=breath), DUMMY | {"hp": 20}
    assert wins_within(2, dragon, foe) == approx(1 / 3)
    assert wins_within(3, dragon, foe) == approx(1 - (2 / 3) ** 2)
    assert per_turn(fixed(11, area=breath)) == 11


def test_action_surge_doubles_the_first_turn_only():
    surging = fixed(10, action_surges=1)
    assert [wins_within(2, surging, DUMMY | {"hp": hp}) for hp in (30, 31)] == [1, 0]


def test_action_surge_stays_spent_from_one_bout_to_the_next():
    matchup = {"first": "a", "bouts": 2}
    scenario = duel(fixed(10, action_surges=1), DUMMY | {"hp": 20}, {}, "5e", matchup)
    assert sim.run(scenario, duels=10).summary.rounds_mean.iloc[0] == 1 + 2


def test_ki_runs_out():
    monk = {"hp": 1, "weapon": "unarmed strike", "martial_arts": 1, "ki": 1, "attack_bonus": 50}
    assert wins_within(2, monk, DUMMY | {"hp": 5}) == approx(0.95**5)


def test_second_wind_comes_once():
    foe = DUMMY | {"hp": 20, "second_wind": 11}
    assert [wins_within(rounds, fixed(10), foe) for rounds in (2, 3)] == [0, 1]


def test_rage_begins_with_the_first_turn():
    foe = DUMMY | {"hp": 16, "rage": 2}
    assert [wins_within(rounds, fixed(10), foe) for rounds in (2, 3)] == [0, 1]
    assert wins_within(1, fixed(16), foe) == 1


def test_fire_stops_regeneration():
    troll = DUMMY | {"hp": 20, "regeneration": 10, "regeneration_stopped_by": "acid, fire"}
    assert (wins_within(5, fixed(10), troll), wins_within(2, fixed(10, "fire"), troll)) == (0, 1)


def test_undead_fortitude():
    zombie = DUMMY | {"hp": 8, "con": 16, "traits": "undead fortitude"}
    assert wins_within(1, fixed(10), zombie) == approx(11 / 20)  # d20 + 3 misses 15
    assert wins_within(1, fixed(10, "radiant"), zombie) == 1


def test_colossus_slayer_needs_a_wounded_foe():
    keys = {"hp": 1, "weapon": {"damage": 1}, "attack_bonus": 50, "traits": "colossus slayer"}
    assert wins_within(1, keys, DUMMY | {"hp": 2}) == 0
    assert wins_within(2, keys, DUMMY | {"hp": 3}) == approx(0.95**2)


def test_damage_left_over_kills_when_it_reaches_the_maximum():
    kills = [exact(fixed(n), DUMMY | {"hp": 10}, {}, "5e").dead_b for n in (19, 20)]
    assert kills == approx([0, 1])


@pytest.mark.parametrize(
    ("keys", "expected"),
    [({}, 12.5), ({"feats": "alert"}, 17.5), ({"traits": "feral instinct"}, 15.825)],
)
def test_initiative(keys, expected):
    assert mean(line("initiative", SWORD | {"dex": 14} | keys)) == approx(expected)


# Groups


def dealt_in_a_round(members, rules=None, foes=1, front=None, fights=4000):
    """The mean damage of the last of these fighters."""
    fighters = {f"m{at}": keys for at, keys in enumerate(members)}
    side = {"members": list(fighters)} | ({"front": front} if front else {})
    scenario = sim.Scenario(
        system="5e",
        max_rounds=1,
        variants={"only": rules or {}},
        fighters=fighters | {"dummy": DUMMY},
        groups={"us": side, "them": {"members": {"dummy": foes}}},
        matchups=[{"a": "us", "b": "them", "first": "a"}],
    )
    table = sim.run(scenario, duels=fights, jobs=1).members
    return table[table.side == "a"].iloc[-1].damage_dealt


TEN = {"hp": 1, "weapon": {"damage": 10}}  # hits 40%
SPEAR = {"hp": 1, "weapon": {"damage": 10, "reach": True}}
ARCHER = {"hp": 1, "attacks": "club +2 (30 bludgeoning) or bow +2 ranged (10 piercing)"}


@pytest.mark.parametrize(
    ("last", "how", "expected"),
    [
        (TEN, {}, 4),
        (TEN | {"pack_tactics": True}, {}, 6.4),
        (TEN | {"martial_advantage": 5}, {}, 6),
        (TEN, {"rules": {"flanking": True}}, 6.4),
        (TEN, {"rules": {"flanking": True}, "foes": 2}, 4),
        (TEN, {"front": 1}, 0),
        (SPEAR, {"front": 1}, 4),
        (ARCHER, {"front": 1}, 4),
        (fixed(11, area=fixed(10)["weapon"] | {"targets": 3, "uses": 1}), {"foes": 5}, 30),
    ],
)
def test_beside_an_ally(last, how, expected):
    assert dealt_in_a_round([DUMMY, last], **how) == approx(expected, abs=0.4)


def test_a_fallen_ally_is_healed_from_zero():
    healer = DUMMY | {"heal": {"amount": 3, "uses": 1, "below": 0.5}}
    scenario = sim.Scenario(
        system="5e",
        max_rounds=1,
        fighters={"victim": DUMMY | {"hp": 10}, "healer": healer, "brute": fixed(18)},
        groups={"us": {"members": ["victim", "healer"], "front": 1}},
        matchups=[{"a": "us", "b": "brute", "first": "b"}],
    )
    results = sim.run(scenario, duels=10, jobs=1)
    assert results.members.hp_left.iloc[0] == 3
    assert "victim is back on their feet" in results.narrate()


def test_pack_tactics_needs_an_ally():
    assert per_attack(TEN | {"pack_tactics": True}) == approx(4)


# Classes


@pytest.mark.parametrize(
    ("name", "hp", "ac", "turn"),
    [
        ("fighter 1", 12, 18, usual(4.5, 5)),
        ("fighter 5", 44, 20, 2 * usual(4.5, 7, 0.7, 0.1)),
        ("fighter 20", 224, 21, 4 * usual(4.5, 10, 0.95, 0.15)),
        ("barbarian 1", 14, 14, usual(6.5, 5)),
        ("barbarian 20", 285, 19, 2 * (usual(6.5, 14, 0.9975, 0.0975) + 0.0975 * 19.5)),
        ("rogue 5", 38, 16, usual(4.5, 5, 0.7)),
        ("paladin 2", 20, 18, usual(13.5, 5)),
        ("ranger 5", 44, 16, 2 * usual(8, 5, 0.8)),
        ("monk 2", 17, 15, usual(4.5, 3) + 2 * usual(2.5, 3)),
        ("cleric 1", 10, 18, 0.55 * 14 + 0.05 * 14),
        ("wizard 5", 32, 15, 0.7 * 28 + 0.3 * 13.75),
    ],
)
def test_a_class(name, hp, ac, turn):
    assert duel(name, DUMMY, {}, "5e")._plan(True).cells[0].fighters[0].hp == hp
    assert (armor_class(name), per_turn(name)) == (ac, approx(turn))


@pytest.mark.parametrize(("a", "b"), [("paladin 3", "zombie"), ("rogue 5", "hell hound")])
def test_real_dice_agree_with_the_tables(a, b):
    check_contract(duel(a, b, {"armor_model": "hybrid"}, "5e"), duels=200)
