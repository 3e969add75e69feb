"""The shipped reports answer on their first screen, on a desk and on a phone."""

import re
from html import unescape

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
SEEN = """() => {
  const box = one => one.getBoundingClientRect();
  const all = what => [...document.querySelectorAll(what)];
  return {
    answer: all("#answer p").map(one => one.innerText).join(" "),
    first: document.getElementById("first").innerText,
    answerEnds: box(document.getElementById("answer")).bottom,
    rowsEnd: all("#scorecard tbody tr").slice(0, 3).map(row => box(row).bottom),
    plotStarts: box(all("#first img")[0]).top,
    findings: all(".findings li").length,
    width: document.documentElement.scrollWidth,
  };
}"""


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


def lighter(scenario):
    """A long list of the sweep keeps its ends and what the title names; a crowd fights briefly."""
    keys = scenario.to_dict()
    sweep = {
        key: [one for one in own if one in (own[0], own[-1]) or str(one) in keys["title"]]
        for key, own in keys.get("sweep", {}).items()
        if isinstance(own, list) and len(own) > 3 and isinstance(own[0], str | list)
    }
    crowd = {"max_rounds": 16} if "goblins" in keys.get("groups", ()) else {}
    return scenario.vary(sweep=sweep, **crowd)


@pytest.mark.filterwarnings("ignore::sim.SimWarning")
@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.stem)
def test_the_answer_and_the_scorecard_are_on_the_first_screen(file, tab, tmp_path, monkeypatch):
    # What lies below the first screen is most of the work: other plots, tables, hp_equivalent.
    monkeypatch.setattr(tables, "tables", lambda *_: [])
    monkeypatch.setattr(sim.Results, "_write_tables", lambda *_: None)
    monkeypatch.setattr(gallery, "chosen", lambda figures, lead: {"answer": lead})
    scenario = lighter(sim.Scenario.load(file, allow_plugins=True))
    page = sim.write_report(scenario, tmp_path, jobs=1, duels=400, allow_plugins=True)
    tab.goto(page.as_uri())
    for width, height in ((390, 720), (1280, 800)):
        tab.set_viewport_size({"width": width, "height": height})
        seen = tab.evaluate(SEEN)
        assert seen["answerEnds"] < seen["rowsEnd"][0] and seen["rowsEnd"][-1] <= height
        assert seen["width"] <= width
    assert seen["plotStarts"] < 200 and seen["findings"] <= 5
    answer = seen["answer"]
    assert answer.endswith(".") and not re.search(r"±|\bcells?\b|\b(a|b|both)\.\w|\bnan\b", answer)
    assert not re.search(r"\b[Ss]ide [AB]\b|\b[AB]'s|wearer: ", seen["first"])
    assert answer in unescape((tmp_path / "index.html").read_text("utf-8"))
