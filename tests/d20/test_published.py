"""Figures that others have published, and the faults that users of other tools have met."""

import icepool
import pytest
from helpers import CASES, damage, exact, mean

import sim

approx = pytest.approx


def over_20_faces(dice, needs, critical="x1", **target):
    attacker = {
        "hp": 9,
        "weapon": {"damage": dice, "critical": critical},
        "attack_bonus": 10 - needs,
    }
    return 20 * mean(damage(attacker, {"hp": 9, "weapon": "club", **target}))


@pytest.mark.parametrize(
    ("dice", "needs", "dr", "ac"), [("1d8", 16, 17.5, 18), ("1d8+2", 10, 60.5, 65)]
)
def test_en_world_dr_1_against_1_ac(dice, needs, dr, ac):
    assert over_20_faces(dice, needs, dr="1/-") == approx(dr)
    assert over_20_faces(dice, needs, defense_bonus=1) == approx(ac)


@pytest.mark.parametrize(("needs", "total"), [(11, 38.5), (18, 11.55)])
def test_bgtscc_confirmed_criticals(needs, total):
    assert over_20_faces("1d6", needs, "19-20/x2") == approx(total)


@pytest.mark.parametrize("needs", [2, 10, 19, 20])
@pytest.mark.parametrize(("critical", "threats", "times"), [("18-20/x2", 3, 2), ("x4", 1, 4)])
def test_dpr_olympics_formula(needs, critical, threats, times):
    hit = (21 - needs) / 20
    formula = hit * 8.5 * (1 + min(threats / 20, hit) * (times - 1))
    assert over_20_faces("1d8+4", needs, critical) / 20 == approx(formula)


def reference(hp):
    scenario = sim.Scenario.load(CASES / "d20-reference.toml").vary(fighters={"left": {"hp": hp}})
    return sim.run(scenario, exact=True).summary.iloc[0]


@pytest.mark.parametrize(
    ("hp", "wins"), [(15, 0.5866652784), (20, 0.5704966870), (25, 0.5640797553), (45, 0.5467535708)]
)
def test_the_reference_duel(hp, wins):
    row = reference(hp)
    assert (row.win_a, row.damage_per_attack_a) == approx((wins, 5.1425), abs=1e-9)


def test_icepool_agrees_at_other_hit_points():
    hit = icepool.d8 + 4
    confirmed = icepool.Die([hit, hit + hit], times=[9, 11])
    attack = icepool.Die([0, hit, confirmed], times=[9, 9, 2])
    total, wins, standing = icepool.Die([0]), 0.0, 1.0
    for _ in range(60):
        total = (total + attack).clip(None, 12)
        now = float(total.probability("<", 12))
        wins, standing = wins + (standing - now) * standing, now
    assert reference(12).win_a == approx(wins, abs=1e-10)


def hits(weapon, rules=None, bonus=0, **target):
    attacker = {"hp": 9, "weapon": {"critical": "x1", **weapon}, "attack_bonus": bonus}
    return damage(attacker, {"hp": 9, "weapon": "club", **target}, rules)


@pytest.mark.parametrize("armor", ["breastplate", "none"])
def test_penetration_alone_never_adds_damage(armor):
    rules = {"armor_model": "protection", "penetration": "listed"}
    assert max(hits({"damage": 1, "penetration": 10}, rules, armor=armor)) == 1


def test_a_hit_deals_at_least_1():
    chances = hits({"damage": "1d4-1"}, bonus=20)
    assert chances[0] == approx(0.05)
    assert mean(chances) / 0.95 == approx(1.75)


def test_no_blow_heals():
    assert hits({"damage": 2}, {"armor_model": "protection"}, armor="banded mail") == {0: approx(1)}


def test_a_1_misses_and_a_20_hits():
    assert hits({"damage": 3}, bonus=20)[0] == approx(1 / 20)
    assert hits({"damage": 3}, bonus=-20)[3] == approx(1 / 20)


def test_when_only_a_20_hits_a_critical_is_1_in_400():
    assert hits({"damage": 3, "critical": "19-20/x2"}, bonus=-20)[6] == approx(1 / 400)


def test_two_trolls_that_outheal_each_other_are_a_stalemate():
    troll = {"extends": "troll", "regeneration": 200, "hp": 200}
    row = sim.run({"fighters": {"t": troll}, "matchups": [{"a": "t", "b": "t"}]}, duels=200).summary
    assert row.stalemate[0] == row.draw[0] == 1
    assert row.round_limited[0] and "stalemate" in row.notes[0]


def test_fighters_who_cannot_hurt_each_other_are_a_stalemate_at_any_size():
    netter = {"hp": 5, "weapon": "net"}
    assert exact(netter, netter).stalemate == approx(1)
    scenario = {"fighters": {"n": netter}, "matchups": [{"a": "n", "b": "n"}]}
    row = sim.run(scenario, duels=20_000_000, jobs=1).summary.iloc[0]
    assert (row.duels, row.stalemate, row.rounds_mean) == (20_000_000, 1, 100)


def test_a_second_run_gives_the_same_answer():
    first, second = (sim.run(CASES / "d20-core.toml", duels=500).summary for _ in range(2))
    assert first.equals(second)
