"""Rebuild the study: `python -m reports.study [PAGE...] [--jobs N]`."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import click
from joblib import Parallel, delayed

import sim
from reports.study import (
    d100,
    duels,
    fifth,
    foes,
    groups,
    headline,
    layered,
    main_page,
    ratings,
    rebalancing,
    shields_and_wear,
    surprises,
    systems,
)
from reports.study.running import AS_WRITTEN, LEVELS, REPORTS
from reports.study.words import page

SHORTER = {
    "ratings": ratings.write,
    "groups": groups.write,
    "5e": fifth.write,
    "d100": d100.write,
    "layered": layered.write,
    "systems": systems.write,
}
# The slowest come first, so that no worker is left with one at the end.
MAIN: dict[Any, Callable[[], Any]] = {
    "rebalanced": rebalancing.section,
    "surprises": surprises.sections,
    "foes": foes.sections,
    "shields": shields_and_wear.sections,
    **{level: partial(duels.measure, level) for level in reversed(LEVELS)},
}


def _quietly(task: Callable[[], Any]) -> Any:
    """The study gives a whole cast the same keys, which change nothing for some of them."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*no effect", sim.SimWarning)
        return task()


@click.command()
@click.argument("pages", nargs=-1, type=click.Choice(["d20", *SHORTER]))
@click.option("--jobs", default=-1, help="Workers; by default one for each core.")
def main(pages: tuple[str, ...], jobs: int) -> None:
    """Write these pages of reports/ and their figures, or all of them."""
    started, pages = time.monotonic(), pages or ("d20", *SHORTER)
    shorter = {name: write for name, write in SHORTER.items() if name in pages}
    tasks = (MAIN if "d20" in pages else {}) | shorter
    found = Parallel(jobs, batch_size=1)(delayed(_quietly)(task) for task in tasks.values())
    done = dict(zip(tasks, found, strict=True))
    texts = {name: done[name] for name in shorter}
    if "d20" in pages:
        every = duels.joined([done[level] for level in LEVELS])
        beyond = [*done["surprises"], *done["foes"], *done["shields"]]
        texts["README"] = main_page.write(every, beyond, done["rebalanced"])
        texts["headline"] = page(headline.finding(every.under(AS_WRITTEN)))
    for name, text in texts.items():
        (REPORTS / f"{name}.md").write_text(text, encoding="utf-8")
    click.echo(f"Wrote {len(texts)} pages in {REPORTS} in {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
