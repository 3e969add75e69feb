"""The catalogue's creatures against their printed stat blocks, and the quick characters."""

import pytest
from helpers import book_line, damage, duel, exact, mean

import sim
from sim.dice import Dice
from sim.systems.games.d20.catalogue import CREATURES

approx = pytest.approx
D20 = range(1, 21)

# AC, flat-footed AC, initiative, and the bonus of each attack.
PRINTED = {
    "kobold": (15, 14, 1, [1]),
    "dire rat": (15, 12, 3, [4]),
    "goblin": (15, 14, 1, [2]),
    "skeleton": (15, 14, 5, [1]),
    "dwarf": (16, 16, 0, [3]),
    "elf": (15, 14, 1, [2]),
    "gnome": (16, 16, 0, [2]),
    "halfling": (16, 15, 1, [3]),
    "hobgoblin": (15, 14, 1, [2]),
    "zombie": (11, 11, -1, [2]),
    "orc": (13, 13, 0, [4]),
    "gnoll": (15, 15, 0, [3]),
    "lizardfolk": (15, 15, 0, [2, 2, 0]),
    "troglodyte": (15, 15, -1, [1, -1, -1]),
    "wolf": (14, 12, 2, [3]),
    "black bear": (13, 12, 1, [6, 6, 1]),
    "bugbear": (17, 16, 1, [5]),
    "worg": (14, 12, 2, [7]),
    "centaur": (14, 12, 2, [7, 3, 3]),
    "dire wolf": (14, 12, 2, [11]),
    "ogre": (16, 16, -1, [8]),
    "ogre zombie": (15, 15, -2, [9]),
    "troll skeleton": (14, 11, 7, [8, 8, 3]),
    "werewolf": (16, 14, 6, [4, 4, 0]),
    "brown bear": (15, 14, 1, [11, 11, 6]),
    "gargoyle": (16, 14, 2, [6, 6, 4, 4]),
    "minotaur": (14, 14, 0, [9, 4, 4]),
    "owlbear": (15, 14, 1, [9, 9, 4]),
    "troll": (16, 14, 2, [9, 9, 4]),
    "ettin": (18, 18, 3, [12, 12, 7, 7]),
    "girallon": (16, 13, 3, [12, 12, 12, 12, 7]),  # printed as 15, but its parts make 13
    "flesh golem": (18, 18, -1, [10, 10]),
    "hill giant": (20, 20, -1, [16, 11]),
    "ogre barbarian": (19, 19, 0, [16, 11]),
    "stone giant": (25, 23, 2, [17, 12]),
    "frost giant": (21, 21, -1, [18, 13]),
    "clay golem": (22, 22, -1, [14, 14]),
    "fire giant": (23, 23, -1, [20, 15, 10]),
}
DUMMY = {"hp": 500, "weapon": "club", "traits": ["construct"], "defense_bonus": -30}


def cell(*args, **keys):
    return duel(*args, **keys)._plan().cells[0]


def first_strike(*args):
    """A's first attack: its bonus, its damage's chances and the start of its threat range."""
    own = cell(*args)
    threats = [book_line(own, 0, "critical", natural=n, hit=True, confirmed=True) for n in D20]
    return book_line(own, 0, "bonus"), book_line(own, 0, "weapon_strike"), D20[threats.index(True)]


def chances(dice):
    return approx(dict(Dice.parse(dice).chances()))


def test_every_creature_is_checked():
    assert PRINTED.keys() == CREATURES.keys()


@pytest.mark.parametrize("name", PRINTED)
def test_as_printed(name):
    twins = cell(name, name)
    defenses = [book_line(twins, 0, "defense", ready=ready) for ready in (True, False)]
    initiative = min(book_line(twins, 0, "initiative")) - 1
    bonuses = [book_line(twins, 0, "bonus", n) for n in range(book_line(twins, 0, "attacks"))]
    assert (*defenses, initiative, bonuses) == PRINTED[name]


def test_a_creatures_armor_is_kept_in_its_parts():
    club = {"hp": 9, "weapon": {"damage": 20, "critical": "x1"}}
    assert damage(club, "ogre", {"armor_model": "protection"}) == approx(
        {0: 0.35, 20 - 5 - 3: 0.65}
    )


def test_changed_scores_move_a_printed_routine():
    strike = first_strike({"extends": "ogre", "str": 25, "bab": 4}, "orc")
    assert strike[:2] == (8 + 2 + 1, chances("2d8+10"))


def test_a_variant_that_changes_a_weapon_changes_it_for_creatures():
    assert max(damage("ogre", DUMMY, {"weapons": {"greatclub": {"damage": "1d4"}}})) == 4 + 7


def test_the_trolls_rend_follows_two_claws():
    claw, bite, rend = 3.5 + 6, 3.5 + 3, 7 + 9
    expected = 0.95 * (2 * claw + bite) + 0.95**2 * rend
    assert mean(damage("troll", DUMMY, per="turn")) == approx(expected)


def test_regeneration_heals_each_turn_up_to_full():
    sure = {"hp": 99, "weapon": {"damage": 6, "critical": "x1"}, "attack_bonus": 50}
    healer = {"hp": 7, "weapon": "net", "regeneration": 5}
    # Each hit leaves 1 hp and then 6, so it takes two hits in a row.
    row = exact(sure, healer, matchup={"first": "a"}, max_rounds=3)
    assert row.win_a == approx(0.95**2 + 0.05 * 0.95**2)
    assert row.dead_b == 0


def test_a_zombie_makes_one_attack_however_skilled():
    zombie = {"extends": "zombie", "weapon": "club", "bab": 11}
    assert damage(zombie, DUMMY, per="turn") == approx(damage(zombie, DUMMY))


def test_extra_dice_are_not_multiplied_and_energy_passes_armor():
    burning = {"hp": 9, "attacks": "slam +30 melee (10/x3 plus 1d2 fire)"}
    target = {"hp": 99, "weapon": "club", "natural_armor": 15}
    rules = {"armor_model": "protection"}
    assert set(damage(burning, target, rules)) == {0, 1, 2, 16, 17}
    assert set(damage(burning, target | {"immunities": ["fire"]}, rules)) == {0, 15}


@pytest.mark.parametrize(
    ("weapon", "dr", "most"),
    [
        ("longsword", "5/magic", 3),
        ("+1 longsword", "5/magic", 9),
        ("morningstar", "5/piercing", 8),
        ("morningstar", "5/adamantine and bludgeoning", 3),
        ({"extends": "morningstar", "material": "adamantine"}, "5/adamantine and bludgeoning", 8),
        ("+1 morningstar", "5/-", 4),
    ],
)
def test_damage_reduction(weapon, dr, most):
    assert max(damage({"hp": 9, "weapon": weapon}, DUMMY | {"dr": dr})) == most


@pytest.mark.parametrize("name", ["fighter", "barbarian", "rogue", "warrior"])
def test_a_class_gets_better_with_every_level(name):
    sweep = {"a.level": {"from": 1, "to": 20}}
    cells = duel({"class": name}, "ogre", sweep=sweep)._plan().cells
    health = [cell.game.gauges()[0].start for cell in cells]
    bonuses = [book_line(cell, 0, "bonus") for cell in cells]
    assert health == sorted(set(health)) and bonuses == sorted(bonuses) and len(cells) == 20


def test_other_keys_override_a_class_and_its_shield_is_put_away():
    row = sim.run(duel({"class": "fighter", "weapon": "greataxe", "hp": 1}, "goblin")).summary
    assert row.hp_left_a[0] == approx(1) and "shield is put away" in row.notes[0]


@pytest.mark.parametrize(
    ("change", "rules", "bonus", "dice", "threat"),
    [
        ({"feats": ["weapon focus", "weapon specialization"]}, {}, 9, "2d8+9", 20),
        ({"feats": ["improved critical"]}, {}, 8, "2d8+7", 19),
        ({"weapon_magic": 2}, {}, 10, "2d8+9", 20),
        ({"size": "medium"}, {}, 9, "1d10+7", 20),
        ({}, {"weapons": {"greatclub": {"enhancement": 3, "keen": True}}}, 11, "2d8+10", 19),
        ({}, {"weapons": {"greatclub": {"masterwork": True}}}, 9, "2d8+7", 20),
    ],
)
def test_what_is_added_to_a_printed_routine_counts(change, rules, bonus, dice, threat):
    strike = first_strike({"extends": "ogre", **change}, "orc", rules)
    assert strike == (bonus, chances(dice), threat)


def test_what_was_printed_with_a_routine_is_not_counted_twice():
    keys = {"hp": 9, "feats": ["weapon focus"], "attacks": "+1 longsword +5 melee (1d8+1/17-20)"}
    strike = first_strike(keys, "orc", {"weapons": {"longsword": {"keen": True}}})
    assert strike == (5, chances("1d8+1"), 17)


def test_an_ogre_has_no_hand_for_a_shield():
    rows = sim.run(duel("ogre", "troll", sweep={"a.shield": ["none", "tower shield"]})).summary
    assert rows.win_a[0] == rows.win_a[1] and "put away" in rows.notes[1]


def test_an_enhancement_of_0_outranks_a_classes_magic():
    cells = (
        duel({"class": "fighter", "level": 12}, "orc", sweep={"a.weapon.enhancement": [0, 1, 3]})
        ._plan()
        .cells
    )
    bonuses = [book_line(cell, 0, "bonus") for cell in cells]
    assert [bonus - bonuses[0] for bonus in bonuses] == [0, 1, 3]


def test_charging_trolls_do_not_rend_with_each_others_claws():
    charge = {"first": "b", "distance": 30, "count": 2}
    row = sim.run(duel(DUMMY | {"hp": 60}, "troll", matchup=charge, max_rounds=1)).summary.iloc[0]
    assert row.damage_per_attack_b == approx(0.95 * 9.5, abs=0.1)


@pytest.mark.parametrize("duels", [10, 5000])
def test_a_healer_who_cannot_be_hurt(duels):
    scenario = duel({"hp": 60, "weapon": "whip"}, "troll")
    row = sim.run(scenario, duels=duels).summary.iloc[0]
    assert (row.win_b, row.hp_left_b) == (1, 63)


def test_a_mob_keeps_reloading_when_its_front_fighter_deflects():
    shooter = {"hp": 60, "weapon": "heavy crossbow", "shield": "buckler"}
    how = {"rules": {"shield_model": "deflect"}, "matchup": {"count": 4}, "max_rounds": 4}
    target = {"hp": 300, "bab": 6, "weapon": "dagger"}
    plain, busy = (
        sim.run(duel(target, shooter | {"extra_deflections": n}, **how)).summary.damage_per_round_b[
            0
        ]
        for n in (0, 1)
    )
    assert 0.7 * plain < busy < plain
