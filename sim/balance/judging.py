"""One target against the rows of one table."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sim.balance.readings import PLACE, WITHIN_CELL, check_stat
from sim.engine.tally import Array
from sim.input.spelling import tidy_key
from sim.scenario.settings import Expect
from sim.stats import noise
from sim.stats.display import is_cut_short, is_share
from sim.stats.intervals import Estimate
from sim.stats.noise import CLOSE, ROUNDING
from sim.stats.selection import conditions, matching

MET, MISSED = "met", "missed"
_NOT_A_SHARE = re.compile("_gain|_prevented|_round$")
_FIGURES = ("table", "stat", "min", "max", "value", "value_low", "value_high")
_OUTCOME = ("verdict", "miss", "method", "round_limited", "notes")


def judge(
    target: Expect,
    frame: pd.DataFrame,
    found: Estimate,
    columns: Sequence[str],
    exact: bool,
    max_rounds: int,
) -> pd.DataFrame:
    """A verdict for each matching row. Raises NoMatch or UnknownStat."""
    stat, where = tidy_key(target.stat), conditions(target.where)
    check_stat(frame, target.table, columns, stat)
    frame = frame.assign(value=found.value, value_low=found.low, value_high=found.high)
    if target.table == "survival" and "round" in where:
        frame = _with_late_rounds(frame, where["round"], max_rounds)
    labels = [*columns, *(name for name in WITHIN_CELL.get(target.table, ()) if name in frame)]
    frame = frame.iloc[matching({name: frame[name].tolist() for name in labels}, where)]

    value, low, high = (frame[name].to_numpy(float) for name in _FIGURES[-3:])
    least = -np.inf if target.min is None else target.min
    most = np.inf if target.max is None else target.max
    if target.table != "differences" and is_share(stat) and not _NOT_A_SHARE.search(stat):
        # No share can pass these, however wide its interval is made.
        least, most = -np.inf if least <= 0 else least, np.inf if most >= 1 else most
    verdict = _verdicts(Estimate(value, low, high), least, most, exact)
    limited = is_cut_short(frame, stat)
    notes = np.where(limited, "the round limit cuts this figure short", "")
    notes = np.where(np.isnan(low) & ~np.isnan(value), "it was saved with no interval", notes)
    notes = np.where(np.isnan(value), "the row has no such figure", notes)
    with np.errstate(invalid="ignore"):
        beyond = np.where(value < least, value - least, value - most)
    return frame[[*labels, *[PLACE] * (PLACE in frame)]].assign(
        table=target.table,
        stat=stat,
        min=np.nan if target.min is None else target.min,
        max=np.nan if target.max is None else target.max,
        value=value,
        value_low=low,
        value_high=high,
        verdict=verdict,
        miss=np.where(verdict == MISSED, beyond, np.where(verdict == MET, 0, np.nan)),
        method="exact" if exact else "sampled",
        round_limited=limited,
        notes=notes,
    )


def _verdicts(found: Estimate, least: float, most: float, exact: bool) -> Array:
    low, high = (found.value, found.value) if exact else noise.sure_ends(found)
    met = (low >= least - ROUNDING) & (high <= most + ROUNDING)
    missed = ~met if exact else (high < least - ROUNDING) | (low > most + ROUNDING)
    return np.where(met, MET, np.where(missed, MISSED, CLOSE))


def _with_late_rounds(frame: pd.DataFrame, wanted: object, max_rounds: int) -> pd.DataFrame:
    """A cell's rows end with its longest duel, and the last of them holds for every later round."""
    last = frame.drop_duplicates("_cell", keep="last")
    rounds = wanted if isinstance(wanted, list) else [wanted]
    late = [
        last[last["round"] < number].assign(round=number)
        for number in rounds
        if type(number) is int and number <= max_rounds
    ]
    return pd.concat([frame, *late]).sort_values(["_cell", "round"])


def joined(parts: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """Every target's rows as one table, in which the targets count from 1."""
    within = [name for names in WITHIN_CELL.values() for name in names]
    names = ["target", *columns, *(n for n in within if any(n in part for part in parts))]
    names += [*_FIGURES, *_OUTCOME]
    if not parts:
        return pd.DataFrame(columns=names)
    numbered = [part.assign(target=number) for number, part in enumerate(parts, 1)]
    return pd.concat(numbered, ignore_index=True)[names]


def overall(verdicts: Sequence[str]) -> str:
    """A target holds only if every one of its rows does."""
    return next(verdict for verdict in (MISSED, CLOSE, MET) if verdict in verdicts)
