"""Stat blocks and gear tables, and how a scenario uses them."""

import tomllib

import pytest
from helpers import book_line, damage, duel

import sim

BLOCKS = """\
name,size,hit_dice,hp,initiative,ac,touch,flat_footed,ac_parts,bab,full_attack,special_qualities,str,dex
"Gnoll, 1st-Level Warrior",Medium,1d8,7,5,19,11,18,"+1 Dex, +7 +2 chainmail, +1 light shield",1,Flail +2 melee (1d8+1),,13,12
"Toad, Iron",Large,4d8,30,-1,18,9,18,"-1 size, -1 Dex, +9 natural, ring of protection +1",3,Bite +6 melee (2d6+6),"Damage reduction 5/magic, immunity to fire and cold, stench",19,8
Duelist,Small,3d8,15,4,18,14,15,"+1 size, +2 Dex, +1 dodge, +4 armor",3,Rapier +8 melee (1d4/18-20),Fast healing 2,10,18
"""  # noqa: E501
TOTALS = """\
Name,Size,Type,AC,AC_Touch,AC_Flat-footed,HP,HD,Melee,Ranged,Str,Dex,Feats
Fen Drake,Huge,dragon,21,10,19,90,9d12+27,"bite +13 (2d8+6), 2 claws +13 (1d8+3)",NULL,22,12,"Dodge, Improved Initiative"
Sentry,Medium,humanoid,18,11,17,12,2d10,longsword +4 (1d8+2/19-20),,14,16,
Sentry,Medium,undead,14,12,14,12,2d8,NULL,dagger +3 (1d4),-,14,
"""  # noqa: E501


def aims(desk, roster):
    """Each fighter's Defense, flat-footed Defense and initiative, as the duel will use them."""
    desk.write("m.csv", roster)
    plan = desk.plan({"roster": "m.csv", "matchups": {"a": "all", "b": "orc"}})
    found = {}
    for cell in plan.cells:
        defenses = [book_line(cell, 1, "defense", ready=ready) for ready in (True, False)]
        found[cell.labels[1]] = (*defenses, min(book_line(cell, 0, "initiative")) - 1)
    return found


def test_stat_blocks_fight_with_their_printed_numbers(desk):
    assert list(aims(desk, BLOCKS).values()) == [(19, 18, 5), (18, 18, -1), (18, 15, 4)]
    assert "printed as" not in desk.warnings and "its parts give" not in desk.warnings


def test_armor_class_keeps_its_parts(desk):
    gnoll, toad, duelist = desk.roster(BLOCKS).values()
    assert (gnoll.armor.bonus, gnoll.armor.enhancement, gnoll.shield.bonus) == (5, 2, 1)
    assert (toad.armor, toad.natural_armor, toad.defense_bonus) == (None, 9, 1)
    assert (toad.dr.amount, toad.immunities, toad.left_out) == (5, {"fire", "cold"}, "stench")
    assert (duelist.armor.max_dex, duelist.dodge_bonus, duelist.fast_healing) == (2, 1, 2)


def test_parts_that_do_not_add_up_are_reported(desk):
    found = aims(desk, BLOCKS.replace(",18,9,18,", ",20,9,18,"))
    assert found["Toad, Iron"][0] == 20
    assert "parts give AC 18, so +2 is added" in desk.warnings
    assert "flat-footed AC is printed as 18, but comes to 20" in desk.warnings


def test_a_sheet_of_totals_matches_them_and_says_what_it_guessed(desk):
    assert aims(desk, TOTALS) == {
        "Fen Drake": (21, 19, 5),
        "Sentry": (18, 17, 3),
        "Sentry (2)": (14, 14, 2),
    }
    drake, sentry, second = desk.roster(TOTALS).values()
    assert (drake.natural_armor, drake.bab, sentry.armor.bonus) == (11, 9, 7)
    assert second.main_weapon.ranged and "undead" in second.traits
    assert (
        "m.csv:3: Sentry: " in desk.warnings and "difference between AC and touch" in desk.warnings
    )


def test_the_difference_to_touch_ac_stops_damage_under_protection(desk):
    desk.write("m.csv", "name,hp,ac,touch,attack,damage\nWall,9,13,10,+1,1d4\n")
    hitter = {"hp": 9, "attacks": "club +0 (5)"}
    with pytest.warns(sim.SimWarning):
        chances = damage(hitter, "wall", {"armor_model": "protection"}, roster="m.csv")
    # It needs a 10; 5 - 3 gets through, or 10 - 3 on a confirmed 20.
    assert chances == pytest.approx({0: 0.45, 2: 0.55 - 0.05 * 0.55, 7: 0.05 * 0.55})


def test_a_block_with_everything_in_its_cells(desk):
    (giant,) = desk.roster(
        "Monster;Size;Hit Dice;Armor Class;Base Attack/Grapple;Attack;Abilities;Saves;Speed\n"
        "Peat Giant;Large;8d8+16 (52 hp);"
        "17 (–1 size, +5 natural, +3 hide), touch 9, flat-footed 17;"
        "+6/+15;Club +10 melee (1d8+5);Str 21, Dex 10, Con —;Fort +8, Ref +2;"
        "30 ft. in hide, base speed 40 ft.\n"
    ).values()
    assert (giant.hp, giant.bab, giant.strength, giant.fortitude, giant.speed) == (52, 6, 21, 8, 40)
    assert (giant.natural_armor, giant.armor.name, giant.defense_bonus) == (5, "hide", 0)


@pytest.mark.parametrize(
    ("said", "found"),
    [
        ("iron toad", "Toad, Iron"),
        ("TOAD", "Toad, Iron"),
        ("gnoll", "Gnoll, 1st-Level Warrior"),
        ("gnoll warrior", "Gnoll, 1st-Level Warrior"),
        ("wolf", "wolf"),
        ("winter wolf", "Wolf, Winter"),
    ],
)
def test_spoken_names_find_their_rows(desk, said, found):
    desk.write("m.csv", BLOCKS + BLOCKS.split("\n")[2].replace("Toad, Iron", "Wolf, Winter"))
    plan = desk.plan({"roster": "m.csv", "matchups": {"a": said, "b": "orc"}})
    assert plan.cells[0].labels[1] == found


def test_a_name_that_fits_two_rows_is_refused(desk):
    desk.write("m.csv", 'name,hp,weapon\n"Toad, Iron",5,club\n"Toad, Mud",5,club\n')
    refusal = desk.refusal({"roster": "m.csv", "matchups": {"a": "toad", "b": "orc"}})
    assert '"Toad, Iron" or "Toad, Mud"' in refusal


def test_the_catalogue_never_stands_in_for_a_skipped_row(desk):
    desk.write("m.csv", "name,hp,weapon,extends\nOgre,lots,club,\nChief,9,,ogre\nImp,3,club,\n")
    for name in ("ogre", "chief"):
        refusal = desk.refusal({"roster": "m.csv", "matchups": {"a": name, "b": "imp"}})
        assert "row 2 of m.csv, which was skipped" in refusal
    desk.write("w.csv", "name,damage\nLongsword,1d\nstick,1d4\n")
    knight = {"hp": 5, "weapon": "+1 longsword"}
    assert "row 2 of w.csv" in desk.refusal(duel(knight, "orc", weapon_table="w.csv").to_dict())


def test_a_run_reports_its_own_fighters_and_every_skipped_row(desk):
    desk.write("m.csv", TOTALS + "Mist,Medium,ooze,10,10,10,5,1d8,,,10,10,\n")
    fighters = {"pet": {"extends": "fen drake"}}
    desk.plan({"roster": "m.csv", "fighters": fighters, "matchups": {"a": "pet", "b": "orc"}})
    assert "m.csv:2: Fen Drake" in desk.warnings and "Sentry" not in desk.warnings
    assert "m.csv:5: Mist: skipped: has no attack" in desk.warnings


def test_what_many_rows_share_is_said_once(desk):
    rows = "".join(f"M{n},9,14,10,bite +1 (1d4 plus curse {'ab' * n})\n" for n in range(40))
    desk.write("m.csv", "name,hp,ac,touch,melee\n" + rows)
    told = desk.sim("import", "m.csv").stderr.splitlines()
    assert len(told) < 10 and all("rows 2-41" in line for line in told[:-1])


def test_a_name_in_both_the_file_and_a_roster_is_refused(desk):
    desk.write("m.csv", BLOCKS)
    text = 'roster = "m.csv"\n[fighters.duelist]\nextends = "orc"\n[[matchups]]\na="all"\nb="orc"'
    assert "s.toml:2: fighters.duelist: row 4 of m.csv has this name" in desk.refusal(text)


@pytest.mark.filterwarnings("ignore::sim.SimWarning")
@pytest.mark.parametrize("roster", ['"sub/m.csv"', '[\n  "sub/m.csv",\n]'])
def test_saved_text_reproduces_a_run_without_the_sheets(desk, roster):
    files = [desk.write("in/m.csv", TOTALS), desk.write("in/w.csv", "name,damage\nstick,2d4\n")]
    text = f"""roster = {roster.replace("sub/", "")}
        weapon_table = "w.csv"
        duels = 50
        fighters.monk = {{ hp = 20, weapon = "stick" }}
        matchups = [{{ a = "all", b = "sentry" }}]"""
    first = sim.run(desk.write("in/s.toml", text), jobs=1)
    for file in files:
        file.unlink()
    again = sim.run(desk.write("again.toml", first._scenario_text()), jobs=1)
    assert len(first.summary) == 4 and again.summary.equals(first.summary)
    assert "touch AC is taken as natural armor" in str(again._about["remarks"])


@pytest.mark.parametrize("sheet", [BLOCKS, TOTALS], ids=["parts", "totals"])
def test_import_prints_the_same_fighters(desk, sheet):
    direct = desk.roster(sheet)
    keys = tomllib.loads(desk.sim("import", "m.csv").stdout)
    cells = desk.plan(keys | {"matchups": {"a": "all", "b": "orc"}}).cells
    assert {cell.labels[1]: cell.fighters[0] for cell in cells} == direct


def test_other_systems_read_their_keys(desk):
    sheet = "name,vitality,weapon.damage,armor.torso,shield,senses\nGuard,20,1k6+2,3,yes,"
    (guard,) = desk.roster(sheet + '"{ level = 3, roll = 6 }"', system="d100").values()
    assert (guard.weapon.damage.highest, guard.armor.torso) == (8, 3)
    assert (guard.shield, guard.senses) == (True, 26)
    sheet = "name\tweapon\tarmor\nGuard\tlongsword\tgambeson + chainmail"
    (guard,) = desk.roster(sheet, system="layered").values()
    assert [piece.name for piece in guard.armor] == ["gambeson", "chainmail"]


def test_a_books_table_of_weapons(desk):
    found = desk.gear(
        "weapon_table",
        "Weapon,Cost,Dmg (M),Critical,Range Increment,Type\n"
        "Two-Handed Melee Weapons,,,,,\n"
        "Eel spear,5 sp,1d8/1d4,×3/×4,20 ft.,B or P\n"
        "Ranged Weapons,,,,,\n"
        'Siege crossbow,"1,500 gp",1d12,19–20/×2,150 ft.,P\n'
        '"Crossbow, heavy",—,2d6,,,\n',
    )
    spear, siege, heavy = found.values()
    assert (str(spear.damage), spear.critical, spear.price) == ("1d8", (20, 3), 0.5)
    assert (spear.handling, spear.type) == ("two-handed", {"bludgeoning", "piercing"})
    assert (siege.price, siege.range, siege.missile) == (1500, 150, "crossbow")
    assert (heavy.name, str(heavy.damage), heavy.penetration) == ("heavy crossbow", "2d6", 5)


def test_ranges_in_squares_are_told_by_the_weapons_that_the_catalogue_has(desk):
    sheet = "name;damage;range;price\nDagger;1d4;2;0,5\nJavelin;1d6;6;1\nDisc;1d4;5;1\n"
    found = desk.gear("weapon_table", sheet)
    assert [weapon.range for weapon in found.values()] == [10, 30, 25]
    assert found["dagger"].price == 0.5
    assert "5-foot squares" in desk.sim("import", "g.csv").stderr
    assert desk.gear("weapon_table", "name,damage,range (m)\nDisc,1d4,9\n")["Disc"].range == 30


def test_import_parts_a_mixed_table(desk):
    sheet = "name,class,damage,critical,ac,max dex\nHook,LIGHT,1d4,x3,,\nTarge,SHIELDS,,,2,\n"
    desk.write("g.csv", sheet + "Lamp,gear,,,,\n")
    result = desk.sim("import", "g.csv")
    assert tomllib.loads(result.stdout) == {
        "weapons": {"Hook": {"damage": "1d4", "critical": "x3", "handling": "light"}},
        "armor": {"Targe": {"bonus": 2, "kind": "shield"}},
    }
    assert "g.csv:4: Lamp: skipped" in result.stderr and "Rows skipped: 1." in result.stderr
    assert list(tomllib.loads(desk.sim("import", "g.csv", "--kind", "armor").stdout)) == ["armor"]


def test_a_cell_may_repeat_its_label(desk):
    cells = {
        "Monster": ("Monster Hunter", ""),
        "Size": ("Large", "Size "),
        "HP": ("42 (5d8+20)", "hp "),
        "AC": ("15", "Armor Class: "),
        "Touch": ("9", "touch "),
        "Init": ("+2", "Init"),
        "Speed": ("40 ft.", "Speed "),
        "Melee": ("4 tentacles +10 (1d6+5)", "Melee "),
        "Str": ("20", "Str "),
        "Base Atk": ("+5", "Base Atk "),
        "DR": ("5/magic", "DR "),
        "Immune": ("fire, cold", "Immune to "),
        "Feats": ("Improved Initiative", "Feats "),
        "SQ": ("fast healing 2", "SQ "),
    }
    bare, labelled = (
        desk.roster("\t".join(cells) + "\n" + "\t".join(row))
        for row in ([c for c, _ in cells.values()], [label + c for c, label in cells.values()])
    )
    assert labelled == bare
    hunter = labelled["Monster Hunter"]
    assert (hunter.hp, hunter.speed, hunter.immunities) == (42, 40, {"fire", "cold"})
    assert hunter.attacks.weapons[0].bonuses == (10, 10, 10, 10)


def test_gear_may_be_named_like_its_heading(desk):
    sheet = "name,hp,weapon,armor\nA,9,Weapon club,Armor 2\nB,9,club,Armor chainmail\n"
    found = desk.roster(sheet, armor={"Armor 2": {"bonus": 7}})
    assert [(f.weapon.name, f.armor.bonus) for f in found.values()] == [("club", 7), ("club", 5)]


@pytest.mark.parametrize(
    ("column", "cell", "value"),
    [
        ("hp", "5d8+20 (42 hp)", 42),
        ("hp", "5d8+20 (50); fast healing 2", 50),
        ("hp", "1/2 d8 (2 hp)", 2),
        ("hp", "4d8+11 plus 4d12+8 (79 hp)", 79),
        ("hp", "5d8+20", 42),
        ("speed", "0 ft., swim 60 ft.", 60),
        ("speed", "—; fly 50 ft. (good, 10 squares)", 50),
        ("speed", "10 ft. (2 squares), swim 60 ft.", 10),
        ("speed", "0 ft. (immobile)", 5),
    ],
)
def test_hit_points_and_speeds_as_books_print_them(desk, column, cell, value):
    row = {"name": "Eel", "hp": "9", "weapon": "club", column: cell}
    (eel,) = desk.roster("\t".join(row) + "\n" + "\t".join(row.values())).values()
    assert getattr(eel, column) == value


def test_a_speed_in_metres_is_not_taken_for_feet(desk):
    assert set(desk.roster("name;hp;weapon;speed\nOrc;9;club;30\nElf;9;club;7,5 m\n")) == {"Orc"}


def test_columns_of_lists_and_prose_add_up(desk):
    (troll,) = desk.roster(
        "Name|HP|AC|Melee|SQ|Qualities|SpecialAbilities|Immune|Immunities|Feats|Feats\n"
        "Troll|9|10|bite +1 (1d4)|regeneration 5, DR 5/magic|DR 5/magic, stench|"
        "Regeneration (Ex) It heals. Amorphous (Ex) Its prey is slow, immune to acid, and sad.|"
        "fire|cold|none|Improved Initiative\n"
    ).values()
    assert (troll.regeneration, troll.dr.amount, troll.immunities) == (5, 5, {"fire", "cold"})
    assert (troll.traits, troll.feats) == ({"no criticals"}, {"improved initiative"})
    assert troll.left_out == "stench"


def test_columns_that_clash_are_both_named(desk):
    assert set(desk.roster("name,HP,Health,weapon\nOrc,9,9,club\nElf,9,12,club\n")) == {"Orc"}
    assert 'HP is "9" but Health is "12"' in desk.warnings


def test_a_damage_column_without_dice_never_replaces_the_catalogues(desk):
    sheet = "Name,Dmg (M),Threat,Multiplier,Type\nLongsword,6,19,2,S\nHook,4,20,2,P\n"
    assert list(desk.gear("weapon_table", sheet)) == ["Hook"]
    assert "a flat 6 would replace the catalogue's 1d8" in desk.warnings
    assert 'Hook: the column "Dmg (M)" has no dice' in desk.sim("import", "g.csv").stderr
    mixed = desk.gear("weapon_table", sheet.replace(",4,", ",1d4,"))
    assert str(mixed["longsword"].damage) == "6"

    sheet = "name,hp,weapon,weapon.damage,attack,damage\nA,9,+1 longsword,6,,\nB,9,,,+2,6\n"
    assert list(desk.roster(sheet)) == ["B"]
    assert "a flat 6 would" in desk.warnings and '"damage" has no dice' in desk.warnings
