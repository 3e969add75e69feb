"""The shipped reports answer on their first screen, on a desk and on a phone."""

import re
import warnings

import pytest
from helpers import ROOT

import sim
from sim.report import gallery, tables

SHIPPED = [
    file
    for file in sorted((ROOT / "scenarios").rglob("*.toml"))
    if re.search(r"^\[\[matchups]]", file.read_text("utf-8"), re.MULTILINE)
    and file.stem not in ("d100-third-action", "d100-charge", "d100-initiative")  # like d100-aiming
]
BOTTOM = "one => one.getBoundingClientRect().bottom"


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.stem)
def test_the_answer_and_the_scorecard_are_on_the_first_screen(file, tab, tmp_path, monkeypatch):
    # What lies below the first screen is most of the work: other plots, tables, hp_equivalent.
    monkeypatch.setattr(tables, "tables", lambda *_: [])
    monkeypatch.setattr(sim.Results, "_write_tables", lambda *_: None)
    monkeypatch.setattr(gallery, "chosen", lambda figures, lead: {"answer": lead})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", sim.SimWarning)
        scenario, duels = sim.Scenario.load(file, allow_plugins=True), 400
        if file.stem == "armor-against-numbers":  # its crowd is slow
            scenario, duels = scenario.vary(max_rounds=25), 100
        results = sim.run(scenario, jobs=1, duels=duels, allow_plugins=True)
        results._frames["armor"] = results._worn()
        page = sim.write_report(results, tmp_path)
    tab.goto(page.as_uri())
    answer = " ".join(tab.locator("#answer p").all_inner_texts())
    assert answer.endswith(".") and not re.search(r"±|\bcells?\b|\b(a|b|both)\.\w|\bnan\b", answer)
    assert not re.search(r"\b[Ss]ide [AB]\b|\b[AB]'s|wearer: ", tab.inner_text("#first"))
    for width, height in ((390, 720), (1280, 800)):
        tab.set_viewport_size({"width": width, "height": height})
        rows = tab.locator("#scorecard tbody tr").all()
        assert rows[:3][-1].evaluate(BOTTOM) <= height
        assert tab.locator("#answer").evaluate(BOTTOM) < rows[0].evaluate(BOTTOM)
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert tab.locator("#first img").bounding_box()["y"] < 200
    assert tab.locator(".findings li").count() <= 5
    tab.goto((tmp_path / "index.html").as_uri())
    assert answer in tab.inner_text("article")
