"""A skirmish is a small battle in which only hit points change, and no rule reads them but to say
who is out. This is what all its fights have in common.

Who stands fits in a bit mask, and that mask alone says whom a fighter may pick.
"""

from __future__ import annotations

import numpy as np

from sim.engine import battle_tables as of
from sim.engine import tally
from sim.engine.battle import FOCUS, RANDOM, WEAKEST, Battle
from sim.engine.battle_field import Roster, narrow
from sim.engine.battle_tables import Chances, Odds, Tables, random_bits
from sim.engine.tally import Array
from sim.errors import SimError

_MEMBERS = 16  # at most: the bits of a mask
_ATTACKS = 48  # in a round, at most
_POINTS = (1 << 15) - 1  # of a fighter or a blow, at most
_NOTHING: Odds = (0,), (1.0,)


def as_skirmish(battle: Battle, tables: Tables, roster: Roster) -> Skirmish | None:
    fight = battle.fight
    if (
        roster.size > _MEMBERS
        or len(battle.waves) > 1
        or tables.facts.ranked
        or (fight.first is None and (fight.each_round or fight.together))
        or any(step.lookup.sources for step in (tables.attack, tables.initiative, tables.tiebreak))
        or roster.opening is None
        or roster.ends_round.any()
        or not roster.hp_decides
        or roster.alarm >= roster.max_hp.min()
    ):
        return None
    routines = [tables.routine(kind) for kind in roster.kinds.tolist()]
    if sum(map(len, routines)) > _ATTACKS:
        return None
    try:
        odds = [
            tables.attack_odds(swing, foe.kind) if foe.side != me.side else _NOTHING
            for me, routine in zip(battle.members, routines, strict=True)
            for swing in routine
            for foe in battle.members
        ]
        rows, swings = tables.rows.most, tables.swings.most
        if rows[of.EDITED] or swings[of.FOLLOWS] or swings[of.SPLASH]:
            return None
        if max(rows[of.DAMAGE], roster.max_hp.max() - roster.alarm) > _POINTS:
            return None
        return Skirmish(battle, tables, roster, np.array([*map(len, routines)]), odds)
    except SimError:  # which counts only if a fight comes to it, as the general kernel finds out
        return None


class Skirmish:
    """The attacks of a round are numbered through the members.

    Hit points are kept as `spare` ones, so that those of the fallen, and no others, are negative.
    """

    def __init__(
        self, battle: Battle, tables: Tables, roster: Roster, attacks: Array, odds: list[Odds]
    ) -> None:
        """Each member has so many `attacks`, and each of those has `odds` against each member."""
        self.roster, self.attacks = roster, attacks
        self.first_attack = (attacks.cumsum() - attacks).astype(np.uint8)
        hardest, spare = tables.rows.most[of.DAMAGE], roster.max_hp - roster.alarm - 1
        self.spare = spare.astype(narrow(max(spare.max(), hardest)))
        self.sum_type = narrow(roster.size * (max(spare.max(), roster.max_hp.max()) + hardest + 1))
        self._list_blows(tables, odds)
        self._list_conditions(tables, hardest)
        self._list_targets(battle)

    def _list_blows(self, tables: Tables, odds: list[Odds]) -> None:
        """A blow is drawn as one number: its sort, and below that its damage.

        Blows of one sort add the same to the tally, damage apart. Sort 0 is never drawn.
        """
        distinct = list(dict.fromkeys([_NOTHING, *odds]))
        rows = list(dict.fromkeys(row for own, _ in distinct for row in own))
        events = tables.events[:, rows].T
        events[:, [tally.DAMAGE, tally.PER_SIDE + tally.DAMAGE]] = 0
        events, sorts = np.unique(events, axis=0, return_inverse=True)
        self.events = np.vstack([0 * events[0], events])  # [sort, event]
        self.damage_bits = 8 * self.spare.itemsize
        blows = sorts.ravel() + 1 << self.damage_bits | tables.rows.fields[of.DAMAGE, rows]
        blow = dict(zip(rows, blows.tolist(), strict=True))
        slot_bits = min(max(16 - len(distinct).bit_length(), 10), 13)
        self.chances = Chances(slot_bits, np.min_scalar_type(blows.max()), idle=blow[0])
        table = {_NOTHING: 0}
        for own, chances in distinct[1:]:
            table[own, chances] = self.chances.table(tuple(blow[row] for row in own), chances)
        found = np.array([table[own] for own in odds]).reshape(-1, self.roster.size)
        self.tables = found.astype(np.min_scalar_type(found.max()))  # [attack, target]
        self.usual = self.tables.max(axis=1)  # [attack], unless the target matters
        self.target_matters = any(len({*own} - {0}) > 1 for own in found.tolist())

    def _list_conditions(self, tables: Tables, hardest: int) -> None:
        """[member, how far their spare hit points are below 0]"""
        hp = self.roster.alarm + 1 - np.arange(hardest + 1)
        kinds = self.roster.kinds.repeat(len(hp))
        digits = np.tile(tables.facts.hp.digits(hp), self.roster.size)
        found = tables.condition.find(kinds, len(tables.kinds), [digits]) - 1
        self.conditions = found.astype(np.int8).reshape(self.roster.size, -1)

    def _list_targets(self, battle: Battle) -> None:
        """Those who all strike the weakest hurt no other, so they too keep to a fixed order."""
        spans = self.roster.spans
        self.sides = [np.uint16((1 << span.stop) - (1 << span.start)) for span in spans]
        self.kept: Array | None = None  # who stay a target until they are out, unless all do
        self.line = np.zeros((1 << self.roster.size, _MEMBERS), np.uint8)  # [standing foes, choice]
        self.first_choices = []
        for side, group in enumerate((battle.a, *battle.waves)):
            foes = spans[1 - side]
            order = np.arange(foes.start, foes.stop)
            if group.targeting == WEAKEST:
                order = order[self.roster.max_hp[foes].argsort(kind="stable")]
            masks = np.arange(1, 1 << len(order)) << foes.start
            line = order.take((~masks[:, None] >> order & 1).argsort(axis=1, kind="stable"))
            choices = 1 if group.targeting in (FOCUS, WEAKEST) else len(order)
            self.line[masks, : len(order)] = line[:, :choices]
            self.first_choices.append((int(order[0]), choices))
            if group.targeting == RANDOM:
                self.kept = np.array(self.sides[side] if self.kept is None else 0, np.uint16)

    def pick(self, foes: Array, bits: np.random.PCG64) -> Array:
        """A target from each mask."""
        choice = random_bits(bits, len(foes), 32) >> 4
        choice *= np.bitwise_count(foes)
        choice >>= 28
        choice += foes.astype(np.uint32) * _MEMBERS
        return self.line.take(choice)

    def first_picks(self, of_b: Array, bits: np.random.PCG64) -> Array:
        """Quicker, while all stand. A few are no foe, so that the rest are exactly even."""
        drawn = random_bits(bits, of_b.size, 8).reshape(of_b.shape)
        a, b = (
            drawn // (255 // choices) * np.uint8(choices > 1) + first
            for first, choices in self.first_choices
        )
        picks: Array = a + (b - a) * of_b
        return picks
