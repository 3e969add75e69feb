"""What builds each table, from cells, their columns' names and a runner. Armor has `worn`."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd

from sim.stats import actions, differences, distributions, groups, summary

BUILDERS: dict[str, Callable[..., pd.DataFrame]] = {
    "summary": summary.table,
    "differences": differences.table,
    "survival": distributions.survival,
    "damage": distributions.damage,
    "members": groups.members,
    "actions": actions.table,
    "encounters": groups.encounters,
}
