"""Rules without a worked case, each against arithmetic."""

import pytest
from helpers import damage, duel, exact, mean

import sim
from sim.engine.game import A, Gauges, Outcome
from sim.rules import RealDice

approx = pytest.approx
PROTECTION = {"armor_model": "protection"}
DUMMY = {"hp": 500, "weapon": "club", "traits": ["construct"]}
SURE = {"hp": 1, "weapon": {"damage": 5, "critical": "x1"}, "attack_bonus": 50}


@pytest.mark.parametrize(
    ("faces", "result", "spent"),
    [
        ([9], Outcome.MISSED, False),
        ([10, 10], Outcome.WOUNDED, True),  # a tie does not deflect
        ([10, 11], Outcome.DEFLECTED, True),
        ([19, 1, 9], Outcome.WOUNDED, True),
        ([19, 1, 10], Outcome.CRITICAL, True),
    ],
)
def test_an_attack_with_scripted_dice(faces, result, spent):
    """+5 against Defense 15, with a threat on 19, and a deflection at +5."""
    attacker = {"hp": 9, "bab": 6, "attack_bonus": -1, "weapon": {"damage": 1, "critical": "19-20"}}
    target = {"hp": 9, "bab": 4, "weapon": "club", "shield": "buckler", "defense_bonus": 5}
    game = duel(attacker, target, {"shield_model": "deflect"})._plan().cells[0].game
    gauges, left = Gauges(game.gauges()), iter(faces)
    gauges._show([gauge.start for gauge in game.gauges()])
    mode, effect, _ = game.step(RealDice(faces=left), game.typical_turn(A), gauges)
    assert effect.outcome == result and not list(left)
    # The second attack hits, and meets the shield only if the first did not.
    second = game.step(RealDice(faces=[15, 20]), mode, gauges).effect
    assert second.outcome == (Outcome.WOUNDED if spent else Outcome.DEFLECTED)


def test_a_natural_20_can_be_spared_from_deflection():
    weak = {"hp": 9, "weapon": {"damage": 1, "critical": "x1"}, "attack_bonus": -50}
    target, rules = DUMMY | {"shield": "buckler"}, {"shield_model": "deflect"}
    assert mean(damage(weak, target, rules)) == 0
    assert mean(damage(weak, target, rules | {"deflect_natural_20": False})) == approx(0.05)


def test_a_fresh_defense_roll_confirms_independently():
    attacker = {"hp": 9, "weapon": {"damage": 1}}
    hit = (20 + sum(range(2, 20))) / 400
    rules = {"defense_roll": True, "defense_roll_confirm": "fresh"}
    assert damage(attacker, {"hp": 9, "weapon": "club"}, rules)[2] == approx(hit / 20)


def sampled(*args, **keys):
    return sim.run(duel(*args, **keys), duels=20_000).summary.iloc[0]


def test_bouts_multiply_the_odds_and_add_the_rounds():
    one, three = exact("hobgoblin", "goblin"), sampled("hobgoblin", "goblin", matchup={"bouts": 3})
    assert three.win_a == approx(one.win_a**3, abs=0.015)
    assert three.rounds_mean == approx(one.rounds_mean * (1 + one.win_a + one.win_a**2), rel=0.03)


def test_a_mob_all_attack_and_attacks_carry_over():
    first = {"count": 3, "first": "b"}
    assert sampled(SURE, SURE, matchup=first, max_rounds=1).win_b == approx(1 - 0.05**3, abs=0.001)
    first["first"] = "a"
    row = sampled(SURE | {"bab": 11}, SURE, matchup=first, max_rounds=1)
    assert row.win_a == approx(0.95**3, abs=0.01)


@pytest.mark.parametrize(("effect", "protection"), [("halved", 1), ("destroyed", 0)])
def test_wear_lasts_between_bouts_and_says_how_soon_it_came(effect, protection):
    # 5 through is 3 past leather's hardness of 2, so the first hit damages it.
    foe = SURE | {"weapon": {"damage": 7, "critical": "x1"}}
    wearer = {"hp": 150, "weapon": "net", "armor": "leather"}
    rules = PROTECTION | {"wear": True, "wear_effect": effect}
    row = exact(wearer, foe, rules, max_rounds=20)
    assert (row.armor_damaged_a, row.armor_damaged_a_round) == approx((1, 1 / 0.95))
    assert row.damage_per_attack_b * 20 == approx(5 + (19 - 1) * (7 - protection))
    fresh = exact("gnoll", "goblin", rules).win_a
    assert sampled("gnoll", "goblin", rules, matchup={"bouts": 3}).win_a_low < fresh**3


@pytest.mark.parametrize(
    ("keys", "to_hit", "most"),
    [
        ({"weapon": "longsword", "power_attack": 3}, 4 + 3 - 3, 8 + 3 + 3),
        ({"weapon": "longsword", "power_attack": 3, "grip": "two-handed"}, 4, 8 + 4 + 6),
        ({"weapon": "greataxe", "power_attack": 3}, 4, 12 + 4 + 6),
        ({"weapon": "dagger", "power_attack": 3}, 4, 4 + 3),
        ({"weapon": "longsword", "combat_expertise": 2}, 5, 8 + 3),
        ({"weapon": "longsword", "size": "large"}, 6, 12 + 3),
        ({"weapon": "longsword", "size": "small"}, 8, 6 + 3),
        ({"weapon": {"extends": "spear", "handling": "ranged"}}, 4, 8 + 3),
        ({"weapon": "longbow"}, 4, 8),
    ],
)
def test_ways_of_striking(keys, to_hit, most):
    chances = damage({"hp": 9, "bab": 4, "str": 16, **keys}, DUMMY | {"defense_bonus": 5})
    assert (1 - chances[0], max(chances)) == approx(((6 + to_hit) / 20, most))


def test_combat_expertise_is_dodge():
    assert damage(SURE | {"attack_bonus": 0}, DUMMY | {"bab": 3, "combat_expertise": 3})[
        5
    ] == approx(0.4)


def test_protection_changes_the_best_power_attack():
    brute, target = (
        {"hp": 9, "bab": 6, "str": 16, "weapon": "greatsword"},
        DUMMY | {"armor": "full plate"},
    )
    bests = []
    for rules in ({}, PROTECTION):
        means = [
            mean(damage(brute | {"power_attack": n}, target, rules, per="turn")) for n in range(7)
        ]
        assert mean(damage(brute | {"power_attack": "best"}, target, rules, per="turn")) == approx(
            max(means)
        )
        bests.append(means.index(max(means)))
    assert bests[0] < bests[1]


def test_a_thrown_dagger_loses_its_listed_penetration():
    rules, target = PROTECTION | {"penetration": "listed"}, DUMMY | {"armor": "leather"}
    thrown = {"extends": "dagger", "handling": "ranged"}
    assert [max(damage({"hp": 9, "weapon": w}, target, rules)) for w in ("dagger", thrown)] == [
        3,
        2,
    ]


def test_a_repeating_crossbow_reloads_after_five_bolts():
    weapon = {"extends": "repeating light crossbow", "damage": 1, "critical": "x1"}
    shooter = {"hp": 9, "bab": 6, "attack_bonus": 50, "weapon": weapon}
    row = exact(shooter, {"hp": 99, "weapon": "net"}, max_rounds=4)
    assert row.damage_per_round_a * 4 == approx(0.95 * (2 + 2 + 1 + 0))


@pytest.mark.parametrize(
    ("rules", "criticals"),
    [
        ({}, {4: 0.25, 5: 0.5, 6: 0.25}),
        ({"critical_damage": "multiplied"}, {4: 0.5, 6: 0.5}),
        ({"critical_damage": "maximum"}, {6: 1}),
    ],
)
def test_styles_of_critical(rules, criticals):
    attacker = {"hp": 9, "weapon": {"damage": "1d2+1"}}
    chances = damage(attacker, {"hp": 9, "weapon": "club"}, rules | {"confirm_criticals": False})
    assert {n: 20 * chance for n, chance in chances.items() if n > 3} == approx(criticals)


def test_massive_damage_kills_on_a_failed_save():
    giant = SURE | {"weapon": {"damage": 50, "critical": "x1"}}
    target = {"hp": 200, "weapon": "net", "fortitude": 4}
    row = exact(giant, target, {"massive_damage": True}, max_rounds=1)
    assert row.win_a == row.dead_b == approx(0.95 * 0.5)


def test_dead_or_only_down():
    row = exact(SURE | {"weapon": {"damage": "1d20", "critical": "x1"}}, {"hp": 1, "weapon": "net"})
    assert (row.dead_b, row.one_blow_a, row.hp_left_a) == approx((0.5, 0.95, 1))


@pytest.mark.parametrize(
    ("a", "rules", "matchup", "why"),
    [
        ("ogre", {"wear": True}, {}, "wear.*Armor Class has none"),
        ({"hp": 5, "weapon": "javelin"}, {}, {"distance": 155}, "distance.*longest range, 150"),
        ({"hp": 5, "weapon": "greatsword", "shield": "buckler"}, {}, {}, "takes both hands"),
        ({"hp": 5, "weapon": "club", "power_attack": 2}, {}, {}, "more than bab"),
    ],
)
def test_what_cannot_combine_says_why(a, rules, matchup, why):
    with pytest.raises(sim.SimError, match=why):
        sim.run(duel(a, "goblin", rules, matchup=matchup))


def test_too_large_for_the_exact_solver_names_the_sampled_way():
    hero = {"class": "fighter", "level": 20, "extra_deflections": 2}
    scenario = duel(hero, hero, PROTECTION | {"wear": True, "shield_model": "deflect"})
    with pytest.raises(sim.SimError, match="Leave out --exact"):
        sim.run(scenario, exact=True)


def test_large_pools_of_points_on_both_sides_are_sampled():
    # Points that every blow meets first are so many more hit points.
    def duel(hp, points):
        armor = {"bonus": 3, "points": points}
        fighter = {"hp": hp, "bab": 6, "weapon": {"damage": "6d6"}, "armor": armor}
        return {"fighters": {"f": fighter}, "matchups": [{"a": "f", "b": "f", "first": "a"}]}

    found = sim.run(duel(40, 100), jobs=1).summary.iloc[0]
    exact = sim.run(duel(140, 0), exact=True).summary.iloc[0]
    assert found.win_a == pytest.approx(exact.win_a, abs=0.02)
    assert found.rounds_mean == pytest.approx(exact.rounds_mean, abs=0.06)
