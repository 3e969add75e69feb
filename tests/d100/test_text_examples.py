"""The examples in Winnicki's text, and tests outside combat."""

import json

import pytest
from click.testing import CliRunner

from sim.cli import cli
from sim.errors import SimError
from sim.systems.games.d100.fighter import Fighter
from sim.systems.games.d100.odds import Result, margin, opposed_test, plain_test, skill


def trait_value(level, roll):
    return Fighter(vitality=1, senses={"level": level, "roll": roll}).senses


def odds(*words):
    return CliRunner().invoke(cli, ["odds", *words], catch_exceptions=False)


def test_the_bard_has_trait_26_and_skill_56():
    assert trait_value(3, 6) == 26
    assert skill("singing", 26, 3).value == 56


def test_trait_levels():
    assert [trait_value(level, 7) for level in range(1, 6)] == [10, 17, 27, 37, 47]


def test_the_opposed_test_that_leaves_21():
    bully, bard = skill("intimidation", 11, 3).value, skill("zimna krew", 32, 1).value
    assert (bully, bard) == (41, 42)
    assert bard - margin(20, bully) == 21
    assert opposed_test(bully, bard, rolled=20) == (0.79, 0, 0.21)
    assert "leaves 21" in odds("intimidation:11:3", "composure:32:1", "--rolled", "20").stdout


def test_a_critical_to_the_head_is_x3(bout):
    fight = bout({"aim": "head", "damage_bonus": 2})
    assert fight.round(10, 99, 5, 99)[0] == f"A {(5 + 2) * 3}"


def test_full_tens_are_exceptional_or_fumbles():
    assert plain_test(56) == {
        Result.EXCEPTIONAL: 0.05,
        Result.SUCCESS: 0.51,
        Result.FAILURE: 0.39,
        Result.FUMBLE: 0.05,
    }


def test_1_always_passes_and_100_always_fails_only_by_option():
    assert plain_test(120)[Result.FUMBLE] == plain_test(-5)[Result.SUCCESS] == 0
    assert plain_test(120, natural=True)[Result.FUMBLE] == 0.01
    assert plain_test(-5, natural=True)[Result.SUCCESS] == 0.01


def test_opposed_odds():
    # Rolls of 1 to 41 leave the second side 2 to 42, which add up to 902.
    assert opposed_test(41, 42) == (0.3198, 0.59, 0.0902)
    assert opposed_test(41, 42, rolled=42) == (0, 1, 0)
    # A natural 1 passes with no margin, and never helps the other side.
    assert opposed_test(-20, 50, natural=True) == (0.005, 0.99, 0.005)


@pytest.mark.parametrize(
    ("name", "value"),
    [("singing", 13), ("Listening", 27), ("zimna krew", 27), ("sailing", None), ("plywanie", None)],
)
def test_the_untrained(name, value):
    assert skill(name, 27).value == value
    assert skill(name, 27, 1).value == 37


@pytest.mark.parametrize(
    ("difficulty", "chance"), list(enumerate([1, 0.86, 0.66, 0.56, 0.46, 0.26, 0.06], 1))
)
def test_difficulty(difficulty, chance):
    (row,) = json.loads(odds("56", "--difficulty", str(difficulty), "--format", "json").stdout)
    assert (row["success"], row["success"] + row["failure"]) == (chance, pytest.approx(1))


@pytest.mark.parametrize(
    ("side", "said"),
    [("swimming:30", "cannot be tested"), ("singing", "cannot read"), ("26:3", "cannot read")],
)
def test_odds_refuses(side, said):
    with pytest.raises(SimError, match=said):
        odds(side)


def test_a_misspelt_skill_gets_a_warning():
    assert '"swimming"' in odds("swiming:30").stderr
    assert not odds("singing:26").stderr
