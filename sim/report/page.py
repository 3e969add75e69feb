"""One scenario's report: the page, and the files beside it."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pandas as pd

from sim.balance.targets import verdicts
from sim.plots._cells import Cells
from sim.report import tables
from sim.report.answer import answer
from sim.report.chooser import chooser
from sim.report.figures import SMALL_RATIO, SMALL_SHARE, Figures
from sim.report.findings import findings
from sim.report.gallery import Painter
from sim.report.render import render
from sim.report.scorecard import Scorecard
from sim.report.source_files import copy_sources
from sim.report.tested import tested
from sim.report.wording import method, quoted, setup_name
from sim.results.about import versions
from sim.results.export import write_csv
from sim.results.results import Results
from sim.stats.display import counted

_MOST_LINES = 160  # of the narrated duel


def write_page(results: Results, folder: Path, painter: Painter) -> dict[str, str]:
    """Fill an empty folder, and return the report's line in the index."""
    judged, figures = verdicts(results), Figures(results)
    results, facts = figures.results, results._about
    answered = answer(results, figures)
    pictures = painter.begin(figures, answered.plot, folder)
    results._write_tables(folder, tables.shown(figures))
    for name, frame in (
        ("scorecard", _as_frame(answered.scorecard)),
        ("variants", results.table("summary", "variant")),
        ("unbeaten", results.unbeaten),
        ("targets", judged),
    ):
        if len(frame):
            write_csv(frame, folder / f"{name}.csv")
    files = sorted(file.name for file in folder.glob("*.csv"))
    sources = copy_sources(results, folder)
    line = f"{facts['system']} rules; {method(figures)}"
    page = render(
        "report.html",
        title=results.title,
        facts=facts,
        line=line,
        answer=answered,
        tested=tested(results),
        chooser=chooser(figures, answered.plot.arguments.get("stat", "")),
        findings=findings(figures, answered.sentences),
        small={"share": f"{SMALL_SHARE * 100:g}", "ratio": f"{SMALL_RATIO:.0%}"},
        tables=list(tables.tables(figures, judged)),
        first_rows=tables.FIRST_ROWS,
        files=files,
        duel=_duel(results, figures),
        sources=sources,
        in_python=bool(results._study and results._study.scenario._objects),
        command="sim report scenario.toml"
        + " --best-play" * ("best_play" in results._about)
        + " --exact" * facts["exact"]
        + " --allow-plugins" * bool(sources.copied or sources.missing),
        versions=facts.get("versions") or versions(),
        pictures=pictures(),
    )
    (folder / "index.html").write_bytes(page)
    return {"title": results.title, "facts": line, "lead": " ".join(answered.sentences)}


def _as_frame(card: Scorecard) -> pd.DataFrame:
    blank = [""] * len(card.headings[1:])  # for a row that only names a set-up
    rows = [[name, *map(str, scores or blank)] for name, scores in card.rows]
    return pd.DataFrame(rows, columns=card.headings)


def _duel(results: Results, figures: Figures) -> dict[str, Any] | None:
    """A cell of middling length under the last variant, which tends to have most rules in play."""
    if results._study is None:
        return None
    cells = Cells(results, "summary", {"variant": results._about["variants"][-1]})
    lengths = cells.frame["rounds_mean"].sort_values(kind="stable")
    place = int(lengths.index[(len(lengths) - 1) // 2])
    lines = results.narrate(place).splitlines()
    if len(lines) > _MOST_LINES:
        left_out = len(lines) - _MOST_LINES
        lines[_MOST_LINES - 20 : -20] = [f"[{counted(left_out, 'line')} left out]"]
    row = cells.frame.loc[place].to_dict()
    return {
        "cell": f"{setup_name(figures, row)}, under {quoted(row['variant'])}",
        "text": "\n".join(lines),
    }
