"""Outliers among weapons whose order is plain from their dice."""

import pytest
from helpers import duel

import sim

SOLDIER = {"hp": 14, "bab": 3, "weapon": "longsword"}


def armory(**prices):
    dice = {"stick": "1d4", "twig": "1d4", "blade": "1d8", "relic": "2d8"}
    weapons = {n: {"damage": d, "category": "simple", "price": prices[n]} for n, d in dice.items()}
    weapons["pin"] = {"damage": "1d2", "category": "exotic", "price": 900}
    return duel(SOLDIER, SOLDIER, weapons=weapons, sweep={"a.weapon": list(weapons)})


def by_item(found, column="verdict"):
    return dict(zip(found["item"], found[column], strict=True))


def test_gear_that_is_paid_for_or_alone_in_its_class_is_fair():
    assert set(sim.outliers(armory(stick=1, twig=2, blade=10, relic=100)).verdict) == {"fair"}


@pytest.mark.parametrize("how", [{}, {"duels": 3000}])
def test_a_variant_makes_outliers(how):
    scenario = armory(stick=1, twig=2, blade=10, relic=100).vary(
        variants={"sharp": {"weapons": {"twig": {"damage": "6d8"}}}}
    )
    found = sim.outliers(scenario, jobs=1, **how).query("variant == 'sharp'")
    assert by_item(found) == {
        "stick": "fair",
        "twig": "dominant",
        "blade": "pointless",
        "relic": "pointless",
        "pin": "fair",
    }
    assert by_item(found, "rival")["relic"] == "twig"
    assert by_item(found, "change")["relic"] == 0
    assert set(found.baseline_verdict) == {"fair"}


def test_a_lead_within_the_noise_of_the_margin_is_not_called():
    scenario = armory(stick=1, twig=2, blade=100, relic=10)
    lead = by_item(sim.outliers(scenario), "lead")["blade"]
    found = sim.outliers(scenario, margin=-lead, duels=3000, jobs=1)
    assert by_item(found)["blade"] == "too close to call"


def test_stacks_of_layers_are_classed_by_their_type():
    fighter = {"hp": 6, "skill": 5, "weapon": "axe", "armor_skill": 4}
    stacks = [["gambeson", "chainmail"], ["brigandine"], ["plate"]]
    scenario = duel(fighter, fighter, system="layered", sweep={"b.armor": stacks})
    assert list(sim.outliers(scenario, jobs=1)["class"]) == ["medium", "medium", "heavy"]


def test_it_needs_gear_to_compare():
    with pytest.raises(sim.SimError, match="no gear to compare"):
        sim.outliers(duel(SOLDIER, SOLDIER))
