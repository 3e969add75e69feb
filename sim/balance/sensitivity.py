"""Which findings survive another reading of the rules."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Unpack

import numpy as np
import pandas as pd

from sim.balance.figures import ARMOR_FIGURES
from sim.balance.solver import How, Solver, method
from sim.balance.targets import bounds, decided, overall
from sim.errors import SimWarning, suggest
from sim.input.spelling import tidy_key
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.scenario.scenario import Source
from sim.stats import armor, noise, summary
from sim.stats.average import averaged
from sim.stats.display import is_cut_short, is_share
from sim.stats.intervals import around
from sim.stats.noise import CLOSE, ROUNDING
from sim.stats.selection import grouped, kept_columns
from sim.systems.base import Impossible
from sim.systems.keys.model import Key, Keys, shown

_OF_SUMMARY = (
    "win_a", "win_b", "draw", "rounds_mean", "first_round_kill", "damage_per_attack_a",
    "damage_per_attack_b", "damage_per_round_a", "damage_per_round_b",
)  # fmt: skip
AS_WRITTEN = "as written"
HOLDS, DEPENDS = "holds", "depends"
HIGHER, LOWER, EQUAL = "higher", "lower", "equal"
_COLUMNS = (
    "stat", "subject", "finding", "against", "value", "value_low", "value_high", "least",
    "most", "verdict", "depends_on", "round_limited", "method",
)  # fmt: skip


@dataclass(frozen=True)
class Sensitivity:
    """What `sensitivity` finds."""

    findings: pd.DataFrame  # each finding, and the assumptions that it depends on
    figures: pd.DataFrame  # each variant's figures under each reading


def sensitivity(
    scenario: Source,
    stats: str | Sequence[str] = ("win_a", "rounds_mean", "endurance"),
    *,
    by: str | Sequence[str] = (),
    **how: Unpack[How],
) -> Sensitivity:
    """Rerun a scenario under each alternative of each assumption in play, one at a time.

    The findings are each variant's difference from the baseline and the order of the variants, in
    `stats` averaged over the cells that share the columns `by`, and the scenario's targets. The
    other keywords are those of `sim.run`.
    """
    return reread(Solver(scenario, how), stats, by)


def reread(solver: Solver, stats: str | Sequence[str], by: str | Sequence[str]) -> Sensitivity:
    names = [tidy_key(name) for name in (stats.split(",") if isinstance(stats, str) else stats)]
    for name in names or [""]:
        if name not in (known := (*_OF_SUMMARY, *ARMOR_FIGURES)):
            raise solver.error("stats", f'cannot compare "{name}". {suggest(name, known)}')
    kept = kept_columns(solver.plan, by)
    readings = {AS_WRITTEN: solver.plan.cells} | dict(_readings(solver))
    runner = solver.runner(solver.plan.cells)
    targets = {
        reading: decided(solver, cells)
        for reading, cells in readings.items()
        if solver.plan.settings.expect
    }
    rows = [
        {"reading": reading, **row, "method": method(runner)}
        for reading, cells in readings.items()
        for row in _figures(_comparable(cells), solver.plan.columns, kept, runner, names)
    ]
    if not rows:
        fix = "there is nothing to compare: nobody wears armor, or the variants share no cell."
        raise solver.error("stats", fix)
    figures = pd.DataFrame(rows)
    return Sensitivity(_findings(figures, kept[1:], targets), figures.drop(columns="_duels"))


def _readings(solver: Solver) -> Iterator[tuple[str, list[Cell]]]:
    """Each alternative as a scenario would write it, and the cells under it."""
    plan = solver.plan
    every = list({id(cell.rules): cell.rules for cell in plan.cells}.values())
    for key in plan.system.rules._keys():
        users = [rules for rules in every if key.about.assumption and key.in_play(rules)]
        if not users:
            continue
        now = getattr(users[0], key.attribute)
        if any(getattr(rules, key.attribute) != now for rules in users):
            _warn(f"{key.name} is not varied: the scenario already compares its values.")
            continue
        if not key.alternatives:
            _warn(f"{key.name} is not varied: it lists no alternatives. Sweep rules.{key.name}.")
        for alternative in key.alternatives:
            value = _checked(users[0], key, alternative)
            if value == now:
                continue
            reading = f"{key.name} = {shown(alternative)}"
            changed = {id(one): one.model_copy(update={key.attribute: value}) for one in users}
            try:
                yield reading, [_under(cell, changed.get(id(cell.rules))) for cell in plan.cells]
            except Impossible as fault:
                _warn(f"{reading} is not tried: {fault}")


def _checked(rules: Keys, key: Key, alternative: Any) -> Any:
    """An alternative as the rules hold it; it is declared as a file would write it."""
    if alternative is key.default:
        return alternative
    own = {one.name: getattr(rules, one.attribute) for one in rules._keys() if one.default is ...}
    return getattr(type(rules).model_validate(own | {key.name: alternative}), key.attribute)


def _under(cell: Cell, rules: Keys | None) -> Cell:
    return cell if rules is None else cell.under(rules)


def _warn(message: str) -> None:
    warnings.warn(message, SimWarning, stacklevel=4)


def _comparable(cells: Sequence[Cell]) -> list[Cell]:
    """The cells that every variant has: averages over different fields cannot be compared."""
    counts = Counter(cell.spot for cell in cells)
    variants = len({cell.labels[0] for cell in cells})
    return [cell for cell in cells if counts[cell.spot] == variants]


def _figures(
    cells: Sequence[Cell], columns: list[str], kept: list[str], runner: Runner, stats: Sequence[str]
) -> Iterator[dict[str, Any]]:
    tables = {}
    if cells and any(stat in _OF_SUMMARY for stat in stats):
        tables["summary"] = summary.table(cells, columns, runner)
    if any(stat in ARMOR_FIGURES for stat in stats) and any(
        f.bare() for c in cells for f in c.fighters
    ):
        tables["armor"] = armor.worn(cells, columns, runner).frame
    means = {name: averaged(frame, name, columns, kept) for name, frame in tables.items()}
    groups = grouped(cells, columns, kept)
    for stat in dict.fromkeys(stats):
        if (frame := means.get("summary" if stat in _OF_SUMMARY else "armor")) is None:
            continue
        for row, limited in zip(frame.to_dict("records"), is_cut_short(frame, stat), strict=True):
            labels = tuple(row[name] for name in kept)
            yield {
                **dict(zip(kept, labels, strict=True)),
                "stat": stat,
                **{f"value{end}": row[f"{stat}{end}"] for end in ("", "_low", "_high")},
                "round_limited": bool(limited),
                "_duels": tuple(cell.game for cell in groups[labels]),
            }


def _findings(
    figures: pd.DataFrame, by: list[str], targets: Mapping[str, pd.DataFrame]
) -> pd.DataFrame:
    """`targets` holds the table of `check` under each reading, or nothing."""
    rows = []
    for labels, own in figures.groupby([*by, "stat"], sort=False):
        written = own[own["reading"] == AS_WRITTEN]
        baseline, *others = written["variant"]
        order = written.sort_values("value", ascending=False, kind="stable")["variant"]
        pairs = [("difference", other, baseline) for other in others]
        # The whole order holds just if each variant stays above the next.
        pairs += [("order", *pair) for pair in pairwise(order) if len(others) > 1]
        names = dict(zip([*by, "stat"], labels, strict=True))
        rows += [{"kind": kind, **names, **_compared(own, *pair)} for kind, *pair in pairs]
    if targets:
        rows += _targets(targets)
    return pd.DataFrame(rows, columns=["kind", *by, *_COLUMNS])


def _compared(figures: pd.DataFrame, subject: str, against: str) -> dict[str, Any]:
    one, other = (figures[figures["variant"] == n].set_index("reading") for n in (subject, against))
    gap = one["value"] - other["value"]
    # Variants that share some duels have less noise between them than this, never more.
    own, others = ((side["value_high"] - side["value_low"]) / 2 for side in (one, other))
    margin = np.hypot(own, others)
    sign = noise.sign(gap, margin)
    outcome = np.select(
        [sign > 0, sign < 0, gap.abs() <= ROUNDING],
        [HIGHER, LOWER, np.where(_same_duels(one, other), EQUAL, CLOSE)],
        CLOSE,
    )
    return {
        "subject": subject,
        "against": against,
        **around(gap[AS_WRITTEN], margin[AS_WRITTEN]).columns("value"),
        "least": gap.min(),
        "most": gap.max(),
        **_verdict(dict(zip(gap.index, map(str, outcome), strict=True))),
        "round_limited": bool((one["round_limited"] | other["round_limited"]).any()),
        "method": one["method"].iloc[0],
    }


def _same_duels(one: pd.DataFrame, other: pd.DataFrame) -> Any:
    """Two samples can tie by luck, and do so often near 0 and 1, so their figures cannot tell."""
    same = (one["method"] == "exact") | (one["_duels"] == other["_duels"])
    if is_share(one["stat"].iloc[0]):
        return same
    # Two means do not tie in their scatter as well.
    return same | ((one["value_high"] == other["value_high"]) & (one["value_high"] > one["value"]))


def _targets(targets: Mapping[str, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    every = pd.concat([rows.assign(reading=reading) for reading, rows in targets.items()])
    for number, rows in every.groupby("target"):
        by_reading = rows.groupby("reading", sort=False)["verdict"]
        written = rows[rows["reading"] == AS_WRITTEN]
        yield {
            "kind": "target",
            "stat": rows["stat"].iloc[0],
            "subject": f"target {number}",
            "against": bounds(rows["min"].iloc[0], rows["max"].iloc[0]),
            **(written.iloc[0][["value", "value_low", "value_high"]] if len(written) == 1 else {}),
            "least": rows["value"].min(),
            "most": rows["value"].max(),
            **_verdict({str(reading): overall(list(own)) for reading, own in by_reading}),
            "round_limited": bool(rows["round_limited"].any()),
            "method": "exact" if (rows["method"] == "exact").all() else "sampled",
        }


def _verdict(outcomes: Mapping[str, str]) -> dict[str, str]:
    """A finding depends on an assumption only if two readings surely disagree."""
    finding, clear = outcomes[AS_WRITTEN], set(outcomes.values()) - {CLOSE}
    if len(clear) > 1:
        against = [name for name, own in outcomes.items() if own not in (finding, CLOSE)]
        return {"finding": finding, "verdict": DEPENDS, "depends_on": "; ".join(against)}
    unsure = CLOSE in outcomes.values()
    return {"finding": finding, "verdict": CLOSE if unsure else HOLDS, "depends_on": ""}
