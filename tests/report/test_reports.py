"""Reports as a user makes them: their files, the folder that holds them, and a real browser."""

import json
import os
import re
from html import unescape

import pandas as pd
import pytest
from helpers import ROOT, cli, duel
from matplotlib.image import imread

import sim
from sim.report import chooser, gallery, tables
from sim.report.answer import answer
from sim.report.figures import Figures
from sim.runner.pool import one_worker

TITLE = "</title><script>alert(1)</script> $x^$ ../żółw"
HOSTILE = f"""
title = {json.dumps(TITLE)}
duels = 200
[variants._base]
[variants."=1+1"]
armor_model = "protection"
[fighters."</script><img src=x>"]
hp = 8
weapon = "longsword"
[fighters."../$x^$"]
hp = 8
weapon = "club"
[[matchups]]
a = "</script><img src=x>"
b = "../$x^$"
[sweep]
"a.hp" = {{ from = 2, to = 16, step = 2 }}
"b.armor" = ["none", "breastplate"]
[[expect]]
stat = "win_a"
min = 0.5
"""
SMALL = 'title = "{}"\nduels = 100\n[[matchups]]\na = "orc"\nb = "goblin"\n'


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "odd #1.toml").write_text(HOSTILE, "utf-8")
    return sim.write_report(home / "odd #1.toml", home / "out", jobs=1)


@pytest.fixture
def no_plots(monkeypatch):
    """Drawing is most of a report's time, and these tests are about its folders."""
    monkeypatch.setattr(gallery, "chosen", lambda figures, lead: {})


def contents(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def write(file, text):
    file.parent.mkdir(exist_ok=True)
    file.write_text(text, "utf-8")
    return file


def test_the_files_of_a_report(page):
    names = {file.name for file in page.parent.iterdir()}
    for plot in ("fight-length", "damage-stopped", "wins-along-1", "length-map"):
        assert f"{plot}.svg" in names
    text = page.read_text("utf-8")
    assert set(re.findall(r'href="([^#"]+)"', text)) - {"data:,", "../index.html"} <= names
    assert all(source.startswith("data:") for source in re.findall(r'src="([^"]+)"', text))
    assert str(page.parents[2]) not in text and sim.__version__ in text
    assert "1 balance target: 1 missed" in text and "Unbeaten armor" in text and "Round 1" in text
    assert set(pd.read_csv(page.parent / "summary.csv").variant) == {"_base", "'=1+1"}


def test_the_scenario_on_the_page_gives_the_same_numbers(tmp_path, no_plots):
    first = sim.write_report(
        write(tmp_path / "a.toml", SMALL.format("A")), tmp_path, duels=150, seed=9
    )
    shown = unescape(re.findall("<pre>(.*?)</pre>", first.read_text("utf-8"), re.DOTALL)[-1])
    again = sim.write_report(write(tmp_path / "b.toml", shown), tmp_path)
    assert (again.parent / "summary.csv").read_bytes() == (
        first.parent / "summary.csv"
    ).read_bytes()
    assert pd.read_csv(again.parent / "summary.csv").duels[0] == 150


def test_a_batch_outlives_a_bad_file_and_workers_change_no_byte(tmp_path):
    write(tmp_path / "in" / "bad.toml", SMALL.format("Bad").replace("orc", "orcc"))
    good = write(tmp_path / "in" / "good.toml", SMALL.format("Good"))
    done = cli("report", "in", "--jobs", 2, cwd=tmp_path)
    assert done.returncode == 2 and "bad.toml" in done.stderr and "Traceback" not in done.stderr
    assert os.path.join("out", "good", "index.html") in done.stdout  # noqa: PTH118
    sim.write_report(good, tmp_path / "again", jobs=1)
    assert contents(tmp_path / "out") == contents(tmp_path / "again")


def test_a_worker_draws_the_same_plots(page, tmp_path):
    figures = Figures(sim.run(page.parents[2] / "odd #1.toml", jobs=1))
    with one_worker() as worker:
        painter = gallery.Painter(worker)
        painter.ready.result()
        assert painter.begin(figures, answer(figures.results, figures).plot, tmp_path)()
    svgs = {name: data for name, data in contents(page.parent).items() if name.suffix == ".svg"}
    assert contents(tmp_path) == svgs


def test_namesakes_keep_their_own_folders_and_the_index_lists_earlier_runs(tmp_path, no_plots):
    out = tmp_path / "out"
    one, two = (write(tmp_path / name / "x.toml", SMALL.format(name)) for name in ("One", "Two"))
    assert sim.write_report(one, out) == out / "x" / "index.html"
    assert sim.write_report(two, out) == out / "x-2" / "index.html"
    write(two, SMALL.format("Two, edited"))
    index = sim.write_report([two, one, one], out, jobs=1)
    links = re.findall('<a href="(.*?)">(.*?)<', index.read_text("utf-8"))
    assert links == [("x/index.html", "One"), ("x-2/index.html", "Two, edited")]
    sim.write_report(tmp_path, out, jobs=1)  # the copies of scenarios in `out` are passed over
    assert sorted(folder.name for folder in out.iterdir() if folder.is_dir()) == ["x", "x-2"]


def test_a_users_files_and_the_last_good_report_are_kept(tmp_path, no_plots):
    file, out = write(tmp_path / "x.toml", SMALL.format("X")), tmp_path / "out"
    sim.write_report(file, out)
    write(out / "x" / "notes.txt", "mine")
    sim.write_report(file, out, seed=1)
    before = contents(out)
    assert (out / "x" / "notes.txt").read_text() == "mine"
    write(file, SMALL.format("X") + '[[expect]]\nstat = "wins"\nmin = 0\n')
    with pytest.raises(sim.SimError, match="wins"):
        sim.write_report(file, out)
    assert contents(out) == before

    write(file, SMALL.format("X"))
    index = write(tmp_path / "site" / "index.html", "mine")
    with pytest.raises(sim.SimError, match=r"index\.html"):
        sim.write_report(file, index.parent)
    assert index.read_text() == "mine"
    saved = sim.run(file).save(tmp_path / "store" / "x")
    with pytest.raises(sim.SimError, match="saved results"):
        sim.write_report(file, saved)
    assert sim.write_report(sim.load(saved), saved.parent).parent.name == "x-2"
    assert sim.load(saved).title == "X"


def test_a_title_cannot_leave_the_folder(tmp_path, no_plots):
    page = sim.write_report(duel("orc", "goblin", title="../../Żółw", duels=100), tmp_path / "out")
    assert page == tmp_path / "out" / "żółw" / "index.html"


def test_a_rosters_path_stays_off_the_page(tmp_path, no_plots):
    roster = write(tmp_path / "band.csv", "name,hp,weapon\nOla,8,club\n")
    scenario = {"roster": [str(roster)], "matchups": [{"a": "Ola", "b": "orc"}], "duels": 100}
    text = sim.write_report(scenario, tmp_path / "out").read_text("utf-8")
    assert "Ola" in text and tmp_path.name not in text


@pytest.mark.parametrize("path", ["splinter.py", "rules/splinter.py", "../splinter.py", None])
def test_a_report_holds_what_its_command_needs(tmp_path, no_plots, path):
    plugins, home = ROOT / "scenarios" / "plugins", tmp_path / "home"
    path = path or (tmp_path / "splinter.py").as_posix()
    text = f'plugins = ["{path}"]\n[variants.new]\nsplinter_at = 1\n'
    text += '[[matchups]]\na = "wolf"\nb = "wolf"'
    file = write(home / "x.toml", text)
    plugin = write(home / path, (plugins / "splinter.py").read_text("utf-8"))
    first = sim.write_report(file, tmp_path / "out", duels=100, allow_plugins=True)
    plugin.unlink()
    assert "scenario.toml --allow-plugins" in first.read_text("utf-8")
    assert tmp_path.name not in first.read_text("utf-8")
    again = sim.write_report(first.parent / "scenario.toml", tmp_path / "again", allow_plugins=True)
    assert (again.parent / "summary.csv").read_text() == (first.parent / "summary.csv").read_text()


def test_a_table_too_large_for_a_page_says_so(tmp_path, no_plots, monkeypatch):
    monkeypatch.setattr(tables, "_MAIN_BYTES", 100)
    scenario = duel("orc", "goblin", duels=100, sweep={"a.hp": [3, 4, 5, 6, 7]})
    text = sim.write_report(scenario, tmp_path).read_text("utf-8")
    assert re.search(r"holds only the first \d of\s5 rows", text)


def test_the_page_of_any_sweep_stays_under_5_mb(tmp_path, no_plots, monkeypatch):
    """A model at 1 to 100: 160 cells overflow every part of the page, as 16,000 would."""
    for module, name in (tables, "_MAIN_BYTES"), (tables, "_OTHER_BYTES"), (chooser, "MOST_CELLS"):
        monkeypatch.setattr(module, name, getattr(module, name) // 100)

    def page_of(hit_points):
        sweep = {"a.hp": list(range(5, 5 + hit_points)), "b.armor": ["leather", "full plate"]}
        scenario = duel("orc", "dwarf", duels=200, sweep=sweep)
        scenario = scenario.vary(variants={"soak": {"armor_model": "protection"}})
        return sim.write_report(scenario, tmp_path / str(hit_points), jobs=1).read_bytes()

    few, many = page_of(6), page_of(40)  # the few fill the rows that are written as HTML
    assert many.count(b"holds only the first") >= 3
    assert len(few) + 100 * (len(many) - len(few)) < 4_000_000  # a sweep's plots take under 1 MB


def test_in_a_browser(page, browser):
    trouble, requests = [], []
    tab = browser.new_page(viewport={"width": 375, "height": 700})
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda request: requests.append(request.url))
    index = page.parents[1] / "index.html"
    tab.goto(index.as_uri())
    tab.get_by_text(TITLE).click()
    tab.wait_for_url(page.as_uri())
    assert tab.title() == tab.inner_text("h1") == TITLE
    assert tab.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375

    pictures = tab.locator("img").evaluate_all(
        "all => all.map(one => [one.alt.split('?')[0], one.height, one.width / one.naturalWidth])"
    )
    titles, heights, scales = zip(*pictures, strict=True)
    assert len(set(titles)) == len(titles) > 8 and max(heights) <= 2 * 700
    assert min(scales) * 8 * 96 / 72 >= 9  # pixels, of the 8-point footnotes

    table = tab.locator("#table-summary")

    def column(place):
        return table.locator("tbody tr").evaluate_all(
            "(rows, n) => rows.map(row => row.querySelectorAll('span, td')[n].textContent)",
            place - 1,
        )

    assert len(column(1)) == 12
    table.get_by_text("Show more").click()
    assert len(column(1)) == 32
    table.get_by_role("button", name="hit points").click()
    assert column(2) == [str(hp) for hp in range(2, 17, 2) for _ in range(4)]
    for _ in range(2):
        table.get_by_role("button", name="<img src=x> wins").click()
    wins = sorted(pd.read_csv(page.parent / "summary.csv").win_a, reverse=True)
    assert [float(text.split("%")[0]) / 100 for text in column(4)] == pytest.approx(wins)
    table.locator("input").fill("BREAST 1+1")
    assert column(1) == ["=1+1"] * 8 and set(column(3)) == {"breastplate"}
    table.locator("input").fill("=2 =_base")
    assert column(2) == ["2", "2"]
    for typed, rows in (
        ("img breastplate", 16),  # every row has that fighter, so it has no column
        ("_base, breastplate", 8),
        ('"1+1" “breastplate”', 8),
        ('"breast plate"', 0),
        ("8", 4),  # hit points, and no digit of a figure
        ("6 none", 2),  # not 16
    ):
        table.locator("input").fill(typed)
        assert len(column(1)) == rows, typed
    assert table.get_by_text("Scroll sideways").is_visible()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="PNG").first.click()
    drawn = imread(download.value.path(), "png")
    assert drawn.shape[1] > 800 and drawn[..., :3].min() < 0.3 < 0.9 < drawn[..., :3].mean()
    assert tab.locator(".table").count() == tab.locator(".table a[href$='.csv']").count()
    tab.get_by_text("All reports").last.click()
    tab.wait_for_url(index.as_uri())

    assert trouble == []
    assert [url for url in requests if not url.startswith("data:")] == [
        index.as_uri(),
        page.as_uri(),
        index.as_uri(),
    ]
