"""A warning for an action that a scenario lists, and that no fight ever takes."""

from __future__ import annotations

import warnings
from dataclasses import replace

from sim.engine.tally import USES
from sim.errors import SimWarning
from sim.rulebook.book import block_key
from sim.runner.study import Study

_MOST_CELLS = 24  # that are played again to look for one action


def warn_of_idle_actions(study: Study) -> None:
    plan, runner = study.plan, study.runner
    games = [game for cell in plan.cells if (game := cell.game._in_full())] if plan.listed else []
    again = replace(
        runner, exact=False, precision=None, duels=min(runner.duels, 2000), jobs=1, cluster=None
    )
    for key, place in plan.listed.items() if games else ():
        named = {
            game: action.name
            for game in games
            for kind in game.fight.kinds
            for action in kind.actions
            if block_key(action.name) == key
        }
        for game, name in list(named.items())[:: len(named) // _MOST_CELLS + 1]:
            (one,) = (runner if game in runner.done else again).tallies([game])
            if one.detail and one.detail.deed(name)[..., USES].any():
                break
        else:
            why = "Put it before `attack`, and check its `when`, `takes` and costs."
            why = (
                why
                if named
                else "List it in a fighter's priorities, and check its `when` and costs."
            )
            said = (
                f'"{key.replace("_", " ")}" is never taken in the fights that were looked at. {why}'
            )
            warnings.warn(str(place._replace(message=said)), SimWarning, stacklevel=3)
