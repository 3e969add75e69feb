"""A sensitivity study in the terminal."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd

from sim.balance.assumptions import Sensitivity
from sim.balance.findings import DEPENDS, EQUAL, HOLDS
from sim.balance.solver import CLOSE
from sim.cli.balance_text import Row, counted, print_method, print_rows, starred, with_margin
from sim.cli.output import print_table, say
from sim.stats.display import number

_HEADINGS = {
    DEPENDS: "Depends on an assumption",
    CLOSE: "Too close to call under some reading (try --exact, or more --duels)",
    HOLDS: "Holds under every reading",
}


def print_figures(figures: pd.DataFrame) -> None:
    value = {"value": lambda row: starred(row, with_margin(row, "value", row["stat"]))}
    print_rows(figures, ["reading", "variant", "stat"], value)
    print()
    print_method(figures, any(figures["round_limited"]))


def print_findings(found: Sensitivity) -> None:
    figures, findings = found.figures, found.findings
    readings = list(dict.fromkeys(figures["reading"]))[1:]
    if readings:
        say(
            f"{counted(len(readings), 'other reading')}, one at a time: {'; '.join(readings)}.",
            "  ",
        )
    else:
        say("No assumption is varied, so these are the findings of one reading.")
    print()
    _print_ranges(figures)
    for verdict, heading in _HEADINGS.items():
        rows = findings[findings["verdict"] == verdict]
        # A variant's place next to the baseline is already among the differences.
        said = {
            (row.stat, frozenset((row.subject, row.against))): row
            for row in rows[::-1].itertuples()
        }
        rows = rows[rows.index.isin([row.Index for row in said.values()])]
        if len(rows):
            print()
            say(f"{heading}:")
            for row in rows.to_dict("records"):
                say(f"- {_sentence(row)}", "  ")
    print()
    flagged = any(figures["round_limited"]) or any(findings["round_limited"])
    print_method(pd.concat([figures[["method"]], findings[["method"]]]), flagged)


def _print_ranges(figures: pd.DataFrame) -> None:
    def cell(rows: pd.DataFrame, stat: str) -> str:
        values = rows["value"]
        if rows.empty:
            return ""
        span = _span(lambda end: number(stat, end), values.min(), values.max())
        text = with_margin(rows.iloc[0].to_dict(), "value", stat) + f" ({span})" * (" " in span)
        return text + "*" * any(rows["round_limited"])

    stats = list(dict.fromkeys(figures["stat"]))
    say("Averaged over the cells: as written, and the range over the readings")
    table = [
        [str(variant), *(cell(rows[rows["stat"] == stat], stat) for stat in stats)]
        for variant, rows in figures.groupby("variant", sort=False)
    ]
    print_table(["variant", *stats], table, 1)


def _span(show: Callable[[float], str], least: float, most: float) -> str:
    return " to ".join(dict.fromkeys((show(least), show(most))))


def _sentence(row: Row) -> str:
    stat, compared = row["stat"], row["kind"] != "target"
    span = starred(row, _span(lambda end: number(stat, end, compared), row["least"], row["most"]))
    if compared:
        verbs = {EQUAL: "the same as", CLOSE: "not clearly apart from"}
        verb = verbs.get(row["finding"], f"{row['finding']} than")
        claim = f"{stat}: {row['subject']} is {verb} {row['against']}"
    else:
        claim = f"{row['subject']}, {stat} {row['against']}, is {row['finding']}"
    return f"{claim} ({span})" + f", but not with {row['depends_on']}" * bool(row["depends_on"])
