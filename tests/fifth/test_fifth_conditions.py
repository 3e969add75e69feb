"""Each condition, and each thing that a creature's effect can do, against arithmetic."""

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
    giving,
    member,
    sure,
    wins,
)
from pytest import approx

import sim
from sim.rules import check_contract

ARCHER = {"hp": 500, "weapon": {"damage": 10, "handling": "ranged"}}
DIE = {"hp": 500, "weapon": {"damage": "1d9"}}  # a mean of 5, and 10 on a critical hit


@pytest.mark.parametrize(
    ("condition", "hits", "is_hit"),
    [
        ("blinded", FLAW, EDGE),
        ("charmed", 0, 0.5),
        ("deafened", 0.5, 0.5),
        ("frightened", FLAW, 0.5),
        ("grappled", 0.5, 0.5),
        ("incapacitated", 0, 0.5),
        ("invisible", EDGE, FLAW),
        ("paralyzed", 0, EDGE),
        ("poisoned", FLAW, 0.5),
        ("prone", 0.5, EDGE),  # it stands up first
        ("restrained", FLAW, EDGE),
        ("slowed", 0.5, 0.6),
        ("stunned", 0, EDGE),
        ("swallowed", FLAW, 0),
        ("unconscious", 0, EDGE),
        ("weakened", FLAW, 0.5),
    ],
)
def test_a_condition_and_attacks(condition, hits, is_hit):
    assert dealt(TEN, giving(condition, DUMMY)) == approx(10 * hits)
    assert dealt(giving(condition, TEN), DUMMY) == approx(10 * is_hit)


@pytest.mark.parametrize(
    ("condition", "attacker", "expected"),
    [
        ("prone", ARCHER, 10 * FLAW),
        ("unconscious", ARCHER, 10 * 0.5),
        ("paralyzed", DIE, 10 * EDGE),
        ("unconscious", DIE, 10 * EDGE),
        ("stunned", DIE, 5 * EDGE + 5 * (1 - 0.95**2)),
        ("stunned", blast("dex"), 20),
        ("paralyzed", blast("str"), 20),
        ("paralyzed", blast("wis"), 10),
        ("restrained", blast("dex"), 15),
        ("slowed", blast("dex"), 12),
        ("weakened", blast("str"), 15),
    ],
)
def test_a_condition_and_what_befalls(condition, attacker, expected):
    assert dealt(giving(condition, attacker)) == approx(expected)


def test_stone_and_the_slain_are_out():
    assert [wins(giving(name, DUMMY), DUMMY) for name in ("petrified", "slain")] == [1, 1]


def test_the_unhealing_do_not_regenerate():
    troll = DUMMY | {"hp": 20, "regeneration": 10}
    assert (wins(sure(10), troll, 2), wins(giving("unhealing", sure(10)), troll, 2)) == (0, 1)


def test_exhaustion():
    assert [dealt(TEN | {"exhaustion": level}) for level in (2, 3)] == approx([5, 10 * FLAW])
    assert [wins(sure(10), DUMMY | {"hp": 20, "exhaustion": level}) for level in (3, 4)] == [0, 1]


def test_surprise_costs_the_first_turn():
    assert dealt(sure(10, surprised=True), rounds=3) == approx(20)
    assert dealt(sure(10, surprised=True, feats="alert"), rounds=3) == approx(30)


def test_temporary_hit_points_go_first():
    foe = DUMMY | {"hp": 10, "temporary_hp": 11}
    assert [wins(sure(10), foe, rounds) for rounds in (2, 3)] == [0, 1]


def test_death_saves():
    # Dead within two rolls: a 1 and then any failure, or another failure and then a 1.
    hero = DUMMY | {"hp": 10, "death_saves": True}
    once = DUMMY | {"area": sure(10)["weapon"] | {"uses": 1}}
    dead = member("a0", "dead", [hero, DUMMY], [once], rounds=2, first="b")
    assert dead == about(0.05 * 0.45 + 0.4 * 0.05, 0.2)


def test_another_die_keeps_advantage():
    # 2d10 reaches 11 in 55 pairs of 100.
    rules = {"attack": {"die": "2d10"}}
    assert dealt(TEN | {"advantage": True}, rules=rules) == approx(10 * (1 - 0.45**2))


# Creatures' effects. A save against DC 11 fails half the time.

SAVE = {"save": "con", "dc": 11}


def biter(*effects, bonus=50, **more):
    """Its bite misses only on a 1, and deals 2."""
    bite = {"name": "bite", "bonus": bonus, "damage": 2, "type": "piercing"}
    own = [{"name": f"effect {at}"} | effect for at, effect in enumerate(effects)]
    return {"hp": 500, "ac": 13, "attacks": [bite], "effects": own} | more


def rider(**keys):
    return {"when": "hit", "attack": "bite"} | keys


def gaze(**keys):
    """It comes once, before the creature's first bite."""
    return {"when": "multiattack", "uses": 1} | keys


@pytest.mark.parametrize(
    ("effect", "victim", "rounds", "turns"),
    [
        (rider(conditions="paralyzed", **SAVE), {}, 1, 1 - 0.95 / 2),
        (rider(conditions="paralyzed", **SAVE), {"condition_immunities": "paralyzed"}, 1, 1),
        (rider(conditions="paralyzed", **SAVE), {"save_advantage": "paralyzed"}, 1, 1 - 0.95 / 4),
        (rider(conditions="paralyzed", spares="humanoid"), {}, 1, 1),
        (rider(conditions="paralyzed", largest="small"), {}, 1, 1),
        (rider(conditions="paralyzed", **SAVE), {"legendary_resistance": 1}, 1, 1),
        (gaze(conditions="stunned", repeats=True, **SAVE), {}, 3, 0.5 + 0.75 + 0.875),
        (gaze(conditions="poisoned, stunned", repeats=True, **SAVE), {}, 2, 0.5 + 0.75),
        (gaze(conditions="stunned", until="turn ends"), {}, 3, 2),
        (gaze(conditions="stunned", until="source's turn ends"), {}, 3, 2),
        (gaze(conditions="stunned", until="source's turn ends", turns=2), {}, 3, 1),
        (gaze(conditions="stunned", if_hurt="ends"), {}, 1, 1 - 0.05**2),
        (gaze(conditions="stunned", magical=True, **SAVE), {"traits": "magic resistance"}, 1, 0.75),
        (gaze(conditions="poisoned", badly="stunned", **SAVE), {}, 1, 0.7),
        (gaze(conditions="poisoned", repeats=True, worsens="paralyzed", **SAVE), {}, 2, 1.75),
        (
            {"when": "aura", "conditions": "stunned", "until": "turn starts", "once": True} | SAVE,
            {},
            2,
            0.5 + 0.75,
        ),
    ],
)
def test_the_turns_that_an_effect_leaves(effect, victim, rounds, turns):
    assert dealt(sure(10) | victim, biter(effect), rounds, first="b") == approx(10 * turns)


FIRE = {"damage": "10 fire"}


@pytest.mark.parametrize(
    ("effects", "more", "rounds", "expected"),
    [
        ([rider(half=True, **FIRE, **SAVE)], {}, 1, 0.95 * 9.5),
        ([rider(when="charge", **FIRE)], {}, 2, 0.95 * 14),
        ([rider(ongoing="10 fire")], {}, 1, 0.95 * 12),
        ([rider(follow_up="bite", **SAVE)], {}, 1, 0.95 * (2 + 0.95)),
        ([{"when": "aura"} | FIRE], {}, 2, 2 * 11.9),
        ([{"recharge": 5} | FIRE], {}, 2, 10 + 10 / 3 + 1.9 * 2 / 3),
        ([{"when": "legendary", "attack": "bite"}], {"legendary_actions": 1}, 2, 4 * 1.9),
        ([{"when": "legendary", "cost": 2} | FIRE], {"legendary_actions": 1}, 1, 1.9),
    ],
)
def test_the_damage_of_an_effect(effects, more, rounds, expected):
    assert dealt(biter(*effects, **more), DUMMY, rounds) == approx(expected)


def test_a_legendary_attack_has_its_rider():
    effects = rider(**FIRE), {"when": "legendary", "attack": "bite"}
    assert dealt(biter(*effects, legendary_actions=1)) == approx(2 * 0.95 * 12)


def test_legendary_actions_run_out():
    dragon = biter({"when": "legendary"} | FIRE, legendary_actions=3)
    assert member("b0", "damage_dealt", [DUMMY] * 5, [dragon]) == about(31.9, 0.5)


def test_a_swallow_needs_a_grapple():
    swallow = {
        "attack": "bite",
        "needs": "grappled",
        "conditions": "swallowed",
        "ongoing": "10 acid",
    }
    toad = biter(rider(conditions="grappled", escape=13), swallow)
    assert dealt(toad, rounds=2) == approx(2 * 1.9 + 0.95**2 * 10)


def test_a_web_is_escaped_with_an_action():
    web = gaze(conditions="restrained", escape=11)
    assert dealt(sure(10), biter(web), 3, first="b") == approx(10 * (0.5 + 0.75))


def test_a_drain_feeds():
    vampire = biter(rider(drains=True, feeds=True), hp=20)
    assert wins(sure(10, hp=10), vampire, 2) == approx(0.05)


def test_it_hurts_to_touch_and_to_kill():
    assert dealt(biter({"when": "struck"} | FIRE), TEN) == approx(1.9 + 5)
    bomb = biter({"when": "death", "targets": 2} | FIRE, hp=1)
    taken = fight([sure(1), DUMMY, DUMMY], [bomb, DUMMY], fights=50).members.damage_taken[:3]
    assert sum(taken) == approx(20)


def test_parry_turns_one_near_hit_a_round():
    assert dealt(TEN | {"extra_attacks": 1}, DUMMY | {"parry": 2}) == approx(4 + 0.9 * 4 + 0.1 * 5)


def test_a_second_hit_and_a_bonus_action():
    twice = biter(rider(when="second hit", **FIRE), {"when": "bonus action", "damage": "3 cold"})
    twice["attacks"][0]["count"] = 2
    assert dealt(twice) == approx(3 + 2 * 1.9 + 0.95**2 * 10)


def test_a_charge_outside_the_routine_opens_the_fight():
    bull = biter({"when": "charge", "attack": "gore"} | FIRE)
    bull["attacks"].append({"name": "gore", "bonus": 50, "damage": 1, "count": 0})
    assert dealt(bull, rounds=2) == approx(0.95 * 11 + 1.9)


def test_two_breaths_take_turns():
    breath = sure(10)["weapon"] | {"recharge": 1}
    dragon = biter({"with_area": True, "recharge": 1, "damage": "3 cold"}, area=breath)
    assert dealt(dragon, rounds=3) == approx(10 + 3 + 10)


@pytest.mark.parametrize(("casts", "expected"), [("magic missile", 10.5), ("a cantrip", 2.25)])
def test_a_legendary_action_casts(casts, expected):
    casting = {"dc": 11, "spells": ["sacred flame"]}
    sage = biter({"when": "legendary", "casts": casts}, legendary_actions=1, casting=casting)
    assert dealt(sage | {"priorities": ["legendary spell", "attack"]}) == approx(1.9 + expected)


def test_no_attack_is_wasted_on_the_swallowed():
    worm = biter(rider(conditions="swallowed"), bonus=2)
    worm["attacks"][0]["count"] = 3
    assert member("b0", "damage_dealt", [DUMMY] * 3, [worm], first="b") == about(3, 1.8)


@pytest.mark.parametrize(
    "victim",
    [{"good_saves": "con"}, {"save_bonus": 2}, {"traits": "aura of protection", "cha": 14}],
)
def test_a_failure_by_5_counts_the_whole_bonus(victim):
    # At +2 against DC 11, the faces 1 to 4 fail by 5 or more.
    medusa = biter(gaze(conditions="poisoned", badly="stunned", **SAVE))
    assert dealt(sure(10) | victim, medusa, first="b") == approx(10 * 0.8)


def test_a_part_of_a_multiattack_does_not_come_with_a_spell():
    casting = {"dc": 11, "innate": {"magic missile": 1, "mage armor": 1}}
    mummy = biter({"when": "multiattack", "damage": "3 cold"}, casting=casting)
    assert dealt(mummy | {"casting": {"innate": {"mage armor": 1}}}) == approx(3 + 1.9)
    assert dealt(mummy) == approx(10.5)
    assert dealt(mummy, rounds=2) == approx(10.5 + 3 + 1.9)


def test_the_swallowed_reach_only_the_swallower():
    worm = biter(gaze(conditions="swallowed"))
    taken = fight([sure(10)], [DUMMY, worm], first="b", fights=16).members.damage_taken
    assert list(taken[1:]) == [0, 10]
    priest = caster("healing word", slots=[1])
    friend = DUMMY | {"hp": 1, "death_saves": True}
    worm["attacks"][0]["damage"] = 1
    assert member("a0", "healing", [priest, friend], [worm], first="b", fights=16) == 0


def test_no_cantrip_is_quickened_at_one_who_is_immune():
    table = fight(["sorcerer 5"], [DUMMY | {"immunities": "fire"}], fights=16).actions
    assert table[table.name == "quickened spell"].uses.sum() == 0


def test_real_dice_agree_with_the_arrays():
    matchups = [{"a": "cleric 1, fighter 5", "b": "giant toad, ghast"}]
    check_contract(sim.Scenario(system="5e", max_rounds=3, matchups=matchups), duels=20)
