"""A folder of reports: running each scenario, putting its files in place, and the index."""

from __future__ import annotations

import os
import shutil
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sim.errors import Problem, SimError, SimWarning
from sim.folders import replacing
from sim.report import out_folder
from sim.report.sources import Entry, gather
from sim.results.results import Results, run
from sim.runner.pool import in_workers, one_worker
from sim.runner.workers import workers_for
from sim.scenario.scenario import Scenario, Source

Outcome = tuple[list[Problem], list[str]]  # what stopped a report, and its warnings


def write_report(
    scenarios: Source | Results | Iterable[Source | Results],
    out: str | os.PathLike[str] = "out",
    *,
    exact: bool = False,
    jobs: int | None = None,
    duels: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    cluster: str | None = None,
    allow_plugins: bool = False,
    best_play: bool = False,
) -> Path:
    """Write a report for each scenario, folder of scenarios or `Results`, and an index.

    Returns the report's page, or the index if there are several. The keywords are those of
    `sim.run`, and `best_play` runs each as `sim.best_play` does. A bad scenario raises SimError
    after the others have been written.
    """
    how = {"exact": exact, "duels": duels, "precision": precision, "seed": seed}
    how["best_play"] = best_play
    one = isinstance(scenarios, str | os.PathLike | Mapping | Scenario | Results)
    sources: list[Any] = (
        list(scenarios) if isinstance(scenarios, Iterable) and not one else [scenarios]
    )
    given = [name for name, value in how.items() if value is not None and value is not False]
    if given and any(isinstance(source, Results) for source in sources):
        fix = (
            "cannot change results that are already run. Give it to sim.run, or pass the scenario."
        )
        raise SimError(Problem(fix, given[0]))
    workers = {"jobs": jobs, "cluster": cluster, "allow_plugins": allow_plugins}
    *pages, index = publish(sources, Path(out), {**how, **workers})
    return pages[0] if len(pages) == 1 else index


def publish(sources: Sequence[Source | Results], out: Path, how: dict[str, Any]) -> Iterator[Path]:
    """Yield each page once it is in place, and then the index; raise at the end if any failed."""
    out_folder.check(out)
    entries, problems = gather(sources, how["allow_plugins"])
    written: set[str] = set()
    try:
        # Workers write here, so that one that is stopped leaves nothing in the user's folder.
        with TemporaryDirectory(prefix="sim-", ignore_cleanup_errors=True) as scratch:
            drafts = [Path(scratch, str(place)) for place in range(len(entries))]
            outcomes = _draft_all(entries, drafts, how)
            for entry, draft, (faults, cautions) in zip(entries, drafts, outcomes, strict=True):
                for caution in cautions:
                    warnings.warn(caution, SimWarning, stacklevel=3)
                problems += faults
                if faults:
                    continue
                folder = out_folder.place(entry, out, written, entries)
                try:
                    with replacing(folder) as fresh:
                        shutil.copytree(draft, fresh, dirs_exist_ok=True)
                except SimError as fault:
                    problems += fault.problems
                    continue
                written.add(folder.name.casefold())
                yield folder / "index.html"
    finally:
        # Even after Ctrl-C, the index must list the reports that were finished.
        try:
            index = out_folder.write_index(out) if written else None
        except SimError as fault:
            index = None
            problems += fault.problems
    if index:
        yield index
    if problems:
        raise SimError(*dict.fromkeys(problems))


def _draft_all(
    entries: Sequence[Entry], drafts: Sequence[Path], how: dict[str, Any]
) -> Iterator[Outcome]:
    """Several scenarios get a core each. One alone leaves its plots to a second core."""
    workers = workers_for(how["jobs"])
    in_hand = any(isinstance(entry.source, Results) for entry in entries)
    if len(entries) < 2 or not 1 < workers <= 1024 or how["cluster"] or in_hand:
        for entry, draft in zip(entries, drafts, strict=True):
            yield _draft(entry, draft, how, spare_core=workers > 1 and not in_hand)
        return
    import joblib

    calls = (
        joblib.delayed(_draft)(entry, draft, how | {"jobs": 1}, spare_core=False)
        for entry, draft in zip(entries, drafts, strict=True)
    )
    yield from in_workers(calls, min(workers, len(entries)), pre_dispatch="all")


def _draft(entry: Entry, folder: Path, how: dict[str, Any], spare_core: bool) -> Outcome:
    from sim.balance.best_play import best_play
    from sim.report.gallery import Painter
    from sim.report.page import write_page

    how = dict(how)
    play: Any = best_play if how.pop("best_play", False) else run
    problems = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SimWarning)
        try:
            with one_worker() if spare_core else nullcontext() as worker:
                source, painter = entry.source, Painter(worker)
                results = source if isinstance(source, Results) else play(source, **how)
                folder.mkdir()
                out_folder.write_card(folder, entry, write_page(results, folder, painter))
        except SimError as fault:
            problems = fault.problems
        except OSError as fault:
            fix = f"its report cannot be drafted ({fault.strerror}). Check the temporary folder."
            problems = [Problem(fix, file=entry.name)]
    return problems, list(dict.fromkeys(str(warning.message) for warning in caught))
