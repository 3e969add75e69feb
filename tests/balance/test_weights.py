"""Stat weights against arithmetic, and their intervals against the exact answer."""

import pytest
from helpers import duel, exact

import sim

SOLDIER = {"hp": 10, "bab": 3, "str": 14, "weapon": "longsword", "armor": "leather"}


def test_a_point_of_attack_is_one_face_of_the_die():
    striker = {"hp": 1, "weapon": {"damage": 5, "critical": "x1"}}
    scenario = duel(striker, {"hp": 1, "weapon": "net"}, max_rounds=1)
    found = sim.stat_weights(scenario, points=2, unit="attack").set_index("stat")
    assert found.win_gain["attack"] == pytest.approx(0.05)
    assert list(found.rate) == pytest.approx([1, 0, 0, 0, 0, 0])
    assert found.round_limited.all()
    assert sim.stat_weights(scenario).rate.isna().all()  # a hit point is worth nothing here


def test_the_gains_are_those_of_the_fighter_written_out():
    found = sim.stat_weights(duel(SOLDIER, SOLDIER), "b").set_index("stat")
    damage, health = (
        exact(SOLDIER, SOLDIER | more).win_b - 0.5 for more in ({"damage_bonus": 1}, {"hp": 11})
    )
    assert found.win_gain["damage"] == pytest.approx(damage)
    assert found.rate["damage"] == pytest.approx(damage / health)


def test_the_intervals_cover_the_exact_answer():
    scenario = duel(SOLDIER, SOLDIER, sweep={"a.weapon": ["battleaxe", "warhammer"]})  # one duel
    truth = sim.stat_weights(scenario, unit="damage")
    noisy = truth.stat.isin(["attack", "defense", "protection", "hit point"])
    covered = {"win_gain": 0, "rate": 0}
    for seed in range(40):
        found = sim.stat_weights(scenario, unit="damage", duels=4000, seed=seed, jobs=1)
        for name in covered:
            covered[name] += (
                truth[name].between(found[f"{name}_low"], found[f"{name}_high"])[noisy].sum()
            )
    assert all(0.88 <= count / 160 < 1 for count in covered.values()), covered


@pytest.mark.parametrize(
    ("system", "fighter"),
    [
        ("d100", {"vitality": 8, "weapon_skill": 2, "weapon": {"damage": "1d6"}}),
        ("layered", {"hp": 8, "skill": 5, "weapon": "axe"}),
    ],
)
def test_other_systems(system, fighter):
    found = sim.stat_weights(duel(fighter, fighter, system=system), jobs=1).set_index("stat")
    assert (found.win_gain[["attack", "damage", "hit point"]] > 0).all()


@pytest.mark.parametrize(
    "arguments", [{"side": "c"}, {"points": 0}, {"unit": "luck"}, {"by": "a.weapon"}]
)
def test_bad_arguments(arguments):
    with pytest.raises(sim.SimError, match=next(iter(arguments))):
        sim.stat_weights(duel(SOLDIER, SOLDIER), **arguments)
