"""The commands `run`, `duel` and `list`, as a user meets them."""

import io
import json
import os
import re
import subprocess
import sys

import pandas as pd
import pytest
from helpers import CASES, cli

import sim

CORE = CASES / "d20-core.toml"
LONG = "Ciężkozbrojny rycerz zakonny z Тридевятого царства [bold]"


def test_csv_and_json_hold_the_same_full_precision_data():
    frame = sim.run(CORE, duels=100).summary
    as_csv, as_json = (cli("run", CORE, "--duels", 100, "--format", f) for f in ("csv", "json"))
    assert as_csv.stderr == as_json.stderr == ""
    read = pd.read_csv(io.StringIO(as_csv.stdout), dtype=str)
    assert list(read) == list(frame) and list(map(float, read.rounds_mean_low)) == list(
        frame.rounds_mean_low
    )
    assert [row["damage_per_attack_a"] for row in json.loads(as_json.stdout)] == list(
        frame.damage_per_attack_a
    )


@pytest.fixture
def wide(tmp_path):
    scenario = sim.Scenario(
        duels=20,
        variants={LONG: {}, "p": {"armor_model": "protection"}},
        fighters={LONG: {"extends": "gnoll", "shield": "none"}},
        matchups=[{"a": [LONG, "orc"], "b": [LONG, "elf"]}],
        sweep={"a.weapon": ["dagger", "repeating heavy crossbow"], "b.armor": "heavy"},
    )
    (tmp_path / "wide.toml").write_text(scenario.to_toml(), "utf-8")
    return tmp_path / "wide.toml"


@pytest.mark.parametrize("table", ["summary", "armor", "differences", "survival", "damage"])
def test_every_table_fits_100_columns(wide, table):
    printed = cli("run", wide, "--table", table)
    assert printed.returncode == 0
    assert "--format csv" in printed.stdout or table == "differences"
    assert 0 < max(map(len, printed.stdout.splitlines())) <= 100


def test_output_survives_a_console_that_is_not_utf8(wide):
    printed = cli("run", wide, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert printed.returncode == 0 and printed.stdout.isascii() and "+-" in printed.stdout


@pytest.mark.parametrize(
    "words", [["list", "rules"], ["run", CORE, "--duels", "9", "--format", "csv"]]
)
def test_output_survives_a_closed_pipe(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, "-m", "sim", *words], stdout=writer, stderr=subprocess.PIPE, check=False
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_help_loads_no_heavy_library():
    loaded = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "sim", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert not re.search(
        r"\| +(numpy|pandas|pydantic|matplotlib|rich|joblib)$", loaded.stderr, re.M
    )


def test_a_duel_shows_sums_that_add_up():
    rules = ["--armor-model", "protection", "--penetration=universal", "--spillover"]
    told = cli("duel", "ogre", "fighter 5", *rules, "--seed", 3).stdout
    sums = re.findall(r"(?:bonus|defense): (-?\d+) \((.*)\)", told)
    blows = re.findall(r"blow: .*?(\d+)\n +soak: (\d+).*\n +damage: (\d+)", told)
    assert len(sums) > 4 and all(
        sum(map(int, re.findall(r"-?\d+", parts))) == int(total) for total, parts in sums
    )
    assert blows and all(max(int(hit) - int(armor), 0) == int(left) for hit, armor, left in blows)
    assert "The odds" in told


def test_a_duel_takes_a_variant_from_a_file_and_flags_in_any_place():
    told = cli(
        "duel",
        "--no-flat-footed",
        "knight",
        "pickman",
        "--file",
        CORE,
        "--variant",
        "listed",
        "--exact",
    ).stdout
    scenario = sim.Scenario.load(CORE).vary(variants={"listed": {"flat_footed": False}})
    wins = sim.run(scenario, exact=True).summary.query("variant == 'listed'").win_a.iloc[0]
    assert f"knight wins {wins:.1%}" in told and "flat-footed" not in told


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["duel", "ogr", "troll"], 'Did you mean "ogre"'),
        (["duel", "ogre", "troll", "--armour-model", "protection"], 'Did you mean "armor_model"'),
        (["duel", "ogre"], "two fighters"),
        (["list", "wepons"], 'Did you mean "weapons"'),
        (["run", "nowhere.toml"], "no such file"),
        (["run", CORE, "--duels", 0], "at least 1"),
    ],
)
def test_bad_input_is_one_message_and_exit_2(words, said):
    refused = cli(*words)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert said in refused.stderr and "Traceback" not in refused.stderr


def test_weapons_are_listed_with_their_penetration_under_each_rule():
    rows = {
        row["name"]: row for row in json.loads(cli("list", "weapons", "--format", "json").stdout)
    }
    assert len(rows) == 73
    for name, values in {"heavy pick": (6, 6), "greataxe": (None, 4), "whip": (None, None)}.items():
        assert (rows[name]["listed"], rows[name]["universal"]) == values
