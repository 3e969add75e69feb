"""Sheets as people and their programs save them."""

import datetime
import io
import tomllib
import zipfile

import openpyxl
import pytest
import xlsxwriter

import sim
from sim import limits

CLEAN = (
    "name,hp,str,weapon,armor,attack_bonus\n"
    'Żołnierz,1200,16,"pick, heavy",half plate,-1\n'
    "Scout,9,12,dagger,,2\n"
)
SEMICOLONS = CLEAN.replace(",", ";").replace('"pick; heavy"', "Pick, heavy")
BOTH = {"roster": "m.csv", "matchups": {"a": "all", "b": "orc"}}


def workbook(*sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets:
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


ROWS = [
    ["Name", "HP", "Str", "Weapon", "Armor", "Attack bonus"],
    ["Żołnierz", 1200, 16.0, "heavy pick", "half-plate", -1],
    ["Scout", "9", 12, "dagger", None, 2],
]
FORMS = {
    "clean": CLEAN,
    "byte-order mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "UTF-16 and tabs": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-le"),
    "Windows-1250": SEMICOLONS.encode("cp1250"),
    "decimal commas": SEMICOLONS.replace(";16;", ";16,0;").replace("1200", "1.200"),
    "thousands": CLEAN.replace("1200", '"1,200"'),
    "Excel's sep line": "sep=;\n" + SEMICOLONS,
    "titles and blanks": "My monsters, 2nd draft\n,,,\n\n" + CLEAN.replace("\n", "\n,,,,,\n"),
    "headings repeated": CLEAN.replace("Scout", CLEAN.split("\n")[0] + "\nScout"),
    "case and spaces": CLEAN.replace("name,hp,str", " NAME , Hit Points ,STR\xa0")
    .replace("dagger", " DAGGER ")
    .replace(',"pick', ', "Pick'),
    "signs and nulls": CLEAN.replace("-1", "−1").replace(",,2", ",NULL,'+2"),
    "workbook": workbook(("Read me", [["Hello"]]), ("Cast", [["Title"], [], *ROWS])),
}


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_sheets_read_as_clean_ones(desk, form):
    found = {
        name: (f.hp, f.strength, f.weapon.name, f.armor and f.armor.bonus, f.attack_bonus)
        for name, f in desk.roster(FORMS[form]).items()
    }
    assert found == {
        "Żołnierz": (1200, 16, "heavy pick", 7, -1),
        "Scout": (9, 12, "dagger", None, 2),
    }
    said = {"Windows-1250": "code page Windows-1250", "workbook": 'not read: "Read me"'}
    assert said[form] in desk.warnings if form in said else not desk.warnings


def test_russian_in_its_code_page_is_read(desk):
    sheet = "name;hp;attacks\nСтражник;9;меч +2 (1к8)\n".encode("cp1251")
    assert desk.roster(sheet)["Стражник"].attacks.weapons[0].weapon.damage.highest == 8


@pytest.mark.parametrize(("name", "page"), [("Crème", 1252), ("Węgorz", 1250), ("Kılıç", 1254)])
def test_names_are_read_in_their_windows_page(desk, name, page):
    assert set(desk.roster(f"name,hp,weapon\n{name},9,club\n".encode(f"cp{page}"))) == {name}
    assert f'code page Windows-{page}, as in "{name}"' in desk.warnings


def test_russian_dice_in_an_english_sheet_keep_their_numbers(desk):
    sheet = "name,hp,attacks\n" + "Orc warrior,5,falchion +4 (2d4+4)\n" * 20
    found = desk.roster(f"{sheet}Guard,9,bite +2 (1к8/х3)\n".encode("cp1251"))
    bite = found["Guard"].attacks.weapons[0].weapon
    assert (str(bite.damage), bite.critical) == ("1d8", (20, 3))


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("Bad,4-Jan,10,club,,0", "is a date"),
        ("Bad,9,10,club,,02.01.2024", "is a date"),
        ("Bad,9,10,#NAME?,,0", "spreadsheet's error"),
        ("Bad,9,10,pick, heavy,,", "7 cells under 6 headings"),
        ("Bad,9.5,10,club,,0", "not a whole number"),
        ("Bad,9,+3,club,,0", "looks like a modifier"),
        ("Bad,9,10,clubb,,0", 'Did you mean "club"?'),
        ("Bad,9,10,club,15,0", "whole Armor Class"),
        ("Bad,1.000,10,club,,0", "thousands or a fraction"),
        ("Total,1209,28,club,,1", "row of totals"),
        (",9,10,club,,0", "has no name"),
    ],
)
def test_a_bad_row_is_skipped_with_its_number_and_reason(desk, row, reason):
    assert set(desk.roster(f"{CLEAN}\n{row}\n")) == {"Żołnierz", "Scout"}
    assert desk.warnings.startswith("m.csv:5: ") and reason in desk.warnings


def test_a_workbooks_dates_formulas_and_merged_cells(desk):
    more = [["Dated", datetime.date(2024, 1, 4), 10, "club"], ["Summed", "=B2+1", 10, "club"]]
    rows = [*ROWS, ["Twin", 9, 12], *more]
    found = desk.roster(workbook(("S", rows), change=lambda b: b["S"].merge_cells("D3:D4")))
    assert found["Twin"].weapon.name == "dagger"
    assert 'm.csv:5: Dated: skipped: HP: "2024-01-04" is a date' in desk.warnings
    assert "m.csv:6: Summed: skipped: HP: is a formula with no saved result" in desk.warnings


def test_one_workbook_can_hold_fighters_and_their_gear(desk):
    armor = [["name", "kind", "protection"], ["quilt", "light", 0.3]]
    cast = [["name", "hp", "str", "weapon", "armor"], ["Guard", 9, 12, "club", "quilt"]]

    def percent(book):
        book["Armor"]["C2"].number_format = "0%"

    book = workbook(("Armor", armor), ("Cast", cast), change=percent)
    found = desk.roster(book, "all.xlsx", armor_table="all.xlsx")
    assert found["Guard"].armor.protection["slashing"].percent == 30
    assert not desk.warnings
    assert "armor: 1, fighters: 1" in desk.sim("import", "all.xlsx").stderr


def written(rows, change=lambda book, sheet: None):
    """A workbook as XlsxWriter, and so pandas, saves it."""
    with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        change(book, sheet)
    return saved.getvalue()


def test_a_formula_that_was_never_calculated_is_not_zero(desk):
    def formulas(book, sheet):
        sheet.write_formula("D3", "=1+2", None, 3)
        sheet.write_array_formula("D6:D7", "{=B6:B7}")

    bonuses = {"Zero": 0, "Saved": 0, "Added": "=1+2", '="Elf"': 1, "First": 0, "Second": 0}
    rows = [
        ["name", "hp", "weapon", "attack_bonus"],
        *([n, 9, "club", b] for n, b in bonuses.items()),
    ]
    found = desk.roster(written(rows, formulas))
    assert {name: f.attack_bonus for name, f in found.items()} == {"Zero": 0, "Saved": 3}
    assert desk.warnings.count("is a formula with no saved result") == 4


def test_a_formula_that_was_calculated_may_be_zero(desk):
    rows = [["name", "hp", "weapon", "attack_bonus"], ["Elf", 9, "club", "=1-1"]]
    book = written(rows, lambda book, sheet: book.set_calc_mode("manual"))
    assert desk.roster(book)["Elf"].attack_bonus == 0


@pytest.mark.parametrize(
    ("form", "value", "read"),
    [("0%", 0.3, "30%"), ('0"%"', 30, "30%"), ("0\\%", 30, "30%"), ("0_%", 30, 30)],
)
def test_only_a_true_percentage_is_scaled(desk, form, value, read):
    def formatted(book, sheet):
        sheet.write("B2", value, book.add_format({"num_format": form}))

    desk.write("a.xlsx", written([["name", "protection"], ["quilt"]], formatted))
    assert (
        tomllib.loads(desk.sim("import", "a.xlsx").stdout)["armor"]["quilt"]["protection"] == read
    )


def test_a_percentile_trait_may_have_its_sign(desk):
    found = desk.roster("name,vitality,weapon.damage\nGuard,20%,1d6\n", system="d100")
    assert found["Guard"].vitality == 20 and "without its %" in desk.warnings


def test_names_lose_line_breaks_and_stray_joiners_but_keep_their_emoji(desk):
    names = {
        "Bog\r\nLurker": "Bog Lurker",
        "\u200dO\u200drc": "Orc",
        "🧙\u200d♀️ Hag": "🧙\u200d♀️ Hag",
    }
    book = written([["name", "hp", "weapon"], *([name, 9, "club"] for name in names)])
    assert list(desk.roster(book)) == list(names.values())
    keys = tomllib.loads(desk.sim("import", "m.csv").stdout)
    assert (
        desk.plan(keys | {"matchups": {"a": "🧙♀️ hag", "b": "orc"}}).cells[0].labels[1][1]
        == "\u200d"
    )


def test_a_very_long_quoted_cell_is_only_a_cell(desk):
    prose = '"' + "It lurks, and waits. " * 7_000 + '"'
    found = desk.roster(f"name,hp,weapon,notes\nOrc,9,club,{prose}\nElf,9,{prose},\n")
    assert set(found) == {"Orc"} and "weapon: is past the limit" in desk.warnings


def test_a_misspelt_column_is_named(desk):
    desk.roster(CLEAN.replace("attack_bonus", "atack_bonus"))
    assert 'atack_bonus (did you mean "attack_bonus"?)' in desk.warnings


def test_a_short_row_is_not_taken_in_silence(desk):
    assert "shorter" in desk.roster(CLEAN + "Cut,9,12,club")["Cut"].remarks()[0]


def zipped(content):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("content.xml", content)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "is empty"),
        ("name,hp\n", "no rows"),
        ("who,what\na,b\n", 'needs a column "name"'),
        (CLEAN.replace("Scout", '"Scout'), "m.csv:3: a quotation mark"),
        ("name,hp\nGhost,9\n", "no row that can be used"),
        (b"\xd0\xcf\x11\xe0", ".xls"),
        (zipped("x"), "not an XLSX workbook"),
    ],
    ids=lambda value: "",
)
def test_a_file_that_cannot_be_used_says_why(desk, content, why):
    desk.write("m.csv", content)
    assert why in desk.refusal(BOTH)


def test_sheets_past_a_limit_are_refused(desk, monkeypatch):
    monkeypatch.setattr(limits, "SHEET_ROWS", 3)
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 100_000)
    for content in (CLEAN * 3, workbook(("S", ROWS * 3)), zipped("x" * 200_000)):
        desk.write("m.csv", content)
        with pytest.raises(sim.SimError, match="past the limit"):
            desk.plan(BOTH)
