"""The jobs that ask more of a scenario than one run."""

from __future__ import annotations

import shlex
from bisect import bisect_left
from functools import cache
from typing import Any

from sim.balance import answers
from sim.balance.rating import rate
from sim.balance.tactics import tactics as best_tactics
from sim.input.spelling import fold
from sim.results.results import Results, run
from sim.serve.asked import Job
from sim.serve.lineups import plural

_MOST = 128  # copies that are tried
_GLANCE = 200  # fights for each count, since the sweep then decides


def even(job: Job) -> dict[str, int]:
    """A range of counts that holds the even one, under every variant."""
    key, scenario = job.asked["key"], job.scenario().vary(sweep=None, exact=None)

    @cache
    def are_enough(count: int) -> list[bool]:
        rows = run(scenario.vary(sweep={key: [count]}), duels=_GLANCE).summary
        return list((rows["win_a"] >= rows["win_b"]) == key.startswith("a."))

    most = 2
    while most < _MOST and not all(are_enough(most)):  # a crowd is slow, so it comes last
        most *= 2
    first, last = (
        bisect_left(range(most), True, 1, key=lambda count: any(are_enough(count))),
        bisect_left(range(most), True, 1, key=lambda count: all(are_enough(count))),
    )
    margin = 1 + last // 10
    return {"from": max(first - margin - 1, 1), "to": last + margin}


def evens(results: Results) -> list[dict[str, Any]]:
    """Where a count is swept: for each row of the other labels, the count that is nearest even."""
    summary = results.summary
    labels = list(summary.columns[: summary.columns.get_loc("duels")])
    keys = [key for key in labels if ".members." in key]
    if len(keys) != 1:
        return []
    key, found = keys[0], []
    typed = key.partition(".members.")[2]
    who = next((one for one in results.members["fighter"] if fold(one) == fold(typed)), typed)
    others = [one for one in labels if one != key and summary[one].nunique() > 1]
    for names, rows in summary.groupby(others or ["variant"], sort=False):
        lead = rows["win_a"] - rows["win_b"]
        best = rows.iloc[int(lead.abs().argmin())]
        count, crosses = int(best[key]), bool(lead.min() <= 0 <= lead.max())
        so_many = f"{count} {who if count == 1 else plural(who)}"
        wins = f"{best['a']} wins {best['win_a']:.0%} of fights"
        said = (
            f"it is nearest to even with {so_many}: {wins}."
            if crosses
            else f"no number in this range makes it even. With {so_many}, {wins}."
        )
        under = f"under “{', '.join(map(str, names))}”, " * bool(others)
        text = under + said
        found.append(
            {"key": key, "count": count, "crosses": crosses, "sentence": text[0].upper() + text[1:]}
        )
    return found[:12]


def rating(job: Job) -> dict[str, Any]:
    found = rate(job.asked["name"], job.scenario().vary(exact=None))
    return {
        "sentences": answers.of_ratings(found),
        "headings": ["variant", "rating (95% interval)", "printed", "notes"],
        "rows": [
            [
                row["variant"],
                answers.rating_text(row, interval=True),
                answers.printed_text(row["printed"]),
                row["notes"],
            ]
            for row in found.to_dict("records")
        ],
        "command": shlex.join(["sim", "rate", job.asked["name"], "--file", job.name]),
    }


def tactics(job: Job) -> dict[str, Any]:
    """Of side A. `better` is what could be written in, if the lineups are the same in every row."""
    found = best_tactics(job.scenario().vary(exact=None, sweep=None), "a")
    labels = [one for one in ("variant", "a", "b") if found[one].nunique() > 1]
    rows, better = [], []
    for row in found.to_dict("records"):
        key = "priorities" if isinstance(row["priorities"], list) else "targeting"
        best = ", ".join(row[key]) if key == "priorities" else f"targeting: {row[key]}"
        if row["gain"] > 0:
            rows.append([*map(row.get, labels), row["fighter"], best, answers.gain_text(row)])
            better.append({one: row[one] for one in ("variant", "fighter", key)})
    return {
        "sentences": answers.of_tactics(found),
        "headings": [*labels, "who", "does best with", "and takes"],
        "rows": rows,
        "better": [] if {"a", "b"} & set(labels) else better,
        "command": shlex.join(["sim", "tactics", job.name, "--side", "a"]),
    }
