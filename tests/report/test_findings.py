"""A sentence may claim only what the exact solver bears out."""

import re

import pandas as pd
import pytest
from helpers import duel

import sim
from sim.balance.targets import verdicts
from sim.report.findings import findings
from sim.stats import noise

SOLDIER = {"hp": 12, "bab": 2, "str": 12, "weapon": "longsword", "armor": "breastplate"}
BARE = {"hp": 12, "bab": 2, "str": 12, "weapon": "longsword"}


def said(scenario, **how):
    results = sim.run(scenario, jobs=1, **how)
    return "\n".join(
        line for one in findings(results, verdicts(results)) for line in (one.text, *one.details)
    )


def test_a_change_has_the_direction_and_size_of_two_separate_runs():
    changed = {"armor_model": "protection"}
    before, after = (
        sim.run(duel(SOLDIER, SOLDIER, rules), exact=True).summary.rounds_mean[0]
        for rules in ({}, changed)
    )
    text = said(duel(SOLDIER, SOLDIER).vary(variants={"new": changed, "same": {}}), exact=True)
    assert f"a fight lasts {before:.2f} rounds" in text
    way = "longer" if after > before else "shorter"
    assert f"“new” makes fights {way} by {abs(after - before):.2f}" in text
    assert "“same” changes neither wins nor length" in text
    assert "±" not in text and "A's wins" not in text


def test_luck_among_many_cells_is_not_a_finding():
    # Both sides are alike in every cell, so every true change in wins is 0.
    scenario = duel(BARE, BARE).vary(
        variants={"stronger": {"fighters": {"A": {"str": 14}, "B": {"str": 14}}}},
        sweep={"both.hp": {"from": 5, "to": 104}},
        duels=200,
    )
    assert not sim.run(scenario, jobs=1).differences.win_a_noise.all()  # the bait is there
    text = said(scenario)
    assert "swing" not in text and "wins rise" not in text and "wins fall" not in text
    assert "“stronger” makes fights shorter" in text


def test_the_widening_is_bonferronis():
    frame = pd.DataFrame({"x": [3.0, -3.6], "x_low": [1.04, -5.56], "x_high": [4.96, -1.64]})
    assert noise.signs(frame, "x", 1).tolist() == [1, -1]
    assert noise.signs(frame, "x", 100).tolist() == [0, -1]  # z = 3.48 for 0.025 / 100


def test_a_ranking_names_a_leader_only_if_it_is_clear():
    scenario = duel(BARE, BARE).vary(sweep={"a.weapon": ["longsword", "battleaxe", "dagger"]})
    text = said(scenario, duels=1000)
    assert re.search(
        "too close to call among “(longsword|battleaxe)” and “(longsword|battleaxe)”", text
    )
    assert "lowest is “dagger”" in text


def test_stalemates_lower_bounds_and_harmful_armor_are_said():
    squire = {"hp": 10, "str": 3, "weapon": "dagger", "armor": "full plate"}
    text = said(duel(squire, squire, {"armor_model": "protection"}, max_rounds=60), exact=True)
    for words in (
        "stalemates counted as 60",
        "both still stand after 60",
        "no damage can get through",
    ):
        assert words in text
    assert "the wearer lasts at least" in text.lower()
    dancer = BARE | {"dex": 20, "armor": {"extends": "padded", "max_dex": 0}}
    assert "does worse than with no armor" in said(duel(dancer, BARE), duels=2000)


def test_one_endless_cell_does_not_hide_the_rest():
    scenario = duel(SOLDIER, SOLDIER).vary(
        variants={"new": {"armor_model": "protection"}},
        sweep={"both.weapon": ["greatsword", "net"]},
    )
    alone = sim.run(scenario.vary(sweep={"both.weapon": ["greatsword"]}), exact=True)
    text = said(scenario, exact=True)
    assert f"lasts {alone.armor.endurance[0]:.2f} times as long" in text
    assert f"by {abs(alone.differences.rounds_mean[0]):.2f} rounds" in text


@pytest.mark.parametrize("duels", [1, 2])
def test_a_handful_of_duels_compares_nothing(duels):
    text = said(
        duel(SOLDIER, SOLDIER).vary(variants={"new": {"armor_model": "protection"}}), duels=duels
    )
    assert "too few" in text and "makes fights" not in text and "nan" not in text
