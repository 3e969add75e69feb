"""Whether a fight is plain, and if so the table of each blow that can be struck in it.

In a plain fight everyone makes the same attacks every turn, unless they aid an ally. Nothing
changes but hit points and the uses of that aid, and hit points alone say who is out. A fighter's
first turn may change them for good, as it ends being flat-footed.
"""

from __future__ import annotations

from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from sim.engine.arrays.aid import SPARE, Aid
from sim.engine.arrays.tabulating import Guise, NotPlain, each, need, odds, surely
from sim.engine.fight import ALL, ALLY, WEAKEST, Action, Combatant, Fight, members_of
from sim.engine.game import A
from sim.engine.lottery import Lottery
from sim.engine.rule import HP, KIND, ME, STATUS, TARGET, Rule, Wound
from sim.engine.tally import Array
from sim.errors import SimError

MEMBERS = 64  # at most: the bits of a word
BITS = 12  # of a slot in one table
_TABLES = 512  # at most: with more, the formulas are quicker than their odds
Table = tuple[tuple[tuple[Any, int], float], ...]  # the chance of each sort with each damage
_NO_BLOW: Table = (((None, 0), 1.0),)


class Sort(NamedTuple):
    """Blows of one sort count alike, but for their damage."""

    side: int
    kind: int
    opens_turn: bool
    dice: float = 0
    outcome: int | None = None
    is_one_blow: bool = False


def _aid(own: Combatant) -> Action | None:
    return next((one for one in own.actions[:1] if one.on == ALLY and not one.after), None)


def _after_turn(own: Combatant, aid: Action | None, guise: Guise) -> Guise:
    (count, *_), guise = surely(own.turn, guise)
    need(not own.actions or own.actions == (own.habit(count),))
    need(not aid or (count >= 1 and aid.takes in (ALL, count)))
    need(not aid or all(action.takes > 0 for action in own.actions))
    return guise


def _routine(own: Combatant) -> list[Rule]:
    others = own.can_act, own.lapse, own.turn_end, own.down, own.round_end, own.overtakes
    need(own.turns == 1 and not any((*others, *own.clocks)))
    need(not any(state.milestone or state.lasts == "turn" for state in own.state))
    if not own.actions:
        return []
    action = own.actions[0]
    need(action.single and not action.begin)
    need(action.effect.certain)
    swings = [own.swings[action.first + at] for at in action.effect.certain[0]]  # type: ignore[index]
    need(all(one.targets == 1 and not (one.before or one.rule.writes) for one in swings))
    need(all(one.rule.wounds == (Wound(TARGET, ME),) for one in swings))
    return [swing.rule for swing in swings]


class Blows:
    """Fighters are numbered A's first, and within a side in the order that a focus takes them."""

    def __init__(self, fight: Fight) -> None:
        self.fight, members = fight, members_of(fight.groups)
        need(len(fight.groups) == 2 and len(members) <= MEMBERS and not fight.conditions)
        need(not any(group.front for group in fight.groups))
        need(fight.first is not None or not (fight.each_round or fight.together))
        self.split = len(fight.groups[A].members)
        max_hp = np.array([fight.kinds[member.kind].max_hp for member in members])
        sides = np.array([member.side for member in members])
        aids = list(map(_aid, fight.kinds))
        self.aided = np.array([any(aids[kind] for kind in own.members) for own in fight.groups])
        self.ways = np.array([own.targeting for own in fight.groups[::-1]])  # that pick each side
        # Those who all strike the weakest hurt no other, so without aid they too keep to one order.
        by_weakness = ((self.ways == WEAKEST) & ~self.aided)[sides]
        self.members = np.lexsort((max_hp * by_weakness, sides))
        self.max_hp, self.kind = max_hp[self.members], [members[at].kind for at in self.members]
        self.kinds = [
            own._replace(actions=own.actions[bool(aid) :])
            for own, aid in zip(fight.kinds, aids, strict=True)
        ]
        spent = {fact.name for aid in aids if aid and aid.begin for fact in aid.begin.writes}
        starts = [{state.name: state.start for state in own.state[1:]} for own in fight.kinds]
        self.fresh = [
            {name: own[name] for name in own.keys() - spent} | {KIND: kind}
            for kind, own in enumerate(starts)
        ]
        routines = list(map(_routine, self.kinds))
        seasoned = list(map(_after_turn, self.kinds, aids, self.fresh))
        need(seasoned == list(map(_after_turn, self.kinds, aids, seasoned)))
        self.attacks = np.array([len(routines[kind]) for kind in self.kind], np.uint8)
        self.teams: dict[tuple[int, int], list[int]] = {}  # the fighters of each side and kind
        for at, kind in enumerate(self.kind):
            self.teams.setdefault((int(at >= self.split), kind), []).append(at)
        self._list_blows(routines, seasoned)
        self._list_initiative()
        self.out_at = np.array([own.out_at or 0 for own in fight.kinds])[self.kind]
        wounded, self.aids = list(map(self._wounded, range(len(routines)))), list[Aid]()
        for (side, kind), givers in self.teams.items():
            if aid := aids[kind]:
                allies = {at: wounded[self.kind[at]] for at in (sides == side).nonzero()[0]}
                gives = np.bincount(givers, minlength=len(sides))
                self.aids.append(Aid(aid, starts[kind] | seasoned[kind], gives, allies))

    def _list_blows(self, routines: list[list[Rule]], seasoned: list[Guise]) -> None:
        """A blow is one number: its sort, and below that its damage. Table 0 is for no attack.

        A pair's tables follow each other, swing by swing. If it matters whether a target has yet
        to act, each swing has two.
        """
        guises = [seasoned, self.fresh][: 1 + (seasoned != self.fresh)]
        listed, firsts = [_NO_BLOW], dict[tuple[Table, ...], int]()
        first = np.zeros((len(self.kind),) * 2, int)  # [attacker, target]
        for (side, kind), (foes, foe) in product(self.teams, repeat=2):
            if side == foes:
                continue
            sort, felling = Sort(side, kind, True), self.kinds[foe].one_blow
            idle: Table = (((sort, 0), 1.0),) if self.kinds[kind].actions else _NO_BLOW
            tables = tuple(
                _table(rule, seasoned[kind], own[foe], sort._replace(opens_turn=not at), felling)
                for at, rule in enumerate(routines[kind])
                for own in guises
            ) or (idle,) * len(guises)
            if tables not in firsts:
                firsts[tables] = len(listed)
                listed += tables
                need(len(listed) <= _TABLES)
            first[np.ix_(self.teams[side, kind], self.teams[foes, foe])] = firsts[tables]
        sorts = dict.fromkeys(sort for table in listed for (sort, _), _ in table)
        self.sorts, number = list(sorts), {sort: at for at, sort in enumerate(sorts)}
        self.hardest = max(damage for table in listed for (_, damage), _ in table)
        self.damage_bits, self.guises = self.hardest.bit_length(), len(guises)
        packed = [
            {number[sort] << self.damage_bits | damage: chance for (sort, damage), chance in table}
            for table in listed
        ]
        self.lottery = _lottery(packed, len(sorts) << self.damage_bits)
        first = np.where(first, first, first.max(axis=1, keepdims=True))
        self.first_slots = (first << BITS).astype(np.min_scalar_type((len(listed) << BITS) - 1))
        self.target_matters = bool((first != first[:, :1]).any())
        pairs = np.arange(0, first.size, len(first))  # where each attacker's start
        self.tables = pairs if self.target_matters else self.first_slots[:, 0]

    def _list_initiative(self) -> None:
        """A fighter's roll and tiebreak, drawn together as a rank. The lowest goes first."""
        rolls, self.initiative_dice = {}, 0.0
        for kind in dict.fromkeys(self.kind) if self.fight.first is None else ():
            own, guise = self.fight.kinds[kind], self.fresh[kind]
            chances, dice = odds(own.initiative, guise, {})
            (tiebreak, *others), more = odds(own.tiebreak, guise, {})
            need(not (others or more))
            rolls[kind] = {result.values + tiebreak.values: p for result, p in chances.items()}
            self.initiative_dice += dice * self.kind.count(kind)
        order = sorted({roll for own in rolls.values() for roll in own}, reverse=True)
        need(len(order) < 1 << BITS)
        ranks = {roll: at for at, roll in enumerate(order)}
        self.initiative = {
            kind: _lottery([dict(sorted((ranks[roll], p) for roll, p in own.items()))], 1 << BITS)
            for kind, own in rolls.items()
        }

    def status(self, kind: int, hp: Array) -> Array:
        found = each(self.kinds[kind].status, {HP: hp, KIND: kind}, {}, len(hp))
        return np.broadcast_to(found.values[0], hp.shape)

    def _wounded(self, kind: int) -> Guise:
        """A fighter at each number of hit points that blows can leave them, lowest first."""
        out_at, most = self.kinds[kind].out_at, self.kinds[kind].max_hp
        if out_at is None or most <= out_at:
            raise NotPlain
        hp = np.arange(out_at - self.hardest, most + 1)
        need(np.array_equal((status := self.status(kind, hp)) != 0, hp <= out_at))
        return {
            HP: hp,
            SPARE: hp - out_at - 1,
            STATUS: status,
            KIND: np.full(len(hp), kind, np.int8),
        }


def _table(rule: Rule, me: Guise, target: Guise, sort: Sort, felling: int) -> Table:
    chances, dice = odds(rule, me, target)
    need(all(result.values[1:] == (None,) for result in chances))
    blows = sorted((one.damage[0], one.values[0], p) for one, p in chances.items())
    sort_of = cache(partial(Sort, *sort[:3], dice))
    return tuple(((sort_of(how, damage >= felling), damage), p) for damage, how, p in blows)


def _lottery(tables: list[dict[int, float]], past: int) -> Lottery:
    shape = len(tables), max(map(len, tables))
    chances, values = np.zeros(shape), np.zeros(shape, np.min_scalar_type(max(past, 256)))
    for row, table in enumerate(tables):
        chances[row, -len(table) :], values[row, -len(table) :] = list(table.values()), list(table)
    return Lottery(chances, values, BITS)


def blows_of(fight: Fight) -> Blows | None:
    try:
        return Blows(fight)
    except (NotPlain, SimError):  # a fault counts only if a fight comes to it
        return None
