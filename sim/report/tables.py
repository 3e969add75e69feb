"""The tables of a page, as text that its script can sort and filter."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from sim.plots._words import key_name
from sim.results.results import Results
from sim.stats import unbeaten
from sim.stats.display import FLAGS, HEADINGS, figure, label, leading, number, readable, with_margin

FIRST_ROWS = 25  # written as HTML, for print and for readers without scripts
_MAIN_BYTES, _OTHER_BYTES = 750_000, 150_000  # of one table's data; a page stays under 5 MB


class Table(NamedTuple):
    name: str  # of its CSV too
    title: str
    about: str
    always: list[str]  # names that every row has, and that so need no column
    headings: list[str]
    figures: list[bool]  # whether each column holds numbers
    words: list[str]  # each distinct text once: a sweep repeats most of them
    rows: list[list[int]]  # places in `words`
    total: int


def tables(results: Results, verdicts: pd.DataFrame) -> Iterator[Table]:
    labels, summary = results._about["columns"], results.summary
    if len(verdicts):
        about = "The command sim check samples further, to settle any that are too close to call."
        yield _table("targets", "Balance targets", about, *_targets(verdicts))
    if 1 < summary["variant"].nunique() < len(summary):
        means = results.table("summary", "variant")
        text = readable(means, "summary", labels)
        text["set-ups"] = means["cells"].map("{:,}".format)
        about = "Each variant, averaged over its set-ups."
        yield _table("variants", "By variant", about, text, list(text)[1:])
    if len(results.unbeaten):
        about = (
            "The armors that no other beats against every opponent. The figures are means over the "
            "opponents, against wearing none; a draw scores half a win."
        )
        yield _table("unbeaten", "Unbeaten armor", about, *_unbeaten(results.unbeaten, labels))
    cost = "how many drop" if results._has_groups else "how hard each side hits"
    baseline = results._about["variants"][0]
    for name, title, about in (
        ("summary", "Every set-up", f"Who wins, how soon, and {cost}."),
        (
            "members",
            "Who drops",
            "Each member of each group fight. Hit points and damage are means for one fight.",
        ),
        (
            "differences",
            "Changes from the baseline",
            f"Each set-up less the same under “{baseline}”. Shares change by percentage points.",
        ),
        (
            "armor",
            "What armor is worth",
            "Each wearer against the same fighter with no armor. Endurance is how many times as "
            "long they last, and toughness how many times less damage they take.",
        ),
    ):
        if len(frame := results.table(name)):
            text = readable(frame, name, labels)
            if "notes" in frame and frame["notes"].any():
                text["notes"] = frame["notes"].tolist()
            yield _table(name, title, about, text, list(leading(frame, name).values()))


def _table(name: str, title: str, about: str, text: pd.DataFrame, figures: Sequence[Any]) -> Table:
    constant = [
        column
        for column in text
        if column not in (*figures, "notes", "verdict")
        and len(text) > 1
        and text[column].nunique() == 1
    ]
    always = [text[column].iloc[0] for column in constant]
    if said := "; ".join(
        f"{key_name(str(c))} is {text[c].iloc[0]}" for c in constant if text[c].iloc[0]
    ):
        about += f" In every row, {said}."
    text = text.drop(columns=constant)
    printed = "".join(text[list(figures)].to_numpy().ravel())
    flags = [f"{flag} {meaning}" for flag, meaning in FLAGS.items() if flag in printed]
    about += f" ({'; '.join(flags)}.)" * bool(flags)
    places: dict[str, int] = {}
    rows, size = [], 0
    for row in text.to_numpy().tolist():
        size += sum(len(word.encode("utf-8", "replace")) + 3 for word in row if word not in places)
        rows.append([places.setdefault(word, len(places)) for word in row])
        size += len(str(rows[-1])) - len(row) + 2
        if size > (_MAIN_BYTES if name in HEADINGS else _OTHER_BYTES):
            break
    headings = [key_name(str(column)) for column in text]
    numeric = [column in figures for column in text]
    return Table(name, title, about, always, headings, numeric, list(places), rows, len(text))


def _plain(value: Any) -> str:
    return "" if pd.isna(value) else f"{value:.10g}" if isinstance(value, float) else label(value)


def _targets(verdicts: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows that fail come first."""
    rows = sorted(verdicts.to_dict("records"), key=lambda row: row["verdict"] == "met")
    names = list(map(str, verdicts))
    text = {
        name: [_plain(row[name]) for row in rows] for name in ("target", "verdict", "table", "stat")
    }
    for name in ("min", "max"):
        text[name] = [number(row["stat"], row[name]) for row in rows]
    text["value"] = [
        with_margin(row, "value", row["stat"]) + "*" * bool(row["round_limited"]) for row in rows
    ]
    for name in (*names[1 : names.index("table")], "notes"):
        if any(words := [_plain(row[name]) for row in rows]):
            text[name] = words
    return pd.DataFrame(text), ["min", "max", "value"]


def _unbeaten(frame: pd.DataFrame, labels: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    rows = frame.to_dict("records")
    names = [name for name in (*labels, "wearer", "armor") if name in frame]
    text = {name: [_plain(row[name]) for row in rows] for name in names}
    if any(text[name] == text["armor"] for name in names[:-1]):
        del text["armor"]
    figures = {
        "score gain": [figure(row, "score_gain", signed=True) for row in rows],
        "endurance": [figure(row, "endurance") for row in rows],
    }
    for name in unbeaten.fact_columns(frame):
        text[name.replace("_", " ")] = [_plain(row[name]) for row in rows]
    notes = [
        "; ".join(
            filter(
                None,
                (
                    "another may beat it: the lead is within the noise" * bool(row["within_noise"]),
                    _best_against(row["best_against"], row["opponents"]),
                ),
            )
        )
        for row in rows
    ]
    return pd.DataFrame(text | figures | {"notes": notes}), list(figures)


def _best_against(names: str, opponents: int) -> str:
    if not names or opponents < 2:
        return ""
    count = len(names.split("; "))
    return f"among the best against {names if count <= 3 else f'{count} of {opponents} opponents'}"
