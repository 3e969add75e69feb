"""A scenario's fights with each side's tactics refitted to each, and the verdicts that moves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Unpack

import numpy as np

from sim.balance.choices import Priorities, choices
from sim.balance.solver import FEWEST_DUELS, How, Solver
from sim.balance.sums import Meter, less, mean, score
from sim.balance.tactics import fitted
from sim.results.about import about
from sim.results.results import Results
from sim.scenario.cells import Cell
from sim.scenario.scenario import Source
from sim.stats import noise
from sim.stats.display import counted, label

_TURNS = (0, 1, 0, 1)  # each side answers the other twice at most: answers may go in a circle
_NAMED = 5


def best_play(scenario: Source, **how: Unpack[How]) -> Results:
    """As `sim.run`, but in every cell each side first finds its best tactics against the other's.

    A row's notes give the tactics that changed, and the answer says where that changes the verdict.
    """
    solver = Solver(scenario, how)
    study, written = solver.study, solver.plan.cells
    study.plan.cells = refitted(solver)
    study.tallies()
    return Results(study, about(study) | {"best_play": list(_said(solver, written))}, {})


def refitted(solver: Solver) -> list[Cell]:
    written = solver.plan.cells
    open_to = [[choices(cell, side) for side in range(2)] for cell in written]
    cells, places = list(written), list(range(len(written)))
    for turn, side in enumerate(_TURNS):
        plans = [(cells[place], open_to[place][side]) for place in places]
        moved = []
        for place, climbs in zip(places, fitted(solver, plans, FEWEST_DUELS), strict=True):
            if any(climb.best != climb.was for climb in climbs):
                cells[place] = climbs[-1].at(climbs[-1].best)
                moved.append(place)
        places = moved if turn else places
    for place, (cell, sides) in enumerate(zip(cells, open_to, strict=True)):
        notes = [
            f"at best play {choice.fighter}'s priorities are {', '.join(now)}"
            if isinstance(choice, Priorities)
            else f"at best play {'AB'[choice.side]}'s targeting is {now[0]}"
            for choice in (*sides[0], *sides[1])
            if (now := choice.of(cell)) != choice.of(written[place])
        ]
        cells[place] = cell._replace(notes=(*cell.notes, *notes))
    return cells


def _said(solver: Solver, written: Sequence[Cell]) -> Iterator[str]:
    """A verdict is whom a variant helps; or with only one variant, who is the likelier to win."""
    best = solver.plan.cells
    moved = sum(one.game != other.game for one, other in zip(written, best, strict=True))
    if not moved:
        yield "Best play: no side found better tactics than those written."
        return
    first = {c.spot: place for place, c in enumerate(best) if c.labels[0] == best[0].labels[0]}
    alone = len(first) == len(best)
    subjects: dict[str, list[int]] = {}
    for place, cell in enumerate(best):
        if alone or (place >= len(first) and cell.spot in first):
            variant, a, b, *more = map(label, cell.labels)
            subjects.setdefault(f"{variant} on the whole", []).append(place)
            subjects[", ".join([variant, f"{a} against {b}", *more])] = [place]
    subjects = {name: list(own) for own, name in {tuple(v): k for k, v in subjects.items()}.items()}
    leads = [
        [
            less(
                mean([cells[p] for p in own]),
                {} if alone else mean([cells[first[cells[p].spot]] for p in own]),
            )
            for own in subjects.values()
        ]
        for cells in (written, best)
    ]
    meter = Meter(solver.study.runner, score(0))
    before, after, shift = map(meter, (*leads, list(map(less, *leads))))
    was, now, shifted = (
        noise.sign(found.value - even, found.high - found.value, len(subjects))
        for found, even in ((before, alone / 2), (after, alone / 2), (shift, 0))
    )
    changed = sorted(
        np.flatnonzero((was != now) & (shifted != 0)), key=lambda n: -abs(shift.value[n])
    )
    verdicts = counted(len(changed), "verdict") if changed else "no verdict"
    cells = counted(len(best), "cell")
    yield f"Best play changes the tactics in {moved:,} of {cells}, and {verdicts}."
    for n in changed[:_NAMED] or [np.abs(shift.value).argmax()][: bool(shifted.any())]:
        start = f"It {'changes' if changed else 'matters most'} for {list(subjects)[n]}"
        one, other = (found.value[n] * 100 for found in (before, after))
        if alone:
            yield f"{start}: A wins {other:.1f}% of fights, and as written {one:.1f}%."
        else:
            yield f"{start}: A's wins move by {other:+z.1f} points, and as written by {one:+z.1f}."
