"""The rules without worked cases, against arithmetic. Both fighters test 50 unless changed."""

import pytest

import sim

BOW = {"weapon": {"damage": "1", "missile": True}}
NIMBLE = {"dodge_skill": 4}  # 60, and 30 against a missile
FEINT = {"used_on": "attack", "defense_modifier": -2, "cost": 2}
WHIRL = {"used_on": "defense", "defense_modifier": 3, "cost": 2}
MISS = 99


def chance_to_land(scenario):
    """Of A's first attack in an ordinary round."""
    table = sim.run(scenario, duels=1, jobs=1).damage
    rows = table[(table.side == "a") & (table.per == "attack") & (table.damage > 0)]
    return rows.chance.sum()


def past(defense):
    """Of an attack at 50: 45 ordinary faces, and 5 that are -20 to stop."""
    return 0.45 * (1 - defense / 100) + 0.05 * (1 - max(defense - 20, 0) / 100)


@pytest.mark.parametrize(
    ("target", "rules", "matchup", "defense"),
    [
        (NIMBLE, {}, {}, 30),
        (NIMBLE, {}, {"unseen": "a"}, 0),
        (NIMBLE, {}, {"unseen": "b"}, 30),
        (NIMBLE | {"dodge_missiles": False}, {}, {}, 0),
        (NIMBLE | {"tactic": "all_out"}, {}, {}, 0),
        ({"dodge_skill": 2, "shield": True}, {}, {}, 0),
        ({"dodge_skill": 2, "tactic": "cautious"}, {}, {}, 10),
        ({"shield": True}, {"missile_parry": "shield"}, {}, 50),
    ],
)
def test_stopping_a_missile(scenario, target, rules, matchup, defense):
    assert chance_to_land(scenario(BOW, target, rules, matchup)) == pytest.approx(past(defense))


def test_dodging_a_missile_takes_two_actions(bout):
    fight = bout(BOW | {"tactic": "all_out"}, NIMBLE)
    assert fight.round(11, 29, 11, MISS) == ["A deflected", "A 1", "B missed"]


def test_the_cautious_give_up_their_attack_to_dodge(bout):
    assert bout(BOW, {"dodge_skill": 2, "tactic": "cautious"}).round(11, 9) == ["A deflected"]


@pytest.mark.parametrize(("rule", "defense"), [("dodge", 10), ("parry", 50)])
def test_a_shooter_defends(scenario, rule, defense):
    assert chance_to_land(scenario({}, BOW, {"shooter_defense": rule})) == pytest.approx(
        past(defense)
    )


@pytest.mark.parametrize(("kind", "chance"), [("thrown", 0.20), ("missile", 0.10)])
def test_untrained_throwing_uses_the_whole_trait(scenario, kind, chance):
    novice = {"weapon": {"damage": "1", kind: True}, "weapon_skill": 0}
    assert chance_to_land(scenario(novice)) == pytest.approx(chance)


@pytest.mark.parametrize(
    ("a", "b", "defense"),
    [
        ({"maneuver": FEINT, "combat_points": 2}, {}, 30),
        ({"maneuver": FEINT, "combat_points": 1}, {}, 50),
        ({"maneuver": FEINT | {"cost": 0}}, {}, 30),
        ({}, {"maneuver": WHIRL, "combat_points": 2}, 80),
        ({"maneuver": WHIRL, "combat_points": 2}, {"maneuver": FEINT, "combat_points": 2}, 50),
        ({"maneuver": FEINT, "combat_points": 2}, {"maneuver": WHIRL, "combat_points": 2}, 60),
    ],
)
def test_a_maneuver_adds_ten_times_its_modifier(scenario, a, b, defense):
    assert chance_to_land(scenario(a, b)) == pytest.approx(past(defense))


def test_an_attack_maneuver_is_paid_for_even_on_a_miss(bout):
    fight = bout({"maneuver": FEINT, "combat_points": 5}, rules={"spare_parry_attacks": False})
    assert fight.round(MISS, MISS)[0] == "A missed"
    assert fight.round(11, 31, 1, MISS)[0] == "A 1"
    assert fight.round(11, 31, MISS)[0] == "A deflected"


def test_a_defense_maneuver_is_paid_for_only_when_tested(bout):
    fight = bout(b={"maneuver": WHIRL, "combat_points": 3}, rules={"spare_parry_attacks": False})
    assert fight.round(MISS, MISS)[0] == "A missed"
    assert fight.round(11, 79, MISS)[0] == "A deflected"
    assert fight.round(11, 79, 1, MISS)[0] == "A 1"


def test_the_pool_runs_out_in_the_exact_solver(scenario):
    feinter = {"maneuver": FEINT, "combat_points": 4, "weapon": {"damage": "1"}}
    harmless = {"vitality": 1, "attack_bonus": -100}
    # B never hits, but fumbles one attack in ten, which opens A's next.
    fight = scenario(feinter, harmless, {"spare_parry_attacks": False}, max_rounds=3)

    def opened(defense):
        return 0.9 * past(defense) + 0.1 * 0.5 * (1 - (defense - 20) / 100)

    survives = (1 - past(30)) * (1 - opened(30)) * (1 - opened(50))
    assert sim.run(fight, exact=True, jobs=1).summary.win_a[0] == pytest.approx(1 - survives)
