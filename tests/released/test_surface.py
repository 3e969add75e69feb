"""A program and saved results from release 230811a work unchanged.

surface.jsonl is what program.py saw when that release ran it, and saved/ is a folder that the
release wrote. Later code may add names and columns, but may lose none.
"""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import sim

HERE = Path(__file__).parent


def test_a_released_program_runs_and_sees_what_it_saw(tmp_path):
    command = [sys.executable, HERE / "program.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    seen = json.loads((tmp_path / "seen.json").read_text())
    lost = {}
    for label, names in map(json.loads, (HERE / "surface.jsonl").read_text().splitlines()):
        if missing := [name for name in names if name not in seen.get(label, ())]:
            lost[label] = missing
    assert not lost, json.dumps(lost)


@pytest.mark.parametrize("name", ["summary", "armor", "differences", "survival", "damage"])
def test_saved_results_open_whole(name):
    printed = pd.read_csv(HERE / "saved" / f"{name}.csv")
    stored = sim.load(HERE / "saved").table(name)[list(printed)]
    assert len(stored) == len(printed) > 0
    for column in printed:
        found = [None if pd.isna(value) or value == "" else value for value in stored[column]]
        written = [None if pd.isna(value) else value for value in printed[column]]
        assert found == pytest.approx(written), column


def test_the_scenario_beside_saved_results_still_runs():
    stored, again = sim.load(HERE / "saved"), sim.run(HERE / "saved" / "scenario.toml", exact=True)
    assert list(again.summary.win_a) == pytest.approx(list(stored.summary.win_a), abs=1e-9)
