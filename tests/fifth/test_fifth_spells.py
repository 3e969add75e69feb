"""The spells against the System Reference Document 5.1, and their shapes against arithmetic."""

import csv
import re
import tomllib
from pathlib import Path

import pytest
from fifth_table import (
    DUMMY,
    EDGE,
    FLAW,
    TEN,
    about,
    caster,
    dealt,
    fight,
    member,
    slot,
    sure,
    wins,
)
from pytest import approx

import sim
from sim import systems
from sim.dice import Dice

BOOK = tomllib.loads(systems.book_text("5e"))
PRINTED = list(csv.DictReader((Path(__file__).parent / "spells.csv").read_text().splitlines()))
NO_SAVE = {"magic missile", "sleep", "wall of force", "power word stun", "power word kill"}


def lines(name):
    own = BOOK["actions"]["heal spell" if name == "heal" else name]
    return (lines(own["extends"]) if "extends" in own else {}) | own


def mean_of(*formulas, **names):
    """Of held dice, like dice(8d6) or dice(repeat(tier, d8))."""
    total = 0
    for formula in formulas:
        inner = formula.removeprefix("dice(")[:-1]
        times, die = (
            found.groups() if (found := re.match(r"repeat\((.*), (.*)\)", inner)) else ("1", inner)
        )
        total += eval(times, names) * Dice.parse(die).mean
    return total


def test_the_figures_of_every_spell():
    assert {row["spell"] for row in PRINTED} == set(BOOK["keys"]["fighter"]["spells"]["choices"])
    for row in PRINTED:
        if (name := row["spell"]) == "shield":
            continue
        spell, level = lines(name), int(row["level"])
        assert (spell["level"], spell["concentration"]) == (level, row["concentration"] == "1"), (
            name
        )
        if row["save"] and name not in NO_SAVE:
            assert spell["save"] == f"'{row['save']}'", name
        dice = [spell[line] for line in ("harm", "second_harm", "cure") if line in spell]
        if dice:
            assert mean_of(*dice, tier=1, slot=level) == Dice.parse(row["dice"]).mean, name
        elif row["dice"]:  # they are in a line of its own, or of its condition
            assert name in OWN_DICE
        if dice and row["higher"] and name not in ("eldritch blast", "flame blade"):
            higher = mean_of(*dice, spell["higher"], tier=2, slot=level + 1)
            assert higher == Dice.parse(row["higher"]).mean, name


OWN_DICE = {
    *("black tentacles", "branding smite", "divine favor", "false life", "fire shield"),
    *("phantasmal killer", "sleep"),
}


def test_every_spell_is_cast_in_some_fight():
    names = [row["spell"] for row in PRINTED]
    knight = sure(5, hp=300, armor="plate", casting={"slots": [0, 0, 5], "dc": 11})
    foes = [knight | {"spells": ["lightning bolt"]}] * 2 + [sure(5, hp=hp) for hp in (90, 5)]
    allies = [TEN | {"hp": 8, "death_saves": True}] * 2
    # One caster knows a few at a time, and has one use of each.
    for some in (names[at::7] for at in range(7)):
        casters = [DUMMY | {"hp": 30, "casting": {"dc": 11, "innate": {name: 1}}} for name in some]
        table = fight([*allies, *casters], foes, rounds=6, first="b", fights=120).actions
        used = {name.removesuffix(" spell") for name in table[table.uses > 0]["name"]}
        assert set(some) - used <= {"shield"}


def test_a_spell_that_can_never_beat_the_routine_is_dropped():
    matchups = [{"a": "2 commoner", "b": ["djinni", "druid"]}]
    table = sim.run(sim.Scenario(system="5e", matchups=matchups), duels=16, jobs=1).actions
    assert set(table.fighter[table["name"] == "thunderwave"]) == {"druid"}


def half(count, faces):
    """The mean of a roll after a save for half that fails half the time."""
    roll = count * (faces + 1) / 2
    return (roll + roll / 2 - 0.25) / 2


@pytest.mark.parametrize(
    ("keys", "foe", "rounds", "expected"),
    [
        (caster("fire bolt", level=5), {}, 1, 0.55 * 11),
        (caster("eldritch blast", level=11, cha=10), {}, 1, 3 * 0.55 * 5.5),
        (caster("sacred flame"), {}, 1, 4.5 / 2),
        (caster("fire bolt"), {"immunities": "fire"}, 1, 0),
        (caster("inflict wounds", slots=slot(2)), {}, 2, 0.55 * 22),
        (caster("scorching ray", slots=slot(3)), {}, 1, 4 * 0.55 * 7),
        (caster("magic missile", slots=[1, 1]), {}, 3, 10.5 + 14),
        (caster("fireball", slots=slot(3)), {}, 2, half(8, 6)),
        (caster("fireball", slots=slot(5)), {}, 1, half(10, 6)),
        (caster("fireball", slots=slot(3)), {"traits": "evasion"}, 1, 13.75 / 2),
        (caster("fireball", slots=slot(2)), {}, 1, 0),
        (caster("flame strike", slots=slot(5)), {"immunities": "fire"}, 1, half(4, 6)),
        (caster("moonbeam", slots=slot(2)), {}, 3, 3 * half(2, 10)),
        # Casting takes the action, so the cantrip comes only beside the later bonus actions.
        (caster("flaming sphere", "sacred flame", slots=slot(2)), {}, 2, 2 * half(2, 6) + 4.5 / 2),
        (DUMMY | {"casting": {"innate": {"heat metal": 1}}}, {"armor": "plate"}, 3, 3 * 9),
        (caster("spirit guardians", slots=slot(3)), {}, 2, 2 * half(3, 8)),
        (caster("spiritual weapon", "sacred flame", slots=slot(2)), {}, 2, 2 * (0.55 + 0.5) * 4.5),
        (caster("acid arrow", slots=slot(2)), {}, 1, 0.55 * 10 + 0.5 * 5 + 0.5 * 4.75),
        (DUMMY | {"casting": {"innate": {"magic missile": 2}}}, {}, 3, 21),
    ],
)
def test_damage(keys, foe, rounds, expected):
    assert dealt(keys, DUMMY | foe, rounds) == approx(expected)


def test_the_highest_slot_first():
    keys = caster("magic missile", slots=[1, 0, 1])
    assert dealt(keys, rules={"slots_used": "highest"}) == approx(17.5)


@pytest.mark.parametrize(("crowding", "caught"), [(1, 4), (0.5, 2)])
def test_an_area_catches_its_share(crowding, caught):
    wizard, rules = caster("fireball", slots=slot(3)), {"crowding": crowding}
    found = member("a0", "damage_dealt", [wizard], [DUMMY] * 6, rules=rules)
    assert found == about(caught * half(8, 6), 21)


ARMED = {"attacks": [{"name": "club", "bonus": 2, "damage": 10}]}


@pytest.mark.parametrize(
    ("spell", "level", "rounds", "expected"),
    [
        ("hunter's mark", 1, 1, 5 + 0.55 * 3.5),
        ("divine favor", 1, 1, 5 + 0.55 * 2.5),
        ("branding smite", 2, 2, 10 + 1.5 * 0.55 * 7),
        ("haste", 3, 2, 3 * 5 - 5),  # the casting takes the first action
        ("greater invisibility", 4, 2, 10 * EDGE),
        ("faerie fire", 1, 2, 10 * (EDGE + 0.5) / 2),
    ],
)
def test_a_spell_that_helps_a_weapon(spell, level, rounds, expected):
    assert dealt(caster(spell, slots=slot(level), **ARMED), DUMMY, rounds) == approx(expected)


@pytest.mark.parametrize(
    ("spell", "level", "rounds", "expected"),
    [
        ("shield", 1, 1, 2.5),
        ("shield of faith", 1, 1, 4),
        ("blur", 2, 1, 10 * FLAW),
        ("mirror image", 2, 1, 5 * 0.25),
        ("stoneskin", 4, 1, 2.5),
        ("barkskin", 2, 1, 3.5),
        ("bane", 1, 1, (5 + 3.75) / 2),
        ("hold person", 2, 2, 5 * (0.5 + 0.75)),
        ("power word stun", 8, 2, 5 * 0.5),
        ("entangle", 1, 1, 2.5),
    ],
)
def test_a_spell_that_hinders_a_foe(spell, level, rounds, expected):
    keys = caster(spell, slots=slot(level))
    assert dealt(TEN | {"hp": 140}, keys, rounds, first="b") == approx(expected)


def test_concentration_ends_on_a_failed_save():
    # 10 damage breaks it on a 9 or less.
    keys = caster("moonbeam", slots=slot(2))
    assert dealt(keys, sure(10), 2) == approx(1.55 * half(2, 10))
    assert dealt(keys, sure(30), 2) == approx(1.3 * half(2, 10))


def test_a_caster_concentrates_on_one_spell():
    keys = caster("divine favor", "hunter's mark", slots=[2], **ARMED)
    assert dealt(keys, DUMMY, 2) == approx(2 * (5 + 0.55 * 3.5))


@pytest.mark.parametrize(("level", "cast"), [(3, 0), (5, 0.7)])
def test_counterspell(level, cast):
    wizard, foe = caster("fireball", slots=slot(level)), caster("counterspell", slots=slot(3))
    assert dealt(wizard, foe) == approx(cast * half(level + 5, 6))


def test_a_power_word_kills_only_the_weak_enough():
    lich = caster("power word kill", slots=slot(9))
    assert [wins(lich, DUMMY | {"hp": hp}) for hp in (100, 101)] == [1, 0]


def test_sleep_takes_the_weakest_first():
    # 5d8 is at least 5, and reaches 5 + 15 in 71.6% of rolls.
    foes = [sure(10, hp=15), sure(1, hp=5)]
    taken = member("a0", "damage_taken", [caster("sleep", slots=[1])], foes)
    assert taken == about(10 * (1 - 0.716), 4.6)


def test_bless_helps_attacks():
    found = member("a1", "damage_dealt", [caster("bless", slots=[1]), TEN], [DUMMY])
    assert found == about(6.25, 5)


@pytest.mark.parametrize(
    ("spell", "level", "keys", "expected"),
    [
        ("healing word", 1, {"cha": 16}, 5.5),
        ("cure wounds", 2, {}, 9),
        ("cure wounds", 2, {"traits": "disciple of life"}, 13),
        ("cure wounds", 2, {"traits": "supreme healing"}, 16),
        ("heal", 6, {}, 40),
    ],
)
def test_healing_raises_the_fallen(spell, level, keys, expected):
    hero, healer = DUMMY | {"hp": 40, "death_saves": True}, caster(spell, slots=slot(level), **keys)
    left = member("a1", "healing", [hero, healer], [sure(45)], first="b")
    # On a 20 the hero is up first, and a spell is then spent only if it gives back a fifth.
    assert left == about(0.95 * expected + 0.05 * 39 * (spell == "heal"), 9)


def test_priorities_are_the_whole_list():
    keys = caster("fireball", "fire bolt", slots=slot(3), priorities=["sacred flame"])
    assert dealt(keys) == approx(4.5 / 2)


def test_a_mass_cure_is_rolled_once_for_all_the_hurt():
    hurt, breath = DUMMY | {"hp": 60}, sure(30)["weapon"] | {"targets": 3}
    party = [hurt, hurt, caster("mass cure wounds", slots=slot(5))]
    assert member(
        "a2", "healing", party, [DUMMY | {"weapon": breath, "attacks": "none"}], first="b"
    ) == about(27, 8)
