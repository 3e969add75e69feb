"""Python house rules and changed lines meet a book's state in the same order."""

import pytest
from helpers import damage, duel, exact, mean

import sim
from sim.rules import house_rule

approx = pytest.approx
DUMMY = {"hp": 500, "weapon": "club", "traits": ["construct"], "defense_bonus": -30}


@house_rule("every hit is turned aside")
def untouchable(roll, blow, _):
    return blow.cancelled()


@house_rule("a blow deals more to the wounded, and less from them")
def vicious(roll, blow, _):
    lost = blow.target.hp - blow.target_hp
    return blow.dealing(blow.damage + (lost >= 2) - (blow.attacker_hp <= 0))


@pytest.mark.parametrize(
    "rules",
    [{"attack": {"hit": "false"}}, {"attack": {"deflected": "true"}}, {"untouchable": True}],
)
def test_a_rule_that_cancels_every_hit_stops_a_rend(rules):
    plugins = [untouchable] if "untouchable" in rules else []
    row = exact("troll", "ogre", rules, plugins=plugins, max_rounds=5)
    assert (row.stalemate, row.damage_per_round_a) == (approx(1), 0)


def test_one_who_makes_a_single_attack_never_rends():
    troll = {"extends": "troll", "traits": ["single action"]}
    assert mean(damage(troll, DUMMY, per="turn")) == approx(0.95 * (3.5 + 6))


@pytest.mark.parametrize("scale", [1, 2])
def test_a_rule_reads_hit_points_as_a_line_does(scale):
    book = {"scale": scale, "fight": {"out": "hp <= -2"}, "attack": {"damage": "d2"}}
    line = "usual + (target.max_hp - target.hp >= 2) - (hp <= 0)"
    cell, how = ({"hp": 3}, {"hp": 2}), {"system": "blank", "rulebook": book, "max_rounds": 4}
    as_a_line = exact(*cell, {"attack": {"damage": line}}, **how)
    in_python = exact(*cell, {"vicious": True}, plugins=[vicious], **how)
    figures = ["win_a", "rounds_mean", "damage_per_attack_a", "damage_per_attack_b", "hp_left_a"]
    assert list(in_python[figures]) == approx(list(as_a_line[figures]))
    assert in_python.win_a != approx(exact(*cell, **how).win_a)


@house_rule("a blow that would fell the target is halved")
def spared(roll, blow, _):
    return blow.dealing(blow.damage // 2) if blow.damage >= blow.target_hp else blow


def test_a_rule_is_tried_at_every_value_of_the_hit_points_that_it_reads():
    line = {"attack": {"damage": "usual // 2 if usual >= target.hp else usual"}}
    as_a_line = exact("orc", "gnoll", line, max_rounds=5)
    in_python = exact("orc", "gnoll", {"spared": True}, plugins=[spared], max_rounds=5)
    assert in_python.win_a == approx(as_a_line.win_a)


def test_a_rule_that_reads_hit_points_is_narrated_and_weighs_armor():
    nail = {"hp": 9, "weapon": {"damage": 1, "critical": "x1"}, "attack_bonus": 50}
    victim = {"hp": 6, "weapon": "net", "armor": "leather"}
    results = sim.run(duel(nail, victim, {"vicious": True}, plugins=[vicious]), exact=True)
    assert results.armor.rounds_armored.iloc[0] == approx(4 / 0.95)  # 1, 1, 2 and 2
    assert results.narrate().count("1 damage becomes 2") == 2
    assert results.damage.query("side == 'a' and chance > 0").damage.max() == 1
