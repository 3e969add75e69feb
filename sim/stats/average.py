"""Averaging a table over a field of cells, by their weights."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sim.engine.tally import Array
from sim.errors import Problem, SimError, suggest
from sim.stats.armor import EVEN_BARE
from sim.stats.hp_equivalent import BY_THE_LIMIT
from sim.stats.intervals import divided
from sim.stats.noise import within_noise
from sim.stats.rows import WITHIN_CELL
from sim.systems.base import STAND_IN, WEAPONS_ONLY

_CARRIED = {
    EVEN_BARE: f"in some cells, {EVEN_BARE}",
    BY_THE_LIMIT: f"in some cells, {BY_THE_LIMIT}",
    STAND_IN: f"rests on {STAND_IN} figures",
    WEAPONS_ONLY: f"in some cells, a creature {WEAPONS_ONLY}",
}
# Rows that differ in any other of the columns within a cell are never mixed.
_MAY_MIX = {"armor": ("wearer", "armor"), "members": ("member", "fighter")}


def averaged(
    frame: pd.DataFrame, table: str, labels: Sequence[str], by: str | Sequence[str]
) -> pd.DataFrame:
    names = [
        name.strip() for name in (by.split(",") if isinstance(by, str) else by) if name.strip()
    ]
    known = [*labels, *(name for name in WITHIN_CELL.get(table, ()) if name in frame)]
    always = [name for name in known[len(labels) :] if name not in _MAY_MIX.get(table, ())]
    for name in names or [""]:
        if name not in known:
            raise SimError(
                Problem(f'there is no column "{name}" to keep. {suggest(name, known)}', "by")
            )
    names = [name for name in dict.fromkeys(names) if name not in always]
    if table == "damage":
        return _damage(frame, names)
    if table == "survival":
        frame = _to_the_last_round(frame)
    keys = [*names, *always]
    if table == "members" and not {"member", "fighter"} & set(names):
        keys.append("member")
    group = frame.groupby(keys, sort=False, dropna=False).ngroup().to_numpy()
    count = group.max(initial=-1) + 1
    weight = frame["_weight"].to_numpy()
    firsts = frame.iloc[np.unique(group, return_index=True)[1]].reset_index(drop=True)
    columns: dict[str, Any] = {name: firsts[name] for name in keys}
    cells = columns["cells"] = np.bincount(group, minlength=count)
    partial: list[list[str]] = [[] for _ in range(count)]

    for name in map(str, frame):
        column = frame[name]
        if name in known or name in columns or name.startswith("_"):
            continue
        if name == "duels":
            columns[name] = column.groupby(group).sum(min_count=1).array
        elif name == "weapons_only":
            columns[name] = column.fillna("").groupby(group).agg(_each_once).array
        elif name.endswith("_noise"):
            stat = name.removesuffix("_noise")
            columns[name] = within_noise(columns[f"{stat}_low"], columns[f"{stat}_high"])
        elif column.dtype.kind == "b":
            columns[name] = np.bincount(group, column.to_numpy(), count) > 0
        elif column.dtype.kind in "if":
            values = column.to_numpy(float)
            present = ~np.isnan(values)
            share = np.nan_to_num(
                divided(weight * present, np.bincount(group, weight * present, count)[group])
            )
            counted = np.bincount(group, present, count)
            mean = np.bincount(group, np.where(present, values, 0) * share, count)
            columns[name] = np.where(counted > 0, mean, np.nan)
            if name in ("hp_equivalent", "toughness"):
                for row in ((counted > 0) & (counted < cells)).nonzero()[0]:
                    partial[row].append(
                        f"{name} is over the {counted[row]:.0f} cells that have one"
                    )
            if f"{name}_low" in frame:
                for end, sign in (("low", -1), ("high", 1)):
                    with np.errstate(invalid="ignore"):
                        gap = np.abs(frame[f"{name}_{end}"].to_numpy(float) - values)
                    unknown = np.bincount(group, np.isfinite(values) & np.isnan(gap), count) > 0
                    margin = _margin(
                        frame, name, group, count, share * np.nan_to_num(gap, posinf=0)
                    )
                    columns[f"{name}_{end}"] = np.where(
                        unknown, np.nan, columns[name] + sign * margin
                    )
    if "notes" in frame:
        for phrase, note in _CARRIED.items():
            for row in np.unique(
                group[frame["notes"].astype(str).str.contains(phrase, regex=False)]
            ):
                partial[row].append(note)
        if "variant" in keys and len(shared_cells(frame, labels)) < len(frame):
            for own in partial:
                own.append("some cells were skipped, so the variants are not over the same ones")
        columns["notes"] = [_notes(columns, row, own) for row, own in enumerate(partial)]
    return pd.DataFrame(columns)


def _each_once(cells: pd.Series) -> str:
    return "; ".join(dict.fromkeys(part for cell in cells for part in cell.split("; ") if part))


def shared_cells(frame: pd.DataFrame, labels: Sequence[str]) -> pd.DataFrame:
    """The rows whose matchup and sweep point every variant has."""
    variants = frame.groupby(list(labels[1:]), dropna=False, sort=False)["variant"].transform(
        "nunique"
    )
    return frame[variants == frame["variant"].nunique()]


def _margin(frame: pd.DataFrame, name: str, group: Array, count: int, gap: Array) -> Array:
    """Independent errors add as squares; those of rows that share their duels add in full."""
    name = name.removesuffix("_per_100gp")
    first = frame[f"_{name}_share"].to_numpy() if f"_{name}_share" in frame else np.ones(len(frame))
    variance = np.zeros(count)
    for role, share in (("source", first), ("against", 1 - first)):
        column = next((c for c in (f"_{name}_{role}", f"_{role}") if c in frame), None)
        if column and count:
            source = frame[column].to_numpy()
            pairs, place = np.unique(group * (source.max() + 1) + source, return_inverse=True)
            shared = np.bincount(place, gap * np.sqrt(np.maximum(share, 0)))
            variance += np.bincount(pairs // (source.max() + 1), shared**2, count)
    return np.sqrt(variance)


def _notes(columns: dict[str, Any], row: int, notes: list[str]) -> str:
    if "round_limited" in columns and columns["round_limited"][row]:
        notes.append("stalemates in some cells, so the round limit cuts the mean length short")
    if "endurance_lower_bound" in columns and columns["endurance_lower_bound"][row]:
        notes.append("the round limit cuts some cells off, so endurance is a lower bound")
    if "toughness" in columns and np.isinf(columns["toughness"][row]):
        notes.append("nothing gets through in some cells, so toughness is infinite")
    return "; ".join(notes)


def _to_the_last_round(frame: pd.DataFrame) -> pd.DataFrame:
    """A finished cell repeats its last row, so that every round averages every cell."""
    last = frame.groupby("_cell")["round"].transform("max") == frame["round"]
    repeats = np.where(last, frame["round"].max() - frame["round"] + 1, 1)
    padded = frame.loc[frame.index.repeat(repeats)].reset_index(drop=True)
    return padded.assign(round=padded.groupby("_cell").cumcount() + 1)


def _damage(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The mixture of the cells' distributions."""
    keys = [*names, "side", "per"]
    frame = frame.assign(
        _group=frame.groupby(keys, sort=False, dropna=False).ngroup(),
        chance=frame["chance"] * frame["_weight"],
    )
    mixed = frame.groupby(["_group", "damage"], as_index=False).agg(
        {**dict.fromkeys(keys, "first"), "chance": "sum"}
    )
    mixed["chance"] /= mixed.groupby("_group")["chance"].transform("sum")
    mixed["at_least"] = mixed[::-1].groupby("_group")["chance"].cumsum().clip(upper=1)
    return mixed[[*keys, "damage", "chance", "at_least"]]
