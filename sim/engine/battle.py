"""A rulebook's fight as a game. Only a duel has modes and gauges; any can be played in arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from sim.engine.duel.tabled import Mode, Tabled
from sim.engine.fight import Combatant, Fight
from sim.engine.game import Ending, Game, Gauge, Gauges, Judge, Step
from sim.engine.roll import Roll
from sim.errors import UnwieldyError

NOT_EXACT = (
    "a group fight, which `count`, `bouts` and waves make too, has too many states to solve "
    "exactly. Leave out --exact, and use --precision or more --duels for closer numbers."
)


@dataclass(frozen=True)
class Battle(Game):
    fight: Fight
    by_member: bool = False  # it is played member by member, as a group must be
    # Makes the fight again, with `passive`, `told` or `like`. Workers have no use for it.
    remake: Callable[..., Fight] | None = field(default=None, compare=False)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Battle, (self.fight, self.by_member)

    @cached_property
    def _hash(self) -> int:
        return hash((self.fight, self.by_member))

    @property
    def scale(self) -> int:  # type: ignore[override]
        return self.fight.scale

    @property
    def has_death(self) -> bool:  # type: ignore[override]
        return self.fight.has_death

    @property
    def reserve(self) -> tuple[int, int]:  # type: ignore[override]
        return self.fight.reserve()

    @cached_property
    def _tabled(self) -> Tabled:
        return Tabled(self.fight)

    def gauges(self) -> Sequence[Gauge]:
        return self._tabled.gauges

    def start(self, roll: Roll) -> Mode:
        return self._tabled.start(roll)

    def over(self, mode: Mode, gauges: Gauges) -> Ending | None:
        return self._tabled.over(mode, gauges)

    def step(self, roll: Roll, mode: Mode, gauges: Gauges) -> Step:
        return self._tabled.step(roll, mode, gauges)[0]

    def typical_turn(self, side: int) -> Mode:
        return self._tabled.typical_turn(side)

    def _judged_step(
        self, roll: Roll, mode: Mode, gauges: Gauges, judge_of: Callable[[int], Judge]
    ) -> tuple[Step, Any]:
        return self._tabled.step(roll, mode, gauges, judge_of)

    def _too_large(self, why: str) -> Exception:
        fix = (
            "Leave out --exact, or let the rules tell fewer values of hit points and state apart: "
            "hp <= 10 is quick, and hp % 7 is not."
        )
        return UnwieldyError(f"a fight {why} {fix}")

    def passive(self, side: int) -> Battle:
        return self._remade(passive=side)

    def _in_full(self) -> Battle:
        return self if self.by_member else replace(self, by_member=True)

    def _has_blocks(self) -> bool:
        kinds = self.fight.kinds
        acts = any(action.name != "attack" for kind in kinds for action in kind.actions)
        harms = (wound.block for kind in kinds for rule in kind.rules() for wound in rule.wounds)
        return acts or bool(self.fight.conditions) or any(harms)

    def _attacking(self, plainly: bool = False) -> Battle:
        kinds = tuple([_attacking(own, plainly) for own in self.fight.kinds])
        return self if kinds == self.fight.kinds else Battle(self.fight._replace(kinds=kinds))

    def _told(self) -> Battle:
        return self._remade(told=True)

    def _for_house_rules(self, like: Game | None) -> Battle:
        return self._remade(ruled=True, like=like.fight if isinstance(like, Battle) else None)

    def _remade(self, **how: Any) -> Battle:
        remake = self.remake
        assert remake
        return replace(self, fight=remake(**how), remake=lambda **more: remake(**(how | more)))


def _attacking(own: Combatant, plainly: bool) -> Combatant:
    ends = [*(action.first for action in own.actions[1:]), len(own.swings)]
    kept = (
        action
        for action, end in zip(own.actions, ends, strict=False)
        if action.after
        or end > action.first
        or (not plainly and (action.effect.wounds or not (action.begin and action.takes)))
    )
    return own._replace(actions=tuple(kept))
