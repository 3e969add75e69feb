"""What a side may choose in a fight: each fighter's priorities, and whom they all attack."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from sim.engine.fight import TARGETING
from sim.scenario.cells import Cell
from sim.scenario.sides import Side

Option = tuple[str, ...]  # a list of priorities, or one word of targeting
ATTACK = "attack"
_SHORT = 5  # in a list no longer than this, each action is tried in every place


@dataclass(frozen=True)
class Priorities:
    side: int
    fighter: str
    known: Option  # as written, so that an action once dropped can come back

    def of(self, cell: Cell) -> Option:
        return in_force(cell, self.side, self.fighter)

    def made(self, cell: Cell, option: Option) -> Cell:
        side = cell.side(self.side)
        one = side.fighters[self.fighter].model_copy(update={"priorities": option})
        whole = replace(side, fighters=side.fighters | {self.fighter: one})
        return cell.with_fighter(self.side, whole if cell.is_group_fight else one)

    def others(self, order: Option, used: Collection[str]) -> Iterator[Option]:
        """The lists that are one move away. In a long one, only moves past an action in use."""
        for action in self.known:
            rest = tuple(name for name in order if name != action)
            places = list(range(len(rest) + 1))
            if len(self.known) > _SHORT:
                now = order.index(action) if action in order else len(rest)
                earlier = [at for at, name in enumerate(rest[:now]) if name in used]
                later = [at + 1 for at, name in enumerate(rest) if at >= now and name in used]
                places = [0, *earlier[-1:], *later[: action in used]]
            yield from ((*rest[:place], action, *rest[place:]) for place in places)
            if action in used:
                yield without(order, action)


@dataclass(frozen=True)
class Targeting:
    side: int

    def of(self, cell: Cell) -> Option:
        return tuple(dict.fromkeys(wave.targeting for wave in cell.side(self.side).waves))

    def made(self, cell: Cell, option: Option) -> Cell:
        if option == self.of(cell):  # waves may have one each
            return cell
        side = cell.side(self.side)
        waves = tuple(wave._replace(targeting=option[0]) for wave in side.waves)
        return cell.with_fighter(self.side, Side(waves, side.fighters))

    def others(self, order: Option, used: Collection[str]) -> Iterator[Option]:
        return ((word,) for word in TARGETING)


Choice = Priorities | Targeting


def first(order: Option, action: str) -> Option:
    return (action, *(name for name in order if name != action))


def without(order: Option, action: str) -> Option:
    """The attack cannot be dropped, only put last."""
    return (*(name for name in order if name != action), *[ATTACK] * (action == ATTACK))


def in_force(cell: Cell, side: int, fighter: str) -> Option:
    """Without what they have whatever their list says, if this fight has no use for it."""
    fights, one = cell.system._fights, cell.side(side).fighters[fighter]
    if not (fights and (game := cell.game._in_full())):
        return (ATTACK,)
    bare = one.model_copy(update={"priorities": (ATTACK,)})
    whole, anyway = (fights.priorities(own, cell.rules, cell.matchup) for own in (one, bare))
    of_use = {ATTACK, *(action.name for kind in game.fight.kinds for action in kind.actions)}
    return tuple(name for name in whole if name in of_use or name not in anyway)


def choices(cell: Cell, side: int) -> list[Choice]:
    """Targeting is first, since what is worth doing depends on whom it is done to."""
    foes = cell.side(1 - side).waves
    several = any(wave.size > 1 and wave.front != 1 for wave in foes)
    lists = {name: in_force(cell, side, name) for name in cell.side(side).fighters}
    own = (Priorities(side, name, known) for name, known in lists.items() if len(known) > 1)
    return [*[Targeting(side)] * several, *own]
