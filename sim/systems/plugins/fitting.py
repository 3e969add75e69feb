"""Fitting a scenario's plug-ins to its system."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import create_model

from sim.engine.duel.guard import guarded
from sim.engine.game import Game
from sim.engine.identity import identity
from sim.errors import blame
from sim.systems.base import Fighter, Impossible, System
from sim.systems.keys.model import Keys, key
from sim.systems.plugins.house import HouseRule
from sim.systems.plugins.house_duel import HouseRuled
from sim.systems.plugins.house_judge import Rebuilt


def with_plugins(system: System, plugins: Sequence[Any]) -> System:
    """The system with a key for each house rule, and its user's code watched."""
    added = [plugin for plugin in plugins if isinstance(plugin, HouseRule)]
    for rule in added:
        if rule.name in system.rules.model_fields or [r.name for r in added].count(rule.name) > 1:
            raise blame(rule.rule, f'"{rule.name}" is already a variant key. Rename the function.')
    keys: dict[str, Any] = {
        r.name: (type(r.default), key(r.default, r.meaning, source="plug-in")) for r in added
    }

    def game(a: Fighter, b: Fighter, rules: Keys, matchup: Keys) -> Game:
        active = tuple(
            (r, getattr(rules, r.name)) for r in added if getattr(rules, r.name) != r.default
        )
        if added:
            own = {name: getattr(rules, name) for name in system.rules.model_fields}
            rules = system.rules.model_construct(**own)
        if system in plugins:
            with guarded(system.game, passing=Impossible):
                made = system.game(a, b, rules, matchup)
            if (
                not isinstance(made, Game)
                or type(made).__hash__ in (None, object.__hash__)
                or not _hashable(made)
            ):
                raise blame(
                    system.game,
                    "must return a Game that is a frozen dataclass of numbers and tuples.",
                )
        else:
            made = system.game(a, b, rules, matchup)
        if not active:
            return made
        made = made._for_house_rules(None)
        numbers = identity((made, a, b, rules, matchup))
        return HouseRuled(active, numbers, Rebuilt(system.game, (a, b), rules, matchup, made))

    return replace(system, rules=create_model("Rules", __base__=system.rules, **keys), game=game)


def _hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True
