"""Group fights keep the odds that release a22083c gave.

groups.jsonl holds that release's means of 400,000 fights, each with its standard error.
"""

import json
import math
from pathlib import Path

import pytest

import sim

LINES = Path(__file__).with_name("groups.jsonl").read_text("utf-8").splitlines()
FROZEN, FIGHTS = 400_000, 16_000


@pytest.mark.filterwarnings("ignore::sim.SimWarning")
@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=lambda case: case["id"])
def test_a_sample_agrees_with_the_release(case):
    row = sim.run(case["scenario"], duels=FIGHTS, jobs=1, seed=1).summary.iloc[0]
    for column, (mean, error) in case["summary"].items():
        both = error * math.sqrt(1 + FROZEN / FIGHTS)
        assert row[column] == pytest.approx(mean, abs=4.5 * both + 1e-4), column
