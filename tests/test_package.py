"""What a release promises: its public names, and a wheel that works outside the checkout."""

import os
import subprocess
import sys
import zipfile

from helpers import ROOT

import sim

PUBLIC = {
    sim: "Results Scenario SimError SimWarning best_play check load outliers plots rate rebalance "
    "rules run sensitivity stat_weights tactics tune write_report",
    sim.plots: "along armor_value attack_outcomes damage differences encounter_size fight_length "
    "heat_map hit_points ratings round_robin survival who_drops",
    sim.rules: "A B Blow Dice Effect Ending Fighter Game Gauge Gauges HEALTH Impossible Keys "
    "Outcome RealDice Roll Step System check_contract hit house_rule key miss",
}


def test_the_public_names_are_these_and_all_exist():
    for module, names in PUBLIC.items():
        assert sorted(module.__all__) == names.split()
        assert all(hasattr(module, name) for name in names.split())


def test_a_wheel_built_from_the_source_package_reports_on_an_example_and_its_sheet(tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        assert {"sim/py.typed", "sim/examples/armor-as-protection.toml"} <= set(wheel.namelist())
        assert any(name.endswith("licenses/LICENSE") for name in wheel.namelist())
    code = "import sim.cli; assert 'site' in sim.__file__.split(sim.cli.os.sep); sim.cli.main()"
    command = [sys.executable, "-c", code, "report", "own-monsters", "--duels", "50", "--jobs", "1"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    subprocess.run(command, check=True, cwd=tmp_path, env=environment)
    assert (tmp_path / "out" / "own-monsters" / "index.html").stat().st_size > 10_000
