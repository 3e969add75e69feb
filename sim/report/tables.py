"""The tables of a page, as text that its script can sort and filter."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from sim.report.figures import Figures
from sim.report.tested import tested
from sim.stats import unbeaten
from sim.stats.display import FLAGS, figure, leading, number, plain_value, readable, with_margin
from sim.table_names import TABLES

FIRST_ROWS = 12  # written as HTML, for print and for readers without scripts
_FEW_CELLS = 12
_MAIN_BYTES, _OTHER_BYTES = 600_000, 100_000  # of one table's data; a page stays under 5 MB
UNBEATEN = (
    "These are the armors that no other beats against every opponent, with a draw as half a win. "
    "The figures are means over the opponents, against bare skin; another may beat one marked ~."
)
_ABOUT = {
    "encounters": (
        "The day's encounters",
        "The shares of all days that reach each encounter and that are lost in it; and, on those "
        "that reach it, the hit points left after it.",
    ),
    "members": (
        "Who drops",
        "Hit points, damage and healing are means for one fight, and for one of any copies.",
    ),
    "actions": (
        "What each action and condition did",
        "Means for one fight, and for one of any copies. Rounds are those spent under a condition.",
    ),
    "summary": ("Every set-up", "Who wins, and how soon."),
    "differences": (
        "Changes from the baseline",
        "Each set-up less the same under “{}”. Shares change by percentage points.",
    ),
    "armor": (
        "What armor is worth",
        "Each wearer against the same fighter with no armor. Endurance is how many times as "
        "long they last, and toughness how many times less damage they take.",
    ),
}


class PageTable(NamedTuple):
    name: str  # of its CSV too
    title: str
    about: str
    always: list[str]  # names that every row has, and that so need no column
    headings: list[str]
    figures: list[bool]  # whether each column holds numbers
    words: list[str]  # each distinct text once: a sweep repeats most of them
    rows: list[list[int]]  # places in `words`
    total: int
    widths: list[int]  # in letters, of the leading columns that name a row

    def first(self, count: int) -> list[list[str]]:
        return [[self.words[place] for place in row] for row in self.rows[:count]]


def shown(figures: Figures) -> list[str]:
    """The tables that bear on the question."""
    lines = (line for one in tested(figures.results) for line in one.lines)
    # For their actions, duels are played again: worth it for a few, or for the user's own blocks.
    own = any(line.startswith(("actions.", "conditions.", "features.")) for line in lines)
    wanted = {
        "armor": figures.about_armor,
        "actions": figures.groups or own or len(figures.fights.frame) <= _FEW_CELLS,
    }
    return [name for name in TABLES if wanted.get(name, True)]


def tables(figures: Figures, verdicts: pd.DataFrame) -> Iterator[PageTable]:
    results, labels, sides = figures.results, figures.fights.labels, figures.fights.sides
    if len(verdicts):
        about = "The command sim check samples further, to settle any that are too close to call."
        yield _table(figures, "targets", "Balance targets", about, *_targets(verdicts))
    if len(results.unbeaten):
        text = unbeaten_text(results.unbeaten, labels)
        yield _table(figures, "unbeaten", "Unbeaten armor", UNBEATEN, text, list(text)[-2:])
    wanted = shown(figures)
    for name, (title, about) in _ABOUT.items():
        if name in wanted and len(frame := results.table(name)):
            if name == "members":  # copies share a row
                frame = results.table(name, [*labels, "fighter"])
            words = readable(frame, name, labels, sides, results._routed)
            for column in ("difficulty", "notes"):
                if column in frame and frame[column].any():
                    words[column] = frame[column].tolist()
            numbers = list(leading(frame, name, sides, results._routed).values())
            yield _table(figures, name, title, about.format(figures.variants[0]), words, numbers)


def _table(
    figures: Figures, name: str, title: str, about: str, text: pd.DataFrame, numbers: Sequence[Any]
) -> PageTable:
    for column in {"side", "wearer"} & set(text):
        text[column] = text[column].map(figures.fights.side)
    constant = [
        column
        for column in text
        if column not in (*numbers, "difficulty", "notes", "verdict")
        and len(text) > 1
        and text[column].nunique() == 1
    ]
    always, key_name = [text[column].iloc[0] for column in constant], figures.fights.key_name
    if said := "; ".join(
        f"{key_name(str(c))}: {one}"
        for c, one in zip(constant, always, strict=True)
        if one and c not in ("a", "b")
    ):
        about += f" In every row, {said}."
    text = text.drop(columns=constant)
    printed = "".join(text[list(numbers)].to_numpy().ravel())
    flags = [f"{flag} {meaning}" for flag, meaning in FLAGS.items() if flag in printed]
    about += f" ({'; '.join(flags)}.)" * bool(flags)
    places: dict[str, int] = {}
    rows, size = [], 0
    for row in text.to_numpy().tolist():
        size += sum(len(word.encode("utf-8", "replace")) + 3 for word in row if word not in places)
        rows.append([places.setdefault(word, len(places)) for word in row])
        size += len(str(rows[-1])) - len(row) + 2
        if size > (_MAIN_BYTES if name in _ABOUT else _OTHER_BYTES):
            break
    headings = [str(c) if c in numbers else key_name(str(c)) for c in text]
    numeric = [column in numbers for column in text]
    widths = [
        min(max(text.iloc[:, place].str.len().max(), *map(len, headings[place].split())), 26)
        for place in range(numeric.index(True))
    ]
    return PageTable(
        name,
        title,
        about,
        always,
        headings,
        numeric,
        list(places),
        rows,
        len(text),
        list(map(int, widths)),
    )


def _targets(verdicts: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows that fail come first."""
    rows = sorted(verdicts.to_dict("records"), key=lambda row: row["verdict"] == "met")
    names = list(map(str, verdicts))
    text = {
        name: [plain_value(row[name]) for row in rows]
        for name in ("target", "verdict", "table", "stat")
    }
    for name in names[1 : names.index("table")]:
        if any(words := [plain_value(row[name]) for row in rows]):
            text[name] = words
    for name in ("min", "max"):
        text[name] = [number(row["stat"], row[name]) for row in rows]
    text["value"] = [
        with_margin(row, "value", row["stat"]) + "*" * bool(row["round_limited"]) for row in rows
    ]
    if any(row["notes"] for row in rows):
        text["notes"] = [plain_value(row["notes"]) for row in rows]
    return pd.DataFrame(text), ["min", "max", "value"]


def unbeaten_text(frame: pd.DataFrame, labels: Sequence[str]) -> pd.DataFrame:
    """Its last two columns are figures."""
    rows, names = frame.to_dict("records"), [name for name in (*labels, "wearer") if name in frame]
    text = {name: [plain_value(row[name]) for row in rows] for name in names}
    for name in ("armor", *unbeaten.fact_columns(frame)):
        if (
            words := [plain_value(row[name]) for row in rows]
        ) not in text.values() or name != "armor":
            text[name.replace("_", " ")] = words
    if frame["opponents"].max() > 1:
        text["best against"] = [_few(row["best_against"], row["opponents"]) for row in rows]
    text["score gain"] = [
        "~" * row["within_noise"] + figure(row, "score_gain", True) for row in rows
    ]
    return pd.DataFrame(
        text | {"endurance": [figure(row, "endurance", margin=False) for row in rows]}
    )


def _few(names: str, opponents: int) -> str:
    count = len(names.split("; "))
    return f"{count} of {opponents}" if count > 3 else names
