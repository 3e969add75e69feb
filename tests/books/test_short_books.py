"""The five short rulebooks, against arithmetic."""

from collections import Counter
from itertools import product
from math import ceil, comb

import pytest
from helpers import damage, exact, mean

import sim

approx = pytest.approx


def opening(a, b, system, rules=None, first="a", rounds=1):
    """The first round of a duel, solved."""
    return exact(a, b, rules, system, {"first": first}, max_rounds=rounds)


def test_sure_hit_takes_armor_off_every_blow_up_to_the_cap():
    armored = {"hp": 6, "armor": "harness", "shield": True}
    found = damage("sellsword", armored, system="sure-hit")
    assert found == approx({0: 3 / 8} | dict.fromkeys(range(1, 6), 1 / 8))


def test_sure_hit_fells_by_a_save_against_what_is_left_of_strength():
    row = opening({"hp": 1, "weapon": "sword"}, {"hp": 2, "strength": 5}, "sure-hit")
    fells = [0, 0, 16 / 20, 17 / 20, 18 / 20, 19 / 20, 1, 1]  # for each face of the d8
    assert row.win_a == approx(sum(fells) / 8)


def reaches(die, total):
    hero = {"hero": True, "fighting": die}
    parrying = {"fighting": f"d{2 * (total - 2)}"}
    return 1 - opening(hero, parrying, "trait-die").missed_a


@pytest.mark.parametrize(
    ("die", "chance"), [("d4", 0.625), ("d6", 0.75), ("d8", 0.8125), ("d10", 0.85), ("d12", 0.875)]
)
def test_a_heros_trait_die_reaches_four(die, chance):
    assert reaches(die, 4) == approx(chance)


def test_a_heros_d4_reaches_eight():
    assert reaches("d4", 8) == approx(0.1927, abs=5e-5)


def exploding(sides):
    return {sides * n + face: sides ** -(n + 1) for n in range(10) for face in range(1, sides)}


def test_trait_die_wounds():
    hit, raised = 2 / 6, 1 / 6 * 4 / 6  # a d6 reaches Parry 5, and 9
    wounds = Counter()
    for (one, p), (other, q) in product(exploding(6).items(), repeat=2):
        wounds[min(max(one + other - 7, 0) // 4, 4)] += (hit - raised) * p * q
        for third, r in exploding(6).items():
            wounds[min(max(one + other + third - 7, 0) // 4, 4)] += raised * p * q * r
    found = damage("guard", {"hp": 4, "armor": "mail"}, system="trait-die")
    assert [found[n] for n in range(1, 5)] == approx([wounds[n] for n in range(1, 5)], abs=1e-6)


def test_a_shaken_fighter_attacks_only_after_recovering():
    sure = {"attack": {"hit": "true", "excess": "0 if hero else 4"}}  # a hero only shakes
    row = opening({"hero": True}, {"spirit": "d8"}, "trait-die", sure)
    assert row.win_b == approx(5 / 8)


def test_success_pool():
    def pool(dice):
        return [(n, comb(dice, n) / 2**dice) for n in range(dice + 1)]

    expected = sum(
        p * q * r * s * max(blow - soak, 0)
        for (strike, p), (dodged, q) in product(pool(8 - 1), pool(4 - 3))
        if strike > dodged
        for (blow, r), (soak, s) in product(pool(3 + 3 + strike - dodged - 1), pool(2 + 5))
    )
    plated = {"extends": "veteran", "armor": "plate"}
    assert mean(damage("veteran", plated, system="success-pool")) == approx(expected)


def at_most(needed):
    return sum(sum(dice) <= needed for dice in product(range(1, 7), repeat=3)) / 216


@pytest.mark.parametrize(
    ("weapon", "plus", "stopped", "times"),
    [("mace", 4, 2, 1), ("sword", 2, 4, 1.5), ("spear", 0, 3, 2)],
)
def test_roll_under(weapon, plus, stopped, times):
    lands = at_most(4) + (at_most(12) - at_most(4)) * (1 - at_most(3 + 7 + 2))
    wound = sum(int(max(face + plus - stopped, 0) * times) for face in range(1, 7)) / 6
    assert mean(damage({"weapon": weapon}, "sergeant", system="roll-under")) == approx(
        lands * wound
    )


def test_shock_lowers_the_next_attack_by_four_at_most():
    a, b = {"hp": 1, "weapon": {"dice": 6}}, {"weapon": {"dice": 1}}
    row = opening(a, b, "roll-under", {"attack": {"deflected": "false"}})
    assert row.win_b == approx(at_most(12) * at_most(12 - 4) + (1 - at_most(12)) * at_most(12))


def test_hit_locations():
    def wound(stopped, times):
        return sum(ceil(max(face - stopped, 0) * times) for face in range(1, 11)) / 10

    found = damage("trooper", {"hp": 9, "armor": "suit"}, system="hit-locations")
    assert mean(found) == approx(
        0.8 * (0.1 * wound(6, 2) + 0.5 * wound(6, 1) + 0.4 * wound(2, 0.5))
    )


def test_armor_ablates_only_where_it_is_pierced():
    a = {"hp": 9, "skill": 9, "weapon": [{"dice": 7}] * 2}
    b = {"hp": 4, "armor": {"head": 9, "body": 6, "limbs": 6}}
    # Only two blows to the body deal 1 and then 3; on the limbs they deal 1 and then 2.
    assert opening(a, b, "hit-locations").win_a == approx(0.5 * 0.5)
    assert opening(a, b, "hit-locations", {"ablation": 0}).win_a == 0


@pytest.mark.parametrize(
    "system", ["sure-hit", "trait-die", "success-pool", "roll-under", "hit-locations"]
)
def test_only_reach_strikes_from_behind(system):
    lines = {"hit": "true", "deflected": "false", "damage": "50 if behind else 0"}
    scenario = sim.Scenario(
        system=system,
        max_rounds=1,
        rulebook={"attack": lines},
        fighters={"plain": {"hp": 2}, "spearman": {"hp": 2, "weapon": "spear"}},
        groups={
            "short": {"members": ["spearman", "plain"], "front": 1},
            "long": {"members": ["plain", "spearman"], "front": 1},
        },
        matchups=[{"a": ["short", "long"], "b": "plain", "first": "a"}],
    )
    assert list(sim.run(scenario, duels=20).summary.win_a) == [0, 1]
