"""One fight as it stands: what the referee reads and changes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from sim.engine import rule as facts
from sim.engine.fight import Combatant, Fight, members_of
from sim.engine.game import A, B
from sim.engine.roll import Roll
from sim.engine.rule import ME, STANDING, STATUS, TARGET, WAITING, Fact, Rule, source_of

Pending = tuple[Any, ...]  # one of the referee's functions, and its arguments after the field
Place = tuple[int, int]  # in the order: a member, and which of their turns
Order = tuple[tuple[int, ...], ...]  # those who tie are in one tuple, if that matters
WAVE, ORDER, FREE, PRESENT, ENGAGED_WITH = "wave", "order", "free", "present", "#engaged"
ROLLED = "rolled"  # the order to go back to, while someone has overtaken for a round


class Lineup:
    """What never changes in a fight."""

    def __init__(self, fight: Fight) -> None:
        self.fight, self.members = fight, members_of(fight.groups)
        self.own = [fight.kinds[member.kind] for member in self.members]
        self.in_group = [
            [who for who, member in enumerate(self.members) if member.group == at]
            for at in range(len(fight.groups))
        ]
        self.states = {
            (who, state.name): state for who, own in enumerate(self.own) for state in own.state
        }
        self.brief = [key for key, state in self.states.items() if state.lasts == "turn"]
        self.read = fight.reads()
        self.keeps_ties = fight.together or facts.PLACE in self.read
        self.events = {action.after for kind in fight.kinds for action in kind.actions}
        self.starts: dict[Any, Any] = {key: state.start for key, state in self.states.items()}
        self.starts |= {facts.ROUND: 1, WAVE: 1}
        for who, member in enumerate(self.members):
            self.starts[who, STATUS] = WAITING if member.group > 1 else STANDING
            self.starts[who, facts.ID], self.starts[who, facts.KIND] = who, member.kind
            self.starts[who, facts.SIDE_SIZE] = len(self.in_group[member.group])


class Field(ABC):
    """`notes` has whatever is not as it began, so that equal fights have equal notes."""

    def __init__(self, lineup: Lineup, roll: Roll) -> None:
        self.lineup, self.fight, self.roll = lineup, lineup.fight, roll
        self.own: Sequence[Combatant] = lineup.own
        self.notes: dict[Any, Any] = {}
        self.todo: list[Pending] = []  # the next is last

    def then(self, *steps: Pending) -> None:
        """Do these next."""
        self.todo += steps[::-1]

    def __getitem__(self, key: Any) -> Any:
        return self.notes[key] if key in self.notes else self.lineup.starts.get(key, 0)

    def __setitem__(self, key: Any, value: Any) -> None:
        if value == self.lineup.starts.get(key, 0):
            self.notes.pop(key, None)
        else:
            self.notes[key] = value

    def note(self, key: tuple[Any, str], value: Any) -> None:
        """Keep a fact only if some rule reads it."""
        if key[1] in self.lineup.read:
            self[key] = value

    def forget(self, *owners: str) -> tuple[tuple[Any, Any], ...]:
        keys = sorted(key for key in self.notes if type(key) is Fact and key.owner in owners)
        return tuple((key, self.notes.pop(key)) for key in keys)

    def side(self, who: int) -> int:
        return self.lineup.members[who].side

    def group(self, side: int) -> int:
        return self[WAVE] if side == B else 0

    def present(self, side: int) -> list[int]:
        return self.lineup.in_group[self.group(side)]

    def here(self) -> list[int]:
        return self.present(A) + self.present(B)

    def standing(self, side: int) -> list[int]:
        return [who for who in self.present(side) if not self[who, STATUS]]

    def front(self, side: int) -> list[int]:
        return self.standing(side)[: self.fight.groups[self.group(side)].front]

    def decided(self) -> bool:
        return not self[FREE] and not (self.standing(A) and self.standing(B))

    def member(self, owner: str, me: int, target: int) -> int:
        first, *conditions = owner.split("/")
        who = me if first == ME else target if first == TARGET else int(first)
        for condition in conditions:
            who = self[who, source_of(condition)]
        return who

    def read(self, fact: Fact, me: int, target: int) -> Any:
        if fact.owner == facts.FIGHT or fact.owner in facts.MEMORY:
            return self[fact]
        who, name = self.member(fact.owner, me, target), fact.name
        side = self.side(who)
        if name == facts.ALLIES:
            return sum(other != who for other in self.standing(side))
        if name == facts.ENEMIES:
            return len(self.standing(1 - side))
        if name == facts.BEHIND:
            front = self.fight.groups[self.group(side)].front
            return bool(front and sum(other < who for other in self.standing(side)) >= front)
        if name == facts.PLACE:
            return next((at for at, tied in enumerate(self[ORDER] or (), 1) if who in tied), 0)
        return self.state(who, name)

    def state(self, who: int, name: str) -> Any:
        return self[who, name]

    @abstractmethod
    def ask(self, rule: Rule, me: int, target: int) -> Any:
        """The value of a rule that rolls and changes nothing."""

    @abstractmethod
    def do(self, rule: Rule, me: int, target: int, deed: str = "") -> tuple[Any, ...]:
        """Work a step out, make its changes, and return its values. `deed` names the action."""

    @abstractmethod
    def do_at_once(self, steps: Sequence[tuple[Rule, int]]) -> None:
        """Steps without a target, each of which reads the fight from before them all."""

    @abstractmethod
    def strike(self, swing: int, me: int, target: int, deed: str, counted: bool) -> tuple[Any, ...]:
        """Likewise for an attack. Returns what follows it up, or nothing if it is not made."""

    @abstractmethod
    def rank(self, places: Sequence[Place]) -> Order:
        """Roll initiative."""

    @abstractmethod
    def coin(self) -> int: ...

    @abstractmethod
    def begin_round(self) -> bool:
        """Whether the round limit allows it."""

    @abstractmethod
    def end_round(self) -> None: ...

    def shuffled(self, members: list[int]) -> list[int]:
        """Targets picked at random. A duel has only one."""
        return members

    def witness(self, event: str, *who: Any) -> None:  # noqa: B027
        """For whoever narrates or counts."""

    def unsettled(self) -> bool:
        """Whether the referee must look for who is out."""
        return True


def ranked(
    roll: Roll, places: Sequence[Place], thrown: Callable[[Place, bool], Any], keeps_ties: bool
) -> Order:
    """`thrown(place, breaks_a_tie)` is an initiative or a tiebreak. What is left goes by lot."""
    rolled: dict[Place, tuple[Any, ...]] = {place: (thrown(place, False),) for place in places}

    def ties() -> list[list[Place]]:
        order = sorted(rolled, key=rolled.__getitem__, reverse=True)
        return [list(tied) for _, tied in groupby(order, rolled.__getitem__)]

    for place in [place for tied in ties() if len(tied) > 1 for place in tied]:
        rolled[place] += (thrown(place, True),)
    order: list[tuple[int, ...]] = []
    for tied in ties():
        lots = [tied.pop(roll.dice(1, left) - 1) for left in range(len(tied), 1, -1)]
        members = tuple(who for who, _ in (*lots, *tied))
        order += [members] if keeps_ties else [(who,) for who in members]
    return tuple(order)
