"""What a reader could take the wrong way, tied to fights whose outcome is arithmetic."""

import re
from html import unescape

import matplotlib
import pandas as pd
import pytest
from helpers import cli
from matplotlib.image import imread

import sim
import sim.cli
from sim.report import chooser, gallery
from sim.report.answer import answer
from sim.report.figures import Figures
from sim.report.page import _as_frame
from sim.report.sentences import across

# No dice. The pair, acting first, drop a rat each a round, and the giant in round 3.
# Unarmored, they take 6 + 4 + 2 from 8 rats, which is all of their 12, and 5 + 5 from the giant.
# Under "soak" a rat does nothing, and the giant's 8 drops one of them a round.
PAIR = """
title = "A pair"
system = "blank"
duels = 400

[rulebook]
keys.fighter.blow = 1
attack.damage = "blow"

[variants.plain]

[variants.soak]
attack.damage = "usual - 1"
fighters.giant.blow = 9
fighters.knight.blow = 3
fighters.page.blow = 3

[fighters]
knight = { hp = 8, blow = 2 }
page = { hp = 4, blow = 2 }
rat = { hp = 2 }
giant = { hp = 9, blow = 5 }

[groups]
party = { members = ["knight", "page"] }
rats = { members = { rat = 8 }, targeting = "focus" }
brute = { members = ["giant"], targeting = "focus" }

[[matchups]]
a = "party"
b = ["rats", "brute"]
first = "a"
"""
WEAPONS = {
    "variants": {"ac": {}, "ac-pierced": {"penetration": "universal"}},
    "fighters": {"attacker": {"hp": 9, "weapon": "club"}},
    "matchups": [{"a": "attacker", "b": "attacker"}],
    "sweep": {"a.weapon": ["dagger", "heavy pick"], "b.armor": ["none", "full plate"]},
}
WEAPONS["variants"]["soak"] = {"armor_model": "protection"}
WEAPONS["sweep"]["a.dodge_bonus"] = [-2, 2, 12]


@pytest.fixture
def pair(tmp_path):
    (file := tmp_path / "pair.toml").write_text(PAIR)
    return file


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gallery, "chosen", lambda figures, lead: {})
        return sim.write_report(WEAPONS, tmp_path_factory.mktemp("out"), exact=True, jobs=1)


def test_opposite_moves_are_the_answer_and_get_rows_of_their_own(pair):
    found = answer(sim.run(pair, jobs=1))
    assert found.sentences[0] == (
        "Under “soak”, the party is wiped out more often against “brute” (from 0% to 100%), "
        "but less often against “rats” (from 100% to 0%)."
    )
    assert found.sentences[1].startswith("Under “soak”, someone in the party drops less often")
    wipes = [(name, *map(str, scores[:1])) for name, scores in found.scorecard.rows]
    assert wipes == [
        ("against rats",),
        ("plain", "100%"),
        ("soak", "0% (down from 100%)"),
        ("against brute",),
        ("plain", "0%"),
        ("soak", "100% (up from 0%)"),
    ]
    assert set(_as_frame(found.scorecard).iloc[0]) == {"against rats", ""}


def test_a_mean_of_many_opposite_moves_says_so(pair):
    scenario = sim.Scenario.load(pair).vary(sweep={"a.targeting": ["focus", "weakest"]})
    found = answer(sim.run(scenario, jobs=1))
    assert str(found.scorecard.rows[1][1][0]) == "50% (mixed: 2 up, 2 down)"
    assert found.sentences[0].count("and in 1 other set-up") == 2


def test_a_ranking_that_turns_round_says_so():
    # Four light blows beat one heavy one, until armor takes 4 off each.
    book = {"keys": {"fighter": {"blows": 1, "soak": 0}}}
    book["attack"] = {"damage": "(8 / blows - target.soak) * blows + 3 * blows"}
    scenario = {
        "system": "blank",
        "rulebook": book,
        "fighters": {"hero": {"hp": 999}, "post": {"hp": 60}},
        "matchups": [{"a": "hero", "b": "post"}],
        "sweep": {"a.blows": [1, 4], "b.soak": [0, 4]},
    }
    results = sim.run(scenario, exact=True)
    assert list(results.summary.rounds_mean) == [6, 9, 3, 15]  # 60 over 11, 7, 20 and 4
    found = across(Figures(results), "base", "a.blows", "rounds_mean")
    assert found.text.endswith("though in 1 of 2 like set-ups the two change places.")


def test_the_page_says_what_was_tested_in_the_fighters_names_and_leaves_armor_out(pair, tmp_path):
    page = sim.write_report(pair, tmp_path / "out", jobs=1)
    text = unescape(page.read_text("utf-8"))
    top = text[text.index('id="tested"') : text.index('id="choose"')]
    for line in (
        'attack.damage = "blow"',
        'attack.damage = "usual - 1"',
        "fighters.giant.blow = 9",
    ):
        assert f"<code>{line}</code>" in top
    assert "How often is the party wiped out" in text and "Who in the party drops?" in text
    words = re.sub(r"<(script|style)>.*?</\1>|data:[^\"]*", "", text, flags=re.DOTALL)
    assert not re.search(r"[Aa]rmor|\b[AB]('s| wins| is)|of [AB]\b", words)
    printed = " ".join(cli("run", pair).stdout.split())
    assert 'soak: those rules, with attack.damage = "usual - 1"' in printed
    assert "up from 0%" in printed and answer(sim.run(pair)).sentences[0] in printed


def test_sim_fight_has_the_sentences_of_the_page(pair):
    # The giant's two blows of 5 drop the knight, and the page, alone, finishes it in round 3.
    printed = cli("fight", "party", "brute", "--file", pair, "--first", "a").stdout
    one = sim.Scenario.load(pair).vary(
        variants={"soak": None}, matchups=[{"a": "party", "b": "brute", "first": "a"}]
    )
    assert " ".join(printed.split("\n\n")[1].split()) == " ".join(answer(sim.run(one)).sentences)
    assert answer(sim.run(one)).sentences == [
        "The party is wiped out in 0% of fights, and wins 100%.",
        "Someone drops in 100% of fights; the likeliest to drop is knight (100%).",
        "A fight lasts 3.0 rounds on average.",
        "Difficulty: deadly, as the fight costs the party 66.7% of its hit points.",
    ]


def test_a_day_and_its_actions_are_on_the_page_and_in_the_terminal(pair, tmp_path, monkeypatch):
    # The knight's one smite, of 11, and the page drop two rats unhurt. Then the giant deals 5 + 5
    # to the knight and 5 to the page, by when they have dealt it 4 + 4 + 2 of its 15.
    smite = {"costs": {"slots": 1}, "when": "max_hp == 8", "attack": {"damage": "11"}}
    book = {"state": {"slots": 1}, "actions": {"smite": smite}}
    book["fight"] = {"priorities": "['smite'] + usual"}
    day = sim.Scenario.load(pair).vary(
        rulebook=book,
        variants={"soak": None},
        fighters={"giant": {"hp": 15}},
        matchups=[{"a": "party", "waves": ["2 rat", "brute"], "first": "a"}],
    )
    (file := tmp_path / "day.toml").write_text(day.to_toml())
    printed = cli("fight", "party", "2 rat", "brute", "--file", file, "--first", "a").stdout
    printed = " ".join(printed.split())
    assert "The day is most often lost in encounter 2, against brute (100% of days)." in printed
    assert "The day's fighting lasts" in printed and "as the day costs" in printed
    monkeypatch.setattr(gallery, "chosen", lambda figures, lead: {})
    page = sim.write_report(day, tmp_path).read_text("utf-8")
    for text in (printed, " ".join(re.sub("<.*?>", " ", page).split())):
        assert "knight smite 1.00 11.00" in text.replace(" action ", " ")
        assert re.search(r"1 2 rat 100.0% 0.0% ±\S+ 100.0% 2 brute 100.0% 100.0% ±\S+ 0.0%", text)


def test_a_creature_with_weapons_only_is_the_first_thing_said():
    lich = {"hp": 9, "weapon": "club", "lacks": ["spells"]}
    scenario = {"weapons_only": True, "fighters": {"lich": lich}, "duels": 100}
    results = sim.run(scenario | {"matchups": [{"a": "orc", "b": "lich"}]})
    said = "Lich fights with weapons only here, without spells."
    assert answer(results).sentences[0] == said
    assert said in sim.plots.fight_length(results).texts[-1].get_text().replace("\n", " ")


@pytest.mark.parametrize("width", [390, 1280])
def test_the_controls_show_one_set_up_and_the_address_keeps_it(page, browser, width):
    tab = browser.new_page(viewport={"width": width, "height": 720})
    tab.goto(page.as_uri())
    table = pd.read_csv(page.parent / "summary.csv")
    for weapon, armor, bonus in (("dagger", "full plate", 12), ("heavy pick", "none", -2)):
        for key, value in (("a.weapon", weapon), ("b.armor", armor), ("a.dodge_bonus", bonus)):
            tab.select_option(f'[name="{key}"]', str(value))
        tab.select_option("[name=chart]", "win_a")
        rows = table.query(
            "`a.weapon` == @weapon and `b.armor` == @armor and `a.dodge_bonus` == @bonus"
        )
        for _ in range(2):  # and again from its link
            shown = tab.locator("#choose td:nth-child(3)").all_inner_texts()
            wins = [float(text.split("%")[0].strip("<>")) / 100 for text in shown]
            assert wins == pytest.approx(list(rows.win_a), abs=0.005)
            bars = tab.locator(".bars b").evaluate_all(
                "all => all.map(bar => bar.offsetWidth / bar.parentElement.offsetWidth)"
            )
            assert bars == pytest.approx(list(rows.win_a), abs=0.01)
            link = tab.url
            tab.goto("about:blank")
            tab.goto(link)
    assert 0 <= tab.locator("#choose form").bounding_box()["y"] < 200
    assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_the_filter_and_the_way_back_on_a_phone(page, browser):
    tab = browser.new_page(viewport={"width": 390, "height": 720})
    tab.goto(page.as_uri())
    table = tab.locator("#table-summary")

    def matches():
        return int(re.search(r"of (\d+)", table.get_by_role("status").inner_text())[1])

    # 3 variants, 2 weapons, 2 armors and 3 bonuses make 36 rows.
    for typed, rows in {
        "ac": 24,  # not the "ac" in "attacker"
        "=ac dagger": 6,
        "=full plate =ac": 6,
        "2": 12,
        "-2": 12,
        "dag": 18,
        "=soak 12": 4,
    }.items():
        table.locator("input").fill(typed)
        assert matches() == rows, typed
    tab.get_by_text("All reports").first.click()
    tab.go_back()
    assert (table.locator("input").input_value(), matches()) == ("=soak 12", 4)
    table.locator(".scroll").evaluate("box => box.scrollLeft = 999")
    assert 0 <= table.locator("tbody th").first.bounding_box()["x"] < 20
    tab.evaluate("scrollTo(0, 1e6)")
    tab.get_by_text("Top").last.click()
    assert tab.evaluate("scrollY") == 0


def test_a_page_with_more_set_ups_than_it_can_hold_says_so(pair, tmp_path, monkeypatch):
    monkeypatch.setattr(chooser, "MOST_CELLS", 2)
    monkeypatch.setattr(gallery, "chosen", lambda figures, lead: {})
    assert re.search(r"first 1 of\s2 set-ups", sim.write_report(pair, tmp_path).read_text("utf-8"))


def test_sim_plot_writes_one_chart(pair, tmp_path, monkeypatch):
    def plot(*words):
        sim.cli.cli(["plot", str(pair), *words], standalone_mode=False)

    monkeypatch.chdir(tmp_path)
    plot()
    assert imread("pair-wipe_a.png").shape[1] == 1280
    monkeypatch.setitem(matplotlib.rcParams, "svg.fonttype", "none")
    plot("--x", "b", "--y", "rounds_mean", "--where", "variant=plain", "--out", "x.svg")
    drawn = (tmp_path / "x.svg").read_text("utf-8")
    assert "How long do fights last, by opponent?" in drawn and drawn.count(">3.00") == 2
    for words, said in (
        (("--y", "wipes"), '--y: there is no statistic "wipes"'),
        (("--x", "a.hp"), '--x: there is no column "a.hp"'),
        (("--out", "x.doc"), "must end in .png"),
        (("--out", "no/x.png"), "cannot be written"),
    ):
        with pytest.raises(sim.SimError, match=said):
            plot(*words)


def test_a_side_that_runs_is_not_said_only_to_be_wiped_out(tmp_path):
    book = {"attack": {"damage": "d6"}, "fight": {"fled": "0 < hp < 5"}}
    keys = {"system": book, "fighters": {"p": {"hp": 12}}, "matchups": [{"a": "2 p", "b": "3 p"}]}
    results = sim.run(keys | {"sweep": {"b.members.p": [2, 3]}}, duels=500, jobs=1)
    page = sim.write_report(results, tmp_path)
    texts = [file.read_text("utf-8") for file in (page, *page.parent.glob("encounter-size*.svg"))]
    texts += [results._repr_html_(), sim.plots.along(results, "wipe_a").axes[0].get_ylabel()]
    for text in texts:
        assert " ".join(text.split()).count("wiped out or routed") == text.count("wiped") > 0
