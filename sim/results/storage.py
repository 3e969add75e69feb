"""The file that saved results load back from. Every later release must read it."""

from __future__ import annotations

import json
from math import isinf
from typing import Any

import pandas as pd

from sim.errors import Problem, SimError
from sim.results.export import plain_columns
from sim.stats.tables import BUILDERS

FORMAT = 1
Frames = dict[str, pd.DataFrame]
# What holds for a save from before each of these facts was stored.
_UNSAID: dict[str, Any] = {"group_fights": 0, "groups": {}, "weapons_only": {}}


def dumps(facts: dict[str, Any], frames: Frames) -> bytes:
    tables = {name: _packed(frame) for name, frame in frames.items()}
    stored = {"format": FORMAT, "about": facts, "tables": tables}
    return json.dumps(stored, allow_nan=False, separators=(",", ":")).encode()


def loads(data: bytes, file: str) -> tuple[dict[str, Any], Frames]:
    stored = json.loads(data)
    if stored["format"] > FORMAT:
        newer = f"{stored['format']} is newer than this sim, which reads {FORMAT}. Upgrade sim."
        raise SimError(Problem(newer, "format", file))
    frames = {name: _unpacked(packed) for name, packed in stored["tables"].items()}
    for name in ("members", "actions", "encounters"):  # earlier releases did not make them
        frames.setdefault(name, BUILDERS[name]([], stored["about"]["columns"], None))
    return _UNSAID | stored["about"], frames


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
