"""One side of a group fight, ready to fight, and the game that any two sides make."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, cast

from sim import limits
from sim.engine import fight
from sim.engine.game import Game
from sim.scenario.groups import Group
from sim.systems.base import Fighter, Impossible, System
from sim.systems.book.common import own_blocks
from sim.systems.keys.model import Keys


@dataclass(frozen=True)
class Side:
    """It answers what the tables ask of a lone fighter, for all its members at once."""

    waves: tuple[Group, ...]
    fighters: dict[str, Fighter]  # each kind of member, by name

    @classmethod
    def of(cls, name: str, who: Fighter | Side) -> Side:
        """A lone fighter is a group of one."""
        return who if isinstance(who, Side) else cls((Group(name, ((name, 1),)),), {name: who})

    def kinds(self) -> list[str]:
        """Each member's kind, in marching order."""
        return [name for wave in self.waves for name, count in wave.members for _ in range(count)]

    def names(self) -> list[str]:
        """Each member's own name: "ogre", "orc 1", "orc 2", "rogue 3 #1"."""
        kinds, seen, names = self.kinds(), Counter[str](), []
        for kind in kinds:
            seen[kind] += 1
            clash = re.search(r"[0-9]$", kind) or f"{kind} {seen[kind]}" in self.fighters
            several = kinds.count(kind) > 1
            names.append(f"{kind} {'#' * bool(clash)}{seen[kind]}" if several else kind)
        return names

    def _with(self, fighters: Iterable[Fighter]) -> Side:
        return replace(self, fighters=dict(zip(self.fighters, fighters, strict=True)))

    def bare(self) -> Side | None:
        stripped = [(one.bare(), one) for one in self.fighters.values()]
        if all(bare is None for bare, _ in stripped):
            return None
        return self._with(one if bare is None else bare for bare, one in stripped)

    def armor_facts(self) -> dict[str, Any]:
        """What their armors have in common, and the price of them all."""
        own = {name: f.armor_facts() for name, f in self.fighters.items() if f.bare() is not None}
        worn = [own[kind] for kind in self.kinds() if kind in own]
        facts = {
            key: fact for key, fact in worn[0].items() if all(w.get(key) == fact for w in worn)
        }
        if "armor" in worn[0]:
            facts = {"armor": "mixed"} | facts
        if all(prices := [one.get("price_gp") for one in worn]):
            facts["price_gp"] = sum(filter(None, prices))
        return facts

    def health(self) -> int:
        """The frailest member's. `with_health` gives every member the same gain or loss."""
        return min(one.health() for one in self.fighters.values())

    def with_health(self, health: int) -> Side:
        more = health - self.health()
        return self._with(one.with_health(one.health() + more) for one in self.fighters.values())

    def boosts(self, points: int) -> dict[str, Side]:
        each = [(one.boosts(points), one) for one in self.fighters.values()]
        stats = dict.fromkeys(stat for more, _ in each for stat in more)
        return {stat: self._with(more.get(stat, one) for more, one in each) for stat in stats}

    def in_play(self, first: int) -> tuple[fight.Group, ...]:
        """Its kinds are numbered from `first`."""
        places = {name: place for place, name in enumerate(self.fighters, first)}
        return tuple(
            fight.Group(
                tuple(places[name] for name, count in wave.members for _ in range(count)),
                wave.front if wave.front and wave.front < wave.size else None,
                wave.targeting,
                wave.rests,
            )
            for wave in self.waves
        )


def in_numbers(system: System, name: str, b: Fighter | Side, matchup: Any) -> Fighter | Side:
    """B as a matchup's `count` and `bouts` make them: a group, and waves of it."""
    count, bouts = getattr(matchup, "count", 1), getattr(matchup, "bouts", 1)
    if not system._fights or count * bouts == 1:
        return b
    key = "count" if count > 1 else "bouts"
    if isinstance(b, Side):
        instead = 'b = "4 orc"' if count > 1 else 'waves = ["orc", "orc"]'
        raise Impossible(key, f"is for a lone B. With a group, write it like {instead}.")
    if system.game != system._fights.duel:
        fix = "makes a group fight, and Python plug-ins play only duels. Write the rule as a line."
        raise Impossible(key, fix)
    if count * bouts > limits.MEMBERS:
        raise Impossible(
            key, f"makes {count * bouts:,} foes, past the limit of {limits.MEMBERS}. Use fewer."
        )
    return Side(
        (Group(name if count == 1 else f"{count} {name}", ((name, count),)),) * bouts, {name: b}
    )


def game_of(
    system: System, a: Fighter | Side, b: Fighter | Side, rules: Keys, matchup: Any
) -> Game:
    """Raises Impossible."""
    if not isinstance(a, Side) and not isinstance(b, Side):
        return system.game(a, b, rules, matchup)
    one, other, fights = Side.of("a", a), Side.of("b", b), system._fights
    assert fights
    kinds: list[Any] = [*one.fighters.values(), *other.fighters.values()]
    return fights.battle(kinds, one.in_play(0) + other.in_play(len(one.fighters)), rules, matchup)


class _Unmade:
    """Stands for a group fight that is compiled only if a check of the scenario looks at it."""

    by_member = True

    def __init__(self, make: Callable[[], Game]) -> None:
        self._make = make

    @cached_property
    def _game(self) -> Game | None:
        with suppress(Impossible):  # whoever plays it will say why
            return self._make()
        return None

    def __eq__(self, other: object) -> bool:
        return self._game == other

    def _in_full(self) -> Game | None:
        return self._game


def unmade_game(system: System, a: Any, b: Any, rules: Keys, matchup: Any) -> Game:
    """For a tool that plays other fights than the cells' own. Fighters' own blocks are checked."""
    make = partial(game_of, system, a, b, rules, matchup)
    has_blocks = any(map(own_blocks, (*a.fighters.values(), *b.fighters.values())))
    return make() if has_blocks else cast(Game, _Unmade(make))
