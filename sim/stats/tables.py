"""What builds each table, from cells, their columns' names and a runner."""

from __future__ import annotations

from sim.stats import actions, armor, differences, distributions, groups, summary

BUILDERS = {
    "summary": summary.table,
    "armor": armor.table,
    "differences": differences.table,
    "survival": distributions.survival,
    "damage": distributions.damage,
    "members": groups.members,
    "actions": actions.table,
    "encounters": groups.encounters,
}
