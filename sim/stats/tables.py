"""What builds each table, from cells, their columns' names and a runner."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd

from sim.stats import actions, armor, differences, distributions, groups, summary

BUILDERS: dict[str, Callable[..., pd.DataFrame]] = {
    "summary": summary.table,
    "armor": armor.table,
    "differences": differences.table,
    "survival": distributions.survival,
    "damage": distributions.damage,
    "members": groups.members,
    "actions": actions.table,
    "encounters": groups.encounters,
}
