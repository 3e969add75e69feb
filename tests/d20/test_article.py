"""The article's worked examples. Each blow deals a fixed amount, so the armor's part is plain."""

import pytest
from helpers import damage, exact

PROTECTION = {"armor_model": "protection"}
LISTED = PROTECTION | {"penetration": "listed"}
UNIVERSAL = PROTECTION | {"penetration": "universal"}
TARGET = {"hp": 50, "weapon": "club"}


def blow(rules, target, **weapon):
    """What a hit of 10 deals."""
    attacker = {"hp": 9, "weapon": {"damage": 10, "critical": "x1", "type": "piercing", **weapon}}
    return max(damage(attacker, TARGET | target, rules))


def penetration(weapon, rules=UNIVERSAL):
    """How much more its hardest ordinary hit deals for having penetration."""
    attacker = {"hp": 9, "weapon": weapon, "damage_bonus": 30}
    target = TARGET | {"natural_armor": 20, "traits": ["construct"]}
    return max(damage(attacker, target, rules)) - max(damage(attacker, target, PROTECTION))


def test_breastplate_and_amulet_give_protection_6():
    assert blow(PROTECTION, {"armor": "breastplate", "natural_armor": 1}) == 10 - 6


@pytest.mark.parametrize(("pierces", "left"), [(1, 3), (2, 2), (3, 1), (4, 0)])
def test_penetration_1_to_4_against_protection_4(pierces, left):
    assert blow(LISTED, {"armor": "chain shirt"}, penetration=pierces) == 10 - left


def test_penetration_5_adds_nothing():
    assert blow(LISTED, {"armor": "chain shirt"}, penetration=5) == 10


def test_with_spillover_the_fifth_point_is_damage():
    assert blow(LISTED | {"spillover": True}, {"armor": "chain shirt"}, penetration=5) == 11


@pytest.mark.parametrize("formula", ["highest", "mean", "handling", "multiplier"])
def test_greatsword_3_and_greataxe_4(formula):
    rules = UNIVERSAL | {"universal_formula": formula}
    assert (penetration("greatsword", rules), penetration("greataxe", rules)) == (3, 4)


def test_a_plus_3_weapon_penetrates_3_more():
    assert penetration("+3 greatsword") == 3 + 3
    assert penetration("+3 heavy pick", LISTED) == 6 + 3


def test_magic_gives_an_unlisted_weapon_none_unless_assumed():
    assert penetration("+3 longsword", LISTED) == 0
    assert penetration("+3 longsword", LISTED | {"magic_penetrates": True}) == 3


def test_the_crossbow_and_the_skeleton():
    # Penetration 4, halved by bare bones, just cancels natural armor 2. A bolt of 8 is then halved
    # to 4, which damage reduction 5 stops; and the undead take no criticals.
    scout = {"hp": 8, "weapon": "light crossbow"}
    assert damage(scout, "skeleton", LISTED) == {0: pytest.approx(1)}
    assert max(damage(scout, {"extends": "skeleton", "dr": "none"}, LISTED)) == 4
    assert max(damage(scout, {"extends": "skeleton", "dr": 0, "natural_armor": 3}, LISTED)) == 3


def test_whips_never_penetrate_unless_assumed():
    attacker, target = (
        {"hp": 9, "weapon": "whip"},
        TARGET | {"natural_armor": 2, "traits": "undead"},
    )
    assert max(damage(attacker, target, UNIVERSAL)) == 3 - 2
    assert max(damage(attacker, target, UNIVERSAL | {"whips_penetrate": True})) == 3 - 1


@pytest.mark.parametrize("save", [{}, {"reflex": 4}])
def test_the_cap_on_dexterity_reaches_reflex_saves(save):
    mage = {"hp": 1, "weapon": "club", "area": {"damage": 20, "save_dc": 15}}
    knight = {"hp": 99, "dex": 18, "weapon": "club", "armor": "full plate"} | save
    # At +1, a d20 makes 15 on 14 or more.
    assert damage(mage, knight, {"dex_cap": "all"}) == pytest.approx({10: 0.35, 20: 0.65})


def test_uncanny_dodge_keeps_the_deflection():
    sure = {"hp": 1, "weapon": {"damage": 5}, "attack_bonus": 20}
    bearer = {"hp": 1, "bab": 20, "weapon": "club", "shield": "light steel shield"}
    rules, first = {"shield_model": "deflect"}, {"first": "a"}
    wins = [
        exact(sure, bearer | more, rules, matchup=first, max_rounds=1).win_a
        for more in ({}, {"traits": "uncanny dodge"})
    ]
    # A face of n from 2 up gets past d20 + 21 in n - 1 cases of 20.
    assert wins == pytest.approx([0.95, 190 / 400])


@pytest.mark.parametrize(("armor", "ac"), [("none", 16), ("leather", 16), ("breastplate", 17)])
def test_mage_armor_does_not_add_to_worn_armor(armor, ac):
    jab = {"hp": 1, "weapon": {"damage": 1}}
    chances = damage(jab, {"extends": "wizard 1", "armor": armor})
    assert chances[0] == pytest.approx((ac - 1) / 20)
