"""The five tables, their intervals and their averages."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import CASES, duel, exact

import sim
from sim.results.export import to_json

approx = pytest.approx
PROTECTION = {"armor_model": "protection"}
SOLDIER = {"hp": 14, "bab": 2, "str": 14, "dex": 16, "weapon": "longsword", "armor": "breastplate"}
TWO = {"ac": {}, "protection": PROTECTION}


def two_variants(**top):
    fighters = {"x": SOLDIER, "y": SOLDIER | {"weapon": "greataxe", "armor": "leather"}}
    return sim.Scenario(variants=TWO, fighters=fighters, matchups=[{"a": "x", "b": "y"}]).vary(top)


@pytest.mark.parametrize("solved", [True, False])
def test_the_armor_table_equals_two_separate_runs(solved):
    results = sim.run(two_variants(), exact=solved)
    bare = sim.run(two_variants(fighters={"x": {"armor": "none"}}), exact=solved).summary
    armored, rows = results.summary, results.armor.query("wearer == 'a'").reset_index()
    toughness = bare.damage_per_attack_b / armored.damage_per_attack_b
    assert list(rows.win_gain) == approx(list(armored.win_a - bare.win_a))
    assert list(rows.toughness) == approx(list(toughness))
    assert list(rows.damage_prevented) == approx(list(1 - 1 / toughness))
    assert list(rows.win_gain_per_100gp) == approx(list(rows.win_gain / 2))


def test_endurance_is_against_a_wearer_who_never_attacks():
    row = sim.run(duel(SOLDIER, SOLDIER, PROTECTION, max_rounds=500), exact=True).armor.iloc[0]
    lasts = [
        exact(
            SOLDIER | {"weapon": "net", "armor": armor}, SOLDIER, PROTECTION, max_rounds=500
        ).rounds_mean
        for armor in ("breastplate", "none")
    ]
    assert (row.rounds_armored, row.rounds_bare, row.endurance) == approx(
        (*lasts, lasts[0] / lasts[1])
    )


def test_hp_equivalent_lies_between_the_hit_points_that_bracket_the_score():
    row = sim.run(duel(SOLDIER, SOLDIER), exact=True).armor.iloc[0]
    bare, whole = SOLDIER | {"armor": "none"}, 14 + int(row.hp_equivalent)
    low, high = (exact(bare | {"hp": hp}, SOLDIER).win_a for hp in (whole, whole + 1))
    assert row.hp_equivalent % 1 == approx((0.5 - low) / (high - low))


@pytest.mark.parametrize(
    "rule",
    [
        {"attack": {"damage": "usual + 3 * hit if max_hp > 15 else usual"}},
        {"fight": {"out": "hp <= max_hp // 3"}},
        {"fight": {"out": "hp <= -4"}},
    ],
)
def test_hp_equivalent_heeds_rules_that_read_hit_points(rule):
    """Beside a baseline that may be the very same duel, at the fighter's own hit points."""
    scenario = duel(SOLDIER, SOLDIER).vary(variants={"ruled": rule})
    row = sim.run(scenario, exact=True).armor.iloc[2]
    bare, whole = SOLDIER | {"armor": "none"}, 14 + int(row.hp_equivalent)
    low, high = (exact(bare | {"hp": hp}, SOLDIER, rule).win_a for hp in (whole, whole + 1))
    assert low + (high - low) * (row.hp_equivalent % 1) == approx(0.5)


def test_a_falchion_shows_why_both_measures_exist():
    victim = {"hp": 4, "weapon": "club", "armor": "breastplate"}
    protection, ac = (
        sim.run(duel(victim, "orc", r), exact=True).armor.iloc[0] for r in (PROTECTION, {})
    )
    assert (protection.toughness, protection.endurance) == approx((1.9, 1.3), abs=0.1)
    assert (ac.toughness, ac.endurance) == approx((1.5, 1.5), abs=0.01)


@pytest.mark.parametrize("table", ["summary", "armor", "differences", "survival", "damage"])
def test_sampled_and_exact_agree_in_every_column(table):
    solved, sampled = (
        sim.run(two_variants(), **how).table(table) for how in ({"exact": True}, {"duels": 200_000})
    )
    if table == "survival":
        solved, sampled = (
            frame[frame["round"] <= 8].reset_index(drop=True) for frame in (solved, sampled)
        )
    ends = tuple(f"_{name}" for name in ("noise", "low", "high"))
    loose = ["duels", *(name for name in solved if name.endswith(ends))]
    solved, sampled = (frame.drop(columns=loose, errors="ignore") for frame in (solved, sampled))
    pd.testing.assert_frame_equal(
        solved, sampled, rtol=0.04, atol=0.06 if table == "armor" else 0.015
    )


def test_survival_adds_up_to_the_summary():
    results = sim.run(CASES / "d20-reference.toml", exact=True)
    curve, row = results.survival, results.summary.iloc[0]
    assert list(curve.going + curve.down_a + curve.down_b) == approx([1] * len(curve))
    assert (1 + curve.going.sum(), curve.down_b.iloc[-1]) == approx((row.rounds_mean, row.win_a))
    assert row.rounds_median == curve["round"][curve.going <= 0.5].min()
    assert row.rounds_p90 == curve["round"][curve.going <= 0.1].min()


def test_dice_per_round_counts_every_die():
    row = exact(*[{"hp": 99, "weapon": {"damage": "2d4"}}] * 2, max_rounds=1)
    each = 1 + 0.55 * 2 + 0.05 * (1 + 0.55 * 2)
    assert row.dice_per_round == approx(2 + 0.05 + 2 * each)  # initiative, and a coin on a tie


def test_a_variant_that_changes_nothing_differs_by_exactly_nothing():
    row = sim.run(two_variants(variants={"protection": None, "same": {}})).differences.iloc[0]
    assert (row.win_a, row.win_a_low, row.win_a_high, row.win_a_noise) == (0, 0, 0, True)


def test_by_weights_the_field_and_counts_shared_duels_once():
    field = sim.Scenario(
        fighters={"twin": {"extends": "orc"}},
        matchups=[{"a": "gnoll", "b": {"orc": 1.0, "twin": 2, "goblin": 1}}],
    )
    results = sim.run(field)
    rows, mean = results.summary, results.table(by="variant").iloc[0]
    assert mean.win_a == approx(rows.win_a @ [1 / 4, 2 / 4, 1 / 4])
    gaps = rows.win_a_high - rows.win_a
    assert mean.win_a_high - mean.win_a == approx(np.hypot(gaps[0] * 3 / 4, gaps[2] / 4))
    for table, column in (("damage", "chance"), ("survival", "down_b")):
        averaged = results.table(table, by="variant")[column]
        assert (
            averaged.sum() == approx(4)
            if table == "damage"
            else averaged.iloc[-1] == approx(mean.win_a)
        )
    with pytest.raises(sim.SimError, match='Did you mean "variant"'):
        results.table(by="varient")


def awkward():
    fighters = {
        "wall": {"hp": 9, "weapon": "dagger", "armor": "full plate"},
        "dancer": {"hp": 9, "dex": 16, "weapon": "dagger", "armor": {"bonus": 0, "max_dex": 0}},
        "naked": {"hp": 9, "weapon": "dagger"},
    }
    matchups = [{"a": name, "b": "naked"} for name in fighters] + [{"a": "wall", "b": "wall"}]
    return sim.Scenario(variants={"p": PROTECTION}, fighters=fighters, matchups=matchups)


@pytest.mark.parametrize("how", [{"exact": True}, {"duels": 2000}, {"duels": 1}])
@pytest.mark.filterwarnings("error")
def test_awkward_cells_give_meaningful_values_and_valid_json(how):
    results = sim.run(awkward(), **how)
    for table in ("summary", "armor", "differences", "survival", "damage"):
        for by in (None, "variant"):
            json.loads(to_json(results.table(table, by)), parse_constant=pytest.fail)
    if how.get("duels") != 1:
        wall, dancer = results.armor.iloc[0], results.armor.iloc[1]
        assert (wall.toughness, wall.damage_prevented, wall.endurance_lower_bound) == (
            np.inf,
            1,
            True,
        )
        assert np.isnan(wall.hp_equivalent) and "too near" in wall.notes
        assert dancer.damage_prevented < 0 and dancer.endurance < 1 and dancer.hp_equivalent < 0
        assert "naked" not in list(results.armor.a)
        assert results.armor.score_gain.iloc[-1] == approx(0.5)


def test_without_armor_the_armor_table_is_empty():
    table = sim.run(duel("wolf", "worg"), duels=10).armor
    assert table.empty and "endurance" in table


def test_hp_equivalent_says_when_it_rests_on_the_round_limit():
    knight = {"hp": 20, "weapon": "longsword", "armor": "full plate"}
    for how in ({"exact": True}, {"duels": 2000}):
        rows = sim.run(duel(knight, knight, PROTECTION), **how).armor
        assert rows.hp_equivalent.isna().all() and rows.notes.str.contains("stalemates|match").all()
    results = sim.run(duel(SOLDIER, SOLDIER, max_rounds=8), exact=True)
    for rows in (results.armor, results.table("armor", by="variant")):
        assert rows.hp_equivalent[0] > 0 and "depends on max_rounds" in rows.notes[0]


def test_harmful_armor_cut_off_by_the_round_limit_is_no_lower_bound():
    dancer = {"hp": 100, "dex": 26, "weapon": "club", "armor": "splint mail"}
    results = sim.run(duel(dancer, {"hp": 9, "weapon": "longsword"}), exact=True)
    for rows in (results.armor, results.table("armor", by="variant")):
        assert not rows.endurance_lower_bound[0] and "even bare" in rows.notes[0]


@pytest.mark.filterwarnings("ignore::sim.SimWarning")
def test_an_average_over_unlike_cells_says_so():
    results = sim.run(two_variants(sweep={"rules.wear": [False, True]}), duels=100)
    assert results.table(by="variant").notes.str.contains("skipped").all()


def test_a_side_that_always_outlasts_the_limit_needs_few_fights_to_show_it():
    """One goblin's blow always gets 1 through bare skin, and nothing through Protection 8."""
    wall = {"hp": 3, "weapon": "club", "armor": "full plate"}
    foe = {"hp": 50, "attack_bonus": 50, "weapon": {"damage": 1, "critical": "x1"}}
    scenario = duel(wall, foe, PROTECTION, matchup={"count": 2}, max_rounds=9)
    row = sim.run(scenario, duels=2000).armor.iloc[0]
    assert (row.rounds_armored, row.endurance_lower_bound) == (9, True)
    assert row.endurance_low < 9 / row.rounds_bare < row.endurance_high
    assert row.rounds_bare == approx(2.014, abs=0.02)  # a third round if two of four blows miss
