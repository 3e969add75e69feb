"""The workbench in Chromium. Every step waits for what it expects, and none for a time."""

import csv
import io
import random
import re
import tomllib
import zipfile

import pytest
from playwright.sync_api import expect

import sim
from sim import cli

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}
PATIENCE = 120_000  # milliseconds
MARKUP = "<img src=x onerror=alert(1)>"
IDLE = """async () => {
  while (document.querySelector("#scenario[aria-busy=true]"))
    await new Promise(on => setTimeout(on, 5));
  return document.getElementById("text").value;
}"""
PASTE = """text => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""
SIX = """\
duels = 500
[variants.ac]
[variants.soak]
armor_model = "protection"
[[matchups]]
a = "orc"
b = ["dwarf", "goblin", "hobgoblin"]
"""
BLOCK = """\
Bog Lurker
Medium monstrosity, unaligned
Armor Class 13 (natural armor)
Hit Points 150 (20d8 + 60)
Speed 30 ft.
STR DEX CON INT WIS CHA
16 (+3) 12 (+1) 16 (+3) 5 (-3) 10 (+0) 6 (-2)
Challenge 2 (450 XP)
Actions
Claw. Melee Weapon Attack: +7 to hit, reach 5 ft., one target. Hit: 30 (6d8 + 3) slashing damage.
"""


@pytest.fixture(scope="module")
def window(browser):
    """One for all the tests, with a tab that keeps it open: a new one is slow."""
    context = browser.new_context()
    context.set_default_timeout(PATIENCE)
    context.new_page()
    return context


@pytest.fixture
def visit(window, bench):
    """Opens the page, and fails the test if it errs or reaches for any other address."""
    expect.set_options(timeout=PATIENCE)
    faults = []

    def opened(size=DESKTOP, plots=False, runs=True):
        page = window.new_page()
        if not runs:
            page.route("**/run", lambda route: route.abort())
            page.route("**/glance", lambda route: route.fulfill(body='{"done": null}\n'))
        page.on("pageerror", lambda fault: faults.append(fault))
        page.on("request", lambda one: bench.address in one.url or faults.append(one.url))
        page.set_viewport_size(size)
        # Drawing is most of the work, so only the answer's plot is drawn, and only if wanted.
        page.route(
            "**/plot",
            lambda route: (
                route.continue_()
                if plots and not route.request.post_data_json["place"]
                else route.fulfill(body='{"done": null}\n')
            ),
        )
        page.goto(bench.address)
        expect(page.locator("#answer" if runs else "#form")).not_to_be_empty()
        return page

    yield opened
    for page in window.pages[1:]:
        page.goto(f"{bench.address}report.css")
        page.evaluate("localStorage.clear()")
        page.close()
    assert not faults


def write(page, text, wait=True):
    tab = page.locator("#scenario [aria-selected=true]").element_handle()
    press(page, "Text", "tab")
    page.locator("#text").fill(text)
    tab.click()
    return wait and settled(page)


def idle(page):
    return page.evaluate(IDLE)


def settled(page, holding="\n"):
    expect(page.locator("#text")).to_have_value(re.compile(re.escape(holding)))
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
    return idle(page)


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    idle(page)


def search(page, words):
    expect(page.get_by_label("Search")).to_be_focused()
    page.keyboard.insert_text(words)
    page.keyboard.press("Enter")
    idle(page)


def put(page, label, value):
    control = page.get_by_label(label, exact=True).first
    if control.evaluate("control => control.matches('select')"):
        control.select_option(value)
    else:
        control.fill(value)
        control.press("Enter")
    idle(page)


def printed(capsys, *words):
    cli.cli([*map(str, words)], standalone_mode=False)
    return capsys.readouterr().out


def test_the_page_says_what_sim_run_says(visit, tmp_path, capsys):
    page = visit(plots=True)
    write(page, SIX)
    (file := tmp_path / "six.toml").write_text(SIX)
    words = " ".join(printed(capsys, "run", file).split())
    assert page.locator("#answer").inner_text() in words
    expect(page.locator("#card .scorecard tbody th")).to_have_text(["ac", "soak"])
    page.locator("#pictures figure:not(.old) img").evaluate("image => image.decode()")

    press(page, "Numbers", "tab")
    rows = page.locator("#table-summary tbody tr")
    expect(rows).to_have_count(6)
    for row in rows.all():
        assert " ".join(row.locator(".figure").all_inner_texts()) in words

    press(page, "One fight", "tab")
    page.get_by_label("Which fight").select_option("0")
    results = sim.run(file)
    expect(page.locator("#story")).to_have_text(results.narrate(0))
    press(page, "Roll another")
    expect(page.locator("#story")).to_have_text(results.narrate(0, seed=1))

    press(page, "Download", "tab")
    got = {}
    for name in ("CSV", "Scenario", "Report"):
        with page.expect_download() as download:
            page.get_by_role("button", name=name, exact=True).click()
        got[name] = download.value.path().read_bytes()
    assert got["Scenario"].decode() == SIX
    assert list(csv.reader(io.StringIO(got["CSV"].decode()))) == list(
        csv.reader(io.StringIO(printed(capsys, "run", file, "--format", "csv")))
    )
    assert zipfile.ZipFile(io.BytesIO(got["Report"])).read("my-rule/summary.csv") == got["CSV"]


def test_mistakes_long_runs_and_markup(visit):
    page = visit()
    write(page, SIX)
    answer = page.locator("#answer").inner_text()
    for wrong in ("protection", '"protektion"'):
        write(page, SIX.replace('"protection"', wrong))
        expect(page.locator("#mirror .wrong")).to_have_text(f"armor_model = {wrong}")
        expect(page.locator("#answer")).to_have_text(answer)
    press(page, "Line 4")
    page.keyboard.type(f'armor_model = "{MARKUP}"')
    expect(page.locator("#problems")).to_contain_text(MARKUP)

    endless = SIX.replace("500", "2_000_000_000")
    write(page, endless, wait=False)
    expect(page.locator("#progress")).to_be_visible()
    press(page, "Stop")
    expect(page.locator("#status")).to_contain_text("Stopped")
    asked = []
    page.on("request", lambda one: asked.append(one.url.rpartition("/")[2]))
    page.get_by_label("File name").fill("stopped")
    press(page, "Save")
    expect(page.locator("#saved")).to_have_text("Saved")
    press(page, "Download", "tab")
    with page.expect_download() as download:
        press(page, "CSV")
    assert "run" not in asked and ",500," in download.value.path().read_text()
    press(page, "Run again")
    expect(page.locator("#progress")).to_be_visible()

    write(page, SIX.replace("soak", f'"{MARKUP}"'))  # which has to stop that run
    for part in ("#answer", "#card .scorecard", "#which", "#mirror"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    expect(page.locator("#problems")).to_be_empty()
    page.route("**/run", lambda route: route.abort())
    press(page, "Run again")
    expect(page.locator("#status")).to_contain_text("does not answer")
    assert page.locator("img").count() == 0


def test_a_group_fight_gets_a_first_look_that_says_so_and_then_sharpens(visit):
    page, held = visit(runs=False), []
    page.unroute("**/glance")
    page.route("**/run", lambda route: held.append(route))
    text = 'duels = 4000\n[[matchups]]\na = "2 orc"\nb = "3 goblin"\n'
    write(page, text, wait=False)
    expect(page.locator("#status")).to_contain_text("400 fights: shares are good to ±5 points")
    expect(page.locator("#results")).to_have_attribute("aria-busy", "true")
    while not held:
        idle(page)
    held[-1].continue_()
    expect(page.locator("#status")).to_contain_text("4,000 fights")
    wipes = sim.run(tomllib.loads(text)).summary.wipe_a[0]
    expect(page.locator("#answer")).to_contain_text(f"wiped out in {wipes:.0%}")


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_party_a_pasted_monster_a_rule_and_the_even_count(visit, size):
    page = visit(size, runs=False)  # until the last question
    if size is DESKTOP:
        page.evaluate(PASTE, BLOCK)
    else:
        press(page, "Replace barbarian")
        press(page, "Paste a stat block")
        page.keyboard.insert_text(BLOCK)
    press(page, "Read it")
    press(page, "Start a 5e scenario")
    write(page, f"duels = 200\n{settled(page, 'Bog Lurker')}")

    press(page, "Edit fighter")
    sheet = {"Name": "Brienne", "Level": "5", "Hit points": "47", "Dex": "14"}
    for label, value in (sheet | {"Armor": "half plate", "Weapon": "greatsword"}).items():
        put(page, label, value)
    expect(page.locator(".facts dd").first).to_have_text("17")  # 15 + 2, and no hand for a shield
    put(page, "Str", "mighty")
    expect(page.locator(".entry .wrong")).to_be_in_viewport()
    page.keyboard.press("Escape")
    # Each of them slows every later step, so a phone has only the last.
    others = {"Tom": "barbarian", "Ann": "rogue"} if size is DESKTOP else {}
    for name, kind in (others | {"Żaneta": "rogue"}).items():
        press(page, "Back to the fight")
        press(page, "Add a fighter")
        press(page, "New character")
        expect(page.get_by_label("Name", exact=True)).to_be_focused()
        page.keyboard.type(f"{name}\n")
        put(page, "Class", kind)
    press(page, "Back to the fight")
    press(page, "Compare a rule")
    search(page, "damage reduction")
    page.unroute("**/run")
    press(page, "How many make it even?")
    data = tomllib.loads(settled(page, "[sweep]"))

    assert data["groups"]["Brienne's party"]["members"] == ["Brienne", *others, "Żaneta"]
    assert data["fighters"]["Żaneta"] == {"class": "rogue", "level": 5}
    assert [one.get("armor_model") for one in data["variants"].values()] == [None, "protection"]
    summary = sim.run(data, jobs=1).summary
    for card, (_, rows) in zip(
        page.locator("#evens p").all(), summary.groupby("variant", sort=False), strict=True
    ):
        assert rows["win_a"].iloc[0] > 0.5 > rows["win_a"].iloc[-1]
        count = rows["b.members.bog_lurker"][(rows["win_a"] - 0.5).abs().idxmin()]
        expect(card).to_contain_text(f"with {count} Bog Lurker{'s' * int(count > 1)}:")
        expect(card).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == size["width"]


CONTROLS = "#form :is(button, select, input, textarea, summary):visible"


def test_random_presses_keep_the_scenario_valid_and_undo_returns_to_the_start(visit):
    page, dice = visit(runs=False), random.Random(1)  # each text is checked below instead
    page.route(re.compile("even|rating|tactics"), lambda route: route.abort())
    page.on("dialog", lambda question: question.accept())
    texts = [write(page, SIX)]
    start = texts[0]
    for _ in range(45):
        if page.locator("dialog[open]").count():
            options = page.locator("dialog .options button")
            if count := options.count():
                options.nth(dice.randrange(min(count, 12))).click()
            else:
                page.keyboard.type("2\n")
        else:
            controls = page.locator(CONTROLS).filter(has_not_text="Game:")
            control = controls.nth(dice.randrange(controls.count()))
            kind = control.evaluate("control => control.type")
            if kind == "select-one":
                control.select_option(index=dice.randrange(control.locator("option").count()))
            elif kind in ("text", "number", "textarea", "search"):
                control.fill(dice.choice(["3", "0", "12", *["a, b", "", '"'] * (kind != "number")]))
                control.press("Enter")
                idle(page)
                page.keyboard.press("Escape")
            else:
                control.dispatch_event("click")
        texts.append(idle(page))
    assert len(set(texts)) > 10
    for text in dict.fromkeys(texts):
        sim.Scenario(tomllib.loads(text))._plan(quiet=True)
    page.keyboard.press("Escape")
    while idle(page) != start:
        expect(page.locator("#undo")).to_have_attribute("aria-disabled", "false")
        page.locator("#undo").dispatch_event("click")


def test_the_keyboard_keeps_its_place_and_a_double_click_removes_one(visit):
    page = visit(runs=False)
    write(page, 'duels = 9\n[[matchups]]\na = "orc, wolf, goblin, ogre"\nb = "troll"\n')
    page.get_by_label("Move ogre forward").press("Enter")
    settled(page, '"ogre", "goblin"')
    expect(page.get_by_label("Move ogre forward")).to_be_focused()
    page.get_by_label("Remove wolf").dblclick(delay=150)
    settled(page, '["orc", "ogre", "goblin"]')
    page.get_by_label("Replace troll").press("Enter")
    search(page, "ogres")
    settled(page, 'b = "ogre"')
    expect(page.get_by_label("Replace ogre").last).to_be_focused()
    page.get_by_label("Edit goblin").press("Enter")
    idle(page)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Edit goblin")).to_be_focused()


def test_the_game_master_s_words_find_rules_and_mend_typos(visit):
    page = visit(runs=False)
    press(page, "Compare a rule")
    for words in ("damage reduction", "DR", "soak", "armour"):
        page.get_by_label("Search").fill(words)
        expect(page.locator(".options")).to_contain_text("armor model: protection")
    press(page, "Cancel")
    press(page, "Rulebook", "tab")
    put(page, "attack.bonus", "usaul + 2")
    expect(page.locator(".line .wrong")).to_contain_text('Did you mean "usual"?')


def test_saving_and_reloading_lose_nothing(visit, bench):
    page, file = visit(runs=False), bench.folder / "mine.toml"
    write(page, SIX)
    page.reload()
    assert settled(page, SIX) == SIX and not file.exists()
    page.get_by_label("File name").fill("mine")
    page.keyboard.press("ControlOrMeta+s")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert file.read_text() == SIX

    file.write_text(f"# theirs\n{SIX}")
    write(page, f"# mine\n{SIX}")
    page.close()
    page = visit(runs=False)
    assert settled(page, "# mine") == f"# mine\n{SIX}"
    press(page, "Save")
    expect(page.locator("#notice")).to_contain_text("changed on disk")
    assert file.read_text() == f"# theirs\n{SIX}"
    page.once("dialog", lambda question: question.accept())
    press(page, "Open that file instead")
    settled(page, "# theirs")


def test_a_phone_shows_each_half_without_scrolling_sideways(visit):
    page = visit(PHONE, plots=True)
    press(page, "Open")
    search(page, "own-monsters")
    settled(page, "# roster")
    expect(page.locator("#problems")).to_be_empty()
    expect(page.locator("#peek")).to_have_text(page.locator("#answer").text_content())
    expect(page.locator("#peek")).to_be_in_viewport()
    width = "document.documentElement.scrollWidth"
    assert page.evaluate(width) == PHONE["width"]
    press(page, "See the answer")
    expect(page.locator("#answer")).to_be_in_viewport()
    expect(page.locator("#pictures img")).to_be_visible()
    assert page.evaluate(width) == PHONE["width"]


def test_ctrl_s_saves_what_is_still_being_typed(visit, bench):
    page, file = visit(runs=False), bench.folder / "typed.toml"
    page.get_by_label("File name").fill("typed")
    page.get_by_label("Your question").fill("Who wins?")
    page.keyboard.press("ControlOrMeta+s")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert 'title = "Who wins?"' in file.read_text()
    press(page, "Rulebook", "tab")
    page.get_by_label("attack.bonus", exact=True).fill("usual + 7")
    expect(page.locator("#saved")).to_have_text("Not saved")
    page.keyboard.press("ControlOrMeta+s")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert "usual + 7" in file.read_text()

    for lose in (file.unlink, lambda: file.write_text("# theirs")):
        press(page, "Save")
        expect(page.locator("#saved")).to_have_text("Saved")
        lose()
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(page.locator("#saved")).to_have_text("Not saved")
    page.reload()
    settled(page, "usual + 7")


def test_each_closed_tab_keeps_its_text(visit):
    first, second = visit(runs=False), visit(runs=False)
    write(first, f"# first\n{SIX}")
    write(second, f"# second\n{SIX}")
    second.close()
    first.close()
    page = visit(runs=False)
    settled(page, "# second")
    press(page, "Open")
    page.once("dialog", lambda question: question.accept())
    search(page, "unsaved")
    settled(page, "# first")


def test_ctrl_z_takes_back_the_form_s_steps_and_typing_alike(visit):
    page = visit(runs=False)
    start = settled(page)
    write(page, SIX)
    press(page, "Remove variant soak")
    expect(page.locator("#text")).not_to_have_value(SIX)
    for keys, text in (("z", SIX), ("z", start), ("Shift+z", SIX)):
        page.keyboard.press(f"ControlOrMeta+{keys}")
        expect(page.locator("#text")).to_have_value(text)


def test_a_line_outlasts_a_mistake_in_the_text(visit):
    page, line = visit(runs=False), "attack.bonus"
    press(page, "Rulebook", "tab")
    expect(page.get_by_label(line, exact=True)).to_be_visible()
    write(page, f"{SIX}[")
    page.get_by_label(line, exact=True).fill("usual + 7")
    page.keyboard.press("Enter")
    expect(page.locator(".line .wrong")).to_be_visible()
    write(page, SIX)
    page.reload()
    press(page, "Rulebook", "tab")
    page.get_by_label(line, exact=True).press("Enter")
    settled(page, "usual + 7")


def test_an_earlier_scenario_s_plot_never_shows_under_a_new_answer(visit):
    page = visit(plots=True)
    expect(page.locator("#pictures img")).to_be_visible()
    page.route("**/plot", lambda route: None)  # the next one never comes
    write(page, SIX)
    expect(page.locator("#pictures img")).to_be_hidden()
    write(page, f"{SIX}[")
    expect(page.locator("#pictures img")).to_have_count(0)


def test_a_game_of_one_s_own_is_saved_in_its_file(visit, bench):
    page, file = visit(), bench.folder / "game.toml"
    file.write_text('[attack]\ndamage = "1"\n[fighters.x]\nhp = 6\n')
    write(page, 'system = "game.toml"\nduels = 9\n[[matchups]]\na = "x"\nb = "x"\n')
    press(page, "Rulebook", "tab")
    put(page, "attack.damage", "3")
    expect(page.locator("#answer")).to_contain_text("2.0")  # rounds
    page.get_by_label("File name").fill("own")
    for step, damage in ((None, "3"), ("Undo", '"1"')):
        step and press(page, step)
        expect(page.locator("#saved")).to_have_text("Not saved")
        press(page, "Save")
        expect(page.locator("#saved")).to_have_text("Saved")
        assert f"damage = {damage}\n" in file.read_text()


def test_the_best_tactics_are_found_written_in_and_can_be_reordered(visit):
    page = visit()
    game = (
        'system = "blank"\n[rulebook]\nattack.damage = "d4"\nactions.smash.attack.damage = "d8"\n'
    )
    fighters = '[fighters]\nx = { hp = 12, priorities = ["attack", "smash"] }\ny.hp = 12\n'
    write(page, f'{game}{fighters}[[matchups]]\na = "x"\nb = "y"\n')
    press(page, "Best tactics")
    press(page, "Use these")
    assert tomllib.loads(settled(page))["fighters"]["x"]["priorities"][0] == "smash"
    expect(page.locator("#finding")).to_be_empty()
    press(page, "Edit x")
    press(page, "Move smash down")
    assert tomllib.loads(settled(page))["fighters"]["x"]["priorities"] == ["attack", "smash"]
