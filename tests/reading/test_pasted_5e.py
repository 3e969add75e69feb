"""5e stat blocks, pasted or in a sheet. Every creature here is invented."""

import csv
import io
import re
import textwrap

import pytest

import sim
from sim.scenario.pasted import read_pasted

OLD = """\
Cinder Reeve
Medium fiend, lawful evil
Armor Class 18 (chain mail, shield)
Hit Points 60 (8d8 + 24)
Speed 30 ft.
STR DEX CON INT WIS CHA
18 (+4) 12 (+1) 16 (+3) 8 (−1) 10 (+0) 14 (+2)
Saving Throws Str +7, Con +6
Damage Resistances cold
Damage Immunities fire
Condition Immunities charmed, poisoned
Senses darkvision 60 ft., passive Perception 10
Languages Infernal
Challenge 5 (1,800 XP)
Pack Tactics. The reeve fights better beside a friend.
Regeneration. The reeve regains 4 hit points each turn, but not after it takes radiant damage.
Smoulder. Whatever the reeve sits on is scorched.
Actions
Multiattack. The reeve makes three attacks: one with its horns and two with its iron rod.
Horns. Melee Weapon Attack: +7 to hit, reach 5 ft., one target. Hit: 8 (1d8 + 4) piercing damage.
Iron Rod. Melee Weapon Attack: +7 to hit, reach 5 ft., one target. Hit: 7 (1d6 + 4) bludgeoning \
damage plus 3 (1d6) fire damage.
Ash Breath (Recharge 5–6). Ash fills a 20-foot cone. Each creature there must make a DC 14 \
Dexterity saving throw, taking 14 (4d6) fire damage on a failed save, or half as much damage on a \
successful one.
Reactions
Snarl. The reeve snarls at a cage (AC 10; hp 5) that it passes.
"""
NEW = """\
Cinder Reeve
Medium or Small Fiend, Lawful Evil
AC 18 Initiative +1 (11)
HP 60 (8d8 + 24)
Speed 30 ft.
MOD SAVE MOD SAVE MOD SAVE
Str 18 +4 +7 Dex 12 +1 +1 Con 16 +3 +6
Int 8 −1 −1 Wis 10 +0 +0 Cha 14 +2 +2
Resistances Cold
Immunities Fire; Charmed, Poisoned
Gear Chain Mail, Shield
Senses Darkvision 60 ft.; Passive Perception 10
Languages Infernal
CR 5 (XP 1,800; PB +3)
Traits
Pack Tactics. The reeve fights better beside a friend.
Regeneration. The reeve regains 4 Hit Points each turn, but not after it takes Radiant damage.
Smoulder. Whatever the reeve sits on is scorched.
Actions
Multiattack. The reeve makes one Horns attack and two Iron Rod attacks.
Horns. Melee Attack Roll: +7, reach 5 ft. Hit: 8 (1d8 + 4) Piercing damage.
Iron Rod. Melee Attack Roll: +7, reach 5 ft. Hit: 7 (1d6 + 4) Bludgeoning damage plus 3 (1d6) \
Fire damage.
Ash Breath (Recharge 5–6). Dexterity Saving Throw: DC 14, each creature in a 20-foot Cone. \
Failure: 14 (4d6) Fire damage. Success: Half damage.
Bonus Actions
Snarl. The reeve snarls.
"""
ROW = "STR DEX CON INT WIS CHA\n18 (+4) 12 (+1) 16 (+3) 8 (−1) 10 (+0) 14 (+2)"
COLUMN = "STR\n18 (+4)\nDEX\n12 (+1)\nCON\n16 (+3)\nINT\n8 (-1)\nWIS\n10 (+0)\nCHA\n14 (+2)"
TABLE = (
    "___\n|STR|DEX|CON|INT|WIS|CHA|\n|:---:|:---:|:---:|:---:|:---:|:---:|\n"
    "|18 (+4)|12 (+1)|16 (+3)|8 (-1)|10 (+0)|14 (+2)|\n___"
)
MARKDOWN = textwrap.indent(
    ("## " + OLD.replace(ROW, TABLE))
    .replace("Armor Class", "- **Armor Class**")
    .replace("Hit Points", "- **Hit Points**")
    .replace("\nActions", "\n### Actions")
    .replace("Horns. Melee Weapon Attack:", "***Horns.*** *Melee Weapon Attack:*")
    .replace("charmed", "[charmed](rules/conditions.md#Charmed)"),
    "> ",
)
REEVE = {
    "armor": "chain mail",
    "shield": "shield",
    **{"str": 18, "dex": 12, "con": 16, "int": 8, "wis": 10, "cha": 14},
    **{"proficiency": 3, "challenge": 5, "hp": 60, "ac": 18, "saves": {"str": 7, "con": 6}},
    "attacks": [
        {"name": "horns", "bonus": 7, "damage": "1d8+4", "type": "piercing"},
        {"name": "iron rod", "bonus": 7, "damage": "1d6+4", "type": "bludgeoning"}
        | {"extra_damage": ["1d6 fire"], "count": 2},
    ],
    "area": {"name": "ash breath", "damage": "4d6", "type": "fire", "save": "dex", "save_dc": 14}
    | {"targets": 2, "recharge": 5},
    **{"resistances": "cold", "immunities": "fire", "traits": ["fiend"], "pack_tactics": True},
    **{"regeneration": 4, "regeneration_stopped_by": ["radiant"], "left_out": "smoulder, snarl"},
    **{"creature_type": "fiend", "condition_immunities": "charmed, poisoned"},
}
LAYOUTS = {
    "2014": OLD,
    "2024": NEW,
    "a column of scores": OLD.replace(ROW, COLUMN),
    "no headings": OLD.replace("Actions\n", "", 1),
    "Markdown": MARKDOWN,
    "titles above": re.sub(r"(?m)^([A-Z][\w ()–]+)\. (?=The|Melee)", r"\1\n", NEW),
    "run together": OLD.replace(
        ROW, "STRDEXCONINTWISCHA\n18 (+4)12 (+1)16 (+3)8 (-1)10 (+0)14 (+2)"
    ),
    "a page's end": OLD.replace("Iron Rod.", "\n132\nBESTIARY\n\nIron Rod."),
    "a wiki": OLD.replace("Cinder Reeve", "== Cinder Reeve ==").replace("XP)", "XP)\nDescription"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_fighter(layout):
    pasted = read_pasted(LAYOUTS[layout])
    assert (pasted.system, pasted.fighters) == ("5e", {"Cinder Reeve": REEVE})


@pytest.mark.parametrize("block", [OLD, NEW], ids=["2014", "2024"])
def test_line_ends_make_no_difference(block):
    name, rest = block.split("\n", 1)
    texts = [rest.replace("\n", " "), rest.replace("\n", "\n\n")]
    for width in range(30, 70, 4):
        texts.append("\n".join(textwrap.fill(line, width) for line in rest.split("\n")))
    for text in texts:
        assert read_pasted(f"{name}\n{text}").fighters == {name: REEVE}, text


def test_a_sheet_takes_the_printed_wording(desk):
    traits, actions = OLD.split("XP)\n")[1].split("Reactions")[0].split("Actions\n")
    cells = {
        **{"Name": "Cinder Reeve", "Type": "fiend", "Armor Class": "18 (chain mail, shield)"},
        **{"Hit Points": "60 (8d8+24)", "STR": "18 (+4)", "DEX": 12, "CON": 16, "INT": 8},
        **{"WIS": 10, "CHA": 14, "Saving Throws": "Str +7, Con +6", "CR": 5, "Traits": traits},
        **{"Damage Resistances": "cold", "Damage Immunities": "fire", "Actions": actions},
        **{"Reactions": "Snarl", "Condition Immunities": "charmed, poisoned"},
    }
    text = io.StringIO()
    csv.writer(text).writerows([cells, cells.values()])
    desk.write("m.csv", text.getvalue())
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook()
    for row in (cells, cells.values()):
        book.active.append(list(row))
    book.save(desk.folder / "m.xlsx")
    for file in ("m.csv", "m.xlsx"):
        plan = desk.plan({"system": "5e", "roster": file, "matchups": {"a": "all", "b": "ogre"}})
        assert plan.imports.tables("fighters") == {"Cinder Reeve": REEVE}
        with pytest.raises(sim.SimError, match=r"5e's wording.*--system 5e"):
            desk.sim("import", file)


@pytest.mark.parametrize("rating", ["1/8", "0,125", "1/8 (25 XP)"])
def test_a_sheet_of_totals(rating):
    sheet = f"Name;CR;AC;HP;Attacks;To hit;Damage\nTick;{rating};13;7;2;4;5 (1d6+2) piercing\n"
    tick = read_pasted(sheet, sim.systems.load("5e")).fighters["Tick"]
    attack = {"name": "attack", "bonus": 4, "damage": "1d6+2", "type": "piercing", "count": 2}
    assert (tick["challenge"], tick["attacks"]) == (0.125, [attack])
    assert "taken as natural armor" in " ".join(tick["guessed"])


def test_a_block_chooses_its_system_unless_one_is_named(desk):
    desk.write("b.txt", NEW)
    keys = {"roster": "b.txt", "matchups": {"a": "cinder reeve", "b": "owlbear"}}
    assert desk.plan(keys).system.name == "5e"
    assert "b.txt:1: Cinder Reeve: is a 5e stat block, and the system is d20" in desk.refusal(
        keys | {"system": "d20"}
    )
    assert "Cinder Reeve wins" in desk.sim("duel", "b.txt", "veteran", "--duels", "100").stdout
    desk.write("kept.toml", sim.Scenario(keys).to_toml())
    (desk.folder / "b.txt").unlink()
    assert sim.Scenario.load("kept.toml")._plan().system.name == "5e"


def test_an_unreadable_multiattack_is_refused_at_its_line():
    heads = OLD.replace("three attacks: one with its horns and two with its iron rod", "some noise")
    with pytest.raises(sim.SimError, match="text:18: Cinder Reeve: actions: cannot read the Multi"):
        read_pasted(heads)
    with pytest.raises(sim.SimError, match="text:19: Cinder Reeve: Multiattack: is not among"):
        read_pasted(OLD.replace("Multiattack.", "name: Multiattack, desc:"))


def test_what_a_trait_does_in_addition_does_not_fall_on_whoever_strikes():
    block = """Cinder
Medium elemental, neutral
Armor Class 12
Hit Points 20 (4d8 + 2)
Speed 30 ft.
STR DEX CON INT WIS CHA
10 (+0) 14 (+2) 12 (+1) 6 (-2) 10 (+0) 7 (-2)
Challenge 1 (200 XP)
Glow. Any creature that hits the cinder with a melee attack takes 3 (1d6) fire damage. In \
addition, a creature that it rolls over takes 4 (1d8) fire damage.
Actions
Slam. Melee Weapon Attack: +4 to hit, reach 5 ft., one target. Hit: 5 (1d6 + 2) fire damage.
"""
    (cinder,) = read_pasted(block, sim.systems.load("5e")).fighters.values()
    assert [effect["damage"] for effect in cinder["effects"]] == [["1d6 fire"]]
    assert "glow" in cinder["left_out"]
