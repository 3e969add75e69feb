"""Rounds with scripted dice. Both fighters test 50 unless changed, and A acts first."""

import pytest

from sim.engine.game import Ending

DAGGER = {"damage": "1d4"}
NO_SPARE = {"spare_parry_attacks": False}
MISS = 99


def test_an_attack_passes_at_its_value_and_so_does_a_parry(bout):
    assert bout(b={"dexterity": 21}, a={"dexterity": 21}).round(51, 51, 51, 52, 4) == [
        "A deflected",
        "B 4",
    ]


def test_an_unspent_parry_becomes_an_attack_for_the_second_only(bout):
    assert bout().round(MISS, MISS, MISS) == ["A missed", "B missed", "B missed"]
    assert bout(rules=NO_SPARE).round(MISS, MISS) == ["A missed", "B missed"]


def test_in_another_reading_the_first_cashes_a_parry_as_the_round_ends(bout):
    both = {"spare_parry_attacks": "both"}
    assert bout(rules=both).round(*[MISS] * 4) == ["A missed", "B missed", "B missed", "A missed"]
    assert bout(rules=both).round(MISS, MISS, 11, 11) == ["A missed", "B missed", "B deflected"]
    shielded = bout(b={"shield": True}, rules=both)
    assert shielded.round(MISS, MISS, MISS, 11, 11)[-1] == "A deflected"


def test_an_exceptional_attack_is_minus_20_to_parry_and_doubles_the_bonus_too(bout):
    fight = bout({"damage_bonus": 2}, {"armor": {"torso": 3}})
    assert fight.round(40, 30, MISS)[0] == "A deflected"
    assert fight.round(40, 31, 4, MISS)[0] == f"A {(4 + 2) * 2 - 3}"
    assert "damage: 9 (force 12, soak -3)" in fight.told


def test_armor_before_multiplying(bout):
    fight = bout({"damage_bonus": 2}, {"armor": {"torso": 3}}, {"armor_applies": "before"})
    assert fight.round(40, 31, 4, MISS)[0] == f"A {(4 + 2 - 3) * 2}"


@pytest.mark.parametrize(
    ("aim", "value", "dealt"), [("head", 41, 9), ("arms", 41, 3), ("legs", 31, 2)]
)
def test_aiming(bout, aim, value, dealt):
    armor = {"head": 1, "arms": 2, "legs": 3, "torso": 4}
    fight = bout({"aim": aim, "dexterity": 21}, {"armor": armor}, NO_SPARE)
    assert fight.round(value + 1, MISS)[0] == "A missed"
    assert fight.round(value, MISS, 5, MISS)[0] == f"A {dealt}"


def test_a_fumble_opens_one_attack_even_in_the_next_round(bout):
    fight = bout({"tactic": "all_out"}, {"shield": True}, NO_SPARE)
    fight.round(MISS, MISS, 60)
    assert fight.round(11, 31, 3, 11, 31, MISS)[:2] == ["A 6", "A deflected"]


def test_a_miss_wastes_the_opening(bout):
    assert bout().round(60, MISS, 11, 31) == ["A missed", "B missed", "B deflected"]


def test_a_fumble_may_open_the_whole_next_round_instead(bout):
    fight = bout(rules={"fumble_opens": "next_round"})
    assert fight.round(60, 11, 31, MISS) == ["A missed", "B deflected", "B missed"]
    assert fight.round(MISS, 11, 31, 1, 11, 2) == ["A missed", "B 2", "B 4"]
    assert fight.round(11, 31, MISS) == ["B deflected", "A missed"]


def test_an_opposed_defense_loses_the_margin(bout):
    fight = bout(rules={"defense_test": "opposed"})
    assert fight.round(35, 35, MISS)[0] == "A deflected"
    assert fight.round(35, 36, 2, MISS)[0] == "A 2"


def test_a_tie_is_rolled_once(bout):
    fight = bout({"senses": 20}, rules=NO_SPARE, faces=[3, 4])
    assert fight.round(MISS, MISS) == fight.round(MISS, MISS) == ["B missed", "A missed"]


def test_those_who_act_together_can_both_fall(bout):
    frail = {"senses": 20, "vitality": 1}
    fight = bout(frail, frail, faces=[7, 7, 2])
    assert fight.round(11, MISS, 1, 11, MISS, 1) == ["B 1", "A 1"]
    assert fight.ending == Ending(None)


@pytest.mark.parametrize(
    ("b", "rules", "firsts"),
    [
        ({}, {}, "BB"),
        ({}, {"seizing_lasts": "round"}, "BA"),
        ({"seize": False}, {}, "AA"),
        ({"stance": "defensive"}, {}, "AA"),
    ],
)
def test_a_blow_seizes_the_initiative_whatever_armor_does(bout, b, rules, firsts):
    fight = bout({"armor": {"torso": 9}}, b, NO_SPARE | rules)
    assert fight.round(MISS, 11, MISS, 1) == ["A missed", "B stopped"]
    assert "".join(fight.round(MISS, MISS)[0][0] for _ in firsts) == firsts


def test_nobody_seizes_after_trading_blows(bout):
    fight = bout(rules=NO_SPARE)
    fight.round(11, MISS, 1, 11, MISS, 1)
    assert fight.round(MISS, MISS)[0] == "A missed"


def test_aggressive_counts_only_when_first(bout):
    fight = bout({"stance": "aggressive"}, rules=NO_SPARE)
    assert fight.round(69, 1, 11, 31, 1) == ["A deflected", "B 1"]
    assert fight.round(11, 49, 51) == ["B deflected", "A missed"]


def test_defensive_yields(bout):
    assert bout({"stance": "defensive"}).round(11, 69, 31) == ["B deflected", "A missed"]


def test_a_shield_is_spent_first_and_frees_the_parry(bout):
    assert bout(b={"shield": True}).round(11, 11, MISS, MISS)[1:] == ["B missed", "B missed"]


def test_never_more_than_three_actions(bout):
    both = {"shield": True, "dodge_skill": 5}
    fight = bout({"tactic": "all_out", "off_hand": DAGGER}, both)
    assert fight.round(11, 69, 11, 69, 11, 4, MISS) == ["A deflected"] * 2 + ["A 4", "B missed"]


def test_two_weapons_are_minus_10_and_minus_20(bout):
    fight = bout({"off_hand": DAGGER}, rules=NO_SPARE)
    assert fight.round(41, 31, 11, 41, 1) == ["A missed", "A missed", "B 1"]
    assert bout({"off_hand": DAGGER}).round(39, 1, 29, 4, MISS)[:2] == ["A deflected", "A 4"]


@pytest.mark.parametrize(("rule", "outcome"), [("free", "A deflected"), ("hinders", "A missed")])
def test_an_unskilled_off_hand(bout, rule, outcome):
    fight = bout({"off_hand": DAGGER, "weapon_skill": 2}, rules={"unskilled_off_hand": rule})
    assert fight.round(39, *([1] if rule == "free" else [MISS]), MISS)[0] == outcome


@pytest.mark.parametrize(("rule", "second"), [("granted", "A 2"), ("any", "A deflected")])
def test_the_cautious_parry_with_the_off_hand_then_give_up_the_attack(bout, rule, second):
    three = {"tactic": "all_out", "off_hand": DAGGER}
    fight = bout(three, {"tactic": "cautious", "off_hand": DAGGER}, {"third_defense": rule})
    attacks = fight.round(11, 39, 11, 39, *[2] * (rule == "granted"), 11, 39)
    assert attacks == ["A deflected", second, "A deflected"]


def test_a_charge_is_one_attack_with_no_defense(bout):
    fight = bout({"charge": True, "off_hand": DAGGER, "seize": False}, {"seize": False})
    assert fight.round(39, MISS, 3, 11, 1) == ["A 6", "B 1"]
    assert fight.round(39, MISS, 3, MISS, 11, 11) == ["A 3", "A missed", "B deflected"]


@pytest.mark.parametrize(("stacks", "times"), [("add", 4), ("multiply", 6)])
def test_a_critical_charge_to_the_head(bout, stacks, times):
    fight = bout({"charge": True, "aim": "head"}, rules={"charge_stacks": stacks})
    assert fight.round(10, MISS, 5, MISS)[0] == f"A {5 * times}"


def test_a_charge_in_every_round(bout):
    fight = bout({"charge": True}, rules={"charge_in": "every_round"})
    assert [fight.round(11, MISS, 3, 11, 1) for _ in range(3)] == [["A 6", "B 1"]] * 3


@pytest.mark.parametrize("rounds", [1, 2])
def test_the_surprised_lose_their_actions_and_their_place(bout, rounds):
    fight = bout(rules={"surprise_rounds": rounds}, matchup={"surprised": "a"})
    for _ in range(rounds):
        assert fight.round(MISS) == ["B missed"]
    assert fight.round(11, 11, MISS) == ["B deflected", "A missed"]


@pytest.mark.parametrize(("lasts", "later"), [("round", "A deflected"), ("duel", "A missed")])
def test_prone(bout, lasts, later):
    fight = bout({}, {"seize": False}, NO_SPARE | {"prone_lasts": lasts}, {"prone": "a"})
    assert fight.round(31, 11, 31, 1) == ["A missed", "B 1"]
    assert fight.round(31, *[1] * (lasts == "round"), MISS)[0] == later


def test_brawling_against_a_weapon_is_minus_10(bout):
    fists = {"weapon": "none", "brawl_skill": 3, "dodge_skill": 2, "agility": 40}
    assert bout(fists, rules=NO_SPARE).round(41, 11, 51, 1) == ["A missed", "B 1"]
    assert bout(fists, fists).round(49, 61, 3, 49, 59) == ["A 3", "B deflected"]


def test_a_health_state_starts_with_the_next_round(bout):
    states = {"health_states": [{"at": 0.29, "modifier": -10}, {"at": 0.5, "modifier": -5}]}
    fight = bout({"damage_bonus": 70}, rules=NO_SPARE | states)
    assert fight.round(11, MISS, 1, 49, 1) == ["A 71", "B deflected"]
    assert fight.round(MISS, 41) == ["A missed", "B missed"]
    assert "value: 40 (skill 50, modifier -10)" in fight.told


def test_skills_can_rest_on_other_traits(bout):
    swapped = {"weapon_trait": "agility", "brawl_trait": "agility", "dodge_trait": "dexterity"}
    fists = {"weapon": "none", "brawl_skill": 1, "agility": 33, "dodge_skill": 1, "dexterity": 47}
    fight = bout({"agility": {"level": 5, "roll": 1}}, fists, swapped)
    fight.round(11, 11, MISS)
    for line in ("value: 71", "defense: 47", "value: 33"):
        assert line in fight.told
