"""Results saved and loaded."""

import json
import subprocess
import sys
from pathlib import Path
from threading import Thread

import pandas as pd
import pytest
from helpers import duel

import sim

TABLES = ("summary", "armor", "differences", "survival", "damage")
SCENARIO = sim.Scenario(
    variants={"=base": {}, "łuska": {"armor_model": "protection"}},
    fighters={"NA": {"hp": 5, "weapon": "dagger"}, "007": {"extends": "NA", "armor": "full plate"}},
    matchups=[{"a": "NA", "b": "007"}],
    sweep={"a.dr": ["none", 2], "rules.flat_footed": [True, False]},
)


@pytest.mark.parametrize("how", [{"exact": True}, {"duels": 200}])
def test_everything_comes_back(tmp_path, how):
    results = sim.run(SCENARIO, **how)
    loaded = sim.load(results.save(tmp_path / "saved"))
    for table in TABLES:
        for by in (None, "variant"):
            pd.testing.assert_frame_equal(
                loaded.table(table, by), results.table(table, by), check_exact=True
            )
    assert sim.run(tmp_path / "saved" / "scenario.toml", **how).summary.equals(results.summary)
    assert "\n'=base," in (tmp_path / "saved" / "summary.csv").read_text("utf-8-sig")


def test_saving_again_replaces_only_sims_files(tmp_path):
    results = sim.run(duel("orc", "elf"), duels=20)
    results.save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    sim.run(duel("orc", "elf"), duels=30).save(tmp_path)
    assert sim.load(tmp_path).summary.duels[0] == 30
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_users_file_of_the_same_name_is_never_replaced(tmp_path):
    (tmp_path / "scenario.toml").write_text("mine")
    with pytest.raises(sim.SimError, match=r"scenario\.toml.*left alone"):
        sim.run(duel("orc", "elf"), duels=20).save(tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["scenario.toml"]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (None, "cannot be read"),
        ("{", "damaged"),
        ("[]", "damaged"),
        (json.dumps({"format": 99}), "Upgrade"),
    ],
)
def test_what_cannot_be_loaded_says_why(tmp_path, content, why):
    if content:
        (tmp_path / "results.json").write_text(content)
    with pytest.raises(sim.SimError, match=why):
        sim.load(tmp_path)


def test_two_saves_at_once_do_not_mix(tmp_path, monkeypatch):
    first, second = (sim.run(duel("orc", "elf"), duels=count) for count in (20, 30))
    other, move = Thread(target=second.save, args=[tmp_path]), Path.replace
    for name in (*TABLES, "members"):
        second.table(name)

    def dawdling(source, target):
        """The second save starts when the first has put one of its files in place."""
        move(source, target)
        if not other.ident:
            other.start()
            other.join(0.5)

    monkeypatch.setattr(Path, "replace", dawdling)
    first.save(tmp_path)
    other.join()
    second.save(alone := tmp_path / "alone")
    for file in alone.iterdir():
        assert (tmp_path / file.name).read_bytes() == file.read_bytes(), file.name


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a disk that is always full")
@pytest.mark.parametrize("words", ["--help", "run compare-d20 --duels 2 --format csv"])
def test_a_full_disk_gets_a_message(words):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "sim", *words.split()]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    said = "the output is incomplete (No space left on device). Make room, and run again.\n"
    assert (done.returncode, done.stderr) == (2, said)
