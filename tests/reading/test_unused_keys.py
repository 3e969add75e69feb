"""A key that changes no fight is warned of, and no other is."""

import warnings

import pytest
from helpers import duel

import sim

ARCHER = {"hp": 9, "weapon": "light crossbow"}
WOLF = {"hp": 9, "ac": 13, "attacks": "bite +3 melee (1d6+1)", "fortitude": 5}
BOOK = {"attack": {"damage": "1"}, "keys": {"fighter": {"luck": 0}}}


def warned(scenario):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        sim.run(scenario, duels=1, jobs=1)
    said = (str(one.message) for one in caught)
    return [one.split(": ")[1] for one in said if "has no effect" in one]


@pytest.mark.parametrize(
    ("keys", "more", "idle"),
    [
        ({"extra_attacks": 1}, {}, "fighters.A.extra_attacks"),
        ({"ki": 3}, {}, "fighters.A.ki"),
        ({"rage": 2, "armor": "plate"}, {}, "fighters.A.rage"),
        ({"weapon": "mace", "off_hand": "dagger"}, {}, "fighters.A.off_hand"),
        ({"weapon": {"damage": "1d6", "material": "silver"}}, {}, "fighters.A.weapon.material"),
        ({"weapon": "x"}, {"weapons": {"x": {"damage": 3, "heavy": True}}}, "weapons.x.heavy"),
        ({}, {"rules": {"smite_on": "criticals"}}, "variants.only.smite_on"),
        ({}, {"rules": {"fighters": {"A": {"ki": 1}}}}, "variants.only.fighters.A.ki"),
        ({}, {"sweep": {"a.wis": [8, 18]}}, 'sweep."a.wis"'),
        ({"ki": 3}, {"sweep": {"a.hp": {"from": 1, "to": 45}}}, "fighters.A.ki"),
    ],
)
def test_an_idle_key_is_named(keys, more, idle):
    assert warned(duel(ARCHER | keys, "orc", system="5e", **more)) == [idle]


@pytest.mark.parametrize(
    ("keys", "more"),
    [
        ({"dex": 11, "critical_on": 20}, {"rules": {"armor_model": "ac"}}),
        ({"extra_attacks": 1}, {"sweep": {"a.weapon": ["light crossbow", "longbow"]}}),
        ({"resistances": "cold"}, {"sweep": {"b.weapon": ["club", {"damage": 3, "type": "cold"}]}}),
        ({"extends": "fighter 5"}, {}),
        ({"weapon": {"name": "pike", "damage": 3, "type": "piercing", "price": 5}}, {}),
    ],
)
def test_a_key_that_is_read_anywhere_is_not(keys, more):
    assert warned(duel(ARCHER | keys, "orc", system="5e", **more)) == []


def test_a_stat_block_may_print_what_no_rule_reads():
    assert warned(duel(WOLF, {"extends": WOLF})) == []
    assert warned(duel(WOLF | {"extra_deflections": 1}, "orc")) == ["fighters.A.extra_deflections"]


def test_a_key_of_the_users_own_book():
    assert warned(duel({"hp": 2, "luck": 3}, {"hp": 2}, system=BOOK)) == ["fighters.A.luck"]
