"""A run's results in the terminal: the answer, the variants compared, then the cells."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import pandas as pd

from sim import systems
from sim.cli.output import print_frame, print_table, say
from sim.plots._cells import remarks
from sim.report.answer import Answer, answer
from sim.report.scorecard import Scorecard
from sim.report.tables import UNBEATEN, unbeaten_text
from sim.report.tested import tested
from sim.stats.display import FLAGS, counted, leading, readable
from sim.stats.unbeaten import roles

if TYPE_CHECKING:
    from sim.results.results import Results

_MOST_ROWS = 48
_EXTREMES = 8
_FEW_UNBEATEN = 12  # rows under the armor table
_WHY_EMPTY = {
    "armor": "Nobody wears armor.",
    "differences": "There is only one variant: nothing to compare.",
    "members": 'No group fights here. Add [groups.NAME], or write a side like b = "4 orc".',
    "actions": "No action was taken but plain attacks, and no condition was given.",
    "encounters": "No day of encounters here. Give a matchup waves in place of b.",
}
_RANKED_BY = {"summary": "win_a", "armor": "endurance", "differences": "win_a"}


def print_results(results: Results, table: str, by: str | None, everything: bool) -> None:
    facts = results._about
    frame = results.table(table, by)
    cells = len(results._frame("summary"))
    say(results.title)
    say(f"{facts['system']}, {counted(cells, 'cell')}, {results.method}")
    print()
    card = print_answer(results, armor=table == "armor").scorecard
    if len(facts["variants"]) > 1:
        print()
        for one in tested(results):
            say(f"{one.name}: {one.basis} {', '.join(one.lines)}".strip(), "  ")
    if table == "unbeaten":
        _print_unbeaten(results, len(frame) if everything else _MOST_ROWS)
        print_assumptions(results)
        return
    if frame.empty:
        print()
        say(_WHY_EMPTY[table])
        return
    if table == "differences":
        say(
            f'Each figure is the change from "{facts["variants"][0]}"; shares in percentage points.'
        )
    elif by is None and table in _RANKED_BY and 1 < len(facts["variants"]) < cells:
        _print_scorecard(card)

    heading = f"Averaged by {by}" if by else "By cell"
    if by is None and table in _RANKED_BY:
        # Put each cell's variants next to each other.
        others = [name for name in (*facts["columns"][1:], "wearer") if name in frame]
        frame = frame.iloc[
            frame.groupby(others, sort=False, dropna=False).ngroup().argsort(kind="stable")
        ]
    shown = frame
    if len(frame) > (2 * _MOST_ROWS if by else _MOST_ROWS) and not everything:
        shown, heading = _beginnings(frame, table), f"The start of {len(frame):,} rows"
        if stat := _RANKED_BY.get(table):
            ranked = frame.sort_values(stat, ascending=False, kind="stable")
            shown = pd.concat([ranked.head(_EXTREMES), ranked.tail(_EXTREMES)])
            ends = f"The {_EXTREMES} highest and lowest of {len(frame):,} rows"
            heading = f'{ends} by "{leading(frame, table)[stat]}"'
    text = readable(shown, table, facts["columns"], routed=results._routed)
    _print_rows(heading, text, text.shape[1] - len(leading(shown, table)))
    print()
    printed = "".join(text.to_numpy().ravel())
    if flags := [f"{flag} {meaning}" for flag, meaning in FLAGS.items() if flag in printed]:
        say(";  ".join(flags), "  ")
    if len(shown) < len(frame):
        say("For the rest: --all, --by COLUMNS to average, or --format csv.")
    if table == "summary" and results._has_groups:
        say("For who drops and what they did: --table members, actions or encounters.")
    notes = Counter(
        note
        for row in shown.get("notes", ())
        for note in row.split("; ")
        if note and "round limit cuts" not in note
    )
    for note, count in notes.most_common(5):
        say(f"Note ({count} row{'s' * (count > 1)}): {note}.", "  ")
    if table == "armor" and not results.unbeaten.empty:
        _print_unbeaten(results, len(results.unbeaten) if everything else _FEW_UNBEATEN)
    print_assumptions(results)


def print_answer(results: Results, armor: bool = False) -> Answer:
    found = answer(results, armor=armor)
    for paragraph in (" ".join(found.sentences), *found.scorecard.cautions):
        say(paragraph)
    return found


def _print_scorecard(card: Scorecard) -> None:
    rows = []
    for name, scores in card.rows:
        rows.append([name, *([one.text for one in scores] or [""] * len(card.headings[1:]))])
        if any(one.note for one in scores):
            rows.append(["", *(one.note.partition(":")[0] for one in scores)])
    print()
    print_table(card.headings, rows, 1)
    say(card.scope)


def _beginnings(frame: pd.DataFrame, table: str) -> pd.DataFrame:
    """The first curve of each variant, cut short."""
    along = "round" if table == "survival" else "damage"
    if along not in frame or "variant" not in frame:
        return frame.head(_MOST_ROWS)
    curve = (frame[along].diff() <= 0).cumsum()
    firsts = frame[curve == curve.groupby(frame["variant"]).transform("min")]
    return firsts.groupby("variant").head(max(_MOST_ROWS // frame["variant"].nunique(), 8))


def print_assumptions(results: Results, most: int | None = 6) -> None:
    facts = results._about
    if facts["assumptions"]:
        assumed = ", ".join(f"{one['key']} = {one['value']}" for one in facts["assumptions"])
        name = facts["system"] if facts["system"] in systems.names() else "FILE"
        system = f" --system {name}" * (name != "d20")
        say(f"Assumed where the source is silent (`sim list rules{system}`): {assumed}.", "  ")
    for remark in remarks(facts, most):
        say(remark, "  ")


def closer_look(groups: bool) -> str:
    """What settles a close call. A group fight cannot be solved exactly."""
    return "more --duels" if groups else "--exact or more --duels"


def _print_rows(heading: str, text: pd.DataFrame, count: int) -> None:
    """The first `count` columns name the rows. Those that never change go into the heading."""
    names = list(text.columns[:count])
    twins = ["armor"] * bool("armor" in names and text[names].T.duplicated(keep=False)["armor"])
    constant = [n for n in names if text[n].nunique() == 1 and (len(text) > 1 or count > 3)]
    said = ", ".join(
        f"{n} = {text[n].iloc[0]}" for n in constant if n not in twins and text[n].iloc[0]
    )
    print()
    say(f"{heading} ({said})" if said else heading, "  ")
    text, count = text.drop(columns=[*constant, *twins]), count - len({*constant, *twins})
    if count > 3 and "draw" in text:
        text = text.drop(columns="B wins")  # it is what the wins and draws leave
    print_frame(text, count)


def _print_unbeaten(results: Results, most: int) -> None:
    frame, labels = results.unbeaten, results._about["columns"]
    print()
    if frame.empty:
        say('No wearer\'s armor is swept. Add "a.armor" = "all" under [sweep].')
        return
    say(UNBEATEN)
    for wearer, worn in frame.head(most).groupby("wearer", sort=False):
        for _, build in worn.groupby(roles(labels, str(wearer)).build, sort=False, dropna=False):
            text = unbeaten_text(build, labels)
            _print_rows(f"Of {build['armors'].max()} choices", text, text.shape[1] - 2)
    print()
    if len(frame) > most:
        say(f"For the other {len(frame) - most:,}: --table unbeaten --all, or --format csv.")
    if results._frame("summary")["round_limited"].any():
        say("Some duels reach max_rounds and count as draws: raising it may change this list.")
