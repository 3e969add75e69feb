"""Bestiaries in other tools' files, and wordings that were once misread. All are invented."""

import csv
import io
import json
from pathlib import Path

import pytest
from helpers import damage, mean

import sim
from sim.dice import Dice
from sim.scenario.pasted import read_pasted

BLOCKS = Path(__file__).parent / "blocks"
FIFTH = sim.systems.load("5e")
TUSK, HOOF, CUTLASS, DIRK = 5.85, 4.35, 3.75, 3.15  # the mean of each against Armor Class 15


def pasted(name):
    return read_pasted((BLOCKS / f"{name}.txt").read_text()).fighters


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "once-twice": TUSK + 2 * HOOF,
        "terse-multiattack": 3 * HOOF,
        "only-once": TUSK + 2 * HOOF,
        "or-branch": 2 * CUTLASS + DIRK,
        "mixed-routine": TUSK + HOOF,
        "attacks-with": TUSK + HOOF,
        "half-on-save": 0.6 * 28 + 0.4 * 13.75,
        "no-damage-type": TUSK,
        "archer": 3 * (0.7 * 13 + 0.05 * 9),
    }.items(),
)
def test_the_damage_of_a_turn(name, expected):
    (keys,) = pasted(name).values()
    foe = {"hp": 999, "ac": 15, "attacks": []}
    assert mean(damage(keys, foe, {}, "5e", per="turn")) == pytest.approx(expected)


def test_the_rest_of_a_block():
    assert "is unknown" in pasted("no-damage-type")["Fen Rooter"]["guessed"][0]
    assert pasted("hit-points")["Fen Rooter"]["hp"] == 60
    assert list(pasted("name-lost")) == ["Cloud of Gnats"]
    assert pasted("regeneration")["Barrow Leech"]["regeneration_stopped_by"] == ["radiant"]
    assert pasted("reflex")["Quickling Thief"]["reflex"] == 14


TRAITS = {
    "Legendary Resistance (2/Day)": "It shrugs off a failed save.",
    "Reek": "Any creature that starts its turn within 10 feet of the hag must succeed on a DC 12 "
    "Constitution saving throw or be poisoned until the start of its next turn.",
    "Spellcasting": "The hag is a 3rd-level spellcaster. Her spellcasting ability is Wisdom (spell "
    "save DC 13, +5 to hit with spell attacks).\nCantrips (at will): fire bolt, light\n"
    "1st level (4 slots): magic missile",
}
ACTIONS = {
    "Multiattack": "The hag makes two ladle attacks.",
    "Ladle": "Melee Weapon Attack: +5 to hit, reach 5 ft. Hit: 6 (1d6 + 3) bludgeoning damage.",
    "Broth (Recharge 5-6)": "Each creature in a 20-foot cone must make a DC 13 Dexterity saving "
    "throw, taking 14 (4d6) fire damage on a failed save, or half as much on a success.",
}
LEGENDARY = {"Stir (Costs 2 Actions)": "The hag makes one ladle attack."}
SCORES = {"strength": 16, "dexterity": 12, "constitution": 14}
SCORES |= {"intelligence": 10, "wisdom": 16, "charisma": 8}
HAG = {
    **{name[:3]: score for name, score in SCORES.items()},
    **{"hp": 52, "ac": 15, "challenge": 3, "saves": {"wis": 5}, "resistances": "cold"},
    **{"size": "large", "creature_type": "fey", "condition_immunities": "charmed"},
    **{"legendary_actions": 3, "legendary_resistance": 2},
    "attacks": [
        {"name": "ladle", "bonus": 5, "damage": "1d6+3", "type": "bludgeoning", "count": 2}
    ],
    "area": {"name": "broth", "damage": "4d6", "type": "fire", "save": "dex", "save_dc": 13}
    | {"targets": 2, "recharge": 5},
    "effects": [
        {"name": "reek", "when": "aura", "targets": 2, "save": "con", "dc": 12}
        | {"conditions": "poisoned", "until": "turn starts"},
        {"name": "stir", "when": "legendary", "cost": 2, "attack": "ladle"},
    ],
    "casting": {"ability": "wis", "dc": 13, "attack": 5, "level": 3, "slots": [4]}
    | {"spells": ["fire bolt", "light", "magic missile"]},
}


def listed(entries, name="name", text="desc", **more):
    return [{name: title, text: words, **more} for title, words in entries.items()]


def paragraphs(entries):
    return "\n".join(f"{title}. {text}" for title, text in entries.items())


COMMON = {"name": "Soup Hag", "size": "Large", "type": "Fey", "hit_points": 52, **SCORES}
SECTIONS = {"special_abilities": TRAITS, "actions": ACTIONS, "legendary_actions": LEGENDARY}
OPEN5E = COMMON | {"armor_class": 15, "armor_desc": "natural armor", "challenge_rating": "3"}
OPEN5E |= {"wisdom_save": 5, "damage_resistances": "cold", "condition_immunities": "charmed"}
API = OPEN5E | {name: listed(entries) for name, entries in SECTIONS.items()}
SRD = COMMON | {name: listed(entries) for name, entries in SECTIONS.items()}
SRD |= {"armor_class": [{"type": "natural", "value": 15}], "challenge_rating": 3}
SRD |= {"damage_resistances": ["cold"], "condition_immunities": [{"name": "Charmed"}]}
SRD |= {"proficiencies": [{"value": 5, "proficiency": {"name": "Saving Throw: WIS"}}]}
SRD["actions"][2] |= {"name": "Broth", "usage": {"type": "recharge on roll", "min_value": 5}}
SECOND_API = {
    **{"name": "Soup Hag", "size": {"name": "Large"}, "type": {"name": "Fey"}, "hit_points": 52},
    **{"armor_class": 15, "ability_scores": SCORES, "saving_throws": {"wisdom": 5}},
    **{"challenge_rating": 3.0, "traits": listed(TRAITS)},
    "resistances_and_immunities": {
        "damage_resistances_display": "cold",
        "condition_immunities_display": "charmed",
    },
    "actions": listed(ACTIONS, action_type="ACTION")
    + listed(LEGENDARY, action_type="LEGENDARY_ACTION"),
}
INITIATIVE = {
    **{"Name": "Soup Hag", "Type": "Large fey, neutral", "HP": {"Value": 52}, "Challenge": "3"},
    **{"AC": {"Value": 15, "Notes": "(natural armor)"}, "InitiativeModifier": 0},
    "Abilities": {name[:3].title(): score for name, score in SCORES.items()},
    **{"Saves": [{"Name": "Wis", "Modifier": 5}], "DamageResistances": ["cold"]},
    **{"ConditionImmunities": ["charmed"], "Traits": listed(TRAITS, "Name", "Content")},
    "Actions": listed(ACTIONS, "Name", "Content"),
    "LegendaryActions": listed(LEGENDARY, "Name", "Content"),
}
BLOCK = f"""Soup Hag
Large fey, neutral
Armor Class 15 (natural armor)
Hit Points 52 (7d10 + 14)
STR DEX CON INT WIS CHA
16 (+3) 12 (+1) 14 (+2) 10 (+0) 16 (+3) 8 (-1)
Saving Throws Wis +5
Damage Resistances cold
Condition Immunities charmed
Challenge 3 (700 XP)
{paragraphs(TRAITS)}
Actions
{paragraphs(ACTIONS)}
Legendary Actions
The hag can take 3 legendary actions.
{paragraphs(LEGENDARY)}"""


def sheet(*rows, **how):
    csv.writer(text := io.StringIO(), **how).writerows(rows)
    return text.getvalue()


PACKED = {f"{name}_json": json.dumps(listed(entries)) for name, entries in SECTIONS.items()}
FILES = {
    "repository.json": json.dumps([{"model": "api.monster", "fields": OPEN5E | PACKED}]),
    "api.json": json.dumps({"count": 1, "next": None, "results": [API]}, indent=2),
    "second-api.json": json.dumps({"results": [SECOND_API]}),
    "srd.json": json.dumps(SRD),
    "srd.jsonl": json.dumps(SRD) + "\n",
    "initiative.json": json.dumps([INITIATIVE]),
    "backup.json": json.dumps({"ImprovedInitiative.Creatures.x1": json.dumps(INITIATIVE)}),
    "block.txt": BLOCK,
    "cell.csv": sheet(["Name", "CR", "Stat block"], ["Soup Hag", 3, BLOCK]),
    "semicolons.csv": sheet(["Notes", "Text"], ["by the bog", BLOCK], delimiter=";"),
    "bare.csv": sheet([BLOCK]),
}


@pytest.mark.parametrize("file", [*FILES, "cell.xlsx"])
def test_every_file_gives_the_same_creature(desk, file):
    if file in FILES:
        desk.write(file, FILES[file])
    else:
        book = pytest.importorskip("openpyxl").Workbook()
        book.active.append(["Soup Hag", BLOCK])
        book.save(desk.folder / file)
    plan = desk.plan({"roster": file, "weapons_only": True, "matchups": {"a": "all", "b": "orc"}})
    ((name, keys),) = plan.imports.tables("fighters").items()
    keys.pop("guessed", None)
    assert (plan.system.name, name, keys) == ("5e", "Soup Hag", HAG)


def test_a_creature_that_cannot_be_read_is_named_and_the_rest_load():
    noise = [{"name": "Multiattack", "desc": "The hag stirs."}, *API["actions"][1:]]
    broken = [API | {"name": "Odd", "actions": noise}, API | {"name": "Bent", "actions": 7}, 3]
    found = read_pasted(json.dumps([*broken, API | {"name": "<b>=Hag"}]), file="b.json")
    said = "\n".join(map(str, found.notices))
    assert list(found.fighters) == ["<b>=Hag"]
    assert "Odd: skipped: actions: cannot read the Multiattack" in said
    assert "Bent: skipped: has a field of the wrong kind" in said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"monster": [{"name": "Hag", "hp": 3}]}', "Open5e's.*SRD API's.*Improved Initiative's"),
        ("[1, 2]", "no creature in a shape that is known"),
        ('[{"name": "Hag",\n', "b.json:2: is not whole JSON"),
        ("[" * 100_000, "is not whole JSON"),
    ],
    ids=["another tool", "numbers", "cut off", "nested"],
)
def test_other_json_is_told_what_is_known(text, message):
    with pytest.raises(sim.SimError, match=message):
        read_pasted(text, file="b.json")


def test_the_commands_take_a_bestiary(desk):
    plain = OPEN5E | {"actions": listed(ACTIONS)}
    desk.write("b.json", json.dumps([plain, plain | {"name": "Stew Hag"}]))
    assert '[fighters."Stew Hag"]' in desk.sim("import", "b.json").stdout
    told = desk.sim("fight", "4 fighter 3", "2 stew hag", "--file", "b.json", "--duels", "50")
    assert "Stew Hag" in told.stdout


@pytest.mark.parametrize("each_round", [1, 2.5, 5.5, 8, 43.33, 150])
def test_damage_a_round_comes_as_blows(each_round):
    head = "Monster,CR,AC,HP,AB,DPR,Blows,Dex Mod,Fire\n"
    rows = f"Usual,4,15,60,5,{each_round},,2,0.5\nOne,4,15,60,5,{each_round},1,2,1\n"
    usual, one = read_pasted(head + rows, FIFTH).fighters.values()
    assert (usual["dex"], usual["resistances"], usual["attacks"][0]["count"]) == (14, "fire", 2)
    assert "assumption: its damage a round comes as 2 blows" in " ".join(usual["guessed"])
    (blow,) = one["attacks"]
    assert blow["bonus"] == 5 and "assumption" not in " ".join(one["guessed"])
    assert Dice.parse(blow["damage"]).mean == pytest.approx(each_round, abs=0.25)
