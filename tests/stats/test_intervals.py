"""Every sampled figure has an interval, and it holds the exact value 95 times in 100."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import duel

import sim

SOLDIER = {"hp": 9, "bab": 2, "str": 14, "weapon": "longsword", "armor": "breastplate"}
FACTS = {"duels", "round", "armor_bonus", "price_gp"}


def figures(frame):
    numbers = [name for name in frame.select_dtypes("number") if name not in FACTS]
    return [name for name in numbers if not name.endswith(("_low", "_high"))]


def coverage(scenario, tables, seeds):
    """For each figure of each table's last row, the share of seeds whose interval holds it."""
    solved = sim.run(scenario, exact=True, jobs=1)

    def sampled(seed):
        """The same cells, without reading the scenario again."""
        runner = replace(solved._study.runner, exact=False, duels=400, seed=seed)
        return sim.Results(replace(solved._study, runner=runner), solved._about, {})

    def rows(results):
        frames = {name: results.table(name) for name in tables}
        return {n: f.query("round == 3") if "round" in f else f for n, f in frames.items()}

    truth, runs = rows(solved), [rows(sampled(seed)) for seed in range(seeds)]
    found = {}
    for table, frame in truth.items():
        for name in figures(frame):
            if not np.isnan(value := frame[name].iloc[-1]):
                low, high = (
                    np.array([run[table][f"{name}_{end}"].iloc[-1] for run in runs])
                    for end in ("low", "high")
                )
                found[table, name] = np.mean((low - 1e-9 <= value) & (value <= high + 1e-9))
    return found


def test_the_summary_survival_and_differences_cover_the_exact_values():
    worn = {"armor_model": "protection", "wear": True}
    brute = {"hp": 9, "str": 18, "weapon": "greataxe", "armor": "leather"}
    scenario = duel(SOLDIER, brute, max_rounds=8).vary(variants={"worn": worn})
    found = coverage(scenario, ["summary", "survival", "differences"], 100)
    assert ("summary", "armor_damaged_b_round") in found
    assert min(found.values()) >= 0.88, found  # three standard errors under 95%
    tight = ("win_a", "rounds_mean", "damage_per_attack_a", "dead_a", "dice_per_round")
    assert np.mean([found["summary", name] for name in tight]) < 0.98


def test_a_race_gives_damage_the_interval_that_counting_its_dice_would(tmp_path):
    """One d6 ends every duel alike, so the batches have no scatter at all."""
    (tmp_path / "book.toml").write_text('attack.damage = "d6"')
    fighters = {
        "fighters": {"one": {"hp": 1}},
        "matchups": [{"a": "one", "b": "one", "first": "a"}],
    }
    row = sim.run({"system": str(tmp_path / "book.toml"), **fighters}, duels=10_000).summary.iloc[0]
    assert row.damage_per_attack_a == pytest.approx(3.5)
    assert row.damage_per_attack_a_high - 3.5 == pytest.approx(2.131 * (35 / 12) ** 0.5 / 100, 1e-3)


def test_the_armor_table_covers_the_exact_values():
    found = coverage(duel(SOLDIER, SOLDIER | {"armor": "none"}), ["armor"], 100)
    assert min(found.values()) >= 0.88, found
    assert found["armor", "hp_equivalent"] < 1


def test_armor_that_is_worth_nothing_gets_no_hp_equivalent_from_noise():
    """Each blow that lands drops an orc, and only a natural 1 misses one, in armor or bare."""
    hero = {"hp": 4, "attack_bonus": 50, "weapon": {"damage": 12}}
    scenario = duel(hero, "orc", matchup={"count": 2})
    rows = [sim.run(scenario, seed=seed, duels=2000).armor.iloc[0] for seed in range(10)]
    # One 95% interval in twenty leaves out the truth.
    assert sum(np.isnan(row.hp_equivalent) and "noise" in row.notes for row in rows) >= 8
