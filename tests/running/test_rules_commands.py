"""Rulebooks on the command line."""

import json
import re
import tomllib

import pytest
from click.testing import CliRunner
from jsonschema import Draft7Validator

from sim import Scenario, SimError, run, systems
from sim.cli import cli
from sim.report.sources import gather

BOOK = """
title = "Coin toss"
[keys.variant]
fair = { default = true, about = "a hit needs heads" }
[fight]
initiative = "first_blood"
[keys.fighter]
first_blood = 0
[attack]
hit = "d2 == 2 or not fair"
damage = "1"
[fighters.quick]
hp = 1
first_blood = 1
[fighters.slow]
hp = 1
"""


@pytest.fixture(autouse=True)
def book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "coin.toml").write_text(BOOK)


def sim(*words):
    return CliRunner().invoke(cli, words, catch_exceptions=False).stdout


def quick_wins(*flags):
    told = sim("duel", *flags, "quick", "slow", "--exact")
    return float(re.search(r"quick wins \D?([\d.]+)%", told)[1]) / 100


def test_a_duel_takes_a_rulebook_and_a_changed_line():
    def first_to_hit(chance):
        return pytest.approx(1 / (2 - chance), abs=1e-3)

    assert quick_wins("--system", "coin.toml") == first_to_hit(1 / 2)
    assert quick_wins("--system", "coin.toml", "--no-fair") == first_to_hit(1)
    changed = quick_wins("--system", "coin.toml", "--attack.hit", "usual and d2 == 2")
    assert changed == first_to_hit(1 / 4)


def test_a_flag_builds_on_the_line_of_the_files_variant(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "s.toml").write_text('[variants.hard.attack]\nhit = "usual and d2 == 2"')
    flags = ("--file", "own/s.toml", "--system", "coin.toml", "--attack.hit", "usual and d2 == 2")
    assert quick_wins(*flags) == pytest.approx(1 / (2 - 1 / 8), abs=1e-3)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--attack.bonsu", "usual + 2"], '--attack.bonsu: .* "bonus"'),
        (["--atack.bonus", "2"], '--atack.bonus: .* "attack"'),
        (["--turn.attacks", "1 +"], "--turn.attacks: "),
        (["--attack.bonus"], "--attack.bonus: needs a formula"),
        (["--system", "coin"], '--system: .*write "coin.toml"'),
    ],
)
def test_a_wrong_flag_is_named(flags, message):
    with pytest.raises(SimError, match=f"^{message}"):
        sim("duel", "ogre", "troll", *flags)


def test_lists_and_imports_take_a_rulebook(tmp_path):
    assert "a hit needs heads" in sim("list", "rules", "--system", "coin.toml")
    (tmp_path / "roster.csv").write_text("name,hp,first_blood\nimp,3,2\n")
    assert "first_blood = 2" in sim("import", "roster.csv", "--system", "coin.toml")


def test_a_shipped_book_is_printed_as_a_file_that_works(tmp_path):
    (tmp_path / "mine.toml").write_text(sim("rules", "blank") + 'damage = "1"')
    assert "* damage = 1" in sim("rules", "mine.toml")
    assert 'natural  = "d20"' in sim("rules", "D20")


def test_a_long_book_is_its_core_and_a_list_of_its_blocks():
    core, _, listed = sim("rules", "d20").partition("\nFeatures\n")
    assert set(tomllib.loads(core)) == {"attack", "turn", "fight", "derived", "functions"}
    assert "  spillover: Penetration that meets no armor becomes damage." in listed
    assert sim("rules", "d20", "--whole") == systems.books()["d20"].read_text("utf-8")


def test_one_block_is_printed_with_its_keys():
    block = tomllib.loads(sim("rules", "d20", "Spillover"))
    assert list(block["features"]) == ["spillover"]
    assert list(block["keys"]["variant"]) == ["spillover", "spillover_on_critical"]
    assert list(tomllib.loads(sim("rules", "d20", "heal"))["actions"]) == ["heal"]


def test_a_scenario_shows_the_blocks_that_its_fights_use(tmp_path):
    (tmp_path / "s.toml").write_text(
        """
        [variants.plain]
        [variants.own]
        wear = true
        armor_model = "protection"
        features.rend.attack.claw_hits = "false"
        features.dazing.attack.gives.dazed = "critical"
        conditions.dazed.attack.bonus = "usual - 1"
        conditions.cursed.attack.bonus = "usual - 9"
        [[matchups]]
        a = "troll"
        b = "orc"
        """
    )

    def blocks(*flags):
        told = sim("rules", "s.toml", *flags)
        return set(re.findall(r'(?m)^\[(?:features|conditions|actions)\."?([^"\]]+)', told))

    plain = {"attack", "strength damage", "flat-footed", "regeneration", "rend"}
    assert blocks("--in-force") == plain
    more = {"wear", "armor as protection", "dazing", "dazed"}
    assert blocks("--variant", "own", "--in-force") == plain | more
    assert blocks("--variant", "own") == {"rend", "dazing", "dazed", "cursed"}
    changed = "* attack.claw_hits = false\n    was weapon.rends and connected"
    assert changed in sim("rules", "s.toml", "rend", "--variant", "own")


def test_the_lines_in_force_are_marked_where_a_variant_changed_them(tmp_path):
    (tmp_path / "s.toml").write_text(
        'system = "coin.toml"\n[variants.plain]\n[variants.more.attack]\ndamage = "usual + 1"\n'
        '[variants.most]\nextends = "more"\nattack.damage = "2 * usual"\n'
    )
    assert "*" not in sim("rules", "s.toml")
    assert "\n  hit = d2 == 2 or not fair\n" in sim("rules", "s.toml", "--variant", "Most")
    changed = sim("rules", "s.toml", "--variant", "most", "--changed").splitlines()[2:]
    assert changed == ["[attack]", "* damage = 2 * usual", "    was usual + 1", "    was 1"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["rules", "d20", "spilover"], 'Did you mean "spillover"'),
        (["rules", "d20", "--in-force"], "has no fights"),
        (["rules", "d21"], 'Did you mean "d20"'),
        (["rules", "heavy-pick", "--variant", "nope"], 'no variant "nope"'),
        (["run", "coin.toml"], "is a rulebook, not a scenario"),
    ],
)
def test_what_cannot_be_shown_says_why(words, message):
    with pytest.raises(SimError, match=message):
        sim(*words)


def test_a_starter_finds_its_rulebook_from_another_folder():
    sim("new", "own/s.toml", "--system", "coin.toml")
    assert list(run("own/s.toml", exact=True).summary.win_a) == pytest.approx([2 / 3] * 2)


@pytest.mark.parametrize("own", ["", '[rulebook.attack]\nhit = "usual and d2 == 2"'])
def test_saved_results_carry_every_book_as_it_was_run(tmp_path, own):
    (tmp_path / "books").mkdir()
    child = '# Harder to hit.\nextends = "../coin.toml"\n[attack]\nhit = "usual and d2 == 2"\n'
    (tmp_path / "books" / "hard.toml").write_text(child)
    scenario = f'system = "books/hard.toml"\nmatchups = [{{ a = "quick", b = "slow" }}]\n{own}'
    (tmp_path / "s.toml").write_text(scenario)
    results = run("s.toml")
    for file in ("books/hard.toml", "coin.toml"):
        (tmp_path / file).unlink()
    saved = results.save("saved") / "scenario.toml"
    assert "# Harder to hit." in saved.read_text()
    assert run(saved).summary.equals(results.summary)
    assert run(saved, exact=True).summary.win_a[0] == pytest.approx(
        1 / (2 - (1 / 8 if own else 1 / 4))
    )
    assert Scenario.load(saved).to_toml() == saved.read_text()
    varied = Scenario.load(saved).vary(seed=3)
    assert tomllib.loads(varied.to_toml()) == varied.to_dict()


def test_the_schemas_know_a_rulebook():
    books = Draft7Validator(json.loads(sim("schema", "--rulebook")))
    for text in (BOOK, *(file.read_text("utf-8") for file in systems.books().values())):
        books.validate(tomllib.loads(text))
    assert not books.is_valid({"atack": {}})
    assert not books.is_valid({"state": {"rage": {"start": 0, "last": "turn"}}})
    own = Draft7Validator(json.loads(sim("schema", "--system", "coin.toml")))
    scenario = {"system": "coin.toml", "matchups": {"a": "quick", "b": "slow"}}
    assert own.is_valid(scenario | {"variants": {"v": {"fair": False, "attack": {"hit": "1"}}}})
    assert not own.is_valid(scenario | {"variants": {"v": {"fiar": False}}})
    shipped = json.loads(sim("schema"))
    assert Draft7Validator(shipped).is_valid(scenario)
    assert "soak" in shipped["definitions"]["d20.attack"]["properties"]


def test_a_folder_of_scenarios_may_hold_their_rulebook(tmp_path):
    sim("new", "--system", "coin.toml")
    entries, problems = gather([tmp_path], allow_plugins=False)
    assert [entry.name for entry in entries] == ["scenario"] and not problems
