"""Findings across a sweep or a field: who is best and worst, and what a number changes."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd

from sim.plots._cells import Cells
from sim.plots._grids import is_round_robin, ranked
from sim.plots._words import listed, plain
from sim.report.phrases import Finding, amount, quoted, sentence, side_name, under
from sim.results.results import Results
from sim.stats import noise


def findings(results: Results) -> Iterator[Finding]:
    cells = Cells(results, "summary", None)
    parts = {name: Cells(results, "summary", {"variant": name}) for name in cells.values("variant")}
    if all(map(is_round_robin, parts.values())):
        tables = {name: ranked(part) for name, part in parts.items()}
        heading = "The fighters ranked by their score against the field (a draw is half a win):"
        yield _ranking(cells, heading, tables, "a", "win_score")
    for key in cells.varying():
        side = "b" if key.startswith("b.") else "a"
        stat = f"win_{side}" if key.startswith(("a.", "b.")) else "rounds_mean"
        # A value whose cells were partly skipped would be averaged over an easier or harder field.
        if key in ("a", "b") or not all(_is_full(part, key) for part in parts.values()):
            continue
        tables = {name: part.mean([key], stat) for name, part in parts.items()}
        what = f"Wins for {side_name(cells, side)}" if stat != "rounds_mean" else "Mean rounds"
        rest = ", averaged over the rest" * (len(cells.varying()) > 1)
        if cells.numeric(key):
            yield _ends(cells, f"{what} at the two ends of {key}{rest}:", tables, key, stat)
        else:
            yield _ranking(cells, f"{what}, by {key}{rest}:", tables, key, stat)


def is_mirrored(cells: Cells) -> bool:
    """Whether the same several fighters take both sides, so that "A wins" means nothing."""
    same = len(cells.values("a")) > 1 and set(cells.values("a")) == set(cells.values("b"))
    pairs = set(zip(cells.frame["a"], cells.frame["b"], strict=True))
    lopsided = any(key.startswith(("a.", "b.")) for key in cells.labels)
    return same and not lopsided and all((b, a) in pairs for a, b in pairs)


def _is_full(cells: Cells, key: str) -> bool:
    others = cells.frame[[name for name in cells.labels if name != key]].drop_duplicates()
    return len(cells.values(key)) > 1 and len(others) * len(cells.values(key)) == len(cells.frame)


def _ranking(
    cells: Cells, heading: str, tables: dict[str, pd.DataFrame], key: str, stat: str
) -> Finding:
    among, lines = sum(map(len, tables.values())), []
    for variant, means in tables.items():
        ends = []
        for word in ("highest", "lowest"):
            rows = noise.contenders(means, stat, among, word == "highest")
            names = listed(map(quoted, rows[key]))
            figure = amount(rows.iloc[0].to_dict(), stat)
            if len(rows) == 1:
                ends.append(f"{word} is {names} ({figure})")
            elif cells.facts["exact"] and len(rows) < len(means):
                ends.append(f"{names} tie for {word} ({figure})")
            elif len(rows) < len(means):
                ends.append(
                    f"{word} (about {figure.partition(' ')[0]}) is too close to call among {names}"
                )
        level = "all are equal" if cells.facts["exact"] else "none stands out from the noise"
        lines.append(
            sentence(f"{under(cells, variant)}{'; '.join(ends) or level}{_cut(cells, means, stat)}")
        )
    return Finding(heading, lines)


def _ends(
    cells: Cells, heading: str, tables: dict[str, pd.DataFrame], key: str, stat: str
) -> Finding:
    lines = []
    for variant, means in tables.items():
        ends = means.sort_values(key).iloc[[0, -1]]
        first, last = (
            f"{amount(row, stat)} at {plain(row[key])}" for row in ends.to_dict("records")
        )
        top = noise.contenders(ends, stat, 2 * len(tables), highest=True)
        if len(top) == 1:
            text = f"{'up' if top.index[0] == ends.index[1] else 'down'} from {first} to {last}"
        else:
            text = f"{first} and {last}" + ", which is too close to call" * (
                not cells.facts["exact"]
            )
        lines.append(sentence(f"{under(cells, variant)}{text}{_cut(cells, ends, stat)}"))
    return Finding(heading, lines)


def _cut(cells: Cells, means: pd.DataFrame, stat: str) -> str:
    limited = stat == "rounds_mean" and bool(means["round_limited"].any())
    return f", with stalemates counted as {cells.facts['max_rounds']:,}" * limited
