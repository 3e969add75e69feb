"""A duel of any system, with house rules called on its hits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sim.engine.branches import blame
from sim.engine.game import HEALTH, B, Effect, Ending, Game, Gauge, Gauges, Outcome, Step, hit
from sim.engine.roll import Roll
from sim.systems.base import Fighter
from sim.systems.house import Blow, Changes, HouseRule
from sim.systems.keys import Keys


class Kits:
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
    kits: Kits = field(compare=False)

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
        idle = Kits(build, fighters, kits.rules, kits.matchup, plain)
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
