"""The worked cases, whose answers come from a separate solver."""

import numpy as np
import pandas as pd
import pytest
from helpers import CASES

import sim

EXPECTED = pd.read_csv(CASES / "expected.csv")
FILES = sorted(EXPECTED.file.unique())
CELL = ["variant", "a", "b"]
STATS = list(EXPECTED.columns[4:])


def answers(file, **how):
    found = sim.run(CASES / file, jobs=1, **how).summary.set_index(CELL)
    expected = EXPECTED[EXPECTED.file == file].set_index(CELL)
    assert len(found) == len(expected)
    return found.loc[expected.index], expected


@pytest.mark.parametrize(
    "file", [file for file in FILES if "groups" not in file and "party" not in file]
)
def test_exact(file):
    found, expected = answers(file, exact=True)
    pd.testing.assert_frame_equal(found[STATS], expected[STATS], rtol=0, atol=1e-8)


@pytest.mark.parametrize("file", FILES)
def test_sampled(file):
    found, expected = answers(file, duels=50_000)
    for stat in STATS:
        width = (found[f"{stat}_high"] - found[f"{stat}_low"]).fillna(0)
        error = (found[stat] - expected[stat]).abs().fillna(0)
        assert np.all(error <= 1.25 * width + 1e-3), stat
