"""The workbench in Chromium. Every step waits for what it expects, and none for a time."""

import csv
import io
import re
import tomllib
import zipfile

import pytest
from playwright.sync_api import expect

import sim
from sim import cli

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}
PATIENCE = 30_000  # milliseconds
MARKUP = "<img src=x onerror=alert(1)>"
SIX = """\
duels = 500
[variants.ac]
[variants.soak]
armor_model = "protection"
[[matchups]]
a = "orc"
b = ["dwarf", "goblin", "hobgoblin"]
"""
BLOCK = "Orc\nAC 13 (+3 armor), touch 10, flat-footed 13\nhp 9\nMelee bite +2 (1d4)"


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

    def opened(size=DESKTOP, plots=False):
        page = window.new_page()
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
        expect(page.locator("#answer")).not_to_be_empty()
        return page

    yield opened
    for page in window.pages[1:]:
        page.goto(f"{bench.address}report.css")
        page.evaluate("localStorage.clear()")
        page.close()
    assert not faults


def write(page, text):
    page.locator("#text").fill(text)
    settled(page)


def settled(page, holding="\n"):
    expect(page.locator("#text")).to_have_value(re.compile(re.escape(holding)))
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
    return page.locator("#text").input_value()


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def search(page, words):
    expect(page.get_by_label("Search")).to_be_focused()
    page.keyboard.type(words)
    page.keyboard.press("Enter")


def printed(capsys, *words):
    cli.cli([*map(str, words)], standalone_mode=False)
    return capsys.readouterr().out


def test_the_page_says_what_sim_run_says(visit, tmp_path, capsys):
    page = visit(plots=True)
    write(page, SIX)
    (file := tmp_path / "six.toml").write_text(SIX)
    words = " ".join(printed(capsys, "run", file).split())
    assert page.locator("#answer").inner_text() in words
    expect(page.locator("#scorecard tbody th")).to_have_text(["ac", "soak"])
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
    page.locator("#text").fill(endless)
    expect(page.locator("#progress")).to_be_visible()
    press(page, "Stop")
    expect(page.locator("#status")).to_contain_text("Stopped")
    press(page, "Run again")
    expect(page.locator("#progress")).to_be_visible()

    write(page, SIX.replace("soak", f'"{MARKUP}"'))  # which has to stop that run
    for part in ("#answer", "#scorecard", "#which", "#mirror"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_a_newcomer_needs_only_the_keyboard(visit):
    page = visit()

    def reach(name, key="Tab"):
        """Tab to a control, and press Enter."""
        wanted = (
            page.get_by_role("button", name=name).or_(page.get_by_label(name, exact=True)).first
        )
        expect(wanted).to_be_visible()
        control = wanted.element_handle()
        for _ in range(40):
            if control.evaluate("control => control === document.activeElement"):
                return page.keyboard.press("Enter")
            page.keyboard.press(key)
        pytest.fail(f"{key} never reaches {name}")

    reach("▾")
    search(page, "rogue 2")
    settled(page, 'a = "rogue 2"')
    reach("Add a fighter")
    reach("Paste a stat block", "Shift+Tab")
    page.keyboard.insert_text(BLOCK)
    reach("Read it")
    settled(page, "members")
    reach("Edit rogue 2", "Shift+Tab")
    search(page, "hp")
    page.get_by_role("dialog").get_by_role("textbox", name="rogue 2: hp").press_sequentially("7\n")
    settled(page, "hp = 7")
    reach("Compare a rule")
    search(page, "armor model protection")
    settled(page, "armor_model")
    reach("Undo", "Shift+Tab")
    expect(page.locator("#scorecard tbody tr")).to_have_count(1)

    page.get_by_role("tab", name="Set-up").press("ArrowRight")
    reach("attack.natural")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("2d20kh1\n")
    data = tomllib.loads(settled(page, "2d20kh1"))
    expect(page.locator("#scorecard tbody th")).to_have_text(["as printed", "new natural"])
    assert data["variants"]["new natural"]["attack"] == {"natural": "2d20kh1"}
    # The catalogue has an orc too, who must not be replaced.
    assert data["groups"][data["matchups"][0]["a"]]["members"] == ["rogue 2", "pasted Orc"]
    assert data["fighters"]["rogue 2"] == {"extends": "rogue 2", "hp": 7}
    assert data["fighters"]["pasted Orc"]["hp"] == 9


def test_saving_and_reloading_lose_nothing(visit, bench):
    page, file = visit(), bench.folder / "mine.toml"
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
    page = visit()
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
    page, file = visit(), bench.folder / "typed.toml"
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
    first, second = visit(), visit()
    write(first, f"# first\n{SIX}")
    write(second, f"# second\n{SIX}")
    second.close()
    first.close()
    page = visit()
    settled(page, "# second")
    press(page, "Open")
    page.once("dialog", lambda question: question.accept())
    search(page, "unsaved")
    settled(page, "# first")


def test_ctrl_z_takes_back_the_form_s_steps_and_typing_alike(visit):
    page = visit()
    start = settled(page)
    write(page, SIX)
    press(page, "Remove variant soak")
    expect(page.locator("#text")).not_to_have_value(SIX)
    for keys, text in (("z", SIX), ("z", start), ("Shift+z", SIX)):
        page.keyboard.press(f"ControlOrMeta+{keys}")
        expect(page.locator("#text")).to_have_value(text)


def test_a_line_outlasts_a_mistake_in_the_text(visit):
    page, line = visit(), "attack.bonus"
    press(page, "Rulebook", "tab")
    expect(page.get_by_label(line, exact=True)).to_be_visible()
    write(page, f"{SIX}[")
    page.get_by_label(line, exact=True).fill("usual + 7")
    page.keyboard.press("Enter")
    expect(page.locator("#book .wrong")).to_be_visible()
    write(page, SIX)
    page.reload()
    press(page, "Rulebook", "tab")
    page.get_by_label(line, exact=True).press("Enter")
    settled(page, "usual + 7")
