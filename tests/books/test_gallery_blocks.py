"""The gallery's blocks, in d20 and 5e, against arithmetic."""

import pytest
from helpers import duel

import sim

approx = pytest.approx
pytestmark = [
    pytest.mark.parametrize("system", ["d20", "5e"]),
    pytest.mark.filterwarnings("ignore::sim.SimWarning"),
]
# In both games, a swordsman hits his twin on a natural 10 and is 8 harder to hit in plate.
SWORDSMAN = {"hp": 1, "weapon": "longsword"}
PLATE = {"d20": "full plate", "5e": "plate"}
RULES = ["bleeding", "morale", "guarding", "knockdown", "riposte", "sundered-armor"]


def with_rule(example, **lines):
    """Scenario keys: the gallery's rule, over a game whose attack has these lines."""
    keys = sim.Scenario.load(example).to_dict()
    lines = {"bonus": "0", "critical": "false", "damage": "1", **lines}
    rule = list(keys["variants"].values())[1]
    return rule, {"rulebook": keys.get("rulebook", {}) | {"attack": lines}}


def solved(system, example, a, b, rounds, **lines):
    rule, top = with_rule(example, **lines)
    a, b = SWORDSMAN | a, SWORDSMAN | b
    scenario = duel(a, b, rule, system, {"first": "a"}, max_rounds=rounds, **top)
    return sim.run(scenario, exact=True).summary.iloc[0]


def test_a_wound_bleeds_on_each_turn(system):
    lines = {"hit": "max_hp == 1 and round == 1", "critical": "hit"}
    wins = [solved(system, "bleeding", {}, {"hp": 5}, n, **lines).win_a for n in (1, 2)]
    assert wins == approx([1 / 4, 1 - 3 / 16])  # a d4, and then two, must make 4


def test_healing_stops_the_bleeding(system):
    lines = {"hit": "max_hp == 1 and round == 1", "critical": "hit"}
    b = {"hp": 6, "heal": {"amount": 1, "below": 1}}
    assert solved(system, "bleeding", {}, b, 9, **lines).win_a == 0


def test_morale_is_tested_once_at_half(system):
    hit = "max_hp == 1 and round <= 3"
    wins = [solved(system, "morale", {}, {"hp": 4}, n, hit=hit).win_a for n in (1, 2, 5)]
    assert wins == approx([0, 15 / 36, 15 / 36])


def test_the_floored_fight_worse_and_are_easier_to_hit(system):
    floors = 6 / 20 * 9 / 20  # a natural 15, and then a d20 under 10
    # A's second blow, or B's first, ends it. B is up again before A's second turn.
    row = solved(system, "knockdown", {}, {"hp": 2}, 1)
    assert row.win_b == approx(floors * 7 / 20 + (1 - floors) * 11 / 20)
    twice = {"bab": 6} if system == "d20" else {"extra_attacks": 1}
    row = solved(system, "knockdown", twice, {"hp": 2}, 1)
    assert row.win_a == approx(floors * 15 / 20 + (11 / 20 - floors) * 11 / 20)


def test_a_bad_miss_is_answered(system):
    hit, bad = 11 / 20, 5 / 20
    # B strikes back at a bad miss, then takes their turn, and A may answer that.
    turn = (1 - hit) - bad * hit
    row = solved(system, "riposte", {}, {}, 1)
    assert (row.win_a, row.win_b) == approx((hit + turn * bad * hit, bad * hit + turn * hit))


def test_only_one_riposte_a_round(system):
    twice = {"bab": 6} if system == "d20" else {"extra_attacks": 1}
    lines = {"natural": "1 if max_hp == 3 else 20"}
    assert solved(system, "riposte", twice | {"hp": 3}, {}, 1, **lines).win_b == 0
    assert solved(system, "riposte", twice | {"hp": 3}, {}, 2, **lines).win_b == 1


def test_sundered_armor_is_easier_to_hit_through(system):
    b = {"hp": 3, "armor": PLATE[system]}
    row = solved(system, "sundered-armor", {}, b, 3, blow="10", made="max_hp == 1")
    assert row.win_a == approx(3 / 20 * 4 / 20 * 5 / 20)


def test_sundered_armor_soaks_less(system):
    lines = {"hit": "max_hp == 1", "blow": "10", "damage": "blow - soak"}
    rule, top = with_rule("sundered-armor", **lines)
    b = SWORDSMAN | {"hp": 30, "armor": PLATE[system]}
    scenario = duel(SWORDSMAN, b, rule | {"armor_model": "protection"}, system, **top)
    assert sim.run(scenario, duels=5).summary.rounds_mean[0] == 7  # 2 + 3 + ... + 7 is 27


def test_a_shield_takes_one_attack_a_round_for_an_ally(system):
    rule, top = with_rule("guarding", hit="max_hp == 5")
    shield = "heavy steel shield" if system == "d20" else "shield"
    scenario = sim.Scenario(
        system=system,
        max_rounds=1,
        variants={"only": rule},
        fighters={
            "ward": SWORDSMAN,
            "guard": SWORDSMAN | {"hp": 9, "shield": shield},
            "foe": SWORDSMAN | {"hp": 5},
        },
        groups={
            n: {"members": [n.replace("s", " foe")], "targeting": "focus"} for n in ("1s", "2s")
        },
        matchups=[{"a": "ward, guard", "b": ["1s", "2s"], "first": "b"}],
        **top,
    )
    assert list(sim.run(scenario, duels=20).summary.down_mean_a) == [0, 1]


@pytest.mark.parametrize("example", RULES)
def test_each_changes_a_fight_of_the_printed_game(system, example):
    keys = sim.Scenario.load(example).to_dict()
    keys |= {"system": system, "matchups": [{"a": "fighter 4, rogue 4", "b": "2 ogre"}]}
    summary = sim.run(keys | {"fighters": {}}, duels=200, jobs=1).summary
    assert summary.hp_left_a[0] != summary.hp_left_a[1]
