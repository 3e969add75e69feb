"""Groups, in fights so certain that they can be followed by hand. Every blow deals 1."""

import re

import pytest

import sim
from sim.rules import check_contract

SURE, NEVER = 500, -500
PLAIN = {"vitality": 50, "weapon": {"damage": "1"}, "attack_bonus": SURE, "defense_bonus": NEVER}


def fight(hero, foe, foes=3, rounds=1, hit="usual", b=None, **rules):
    lines = {"attack": {"multiplier": "1", "hit": hit}}
    scenario = sim.Scenario(
        system="d100",
        variants={"only": {"spare_parry_attacks": False} | lines | rules},
        fighters={"hero": PLAIN | hero, "foe": PLAIN | foe, "ace": PLAIN | {"senses": 40}},
        matchups=[{"a": "hero", "b": b or f"{foes} foe"}],
        max_rounds=rounds,
    )
    return sim.run(scenario, duels=400, jobs=1)


def dealt(results):
    return results.members.groupby("fighter").damage_dealt.sum().to_dict()


def attackers(results):
    rounds = re.split(r"Round \d+", results.narrate())[1:]
    return [re.findall(r"(?m)^\s*(hero|foe|ace)(?: \d)? attacks", told) for told in rounds]


pytestmark = pytest.mark.filterwarnings("ignore::sim.SimWarning")


@pytest.mark.parametrize(
    ("keys", "through"),
    [
        ({}, 3),
        ({"shield": True}, 2),
        ({"shield": True, "dodge_skill": 5}, 2),
        ({"shield": True, "tactic": "cautious"}, 1),
        ({"shield": True, "tactic": "cautious", "senses": 40}, 2),
        ({"tactic": "all_out"}, 4),
    ],
)
def test_defenses_are_for_the_round_whoever_attacks(keys, through):
    hero = {"defense_bonus": SURE, "senses": 10, "seize": False} | keys
    assert dealt(fight(hero, {"seize": False}, foes=4, rounds=2))["foe"] == 2 * through


@pytest.mark.parametrize(
    ("senses", "reading", "attacks"),
    [(10, True, 2), (30, True, 1), (50, True, 1), (10, False, 1), (30, "both", 2), (10, "both", 2)],
)
def test_a_spare_parry_waits_for_the_last_foe(senses, reading, attacks):
    only_hero = "vitality == 9"
    hero = {"senses": senses, "vitality": 9}
    results = fight(hero, {}, b="ace, 2 foe", hit=only_hero, spare_parry_attacks=reading)
    assert dealt(results)["hero"] == attackers(results)[0].count("hero") == attacks


@pytest.mark.parametrize(
    ("keys", "lasts", "wins"),
    [
        ({}, "until_seized", 1),
        ({}, "round", 0),
        ({"seize": False}, "until_seized", 0),
        ({"senses": 40}, "round", 1),
        ({"senses": 40, "yields": True}, "until_seized", 0),
    ],
)
def test_who_is_first_two_rounds_after_seizing(keys, lasts, wins):
    """The hero drops one foe in round 1. Nobody else hits until round 3, when all do."""
    hero, hit = {"senses": 10, "vitality": 1} | keys, "round == 3 or (round == 1 and senses != 25)"
    results = fight(hero, {"vitality": 1}, foes=2, rounds=3, hit=hit, seizing_lasts=lasts)
    assert results.summary.win_a[0] == wins
    assert (attackers(results)[2][0] == "hero") == wins


def test_a_seizer_passes_those_who_missed_and_the_rest_keep_their_order():
    results = fight({"senses": 30}, {}, b="ace, foe", rounds=2, hit="senses == 25")
    assert attackers(results) == [["ace", "hero", "foe"], ["foe", "ace", "hero"]]


def test_one_who_was_hit_does_not_seize():
    assert attackers(fight({"senses": 10}, {}, foes=2, rounds=2))[1] == ["foe", "foe", "hero"]


def test_both_fall_only_when_their_d10s_tie():
    """Each blow fells, and all have the same senses."""
    scenario = sim.Scenario(
        system="d100",
        variants={"only": {"spare_parry_attacks": False, "attack": {"multiplier": "1"}}},
        fighters={"one": PLAIN | {"vitality": 1}},
        matchups=[{"a": "one", "b": "one"}, {"a": "one", "b": "2 one"}],
    )
    results = sim.run(scenario, duels=20_000, jobs=1)
    duel, group = results.summary.itertuples()
    assert (duel.win_a, duel.draw) == pytest.approx((0.45, 0.1), abs=0.012)
    # Against two, A always falls, and strikes first or at once unless a foe's d10 is higher.
    assert group.win_b == 1
    strikes = sum(n * n for n in range(1, 11)) / 1000
    assert results.members.damage_dealt[0] == pytest.approx(strikes, abs=0.012)


@pytest.mark.parametrize("rules", [{}, {"spare_parry_attacks": "both", "seizing_lasts": "round"}])
def test_a_melee_keeps_the_contract(rules):
    matchups = [{"a": "witcher, archer", "b": "2 soldier, duelist", "surprised": "b"}]
    check_contract(
        sim.Scenario(system="d100", variants={"only": rules}, matchups=matchups), duels=60
    )
