"""A proposed table keeps its promise when it is pasted in and run again."""

import numpy as np
import pytest
from helpers import duel

import sim

FILE = """\
[variants.ac]

[variants."my rule"]
armor_model = "protection"
penetration = "universal"

[fighters.soldier]
hp = 16
bab = 4
str = 16
weapon = "longsword"

[[matchups]]
a = "soldier"
b = "soldier"

[sweep]
"a.weapon" = ["dagger", "longsword", "heavy pick", "greataxe"]
"b.armor" = ["leather", "full plate"]
"""


def rerun_spread(file, key, side, variant, **how):
    """The spread from the plain tables of a run."""
    means = sim.run(file, jobs=1, **how).table(by=["variant", key]).set_index(["variant", key])
    standing = means[f"win_{side}"] + means.draw / 2
    return float(np.sqrt(((standing[variant] - standing["ac"]) ** 2).mean()))


@pytest.mark.parametrize("how", [{}, {"duels": 4000}])
@pytest.mark.parametrize("vary", ["a.weapon.penetration", "b.armor.bonus"])
def test_the_promised_spread_holds_with_a_fresh_seed(tmp_path, vary, how):
    (file := tmp_path / "game.toml").write_text(FILE)
    found = sim.rebalance(file, vary, (0, 8), jobs=1, **how)
    before, after = found.spread.to_dict("records")
    assert after["method"] == ("sampled" if how else "exact")
    assert after["spread"] < before["spread"]

    file.write_text(FILE + found.variant)
    names = (file, vary.rpartition(".")[0], vary[0], "my rule-rebalanced")
    slack = (after["spread_high"] - after["spread_low"]) / 4 + 1e-9  # one seed in twenty needs it
    truth = rerun_spread(*names, exact=True)
    assert after["spread_low"] - slack <= truth <= after["spread_high"] + slack
    assert rerun_spread(*names, seed=99, duels=20_000) == pytest.approx(after["spread"], abs=0.01)


PLANTED = {
    "d20": (
        {"hp": 12, "weapon": "longsword", "armor": "full plate"},
        {"armor_model": "protection", "penetration": "listed"},
        "penetration",
        {"heavy pick": 6, "light pick": 4, "longsword": 0},
    ),
    "layered": (
        {"hp": 6, "skill": 5, "weapon": "longsword", "armor": ["plate"], "armor_skill": 4},
        {},
        "armor_piercing",
        {"war pick": 2, "halberd": 1, "longsword": 0},
    ),
}


@pytest.mark.parametrize("system", PLANTED)
def test_a_scrambled_table_is_restored_and_the_fields_own_gear_is_kept(system):
    fighter, rules, key, truth = PLANTED[system]
    scrambled = {name: {key: 0} for name in truth if name != "longsword"}
    scenario = duel(fighter, fighter, rules, system).vary(
        variants={"scrambled": {"extends": "only", "weapons": scrambled}},
        sweep={"a.weapon": list(truth)},
    )
    found = sim.rebalance(scenario, f"a.weapon.{key}", (0, 7), exact=True, jobs=1)
    assert dict(zip(found.table["a.weapon"], found.table.proposed, strict=True)) == truth
    assert list(found.table.status) == ["reached", "reached", "kept"]
    assert found.spread.spread[1] == pytest.approx(0, abs=1e-9)
    assert "longsword" not in found.variant


def test_d100_armor():
    fighter = {"vitality": 8, "weapon_skill": 2, "weapon": {"damage": "1d6"}}
    scenario = duel(fighter, fighter, system="d100").vary(
        armor={"jack": {"torso": 2}},
        variants={"thick": {"armor": {"jack": {"torso": 4}}}},
        sweep={"b.armor": ["none", "jack"]},
    )
    table = sim.rebalance(scenario, "b.armor.torso", (1, 4), exact=True, jobs=1).table
    assert (list(table.was), list(table.proposed)) == ([4], [2])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"vary": "penetration"}, "one side's gear"),
        ({"vary": "a.shield.bonus"}, "no table to rebalance"),
        ({"vary": "a.weapon.penetraton"}, 'Did you mean "penetration"'),
        ({"vary": "a.weapon.price"}, "changes no duel"),
        ({"between": (0, 5000)}, "at most 100 apart"),
        ({"between": (-1, 3)}, "too small"),
        ({"variant": "ac"}, "after the baseline"),
    ],
)
def test_bad_arguments(tmp_path, arguments, said):
    (file := tmp_path / "game.toml").write_text(FILE)
    with pytest.raises(sim.SimError, match=said):
        sim.rebalance(file, **arguments)


def test_a_field_with_its_own_copy_frees_the_piece(tmp_path):
    own = 'weapon = { extends = "longsword", penetration = 2 }'
    (file := tmp_path / "game.toml").write_text(FILE.replace('weapon = "longsword"', own))
    assert "\nlongsword = " in sim.rebalance(file, between=(1, 3), jobs=1).variant
