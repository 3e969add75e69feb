"""One attack with scripted dice, and the numbers that it is made against."""

import pytest
from helpers import book_line, damage, duel, exact, mean

import sim
from sim.engine.game import A, B, Gauges, Outcome
from sim.engine.roll import RealDice
from sim.errors import SimError
from sim.runner.study import Study

AXE = {"weapon": "axe"}  # attacks at +2; Evasion and Block are 11; 40 hit points
TRAINED = AXE | {"armor_skill": 4}
SHIELD = AXE | {"off_hand": "medium shield"}


def cell(a=AXE, b=AXE, rules=None, **top):
    return Study.of(duel(a, b, rules, "layered", **top), jobs=1).plan.cells[0]


def game(*args, **top):
    return cell(*args, **top).game


def attack(fight, *faces, tenths=400):
    """A's attack, which must use every face."""
    gauges, left = Gauges(fight.gauges()), iter(faces)
    gauges._show([tenths, 400])
    effect = fight.step(RealDice(faces=left), fight.typical_turn(A), gauges).effect
    assert not list(left)
    return effect


def defenses(target, rules=None):
    """Before the target's guard is up, and after."""
    guarded = {"state": {"on_guard": True}} | (rules or {})
    return tuple(book_line(cell(AXE, target, own), A, "defense") for own in (rules, guarded))


def test_a_tie_goes_to_the_attacker_unless_the_variant_says_otherwise():
    assert attack(game(), 9, 3, 4).damage == 70
    assert attack(game(), 8).outcome == Outcome.MISSED
    assert attack(game(rules={"tie": "defender"}), 9).outcome == Outcome.MISSED


def test_a_ten_adds_one_more_die_and_no_more():
    assert attack(game(b=AXE | {"dex": 13}), 10, 10, 1, 1).damage == 20
    assert attack(game(b=AXE | {"dex": 14}), 10, 10).outcome == Outcome.MISSED
    assert attack(game(), 10, 1, 1, 1).damage == 20


def test_a_one_adds_nothing_and_a_second_one_misses():
    master = game(AXE | {"skill": 8, "specialized": True})
    assert attack(master, 1, 2, 6, 6).damage == 120
    assert attack(master, 1, 1).outcome == Outcome.MISSED
    assert attack(game(), 1, 10).outcome == Outcome.MISSED


@pytest.mark.parametrize(
    ("tenths", "penalty"), [(301, 0), (300, 1), (201, 1), (200, 3), (101, 3), (100, 5), (1, 5)]
)
def test_wound_penalties(tenths, penalty):
    fight = game(AXE | {"skill": 8})
    assert attack(fight, 3 + penalty, 1, 1, tenths=tenths).damage == 20
    assert attack(fight, 2 + penalty, tenths=tenths).outcome == Outcome.MISSED
    assert attack(game(AXE | {"skill": 8}, AXE, {"wounds": False}), 3, 1, 1, tenths=tenths).damage


@pytest.mark.parametrize(
    ("weapon", "armor", "rules", "tenths"),
    [
        ("axe", ["chainmail"], {}, 49),
        ("axe", ["doublet", "chainmail", "plate"], {}, 21),
        ("war pick", ["plate"], {}, 63),
        ("war pick", ["gambeson"], {}, 70),
        ("axe", [{"extends": "plate", "slashing": 12}], {}, 0),
        ({"extends": "axe", "armor_piercing": 3}, [{"extends": "plate", "slashing": 12}], {}, 7),
        ("axe", ["chainmail"], {"armor": {"chainmail": {"slashing": 5}}}, 35),
        ("axe", ["chainmail"], {"weapons": {"axe": {"armor_piercing": 1}}}, 56),
        ("axe", ["chainmail"], {"dr_percent": 5}, 60),
        ("axe", ["chainmail"], {"dr_percent": 5, "rounding": "down"}, 59),
        ("axe", ["chainmail"], {"dr_percent": 8, "rounding": "up"}, 54),
        ("axe", ["chainmail", "plate"], {"dr_cap": 50}, 35),
    ],
)
def test_seven_damage_through_the_stack(weapon, armor, rules, tenths):
    fight = game({"weapon": weapon, "skill": 9}, TRAINED | {"armor": armor}, rules)
    assert attack(fight, 9, 3, 4).damage == tenths


def test_the_attacker_picks_the_damage_type():
    sword = {"weapon": "longsword"}
    mail = TRAINED | {"armor": ["chainmail"]}
    assert attack(game(sword, mail), 9, 4, 4).damage == 80  # 2d4 whole beats 70% of 2d6
    assert attack(game(sword, mail, {"damage_type": "biggest"}), 9, 6, 6).damage == 84
    # 70% of 2d4 ties with 1d6, and slashing is listed first.
    assert attack(game({"weapon": "short sword"}, mail), 9, 4, 4).damage == 56


@pytest.mark.parametrize(
    ("keys", "nimble", "strong"),
    [
        ({}, 15, 15),
        ({"rea": 5}, 16, 16),
        ({"armor": ["leather"]}, 16, 14),
        ({"armor": ["chainmail"]}, 15, 15),
        ({"armor": ["lamellar"]}, 14, 17),
        ({"armor": ["plate"]}, 13, 16),
        ({"armor": ["mithril plate (type)"]}, 14, 15),
        ({"off_hand": "dagger"}, 15, 16),
        ({"weapon": "dagger"}, 15, 15),
        ({"off_hand": "tower shield", "armor": ["lamellar"]}, 14, 19),
    ],
)
def test_evasion_and_block(keys, nimble, strong):
    assert defenses(TRAINED | keys | {"dex": 6, "str": 0}) == (nimble, nimble)
    assert defenses(TRAINED | keys | {"dex": 0, "str": 6}) == (strong, strong)


def test_the_designers_knobs_on_defense():
    assert defenses(AXE, {"bare_type": "light"}) == (12, 12)
    assert defenses(SHIELD, {"shield_passive": 3}) == (14, 14)
    assert defenses(SHIELD, {"shields": {"medium shield": {"deflecting": 2}}}) == (13, 13)
    assert defenses(AXE | {"off_hand": "dagger"}, {"auxiliary_passive": 0}) == (11, 11)
    assert defenses(TRAINED | {"armor": "plate"}, {"heavy_block": 3}) == (14, 14)


def test_guard_adds_to_either_defense_and_hiding_to_block_alone():
    assert defenses(SHIELD | {"guard": 2}) == (12, 14)
    assert defenses(SHIELD | {"guard": 2, "tactic": "hide"}) == (12, 16)
    assert defenses(SHIELD | {"guard": 2, "dex": 9}) == (18, 20)
    assert defenses(SHIELD | {"guard": 2, "dex": 9, "tactic": "hide"}) == (18, 18)
    assert defenses(AXE | {"off_hand": "tower shield", "guard": 1, "tactic": "hide"}) == (13, 18)


@pytest.mark.parametrize("attacks", [1, 0])
def test_the_guard_goes_up_after_the_first_turn_even_for_one_who_never_attacks(attacks):
    rules = {"turn": {"attacks": f"{attacks} if guard else 1"}, "attack": {"damage": "1"}}
    rows = (
        exact(AXE, AXE | {"guard": 1}, rules, "layered", {"first": side}, max_rounds=1)
        for side in "ab"
    )
    assert [row.missed_a for row in rows] == pytest.approx([0.8, 0.9])  # a 9 hits, then a 10


def first(duel, faces):
    return dict(duel.start(RealDice(faces=faces)).notes)["order"][0][0]


def test_initiative():
    clever, heavy = AXE | {"int": 4}, AXE | {"rea": 4, "armor": ["plate"]}
    assert first(game(clever), [4, 5]) == A
    assert first(game(heavy), [4, 5]) == B  # untrained: +4 -2
    assert first(game(clever), [3, 5, 2]) == B
    assert first(game(clever, AXE, {"initiative_tie": "modifier"}), [3, 5]) == A
    assert first(game(matchup={"first": "b"}), []) == B


@pytest.mark.parametrize(
    ("kind", "rank", "bonus"),
    [("melee", 4, 2), ("melee", 3, 0), ("missile", 4, 0), ("magic", 0, -2), ("firearm", 4, 2)],
)
def test_plate_hinders_the_untrained_and_is_cumbersome(kind, rank, bonus):
    keys = {"weapon": {"piercing": "1d8", "kind": kind}, "armor": "plate", "armor_skill": rank}
    assert book_line(cell(keys), A, "bonus") == bonus


def test_a_cold_iron_bash_adds_a_d6_against_fey():
    basher = {"off_hand": "cold iron medium shield", "tactic": "bash", "athletics": 5, "con": 3}
    basher |= {"weapon": "war pick", "skill": 9, "specialized": True}
    padded = AXE | {"armor": ["heavy gambeson"]}  # Evasion 12, bludgeoning DR 3
    assert attack(game(basher, padded), 6).outcome == Outcome.MISSED
    assert attack(game(basher, padded), 7).damage == 21
    assert attack(game(basher, padded | {"creature_type": "Fey"}), 7, 5).damage == 56


def test_a_fighter_can_be_made_to_fight_on_below_zero():
    nail = {"weapon": {"piercing": 10}, "skill": 30}
    for out_at, blows in ((0, 4), (-10, 5)):
        scenario = duel(nail, {"weapon": {"piercing": 0}}, {"out_at": out_at}, "layered")
        assert sim.run(scenario, exact=True).summary.rounds_mean[0] == pytest.approx(blows / 0.99)


def test_each_boost_is_worth_one_point():
    base = cell(AXE, TRAINED | {"armor": ["chainmail"]})
    a, b = (fighter.boosts(1) for fighter in base.fighters)
    assert list(a) == ["attack", "damage", "defense", "protection", "penetration", "hit point"]
    assert attack(base.with_fighter(A, a["attack"]).game, 8, 3, 4).damage == 49
    assert attack(base.with_fighter(A, a["damage"]).game, 9, 3, 4).damage == 56
    assert attack(base.with_fighter(A, a["penetration"]).game, 9, 3, 4).damage == 56
    assert attack(base.with_fighter(B, b["protection"]).game, 9, 3, 4).damage == 42
    assert attack(base.with_fighter(B, b["defense"]).game, 9).outcome == Outcome.MISSED
    assert a["hit point"].health() == 41


def test_the_damage_table_is_in_hit_points():
    chances = damage(AXE, TRAINED | {"armor": ["chainmail"]}, system="layered")
    assert mean(chances) == pytest.approx(0.2 * 7 * 0.7)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (AXE | {"tactic": "hide", "guard": 1}, "hide needs a shield"),
        (AXE | {"tactic": "bash", "off_hand": "dagger"}, "bash needs a shield"),
        (SHIELD | {"tactic": "hide"}, "guard of 1 or more"),
        (SHIELD | {"weapon": "halberd"}, "needs both hands"),
        (AXE | {"off_hand": "mace"}, "a shield or an auxiliary weapon"),
        (AXE | {"off_hand": "tower sheild"}, 'Did you mean "tower shield"'),
        (AXE | {"guard": 6}, "at most 5"),
        ({"weapon": {"armor_piercing": 1}}, "needs dice"),
        ({"weapon": {"damage": "1d8"}}, "each have their own"),
        (AXE | {"off_hand": {"extends": "dagger", "deflecting": 2}}, "auxiliary_passive"),
        ({"str": 3}, "nothing to fight with"),
    ],
)
def test_an_impossible_kit_is_an_error(keys, message):
    with pytest.raises(SimError, match=message):
        game(keys)


def test_a_swept_two_handed_weapon_puts_the_shield_away():
    found = cell(SHIELD | {"tactic": "hide", "guard": 1}, sweep={"a.weapon": ["greatsword"]})
    assert found.game == game({"weapon": "greatsword", "guard": 1})
    assert "off hand is put away" in found.notes[0]


def test_the_narration_shows_each_roll_and_subtraction():
    pick = {"weapon": {"extends": "war pick", "piercing": 10, "bludgeoning": "none"}, "skill": 20}
    scenario = duel(pick, "knight", system="layered", matchup={"first": "a"})
    told = sim.run(scenario, duels=1).narrate()
    first = told.partition("B attacks")[0]
    for part in ("A attacks B with war pick", "bonus: 20", "defense: 15", "dr: 3", "reduction: 10"):
        assert part in first
    assert "damage: 9" in first and "B: 40 -> 31 hp" in first
