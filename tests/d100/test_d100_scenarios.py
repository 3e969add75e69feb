"""The system as a scenario's author meets it: tables, stand-ins, house rules and mistakes."""

import pytest
from helpers import duel

import sim
from sim.errors import SimError
from sim.rules import check_contract, house_rule
from sim.runner.study import Study


def cell(scenario):
    return Study.of(scenario, jobs=1).plan.cells[0]


def ready(**changes):
    return cell(duel({"extends": "soldier", **changes}, "soldier", system="d100")).fighters[0]


def test_the_other_reading_of_every_assumption_keeps_the_contract():
    assumed = [key for key in sim.systems.load("d100").rules._keys() if key.about.assumption]
    rules = {key.name: next(a for a in key.alternatives if a != key.default) for key in assumed}
    feint = {"used_on": "attack", "defense_modifier": -2, "cost": 2}
    a = {"extends": "knight", "charge": True, "maneuver": feint, "combat_points": 4}
    b = {"extends": "archer", "tactic": "cautious", "senses": 25}
    check_contract(duel(b, a, rules, "d100", {"prone": "b"}), duels=100)


def test_every_ready_fighter_can_fight():
    everyone = sim.Scenario(system="d100", matchups=[{"a": "creatures", "b": "bandit"}])
    wins = sim.run(everyone, exact=True, jobs=1).summary.set_index("a").win_a
    assert wins["peasant"] < wins["bandit"] < wins["knight"]


def test_endurance_is_of_a_wearer_who_only_defends(scenario):
    # No exceptional attack: only a 1 to 9 passes. Any blow drops the wearer, or in armor, half do.
    wearer = {"vitality": 1, "armor": {"torso": 3}, "charge": True}
    fight = scenario({"attack_bonus": -41}, wearer, max_rounds=2000)
    row = sim.run(fight, exact=True, jobs=1).armor.iloc[0]
    assert row.rounds_bare == pytest.approx(1 / (0.09 * 0.5))
    assert row.endurance == pytest.approx(2)
    assert row.armor == "torso 3"


def test_the_damage_table_is_of_an_ordinary_round(scenario):
    charger = {"charge": True, "tactic": "all_out", "weapon": {"damage": "1"}}
    fight = scenario(charger, {"tactic": "all_out"}, {"surprise_rounds": 2}, {"surprised": "b"})
    table = sim.run(fight, duels=1, jobs=1).damage
    turn = table[(table.side == "a") & (table.per == "turn")]
    # Each of two attacks deals 0, 1 or 2 with chances 0.5, 0.45 and 0.05.
    assert list(turn.chance) == pytest.approx([0.25, 0.45, 0.2525, 0.045, 0.0025])


def test_stand_ins_are_marked():
    results = sim.run(duel("soldier", "brawler", system="d100"), duels=10, jobs=1)
    assert list(results.armor.armor) == ["medium (stand-in)"]
    assert results.summary.notes[0] == "rests on stand-in figures"
    assert [remark.split(",")[0] for remark in ready().remarks()] == [
        "stand-in vitality and damage",
        "stand-in armor",
    ]


def test_a_users_own_figures_are_not_stand_ins():
    weapon = {"extends": "sword", "damage": "2d6"}
    assert ready(vitality=20, damage_bonus=1, weapon=weapon, armor={"torso": 2}).remarks() == ()
    assert ready(armor={"extends": "heavy", "head": 0}).armor.stand_in


def test_one_who_lacks_something_fights_only_if_asked():
    sorceress = {"extends": "peasant", "lacks": ["spells"]}
    with pytest.raises(SimError, match="without what decides its fights: spells"):
        cell(duel(sorceress, "bandit", system="d100"))
    allowed = duel(sorceress, "bandit", system="d100", weapons_only=True)
    assert sim.run(allowed, duels=10, jobs=1).summary.weapons_only[0] == "A: spells"


def test_a_house_rule_is_the_same_as_a_line_and_in_python():
    @house_rule("every hit deals this much more", default=0)
    def keener(roll, blow, more):
        return blow.dealing(blow.damage + more * (blow.target.vitality > 0))

    def wins(rules, **top):
        scenario = duel("peasant", "brawler", rules, "d100", max_rounds=8, **top)
        return sim.run(scenario, exact=True, jobs=1).summary.win_b[0]

    as_a_line = wins({"attack": {"damage": "usual + 2"}})
    assert wins({"keener": 2}, plugins=[keener]) == pytest.approx(as_a_line)
    assert as_a_line > wins({}) + 0.01


def test_boosts():
    more = ready(armor={"torso": 2}).boosts(3)
    assert list(more) == ["attack", "damage", "defense", "protection", "hit point"]
    assert more["protection"].armor.points == {"head": 3, "torso": 5, "arms": 3, "legs": 3}
    assert (more["damage"].damage_bonus, more["hit point"].vitality) == (6, 23)
    assert ready(armor="none").boosts(1)["protection"].armor.torso == 1


def test_attack_and_defense_bonuses(bout):
    fight = bout({"attack_bonus": 5}, {"defense_bonus": 7})
    assert fight.round(55, 57, 99)[0] == "A deflected"


def test_sweeps(scenario):
    sweep = {"a.armor": "all", "a.off_hand": ["none", "dagger"]}
    cells = Study.of(scenario({"shield": True}, sweep=sweep), jobs=1).plan.cells
    assert [one.labels[3] for one in cells[::2]] == ["none", "light", "medium", "heavy"]
    assert "shield is put away" in cells[1].notes[0]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"a": {"stance": "aggressive", "weapon_skill": 2}}, "stance: a stance needs weapon_skill"),
        ({"a": {"shield": True, "off_hand": "dagger"}}, "shield: the off hand holds a weapon"),
        ({"a": {"shield": True, "weapon": "greatsword"}}, "shield: the greatsword takes both"),
        ({"a": {"off_hand": "dagger", "weapon": "none"}}, "off_hand: a second weapon needs"),
        ({"a": {"off_hand": "bow"}}, "off_hand: must be a one-handed melee weapon"),
        ({"a": {"charge": True, "weapon": "bow"}}, "charge: nobody charges with a missile"),
        ({"a": {"senses": {"level": 6}}}, "senses: .* a level of 1 to 5"),
        ({"a": {"weapon_skill": 6}}, "weapon_skill: .* at most 5"),
        ({"a": {"armor": {"chest": 3}}}, "armor.chest: unknown key"),
        ({"a": {"armor": 3}}, "armor: .* like { torso = 3 }"),
        ({"a": {"maneuver": "feint"}}, r"maneuver: .*\[maneuvers.NAME\]"),
        ({"rules": {"health_states": [{"at": 50, "modifier": -10}]}}, "at: .* a share"),
        ({"rules": {"health_states": [{"at": 0.5, "modifer": -1}]}}, 'Did you mean "modifier"'),
        ({"matchup": {"difficulty": 8}}, "difficulty: .* at most 7"),
    ],
)
def test_mistakes_name_the_key_and_the_fix(scenario, keys, said):
    with pytest.raises(SimError, match=said):
        cell(scenario(**keys))
