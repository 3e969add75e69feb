"""A program from release 230811a, and saved results from every release, work unchanged.

surface.jsonl is what program.py saw when that release ran it, and each folder of saved/ was written
by the release that it names. Later code may add names and columns, but may lose none.
"""

import json
import subprocess
import sys
from contextlib import suppress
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


@pytest.fixture(params=sorted((HERE / "saved").iterdir()), ids=lambda folder: folder.name)
def folder(request):
    return request.param


def test_saved_results_open_whole_and_save_again(folder, tmp_path):
    stored = sim.load(folder)
    for results in (stored, sim.load(stored.save(tmp_path))):
        for file in folder.glob("*.csv"):
            printed = pd.read_csv(file)
            table = getattr(results, file.stem)
            assert len(table) == len(printed)
            assert len(results.table(file.stem, by="variant")) >= bool(len(printed))
            for column in printed if len(printed) else ():
                found = [
                    None if pd.isna(value) or value == "" else value for value in table[column]
                ]
                written = [None if pd.isna(value) else value for value in printed[column]]
                assert found == pytest.approx(written), (file.name, column)
    assert stored.unbeaten.empty and stored.members.empty != ("groups" in folder.name)
    assert stored.actions.empty and stored.table("encounters", by="variant").empty
    assert "key" in stored.assumptions and stored.method in stored._repr_html_()
    with pytest.raises(sim.SimError, match=r"scenario\.toml again"):
        stored.narrate()


def test_saved_results_make_every_plot_and_a_report(folder, tmp_path):
    stored, drawn = sim.load(folder), set()
    for name in set(sim.plots.__all__) - {"ratings"}:
        with suppress(sim.SimError):  # one that does not apply says so
            getattr(sim.plots, name)(stored)
            drawn.add(name)
    assert drawn >= {"attack_outcomes", "damage", "differences", "fight_length", "survival"}
    assert (drawn >= {"hit_points", "who_drops"}) == ("groups" in folder.name)
    page = sim.write_report(stored, tmp_path)
    assert stored.title in page.read_text("utf-8")
    written, before = (pd.read_csv(one / "summary.csv") for one in (page.parent, folder))
    pd.testing.assert_frame_equal(written[list(before)], before)


def test_the_scenario_beside_saved_results_still_runs(folder):
    stored = sim.load(folder)
    again = sim.run(folder / "scenario.toml", duels=20_000, jobs=1).summary
    assert set(stored.summary) <= set(again)
    near = 0.015 if stored.method == "solved exactly" else 0.2  # those are samples of 100
    assert list(again.win_a) == pytest.approx(list(stored.summary.win_a), abs=near)
