"""The classes against the System Reference Document 5.1, and their features against arithmetic."""

import csv
from pathlib import Path

import pytest
from fifth_table import (
    DUMMY,
    EDGE,
    FLAW,
    TEN,
    about,
    blast,
    caster,
    dealt,
    fight,
    member,
    sure,
    wins,
)
from helpers import damage, mean
from pytest import approx

import sim
from sim.systems.games.fifth.classes import CLASSES, standard_build

LEVELS = list(csv.DictReader((Path(__file__).parent / "levels.csv").read_text().splitlines()))
FIST = {"hp": 500, "weapon": "unarmed strike", "martial_arts": 10, "ac": 13}
HERO = DUMMY | {"hp": 40, "death_saves": True}


def test_the_tables_of_the_twelve_classes():
    assert len(LEVELS) == 20 * len(CLASSES) == 240
    for row in LEVELS:
        keys = standard_build(row["class"], int(row["level"]))
        assert "".join(map(str, keys["casting"]["slots"])).rstrip("0") == row["slots"], row
        for name, figure in (one.split("=") for one in row["figures"].split()):
            assert float(keys.get(name, 0)) == float(figure), row


def test_every_class_fights_early_and_late():
    names = [f"{name} {level}" for name in CLASSES for level in (3, 20)]
    scenario = sim.Scenario(system="5e", matchups=[{"a": names, "b": "2 kobold"}])
    assert (sim.run(scenario, duels=50, jobs=1).summary.win_a > 0.5).all()


def levelled(level, **keys):
    """A character of that level with nothing but these keys."""
    bare = {"class": "rogue", "level": level, "traits": [], "sneak_attack": 0, "armor": "none"}
    scores = {"dex": 10, "con": 10, "proficiency": 2, "weapon_magic": 0, "good_saves": []}
    return bare | scores | {"hp": 500, "weapon": TEN["weapon"], "ac": 13} | keys


def stunning(**more):
    """One who stuns for good at the start, unless a Wisdom save against DC 11 is made."""
    effect = {"name": "gaze", "when": "aura", "uses": 1, "save": "wis", "dc": 11}
    return DUMMY | {"effects": [effect | {"conditions": "stunned"} | more]}


def raging(trait):
    return TEN | {"rage": 2, "traits": trait}


@pytest.mark.parametrize(
    ("keys", "foe", "rounds", "expected"),
    [
        (raging("frenzy"), DUMMY, 2, 3 * 6),
        (raging("retaliation"), blast("int") | {"ac": 13}, 1, 6),
        (raging("retaliation"), TEN, 1, 6 + 6 / 2),
        (raging("mindless rage"), stunning(conditions="frightened"), 2, 12),
        (TEN | {"divine_strike": "1d8", "extra_attacks": 1}, DUMMY, 1, 10 + 1.5 * 0.55 * 4.5),
        (TEN | {"traits": "foe slayer", "wis": 14, "extra_attacks": 1}, DUMMY, 1, 10 + 0.75 * 2),
        (TEN | {"traits": "stroke of luck"}, DUMMY, 2, 10 + 7.5),
        (TEN | {"traits": "thief's reflexes"}, DUMMY, 2, 15),
        (TEN | {"traits": "hurl through hell"}, DUMMY, 1, 5 + 55 / 2),
        (TEN | {"channels": 1, "cha": 14, "priorities": ["sacred weapon"]}, DUMMY, 2, 6),
        (FIST | {"ki": 1}, DUMMY, 2, 5 * 5),
        (FIST | {"ki": 1, "traits": "open hand technique"}, DUMMY, 1, 15 + 0.5 * 0.45 * 2.5),
        (
            FIST | {"ki": 1, "traits": "stunning strike"},
            DUMMY,
            1,
            5 + 0.5 * (5 + 0.45 * 2.5) + 0.5 * 10,
        ),
        (FIST | {"ki": 4, "traits": "empty body"}, DUMMY, 2, 20 * EDGE),
        (
            caster("fire bolt", traits="elemental affinity", cha=16),
            DUMMY,
            1,
            0.55 * 5.5 + 0.65 * 3 + 0.15 * 5.5,
        ),
        (caster("magic missile", slots=[1], traits="empowered evocation", int=16), DUMMY, 1, 13.5),
        (caster("sacred flame", traits="potent cantrip"), DUMMY, 1, (4.5 + 2) / 2),
        (
            caster("eldritch blast", level=5, traits="agonizing blast", cha=12),
            DUMMY,
            1,
            2 * (0.6 * 5.5 + 0.55),
        ),
        (
            sure(10, traits="quickened spell", sorcery_points=3)
            | {"weapon": sure(10)["weapon"] | {"category": "spell"}},
            DUMMY,
            2,
            30,
        ),
    ],
)
def test_a_feature_that_deals_damage(keys, foe, rounds, expected):
    assert dealt(keys, foe, rounds) == approx(expected)


@pytest.mark.parametrize(
    ("keys", "acts"),
    [
        ({}, 0.5),
        ({"indomitable": 1}, 0.75),
        ({"traits": "diamond soul", "ki": 1}, 0.75),
        ({"traits": "dark one's own luck"}, 0.5 + 0.5 * 0.55),
        ({"traits": "aura of protection", "cha": 14}, 0.6),
    ],
)
def test_a_feature_that_helps_a_save(keys, acts):
    assert dealt(sure(10) | keys, stunning(), first="b") == approx(10 * acts)


def test_a_feature_that_turns_an_attack():
    archer = {"hp": 500, "weapon": {"damage": 20, "handling": "ranged"}}
    assert dealt(archer, levelled(3, traits="deflect missiles")) == approx((20 - 8.5) / 2)
    patient = TEN | {"ki": 1, "priorities": ["patient defense"]}
    assert dealt(TEN, patient, first="b") == approx(10 * FLAW)


def test_relentless_rage():
    barbarian = DUMMY | {"hp": 10, "rage": 2, "traits": "relentless rage"}
    assert wins(sure(10, "fire"), barbarian, 2, first="b") == approx(1 - 0.55 * 0.3)


@pytest.mark.parametrize(
    ("keys", "rounds"),
    [
        (levelled(1), 4),
        (levelled(1, traits="survivor"), 6),  # 40, 30, 25, 20, 15, 10, 0
        (levelled(6, traits="wholeness of body"), 6),  # 18 more at 10
    ],
)
def test_a_feature_that_heals_its_owner(keys, rounds):
    assert [wins(sure(10), keys | {"hp": 40}, n) for n in (rounds - 1, rounds)] == [0, 1]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (levelled(3, traits="lay on hands"), 15),
        (levelled(9, traits="lay on hands"), 20),
        (levelled(3, traits="preserve life", channels=1), 15),
    ],
)
def test_a_feature_that_raises_the_fallen(keys, expected):
    healed = member("a1", "healing", [HERO, keys], [sure(45)], first="b")
    assert healed == about(0.95 * expected, 4.5)  # on a 20 the hero is up first


def test_an_aura_covers_the_first_allies():
    paladin = DUMMY | {"traits": "aura of protection", "cha": 20}
    table = fight([paladin, *[DUMMY] * 3], [blast("wis", targets=4)]).members
    assert list(table.damage_taken[:4]) == about([5, 5, 5, 10], 10)


def test_an_aura_of_courage():
    paladin = TEN | {"traits": "aura of protection, aura of courage"}
    assert dealt(paladin, stunning(conditions="frightened"), first="b") == approx(5)


def test_a_bards_die():
    bard = DUMMY | {"inspiration": 2}  # it turns a 9 or a 10
    assert member("a1", "damage_dealt", [bard, TEN], [DUMMY]) == about(6, 5)
    bard |= {
        "inspiration": 5,
        "cha": 14,
        "traits": "cutting words",
        "priorities": ["cutting words"],
    }
    hurt = member("b1", "damage_dealt", [HERO, bard], [sure(20), TEN], first="b")
    assert hurt == about(2.5, 4.4)


def test_turn_undead():
    cleric = caster(traits="turn undead", channels=1)
    zombies = [sure(10, creature_type="undead", challenge=0.25, hp=5)] * 4
    assert member("a0", "damage_taken", [cleric], zombies) == about(20, 10)
    table = fight([cleric | {"destroys_undead": 0.5}], zombies).members
    assert table.down[1:].sum() == about(2, 1)


def test_a_volley():
    ranger = {"hp": 1, "weapon": {"damage": 10, "handling": "ranged"}, "traits": "volley"}
    assert member("a0", "damage_dealt", [ranger], [DUMMY] * 5) == about(15, 9)


def test_a_dark_blessing():
    warlock = levelled(4, traits="dark one's blessing", weapon=sure(10)["weapon"], hp=20)
    assert member("a0", "hp_left", [warlock], [DUMMY | {"hp": 1}, sure(10)], fights=10) == 14


# A day: the foe comes again after the rest.

MISSILE = {"spells": ["magic missile"], "casting": {"slots": [1]}, "weapon": sure(1)["weapon"]}


def uses(action, keys, rest, foe=DUMMY | {"hp": 6}):
    table = fight([keys], [foe], rounds=100, rests=[rest], fights=20).actions
    return table[table["name"] == action].uses.sum()


@pytest.mark.parametrize(
    ("action", "keys", "short", "long"),
    [
        ("magic missile", levelled(1, **MISSILE), 1, 2),
        ("magic missile", levelled(1, traits="pact magic", **MISSILE), 2, 2),
        ("magic missile", levelled(1, traits="arcane recovery", **MISSILE), 2, 2),
        ("action surge", sure(1, action_surges=1), 2, 2),
        ("rage", sure(1, rage=2, rages=1), 1, 2),
        ("flurry of blows", FIST | {"martial_arts": 1, "ki": 1}, 2, 2),
    ],
)
def test_what_a_rest_gives_back(action, keys, short, long):
    assert [uses(action, keys, rest) for rest in ("short", "long")] == [short, long]


@pytest.mark.parametrize(("rest", "left"), [("short", 60 - 20 + 2 * 4 - 20), ("long", 40)])
def test_hit_points_after_a_rest(rest, left):
    hero = levelled(2, hp=60, hit_die=4, weapon=sure(1)["weapon"])
    found = member("a0", "hp_left", [hero], [sure(20, hp=1)], 9, first="b", rests=[rest], fights=10)
    assert found == left


PARTY = "fighter {0}, cleric {0}, rogue {0}, wizard {0}"


@pytest.mark.parametrize(
    ("level", "foe", "least", "most"),
    [
        (5, "lich", 0, 0.1),
        (5, "adult red dragon", 0, 0.1),
        (1, "archmage", 0, 0.1),
        (7, "young black dragon", 0.95, 1),
    ],
)
def test_what_any_table_expects(level, foe, least, most):
    scenario = sim.Scenario(system="5e", matchups=[{"a": PARTY.format(level), "b": foe}])
    assert least <= sim.run(scenario, duels=500, jobs=1).summary.win_a.iloc[0] <= most


@pytest.mark.parametrize(
    "keys",
    [
        FIST | {"ki": 4, "traits": "empty body"},
        TEN | {"spells": "blur", "casting": {"slots": [0, 1]}},
    ],
)
def test_the_damage_table_is_of_no_opening_move(keys):
    assert mean(damage(keys, DUMMY, {}, "5e", per="turn")) >= 5
