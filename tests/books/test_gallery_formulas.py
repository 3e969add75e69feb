"""The gallery's changed lines, against arithmetic and the plug-in."""

from itertools import product

import pytest
from helpers import damage, duel, exact, mean

import sim

approx = pytest.approx
SOLDIER = {"hp": 32, "bab": 4, "str": 16, "weapon": "longsword"}  # +7, 1d8+3, 19-20/x2
PLATED = SOLDIER | {"armor": "full plate"}  # Defense 18: hit on an 11
D8, D20 = range(1, 9), range(1, 21)


def lines(example, variant):
    return sim.Scenario.load(example).to_dict()["variants"][variant]


def test_advantage():
    own = {"rulebook": sim.Scenario.load("advantage").to_dict()["rulebook"]}
    rules = lines("advantage", "advantage")
    hit, threat = 1 - (10 / 20) ** 2, 1 - (18 / 20) ** 2
    found = mean(damage(SOLDIER | {"edge": True}, PLATED, rules, **own))
    assert found == approx((hit + threat / 2) * 7.5)
    assert mean(damage(SOLDIER, PLATED, rules, **own)) == approx((0.5 + 0.1 / 2) * 7.5)


def test_exploding_damage():
    found = mean(damage(SOLDIER, PLATED, lines("exploding-damage", "exploding")))
    assert found == approx((0.5 + 0.1 / 2) * (4.5 * 8 / 7 + 3))


def test_margin_damage():
    found = mean(damage(SOLDIER, PLATED, lines("margin-damage", "margin")))
    margins = sum((face - 11) // 2 for face in D20 if face >= 11) / 20
    assert found == approx((0.5 + 0.1 / 2) * 7.5 + margins)


@pytest.mark.parametrize(("armor", "sides"), [("leather", 4), ("hide", 6), ("full plate", 8)])
def test_armor_die_by_weight(armor, sides):
    def through(rolls):
        ways = list(product(range(1, sides + 1), *[D8] * rolls))
        return sum(max(sum(dice) + 3 * rolls - die, 0) for die, *dice in ways) / len(ways)

    found = damage(SOLDIER, SOLDIER | {"armor": armor}, lines("armor-die-by-weight", "armor-die"))
    assert mean(found) == approx(0.81 * through(1) + 0.09 * through(2))  # hit on a 3


def test_a_wound_penalty_starts_at_half():
    a, b, ones = PLATED | {"hp": 2}, PLATED | {"hp": 1}, {"attack": {"damage": "1"}}
    rules = lines("wound-penalty", "wounded")
    row = exact(a, b, rules, matchup={"first": "b"}, max_rounds=1, rulebook=ones)
    assert row.win_a == approx(0.5 * 0.5 + 0.5 * 0.4)


def test_an_escalation_die_stops_at_six():
    b = PLATED | {"hp": 1, "weapon": "net"}  # which does no damage
    scenario = duel(SOLDIER, b, lines("escalation-die", "escalation"), max_rounds=9)
    survives = 1
    for bonus in (0, 1, 2, 3, 4, 5, 6, 6, 6):
        survives *= (10 - bonus) / 20
    assert sim.run(scenario, exact=True).summary.draw[0] == approx(survives)


def test_splintered_shields_as_formulas_are_the_plug_in():
    formulas = sim.run("splintered-shields", exact=True).summary
    python = sim.run("splinter", exact=True, allow_plugins=True).summary
    formulas, python = (
        formulas[formulas.variant == "splinter"],
        python[python.variant == "heavy-hit"],
    )
    for column in ("win_a", "rounds_mean", "damage_per_attack_b"):
        assert list(formulas[column]) == approx(list(python[column]), abs=1e-9)
