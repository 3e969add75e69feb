"""Exact figures stay what release 230811a gave.

The .jsonl files here were written by running each stored scenario through that release with
`sim.run(..., exact=True)` and rounding to 11 digits. They are never regenerated from later code:
a figure that proves wrong is corrected alone, with the reason in the commit.

    d20, layered   seeded random cells, each named after the options that it tries
    shipped        the release's examples, whole or a seeded choice of their cells

A file's first line names the columns of its rows. Pick some cases with `-k "d20 and wear"`.
"""

import json
import math
from pathlib import Path

import pandas as pd
import pytest

import sim

HERE = Path(__file__).parent


def cases(*names):
    for name in names:
        columns, *lines = map(json.loads, (HERE / f"{name}.jsonl").read_text("utf-8").splitlines())
        for case in lines:
            yield pytest.param(case, case.get("columns", columns), id=case["id"])


def solve(keys):
    files = {
        key: [str(HERE / name) for name in keys[key]]
        for key in ("plugins", "roster")
        if key in keys
    }
    return sim.run(keys | files, exact=True, jobs=1, allow_plugins=True)


def table(results, name):
    if name != "damage":
        return results.table(name)
    damage = results.damage
    moments = damage.assign(
        mean=damage.chance * damage.damage,
        square=damage.chance * damage.damage**2,
        nothing=damage.chance * (damage.damage == 0),
    )
    return moments.groupby(["side", "per"], as_index=False)[["mean", "square", "nothing"]].sum()


def same(found, frozen):
    if frozen is None or frozen == "":
        return pd.isna(found) or found == ""
    if frozen == "inf":
        return found == math.inf
    if isinstance(frozen, str) or isinstance(found, str) or pd.isna(found):
        return str(found) == str(frozen)
    return math.isclose(found, frozen, rel_tol=1e-9, abs_tol=1e-9)


def differences(name, frame, columns, rows):
    if len(frame) != len(rows):
        yield f"{name}: {len(frame)} rows, released {len(rows)}"
        return
    for place, (found, row) in enumerate(zip(frame.to_dict("records"), rows, strict=True)):
        labels = [str(found[key]) for key in ("wearer", "side", "per") if key in found]
        where = " ".join([name, *(labels or [f"row {place}"] * (len(rows) > 1))])
        for column, frozen in zip(columns, row, strict=True):
            # An exact figure is both ends of its own interval.
            ends = [end for end in (f"{column}_low", f"{column}_high") if end in found]
            for one in (column, *ends):
                if not same(found.get(one), frozen):
                    yield f"{where}, {one}: {found.get(one)!r}, released {frozen!r}"
                    break


def fail(case, faults):
    keys = [f"  {key} = {json.dumps(value)}" for key, value in case["scenario"].items()]
    pytest.fail("\n".join([case["id"], *keys, *faults]), pytrace=False)


@pytest.mark.filterwarnings("ignore::sim.SimWarning")
@pytest.mark.parametrize(("case", "columns"), list(cases("d20", "layered", "shipped")))
def test_figures(case, columns):
    try:
        results = solve(case["scenario"])
        faults = [
            fault
            for name in columns
            if name in case
            for fault in differences(name, table(results, name), columns[name], case[name])
        ]
    except sim.SimError as refusal:
        faults = [f"refused: {refusal}"]
    if faults:
        fail(case, faults)
