"""Sensitivity, on a duel in which the lost formula decides who is ahead."""

import pytest
from helpers import duel, exact

import sim

# The pick's universal penetration is 4, 4, 4 or 5 by the four formulas, and 1 more if piercing
# counts. Its opponent's is fixed, so the duel is even just where the pick's is 4.
PICK = {"damage": "1d6", "critical": "x4", "type": "piercing"}
SOLDIER = {"hp": 12, "bab": 3, "str": 14, "weapon": PICK, "armor": "full plate"}
RIVAL = SOLDIER | {"weapon": PICK | {"penetration": 4}}
RULES = {"armor_model": "protection", "penetration": "universal"}


def study(**top):
    return duel(SOLDIER, RIVAL, **top).vary(
        variants={
            "rule": RULES,
            "strong": RULES | {"fighters": {"A": {"hp": 40}}},
        }
    )


def test_it_names_the_assumptions_that_a_finding_depends_on():
    found = sim.sensitivity(study(expect=[{"stat": "win_a", "min": 0.45}]), "win_a")
    rows = found.findings.set_index(["kind", "subject"])
    even, strong = rows.loc["difference", "rule"], rows.loc["difference", "strong"]
    assert (even.finding, even.verdict) == ("equal", "depends")
    assert even.depends_on == (
        'universal_formula = "multiplier"; type_penetration = { piercing = 1 }'
    )
    best = exact(SOLDIER, RIVAL, RULES | {"universal_formula": "multiplier"}).win_a
    assert (even.least, even.most) == pytest.approx((0, best - 0.5))
    assert (strong.finding, strong.verdict) == ("higher", "holds")
    assert rows.loc["order", "strong"].verdict == "holds"
    assert rows.loc["target", "target 1"].verdict == "holds"


def test_a_target_that_depends_on_an_assumption():
    target = {"stat": "win_a", "max": 0.55, "where": {"variant": "rule"}}
    row = sim.sensitivity(study(expect=[target]), "win_a").findings.iloc[-1]
    assert (row.finding, row.verdict) == ("met", "depends")
    assert "multiplier" in row.depends_on


def test_noise_is_not_a_finding():
    found = sim.sensitivity(study(), "win_a", duels=2000, jobs=1).findings
    assert list(found.query("kind == 'difference'").finding) == ["too close to call", "higher"]
    assert "depends" not in set(found.query("kind == 'difference'").verdict)


def test_by_keeps_cells_apart():
    found = sim.sensitivity(study(sweep={"b.hp": [12, 20]}), "win_a", by="b.hp")
    written = found.figures.query("reading == 'as written' and variant == 'only'")
    assert list(written.value) == pytest.approx([0.5, exact(SOLDIER, SOLDIER | {"hp": 20}).win_a])
    assert set(found.findings["b.hp"]) == {12, 20}


def test_an_assumption_that_the_scenario_compares_is_left_alone():
    scenario = study().vary(variants={"strong": {"universal_formula": "mean"}})
    with pytest.warns(sim.SimWarning, match="universal_formula is not varied"):
        found = sim.sensitivity(scenario, "win_a")
    assert not found.figures.reading.str.contains("formula").any()


@pytest.mark.parametrize(
    ("system", "fighter", "key", "value"),
    [
        ("d100", {"vitality": 5, "weapon": {"damage": "1d6"}}, "defense_test", "opposed"),
        ("layered", {"hp": 5, "weapon": "axe"}, "tie", "defender"),
    ],
)
def test_a_reading_is_the_scenario_with_that_key_written_in(system, fighter, key, value):
    scenario = duel(fighter, fighter, system=system)
    figures = sim.sensitivity(scenario, "rounds_mean", exact=True, jobs=1).figures
    assert figures.set_index("reading").value[f'{key} = "{value}"'] == pytest.approx(
        exact(fighter, fighter, {key: value}, system).rounds_mean
    )
