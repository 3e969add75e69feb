"""Expanding variants, matchups and a sweep into cells."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, product
from math import prod
from operator import itemgetter
from typing import Any, NamedTuple

from sim import limits, progress
from sim.engine.game import Game
from sim.input.toml import KeyPath, deepened
from sim.rulebook.sheet import Sheet
from sim.scenario.fighters import Fighters, Override
from sim.scenario.groups import Group, swept
from sim.scenario.matchups import Matchups, Waves
from sim.scenario.problems import Problems
from sim.scenario.sides import Side, game_of, in_numbers, unmade_game
from sim.scenario.sweep import Axis, label
from sim.scenario.variants import Variant
from sim.systems.base import Fighter, Impossible, System
from sim.systems.keys.model import Keys, Raw, fold, shown

Point = tuple[int, ...]  # a place along each axis


class Cell(NamedTuple):
    """One variant, one matchup and one point of the sweep."""

    labels: tuple[Any, ...]  # variant, a, b, then one for each further column
    spot: tuple[Any, ...]  # the same under every variant
    weight: float
    fighters: tuple[Fighter | Side, Fighter | Side]  # in a group fight, both are sides
    rules: Keys
    matchup: Keys
    game: Game
    notes: tuple[str, ...]
    system: System

    @property
    def is_group_fight(self) -> bool:
        return self.game.by_member

    def side(self, side: int) -> Side:
        return Side.of(self.labels[1 + side], self.fighters[side])

    def everyone(self) -> Iterator[tuple[str, Fighter]]:
        """Each kind of fighter on either side, and their name."""
        for name, who in zip(self.labels[1:3], self.fighters, strict=True):
            yield from who.fighters.items() if isinstance(who, Side) else [(name, who)]

    def sheets(self) -> Iterator[Sheet]:
        """Each kind of fighter as the rulebook reads them, if there is one."""
        if fights := self.system._fights:
            for _, fighter in self.everyone():
                yield fights.own_sheet(fighter, self.rules, self.matchup)

    def lacking(self) -> dict[str, tuple[str, ...]]:
        """Those who fight without something that decides fights, and what that is."""
        return {name: lacks for name, one in self.everyone() if (lacks := one.lacking())}

    def full(self, side: int) -> int:
        """A whole side's hit points."""
        if isinstance(who := self.fighters[side], Side):
            return sum(who.fighters[kind].health() for kind in who.kinds())
        return who.health()

    def with_fighter(self, side: int, fighter: Fighter | Side) -> Cell:
        a, b = (fighter, self.fighters[1]) if side == 0 else (self.fighters[0], fighter)
        game = game_of(self.system, a, b, self.rules, self.matchup)
        return self._replace(fighters=(a, b), game=game)

    def under(self, rules: Keys) -> Cell:
        return self._replace(rules=rules).with_fighter(0, self.fighters[0])


def lacks_of(cells: Sequence[Cell]) -> dict[int, dict[str, tuple[str, ...]]]:
    """Each cell's `lacking`, by its id, if it has any. A sweep has far fewer sides than cells."""
    sides = {id(who): who for cell in cells for who in cell.fighters}.values()
    if not any(one.lacking() for who in sides for one in Side.of("", who).fighters.values()):
        return {}
    return {id(cell): lacks for cell in cells if (lacks := cell.lacking())}


class _Ready(NamedTuple):
    fighter: Fighter | Side
    notes: tuple[str, ...]


class Expansion:
    def __init__(
        self,
        system: System,
        variants: list[Variant],
        matchups: list[Matchups],
        axes: list[Axis],
        problems: Problems,
        unmade: bool = False,
    ) -> None:
        self._game_of = unmade_game if unmade else game_of
        self.system, self.variants, self.matchups = system, variants, matchups
        self.axes, self.problems = axes, problems
        self._scopes = {
            scope: [place for place, axis in enumerate(axes) if axis.touches(scope)]
            for scope in ("a", "b", "rules", "matchup")
        }
        # Of a point, what is the same wherever a scope's keys are
        self._parts = {s: itemgetter(*own, slice(0)) for s, own in self._scopes.items()}
        self._made: dict[Any, Any] = {}
        self._skipped: Counter[tuple[KeyPath, str]] = Counter()
        count = len(variants) * sum(len(m.a) * len(m.b) for m in matchups)
        count *= prod(len(axis.points) for axis in axes)
        if count > limits.CELLS:
            fix = f"makes {count:,} cells, past the limit of {limits.CELLS:,}. Split the scenario."
            problems.add(("sweep",) if axes else ("matchups",), fix)
            problems.raise_any()
        progress.announce(count)
        self._count = count
        self._check_overlaps()
        # Two matchups between the same fighters need a column to tell them apart.
        pairs = [pair for m in matchups for pair in product(m.a, m.b)]
        self._names_matchups = len(set(pairs)) < len(pairs)
        self.columns = ["variant", "a", "b", *(axis.key for axis in axes)]
        self.columns += ["matchup"] * self._names_matchups

    def _check_overlaps(self) -> None:
        for axis in self.axes:
            name = axis.path[0]
            setters = [
                f'the variant "{v.written_in[name]}"' for v in self.variants if name in v.rules
            ]
            if axis.scope == "rules" and setters:
                self.problems.add(
                    ("sweep", axis.key), f"is also set by {setters[0]}. Remove one of them."
                )

    def cells(self, each: Callable[[Cell, float], None] | None = None) -> list[Cell]:
        cells = []
        for cell in chain.from_iterable(map(self._of, self.variants)):
            cells.append(cell)
            if each:
                each(cell, len(cells) / self._count)
        for (path, why), count in self._skipped.items():
            if cells:
                self.problems.warn(path, f"{count:,} cell{'s' * (count > 1)} skipped: {why}")
            else:
                self.problems.add(path, why)
        return cells

    def _of(self, variant: Variant) -> Iterator[Cell]:
        labels = [[label(point) for point in axis.points] for axis in self.axes]
        points = list(product(*(range(len(axis.points)) for axis in self.axes)))
        self._keys(self.system.rules, "rules", variant.rules, variant.where, None)
        titles: Counter[tuple[str, str, str]] = Counter()
        for table in self.matchups:
            in_table = lambda path, table=table: (*table.path, *path)  # noqa: E731
            self._keys(self.system.matchup, "matchup", table.keys, in_table, None)
            self._check_rest(table)
            for (a, a_weight), (b, b_weight) in product(table.a.items(), table.b.items()):
                title = (
                    ", ".join(f"{key} = {shown(value)}" for key, value in table.keys.items())
                    or "plain"
                )
                titles[a, b, title] += 1
                extra = [
                    title + f" ({titles[a, b, title]})" * (titles[a, b, title] > 1)
                ] * self._names_matchups
                for point in points:
                    progress.still("setting up the cells")
                    rules = self._keys(
                        self.system.rules, "rules", variant.rules, variant.where, point
                    )
                    matchup = self._keys(
                        self.system.matchup, "matchup", table.keys, in_table, point
                    )
                    try:
                        one = self._side(variant.fighters, table, a, "a", point)
                        other = self._side(variant.fighters, table, b, "b", point)
                        if one is None or other is None or rules is None or matchup is None:
                            continue
                        both = one.fighter, in_numbers(variant.system, b, other.fighter, matchup)
                        if isinstance(both[0], Side) or isinstance(both[1], Side):
                            both = Side.of(a, both[0]), Side.of(b, both[1])
                        game = self._game_of(variant.system, *both, rules, matchup)
                    except Impossible as fault:
                        self._impossible(fault, variant, table)
                        continue
                    notes = one.notes + other.notes
                    yield Cell(
                        (variant.name, a, b, *map(list.__getitem__, labels, point), *extra),
                        (table.path, a, b, point),
                        a_weight * b_weight,
                        both,
                        rules,
                        matchup,
                        game,
                        tuple(dict.fromkeys(notes)) if notes else (),
                        variant.system,
                    )

    def _impossible(self, fault: Impossible, variant: Variant, table: Matchups) -> None:
        path: KeyPath = table.path
        by_sweep = bool(self.axes)
        if fault.key in self.system.rules.model_fields:
            path, by_sweep = variant.where((fault.key,)), bool(self._scopes["rules"])
        elif fault.key in self.system.matchup.model_fields:
            path = (*table.path, fault.key)
            by_sweep &= fault.key not in ("count", "bouts") or bool(self._scopes["matchup"])
        if by_sweep:
            self._skipped[("sweep",), f"{fault.key}: {fault}"] += 1
        else:
            self.problems.add(path, str(fault))

    def _check_rest(self, table: Matchups) -> None:
        if "rest" in table.keys and self.system._fights and not table.has_waves:
            why = "`bouts` rest fully" if "bouts" in table.keys else "this matchup has only one"
            fix = f"has no effect: it comes between waves, and {why}."
            self.problems.warn((*table.path, "rest"), fix)

    def _overrides(self, scope: str, point: Point, of_group: bool = False) -> list[Override]:
        axes = ((self.axes[place], point[place]) for place in self._scopes[scope])
        return [
            Override(axis.key, axis.path, axis.points[at], axis.member)
            for axis, at in axes
            if axis.of_group == of_group
        ]

    def _side(
        self, fighters: Fighters, table: Matchups, name: str, scope: str, point: Point
    ) -> _Ready | None:
        waves = table.groups.get(name)
        key = (fighters, name, waves, scope, self._parts[scope](point))
        if (found := self._made.get(key, key)) is key:
            found = self._made[key] = self._ready(fighters, name, waves, scope, point)
        return found

    def _ready(
        self, fighters: Fighters, name: str, waves: Waves | None, scope: str, point: Point
    ) -> _Ready | None:
        own, of_group = self._overrides(scope, point), self._overrides(scope, point, True)
        groups = waves or (Group(name, ((name, 1),)),)
        known = {fold(kind) for group in groups for kind, _ in group.members}
        if of_group and not (groups := swept(groups, of_group, fighters)):
            return None
        kinds = dict.fromkeys(kind for group in groups for kind, _ in group.members)
        known |= {fold(word) for one in of_group for word in (*one.path[1:], *kinds)}
        for one in own:
            if one.member and fold(one.member) not in known:
                fix = f"does nothing for {name}, where there is no {one.member}."
                self.problems.warn(("sweep", one.sweep_key), fix)
        own.sort(key=lambda one: bool(one.member))  # a member's own value has the last word
        made = {}
        for kind in kinds:
            made[kind] = fighters.ready(
                kind, [o for o in own if fold(o.member) in ("", fold(kind))]
            )
        ready = {kind: one for kind, one in made.items() if one}
        if len(ready) < len(made):
            return None
        if not waves and not of_group:
            return _Ready(*ready[name])
        side = Side(groups, {kind: one.fighter for kind, one in ready.items()})
        return _Ready(side, tuple(note for one in ready.values() for note in one.notes))

    def _keys(
        self, model: type[Keys], scope: str, written: Raw, where: Any, point: Point | None
    ) -> Keys | None:
        """A variant's rules or a matchup's keys at a point of the sweep, or as written."""
        key = id(written), () if point is None else self._parts[scope](point)
        if key not in self._made:
            keys, swept = dict(written), {}
            for sweep_key, path, value, _ in [] if point is None else self._overrides(scope, point):
                keys, swept[path[0]] = deepened(keys, path, value), sweep_key
            self._made[key] = self.problems.validate(
                model,
                keys,
                lambda path: (
                    ("sweep", swept[path[0]]) if path and path[0] in swept else where(path)
                ),
            )
        return self._made[key]
