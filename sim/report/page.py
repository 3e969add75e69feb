"""One scenario's report: the page, and the files beside it."""

from __future__ import annotations

import tomllib
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from sim.balance.targets import verdicts
from sim.input import toml
from sim.input.spelling import tidy_key
from sim.plots._cells import Cells
from sim.report import gallery, tables
from sim.report.findings import findings
from sim.report.phrases import cell_name, quoted
from sim.report.render import render
from sim.results.about import versions
from sim.results.export import write_csv
from sim.results.results import Results
from sim.results.storage import write_tables
from sim.stats.display import counted
from sim.systems.base import STAND_IN

_FILE_KEYS = ("roster", "weapon_table", "armor_table", "plugins")
_MOST_LINES = 160  # of the narrated duel


def write_page(results: Results, folder: Path) -> dict[str, str]:
    """Fill an empty folder, and return the report's line in the index."""
    facts, judged = results._about, verdicts(results)
    write_tables(results, folder)
    for name, frame in (("unbeaten", results.unbeaten), ("targets", judged)):
        if len(frame):
            write_csv(frame, folder / f"{name}.csv")
    scenario, needs = _portable(results._scenario_text())
    (folder / "scenario.toml").write_bytes(scenario.encode())
    found = findings(results, judged)
    cells = Cells(results, "summary", None)
    size = f"{counted(len(facts['variants']), 'variant')}, {counted(len(cells.frame), 'cell')}"
    line = f"{facts['system']} rules; {size}; {results.method}"
    in_python = bool(results._study and results._study.scenario._objects)
    page = render(
        "report.html",
        title=results.title,
        facts=facts,
        line=line,
        stand_ins=any(STAND_IN in remark for remark in facts["remarks"]),
        uneven=cells.uneven(),
        findings=found,
        pictures=gallery.draw(results, folder),
        tables=list(tables.tables(results, judged)),
        first_rows=tables.FIRST_ROWS,
        files=sorted(file.name for file in folder.glob("*.csv")),
        duel=_duel(results),
        scenario=scenario,
        needs=[name for names in needs.values() for name in names],
        in_python=in_python,
        command="sim report scenario.toml"
        + " --exact" * facts["exact"]
        + " --allow-plugins" * ("plugins" in needs),
        versions=facts.get("versions") or versions(),
    )
    (folder / "index.html").write_bytes(page)
    return {"title": results.title, "facts": line, "lead": found[0].text}


def _portable(text: str) -> tuple[str, dict[str, list[str]]]:
    """The scenario with no path of the author's machine, and the files that it needs."""
    data, needs, changed = tomllib.loads(text), {}, False
    for key, value in data.items():
        if tidy_key(key) in _FILE_KEYS and value:
            paths = [value] if isinstance(value, str) else value
            names = [PureWindowsPath(path).name if _is_absolute(path) else path for path in paths]
            needs[tidy_key(key)] = names
            if names != paths:
                data[key], changed = names, True
    return toml.write(data) if changed else text, needs


def _is_absolute(path: str) -> bool:
    return PurePosixPath(path).is_absolute() or bool(PureWindowsPath(path).anchor)


def _duel(results: Results) -> dict[str, Any] | None:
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
        "cell": f"{cell_name(cells, row)}, under {quoted(row['variant'])}",
        "text": "\n".join(lines),
    }
