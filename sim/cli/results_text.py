"""A run's results in the terminal: the variants compared first, then the cells."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import pandas as pd

from sim.cli.output import print_frame, say
from sim.stats.display import FLAGS, HEADINGS, readable

if TYPE_CHECKING:
    from sim.study.results import Results

_MOST_ROWS = 48
_EXTREMES = 8
_RANKED_BY = {"summary": "win_a", "armor": "endurance", "differences": "win_a"}


def print_results(results: Results, table: str, by: str | None, everything: bool) -> None:
    facts = results._about
    frame = results.table(table, by)
    cells = len(results._frame("summary"))
    say(results.title)
    say(f"{facts['system']}, {cells:,} cell{'s' * (cells > 1)}, {results.method}")
    if frame.empty:
        print()
        say(
            "Nobody wears armor."
            if table == "armor"
            else "There is only one variant: nothing to compare."
        )
        return
    if table == "differences":
        say(
            f'Each figure is the change from "{facts["variants"][0]}"; shares in percentage points.'
        )
    printed = ""
    if by is None and table in _RANKED_BY and 1 < frame["variant"].nunique() < len(frame):
        overall = results.table(table, ["variant", "wearer"] if table == "armor" else ["variant"])
        printed += _section("By variant, averaged over the cells", overall, table, facts["columns"])

    heading = f"Averaged by {by}" if by else "By cell"
    if by is None and table in _RANKED_BY:
        # Put each cell's variants next to each other.
        others = [name for name in (*facts["columns"][1:], "wearer") if name in frame]
        frame = frame.iloc[
            frame.groupby(others, sort=False, dropna=False).ngroup().argsort(kind="stable")
        ]
    shown = frame
    if len(frame) > (2 * _MOST_ROWS if by else _MOST_ROWS) and not everything:
        shown, heading = frame.head(_MOST_ROWS), f"The first {_MOST_ROWS} of {len(frame):,} rows"
        if stat := _RANKED_BY.get(table):
            ranked = frame.sort_values(stat, ascending=False, kind="stable")
            shown = pd.concat([ranked.head(_EXTREMES), ranked.tail(_EXTREMES)])
            heading = f'The {_EXTREMES} highest and lowest of {len(frame):,} rows by "{HEADINGS[table][stat]}"'
    printed += _section(heading, shown, table, facts["columns"])
    print()
    if len(shown) < len(frame):
        say("For the rest: --all, --by COLUMNS to average, or --format csv.")
    if flags := [f"{flag} {meaning}" for flag, meaning in FLAGS.items() if flag in printed]:
        say(";  ".join(flags), "  ")
    notes = Counter(
        note
        for row in shown.get("notes", ())
        for note in row.split("; ")
        if note and "round limit cuts" not in note
    )
    for note, count in notes.most_common(5):
        say(f"Note ({count} row{'s' * (count > 1)}): {note}.", "  ")
    print_assumptions(results)


def print_assumptions(results: Results) -> None:
    facts = results._about
    if facts["assumptions"]:
        assumed = ", ".join(f"{one['key']} = {one['value']}" for one in facts["assumptions"])
        say(f"Assumed, where the source is silent (see `sim list rules`): {assumed}.", "  ")
    for remark in facts["remarks"][:6]:
        say(f"{remark}.", "  ")
    if len(facts["remarks"]) > 6:
        say(f"{len(facts['remarks']) - 6} more remarks on the fighters are in the report.")


def _section(heading: str, frame: pd.DataFrame, table: str, labels: list[str]) -> str:
    """Print one table, and return its figures' text."""
    text = readable(frame, table, labels)
    names = list(text.columns[: -len(HEADINGS[table])])
    if "armor" in names and any(
        text["armor"].equals(text[name]) for name in names if name != "armor"
    ):
        names.remove("armor")
        text = text.drop(columns="armor")
    constant = [
        name for name in names if text[name].nunique() == 1 and (len(text) > 1 or len(names) > 3)
    ]
    said = ", ".join(f"{name} = {text[name].iloc[0]}" for name in constant)
    print()
    say(f"{heading} ({said})" if said else heading, "  ")
    text = text.drop(columns=constant)
    count = len(names) - len(constant)
    if table == "summary" and count > 3:
        text = text.drop(columns=["B wins"])  # it is what the wins and draws leave
    print_frame(text, count)
    return "".join(text.iloc[:, count:].to_numpy().ravel())
