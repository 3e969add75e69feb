"""The armor table: each wearer against the same fighter with the armor taken off."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sim.engine.duel.passive import passive
from sim.engine.game import Game
from sim.engine.tally import Array
from sim.runner.runner import Runner
from sim.scenario.cells import Cell
from sim.stats.hp_equivalent import Wanted, hp_equivalents
from sim.stats.intervals import Estimate, difference, divided, quotient
from sim.stats.measures import Measures
from sim.stats.rows import frame, joined_notes, numbered

EVEN_BARE = "even bare, the wearer often outlasts the round limit"  # plots look for this note
_FEWEST = 200


class Worn(NamedTuple):
    """The table without hp_equivalent, which may take many more runs, and what that needs."""

    frame: pd.DataFrame
    wanted: list[Wanted]

    def whole(self, runner: Runner) -> pd.DataFrame:
        found, rows = hp_equivalents(self.wanted, runner), self.frame
        extra = np.array([ends for ends, _, _ in found], float).reshape(-1, 3)
        return rows.assign(
            **Estimate(*extra.T).columns("hp_equivalent"),
            _hp_equivalent_share=np.where(
                [one[2] for one in found], 1, rows["_hp_equivalent_share"]
            ),
            notes=joined_notes(list(zip(rows["notes"], [one[1] for one in found], strict=True))),
        )


def worn(
    cells: Sequence[Cell], columns: Sequence[str], runner: Runner, sides: Sequence[int] = (0, 1)
) -> Worn:
    fighters = {id(fighter): fighter for cell in cells for fighter in cell.fighters}
    stripped = {place: fighter.bare() for place, fighter in fighters.items()}
    rows = [
        (cell, side, cell.with_fighter(side, bare))
        for cell in cells
        for side in sides
        if (bare := stripped[id(cell.fighters[side])]) is not None
    ]
    wearing = [cell for cell, _, _ in rows]
    is_b = np.array([side for _, side, _ in rows], bool)
    games = [
        *(cell.game for cell in wearing),
        *(bare.game for _, _, bare in rows),
        *(passive(bare.game, side) for _, side, bare in rows),
    ]
    tallies, count = runner.tallies(games), len(rows)
    armored, naked, lasting_bare = (Measures(tallies[n * count :][:count]) for n in range(3))
    same = armored.source == naked.source

    def own(for_a: Estimate, for_b: Estimate) -> Estimate:
        return Estimate(*(np.where(is_b, b, a) for a, b in zip(for_a, for_b, strict=True)))

    facts = pd.DataFrame([cell.fighters[side].armor_facts() for cell, side, _ in rows])
    price = facts.pop("price_gp").to_numpy(float) if "price_gp" in facts else np.full(count, np.nan)
    values: dict[str, Any] = {
        "wearer": ["ab"[side] for _, side, _ in rows],
        **{str(name): column for name, column in facts.items()},
    }

    suffered, suffered_bare = (
        own(m.damage(1, "attack", 1), m.damage(0, "attack", 1)) for m in (armored, naked)
    )
    toughness, share = quotient(suffered_bare, suffered, same)
    defending = [passive(cell.game, side) for cell, side, _ in rows]
    lasting = _lasting(defending, lasting_bare.rounds_mean(), toughness.value, runner)
    endurance, values["_endurance_share"] = quotient(
        lasting.rounds_mean(), lasting_bare.rounds_mean(), lasting.source == lasting_bare.source
    )
    values |= endurance.columns("endurance")
    # Where the armor hurts, cutting both runs short pulls the ratio up towards 1 instead.
    hurts = lasting_bare.round_limited() & (endurance.value < 1 - 1e-9)  # not by rounding alone
    values["endurance_lower_bound"] = lasting.round_limited() & ~hurts
    values |= lasting.rounds_mean().columns("rounds_armored")
    values |= lasting_bare.rounds_mean().columns("rounds_bare")

    values["_toughness_share"] = values["_damage_prevented_share"] = 1 - share
    values |= toughness.columns("toughness")
    values |= Estimate(*(1 - divided(1, part) for part in toughness)).columns("damage_prevented")

    for name, measure in (("win_gain", Measures.win), ("score_gain", Measures.score)):
        pair = [own(measure(found, 0), measure(found, 1)) for found in (armored, naked)]
        gain, values[f"_{name}_share"] = difference(pair[0], pair[1], same)
        values |= gain.columns(name)
    # The armored score's error and that of a bare fighter who matches it, together.
    scores = pair[0]
    gap, values["_hp_equivalent_share"] = difference(scores, armored.share(scores.value), same)
    goals = zip(scores.value, scores.value + gap.low, scores.value + gap.high, strict=True)
    each = (zip(*scores, strict=True), goals, armored.stalemate(), same, toughness.value)
    wanted = [Wanted(bare, side, *rest) for (_, side, bare), *rest in zip(rows, *each, strict=True)]
    values |= Estimate(*np.full((3, count), np.nan)).columns("hp_equivalent")

    values["price_gp"] = price
    hundreds = np.where(price > 0, price, np.nan) / 100
    for name, without in (("endurance", 1), ("win_gain", 0)):
        for end in ("", "_low", "_high"):
            values[f"{name}_per_100gp{end}"] = (values[name + end] - without) / hundreds
    cut = map(_endurance_note, lasting.round_limited(), lasting_bare.round_limited())
    notes = zip(wearing, cut, map(_toughness_note, toughness.value), strict=True)
    values["notes"] = joined_notes([(*cell.notes, *more) for cell, *more in notes])
    values["_source"], values["_against"] = numbered(armored.source, naked.source)
    values["_endurance_source"], values["_endurance_against"] = numbered(
        lasting.source, lasting_bare.source
    )
    values["_rounds_armored_source"] = values["_endurance_source"]
    values["_rounds_bare_source"] = values["_endurance_against"]
    return Worn(frame(wearing, columns, values), wanted)


def _lasting(games: list[Game], bare: Estimate, toughness: Array, runner: Runner) -> Measures:
    """The armored wearers' fights without attacking. For a crowd they are the longest of all.

    Where nearly all reach the round limit, a tenth as many tell their length far more closely than
    the bare fighter's is known, and the rest would not narrow endurance.
    """
    few = replace(runner, duels=runner.duels // 10)
    may = few.duels >= _FEWEST and not (runner.exact or runner.precision)
    # The best armored outlasts by far what the side's toughness suggests.
    long = [
        row
        for row in (4 * toughness * bare.value > runner.max_rounds).nonzero()[0].tolist()
        if may and games[row].by_member
    ]
    tried = Measures(few.tallies(games[row] for row in long))
    mean, bare_error = tried.rounds_mean(), (bare.high / bare.value - 1)[long]
    enough = (tried.stalemate() > 0.9) & (mean.high / mean.value - 1 <= bare_error / 3)
    known = {row: one for row, one, ok in zip(long, tried.tallies, enough, strict=True) if ok}
    rest = iter(runner.tallies(game for row, game in enumerate(games) if row not in known))
    return Measures([known.get(row) or next(rest) for row in range(len(games))])


def _endurance_note(cut: bool, bare_cut: bool) -> str:
    if bare_cut:
        return f"{EVEN_BARE}, so endurance says little"
    return "the round limit cuts endurance off, so it is a lower bound" if cut else ""


def _toughness_note(toughness: float) -> str:
    if np.isnan(toughness):
        return "the opponent does no damage even to the bare fighter, so there is no toughness"
    return "nothing gets through, so toughness is infinite" if np.isinf(toughness) else ""
