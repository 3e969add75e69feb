"""House rules: a user's function that has the last word on every hit, in any system."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pydantic import create_model

from sim.engine.branches import blame
from sim.engine.game import HEALTH, B, Effect, Ending, Game, Gauge, Gauges, Outcome, Step, hit
from sim.engine.guard import guarded
from sim.engine.identity import identity
from sim.engine.roll import Roll
from sim.errors import suggest
from sim.systems.base import Fighter, Impossible, System
from sim.systems.keys import Keys, key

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
        numbers = identity((made, a, b, rules, matchup))
        return HouseRuled(active, numbers, _Kits(system.game, (a, b), rules, matchup, made))

    return replace(system, rules=create_model("Rules", __base__=system.rules, **keys), game=game)


def _hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


class _Kits:
    """The duel as it is after each set of changes to the fighters."""

    def __init__(
        self,
        build: Callable[..., Game],
        fighters: tuple[Fighter, Fighter],
        rules: Keys,
        matchup: Keys,
        game: Game,
    ) -> None:
        self.build, self.rules, self.matchup = build, rules, matchup
        self.made: dict[Changes, tuple[Game, tuple[Fighter, ...]]] = {(): (game, fighters)}

    def after(self, changes: Changes) -> tuple[Game, tuple[Fighter, ...]]:
        if changes not in self.made:
            first, unchanged = self.made[()]
            fighters = tuple(
                fighter.model_copy(
                    update={name: value for who, name, value in changes if who == side}
                )
                for side, fighter in enumerate(unchanged)
            )
            game = self.build(*fighters, self.rules, self.matchup)
            if not set(game.gauges()) <= set(first.gauges()):
                raise ValueError("a blow cannot change a fighter's full health, or add a gauge")
            self.made[changes] = game, fighters
        return self.made[changes]


class _Mode(NamedTuple):
    inner: Any
    changes: Changes = ()
    marks: tuple[frozenset[str], frozenset[str]] = (frozenset(), frozenset())


@dataclass(frozen=True)
class HouseRuled(Game):
    active: tuple[tuple[HouseRule, Any], ...]
    numbers: str
    kits: _Kits = field(compare=False)

    @property
    def plain(self) -> Game:
        return self.kits.after(())[0]

    @property
    def scale(self) -> int:  # type: ignore[override]
        return self.plain.scale

    @property
    def has_death(self) -> bool:  # type: ignore[override]
        return self.plain.has_death

    def gauges(self) -> Sequence[Gauge]:
        return self.plain.gauges()

    def start(self, roll: Roll) -> _Mode:
        return _Mode(self.plain.start(roll))

    def over(self, mode: _Mode, gauges: Gauges) -> Ending | None:
        return self.kits.after(mode.changes)[0].over(mode.inner, gauges)

    def passive(self, side: int) -> Game | None:
        kits, plain = self.kits, self.plain.passive(side)
        if plain is None:
            return None

        def build(*cell: Any) -> Any:
            return kits.build(*cell).passive(side)

        fighters: Any = kits.after(())[1]
        idle = _Kits(build, fighters, kits.rules, kits.matchup, plain)
        return HouseRuled(self.active, f"{self.numbers}{side}", idle)

    def typical_turn(self, side: int) -> _Mode | None:
        inner = self.plain.typical_turn(side)
        return None if inner is None else _Mode(inner)

    def step(self, roll: Roll, mode: _Mode, gauges: Gauges) -> Step:
        game, fighters = self.kits.after(mode.changes)
        inner, effect, ends_round = game.step(roll, mode.inner, gauges)
        effect = roll._reveal(effect)
        changes, marks = mode.changes, list(mode.marks)
        if (HEALTH[B], fighters[B].health() * game.scale) in effect.resets:
            # A fresh opponent has none of the last one's marks or losses.
            changes, marks[B] = tuple(change for change in changes if change[0] != B), frozenset()
        if effect.outcome is not None and effect.outcome >= Outcome.STOPPED:
            by, scale = effect.by, game.scale
            damage = effect.damage if scale == 1 else effect.damage / scale
            critical = effect.outcome == Outcome.CRITICAL
            blow = Blow(
                damage, critical, fighters[by], fighters[1 - by], marks[1 - by], by, changes
            )
            for house, value in self.active:
                blow = blow if blow._cancelled else house.rule(roll, blow, value)
                if not isinstance(blow, Blow):
                    raise blame(house.rule, "must return the blow, changed or not.")
                if abs(blow.damage * scale - round(blow.damage * scale)) > 1e-6:
                    raise blame(house.rule, f"deals {blow.damage:g} damage. Round it, as with //.")
            changes, marks[1 - by] = blow._changes, blow.marks
            if blow._cancelled:
                effect = Effect(by, Outcome.DEFLECTED)
            elif blow.damage != damage:
                roll.say("  house rule: {:g} damage becomes {:g}", damage, max(blow.damage, 0))
                effect = hit(by, round(blow.damage * scale), critical)._replace(
                    changes=effect.changes, resets=effect.resets if blow.damage > damage else ()
                )
        return Step(_Mode(inner, changes, (marks[0], marks[1])), effect, ends_round)
