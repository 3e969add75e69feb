"""Results saved to a folder, and loaded again without a rerun."""

from __future__ import annotations

import json
import os
from math import isinf
from pathlib import Path
from typing import Any

import pandas as pd

from sim.errors import Problem, SimError
from sim.folders import replacing
from sim.results.about import versions
from sim.results.export import plain_columns, write_csv
from sim.results.results import Results
from sim.scenario.settings import TABLES
from sim.stats.groups import no_members

FORMAT = 1
_DATA = "results.json"


def save(results: Results, folder: Path) -> Path:
    with replacing(folder) as draft:
        write(results, draft)
    return folder


def write(results: Results, folder: Path) -> None:
    """`results.json` is what loads back; the other files are for people."""
    facts: dict[str, Any] = (
        {"versions": versions()} | results._about | {"scenario": results._scenario_text()}
    )
    tables = {name: _packed(results._frame(name)) for name in _held(results)}
    stored = json.dumps(
        {"format": FORMAT, "about": facts, "tables": tables}, allow_nan=False, separators=(",", ":")
    )
    (folder / _DATA).write_bytes(stored.encode())
    (folder / "scenario.toml").write_bytes(facts["scenario"].encode())
    write_tables(results, folder)


def write_tables(results: Results, folder: Path) -> None:
    for name in _held(results):
        write_csv(results.table(name), folder / f"{name}.csv")


def _held(results: Results) -> list[str]:
    return [name for name in TABLES if name != "members" or len(results._frame(name))]


def load(folder: str | os.PathLike[str]) -> Results:
    """Results that `Results.save` or `sim run --save` wrote."""
    file = Path(folder) if Path(folder).name == _DATA else Path(folder) / _DATA
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] > FORMAT:
            newer = f"{stored['format']} is newer than this sim, which reads {FORMAT}. Upgrade sim."
            raise SimError(Problem(newer, "format", str(file)))
        frames = {"members": no_members(stored["about"]["columns"])}
        frames |= {name: _unpacked(packed) for name, packed in stored["tables"].items()}
        results = Results(None, stored["about"], {name: frames[name] for name in TABLES})
        repr(results)
    except OSError as fault:
        fix = f"cannot be read ({fault.strerror}). Name a folder that `sim run --save` wrote."
        raise SimError(Problem(fix, file=str(file))) from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        fix = "is damaged, or is not sim's results. Run the scenario.toml beside it again."
        raise SimError(Problem(fix, file=str(file))) from None
    return results


def _packed(frame: pd.DataFrame) -> list[dict[str, Any]]:
    packed = []
    for name, values in plain_columns(frame).items():
        kind = "text" if isinstance(frame[name].dtype, pd.StringDtype) else str(frame[name].dtype)
        if kind == "float64":
            values = [str(value) if value and isinf(value) else value for value in values]
        packed.append({"name": name, "type": kind, "values": values})
    return packed


def _unpacked(packed: list[dict[str, Any]]) -> pd.DataFrame:
    columns = {}
    for column in packed:
        text = column["type"] == "text"
        values = pd.Series(column["values"], dtype=str if text else object)
        columns[column["name"]] = values if text else values.astype(column["type"])
    return pd.DataFrame(columns)
