"""How hard a fight is for side A, in words: by what it costs them, and by the book's budget."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any

from sim.scenario.cells import Cell
from sim.scenario.party import Budget, party_of
from sim.stats.display import figure

# The share of its hit points that a fight costs the party, from and to.
DIFFICULTIES = {
    "trivial": (0.0, 0.10),
    "low": (0.10, 0.25),
    "moderate": (0.25, 0.40),
    "high": (0.40, 0.65),
    "deadly": (0.65, 1.0),
}


def difficulty(cost: float) -> str:
    return next((word for word, (least, _) in reversed(DIFFICULTIES.items()) if cost >= least), "")


def columns(cells: Sequence[Cell], costs: Sequence[float]) -> dict[str, list[Any]]:
    """For the summary. `xp` and `xp_budget` are there only if the book has a budget."""
    found: dict[str, list[Any]] = {"difficulty": list(map(difficulty, costs))}
    if (party := party_of(cells[0].system)) and party.budget:
        xp, words = zip(*(_spent(party.budget, cell) for cell in cells), strict=True)
        found |= {"xp": list(xp), "xp_budget": list(words)}
    return found


def _spent(budget: Budget, cell: Cell) -> tuple[float, str]:
    """The experience points of the dearest wave, and the least budget that covers them."""
    party, foes, worth = cell.side(0), cell.side(1), dict(budget.xp)
    levels = [getattr(party.fighters[kind], "level", None) for kind in party.kinds()]
    ratings = {kind: getattr(one, "challenge", None) for kind, one in foes.fighters.items()}
    each = {kind: worth[rating] for kind, rating in ratings.items() if rating in worth}
    allowed = {"low": budget.low, "moderate": budget.moderate, "high": budget.high}
    known = range(1, min(map(len, allowed.values())) + 1)
    if len(each) < len(ratings) or not all(level in known for level in levels):
        return float("nan"), ""
    xp = max(sum(each[kind] * count for kind, count in wave.members) for wave in foes.waves)
    for word, by_level in allowed.items():
        if xp <= sum(by_level[int(level or 0) - 1] for level in levels):
            return xp, f"{word} by {budget.source}"
    return xp, f"over high by {budget.source}"


def in_words(row: Mapping[Any, Any], is_day: bool = False) -> list[str]:
    """Sentences on a row of the summary; none if it has no cost."""
    if isnan(row.get("cost_a", float("nan"))):
        return []
    word = " to ".join(dict.fromkeys(difficulty(row[f"cost_a_{end}"]) for end in ("low", "high")))
    cost = figure(row, "cost_a")
    lost = f"{cost} of its hit points"
    if row["cost_a"] >= 1:
        lost = "all its hit points or more, counting those that it heals"
    said = [f"Difficulty: {word}, as the {'day' if is_day else 'fight'} costs the party {lost}."]
    if not isnan(row.get("xp", float("nan"))) and "xp_budget" in row:
        whose = "its largest encounter's" if is_day else "its"
        said.append(f"At {row['xp']:,.0f} XP {whose} budget is {row['xp_budget']}.")
    return said
