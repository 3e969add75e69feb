"""House rules: a user's function that has the last word on every hit, in any system."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from sim.engine.roll import Roll
from sim.errors import suggest

Changes = tuple[tuple[int, str, Any], ...]  # side, key, value


@dataclass(frozen=True)
class Blow:
    """A hit, after armor and before the target loses any health. Its methods return a new blow."""

    damage: float
    critical: bool
    attacker: Any  # the fighters, with their keys as attributes
    target: Any
    marks: frozenset[str]  # left on the target by earlier blows of this duel
    _by: int
    _changes: Changes
    _cancelled: bool = False
    _hit_points: Callable[[int], float] | None = field(default=None, compare=False)

    @property
    def target_hp(self) -> float:
        """The target's hit points before this blow. A fighter's own `hp` is their maximum."""
        assert self._hit_points
        return self._hit_points(1 - self._by)

    @property
    def attacker_hp(self) -> float:
        """The attacker's hit points now."""
        assert self._hit_points
        return self._hit_points(self._by)

    def dealing(self, damage: float) -> Blow:
        """With this much damage instead."""
        return replace(self, damage=damage)

    def cancelled(self) -> Blow:
        """Turned aside: it does nothing, and counts as deflected."""
        return replace(self, damage=0, _cancelled=True)

    def marking(self, mark: str) -> Blow:
        """Leaving a mark on the target, for a rule that works once or builds up."""
        return replace(self, marks=self.marks | {mark})

    def changing_target(self, **keys: Any) -> Blow:
        """Changing the target for the rest of the duel, as in `shield=None`."""
        return self._changing(1 - self._by, keys)

    def changing_attacker(self, **keys: Any) -> Blow:
        """Changing the attacker for the rest of the duel."""
        return self._changing(self._by, keys)

    def _changing(self, side: int, keys: dict[str, Any]) -> Blow:
        known = type(self.target).model_fields
        for name in keys.keys() - known.keys():
            raise ValueError(f'a fighter has no "{name}". {suggest(name, known)}')
        for name, value in keys.items():
            if name in type(self.target).slots and not (value is None or isinstance(value, tuple)):
                raise ValueError(f"a blow can only take gear away. Write {name}=None.")
        kept = {(who, name): value for who, name, value in self._changes}
        kept |= {(side, name): value for name, value in keys.items()}
        return replace(self, _changes=tuple((*place, kept[place]) for place in sorted(kept)))


@dataclass(frozen=True)
class HouseRule:
    name: str
    default: Any
    meaning: str
    rule: Callable[[Roll, Blow, Any], Blow]


def house_rule(
    meaning: str, default: bool | int | float | str = False
) -> Callable[[Callable[[Roll, Blow, Any], Blow]], HouseRule]:
    """Make a function `rule(roll, blow, value)` a variant key of the same name.

    It is called on every hit in the variants that give the key a value other than its default,
    and returns the blow.
    """
    if not isinstance(meaning, str):
        raise TypeError('say what the rule does, as in @house_rule("a shield can be splintered")')
    return lambda rule: HouseRule(rule.__name__.casefold(), default, meaning, rule)
