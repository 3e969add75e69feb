"""Scenario files: what they expand to, and what their mistakes say."""

import pytest
from helpers import cli

from sim import SimError, limits

KNIGHT = """\
[fighters.knight]
hp = 45
str = 16
weapon = "longsword"
armor = "half-plate"

[[matchups]]
a = "knight"
b = "ogre"
"""


def side_a(plan):
    return [cell.fighters[0] for cell in plan.cells]


@pytest.mark.parametrize(
    "text",
    [
        KNIGHT.replace("\n", "\r\n").encode("utf-8-sig"),
        KNIGHT.encode("utf-16"),
        ("# Żołnierz\n" + KNIGHT).encode("cp1250"),
        KNIGHT.upper(),
        KNIGHT.replace("half-plate", " Half Plate armor").replace("longsword", "Sword, long"),
        KNIGHT.replace("45", '"45"'),
    ],
    ids=["mark and CRLF", "UTF-16", "code page", "capitals", "book spellings", "quoted number"],
)
def test_ordinary_files_read_as_clean_ones(desk, text):
    (knight,) = side_a(desk.plan(text))
    assert (knight.hp, knight.weapon.name, knight.armor.bonus) == (45, "longsword", 7)
    assert ("Windows-1250" in desk.warnings) == (text[:1] == b"#")


def test_extends_replaces_whole_keys_and_may_name_a_creature(desk):
    fighters = {
        "base": {"hp": 9, "weapon": {"extends": "club", "enhancement": 2}, "feats": ["dodge"]},
        "heir": {"extends": "base", "weapon": {"extends": "club", "keen": True}},
        "Ogre": {"extends": "ogre", "hp": 99},
    }
    _, heir, ogre = side_a(desk.plan({"fighters": fighters, "matchups": {"a": "all", "b": "orc"}}))
    assert (heir.hp, heir.feats, heir.weapon.enhancement) == (9, {"dodge"}, 0)
    assert (ogre.hp, ogre.natural_armor) == (99, 5)


def test_a_variants_changes_add_to_its_parents(desk):
    plan = desk.plan(
        KNIGHT
        + """
        [variants.base]
        [variants.thick]
        armor_model = "protection"
        armor."half plate" = { bonus = 10 }
        fighters.knight = { hp = 50 }
        [variants.nimble]
        extends = "thick"
        armor.half-plate = { max_dex = 2 }
        fighters.Knight = { dex = 14 }
        """
    )
    found = [(k.armor.bonus, k.armor.max_dex, k.hp, k.dex) for k in side_a(plan)]
    assert found == [(7, 0, 45, 10), (10, 0, 50, 10), (10, 2, 50, 14)]
    assert [cell.rules.armor_model for cell in plan.cells] == ["ac", "protection", "protection"]


def test_a_sweep_runs_every_combination(desk):
    sweep = '[sweep]\na.weapon.enhancement = { from = 0, to = 4, step = 2 }\n"a.armor" = "heavy"'
    plan = desk.plan(KNIGHT + sweep)
    assert plan.columns[3:] == ["a.weapon.enhancement", "a.armor"]
    assert [(k.weapon.enhancement, k.armor.bonus) for k in side_a(plan)] == [
        (magic, bonus) for magic in (0, 2, 4) for bonus in (6, 6, 7, 8)
    ]


def test_only_a_sweep_may_make_an_impossible_kit(desk):
    shielded = KNIGHT.replace("hp =", 'shield = "buckler"\nhp =')
    sword, great = desk.plan(shielded + '[sweep]\na.weapon = ["longsword", "greatsword"]').cells
    assert sword.fighters[0].shield and not great.fighters[0].shield
    assert "put away" in great.notes[0]
    for sweep in ("", "[sweep]\na.hp = [5, 6]"):
        assert "takes both hands" in desk.refusal(shielded.replace("longs", "greats") + sweep)


def test_only_a_sweep_may_make_impossible_rules(desk):
    assert len(desk.plan(KNIGHT + "[sweep]\nrules.wear = [false, true]").cells) == 1
    assert "1 cell skipped" in desk.warnings
    assert "s.toml:11: variants.v.wear" in desk.refusal(KNIGHT + "[variants.v]\nwear = true")


def test_a_key_with_no_effect_gets_a_warning(desk):
    text = KNIGHT.replace('"longsword"', '{ extends = "club", penetration = 2 }')
    desk.plan(text)
    assert "s.toml:4: fighters.knight.weapon.penetration: has no effect" in desk.warnings
    desk.plan(text + '[variants.v]\npenetration = "listed"')
    assert not desk.warnings


def test_all_mistakes_come_at_once_with_lines_and_exit_2(desk):
    text = KNIGHT.replace("str", "strr").replace("longsword", "lngsword").replace("ogre", "ogr")
    desk.write(
        "s.toml", f'dules = 5\n{text}[variants.v]\narmor_model = "protect"\n[[expect]]\nstat="draw"'
    )
    result = cli("run", "s.toml")
    assert (result.returncode, result.stdout) == (2, "")
    expected = {1: "duels", 4: "str", 5: "longsword", 10: "ogre", 12: "protection"}
    *lines, last = result.stderr.splitlines()
    for line, (number, meant) in zip(lines, expected.items(), strict=True):
        assert line.startswith(f"s.toml:{number}: ") and f'Did you mean "{meant}"?' in line
    assert last.startswith("s.toml:13: expect[1]: has no bounds")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"longsword"', "“longsword”", "s.toml:4: weapon: this line has curly quotes"),
        ('"longsword"', "longsword", "s.toml:4: weapon: this line has text without quotes"),
        ("hp = 45", "hp: 45", "s.toml:2: hp: 45: this line has a colon"),
        ("45", "4,5", "a comma in a number"),
        ("str = 16", "hp = 16", "s.toml:3: hp: this is given twice"),
        ("str = 16", "HP = 16", "given twice"),
        ("str = 16", 'extends = "knight"', "a circle"),
        ("45", "true", "not a value for this key"),
        ("[fighters", 'roster = "gone.csv"\n[fighters', "s.toml:1: roster: gone.csv: no such file"),
        ("[fighters", "format = 2\n[fighters", "Upgrade sim"),
        ('"ogre"', '"ogre"\n[sweep]\nboth.hp = [1]\na.hp = [2]', "sets the same key"),
        ('"ogre"', '"ogre"\n[variants.v]\nwear = false\n[sweep]\nrules.wear = [true]', "also set"),
    ],
)
def test_mistakes_name_their_cause(desk, old, new, message):
    assert message in desk.refusal(KNIGHT.replace(old, new))


CHAIN = "".join(f'[variants.v{n}]\nextends = "v{n + 1}"\n' for n in range(200)) + "[variants.v200]"


@pytest.mark.parametrize(
    "text",
    [
        KNIGHT.replace("45", "1_000_000_000"),
        KNIGHT.replace('"longsword"', '{ damage = "1000000d6" }'),
        "max_rounds = 1_000_000\n" + KNIGHT,
        "duels = 1_000_000_000_000\n" + KNIGHT,
        KNIGHT + "[sweep]\na.hp = { from = 1, to = 1e12 }",
        KNIGHT + "[sweep]\na.hp = { from = 1, to = 9999 }\nb.hp = { from = 1, to = 9999 }",
        KNIGHT + CHAIN,
        KNIGHT + "#" * limits.FILE_BYTES,
    ],
    ids=["hp", "dice", "rounds", "duels", "points", "cells", "ancestors", "bytes"],
)
def test_limits(desk, text):
    assert "limit" in desk.refusal(text) or "over 100 ancestors" in desk.refusal(text)


def test_a_variant_changes_a_group_of_gear_and_an_items_own_change_wins(desk):
    changes = {"full plate": {"bonus": 30}, "heavy": {"bonus": 20}, "all": {"bonus": 10}}
    plan = desk.plan(
        {
            "variants": {"v": {"armor": changes, "weapons": {"martial melee": {"enhancement": 2}}}},
            "fighters": {"k": {"hp": 9, "weapon": "longsword", "shield": "buckler"}},
            "matchups": {"a": "k", "b": "orc"},
            "sweep": {"a.armor": ["leather", "half-plate", "full plate"]},
        }
    )
    worn = [(f.armor.bonus, f.shield.bonus, f.weapon.enhancement) for f in side_a(plan)]
    assert worn == [(10, 1, 2), (20, 1, 2), (30, 1, 2)]


def test_a_mistake_in_a_groups_change_is_told_once(desk):
    said = desk.refusal(KNIGHT + '[variants.v]\narmor.heavy.bonus = "x"\narmor.hevy.bonus = 1\n')
    assert len(said.splitlines()) == 2
    assert "variants.v.armor.heavy.bonus" in said
    assert 'Did you mean "heavy"?' in said


@pytest.mark.filterwarnings("ignore::sim.SimWarning")
def test_a_duel_takes_its_fighters_from_a_sheet(desk):
    desk.write("m.csv", "Name,HP,AC,Melee\nGrub,9,12,bite +3 (1d6)\n")
    assert "Grub wins" in desk.sim("duel", "grub", "orc", "--file", "m.csv").output
    with pytest.raises(SimError, match=r'is a sheet.*roster = "m.csv"'):
        desk.sim("run", "m.csv")


@pytest.mark.parametrize("flag", ["--a.weapon.damage", "--count", "--armor-model", "--b", "--zz"])
def test_a_mistake_in_a_duels_flag_names_the_flag(desk, flag):
    with pytest.raises(SimError) as refused:
        desk.sim("duel", "fighter 3", "orc", flag, "banana")
    assert str(refused.value).startswith(f"{flag}: ")
    assert "sweep" not in str(refused.value)
