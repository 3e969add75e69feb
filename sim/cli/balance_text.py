"""Targets, tuned values and stat weights in the terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import Any

import pandas as pd

from sim.balance import answers
from sim.balance.search import REACHED
from sim.balance.solver import Solver
from sim.balance.targets import MET, MISSED, bounds, overall
from sim.cli.output import print_data, print_table, say
from sim.cli.results_text import print_assumptions
from sim.results.about import about
from sim.results.results import Results
from sim.stats.display import counted, figure, is_share, label, number, with_margin
from sim.stats.noise import CLOSE

Row = Mapping[Any, Any]
STALEMATES = "* stalemates: the figure depends on the round limit"
_MOST_ROWS = 12


def print_rows(
    frame: pd.DataFrame,
    labels: Sequence[str],
    figures: Mapping[str, Callable[[Row], str]],
    words: Sequence[str] = (),
) -> None:
    """A table of labels, then `words`, then figures. A label that never changes is said once."""
    rows = frame.to_dict("records")
    labels = [name for name in labels if frame[name].notna().any()]
    constant = [name for name in labels if frame[name].nunique() == 1]
    if constant:
        say(", ".join(f"{name} = {label(rows[0][name])}" for name in constant), "  ")
    names = [*(name for name in labels if name not in constant), *words]
    print_table(
        [*(name.replace("_", " ") if name in words else name for name in names), *figures],
        (
            [*(label(row[name]) for name in names), *(str(text(row)) for text in figures.values())]
            for row in rows
        ),
        len(names),
    )


def starred(row: Row, text: str) -> str:
    return text + "*" * bool(row["round_limited"])


def print_method(frame: pd.DataFrame, flagged: bool) -> None:
    used = set(frame["method"])
    ways = {"exact": "Solved exactly", "sampled": "Sampled; ± is the 95% margin"}
    mixed = "Some rows are solved exactly and some sampled; ± is the 95% margin"
    say(f"{ways[used.pop()] if len(used) == 1 else mixed}." + f"  {STALEMATES}." * flagged)


def show(
    solver: Solver, found: pd.DataFrame, data_format: str, for_people: Callable[[], None]
) -> None:
    """A tool's table as data; or for people, with its assumptions as `sim run` prints them."""
    if data_format != "table":
        return print_data(found, data_format)
    for_people()
    return print_assumptions(Results(solver.study, about(solver.study), {}))


def print_check(found: pd.DataFrame, everything: bool) -> None:
    labels = list(found.columns[1 : list(found).index("table")])
    outcomes, flagged = Counter[str](), False
    for target, rows in found.groupby("target"):
        first, verdict = rows.iloc[0], overall(list(rows["verdict"]))
        stat, outcomes[verdict] = first["stat"], outcomes[verdict] + 1
        signed = first["table"] == "differences"
        name = f"the change in {stat}" if signed else stat
        head = f"Target {target}, {name} {bounds(first['min'], first['max'])}"
        shown = rows if everything else rows[rows["verdict"] != MET]
        if verdict == MET:
            ends = (number(stat, end, signed) for end in rows["value"].agg(["min", "max"]))
            span = " to ".join(dict.fromkeys(ends)) + "*" * any(rows["round_limited"])
            say(f"{head}: met in {counted(len(rows), 'row')} ({span}).", "  ")
        else:
            failed = (rows["verdict"] == verdict).sum()
            say(f"{head}: {verdict.upper()} in {failed:,} of {counted(len(rows), 'row')}.", "  ")
        if "as_written" in rows and (turned := (rows["as_written"] != rows["verdict"]).sum()):
            was = f"as written the target is {overall(list(rows['as_written'].dropna()))}"
            say(f"  Best play changes the verdict in {counted(turned, 'row')}; {was}.", "  ")
        flagged |= any((rows if verdict == MET else shown)["round_limited"])
        if len(shown):
            worst = shown.sort_values("miss", key=abs, ascending=False, kind="stable")
            _print_verdicts(shown if everything else worst.head(_MOST_ROWS), labels, stat, signed)
            if len(shown) > _MOST_ROWS and not everything:
                say(f"... and {len(shown) - _MOST_ROWS:,} smaller misses; --all prints them.")
            print()
    others = (f", {outcomes[one]} {one}" for one in (MISSED, CLOSE) if outcomes[one])
    say(f"{outcomes[MET]} of {counted(outcomes.total(), 'target')} met{''.join(others)}.")
    print_method(found, flagged)


def _print_verdicts(rows: pd.DataFrame, labels: list[str], stat: str, signed: bool) -> None:
    def miss(row: Row) -> str:
        if row["verdict"] != MISSED or pd.isna(row["miss"]):
            return ""
        size = f"{row['miss'] * 100:+.2g}%" if is_share(stat) else f"{row['miss']:+.2g}"
        return size if abs(row["miss"]) < 0.01 else number(stat, row["miss"], signed=True)

    figures = {
        stat: lambda row: starred(row, with_margin(row, "value", stat, signed) or "none"),
        "miss": miss,
    }
    print_rows(rows, labels, figures, [name for name in ("verdict", "as_written") if name in rows])


def tuning_warnings(found: pd.DataFrame) -> list[str]:
    troubles = Counter(found["status"][found["status"] != REACHED])
    troubles["not monotonic"] = int((~found["monotonic"]).sum())
    return [
        f"{trouble} in {count:,} of {counted(len(found), 'row')}; see the notes."
        for trouble, count in troubles.items()
        if count
    ]


def print_tuned(found: pd.DataFrame) -> None:
    keys, stat = found.attrs["vary"], found.attrs["stat"]
    labels = list(found.columns[: list(found).index(keys[0])])
    notes = {note: n for n, note in enumerate(dict.fromkeys(filter(None, found["notes"])), 1)}
    figures: dict[str, Callable[[Row], str]] = {key: itemgetter(key) for key in keys} | {
        stat: lambda row: figure(row, stat),
        "goal": lambda row: with_margin(row, "goal", stat),
    }
    figures |= {name: itemgetter(name) for name in ("wearer", "difficulty") if name in found}
    if "rounds_mean" in found:
        figures["rounds"] = lambda row: figure(row, "rounds_mean", margin=False)
    if stat == "rating":
        figures[stat] = lambda row: starred(row, answers.rating_text(row, interval=True))
    if notes:
        figures["note"] = lambda row: str(notes.get(row["notes"], ""))
    say(" ".join(answers.of_tuning(found)))
    print_rows(found, labels, figures, ["status"])
    print()
    for note, mark in notes.items():
        say(f"{mark}. {note[0].upper()}{note[1:]}.", "   ")
    print_method(found, "wearer" not in found and any(found["round_limited"]))


def print_weights(found: pd.DataFrame, side: str) -> None:
    def gain(row: Row) -> str:
        half = (row["win_gain_high"] - row["win_gain_low"]) * 50
        return starred(row, f"{row['win_gain']:+z.2%}" + f" ±{half:.2f}" * (half > 0))

    def rate(row: Row) -> str:
        if pd.isna(row["rate"]):
            return "?"
        ends = f" ({row['rate_low']:z.2f} to {row['rate_high']:z.2f})"
        return f"{row['rate']:z.2f}" + ends * (row["rate_high"] - row["rate_low"] > 1e-6)

    unit = found["unit"].iloc[0]
    say(f"What one more point gives side {side.upper()}, averaged over the cells.")
    say(f'The rate is its worth when one point of "{unit}" is 1.')
    labels = list(found.columns[: list(found).index("stat")])
    print_rows(found, labels, {"win chance": gain, "rate": rate}, ["stat"])
    print()
    if found["rate"].isna().any():
        say(
            f'? No rate: one "{unit}" gains nothing, or too little to tell from the noise. Try '
            "another --unit, more --points or more --duels.",
            "  ",
        )
    print_method(found, any(found["round_limited"]))
