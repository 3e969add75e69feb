"""A sensitivity study in the terminal."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd

from sim.balance.sensitivity import DEPENDS, EQUAL, HOLDS, Sensitivity
from sim.cli.balance_text import Row, print_method, print_rows, starred
from sim.cli.output import print_table, say
from sim.cli.results_text import closer_look
from sim.stats.display import counted, label, number, with_margin
from sim.stats.noise import CLOSE

_HEADINGS = {
    DEPENDS: "Depends on an assumption",
    CLOSE: "Too close to call under some reading ({} would tell)",
    HOLDS: "Holds under every reading",
}


def print_figures(figures: pd.DataFrame) -> None:
    value = {"value": lambda row: starred(row, with_margin(row, "value", row["stat"]))}
    print_rows(figures, list(figures.columns[: list(figures).index("value")]), value)
    print()
    print_method(figures, any(figures["round_limited"]))


def print_findings(found: Sensitivity, groups: bool) -> None:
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
    by = list(findings.columns[1 : list(findings).index("stat")])
    _print_ranges(figures, by)
    for verdict, heading in _HEADINGS.items():
        rows = findings[findings["verdict"] == verdict]
        # A variant's place next to the baseline is already among the differences.
        pair = pd.Series(
            map(frozenset, zip(rows["subject"], rows["against"], strict=True)), rows.index, object
        )
        rows = rows[~rows[[*by, "stat"]].assign(pair=pair).duplicated()]
        if len(rows):
            print()
            say(f"{heading.format(closer_look(groups))}:")
            for row in rows.to_dict("records"):
                say(f"- {_sentence(row, by)}", "  ")
    print()
    say("Each range in brackets is over all the readings.")
    flagged = any(figures["round_limited"]) or any(findings["round_limited"])
    print_method(pd.concat([figures[["method"]], findings[["method"]]]), flagged)


def _print_ranges(figures: pd.DataFrame, by: list[str]) -> None:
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
        [*map(label, labels), *(cell(rows[rows["stat"] == stat], stat) for stat in stats)]
        for labels, rows in figures.groupby([*by, "variant"], sort=False)
    ]
    print_table([*by, "variant", *stats], table, len(by) + 1)


def _span(show: Callable[[float], str], least: float, most: float) -> str:
    return " to ".join(dict.fromkeys((show(least), show(most))))


def _sentence(row: Row, by: list[str]) -> str:
    stat, compared = row["stat"], row["kind"] != "target"
    span = starred(row, _span(lambda end: number(stat, end, compared), row["least"], row["most"]))
    if compared:
        verbs = {EQUAL: "the same as", CLOSE: "not clearly apart from"}
        verb = verbs.get(row["finding"], f"{row['finding']} than")
        about = ", ".join((*(label(row[name]) for name in by), stat))
        claim = f"{about}: {row['subject']} is {verb} {row['against']}"
    else:
        claim = f"{row['subject']}, {stat} {row['against']}, is {row['finding']}"
    return claim + f", but not with {row['depends_on']}" * bool(row["depends_on"]) + f" ({span})"
