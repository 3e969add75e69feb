"""Kept and exploding dice, against published figures, and wherever dice are written."""

from collections import Counter
from itertools import product

import pytest
from helpers import damage, mean

from sim.dice import Dice
from sim.rules import RealDice

approx = pytest.approx


def of_formula(formula, **more):
    book = {"attack": {"damage": formula}} | more
    return damage({"hp": 1}, {"hp": 1}, system="blank", rulebook=book, max_rounds=1)


def at_least(chances, least):
    return sum(chance for total, chance in chances.items() if total >= least)


def test_published_figures():
    assert mean(of_formula("4d6kh3")) == approx(12.2446, abs=5e-5)
    for sides, chance in {4: 0.625, 6: 0.75, 8: 0.8125, 10: 0.85, 12: 0.875}.items():
        assert at_least(of_formula(f"max(d6!, d{sides}!)"), 4) == approx(chance)
    assert at_least(of_formula("max(d4!, d6!)"), 8) == approx(0.1927, abs=5e-5)


def counted(count, sides, total):
    ways = Counter(map(total, product(range(1, sides + 1), repeat=count)))
    return {value: way / sides**count for value, way in ways.items()}


@pytest.mark.parametrize(
    ("formula", "count", "sides", "total"),
    [
        ("5d4kh2", 5, 4, lambda faces: sum(sorted(faces)[-2:])),
        ("4d5kl3", 4, 5, lambda faces: sum(sorted(faces)[:3])),
        ("9 - 3d4kh2", 3, 4, lambda faces: 9 - sum(sorted(faces)[1:])),
        ("reroll(d6 + 1, 2)", 2, 6, lambda faces: 1 + faces[faces[0] <= 2]),
        ("dice_of(2d3 + 4)", 2, 3, sum),
        ("most(2d6kh1 + 1) + average(2d4)", 0, 1, lambda _: 12),
        ("d2!", 10, 2, lambda faces: sum(faces[: faces.index(1) + 1]) if 1 in faces else 20),
    ],
)
def test_against_counting(formula, count, sides, total):
    assert of_formula(formula) == approx(counted(count, sides, total))


def test_exploding_dice_are_kept_by_their_whole_value():
    one = of_formula("d3!")
    assert of_formula("2d3!kh1") == approx(of_formula("highest(2, explode(d3))"))
    assert of_formula("3d3!kl1")[1] == approx(1 - (1 - one[1]) ** 3)
    assert RealDice(faces=[3, 3, 1, 2]).total(Dice.parse("2d3!kh1+1")) == 8


SURE = {"hp": 9, "attack_bonus": 50}
DUMMY = {"hp": 500, "weapon": "club", "traits": ["construct"]}
MEANS = {
    "2d4kh1": 50 / 16,
    "2d4kl1": 30 / 16,
    "d4!": 2.5 * (1 - 4**-10) / 0.75,
    "1d6 + -1 + 1": 3.5,
}


@pytest.mark.filterwarnings("ignore::sim.SimWarning")
@pytest.mark.parametrize(("dice", "average"), MEANS.items())
def test_wherever_dice_are_written(tmp_path, dice, average):
    def dealt(attacker, target=DUMMY, rules=None, **top):
        return mean(damage(attacker, target, rules, max_rounds=1, **top))

    assert dealt(SURE | {"weapon": {"damage": dice}}) == approx(0.95 * average)
    assert dealt({"hp": 9, "attacks": f"slam +50 melee ({dice})"}) == approx(0.95 * average)
    rider = {"hp": 9, "attacks": f"slam +50 melee (1 plus {dice} fire)"}
    assert dealt(rider) == approx(0.95 * (1 + average))

    maul, armored = SURE | {"weapon": {"damage": 45}}, DUMMY | {"armor": {"protection": dice}}
    assert dealt(maul, armored, {"armor_model": "protection"}) == approx(0.95 * (45 - average))

    pick = {"weapon": {"piercing": dice}, "skill": 30}
    assert dealt(pick, {"weapon": "axe"}, system="layered") == approx(0.99 * average)

    soldier = {"extends": "soldier", "damage_bonus": 0, "armor": "none"}
    new, low, high = (
        dealt(soldier | {"weapon": {"damage": own}}, soldier, system="d100")
        for own in (f"{dice} + 50", 50, 51)
    )
    assert new == approx(low + average * (high - low))

    sheet = tmp_path / "roster.csv"
    sheet.write_text(f"name,hp,ac,attacks\nbrute,9,10,slam +50 melee ({dice})\n")
    assert dealt("brute", roster=str(sheet)) == approx(0.95 * average)


def test_large_sums_are_worked_out():
    def total(faces):
        return 200 + 3 * faces[0] - 2 * faces[1] + faces[2]

    assert of_formula("200 + 3 * d12 - 2 * d12 + d12") == approx(counted(3, 12, total))
    giant = SURE | {"weapon": {"damage": "100d10", "critical": "x4"}}
    victim = {"hp": 900, "weapon": "club"}
    assert mean(damage(giant, victim, max_rounds=1)) == approx(550 * 0.95 * (1 + 3 / 20))
    riders = {
        "hp": 9,
        "attacks": "slam +50 melee (10d12 plus 10d6 fire plus 10d6 cold plus 8d8 acid)",
    }
    assert mean(damage(riders, DUMMY, max_rounds=1)) == approx(0.95 * (65 + 35 + 35 + 36))
