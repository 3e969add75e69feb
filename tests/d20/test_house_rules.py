"""The gallery, each rule's damage worked out here; and Unearthed Arcana's own figures."""

import pytest
from helpers import ROOT, damage, duel, exact, mean

import sim

approx = pytest.approx
D8 = range(1, 9)
ONCE = [roll + 3 for roll in D8]  # the gallery's longsword: +7 to hit, 1d8+3, 19-20/x2
TWICE = [one + other for one in ONCE for other in ONCE]


def average(amounts):
    amounts = list(amounts)
    return sum(amounts) / len(amounts)


def expected(defense, ordinary, critical=None):
    hit = min(28 - defense, 19) / 20
    return (hit - 0.1 * hit) * average(map(ordinary, ONCE)) + 0.1 * hit * average(
        map(critical or ordinary, TWICE)
    )


def against_plate(name, variant):
    scenario = sim.Scenario.load(ROOT / "scenarios" / "gallery" / f"{name}.toml")
    sweep = {"a.weapon": ["longsword"], "both.armor": ["full plate"]}
    table = sim.run(scenario.vary(sweep=sweep), duels=1).damage
    rows = table[(table.variant == variant) & (table.side == "a") & (table.per == "attack")]
    return (rows.damage * rows.chance).sum()


@pytest.mark.parametrize(
    ("name", "variant", "worked_out"),
    [
        ("minimum-damage", "at-least-1", expected(11, lambda n: max(n - 8, 1))),
        ("armor-percent", "percent", expected(11, lambda n: n * 44 // 100)),
        (
            "armor-dice",
            "dice",
            expected(11, lambda n: average(max(n - d, 0) for d in range(1, 13))),
        ),
        ("typed-reduction", "typed", expected(11, lambda n: max(n - 8, 0), lambda n: n)),
        ("weapon-against-armor", "by-type", expected(11 + 10, lambda n: n)),
        ("armor-points", "points", 0),  # no first blow gets past 40 points
        ("unearthed-arcana", "hybrid", expected(11 + 4, lambda n: max(n - 4, 0))),
    ],
)
def test_gallery(name, variant, worked_out):
    assert against_plate(name, variant) == approx(worked_out)
    assert against_plate(name, "base") == approx(expected(19, lambda n: n))


SOLDIER = {"hp": 12, "bab": 4, "str": 16, "weapon": "longsword"}


def test_gallery_bab_as_defense():
    rules = sim.Scenario.load("bab-defense").to_dict()["variants"]
    rules = rules["protection"] | {"bab_defense": rules["bab-defense"]["bab_defense"]}
    found = mean(damage(SOLDIER, SOLDIER | {"armor": "chain shirt"}, rules))
    assert found == approx(expected(10 + 4, lambda n: n - 4))


def test_a_pool_of_points_is_as_good_as_that_many_hit_points():
    pooled = SOLDIER | {"armor": {"points": 7}}
    assert mean(damage(SOLDIER, pooled)) == approx(expected(10, lambda n: max(n - 7, 0)))
    one, other = exact(SOLDIER, pooled), exact(SOLDIER, SOLDIER | {"hp": 19})
    assert (one.win_a, one.rounds_mean) == approx((other.win_a, other.rounds_mean))
    armor = sim.run(duel(SOLDIER, pooled), exact=True).armor
    assert armor.hp_equivalent[0] == approx(7)


def test_penetration_takes_from_a_roll_but_not_from_a_share():
    rules = {"penetration": "listed"}
    pick = {"hp": 9, "weapon": {"damage": 10, "critical": "x1", "penetration": 2}}
    assert set(damage(pick, SOLDIER | {"armor": {"protection": "1d4"}}, rules)) == {0, 8, 9, 10}
    assert set(damage(pick, SOLDIER | {"armor": {"protection": "35%"}}, rules)) == {0, 6}


def test_a_weapon_of_two_types_uses_the_better():
    target = SOLDIER | {
        "traits": ["undead"],
        "armor": {"protection": {"piercing": 3, "slashing": 1}},
    }
    assert max(damage({"hp": 9, "weapon": "dagger"}, target)) == 4 - 1


def hybrid(weapon=None, **target):
    """Armor Class and damage reduction, read from how a blow of 30 fares."""
    probe = {
        "hp": 9,
        "attack_bonus": 10,
        "weapon": {"damage": 30, "critical": "x1", **(weapon or {})},
    }
    chances = damage(probe, {"hp": 9, "weapon": "club", **target}, {"armor_model": "hybrid"})
    extra = (weapon or {}).get("enhancement", 0)
    return round(11 + extra + 20 * chances[0]), 30 + extra - max(chances)


ARCANA = {
    "padded": (1, 0), "leather": (1, 1), "studded leather": (2, 1), "chain shirt": (2, 2),
    "hide": (2, 1), "scale mail": (2, 2), "chainmail": (3, 2), "breastplate": (3, 2),
    "splint mail": (3, 3), "banded mail": (3, 3), "half-plate": (4, 3), "full plate": (4, 4),
    "+3 chain shirt": (5, 2),
}  # fmt: skip


@pytest.mark.parametrize("armor", ARCANA)
def test_unearthed_arcanas_table(armor):
    bonus, reduction = ARCANA[armor]
    assert hybrid(armor=armor, defense_bonus=5) == (15 + bonus, reduction)


@pytest.mark.parametrize(
    ("natural", "reduction"), [(4, 0), (5, 1), (9, 1), (10, 2), (24, 4), (44, 8)]
)
def test_unearthed_arcanas_natural_armor(natural, reduction):
    assert hybrid(natural_armor=natural)[1] == reduction


def test_unearthed_arcanas_examples():
    assert hybrid(**{"class": "barbarian", "level": 7, "armor": "breastplate"})[1] == 3
    assert hybrid(natural_armor=10, dr="5/-") == (18, 7)  # the mummy
    dragon = {"natural_armor": 24, "size": "huge", "dr": "10/magic"}
    assert hybrid(**dragon) == (28, 10)
    assert hybrid({"enhancement": 1}, **dragon) == (28, 4)
    # Printed with AC 20, which leaves out its size and Dexterity.
    assert hybrid(extends="frost giant", dr="1/-") == (18, 4)
