"""The six short rulebooks, against arithmetic."""

from collections import Counter
from itertools import product
from math import ceil, comb, prod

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
    "system",
    ["sure-hit", "trait-die", "success-pool", "roll-under", "hit-locations", "three-actions"],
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


def three(a, b, rules=None, rounds=1):
    """Three-action fighters who attack at +0 against 11, with blows of 1 unless they say so."""
    plain = {"hp": 1, "skill": 0, "guard": 11, "weapon": {"dice": 1}}
    return opening(plain | a, plain | b, "three-actions", rules, rounds=rounds)


def test_four_degrees_of_success():
    a = {"hp": 1, "skill": 8, "weapon": {"dice": 1}}
    once = {"turn": {"actions": 1}}
    assert damage(a, {"hp": 9, "guard": 11}, once, "three-actions") == approx(
        {0: 2 / 20, 1: 10 / 20, 2: 8 / 20}
    )
    # A natural 20 that falls short is a plain hit, and a natural 1 that is 10 over is one too.
    assert damage(a, {"hp": 9, "guard": 30}, once, "three-actions") == approx({0: 0.95, 1: 0.05})
    assert damage(a, {"hp": 9, "guard": -1}, once, "three-actions") == approx({1: 0.05, 2: 0.95})


@pytest.mark.parametrize(("quick", "misses"), [(False, (10, 15, 19)), (True, (10, 14, 18))])
def test_three_attacks_at_a_rising_penalty(quick, misses):
    row = three({"weapon": {"dice": 1, "quick": quick}}, {})
    assert row.win_a == approx(1 - prod(misses) / 20**3)


def test_raising_a_shield_costs_an_attack_and_is_two_defense():
    row = three({"shield": True, "hardness": 0}, {})
    unhurt = 10 / 20 * 15 / 20
    assert (row.win_a, row.win_b) == approx((1 - unhurt, unhurt * (1 - 12 * 17 * 19 / 20**3)))


def test_a_shield_blocks_once_a_round_until_it_breaks():
    sure = {"attack": {"degree": "1 if max_hp == 1 else 0"}}
    b = {"weapon": {"dice": 10}}
    # Of three blows a round, one loses 5. After two such the shield is broken.
    for hp, rounds in ((25, 1), (26, 2), (50, 2), (51, 3), (80, 3), (81, 4)):
        assert three({"hp": hp, "shield": True}, b, sure, rounds=9).rounds_mean == approx(rounds)


def test_fear_fades():
    # Only the frightened can be hit, by two attacks in the first round and three after it.
    rules = {"attack": {"degree": "1 if target.frightened else 0"}}
    a, great, plain = {"menace": 10}, 10 / 20, 9 / 20  # against 11, where a natural 1 fails
    wins = [three(a, {"hp": hp, "will": 1}, rules, rounds=9).win_a for hp in (2, 5, 6)]
    assert wins == approx([great + plain, great, 0])


def test_a_fallen_hero_dies_or_steadies():
    lines = {"degree": "1 if target.hero and not hero else 0"}
    scenario = sim.Scenario(
        system="three-actions",
        max_rounds=2,
        rulebook={"attack": lines},
        fighters={"hero": {"hp": 1, "hero": True}, "wall": {"hp": 9}},
        groups={"foe": {"members": ["wall"], "targeting": "focus"}},
        matchups=[{"a": "hero, wall", "b": "foe", "first": "b"}],
    )
    # From dying 1, a 1 makes 3, and 2 to 10 make 2. From 3, up to 12 kills; from 2, up to 2.
    dead = 1 / 20 * 12 / 20 + 9 / 20 * 2 / 20
    assert sim.run(scenario, duels=20_000, jobs=1).summary.any_dead_a[0] == approx(dead, abs=0.007)
