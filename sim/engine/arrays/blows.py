"""Whether a fight is plain, and if so the table of each blow that can be struck in it.

In a plain fight everyone makes the same attacks every turn, nothing changes but hit points, and
those alone say who is out. A fighter's first turn may change them for good, as it ends being
flat-footed.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from sim.engine.arrays.values import INT
from sim.engine.fight import WEAKEST, Combatant, Fight, members_of
from sim.engine.game import A
from sim.engine.lottery import Lottery
from sim.engine.rule import HP, KIND, ME, NUMBER, TARGET, Fact, Result, Rule, Wound
from sim.engine.tally import Array
from sim.errors import SimError

MEMBERS = 64  # at most: the bits of a word
_TABLES = 255  # at most: with more, the formulas are quicker than their odds
_BITS = 12
Guise = dict[str, Any]  # a fighter's kind and state


class NotPlain(Exception):
    pass


class Sort(NamedTuple):
    """Blows of one sort count alike, but for their damage."""

    side: int
    kind: int
    opens_turn: bool
    dice: float = 0
    outcome: int | None = None
    is_one_blow: bool = False


@dataclass
class _Wounded:
    """Columns in which a row is the hit points of a fighter of one kind."""

    kind: int
    dtype: Any
    pools: Any = None

    def whose(self, owner: str) -> Any:
        raise NotPlain

    def column(self, fact: Fact) -> tuple[Any, Callable[[Array], Any]]:
        _need(fact.owner == ME and fact.name in (HP, KIND))
        return (self.dtype, np.asarray) if fact.name == HP else (INT, lambda _: np.array(self.kind))


def _need(test: object) -> None:
    if not test:
        raise NotPlain


def _odds(rule: Rule, me: Guise, target: Guise) -> tuple[dict[Result, float], float]:
    known = {Fact(ME, name): own for name, own in me.items()}
    known |= {Fact(TARGET, name): own for name, own in target.items()} or {NUMBER: 1}
    _need(known.keys() >= set(rule.reads))
    return rule.odds(tuple(known[fact] for fact in rule.reads))


def _after_turn(own: Combatant, guise: Guise) -> Guise:
    _need(not own.turn.wounds and all(fact.owner == ME for fact in own.turn.reads))
    (result, *others), dice = _odds(own.turn, guise, {})
    _need(not (others or dice))
    _need(not own.actions or own.actions == (own.habit(result.values[0]),))
    _need(all(one.owner == ME and one.name in guise and not one.adds for one in result.changes))
    return guise | {change.name: change.amount for change in result.changes}


def _routine(own: Combatant) -> list[Rule]:
    others = own.can_act, own.lapse, own.turn_end, own.down, own.round_end, own.overtakes
    _need(own.turns == 1 and not any((*others, *own.clocks)))
    _need(not any(state.milestone or state.lasts == "turn" for state in own.state))
    if not own.actions:
        return []
    action = own.actions[0]
    _need(action.single and not action.begin)
    _need(action.effect.certain)
    swings = [own.swings[action.first + at] for at in action.effect.certain[0]]  # type: ignore[index]
    _need(all(one.targets == 1 and not (one.before or one.rule.writes) for one in swings))
    _need(all(one.rule.wounds == (Wound(TARGET, ME),) for one in swings))
    return [swing.rule for swing in swings]


class Blows:
    """Fighters are numbered A's first, and within a side in the order that a focus takes them."""

    def __init__(self, fight: Fight) -> None:
        self.fight, members = fight, members_of(fight.groups)
        _need(len(fight.groups) == 2 and len(members) <= MEMBERS and not fight.conditions)
        _need(not any(group.front for group in fight.groups))
        _need(fight.first is not None or not (fight.each_round or fight.together))
        self.split = len(fight.groups[A].members)
        max_hp = np.array([fight.kinds[member.kind].max_hp for member in members])
        sides = np.array([member.side for member in members])
        # Those who all strike the weakest hurt no other, so they too keep to one order.
        by_weakness = np.array([fight.groups[1 - side].targeting == WEAKEST for side in sides])
        self.members = np.lexsort((max_hp * by_weakness, sides))
        self.max_hp, self.kind = max_hp[self.members], [members[at].kind for at in self.members]
        self.fresh = [
            {state.name: state.start for state in own.state[1:]} | {KIND: kind}
            for kind, own in enumerate(fight.kinds)
        ]
        routines = list(map(_routine, fight.kinds))
        seasoned = list(map(_after_turn, fight.kinds, self.fresh))
        _need(seasoned == list(map(_after_turn, fight.kinds, seasoned)))
        self.attacks = np.array([len(routines[kind]) for kind in self.kind], np.uint8)
        self._list_blows(routines, seasoned)
        self._list_initiative()
        self.out_at = np.array([self._out_at(kind) for kind in range(len(routines))])[self.kind]

    def _list_blows(self, routines: list[list[Rule]], seasoned: list[Guise]) -> None:
        """A blow is one number: its sort, and below that its damage. Table 0 is for no attack."""
        kinds, size = self.fight.kinds, len(self.kind)
        listed: dict[Any, int] = {(((None, 0), 1.0),): 0}
        # Each one's first slot: [swing, whether the target has yet to act, attacker, target]
        self.tables = np.zeros((max(self.attacks.max(), 1), 2, size, size), np.uint8)
        teams = np.array(self.kind) + len(kinds) * (np.arange(size) >= self.split)
        for one, other in product(np.unique(teams).tolist(), repeat=2):
            (side, kind), (foes, foe) = divmod(one, len(kinds)), divmod(other, len(kinds))
            if side == foes or not kinds[kind].actions:
                continue
            pairs, felling = np.outer(teams == one, teams == other), kinds[foe].one_blow
            for at, rule in enumerate(routines[kind] or [None]):
                for is_fresh, guise in enumerate((seasoned[foe], self.fresh[foe])):
                    table: Any = (((Sort(side, kind, True), 0), 1.0),)
                    if rule:
                        odds, dice = _odds(rule, seasoned[kind], guise)
                        _need(all(result.values[1:] == (None,) for result in odds))
                        blows = sorted((r.damage[0], r.values[0], p) for r, p in odds.items())
                        table = tuple(
                            (
                                (
                                    Sort(side, kind, not at, dice, outcome, damage >= felling),
                                    damage,
                                ),
                                chance,
                            )
                            for damage, outcome, chance in blows
                        )
                    self.tables[at, is_fresh, pairs] = listed.setdefault(table, len(listed))
                    _need(len(listed) <= _TABLES)
        sorts = dict.fromkeys(sort for table in listed for (sort, _), _ in table)
        self.sorts, number = list(sorts), {sort: at for at, sort in enumerate(sorts)}
        self.hardest = max(damage for table in listed for (_, damage), _ in table)
        self.damage_bits = self.hardest.bit_length()
        packed = [
            {number[sort] << self.damage_bits | damage: chance for (sort, damage), chance in table}
            for table in listed
        ]
        self.lottery = _lottery(packed, len(sorts) << self.damage_bits)
        self.tables = (
            self.tables.astype(np.min_scalar_type((len(listed) << _BITS) - 1 | 256)) << _BITS
        )
        self.usual = self.tables[:, 0].max(axis=2)  # [swing, attacker]
        unusual = (self.tables != self.usual[:, None, :, None]) & (self.tables > 0)
        self.target_matters = unusual.any(axis=(2, 3)).tolist()

    def _list_initiative(self) -> None:
        """A fighter's roll and tiebreak, drawn together as a rank. The lowest goes first."""
        rolls, self.initiative_dice = {}, 0.0
        for kind in dict.fromkeys(self.kind) if self.fight.first is None else ():
            own, guise = self.fight.kinds[kind], self.fresh[kind]
            odds, dice = _odds(own.initiative, guise, {})
            (tiebreak, *others), more = _odds(own.tiebreak, guise, {})
            _need(not (others or more))
            rolls[kind] = {result.values + tiebreak.values: p for result, p in odds.items()}
            self.initiative_dice += dice * self.kind.count(kind)
        order = sorted({roll for own in rolls.values() for roll in own}, reverse=True)
        _need(len(order) < 1 << 12)
        ranks, self.rank_bits = {roll: at for at, roll in enumerate(order)}, len(order).bit_length()
        self.initiative = {
            kind: _lottery([dict(sorted((ranks[roll], p) for roll, p in own.items()))], 1 << 12)
            for kind, own in rolls.items()
        }

    def status(self, kind: int, hp: Array) -> Array:
        many = self.fight.kinds[kind].status.many(_Wounded(kind, hp.dtype))
        return np.broadcast_to(many(hp, hp).values[0], hp.shape)

    def _out_at(self, kind: int) -> int:
        own = self.fight.kinds[kind]
        _need(own.out_at is not None)
        hp = np.arange((own.out_at or 0) - self.hardest, own.max_hp + 1)
        _need(len(hp) and hp[-1] > own.out_at)
        _need(np.array_equal(self.status(kind, hp) != 0, hp <= own.out_at))
        return own.out_at or 0


def _lottery(tables: list[dict[int, float]], past: int) -> Lottery:
    shape = len(tables), max(map(len, tables))
    chances, values = np.zeros(shape), np.zeros(shape, np.min_scalar_type(max(past, 256)))
    for row, table in enumerate(tables):
        chances[row, -len(table) :], values[row, -len(table) :] = list(table.values()), list(table)
    return Lottery(chances, values, _BITS)


def blows_of(fight: Fight) -> Blows | None:
    try:
        return Blows(fight)
    except (NotPlain, SimError):  # a fault counts only if a fight comes to it
        return None
