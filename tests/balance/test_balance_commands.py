"""Each balance command prints for people and for programs."""

import csv
import io
import json

import pytest
from click.testing import CliRunner

from sim import Scenario
from sim.cli import cli

FILE = """\
max_rounds = 12

[variants.ac]

[variants.rule]
armor_model = "protection"
penetration = "listed"

[fighters.soldier]
hp = 12
bab = 3
weapon = "longsword"
armor = "chainmail"

[[matchups]]
a = "soldier"
b = "soldier"

[sweep]
"a.weapon" = ["rapier", "heavy pick"]

[[expect]]
stat = "rounds_mean"
max = 2
"""
COMMANDS = {
    "check": ([], 1, "MISSED in 4 of 4 rows"),
    "tune": (["--vary", "b.hp", "--between", "9", "12", "--until", "win_a=1"], 0, "Out of range"),
    "rebalance": (["--between", "0", "3"], 0, "[variants.rule-rebalanced]"),
    "outliers": ([], 0, "dominant"),
    "weights": (["--by", "a.weapon"], 0, "hit point"),
    "sensitivity": ([], 0, "magic_penetrates = true"),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_format(tmp_path, monkeypatch, name):
    (file := tmp_path / "game.toml").write_text(FILE)
    words, status, said = COMMANDS[name]

    def printed(*more):
        command = [name, str(file), *words, "--jobs", "1", *more]
        done = CliRunner().invoke(cli, command, catch_exceptions=False)
        assert done.exit_code == status
        return done.stdout

    plans, plan = [], Scenario._plan
    monkeypatch.setattr(Scenario, "_plan", lambda *a, **k: plans.append(1) or plan(*a, **k))
    text = printed()
    assert len(plans) == 1 + (name == "rebalance")  # which also runs the text that it proposes
    assert said in text and "Solved exactly" in text and "* stalemates" in text
    assert max(map(len, text.splitlines())) <= 100
    assert {row["method"] for row in json.loads(printed("--format", "json"))} == {"exact"}
    rows = csv.DictReader(io.StringIO(printed("--format", "csv", "--precision", "0.02")))
    assert {row["method"] for row in rows} == {"sampled"}
