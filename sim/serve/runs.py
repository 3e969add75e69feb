"""The jobs that run a scenario. Every word, figure and picture is the report's."""

from __future__ import annotations

import io
from base64 import b64encode
from dataclasses import replace
from functools import cached_property
from itertools import islice
from math import ceil, sqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from sim.balance.targets import verdicts
from sim.report import gallery, tables
from sim.report.answer import Answer, Plot, answer
from sim.report.figures import Figures
from sim.report.findings import findings
from sim.report.pictures import Picture, picture
from sim.report.render import templates
from sim.report.site import write_report
from sim.report.wording import method, setup_name
from sim.results import results as running
from sim.results.about import about
from sim.results.export import write_csv
from sim.runner.precision import Z
from sim.runner.study import Study
from sim.serve.asked import Job
from sim.serve.questions import evens

_MOST_ROWS = 200
_GLANCE, _WORTH_A_GLANCE = 400, 4000  # fights


class _Run:
    def __init__(self, job: Job) -> None:
        self.results = running.run(job.scenario())
        self.figures = Figures(self.results)
        self.answer = answer(self.results, self.figures)

    @cached_property
    def plots(self) -> list[Plot]:
        return list(gallery.chosen(self.figures, self.answer.plot).values())


_last: dict[tuple[str, str, str], _Run] = {}  # the last good run, by its name, text and rulebook


def _ran(job: Job, afresh: bool = False) -> _Run:
    key = job.name, job.text, job.book.text if job.book else ""
    if afresh or key not in _last:
        found = _Run(job)
        _last.clear()
        _last[key] = found
    return _last[key]


def glance(job: Job) -> dict[str, Any] | None:
    """A first answer from a few fights. None if the whole run would take little longer."""
    study = Study.of(job.scenario(), quiet=True)
    runner, groups = study.runner, any(cell.is_group_fight for cell in study.plan.cells)
    if not groups or runner.exact or (runner.duels < _WORTH_A_GLANCE and not runner.precision):
        return None
    study.runner = replace(runner, duels=_GLANCE, precision=None)
    figures = Figures(running.Results(study, about(study), {}))
    margin = ceil(100 * Z * 0.5 / sqrt(_GLANCE))
    how = f"A first look, from {_GLANCE} fights: shares are good to ±{margin} points."
    return _shown(figures, answer(figures.results, figures, armor=False)) | {"method": how}


def run(job: Job) -> dict[str, Any]:
    ran = _ran(job, afresh=True)  # a file that the scenario names may have changed
    return _shown(ran.figures, ran.answer) | {"evens": evens(ran.results)}


def _shown(figures: Figures, found: Answer) -> dict[str, Any]:
    facts = figures.facts
    each = max(_MOST_ROWS // len(facts["variants"]), 1)
    first = figures.results.summary.groupby("variant", sort=False).head(each)
    macros: Any = templates().get_template("scorecard.html").module
    told = ("title", "assumptions", "remarks", "simplifications", "credit", "group_fights")
    return {
        "sentences": " ".join(found.sentences),
        "scorecard": str(macros.scorecard(found.scorecard)),
        "method": method(figures),
        "fights": [
            [place, f"{row['variant']}: {setup_name(figures, row)}"]
            for place, row in first.to_dict("index").items()
        ],
        **{key: facts[key] for key in told},
    }


def plot(job: Job) -> Picture | None:
    """The answer's plot is at place 0. None is past the last."""
    ran = _ran(job)
    plots = ran.plots if job.place else [ran.answer.plot]
    if job.place >= len(plots):
        return None
    return picture(ran.figures.results, plots[job.place])


def table(job: Job) -> dict[str, Any] | None:
    ran = _ran(job)
    every = tables.tables(ran.figures, verdicts(ran.results))
    if not (found := next(islice(every, job.place, None), None)):
        return None
    rows = found.first(_MOST_ROWS)
    return found._asdict() | {"rows": rows, "words": None}


def standouts(job: Job) -> list[str]:
    ran = _ran(job)
    return findings(ran.figures, ran.answer.sentences)[0]


def fight(job: Job) -> str:
    results = _ran(job).results
    return results.narrate(job.place % len(results.summary), job.seed or None)


def csv(job: Job) -> str:
    with TemporaryDirectory(dir=job.scratch) as folder:
        write_csv(_ran(job).results.summary, file := Path(folder, "summary.csv"))
        return b64encode(file.read_bytes()).decode()


def report(job: Job) -> str:
    packed = io.BytesIO()
    with TemporaryDirectory(dir=job.scratch) as out, ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        write_report(_ran(job).results, out)
        for file in sorted(Path(out).rglob("*")):
            archive.write(file, file.relative_to(out))
    return b64encode(packed.getvalue()).decode()
