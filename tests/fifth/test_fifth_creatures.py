"""The catalogue against the figures that the System Reference Document 5.1 prints."""

import csv
from math import floor
from pathlib import Path

import pytest
from helpers import ROOT, book_line, duel, exact

import sim
from sim.dice import Dice
from sim.systems.games.fifth.catalogue import CREATURES

PRINTED = list(csv.DictReader((Path(__file__).parent / "printed.csv").read_text().splitlines()))
HARMLESS = {"frog", "sea horse", "shrieker", "vampire, mist form"}
DUMMY = {"hp": 1000, "weapon": "club"}


def cells(fighters, rules=None):
    scenario = sim.Scenario(
        system="5e",
        weapons_only=True,
        variants={"only": rules or {}},
        fighters={"dummy": DUMMY},
        matchups=[{"a": list(fighters), "b": "dummy"}],
    )
    return dict(zip(fighters, scenario._plan(True).cells, strict=True))


@pytest.fixture(scope="module")
def everyone():
    return cells(CREATURES)


def test_every_creature_has_its_printed_figures(everyone):
    assert [row["creature"] for row in PRINTED] == list(CREATURES) and len(PRINTED) == 334
    for row in PRINTED:
        name, cell = row["creature"], everyone[row["creature"]]
        creature = cell.fighters[0]
        assert (book_line(cell, 1, "defense"), creature.hp) == (int(row["ac"]), int(row["hp"]))
        found = {
            weapon.name: f"{use.bonus:+} "
            + "+".join(
                str(max(floor(dice.mean), 1))
                for dice in (weapon.damage, *(rider.dice for rider in weapon.extra_damage))
            )
            for weapon, use in creature.attacks.attacks
            if weapon.damage != Dice()
        }
        printed = [one.partition(" +") for one in row["attack means"].split(";") if one]
        assert found == {a: f"+{rest}" for a, _, rest in printed}, name


def test_the_book_gives_a_routine_its_printed_bonus_and_damage(everyone):
    for name, cell in everyone.items():
        attacks = cell.fighters[0].attacks.attacks
        for weapon, use in [one for one in attacks if one.use.count][: not cell.fighters[0].area]:
            assert book_line(cell, 0, "bonus") == use.bonus, name
            assert book_line(cell, 0, "flat_damage") == weapon.damage.flat, name


def test_the_figures_that_a_popular_copy_has_wrong():
    assert "cold" in CREATURES["ice devil"]["immunities"]
    assert CREATURES["magma mephit"]["casting"]["innate"] == {"heat metal": 1}
    assert CREATURES["iron golem"]["area"]["recharge"] == 6
    spear = CREATURES["gladiator"]["attacks"][0]
    assert (spear["count"], spear["from_behind"]) == (3, 2)
    assert CREATURES["solar"]["effects"][0]["most_hp"] == 100


def test_a_creature_fights_or_says_why_not(everyone):
    remarks = {name: " ".join(cell.fighters[0].remarks()) for name, cell in everyone.items()}
    assert {name for name in remarks if "cannot win" in remarks[name]} >= HARMLESS
    assert sum("lacks" in keys for keys in CREATURES.values()) <= 12
    some = [*list(CREATURES)[::19], "frog"]
    scenario = sim.Scenario(system="5e", matchups=[{"a": some, "b": "commoner"}], weapons_only=True)
    summary = sim.run(scenario, duels=200, jobs=1).summary
    assert dict(zip(summary.a, summary.win_a > 0, strict=True)) == {
        name: name not in HARMLESS for name in some
    }


def test_what_decides_fights_is_data_that_is_played_or_owned_up_to(everyone):
    ghoul, lich = everyone["ghoul"].fighters[0], everyone["lich"].fighters[0]
    (claws,) = ghoul.all_effects
    assert (claws.save, claws.dc, claws.conditions) == ("con", 10, {"paralyzed"})
    assert (lich.casting.dc, lich.casting.slots) == (20, (4, 3, 3, 3, 3, 1, 1, 1, 1))
    assert [one.cost for one in lich.effects if one.when == "legendary"] == [1, 2, 2, 3]
    refused = sorted(name for name, cell in everyone.items() if cell.fighters[0].lacking())
    manual = " ".join((ROOT / "docs" / "systems" / "5e.md").read_text("utf-8").split())
    assert len(refused) <= 20 and f"{', '.join(refused[:-1])} and {refused[-1]}." in manual


@pytest.mark.parametrize(
    ("name", "defense", "soak"),
    [
        ("veteran", 10, 7),
        ("owlbear", 11, 2),
        ("goblin", 14, 1),
        ("lizardfolk", 12, 3),
        ("wolf", 12, 1),
    ],
)
def test_armor_is_split_from_the_printed_armor_class(name, defense, soak):
    cell = cells([name], {"armor_model": "protection"})[name]
    assert (book_line(cell, 1, "defense"), book_line(cell, 1, "soak")) == (defense, soak)


@pytest.mark.parametrize(
    ("name", "routine"),
    [
        ("veteran", ["longsword", "longsword", "shortsword"]),
        ("hydra", ["bite"] * 5),
        ("elephant", ["gore"]),
        ("tyrannosaurus rex", ["bite"]),
        ("vampire spawn", ["claws", "claws"]),
    ],
)
def test_routines(everyone, name, routine):
    attacks = everyone[name].fighters[0].attacks.attacks
    assert [weapon.name for weapon, use in attacks for _ in range(use.count)] == routine


def test_a_vampire_grapples_in_place_of_a_blow_and_then_bites():
    prey = {"hp": 500, "ac": 1, "attacks": [], "creature_type": "beast"}  # hit on 2 or more
    matchup = {"a": "vampire spawn", "b": "prey", "first": "a"}
    scenario = sim.Scenario(system="5e", fighters={"prey": prey}, matchups=[matchup], max_rounds=1)
    dealt = sim.run(scenario, duels=4000, jobs=1).summary.damage_per_round_a[0]
    bite, claws = 0.95 * 13.5 + 0.05 * 10.5, 0.95 * 8 + 0.05 * 5
    assert dealt == pytest.approx(0.95 * bite + 0.05 * claws, abs=0.3)


def uses(members, foe, front=None):
    """Of the last member's actions, in one round."""
    scenario = sim.Scenario(
        system="5e",
        max_rounds=1,
        fighters={"dummy": DUMMY, "bones": DUMMY | {"immunities": "necrotic"}},
        groups={"side": {"members": members} | ({"front": front} if front else {})},
        matchups=[{"a": "side", "b": foe}],
    )
    table = sim.run(scenario, duels=16, jobs=1).actions
    return table[table.fighter == members[-1]].set_index("name").uses


def test_an_ankheg_sprays_only_when_it_cannot_bite():
    assert uses(["dummy", "ankheg"], "dummy")["acid spray"] == 0
    assert uses(["dummy", "ankheg"], "dummy", front=1)["acid spray"] == 1


def test_a_lich_does_not_disrupt_the_life_of_those_who_are_immune():
    assert uses(["lich"], "3 dummy")["disrupt life"] >= 1
    assert uses(["lich"], "3 bones").get("disrupt life", 0) == 0


def test_a_creature_with_no_attack_loses():
    assert exact("shrieker", "orc", system="5e").win_b == pytest.approx(1)


def test_the_duel_is_told():
    scenario = duel("veteran", "owlbear", {"armor_model": "protection"}, "5e")
    story = sim.run(scenario, duels=1).narrate()
    assert "with longsword" in story and "soak: 2" in story and "wins in round" in story


def test_legendary_resistance_is_told():
    stun = {"name": "stun", "when": "aura", "save": "con", "dc": 99, "conditions": "stunned"}
    scenario = duel(DUMMY | {"effects": [stun]}, DUMMY | {"legendary_resistance": 1}, {}, "5e")
    assert "legendary resistances 1 -> 0" in sim.run(scenario, duels=1).narrate()
