"""Rulebooks on the command line."""

import re

import pytest
from click.testing import CliRunner

from sim import SimError
from sim.cli import cli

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
