"""The survival and damage tables: many rows for each cell."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache, reduce
from itertools import product

import numpy as np
import pandas as pd

from sim.engine import tally
from sim.engine.duel.damage import added, damage_chances
from sim.engine.game import Game
from sim.engine.tally import Array, Tally
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.stats.groups import health_by_round
from sim.stats.intervals import wilson
from sim.stats.rows import frame, sources_of


def _repeated(cells: Sequence[Cell], columns: Sequence[str], counts: Sequence[int]) -> pd.DataFrame:
    once = frame(cells, columns, {"_cell": range(len(cells))})
    return once.loc[once.index.repeat(np.array(counts))].reset_index(drop=True)


def survival(cells: Sequence[Cell], columns: Sequence[str], runner: Runner) -> pd.DataFrame:
    tallies = runner.tallies(cell.game for cell in cells)
    curves = {id(one): _curves(one) for one in {id(one): one for one in tallies}.values()}
    blocks = [curves[id(one)] for one in tallies]
    counts = [block.shape[1] for block in blocks]
    rounds, *shares = np.concatenate(blocks, axis=1)
    names = [name + end for name in ("going", "down_a", "down_b") for end in ("", "_low", "_high")]
    if any(cell.is_group_fight for cell in cells):
        shares += [*np.hstack(list(map(health_by_round, cells, tallies)))]
        names += [f"hp_share_{side}{end}" for side in "ab" for end in ("", "_low", "_high")]
    return _repeated(cells, columns, counts).assign(
        round=rounds.astype(int),
        **dict(zip(names, shares, strict=True)),
        _source=sources_of(tallies).repeat(counts),
    )


def _curves(one: Tally) -> Array:
    so_far = one.ends.cumsum(axis=1)
    total = so_far[:, -1].sum()
    going = np.maximum(total - so_far[: tally.STALEMATE].sum(axis=0), 0) / total
    down_a = so_far[[tally.B_WINS, tally.B_KILLS, tally.BOTH_FALL]].sum(axis=0) / total
    down_b = so_far[[tally.A_WINS, tally.A_KILLS, tally.BOTH_FALL]].sum(axis=0) / total
    shares = np.array([going, down_a, down_b])
    low, high = wilson(shares, total) if one.duels else (shares, shares)
    return np.vstack([np.arange(1, len(going) + 1), *np.stack([shares, low, high], axis=1)])


def damage(cells: Sequence[Cell], columns: Sequence[str], runner: Runner) -> pd.DataFrame:
    of_duel = cache(damage_chances)

    def block(cell: Cell) -> Array:
        parts = []
        duels = _pairs(cell)
        for side in range(2):
            for per in range(2):
                chances = reduce(added, [of_duel(game, side)[per] * share for game, share in duels])
                amounts = np.flatnonzero(np.append(True, chances[1:]))
                at_least = np.minimum(chances[::-1].cumsum()[::-1], 1)
                at_least[0] = 1
                kind = np.full(len(amounts), 2 * side + per)
                parts.append([kind, amounts / cell.game.scale, chances[amounts], at_least[amounts]])
        return np.concatenate(parts, axis=1)

    distinct = {game: block(cell) for game, cell in {cell.game: cell for cell in cells}.items()}
    blocks = [distinct[cell.game] for cell in cells]
    kind, amount, chance, at_least = np.concatenate(blocks, axis=1)
    whole = all(cell.game.scale == 1 for cell in cells)
    return _repeated(cells, columns, [one.shape[1] for one in blocks]).assign(
        side=np.where(kind < 2, "a", "b"),
        per=np.where(kind % 2 == 0, "attack", "turn"),
        damage=amount.astype(int) if whole else amount,
        chance=chance,
        at_least=at_least,
    )


def _pairs(cell: Cell) -> list[tuple[Game, float]]:
    """The duel of a member of each side, both taken at random, and the chance of each such duel."""
    if not cell.is_group_fight:
        return [(cell.game, 1)]
    a, b = (
        [
            (own.fighters[kind], count / len(own.kinds()))
            for kind, count in Counter(own.kinds()).items()
        ]
        for own in map(cell.side, range(2))
    )
    return [
        (cell.system.game(one, other, cell.rules, cell.matchup), share * other_share)
        for (one, share), (other, other_share) in product(a, b)
    ]
