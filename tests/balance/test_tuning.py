"""Tuning finds values that were planted, or worked out by hand."""

import pytest
from helpers import duel

import sim
from sim.balance.search import Reading, Search

TWINS = {
    "d20": ({"hp": 23, "bab": 3, "str": 16, "weapon": "longsword"}, "b.hp", 23),
    "d100": ({"vitality": 9, "weapon_skill": 2, "weapon": {"damage": "1d6"}}, "b.vitality", 9),
    "layered": ({"hp": 11, "skill": 5, "weapon": "longsword"}, "b.hp", 11),
}
STRIKER = {"hp": 1, "weapon": {"damage": 5, "critical": "x1"}}  # hits on 11, and kills
DUMMY = {"hp": 1, "defense_bonus": 1, "weapon": "net"}
SOLDIER = {"hp": 20, "bab": 4, "str": 16, "weapon": "longsword", "armor": "breastplate"}


@pytest.mark.parametrize(
    ("how", "method"), [({"exact": True}, "exact"), ({"duels": 2000}, "sampled")]
)
@pytest.mark.parametrize("system", TWINS)
def test_twins_are_even_only_at_equal_hit_points(system, how, method):
    twin, key, health = TWINS[system]
    scenario = duel(twin, twin, system=system)
    even = (1 - sim.run(scenario, exact=True).summary.draw[0]) / 2
    between = (10, 200) if system == "d20" else (health - 2, health + 2)
    (row,) = sim.tune(scenario, key, between, f"win_a={even}", jobs=1, **how).to_dict("records")
    assert (row[key], row["status"], row["monotonic"]) == (health, "reached", True)
    assert row["method"] == method
    assert row["win_a"] == pytest.approx(even, abs=0.04)


def test_a_value_worked_out_by_hand():
    found = sim.tune(duel(STRIKER, DUMMY), "a.attack_bonus", (-9, 9), "first_round_kill=75%")
    assert (found["a.attack_bonus"][0], found.method[0]) == (5, "exact")


def test_the_baseline_as_a_target_and_a_variants_own_rule():
    scenario = duel(SOLDIER, SOLDIER, {"armor_model": "protection", "min_damage": 4}).vary(
        variants={"other": {"extends": "only", "min_damage": 1}}
    )
    found = sim.tune(scenario, "rules.min_damage", (0, 9), "rounds_mean=baseline")
    assert list(zip(found.variant, found["rules.min_damage"], strict=True)) == [("other", 4)]


@pytest.mark.parametrize("until", ["win_a=awl", "win_a=a.weapon=awl"])
def test_another_row_as_a_target(until):
    scenario = duel(SOLDIER, SOLDIER, {"armor_model": "protection", "penetration": "listed"}).vary(
        weapons={"awl": {"extends": "heavy pick", "penetration": 2}},
        sweep={"a.weapon": ["awl", "heavy pick"], "b.armor": ["breastplate", "full plate"]},
    )
    found = sim.tune(scenario, "a.weapon.penetration", (0, 10), until)
    assert list(found["a.weapon"]) == ["heavy pick"] * 2
    assert list(found["a.weapon.penetration"]) == [2, 2]


@pytest.mark.parametrize("how", [{"exact": True}, {"duels": 2000}])
@pytest.mark.parametrize("until", ["endurance=2", "damage_prevented=50%"])
def test_armor_is_tuned_to_a_worth(until, how):
    # The bare dummy is hit on 10 rolls in 20, and in +5 armor on 5.
    target = DUMMY | {"hp": 5, "armor": {"bonus": 1}}
    scenario = duel(STRIKER, target, sweep={"b.armor": ["none", "padded"]})
    (row,) = sim.tune(scenario, "b.armor.bonus", (0, 8), until, jobs=1, **how).to_dict("records")
    assert (row["b.armor"], row["wearer"], row["b.armor.bonus"]) == ("padded", "b", 5)
    assert row["endurance"] == pytest.approx(2, abs=0.2)


def test_the_wearer_can_be_chosen():
    # Every blow that lands kills. With +b to hit, +4 armor cuts 11 + b rolls in 20 to 7 + b.
    twin = STRIKER | {"armor": {"bonus": 4}}
    found = sim.tune(
        duel(twin, twin), "b.attack_bonus", (-5, 5), "endurance=2", where={"wearer": "a"}
    )
    assert (found.wearer[0], found["b.attack_bonus"][0]) == ("a", -3)


def test_a_bare_target_row_is_an_error_where_the_range_starts_bare_too():
    worn = {"extends": "soldier", "armor": {"torso": 3}}
    scenario = sim.Scenario(
        system="d100",
        fighters={"worn": worn, "bare": worn | {"armor": "none"}},
        matchups=[{"a": "peasant", "b": ["worn", "bare"]}],
    )
    with pytest.raises(sim.SimError, match="its target has no endurance"):
        sim.tune(scenario, "b.armor.torso", (0, 2), "endurance=b=bare", duels=1000, jobs=1)


def test_a_matchup_key_that_the_sweep_also_sets():
    # Each dummy takes two rounds.
    scenario = duel(STRIKER, DUMMY, sweep={"matchup": {"count": [1, 2]}})
    assert list(sim.tune(scenario, "matchup.count", (1, 6), "rounds_mean=8")["matchup.count"]) == [
        4
    ]


@pytest.mark.parametrize("how", [{}, {"duels": 2000}])
def test_it_says_when_the_target_is_out_of_range(how):
    found = sim.tune(duel(STRIKER, DUMMY), "a.attack_bonus", (0, 3), "first_round_kill=0.9", **how)
    assert (found["a.attack_bonus"][0], found.status[0]) == (3, "out of range")
    assert "out of range" in found.notes[0]


def test_it_says_when_the_response_turns_back():
    # Against Defense 11, Power Attack p gives (20 - p) / 20 x (2 + p): highest at 9.
    hitter = {"hp": 1, "bab": 18, "attack_bonus": -8, "weapon": {"damage": 2, "critical": "x1"}}
    scenario = duel(hitter, DUMMY | {"hp": 50}, max_rounds=1)
    found = sim.tune(scenario, "a.power_attack", (1, 18), "damage_per_round_a=1000")
    assert not found.monotonic[0] and "not monotonic" in found.notes[0]
    assert 1 < found["a.power_attack"][0] < 18


def test_it_says_when_the_key_does_nothing():
    found = sim.tune(duel(SOLDIER, SOLDIER), "a.weapon.penetration", (0, 5), "win_a=0.6")
    assert found.status[0] == "no effect"
    assert "penetration" in found.notes[0].partition("needs a variant with")[2]


def test_a_key_that_takes_fractions():
    found = sim.tune(duel(SOLDIER, SOLDIER), "a.weapon.price", (0.5, 1.5), "win_a=0.6")
    assert found["a.weapon.price"][0] == 0.5


@pytest.mark.parametrize(("between", "best"), [((0, 10), 6), ((5.5, 10), 5.5)])
def test_a_books_key_that_starts_whole_stays_whole_unless_an_end_is_a_fraction(between, best):
    book = {"keys": {"fighter": {"skill": 0}}, "attack": {"hit": "d20 + skill > 15", "damage": "1"}}
    one_blow = duel({"hp": 9}, {"hp": 1}, None, book, {"first": "a"}, max_rounds=1)
    found = sim.tune(one_blow, "a.skill", between, "win_a=0.55", exact=True)["a.skill"][0]
    assert found == best  # either hits on 10 or more


def test_the_search_climbs_a_peak_and_finds_both_crossings():
    def searched(goal):
        search = Search(1000, goal)
        while search.wanted:
            search.seen |= {point: Reading(-abs(point - 417)) for point in search.wanted}
            search.narrow()
        return search

    assert (searched(5).best, searched(5).status) == (417, "out of range")
    assert searched(-100.2).crossings == [(316, 317), (517, 518)]
    assert len(searched(-100.2).seen) < 40


@pytest.mark.parametrize(
    ("vary", "between", "until", "said"),
    [
        ("hp", (1, 9), "win_a=0.5", 'Did you mean "a.hp"'),
        ("b.hpp", (1, 9), "win_a=0.5", 'Did you mean "hp"'),
        ("b.hp", (0, 9), "win_a=0.5", "at 0 .*too small"),
        ("b.hp", (1, 1e9), "win_a=0.5", "past the limit"),
        ("b.hp", (1.5, 9), "win_a=0.5", "whole number"),
        ("b.hp", (5, 5), "win_a=0.5", "two different numbers"),
        ("b.hp", (1, float("nan")), "win_a=0.5", "two different numbers"),
        ("b.size", (1, 9), "win_a=0.5", "not a choice"),
        ("b.hp", (1, 9), "win_a", "names no target"),
        ("b.hp", (1, 9), "wins_a=0.5", 'Did you mean "win_a"'),
        ("b.hp", (1, 9), "endurance=2", "both sides wear armor"),
        ("b.hp", (1, 9), "toughness=2", "tune takes endurance, damage_prevented"),
        ("b.hp", (1, 9), "win_a=half", "no number or row"),
        ("b.hp", (1, 9), "win_a=baseline", "no cell is left"),
    ],
)
def test_bad_arguments(vary, between, until, said):
    with pytest.raises(sim.SimError, match=said):
        sim.tune(duel(SOLDIER, SOLDIER), vary, between, until)
