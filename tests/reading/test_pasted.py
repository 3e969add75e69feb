"""Stat blocks as people paste them. Every creature here is invented."""

import re
import textwrap

import pytest

import sim
from sim.scenario.pasted import read_pasted

LABELLED = """\
Peat Hulk
Size/Type: Large Giant
Hit Dice: 6d8+18 (45 hp)
Initiative: +5
Speed: 30 ft. in hide armor (6 squares); base speed 40 ft.
Armor Class: 17 (-1 size, +1 Dex, +4 natural, +3 hide armor), touch 10, flat-footed 16
Base Attack/Grapple: +4/+13
Attack: Claw +8 melee (1d6+5)
Full Attack: 2 claws +8 melee (1d6+5) and bite +3 melee (1d8+2/19-20)
Space/Reach: 10 ft./10 ft.
Special Attacks: Rend 2d6+7, reek
Special Qualities: Darkvision 60 ft., damage reduction 5/silver, immunity to cold
Saves: Fort +8, Ref +3, Will +2
Abilities: Str 21, Dex 12, Con 17, Int 6, Wis 10, Cha 7
Skills: Listen +5, Sense Motive +4
Feats: Flyby Attack, Improved Initiative
Environment: Cold marshes
Challenge Rating: 5

An old hulk may grow into a Huge giant with AC 20 and a worse temper.
Rend (Ex): Two claws that hit tear the flesh.
"""
LATER = """\
PEAT HULK CR 5
Usually CE Large giant
Init +5; Senses darkvision 60 ft.; Listen +5, Spot +0
Languages Giant
AC 17, touch 10, flat-footed 16
(-1 size, +1 Dex, +4 natural, +3 hide armor)
hp 45 (6 HD); DR 5/silver
Immune cold
Fort +8, Ref +3, Will +2
Speed 30 ft. in hide armor (6 squares), base speed 40 ft.
Melee 2 claws +8 melee (1d6+5) and
Melee bite +3 melee (1d8+2/19-20)
Space 10 ft.; Reach 10 ft.
Base Atk +4; Grp +13
Atk Options rend 2d6+7
Abilities Str 21, Dex 12, Con 17, Int 6, Wis 10, Cha 7
Feats Flyby Attack, Improved Initiative
Reek (Ex) It smells of the bog.
"""
PATHFINDER = """\
Peat Hulk CR 5
XP 1,600
Hulk warrior 1
CE Large humanoid (giant)
Init +5; Senses darkvision 60 ft.; Perception +5
DEFENSE
AC 17, touch 10, flat-footed 16 (+3 hide armor, +1 Dex, +4 natural, -1 size)
hp 45 (6d8+18)
Fort +8, Ref +3, Will +2
DR 5/silver; Immune cold
OFFENSE
Speed 40 ft.
Melee 2 claws +8 melee (1d6+5) and bite +3 melee (1d8+2/19-20)
Space 10 ft.; Reach 10 ft.
Special Attacks rend (2 claws, 2d6+7)
TACTICS
Base Statistics When it is calm, it has
AC 19, touch 12, flat-footed 18;
hp 33;
Melee 2 claws +6 (1d6+3); Str 17, Con 13.
STATISTICS
Str 21, Dex 12, Con 17, Int 6, Wis 10, Cha 7
Base Atk +4; CMB +10; CMD 21
Feats Flyby Attack, Improved Initiative
SPECIAL ABILITIES
Reek (Ex) It smells of the bog.
"""
PARAGRAPH = (
    "Peat Hulk: CR 5; Large giant; HD 6d8+18; hp 45; Init +5; Spd 40 ft.; AC 17 (-1 size, +1 Dex, "
    "+4 natural, +3 hide armor), touch 10, flat-footed 16; Base Atk +4; Grp +13; Full Atk +8 melee "
    "(1d6+5, 2 claws) and +3 melee (1d8+2/19-20, bite); SA rend 2d6+7, reek; SQ damage reduction "
    "5/silver, immunity to cold; AL CE; SV Fort +8, Ref +3, Will +2; Str 21, Dex 12, Con 17, "
    "Int 6, Wis 10, Cha 7.\nFeats: Flyby Attack, Improved Initiative.\n"
)
HULK = {
    "hp": 45,
    "armor": "hide",
    "attacks": "2 claws +8 melee (1d6+5) and bite +3 melee (1d8+2/19-20)",
    "bab": 4,
    "str": 21,
    "dex": 12,
    "size": "large",
    "speed": 40,
    "natural_armor": 4,
    "dr": "5/silver",
    "feats": ["improved initiative"],
    "immunities": ["cold"],
    "rend": "2d6+7",
    "challenge": 5,
    "fortitude": 8,
    "reflex": 3,
    "left_out": "feats that are not in the printed numbers, reek",
}


def wrapped(width):
    return lambda text: "\n".join(textwrap.fill(line, width) for line in text.split("\n"))


WAYS = {
    "as printed": str,
    "a narrow PDF": wrapped(34),
    "a wider PDF": wrapped(47),
    "spaced out": lambda text: text.replace("\n", "\r\n\r\n"),
    "typeset": lambda text: (
        re.sub(r"-(?=\d)", "–", text).replace("fl", "ﬂ").replace(" ft", "\xa0ft")
    ),
    "Markdown": lambda text: "## " + re.sub(r"(?m)(?<=\n)([A-Z][\w/]+)\b", r"> - **\1**", text),
    "a web table": lambda text: text.replace(": ", ":\t"),
    "a page's end": lambda text: text.replace("5) and ", "5) and\n\n12\n\n"),
    "labels above": lambda text: re.sub(": (?!CR)", ":\n", text),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("block", [LABELLED, LATER, PATHFINDER, PARAGRAPH], ids=range(4))
def test_every_layout_gives_the_same_fighter(block, way):
    pasted = read_pasted(WAYS[way](block))
    assert (pasted.system, pasted.fighters) == ("d20", {"Peat Hulk": HULK})


def test_several_blocks_in_one_file_keep_apart(desk):
    names = ["Ash Hulk", "Bog Hulk", "Clay Hulk", "Town Guard 2"]
    blocks = [LABELLED, LATER.replace("PEAT HULK", "Peat Hulk"), PATHFINDER, LABELLED]
    text = "".join(
        block.replace("Peat Hulk", name).replace("45", str(hp))
        for hp, (name, block) in enumerate(zip(names, blocks, strict=True), 50)
    )
    roster = desk.roster(text, "blocks.txt")
    assert {name: one.hp for name, one in roster.items()} == dict(
        zip(names, range(50, 54), strict=True)
    )


def test_creatures_side_by_side_are_read_by_column():
    table = (
        "\tReed Pup\tReed Hound\nSize/Type:\tSmall Animal\tMedium Animal\n"
        "Hit Dice:\t1d8 (4 hp)\t2d8 (9 hp)\n"
        "Armor Class:\t12 (+1 size, +1 natural)\t13 (+3 natural)\n"
        "Full Attack:\tBite +1 melee (1d4)\tBite +2 melee (1d6)\n"
    )
    read = read_pasted(table).fighters
    assert {name: (one["hp"], one["natural_armor"]) for name, one in read.items()} == {
        "Reed Pup": (4, 1),
        "Reed Hound": (9, 3),
    }
    with pytest.raises(sim.SimError, match="side by side"):
        read_pasted(table.replace("\t", " "))


def test_a_mistake_names_its_line_and_spares_the_other_blocks(desk):
    broken = LABELLED.replace("Peat", "Torn").replace("(1d8+2", "(1dd8+2")
    desk.write("b.txt", PARAGRAPH + broken)
    result = desk.sim("import", "b.txt")
    assert '[fighters."Peat Hulk"]' in result.stdout
    assert "b.txt:11: Torn Hulk: skipped: attacks: cannot read the damage" in result.stderr
    named = {"roster": "b.txt", "matchups": {"a": "torn hulk", "b": "orc"}}
    assert "line 11 of b.txt, which was skipped" in desk.refusal(named)


def test_base_statistics_and_a_lost_line_end_add_no_attack():
    odd = PATHFINDER.replace("TACTICS", "BASE STATISTICS").replace(" and bite", " orbite")
    (hulk,) = read_pasted(odd).fighters.values()
    assert hulk == HULK | {"attacks": HULK["attacks"].replace(" and ", " or ")}


def test_what_is_not_read_is_said():
    odd = PATHFINDER.replace("OFFENSE", "Ward Points: 12\nOFFENSE").replace(
        "Space 10", "Spell-Like Abilities (CL 3rd)\nAt will-fog\nSpace 10"
    )
    hulk = read_pasted(odd).fighters["Peat Hulk"]
    assert hulk["guessed"] == ['line 11 is not read: "Ward Points: 12"']
    assert "spells" in hulk["left_out"]


@pytest.mark.parametrize(
    ("game", "block"),
    [
        (
            "Pathfinder second",
            "Eel\nAC 17; Fort +11\nHP 50\nMelee [one-action] jaws +12, Damage 1d8",
        ),
        ("fourth edition", "Eel\nHP 50; Bloodied 25\nAC 17; Fortitude 15, Reflex 14"),
        (
            "before the third",
            "Eel\nArmor Class 5 [14]\nHit Dice 4+1 (19hp)\nAttacks 1 x bite (1d10)",
        ),
    ],
)
def test_another_games_block_is_refused(game, block):
    with pytest.raises(sim.SimError, match=f"text:1: Eel: is a stat block of .*{game}"):
        read_pasted(block)


def test_a_duel_takes_a_blocks_file_and_keeps_the_catalogues_namesake(desk):
    desk.write("mine.txt", LABELLED.replace("Peat Hulk", "Ogre"))
    told = desk.sim("duel", "mine.txt", "ogre", "--duels", "100").stdout
    assert "\n  ogre wins" in told
    assert "Ogre (mine.txt) attacks ogre with claw" in told
    desk.write("two.txt", LABELLED + PARAGRAPH.replace("Peat", "Ash"))
    with pytest.raises(sim.SimError, match=r"has 2 fighters. Name one.*--file two.txt"):
        desk.sim("duel", "two.txt", "ogre")
    with pytest.raises(sim.SimError, match=r"mine.txt:1: Ogre: is a 3.5 or Pathfinder stat block"):
        desk.sim("duel", "mine.txt", "ogre", "--system", "layered")


@pytest.mark.parametrize(
    ("keys", "ac", "said"),
    [
        ({"dex": 14, "ac": 15}, 15, "+3 of it is taken as worn armor"),
        ({"armor": "none", "ac": 15}, 15, "+5 of it is taken as natural armor"),
        ({"ac": 8}, 8, "-2 of it is taken as a penalty"),
        ({"extends": "ogre", "ac": 14}, 14, "-2 of it is taken as natural armor"),
        ({"class": "fighter", "level": 8, "ac": 30}, 30, "natural armor"),
        ({"extends": "plain", "ac": 12}, 12, "+2 of it is taken as worn armor"),
        ({"extends": "plain", "dex": 14}, 17, "+5 of it is taken as worn armor"),
    ],
)
def test_a_plain_armor_class_is_what_an_attack_must_reach(keys, ac, said):
    usual = {"hp": 10, "weapon": "club"}
    fighters = {"plain": usual | {"ac": 15}, "it": usual | keys}
    fighters["striker"] = {"hp": 900, "attacks": "club +14 (1d4)"}
    results = sim.run(
        {"fighters": fighters, "matchups": {"a": "striker", "b": "it", "first": "b"}}, duels=10
    )
    assert set(re.findall(r"striker attacks.*\n.*\n +defense: (\d+)", results.narrate())) == {
        str(ac)
    }
    cell = sim.Scenario({"fighters": fighters, "matchups": {"a": "it", "b": "it"}})._plan().cells[0]
    assert said in " ".join(cell.fighters[0].remarks())


@pytest.mark.filterwarnings("ignore::sim.SimWarning")
def test_a_blocks_file_stands_in_a_group_like_a_name(desk):
    desk.write("my hulk.txt", LABELLED)
    by_file = desk.sim("fight", "ogre, my hulk.txt", "2 my hulk.txt, orc", "--duels", "200")
    sides = ("ogre, Peat Hulk", "2 Peat Hulk, orc")
    by_name = desk.sim("fight", *sides, "--file", "my hulk.txt", "--duels", "200")
    assert by_file.stdout == by_name.stdout and "Peat Hulk (each of 2)" in by_file.stdout


@pytest.mark.parametrize("command", ["run", "report", "rules"])
def test_a_block_given_as_a_scenario_is_told_where_to_go(desk, command):
    desk.write("b.txt", LABELLED)
    with pytest.raises(sim.SimError, match=r"b.txt: is a stat block.*sim duel.*sim import"):
        desk.sim(command, "b.txt")


def test_an_imported_block_runs_without_a_warning_of_its_keys(desk):
    desk.write("b.txt", LABELLED)
    tables = desk.sim("import", "b.txt").stdout
    desk.plan(f'matchups = {{ a = "peat hulk", b = "orc" }}\n{tables}')
    assert "fortitude" in tables and "no effect" not in desk.warnings
