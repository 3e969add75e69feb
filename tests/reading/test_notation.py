"""Dice and printed attack lines."""

import pytest

from sim import systems
from sim.dice import Dice
from sim.systems.games.d20.attack_line import read_routine
from sim.systems.keys.armory import Armory


@pytest.mark.parametrize(
    ("text", "lowest", "highest"),
    [
        ("1d8+4", 5, 12),
        ("2d6-1", 1, 11),
        ("1d8+1d6", 2, 14),
        ("d6", 1, 6),
        ("1d8 + 4", 5, 12),
        ("2D6", 2, 12),
        ("2d6−1", 1, 11),
        ("2d6 – 1", 1, 11),
        ("1k8", 1, 8),
        ("1к8", 1, 8),
        ("1Д8", 1, 8),
        ("d%", 1, 100),
        ("3", 3, 3),
    ],
)
def test_dice_spellings(text, lowest, highest):
    assert (Dice.parse(text).lowest, Dice.parse(text).highest) == (lowest, highest)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("1-8", "range"),
        ("2d", "cannot read"),
        ("1d6 2", "cannot read"),
        ("0d6", "no dice"),
        ("999999999d6", "limit"),
        ("1d1000", "limit"),
    ],
)
def test_dice_that_are_refused(text, why):
    with pytest.raises(ValueError, match=why):
        Dice.parse(text)


def routine(line):
    return read_routine(line, Armory(systems.load("d20").shelves))


def numbers(line):
    return "; ".join(
        " ".join(
            [
                "/".join(map(str, one.bonuses)),
                str(one.weapon.damage.plus(one.damage_bonus)),
                str(one.weapon.critical),
                *(f"{extra.dice}:{extra.energy}" for extra in one.weapon.extra_damage),
            ]
        )
        for one in routine(line).weapons
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("2 claws +9 melee (1d6+5) and bite +4 melee (1d8+2)", "9/9 1d6+5 x2; 4 1d8+2 x2"),
        ("Maul +16/+11 (2d6+10/19–20/×3 plus 2d6 fire)", "16/11 2d6+10 19-20/x3 2d6:fire"),
        ("bite +3 (1d4), 2 horns −1 (1d3−1)", "3 1d4 x2; -1/-1 1d3-1 x2"),
        ("Gore+2 melee, (1d6+1); or sling +3 ranged (1d3)", "2 1d6+1 x2"),
        ("web +5 ranged or bite +4 melee(1d6)", "4 1d6 x2"),
        ("2x claw +5 (1d4)", "5/5 1d4 x2"),
        ("claw (×3) +5 (1d4)", "5/5/5 1d4 x2"),
        ("two claws +5/+5 (1d4)", "5/5 1d4 x2"),
        ("2 +1 kukris +8/+3 (1d4+2/18- 20)", "8/8/3/3 1d4+2 18-20/x2"),
        ("+2 composite shortbow (+3 Str bonus) +9 ranged (1d6+5/x3)", "9 1d6+5 x3"),
        ("bite +5 (1d6) plus 1d6 cold, claw +2 (1d4)", "5 1d6 x2 1d6:cold; 2 1d4 x2"),
        ("bite +5 (1d8+3 + 1d6 acid)", "5 1d8+3 x2 1d6:acid"),
        ("bite +5 (1d8 plus grab/19-20", "5 1d8 19-20/x2"),
        ("pick +5 (1d6+2/19-20/4)", "5 1d6+2 19-20/x4"),
        ("Melee 4 tentacles +10 (1d6+5)", "10/10/10/10 1d6+5 x2"),
        ("Full Attack: two claws +1 (1d4)", "1/1 1d4 x2"),
        ("Melee +1 longsword +8 (1d8+4)", "8 1d8+4 x2"),
        ("Melee bite +3 (1d4) Ranged 2 javelins +1 (1d6)", "3 1d4 x2"),
        ("up to 3 bites +2 (1d4)", "2/2/2 1d4 x2"),
        ("two handed sword of nine lives +2 (2d6)", "2 2d6 x2"),
        ("bite +5 (1d6 plus 1d6 electrical)", "5 1d6 x2 1d6:electricity"),
        ("bite +5 (1d6 plus 2d6 cold or electricity)", "5 1d6 x2 2d6:cold"),
        ("bite +5 (1d6+1 + 2d6 lightning or 1d6 fire)", "5 1d6+1 x2 2d6:electricity"),
        ("bite +5 (1d6 plus fire 1d4 and 2 cold energy)", "5 1d6 x2 1d4:fire 2:cold"),
        ("bite +5 (1d6 plus 1d4 acid/fire)", "5 1d6 x2 1d4:acid"),
        ("bite +5 (1d6+2)) and claw +1 (1d4))", "5 1d6+2 x2; 1 1d4 x2"),
        ("bite +5 (1d6) Special Attack breath +3 (2d6)", "5 1d6 x2"),
        ("bite +5 (1d6); Space 10 ft.; Reach 5 ft.", "5 1d6 x2"),
        ("slam +5* melee (1d8+9*)", "5 1d8+9 x2"),
        ("2 когтя +5 (1д4+2/х3) and ogon +1 (1k6)", "5/5 1d4+2 x3; 1 1d6 x2"),
    ],
)
def test_attack_lines(line, expected):
    assert numbers(line) == expected


@pytest.mark.parametrize(
    ("line", "remark"),
    [
        ("bite +5 (1d6 plus 1d2 Con)", '"1d2 con" is left out'),
        ("bite +5 (1d6 plus 2d6 vs. elves)", '"2d6 vs. elves" is left out'),
        ("bite +5 (1d6 plus 2d6 cold or fire vs. elves)", 'vs. elves" is left out'),
        ("bite +5 (1d6 plus 2d6 fire 1/day)", '1/day" is left out'),
        ("bite +5 (1d6), Special Attacks trip", '"special attacks trip" is left out'),
        ("bite +5 (1d6 plus 1d6/turn)", '"1d6/turn" is left out'),
        ("Ranged spit +5 (1d6)", "range increment of 30"),
        ("bite +5 (1d6) (by night)", '"(by night)" is left out'),
        ("bite +5 (1d6) or club +5 (1d6)", '"club +5" is not used'),
        ("bite +5 (1d6/3)", 'is read as "1d6/x3"'),
        ("claws +5 (1d6)", "taken as one"),
        ("+1 vorpal longsword +5 (1d6)", '"vorpal" adds nothing'),
        ("chill +5 touch (1d6)", "touch attack"),
        ("spit +5 ranged (1d6)", "range increment of 30"),
    ],
)
def test_what_is_dropped_or_guessed_is_said(line, remark):
    assert numbers(line).startswith("5 1d6 x")
    assert not routine(line).weapons[0].weapon.extra_damage
    assert remark in " ".join(routine(line).remarks)


@pytest.mark.parametrize(
    "line",
    [
        "bite +5 1d6+2 and claw +3 (1d4)",
        "bite +5 claw +3 (1d4)",
        "bite +5 (ld6+2) and claw +2 (1d4)",
        "bite +5 (1 d6+2)",
        "bite +5 (1-6)",
        "bite +5 (1d8+4/19) or claw +2 (1d4)",
        "bite +5 (1d6) and 2 claws (1d4)",
        "bite +5 (1d6) and/or claw +2 (1d4)",
        "1d4 tentacles +5 (1d4)",
        "21 claws +5 (1d4)",
        "touch +5 (1d4 Wisdom damage)",
        "swarm (2d6)",
        "bite +5 (1d6) and javelin +2 ranged (1d6)",
    ],
)
def test_doubtful_lines_are_refused(line):
    with pytest.raises(ValueError):
        routine(line)


def test_a_name_gives_the_weapons_type_magic_and_penetration():
    (pick,) = routine("Huge +2 adamantine heavy pick +9 (2d6+8/x4)").weapons
    weapon = pick.weapon
    assert (weapon.type, weapon.enhancement) == ({"piercing"}, 2)
    assert (weapon.material, weapon.penetration) == ("adamantine", 6)
