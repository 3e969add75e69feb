"""The weapons and armor that a variant makes dominant or pointless."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import isnan, nan
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from sim.balance.solver import How, Solver, method
from sim.balance.sums import Meter, Sum, less, mean, score
from sim.balance.swept_gear import SweptGear, common, swept_gear
from sim.scenario.cells import Cell
from sim.scenario.scenario import Source
from sim.stats import noise
from sim.stats.intervals import around
from sim.stats.noise import CLOSE, ROUNDING

DOMINANT, POINTLESS, FAIR = "dominant", "pointless", "fair"
_NOT_CLASSES = ("", "weapons", "armor", "shields", "bludgeoning", "piercing", "slashing")


def outliers(scenario: Source, margin: float = 0.05, **how: Unpack[How]) -> pd.DataFrame:
    """A verdict for each swept piece of gear under each variant, within its class and price.

    A piece's standing is its holder's share of wins, with a draw as half of one, over the rest of
    the scenario. It is "pointless" if a piece that costs no more stands over `margin` higher, and
    "dominant" if it stands that far above the rest of its class without being the dearest. The
    other keywords are those of `sim.run`.
    """
    return standings(Solver(scenario, how), margin)


def standings(solver: Solver, margin: float) -> pd.DataFrame:
    plan = solver.plan
    if not 0 <= margin < 1:
        raise solver.error("margin", f"{margin} is not a share of wins. Write it like 0.05.")
    names = list(dict.fromkeys(cell.labels[0] for cell in plan.cells))
    parts = []
    for gear in swept_gear(plan):
        by_variant = [gear.fields(c for c in plan.cells if c.labels[0] == name) for name in names]
        fields = common(gear, by_variant)
        if len(fields[0]) < 2:
            continue
        meter = Meter(solver.runner(plan.cells), score(gear.side))
        baseline = [mean(cells) for cells in fields[0].values()]
        frames = [_ranked(gear, own, baseline, meter, margin) for own in fields]
        for name, frame in zip(names, frames, strict=True):
            frame.insert(0, "variant", name)
            frame.insert(list(frame).index("rival"), "baseline_verdict", frames[0]["verdict"])
        parts += frames
    if not parts:
        fix = 'there is no gear to compare. Add "a.weapon" = "all" or "b.armor" = "all".'
        raise solver.error("sweep", fix)
    return pd.concat(parts, ignore_index=True)


def _ranked(
    gear: SweptGear,
    fields: Mapping[str, list[Cell]],
    baseline: Sequence[Sum],
    meter: Meter,
    margin: float,
) -> pd.DataFrame:
    pieces, sums = list(fields), [mean(cells) for cells in fields.values()]
    facts = [_class_and_price(gear, cells) for cells in fields.values()]
    standing = meter(sums)
    # Pieces that make the very same duels, such as a club and a shortspear, are not rivals.
    pairs = [
        (one, other)
        for one in range(len(pieces))
        for other in range(len(pieces))
        if facts[one][0] == facts[other][0] and sums[one] != sums[other]
    ]
    leads = meter([less(sums[one], sums[other]) for one, other in pairs])
    rivals: list[list[_Rival]] = [[] for _ in pieces]
    for (one, other), lead, high in zip(pairs, leads.value, leads.high, strict=True):
        extra = facts[other][1] - facts[one][1]
        if isnan(facts[one][1]) == isnan(facts[other][1]):
            rivals[one].append(
                _Rival(pieces[other], 0 if isnan(extra) else extra, lead, high - lead)
            )
    verdicts = [_verdict(own, margin) for own in rivals]
    decisive = [(rival.lead, rival.margin) if rival else (nan, nan) for _, rival in verdicts]
    columns: dict[str, Any] = {
        "key": gear.key,
        "item": pieces,
        "class": [kind for kind, _ in facts],
        "price_gp": [price for _, price in facts],
        **standing.columns("standing"),
        **meter(list(map(less, sums, baseline))).columns("change"),
        "verdict": [verdict for verdict, _ in verdicts],
        "rival": [rival.name if rival else "" for _, rival in verdicts],
        **around(*np.array(decisive, float).T).columns("lead"),
        "round_limited": meter.round_limited(sums),
        "method": method(meter.runner),
    }
    return pd.DataFrame(columns)


class _Rival(NamedTuple):
    name: str
    extra_cost: float
    lead: float  # of the piece over this rival
    margin: float


def _verdict(rivals: Sequence[_Rival], margin: float) -> tuple[str, _Rival | None]:
    """A verdict stands only if it is the same at both ends of the noise."""
    cheaper = [rival for rival in rivals if rival.extra_cost <= 0]
    # The dearest piece of a class pays for being the best.
    matched_in_price = any(rival.extra_cost >= 0 for rival in rivals)

    def at(end: int) -> str:
        def lead(rival: _Rival) -> float:
            return rival.lead + end * noise.doubt(rival.margin)

        if any(lead(rival) < -margin - ROUNDING for rival in cheaper):
            return POINTLESS
        ahead = all(lead(rival) > margin + ROUNDING for rival in rivals)
        return DOMINANT if ahead and matched_in_price else FAIR

    low, high = at(-1), at(1)
    if low == high == FAIR:
        return FAIR, None
    nearest = min(cheaper if low == POINTLESS else rivals, key=lambda rival: rival.lead)
    return low if low == high else CLOSE, nearest


def _class_and_price(gear: SweptGear, cells: Sequence[Cell]) -> tuple[str, float]:
    """Of a piece, or of a stack of layers. A shield may be put away in some of its cells."""
    holders = [one for cell in cells for one in gear.holders(cell).values()]
    held = next(filter(None, (getattr(one, gear.slot) for one in holders)), ())
    layers = list(held) if isinstance(held, list | tuple) else [held]
    words = (word for layer in layers for word in layer.groups() if word not in _NOT_CLASSES)
    kind = " ".join(dict.fromkeys(words))
    if gear.slot == "armor" and layers:
        kind = holders[0].armor_facts().get("armor_type", kind)
    prices = [getattr(layer, "full_price", getattr(layer, "price", None)) for layer in layers]
    known = [price for price in prices if price is not None]
    return kind or gear.shelf, float(sum(known)) if known and known == prices else nan
