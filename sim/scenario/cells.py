"""Expanding variants, matchups and a sweep into cells."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any, NamedTuple

from sim import limits, progress
from sim.engine.game import Game
from sim.input.toml import KeyPath, deepened
from sim.scenario.fighters import Fighters, Override, Ready
from sim.scenario.matchups import Matchups
from sim.scenario.problems import Problems
from sim.scenario.sweep import Axis, label
from sim.scenario.variants import Variant
from sim.systems.base import Fighter, Impossible, System
from sim.systems.keys import Keys, Raw, shown

Point = tuple[int, ...]  # a place along each axis


class Cell(NamedTuple):
    """One variant, one matchup and one point of the sweep."""

    labels: tuple[Any, ...]  # variant, a, b, then one for each further column
    spot: tuple[Any, ...]  # the same under every variant
    weight: float
    fighters: tuple[Fighter, Fighter]
    rules: Keys
    matchup: Keys
    game: Game
    notes: tuple[str, ...]
    system: System

    def with_fighter(self, side: int, fighter: Fighter) -> Cell:
        a, b = (fighter, self.fighters[1]) if side == 0 else (self.fighters[0], fighter)
        return self._replace(fighters=(a, b), game=self.system.game(a, b, self.rules, self.matchup))


class Expansion:
    def __init__(
        self,
        system: System,
        variants: list[Variant],
        matchups: list[Matchups],
        axes: list[Axis],
        problems: Problems,
    ) -> None:
        self.system, self.variants, self.matchups = system, variants, matchups
        self.axes, self.problems = axes, problems
        self._scopes = {
            scope: [place for place, axis in enumerate(axes) if axis.touches(scope)]
            for scope in ("a", "b", "rules", "matchup")
        }
        self._made: dict[Any, Any] = {}
        self._skipped: Counter[tuple[KeyPath, str]] = Counter()
        count = len(variants) * sum(len(m.a) * len(m.b) for m in matchups)
        count *= prod(len(axis.points) for axis in axes)
        if count > limits.CELLS:
            fix = f"makes {count:,} cells, past the limit of {limits.CELLS:,}. Split the scenario."
            problems.add(("sweep",) if axes else ("matchups",), fix)
            problems.raise_any()
        progress.announce(count)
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

    def cells(self) -> list[Cell]:
        cells = [cell for variant in self.variants for cell in self._of(variant)]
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
                        one = self._fighter(variant.fighters, a, "a", point)
                        other = self._fighter(variant.fighters, b, "b", point)
                        if one is None or other is None or rules is None or matchup is None:
                            continue
                        game = variant.system.game(one.fighter, other.fighter, rules, matchup)
                    except Impossible as fault:
                        self._impossible(fault, variant, table)
                        continue
                    yield Cell(
                        (variant.name, a, b, *map(list.__getitem__, labels, point), *extra),
                        (table.path, a, b, point),
                        a_weight * b_weight,
                        (one.fighter, other.fighter),
                        rules,
                        matchup,
                        game,
                        tuple(dict.fromkeys(one.notes + other.notes)),
                        variant.system,
                    )

    def _impossible(self, fault: Impossible, variant: Variant, table: Matchups) -> None:
        path: KeyPath = table.path
        by_sweep = bool(self.axes)
        if fault.key in self.system.rules.model_fields:
            path, by_sweep = variant.where((fault.key,)), bool(self._scopes["rules"])
        elif fault.key in self.system.matchup.model_fields:
            path = (*table.path, fault.key)
        if by_sweep:
            self._skipped[("sweep",), f"{fault.key}: {fault}"] += 1
        else:
            self.problems.add(path, str(fault))

    def _overrides(self, scope: str, point: Point) -> list[Override]:
        axes = ((self.axes[place], point[place]) for place in self._scopes[scope])
        return [Override(axis.key, axis.path, axis.points[at]) for axis, at in axes]

    def _fighter(self, fighters: Fighters, name: str, scope: str, point: Point) -> Ready | None:
        key = (fighters, name, scope, *[point[place] for place in self._scopes[scope]])
        if key not in self._made:
            self._made[key] = fighters.ready(name, self._overrides(scope, point))
        return self._made[key]

    def _keys(
        self, model: type[Keys], scope: str, written: Raw, where: Any, point: Point | None
    ) -> Keys | None:
        """A variant's rules or a matchup's keys at a point of the sweep, or as written."""
        key = (id(written), *([] if point is None else [point[p] for p in self._scopes[scope]]))
        if key not in self._made:
            keys, swept = dict(written), {}
            for sweep_key, path, value in [] if point is None else self._overrides(scope, point):
                keys, swept[path[0]] = deepened(keys, path, value), sweep_key
            self._made[key] = self.problems.validate(
                model,
                keys,
                lambda path: (
                    ("sweep", swept[path[0]]) if path and path[0] in swept else where(path)
                ),
            )
        return self._made[key]
