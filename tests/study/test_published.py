"""The pages in reports/ as they are committed. `make study` rebuilds them."""

import re
import tomllib
from pathlib import Path

import pytest

import sim

REPORTS = Path(__file__).parents[2] / "reports"
PAGES = sorted(REPORTS.glob("*.md"))


def _text(path):
    return path.read_text(encoding="utf-8")


def _links(page):
    return re.findall(r"\]\(([^)]+)\)", _text(page))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    headings = re.findall(r"(?m)^#+ (.*)", _text(page))
    anchors = {"#" + re.sub(r"[^\w\- ]", "", one.lower()).replace(" ", "-") for one in headings}
    assert [
        link for link in _links(page) if link not in anchors and not (REPORTS / link).exists()
    ] == []
    assert not re.search(r"\b(nan|inf)\b|<NA>", _text(page))


def test_every_figure_is_shown_and_they_are_small():
    figures = set((REPORTS / "figures").iterdir())
    shown = {REPORTS / link for page in PAGES for link in _links(page) if link.endswith(".png")}
    assert figures == shown
    assert sum(figure.stat().st_size for figure in figures) < 2_000_000


def test_the_study_opens_with_the_headline():
    assert _text(REPORTS / "headline.md") in _text(REPORTS / "README.md")


def test_the_study_ends_with_a_variant_that_runs():
    variant = re.search(r"```toml\n([^`]*)```\n\Z", _text(REPORTS / "README.md"))[1]
    assert _text(REPORTS / "rebalanced.toml").endswith(variant)
    scenario = sim.Scenario.load(REPORTS / "rebalanced.toml").vary(sweep={"a.weapon": ["dagger"]})
    summary = sim.run(scenario, duels=100, jobs=1).summary
    assert set(tomllib.loads(variant)["variants"]) < set(summary["variant"])
